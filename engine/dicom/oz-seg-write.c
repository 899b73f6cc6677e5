/* Masks as a binary SEG. Each frame lies on one source slice, pixel for pixel, which is what lets
 * other viewers lay it over that slice. */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-warnings.h"
#include "engine/dicom/oz-dicom.h"
#include "engine/dicom/oz-seg-header.h"
#include "engine/dicom/oz-spans.h"
#include "engine/os/oz-atomic-file.h"

static void contents_clear(OzSegContents *contents) {
  g_array_unref(contents->segments);
  g_array_unref(contents->frames);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzSegContents, contents_clear)

gboolean oz_dicom_check_seg_source(const OzImage *image, GError **error) {
  if (image == NULL || image->dicom == NULL)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("A DICOM SEG refers to its source series, so the image must be DICOM"));
  return image->oriented || oz_fail(error, OZ_ERROR_UNSUPPORTED,
                                    _("A DICOM SEG needs the image’s position and orientation, "
                                      "which its files do not give"));
}

static size_t slice_count(const OzGrid *grid) {
  return (size_t)grid->size[0] * grid->size[1];
}

/* NULL where the mask has no such frame. */
static const guint16 *slice_of(const OzMask *mask, int frame, long slice) {
  return mask->labels[frame] != NULL ? mask->labels[frame] + slice * slice_count(&mask->grid)
                                     : NULL;
}

static gboolean is_blank(const guint16 *labels, size_t count) {
  return labels == NULL ||
         (labels[0] == 0 && memcmp(labels, labels + 1, (count - 1) * sizeof *labels) == 0);
}

static int compare_frames(gconstpointer a, gconstpointer b) {
  const OzSegFrame *first = a, *second = b;
  return first->segment != second->segment
             ? first->segment - second->segment
             : (first->source > second->source) - (first->source < second->source);
}

static int compare_numbers(gconstpointer a, gconstpointer b) {
  return ((const OzSegSegment *)a)->structure->number -
         ((const OzSegSegment *)b)->structure->number;
}

/* In order of number, so that a SEG whose overlaps were spread over masks gets its own back. */
static void list_segments(OzSegContents *contents, const OzMask *const *masks, int n_masks) {
  for (int i = 0; i < n_masks; i++) {
    for (guint j = 0; j < masks[i]->structures->len; j++) {
      OzSegSegment segment = {masks[i], masks[i]->structures->pdata[j]};
      g_array_append_val(contents->segments, segment);
    }
  }
  g_array_sort(contents->segments, compare_numbers);
}

static void list_frames(OzSegContents *contents, const OzMask *mask) {
  g_autofree int *segments = g_new0(int, G_MAXUINT16 + 1);
  g_autofree guint *seen_until = g_new0(guint, G_MAXUINT16 + 1);
  for (guint i = 0; i < contents->segments->len; i++) {
    const OzSegSegment *segment = &g_array_index(contents->segments, OzSegSegment, i);
    if (segment->mask == mask)
      segments[segment->structure->number] = (int)i;
  }
  const GArray *sources = contents->image->dicom->slices;
  size_t count = slice_count(&mask->grid);
  for (guint i = 0; i < sources->len; i++) {
    const OzSourceSlice *source = &g_array_index(sources, OzSourceSlice, i);
    const guint16 *labels = slice_of(mask, source->frame, lround(source->voxel[2]));
    if (is_blank(labels, count))
      continue;
    for (size_t at = 0; at < count; at++) {
      if (labels[at] == 0 || seen_until[labels[at]] > i)
        continue;
      seen_until[labels[at]] = i + 1;
      OzSegFrame frame = {segments[labels[at]], source};
      g_array_append_val(contents->frames, frame);
    }
  }
}

/* A SEG must have a frame. Where the slices are uneven, one for each of them also tells a reader
 * without the image how far each reaches. */
static void add_empty_frames(OzSegContents *contents) {
  const GArray *sources = contents->image->dicom->slices;
  g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < contents->frames->len; i++)
    g_hash_table_add(used, (gpointer)g_array_index(contents->frames, OzSegFrame, i).source);
  for (guint i = 0; i < sources->len; i++) {
    OzSegFrame frame = {0, &g_array_index(sources, OzSourceSlice, i)};
    if (contents->frames->len == 0 ||
        (contents->image->dicom->resampled && !g_hash_table_contains(used, frame.source)))
      g_array_append_val(contents->frames, frame);
  }
}

