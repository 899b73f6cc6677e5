#include "engine/os/oz-memory.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

size_t oz_memory_installed(void) {
  return (size_t)sysconf(_SC_PHYS_PAGES) * getpagesize();
}

size_t oz_memory_whole_pages(size_t size) {
  const size_t page = getpagesize();
  return (size + page - 1) / page * page;
}

void oz_memory_prefer_huge_pages(void *start, size_t size) {
  const size_t skipped = -(uintptr_t)start % OZ_HUGE_PAGE_SIZE;
  if (size >= skipped + OZ_HUGE_PAGE_SIZE)
    madvise((char *)start + skipped, (size - skipped) / OZ_HUGE_PAGE_SIZE * OZ_HUGE_PAGE_SIZE,
            MADV_HUGEPAGE);
}
