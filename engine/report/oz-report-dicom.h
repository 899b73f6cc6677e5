/* A report as DICOM objects in its scan's study, which name the patient as the scan does. These
 * block. Sentences on what a file could not hold are added to `warnings`, unless that is NULL. An
 * error's message starts with a path, and that file is then as it was. */
#pragma once

#include "engine/report/oz-report.h"

/* The PDF as a DICOM document. */
gboolean oz_report_dicom_save_pdf(const OzReport *report, const char *path, GPtrArray *warnings,
                                  GCancellable *cancellable, GError **error);

/* The figures of every frame, as a structured report. It refers to `seg_path`, which is a SEG of
 * the report's mask, or NULL where that has none. */
gboolean oz_report_dicom_save_sr(const OzReport *report, const char *seg_path, const char *path,
                                 GPtrArray *warnings, GCancellable *cancellable, GError **error);

/* The same, after writing that SEG to `path` with "_seg" before its suffix, and setting `seg_path`
 * to that or to NULL. No file but `path` is replaced, so that name can have a number too. */
gboolean oz_report_dicom_save_sr_and_seg(const OzReport *report, const char *path, char **seg_path,
                                         GPtrArray *warnings, GCancellable *cancellable,
                                         GError **error);

typedef enum {
  OZ_RESULT_SEG = 1 << 0,
  OZ_RESULT_RTSTRUCT = 1 << 1, /* of the report's frame */
  OZ_RESULT_SR = 1 << 2,       /* brings the SEG with it */
  OZ_RESULT_PDF = 1 << 3,
} OzDicomResults;

/* Writes these into an empty folder, under names whose order is that in which to send them. A
 * report without a mask has no SEG and no RTSTRUCT. */
gboolean oz_report_dicom_save_results(const OzReport *report, OzDicomResults results,
                                      const char *folder, GPtrArray *warnings,
                                      GCancellable *cancellable, GError **error);
