#include "tests/engine/edit/oz-disk.h"

#include <errno.h>
#include <signal.h>

gssize __real_write(int fd, const void *data, size_t size);
int __real_rename(const char *from, const char *to);
int __real_unlink(const char *path);
gssize __wrap_write(int fd, const void *data, size_t size);
int __wrap_rename(const char *from, const char *to);
int __wrap_unlink(const char *path);

static gssize space = -1;
static int calls_left = -1;

void oz_disk_set_space(gssize bytes) {
  space = bytes;
}

void oz_disk_kill_after(int n_calls) {
  calls_left = n_calls;
}

static void count_call(void) {
  if (calls_left >= 0 && calls_left-- == 0)
    raise(SIGKILL);
}

gssize __wrap_write(int fd, const void *data, size_t size) {
  if (calls_left == 0)
    __real_write(fd, data, size / 2);
  count_call();
  if (space == 0) {
    errno = ENOSPC;
    return -1;
  }
  if (space > 0) {
    size = MIN(size, (size_t)space);
    space -= (gssize)size;
  }
  return __real_write(fd, data, size);
}

int __wrap_rename(const char *from, const char *to) {
  count_call();
  return __real_rename(from, to);
}

int __wrap_unlink(const char *path) {
  count_call();
  return __real_unlink(path);
}
