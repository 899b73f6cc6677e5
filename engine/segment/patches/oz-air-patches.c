#include "engine/segment/patches/oz-air-patches.h"

#include "engine/nn/cpu/oz-simd.h"
#include "engine/nn/oz-exact.h"

/* Above the noise of air, and below the smallest vessels of a lung. */
#define AIR_HU (-800.0f)
/* What resampling can add to a constant, once normalised. */
#define ROUNDING 1e-4f
/* By which every structure's score must lose. It is then a twentieth as likely as background. */
#define MARGIN 3.0f

OzAirPatches oz_air_patches_start(const OzFrameJob *job) {
  const size_t count = (size_t)job->patches.n_folds * job->model->ensemble->features;
  OzAirPatches self = {job, oz_exact_is_requested() ? OZ_AIR_MUST_RUN : OZ_AIR_UNTRIED,
                       g_new0(float, count)};
  /* Only nnU-Net's normalisation for CT says what a value is. */
  for (int i = 0; i < job->channels.count; i++)
    if (job->model->plans->channels[i].normalisation != OZ_NORMALISE_FIXED ||
        job->patches.intensities[i].high <= AIR_HU)
      self.verdict = OZ_AIR_MUST_RUN;
  return self;
}

void oz_air_patches_clear(OzAirPatches *self) {
  g_clear_pointer(&self->features, g_free);
}

/* To a model that clips higher, all that it clips is the same as air. */
static float find_limit(const OzAirPatches *self, int channel) {
  const OzIntensity *scale = &self->job->patches.intensities[channel];
  return (MAX(AIR_HU, scale->low) - scale->offset) / scale->divisor + ROUNDING;
}

static gboolean stays_below(const OzPatchInput *source, int channel, const int first[3],
                            const int end[3], float limit) {
  const size_t *stride = source->stride;
  for (int z = first[0]; z < end[0]; z++)
    for (int y = first[1]; y < end[1]; y++)
      for (int x = first[2]; x < end[2]; x++)
        if (source->values[channel][z * stride[0] + y * stride[1] + x * stride[2]] > limit)
          return FALSE;
  return TRUE;
}

gboolean oz_air_patches_include(const OzAirPatches *self, const OzPatchInput *source,
                                const int start[3]) {
  if (self->verdict == OZ_AIR_MUST_RUN)
    return FALSE;
  int first[3], end[3];
  for (int axis = 0; axis < 3; axis++) {
    first[axis] = MAX(start[axis], 0);
    end[axis] = MIN(start[axis] + self->job->model->plans->patch[axis], source->size[axis]);
  }
  for (int i = 0; i < source->n_channels; i++)
    if (!stays_below(source, i, first, end, find_limit(self, i)))
      return FALSE;
  return TRUE;
}

gboolean oz_air_patches_include_peaks(const OzAirPatches *self, const float *peaks) {
  gboolean is_air = self->verdict != OZ_AIR_MUST_RUN;
  for (int i = 0; is_air && i < self->job->channels.count; i++)
    is_air = peaks[i] <= find_limit(self, i);
  return is_air;
}

static float *list_biases(const OzEnsemble *ensemble, int fold) {
  float *bias = g_new(float, ensemble->padded_classes);
  for (int c = 0; c < ensemble->padded_classes; c++)
    bias[c] = oz_ensemble_get_bias(ensemble, fold, c);
  return bias;
}

/* Whether all of a row is clearly background. It adds the row's features to `sums`. */
OZ_VECTORISED(gboolean, judge_row,
              (const OzModel *model, int fold, const float *bias, const float *row,
               float *restrict scores, double *restrict sums),
              (model, fold, bias, row, scores, sums)) {
  const OzEnsemble *ensemble = model->ensemble;
  const size_t features = ensemble->features, padded = ensemble->padded_classes;
  const float *weight = ensemble->weight + fold * features * padded;
  const gboolean has_regions = model->plans->n_regions > 0;
  gboolean is_background = TRUE;
  for (int i = 0; i < model->plans->patch[2]; i++, row += features) {
    for (size_t c = 0; c < padded; c += OZ_PANEL) {
      OzSimd panel[OZ_PANEL / OZ_LANES];
      memcpy(panel, bias + c, sizeof panel);
      for (size_t f = 0; f < features; f++)
        for (size_t v = 0; v < G_N_ELEMENTS(panel); v++)
          panel[v] += row[f] * oz_simd_load(weight + f * padded + c + v * OZ_LANES);
      memcpy(scores + c, panel, sizeof panel);
    }
    const float limit = (has_regions ? 0 : scores[0]) - MARGIN;
    for (int c = has_regions ? 0 : 1; c < ensemble->classes; c++)
      is_background &= scores[c] < limit;
    for (size_t f = 0; f < features; f++)
      sums[f] += row[f];
  }
  return is_background;
}

void oz_air_patches_judge(OzAirPatches *self, int fold, OzPatchOutput output) {
  const OzModel *model = self->job->model;
  const int *patch = model->plans->patch, n_rows = patch[0] * patch[1];
  const size_t features = model->ensemble->features;
  g_autofree float *scores = g_new0(float, model->ensemble->padded_classes);
  g_autofree float *bias = list_biases(model->ensemble, fold);
  g_autofree double *sums = g_new0(double, features);
  /* A device that answers in half precision runs a patch sooner than the host would judge it. */
  gboolean is_background = self->verdict != OZ_AIR_MUST_RUN && output.singles != NULL;
  for (size_t row = 0; is_background && row < (size_t)n_rows; row++)
    is_background =
        judge_row(model, fold, bias, output.singles + row * patch[2] * features, scores, sums);
  for (size_t f = 0; f < features; f++)
    self->features[fold * features + f] = (float)(sums[f] / n_rows / patch[2]);
  self->verdict = is_background ? OZ_AIR_IS_BACKGROUND : OZ_AIR_MUST_RUN;
}

gboolean oz_air_patches_judge_on_device(OzAirPatches *self, int fold, const OzBackend *backend,
                                        OzPatchRunner *runner, GError **error) {
  g_autofree float *bias = list_biases(self->job->model->ensemble, fold);
  gboolean is_background = FALSE;
  if (self->verdict != OZ_AIR_MUST_RUN &&
      !backend->judge_patch(runner, bias, MARGIN, &is_background, error))
    return FALSE;
  self->verdict = is_background ? OZ_AIR_IS_BACKGROUND : OZ_AIR_MUST_RUN;
  return TRUE;
}
