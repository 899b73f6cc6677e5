/* What the window's files share. */
#pragma once

#include "case/oz-case.h"
#include "oz-job.h"
#include "oz-model-card-view.h"
#include "oz-structure-list.h"
#include "oz-viewer.h"
#include "oz-window.h"

/* Something to do once it would lose no work. */
typedef struct {
  void (*run)(OzWindow *self, gpointer data);
  gpointer data;
  GDestroyNotify free_data; /* or NULL */
} OzStep;

typedef void (*OzChosenFunc)(OzWindow *self, const char *path);

struct _OzWindow {
  AdwApplicationWindow parent_instance;

  AdwWindowTitle *heading;
  AdwToastOverlay *toasts;
  GtkStack *pages;
  GtkWidget *spinner, *save_button, *segment_button, *cancel_button, *card_button;
  GtkWidget *compare_spinner, *compare_button, *mask_row, *truth_row, *opacity_scale, *list_hint;
  GtkToggleButton *warning_button;
  GtkLabel *warning_label, *probe_label, *run_label, *mask_name, *truth_name;
  GtkDropDown *model_choice;
  GtkStringList *model_titles;
  GtkProgressBar *progress;
  GtkAdjustment *opacity;
  GtkCheckButton *outline_check;
  OzModelCardView *card_view;
  OzStructureList *structure_list;
  OzViewer *viewer;
  OzSliceView *slice_view; /* the viewer's */
  gulong probe_handler;

  OzCase *open_case;
  GPtrArray *models; /* OzModel, in the order of model_titles */
  GStrv warnings;    /* as last shown */
  guint inhibitor;   /* against logging out with unsaved work */

  OzJob *listing, *opening, *saving;
  /* These work for the open case, and end with it. */
  OzJob *loading[OZ_N_ROLES], *fetching_model, *segmenting, *comparing;
  guint progress_timer;

  GtkFileChooserNative *chooser;
  OzChosenFunc chosen;
  GPtrArray *questions; /* the open dialogs that ask about the case */
  OzStep pending;       /* waits for an answer about unsaved work, or for a save */
  GtkWindow *unsaved_question, *numbering_question; /* weak */
};

static inline OzLayer *oz_window_get_layer(OzWindow *self, OzRole role) {
  return self->open_case != NULL ? oz_case_get_layer(self->open_case, role) : NULL;
}

/* oz-window.c */
void oz_window_set_case(OzWindow *self, OzCase *open_case, OzContrast contrast);
/* Replaces the current layer in a role, without asking. `layer` can be NULL. */
void oz_window_set_layer(OzWindow *self, OzRole role, OzLayer *layer);
void oz_window_refresh_structures(OzWindow *self);

/* oz-window-actions.c */
void oz_window_init_actions(OzWindow *self);
void oz_window_update_actions(OzWindow *self);

/* oz-window-status.c. Call the first after any change of state. */
void oz_window_update(OzWindow *self);
void oz_window_update_probe(OzWindow *self);

/* oz-window-dialogs.c. All text is plain. */
void oz_window_show_error(OzWindow *self, const char *heading, const char *cause);
void oz_window_show_toast(OzWindow *self, const char *text);
/* Has a "cancel" response, to which the caller adds others before presenting it. It goes without an
 * answer when the case does. */
AdwMessageDialog *oz_window_new_question(OzWindow *self, const char *heading, const char *body);
/* Does nothing for one that is no longer open, or NULL. */
void oz_window_withdraw_question(OzWindow *self, GtkWindow *question);
void oz_window_withdraw_questions(OzWindow *self);
/* `chosen` gets NULL when the user cancels. Saving starts from the name `suggestion`; opening, for
 * which that is NULL, in the folder of the open image. */
void oz_window_choose_file(OzWindow *self, const char *title, const char *suggestion,
                           OzChosenFunc chosen);
void oz_window_close_chooser(OzWindow *self);
/* Belongs to `file`. NULL, after telling the user, for a file that has no path. */
const char *oz_window_local_path(OzWindow *self, GFile *file);

/* oz-window-open.c */
void oz_window_init_drops(OzWindow *self);

/* oz-window-segment.c */
void oz_window_list_models(OzWindow *self);
OzModel *oz_window_get_model(OzWindow *self);
/* Makes the line about the last run describe the chosen model again. */
void oz_window_clear_run_note(OzWindow *self);
void oz_window_segment(OzWindow *self);
void oz_window_segment_with(OzWindow *self, const char *model_name);
void oz_window_cancel_segmenting(OzWindow *self);

/* oz-window-compare.c. Starts afresh, if there are a mask and a truth. */
void oz_window_compare(OzWindow *self);

/* oz-window-save.c */
void oz_window_choose_save_path(OzWindow *self);
/* Runs a step that drops the mask: at once if that loses nothing, else when the user has saved it
 * or let it go. It replaces any step that is still waiting. */
void oz_window_guard_unsaved(OzWindow *self, OzStep step);
void oz_window_drop_pending(OzWindow *self);
