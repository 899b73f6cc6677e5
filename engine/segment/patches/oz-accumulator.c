#include "engine/segment/patches/oz-accumulator.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/nn/cpu/oz-simd.h"

#define NEVER_BEST (-1e30f)
/* Voxels that are classified together, to keep the processor's multipliers busy. */
#define GROUP 6

struct _OzAccumulator {
  const OzSlidingWindow *layout;
  const OzEnsemble *ensemble;
  const int *patch;
  int n_folds, n_mirrors, mirrors_seen;
  gboolean holds_features;
  size_t channels, stride[3];
  int n_planes;
  OzHalf *ring;
  float *sum; /* of a patch's mirror images; untouched if they come singly in single precision */
  float *bias;
};

/* These two are for loops that the compiler turns into vectors. They take what is below 2^-14 as 0,
 * and rounding can carry into an exponent of all ones, which the caller looks for. */
static inline float widen(OzHalf half) {
  const guint32 magnitude = half.bits & 0x7fffu;
  const guint32 bits = ((half.bits & 0x8000u) << 16 | ((magnitude << 13) + (112u << 23))) &
                       -(guint32)(magnitude >= 0x400);
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline OzHalf narrow(float value, guint32 *largest) {
  guint32 bits;
  memcpy(&bits, &value, sizeof bits);
  const guint32 rounded = ((bits & 0x7fffffffu) + 0xfff + (bits >> 13 & 1)) >> 13;
  const guint32 magnitude = (rounded - (112u << 10)) & -(guint32)(rounded >= 113u << 10);
  *largest = MAX(*largest, magnitude);
  return (OzHalf){(guint16)((bits >> 16 & 0x8000) | magnitude)};
}

/* To the digits of half precision, but not to its range. nnU-Net's scores have no more, so two that
 * are nearly equal tie there, and the earlier class wins. */
static inline float round_as_half(float value) {
  guint32 bits;
  memcpy(&bits, &value, sizeof bits);
  bits = (bits + 0xfff + (bits >> 13 & 1)) & ~0x1fffu;
  memcpy(&value, &bits, sizeof value);
  return value;
}

#define HALF_INFINITY 0x7c00u

OzAccumulator *oz_accumulator_new(const OzModel *model, const OzSlidingWindow *layout, int n_folds,
                                  int n_mirrors, GError **error) {
  const OzEnsemble *ensemble = model->ensemble;
  const int *sweep = layout->sweep, *patch = model->plans->patch;
  g_autoptr(OzAccumulator) self = g_new(OzAccumulator, 1);
  *self = (OzAccumulator){.layout = layout,
                          .ensemble = ensemble,
                          .patch = patch,
                          .n_folds = n_folds,
                          .n_mirrors = n_mirrors,
                          .holds_features = n_folds * ensemble->features < ensemble->padded_classes,
                          .channels = MIN(n_folds * ensemble->features, ensemble->padded_classes),
                          .n_planes = MIN(patch[sweep[0]], layout->size[sweep[0]]),
                          .bias = g_new(float, ensemble->padded_classes)};
  for (int c = 0; c < ensemble->padded_classes; c++)
    self->bias[c] = c < ensemble->classes
                        ? ensemble->bias[(n_folds - 1) * ensemble->padded_classes + c]
                        : NEVER_BEST;
  self->stride[sweep[2]] = self->channels;
  self->stride[sweep[1]] = self->stride[sweep[2]] * layout->size[sweep[2]];
  self->stride[sweep[0]] = self->stride[sweep[1]] * layout->size[sweep[1]];
  const size_t n_outputs = oz_shape_count(oz_graph_output_shape(ensemble->graphs[0]));
  if ((self->ring = oz_try_alloc(self->stride[sweep[0]] * self->n_planes, sizeof(OzHalf), error)) ==
          NULL ||
      (self->sum = oz_try_alloc(n_outputs, sizeof(float), error)) == NULL)
    return NULL;
  return g_steal_pointer(&self);
}

void oz_accumulator_free(OzAccumulator *self) {
  g_free(self->ring);
  g_free(self->sum);
  g_free(self->bias);
  g_free(self);
}

/* `count` rows of `n_in` features, times `weight`, as rows of `n_out` scores. */
OZ_VECTORISED(void, classify,
              (const float *features, size_t count, size_t n_in, const float *weight, size_t n_out,
               float *scores),
              (features, count, n_in, weight, n_out, scores)) {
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
        float *out = scores + MIN(first + r, count - 1) * n_out + c;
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
      sum[c] += widen(output.halves[from + c]);
      largest = MAX(largest, output.halves[from + c].bits & 0x7fffu);
    }
  }
  return largest < HALF_INFINITY;
}

