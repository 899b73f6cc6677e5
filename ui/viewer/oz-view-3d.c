#include "ui/viewer/oz-pane-labels.h"
#include "ui/viewer/oz-view-3d-private.h"

#define SPIN_DEGREES_PER_S 18
#define SPIN_INTERVAL_US 30000

/* Of the camera's radius: between these, the actors can change without the camera following. */
#define LEAST_REACH 0.5F
#define MOST_REACH 1.04F

G_DEFINE_FINAL_TYPE(OzView3d, oz_view_3d, GTK_TYPE_WIDGET)

/* The scene */

static GArray *mesh_worker(const OzFrameInput *input, GCancellable *cancellable, GError **error) {
  const OzMask *mask = oz_snapshot_get_mask(input->snapshot, error);
  return mask != NULL ? oz_mesh_set_new(mask, input->frame, input->previous, cancellable, error)
                      : NULL;
}

/* The camera stays put through edits and heartbeats, as long as it suits the actors. */
static void keep_in_sight(OzView3d *self) {
  OzCamera fitted = self->camera;
  if (self->aimed_by_user || !oz_scene_3d_fit(self->scene, &fitted))
    return;
  float reach = oz_length(fitted.centre - self->camera.centre) / 2 + fitted.radius;
  if (!self->is_aimed || reach > MOST_REACH * self->camera.radius ||
      fitted.radius < LEAST_REACH * self->camera.radius)
    self->camera = fitted;
  self->is_aimed = TRUE;
}

void oz_view_3d_set_scene(OzView3d *self) {
  g_clear_pointer(&self->scene, g_array_unref);
  if (self->meshes != NULL) {
    OzRole role = oz_view_3d_get_role(self);
    self->scene = oz_scene_3d_new(self->previewed != NULL ? self->previewed : self->meshes,
                                  oz_state_get_palette(self->state, role),
                                  oz_state_get_selected(self->state, role));
    keep_in_sight(self);
  } else {
    self->is_aimed = FALSE;
  }
  oz_view_3d_repaint(self);
}

static void results_changed_cb(gpointer data) {
  OzView3d *self = data;
  GArray *meshes = oz_frame_results_get_shown(self->results);
  if (meshes != self->meshes) {
    g_clear_pointer(&self->meshes, g_array_unref);
    self->meshes = meshes != NULL ? g_array_ref(meshes) : NULL;
    oz_view_3d_update_preview(self);
    oz_view_3d_set_scene(self);
  }
  oz_view_3d_update_labels(self);
}

void oz_view_3d_fit(OzView3d *self) {
  if (self->scene != NULL)
    oz_scene_3d_fit(self->scene, &self->camera);
  self->aimed_by_user = FALSE;
  oz_view_3d_repaint(self);
}

/* Spinning */

static gboolean spin_cb(GtkWidget *widget, GdkFrameClock *clock, gpointer unused) {
  OzView3d *self = OZ_VIEW_3D(widget);
  const gint64 now = gdk_frame_clock_get_frame_time(clock), elapsed = now - self->spun_at;
  if (elapsed < SPIN_INTERVAL_US)
    return G_SOURCE_CONTINUE;
  self->spun_at = now;
  if (!self->is_dragging && self->picture != NULL) {
    oz_camera_rotate(&self->camera, SPIN_DEGREES_PER_S * MIN(elapsed / 1e6, 0.2), 0);
    oz_view_3d_repaint(self);
  }
  return G_SOURCE_CONTINUE;
}

void oz_view_3d_set_spinning(OzView3d *self, gboolean spinning) {
  if (self->spin_tick != 0)
    gtk_widget_remove_tick_callback(GTK_WIDGET(self), self->spin_tick);
  self->spin_tick =
      spinning ? gtk_widget_add_tick_callback(GTK_WIDGET(self), spin_cb, NULL, NULL) : 0;
  gtk_toggle_button_set_active(self->spin_button, spinning);
}

