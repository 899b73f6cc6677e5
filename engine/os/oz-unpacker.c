#include "engine/os/oz-unpacker.h"

#include <glib/gi18n-lib.h>
#include <isa-l/igzip_lib.h>

#include "engine/base/oz-error.h"
#include "engine/os/oz-errno.h"
#include "engine/os/oz-file.h"
#include "engine/os/oz-string.h"
#include "engine/os/oz-zip.h"

#define MOST_FILES 500000
#define MOST_FILE_BYTES G_GUINT64_CONSTANT(4000000000)
#define MOST_BYTES G_GUINT64_CONSTANT(64000000000)
/* What the start of a gzip file can take beyond the bytes that it unpacks to. */
#define GZIP_OVERHEAD 4096
#define STEP_SIZE ((size_t)8 << 20) /* between checks for cancellation */

struct _OzUnpacker {
  char *zip_path;
  OzZip *zip;
  GHashTable *entries; /* from each file's path to its number, plus 1 */
};

OzUnpacker *oz_unpacker_new(void) {
  return g_new0(OzUnpacker, 1);
}

static void close_zip(OzUnpacker *self) {
  g_clear_pointer(&self->zip_path, g_free);
  g_clear_pointer(&self->zip, oz_zip_close);
  g_clear_pointer(&self->entries, g_hash_table_unref);
}

void oz_unpacker_free(OzUnpacker *self) {
  close_zip(self);
  g_free(self);
}

char *oz_unpacker_find_zip(const char *path) {
  OzFileInfo info;
  if (*path == '\0' || oz_file_query(path, &info))
    return NULL;
  for (const char *slash = path; (slash = strchr(slash + 1, '/')) != NULL;) {
    g_autofree char *above = g_strndup(path, slash - path);
    if (!oz_file_query(above, &info) || !info.is_folder)
      return info.is_regular && oz_zip_is_zip(above) ? g_steal_pointer(&above) : NULL;
  }
  return NULL;
}

static gboolean open_zip(OzUnpacker *self, const char *zip_path, GError **error) {
  if (g_strcmp0(self->zip_path, zip_path) == 0)
    return TRUE;
  close_zip(self);
  self->zip = oz_zip_open(zip_path, (OzZipLimits){MOST_FILES, MOST_FILE_BYTES, MOST_BYTES}, error);
  if (self->zip == NULL)
    return FALSE;
  self->zip_path = g_strdup(zip_path);
  self->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < oz_zip_count_entries(self->zip); i++) {
    char *path = g_strconcat(zip_path, "/", oz_zip_get_name(self->zip, i), NULL);
    while (g_hash_table_contains(self->entries, path)) {
      g_autofree char *taken = path;
      path = g_strdup_printf("%s (%u)", taken, i + 1);
    }
    g_hash_table_insert(self->entries, path, GUINT_TO_POINTER(i + 1));
  }
  return TRUE;
}

GPtrArray *oz_unpacker_list(OzUnpacker *self, const char *zip_path, GError **error) {
  if (!open_zip(self, zip_path, error))
    return NULL;
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  GHashTableIter entries;
  g_hash_table_iter_init(&entries, self->entries);
  for (gpointer path; g_hash_table_iter_next(&entries, &path, NULL);) {
    const char *name = (char *)path + strlen(zip_path);
    if (strstr(name, "/__MACOSX/") == NULL && strstr(name, "/._") == NULL)
      g_ptr_array_add(paths, g_strdup(path));
  }
  g_ptr_array_sort(paths, oz_order_strings_naturally);
  return paths;
}

static gboolean find_entry(OzUnpacker *self, const char *path, guint *entry, GError **error) {
  if (self->zip == NULL || !g_hash_table_contains(self->entries, path)) {
    g_autofree char *zip_path = oz_unpacker_find_zip(path);
    if (zip_path != NULL && !open_zip(self, zip_path, error))
      return FALSE;
  }
  const guint number =
      self->zip != NULL ? GPOINTER_TO_UINT(g_hash_table_lookup(self->entries, path)) : 0;
  *entry = number - 1;
  return number > 0 || oz_fail_errno(error, ENOENT);
}

gboolean oz_unpacker_has_file(const char *path) {
  g_autoptr(OzUnpacker) self = oz_unpacker_new();
  guint entry;
  return g_file_test(path, G_FILE_TEST_EXISTS) || find_entry(self, path, &entry, NULL);
}

