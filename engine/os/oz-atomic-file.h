/* A file that appears whole or not at all. Freeing one that was not committed leaves its folder as
 * it was. Errors do not name the file. */
#pragma once

#include <gio/gio.h>

typedef struct _OzAtomicFile OzAtomicFile;

/* Whether `path` could be written now. */
gboolean oz_atomic_file_check(const char *path, GError **error);

/* `cancellable` must outlive the file. */
OzAtomicFile *oz_atomic_file_new(const char *path, GCancellable *cancellable, GError **error);
gboolean oz_atomic_file_write(OzAtomicFile *file, const void *data, size_t size, GError **error);
gboolean oz_atomic_file_commit(OzAtomicFile *file, GError **error);
void oz_atomic_file_free(OzAtomicFile *file);

/* For a program that is about to exit: removes what all threads have written and not committed, and
 * keeps them from starting more. Allocates nothing. */
void oz_atomic_files_abandon(void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzAtomicFile, oz_atomic_file_free)
