/* What the report's files share. */
#pragma once

#include "engine/measure/oz-cine.h"
#include "engine/measure/oz-follow-up.h"
#include "engine/report/oz-pdf-table.h"
#include "engine/report/oz-report.h"

/* Arrays by role hold what is reported on as the mask. Their truth is NULL unless compared.
 * A case without a mask has only its image, findings, facts and warnings here. */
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
  OzFindings *findings;
  OzFusion *fusion; /* or NULL */
  OzReport *prior;  /* or NULL */
  OzAlignment alignment;

  GStrv facts;        /* names and values in turn */
  OzPdfTable *scores; /* or NULL */
  GStrv score_notes, warnings;
};

/* What the worker adds. */
typedef struct {
  const OzReport *report;
  const OzMask *mask, *on_image[OZ_N_ROLES];
  GArray *measurements;
  OzLesionList *lesions;
  GCancellable *cancellable;
} OzReportInput;

/* `layer` and `prior` can be NULL. */
GStrv oz_report_list_facts(const OzCase *open_case, const OzMaskLayer *layer, int frame,
                           const OzCase *prior, gboolean identify);
GStrv oz_report_list_warnings(const OzCase *open_case, gboolean identify);

OzPdfTable *oz_report_tabulate_scores(const OzCase *open_case, gboolean identify);
GStrv oz_report_list_score_notes(const OzComparison *comparison);

gboolean oz_report_print_figures(const OzReportInput *input, OzPages *pages, GError **error);
void oz_report_print_measurements(const OzReportInput *input, OzPages *pages);
void oz_report_print_estimates(const OzReportInput *input, OzPages *pages);
void oz_report_print_cine(const OzCine *cine, OzPages *pages);

void oz_report_print_comment(const OzReport *report, OzPages *pages);
void oz_report_print_drawn(const OzReport *report, OzPages *pages);
/* `prior` can be NULL. */
void oz_report_print_follow_up(const OzReportInput *input, const OzReportInput *prior,
                               OzPages *pages);

/* Pictures of the reader's key images, or without any, of the slices that have measurements. */
void oz_report_print_key_images(const OzReportInput *input, OzPages *pages);
/* Pictures of each target on the prior and now. */
void oz_report_print_targets(const OzReportInput *const inputs[OZ_N_VISITS],
                             const OzFollowUp *follow_up, OzPages *pages);

/* Pictures to print, which oz-report-slices.c chooses. */

typedef struct {
  OzView view;
  int frame;
  char *reason;           /* why it was chosen, or NULL */
  const OzLesion *lesion; /* whose diameter is drawn, or NULL */
  gboolean error_map, is_outlined;
  const OzKeyImage *chosen; /* says how it is shown, or NULL */
} OzKeySlice;

/* At most `count` OzKeySlice, each `side` pixels square. */
GArray *oz_report_choose_slices(const OzReportInput *input, guint count, int side, GError **error);
