/* What the window's files share. */
#pragma once

#include "ui/core/oz-feature-host.h"
#include "ui/core/oz-job.h"
#include "ui/core/oz-toast.h"
#include "ui/segment/oz-model-card-view.h"
#include "ui/viewer/oz-structure-list.h"
#include "ui/viewer/oz-viewer.h"

/* Something to do once it would lose no work. */
typedef struct {
  void (*run)(OzWindow *self, gpointer data);
  gpointer data;
  GDestroyNotify free_data; /* or NULL */
} OzPendingAction;

/* A command as it was added. */
typedef struct {
  const OzCommand *command;
  const char *group;
  gpointer data;
  GSimpleAction *action; /* the window keeps it */
  OzWindow *window;
} OzAddedCommand;

struct _OzWindow {
  AdwApplicationWindow parent_instance;

  GtkWidget *header_bar, *spinner, *case_buttons;
  AdwSplitButton *open_button, *save_button;
  AdwWindowTitle *heading;
  GtkToggleButton *warning_button;
  GtkLabel *warning_label, *probe_label;
  GtkWidget *content_overlay;
  OzToast *toast;
  GtkStack *pages, *side_pages, *tool_options;
  GtkWidget *side_bar, *side_bar_button, *side_switcher, *case_controls, *options_bar;
  GtkWidget *overlay_controls, *truth_controls, *recent_group;
  GtkBox *tool_bar, *places[OZ_N_PLACES];
  GtkAdjustment *opacity;
  GtkMenuButton *contrast_button;
  GtkWidget *typed_contrast;
  GtkSpinButton *width_entry, *level_entry;
  GtkListBox *recent_list;
  GMenu *menus[OZ_N_MENUS], *recent_menu;
  OzStructureList *structure_list;
  OzViewer *viewer;
  GtkWidget *cover; /* the page that hides the case, or NULL */
  char *cover_folder;

  GtkWidget *mask_row, *truth_row;
  GtkLabel *mask_name, *truth_name;
  GtkDropDown *mask_choice;
  GtkStringList *mask_names;
  guint chosen_mask; /* its place among those, while a preview is asked about */

  GtkWidget *segment_button, *cancel_button, *card_button;
  GtkLabel *run_label;
  GtkDropDown *model_choice;
  GtkStringList *model_titles;
  GtkProgressBar *progress;
  OzModelCardView *card_view;

  OzState *state;
  GSettings *settings;
  GPtrArray *commands; /* OzAddedCommand */
  GPtrArray *tools;    /* OzTool, in the order of the tool bar */
  GtkShortcutController *shortcuts;
  GStrv warnings;          /* as last shown */
  guint inhibitor;         /* against logging out with unsaved work */
  gboolean was_fullscreen; /* before a presentation */

  GtkFileChooserNative *chooser;
  OzChosenFunc chosen;
  gpointer chosen_data;
  GPtrArray *questions;   /* the open dialogs that ask about the case */
  GPtrArray *held_errors; /* dialogs that wait for the end of a presentation */

  /* oz-window-open.c. Loading works for the open case, and ends with it. */
  OzJob *opening, *loading[OZ_N_ROLES], *exporting;
  GtkWidget *file_progress[2]; /* without a case, and with one */

  /* oz-window-segment.c. Likewise fetching and segmenting. */
  GPtrArray *models; /* OzModel without weights, in the order of model_titles */
  OzJob *listing, *fetching_model, *segmenting;
  gboolean model_named; /* by the user, for this case */
  guint progress_timer, gpu_timer;

  /* oz-window-save.c */
  OzJob *saving;
  OzPendingAction pending;     /* waits for an answer about unsaved work, or for a write */
  GPtrArray *discarded_layers; /* OzMaskLayer that the user has given up for that step */
  GtkWindow *unsaved_question; /* weak */

  /* edit/oz-edit-recovery.c */
  OzJob *recovering;
};

static inline OzCase *oz_window_get_case(OzWindow *self) {
  return oz_state_get_case(self->state);
}

static inline gboolean oz_window_shows_case(OzWindow *self) {
  return oz_window_get_case(self) != NULL && self->cover == NULL;
}

static inline OzMaskLayer *oz_window_get_layer(OzWindow *self, OzRole role) {
  return oz_state_get_layer(self->state, role);
}

/* oz-window.c. Neither asks about unsaved work. */
void oz_window_set_case(OzWindow *self, OzCase *open_case, OzContrast contrast);
/* A mask joins the others. A truth, which can be NULL, replaces the last. */
void oz_window_set_layer(OzWindow *self, OzRole role, OzMaskLayer *layer);

/* oz-window-commands.c */
void oz_window_init_commands(OzWindow *self);
void oz_window_update_commands(OzWindow *self);
/* `target` can be NULL. */
void oz_window_bind_keys(OzWindow *self, const char *keys, const char *action, const char *target);

/* oz-window-feature-host.c */
void oz_window_init_tools(OzWindow *self);

/* oz-window-help.c */
void oz_window_init_help(OzWindow *self);

/* oz-window-view.c */
void oz_window_init_view(OzWindow *self);

/* oz-window-contrast.c */
void oz_window_init_contrast(OzWindow *self);

/* oz-window-masks.c */
void oz_window_init_masks(OzWindow *self);
void oz_window_update_masks(OzWindow *self);

/* oz-window-presentation.c */
void oz_window_init_showing(OzWindow *self);

/* oz-window-settings.c */
void oz_window_restore_settings(OzWindow *self);
void oz_window_store_settings(OzWindow *self);

/* oz-window-status.c */
void oz_window_update_probe(OzWindow *self);

/* oz-window-dialogs.c */
void oz_window_withdraw_questions(OzWindow *self);
void oz_window_close_chooser(OzWindow *self);
/* Clears the toast when a presentation starts, and shows what it held back when it ends. */
void oz_window_update_messages(OzWindow *self);
/* Belongs to `file`. NULL, after telling the user, for a file that has no path. */
const char *oz_window_local_path(OzWindow *self, GFile *file);

/* oz-window-open.c */
void oz_window_init_opening(OzWindow *self);

/* oz-window-segment.c */
void oz_window_init_segmenting(OzWindow *self);
void oz_window_update_segmenting(OzWindow *self);
OzModel *oz_window_get_model(OzWindow *self);
/* Adds those that have appeared in the folders. */
void oz_window_list_models(OzWindow *self);
/* Takes the place of any from the same file. Returns its place. */
guint oz_window_choose_model(OzWindow *self, OzModel *model);
void oz_window_drop_model(OzWindow *self, const OzModel *model);
void oz_window_segment(OzWindow *self);
void oz_window_segment_with(OzWindow *self, const char *model_name);
void oz_window_cancel_segmenting(OzWindow *self);

/* oz-window-save.c */
void oz_window_init_saving(OzWindow *self);
/* Runs a step that drops the case: at once if that loses nothing, else when the user has saved
 * them or let them go. It replaces any step that is still waiting. */
void oz_window_guard_unsaved(OzWindow *self, OzPendingAction step);
/* Asks about the next mask, or runs the waiting step when none is left. */
void oz_window_resume_pending(OzWindow *self);
void oz_window_drop_pending(OzWindow *self);
