#include "engine/os/oz-atomic-file.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <linux/limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "engine/base/oz-error.h"
#include "engine/os/oz-errno.h"
#include "engine/os/oz-file-private.h"

/* Bytes held back before the temporary file is made. A compressed mask is far smaller, so a kill
 * can leave litter only during one write and its sync. */
#define HELD_BACK (8 << 20)
#define MOST_LINKS 40
#define ACL_ATTRIBUTE "system.posix_acl_access"

struct _OzAtomicFile {
  char *target; /* with symbolic links followed */
  char *folder;
  gboolean replaces;
  struct stat replaced;
  char *temporary; /* NULL unless it is on the disk */
  GList link;      /* among the temporaries */
  int fd;
  GByteArray *pending;
  GCancellable *cancellable;
};

/* Of all files, the names that are on the disk. Nothing is allocated while they are locked. */
static GQueue temporaries;
static GMutex temporaries_lock;

static gboolean open_temporary(OzAtomicFile *file, char *name) {
  g_mutex_lock(&temporaries_lock);
  file->fd = g_mkstemp_full(name, O_WRONLY | O_CLOEXEC, file->replaces ? 0600 : 0666);
  const int number = errno;
  if (file->fd >= 0) {
    file->link.data = name;
    g_queue_push_tail_link(&temporaries, &file->link);
  }
  g_mutex_unlock(&temporaries_lock);
  errno = number;
  return file->fd >= 0;
}

static void forget_temporary(OzAtomicFile *file) {
  g_mutex_lock(&temporaries_lock);
  g_queue_unlink(&temporaries, &file->link);
  g_mutex_unlock(&temporaries_lock);
  g_clear_pointer(&file->temporary, g_free);
}

void oz_atomic_files_abandon(void) {
  g_mutex_lock(&temporaries_lock);
  for (const GList *link = temporaries.head; link != NULL; link = link->next)
    unlink(link->data);
}

/* Unlike realpath(), also follows a link to a file that does not exist yet. */
static char *follow_links(const char *path) {
  char *current = g_strdup(path);
  for (int i = 0; i < MOST_LINKS; i++) {
    g_autofree char *next = g_file_read_link(current, NULL);
    if (next == NULL)
      break;
    g_autofree char *folder = g_path_get_dirname(current);
    g_free(current);
    current = g_path_is_absolute(next) ? g_strdup(next) : g_build_filename(folder, next, NULL);
  }
  return current;
}

static gboolean examine_target(OzAtomicFile *file, GError **error) {
  file->replaces = stat(file->target, &file->replaced) == 0;
  if (!file->replaces)
    return errno == ENOENT || oz_fail_errno(error, errno);
  if (S_ISDIR(file->replaced.st_mode))
    return oz_fail_errno(error, EISDIR);
  if (!S_ISREG(file->replaced.st_mode))
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("This is not a regular file"));
  /* Renaming asks only the folder's permission, and root passes access() whatever the mode. */
  if ((file->replaced.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0) {
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                        _("The file is read-only"));
    return FALSE;
  }
  return access(file->target, W_OK) == 0 || oz_fail_errno(error, errno);
}

/* As far as the file system and our rights allow; what fails leaves the file more private. */
static void copy_permissions(const OzAtomicFile *file) {
  const struct stat *old = &file->replaced;
  if (fchown(file->fd, old->st_uid, old->st_gid) != 0 && fchown(file->fd, -1, old->st_gid) != 0) {
    fchmod(file->fd, old->st_mode & (S_IRWXU | S_IRWXO));
    return;
  }
  g_autofree char *acl = g_malloc(XATTR_SIZE_MAX);
  gssize size = getxattr(file->target, ACL_ATTRIBUTE, acl, XATTR_SIZE_MAX);
  if (size > 0) {
    fsetxattr(file->fd, ACL_ATTRIBUTE, acl, size, 0);
  } else {
    fremovexattr(file->fd, ACL_ATTRIBUTE); /* one inherited from the folder */
    fchmod(file->fd, old->st_mode & ACCESSPERMS);
  }
}

static gboolean create_temporary(OzAtomicFile *file, GError **error) {
  g_autofree char *name = g_build_filename(file->folder, ".organza-XXXXXX", NULL);
  if (!open_temporary(file, name)) {
    oz_fail_errno(error, errno);
    g_prefix_error_literal(error, _("Cannot write to its folder: "));
    return FALSE;
  }
  file->temporary = g_steal_pointer(&name);
  if (file->replaces)
    copy_permissions(file);
  return TRUE;
}

static gboolean flush(OzAtomicFile *file, GError **error) {
  if (file->temporary == NULL && !create_temporary(file, error))
    return FALSE;
  if (!oz_file_write(&(OzFile){file->fd}, file->pending->data, file->pending->len))
    return oz_fail_errno(error, errno);
  g_byte_array_set_size(file->pending, 0);
  return TRUE;
}

/* Hurries the new name to the disk. The save has happened by now, so a failure is not reported. */
static void sync_folder(const OzAtomicFile *file) {
  g_autoptr(OzFile) folder = oz_file_open(file->folder);
  if (folder != NULL)
    oz_file_sync(folder);
}

gboolean oz_atomic_file_check(const char *path, GError **error) {
  g_autoptr(OzAtomicFile) file = oz_atomic_file_new(path, NULL, error);
  return file != NULL && create_temporary(file, error);
}

OzAtomicFile *oz_atomic_file_new(const char *path, GCancellable *cancellable, GError **error) {
  g_autoptr(OzAtomicFile) file = g_new0(OzAtomicFile, 1);
  file->target = follow_links(path);
  file->folder = g_path_get_dirname(file->target);
  file->fd = -1;
  file->pending = g_byte_array_new();
  file->cancellable = cancellable;
  return examine_target(file, error) ? g_steal_pointer(&file) : NULL;
}

gboolean oz_atomic_file_write(OzAtomicFile *file, const void *data, size_t size, GError **error) {
  if (g_cancellable_set_error_if_cancelled(file->cancellable, error))
    return FALSE;
  g_byte_array_append(file->pending, data, size);
  return file->pending->len < HELD_BACK || flush(file, error);
}

gboolean oz_atomic_file_commit(OzAtomicFile *file, GError **error) {
  if (!flush(file, error))
    return FALSE;
  if (fsync(file->fd) != 0 || close(g_steal_fd(&file->fd)) != 0)
    return oz_fail_errno(error, errno);
  if (g_cancellable_set_error_if_cancelled(file->cancellable, error))
    return FALSE;
  if (rename(file->temporary, file->target) != 0)
    return oz_fail_errno(error, errno);
  forget_temporary(file);
  sync_folder(file);
  return TRUE;
}

void oz_atomic_file_free(OzAtomicFile *file) {
  if (file->fd >= 0)
    close(file->fd);
  if (file->temporary != NULL) {
    unlink(file->temporary);
    forget_temporary(file);
  }
  g_byte_array_unref(file->pending);
  g_free(file->folder);
  g_free(file->target);
  g_free(file);
}
