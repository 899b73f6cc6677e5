#include "engine/segment/trust/oz-assess.h"

#include "engine/models/oz-model-contents.h"
#include "engine/segment/oz-segmentation.h"
#include "engine/segment/trust/oz-agreement.h"
#include "engine/segment/trust/oz-calibration.h"

/* Factors on the spacing along the model's axes. Patients differ by as much. */
static const double stretches[][3] = {{1.15, 1.05, 0.85}, {0.87, 0.93, 1.18}};

static OzGrid stretch_grid(const OzGrid *grid, const OzModel *model, const double factors[3]) {
  const OzAxes axes = oz_preprocess_axes(grid, model);
  double spacing[3];
  for (int axis = 0; axis < 3; axis++)
    spacing[axis] = axes.spacing[axis] * factors[axis];
  /* Such a model finds its planes by the coarsest axis, which must stay the same. */
  if (model->preprocessing.acquired_planes && axes.size[2] > 1)
    spacing[2] = fmax(spacing[2], 1.02 * fmax(spacing[0], spacing[1]));
  OzGrid stretched = *grid;
  for (int axis = 0; axis < 3; axis++)
    for (int row = 0; row < 3; row++)
      stretched.affine[row][axes.grid_axis[axis]] *= spacing[axis] / axes.spacing[axis];
  return stretched;
}

/* The very voxels of the image, on another grid of its size. */
static OzImage *place_image(const OzImage *image, const OzGrid *grid) {
  OzImage *placed = oz_image_new_from_bytes(grid, image->n_frames, image->voxels.type,
                                            g_bytes_ref(image->storage));
  placed->voxels = image->voxels;
  placed->min = image->min;
  placed->max = image->max;
  placed->padding = image->padding;
  placed->modality = g_strdup(image->modality);
  return placed;
}

static OzMask *run_on_grid(OzSegmentRequest request, const OzGrid *grid, OzDevices *devices,
                           GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) owner = g_ptr_array_new_with_free_func((GDestroyNotify)oz_image_unref);
  for (int i = 0; i < oz_channels_count(request.channels); i++) {
    g_ptr_array_add(owner, place_image(request.channels[i], grid));
    request.channels[i] = owner->pdata[i];
  }
  /* With all of its folds and mirror images, an nnU-Net model would take three times its minutes.
   */
  request.options.no_mirroring = TRUE;
  request.options.folds = 1;
  return oz_segmentation_run(&request, devices, cancellable, error);
}

OzAssessment *oz_assess(const OzSegmentRequest *request, const OzMask *mask, OzDevices *devices,
                        GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)oz_mask_unref);
  const size_t n_runs = G_N_ELEMENTS(stretches);
  for (size_t i = 0; i < n_runs; i++) {
    OzProgressPart part = {request->options.progress, (double)i / n_runs, 1.0 / n_runs};
    OzSegmentRequest again = *request;
    again.options.progress = oz_progress_of_part(&part);
    const OzGrid grid = stretch_grid(&request->channels[0]->grid, request->model, stretches[i]);
    OzMask *run = run_on_grid(again, &grid, devices, cancellable, error);
    if (run == NULL)
      return NULL;
    g_ptr_array_add(runs, run);
  }
  OzAssessment *assessment = oz_agreement_measure(mask, runs, error);
  if (assessment != NULL)
    oz_calibration_apply(assessment, mask);
  return assessment;
}
