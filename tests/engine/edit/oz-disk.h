/* A disk that fills up, and a process that dies in the middle of using it. The linker sends the
 * engine's calls here, which pass them on to the real ones. */
#pragma once

#include <glib.h>

/* Writes fail with ENOSPC after so many more bytes; -1 for never. */
void oz_disk_set_space(gssize bytes);

/* The process gets SIGKILL at the call that follows so many writes, renamings and removals; a write
 * gets half done. */
void oz_disk_kill_after(int n_calls);
