#include "io/oz-nifti-private.h"

#include <glib/gi18n-lib.h>
#include <sys/mman.h>

#include "base/oz-error.h"
#include "io/oz-labeller.h"

#define PIECE_BYTES ((size_t)512 << 10) /* stays in the cache from inflating to converting */
#define HUGE_PAGE_BYTES ((size_t)2 << 20)
#define FLOAT128_BYTES 16

/* A file that has been read up to its voxels. */
typedef struct {
  OzReader *reader;
  OzNiftiHeader header;
  char *extensions;
  OzGrid grid;
  gboolean oriented;
  GPtrArray *warnings;
} Input;

static void input_clear(Input *input) {
  g_free(input->extensions);
  g_clear_pointer(&input->warnings, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Input, input_clear)

static gboolean input_start(Input *input, GError **error) {
  OzNiftiHeader *header = &input->header;
  input->warnings = g_ptr_array_new_with_free_func(g_free);
  if (!oz_nifti_header_read(header, input->reader, error) ||
      !oz_nifti_geometry_to_grid(header, &input->grid, &input->oriented, input->warnings, error))
    return FALSE;
  input->extensions = oz_try_alloc(header->extension_bytes, 1, error);
  return input->extensions != NULL &&
         oz_reader_read(input->reader, input->extensions, header->extension_bytes, error);
}

/* Checks the rest of the file, and hands the warnings over. */
static gboolean input_finish(Input *input, GPtrArray *warnings, GError **error) {
  gint64 surplus = oz_reader_finish(input->reader, error);
  g_ptr_array_extend_and_steal(warnings, g_steal_pointer(&input->warnings));
  if (surplus > 0)
    g_ptr_array_add(warnings, g_strdup(_("The file holds more data than its header describes. "
                                         "The rest was ignored.")));
  return surplus >= 0;
}

static gboolean read_elements(const Input *input, void *data, size_t count, size_t size,
                              GError **error) {
  if (!oz_reader_read(input->reader, data, count * size, error))
    return FALSE;
  if (input->header.swapped && size > 1)
    nifti_swap_Nbytes((gint64)count, (int)size, data);
  return TRUE;
}

/* The standard defines FLOAT128 as C's long double, whatever that is on the machine. */
static gboolean read_long_doubles(const Input *input, double *values, size_t count,
                                  GError **error) {
  g_autofree char *piece = g_malloc(PIECE_BYTES);
  for (size_t first = 0, length; first < count; first += length) {
    length = MIN(count - first, PIECE_BYTES / FLOAT128_BYTES);
    if (!read_elements(input, piece, length, FLOAT128_BYTES, error))
      return FALSE;
    for (size_t i = 0; i < length; i++)
      values[first + i] = (double)*(const long double *)(piece + i * FLOAT128_BYTES);
  }
  return TRUE;
}

static gboolean read_voxels(const Input *input, void *data, size_t count, GError **error) {
  if (input->header.datatype == DT_FLOAT128)
    return read_long_doubles(input, data, count, error);
  return read_elements(input, data, count, oz_scalar_size(input->header.type), error);
}

/* Faulting in small pages takes longer than reading a plain file into them. Only a hint. */
static void ask_for_huge_pages(char *data, size_t size) {
  size_t skipped = -(uintptr_t)data % HUGE_PAGE_BYTES;
  if (size >= skipped + HUGE_PAGE_BYTES)
    madvise(data + skipped, (size - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
}

OzImage *oz_nifti_read_image(OzReader *reader, GError **error) {
  g_auto(Input) input = {.reader = reader};
  if (!input_start(&input, error))
    return NULL;
  const OzNiftiHeader *header = &input.header;
  size_t count = oz_grid_count(&input.grid) * header->n_frames;
  char *data = oz_try_alloc(count, oz_scalar_size(header->type), error);
  if (data == NULL)
    return NULL;
  ask_for_huge_pages(data, count * oz_scalar_size(header->type));

  g_autoptr(OzImage) image = oz_image_new(&input.grid, header->n_frames, header->type, data);
  if (!read_voxels(&input, data, count, error) || !input_finish(&input, image->warnings, error))
    return NULL;
  image->source = header->source;
  image->oriented = input.oriented;
  image->voxels.slope = header->slope;
  image->voxels.intercept = header->intercept;
  oz_image_finish(image);
  return g_steal_pointer(&image);
}

static gboolean read_label_map(const Input *input, OzLabeller *labeller, guint16 *labels,
                               GError **error) {
  const OzNiftiHeader *header = &input->header;
  g_autofree void *piece = g_malloc(PIECE_BYTES);
  const OzVoxels voxels = {piece, header->type, header->slope, header->intercept};
  const size_t count = oz_grid_count(&input->grid);
  for (size_t first = 0, length; first < count; first += length) {
    length = MIN(count - first, PIECE_BYTES / oz_scalar_size(header->type));
    if (!read_voxels(input, piece, length, error))
      return FALSE;
    g_autoptr(GError) refusal = NULL;
    if (!oz_labeller_convert(labeller, &voxels, length, labels + first, &refusal)) {
      /* Damage makes odd values too, and is then the cause to name. */
      if (oz_reader_finish(input->reader, error) >= 0)
        g_propagate_error(error, g_steal_pointer(&refusal));
      return FALSE;
    }
  }
  return TRUE;
}

OzMask *oz_nifti_read_mask(OzReader *reader, GError **error) {
  g_auto(Input) input = {.reader = reader};
  if (!input_start(&input, error))
    return NULL;
  g_autoptr(OzMask) mask = oz_mask_new(&input.grid, input.header.n_frames);
  mask->source = input.header.source;
  mask->oriented = input.oriented;

  g_autoptr(OzLabeller) labeller = oz_labeller_new();
  for (int frame = 0; frame < mask->n_frames; frame++) {
    guint16 *labels = oz_mask_ensure_frame(mask, frame, error);
    if (labels == NULL || !read_label_map(&input, labeller, labels, error))
      return NULL;
  }
  if (!input_finish(&input, mask->warnings, error) ||
      (input.header.intent != NIFTI_INTENT_LABEL && !oz_labeller_refuse_scan(labeller, error)))
    return NULL;

  const guint64 *counts = oz_labeller_get_counts(labeller);
  oz_nifti_structures_read(mask, counts, &input.header, input.extensions);
  for (int label = 1; label <= G_MAXUINT16; label++)
    if (counts[label] > 0 && oz_mask_find_structure(mask, label) == NULL)
      oz_mask_set_structure(mask, oz_structure_new(label));
  return g_steal_pointer(&mask);
}
