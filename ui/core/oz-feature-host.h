/* All that a feature sees of the window, which derives from this type. A feature's oz_…_attach()
 * runs once, before there is a case. It keeps its own data with g_object_set_data_full(), and
 * reaches other features only through oz-services.h. The signals have no arguments:
 *
 *   "updated"       follows each oz_feature_host_update().
 *   "leaving-case"  comes before the case is replaced. Cancel the jobs that work on it then.
 *   "closing"       comes before the window goes, maybe more than once. Cancel all other jobs. */
#pragma once

#include <adwaita.h>

#include "ui/core/oz-choosers.h"
#include "ui/core/oz-dialogs.h"
#include "ui/core/oz-job.h"
#include "ui/core/oz-state.h"
#include "ui/core/oz-tool.h"

#define OZ_TYPE_FEATURE_HOST (oz_feature_host_get_type())
G_DECLARE_DERIVABLE_TYPE(OzFeatureHost, oz_feature_host, OZ, FEATURE_HOST, AdwApplicationWindow)

OzState *oz_feature_host_get_state(OzFeatureHost *self);

/* Brings the title, the warnings, the progress and the commands' availability up to date. The
 * window does so itself when the state's table, palette or selection changes. */
void oz_feature_host_update(OzFeatureHost *self);

/* Gives the keyboard back to the panes. */
void oz_feature_host_focus_viewer(OzFeatureHost *self);

/* Ends all work and drops the case, without asking. */
void oz_feature_host_shut_down(OzFeatureHost *self);

/* The case. The getters return NULL for what is not there, and the setters do not ask about unsaved
 * work. */

OzDocument *oz_feature_host_get_document(OzFeatureHost *self);
OzEditor *oz_feature_host_get_editor(OzFeatureHost *self);
OzCase *oz_feature_host_get_case(OzFeatureHost *self);
/* Both take what they are given. The second makes a document with a new journal. */
void oz_feature_host_set_document(OzFeatureHost *self, OzDocument *document, OzContrast contrast);
void oz_feature_host_set_case(OzFeatureHost *self, OzCase *open_case, OzContrast contrast);
/* Makes the other of two scans the one that is worked on, as oz-state-scans.h describes. While a
 * model or a job on a mask's file runs, it tells the user so and returns FALSE. Finish the edits
 * first. */
gboolean oz_feature_host_swap_scans(OzFeatureHost *self);
/* Whether there is a case, and no folder's page hides it. */
gboolean oz_feature_host_shows_case(OzFeatureHost *self);

OzMaskLayer *oz_feature_host_get_layer(OzFeatureHost *self, OzRole role);
/* A mask joins the others. A truth, which can be NULL, replaces the last. */
void oz_feature_host_set_layer(OzFeatureHost *self, OzRole role, OzMaskLayer *layer);

/* Files */

/* The jobs on files that the window shows. Whichever feature starts one takes the place of the last
 * of its kind. Loading ends with the case. */
typedef struct {
  OzJob *opening, *loading[OZ_N_ROLES], *saving, *exporting;
} OzFileJobs;

OzFileJobs *oz_feature_host_get_jobs(OzFeatureHost *self);

/* As oz_job_start() for one of their slots. `title` shows beside the progress. */
void oz_feature_host_start_file_job(OzFeatureHost *self, OzJob **slot, const char *title,
                                    const OzJobKind *kind, gpointer owner, gpointer data);

/* Commands */

typedef enum {
  OZ_MENU_NONE,
  OZ_MENU_OPEN,      /* beside the Open button */
  OZ_MENU_SAVE,      /* beside the Save button: saving and exporting */
  OZ_MENU_MAIN,      /* the main menu */
  OZ_MENU_VIEW,      /* layout and zoom */
  OZ_MENU_CONTRAST,  /* window and level */
  OZ_MENU_MASK,      /* on the side bar's line for the mask */
  OZ_MENU_TRUTH,     /* on that for the truth */
  OZ_MENU_STRUCTURE, /* on a structure's row, which is selected by then */
  OZ_N_MENUS,
} OzMenu;

typedef struct {
  const char *name;  /* of the action, after "win." */
  const char *label; /* N_(), as in a menu */
  const char *keys;  /* such as "<Control>y <Control><Shift>z", or NULL; text fields come first */
  OzMenu menu;
  gboolean needs_no_case; /* then it is available without one, and under a folder's page */
  void (*run)(gpointer data);
  gboolean (*is_enabled)(gpointer data); /* asked only when the above allows; NULL for yes */
  /* It stores or scores the mask on view, or turns away from it, and so first asks about a preview
   * or an open polygon. A command that drops the case leaves that to the guard of unsaved work. */
  gboolean needs_finished_edits;
} OzCommand;

/* `commands` must stay. Each call makes a section in the menus that it names, and its keys appear
 * under `group`, which is translated, in the shortcuts window. */
void oz_feature_host_add_commands(OzFeatureHost *self, const char *group, const OzCommand *commands,
                                  gsize count, gpointer data);

/* Gives something that the user has just done, outside the masks, its place in the order of undo.
 * Undoing and redoing both call `exchange`, which swaps the state with the one in `data`. */
void oz_feature_host_add_undo_step(OzFeatureHost *self, const char *title,
                                   void (*exchange)(gpointer data), gpointer data,
                                   GDestroyNotify free_data);

/* Tools */

/* `tool` must stay. It gets a button in the tool bar. `options`, which can be NULL or shared with
 * other tools, is a row of controls that shows above the panes while it is active, in place
 * of the overlay's. */
void oz_feature_host_add_tool(OzFeatureHost *self, const OzTool *tool, GtkWidget *options,
                              gpointer data);
