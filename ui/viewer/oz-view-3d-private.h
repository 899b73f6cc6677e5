/* What the 3D pane's files share. */
#pragma once

#include "ui/core/oz-frame-results.h"
#include "ui/core/oz-job.h"
#include "ui/viewer/oz-view-3d.h"

/* Under which its host holds it. */
#define OZ_VIEW_3D_KEY "view-3d"

struct _OzView3d {
  GtkWidget parent_instance;

  GtkLabel *title_label, *status_label;
  GtkLabel *left_letter, *right_letter, *top_letter, *bottom_letter;
  GtkWidget *synthetic_label, *buttons, *sides_button;
  GtkToggleButton *spin_button;

  OzState *state; /* the results keeps it */
  OzFrameResults *results;
  GArray *meshes, *scene;           /* NULL when there are none */
  gboolean is_aimed, aimed_by_user; /* the camera, since the layer came on view */

  OzCamera camera;       /* as wanted, in the interface's pixels */
  OzCamera shown_camera; /* the same for `picture` */
  OzPicture3d *picture;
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

  /* Editing. */
  OzFeatureHost *host; /* weak */
  OzView3dTool tool;
  gpointer tool_data;
  GArray *outline;                /* while the tool's is drawn */
  GArray *label_edit, *previewed; /* a preview and its meshes; either can be NULL */
  OzJob *previewing;
  gboolean is_aimed_at_preview;
};

/* After the meshes, their colours or the selection have changed. */
void oz_view_3d_set_scene(OzView3d *self);

void oz_view_3d_update_preview(OzView3d *self);
void oz_view_3d_extend_outline(OzView3d *self, double x, double y);
void oz_view_3d_end_outline(OzView3d *self);
void oz_view_3d_draw_outline(OzView3d *self, cairo_t *cr);

/* After the camera or the scene has changed. */
void oz_view_3d_repaint(OzView3d *self);
void oz_view_3d_drop_picture(OzView3d *self);
cairo_surface_t *oz_view_3d_pixels_new(const OzPicture3d *picture);

void oz_view_3d_fit(OzView3d *self);
void oz_view_3d_set_spinning(OzView3d *self, gboolean spinning);

void oz_view_3d_init_input(OzView3d *self);
void oz_view_3d_add_commands(OzView3d *self, OzFeatureHost *host);

void oz_view_3d_update_labels(OzView3d *self);
void oz_view_3d_draw_marks(OzView3d *self, cairo_t *cr);

static inline gboolean oz_view_3d_has_actors(OzView3d *self) {
  return self->scene != NULL && self->scene->len > 0;
}

static inline OzRole oz_view_3d_get_role(OzView3d *self) {
  return oz_frame_results_get_layer(self->results)->role;
}
