/* Opening, loading, saving, importing and exporting in the window. */
#pragma once

#include "engine/io/oz-io.h"
#include "engine/report/oz-report-dicom.h"
#include "ui/core/oz-services.h"

/* The window attaches the last two later, for the sake of the menus' order. */
void oz_files_attach(OzFeatureHost *host);
void oz_recovery_offer_attach(OzFeatureHost *host);
void oz_export_dialog_attach(OzFeatureHost *host);

/* oz-open.c */

void oz_open_add_commands(OzFeatureHost *host);
void oz_open_scan(OzFeatureHost *host, const OzOpenRequest *request, const char *answers);
gboolean oz_open_dropped(OzFeatureHost *host, const GSList *files, OzRole role);

/* oz-load.c */

void oz_load_layer(OzFeatureHost *host, OzRole role, const char *path);

/* oz-save.c */

void oz_save_add_commands(OzFeatureHost *host);
/* Saves to the mask's own place, or asks for one. */
void oz_save_mask(OzFeatureHost *host, OzMaskLayer *layer);
gboolean oz_save_has_place(OzFeatureHost *host, const OzMaskLayer *layer);
/* Saves the mask on view as if the user had chosen `path`. */
void oz_save_mask_as(OzFeatureHost *host, const char *path);
/* Gives a dialog a reference to the mask that it is about, as its "layer" data. */
void oz_save_attach_layer(gpointer object, OzMaskLayer *layer);

/* oz-unsaved.c */

void oz_unsaved_attach(OzFeatureHost *host);
void oz_unsaved_guard(OzFeatureHost *host, OzPendingAction action);
void oz_unsaved_guard_scan(OzFeatureHost *host, OzPendingAction action);
void oz_unsaved_close_mask(OzFeatureHost *host, OzMaskLayer *layer);
/* Asks about the next mask, or runs the waiting action when none is left. */
void oz_unsaved_resume_pending(OzFeatureHost *host);
void oz_unsaved_drop_pending(OzFeatureHost *host);
void oz_unsaved_withdraw_pending(OzFeatureHost *host, OzPendingFunc run);
void oz_unsaved_withdraw_question(OzFeatureHost *host);

/* oz-file-progress.c */

#define OZ_TYPE_FILE_PROGRESS (oz_file_progress_get_type())
G_DECLARE_FINAL_TYPE(OzFileProgress, oz_file_progress, OZ, FILE_PROGRESS, GtkBox)

void oz_file_progress_attach(OzFeatureHost *host);

/* oz-file-question.c */

/* Asks an OZ_QUESTION, or shows any other error under `failure`. Takes `data`. */
void oz_file_question_present(OzFeatureHost *host, const GError *error, const char *failure,
                              const char *answers, OzAnsweredFunc answered, gpointer data,
                              GDestroyNotify free_data);

/* oz-form-question.c */

void oz_form_question_attach(OzFeatureHost *host);

/* For an open scan whose qform and sform disagree. `model`, which can be NULL, runs afterwards. */
void oz_form_question_present(OzFeatureHost *host, const char *model);

/* oz-table-import.c */

void oz_table_import_attach(OzFeatureHost *host);

/* Names the structures of the current layer in a role, which must be there. */
void oz_table_import_start(OzFeatureHost *host, OzRole role, const char *path);

/* oz-export-dialog.c and oz-export.c */

typedef struct {
  gboolean is_scan;      /* rather than the mask */
  gboolean all_masks;    /* where the format holds layers */
  guint16 structure;     /* the only one for STL, or 0 */
  OzDicomResults object; /* one, in place of the SEG that the suffix stands for; or 0 */
} OzExportRequest;

/* The suffix chooses the format. A file of that name is replaced, unless the case has it open. */
void oz_export_start(OzFeatureHost *host, const OzExportRequest *what, const char *path);
