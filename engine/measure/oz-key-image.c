#include "engine/measure/oz-key-image.h"

#include <glib/gi18n-lib.h>

/* The sine between two planes that count as parallel. Over 500 mm they part by 0.05 mm. */
#define PARALLEL 1e-4
/* The cosine between two directions that look the same on a screen. */
#define SAME_DIRECTION 0.9999

OzPlaneAxes oz_plane_axes_of_view(const OzView *view) {
  const OzVec3 right = oz_vec3_unit(oz_view_get_step(view, OZ_VIEW_ACROSS));
  const OzVec3 down = oz_view_get_step(view, OZ_VIEW_DOWN);
  return (OzPlaneAxes){right, oz_vec3_unit(oz_vec3_add(down, -oz_vec3_dot(down, right), right))};
}

OzVec3 oz_plane_axes_get_normal(const OzPlaneAxes *axes) {
  return oz_vec3_unit(oz_vec3_cross(axes->right, axes->down));
}

gboolean oz_plane_axes_face(const OzPlaneAxes *axes, OzVec3 normal) {
  return oz_vec3_length(oz_vec3_cross(oz_plane_axes_get_normal(axes), normal)) < PARALLEL;
}

OzView oz_plane_axes_make_view(const OzPlaneAxes *axes, const OzImage *image, OzVec3 point,
                               int side) {
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    OzView view = oz_view_new(image, plane, side, side);
    const OzPlaneAxes own = oz_plane_axes_of_view(&view);
    if (oz_plane_axes_face(axes, oz_plane_axes_get_normal(&own)) &&
        oz_vec3_dot(own.right, axes->right) > SAME_DIRECTION &&
        oz_vec3_dot(own.down, axes->down) > SAME_DIRECTION) {
      oz_view_set_slice(&view, oz_view_find_slice(&view, point));
      return view;
    }
  }
  return oz_view_new_oblique(image, point, axes->right, axes->down, side, side);
}

char *oz_plane_axes_describe_view(const OzView *view) {
  g_autofree char *plane = oz_view_describe_plane(view);
  if (oz_view_get_grid_axis(view, OZ_VIEW_THROUGH) < 0)
    return g_steal_pointer(&plane);
  /* Translators: a plane, such as "Axial", and a slice's number. */
  return g_strdup_printf(_("%s, %d of %d"), plane, view->slice + 1,
                         oz_view_count(view, OZ_VIEW_THROUGH));
}

OzKeyImage oz_key_image_of_view(const OzView *view) {
  OzView square = *view;
  square.size[0] = square.size[1] = 2;
  return (OzKeyImage){.axes = oz_plane_axes_of_view(view),
                      .centre = oz_view_screen_to_point(&square, 1, 1),
                      .side_mm = 2 / oz_view_pixels_per_mm(&square),
                      .slab = view->slab};
}

void oz_key_image_frame_view(const OzKeyImage *self, OzView *view) {
  const double x = view->size[0] / 2.0, y = view->size[1] / 2.0;
  double centre[2];
  oz_view_point_to_screen(view, self->centre, centre);
  oz_view_pan(view, x - centre[0], y - centre[1]);
  oz_view_zoom_at(view, oz_key_image_of_view(view).side_mm / self->side_mm, x, y);
}

OzView oz_key_image_make_view(const OzKeyImage *self, const OzImage *image, int side) {
  OzView view = oz_plane_axes_make_view(&self->axes, image, self->centre, side);
  oz_key_image_frame_view(self, &view);
  view.slab = self->slab;
  return view;
}
