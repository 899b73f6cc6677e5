/* A helper process, as its parent sees it. Libraries that can crash or hang run in one. The two are
 * always of one build, so their messages are plain structs. oz-helper-child.h is the other side. */
#pragma once

#include <gio/gio.h>

#include "engine/os/oz-shared-memory.h"

typedef struct _OzHelperProcess OzHelperProcess;

typedef struct {
  const char *program; /* its name in the folder of the back ends */
  OzSharedMemory *shared;
  guint timeout_seconds; /* for each wait in sending or receiving; 0 for none */
  gboolean keep_output;  /* for oz_helper_process_last_output(); else it is discarded */
} OzHelperOptions;

OzHelperProcess *oz_helper_process_start(const OzHelperOptions *options, GError **error);

/* Kills the process, and does not wait for it. */
void oz_helper_process_free(OzHelperProcess *helper);

/* These pass all `size` bytes or fail. Any error but G_IO_ERROR_CANCELLED and G_IO_ERROR_TIMED_OUT
 * means that the process has ended. After a failure, the two sides are out of step. */
gboolean oz_helper_process_send(OzHelperProcess *helper, const void *data, size_t size,
                                GCancellable *cancellable, GError **error);
gboolean oz_helper_process_receive(OzHelperProcess *helper, void *data, size_t size,
                                   GCancellable *cancellable, GError **error);

/* Waits until there is something to receive, or the process has ended. Unlike receiving, it can be
 * cancelled or time out and leave the two sides in step. */
gboolean oz_helper_process_wait(OzHelperProcess *helper, double seconds, GCancellable *cancellable,
                                GError **error);

/* Whether it still runs, and has sent nothing that is yet to be received. */
gboolean oz_helper_process_is_idle(OzHelperProcess *helper);

/* The end of what it has printed, as one line of valid UTF-8, which can be empty. */
char *oz_helper_process_last_output(OzHelperProcess *helper);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzHelperProcess, oz_helper_process_free)
