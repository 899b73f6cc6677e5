#include "engine/os/oz-file-lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "engine/os/oz-file-private.h"

OzFile *oz_file_lock_wait(const char *path) {
  OzFile *file = oz_file_new_from_fd(open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (file != NULL)
    TEMP_FAILURE_RETRY(flock(file->fd, LOCK_EX));
  return file;
}

OzFile *oz_file_lock_try(const char *path) {
  g_autoptr(OzFile) file =
      oz_file_new_from_fd(open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  OzFileInfo info;
  if (file == NULL || flock(file->fd, LOCK_EX | LOCK_NB) != 0 || !oz_file_get_info(file, &info))
    return NULL;
  /* The lock on a file that has just been replaced or removed says nothing about its name. */
  if (info.is_regular && !info.is_removed)
    return g_steal_pointer(&file);
  errno = ENOENT;
  return NULL;
}

OzFile *oz_file_lock_create(char *path) {
  g_autoptr(OzFile) file = oz_file_new_from_fd(g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600));
  if (file == NULL || flock(file->fd, LOCK_EX | LOCK_NB) == 0)
    return g_steal_pointer(&file);
  const int number = errno;
  unlink(path);
  errno = number;
  return NULL;
}

void oz_file_lock_release(OzFile *file) {
  flock(file->fd, LOCK_UN);
  oz_file_close(file);
}
