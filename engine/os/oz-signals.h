/* What the programs do about signals. */
#pragma once

#include <gio/gio.h>

/* Makes a closed pipe or a limit on file size fail the write, where it would kill the process. */
void oz_signals_survive_failed_writes(void);

/* Returns what Ctrl+C, or a request to terminate, cancels from now on. Call it once, before any
 * other thread starts, and do not free the result. */
GCancellable *oz_signals_cancel_on_stop(void);
