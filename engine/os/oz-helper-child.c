#include "engine/os/oz-helper-child.h"

#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "engine/os/oz-helper-private.h"

#define MEGABYTE (1 << 20)

void oz_helper_child_init(void) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static gpointer watch_parent_worker(gpointer data) {
  struct pollfd parent = {.fd = STDIN_FILENO};
  while (poll(&parent, 1, -1) <= 0)
    continue;
  _exit(0);
}

void oz_helper_child_watch_parent(void) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  g_thread_unref(g_thread_new("watch", watch_parent_worker, NULL));
}

gboolean oz_helper_child_send(const void *data, size_t size) {
  static GMutex lock;
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
  for (size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        send(STDIN_FILENO, (const char *)data + done, size - done, MSG_NOSIGNAL));
    if (count < 0)
      return FALSE;
    done += count;
  }
  return TRUE;
}

gboolean oz_helper_child_receive(void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(STDIN_FILENO, (char *)data + done, size - done));
    if (count <= 0)
      return FALSE;
    done += count;
  }
  return TRUE;
}

OzSharedMemory *oz_helper_child_shared_memory(void) {
  static OzSharedMemory inherited = {OZ_HELPER_SHARED_FD};
  return &inherited;
}

static size_t address_space_in_use(void) {
  g_autofree char *figures = NULL;
  g_file_get_contents("/proc/self/statm", &figures, NULL, NULL);
  return figures != NULL ? g_ascii_strtoull(figures, NULL, 10) * getpagesize() : 0;
}

gboolean oz_helper_child_limit_memory(size_t bytes) {
  struct rlimit limit;
  getrlimit(RLIMIT_AS, &limit);
  const size_t wanted = address_space_in_use() + bytes;
  limit.rlim_cur = MIN(limit.rlim_max, wanted);
  setrlimit(RLIMIT_AS, &limit);
  return wanted <= limit.rlim_max;
}

void oz_helper_child_limit_time(guint seconds) {
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}

void oz_helper_child_keep_freed_memory(void) {
  mallopt(M_MMAP_THRESHOLD, 32 * MEGABYTE);
  mallopt(M_TRIM_THRESHOLD, 64 * MEGABYTE);
  mallopt(M_ARENA_MAX, 1);
}
