#include "engine/segment/patches/oz-accumulator.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/nn/cpu/oz-simd.h"
#include "engine/segment/patches/oz-half-rows.h"

#define NEVER_BEST (-1e30f)
/* Voxels that are classified together, to keep the processor's multipliers busy. */
#define GROUP 6
/* The most that the planes may take in order to round as nnU-Net does. */
#define MOST_BYTES 0x1p30
/* nnU-Net's weight in the middle of a patch. */
#define PEAK_WEIGHT 10

typedef enum {
  FOLD_SCORES, /* for each fold, its weighted scores and then the sum of their weights */
  MEAN_SCORES, /* without the bias, as are the next */
  FOLD_FEATURES,
} Contents;

struct _OzAccumulator {
  const OzSlidingWindow *layout;
  const OzEnsemble *ensemble;
  const int *patch;
  int n_folds, n_mirrors, mirrors_seen;
  Contents contents;
  size_t width, channels; /* of a voxel: what one pass adds to, and all */
  size_t stride[3];
  int n_planes;
  OzHalf *ring;
  float *sum;  /* of a patch's mirror images; untouched if they come singly in single precision */
  float *bias; /* [fold][width] for FOLD_SCORES, and otherwise [padded class] */
  float *gaussian; /* for FOLD_SCORES: the weight of each voxel of a patch */
};

static size_t round_up(size_t count, size_t step) {
  return (count + step - 1) / step * step;
}

static double count_voxels_held(const OzAccumulator *self, int sweep) {
  const int *size = self->layout->size;
  return (double)MIN(self->patch[sweep], size[sweep]) * size[(sweep + 1) % 3] *
         size[(sweep + 2) % 3];
}

static void choose_contents(OzAccumulator *self, OzSlidingWindow *layout, gboolean saves_memory) {
  const size_t features = self->ensemble->features, classes = self->ensemble->padded_classes;
  const size_t least = MIN(self->n_folds * features, classes);
  self->width = round_up(self->ensemble->classes + 1, OZ_LANES);
  self->channels = self->n_folds * self->width;
  const double most_voxels = MOST_BYTES / sizeof(OzHalf) / (double)self->channels;
  if (saves_memory ||
      (self->channels > least && count_voxels_held(self, layout->sweep[0]) > most_voxels)) {
    self->contents = least < classes ? FOLD_FEATURES : MEAN_SCORES;
    self->width = least < classes ? features : classes;
    self->channels = least;
  } else if (count_voxels_held(self, 0) <= most_voxels) {
    oz_sliding_window_set_sweep(layout, 0);
  }
}

/* The sum of the weights is that of a further class, whose score is always 1. */
static float *list_biases(const OzAccumulator *self) {
  const OzEnsemble *ensemble = self->ensemble;
  const int classes = ensemble->classes, padded = ensemble->padded_classes;
  float *bias = g_new0(float, self->contents == FOLD_SCORES ? self->channels : (size_t)padded);
  for (int fold = 0; self->contents == FOLD_SCORES && fold < self->n_folds; fold++)
    for (int c = 0; c <= classes; c++)
      bias[fold * self->width + c] = c < classes ? oz_ensemble_get_bias(ensemble, fold, c) : 1;
  for (int c = 0; self->contents != FOLD_SCORES && c < padded; c++)
    bias[c] = c < classes ? ensemble->bias[(self->n_folds - 1) * padded + c] : NEVER_BEST;
  return bias;
}

/* In half precision, where a weight that would vanish becomes the least that does not. */
static float *make_gaussian(const int patch[3], GError **error) {
  const size_t count = (size_t)patch[0] * patch[1] * patch[2];
  float *weights = oz_try_alloc(count, sizeof *weights, error), least = PEAK_WEIGHT;
  g_autofree double *along = g_new(double, patch[2]);
  for (int i = 0; i < patch[2]; i++)
    along[i] = PEAK_WEIGHT * oz_sliding_window_gaussian(i, patch[2]);
  for (int row = 0; weights != NULL && row < patch[0] * patch[1]; row++) {
    const double across = oz_sliding_window_gaussian(row / patch[1], patch[0]) *
                          oz_sliding_window_gaussian(row % patch[1], patch[1]);
    float *out = weights + (size_t)row * patch[2];
    for (int i = 0; i < patch[2]; i++) {
      out[i] = oz_half_to_float(oz_half_from_float((float)(across * along[i])));
      least = out[i] > 0 ? MIN(least, out[i]) : least;
    }
  }
  for (size_t i = 0; weights != NULL && i < count; i++)
    weights[i] = MAX(weights[i], least);
  return weights;
}

