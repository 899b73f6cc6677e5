/* A file's bytes in order, decompressed on the way. Errors do not name the file. */
#pragma once

#include <gio/gio.h>

typedef struct _OzReader OzReader;

typedef enum {
  OZ_COMPRESSION_NONE,
  OZ_COMPRESSION_MAYBE_GZIP, /* if it starts as gzip does */
  OZ_COMPRESSION_DEFLATE,    /* gzip or zlib */
  OZ_COMPRESSION_BZIP2,
} OzCompression;

/* Only for a regular file that is not empty, which can lie in a ZIP file (oz-unpacker.h). Reads
 * from byte `offset` of it. `cancellable` must outlive the reader. */
OzReader *oz_reader_open(const char *path, guint64 offset, OzCompression compression,
                         GCancellable *cancellable, GError **error);
void oz_reader_free(OzReader *reader);

/* No more bytes than this can come out in all. */
guint64 oz_reader_get_capacity(const OzReader *reader);

/* Returns fewer than `size` bytes only at the end, or -1. */
gssize oz_reader_read_up_to(OzReader *reader, void *buffer, size_t size, GError **error);

/* Both fail unless there are `size` more bytes. */
gboolean oz_reader_read(OzReader *reader, void *buffer, size_t size, GError **error);
gboolean oz_reader_skip(OzReader *reader, guint64 size, GError **error);

/* Reads to the end, which checks the last checksum. Returns the count of bytes left over, or -1. */
gint64 oz_reader_finish(OzReader *reader, GError **error);

gboolean oz_reader_fail_truncated(GError **error);

/* Up to `size` of a file's first bytes, with a zero after them that is not counted. */
GBytes *oz_read_start(const char *path, size_t size, OzCompression compression, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzReader, oz_reader_free)
