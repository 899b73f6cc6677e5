/* What tells that a file has changed, without reading it. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

/* All zero for a file that is not there. */
typedef struct {
  gint64 size, modified; /* bytes, and nanoseconds since 1970 */
} OzFileStamp;

static inline OzFileStamp oz_file_stamp_take(const char *path) {
  struct stat status;
  if (path == NULL || stat(path, &status) != 0)
    return (OzFileStamp){0};
  const guint64 modified = (guint64)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
  return (OzFileStamp){status.st_size, (gint64)modified};
}

static inline gboolean oz_file_stamp_equal(OzFileStamp a, OzFileStamp b) {
  return a.size == b.size && a.modified == b.modified;
}
