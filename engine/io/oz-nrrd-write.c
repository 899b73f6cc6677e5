#include "engine/io/oz-nrrd.h"

#include <glib/gi18n-lib.h>

#include "engine/io/oz-header-text.h"
#include "engine/io/oz-mask-metadata.h"
#include "engine/io/oz-writer.h"

#define CHUNK_VOXELS ((size_t)128 << 10)

static const char *const type_names[] = {
    [OZ_UINT8] = "unsigned char",
    [OZ_INT8] = "signed char",
    [OZ_UINT16] = "unsigned short",
    [OZ_INT16] = "short",
    [OZ_UINT32] = "unsigned int",
    [OZ_INT32] = "int",
    [OZ_UINT64] = "unsigned long long int",
    [OZ_INT64] = "long long int",
    [OZ_FLOAT32] = "float",
    [OZ_FLOAT64] = "double",
};

static void append_column(GString *header, const OzGrid *grid, int column) {
  for (int row = 0; row < 3; row++) {
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    double in_lps = (row < 2 ? -1 : 1) * grid->affine[row][column] + 0.0;
    g_string_append_printf(header, "%s%s", row == 0 ? " (" : ",",
                           g_ascii_dtostr(number, sizeof number, in_lps));
  }
  g_string_append_c(header, ')');
}

/* Layers come before the axes in space, and frames after them. At most one count is above 1. */
static GString *start_header(const OzGrid *grid, gboolean oriented, OzScalar type, int n_layers,
                             int n_frames) {
  const gboolean layered = n_layers > 1, framed = n_frames > 1;
  GString *header = g_string_new("NRRD0004\n");
  g_string_append_printf(header, "type: %s\ndimension: %d\n%s\nsizes:", type_names[type],
                         3 + layered + framed,
                         oriented ? "space: left-posterior-superior" : "space dimension: 3");
  const int sizes[] = {n_layers, grid->size[0], grid->size[1], grid->size[2], n_frames};
  for (int i = !layered; i < 4 + framed; i++)
    g_string_append_printf(header, " %d", sizes[i]);
  g_string_append_printf(header, "\nspace directions:%s", layered ? " none" : "");
  for (int axis = 0; axis < 3; axis++)
    append_column(header, grid, axis);
  g_string_append_printf(header, "%s\nkinds: %sdomain domain domain%s\n", framed ? " none" : "",
                         layered ? "list " : "", framed ? " list" : "");
  g_string_append_printf(header, "endian: %s\nencoding: gzip\nspace origin:",
                         G_BYTE_ORDER == G_LITTLE_ENDIAN ? "little" : "big");
  append_column(header, grid, 3);
  return g_string_append_c(header, '\n');
}

static gboolean finish_header(GString *header, OzWriter *writer, GError **error) {
  g_string_append_c(header, '\n');
  if (!oz_writer_write(writer, header->str, header->len, error))
    return FALSE;
  oz_writer_start_gzip(writer);
  return TRUE;
}

static gboolean write_image(const OzImage *image, OzWriter *writer, GError **error) {
  const OzVoxels *voxels = &image->voxels;
  const size_t count = oz_grid_count(&image->grid) * image->n_frames;
  const gboolean scaled = voxels->slope != 1 || voxels->intercept != 0; /* which NRRD cannot say */
  g_autoptr(GString) header = start_header(&image->grid, image->oriented,
                                           scaled ? OZ_FLOAT32 : voxels->type, 1, image->n_frames);
  if (!finish_header(header, writer, error))
    return FALSE;
  if (!scaled)
    return oz_writer_write(writer, voxels->data, count * oz_scalar_size(voxels->type), error);
  g_autofree float *chunk = g_new(float, CHUNK_VOXELS);
  for (size_t first = 0, length; first < count; first += length) {
    length = MIN(count - first, CHUNK_VOXELS);
    oz_voxels_read(voxels, (ptrdiff_t)first, 1, (int)length, chunk);
    if (!oz_writer_write(writer, chunk, length * sizeof *chunk, error))
      return FALSE;
  }
  return TRUE;
}

gboolean oz_nrrd_write_image(const OzOutput *output, GError **error) {
  g_autoptr(OzWriter) writer = oz_writer_new(output->path, output->cancellable, error);
  return writer != NULL && write_image(output->image, writer, error) &&
         oz_writer_commit(writer, error);
}

/* Slicer's own files carry the terminology in this tag, as category~type~modifier~region. */
static void append_terminology(GString *header, const OzTerm *term) {
  static const char *const sides[] = {[OZ_LATERALITY_NONE] = "^^",
                                      [OZ_LATERALITY_LEFT] = "SCT^7771000^Left",
                                      [OZ_LATERALITY_RIGHT] = "SCT^24028007^Right"};
  g_string_append_printf(
      header,
      "TerminologyEntry:Segmentation category and type - DICOM master list~%s~SCT^%s^%s~%s"
      "~Anatomic codes - DICOM master list~^^~^^|",
      term->is_lesion ? "SCT^49755003^Morphologically Altered Structure"
                      : "SCT^123037004^Anatomical Structure",
      term->code.value, term->code.meaning, sides[term->laterality]);
}

