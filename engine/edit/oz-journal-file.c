#include "engine/edit/oz-journal-file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "engine/base/oz-error.h"
#include "engine/os/oz-errno.h"
#include "engine/os/oz-file-stamp.h"

#define SUFFIX ".journal"
#define DRAFT_PREFIX "draft-"
/* Between creating a draft and locking it, its maker needs far less. */
#define DRAFT_GRACE_SECONDS 60

struct _OzJournalFile {
  char *folder, *path;
  int fd;              /* -1 while nothing is on the disk */
  gint64 modified;     /* of an orphan, as in its stamp */
  GThreadPool *syncer; /* takes descriptors, plus one */
  int sync_failed;     /* atomic */
};

char *oz_journal_get_folder(void) {
  return g_build_filename(g_get_user_state_dir(), "organza", "recovery", NULL);
}

static void sync_worker(gpointer data, gpointer file) {
  const int fd = GPOINTER_TO_INT(data) - 1;
  /* Some file systems cannot sync a folder. */
  if (fsync(fd) != 0 && errno != EINVAL)
    g_atomic_int_set(&((OzJournalFile *)file)->sync_failed, TRUE);
  close(fd);
}

/* Takes `fd`. */
static void sync_soon(OzJournalFile *self, int fd) {
  if (fd >= 0)
    g_thread_pool_push(self->syncer, GINT_TO_POINTER(fd + 1), NULL);
}

static OzJournalFile *file_new(const char *folder, const char *name, int fd) {
  OzJournalFile *self = g_new0(OzJournalFile, 1);
  self->folder = g_strdup(folder);
  self->path = g_build_filename(folder, name, NULL);
  self->fd = fd;
  self->syncer = g_thread_pool_new(sync_worker, self, 1, FALSE, NULL);
  return self;
}

OzJournalFile *oz_journal_file_new(const char *folder) {
  g_autofree char *id = g_uuid_string_random();
  g_autofree char *name = g_strconcat(id, SUFFIX, NULL);
  return file_new(folder, name, -1);
}

static void close_file(OzJournalFile *self) {
  if (self->fd >= 0)
    close(g_steal_fd(&self->fd));
}

void oz_journal_file_free(OzJournalFile *self) {
  g_thread_pool_free(self->syncer, FALSE, TRUE);
  close_file(self);
  g_free(self->folder);
  g_free(self->path);
  g_free(self);
}

void oz_journal_file_remove(OzJournalFile *self) {
  if (self->fd >= 0)
    unlink(self->path);
  close_file(self);
}

/* Orphans */

/* The lock on a file that has just been replaced or removed says nothing about its name. */
static int open_unowned(const char *path, struct stat *status) {
  const int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (fd < 0 || (flock(fd, LOCK_EX | LOCK_NB) == 0 && fstat(fd, status) == 0 &&
                 S_ISREG(status->st_mode) && status->st_nlink > 0))
    return fd;
  close(fd);
  return -1;
}

static void remove_if_abandoned(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 ||
      g_get_real_time() / G_USEC_PER_SEC - status.st_mtime < DRAFT_GRACE_SECONDS)
    return;
  const int fd = open_unowned(path, &status);
  if (fd >= 0) {
    unlink(path);
    close(fd);
  }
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
    struct stat status;
    const int fd = g_str_has_suffix(name, SUFFIX) ? open_unowned(path, &status) : -1;
    if (fd >= 0) {
      OzJournalFile *orphan = file_new(folder, name, fd);
      orphan->modified = oz_file_stamp_take(path).modified;
      g_ptr_array_add(orphans, orphan);
    } else if (g_str_has_prefix(name, DRAFT_PREFIX)) {
      remove_if_abandoned(path);
    }
  }
  g_ptr_array_sort(orphans, compare_newest_first);
  return orphans;
}

GBytes *oz_journal_file_read(OzJournalFile *self, GError **error) {
  g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(self->fd, FALSE, error);
  if (mapped == NULL)
    return NULL;
  /* A copy, because a mapping would hold the lock. */
  return g_bytes_new(g_mapped_file_get_contents(mapped), g_mapped_file_get_length(mapped));
}

GDateTime *oz_journal_file_get_time(const OzJournalFile *self) {
  return g_date_time_new_from_unix_local(MAX(self->modified, 0) / 1000000000);
}

/* Writing */

static gboolean write_all(int fd, const GByteArray *bytes) {
  /* By default a limit on file size kills the process, where it could fail the write. */
  signal(SIGXFSZ, SIG_IGN);
  for (size_t done = 0; done < bytes->len;) {
    const gssize count = TEMP_FAILURE_RETRY(write(fd, bytes->data + done, bytes->len - done));
    if (count < 0)
      return FALSE;
    done += count;
  }
  return TRUE;
}

static gboolean fail_in_folder(const OzJournalFile *self, GError **error) {
  oz_fail_errno(error, errno);
  oz_error_name_file(error, self->folder);
  return FALSE;
}

gboolean oz_journal_file_replace(OzJournalFile *self, const GByteArray *bytes, GError **error) {
  g_autofree char *draft = g_build_filename(self->folder, DRAFT_PREFIX "XXXXXX", NULL);
  if (g_mkdir_with_parents(self->folder, 0700) != 0)
    return fail_in_folder(self, error);
  const int fd = g_mkstemp_full(draft, O_RDWR | O_CLOEXEC, 0600);
  if (fd < 0)
    return fail_in_folder(self, error);
  /* An older journal gives way only to one that is on the disk. */
  if (flock(fd, LOCK_EX | LOCK_NB) != 0 || !write_all(fd, bytes) ||
      (self->fd >= 0 && fsync(fd) != 0) || rename(draft, self->path) != 0) {
    fail_in_folder(self, error);
    unlink(draft);
    close(fd);
    return FALSE;
  }
  close_file(self);
  self->fd = fd;
  g_atomic_int_set(&self->sync_failed, FALSE);
  sync_soon(self, open(self->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  sync_soon(self, fcntl(fd, F_DUPFD_CLOEXEC, 0));
  return TRUE;
}

gboolean oz_journal_file_append(OzJournalFile *self, const GByteArray *bytes, GError **error) {
  if (!write_all(self->fd, bytes))
    return fail_in_folder(self, error);
  /* The last to wait is always a sync of this file, and will cover these bytes too. */
  if (g_thread_pool_unprocessed(self->syncer) == 0)
    sync_soon(self, fcntl(self->fd, F_DUPFD_CLOEXEC, 0));
  return TRUE;
}

gboolean oz_journal_file_is_sound(OzJournalFile *self) {
  struct stat status;
  return fstat(self->fd, &status) == 0 && status.st_nlink > 0 &&
         !g_atomic_int_get(&self->sync_failed);
}
