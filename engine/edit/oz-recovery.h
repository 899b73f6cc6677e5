/* Getting back the work that a crash has left in a journal. All of these block. */
#pragma once

#include "engine/case/oz-case.h"
#include "engine/edit/oz-journal-file.h"
#include "engine/edit/oz-journal-reader.h"

OzJournalContents *oz_recovery_read(OzJournalFile *file, GError **error);

/* Reads the first of `files`, which are OzJournalFile. Where another holds the scan that was beside
 * it, the current scan's becomes the first and the prior's the second, and `prior` is set. */
OzJournalContents *oz_recovery_read_first(GPtrArray *files, OzJournalContents **prior,
                                          GError **error);

/* Opens the image as it was opened before, from `path` when it has moved or else NULL, and lays the
 * masks and any fused image on it. Adds a sentence to `notes` for each file that has changed since.
 */
OzCase *oz_recovery_open(const OzJournalContents *record, const char *path, GPtrArray *notes,
                         GCancellable *cancellable, GError **error);

/* For when the image is gone for good: writes the unsaved masks into a folder, as NIfTI files with
 * names that are not taken, and any findings as JSON. */
gboolean oz_recovery_export(const OzJournalContents *record, const char *folder, GError **error);
