/* The machine's memory and its pages. */
#pragma once

#include <stddef.h>

#define OZ_HUGE_PAGE_SIZE ((size_t)2 << 20)

/* In bytes. */
size_t oz_memory_installed(void);

/* `size` rounded up to a multiple of the size of a page. */
size_t oz_memory_whole_pages(size_t size);

/* Asks for huge pages where they fit in a large block that is about to be filled. That saves most
 * of the page faults. */
void oz_memory_prefer_huge_pages(void *start, size_t size);