GBytes *oz_unpacker_read(OzUnpacker *self, const char *path, size_t most, guint64 *size,
                         GCancellable *cancellable, GError **error) {
  guint entry;
  if (!find_entry(self, path, &entry, error))
    return NULL;
  *size = oz_zip_get_size(self->zip, entry);
  if (most < *size) {
    g_autofree char *start = g_malloc(most);
    if (oz_zip_read_start(self->zip, entry, start, most) == most)
      return g_bytes_new_take(g_steal_pointer(&start), most);
  }
  /* Where the start could not be read, this says why. */
  return oz_zip_read(self->zip, entry, cancellable, error);
}

gboolean oz_unpacker_is_gzip(const void *start, size_t size) {
  return size >= 3 && memcmp(start, "\x1f\x8b\x08", 3) == 0;
}

static gboolean fail_too_large(GError **error) {
  g_autofree char *limit = g_format_size(MOST_FILE_BYTES);
  return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The file would unpack to more than %s"), limit);
}

static GBytes *read_file(OzFile *file, size_t most, GError **error) {
  OzFileInfo info;
  if (!oz_file_get_info(file, &info)) {
    oz_fail_errno(error, errno);
    return NULL;
  }
  const size_t size = MIN(most, (size_t)info.stamp.size);
  if (size > MOST_FILE_BYTES) {
    fail_too_large(error);
    return NULL;
  }
  g_autofree char *data = oz_try_alloc(size + 1, 1, error);
  if (data == NULL)
    return NULL;
  const gssize count = oz_file_read_at(file, 0, data, size);
  if (count < 0) {
    oz_fail_errno(error, errno);
    return NULL;
  }
  return g_bytes_new_take(g_steal_pointer(&data), count);
}

static gboolean grow(guint8 **data, size_t *room, size_t most, GError **error) {
  if (*room > MOST_FILE_BYTES)
    return fail_too_large(error);
  const size_t wanted = MIN(MIN(MAX(2 * *room, 1 << 20), most), MOST_FILE_BYTES + 1);
  guint8 *grown = g_try_realloc(*data, wanted);
  if (grown == NULL)
    return oz_fail(error, OZ_ERROR_NO_MEMORY, _("Not enough memory"));
  *data = grown;
  *room = wanted;
  return TRUE;
}

/* A gzip file is any number of members, and then padding. */
static GBytes *gunzip(GBytes *packed, size_t most, GCancellable *cancellable, GError **error) {
  g_autofree struct inflate_state *state = g_new(struct inflate_state, 1);
  isal_inflate_init(state);
  state->next_in = (guint8 *)g_bytes_get_data(packed, NULL);
  state->avail_in = g_bytes_get_size(packed);
  state->crc_flag = ISAL_GZIP;
  g_autofree guint8 *data = NULL;
  size_t size = 0, room = 0;
  while (size < most) {
    if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
        (size == room && !grow(&data, &room, most, error)))
      return NULL;
    state->next_out = data + size;
    state->avail_out = MIN(room - size, STEP_SIZE);
    const int status = isal_inflate(state);
    const gboolean has_ended = state->block_state == ISAL_BLOCK_FINISH;
    size = state->next_out - data;
    if (status != ISAL_DECOMP_OK || (!has_ended && state->avail_out > 0)) {
      oz_fail(error, OZ_ERROR_CORRUPT, _("The gzip file is damaged or incomplete"));
      return NULL;
    }
    if (!has_ended)
      continue;
    if (!oz_unpacker_is_gzip(state->next_in, state->avail_in))
      break;
    isal_inflate_reset(state);
    state->crc_flag = ISAL_GZIP;
  }
  return g_bytes_new_take(g_steal_pointer(&data), size);
}

GBytes *oz_unpacker_unpack(OzUnpacker *self, const char *path, size_t most,
                           GCancellable *cancellable, GError **error) {
  const size_t most_packed = most == OZ_UNPACK_WHOLE ? most : most + GZIP_OVERHEAD;
  g_autoptr(OzFile) file = oz_file_open(path);
  guint64 whole;
  g_autoptr(GBytes) bytes =
      file != NULL ? read_file(file, most_packed, error)
                   : oz_unpacker_read(self, path, most_packed, &whole, cancellable, error);
  if (bytes == NULL)
    return NULL;
  const size_t size = g_bytes_get_size(bytes);
  if (oz_unpacker_is_gzip(g_bytes_get_data(bytes, NULL), size))
    return gunzip(bytes, most, cancellable, error);
  return g_bytes_new_from_bytes(bytes, 0, MIN(size, most));
}
