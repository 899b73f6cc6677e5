#include "engine/edit/oz-journal-file.h"

#include <glib/gstdio.h>

#include "engine/base/oz-error.h"
#include "engine/os/oz-errno.h"
#include "engine/os/oz-file-lock.h"
#include "engine/os/oz-folder.h"

#define SUFFIX ".journal"
#define DRAFT_PREFIX "draft-"
/* Between creating a draft and locking it, its maker needs far less. */
#define DRAFT_GRACE_SECONDS 60

struct _OzJournalFile {
  char *folder, *path;
  OzFile *file;        /* NULL while nothing is on the disk */
  gint64 modified;     /* of an orphan, as in its stamp */
  GThreadPool *syncer; /* takes files, and closes them */
  int sync_failed;     /* atomic */
};

char *oz_journal_get_folder(void) {
  return g_build_filename(g_get_user_state_dir(), "organza", "recovery", NULL);
}

static void sync_worker(gpointer data, gpointer user_data) {
  OzJournalFile *self = user_data;
  g_autoptr(OzFile) file = data;
  if (!oz_file_sync(file))
    g_atomic_int_set(&self->sync_failed, TRUE);
}

/* Takes `file`. */
static void sync_soon(OzJournalFile *self, OzFile *file) {
  if (file != NULL)
    g_thread_pool_push(self->syncer, file, NULL);
}

static OzJournalFile *file_new(const char *folder, const char *name, OzFile *file) {
  OzJournalFile *self = g_new0(OzJournalFile, 1);
  self->folder = g_strdup(folder);
  self->path = g_build_filename(folder, name, NULL);
  self->file = file;
  self->syncer = g_thread_pool_new(sync_worker, self, 1, FALSE, NULL);
  return self;
}

OzJournalFile *oz_journal_file_new(const char *folder) {
  g_autofree char *id = g_uuid_string_random();
  g_autofree char *name = g_strconcat(id, SUFFIX, NULL);
  return file_new(folder, name, NULL);
}

void oz_journal_file_free(OzJournalFile *self) {
  g_thread_pool_free(self->syncer, FALSE, TRUE);
  g_clear_pointer(&self->file, oz_file_close);
  g_free(self->folder);
  g_free(self->path);
  g_free(self);
}

void oz_journal_file_remove(OzJournalFile *self) {
  if (self->file != NULL)
    g_unlink(self->path);
  g_clear_pointer(&self->file, oz_file_close);
}

/* Orphans */

static void remove_if_abandoned(const char *path) {
  const gint64 modified = oz_file_stamp_take(path).modified / 1000000000;
  if (g_get_real_time() / G_USEC_PER_SEC - modified < DRAFT_GRACE_SECONDS)
    return;
  g_autoptr(OzFile) file = oz_file_lock_try(path);
  if (file != NULL)
    g_unlink(path);
}

static int compare_newest_first(gconstpointer first, gconstpointer second) {
  const OzJournalFile *a = *(OzJournalFile *const *)first, *b = *(OzJournalFile *const *)second;
  return (a->modified < b->modified) - (a->modified > b->modified);
}

GPtrArray *oz_journal_file_find_orphans(const char *folder) {
  GPtrArray *orphans = g_ptr_array_new_with_free_func((GDestroyNotify)oz_journal_file_free);
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    OzFile *file = g_str_has_suffix(name, SUFFIX) ? oz_file_lock_try(path) : NULL;
    if (file != NULL) {
      OzJournalFile *orphan = file_new(folder, name, file);
      orphan->modified = oz_file_stamp_take(path).modified;
      g_ptr_array_add(orphans, orphan);
    } else if (g_str_has_prefix(name, DRAFT_PREFIX)) {
      remove_if_abandoned(path);
    }
  }
  g_ptr_array_sort(orphans, compare_newest_first);
  return orphans;
}

char *oz_journal_file_get_name(const OzJournalFile *self) {
  return g_path_get_basename(self->path);
}

GBytes *oz_journal_file_read(OzJournalFile *self, GError **error) {
  OzFileInfo info;
  g_autofree void *bytes = NULL;
  gssize size = -1;
  if (oz_file_get_info(self->file, &info)) {
    if ((bytes = oz_try_alloc(info.stamp.size, 1, error)) == NULL)
      return NULL;
    size = oz_file_read_at(self->file, 0, bytes, info.stamp.size);
  }
  if (size < 0) {
    oz_fail_errno(error, errno);
    return NULL;
  }
  return g_bytes_new_take(g_steal_pointer(&bytes), size);
}

GDateTime *oz_journal_file_get_time(const OzJournalFile *self) {
  return g_date_time_new_from_unix_local(MAX(self->modified, 0) / 1000000000);
}

/* Writing */

static gboolean fail_in_folder(const OzJournalFile *self, GError **error) {
  oz_fail_errno(error, errno);
  oz_error_name_file(error, self->folder);
  return FALSE;
}

gboolean oz_journal_file_replace(OzJournalFile *self, const GByteArray *bytes, GError **error) {
  g_autofree char *draft = g_build_filename(self->folder, DRAFT_PREFIX "XXXXXX", NULL);
  if (!oz_folder_make(self->folder, OZ_FOLDER_PRIVATE, error))
    return FALSE;
  g_autoptr(OzFile) file = oz_file_lock_create(draft);
  if (file == NULL)
    return fail_in_folder(self, error);
  /* An older journal gives way only to one that is on the disk. */
  if (!oz_file_write(file, bytes->data, bytes->len) ||
      (self->file != NULL && !oz_file_sync(file)) || g_rename(draft, self->path) != 0) {
    fail_in_folder(self, error);
    g_unlink(draft);
    return FALSE;
  }
  g_clear_pointer(&self->file, oz_file_close);
  self->file = g_steal_pointer(&file);
  g_atomic_int_set(&self->sync_failed, FALSE);
  sync_soon(self, oz_file_open(self->folder));
  sync_soon(self, oz_file_duplicate(self->file));
  return TRUE;
}

gboolean oz_journal_file_append(OzJournalFile *self, const GByteArray *bytes, GError **error) {
  if (!oz_file_write(self->file, bytes->data, bytes->len))
    return fail_in_folder(self, error);
  /* The last to wait is always a sync of this file, and will cover these bytes too. */
  if (g_thread_pool_unprocessed(self->syncer) == 0)
    sync_soon(self, oz_file_duplicate(self->file));
  return TRUE;
}

gboolean oz_journal_file_is_sound(OzJournalFile *self) {
  OzFileInfo info;
  return self->file != NULL && oz_file_get_info(self->file, &info) && !info.is_removed &&
         !g_atomic_int_get(&self->sync_failed);
}