void oz_feature_host_choose_tool(OzFeatureHost *self, const char *id);
/* Draws over each pane as a tool does, without being one. */
void oz_feature_host_add_drawing(OzFeatureHost *self, OzDrawFunc draw, gpointer data);
/* For when such a drawing or a tool's changes by itself. */
void oz_feature_host_redraw_tools(OzFeatureHost *self);

/* Widgets. Each shows and hides itself. */

typedef enum {
  OZ_PLACE_HEADER,           /* after the Open button */
  OZ_PLACE_ABOVE_PANES,      /* a banner */
  OZ_PLACE_BELOW_PANES,      /* a panel some 900 pixels wide */
  OZ_PLACE_FOURTH_PANE,      /* fills it; a double click that it leaves unclaimed maximises */
  OZ_PLACE_ABOVE_LAYERS,     /* a section of the side bar, over the line for the mask */
  OZ_PLACE_TRUTH_LINE,       /* before that line's buttons */
  OZ_PLACE_BELOW_STRUCTURES, /* a row of buttons */
  OZ_PLACE_STATUS_BAR,       /* progress */
  OZ_PLACE_OPENING_PAGE,     /* one widget, shown while the first scan opens */
  OZ_N_PLACES,
} OzPlace;

void oz_feature_host_add_widget(OzFeatureHost *self, OzPlace place, GtkWidget *widget);

/* A page of the side bar, 380 pixels wide and at least 400 high. `title` is one short word. */
void oz_feature_host_add_page(OzFeatureHost *self, const char *name, const char *title,
                              GtkWidget *page);
void oz_feature_host_show_page(OzFeatureHost *self, const char *name);

/* Shows a page about a folder in place of the case, whose commands are then disabled. NULL, another
 * case or a question about unsaved work takes it away. */
void oz_feature_host_show_folder_page(OzFeatureHost *self, GtkWidget *page, const char *folder);
GtkWidget *oz_feature_host_get_folder_page(OzFeatureHost *self);
/* The folder that the page is about. */
const char *oz_feature_host_get_folder(OzFeatureHost *self);

/* Beside a plane's slider and as high as its travel: slice 0 at the bottom, the last at the top. */
void oz_feature_host_add_strip(OzFeatureHost *self, OzPlane plane, GtkWidget *strip);

/* Messages. All text is plain, and loses its names while identity is hidden. */

void oz_feature_host_show_error(OzFeatureHost *self, const char *heading, const char *cause);
void oz_feature_host_show_toast(OzFeatureHost *self, const char *text);
void oz_feature_host_dismiss_toast(OzFeatureHost *self);
/* Has a "cancel" response, to which the caller adds others before presenting it. It goes without an
 * answer when the case does. */
OzAlert *oz_feature_host_new_question(OzFeatureHost *self, const char *heading, const char *body);
/* Does nothing for one that is no longer open, or NULL. */
void oz_feature_host_withdraw_question(OzFeatureHost *self, OzAlert *question);
void oz_feature_host_withdraw_questions(OzFeatureHost *self);
/* Whether a question or a chooser is open. */
gboolean oz_feature_host_is_asking(OzFeatureHost *self);
/* Shows the errors that a presentation has held back, once it has ended. */
void oz_feature_host_show_held_errors(OzFeatureHost *self);

/* `path` is NULL when the user cancels. `chooser` holds the option that was set. */
typedef void (*OzChosenFunc)(gpointer data, const char *path, OzFileChooser *chooser);

/* As oz_file_chooser_new(). The caller adds filters and presents it. The chooser belongs to the
 * window, and goes without an answer when the case does. */
OzFileChooser *oz_feature_host_new_chooser(OzFeatureHost *self, const char *title,
                                           OzFileChooserMode mode, const char *suggestion,
                                           OzChosenFunc chosen, gpointer data);

void oz_feature_host_close_chooser(OzFeatureHost *self);
/* Belongs to `file`. NULL, after telling the user, for a file that has no path. */
const char *oz_feature_host_local_path(OzFeatureHost *self, GFile *file);

/* Calls `write` with a chosen path, after adding `suffix`, such as ".png", where it lacks that. The
 * chooser has not asked about replacing a file of that name, so this does. */
typedef void (*OzWriteFunc)(gpointer data, const char *path);
void oz_feature_host_complete_target(OzFeatureHost *self, const char *path, const char *suffix,
                                     OzWriteFunc write, gpointer data);

/* Writes a file on a worker, and then tells the user so, or of the error under `failure`. Nothing
 * cancels it, not even closing the window. Takes `content`, and releases it on the worker. */
typedef gboolean (*OzSaveFunc)(gpointer content, const char *path, GError **error);
void oz_feature_host_save_file(OzFeatureHost *self, const char *path, const char *failure,
                               OzSaveFunc save, gpointer content, GDestroyNotify release);

/* What the window provides: the functions of the same names above. */
struct _OzFeatureHostClass {
  AdwApplicationWindowClass parent_class;

  void (*update)(OzFeatureHost *self);
  void (*add_commands)(OzFeatureHost *self, const char *group, const OzCommand *commands,
                       gsize count, gpointer data);
  void (*add_tool)(OzFeatureHost *self, const OzTool *tool, GtkWidget *options, gpointer data);
  void (*add_widget)(OzFeatureHost *self, OzPlace place, GtkWidget *widget);
  void (*add_page)(OzFeatureHost *self, const char *name, const char *title, GtkWidget *page);
  void (*show_page)(OzFeatureHost *self, const char *name);
  void (*add_strip)(OzFeatureHost *self, OzPlane plane, GtkWidget *strip);
  void (*focus_viewer)(OzFeatureHost *self);
  /* Shows the text as it is. */
  void (*show_toast)(OzFeatureHost *self, const char *text);
  void (*dismiss_toast)(OzFeatureHost *self);
};
