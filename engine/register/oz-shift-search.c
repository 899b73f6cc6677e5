#include "engine/register/oz-shift-search-private.h"

#define BINS 8
#define OUTSIDE BINS
#define LEAST_OVERLAP 0.15
#define LEAST_SHARE_OF_BEST 0.4

/* Both scans are put on lattices with the same axes, so that a shift needs no interpolation. */
typedef struct {
  OzGrid grid;
  guint8 *bins;
  int n_inside;
} Lattice;

static Lattice lattice_of(const OzPyramidLevel *level, const OzGrid *placed, const OzGrid *axes) {
  Lattice lattice = {.grid = *axes};
  double low[3], high[3], map[3][4];
  oz_grid_extent_in(placed, axes, low, high);
  for (int axis = 0; axis < 3; axis++) {
    lattice.grid.size[axis] = (int)fmax(round(high[axis] - low[axis]), 1);
    low[axis] = (low[axis] + high[axis] - (lattice.grid.size[axis] - 1)) / 2;
  }
  oz_vec3_into_grid(&lattice.grid, 3, oz_vec3_of_coordinates(axes, low));
  oz_grid_map(&lattice.grid, placed, map);

  const size_t count = oz_grid_count(&lattice.grid);
  lattice.bins = g_malloc(count);
  for (size_t i = 0; i < count; i++) {
    int v[3];
    float at[3], value, gradient[3];
    oz_grid_index_to_voxel(&lattice.grid, i, v);
    for (int axis = 0; axis < 3; axis++) {
      const double *m = map[axis], last = placed->size[axis] - 1.01;
      const double x = m[0] * v[0] + m[1] * v[1] + m[2] * v[2] + m[3];
      at[axis] = (float)(x < -0.51 || x > last + 0.52 ? -1 : CLAMP(x, 0, last));
    }
    const gboolean is_inside = oz_pyramid_level_sample(level, at, &value, gradient);
    lattice.bins[i] = is_inside ? (guint8)MIN((int)(value * BINS), BINS - 1) : OUTSIDE;
    lattice.n_inside += is_inside;
  }
  return lattice;
}

double oz_pose_score(const OzPose *pose) {
  return pose->information * sqrt(pose->overlap);
}

int oz_pose_order(const void *a, const void *b) {
  const double first = oz_pose_score(a), second = oz_pose_score(b);
  return (first < second) - (first > second);
}

/* `n_log_n` is a table of that function. The transform is left for the caller. */
static OzPose try_shift(const Lattice *a, const Lattice *b, const int shift[3],
                        const float *n_log_n) {
  int low[3], high[3];
  double most = 1;
  for (int axis = 0; axis < 3; axis++) {
    low[axis] = MAX(0, -shift[axis]);
    high[axis] = MIN(a->grid.size[axis], b->grid.size[axis] - shift[axis]);
    most *= high[axis] - low[axis];
  }
  if (most < LEAST_OVERLAP * a->n_inside)
    return (OzPose){0};

  int counts[BINS + 1][BINS + 1] = {{0}};
  for (int k = low[2]; k < high[2]; k++)
    for (int j = low[1]; j < high[1]; j++) {
      const guint8 *first = a->bins + oz_grid_row_start(&a->grid, j, k);
      const guint8 *second = b->bins + oz_grid_row_start(&b->grid, j + shift[1], k + shift[2]);
      for (int i = low[0]; i < high[0]; i++)
        counts[first[i]][second[i + shift[0]]]++;
    }

  int total = 0, n_used = 0;
  float sum = 0;
  for (int i = 0; i < BINS; i++) {
    int row = 0, column = 0;
    for (int j = 0; j < BINS; j++) {
      row += counts[i][j];
      column += counts[j][i];
      sum += n_log_n[counts[i][j]];
      n_used += counts[i][j] > 0;
    }
    sum -= n_log_n[row] + n_log_n[column];
    total += row;
  }
  if (total == 0 || total < LEAST_OVERLAP * a->n_inside)
    return (OzPose){0};
  return (OzPose){.overlap = (double)total / a->n_inside,
                  .information = (sum + n_log_n[total] - n_used / 2.) / total};
}

