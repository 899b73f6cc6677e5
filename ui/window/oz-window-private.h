/* What the window's files share. */
#pragma once

#include "ui/core/oz-toast.h"
#include "ui/viewer/oz-structure-list.h"
#include "ui/viewer/oz-viewer.h"
#include "ui/window/oz-window.h"

/* A command as it was added. */
typedef struct {
  const OzCommand *command;
  const char *group;
  gpointer data;
  GSimpleAction *action; /* the window keeps it */
  OzWindow *window;
} OzAddedCommand;

struct _OzWindow {
  OzFeatureHost parent_instance;

  GtkWidget *header_bar, *spinner, *case_buttons;
  AdwWindowTitle *heading;
  GtkToggleButton *warning_button;
  GtkLabel *warning_label, *probe_label;
  OzToast *toast;
  GtkStack *pages, *side_pages, *tool_options;
  GtkWidget *side_bar, *side_bar_button, *side_switcher, *case_controls, *options_bar;
  GtkWidget *overlay_controls, *truth_controls;
  GtkBox *tool_bar, *places[OZ_N_PLACES];
  GtkAdjustment *opacity;
  GMenu *menus[OZ_N_MENUS];
  OzStructureList *structure_list;
  OzViewer *viewer;

  OzState *state; /* the host's */
  GSettings *settings;
  GPtrArray *commands; /* OzAddedCommand */
  GPtrArray *tools;    /* OzTool, in the order of the tool bar */
  GPtrArray *parts;    /* see oz_window_keep_part() */
  GtkShortcutController *shortcuts;
  GStrv warnings;          /* as last shown */
  gboolean was_fullscreen; /* before a presentation */
};

/* oz-window.c */
/* An object of the template that only one file needs. */
gpointer oz_window_get_child(OzWindow *self, const char *id);
/* Takes the struct in which such a file keeps its data. Its handlers of the state go with the
 * window. */
void oz_window_keep_part(OzWindow *self, gpointer part);

/* oz-window-commands.c */
void oz_window_init_commands(OzWindow *self);
void oz_window_add_commands(OzFeatureHost *host, const char *group, const OzCommand *commands,
                            gsize count, gpointer data);
void oz_window_add_menu_item(GMenu *section, const OzCommand *command, const char *action);
void oz_window_update_commands(OzWindow *self);
/* `target` can be NULL. */
void oz_window_bind_keys(OzWindow *self, const char *keys, const char *action, const char *target);

/* oz-window-feature-host.c */
void oz_window_init_tools(OzWindow *self);
void oz_window_init_host_class(OzFeatureHostClass *klass);

/* oz-window-help.c */
void oz_window_init_help(OzWindow *self);

/* oz-window-view.c */
void oz_window_init_view(OzWindow *self);

/* oz-window-planes.c */
void oz_window_init_planes(OzWindow *window);
/* Gives back the four panes that a stack of thick slices had put aside. */
void oz_window_restore_layout(OzWindow *window);

/* oz-window-pane-menu.c. It comes after the commands that it lists. */
void oz_window_init_pane_menu(OzWindow *self);

/* oz-window-contrast.c */
void oz_window_init_contrast(OzWindow *window);

/* oz-window-masks.c */
void oz_window_init_masks(OzWindow *self);
/* The current mask then stays on view too. Past the limit, it tells the user instead. */
void oz_window_keep_on_view(OzWindow *self, OzMaskLayer *layer, gboolean keep);

/* oz-window-layer-rows.c */
void oz_window_init_layer_rows(OzWindow *window);

/* oz-window-presentation.c */
void oz_window_init_presentation(OzWindow *self);

/* oz-window-video.c */
void oz_window_init_video(OzWindow *window);

/* oz-window-settings.c */
void oz_window_restore_settings(OzWindow *self);
void oz_window_store_settings(OzWindow *self);

/* oz-window-recent.c */
void oz_window_init_recent(OzWindow *window);

/* oz-window-status.c */
void oz_window_update(OzFeatureHost *host);
void oz_window_update_probe(OzWindow *self);
