#include "engine/io/oz-mapped-voxels.h"

static gboolean is_allowed;

void oz_mapped_voxels_allow(void) {
  is_allowed = TRUE;
}

static gboolean is_plain(const OzDataLayout *layout) {
  return layout->paths->len == 1 && layout->offset >= 0 && layout->lines == 0 &&
         layout->encoding == OZ_ENCODING_BINARY && !layout->swapped && !layout->long_doubles &&
         (layout->compression == OZ_COMPRESSION_NONE ||
          layout->compression == OZ_COMPRESSION_MAYBE_GZIP);
}

GBytes *oz_mapped_voxels_new(const OzDataLayout *layout, size_t size) {
  const guint64 start = layout->offset + layout->skip;
  if (!is_allowed || !is_plain(layout) || start % oz_scalar_size(layout->type) != 0)
    return NULL;
  g_autoptr(GMappedFile) file = g_mapped_file_new(layout->paths->pdata[0], FALSE, NULL);
  if (file == NULL || size < 2 || g_mapped_file_get_length(file) != start + size ||
      memcmp(g_mapped_file_get_contents(file) + layout->offset, "\x1f\x8b", 2) == 0)
    return NULL;
  g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
  return g_bytes_new_from_bytes(bytes, start, size);
}
