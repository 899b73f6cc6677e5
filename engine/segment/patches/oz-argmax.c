/* A mean of scores that agree on a label gives that label too, so scores are interpolated only
 * where neighbouring labels differ. */
#include "engine/segment/patches/oz-argmax.h"

#include "engine/base/oz-error.h"
#include "engine/nn/cpu/oz-simd.h"
#include "engine/segment/patches/oz-half-rows.h"
#include "engine/segment/patches/oz-spline.h"

#define DISPUTED (-1)

/* A voxel of the scan lies `share` of the way from one place among the scores to the next. */
typedef struct {
  int low, high;
  float share;
} Between;

struct _OzArgmax {
  const OzSlidingWindow *layout;
  guint16 *labels;
  size_t classes, padded_classes, width, area;
  gboolean has_regions;
  guint16 *class_labels;
  Between *places[3]; /* in the order of the sweep */
  float *scores;      /* two planes, as are these */
  guint16 *best;
  int planes_done, slices_done;
};

guint16 *oz_argmax_list_labels(const OzModel *model) {
  const OzPlans *plans = model->plans;
  guint16 *labels = g_new0(guint16, model->ensemble->padded_classes);
  for (int i = 0; i < plans->n_regions; i++)
    labels[i] = plans->region_labels[i];
  for (guint i = 0; plans->n_regions == 0 && i < model->structures->len; i++)
    labels[i + 1] = ((OzStructure *)model->structures->pdata[i])->number;
  return labels;
}

OzFilter oz_argmax_choose_filter(const OzPlans *plans, const OzSlidingWindow *layout, int axis) {
  const int thick = oz_sliding_window_thick_axis(plans->scores.thick_slices, layout->spacing,
                                                 layout->scan.spacing);
  return oz_spline_filter(layout->size[axis], layout->scan.size[axis],
                          axis == thick ? plans->scores.thick_order : plans->scores.order);
}

static Between *find_places(const OzPlans *plans, const OzSlidingWindow *layout, int axis) {
  g_auto(OzFilter) filter = oz_argmax_choose_filter(plans, layout, axis);
  const int n_voxels = filter.count;
  Between *places = g_new(Between, n_voxels);
  for (int i = 0; i < n_voxels; i++) {
    const float share = filter.taps > 1 ? filter.weights[2 * i + 1] : 0;
    places[i] = (Between){filter.first[i] + (share >= 1), filter.first[i] + (share > 0), share};
  }
  return places;
}

OzArgmax *oz_argmax_new(const OzModel *model, const OzSlidingWindow *layout, guint16 *labels,
                        GError **error) {
  const OzPlans *plans = model->plans;
  g_autoptr(OzArgmax) self = g_new(OzArgmax, 1);
  *self = (OzArgmax){.layout = layout,
                     .labels = labels,
                     .classes = model->ensemble->classes,
                     .padded_classes = model->ensemble->padded_classes,
                     .width = layout->size[layout->sweep[2]],
                     .has_regions = plans->n_regions > 0,
                     .class_labels = oz_argmax_list_labels(model)};
  self->area = self->width * layout->size[layout->sweep[1]];
  for (int i = 0; i < 3; i++)
    self->places[i] = find_places(plans, layout, layout->sweep[i]);
  if ((self->scores = oz_try_alloc(2 * self->area * self->padded_classes, sizeof(float), error)) ==
          NULL ||
      (self->best = oz_try_alloc(2 * self->area, sizeof *self->best, error)) == NULL)
    return NULL;
  return g_steal_pointer(&self);
}

void oz_argmax_free(OzArgmax *self) {
  for (int i = 0; i < 3; i++)
    g_free(self->places[i]);
  g_free(self->class_labels);
  g_free(self->scores);
  g_free(self->best);
  g_free(self);
}

float *oz_argmax_next_plane(OzArgmax *self) {
  return self->scores + self->planes_done % 2 * self->area * self->padded_classes;
}

/* The first best class. With regions, the last positive one, or else `classes`. */
static inline guint16 choose(const OzArgmax *self, const float *scores) {
  if (self->has_regions) {
    for (size_t c = self->classes; c-- > 0;)
      if (scores[c] > 0)
        return (guint16)c;
    return (guint16)self->classes;
  }
  OzSimd peaks = oz_simd_load(scores);
  OzIntSimd places = {0, 1, 2, 3, 4, 5, 6, 7}, place = places;
  for (size_t c = OZ_LANES; c < self->classes; c += OZ_LANES) {
    const OzSimd next = oz_simd_load(scores + c);
    place += OZ_LANES;
    places ^= (places ^ place) & (next > peaks);
    peaks = oz_simd_max(next, peaks);
  }
  float peak = peaks[0];
  int best = G_MAXUINT16;
  for (int lane = 1; lane < OZ_LANES; lane++)
    peak = MAX(peak, peaks[lane]);
  for (int lane = 0; lane < OZ_LANES; lane++)
    best = MIN(best, peaks[lane] == peak ? places[lane] : G_MAXUINT16);
  return (guint16)best;
}

