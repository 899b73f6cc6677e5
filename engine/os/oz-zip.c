#include "engine/os/oz-zip.h"

#include <glib/gi18n-lib.h>
#include <zip.h>

#include "engine/base/oz-error.h"
#include "engine/os/oz-file.h"

/* Cancellation is checked after this many bytes. */
#define READ_SIZE ((size_t)8 << 20)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

typedef struct {
  char *name;
  zip_uint64_t index, size;
} Entry;

struct _OzZip {
  zip_t *archive;
  GBytes *bytes; /* what the archive reads, unless that is a file */
  Entry *entries;
  guint n_entries;
  GHashTable *by_name; /* to an Entry */
};

static gboolean fail(const zip_error_t *cause, GError **error) {
  switch (zip_error_code_zip(cause)) {
  case ZIP_ER_NOPASSWD:
  case ZIP_ER_ENCRNOTSUPP:
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("The ZIP file has a password. Unpack it, and open its folder."));
  case ZIP_ER_MULTIDISK:
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("The ZIP file is split into several parts. Unpack it, and open its folder."));
  case ZIP_ER_MEMORY:
    return oz_fail(error, OZ_ERROR_NO_MEMORY, _("There is not enough memory for the ZIP file"));
  case ZIP_ER_NOENT:
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, g_strerror(ENOENT));
    return FALSE;
  case ZIP_ER_OPEN:
  case ZIP_ER_READ:
    if (zip_error_code_system(cause) != 0) {
      g_set_error_literal(error, G_IO_ERROR, g_io_error_from_errno(zip_error_code_system(cause)),
                          g_strerror(zip_error_code_system(cause)));
      return FALSE;
    }
    break;
  default:
    break;
  }
  return oz_fail(error, OZ_ERROR_CORRUPT, _("The ZIP file is damaged or incomplete"));
}

static void fail_to_open_entry(zip_t *archive, zip_uint64_t index, GError **error) {
  static const char *const names[] = {
      [ZIP_CM_SHRINK] = "Shrink", [ZIP_CM_IMPLODE] = "Implode", [ZIP_CM_DEFLATE64] = "Deflate64",
      [ZIP_CM_BZIP2] = "bzip2",   [ZIP_CM_LZMA] = "LZMA",       [93] = "Zstandard",
      [ZIP_CM_XZ] = "xz",         [ZIP_CM_PPMD] = "PPMd"};
  zip_stat_t status;
  if (zip_error_code_zip(zip_get_error(archive)) != ZIP_ER_COMPNOTSUPP ||
      zip_stat_index(archive, index, 0, &status) != 0) {
    fail(zip_get_error(archive), error);
    return;
  }
  const guint method = status.comp_method;
  g_autofree char *name = method < G_N_ELEMENTS(names) && names[method] != NULL
                              ? g_strdup(names[method])
                              : g_strdup_printf("%u", method);
  oz_fail(error, OZ_ERROR_UNSUPPORTED,
          _("The ZIP file’s compression (%s) is not supported. Unpack it, and open its folder."),
          name);
}

static gboolean list_entries(OzZip *zip, OzZipLimits limits, GError **error) {
  const zip_int64_t count = zip_get_num_entries(zip->archive, 0);
  if (count > limits.n_entries)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The ZIP file holds more than %u files"),
                   limits.n_entries);
  zip->entries = g_new0(Entry, count);
  guint64 total = 0;
  for (zip_int64_t i = 0; i < count; i++) {
    zip_stat_t status;
    if (zip_stat_index(zip->archive, i, 0, &status) != 0)
      return fail(zip_get_error(zip->archive), error);
    if (status.size > limits.entry_size) {
      g_autofree char *limit = g_format_size(limits.entry_size);
      return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                     _("A file in the ZIP file would unpack to more than %s"), limit);
    }
    if (status.size > limits.total_size - total) {
      g_autofree char *limit = g_format_size(limits.total_size);
      return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The ZIP file would unpack to more than %s"),
                     limit);
    }
    total += status.size;
    /* Some programs on Windows write backslashes. */
    g_autofree char *name = g_strdelimit(g_utf8_make_valid(status.name, -1), "\\", '/');
    if (g_str_has_suffix(name, "/"))
      continue;
    Entry *entry = &zip->entries[zip->n_entries++];
    *entry = (Entry){g_steal_pointer(&name), i, status.size};
    g_hash_table_insert(zip->by_name, entry->name, entry);
  }
  return TRUE;
}

