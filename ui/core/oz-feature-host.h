/* How a feature joins the window. Its oz_…_attach() runs once, before there is a case. It keeps its
 * own data with g_object_set_data_full(), and cancels its jobs at OZ_CHANGE_CASE. */
#pragma once

#include "ui/core/oz-state.h"
#include "ui/core/oz-tool.h"
#include "ui/window/oz-window.h"

OzState *oz_window_get_state(OzWindow *self);

/* Brings the title, the warnings and the commands' availability up to date. The window does so
 * itself after an OZ_CHANGE_TABLE, _SELECTION or _PRESENTING. */
void oz_window_update(OzWindow *self);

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
  gboolean needs_no_case; /* then it is available without one, and under a cover */
  void (*run)(gpointer data);
  gboolean (*is_enabled)(gpointer data); /* asked only when the above allows; NULL for yes */
} OzCommand;

/* `commands` must stay. Each call makes a section in the menus that it names, and its keys appear
 * under `group`, which is translated, in the shortcuts window. */
void oz_window_add_commands(OzWindow *self, const char *group, const OzCommand *commands,
                            gsize count, gpointer data);

/* Gives something that the user has just done, outside the masks, its place in the order of undo.
 * Undoing and redoing both call `exchange`, which swaps the state with the one in `data`. */
void oz_window_add_undo_step(OzWindow *self, const char *title, void (*exchange)(gpointer data),
                             gpointer data, GDestroyNotify free_data);

/* Tools */

/* `tool` must stay. It gets a button in the tool bar. `options`, which can be NULL or shared with
 * other tools, is a row of controls that shows above the panes while it is active, in place
 * of the overlay's. */
void oz_window_add_tool(OzWindow *self, const OzTool *tool, GtkWidget *options, gpointer data);
void oz_window_choose_tool(OzWindow *self, const char *id);
/* Draws over each pane as a tool does, without being one. */
void oz_window_add_drawing(OzWindow *self, OzDrawFunc draw, gpointer data);
/* For when such a drawing or a tool's changes by itself. */
void oz_window_redraw_tools(OzWindow *self);

/* Widgets. Each shows and hides itself. */

typedef enum {
  OZ_PLACE_HEADER,           /* after the Open button */
  OZ_PLACE_ABOVE_PANES,      /* a banner */
  OZ_PLACE_BELOW_PANES,      /* a panel some 900 pixels wide */
  OZ_PLACE_FOURTH_PANE,      /* fills it; a double click that it leaves unclaimed maximises */
  OZ_PLACE_TRUTH_LINE,       /* before that line's buttons */
  OZ_PLACE_BELOW_STRUCTURES, /* a row of buttons */
  OZ_PLACE_STATUS_BAR,       /* progress */
  OZ_N_PLACES,
} OzPlace;

void oz_window_add_widget(OzWindow *self, OzPlace place, GtkWidget *widget);

/* A page of the side bar, 380 pixels wide and at least 400 high. `title` is one short word. */
void oz_window_add_page(OzWindow *self, const char *name, const char *title, GtkWidget *page);
void oz_window_show_page(OzWindow *self, const char *name);

/* Shows a page about a folder in place of the case, whose commands then rest. NULL, another case or
 * a question about unsaved work takes it away. */
void oz_window_show_folder_page(OzWindow *self, GtkWidget *page, const char *folder);

/* Beside a plane's slider and as high as its travel: slice 0 at the bottom, the last at the top. */
void oz_window_add_strip(OzWindow *self, OzPlane plane, GtkWidget *strip);

/* Messages. All text is plain, and loses its names while identity is hidden. */

void oz_window_show_error(OzWindow *self, const char *heading, const char *cause);
void oz_window_show_toast(OzWindow *self, const char *text);
/* Has a "cancel" response, to which the caller adds others before presenting it. It goes without an
 * answer when the case does. */
AdwMessageDialog *oz_window_new_question(OzWindow *self, const char *heading, const char *body);
/* Does nothing for one that is no longer open, or NULL. */
void oz_window_withdraw_question(OzWindow *self, GtkWindow *question);

/* `path` is NULL when the user cancels. `chooser` holds the filter and choices that were set. */
typedef void (*OzChosenFunc)(gpointer data, const char *path, GtkFileChooser *chooser);

/* The caller adds filters and calls gtk_native_dialog_show(). The chooser belongs to the window,
 * and goes without an answer when the case does. It starts beside the open image, or at
 * `suggestion`, which is a path to save under, a bare name, or NULL. While identity is hidden it
 * starts in the home folder, under a name that tells nothing. */
GtkFileChooser *oz_window_new_chooser(OzWindow *self, const char *title,
                                      GtkFileChooserAction action, const char *suggestion,
                                      OzChosenFunc chosen, gpointer data);

/* Calls `write` with a chosen path, after adding `suffix`, such as ".png", where it lacks that. The
 * chooser has not asked about replacing a file of that name, so this does. */
typedef void (*OzWriteFunc)(gpointer data, const char *path);
void oz_window_complete_target(OzWindow *self, const char *path, const char *suffix,
                               OzWriteFunc write, gpointer data);

/* Writes a file on a worker, and then tells the user so, or of the error under `failure`. Nothing
 * cancels it, not even closing the window. Takes `content`, and releases it on the worker. */
typedef gboolean (*OzSaveFunc)(gpointer content, const char *path, GError **error);
void oz_window_save_file(OzWindow *self, const char *path, const char *failure, OzSaveFunc save,
                         gpointer content, GDestroyNotify release);

/* `suffixes` is such as "nii nii.gz", or NULL for all files. */
void oz_chooser_add_filter(GtkFileChooser *chooser, const char *name, const char *suffixes);
