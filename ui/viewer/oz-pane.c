#include "ui/viewer/oz-pane.h"

#include <glib/gi18n.h>
#include <math.h>

struct _OzPane {
  GtkBox parent_instance;

  OzSliceView *slice_view, *truth_view;
  GtkBox *strips;
  GtkWidget *slice_scale;
  GtkAdjustment *slice;

  OzState *state; /* the slice views keep it */
  OzPlane plane;
};

G_DEFINE_FINAL_TYPE(OzPane, oz_pane, GTK_TYPE_BOX)

static void slider_moved_cb(OzPane *self) {
  oz_state_set_plane(self->state, self->plane);
  oz_state_set_slice(self->state, self->plane, (int)lround(gtk_adjustment_get_value(self->slice)));
}

static void update_truth_view(OzPane *self) {
  gtk_widget_set_visible(GTK_WIDGET(self->truth_view),
                         oz_slice_view_truth_style(self->state) == OZ_TRUTH_BESIDE);
}

static void name_slider(OzPane *self) {
  if (oz_state_get_case(self->state) == NULL)
    return;
  const OzView *view = oz_state_get_view(self->state, self->plane);
  g_autofree char *plane = oz_view_describe_plane(view);
  /* Translators: %s is a plane, such as "Axial". */
  g_autofree char *name = g_strdup_printf(_("Slice: %s"), plane);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->slice_scale), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 name, -1);
}

static void move_slider(OzPane *self) {
  if (oz_state_get_case(self->state) == NULL)
    return;
  const OzView *view = oz_state_get_view(self->state, self->plane);
  g_signal_handlers_block_by_func(self->slice, slider_moved_cb, self);
  gtk_adjustment_set_upper(self->slice, oz_view_count(view, OZ_VIEW_THROUGH) - 1);
  gtk_adjustment_set_value(self->slice, view->slice);
  g_signal_handlers_unblock_by_func(self->slice, slider_moved_cb, self);
}

static void oz_pane_class_init(OzPaneClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  g_type_ensure(OZ_TYPE_SLICE_VIEW);
  gtk_widget_class_set_css_name(widget_class, "pane");
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/viewer/oz-pane.ui");
  gtk_widget_class_bind_template_child(widget_class, OzPane, slice_view);
  gtk_widget_class_bind_template_child(widget_class, OzPane, truth_view);
  gtk_widget_class_bind_template_child(widget_class, OzPane, strips);
  gtk_widget_class_bind_template_child(widget_class, OzPane, slice_scale);
  gtk_widget_class_bind_template_child(widget_class, OzPane, slice);
  gtk_widget_class_bind_template_callback(widget_class, slider_moved_cb);
}

static void oz_pane_init(OzPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}

void oz_pane_bind(OzPane *self, OzState *state, OzPlane plane) {
  self->state = state;
  self->plane = plane;
  oz_slice_view_bind(self->slice_view, state, plane, OZ_ROLE_MASK);
  oz_slice_view_bind(self->truth_view, state, plane, OZ_ROLE_TRUTH);
  oz_state_connect_object(state, "notify::planes", G_CALLBACK(name_slider), self);
  oz_state_connect_object(state, "notify::crosshair", G_CALLBACK(move_slider), self);
  oz_state_connect_object(state, "layers-changed", G_CALLBACK(update_truth_view), self);
  g_signal_connect_object(oz_state_get_display(state), "notify::truth-style",
                          G_CALLBACK(update_truth_view), self, G_CONNECT_SWAPPED);
}

OzSliceView *oz_pane_get_slice_view(OzPane *self, OzRole role) {
  return role == OZ_ROLE_TRUTH ? self->truth_view : self->slice_view;
}

void oz_pane_add_strip(OzPane *self, GtkWidget *strip) {
  gtk_box_append(self->strips, strip);
}
