#include "engine/cohort/oz-state-file.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/cohort/oz-shared-folder.h"
#include "engine/cohort/oz-worklist.h"
#include "engine/os/oz-atomic-file.h"
#include "engine/os/oz-errno.h"
#include "engine/os/oz-file-lock.h"

#define VERSION 1
#define UNESCAPED " !\"#$&'()*+,/:<=>?@{|}"

struct _OzStateFileLock {
  OzFile *file;
};

GKeyFile *oz_state_file_new(void) {
  GKeyFile *keys = g_key_file_new();
  g_key_file_set_integer(keys, OZ_STATE_FILE_GROUP, "version", VERSION);
  return keys;
}

GKeyFile *oz_state_file_load(const char *path, GError **error) {
  g_autoptr(GKeyFile) keys = g_key_file_new();
  g_autoptr(GError) failure = NULL;
  g_key_file_load_from_file(keys, path, G_KEY_FILE_NONE, &failure);
  if (g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    return oz_state_file_new();
  const int version = g_key_file_get_integer(keys, OZ_STATE_FILE_GROUP, "version", NULL);
  if (failure != NULL && failure->domain == G_FILE_ERROR)
    g_propagate_error(error, g_steal_pointer(&failure));
  else if (failure != NULL || version < 1)
    oz_fail(error, OZ_ERROR_CORRUPT, _("The file is damaged. Mend it, or move it away"));
  else if (version > OZ_STATE_FILE_TEAM_VERSION)
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("A newer version of Organza wrote this file"));
  else
    return g_steal_pointer(&keys);
  oz_error_name_file(error, path);
  return NULL;
}

gboolean oz_state_file_write(const char *path, const char *bytes, size_t size, GError **error) {
  g_autofree char *former = NULL;
  gsize former_size;
  if (g_file_get_contents(path, &former, &former_size, NULL) && former_size == size &&
      memcmp(former, bytes, size) == 0)
    return TRUE;
  if (!oz_shared_folder_make_for(path, error))
    return FALSE;
  g_autoptr(OzAtomicFile) file = oz_atomic_file_new(path, NULL, error);
  if (file != NULL && oz_atomic_file_write(file, bytes, size, error) &&
      oz_atomic_file_commit(file, error)) {
    if (former == NULL)
      oz_shared_folder_share(path);
    return TRUE;
  }
  oz_error_name_file(error, path);
  return FALSE;
}

gboolean oz_state_file_save(GKeyFile *keys, const char *path, GError **error) {
  gsize size;
  g_autofree char *text = g_key_file_to_data(keys, &size, NULL);
  return oz_state_file_write(path, text, size, error);
}

void oz_state_file_set_text(GKeyFile *keys, const char *group, const char *key, const char *text) {
  if (text == NULL) {
    g_key_file_remove_key(keys, group, key, NULL);
    return;
  }
  g_autofree char *escaped = g_uri_escape_string(text, UNESCAPED, TRUE);
  g_key_file_set_string(keys, group, key, escaped);
}

char *oz_state_file_get_text(GKeyFile *keys, const char *group, const char *key) {
  g_autofree char *escaped = g_key_file_get_string(keys, group, key, NULL);
  char *text = g_uri_unescape_string(escaped, NULL);
  return text != NULL ? text : g_steal_pointer(&escaped);
}

void oz_state_file_set_texts(GKeyFile *keys, const char *group, const char *key,
                             const GPtrArray *texts) {
  g_auto(GStrv) escaped = g_new0(char *, texts->len + 1);
  for (guint i = 0; i < texts->len; i++)
    escaped[i] = g_uri_escape_string(texts->pdata[i], UNESCAPED, TRUE);
  if (texts->len > 0)
    g_key_file_set_string_list(keys, group, key, (const char *const *)escaped, texts->len);
  else
    g_key_file_remove_key(keys, group, key, NULL);
}

void oz_state_file_get_texts(GKeyFile *keys, const char *group, const char *key, GPtrArray *texts) {
  g_auto(GStrv) escaped = g_key_file_get_string_list(keys, group, key, NULL, NULL);
  for (char **each = escaped; each != NULL && *each != NULL; each++) {
    char *text = g_uri_unescape_string(*each, NULL);
    g_ptr_array_add(texts, text != NULL ? text : g_strdup(*each));
  }
}

OzStateFileLock *oz_state_file_lock(const char *folder, GError **error) {
  g_autofree char *records = g_build_filename(folder, OZ_RESULTS_RECORDS, NULL);
  g_autofree char *path = g_build_filename(records, "lock", NULL);
  if (!oz_shared_folder_make(folder, error) || !oz_shared_folder_make(records, error))
    return NULL;
  /* Shards work even where the file system has no locks, as each has its own cases. */
  OzFile *file = oz_file_lock_wait(path);
  if (file == NULL) {
    oz_fail_errno(error, errno);
    oz_error_name_file(error, folder);
    return NULL;
  }
  oz_shared_folder_share(path);
  OzStateFileLock *lock = g_new(OzStateFileLock, 1);
  lock->file = file;
  return lock;
}

void oz_state_file_unlock(OzStateFileLock *lock) {
  oz_file_lock_release(lock->file);
  g_free(lock);
}
