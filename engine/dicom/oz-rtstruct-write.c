/* Each contour lies in one source slice, however that is tilted, and refers to it. */
#include "engine/dicom/oz-rtstruct-write.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-warnings.h"
#include "engine/dicom/oz-contour-tracing.h"
#include "engine/dicom/oz-dicom.h"
#include "engine/dicom/oz-object.h"
#include "engine/volume/oz-vec3.h"

#define DETACHED_STUDY_CLASS "1.2.840.10008.3.1.2.3.1"

/* With explicit VR, a contour could have no more than about 2,000 points. */
static const OzObjectKind kind = {OZ_STORAGE "481.3",       "RTSTRUCT",
                                  "Segmentation contours",  901,
                                  .is_implicit = TRUE,      OZ_TAG_STRUCTURE_SET_DATE,
                                  OZ_TAG_STRUCTURE_SET_TIME};

/* Where a label is in one source slice. */
typedef struct {
  const OzSourceSlice *source;
  OzBox box;
} Section;

typedef struct {
  OzObject *object;
  const OzImage *image;
  int frame;
  GHashTable *numbers; /* of all masks' structures, and whether a ROI has taken it */
  int last_spare;
  gboolean has_contours;
} Writer;

static const guint16 *get_slice(const OzMask *mask, const OzSourceSlice *source) {
  return mask->labels[source->frame] +
         oz_grid_row_start(&mask->grid, 0, (int)lround(source->voxel[2]));
}

static void add_run(GHashTable *sections, const OzSourceSlice *source, guint16 label, int y,
                    int start, int end) {
  GArray *list = g_hash_table_lookup(sections, GINT_TO_POINTER(label));
  if (list == NULL)
    g_hash_table_insert(sections, GINT_TO_POINTER(label),
                        list = g_array_new(FALSE, FALSE, sizeof(Section)));
  if (list->len == 0 || g_array_index(list, Section, list->len - 1).source != source)
    g_array_append_vals(list, &(Section){source, {{start, y, 0}, {end - 1, y, 0}}}, 1);
  OzBox *box = &g_array_index(list, Section, list->len - 1).box;
  box->first[0] = MIN(box->first[0], start);
  box->last[0] = MAX(box->last[0], end - 1);
  box->last[1] = y;
}

/* A GArray of Section for each label. */
static GHashTable *find_sections(const Writer *writer, const OzMask *mask) {
  GHashTable *sections = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  const GArray *sources = writer->image->dicom->slices;
  const int width = mask->grid.size[0];
  for (guint i = 0; mask->labels[writer->frame] != NULL && i < sources->len; i++) {
    const OzSourceSlice *source = &g_array_index(sources, OzSourceSlice, i);
    for (int y = 0; source->frame == writer->frame && y < mask->grid.size[1]; y++) {
      const guint16 *row = get_slice(mask, source) + (size_t)y * width;
      for (int start = 0, end = 0; start < width; start = end) {
        while (end < width && row[end] == row[start])
          end++;
        if (row[start] != 0)
          add_run(sections, source, row[start], y, start, end);
      }
    }
  }
  return sections;
}

static void add_contour(Writer *writer, const OzSourceSlice *source, const GArray *outline) {
  const OzGrid *grid = &writer->image->grid;
  const OzVec3 origin = {source->position[0], source->position[1], source->position[2]};
  g_autofree double *lps = g_new(double, (size_t)3 * outline->len);
  for (size_t i = 0; i < outline->len; i++) {
    const OzPixelPoint pixel = g_array_index(outline, OzPixelPoint, i);
    OzVec3 point = oz_vec3_add(origin, pixel.x - source->voxel[0], oz_vec3_of_grid(grid, 0));
    point = oz_vec3_add(point, pixel.y - source->voxel[1], oz_vec3_of_grid(grid, 1));
    memcpy(lps + 3 * i, (double[]){-point.x, -point.y, point.z}, sizeof(double[3]));
  }
  OzObject *object = writer->object;
  oz_object_begin_item(object, OZ_TAG_CONTOURS);
  oz_object_add_source(object, OZ_TAG_CONTOUR_IMAGES, source, TRUE);
  oz_object_put(object, OZ_TAG_CONTOUR_TYPE, "CLOSED_PLANAR");
  oz_object_put_number(object, OZ_TAG_CONTOUR_POINTS, outline->len);
  oz_object_put_numbers(object, OZ_TAG_CONTOUR_DATA, lps, (size_t)3 * outline->len);
  oz_object_end_item(object);
  writer->has_contours = TRUE;
}

