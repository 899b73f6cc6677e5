#include "ui/compare/oz-error-strip.h"

#include <glib/gi18n.h>
#include <math.h>

#include "engine/render/oz-reslice.h"
#include "engine/report/oz-draw.h"

#define WIDTH 30

struct _OzErrorStrip {
  GtkWidget parent_instance;
  OzState *state;
  OzSliceErrors *errors;
  OzPlane plane;
  GskRenderNode *bars; /* kept until the counts or the size change */
};

G_DEFINE_FINAL_TYPE(OzErrorStrip, oz_error_strip, GTK_TYPE_WIDGET)

static const OzView *get_view(OzErrorStrip *self) {
  return oz_state_get_view(self->state, self->plane);
}

/* Errors are counted in the grid's own slices. */
static gboolean is_resliced(OzErrorStrip *self) {
  return oz_view_get_grid_axis(get_view(self), OZ_VIEW_THROUGH) < 0;
}

static int last_slice(OzErrorStrip *self) {
  return oz_view_count(get_view(self), OZ_VIEW_THROUGH) - 1;
}

static const guint32 *get_counts(OzErrorStrip *self, int slice) {
  const int axis = oz_view_get_grid_axis(get_view(self), OZ_VIEW_THROUGH);
  const int index = oz_view_slice_to_index(get_view(self), slice);
  return oz_slice_errors_get_profile(self->errors)->counts[axis][index];
}

static double sum(const guint32 counts[OZ_N_ERROR_KINDS]) {
  return (double)counts[OZ_ERROR_CLASS_MISSED] + counts[OZ_ERROR_CLASS_EXTRA] +
         counts[OZ_ERROR_CLASS_CONFUSED];
}

static int slice_at(OzErrorStrip *self, double y) {
  const double up = 1 - y / MAX(gtk_widget_get_height(GTK_WIDGET(self)), 1);
  return (int)lround(CLAMP(up, 0, 1) * last_slice(self));
}

/* Several slices can share a row of pixels, and the worst of them stands for it. */
static int worst_in_row(OzErrorStrip *self, int y) {
  int worst = slice_at(self, y + 0.5);
  for (int slice = slice_at(self, y + 1) + 1; slice <= slice_at(self, y); slice++)
    if (sum(get_counts(self, slice)) > sum(get_counts(self, worst)))
      worst = slice;
  return worst;
}

static GskRenderNode *draw_bars(OzErrorStrip *self, int width, int height) {
  double longest = 1;
  for (int slice = 0; slice <= last_slice(self); slice++)
    longest = fmax(longest, sum(get_counts(self, slice)));

  GskRenderNode *node = gsk_cairo_node_new(&GRAPHENE_RECT_INIT(0, 0, width, height));
  cairo_t *cr = gsk_cairo_node_get_draw_context(node);
  cairo_set_source_rgba(cr, 1, 1, 1, 0.08);
  cairo_paint(cr);
  for (OzErrorClass kind = 0; kind < OZ_N_ERROR_KINDS; kind++) {
    for (int y = 0; y < height; y++) {
      const guint32 *counts = get_counts(self, worst_in_row(self, y));
      /* Even one wrong voxel shows. */
      const double scale = fmax(width / longest, 1 / fmax(sum(counts), 1));
      double before = 0;
      for (OzErrorClass other = 0; other < kind; other++)
        before += counts[other];
      cairo_rectangle(cr, before * scale, y, counts[kind] * scale, 1);
    }
    oz_draw_set_color(cr,
                      oz_slice_errors_is_of_unsure(self->errors) ? OZ_SCENE_UNSURE_COLOR
                                                                 : oz_reslice_error_color(kind),
                      1);
    cairo_fill(cr);
  }
  cairo_destroy(cr);
  return node;
}

/* From the bottom up, in place of the bars. */
static void explain(GtkWidget *widget, GtkSnapshot *snapshot, int width, int height) {
  g_autoptr(PangoLayout) text = gtk_widget_create_pango_layout(widget, _("No plot when resliced"));
  int text_height;
  pango_layout_set_width(text, height * PANGO_SCALE);
  pango_layout_set_ellipsize(text, PANGO_ELLIPSIZE_END);
  pango_layout_set_alignment(text, PANGO_ALIGN_CENTER);
  pango_layout_get_pixel_size(text, NULL, &text_height);
  gtk_snapshot_save(snapshot);
  gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT((width - text_height) / 2.0F, height));
  gtk_snapshot_rotate(snapshot, -90);
  gtk_snapshot_append_layout(snapshot, text, &(GdkRGBA){1, 1, 1, 0.6F});
  gtk_snapshot_restore(snapshot);
}

static void oz_error_strip_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  OzErrorStrip *self = OZ_ERROR_STRIP(widget);
  const int width = gtk_widget_get_width(widget), height = gtk_widget_get_height(widget);
  if (is_resliced(self)) {
    explain(widget, snapshot, width, height);
    return;
  }
  if (self->bars == NULL)
    self->bars = draw_bars(self, width, height);
  gtk_snapshot_append_node(snapshot, self->bars);
  const double up = (double)get_view(self)->slice / MAX(last_slice(self), 1);
  gtk_snapshot_append_color(snapshot, &(GdkRGBA){1, 1, 1, 1},
                            &GRAPHENE_RECT_INIT(0, round((1 - up) * (height - 1)), width, 1));
}