/* Returns whether the sums are finite. `values` is a row of the patch, `width` for each voxel. */
OZ_VECTORISED(gboolean, blend_row,
              (const OzAccumulator *self, const OzPass *pass, int row, const float *values,
               size_t width),
              (self, pass, row, values, width)) {
  const OzSlidingWindow *layout = self->layout;
  const int *patch = self->patch;
  int start[3], place[3] = {row / patch[1], row % patch[1], 0};
  const float *weights[3];
  for (int axis = 0; axis < 3; axis++) {
    start[axis] = layout->windows[axis].starts[pass->window[axis]];
    weights[axis] = layout->windows[axis].weights + (size_t)pass->window[axis] * patch[axis];
  }
  const float share =
      weights[0][place[0]] * weights[1][place[1]] / (float)(self->n_folds * self->n_mirrors);
  guint32 largest = 0;
  /* Only what lies around the scan has no weight. */
  for (; share > 0 && place[2] < patch[2]; place[2]++, values += width) {
    if (weights[2][place[2]] == 0)
      continue;
    const float weight = share * weights[2][place[2]];
    OzHalf *restrict sums = self->ring + (self->holds_features ? pass->fold * width : 0);
    for (int axis = 0; axis < 3; axis++) {
      const int at = start[axis] + place[axis];
      sums += (axis == layout->sweep[0] ? at % self->n_planes : at) * self->stride[axis];
    }
    for (size_t c = 0; c < width; c++)
      sums[c] = narrow(widen(sums[c]) + weight * values[c], &largest);
  }
  return largest < HALF_INFINITY;
}

gboolean oz_accumulator_add(OzAccumulator *self, const OzPass *pass, OzPatchOutput output,
                            GError **error) {
  const OzEnsemble *ensemble = self->ensemble;
  const size_t features = ensemble->features, length = self->patch[2];
  const gboolean sums = self->n_mirrors > 1 || output.singles == NULL;
  const gboolean is_last = self->mirrors_seen == self->n_mirrors - 1;
  const float *weight = ensemble->weight + pass->fold * features * ensemble->padded_classes;
  const int n_rows = self->patch[0] * self->patch[1];
  int finite = TRUE;
#pragma omp parallel reduction(& : finite) if (n_rows * length * features > OZ_LEAST_SHARED)
  {
    g_autofree float *scores = g_new(float, length * self->channels);
#pragma omp for schedule(guided)
    for (int row = 0; row < n_rows; row++) {
      if (sums)
        finite &= sum_row(self, output, pass->mirror, row);
      const float *values = (sums ? self->sum : output.singles) + row * length * features;
      if (is_last && self->holds_features) {
        finite &= blend_row(self, pass, row, values, features);
      } else if (is_last) {
        classify(values, length, features, weight, self->channels, scores);
        finite &= blend_row(self, pass, row, scores, self->channels);
      }
    }
  }
  self->mirrors_seen = is_last ? 0 : self->mirrors_seen + 1;
  return finite || oz_fail(error, OZ_ERROR_UNSUPPORTED,
                           _("The model’s values are too large for half precision"));
}

void oz_accumulator_add_uniform(OzAccumulator *self, const OzPass *pass, const float *features) {
  const OzEnsemble *ensemble = self->ensemble;
  const size_t count = ensemble->features, length = self->patch[2];
  g_autofree float *sums = g_new0(float, length *count);
  g_autofree float *scores = g_new0(float, length * self->channels);
  for (size_t i = 0; i < length * count; i++)
    sums[i] = (float)self->n_mirrors * features[i % count];
  if (!self->holds_features)
    classify(sums, length, count, ensemble->weight + pass->fold * count * ensemble->padded_classes,
             self->channels, scores);
  const int n_rows = self->patch[0] * self->patch[1];
#pragma omp parallel for schedule(guided) if (n_rows * length * count > OZ_LEAST_SHARED)
  for (int row = 0; row < n_rows; row++)
    blend_row(self, pass, row, self->holds_features ? sums : scores,
              self->holds_features ? count : self->channels);
}

OZ_VECTORISED(void, take_row,
              (const OzAccumulator *self, OzHalf *sums, size_t length, float *scratch,
               float *scores),
              (self, sums, length, scratch, scores)) {
  const size_t classes = self->ensemble->padded_classes;
  float *wide = self->holds_features ? scratch : scores;
  for (size_t i = 0; i < length * self->channels; i++)
    wide[i] = widen(sums[i]);
  memset(sums, 0, length * self->channels * sizeof *sums);
  if (self->holds_features)
    classify(wide, length, self->channels, self->ensemble->weight, classes, scores);
  for (size_t i = 0; i < length; i++)
    for (size_t c = 0; c < classes; c++)
      scores[i * classes + c] = round_as_half(scores[i * classes + c] + self->bias[c]);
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
