/* What the report's files share. */
#pragma once

#include "engine/measure/oz-cine.h"
#include "engine/measure/oz-measure.h"
#include "engine/report/oz-pdf-table.h"
#include "engine/report/oz-report.h"

/* Arrays by role hold what is reported on as the mask. Their truth is NULL unless compared. */
struct _OzReport {
  OzImage *image;
  OzSnapshot *snapshots[OZ_N_ROLES];
  guint32 *palettes[OZ_N_ROLES];
  guint16 *paired[OZ_N_ROLES];
  GPtrArray *structures;
  GArray *as_lesions;
  OzCine *cine;
  int frame;
  OzContrast contrast;

  GStrv facts;        /* names and values in turn */
  OzPdfTable *scores; /* or NULL */
  GStrv score_notes, warnings;
};

/* What the worker adds. */
typedef struct {
  const OzReport *report;
  const OzMask *mask, *on_image[OZ_N_ROLES];
  const GArray *measurements;
  GCancellable *cancellable;
} OzReportInput;

GStrv oz_report_list_facts(const OzCase *open_case, const OzMaskLayer *layer, int frame,
                           gboolean identify);
GStrv oz_report_list_warnings(const OzCase *open_case, gboolean identify);

OzPdfTable *oz_report_tabulate_scores(const OzCase *open_case, gboolean identify);
GStrv oz_report_list_score_notes(const OzComparison *comparison);

gboolean oz_report_print_figures(const OzReportInput *input, OzPages *pages, GError **error);
void oz_report_print_measurements(const OzReportInput *input, OzPages *pages);
void oz_report_print_cine(const OzCine *cine, OzPages *pages);

/* Pictures to print, which oz-report-slices.c chooses. */

typedef struct {
  OzView view;
  int frame;
  char *reason;           /* why it was chosen, or NULL */
  const OzLesion *lesion; /* whose diameter is drawn, or NULL */
  gboolean error_map;
} OzKeySlice;

/* At most `count` OzKeySlice, each `side` pixels square. */
GArray *oz_report_choose_slices(const OzReportInput *input, guint count, int side, GError **error);
