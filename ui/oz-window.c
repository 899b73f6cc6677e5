#include "oz-window-private.h"

G_DEFINE_FINAL_TYPE(OzWindow, oz_window, ADW_TYPE_APPLICATION_WINDOW)

/* Ends whatever was started for the open case. */
static void leave_case(OzWindow *self) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    oz_job_cancel(&self->loading[role]);
  oz_job_cancel(&self->comparing);
  oz_window_cancel_segmenting(self);
  oz_window_withdraw_questions(self);
  oz_window_close_chooser(self);
  oz_window_drop_pending(self);
}

void oz_window_set_case(OzWindow *self, OzCase *open_case, OzContrast contrast) {
  leave_case(self);
  /* The view's signals must not find a case that it does not show. */
  g_clear_pointer(&self->open_case, oz_case_free);
  oz_viewer_set_image(self->viewer, open_case->image, contrast, open_case->path == NULL);
  self->open_case = open_case;

  g_clear_pointer(&self->warnings, g_strfreev);
  oz_window_clear_run_note(self);
  oz_structure_list_forget_hidden(self->structure_list);
  oz_window_refresh_structures(self);
  gtk_widget_grab_focus(GTK_WIDGET(self->slice_view));
}

void oz_window_set_layer(OzWindow *self, OzRole role, OzLayer *layer) {
  OzLayer *former = oz_window_get_layer(self, role);
  if (former != NULL)
    oz_case_remove_layer(self->open_case, former);
  if (layer != NULL)
    oz_case_add_layer(self->open_case, layer);
  if (role == OZ_ROLE_MASK)
    oz_window_clear_run_note(self);
  oz_structure_list_forget_hidden(self->structure_list);
  oz_window_compare(self);
  oz_window_refresh_structures(self);
}

void oz_window_refresh_structures(OzWindow *self) {
  if (self->open_case == NULL)
    return;
  oz_structure_list_refresh(self->structure_list, self->open_case,
                            oz_slice_view_get_frame(self->slice_view));
  oz_window_update(self);
}

static OzOverlay overlay_for(OzWindow *self, OzRole role) {
  OzLayer *layer = oz_window_get_layer(self, role);
  if (layer == NULL)
    return (OzOverlay){0};
  return (OzOverlay){layer->on_image, oz_structure_list_get_palette(self->structure_list, role)};
}

static void overlay_changed_cb(OzWindow *self) {
  gboolean outlined = gtk_check_button_get_active(self->outline_check);
  oz_slice_view_set_overlays(self->slice_view, overlay_for(self, OZ_ROLE_MASK),
                             gtk_adjustment_get_value(self->opacity),
                             outlined ? overlay_for(self, OZ_ROLE_TRUTH) : (OzOverlay){0});
}

static void row_activated_cb(OzWindow *self, const OzTableRow *row) {
  int voxel[3];
  if (oz_table_row_locate(row, self->open_case, oz_slice_view_get_frame(self->slice_view), voxel))
    oz_slice_view_show_voxel(self->slice_view, voxel);
  gtk_widget_grab_focus(GTK_WIDGET(self->slice_view));
}

static void hide_warnings_cb(OzWindow *self) {
  gtk_toggle_button_set_active(self->warning_button, FALSE);
}

static void model_chosen_cb(OzWindow *self) {
  OzModel *model = oz_window_get_model(self);
  if (model == NULL)
    return;
  oz_model_card_view_set_model(self->card_view, model);
  oz_window_clear_run_note(self);
}

static void stop_all_work(OzWindow *self) {
  oz_job_cancel(&self->listing);
  oz_job_cancel(&self->opening);
  oz_job_cancel(&self->saving);
  leave_case(self);
}

static void close_step(OzWindow *self, gpointer data) {
  stop_all_work(self);
  gtk_window_destroy(GTK_WINDOW(self));
}

