#include "engine/dicom/oz-segment-set.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/dicom/oz-dicom-plane.h"

#define MOST_MASKS 200

static void drawn_free(gpointer data) {
  OzSegment *drawn = data;
  oz_structure_free(drawn->structure);
  g_array_unref(drawn->runs);
  g_free(drawn);
}

void oz_segment_set_init(OzSegmentSet *drawing) {
  *drawing = (OzSegmentSet){.n_frames = 1,
                            .drawn = g_ptr_array_new_with_free_func(drawn_free),
                            .warnings = g_ptr_array_new_with_free_func(g_free)};
}

void oz_segment_set_clear(OzSegmentSet *drawing) {
  g_ptr_array_unref(drawing->drawn);
  oz_caveats_clear(&drawing->caveats);
  g_clear_pointer(&drawing->warnings, g_ptr_array_unref);
}

OzSegment *oz_segment_set_add(OzSegmentSet *drawing, OzStructure *structure) {
  OzSegment *drawn = g_new(OzSegment, 1);
  *drawn = (OzSegment){structure, g_array_new(FALSE, FALSE, sizeof(OzSegmentRun))};
  g_ptr_array_add(drawing->drawn, drawn);
  return drawn;
}

static OzBox box_of_runs(const OzSegmentSet *drawing) {
  OzBox box = OZ_BOX_EMPTY;
  for (guint i = 0; i < drawing->drawn->len; i++) {
    const GArray *runs = ((OzSegment *)drawing->drawn->pdata[i])->runs;
    for (guint j = 0; j < runs->len; j++) {
      const OzSegmentRun *run = &g_array_index(runs, OzSegmentRun, j);
      oz_box_union(&box, &(OzBox){{run->x, run->y, run->slices.first},
                                  {run->x + run->length - 1, run->y, run->slices.last}});
    }
  }
  return box;
}

/* The grid and the runs together, or the runs alone when they lie apart from it. */
static gboolean choose_box(const OzSegmentSet *drawing, OzBox *box, GError **error) {
  const OzBox whole = oz_box_of_grid(&drawing->grid);
  *box = box_of_runs(drawing);
  const OzBox shared = oz_box_intersect(box, &whole);
  if (oz_box_is_empty(box) || !oz_box_is_empty(&shared))
    oz_box_union(box, &whole);
  double count = drawing->n_frames;
  for (int axis = 0; axis < 3; axis++)
    count *= oz_box_size(box, axis);
  return count <= OZ_DICOM_MOST_VOXELS ||
         oz_fail(error, OZ_ERROR_UNSUPPORTED,
                 _("The structures span %.0f billion voxels; the limit is %.0f billion"),
                 count / 1e9, OZ_DICOM_MOST_VOXELS / 1e9);
}

static guint16 *start_of(const OzMask *mask, const OzBox *box, const OzSegmentRun *run, int slice) {
  size_t row = (size_t)(slice - box->first[2]) * mask->grid.size[1] + (run->y - box->first[1]);
  return mask->labels[run->frame] + row * mask->grid.size[0] + (run->x - box->first[0]);
}

static gboolean fits(const OzMask *mask, const OzBox *box, const OzSegment *drawn) {
  if (oz_mask_find_structure(mask, drawn->structure->number) != NULL)
    return FALSE;
  for (guint i = 0; i < drawn->runs->len; i++) {
    const OzSegmentRun *run = &g_array_index(drawn->runs, OzSegmentRun, i);
    for (int z = run->slices.first; mask->labels[run->frame] != NULL && z <= run->slices.last;
         z++) {
      const guint16 *labels = start_of(mask, box, run, z);
      if (labels[0] != 0 || memcmp(labels, labels + 1, (run->length - 1) * sizeof *labels) != 0)
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean paint(OzMask *mask, const OzBox *box, const OzSegment *drawn, GError **error) {
  oz_mask_set_structure(mask, oz_structure_copy(drawn->structure));
  for (guint i = 0; i < drawn->runs->len; i++) {
    const OzSegmentRun *run = &g_array_index(drawn->runs, OzSegmentRun, i);
    if (oz_mask_ensure_frame(mask, run->frame, error) == NULL)
      return FALSE;
    for (int z = run->slices.first; z <= run->slices.last; z++) {
      guint16 *labels = start_of(mask, box, run, z);
      for (int x = 0; x < run->length; x++)
        labels[x] = drawn->structure->number;
    }
  }
  return TRUE;
}

static OzMask *add_mask(GPtrArray *masks, const OzSegmentSet *drawing, const OzBox *box,
                        GError **error) {
  if (masks->len == MOST_MASKS) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("More than %d structures overlap each other"),
            MOST_MASKS);
    return NULL;
  }
  const OzGrid grid = oz_box_to_grid(box, &drawing->grid);
  OzMask *mask = oz_mask_new(&grid, drawing->n_frames);
  mask->origin = drawing->origin;
  mask->model = g_strdup(drawing->model);
  oz_mask_add_caveats(mask, &drawing->caveats);
  g_ptr_array_add(masks, mask);
  return mask->n_frames > 1 || oz_mask_ensure_frame(mask, 0, error) != NULL ? mask : NULL;
}

GPtrArray *oz_segment_set_to_masks(OzSegmentSet *drawing, GCancellable *cancellable,
                                   GError **error) {
  g_autoptr(GPtrArray) masks = g_ptr_array_new_with_free_func((GDestroyNotify)oz_mask_unref);
  OzBox box;
  if (!choose_box(drawing, &box, error) || add_mask(masks, drawing, &box, error) == NULL)
    return NULL;
  for (guint i = 0; i < drawing->drawn->len; i++) {
    const OzSegment *drawn = drawing->drawn->pdata[i];
    guint layer = 0;
    while (layer < masks->len && !fits(masks->pdata[layer], &box, drawn))
      layer++;
    if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
        (layer == masks->len && add_mask(masks, drawing, &box, error) == NULL) ||
        !paint(masks->pdata[layer], &box, drawn, error))
      return NULL;
  }
  g_ptr_array_extend_and_steal(((OzMask *)masks->pdata[0])->warnings,
                               g_steal_pointer(&drawing->warnings));
  return g_steal_pointer(&masks);
}