OzAccumulator *oz_accumulator_new(const OzModel *model, OzSlidingWindow *layout,
                                  const OzPatchSettings *settings, GError **error) {
  const int *sweep = layout->sweep, *patch = model->plans->patch;
  g_autoptr(OzAccumulator) self = g_new(OzAccumulator, 1);
  *self = (OzAccumulator){.layout = layout,
                          .ensemble = model->ensemble,
                          .patch = patch,
                          .n_folds = settings->n_folds,
                          .n_mirrors = 1 << __builtin_popcount(settings->mirror_axes)};
  choose_contents(self, layout, settings->saves_memory);
  self->bias = list_biases(self);
  self->n_planes = MIN(patch[sweep[0]], layout->size[sweep[0]]);
  self->stride[sweep[2]] = self->channels;
  self->stride[sweep[1]] = self->stride[sweep[2]] * layout->size[sweep[2]];
  self->stride[sweep[0]] = self->stride[sweep[1]] * layout->size[sweep[1]];
  const size_t n_outputs = oz_shape_count(oz_graph_output_shape(model->ensemble->graphs[0]));
  if ((self->ring = oz_try_alloc(self->stride[sweep[0]] * self->n_planes, sizeof(OzHalf), error)) ==
          NULL ||
      (self->sum = oz_try_alloc(n_outputs, sizeof(float), error)) == NULL ||
      (self->contents == FOLD_SCORES && (self->gaussian = make_gaussian(patch, error)) == NULL))
    return NULL;
  return g_steal_pointer(&self);
}

void oz_accumulator_free(OzAccumulator *self) {
  g_free(self->ring);
  g_free(self->sum);
  g_free(self->bias);
  g_free(self->gaussian);
  g_free(self);
}

/* `count` rows of `n_in` features, times `weight`, as rows of `n_out` scores, `step` apart. */
OZ_VECTORISED(void, classify,
              (const float *features, size_t count, size_t n_in, const float *weight, size_t n_out,
               float *scores, size_t step),
              (features, count, n_in, weight, n_out, scores, step)) {
  for (size_t first = 0; first < count; first += GROUP) {
    const float *rows[GROUP];
    for (size_t r = 0; r < GROUP; r++)
      rows[r] = features + MIN(first + r, count - 1) * n_in;
    for (size_t c = 0; c < n_out; c += OZ_PANEL) {
      OzSimd low[GROUP] = {0}, high[GROUP] = {0};
      for (size_t i = 0; i < n_in; i++) {
        const OzSimd left = oz_simd_load(weight + i * n_out + c);
        const OzSimd right = oz_simd_load(weight + i * n_out + c + OZ_LANES);
        for (size_t r = 0; r < GROUP; r++) {
          low[r] += rows[r][i] * left;
          high[r] += rows[r][i] * right;
        }
      }
      for (size_t r = 0; r < GROUP; r++) {
        float *out = scores + MIN(first + r, count - 1) * step + c;
        oz_simd_store(out, low[r]);
        oz_simd_store(out + OZ_LANES, high[r]);
      }
    }
  }
}

/* Returns whether all that it read in half precision is finite. */
OZ_VECTORISED(gboolean, sum_row,
              (const OzAccumulator *self, OzPatchOutput output, guint mirror, int row),
              (self, output, mirror, row)) {
  const int *patch = self->patch, k = row / patch[1], j = row % patch[1];
  const size_t features = self->ensemble->features;
  const size_t z = mirror & 1 ? patch[0] - 1 - k : k, y = mirror & 2 ? patch[1] - 1 - j : j;
  float *restrict sum = self->sum + (size_t)row * patch[2] * features;
  if (self->mirrors_seen == 0)
    memset(sum, 0, patch[2] * features * sizeof *sum);
  guint32 largest = 0;
  for (int i = 0; i < patch[2]; i++, sum += features) {
    const size_t from =
        ((z * patch[1] + y) * patch[2] + (mirror & 4 ? patch[2] - 1 - i : i)) * features;
    for (size_t c = 0; output.singles != NULL && c < features; c++)
      sum[c] += output.singles[from + c];
    for (size_t c = 0; output.singles == NULL && c < features; c++) {
      sum[c] += oz_half_rows_widen(output.halves[from + c]);
      largest = MAX(largest, output.halves[from + c].bits & 0x7fffu);
    }
  }
  return largest < OZ_HALF_INFINITY;
}

