#include "ui/window/oz-window-private.h"

#include "ui/cohort/oz-cohort-view.h"
#include "ui/compare/oz-compare-feature.h"
#include "ui/edit/oz-edit.h"
#include "ui/files/oz-files.h"
#include "ui/measure/oz-measuring.h"
#include "ui/segment/oz-box-tool.h"
#include "ui/segment/oz-model-library.h"
#include "ui/viewer/oz-reading-tools.h"
#include "ui/viewer/oz-view-3d.h"

G_DEFINE_FINAL_TYPE(OzWindow, oz_window, ADW_TYPE_APPLICATION_WINDOW)

/* In the order of their tools, pages and menu items. */
static void attach_features(OzWindow *self) {
  oz_window_init_opening(self);
  oz_window_init_saving(self);
  oz_window_init_segmenting(self);
  oz_window_init_view(self);
  oz_window_init_contrast(self);
  oz_window_init_masks(self);
  oz_navigation_attach(self, self->overlay_controls);
  oz_ruler_attach(self, self->overlay_controls);
  oz_box_tool_attach(self);
  oz_model_library_attach(self);

  oz_edit_attach(self);
  oz_measure_attach(self);
  oz_view_3d_attach(self);
  oz_compare_feature_attach(self);
  oz_cohort_view_attach(self);

  oz_export_dialog_attach(self);
  oz_window_init_showing(self);
  oz_window_init_help(self);
}

OzState *oz_window_get_state(OzWindow *self) {
  return self->state;
}

/* Ends whatever was started for the open case. */
static void leave_case(OzWindow *self) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    oz_job_cancel(&self->loading[role]);
  oz_window_cancel_segmenting(self);
  oz_window_withdraw_questions(self);
  oz_window_close_chooser(self);
  oz_window_drop_pending(self);
  g_clear_pointer(&self->warnings, g_strfreev);
}

void oz_window_set_case(OzWindow *self, OzCase *open_case, OzContrast contrast) {
  leave_case(self);
  self->cover = NULL;
  oz_state_set_case(self->state, open_case, contrast);
  oz_viewer_focus(self->viewer);
}

void oz_window_set_layer(OzWindow *self, OzRole role, OzMaskLayer *layer) {
  OzMaskLayer *truth = oz_window_get_layer(self, OZ_ROLE_TRUTH);
  if (role == OZ_ROLE_TRUTH && truth != NULL)
    oz_state_remove_layer(self->state, truth);
  if (role == OZ_ROLE_MASK)
    oz_window_add_mask(self, layer);
  else if (layer != NULL)
    oz_state_add_layer(self->state, layer);
}

static void state_changed_cb(OzWindow *self, OzChange changes) {
  if (changes & (OZ_CHANGE_TABLE | OZ_CHANGE_SELECTION | OZ_CHANGE_PALETTE | OZ_CHANGE_PRESENTING))
    oz_window_update(self);
  else if (changes & (OZ_CHANGE_POINTER | OZ_CHANGE_CROSSHAIR))
    oz_window_update_probe(self);
}

static void hide_warnings_cb(OzWindow *self) {
  gtk_toggle_button_set_active(self->warning_button, FALSE);
}

/* After a click, the keys go on moving through the scan; the keyboard's user stays in the list. */
static void row_activated_cb(OzWindow *self) {
  if (!gtk_window_get_focus_visible(GTK_WINDOW(self)))
    oz_viewer_focus(self->viewer);
}

static void stop_all_work(OzWindow *self) {
  oz_cohort_view_stop(self);
  oz_job_cancel(&self->listing);
  oz_job_cancel(&self->opening);
  oz_job_cancel(&self->saving);
  oz_job_cancel(&self->recovering);
  leave_case(self);
  if (oz_window_get_case(self) != NULL)
    oz_state_set_case(self->state, NULL, (OzContrast){1, 0});
}

static void close_step(OzWindow *self, gpointer data) {
  oz_window_store_settings(self);
  stop_all_work(self);
  gtk_window_destroy(GTK_WINDOW(self));
}

static gboolean oz_window_close_request(GtkWindow *window) {
  oz_window_guard_unsaved(OZ_WINDOW(window), (OzPendingAction){.run = close_step});
  return GDK_EVENT_STOP;
}

/* Ctrl+Shift+D is a command here, and must not open GTK's inspector while that is unavailable. */
static gboolean oz_window_enable_debugging(GtkWindow *window, gboolean toggle) {
  return FALSE;
}