/* Takes the source, which is NULL if `cause` says why there is none. */
static OzZip *open_source(zip_source_t *source, zip_error_t *cause, OzZipLimits limits,
                          GError **error) {
  zip_t *archive = source != NULL ? zip_open_from_source(source, ZIP_RDONLY, cause) : NULL;
  if (archive == NULL) {
    zip_source_free(source);
    fail(cause, error);
    return NULL;
  }
  g_autoptr(OzZip) zip = g_new0(OzZip, 1);
  zip->archive = archive;
  zip->by_name = g_hash_table_new(g_str_hash, g_str_equal);
  return list_entries(zip, limits, error) ? g_steal_pointer(&zip) : NULL;
}

gboolean oz_zip_is_zip(const char *path) {
  char start[4];
  return oz_file_read_start(path, start, sizeof start) == sizeof start &&
         (memcmp(start, "PK\3\4", 4) == 0 || memcmp(start, "PK\5\6", 4) == 0);
}

OzZip *oz_zip_open(const char *path, OzZipLimits limits, GError **error) {
  zip_error_t cause = {0};
  return open_source(zip_source_file_create(path, 0, 0, &cause), &cause, limits, error);
}

OzZip *oz_zip_open_bytes(GBytes *bytes, OzZipLimits limits, GError **error) {
  zip_error_t cause = {0};
  gsize size;
  const void *data = g_bytes_get_data(bytes, &size);
  OzZip *zip = open_source(zip_source_buffer_create(data, size, 0, &cause), &cause, limits, error);
  if (zip != NULL)
    zip->bytes = g_bytes_ref(bytes);
  return zip;
}

void oz_zip_close(OzZip *zip) {
  zip_discard(zip->archive);
  g_clear_pointer(&zip->bytes, g_bytes_unref);
  g_hash_table_unref(zip->by_name);
  for (guint i = 0; i < zip->n_entries; i++)
    g_free(zip->entries[i].name);
  g_free(zip->entries);
  g_free(zip);
}

guint oz_zip_count_entries(const OzZip *zip) {
  return zip->n_entries;
}

const char *oz_zip_get_name(const OzZip *zip, guint entry) {
  return zip->entries[entry].name;
}

guint64 oz_zip_get_size(const OzZip *zip, guint entry) {
  return zip->entries[entry].size;
}

gboolean oz_zip_find(const OzZip *zip, const char *name, guint *entry) {
  const Entry *found = g_hash_table_lookup(zip->by_name, name);
  if (found != NULL)
    *entry = found - zip->entries;
  return found != NULL;
}

GBytes *oz_zip_read(OzZip *zip, guint entry, GCancellable *cancellable, GError **error) {
  const size_t size = zip->entries[entry].size;
  g_autoptr(zip_file_t) file = zip_fopen_index(zip->archive, zip->entries[entry].index, 0);
  if (file == NULL) {
    fail_to_open_entry(zip->archive, zip->entries[entry].index, error);
    return NULL;
  }
  /* Asking for a byte more reaches the end, where libzip compares the checksum. */
  g_autofree char *data = oz_try_alloc(size + 1, 1, error);
  if (data == NULL)
    return NULL;
  size_t done = 0;
  for (zip_int64_t count = 1; count > 0 && done <= size; done += count) {
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return NULL;
    count = zip_fread(file, data + done, MIN(size + 1 - done, READ_SIZE));
    if (count < 0) {
      fail(zip_file_get_error(file), error);
      return NULL;
    }
  }
  if (done != size) {
    fail(&(zip_error_t){.zip_err = ZIP_ER_INCONS}, error);
    return NULL;
  }
  return g_bytes_new_take(g_steal_pointer(&data), size);
}

size_t oz_zip_read_start(OzZip *zip, guint entry, void *data, size_t size) {
  g_autoptr(zip_file_t) file = zip_fopen_index(zip->archive, zip->entries[entry].index, 0);
  const zip_int64_t count = file != NULL ? zip_fread(file, data, size) : 0;
  return MAX(count, 0);
}