/* A ROI has its structure's number, unless another mask's has taken that. */
static int choose_number(Writer *writer, const OzStructure *structure) {
  int number = structure->number;
  if (g_hash_table_lookup(writer->numbers, GINT_TO_POINTER(number)) != NULL) {
    do
      number = ++writer->last_spare;
    while (g_hash_table_contains(writer->numbers, GINT_TO_POINTER(number)));
  }
  g_hash_table_insert(writer->numbers, GINT_TO_POINTER(number), writer);
  return number;
}

static void describe_roi(OzObject *object, const OzMask *mask, const OzStructure *structure,
                         int number) {
  g_autofree char *name = oz_structure_plain_name(structure);
  oz_object_begin_item(object, OZ_TAG_ROIS);
  oz_object_put_number(object, OZ_TAG_ROI_NUMBER, number);
  oz_object_put_frame_of_reference(object, OZ_TAG_ROI_FRAME_OF_REFERENCE);
  oz_object_put_text(object, OZ_TAG_ROI_NAME, name);
  oz_object_put(object, OZ_TAG_ROI_ALGORITHM,
                mask->origin == OZ_ORIGIN_MODEL ? "AUTOMATIC"
                : mask->model != NULL           ? "SEMIAUTOMATIC"
                                                : "");
  if (mask->model != NULL)
    oz_object_put_text(object, OZ_TAG_ROI_ALGORITHM_NAME, mask->model);
  oz_object_end_item(object);

  /* Whether a lesion is a target volume is for a physician to say. */
  const gboolean is_organ =
      oz_structure_term(structure) != NULL && !oz_structure_is_lesion(structure);
  oz_object_begin_item(object, OZ_TAG_ROI_OBSERVATIONS);
  oz_object_put_number(object, OZ_TAG_OBSERVATION_NUMBER, number);
  oz_object_put_number(object, OZ_TAG_REFERENCED_ROI, number);
  oz_object_put(object, OZ_TAG_ROI_TYPE, is_organ ? "ORGAN" : "");
  oz_object_put(object, OZ_TAG_ROI_INTERPRETER, "");
  oz_object_end_item(object);
}

static void add_roi(Writer *writer, const OzMask *mask, const OzStructure *structure,
                    const GArray *sections) {
  const int number = choose_number(writer, structure);
  const guint32 color = structure->color;
  describe_roi(writer->object, mask, structure, number);
  oz_object_begin_item(writer->object, OZ_TAG_ROI_CONTOURS);
  oz_object_put_number(writer->object, OZ_TAG_REFERENCED_ROI, number);
  oz_object_put_numbers(writer->object, OZ_TAG_ROI_COLOR,
                        (double[]){color >> 16 & 0xff, color >> 8 & 0xff, color & 0xff}, 3);
  for (guint i = 0; sections != NULL && i < sections->len; i++) {
    const Section *section = &g_array_index(sections, Section, i);
    g_autoptr(GPtrArray) outlines = oz_contour_tracing_trace(
        get_slice(mask, section->source), mask->grid.size[0], structure->number, &section->box);
    for (guint j = 0; j < outlines->len; j++)
      add_contour(writer, section->source, outlines->pdata[j]);
  }
  oz_object_end_item(writer->object);
}

