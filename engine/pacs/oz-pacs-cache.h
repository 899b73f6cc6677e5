/* Retrieved studies, in a folder that only the user can read. docs/development/stored-formats.md
 * has its layout. Several programs can use it at once.
 *
 * A study is not evicted or cleared while a program holds it, a recovery journal or a saved review
 * needs it, or its folder has a file that the user put there. */
#pragma once

#include <gio/gio.h>

char *oz_pacs_cache_get_folder(void);

/* Keeps the study that `scan_path` lies in for as long as the file `review_path` is there. Call it
 * for each scan of a review whenever that is saved or opened, which may be in a new place. It does
 * nothing for a scan outside the cache. */
gboolean oz_pacs_cache_keep(const char *scan_path, const char *review_path, GError **error);

/* Keeps the study that `path` lies in until the hold is released or the program ends, and counts as
 * a use of it. NULL for a path outside the cache. */
typedef struct _OzPacsHold OzPacsHold;
OzPacsHold *oz_pacs_cache_hold(const char *path);
void oz_pacs_hold_release(OzPacsHold *hold);

typedef struct {
  guint n_studies, n_needed;
  guint64 bytes;
} OzPacsCacheUsage;

/* Removes the studies that were used longest ago, until the rest fit in `limit` bytes or are all
 * needed. A limit of 0 clears the cache, and G_MAXUINT64 only looks. `usage` can be NULL, and is
 * given what is left. Blocks. */
gboolean oz_pacs_cache_trim(guint64 limit, OzPacsCacheUsage *usage, GError **error);

/* Translated sentences. */
char *oz_pacs_cache_describe(const OzPacsCacheUsage *usage, guint64 limit);

/* A private folder for files on their way in or out, which goes with its hold. One that a crash
 * has left goes at the next trim. */
OzPacsHold *oz_pacs_cache_make_transfer_folder(GError **error);
const char *oz_pacs_hold_get_folder(const OzPacsHold *hold);

/* For retrieving. `key` is any text that tells a study or a series from all others. */

/* Makes the study's folder if need be. */
OzPacsHold *oz_pacs_cache_hold_study(const char *key, GError **error);
char *oz_pacs_cache_get_series_folder(const OzPacsHold *study, const char *key);
/* Whether the folder is as it was installed, with this many files. */
gboolean oz_pacs_cache_has_series(const char *folder, guint n_files);
/* Moves the retrieved files there at once, in place of any that were. */
gboolean oz_pacs_cache_install_series(const OzPacsHold *transfer, const char *folder,
                                      GError **error);
guint64 oz_pacs_cache_measure(const char *folder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzPacsHold, oz_pacs_hold_release)