static void spin_toggled_cb(OzView3d *self) {
  oz_view_3d_set_spinning(self, gtk_toggle_button_get_active(self->spin_button));
}

static void reset_camera(OzView3d *self) {
  self->camera = oz_camera_new(self->camera.size[0], self->camera.size[1]);
  self->aimed_by_user = FALSE;
}

static void spin_while_presenting(OzView3d *self) {
  oz_view_3d_set_spinning(self, oz_state_get_presenting(self->state) &&
                                    oz_state_get_case(self->state) != NULL &&
                                    adw_get_enable_animations(GTK_WIDGET(self)));
}

static void crosshair_moved_cb(OzView3d *self) {
  if (self->picture != NULL)
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void display_changed_cb(OzView3d *self) {
  oz_view_3d_update_labels(self);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* The widget */

/* Until the picture for a new size comes, the last one stays in the middle. */
static void draw(OzView3d *self, GtkSnapshot *snapshot, cairo_surface_t *pixels) {
  const int *size = self->shown_camera.size, *room = self->camera.size;
  const graphene_rect_t bounds = GRAPHENE_RECT_INIT(0, 0, size[0], size[1]);
  const int left = (room[0] - size[0]) / 2, top = (room[1] - size[1]) / 2;
  gtk_snapshot_save(snapshot);
  gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(left, top));
  cairo_t *cr = gtk_snapshot_append_cairo(snapshot, &bounds);
  const double scale = (double)size[0] / cairo_image_surface_get_width(pixels);
  cairo_save(cr);
  cairo_scale(cr, scale, scale);
  cairo_set_source_surface(cr, pixels, 0, 0);
  cairo_pattern_set_filter(cairo_get_source(cr), CAIRO_FILTER_BILINEAR);
  cairo_paint(cr);
  cairo_restore(cr);
  oz_view_3d_draw_marks(self, cr);
  oz_view_3d_draw_outline(self, cr);
  cairo_destroy(cr);
  gtk_snapshot_restore(snapshot);
}

static void oz_view_3d_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  OzView3d *self = OZ_VIEW_3D(widget);
  if (self->pixels != NULL)
    draw(self, snapshot, self->pixels);
  GTK_WIDGET_CLASS(oz_view_3d_parent_class)->snapshot(widget, snapshot);
}

void oz_view_3d_export(OzView3d *self, GtkSnapshot *snapshot, int scale) {
  GtkWidget *widget = GTK_WIDGET(self);
  if (self->picture != NULL && scale == 1) {
    draw(self, snapshot, self->pixels);
  } else if (self->picture != NULL) {
    OzCamera camera = oz_camera_magnify(&self->shown_camera, scale);
    g_autoptr(OzPicture3d) picture = oz_render_3d_new(self->scene, &camera, 2);
    cairo_surface_t *pixels = oz_view_3d_pixels_new(picture);
    draw(self, snapshot, pixels);
    cairo_surface_destroy(pixels);
  }
  /* A label that has changed since the last frame has no place yet. */
  oz_pane_labels_allocate(widget, gtk_widget_get_width(widget), gtk_widget_get_height(widget));
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    if (child != self->buttons)
      gtk_widget_snapshot_child(widget, child, snapshot);
}

/* A layout manager would keep the size from the widget. */
static void oz_view_3d_size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  OzView3d *self = OZ_VIEW_3D(widget);
  oz_pane_labels_allocate(widget, width, height);
  if (width == self->camera.size[0] && height == self->camera.size[1])
    return;
  self->camera.size[0] = MAX(width, 1);
  self->camera.size[1] = MAX(height, 1);
  oz_view_3d_repaint(self);
}

