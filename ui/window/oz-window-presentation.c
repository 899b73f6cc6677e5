/* Showing a case to others: as a picture, and as a presentation. Neither names a file or a patient,
 * and Hide Identity does the same for ordinary work. */
#include "ui/window/oz-window-private.h"

#include <glib/gi18n.h>

#include "ui/core/oz-widget.h"
#include "ui/files/oz-reviews.h"

#define SUFFIX ".png"
#define IDENTITY_CHECK "identity-hidden"

/* Pictures */

static gboolean write_picture(gpointer picture, const char *path, GError **error) {
  g_autoptr(GBytes) png = gdk_texture_save_to_png_bytes(picture);
  return g_file_set_contents(path, g_bytes_get_data(png, NULL), (gssize)g_bytes_get_size(png),
                             error);
}

static void start_saving(gpointer data, const char *path) {
  OzWindow *self = data;
  oz_feature_host_save_file(OZ_FEATURE_HOST(self), path, _("Could Not Save the View"),
                            write_picture, oz_viewer_take_picture(self->viewer), g_object_unref);
}

/* The suffix also keeps a picture from taking the place of a scan or a mask. */
void oz_window_save_picture(OzWindow *self, const char *path) {
  oz_feature_host_complete_target(OZ_FEATURE_HOST(self), path, SUFFIX, start_saving, self);
}

static void path_chosen_cb(gpointer self, const char *path, OzFileChooser *chooser) {
  if (path != NULL)
    oz_window_save_picture(self, path);
}

static void save_picture_cb(gpointer self) {
  /* Translators: the name of a picture's file. */
  g_autofree char *name = g_strconcat(_("view"), SUFFIX, NULL);
  OzFileChooser *chooser = oz_feature_host_new_chooser(
      OZ_FEATURE_HOST(self), _("Save the View"), OZ_CHOOSE_TARGET, name, path_chosen_cb, self);
  oz_file_chooser_add_filter(chooser, _("PNG Pictures"), "png");
  oz_file_chooser_present(chooser);
}

static void copy_picture_cb(gpointer self) {
  g_autoptr(GdkTexture) picture = oz_viewer_take_picture(OZ_WINDOW(self)->viewer);
  gdk_clipboard_set_texture(gtk_widget_get_clipboard(self), picture);
  oz_feature_host_show_toast(OZ_FEATURE_HOST(self), _("Copied the view"));
}

/* Presenting */

static void start_or_end_presenting(OzWindow *self) {
  gboolean presenting = oz_state_get_presenting(self->state);
  if (presenting == gtk_widget_has_css_class(GTK_WIDGET(self), "presenting"))
    return;
  /* These hold names, or controls that an audience has no use for. */
  gpointer hidden[] = {self->header_bar,
                       self->tool_bar,
                       self->options_bar,
                       self->case_controls,
                       self->places[OZ_PLACE_ABOVE_PANES],
                       self->places[OZ_PLACE_STATUS_BAR],
                       self->places[OZ_PLACE_BELOW_STRUCTURES]};
  for (size_t i = 0; i < G_N_ELEMENTS(hidden); i++)
    gtk_widget_set_visible(hidden[i], !presenting);
  oz_widget_set_css_class(GTK_WIDGET(self), "presenting", presenting);
  if (presenting)
    self->was_fullscreen = gtk_window_is_fullscreen(GTK_WINDOW(self));
  g_object_set(self, "fullscreened", presenting || self->was_fullscreen, NULL);
  oz_feature_host_choose_tool(OZ_FEATURE_HOST(self), "navigate");
  oz_toast_clear(self->toast);
  oz_feature_host_show_held_errors(OZ_FEATURE_HOST(self));
  /* A user has gone to what they want to show, and stays there. The demo shows itself. */
  const OzCase *open_case = oz_state_get_case(self->state);
  if (!presenting)
    oz_player_set_playing(oz_viewer_get_player(self->viewer), FALSE);
  else if (open_case->path == NULL && !oz_meeting_is_at_bookmark(OZ_FEATURE_HOST(self)))
    oz_player_set_playing(oz_viewer_get_player(self->viewer), TRUE);
  oz_viewer_focus(self->viewer);
}

/* The side bar and the status bar tell of such work, but a presentation hides their controls. */
static const char *describe_work(OzFeatureHost *host) {
  if (!oz_state_get_presenting(oz_feature_host_get_state(host)))
    return NULL;
  if (oz_feature_host_get_jobs(host)->opening != NULL)
    return _("Opening…");
  return oz_feature_host_is_segmenting(host) ? _("The model is running…") : NULL;
}

