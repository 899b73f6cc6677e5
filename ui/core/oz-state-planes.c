/* How the planes lie, and how thick they are. */
#include "ui/core/oz-state-private.h"

#define FIRST_SLAB_MM 20
#define THINNEST_SLAB_MM 0.1
#define THICKEST_SLAB_MM 1000

static const OzImage *get_image(OzState *self) {
  return oz_state_get_case(self)->image;
}

static OzViewName name_own_plane(OzState *self, OzPlane plane) {
  return self->is_short_axis && plane == oz_view_acquired_plane(get_image(self))
             ? OZ_VIEW_SHORT_AXIS
             : OZ_VIEW_ANATOMICAL;
}

static void name_views(OzState *self) {
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    self->views[plane].name = self->planes.names[plane];
    if (self->planes.is_own[plane] && self->planes.names[plane] == OZ_VIEW_ANATOMICAL)
      self->views[plane].name = name_own_plane(self, plane);
  }
}

void oz_state_reset_planes(OzState *self, const OzImage *image) {
  self->planes = oz_planes_of_grid(image);
  self->slab = (OzViewSlab){OZ_SLAB_NONE, FIRST_SLAB_MM};
  self->is_short_axis = FALSE;
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++)
    self->views[plane] = oz_view_new(image, plane, 1, 1);
}

OzView oz_state_get_grid_view(OzState *self, OzPlane plane) {
  OzView view = oz_view_new(get_image(self), plane, 1, 1);
  view.name = name_own_plane(self, plane);
  oz_view_set_slice(&view, oz_view_find_slice(&view, self->crosshair));
  return view;
}

const OzPlanes *oz_state_get_planes(OzState *self) {
  return &self->planes;
}

void oz_state_set_planes(OzState *self, const OzPlanes *planes) {
  g_return_if_fail(oz_planes_are_usable(planes));
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    const gboolean is_rotated = planes->kind == OZ_PLANES_ROTATED;
    /* The pane in which the crosshair is rotated stands still. */
    if (is_rotated && planes->is_own[plane] == self->planes.is_own[plane] &&
        oz_vec3_distance(planes->normals[plane], self->planes.normals[plane]) == 0)
      continue;
    OzView view = oz_planes_make_view(planes, get_image(self), plane, self->crosshair, 1, 1);
    view.slab = self->slab;
    if (is_rotated)
      oz_view_follow(&view, &self->views[plane], self->crosshair);
    self->views[plane] = view;
  }
  self->planes = *planes;
  name_views(self);
  oz_state_mark(self, OZ_STATE_CROSSHAIR);
  oz_state_mark(self, OZ_STATE_VIEW);
  oz_state_tell(self, OZ_STATE_PLANES);
}

gboolean oz_state_get_short_axis(OzState *self) {
  return self->is_short_axis;
}

void oz_state_set_short_axis(OzState *self, gboolean is_short_axis) {
  if (is_short_axis == self->is_short_axis)
    return;
  self->is_short_axis = is_short_axis;
  name_views(self);
  oz_state_tell(self, OZ_STATE_PLANES);
}

OzViewSlab oz_state_get_slab(OzState *self) {
  return self->slab;
}

void oz_state_set_slab(OzState *self, OzViewSlab slab) {
  self->slab = (OzViewSlab){slab.mode, fmin(fmax(slab.mm, THINNEST_SLAB_MM), THICKEST_SLAB_MM)};
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++)
    self->views[plane].slab = self->slab;
  oz_state_mark(self, OZ_STATE_VIEW);
  oz_state_tell(self, OZ_STATE_SLAB);
}
