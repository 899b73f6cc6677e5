/* Reads files that lie in a ZIP file or are gzipped, into memory alone, so that nothing of a study
 * is ever left on a disk. A file in a ZIP file has a path as if that were a folder, such as
 * "study.zip/CT/1.dcm". The system can open no such path, wherever a name with "../" points.
 * Errors do not name the file. One thread at a time may use an OzUnpacker. */
#pragma once

#include <gio/gio.h>

#define OZ_UNPACK_WHOLE G_MAXSIZE

/* It keeps the last ZIP file open. */
typedef struct _OzUnpacker OzUnpacker;

OzUnpacker *oz_unpacker_new(void);
void oz_unpacker_free(OzUnpacker *self);

/* The path of the ZIP file that `path` leads into, or NULL. */
char *oz_unpacker_find_zip(const char *path);

/* The paths of a ZIP file's files at every depth, in order of name. Where two share a name, the
 * later gets a number. What macOS adds is left out. */
GPtrArray *oz_unpacker_list(OzUnpacker *self, const char *zip_path, GError **error);

/* Whether there is such a file, on a disk or in a ZIP file. */
gboolean oz_unpacker_has_file(const char *path);

/* Up to `most` bytes from the start of a file in a ZIP file, and the `size` of all. Only a whole
 * file has passed its checksum. */
GBytes *oz_unpacker_read(OzUnpacker *self, const char *path, size_t most, guint64 *size,
                         GCancellable *cancellable, GError **error);

gboolean oz_unpacker_is_gzip(const void *start, size_t size);

/* The same for any file, which is also taken out of gzip if it starts as that does. */
GBytes *oz_unpacker_unpack(OzUnpacker *self, const char *path, size_t most,
                           GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzUnpacker, oz_unpacker_free)