/* Returns whether the sums are finite. `values` is a row of the patch, `step` for each voxel, and
 * summed over its mirror images. */
OZ_VECTORISED(gboolean, blend_row,
              (const OzAccumulator *self, const OzPass *pass, int row, const float *values,
               size_t step),
              (self, pass, row, values, step)) {
  const OzSlidingWindow *layout = self->layout;
  const int *patch = self->patch;
  const size_t width = self->width, first = self->contents != MEAN_SCORES ? pass->fold * width : 0;
  int start[3], place[3] = {row / patch[1], row % patch[1], 0};
  const float *weights[3];
  for (int axis = 0; axis < 3; axis++) {
    start[axis] = layout->windows[axis].starts[pass->window[axis]];
    weights[axis] = layout->windows[axis].weights + (size_t)pass->window[axis] * patch[axis];
  }
  const float each = 1 / (float)self->n_mirrors;
  const float share = weights[0][place[0]] * weights[1][place[1]] * each / (float)self->n_folds;
  guint32 largest = 0;
  /* Only what lies around the scan has no weight. */
  for (; share > 0 && place[2] < patch[2]; place[2]++, values += step) {
    if (weights[2][place[2]] == 0)
      continue;
    OzHalf *restrict sums = self->ring + first;
    for (int axis = 0; axis < 3; axis++) {
      const int at = start[axis] + place[axis];
      sums += (axis == layout->sweep[0] ? at % self->n_planes : at) * self->stride[axis];
    }
    if (self->contents == FOLD_SCORES) {
      const float weight = self->gaussian[(size_t)row * patch[2] + place[2]];
      const float *bias = self->bias + first;
      for (size_t c = 0; c < width; c++)
        sums[c] = oz_half_rows_narrow(
            oz_half_rows_widen(sums[c]) + weight * (each * values[c] + bias[c]), &largest);
    } else {
      const float weight = share * weights[2][place[2]];
      for (size_t c = 0; c < width; c++)
        sums[c] = oz_half_rows_narrow(oz_half_rows_widen(sums[c]) + weight * values[c], &largest);
    }
  }
  return largest < OZ_HALF_INFINITY;
}

/* A row of a patch's scores, with zeros after each voxel's classes. */
static size_t get_score_step(const OzAccumulator *self) {
  return MAX(self->width, (size_t)self->ensemble->padded_classes);
}

static float *new_scores(const OzAccumulator *self) {
  return g_new0(float, self->patch[2] * get_score_step(self));
}

/* What blend_row() takes for a row of features: these themselves, or `scores`. */
static const float *convert_row(const OzAccumulator *self, int fold, const float *features,
                                float *scores, size_t *step) {
  const OzEnsemble *ensemble = self->ensemble;
  const size_t n_in = ensemble->features, n_out = ensemble->padded_classes;
  *step = self->contents == FOLD_FEATURES ? n_in : get_score_step(self);
  if (self->contents == FOLD_FEATURES)
    return features;
  classify(features, self->patch[2], n_in, ensemble->weight + fold * n_in * n_out, n_out, scores,
           *step);
  return scores;
}

