/* Bytes to an atomic file, plain or as gzip. Errors do not name the file. */
#pragma once

#include <gio/gio.h>

typedef struct _OzWriter OzWriter;

/* `cancellable` must outlive the writer. */
OzWriter *oz_writer_new(const char *path, gboolean gzip, GCancellable *cancellable, GError **error);

/* For pieces of up to some megabytes. */
gboolean oz_writer_write(OzWriter *writer, const void *data, size_t size, GError **error);

/* Nothing appears under the path before this. */
gboolean oz_writer_commit(OzWriter *writer, GError **error);
void oz_writer_free(OzWriter *writer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzWriter, oz_writer_free)