static gboolean add_mask(Writer *writer, const OzMask *mask, GCancellable *cancellable,
                         GError **error) {
  g_autoptr(GHashTable) sections = find_sections(writer, mask);
  for (guint i = 0; i < mask->structures->len; i++) {
    const OzStructure *structure = mask->structures->pdata[i];
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return FALSE;
    add_roi(writer, mask, structure,
            g_hash_table_lookup(sections, GINT_TO_POINTER(structure->number)));
  }
  return TRUE;
}

/* Every slice is listed, which tells a reader that one without a contour is empty. */
static void list_sources(const Writer *writer) {
  OzObject *object = writer->object;
  const GArray *slices = writer->image->dicom->slices;
  g_autoptr(GPtrArray) series = oz_object_list_source_series(object);
  oz_object_begin_item(object, OZ_TAG_RT_FRAMES_OF_REFERENCE);
  oz_object_put_frame_of_reference(object, OZ_TAG_FRAME_OF_REFERENCE);
  oz_object_begin_item(object, OZ_TAG_RT_STUDIES);
  oz_object_put(object, OZ_TAG_REFERENCED_CLASS, DETACHED_STUDY_CLASS);
  oz_object_put_study(object, OZ_TAG_REFERENCED_INSTANCE);
  for (guint i = 0; i < series->len; i++) {
    const OzSourceSlice *first = series->pdata[i];
    oz_object_begin_item(object, OZ_TAG_RT_SERIES);
    oz_object_put_source_series(object, OZ_TAG_SERIES_UID, first);
    for (guint j = 0; j < slices->len; j++) {
      const OzSourceSlice *slice = &g_array_index(slices, OzSourceSlice, j);
      if (slice->series_uid == first->series_uid &&
          (slice->frame == writer->frame || series->len > 1))
        oz_object_add_source(object, OZ_TAG_CONTOUR_IMAGES, slice, TRUE);
    }
    oz_object_end_item(object);
  }
  oz_object_end_item(object);
  oz_object_end_item(object);
}

gboolean oz_rtstruct_write(const OzMask *const *masks, int n_masks, const OzImage *image, int frame,
                           const char *path, GPtrArray *warnings, GCancellable *cancellable,
                           GError **error) {
  if (!oz_object_check_source(image, error))
    return FALSE;
  g_autoptr(OzObject) object = oz_object_new(image, &kind);
  g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
  Writer writer = {object, image, frame, .numbers = numbers};
  gboolean holds_all = TRUE;
  for (int i = 0; i < n_masks; i++) {
    if (!oz_grid_equal(&masks[i]->grid, &image->grid) || masks[i]->n_frames != image->n_frames)
      return oz_fail(error, OZ_ERROR_MISMATCH,
                     _("An RTSTRUCT needs the mask on its image’s grid and frames"));
    holds_all &= oz_dicom_seg_holds_mask(masks[i], image);
    for (guint j = 0; j < masks[i]->structures->len; j++)
      g_hash_table_insert(
          numbers, GINT_TO_POINTER(((OzStructure *)masks[i]->structures->pdata[j])->number), NULL);
  }
  oz_object_put(object, OZ_TAG_STRUCTURE_SET_LABEL, "Organza");
  oz_object_put(object, OZ_TAG_OPERATOR, "");
  oz_object_put_frame_of_reference(object, OZ_TAG_FRAME_OF_REFERENCE);
  oz_object_put(object, OZ_TAG_POSITION_REFERENCE, "");
  list_sources(&writer);
  for (int i = 0; i < n_masks; i++)
    if (!add_mask(&writer, masks[i], cancellable, error))
      return FALSE;
  if (!writer.has_contours)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("The mask is empty, and an RTSTRUCT needs at least one contour"));
  if (!holds_all)
    oz_warn(warnings, _("The RTSTRUCT holds the labels on the scan’s own slices. To keep those on "
                        "the interpolated slices between them, save as NIfTI or NRRD too"));
  return oz_object_save(object, path, warnings, cancellable, error);
}
