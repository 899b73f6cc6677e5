/* Pictures come one at a time, each of the newest camera: quick drafts while things move, and a
 * fine one when they rest. */
#include "ui/viewer/oz-view-3d-private.h"

#define FINE_SAMPLES 4
#define DRAFT_MS 16 /* that a draft with smoother edges may take */
#define REST_MS 120

typedef struct {
  GArray *scene;
  OzCamera camera;
  int scale, samples;
  OzPicture3d *picture;
  double sample_ms;
} Painting;

static void painting_free(gpointer data) {
  Painting *painting = data;
  g_array_unref(painting->scene);
  g_clear_pointer(&painting->picture, oz_render_3d_free);
  g_free(painting);
}

static void paint_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Painting *painting = data;
  const gint64 start = g_get_monotonic_time();
  OzCamera camera = oz_camera_magnify(&painting->camera, painting->scale);
  painting->picture = oz_render_3d_new(painting->scene, &camera, painting->samples);
  painting->sample_ms = (g_get_monotonic_time() - start) / 1e3 / painting->samples;
}

/* No texture: GTK's software renderer converts those through floating point at every frame. */
cairo_surface_t *oz_view_3d_pixels_new(const OzPicture3d *picture) {
  const int *size = picture->camera.size;
  cairo_surface_t *pixels = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, size[0], size[1]);
  memcpy(cairo_image_surface_get_data(pixels), g_bytes_get_data(picture->pixels, NULL),
         g_bytes_get_size(picture->pixels));
  cairo_surface_mark_dirty(pixels);
  return pixels;
}

static void start(OzView3d *self, int samples);

static void refine_cb(gpointer data) {
  OzView3d *self = data;
  self->refine_timer = 0;
  start(self, FINE_SAMPLES);
}

static void painted_cb(gpointer owner, gpointer data, const GError *error) {
  OzView3d *self = owner;
  Painting *painting = data;
  g_clear_pointer(&self->picture, oz_render_3d_free);
  g_clear_pointer(&self->pixels, cairo_surface_destroy);
  self->picture = g_steal_pointer(&painting->picture);
  self->pixels = oz_view_3d_pixels_new(self->picture);
  self->shown_camera = painting->camera;
  self->sample_ms = painting->sample_ms;
  oz_view_3d_update_labels(self);
  gtk_widget_queue_draw(GTK_WIDGET(self));
  if (self->outdated)
    oz_view_3d_repaint(self);
  else if (painting->samples < FINE_SAMPLES)
    self->refine_timer = g_timeout_add_once(REST_MS, refine_cb, self);
}

static void start(OzView3d *self, int samples) {
  static const OzJobKind kind = {paint_worker, painted_cb, painting_free};
  Painting *painting = g_new0(Painting, 1);
  painting->scene = g_array_ref(self->scene);
  painting->camera = self->camera;
  painting->scale = gtk_widget_get_scale_factor(GTK_WIDGET(self));
  painting->samples = samples;
  self->outdated = FALSE;
  oz_job_start(&self->job, &kind, self, painting);
}

void oz_view_3d_drop_picture(OzView3d *self) {
  oz_job_cancel(&self->job);
  g_clear_handle_id(&self->refine_timer, g_source_remove);
  g_clear_pointer(&self->picture, oz_render_3d_free);
  g_clear_pointer(&self->pixels, cairo_surface_destroy);
  self->outdated = FALSE;
}

void oz_view_3d_repaint(OzView3d *self) {
  g_clear_handle_id(&self->refine_timer, g_source_remove);
  if (!oz_view_3d_has_actors(self) || !gtk_widget_get_mapped(GTK_WIDGET(self))) {
    oz_view_3d_drop_picture(self);
    gtk_widget_queue_draw(GTK_WIDGET(self));
    return;
  }
  int samples = FINE_SAMPLES;
  while (samples > 1 && (self->picture == NULL || samples * self->sample_ms > DRAFT_MS))
    samples /= 2;
  /* A slow, fine picture is not worth waiting for. */
  const Painting *running = self->job != NULL ? oz_job_get_data(self->job) : NULL;
  if (running != NULL && running->samples <= samples)
    self->outdated = TRUE;
  else
    start(self, samples);
}

const OzPicture3d *oz_view_3d_get_final_picture(OzView3d *self) {
  return self->job == NULL && self->refine_timer == 0 &&
                 oz_frame_results_is_up_to_date(self->results)
             ? self->picture
             : NULL;
}

gboolean oz_view_3d_is_drawn(OzView3d *self) {
  return !gtk_widget_get_mapped(GTK_WIDGET(self)) ||
         (self->job == NULL && oz_frame_results_is_up_to_date(self->results));
}

/* A video has no use for drafts. */
void oz_view_3d_turn(OzView3d *self, double degrees) {
  oz_view_3d_set_spinning(self, FALSE);
  oz_camera_rotate(&self->camera, degrees, 0);
  if (self->picture == NULL) {
    oz_view_3d_repaint(self);
    return;
  }
  g_clear_handle_id(&self->refine_timer, g_source_remove);
  start(self, FINE_SAMPLES);
}
