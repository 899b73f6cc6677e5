#include "ui/core/oz-state-private.h"

#include "ui/core/oz-job.h"

/* In millimetres: more than the rounding of arithmetic, and far less than any voxel. */
#define SAME_POINT 1e-8
#define MOST_SLIDES 200

OzState *oz_state_new(void) {
  OzState *self = g_object_new(OZ_TYPE_STATE, NULL);
  self->other = oz_state_new_other(self);
  return self;
}

OzDisplaySettings *oz_state_get_display(OzState *self) {
  return self->display;
}

OzToolbox *oz_state_get_toolbox(OzState *self) {
  return self->toolbox;
}

/* The case */

OzDocument *oz_state_get_document(OzState *self) {
  return self->document;
}

OzCase *oz_state_get_case(OzState *self) {
  return self->document != NULL ? oz_document_get_case(self->document) : NULL;
}

static void place_crosshair(OzState *self, OzVec3 point) {
  self->crosshair = point;
  oz_vec3_find_voxel(&self->views[0].grid, point, self->crosshair_voxel);
  for (OzView *view = self->views; view < self->views + OZ_N_PLANES; view++)
    oz_view_set_slice(view, oz_view_find_slice(view, point));
}

static void start_in_the_middle(OzState *self, const OzImage *image) {
  OzAxes axes = oz_grid_patient_axes(&image->grid);
  int middle[3];
  oz_axes_to_voxel(&axes, (int[]){axes.size[0] / 2, axes.size[1] / 2, axes.size[2] / 2}, middle);
  oz_state_reset_planes(self, image);
  self->plane = oz_view_acquired_plane(image);
  place_crosshair(self, oz_vec3_of_voxel(&image->grid, middle));
}

void oz_state_tell_of_case(OzState *self) {
  for (OzStateAspect aspect = OZ_STATE_LAYERS; aspect <= OZ_STATE_POINTER; aspect++)
    if (aspect != OZ_STATE_STRUCTURES)
      oz_state_mark(self, aspect);
  oz_state_tell(self, OZ_STATE_CASE);
}

void oz_state_set_document(OzState *self, OzDocument *document, OzContrast contrast) {
  if (!self->is_other && oz_state_has_prior(self)) {
    self->is_swapped = FALSE;
    oz_state_set_prior(self, NULL, contrast, NULL);
  }
  oz_toolbox_release(self->toolbox);
  /* Those who are told may still have to let go of its layers. */
  g_autoptr(OzDocument) former = self->document;
  self->document = document;
  const OzCase *open_case = oz_state_get_case(self);
  self->contrast = self->first_contrast = contrast;
  self->frame = 0;
  self->selected = 0;
  self->alone = self->has_pointer = FALSE;
  gtk_bitset_remove_all(self->hidden);
  if (open_case != NULL)
    start_in_the_middle(self, open_case->image);
  oz_state_tell_of_case(self);
  /* By now the editor has a listener, to tell of a journal that cannot be written. */
  if (document != NULL)
    oz_document_sync(document);
  if (former != NULL && (document != NULL || self->is_other))
    oz_job_discard(oz_document_free_to_case(g_steal_pointer(&former)),
                   (GDestroyNotify)oz_case_free);
}

OzMaskLayer *oz_state_get_layer(OzState *self, OzRole role) {
  return self->document != NULL ? oz_case_get_layer(oz_state_get_case(self), role) : NULL;
}

static void tell_of_layers(OzState *self) {
  oz_state_mark(self, OZ_STATE_COMPARISON);
  oz_state_mark(self, OZ_STATE_SELECTION);
  oz_state_tell(self, OZ_STATE_LAYERS);
}

static void change_layers(OzState *self, void (*change)(OzDocument *, OzMaskLayer *),
                          OzMaskLayer *layer) {
  oz_mask_layer_ref(layer);
  OzNames names = oz_state_take_names(self);
  change(self->document, layer);
  oz_state_apply_names(self, names);
  tell_of_layers(self);
  oz_job_discard(layer, (GDestroyNotify)oz_mask_layer_unref);
}

void oz_state_layers_changed(OzState *self) {
  oz_state_apply_names(self, oz_state_take_names(self));
  oz_document_sync(self->document);
  tell_of_layers(self);
}

void oz_state_add_layer(OzState *self, OzMaskLayer *layer) {
  change_layers(self, oz_document_add_layer, layer);
}

void oz_state_select_layer(OzState *self, OzMaskLayer *layer) {
  if (layer != oz_state_get_layer(self, layer->role))
    change_layers(self, oz_document_select_layer, layer);
}

void oz_state_remove_layer(OzState *self, OzMaskLayer *layer) {
  change_layers(self, oz_document_remove_layer, layer);
}

const OzComparison *oz_state_get_comparison(OzState *self) {
  return self->document != NULL ? oz_state_get_case(self)->comparison : NULL;
}