static gboolean oz_window_close_request(GtkWindow *window) {
  oz_window_guard_unsaved(OZ_WINDOW(window), (OzStep){.run = close_step});
  return GDK_EVENT_STOP;
}

static void oz_window_dispose(GObject *object) {
  OzWindow *self = OZ_WINDOW(object);
  stop_all_work(self);
  g_clear_pointer(&self->open_case, oz_case_free);
  g_clear_signal_handler(&self->probe_handler, self->slice_view);
  g_ptr_array_set_size(self->models, 0);
  g_clear_weak_pointer(&self->unsaved_question);
  g_clear_weak_pointer(&self->numbering_question);
  G_OBJECT_CLASS(oz_window_parent_class)->dispose(object);
}

static void oz_window_finalize(GObject *object) {
  OzWindow *self = OZ_WINDOW(object);
  g_ptr_array_unref(self->models);
  g_ptr_array_unref(self->questions);
  g_strfreev(self->warnings);
  G_OBJECT_CLASS(oz_window_parent_class)->finalize(object);
}

static void bind_template(GtkWidgetClass *widget_class) {
  g_type_ensure(OZ_TYPE_MODEL_CARD_VIEW);
  g_type_ensure(OZ_TYPE_STRUCTURE_LIST);
  g_type_ensure(OZ_TYPE_VIEWER);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/organza/Organza/oz-window.ui");
#define BIND(name) gtk_widget_class_bind_template_child(widget_class, OzWindow, name)
  BIND(heading);
  BIND(toasts);
  BIND(pages);
  BIND(spinner);
  BIND(save_button);
  BIND(segment_button);
  BIND(cancel_button);
  BIND(card_button);
  BIND(compare_spinner);
  BIND(compare_button);
  BIND(mask_row);
  BIND(truth_row);
  BIND(opacity_scale);
  BIND(list_hint);
  BIND(warning_button);
  BIND(warning_label);
  BIND(probe_label);
  BIND(run_label);
  BIND(mask_name);
  BIND(truth_name);
  BIND(model_choice);
  BIND(model_titles);
  BIND(progress);
  BIND(opacity);
  BIND(outline_check);
  BIND(card_view);
  BIND(structure_list);
  BIND(viewer);
#undef BIND
  gtk_widget_class_bind_template_callback(widget_class, hide_warnings_cb);
  gtk_widget_class_bind_template_callback(widget_class, model_chosen_cb);
  gtk_widget_class_bind_template_callback(widget_class, overlay_changed_cb);
  gtk_widget_class_bind_template_callback(widget_class, oz_window_refresh_structures);
  gtk_widget_class_bind_template_callback(widget_class, row_activated_cb);
}

static void oz_window_class_init(OzWindowClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = oz_window_dispose;
  G_OBJECT_CLASS(klass)->finalize = oz_window_finalize;
  GTK_WINDOW_CLASS(klass)->close_request = oz_window_close_request;
  gtk_widget_class_add_binding_action(GTK_WIDGET_CLASS(klass), GDK_KEY_Escape, 0, "win.cancel",
                                      NULL);
  bind_template(GTK_WIDGET_CLASS(klass));
}

static void oz_window_init(OzWindow *self) {
  self->models = g_ptr_array_new_with_free_func((GDestroyNotify)oz_model_unref);
  self->questions = g_ptr_array_new_with_free_func(g_object_unref);
  gtk_widget_init_template(GTK_WIDGET(self));
  self->slice_view = oz_viewer_get_slice_view(self->viewer);
  self->probe_handler = g_signal_connect_swapped(self->slice_view, "pointer-moved",
                                                 G_CALLBACK(oz_window_update_probe), self);
  oz_window_init_actions(self);
  oz_window_init_drops(self);
}

OzWindow *oz_window_new(GtkApplication *application) {
  OzWindow *self = g_object_new(OZ_TYPE_WINDOW, "application", application, NULL);
  oz_window_list_models(self);
  oz_window_update(self);
  return self;
}
