#include "engine/segment/trust/oz-assess.h"

#include "engine/labels/oz-label-stats.h"
#include "engine/models/oz-model-contents.h"
#include "engine/segment/oz-segmentation.h"
#include "engine/segment/trust/oz-agreement.h"
#include "engine/segment/trust/oz-calibration.h"
#include "engine/segment/trust/oz-organ-facts.h"
#include "engine/segment/trust/oz-plausibility.h"

/* Factors on the spacing along the model's axes. Patients differ by as much. */
static const double stretches[][3] = {{1.15, 1.05, 0.85}, {0.87, 0.93, 1.18}};

/* A network that has learnt where each organ lies draws them there in a mirrored patient too, but
 * badly. A mask whose organs agree and fit less than this is suspect, and the scan is taken to be
 * turned if turning it back makes them fit by so much better. */
#define SUSPECT_AGREEMENT 0.93
#define SUSPECT_FIT 0.7
#define BETTER_FIT_FACTOR 1.35
#define BETTER_FIT_STEP 0.12

#define FAR_SIDE_MM 60.0
#define LARGE_ML 200.0
#define WHOLE_BODY_MM 280.0

static const struct {
  gboolean reverses[2]; /* left and right; front and back */
  OzFlagReason reason;
} turns[] = {{{TRUE, FALSE}, OZ_REASON_MIRRORED},
             {{FALSE, TRUE}, OZ_REASON_BACK_TO_FRONT},
             {{TRUE, TRUE}, OZ_REASON_BACK_TO_FRONT}};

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

/* Small organs disagree in any scan, and so count for little. */
static double weigh_agreement(const OzAssessment *assessment, const OzMask *mask) {
  g_autofree guint64 *counts = oz_mask_count_labels(mask, 0);
  double sum = 0, weights = 0;
  for (guint i = 0; i < mask->structures->len; i++) {
    const OzStructure *structure = mask->structures->pdata[i];
    const double weight = sqrt((double)counts[structure->number]);
    if (weight > 0 && !oz_structure_is_lesion(structure)) {
      sum += weight * oz_assessment_find(assessment, 0, structure->number)->agreement;
      weights += weight;
    }
  }
  return weights > 0 ? sum / weights : 0;
}

/* Whether the largest organ that lies far to one side has its centre on the other side of the
 * body's. That tells also with a model of one organ, which has no others to compare it with. */
static gboolean has_changed_sides(const OzSegmentRequest *request, const OzMask *mask) {
  g_autoptr(GArray) all = oz_label_stats_measure(mask, mask, 0);
  const OzLabelStats *largest = NULL;
  double side = 0;
  for (guint i = 0; i < all->len; i++) {
    const OzLabelStats *stats = &g_array_index(all, OzLabelStats, i);
    const OzStructure *structure = oz_mask_find_structure(mask, stats->label);
    const OzOrganFacts *facts = structure != NULL ? oz_organ_facts_of_structure(structure) : NULL;
    if (facts != NULL && fabs(facts->centre.x) > FAR_SIDE_MM && stats->volume_ml > LARGE_ML &&
        (largest == NULL || stats->count > largest->count)) {
      largest = stats;
      side = copysign(1, facts->centre.x);
    }
  }
  /* A field that holds only a part of the body says nothing of its middle. */
  const OzAxes axes = oz_preprocess_axes(&mask->grid, request->model);
  if (largest == NULL || request->box != NULL || axes.size[0] * axes.spacing[0] < WHOLE_BODY_MM)
    return FALSE;
  const OzFieldOfView body =
      oz_preprocess_body_field(&mask->grid, request->channels[0]->voxels, request->model);
  const int across = axes.grid_axis[0];
  const double own = (double)largest->sum[across] / (double)largest->count;
  const double column = axes.stride[0] > 0 ? own : axes.size[0] - 1 - own;
  /* Columns run to the patient's left. */
  return side * (column - body.centre[0]) > 0;
}

/* An imported model has mostly learnt from mirror images too, and so shows a turn by where it puts
 * the organs. */
static gboolean find_turn(OzSegmentRequest request, const OzMask *mask,
                          const OzAssessment *assessment, OzDevices *devices, OzFlagReason *reason,
                          GCancellable *cancellable, GError **error) {
  if (request.model->graph != NULL && has_changed_sides(&request, mask))
    *reason = OZ_REASON_MIRRORED;
  const double own_fit = oz_plausibility_rate_volumes(mask);
  if (request.model->graph == NULL || !(own_fit < SUSPECT_FIT) ||
      weigh_agreement(assessment, mask) >= SUSPECT_AGREEMENT)
    return TRUE;
  request.options.progress = (OzProgress){0};
  double best_fit = fmax(BETTER_FIT_FACTOR * own_fit, own_fit + BETTER_FIT_STEP);
  for (size_t i = 0; i < G_N_ELEMENTS(turns); i++) {
    OzGrid grid = mask->grid;
    for (int row = 0; row < 2; row++)
      for (int column = 0; column < 4 && turns[i].reverses[row]; column++)
        grid.affine[row][column] *= -1;
    g_autoptr(OzMask) turned = run_on_grid(request, &grid, devices, cancellable, error);
    if (turned == NULL)
      return FALSE;
    const double fit = oz_plausibility_rate_volumes(turned);
    if (fit > best_fit) {
      best_fit = fit;
      *reason = turns[i].reason;
    }
  }
  return TRUE;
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
  g_autoptr(OzAssessment) assessment = oz_agreement_measure(mask, runs, error);
  g_ptr_array_set_size(runs, 0);
  OzFlagReason turn = OZ_REASON_NONE;
  if (assessment == NULL ||
      !find_turn(*request, mask, assessment, devices, &turn, cancellable, error))
    return NULL;
  oz_calibration_apply(assessment, mask);
  if (turn != OZ_REASON_NONE)
    oz_plausibility_flag_all(assessment, mask, turn);
  else
    oz_plausibility_flag(assessment, mask);
  return g_steal_pointer(&assessment);
}
