/* Where the features' tools and widgets go. */
#include "ui/window/oz-window-private.h"

#include <glib/gi18n.h>

#include "ui/window/oz-overlay-menu.h"

/* Tools */

static void active_tool_changed_cb(OzWindow *self) {
  const char *id = oz_toolbox_get_active(oz_state_get_toolbox(self->state))->id;
  GtkWidget *options = g_object_get_data(G_OBJECT(self->tool_options), id);
  GAction *action = g_action_map_lookup_action(G_ACTION_MAP(self), "tool");
  g_simple_action_set_state(G_SIMPLE_ACTION(action), g_variant_new_string(id));
  gtk_stack_set_visible_child(self->tool_options,
                              options != NULL ? options : self->overlay_controls);
  gtk_widget_set_visible(g_object_get_data(G_OBJECT(self), "overlay-menu"),
                         gtk_stack_get_visible_child(self->tool_options) != self->overlay_controls);
  oz_window_update_probe(self);
}

static void tool_chosen_cb(GSimpleAction *action, GVariant *id, gpointer data) {
  OzWindow *self = data;
  for (guint i = 0; i < self->tools->len; i++) {
    const OzTool *tool = self->tools->pdata[i];
    if (!g_str_equal(tool->id, g_variant_get_string(id, NULL)) ||
        (!tool->only_looks && (oz_state_get_presenting(self->state) ||
                               !oz_feature_host_shows_case(OZ_FEATURE_HOST(self)))))
      continue;
    oz_toolbox_choose(oz_state_get_toolbox(self->state), tool->id);
  }
}

static gboolean key_pressed_cb(OzWindow *self, guint key, guint code, GdkModifierType modifiers) {
  return oz_feature_host_shows_case(OZ_FEATURE_HOST(self)) &&
         oz_toolbox_key_pressed(oz_state_get_toolbox(self->state), key, modifiers);
}

static void add_overlay_menu(OzWindow *self) {
  GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
  GtkWidget *menu = oz_overlay_menu_new(self->opacity);
  g_autoptr(GtkWidget) options = g_object_ref(GTK_WIDGET(self->tool_options));
  gtk_viewport_set_child(GTK_VIEWPORT(gtk_widget_get_parent(options)), row);
  gtk_widget_set_visible(menu, FALSE);
  gtk_widget_set_hexpand(options, TRUE);
  gtk_box_append(GTK_BOX(row), menu);
  gtk_box_append(GTK_BOX(row), options);
  g_object_set_data(G_OBJECT(self), "overlay-menu", menu);
}

void oz_window_init_tools(OzWindow *self) {
  static const GActionEntry action = {
      .name = "tool", .parameter_type = "s", .state = "'navigate'", .change_state = tool_chosen_cb};
  g_action_map_add_action_entries(G_ACTION_MAP(self), &action, 1, self);
  g_signal_connect_object(oz_state_get_toolbox(self->state), "notify::active",
                          G_CALLBACK(active_tool_changed_cb), self, G_CONNECT_SWAPPED);
  add_overlay_menu(self);
  /* Added after the commands' keys, and so asked before them. */
  GtkEventController *keys = gtk_event_controller_key_new();
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(key_pressed_cb), self);
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
}

static GtkWidget *tool_button_new(const OzTool *tool) {
  guint keyval;
  GdkModifierType modifiers;
  gtk_accelerator_parse(tool->key, &keyval, &modifiers);
  g_autofree char *key = gtk_accelerator_get_label(keyval, modifiers);
  /* Translators: a tool and its key. */
  g_autofree char *tooltip = g_strdup_printf(_("%s (%s)"), _(tool->label), key);
  GtkWidget *button = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "name", tool->id, "icon-name",
                                   tool->icon_name, "tooltip-text", tooltip, "has-frame", FALSE,
                                   "focus-on-click", FALSE, "action-target",
                                   g_variant_new_string(tool->id), "action-name", "win.tool", NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _(tool->label), -1);
  return button;
}

static void add_tool(OzFeatureHost *host, const OzTool *tool, GtkWidget *options, gpointer data) {
  OzWindow *self = OZ_WINDOW(host);
  const OzTool *last = self->tools->len > 0 ? self->tools->pdata[self->tools->len - 1] : tool;
  if (last->only_looks != tool->only_looks)
    gtk_box_append(self->tool_bar, gtk_separator_new(GTK_ORIENTATION_HORIZONTAL));
  if (tool->icon_name != NULL)
    gtk_box_append(self->tool_bar, tool_button_new(tool));
  g_ptr_array_add(self->tools, (gpointer)tool);
  oz_toolbox_add(oz_state_get_toolbox(self->state), tool, data);
  oz_window_bind_keys(self, tool->key, "win.tool", tool->id);
  if (options != NULL && gtk_widget_get_parent(options) == NULL)
    gtk_stack_add_child(self->tool_options, options);
  g_object_set_data(G_OBJECT(self->tool_options), tool->id, options);
}

/* Widgets */

static void add_widget(OzFeatureHost *host, OzPlace place, GtkWidget *widget) {
  OzWindow *self = OZ_WINDOW(host);
  if (place == OZ_PLACE_FOURTH_PANE)
    g_object_set(widget, "hexpand", TRUE, "vexpand", TRUE, NULL);
  if (place == OZ_PLACE_OPENING_PAGE)
    adw_status_page_set_child(ADW_STATUS_PAGE(gtk_stack_get_child_by_name(self->pages, "opening")),
                              widget);
  else
    gtk_box_append(self->places[place], widget);
}

static void add_page(OzFeatureHost *host, const char *name, const char *title, GtkWidget *page) {
  OzWindow *self = OZ_WINDOW(host);
  gtk_stack_add_titled(self->side_pages, page, name, title);
  gtk_widget_set_visible(self->side_switcher, TRUE);
}

static void show_page(OzFeatureHost *host, const char *name) {
  OzWindow *self = OZ_WINDOW(host);
  gtk_widget_set_visible(self->side_bar, TRUE);
  if (!oz_state_withholds_names(self->state))
    gtk_stack_set_visible_child_name(self->side_pages, name);
}

static void add_strip(OzFeatureHost *host, OzPlane plane, GtkWidget *strip) {
  OzWindow *self = OZ_WINDOW(host);
  oz_pane_add_strip(oz_viewer_get_pane(self->viewer, plane), strip);
}

static void focus_viewer(OzFeatureHost *host) {
  oz_viewer_focus(OZ_WINDOW(host)->viewer);
}

static void show_toast(OzFeatureHost *host, const char *text) {
  oz_toast_show(OZ_WINDOW(host)->toast, text);
}

static void dismiss_toast(OzFeatureHost *host) {
  oz_toast_dismiss(OZ_WINDOW(host)->toast);
}

void oz_window_init_host_class(OzFeatureHostClass *klass) {
  klass->update = oz_window_update;
  klass->add_commands = oz_window_add_commands;
  klass->add_tool = add_tool;
  klass->add_widget = add_widget;
  klass->add_page = add_page;
  klass->show_page = show_page;
  klass->add_strip = add_strip;
  klass->focus_viewer = focus_viewer;
  klass->show_toast = show_toast;
  klass->dismiss_toast = dismiss_toast;
}