static void append_segment(GString *header, int n, const OzStructure *structure, guint layer,
                           const int size[3]) {
  g_string_append_printf(header, "Segment%d_Color:=", n);
  for (int shift = 16; shift >= 0; shift -= 8) {
    char level[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(level, sizeof level, "%.6g", (structure->color >> shift & 0xff) / 255.0);
    g_string_append_printf(header, "%s%c", level, shift > 0 ? ' ' : '\n');
  }
  g_autofree char *numbered = g_strdup_printf("Segment_%d", structure->number);
  g_autoptr(GString) name = g_string_new(structure->name != NULL ? structure->name : numbered);
  g_strdelimit(name->str, "\r\n", ' ');
  g_string_replace(name, "\\", "\\\\", 0);
  g_string_append_printf(header, "Segment%d_ColorAutoGenerated:=0\n", n);
  g_string_append_printf(header, "Segment%d_Extent:=0 %d 0 %d 0 %d\n", n, size[0] - 1, size[1] - 1,
                         size[2] - 1);
  g_string_append_printf(header, "Segment%d_ID:=Segment_%d\n", n, n + 1);
  g_string_append_printf(header, "Segment%d_LabelValue:=%d\n", n, structure->number);
  g_string_append_printf(header, "Segment%d_Layer:=%u\n", n, layer);
  g_string_append_printf(header, "Segment%d_Name:=%s\n", n, name->str);
  g_string_append_printf(header, "Segment%d_NameAutoGenerated:=%d\n", n, structure->name == NULL);
  g_string_append_printf(header, "Segment%d_Tags:=", n);
  const OzTerm *term = oz_structure_term(structure);
  if (term != NULL && term->code.value != NULL)
    append_terminology(header, term);
  g_string_append_c(header, '\n');
}

static void append_description(GString *header, const OzMask *mask, int frame, guint layer) {
  g_autofree guint64 *counts = oz_mask_count_labels(mask, frame);
  g_autofree char *description = oz_mask_metadata_write(mask, counts);
  g_autoptr(GString) escaped = g_string_new(description);
  g_string_replace(escaped, "\\", "\\\\", 0);
  g_string_append_printf(header, OZ_NRRD_DESCRIPTION_KEY ":=%s\n", layer, escaped->str);
}

static gboolean write_layers(const GPtrArray *masks, int frame, OzScalar type, OzWriter *writer,
                             GError **error) {
  const size_t count = oz_grid_count(&((const OzMask *)masks->pdata[0])->grid), n = masks->len;
  const size_t most = MAX(CHUNK_VOXELS / n, 1);
  g_autofree void *chunk = g_new0(guint16, most * n);
  for (size_t first = 0, length; first < count; first += length) {
    length = MIN(count - first, most);
    for (size_t layer = 0; layer < n; layer++) {
      const guint16 *labels = ((const OzMask *)masks->pdata[layer])->labels[frame];
      for (size_t i = 0; labels != NULL && type == OZ_UINT8 && i < length; i++)
        ((guint8 *)chunk)[i * n + layer] = (guint8)labels[first + i];
      for (size_t i = 0; labels != NULL && type == OZ_UINT16 && i < length; i++)
        ((guint16 *)chunk)[i * n + layer] = labels[first + i];
    }
    if (!oz_writer_write(writer, chunk, length * n * oz_scalar_size(type), error))
      return FALSE;
  }
  return TRUE;
}

gboolean oz_nrrd_write_masks(const OzOutput *output, GError **error) {
  const GPtrArray *masks = output->masks;
  const int frame = output->frame;
  const OzMask *first = masks->pdata[0];
  g_autoptr(GString) segments = g_string_new(NULL);
  OzScalar type = OZ_UINT8;
  int n_segments = 0;
  for (guint layer = 0; layer < masks->len; layer++) {
    const GPtrArray *structures = ((const OzMask *)masks->pdata[layer])->structures;
    for (guint i = 0; i < structures->len; i++) {
      const OzStructure *structure = structures->pdata[i];
      append_segment(segments, n_segments++, structure, layer, first->grid.size);
      type = structure->number > G_MAXUINT8 ? OZ_UINT16 : type;
    }
    append_description(segments, masks->pdata[layer], frame, layer);
  }
  g_autoptr(GString) header = start_header(&first->grid, first->oriented, type, (int)masks->len, 1);
  g_string_append(header, segments->str);
  g_string_append(header, "Segmentation_ContainedRepresentationNames:=Binary labelmap|\n"
                          "Segmentation_MasterRepresentation:=Binary labelmap\n"
                          "Segmentation_ReferenceImageExtentOffset:=0 0 0\n");
  if (header->len >= OZ_MOST_HEADER_TEXT_BYTES)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("The structures are too many for a .seg.nrrd file; save as NIfTI"));
  g_autoptr(OzWriter) writer = oz_writer_new(output->path, output->cancellable, error);
  return writer != NULL && finish_header(header, writer, error) &&
         write_layers(masks, frame, type, writer, error) && oz_writer_commit(writer, error);
}
