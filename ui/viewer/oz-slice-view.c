#include "ui/viewer/oz-slice-view-private.h"

#include "ui/core/oz-state-scans.h"
#include "ui/viewer/oz-pane-labels.h"

G_DEFINE_FINAL_TYPE(OzSliceView, oz_slice_view, GTK_TYPE_WIDGET)

static gboolean has_case(OzSliceView *self) {
  return self->state != NULL && oz_state_get_case(self->state) != NULL;
}

OzView oz_slice_view_get_view(OzSliceView *self) {
  OzView view = *oz_state_get_view(self->state, self->plane);
  view.size[0] = MAX(gtk_widget_get_width(GTK_WIDGET(self)), 1);
  view.size[1] = MAX(gtk_widget_get_height(GTK_WIDGET(self)), 1);
  return view;
}

/* What to draw */

OzTruthStyle oz_slice_view_truth_style(OzState *state) {
  OzTruthStyle chosen = oz_state_get_display(state)->truth_style;
  if (oz_state_get_layer(state, OZ_ROLE_TRUTH) == NULL)
    return OZ_TRUTH_HIDDEN;
  if (chosen == OZ_TRUTH_BESIDE && oz_state_get_layer(state, OZ_ROLE_MASK) == NULL)
    return OZ_TRUTH_OUTLINE;
  /* Until they are compared, nobody knows which labels ought to agree. */
  if (chosen == OZ_TRUTH_ERRORS && oz_state_get_comparison(state) == NULL)
    return OZ_TRUTH_OUTLINE;
  return chosen;
}

static OzOverlay overlay_for(OzSliceView *self, OzRole role) {
  const OzMaskLayer *layer = oz_state_get_layer(self->state, role);
  const OzComparison *comparison = oz_state_get_comparison(self->state);
  if (layer == NULL || !oz_state_get_display(self->state)->show_overlay)
    return (OzOverlay){0};
  return (OzOverlay){layer->on_image->labels[oz_state_get_frame(self->state)],
                     oz_state_get_palette(self->state, role),
                     comparison != NULL ? comparison->paired[role] : NULL};
}

OzOverlay oz_slice_view_leading_overlay(OzSliceView *self, OzRole *role) {
  gboolean only_truth = oz_state_get_layer(self->state, OZ_ROLE_MASK) == NULL &&
                        oz_slice_view_truth_style(self->state) != OZ_TRUTH_HIDDEN;
  *role = only_truth ? OZ_ROLE_TRUTH : self->role;
  return overlay_for(self, *role);
}

static OzScene compose(OzSliceView *self) {
  const OzDisplaySettings *display = oz_state_get_display(self->state);
  OzTruthStyle truth_style = oz_slice_view_truth_style(self->state);
  gboolean with_truth = truth_style == OZ_TRUTH_OUTLINE || truth_style == OZ_TRUTH_ERRORS;
  OzScene scene = {
      .image = oz_state_get_case(self->state)->image,
      .frame = oz_state_get_frame(self->state),
      .contrast = oz_state_get_contrast(self->state),
      .mask = overlay_for(self, self->role),
      .truth = with_truth ? overlay_for(self, OZ_ROLE_TRUTH) : (OzOverlay){0},
      .style = display->style,
      .error_map = truth_style == OZ_TRUTH_ERRORS,
      .opacity = display->opacity,
      .selected = oz_state_get_selected(self->state, self->role),
  };
  oz_state_complete_scene(self->state, &scene);
  return scene;
}

/* Drawing */

static OzView scaled_view(OzSliceView *self, int scale) {
  OzView view = oz_slice_view_get_view(self);
  view.size[0] *= scale;
  view.size[1] *= scale;
  return view;
}

/* GTK would blur the edges of labels if it scaled a picture, so it gets the final pixels. */
static cairo_surface_t *render_picture(OzSliceView *self, int scale, OzResliceCache *cache) {
  OzView view = scaled_view(self, scale);
  const OzScene scene = compose(self);
  cairo_surface_t *picture =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, view.size[0], view.size[1]);
  oz_scene_render(&scene, &view, scale, cache, (guint32 *)cairo_image_surface_get_data(picture));
  cairo_surface_mark_dirty(picture);
  cairo_surface_set_device_scale(picture, scale, scale);
  return picture;
}