/* Whether a slice that is no source slice would read back differently. */
static gboolean loses_labels(const OzMask *mask, const OzImage *image) {
  int n_slices = image->grid.size[2];
  size_t count = slice_count(&image->grid);
  g_autofree gboolean *covered = g_new0(gboolean, (size_t)n_slices * image->n_frames);
  for (guint i = 0; i < image->dicom->slices->len; i++) {
    const OzSourceSlice *source = &g_array_index(image->dicom->slices, OzSourceSlice, i);
    const guint16 *kept = slice_of(mask, source->frame, lround(source->voxel[2]));
    OzSpan span;
    if (!oz_spans_on_source(image, &source->voxel[2], 1, &span))
      span.first = span.last = (int)lround(source->voxel[2]);
    for (int k = span.first; kept != NULL && k <= span.last; k++) {
      const guint16 *labels = slice_of(mask, source->frame, k);
      if (labels != kept && memcmp(labels, kept, count * sizeof *kept) != 0)
        return TRUE;
      covered[(size_t)source->frame * n_slices + k] = TRUE;
    }
  }
  for (int i = 0; i < n_slices * image->n_frames; i++)
    if (!covered[i] && !is_blank(slice_of(mask, i / n_slices, i % n_slices), count))
      return TRUE;
  return FALSE;
}

gboolean oz_dicom_seg_holds_mask(const OzMask *mask, const OzImage *image) {
  return !loses_labels(mask, image);
}

/* Sets the frame's bits, from `first_bit` on. */
static void pack_frame(const OzSegContents *contents, const OzSegFrame *frame, guint8 *bits,
                       size_t first_bit) {
  const OzSegSegment *segment = &g_array_index(contents->segments, OzSegSegment, frame->segment);
  const double *voxel = frame->source->voxel;
  const guint16 *labels = slice_of(segment->mask, frame->source->frame, lround(voxel[2]));
  int width = contents->image->grid.size[0], height = contents->image->grid.size[1];
  int dx = (int)lround(voxel[0]), dy = (int)lround(voxel[1]);
  guint16 number = segment->structure->number;
  for (int y = MAX(0, -dy); labels != NULL && y < MIN(height, height - dy); y++) {
    const guint16 *row = labels + (size_t)(y + dy) * width;
    if (is_blank(row, width))
      continue;
    for (int x = MAX(0, -dx); x < MIN(width, width - dx); x++) {
      size_t bit = first_bit + (size_t)y * width + x;
      if (row[x + dx] == number)
        bits[bit / 8] |= 1U << bit % 8;
    }
  }
}

/* Frames follow each other without regard to bytes, so they go eight at a time. */
static gboolean write_pixels(const OzSegContents *contents, size_t size, OzAtomicFile *file,
                             GError **error) {
  size_t count = slice_count(&contents->image->grid);
  g_autofree guint8 *bits = g_malloc(count);
  for (size_t done = 0, next = 0; done < size; done += count) {
    memset(bits, 0, count);
    for (size_t i = 0; i < 8 && next < contents->frames->len; i++)
      pack_frame(contents, &g_array_index(contents->frames, OzSegFrame, next++), bits, i * count);
    if (!oz_atomic_file_write(file, bits, MIN(count, size - done), error))
      return FALSE;
  }
  return TRUE;
}

static gboolean write_file(const OzSegContents *contents, const char *path, GPtrArray *warnings,
                           GCancellable *cancellable, GError **error) {
  size_t size = (slice_count(&contents->image->grid) * contents->frames->len + 15) / 16 * 2;
  if (contents->segments->len == 0)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("A DICOM SEG needs at least one structure"));
  if (size >= G_MAXUINT32 || contents->segments->len > G_MAXUINT16)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("These %u structures need %.1f GB, which is more than a DICOM SEG can hold"),
                   contents->segments->len, (double)size / 1e9);
  g_autoptr(GByteArray) header = oz_seg_header(contents, size, warnings);
  g_autoptr(OzAtomicFile) file = oz_atomic_file_new(path, cancellable, error);
  return file != NULL && oz_atomic_file_write(file, header->data, header->len, error) &&
         write_pixels(contents, size, file, error) && oz_atomic_file_commit(file, error);
}

gboolean oz_dicom_save_seg(const OzMask *const *masks, int n_masks, const OzImage *image,
                           const char *path, GPtrArray *warnings, GCancellable *cancellable,
                           GError **error) {
  if (!oz_dicom_check_seg_source(image, error))
    return FALSE;
  g_auto(OzSegContents) contents = {image, g_array_new(FALSE, FALSE, sizeof(OzSegSegment)),
                                    g_array_new(FALSE, FALSE, sizeof(OzSegFrame)), n_masks > 1};
  gboolean loses = FALSE;
  list_segments(&contents, masks, n_masks);
  for (int i = 0; i < n_masks; i++) {
    if (!oz_grid_equal(&masks[i]->grid, &image->grid) || masks[i]->n_frames != image->n_frames)
      return oz_fail(error, OZ_ERROR_MISMATCH,
                     _("A DICOM SEG needs the mask on its image’s grid and frames"));
    list_frames(&contents, masks[i]);
    loses |= loses_labels(masks[i], image);
  }
  add_empty_frames(&contents);
  g_array_sort(contents.frames, compare_frames);
  if (loses)
    oz_warn(warnings, _("The SEG holds the labels on the scan’s own slices. To keep those on the "
                        "interpolated slices between them, save as NIfTI or NRRD too"));
  return write_file(&contents, path, warnings, cancellable, error);
}