OZ_VECTORISED(void, choose_row, (const OzArgmax *self, size_t first), (self, first)) {
  for (size_t i = first; i < first + self->width; i++)
    self->best[i] = choose(self, self->scores + i * self->padded_classes);
}

typedef struct {
  int *agreed;    /* for each column of scores: the class of its four rows, or DISPUTED */
  float *columns; /* those rows mixed at an even and an odd column, and then between the two */
} Scratch;

OZ_VECTORISED(void, label_row, (const OzArgmax *self, int slice, int row, Scratch scratch),
              (self, slice, row, scratch)) {
  const Between z = self->places[0][slice], y = self->places[1][row];
  const size_t classes = self->padded_classes;
  size_t rows[4];
  float weights[4];
  for (int i = 0; i < 4; i++) {
    rows[i] = (i & 2 ? z.high : z.low) % 2 * self->area + (i & 1 ? y.high : y.low) * self->width;
    weights[i] = (i & 2 ? z.share : 1 - z.share) * (i & 1 ? y.share : 1 - y.share);
  }
  for (size_t x = 0; x < self->width; x++) {
    const guint16 *best = self->best + x, first = best[rows[0]];
    const int differ = (first ^ best[rows[1]]) | (first ^ best[rows[2]]) | (first ^ best[rows[3]]);
    scratch.agreed[x] = differ ? DISPUTED : first;
  }

  const OzAxes *scan = &self->layout->scan;
  const int *sweep = self->layout->sweep;
  guint16 *labels =
      self->labels + scan->origin + slice * scan->stride[sweep[0]] + row * scan->stride[sweep[1]];
  int held[2] = {-1, -1};
  for (int i = 0; i < scan->size[sweep[2]]; i++) {
    const Between x = self->places[2][i];
    int chosen = scratch.agreed[x.low];
    if (chosen == DISPUTED || chosen != scratch.agreed[x.high]) {
      for (int at = x.low; at <= x.high; at++) {
        float *restrict mixed = scratch.columns + at % 2 * classes;
        const float *scores = self->scores + at * classes;
        for (size_t c = 0; held[at % 2] != at && c < classes; c += OZ_LANES) {
          OzSimd sum = {0};
          for (int n = 0; n < 4; n++)
            sum += weights[n] * oz_simd_load(scores + rows[n] * classes + c);
          oz_simd_store(mixed + c, sum);
        }
        held[at % 2] = at;
      }
      const float *low = scratch.columns + x.low % 2 * classes;
      const float *high = scratch.columns + x.high % 2 * classes;
      float *restrict between = scratch.columns + 2 * classes;
      for (size_t c = 0; c < classes; c++)
        between[c] = oz_half_rows_round((1 - x.share) * low[c] + x.share * high[c]);
      chosen = choose(self, between);
    }
    /* Pages of background stay untouched, and so take no memory. */
    if ((size_t)chosen < self->classes && self->class_labels[chosen] != 0)
      labels[i * scan->stride[sweep[2]]] = self->class_labels[chosen];
  }
}

void oz_argmax_advance(OzArgmax *self) {
  const int *size = self->layout->scan.size, *sweep = self->layout->sweep;
  int end = self->slices_done;
  while (end < size[sweep[0]] && self->places[0][end].high <= self->planes_done)
    end++;
  const size_t n_voxels = (size_t)(end - self->slices_done) * size[sweep[1]] * size[sweep[2]];
#pragma omp parallel if (self->area * self->padded_classes + n_voxels > OZ_LEAST_SHARED)
  {
#pragma omp for schedule(guided)
    for (size_t first = 0; first < self->area; first += self->width)
      choose_row(self, self->planes_done % 2 * self->area + first);
    g_autofree int *agreed = g_new0(int, self->width);
    g_autofree float *columns = g_new0(float, 3 * self->padded_classes);
#pragma omp for schedule(dynamic, 8)
    for (int row = 0; row < size[sweep[1]]; row++)
      for (int slice = self->slices_done; slice < end; slice++)
        label_row(self, slice, row, (Scratch){agreed, columns});
  }
  self->planes_done++;
  self->slices_done = end;
}
