/* Telling whether files, or anything else that a result rests on, have changed. */
#pragma once

#include <gio/gio.h>

/* A 64-bit checksum. It finds accidents and edits, not forgeries. 0 stands for nothing. */
typedef guint64 OzDigest;

#define OZ_DIGEST_FORMAT "%016" G_GINT64_MODIFIER "x"

OzDigest oz_digest_add_number(OzDigest digest, guint64 number);
OzDigest oz_digest_add_text(OzDigest digest, const char *text); /* NULL is "" */

typedef struct {
  OzDigest stamp;   /* of the files' sizes, times and inodes */
  OzDigest content; /* of their bytes, and so the same for a copy on another machine */
} OzFileChecksum;

/* Of all that opening these paths would read; zero for none. While the stamp is that of `*self`,
 * the files are not read again. */
gboolean oz_file_checksum_update(OzFileChecksum *self, const char *const *paths, guint n_paths,
                                 GCancellable *cancellable, GError **error);

/* Of one plain file, which is always read. 0 when that fails. */
OzDigest oz_digest_file(const char *path, GError **error);
