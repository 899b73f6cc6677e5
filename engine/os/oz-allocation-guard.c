#include "engine/os/oz-allocation-guard.h"

#include <dlfcn.h>
#include <errno.h>
#include <glib.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#if defined(__SANITIZE_ADDRESS__) || g_macro__has_feature(address_sanitizer)

void oz_allocation_guard_install(OzOutOfMemoryFunc func) {}

#else

#define STACK_RESERVE (1 << 20)

/* The C library's own, by the second names that it gives them. */
void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *memory, size_t size) __asm__("__libc_realloc");
void *libc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

static OzOutOfMemoryFunc out_of_memory;

static void refuse(size_t size) {
  if (out_of_memory != NULL)
    out_of_memory(size);
  errno = ENOMEM;
}

static void *check(void *memory, size_t size) {
  if (memory == NULL && size > 0 && errno == ENOMEM)
    refuse(size);
  return memory;
}

static size_t multiply(size_t count, size_t size) {
  size_t product;
  return g_size_checked_mul(&product, count, size) ? product : G_MAXSIZE;
}

/* The main thread's stack grows on demand, which is a segmentation fault once memory is full. */
G_GNUC_NO_INLINE static void grow_stack(void) {
  volatile char reserve[STACK_RESERVE];
  reserve[0] = 0;
  (void)reserve;
}

void oz_allocation_guard_install(OzOutOfMemoryFunc func) {
  struct rlimit memory, stack;
  out_of_memory = func;
  if (getrlimit(RLIMIT_AS, &memory) != 0 || memory.rlim_cur == RLIM_INFINITY)
    return;
  /* Each further arena would take 64 MB of the limit, however little it held. */
  mallopt(M_ARENA_MAX, 1);
  if (getrlimit(RLIMIT_STACK, &stack) != 0 || stack.rlim_cur < (rlim_t)2 * STACK_RESERVE)
    return;
  /* The libraries alone can have left too little even for that. */
  const size_t needed = (size_t)2 * STACK_RESERVE;
  void *room = mmap64(NULL, needed, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) {
    refuse(needed);
    return;
  }
  munmap(room, needed);
  grow_stack();
}

/* Allocations whose callers may not check them */

void *malloc(size_t size) {
  return check(libc_malloc(size), size);
}

void *calloc(size_t nmemb, size_t size) {
  return check(libc_calloc(nmemb, size), multiply(nmemb, size));
}

void *realloc(void *ptr, size_t size) {
  return check(libc_realloc(ptr, size), size);
}

void *aligned_alloc(size_t alignment, size_t size) {
  return check(libc_memalign(alignment, size), size);
}

int posix_memalign(void **memptr, size_t alignment, size_t size) {
  void *memory = check(libc_memalign(alignment, size), size);
  if (memory == NULL)
    return errno;
  *memptr = memory;
  return 0;
}

/* oneDNN maps the memory for the code that it generates. With 64-bit file offsets, the headers name
 * this function mmap64, so the plain name is given in so many words. */
void *plain_mmap(void *address, size_t size, int protection, int flags, int fd,
                 long offset) __asm__("mmap");
void *plain_mmap(void *address, size_t size, int protection, int flags, int fd, long offset) {
  void *memory = mmap64(address, size, protection, flags, fd, offset);
  if (memory == MAP_FAILED && errno == ENOMEM && (flags & MAP_PRIVATE) != 0)
    refuse(size);
  return memory;
}

/* Returns EAGAIN for too many threads and for too little memory, which errno tells apart. */
int pthread_create(pthread_t *newthread, const pthread_attr_t *attr, void *(*start_routine)(void *),
                   void *arg) {
  __typeof__(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
  errno = 0;
  const int status = create(newthread, attr, start_routine, arg);
  if (status == EAGAIN && errno == ENOMEM)
    refuse(0);
  return status;
}

/* Allocations whose callers do */

gpointer g_try_malloc(gsize n_bytes) {
  return n_bytes > 0 ? libc_malloc(n_bytes) : NULL;
}

gpointer g_try_malloc0(gsize n_bytes) {
  return n_bytes > 0 ? libc_calloc(1, n_bytes) : NULL;
}

gpointer g_try_realloc(gpointer mem, gsize n_bytes) {
  return mem != NULL || n_bytes > 0 ? libc_realloc(mem, n_bytes) : NULL;
}

gpointer g_try_malloc_n(gsize n_blocks, gsize n_block_bytes) {
  return g_try_malloc(multiply(n_blocks, n_block_bytes));
}

gpointer g_try_malloc0_n(gsize n_blocks, gsize n_block_bytes) {
  return g_try_malloc0(multiply(n_blocks, n_block_bytes));
}

gpointer g_try_realloc_n(gpointer mem, gsize n_blocks, gsize n_block_bytes) {
  return g_try_realloc(mem, multiply(n_blocks, n_block_bytes));
}

#endif