/* No texture: GTK's software renderer converts those through floating point at every frame. */
static void draw(OzSliceView *self, GtkSnapshot *snapshot, cairo_surface_t *picture) {
  OzView view = oz_slice_view_get_view(self);
  cairo_t *cr =
      gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(0, 0, view.size[0], view.size[1]));
  cairo_set_source_surface(cr, picture, 0, 0);
  cairo_pattern_set_filter(cairo_get_source(cr), CAIRO_FILTER_NEAREST);
  cairo_paint(cr);
  oz_slice_view_draw_marks(self, &view, cr);
  oz_toolbox_draw(oz_state_get_toolbox(self->state), &view, cr);
  cairo_destroy(cr);
  GTK_WIDGET_CLASS(oz_slice_view_parent_class)->snapshot(GTK_WIDGET(self), snapshot);
}

static void invalidate_labels(OzSliceView *self) {
  g_clear_pointer(&self->picture, cairo_surface_destroy);
  g_clear_pointer(&self->anchors, g_array_unref);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void invalidate(OzSliceView *self) {
  g_clear_pointer(&self->cache, oz_reslice_cache_free);
  invalidate_labels(self);
}

static void oz_slice_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  OzSliceView *self = OZ_SLICE_VIEW(widget);
  if (!has_case(self))
    return;
  int scale = gtk_widget_get_scale_factor(widget);
  OzView view = scaled_view(self, scale);
  if (memcmp(view.size, self->pictured.size, sizeof view.size) != 0) {
    g_clear_pointer(&self->picture, cairo_surface_destroy);
    g_clear_pointer(&self->cache, oz_reslice_cache_free);
    oz_slice_view_fit_labels(self);
  }
  if (self->picture == NULL) {
    self->picture = render_picture(self, scale, self->cache);
    self->pictured = view;
  }
  draw(self, snapshot, self->picture);
}

void oz_slice_view_export(OzSliceView *self, GtkSnapshot *snapshot, int scale) {
  /* A label that has changed since the last frame, as they do while slices play, has no place yet.
   */
  GtkWidget *widget = GTK_WIDGET(self);
  oz_pane_labels_allocate(widget, gtk_widget_get_width(widget), gtk_widget_get_height(widget));
  cairo_surface_t *picture = render_picture(self, scale, NULL);
  draw(self, snapshot, picture);
  cairo_surface_destroy(picture);
}

/* Following the state */

/* Pans to a crosshair that has moved out of sight, unless it is being dragged here. */
static void follow_crosshair(OzSliceView *self) {
  OzView view = oz_slice_view_get_view(self);
  const OzVec3 crosshair = oz_state_get_crosshair(self->state);
  double before[2], now[2];
  oz_view_point_to_screen(&view, self->crosshair, before);
  oz_view_point_to_screen(&view, crosshair, now);
  gboolean moved = now[0] != before[0] || now[1] != before[1];
  self->crosshair = crosshair;
  gboolean dragged_here = oz_toolbox_is_pressed(oz_state_get_toolbox(self->state)) &&
                          oz_state_get_plane(self->state) == self->plane;
  if (!moved || dragged_here || self->role != OZ_ROLE_MASK)
    return;
  oz_view_show_point(&view, crosshair);
  oz_state_set_view(self->state, &view);
}

static void crosshair_moved_cb(OzSliceView *self) {
  if (!has_case(self))
    return;
  if (oz_state_get_view(self->state, self->plane)->slice != self->pictured.slice)
    invalidate(self);
  follow_crosshair(self);
  gtk_widget_queue_draw(GTK_WIDGET(self));
  oz_slice_view_report_pointer(self);
}

static void view_changed_cb(OzSliceView *self) {
  invalidate(self);
  if (has_case(self))
    oz_slice_view_report_pointer(self);
}

static void comparison_changed_cb(OzSliceView *self) {
  if (oz_state_get_display(self->state)->truth_style == OZ_TRUTH_ERRORS)
    invalidate(self);
}

