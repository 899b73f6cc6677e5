/* Files, where GLib has no call for the job or a much slower one. As in GLib's gstdio.h, a call
 * that fails sets errno. No helper process inherits an open file. To save one, use
 * oz-atomic-file.h. */
#pragma once

#include "engine/os/oz-file-stamp.h"

typedef struct _OzFile OzFile;

typedef struct {
  gboolean is_regular, is_folder;
  gboolean is_removed; /* it is still open, but no longer in any folder */
  OzFileStamp stamp;
  gint64 status_changed;  /* like `modified`, but no copying or touching can set it back */
  guint64 device, number; /* together they tell one file from another, whatever its names */
} OzFileInfo;

/* These follow symbolic links. After a failure, `info` is all zero. */
gboolean oz_file_query(const char *path, OzFileInfo *info);
gboolean oz_file_get_info(OzFile *file, OzFileInfo *info);

/* For reading. It does not wait for the writer of a named pipe. */
OzFile *oz_file_open(const char *path);
/* The same open file, and its lock, for another thread to close. */
OzFile *oz_file_duplicate(OzFile *file);
/* Keeps errno as it is. */
void oz_file_close(OzFile *file);

/* Returns the bytes read, which are fewer than `size` only at the end of the file, or -1. */
gssize oz_file_read_at(OzFile *file, guint64 offset, void *data, size_t size);

/* Returns the bytes read from the start of a file, or 0 after a failure. */
size_t oz_file_read_start(const char *path, void *data, size_t size);

/* Writes all the bytes after the last ones written. A limit on file size fails the call, where by
 * default it would kill the process. */
gboolean oz_file_write(OzFile *file, const void *data, size_t size);

/* Waits until what was written is on the disk, if the file system can tell. A folder from
 * oz_file_open() can be synced too, which covers the names in it. */
gboolean oz_file_sync(OzFile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzFile, oz_file_close)
