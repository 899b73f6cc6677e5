/* Bytes to an atomic file, plain or as gzip. Errors do not name the file. */
#pragma once

#include <gio/gio.h>

typedef struct _OzWriter OzWriter;

/* `cancellable` must outlive the writer. */
OzWriter *oz_writer_new(const char *path, GCancellable *cancellable, GError **error);

/* All that is written from now on is compressed. */
void oz_writer_start_gzip(OzWriter *writer);

gboolean oz_writer_write(OzWriter *writer, const void *data, size_t size, GError **error);

/* Nothing appears under the path before this. */
gboolean oz_writer_commit(OzWriter *writer, GError **error);
void oz_writer_free(OzWriter *writer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzWriter, oz_writer_free)
