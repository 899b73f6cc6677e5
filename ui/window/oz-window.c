#include "ui/window/oz-window-private.h"

#include "ui/cohort/oz-cohort-view.h"
#include "ui/compare/oz-compare-feature.h"
#include "ui/core/oz-state-scans.h"
#include "ui/edit/oz-edit.h"
#include "ui/files/oz-files.h"
#include "ui/files/oz-reviews.h"
#include "ui/measure/oz-measure-tool.h"
#include "ui/measure/oz-measuring.h"
#include "ui/pacs/oz-pacs-feature.h"
#include "ui/scans/oz-scans.h"
#include "ui/segment/oz-box-tool.h"
#include "ui/segment/oz-model-library.h"
#include "ui/segment/oz-segment-panel.h"
#include "ui/viewer/oz-reading-tools.h"
#include "ui/viewer/oz-view-3d.h"

G_DEFINE_FINAL_TYPE(OzWindow, oz_window, OZ_TYPE_FEATURE_HOST)

/* In the order of their tools, pages and menu items. */
static void attach_features(OzWindow *self) {
  OzFeatureHost *host = OZ_FEATURE_HOST(self);
  oz_files_attach(host);
  oz_segment_panel_attach(host);
  oz_window_init_view(self);
  oz_window_init_planes(self);
  oz_window_init_contrast(self);
  oz_window_init_masks(self);
  oz_window_init_layer_rows(self);
  oz_navigation_attach(host, self->overlay_controls);
  oz_measure_tool_attach(host);
  oz_scans_attach(host);
  oz_box_tool_attach(host);
  oz_model_library_attach(host);

  oz_edit_attach(host);
  oz_recovery_offer_attach(host);
  oz_measuring_attach(host);
  oz_view_3d_attach(host);
  oz_compare_feature_attach(host);
  oz_cohort_view_attach(host);

  oz_export_dialog_attach(host);
  oz_pacs_feature_attach(host);
  oz_window_init_video(self);
  oz_window_init_presentation(self);
  oz_meeting_attach(host);
  oz_window_init_pane_menu(self);
  oz_window_init_help(self);
}

gpointer oz_window_get_child(OzWindow *self, const char *id) {
  return gtk_widget_get_template_child(GTK_WIDGET(self), OZ_TYPE_WINDOW, id);
}

void oz_window_keep_part(OzWindow *self, gpointer part) {
  g_ptr_array_add(self->parts, part);
}

static void hide_warnings_cb(OzWindow *self) {
  gtk_toggle_button_set_active(self->warning_button, FALSE);
}

/* After a click, the keys go on moving through the scan; the keyboard's user stays in the list. */
static void row_activated_cb(OzWindow *self) {
  if (!gtk_window_get_focus_visible(GTK_WINDOW(self)))
    oz_viewer_focus(self->viewer);
}

static void forget_warnings_cb(OzWindow *self) {
  g_clear_pointer(&self->warnings, g_strfreev);
}

static gboolean drop_cb(OzWindow *self, const GValue *value, double x, double y,
                        GtkEventController *target) {
  GtkWidget *place = gtk_event_controller_get_widget(target);
  const OzRole role = place == oz_window_get_child(self, "mask_row")    ? OZ_ROLE_MASK
                      : place == oz_window_get_child(self, "truth_row") ? OZ_ROLE_TRUTH
                                                                        : OZ_N_ROLES;
  return oz_feature_host_open_dropped(OZ_FEATURE_HOST(self), g_value_get_boxed(value), role);
}

static void init_drops(OzWindow *self) {
  GtkWidget *places[] = {oz_window_get_child(self, "content_overlay"),
                         oz_window_get_child(self, "mask_row"),
                         oz_window_get_child(self, "truth_row")};
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
    GtkDropTarget *target = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
    g_signal_connect_swapped(target, "drop", G_CALLBACK(drop_cb), self);
    gtk_widget_add_controller(places[i], GTK_EVENT_CONTROLLER(target));
  }
}

static void close_step(OzFeatureHost *host, gpointer data) {
  oz_window_store_settings(OZ_WINDOW(host));
  oz_feature_host_shut_down(host);
  gtk_window_destroy(GTK_WINDOW(host));
}

static gboolean oz_window_close_request(GtkWindow *window) {
  oz_feature_host_guard_unsaved(OZ_FEATURE_HOST(window), (OzPendingAction){.run = close_step});
  return GDK_EVENT_STOP;
}

static void oz_window_dispose(GObject *object) {
  OzWindow *self = OZ_WINDOW(object);
  oz_feature_host_shut_down(OZ_FEATURE_HOST(self));
  g_signal_handlers_disconnect_by_data(self->state, self);
  g_signal_handlers_disconnect_by_data(oz_state_get_other(self->state), self);
  for (guint i = 0; i < self->parts->len; i++)
    g_signal_handlers_disconnect_by_data(self->state, self->parts->pdata[i]);
  g_clear_object(&self->settings);
  G_OBJECT_CLASS(oz_window_parent_class)->dispose(object);
}

static void oz_window_finalize(GObject *object) {
  OzWindow *self = OZ_WINDOW(object);
  g_ptr_array_unref(self->commands);
  g_ptr_array_unref(self->tools);
  g_ptr_array_unref(self->parts);
  g_strfreev(self->warnings);
  G_OBJECT_CLASS(oz_window_parent_class)->finalize(object);
}

#define BIND_AS(id, member)                                                                        \
  gtk_widget_class_bind_template_child_full(widget_class, id, FALSE,                               \
                                            G_STRUCT_OFFSET(OzWindow, member))
#define BIND(member) BIND_AS(#member, member)