void oz_state_set_comparison(OzState *self, OzComparison *comparison) {
  oz_case_set_comparison(oz_state_get_case(self), comparison);
  oz_state_tell(self, OZ_STATE_COMPARISON);
}

/* The place */

OzVec3 oz_state_get_crosshair(OzState *self) {
  return self->crosshair;
}

/* A point beyond the centres of the outermost voxels is brought back to them. */
static OzVec3 keep_within(const OzGrid *grid, OzVec3 point) {
  const OzLocator locator = oz_locator_for(grid);
  double coordinates[3];
  for (int axis = 0; axis < 3; axis++)
    coordinates[axis] = fmin(fmax(oz_locate(&locator, axis, point), 0), grid->size[axis] - 1);
  return oz_vec3_of_coordinates(grid, coordinates);
}

void oz_state_set_crosshair(OzState *self, OzVec3 point) {
  point = keep_within(&self->views[0].grid, point);
  if (oz_vec3_distance(point, self->crosshair) < SAME_POINT)
    return;
  place_crosshair(self, point);
  oz_state_tell(self, OZ_STATE_CROSSHAIR);
}

void oz_state_step_crosshair(OzState *self, OzPlane plane, OzViewAxis axis, int steps) {
  const OzVec3 step = oz_view_get_step(&self->views[plane], axis);
  oz_state_set_crosshair(self, oz_vec3_add(self->crosshair, steps, step));
}

const int *oz_state_get_crosshair_voxel(OzState *self) {
  return self->crosshair_voxel;
}

void oz_state_set_crosshair_voxel(OzState *self, const int voxel[3]) {
  oz_state_set_crosshair(self, oz_vec3_of_voxel(&self->views[0].grid, voxel));
}

const int *oz_state_get_pointer(OzState *self) {
  return self->has_pointer ? self->pointer : NULL;
}

void oz_state_set_pointer(OzState *self, const int *voxel) {
  if (voxel == NULL ? !self->has_pointer
                    : self->has_pointer && memcmp(voxel, self->pointer, sizeof self->pointer) == 0)
    return;
  self->has_pointer = voxel != NULL;
  if (voxel != NULL)
    memcpy(self->pointer, voxel, sizeof self->pointer);
  oz_state_tell(self, OZ_STATE_POINTER);
}

const OzView *oz_state_get_view(OzState *self, OzPlane plane) {
  return &self->views[plane];
}

void oz_state_set_view(OzState *self, const OzView *view) {
  if (oz_view_copy_zoom_and_pan(&self->views[view->plane], view))
    oz_state_tell(self, OZ_STATE_VIEW);
}

void oz_state_set_slice(OzState *self, OzPlane plane, int slice) {
  const OzView *view = &self->views[plane];
  const int last = oz_view_count(view, OZ_VIEW_THROUGH) - 1;
  const OzVec3 step = oz_view_get_step(view, OZ_VIEW_THROUGH);
  OzVec3 point = self->crosshair;
  /* On its way to an oblique slice, the crosshair may have to slide along a side of the image. */
  for (int tries = 0, left = 1; tries < MOST_SLIDES && left != 0; tries++) {
    left = CLAMP(slice, 0, last) - oz_view_find_slice(view, point);
    point = keep_within(&view->grid, oz_vec3_add(point, left, step));
  }
  oz_state_set_crosshair(self, point);
}

OzPlane oz_state_get_plane(OzState *self) {
  return (int)self->display->layout < OZ_N_PLANES ? (OzPlane)self->display->layout : self->plane;
}

void oz_state_set_plane(OzState *self, OzPlane plane) {
  if (plane == self->plane)
    return;
  self->plane = plane;
  oz_state_tell(self, OZ_STATE_PLANE);
}

int oz_state_get_frame(OzState *self) {
  return self->frame;
}

void oz_state_set_frame(OzState *self, int frame) {
  frame = CLAMP(frame, 0, oz_state_get_case(self)->image->n_frames - 1);
  if (frame == self->frame)
    return;
  self->frame = frame;
  oz_state_tell(self, OZ_STATE_FRAME);
}

OzContrast oz_state_get_contrast(OzState *self) {
  return self->contrast;
}

void oz_state_set_contrast(OzState *self, OzContrast contrast) {
  self->contrast = contrast;
  oz_state_tell(self, OZ_STATE_CONTRAST);
}

void oz_state_reset_contrast(OzState *self) {
  oz_state_set_contrast(self, self->first_contrast);
}

gboolean oz_state_get_presenting(OzState *self) {
  return self->presenting;
}

void oz_state_set_presenting(OzState *self, gboolean presenting) {
  if (presenting == self->presenting)
    return;
  if (presenting)
    oz_state_set_hide_identity(self, TRUE);
  self->presenting = presenting;
  oz_state_set_presenting(self->other, presenting);
  oz_state_tell(self, OZ_STATE_PRESENTING);
}
