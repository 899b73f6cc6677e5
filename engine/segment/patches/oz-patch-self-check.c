/* A patch takes the CPU seconds, so it runs only one. Once the GPU's network agrees with that, a
 * trial scan goes through it twice: resampled, blended and labelled by the host, and by the GPU. */
#include "engine/segment/patches/oz-patch-self-check.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/models/oz-model-contents.h"
#include "engine/segment/oz-self-check.h"
#include "engine/segment/patches/oz-patch-description.h"
#include "engine/segment/patches/oz-patch-inference.h"
#include "engine/segment/patches/oz-patch-input.h"
#include "engine/segment/patches/oz-zoom.h"

/* The scan's voxels over the model's, so that it must be resampled. */
#define COARSENESS 1.6

/* Two patches along the longest side of one, and less than one across. */
static OzGrid make_grid(const OzPlans *plans) {
  int longest = 0;
  for (int axis = 1; axis < 3; axis++)
    longest = plans->patch[axis] > plans->patch[longest] ? axis : longest;
  OzGrid grid = {0};
  for (int axis = 0; axis < 3; axis++) {
    const int along = plans->patient_axis[axis];
    const double coarseness = plans->spacing[axis] > 0 ? COARSENESS : 1;
    const double length = plans->patch[axis] * (axis == longest ? 1.3 : 0.9);
    grid.size[along] = (int)fmax(length / coarseness, 1);
    grid.affine[along][along] = plans->spacing[axis] > 0 ? plans->spacing[axis] * coarseness : 5;
  }
  return grid;
}

/* Without room for the trial scan the host would blend it again, and so check nothing. */
static gboolean refuse_patch(OzPatchRunner *runner, const OzPatch *patch, OzPatchOutput *output,
                             GError **error) {
  return oz_fail(error, OZ_ERROR_NO_MEMORY, _("The GPU is out of memory"));
}

/* Wrong peaks would let tissue pass for air. */
static gboolean check_peaks(const OzModelRunner *runner, const OzFrameJob *job, GError **error) {
  const OzBox all = oz_box_of_grid(job->grid);
  g_autoptr(OzSlidingWindow) layout = oz_sliding_window_new(job->grid, &all, job->model, error);
  g_auto(OzPatchInput) source = {0};
  g_auto(OzPatchDescription) description = {0};
  if (layout == NULL || !oz_patch_input_init(&source, job, &all, layout, error) ||
      !oz_patch_description_init(&description, job, &all, layout, error))
    return FALSE;
  const OzWindows *windows = layout->windows;
  const int n_channels = job->channels.count, *patch = job->model->plans->patch;
  const int count = windows[0].count * windows[1].count * windows[2].count * n_channels;
  g_autofree float *actual = g_new0(float, count), *expected = g_new0(float, count);
  const gboolean found =
      runner->backend->start_patches(runner->patches, &description.scan, error) &&
      runner->backend->find_peaks(runner->patches, actual, error);
  runner->backend->trim_patches(runner->patches);
  for (int i = 0; i < count; i++) {
    int first[3], end[3];
    for (int axis = 2, rest = i / n_channels; axis >= 0; rest /= windows[axis--].count) {
      const int start = windows[axis].starts[rest % windows[axis].count];
      first[axis] = MAX(start, 0);
      end[axis] = MIN(start + patch[axis], source.size[axis]);
    }
    const float *values = source.values[i % n_channels];
    expected[i] = -INFINITY;
    for (int z = first[0]; z < end[0]; z++)
      for (int y = first[1]; y < end[1]; y++)
        for (int x = first[2]; x < end[2]; x++)
          expected[i] =
              MAX(expected[i],
                  values[z * source.stride[0] + y * source.stride[1] + x * source.stride[2]]);
  }
  return found &&
         (oz_self_check_agree(actual, expected, count, 0.002) || oz_self_check_fail(error));
}

