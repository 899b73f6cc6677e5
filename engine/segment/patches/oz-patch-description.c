#include "engine/segment/patches/oz-patch-description.h"

#include "engine/segment/patches/oz-argmax.h"
#include "engine/segment/patches/oz-patch-input.h"
#include "engine/segment/patches/oz-spline.h"

gboolean oz_patch_description_init(OzPatchDescription *self, const OzFrameJob *job,
                                   const OzBox *subject, const OzSlidingWindow *layout,
                                   GError **error) {
  const OzPlans *plans = job->model->plans;
  const OzEnsemble *ensemble = job->model->ensemble;
  if (oz_intensity_needs_holes(plans) &&
      (self->holes = oz_intensity_find_holes(job->grid, &job->channels, subject, error)) == NULL)
    return FALSE;
  for (int i = 0; i < job->channels.count; i++) {
    const OzIntensity scale = job->patches.intensities[i];
    const gboolean is_masked = plans->channels[i].normalisation == OZ_NORMALISE_MASKED_Z_SCORE;
    self->channels[i] = (OzPatchChannel){.voxels = job->channels.voxels[i],
                                         .holes = is_masked ? self->holes : NULL,
                                         .low = scale.low,
                                         .high = scale.high,
                                         .offset = scale.offset,
                                         .divisor = scale.divisor};
  }
  self->class_labels = oz_argmax_list_labels(job->model);
  OzPatchScan *scan = &self->scan;
  *scan = (OzPatchScan){.n_voxels = oz_grid_count(job->grid),
                        .axes = layout->scan,
                        .n_channels = job->channels.count,
                        .channels = self->channels,
                        .sweep = layout->sweep[0],
                        .n_graphs = job->patches.n_folds,
                        .n_mirrors = 1 << __builtin_popcount(job->patches.mirror_axes),
                        .classes = ensemble->classes,
                        .padded_classes = ensemble->padded_classes,
                        .classifier = ensemble->weight,
                        .bias = ensemble->bias +
                                (size_t)(job->patches.n_folds - 1) * ensemble->padded_classes,
                        .has_regions = plans->n_regions > 0,
                        .class_labels = self->class_labels,
                        .labels = job->labels};
  scan->is_thick = oz_patch_input_choose_filters(plans, layout, scan->order, scan->filters);
  for (int axis = 0; axis < 3; axis++) {
    scan->n_windows[axis] = layout->windows[axis].count;
    scan->starts[axis] = layout->windows[axis].starts;
    scan->weights[axis] = layout->windows[axis].weights;
    scan->back[axis] = oz_argmax_choose_filter(plans, layout, axis);
  }
  return TRUE;
}

void oz_patch_description_clear(OzPatchDescription *self) {
  for (int axis = 0; axis < 3; axis++) {
    oz_filter_clear(&self->scan.filters[axis]);
    oz_filter_clear(&self->scan.back[axis]);
  }
  g_clear_pointer(&self->holes, g_free);
  g_clear_pointer(&self->class_labels, g_free);
}