static gboolean is_peak(const OzGrid *shifts, const float *scores, size_t index) {
  int at[3];
  oz_grid_index_to_voxel(shifts, index, at);
  for (int i = 0; i < 27; i++) {
    const int next[3] = {at[0] + i % 3 - 1, at[1] + i / 3 % 3 - 1, at[2] + i / 9 - 1};
    if (oz_grid_contains(shifts, next) && scores[oz_grid_index(shifts, next)] > scores[index])
      return FALSE;
  }
  return TRUE;
}

static void shift_at(const OzGrid *shifts, const Lattice *smaller, size_t index, int shift[3]) {
  oz_grid_index_to_voxel(shifts, index, shift);
  for (int axis = 0; axis < 3; axis++)
    shift[axis] -= smaller->grid.size[axis] - 1;
}

void oz_shift_search(const OzPyramidLevel *smaller, const OzPyramidLevel *larger,
                     const OzTransform *turn, double step, guint most, GArray *found,
                     GCancellable *cancellable) {
  /* The lattices follow the smaller scan, which can be a thin, oblique slab. */
  const OzGrid turned = oz_transform_grid(turn, &smaller->grid);
  OzGrid axes = oz_grid_untilted(&turned);
  for (int axis = 0; axis < 3; axis++)
    oz_vec3_into_grid(&axes, axis, oz_vec3_scale(step, oz_vec3_unit(oz_vec3_of_grid(&axes, axis))));
  const Lattice a = lattice_of(smaller, &turned, &axes);
  const Lattice b = lattice_of(larger, &larger->grid, &axes);

  g_autofree float *n_log_n = g_new0(float, a.n_inside + 1);
  for (int n = 1; n <= a.n_inside; n++)
    n_log_n[n] = (float)(n * log(n));
  OzGrid shifts = {0};
  for (int axis = 0; axis < 3; axis++)
    shifts.size[axis] = a.grid.size[axis] + b.grid.size[axis] - 1;
  const size_t count = oz_grid_count(&shifts);
  g_autofree float *scores = g_new0(float, count), *informations = g_new0(float, count);
#pragma omp parallel for schedule(dynamic, 256)
  for (size_t i = 0; i < count; i++) {
    if (g_cancellable_is_cancelled(cancellable))
      continue;
    int shift[3];
    shift_at(&shifts, &a, i, shift);
    const OzPose pose = try_shift(&a, &b, shift, n_log_n);
    scores[i] = (float)oz_pose_score(&pose);
    informations[i] = (float)pose.information;
  }

  g_autoptr(GArray) peaks = g_array_new(FALSE, FALSE, sizeof(OzPose));
  for (size_t i = 0; i < count; i++) {
    /* The score's rise with the overlap can hide a peak of the information. */
    if (scores[i] <= 0 || !(is_peak(&shifts, scores, i) || is_peak(&shifts, informations, i)))
      continue;
    int shift[3];
    shift_at(&shifts, &a, i, shift);
    OzPose pose = try_shift(&a, &b, shift, n_log_n);
    const OzVec3 move =
        oz_vec3_add(oz_vec3_of_voxel(&b.grid, shift), -1, oz_vec3_of_grid(&a.grid, 3));
    pose.transform = *turn;
    for (int row = 0; row < 3; row++)
      pose.transform.matrix[row][3] += oz_vec3_get(move, row);
    g_array_append_val(peaks, pose);
  }
  g_array_sort(peaks, oz_pose_order);
  const OzPose *best = (OzPose *)peaks->data;
  for (guint i = 0; i < MIN(peaks->len, most); i++)
    if (oz_pose_score(&best[i]) >= LEAST_SHARE_OF_BEST * oz_pose_score(best))
      g_array_append_val(found, best[i]);
  g_free(a.bins);
  g_free(b.bins);
}