static void oz_window_dispose(GObject *object) {
  OzWindow *self = OZ_WINDOW(object);
  stop_all_work(self);
  g_signal_handlers_disconnect_by_data(self->state, self);
  g_ptr_array_set_size(self->models, 0);
  g_ptr_array_set_size(self->held_errors, 0);
  g_clear_handle_id(&self->gpu_timer, g_source_remove);
  g_clear_object(&self->settings);
  g_clear_weak_pointer(&self->unsaved_question);
  G_OBJECT_CLASS(oz_window_parent_class)->dispose(object);
}

static void oz_window_finalize(GObject *object) {
  OzWindow *self = OZ_WINDOW(object);
  /* The features' data goes with the parent, and may look at the state until then. */
  OzState *state = self->state;
  g_ptr_array_unref(self->commands);
  g_ptr_array_unref(self->tools);
  g_ptr_array_unref(self->models);
  g_ptr_array_unref(self->questions);
  g_ptr_array_unref(self->held_errors);
  g_strfreev(self->warnings);
  g_free(self->cover_folder);
  G_OBJECT_CLASS(oz_window_parent_class)->finalize(object);
  g_object_unref(state);
}

#define BIND_AS(id, member)                                                                        \
  gtk_widget_class_bind_template_child_full(widget_class, id, FALSE,                               \
                                            G_STRUCT_OFFSET(OzWindow, member))
#define BIND(member) BIND_AS(#member, member)

static void bind_frame(GtkWidgetClass *widget_class) {
  BIND(header_bar);
  BIND(open_button);
  BIND(save_button);
  BIND(spinner);
  BIND(case_buttons);
  BIND(heading);
  BIND(warning_button);
  BIND(warning_label);
  BIND(probe_label);
  BIND(content_overlay);
  BIND(toast);
  BIND(pages);
  BIND(tool_options);
  BIND(options_bar);
  BIND(overlay_controls);
  BIND(truth_controls);
  BIND(tool_bar);
  BIND(opacity);
  BIND(contrast_button);
  BIND(typed_contrast);
  BIND(width_entry);
  BIND(level_entry);
  BIND(recent_group);
  BIND(recent_list);
  BIND(recent_menu);
  BIND(viewer);
}

static void bind_side_bar(GtkWidgetClass *widget_class) {
  BIND(side_bar);
  BIND(side_bar_button);
  BIND(side_switcher);
  BIND(side_pages);
  BIND(case_controls);
  BIND(structure_list);
  BIND(mask_row);
  BIND(truth_row);
  BIND(mask_name);
  BIND(truth_name);
  BIND(mask_choice);
  BIND(mask_names);
  BIND(segment_button);
  BIND(cancel_button);
  BIND(card_button);
  BIND(run_label);
  BIND(model_choice);
  BIND(model_titles);
  BIND(progress);
  BIND(card_view);
}

static void bind_places(GtkWidgetClass *widget_class) {
  BIND_AS("header_place", places[OZ_PLACE_HEADER]);
  BIND_AS("above_panes", places[OZ_PLACE_ABOVE_PANES]);
  BIND_AS("below_panes", places[OZ_PLACE_BELOW_PANES]);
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
  GTK_WINDOW_CLASS(klass)->enable_debugging = oz_window_enable_debugging;

  g_type_ensure(OZ_TYPE_MODEL_CARD_VIEW);
  g_type_ensure(OZ_TYPE_STRUCTURE_LIST);
  g_type_ensure(OZ_TYPE_TOAST);
  g_type_ensure(OZ_TYPE_VIEWER);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/window/oz-window.ui");
  bind_frame(widget_class);
  bind_side_bar(widget_class);
  bind_places(widget_class);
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
  self->state = oz_state_new();
  self->commands = g_ptr_array_new_with_free_func(g_free);
  self->tools = g_ptr_array_new();
  self->models = g_ptr_array_new_with_free_func((GDestroyNotify)oz_model_unref);
  self->questions = g_ptr_array_new_with_free_func(g_object_unref);
  self->held_errors = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
  gtk_widget_init_template(GTK_WIDGET(self));
  name_arrow(self->open_button);
  name_arrow(self->save_button);
  self->places[OZ_PLACE_FOURTH_PANE] = oz_viewer_get_fourth_pane(self->viewer);

  oz_viewer_bind(self->viewer, self->state);
  oz_structure_list_bind(self->structure_list, self->state,
                         G_MENU_MODEL(self->menus[OZ_MENU_STRUCTURE]));
  oz_window_init_commands(self);
  oz_window_init_tools(self);
}

OzWindow *oz_window_new(GtkApplication *application) {
  OzWindow *self = g_object_new(OZ_TYPE_WINDOW, "application", application, NULL);
  attach_features(self);
  oz_window_restore_settings(self);
  /* After the features, so that it finds them up to date. */
  g_signal_connect_swapped(self->state, "changed", G_CALLBACK(state_changed_cb), self);
  oz_window_update(self);
  return self;
}
