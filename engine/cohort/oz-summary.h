/* A cohort's scores by structure. Each case counts once, with the mean of its frames. */
#pragma once

#include "engine/base/oz-statistics.h"
#include "engine/cohort/oz-result.h"

typedef struct {
  guint index; /* of its result */
  double figures[OZ_N_FIGURES];
  int misses;
} OzSummaryPoint;

typedef struct {
  OzRowKind kind;
  char *name, *title; /* for files, and translated */
  guint32 color;
  int label, mask_label; /* in the first case that has it */
  GArray *points;        /* OzSummaryPoint for each case that draws it, in either file */
  int misses;
} OzSummaryRow;

typedef struct {
  GPtrArray *rows;   /* OzSummaryRow by label, with the unions last */
  OzSummaryRow mean; /* of each case's own means */
  guint counts[OZ_N_STATUSES];
} OzSummary;

/* `results` holds an OzResult or NULL for each case. Only the scored ones count. */
OzSummary *oz_summary_new(const GPtrArray *results);
void oz_summary_free(OzSummary *self);

/* Sentences on how many cases are scored, and why the others are not. */
char *oz_summary_describe_counts(const OzSummary *self);

OzSampleStats oz_summary_row_get_stats(const OzSummaryRow *row, int figure);

/* Over all cases and frames; NaN for a structure that is no lesion. */
double oz_summary_row_count_lesions(const OzSummaryRow *row, OzLesionOutcome outcome);

/* Whether a summary gives its spread: not so for volumes and counts. */
gboolean oz_figure_is_summarised(int figure);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzSummary, oz_summary_free)
