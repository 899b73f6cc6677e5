/* Memory that a program shares with its helper processes. The system treats it as a file that is
 * never on a disk. Errors are of G_FILE_ERROR, as the DICOM helper does without GIO. */
#pragma once

#include <glib.h>

typedef struct _OzSharedMemory OzSharedMemory;

/* It starts empty. */
OzSharedMemory *oz_shared_memory_new(GError **error);
void oz_shared_memory_free(OzSharedMemory *memory);

/* Whether the user's limit on file size, which shared memory counts against, allows `size`. */
gboolean oz_shared_memory_is_allowed(size_t size);

/* What is added reads as zeros, and takes no memory until it is written. */
gboolean oz_shared_memory_resize(OzSharedMemory *memory, size_t size, GError **error);

/* These are quicker than going through a mapping, which faults on every page. */
gboolean oz_shared_memory_write(OzSharedMemory *memory, size_t offset, const void *data,
                                size_t size, GError **error);
gboolean oz_shared_memory_read(OzSharedMemory *memory, size_t offset, void *data, size_t size,
                               GError **error);

/* Maps the first `size` bytes for reading and writing. The mapping can outlive `memory`. If
 * `memory` is NULL, the pages are new ones that no other process sees, and no limit on file size
 * applies. */
GBytes *oz_shared_memory_map(OzSharedMemory *memory, size_t size, GError **error);

/* Gives whole pages of a mapping back to the system. */
void oz_shared_memory_discard(void *start, size_t size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzSharedMemory, oz_shared_memory_free)
