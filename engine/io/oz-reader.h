/* A file's bytes in order, inflated if its content is gzip. Errors do not name the file. */
#pragma once

#include <gio/gio.h>

typedef struct _OzReader OzReader;

/* Only for a regular file that is not empty. `cancellable` must outlive the reader. */
OzReader *oz_reader_open(const char *path, GCancellable *cancellable, GError **error);
void oz_reader_free(OzReader *reader);

/* No more bytes than this can come out of the file in all. */
guint64 oz_reader_get_capacity(const OzReader *reader);

/* Up to `size` of the first bytes, before any are read. Returns their count, or -1. */
gssize oz_reader_peek(OzReader *reader, void *buffer, size_t size, GError **error);

/* Fails unless there are `size` more bytes. */
gboolean oz_reader_read(OzReader *reader, void *buffer, size_t size, GError **error);

/* Reads to the end, which checks the last checksum. Returns the count of bytes left over, or -1. */
gint64 oz_reader_finish(OzReader *reader, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzReader, oz_reader_free)