static void oz_view_3d_dispose(GObject *object) {
  OzView3d *self = OZ_VIEW_3D(object);
  oz_view_3d_drop_picture(self);
  if (self->host != NULL)
    g_object_set_data(G_OBJECT(self->host), OZ_VIEW_3D_KEY, NULL);
  g_clear_weak_pointer(&self->host);
  oz_job_cancel(&self->previewing);
  g_clear_pointer(&self->outline, g_array_unref);
  g_clear_pointer(&self->label_edit, g_array_unref);
  g_clear_pointer(&self->previewed, g_array_unref);
  g_clear_pointer(&self->results, oz_frame_results_free);
  g_clear_pointer(&self->scene, g_array_unref);
  g_clear_pointer(&self->meshes, g_array_unref);
  for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(self))) != NULL;)
    gtk_widget_unparent(child);
  G_OBJECT_CLASS(oz_view_3d_parent_class)->dispose(object);
}

static void oz_view_3d_class_init(OzView3dClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->dispose = oz_view_3d_dispose;
  widget_class->snapshot = oz_view_3d_snapshot;
  widget_class->size_allocate = oz_view_3d_size_allocate;
  /* Its labels look like those of its neighbours. */
  gtk_widget_class_set_css_name(widget_class, "sliceview");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/viewer/oz-view-3d.ui");
#define BIND(name) gtk_widget_class_bind_template_child(widget_class, OzView3d, name)
  BIND(title_label);
  BIND(status_label);
  BIND(left_letter);
  BIND(right_letter);
  BIND(top_letter);
  BIND(bottom_letter);
  BIND(synthetic_label);
  BIND(buttons);
  BIND(sides_button);
  BIND(spin_button);
#undef BIND
  gtk_widget_class_bind_template_callback(widget_class, spin_toggled_cb);
}

static void oz_view_3d_init(OzView3d *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  /* A language written from the right must not swap the patient's sides. */
  gtk_widget_set_direction(GTK_WIDGET(self->left_letter), GTK_TEXT_DIR_LTR);
  gtk_widget_set_direction(GTK_WIDGET(self->right_letter), GTK_TEXT_DIR_LTR);
  self->camera = oz_camera_new(1, 1);
  g_signal_connect(self, "notify::scale-factor", G_CALLBACK(oz_view_3d_repaint), NULL);
  g_signal_connect_after(self, "map", G_CALLBACK(oz_view_3d_repaint), NULL);
  oz_view_3d_init_input(self);
}

void oz_view_3d_attach(OzFeatureHost *host) {
  static const OzFrameResultsKind kind = {mesh_worker, results_changed_cb,
                                          .reads_comparison = FALSE};
  OzView3d *self = g_object_new(OZ_TYPE_VIEW_3D, NULL);
  self->state = oz_feature_host_get_state(host);
  self->results = oz_frame_results_new(&kind, GTK_WIDGET(self), self->state);
  g_set_weak_pointer(&self->host, host);
  g_object_set_data(G_OBJECT(host), OZ_VIEW_3D_KEY, self);
  g_signal_connect_after(self, "map", G_CALLBACK(oz_view_3d_update_preview), NULL);
  oz_state_connect_object(self->state, "notify::case", G_CALLBACK(reset_camera), self);
  oz_state_connect_object(self->state, "notify::case notify::presenting",
                          G_CALLBACK(spin_while_presenting), self);
  oz_state_connect_object(self->state, "notify::palette notify::selection",
                          G_CALLBACK(oz_view_3d_set_scene), self);
  oz_state_connect_object(self->state, "notify::palette notify::presenting",
                          G_CALLBACK(oz_view_3d_update_labels), self);
  oz_state_connect_object(self->state, "notify::crosshair", G_CALLBACK(crosshair_moved_cb), self);
  g_signal_connect_object(oz_state_get_display(self->state), "notify",
                          G_CALLBACK(display_changed_cb), self, G_CONNECT_SWAPPED);
  oz_view_3d_update_labels(self);
  oz_view_3d_add_commands(self, host);
  oz_feature_host_add_widget(host, OZ_PLACE_FOURTH_PANE, GTK_WIDGET(self));
}
