#include "engine/os/oz-file-private.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* Unsigned, as a file's time can be any number. */
static gint64 nanoseconds(struct timespec time) {
  const guint64 count = (guint64)time.tv_sec * 1000000000 + time.tv_nsec;
  return (gint64)count;
}

static gboolean describe(gboolean found, const struct stat *status, OzFileInfo *info) {
  *info = (OzFileInfo){0};
  if (found)
    *info = (OzFileInfo){.is_regular = S_ISREG(status->st_mode),
                         .is_folder = S_ISDIR(status->st_mode),
                         .is_removed = status->st_nlink == 0,
                         .stamp = {status->st_size, nanoseconds(status->st_mtim)},
                         .status_changed = nanoseconds(status->st_ctim),
                         .device = status->st_dev,
                         .number = status->st_ino};
  return found;
}

gboolean oz_file_query(const char *path, OzFileInfo *info) {
  struct stat status;
  return describe(stat(path, &status) == 0, &status, info);
}

gboolean oz_file_get_info(OzFile *file, OzFileInfo *info) {
  struct stat status;
  return describe(fstat(file->fd, &status) == 0, &status, info);
}

OzFile *oz_file_new_from_fd(int fd) {
  return fd >= 0 ? g_memdup2(&(OzFile){fd}, sizeof(OzFile)) : NULL;
}

OzFile *oz_file_open(const char *path) {
  return oz_file_new_from_fd(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
}

OzFile *oz_file_duplicate(OzFile *file) {
  return oz_file_new_from_fd(fcntl(file->fd, F_DUPFD_CLOEXEC, 0));
}

void oz_file_close(OzFile *file) {
  const int number = errno;
  close(file->fd);
  g_free(file);
  errno = number;
}

gssize oz_file_read_at(OzFile *file, guint64 offset, void *data, size_t size) {
  size_t done = 0;
  while (done < size) {
    const gssize count = TEMP_FAILURE_RETRY(
        pread(file->fd, (char *)data + done, size - done, (off_t)(offset + done)));
    if (count < 0)
      return -1;
    if (count == 0)
      break;
    done += count;
  }
  return (gssize)done;
}

size_t oz_file_read_start(const char *path, void *data, size_t size) {
  g_autoptr(OzFile) file = oz_file_open(path);
  const gssize count = file != NULL ? oz_file_read_at(file, 0, data, size) : 0;
  return MAX(count, 0);
}

gboolean oz_file_write(OzFile *file, const void *data, size_t size) {
  signal(SIGXFSZ, SIG_IGN);
  for (size_t done = 0; done < size;) {
    const gssize count =
        TEMP_FAILURE_RETRY(write(file->fd, (const char *)data + done, size - done));
    if (count < 0)
      return FALSE;
    done += count;
  }
  return TRUE;
}

gboolean oz_file_sync(OzFile *file) {
  return fsync(file->fd) == 0 || errno == EINVAL;
}
