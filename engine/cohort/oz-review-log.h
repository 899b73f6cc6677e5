/* The files in which a folder of results keeps what people have done. Only the process that started
 * a log ever writes it, so nobody's change can replace another's, even where locks do not work. */
#pragma once

#include "engine/cohort/oz-worklist.h"
#include "engine/os/oz-file-stamp.h"

/* It never changes, so threads share it. */
typedef struct {
  GArray *changes;     /* OzWorklistChange, oldest first */
  GStringChunk *texts; /* owns their strings */
  OzFileStamp stamp;
} OzReviewLog;

/* An OzReviewLog by its file's name, for each in the folder of results. Those of `known`, which can
 * be NULL, are not read again while their files are the same. */
GHashTable *oz_review_logs_load(const char *folder, GHashTable *known, GError **error);

/* What version 1 of the worklist kept in its own file, without authors or times. */
OzReviewLog *oz_review_log_new_from_worklist(GKeyFile *keys);
void oz_review_log_unref(OzReviewLog *self);

/* Adds it to this process's log. It is on the disk when this succeeds. */
gboolean oz_review_log_append(const char *folder, const OzWorklistChange *change, GError **error);