gboolean oz_accumulator_add(OzAccumulator *self, const OzPass *pass, OzPatchOutput output,
                            GError **error) {
  const size_t row_size = (size_t)self->patch[2] * self->ensemble->features;
  const gboolean sums = self->n_mirrors > 1 || output.singles == NULL;
  const gboolean is_last = self->mirrors_seen == self->n_mirrors - 1;
  const int n_rows = self->patch[0] * self->patch[1];
  int finite = TRUE;
#pragma omp parallel reduction(& : finite) if (n_rows * row_size > OZ_LEAST_SHARED)
  {
    g_autofree float *scores = new_scores(self);
#pragma omp for schedule(guided)
    for (int row = 0; row < n_rows; row++) {
      if (sums)
        finite &= sum_row(self, output, pass->mirror, row);
      if (!is_last)
        continue;
      size_t step;
      const float *features = (sums ? self->sum : output.singles) + row * row_size;
      const float *values = convert_row(self, pass->fold, features, scores, &step);
      finite &= blend_row(self, pass, row, values, step);
    }
  }
  self->mirrors_seen = is_last ? 0 : self->mirrors_seen + 1;
  return finite || oz_fail(error, OZ_ERROR_UNSUPPORTED,
                           _("The model’s values are too large for half precision"));
}

void oz_accumulator_add_uniform(OzAccumulator *self, const OzPass *pass, const float *features) {
  const size_t count = self->ensemble->features, row_size = self->patch[2] * count;
  g_autofree float *sums = g_new0(float, row_size);
  g_autofree float *scores = new_scores(self);
  for (size_t i = 0; i < row_size; i++)
    sums[i] = (float)self->n_mirrors * features[i % count];
  size_t step;
  const float *values = convert_row(self, pass->fold, sums, scores, &step);
  const int n_rows = self->patch[0] * self->patch[1];
#pragma omp parallel for schedule(guided) if (n_rows * row_size > OZ_LEAST_SHARED)
  for (int row = 0; row < n_rows; row++)
    blend_row(self, pass, row, values, step);
}

/* Each fold's sums over their weight, and then the mean of the folds, rounding after every step. */
OZ_VECTORISED(void, divide_row,
              (const OzAccumulator *self, const float *sums, size_t length, float *restrict scores),
              (self, sums, length, scores)) {
  const size_t classes = self->ensemble->classes, padded = self->ensemble->padded_classes;
  for (size_t i = 0; i < length; i++, scores += padded) {
    memset(scores, 0, classes * sizeof *scores);
    for (int fold = 0; fold < self->n_folds; fold++, sums += self->width)
      for (size_t c = 0; c < classes; c++)
        scores[c] = oz_half_rows_round(scores[c] + oz_half_rows_round(sums[c] / sums[classes]));
    for (size_t c = 0; c < padded; c++)
      scores[c] = c < classes ? oz_half_rows_round(scores[c] / (float)self->n_folds) : NEVER_BEST;
  }
}

OZ_VECTORISED(void, take_row,
              (const OzAccumulator *self, OzHalf *sums, size_t length, float *scratch,
               float *scores),
              (self, sums, length, scratch, scores)) {
  const size_t classes = self->ensemble->padded_classes;
  float *wide = self->contents == MEAN_SCORES ? scores : scratch;
  for (size_t i = 0; i < length * self->channels; i++)
    wide[i] = oz_half_rows_widen(sums[i]);
  memset(sums, 0, length * self->channels * sizeof *sums);
  if (self->contents == FOLD_SCORES) {
    divide_row(self, wide, length, scores);
    return;
  }
  if (self->contents == FOLD_FEATURES)
    classify(wide, length, self->channels, self->ensemble->weight, classes, scores, classes);
  for (size_t i = 0; i < length; i++)
    for (size_t c = 0; c < classes; c++)
      scores[i * classes + c] = oz_half_rows_round(scores[i * classes + c] + self->bias[c]);
}

void oz_accumulator_take_plane(OzAccumulator *self, int plane, float *scores) {
  const int *sweep = self->layout->sweep;
  const size_t length = self->layout->size[sweep[2]];
  OzHalf *sums = self->ring + plane % self->n_planes * self->stride[sweep[0]];
#pragma omp parallel if (self->stride[sweep[0]] > OZ_LEAST_SHARED)
  {
    g_autofree float *scratch = g_new0(float, length * self->channels);
#pragma omp for schedule(guided)
    for (int row = 0; row < self->layout->size[sweep[1]]; row++)
      take_row(self, sums + row * self->stride[sweep[1]], length, scratch,
               scores + row * length * self->ensemble->padded_classes);
  }
}
