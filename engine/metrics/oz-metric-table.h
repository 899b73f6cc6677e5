/* A comparison as a table, the same in the window, on the command line and in a report. */
#pragma once

#include "engine/metrics/oz-compare.h"

#define OZ_N_METRICS 10

typedef struct {
  const char *key;     /* in JSON and CSV */
  const char *heading; /* N_() */
  int decimals;
  gboolean of_surfaces; /* lags behind an edit */
  size_t offset;        /* of its double in an OzScore */
} OzMetric;

extern const OzMetric oz_metrics[OZ_N_METRICS];

static inline double oz_metric_get(const OzMetric *metric, const OzScore *score) {
  return G_STRUCT_MEMBER(double, score, metric->offset);
}

/* Whether it is a volume, of a side on which the structure is cut off. */
gboolean oz_metric_is_cut_off(const OzMetric *metric, const OzScore *score);

/* A few words on where it is cut off, or the empty string. */
const char *oz_metric_table_note_cut_off(const OzScore *score);

/* A sentence for each caveat of the mask and of the truth. */
GStrv oz_metric_table_list_caveats(const OzComparison *comparison);

/* Its const OzScore by frame, with the unions after the structures. They last until it changes. */
GPtrArray *oz_metric_table_rows(const OzComparison *comparison);

/* Whether it covers several frames. */
gboolean oz_metric_table_has_frames(const OzComparison *comparison);

/* How many structures `choice` leaves out of the means, or would. */
int oz_metric_table_count_one_sided(const OzComparison *comparison, OzLeaveOut choice);

/* Sentences on what the rows do not show: the figures of the case, lesions, and what is left out.
 */
GStrv oz_metric_table_summary(const OzComparison *comparison);

/* docs/reference/metrics.md has the columns. */
char *oz_metric_table_to_csv(const OzComparison *comparison);

/* As JSON and CSV spell it. */
const char *oz_lesion_outcome_key(OzLesionOutcome outcome);
