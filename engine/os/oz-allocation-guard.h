/* GLib aborts when memory runs out, OpenMP exits, oneDNN crashes, and Pango leaves out text. A
 * program that links this file hears of it first, whichever library asked, and can end in good
 * order. g_try_malloc() and its kin still fail quietly, as do shared mappings.
 *
 * It replaces functions of the C library, so it is no part of the engine's library. Under the
 * address sanitizer, which replaces them too, it does nothing. */
#pragma once

#include <stddef.h>

/* Called on any thread with the bytes that were refused, or 0 for a thread's stack. It must not
 * allocate. If it returns, the allocation fails as usual. */
typedef void (*OzOutOfMemoryFunc)(size_t size);

/* Call early in main(). */
void oz_allocation_guard_install(OzOutOfMemoryFunc func);
