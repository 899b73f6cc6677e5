#include "engine/cohort/oz-file-checksum.h"

#include <isa-l/crc64.h>

#include "engine/cohort/oz-cohort-private.h"
#include "engine/dicom/oz-dicom-file.h"
#include "engine/io/oz-io.h"
#include "engine/os/oz-errno.h"
#include "engine/os/oz-file.h"
#include "engine/os/oz-path.h"

#define BLOCK (256 << 10)

static OzDigest add_data(OzDigest digest, const void *data, size_t size) {
  return crc64_ecma_refl(digest, data, size);
}

OzDigest oz_digest_add_number(OzDigest digest, guint64 number) {
  /* As text, since a checksum that takes in its own bytes cancels itself. */
  char text[24];
  g_snprintf(text, sizeof text, "%" G_GINT64_MODIFIER "x", number);
  return oz_digest_add_text(digest, text);
}

OzDigest oz_digest_add_text(OzDigest digest, const char *text) {
  text = text != NULL ? text : "";
  return add_data(digest, text, strlen(text) + 1);
}

static gboolean add_bytes(OzDigest *digest, const char *path, GCancellable *cancellable,
                          GError **error) {
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return oz_fail_errno(error, g_file_test(path, G_FILE_TEST_EXISTS) ? EINVAL : ENOENT);
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GFileInputStream) stream = g_file_read(file, cancellable, error);
  if (stream == NULL)
    return FALSE;
  g_autofree char *block = g_malloc(BLOCK);
  gssize count;
  while ((count = g_input_stream_read(G_INPUT_STREAM(stream), block, BLOCK, cancellable, error)) >
         0)
    *digest = add_data(*digest, block, count);
  *digest = oz_digest_add_text(*digest, NULL);
  return count == 0;
}

OzDigest oz_digest_file(const char *path, GError **error) {
  OzDigest digest = 0;
  if (add_bytes(&digest, path, NULL, error))
    return digest;
  oz_error_name_file(error, path);
  return 0;
}

static void list_volume(const char *path, GPtrArray *files) {
  g_ptr_array_add(files, g_strdup(path));
  g_autoptr(GPtrArray) data_files =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? oz_io_list_data_files(path) : NULL;
  for (guint i = 0; data_files != NULL && i < data_files->len; i++)
    if (!oz_path_is_same_file(data_files->pdata[i], path))
      g_ptr_array_add(files, g_strdup(data_files->pdata[i]));
}

/* In a folder of masks the names say what each is, so they go into `*names`. */
static void list_files(const char *path, GPtrArray *files, OzDigest *names) {
  if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
    list_volume(path, files);
    return;
  }
  const guint before = files->len;
  oz_dicom_find_files(path, OZ_ANY_DEPTH, G_MAXUINT, files, NULL, NULL);
  /* A scan stays the same when a SEG or RTSTRUCT joins it. */
  for (guint i = files->len; i-- > before;)
    if (oz_study_file_is_mask(files->pdata[i]))
      g_ptr_array_remove_index(files, i);
  if (files->len > before)
    return;
  g_autoptr(GPtrArray) volumes = oz_io_list_volumes(path);
  for (guint i = 0; i < volumes->len; i++) {
    *names = oz_digest_add_text(*names, (char *)volumes->pdata[i] + strlen(path));
    list_volume(volumes->pdata[i], files);
  }
}

/* More than the file's stamp, which copying or touching can set back. */
static OzDigest add_stamp(OzDigest digest, const char *path) {
  const gint64 second = 1000000000;
  OzFileInfo info;
  oz_file_query(path, &info);
  const guint64 facts[] = {info.stamp.size,
                           info.number,
                           info.stamp.modified / second,
                           info.stamp.modified % second,
                           info.status_changed / second,
                           info.status_changed % second};
  return add_data(digest, facts, sizeof facts);
}

gboolean oz_file_checksum_update(OzFileChecksum *self, const char *const *paths, guint n_paths,
                                 GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
  OzFileChecksum now = {0};
  for (guint i = 0; i < n_paths; i++)
    list_files(paths[i], files, &now.content);
  now.stamp = now.content;
  for (guint i = 0; i < files->len; i++)
    now.stamp = add_stamp(now.stamp, files->pdata[i]);
  if (now.stamp == self->stamp)
    return TRUE;
  for (guint i = 0; i < files->len; i++) {
    if (!add_bytes(&now.content, files->pdata[i], cancellable, error)) {
      oz_error_name_file(error, files->pdata[i]);
      return FALSE;
    }
  }
  *self = now;
  return TRUE;
}
