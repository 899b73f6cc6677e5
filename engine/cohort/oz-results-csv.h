/* A cohort's CSV files. docs/reference/cohorts.md has their columns. */
#pragma once

#include "engine/cohort/oz-summary.h"
#include "engine/cohort/oz-worklist.h"

/* Writes them into the worklist's folder, whose lock the caller holds. `results` holds an OzResult
 * for each case. `summary` is NULL where they are only a part of the cohort. */
gboolean oz_results_csv_write(const OzWorklist *worklist, const GPtrArray *results,
                              const OzSummary *summary, GError **error);

/* A case as it is now, for looking up what was said of it. */
typedef struct {
  const char *id;
  OzDigest scan_id, mask;
  gboolean has_correction; /* a file in "corrected" counts in any case */
} OzReviewedCase;

/* Brings these cases' corrections, marks and comments in cases.csv up to date, under the lock. The
 * scores stay, as they go with the other tables. Does nothing while there is no such table. */
gboolean oz_results_csv_update_reviews(const char *folder, const OzReviewedCase *cases,
                                       guint n_cases, GError **error);

/* The path of a file there that has the name of a table, or NULL. */
char *oz_results_csv_find(const char *folder);

/* For when they are about to be out of date. */
void oz_results_csv_remove(const char *folder);
