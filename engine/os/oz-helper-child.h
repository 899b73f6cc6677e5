/* A helper process, as it sees itself. oz-helper-process.h is the other side. */
#pragma once

#include "engine/os/oz-shared-memory.h"

/* Call first. From then on a crash leaves no core file, which would hold a patient's scan. */
void oz_helper_child_init(void);

/* Makes the process end with its parent even while a library hangs, and lets the signals that the
 * parent blocks end it too. */
void oz_helper_child_watch_parent(void);

/* These pass all `size` bytes, or return FALSE because the parent has gone. They allocate nothing,
 * and any thread may send. */
gboolean oz_helper_child_send(const void *data, size_t size);
gboolean oz_helper_child_receive(void *data, size_t size);

/* The memory that the parent gave in its OzHelperOptions. Do not free it. */
OzSharedMemory *oz_helper_child_shared_memory(void);

/* Refuses allocations beyond `bytes` more than are in use now. Returns FALSE if the user's own
 * limit leaves less than that. */
gboolean oz_helper_child_limit_memory(size_t bytes);

/* Ends the process once it has used `seconds` more of the processor's time. */
void oz_helper_child_limit_time(guint seconds);

/* Makes malloc() keep freed blocks of many megabytes for the next request. */
void oz_helper_child_keep_freed_memory(void);