static void labels_changed_cb(OzSliceView *self, const OzLabelChange *change) {
  if (!oz_view_crosses_box(oz_state_get_view(self->state, self->plane), &change->box))
    return;
  /* More changes are likely to follow, all over the same image. */
  if (self->cache == NULL)
    self->cache = oz_reslice_cache_new();
  const OzScene scene = compose(self);
  OzResliceLayer layers[OZ_SCENE_MAX_LAYERS];
  const guint count = oz_scene_list_layers(&scene, layers);
  oz_reslice_cache_update(self->cache, layers, count, &change->box);
  invalidate_labels(self);
}

void oz_slice_view_bind(OzSliceView *self, OzState *state, OzPlane plane, OzRole role) {
  self->state = g_object_ref(state);
  self->plane = plane;
  self->role = role;
  oz_state_connect_object(state,
                          "notify::case layers-changed structures-changed notify::palette "
                          "notify::selection notify::frame notify::contrast fusion-changed",
                          G_CALLBACK(invalidate), self);
  oz_state_connect_object(state, "notify::crosshair", G_CALLBACK(crosshair_moved_cb), self);
  oz_state_connect_object(state, "notify::view", G_CALLBACK(view_changed_cb), self);
  oz_state_connect_object(state, "notify::comparison", G_CALLBACK(comparison_changed_cb), self);
  oz_state_connect_object(state, "notify::presenting", G_CALLBACK(gtk_widget_queue_draw), self);
  g_signal_connect_object(state, "labels-changed", G_CALLBACK(labels_changed_cb), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(oz_state_get_display(state), "notify", G_CALLBACK(invalidate), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(oz_state_get_toolbox(state), "redraw", G_CALLBACK(gtk_widget_queue_draw),
                          self, G_CONNECT_SWAPPED);
  oz_slice_view_bind_labels(self);
}

/* The type */

static void oz_slice_view_size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  oz_pane_labels_allocate(widget, width, height);
}

static void oz_slice_view_dispose(GObject *object) {
  g_clear_handle_id(&OZ_SLICE_VIEW(object)->fitting, g_source_remove);
  for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(object))) != NULL;)
    gtk_widget_unparent(child);
  G_OBJECT_CLASS(oz_slice_view_parent_class)->dispose(object);
}

static void oz_slice_view_finalize(GObject *object) {
  OzSliceView *self = OZ_SLICE_VIEW(object);
  g_clear_object(&self->state);
  g_clear_pointer(&self->picture, cairo_surface_destroy);
  g_clear_pointer(&self->cache, oz_reslice_cache_free);
  g_clear_pointer(&self->anchors, g_array_unref);
  G_OBJECT_CLASS(oz_slice_view_parent_class)->finalize(object);
}

static void oz_slice_view_class_init(OzSliceViewClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->dispose = oz_slice_view_dispose;
  G_OBJECT_CLASS(klass)->finalize = oz_slice_view_finalize;
  widget_class->snapshot = oz_slice_view_snapshot;
  widget_class->size_allocate = oz_slice_view_size_allocate;
  gtk_widget_class_set_css_name(widget_class, "sliceview");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/viewer/oz-slice-view.ui");
#define BIND(name) gtk_widget_class_bind_template_child(widget_class, OzSliceView, name)
  BIND(left_letter);
  BIND(right_letter);
  BIND(top_letter);
  BIND(bottom_letter);
  BIND(plane_label);
  BIND(slice_label);
  BIND(position_label);
  BIND(contrast_label);
  BIND(zoom_label);
  BIND(thickness_label);
  BIND(synthetic_label);
#undef BIND
}

/* The pointer belongs to the picture, and a language written from the right must not swap the
 * patient's sides. */
static void pin(GtkWidget *widget) {
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
       child = gtk_widget_get_next_sibling(child)) {
    gtk_widget_set_direction(child, GTK_TEXT_DIR_LTR);
    gtk_widget_set_can_target(child, FALSE);
    pin(child);
  }
}

static void oz_slice_view_init(OzSliceView *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  pin(GTK_WIDGET(self));
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self), "crosshair");
  oz_slice_view_init_input(self);
}