static gboolean check_scan(const OzModelRunner *runner, const OzModel *model, OzProgress progress,
                           GError **error) {
  /* A trained classifier finds only background in a pattern, so a random one takes its place. */
  OzEnsemble ensemble = *model->ensemble;
  const int n_folds = MIN(ensemble.n_folds, 2);
  const size_t n_weights = (size_t)n_folds * ensemble.features * ensemble.padded_classes;
  g_autofree float *weight = ensemble.weight = g_new(float, n_weights);
  g_autofree float *bias = ensemble.bias = g_new(float, (size_t)n_folds *ensemble.padded_classes);
  g_autoptr(GRand) rand = g_rand_new_with_seed(1);
  for (size_t i = 0; i < n_weights; i++)
    weight[i] = (float)g_rand_double_range(rand, -1, 1);
  for (int i = 0; i < n_folds * ensemble.padded_classes; i++)
    bias[i] = (float)g_rand_double_range(rand, -0.1, 0.1);
  OzModel trial = *model;
  trial.ensemble = &ensemble;

  const OzGrid grid = make_grid(model->plans);
  const size_t count = oz_grid_count(&grid), n_channels = model->plans->n_channels;
  g_autofree float *values = oz_try_alloc(n_channels * count, sizeof *values, error);
  g_autofree guint16 *labels =
      values != NULL ? oz_try_alloc(2 * count, sizeof *labels, error) : NULL;
  if (labels == NULL)
    return FALSE;
  oz_self_check_fill(values, (int[]){grid.size[2] * (int)n_channels, grid.size[1], grid.size[0]},
                     0.3, -200, 300);
  const guint mirrors = model->plans->mirror_axes;
  OzFrameJob job = {
      .model = &trial,
      .grid = &grid,
      .channels.count = (int)n_channels,
      .patches = {.n_folds = n_folds, .mirror_axes = mirrors & -mirrors, .saves_memory = TRUE},
      .labels = labels,
      .progress = progress};
  for (size_t i = 0; i < n_channels; i++) {
    job.channels.voxels[i] = (OzVoxels){values + i * count, OZ_FLOAT32, .slope = 1};
    job.patches.intensities[i] = (OzIntensity){-180, 140, 10, 100};
  }
  OzBackend through_host = *runner->backend, on_device = *runner->backend;
  through_host.start_patches = NULL;
  on_device.run_patch = refuse_patch;
  if (!oz_patch_inference_frame(&through_host, runner->patches, &job, error))
    return FALSE;
  job.labels = labels + count;
  if (!oz_patch_inference_frame(&on_device, runner->patches, &job, error))
    return FALSE;
  double differing = 0;
  for (size_t i = 0; i < count; i++)
    differing += labels[i] != job.labels[i];
  if (differing > OZ_LABEL_TOLERANCE * (double)count)
    return oz_self_check_fail(error);
  return check_peaks(runner, &job, error);
}

gboolean oz_patch_self_check(const OzModelRunner *runner, const OzModelRunner *cpu,
                             const OzModel *model, OzProgress progress, GError **error) {
  const int last = model->ensemble->n_folds - 1;
  return oz_self_check_patch(runner, cpu, model->ensemble->graphs[last], last, progress, error) &&
         (runner->backend->start_patches == NULL || check_scan(runner, model, progress, error));
}

gboolean oz_patch_self_check_zoom(const OzModelRunner *runner, GError **error) {
  const OzGrid grid = {{23, 19, 11}, {{-0.8, 0, 0, 0}, {0, 0.9, 0, 0}, {0, 0, 2.5, 0}}};
  const OzBox part = {{1, 2, 0}, {22, 17, 9}};
  g_autofree float *values = g_new(float, oz_grid_count(&grid));
  oz_self_check_fill(values, (int[]){11, 19, 23}, 0.3, -1000, 1000);
  const OzVoxels voxels = {values, OZ_FLOAT32, .slope = 1};
  const OzCut cut = OZ_CUT_BEFORE | OZ_CUT_AFTER;
  OzZoom zoom;
  if (!oz_zoom_init(&zoom, &grid, &part, 1.5, error))
    return FALSE;
  g_autofree float *expected = oz_zoom_values(&zoom, &voxels, cut, error);
  g_autofree float *actual = expected != NULL ? oz_zoom_values_on(runner->backend, runner->patches,
                                                                  &zoom, &voxels, cut, error)
                                              : NULL;
  /* A sum that rounds the other way is cut to the next whole number. */
  return actual != NULL &&
         (oz_self_check_agree(actual, expected, oz_grid_count(&zoom.grid), 0.002) ||
          oz_self_check_fail(error));
}
