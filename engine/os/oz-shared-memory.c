#include "engine/os/oz-shared-memory.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "engine/os/oz-file-private.h"
#include "engine/os/oz-helper-private.h"

typedef struct {
  void *start;
  size_t size;
} Mapping;

static gboolean fail(GError **error, int number) {
  g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(number),
              _("Memory cannot be shared with a helper process: %s"), g_strerror(number));
  return FALSE;
}

OzSharedMemory *oz_shared_memory_new(GError **error) {
  const OzSharedMemory memory = {memfd_create("organza-shared", MFD_CLOEXEC)};
  if (memory.fd < 0) {
    fail(error, errno);
    return NULL;
  }
  return g_memdup2(&memory, sizeof memory);
}

void oz_shared_memory_free(OzSharedMemory *memory) {
  close(memory->fd);
  g_free(memory);
}

gboolean oz_shared_memory_is_allowed(size_t size) {
  struct rlimit limit;
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

gboolean oz_shared_memory_resize(OzSharedMemory *memory, size_t size, GError **error) {
  /* Going over the limit would kill the process. */
  if (!oz_shared_memory_is_allowed(size))
    return fail(error, EFBIG);
  return ftruncate(memory->fd, (off_t)size) == 0 || fail(error, errno);
}

gboolean oz_shared_memory_write(OzSharedMemory *memory, size_t offset, const void *data,
                                size_t size, GError **error) {
  for (size_t done = 0; done < size;) {
    const ssize_t count =
        pwrite(memory->fd, (const char *)data + done, size - done, (off_t)(offset + done));
    if (count <= 0)
      return fail(error, count < 0 ? errno : ENOMEM);
    done += count;
  }
  return TRUE;
}

gboolean oz_shared_memory_read(OzSharedMemory *memory, size_t offset, void *data, size_t size,
                               GError **error) {
  const gssize count = oz_file_read_at(&(OzFile){memory->fd}, offset, data, size);
  return count == (gssize)size || fail(error, count < 0 ? errno : EIO);
}

static void unmap(gpointer data) {
  Mapping *mapping = data;
  munmap(mapping->start, mapping->size);
  g_free(mapping);
}

GBytes *oz_shared_memory_map(OzSharedMemory *memory, size_t size, GError **error) {
  const int flags = memory != NULL ? MAP_SHARED : MAP_SHARED | MAP_ANONYMOUS;
  const Mapping mapping = {
      mmap(NULL, size, PROT_READ | PROT_WRITE, flags, memory != NULL ? memory->fd : -1, 0), size};
  if (mapping.start == MAP_FAILED) {
    fail(error, errno);
    return NULL;
  }
  return g_bytes_new_with_free_func(mapping.start, size, unmap,
                                    g_memdup2(&mapping, sizeof mapping));
}

void oz_shared_memory_discard(void *start, size_t size) {
  madvise(start, size, MADV_REMOVE);
}
