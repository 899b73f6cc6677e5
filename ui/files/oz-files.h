/* What opening, importing and exporting share in the window. */
#pragma once

#include "engine/io/oz-io.h"
#include "ui/core/oz-feature-host.h"

/* oz-file-progress.c */

/* The data of every job in the window's `opening`, `loading` and `exporting` starts with this. */
typedef struct {
  const char *doing; /* translated, such as "Opening…" */
  int thousandths;   /* atomic; 0 while unknown */
} OzFileTask;

/* An OzIoOptions' progress, whose data is the task. */
void oz_file_task_progress_cb(double fraction, gpointer task);

#define OZ_TYPE_FILE_PROGRESS (oz_file_progress_get_type())
G_DECLARE_FINAL_TYPE(OzFileProgress, oz_file_progress, OZ, FILE_PROGRESS, GtkBox)

void oz_file_progress_attach(OzWindow *window);

/* Shows progress and a Cancel button until the window's file jobs have ended. */
void oz_file_progress_follow(OzWindow *window);

/* oz-file-question.c */

/* `answers` are the earlier ones and the new. They are NULL where the user would rather open the
 * file as a scan. Not called after Cancel. */
typedef void (*OzAnsweredFunc)(OzWindow *window, const char *answers, gpointer data);

/* Asks an OZ_QUESTION, or shows any other error under `failure`. Takes `data`. */
void oz_file_question_present(OzWindow *window, const GError *error, const char *failure,
                              const char *answers, OzAnsweredFunc answered, gpointer data,
                              GDestroyNotify free_data);

/* oz-form-question.c */

void oz_form_question_attach(OzWindow *window);

/* For an open scan whose qform and sform disagree. `model`, which can be NULL, runs afterwards. */
void oz_form_question_present(OzWindow *window, const char *model);

/* oz-table-import.c */

void oz_table_import_attach(OzWindow *window);

/* Names the structures of the current layer in a role, which must be there. */
void oz_window_import_table(OzWindow *window, OzRole role, const char *path);

/* oz-export-dialog.c and oz-export.c */

typedef struct {
  gboolean is_scan;   /* rather than the mask */
  gboolean all_masks; /* where the format holds layers */
  guint16 structure;  /* the only one for STL, or 0 */
} OzExport;

void oz_export_dialog_attach(OzWindow *window);

/* The suffix chooses the format. A file of that name is replaced, unless the case has it open. */
void oz_window_export(OzWindow *window, const OzExport *what, const char *path);