static void update_caption(OzFeatureHost *host, GtkWidget *box) {
  GtkWidget *spinner = gtk_widget_get_first_child(box), *label = gtk_widget_get_last_child(box);
  const char *work = describe_work(host);
  g_autofree char *text = work != NULL ? g_strdup(work) : oz_meeting_describe(host);
  g_object_set(spinner, "visible", work != NULL, "spinning", work != NULL, NULL);
  gtk_label_set_label(GTK_LABEL(label), text != NULL ? text : "");
  gtk_widget_set_visible(box, text != NULL);
}

static void add_caption(OzWindow *self) {
  GtkWidget *box = g_object_new(GTK_TYPE_BOX, "spacing", 8, "visible", FALSE, NULL);
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END,
                                  "single-line-mode", TRUE, NULL);
  gtk_widget_add_css_class(label, "heading");
  gtk_box_append(GTK_BOX(box), gtk_spinner_new());
  gtk_box_append(GTK_BOX(box), label);
  gtk_box_prepend(GTK_BOX(gtk_widget_get_parent(GTK_WIDGET(self->probe_label))), box);
  g_signal_connect_object(self, "updated", G_CALLBACK(update_caption), box, 0);
}

/* Only the list and the panes go by the state's table. */
static void hide_other_tables(OzWindow *self) {
  const gboolean withholds = oz_state_withholds_names(self->state);
  if (withholds)
    gtk_stack_set_visible_child_name(self->side_pages, "structures");
  gtk_widget_set_visible(self->side_switcher, !withholds);
}

/* A toast can hold a name. */
static void hide_identity_changed_cb(OzWindow *self) {
  oz_toast_clear(self->toast);
}

static void present_cb(gpointer self) {
  OzState *state = OZ_WINDOW(self)->state;
  oz_state_set_presenting(state, !oz_state_get_presenting(state));
}

static void hide_identity_cb(gpointer data) {
  OzWindow *self = data;
  oz_state_set_hide_identity(self->state, !oz_state_get_hide_identity(self->state));
}

/* The menu's item needs an action with a state, for its check. */
static void add_identity_check(OzWindow *self) {
  g_autoptr(GPropertyAction) action =
      g_property_action_new(IDENTITY_CHECK, self->state, "hide-identity");
  g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(action));
}

/* Backs out of one thing at a time. */
static void escape_cb(gpointer data) {
  OzWindow *self = data;
  if (oz_state_get_presenting(self->state))
    oz_state_set_presenting(self->state, FALSE);
  else if (g_action_group_get_action_enabled(G_ACTION_GROUP(self), "cancel"))
    g_action_group_activate_action(G_ACTION_GROUP(self), "cancel", NULL);
  else if (!oz_toolbox_get_active(oz_state_get_toolbox(self->state))->only_looks)
    oz_feature_host_choose_tool(OZ_FEATURE_HOST(self), "navigate");
  else
    oz_state_select_row(self->state, NULL);
}

void oz_window_init_presentation(OzWindow *self) {
  static const OzCommand commands[] = {
      {"save-picture", N_("Save the _View as PNG…"), "<Control><Shift>p", OZ_MENU_SAVE,
       .run = save_picture_cb},
      {"copy-picture", N_("_Copy the View"), "<Control><Shift>c <Control>c", OZ_MENU_SAVE,
       .run = copy_picture_cb},
      {"present", N_("_Presentation"), "F5", OZ_MENU_MAIN, .run = present_cb,
       .needs_finished_edits = TRUE},
      {"hide-identity", N_("_Hide Identity"), "<Control><Shift>h", .needs_no_case = TRUE,
       .run = hide_identity_cb},
      {"escape", N_("Leave, Cancel or Deselect"), "Escape", .run = escape_cb},
  };
  oz_feature_host_add_commands(OZ_FEATURE_HOST(self), _("General"), commands,
                               G_N_ELEMENTS(commands), self);
  add_identity_check(self);
  add_caption(self);
  oz_state_connect(self->state, "notify::hide-identity", G_CALLBACK(hide_identity_changed_cb),
                   self);
  oz_state_connect(self->state, "layers-changed structures-changed notify::hide-identity",
                   G_CALLBACK(hide_other_tables), self);
  oz_state_connect(self->state, "notify::presenting", G_CALLBACK(start_or_end_presenting), self);
}
