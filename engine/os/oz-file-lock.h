/* Files that one program has at a time. A lock ends with its process, however that ends, and keeps
 * out only those who ask for it too. A call that fails sets errno. */
#pragma once

#include "engine/os/oz-file.h"

/* Makes the file if need be, and waits for its lock. Some clusters' file systems have no locks;
 * there it is only opened. */
OzFile *oz_file_lock_wait(const char *path);

/* Opens a regular file that nobody has locked, for reading and writing, and locks it. It follows no
 * symbolic link. */
OzFile *oz_file_lock_try(const char *path);

/* Makes a locked file that only the user can read. The XXXXXX in `path` is replaced. */
OzFile *oz_file_lock_create(char *path);

/* Closes the file. Closing alone ends the lock only when every duplicate is closed too, such as
 * that of a process which another thread is just starting. */
void oz_file_lock_release(OzFile *file);
