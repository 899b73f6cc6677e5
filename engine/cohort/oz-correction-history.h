/* Every correction that was ever saved of a case, each under a name that no other save can have.
 * The file in an annotator's place is a copy of one of them. */
#pragma once

#include "engine/cohort/oz-file-checksum.h"

/* Writes a mask to `path`. */
typedef gboolean (*OzMaskWriteFunc)(gpointer data, const char *path, GError **error);

/* Has a mask written into the history, and then copies it to `target`. Whatever is at `target` and
 * not in the history yet goes there first. After a kill, `target` is the old file or the new. */
gboolean oz_correction_history_save(const char *folder, const char *id, const char *target,
                                    OzMaskWriteFunc write, gpointer data, GError **error);

/* The path of the one with these bytes, or NULL. */
char *oz_correction_history_find(const char *folder, const char *id, OzDigest digest);
