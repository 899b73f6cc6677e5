/* A case as a PDF. Making a report is quick, and happens on the case's thread. It then holds all
 * that it needs, so a worker can save it while the case changes. */
#pragma once

#include "engine/case/oz-case.h"
#include "engine/render/oz-contrast.h"

typedef struct _OzReport OzReport;

typedef struct {
  int frame; /* to show and measure; one without labels gives way to one with */
  OzContrast contrast;
  const GArray *as_lesions; /* as oz_measure() takes them */
  gboolean identify;        /* adds the patient, the study and the files' names */

  /* To compare the lesions with, or NULL. */
  const OzCase *prior;
  int prior_frame;
  OzContrast prior_contrast;
  const OzAlignment *alignment; /* in which the prior is the moving scan */
} OzReportOptions;

/* Of the findings, and of the current mask or else the truth, where the case has one. */
OzReport *oz_report_new(const OzCase *open_case, const OzReportOptions *options);
void oz_report_free(OzReport *report);

/* Blocks. An error's message starts with the path, and the folder is then as it was. */
gboolean oz_report_save(const OzReport *report, const char *path, GCancellable *cancellable,
                        GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzReport, oz_report_free)