static void bind_frame(GtkWidgetClass *widget_class) {
  BIND(header_bar);
  BIND(spinner);
  BIND(case_buttons);
  BIND(heading);
  BIND(warning_button);
  BIND(warning_label);
  BIND(probe_label);
  BIND(toast);
  BIND(pages);
  BIND(tool_options);
  BIND(options_bar);
  BIND(overlay_controls);
  BIND(truth_controls);
  BIND(tool_bar);
  BIND(opacity);
  BIND(viewer);
}

static void bind_side_bar(GtkWidgetClass *widget_class) {
  BIND(side_bar);
  BIND(side_bar_button);
  BIND(side_switcher);
  BIND(side_pages);
  BIND(case_controls);
  BIND(structure_list);
}

/* These have no field, and are for oz_window_get_child(). */
static void bind_others(GtkWidgetClass *widget_class) {
  static const char *const ids[] = {
      "open_button", "save_button",  "content_overlay", "contrast_button", "typed_contrast",
      "width_entry", "level_entry",  "recent_group",    "recent_list",     "recent_menu",
      "mask_row",    "truth_row",    "mask_name",       "truth_name",      "mask_choice",
      "mask_names",  "masks_on_view"};
  for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
    gtk_widget_class_bind_template_child_full(widget_class, ids[i], FALSE, 0);
}

static void bind_places(GtkWidgetClass *widget_class) {
  BIND_AS("header_place", places[OZ_PLACE_HEADER]);
  BIND_AS("above_panes", places[OZ_PLACE_ABOVE_PANES]);
  BIND_AS("below_panes", places[OZ_PLACE_BELOW_PANES]);
  BIND_AS("above_layers", places[OZ_PLACE_ABOVE_LAYERS]);
  BIND_AS("truth_place", places[OZ_PLACE_TRUTH_LINE]);
  BIND_AS("below_structures", places[OZ_PLACE_BELOW_STRUCTURES]);
  BIND_AS("status_place", places[OZ_PLACE_STATUS_BAR]);
  BIND_AS("open_menu", menus[OZ_MENU_OPEN]);
  BIND_AS("save_menu", menus[OZ_MENU_SAVE]);
  BIND_AS("main_menu", menus[OZ_MENU_MAIN]);
  BIND_AS("view_menu", menus[OZ_MENU_VIEW]);
  BIND_AS("contrast_menu", menus[OZ_MENU_CONTRAST]);
  BIND_AS("mask_menu", menus[OZ_MENU_MASK]);
  BIND_AS("truth_menu", menus[OZ_MENU_TRUTH]);
  BIND_AS("structure_menu", menus[OZ_MENU_STRUCTURE]);
}

static void oz_window_class_init(OzWindowClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->dispose = oz_window_dispose;
  G_OBJECT_CLASS(klass)->finalize = oz_window_finalize;
  GTK_WINDOW_CLASS(klass)->close_request = oz_window_close_request;

  oz_window_init_host_class(OZ_FEATURE_HOST_CLASS(klass));

  g_type_ensure(OZ_TYPE_STRUCTURE_LIST);
  g_type_ensure(OZ_TYPE_TOAST);
  g_type_ensure(OZ_TYPE_VIEWER);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/window/oz-window.ui");
  bind_frame(widget_class);
  bind_side_bar(widget_class);
  bind_places(widget_class);
  bind_others(widget_class);
  gtk_widget_class_bind_template_callback(widget_class, hide_warnings_cb);
  gtk_widget_class_bind_template_callback(widget_class, row_activated_cb);
}

/* libadwaita 1.2 gives a split button's arrow a tooltip, but no name for a screen reader. */
static void name_arrow(AdwSplitButton *button) {
  gtk_accessible_update_property(GTK_ACCESSIBLE(gtk_widget_get_last_child(GTK_WIDGET(button))),
                                 GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 adw_split_button_get_dropdown_tooltip(button), -1);
}

static void oz_window_init(OzWindow *self) {
  self->state = oz_feature_host_get_state(OZ_FEATURE_HOST(self));
  self->commands = g_ptr_array_new_with_free_func(g_free);
  self->tools = g_ptr_array_new();
  self->parts = g_ptr_array_new_with_free_func(g_free);
  gtk_widget_init_template(GTK_WIDGET(self));
  name_arrow(oz_window_get_child(self, "open_button"));
  name_arrow(oz_window_get_child(self, "save_button"));
  self->places[OZ_PLACE_FOURTH_PANE] = oz_viewer_get_fourth_pane(self->viewer);

  oz_viewer_bind(self->viewer, self->state);
  oz_structure_list_bind(self->structure_list, self->state,
                         G_MENU_MODEL(self->menus[OZ_MENU_STRUCTURE]));
  oz_window_init_commands(self);
  oz_window_init_tools(self);
  init_drops(self);
  g_signal_connect(self, "leaving-case", G_CALLBACK(forget_warnings_cb), NULL);
}

OzWindow *oz_window_new(GtkApplication *application) {
  OzWindow *self = g_object_new(OZ_TYPE_WINDOW, "application", application, NULL);
  attach_features(self);
  oz_window_restore_settings(self);
  /* After the features, so that it finds them up to date. */
  oz_state_connect(self->state, "notify::table notify::palette notify::selection",
                   G_CALLBACK(oz_feature_host_update), self);
  oz_state_connect(self->state, "notify::pointer notify::crosshair",
                   G_CALLBACK(oz_window_update_probe), self);
  oz_state_connect(oz_state_get_other(self->state), "notify::pointer",
                   G_CALLBACK(oz_window_update_probe), self);
  oz_feature_host_update(OZ_FEATURE_HOST(self));
  return self;
}