static void oz_error_strip_size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  g_clear_pointer(&OZ_ERROR_STRIP(widget)->bars, gsk_render_node_unref);
}

static gboolean oz_error_strip_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard,
                                             GtkTooltip *tooltip) {
  OzErrorStrip *self = OZ_ERROR_STRIP(widget);
  if (is_resliced(self)) {
    gtk_tooltip_set_text(
        tooltip, _("Errors are plotted for the scan’s own slices. Shift+R returns to them."));
    return TRUE;
  }
  const int slice = worst_in_row(self, y);
  const guint32 *counts = get_counts(self, slice);
  const double area = oz_view_get_cell_area(get_view(self));
  if (oz_slice_errors_is_of_unsure(self->errors)) {
    g_autofree char *text =
        g_strdup_printf(_("Slice %d\nThe model is unsure of %.0f mm²\n"
                          "N goes to the next least certain slice, and 7 shows where"),
                        slice + 1, area * sum(counts));
    gtk_tooltip_set_text(tooltip, text);
    return TRUE;
  }
  g_autofree char *text =
      g_strdup_printf(_("Slice %d\nMissed: %.0f mm²\nExtra: %.0f mm²\nWrong structure: %.0f mm²\n"
                        "N goes to the next worst slice"),
                      slice + 1, area * counts[OZ_ERROR_CLASS_MISSED],
                      area * counts[OZ_ERROR_CLASS_EXTRA], area * counts[OZ_ERROR_CLASS_CONFUSED]);
  gtk_tooltip_set_text(tooltip, text);
  return TRUE;
}

static void dragged_cb(OzErrorStrip *self, double x, double y, GtkGestureDrag *drag) {
  double start, offset = 0;
  gtk_gesture_drag_get_start_point(drag, NULL, &start);
  gtk_gesture_drag_get_offset(drag, NULL, &offset);
  if (oz_slice_errors_get_profile(self->errors) != NULL && !is_resliced(self))
    oz_state_set_slice(self->state, self->plane, worst_in_row(self, (int)(start + offset)));
}

static void planes_changed_cb(OzErrorStrip *self) {
  g_clear_pointer(&self->bars, gsk_render_node_unref);
}

static void errors_changed_cb(OzErrorStrip *self) {
  /* An audience is not to see the errors before the truth. */
  const gboolean is_wanted = !oz_state_get_presenting(self->state) ||
                             oz_state_get_display(self->state)->truth_style != OZ_TRUTH_HIDDEN;
  g_clear_pointer(&self->bars, gsk_render_node_unref);
  gtk_widget_set_visible(GTK_WIDGET(self),
                         is_wanted && oz_slice_errors_get_profile(self->errors) != NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 oz_slice_errors_is_of_unsure(self->errors)
                                     ? _("Uncertainty in each slice")
                                     : _("Error in each slice"),
                                 -1);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void oz_error_strip_finalize(GObject *object) {
  OzErrorStrip *self = OZ_ERROR_STRIP(object);
  g_clear_pointer(&self->bars, gsk_render_node_unref);
  g_object_unref(self->errors);
  g_object_unref(self->state);
  G_OBJECT_CLASS(oz_error_strip_parent_class)->finalize(object);
}

static void oz_error_strip_class_init(OzErrorStripClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->finalize = oz_error_strip_finalize;
  widget_class->snapshot = oz_error_strip_snapshot;
  widget_class->size_allocate = oz_error_strip_size_allocate;
  widget_class->query_tooltip = oz_error_strip_query_tooltip;
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void oz_error_strip_init(OzErrorStrip *self) {
  GtkGesture *drag = gtk_gesture_drag_new();
  g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(dragged_cb), self);
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(dragged_cb), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Error in each slice"), -1);
}

GtkWidget *oz_error_strip_new(OzState *state, OzSliceErrors *errors, OzPlane plane) {
  OzErrorStrip *self = g_object_new(OZ_TYPE_ERROR_STRIP, "width-request", WIDTH, "has-tooltip",
                                    TRUE, "visible", FALSE, NULL);
  self->state = g_object_ref(state);
  self->errors = g_object_ref(errors);
  self->plane = plane;
  g_signal_connect_object(errors, "notify::profile", G_CALLBACK(errors_changed_cb), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(oz_state_get_display(state), "notify::truth-style",
                          G_CALLBACK(errors_changed_cb), self, G_CONNECT_SWAPPED);
  oz_state_connect_object(state, "notify::presenting", G_CALLBACK(errors_changed_cb), self);
  oz_state_connect_object(state, "notify::planes", G_CALLBACK(planes_changed_cb), self);
  oz_state_connect_object(state, "notify::crosshair", G_CALLBACK(gtk_widget_queue_draw), self);
  return GTK_WIDGET(self);
}
