/* What tells that a file has changed, without reading it. */
#pragma once

#include <glib.h>

typedef struct {
  gint64 size, modified; /* bytes, and nanoseconds since 1970 */
} OzFileStamp;

/* All zero for NULL, and for a file that is not there. */
OzFileStamp oz_file_stamp_take(const char *path);

static inline gboolean oz_file_stamp_equal(OzFileStamp a, OzFileStamp b) {
  return a.size == b.size && a.modified == b.modified;
}
