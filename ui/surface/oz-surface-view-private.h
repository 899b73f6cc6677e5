#pragma once

#include "measure/oz-follower.h"
#include "oz-job.h"
#include "surface/oz-surface-view.h"

struct _OzSurfaceView {
  GtkWidget parent_instance;

  GtkLabel *title_label, *status_label;
  GtkLabel *left_letter, *right_letter, *top_letter, *bottom_letter;
  GtkWidget *synthetic_label, *buttons, *sides_button;
  GtkToggleButton *spin_button;

  OzState *state; /* the follower keeps it */
  OzFollower *follower;
  GArray *shells, *stage;           /* NULL when there are none */
  gboolean is_aimed, aimed_by_user; /* the camera, since the layer came on view */

  OzCamera camera;       /* as wanted, in the interface's pixels */
  OzCamera shown_camera; /* the same for `picture` */
  OzPicture *picture;
  cairo_surface_t *pixels;
  OzJob *job;
  gboolean outdated;  /* the job in progress will not show the latest */
  double sample_ms;   /* how long `picture` took for each of its samples */
  guint refine_timer; /* runs while `picture` is a draft of what is wanted */

  guint spin_tick; /* 0 unless spinning */
  gint64 spun_at;

  /* Input. */
  double pointer[2], dragged[2];
  gboolean is_dragging, has_dragged, yields_keys;
  guint16 selected_before_click;
};

/* After the camera or the stage has changed. */
void oz_surface_view_repaint(OzSurfaceView *self);
void oz_surface_view_drop_picture(OzSurfaceView *self);
cairo_surface_t *oz_surface_pixels_new(const OzPicture *picture);

void oz_surface_view_fit(OzSurfaceView *self);
void oz_surface_view_set_spinning(OzSurfaceView *self, gboolean spinning);

void oz_surface_view_init_input(OzSurfaceView *self);
void oz_surface_view_add_commands(OzSurfaceView *self, OzWindow *window);

void oz_surface_view_update_labels(OzSurfaceView *self);
void oz_surface_view_draw_marks(OzSurfaceView *self, cairo_t *cr);

static inline gboolean oz_surface_view_has_bodies(OzSurfaceView *self) {
  return self->stage != NULL && self->stage->len > 0;
}

static inline OzRole oz_surface_view_get_role(OzSurfaceView *self) {
  return oz_follower_get_layer(self->follower)->role;
}
