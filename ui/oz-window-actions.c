/* The window's commands, and when each is available. */
#include "config.h"

#include "oz-window-private.h"

#include <glib/gi18n.h>

static void image_chosen_cb(OzWindow *self, const char *path) {
  if (path != NULL)
    oz_window_open(self, &(OzRequest){.image = (char *)path});
}

static void mask_chosen_cb(OzWindow *self, const char *path) {
  if (path != NULL)
    oz_window_load_layer(self, OZ_ROLE_MASK, path);
}

static void truth_chosen_cb(OzWindow *self, const char *path) {
  if (path != NULL)
    oz_window_load_layer(self, OZ_ROLE_TRUTH, path);
}

static void open_cb(GSimpleAction *action, GVariant *parameter, gpointer self) {
  oz_window_choose_file(self, _("Open a Scan"), NULL, image_chosen_cb);
}

static void demo_cb(GSimpleAction *action, GVariant *parameter, gpointer self) {
  oz_window_open(self, &(OzRequest){0});
}

static void load_mask_cb(GSimpleAction *action, GVariant *parameter, gpointer self) {
  oz_window_choose_file(self, _("Load a Mask"), NULL, mask_chosen_cb);
}

static void load_truth_cb(GSimpleAction *action, GVariant *parameter, gpointer self) {
  oz_window_choose_file(self, _("Load a Ground Truth"), NULL, truth_chosen_cb);
}

static void save_cb(GSimpleAction *action, GVariant *parameter, gpointer self) {
  oz_window_choose_save_path(self);
}

static void segment_cb(GSimpleAction *action, GVariant *parameter, gpointer self) {
  oz_window_segment(self);
}

static void cancel_cb(GSimpleAction *action, GVariant *parameter, gpointer data) {
  OzWindow *self = data;
  oz_window_cancel_segmenting(self);
  gtk_label_set_label(self->run_label, _("Cancelled"));
  oz_window_update(self);
}

static void compare_cb(GSimpleAction *action, GVariant *parameter, gpointer self) {
  oz_window_compare(self);
}

static void reset_view_cb(GSimpleAction *action, GVariant *parameter, gpointer self) {
  oz_slice_view_reset(OZ_WINDOW(self)->slice_view);
}

static void about_cb(GSimpleAction *action, GVariant *parameter, gpointer self) {
  adw_show_about_window(self, "application-name", g_get_application_name(), "application-icon",
                        OZ_APPLICATION_ID, "version", OZ_VERSION, "comments",
                        _("Segment medical scans, and measure the result against a ground truth."),
                        "license-type", GTK_LICENSE_MIT_X11, NULL);
}

void oz_window_init_actions(OzWindow *self) {
  static const GActionEntry actions[] = {
      {.name = "open", .activate = open_cb},
      {.name = "demo", .activate = demo_cb},
      {.name = "load-mask", .activate = load_mask_cb},
      {.name = "load-truth", .activate = load_truth_cb},
      {.name = "save", .activate = save_cb},
      {.name = "segment", .activate = segment_cb},
      {.name = "cancel", .activate = cancel_cb},
      {.name = "compare", .activate = compare_cb},
      {.name = "reset-view", .activate = reset_view_cb},
      {.name = "about", .activate = about_cb},
  };
  g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
}

static void enable(OzWindow *self, const char *name, gboolean enabled) {
  g_simple_action_set_enabled(G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self), name)),
                              enabled);
}

void oz_window_update_actions(OzWindow *self) {
  gboolean has_case = self->open_case != NULL;
  gboolean has_mask = oz_window_get_layer(self, OZ_ROLE_MASK) != NULL;
  gboolean has_truth = oz_window_get_layer(self, OZ_ROLE_TRUTH) != NULL;
  gboolean running = self->segmenting != NULL || self->fetching_model != NULL;
  enable(self, "load-mask", has_case);
  enable(self, "load-truth", has_case);
  enable(self, "reset-view", has_case);
  enable(self, "save", has_mask && self->saving == NULL && !running);
  enable(self, "segment",
         has_case && !running && self->saving == NULL && oz_window_get_model(self) != NULL);
  enable(self, "cancel", running);
  enable(self, "compare",
         has_mask && has_truth && self->open_case->comparison == NULL && self->comparing == NULL);
}
