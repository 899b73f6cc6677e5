/* Neutral names for the cases whose files are named after their patients. What leads back to the
 * patients is kept among the user's own data, never in the folder of results. */
#pragma once

#include "engine/cohort/oz-cohort.h"

/* The same on every machine. NULL for a case whose name tells nothing, or is one that `results`,
 * which can be NULL, has work under. `study` is the key of its DICOM scan, or NULL. */
char *oz_neutral_name_new(const OzCohortCase *cohort_case, const char *study, const char *results);

/* Adds the cases that have one, with their scans, to a CSV file that only the user can read. Sets
 * `*path` to it, and to NULL when no case has one. */
gboolean oz_neutral_names_save_key(const OzCohort *cohort, const char *results, char **path,
                                   GError **error);

/* A link to a folder or file that is named after a patient, to store in its place. NULL when it
 * cannot be made. */
char *oz_neutral_link_new(const char *path);
gboolean oz_path_is_neutral_link(const char *path);
