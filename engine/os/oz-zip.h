/* Reads a ZIP file's entries into memory. An entry's name is only ever text: it can hold anything,
 * "../" included, and must never become a path. Errors do not name the ZIP file. One thread at a
 * time may use an OzZip. */
#pragma once

#include <gio/gio.h>

typedef struct _OzZip OzZip;

/* A ZIP file that says it holds more is refused as it is opened, and no entry is ever unpacked
 * past the size that it states. */
typedef struct {
  guint n_entries;
  guint64 entry_size, total_size; /* unpacked, in bytes */
} OzZipLimits;

/* Whether the file starts as a ZIP file does, whatever its name. */
gboolean oz_zip_is_zip(const char *path);

OzZip *oz_zip_open(const char *path, OzZipLimits limits, GError **error);
OzZip *oz_zip_open_bytes(GBytes *bytes, OzZipLimits limits, GError **error);
void oz_zip_close(OzZip *zip);

/* Entries are the files alone, without the folders. */
guint oz_zip_count_entries(const OzZip *zip);
/* UTF-8, with "/" between folders. */
const char *oz_zip_get_name(const OzZip *zip, guint entry);
guint64 oz_zip_get_size(const OzZip *zip, guint entry);
gboolean oz_zip_find(const OzZip *zip, const char *name, guint *entry);

/* The whole entry, which has passed its checksum. */
GBytes *oz_zip_read(OzZip *zip, guint entry, GCancellable *cancellable, GError **error);

/* Returns the bytes read from the start of an entry, or 0 after a failure. */
size_t oz_zip_read_start(OzZip *zip, guint entry, void *data, size_t size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzZip, oz_zip_close)
