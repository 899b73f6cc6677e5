#include "engine/io/oz-nifti-private.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"

#define CHUNK_VOXELS ((size_t)256 << 10)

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
  g_autofree guint8 *chunk = g_malloc0(CHUNK_VOXELS * sizeof *labels);
  for (size_t first = 0, length; first < count; first += length) {
    length = MIN(count - first, CHUNK_VOXELS);
    if (labels != NULL && type == OZ_UINT8)
      narrow(labels + first, length, chunk);
    else if (labels != NULL)
      memcpy(chunk, labels + first, length * sizeof *labels);
    if (!oz_writer_write(writer, chunk, length * oz_scalar_size(type), error))
      return FALSE;
  }
  return TRUE;
}

static OzSourceGeometry source_for(const OzSourceGeometry *source, const OzGrid *grid,
                                   gboolean oriented) {
  return source->version != 0 ? *source : oz_nifti_geometry_from_grid(grid, oriented);
}

static OzWriter *start_writing(const OzOutput *output, GError **error) {
  OzWriter *writer = oz_writer_new(output->path, output->cancellable, error);
  const char *suffix = strrchr(output->path, '.');
  if (writer != NULL && suffix != NULL && g_ascii_strcasecmp(suffix, ".gz") == 0)
    oz_writer_start_gzip(writer);
  return writer;
}

gboolean oz_nifti_write_image(const OzOutput *output, GError **error) {
  const OzImage *image = output->image;
  const OzVoxels *voxels = &image->voxels;
  OzVolumeHeader header = {
      .grid = image->grid,
      .source = source_for(&image->source, &image->grid, image->oriented),
      .n_frames = image->n_frames,
      .slope = voxels->slope,
      .intercept = voxels->intercept,
      .layout.type = voxels->type,
  };
  if (image->source.version == 0 && image->n_frames > 1 && image->frame_times != NULL) {
    const int last = image->n_frames - 1;
    header.source.pixdim[4] = (image->frame_times[last] - image->frame_times[0]) / last / 1e3;
    header.source.units |= NIFTI_UNITS_SEC;
  }
  size_t size = oz_grid_count(&image->grid) * image->n_frames * oz_scalar_size(voxels->type);
  g_autoptr(OzWriter) writer = start_writing(output, error);
  return writer != NULL && oz_nifti_header_write(&header, NULL, writer, error) &&
         oz_writer_write(writer, voxels->data, size, error) && oz_writer_commit(writer, error);
}

gboolean oz_nifti_write_mask(const OzOutput *output, GError **error) {
  const OzMask *mask = output->masks->pdata[0];
  g_autofree guint64 *counts = count_all_frames(mask);
  g_autoptr(GBytes) extension = oz_nifti_structures_encode(mask, counts);
  if (g_bytes_get_size(extension) > OZ_NIFTI_MOST_EXTENSION_BYTES)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The structures' names are too long to save"));

  const OzVolumeHeader header = {
      .grid = mask->grid,
      .source = source_for(&mask->source, &mask->grid, mask->oriented),
      .n_frames = mask->n_frames,
      .slope = 1,
      .is_labels = TRUE,
      .layout.type = fits_in_bytes(counts) ? OZ_UINT8 : OZ_UINT16,
  };
  g_autoptr(OzWriter) writer = start_writing(output, error);
  if (writer == NULL || !oz_nifti_header_write(&header, extension, writer, error))
    return FALSE;
  for (int frame = 0; frame < mask->n_frames; frame++)
    if (!write_label_map(mask->labels[frame], oz_grid_count(&mask->grid), header.layout.type,
                         writer, error))
      return FALSE;
  return oz_writer_commit(writer, error);
}
