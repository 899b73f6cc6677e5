/* A cohort's CSV files. docs/cohorts.md has their columns. */
#pragma once

#include "cohort/oz-summary.h"
#include "cohort/oz-worklist.h"

/* Writes them into the worklist's folder. `results` holds an OzResult for each case. `summary` is
 * NULL where they are only a part of the cohort. */
gboolean oz_tables_write(const OzWorklist *worklist, const GPtrArray *results,
                         const OzSummary *summary, GError **error);

/* The path of a file there that has the name of a table, or NULL. */
char *oz_tables_find(const char *folder);

/* For when they are about to be out of date. */
void oz_tables_remove(const char *folder);
