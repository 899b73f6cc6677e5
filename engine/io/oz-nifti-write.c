#include "io/oz-nifti-private.h"

#include <glib/gi18n-lib.h>

#include "base/oz-error.h"

#define PIECE_VOXELS ((size_t)256 << 10)

static guint64 *count_all_frames(const OzMask *mask) {
  guint64 *totals = g_new0(guint64, G_MAXUINT16 + 1);
  for (int frame = 0; frame < mask->n_frames; frame++) {
    g_autofree guint64 *counts = oz_mask_count_labels(mask, frame);
    for (int label = 0; label <= G_MAXUINT16; label++)
      totals[label] += counts[label];
  }
  return totals;
}

static gboolean fits_in_bytes(const guint64 *counts) {
  for (int label = G_MAXUINT8 + 1; label <= G_MAXUINT16; label++)
    if (counts[label] > 0)
      return FALSE;
  return TRUE;
}

static void narrow(const guint16 *labels, size_t count, guint8 *restrict bytes) {
  for (size_t i = 0; i < count; i++)
    bytes[i] = (guint8)labels[i];
}

/* Without `labels`, writes background. */
static gboolean write_label_map(const guint16 *labels, size_t count, OzScalar type,
                                OzWriter *writer, GError **error) {
  g_autofree guint8 *piece = g_malloc0(PIECE_VOXELS * sizeof *labels);
  for (size_t first = 0, length; first < count; first += length) {
    length = MIN(count - first, PIECE_VOXELS);
    if (labels != NULL && type == OZ_UINT8)
      narrow(labels + first, length, piece);
    else if (labels != NULL)
      memcpy(piece, labels + first, length * sizeof *labels);
    if (!oz_writer_write(writer, piece, length * oz_scalar_size(type), error))
      return FALSE;
  }
  return TRUE;
}

gboolean oz_nifti_write_mask(const OzMask *mask, OzWriter *writer, GError **error) {
  g_autofree guint64 *counts = count_all_frames(mask);
  g_autoptr(GBytes) extension = oz_nifti_structures_encode(mask, counts);
  if (g_bytes_get_size(extension) > OZ_NIFTI_MOST_EXTENSION_BYTES)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The structures' names are too long to save"));

  gboolean bytes = fits_in_bytes(counts);
  const OzNiftiHeader header = {
      .size = {mask->grid.size[0], mask->grid.size[1], mask->grid.size[2]},
      .n_frames = mask->n_frames,
      .datatype = bytes ? DT_UINT8 : DT_UINT16,
      .type = bytes ? OZ_UINT8 : OZ_UINT16,
      .intent = NIFTI_INTENT_LABEL,
      .extension_bytes = g_bytes_get_size(extension),
      .has_extensions = TRUE,
      .source = mask->source.version != 0
                    ? mask->source
                    : oz_nifti_geometry_from_grid(&mask->grid, mask->oriented),
  };
  if (!oz_nifti_header_write(&header, writer, error) ||
      !oz_writer_write(writer, g_bytes_get_data(extension, NULL), header.extension_bytes, error))
    return FALSE;
  for (int frame = 0; frame < mask->n_frames; frame++)
    if (!write_label_map(mask->labels[frame], oz_grid_count(&mask->grid), header.type, writer,
                         error))
      return FALSE;
  return TRUE;
}
