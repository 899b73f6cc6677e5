/* Mutual information is the likelihood of one scan's values given the other's. So each point has a
 * score, the derivative of its likelihood, and the scores' covariance has the shape of the Hessian.
 * Steps along that need no tuning of millimetres against degrees, and few of them are needed. */
#include "engine/register/oz-optimiser-private.h"

#define MOST_BINS 32
#define REGION_BINS 12
#define MOST_PARAMETERS 12
#define LEAST_POINTS 50

typedef struct {
  float offset[3]; /* from the middle, in millimetres */
  int bin, region;
} Point;

struct _OzOptimiser {
  const OzPyramidLevel *smaller, *larger;
  OzVec3 middle;
  double moments[3][3]; /* the mean products of the offsets */
  int n_bins, n_points;
  OzGrid regions; /* only its size */
  Point *points;
};

/* A point that fell in the larger scan. */
typedef struct {
  const Point *point;
  float position; /* among the bins */
  float gradient[3];
} Hit;

/* From an offset to a level's voxel coordinates. */
typedef struct {
  float m[3][4];
} Map;

/* The parameters are a shift, and then either a rotation vector or the rows of a matrix. */
typedef struct {
  int n_parameters;
  double gradient[MOST_PARAMETERS];
  double hessian[MOST_PARAMETERS][MOST_PARAMETERS]; /* its Cholesky factor, once it is complete */
} Slope;

static Map map_for(const OzOptimiser *self, const OzTransform *transform,
                   const OzPyramidLevel *level) {
  OzGrid offsets = {.affine = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
  oz_vec3_into_grid(&offsets, 3, self->middle);
  const OzGrid moved = oz_transform_grid(transform, &offsets);
  double exact[3][4];
  oz_grid_map(&moved, &level->grid, exact);
  Map map;
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 4; column++)
      map.m[row][column] = (float)exact[row][column];
  return map;
}

/* The gradient is along the axes of the smaller scan's patient space. */
static inline gboolean sample(const OzPyramidLevel *level, const Map *map, const float x[3],
                              float *value, float gradient[3]) {
  const float(*m)[4] = map->m;
  float at[3], g[3];
  for (int i = 0; i < 3; i++)
    at[i] = m[i][0] * x[0] + m[i][1] * x[1] + m[i][2] * x[2] + m[i][3];
  if (!oz_pyramid_level_sample(level, at, value, g))
    return FALSE;
  for (int i = 0; i < 3; i++)
    gradient[i] = m[0][i] * g[0] + m[1][i] * g[1] + m[2][i] * g[2];
  return TRUE;
}

static void add_point(OzOptimiser *self, const double voxel[3]) {
  float value, gradient[3];
  if (!oz_pyramid_level_sample(self->smaller,
                               (float[]){(float)voxel[0], (float)voxel[1], (float)voxel[2]}, &value,
                               gradient))
    return;
  const OzVec3 x =
      oz_vec3_add(oz_vec3_of_coordinates(&self->smaller->grid, voxel), -1, self->middle);
  int region[3];
  for (int axis = 0; axis < 3; axis++)
    region[axis] = (int)(voxel[axis] * self->regions.size[axis] / self->smaller->grid.size[axis]);
  self->points[self->n_points++] = (Point){
      {(float)x.x, (float)x.y, (float)x.z},
      MIN((int)(value * (float)self->n_bins), self->n_bins - 1),
      (int)oz_grid_index(&self->regions, region),
  };
}

/* Into about `count` cubes, or squares if the grid is thinner than they would be. */
static void divide(const OzGrid *grid, int count, int parts[3]) {
  double lengths[3];
  for (int axis = 0; axis < 3; axis++)
    lengths[axis] = grid->size[axis] * oz_grid_spacing(grid, axis);
  const double volume = lengths[0] * lengths[1] * lengths[2];
  const double shortest = fmin(fmin(lengths[0], lengths[1]), lengths[2]);
  const double cube = cbrt(volume / count);
  const double side = cube > shortest ? sqrt(volume / shortest / count) : cube;
  for (int axis = 0; axis < 3; axis++)
    parts[axis] = (int)CLAMP(round(lengths[axis] / side), 1, count);
}

/* There is one point at a random place in each cell of a lattice. Points on the voxels' centres
 * would favour transforms that make the two grids coincide. */
OzOptimiser *oz_optimiser_new(const OzPyramidLevel *smaller, const OzPyramidLevel *larger,
                              int n_points, int n_regions) {
  OzOptimiser *self = g_new0(OzOptimiser, 1);
  self->smaller = smaller;
  self->larger = larger;
  self->middle = oz_pyramid_middle(&smaller->grid);
  self->n_bins = n_regions > 1 ? REGION_BINS : n_points < 4000 ? MOST_BINS / 2 : MOST_BINS;
  divide(&smaller->grid, n_regions, self->regions.size);

  const int *size = smaller->grid.size;
  int cells[3];
  divide(&smaller->grid, n_points, cells);
  self->points = g_new(Point, (size_t)cells[0] * cells[1] * cells[2]);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  int cell[3];
  for (cell[2] = 0; cell[2] < cells[2]; cell[2]++)
    for (cell[1] = 0; cell[1] < cells[1]; cell[1]++)
      for (cell[0] = 0; cell[0] < cells[0]; cell[0]++) {
        const guint32 bits = g_rand_int(random);
        double voxel[3];
        for (int axis = 0; axis < 3; axis++)
          voxel[axis] =
              (cell[axis] + (bits >> 10 * axis & 1023) / 1024.) * (size[axis] - 1) / cells[axis];
        add_point(self, voxel);
      }

  for (const Point *point = self->points; point < self->points + self->n_points; point++)
    for (int i = 0; i < 3; i++)
      for (int j = 0; j < 3; j++)
        self->moments[i][j] += (double)point->offset[i] * point->offset[j] / self->n_points;
  return self;
}

void oz_optimiser_free(OzOptimiser *self) {
  g_free(self->points);
  g_free(self);
}

double oz_optimiser_distance(const OzOptimiser *self, const OzTransform *a, const OzTransform *b) {
  double sum = 0;
  for (int row = 0; row < 3; row++) {
    double d[4];
    for (int column = 0; column < 4; column++)
      d[column] = a->matrix[row][column] - b->matrix[row][column];
    const double shift = oz_vec3_dot((OzVec3){d[0], d[1], d[2]}, self->middle) + d[3];
    sum += shift * shift;
    for (int i = 0; i < 3; i++)
      for (int j = 0; j < 3; j++)
        sum += d[i] * d[j] * self->moments[i][j];
  }
  return sqrt(fmax(sum, 0));
}

/* The joint histogram. A value of the larger scan is spread over three columns by a quadratic
 * B-spline, which makes the information smooth. */
typedef float Histogram[MOST_BINS][MOST_BINS + 3];

static int fill_histograms(const OzOptimiser *self, const OzTransform *transform, Hit *hits,
                           Histogram *histograms) {
  const Map map = map_for(self, transform, self->larger);
  Hit *hit = hits;
  for (const Point *point = self->points; point < self->points + self->n_points; point++) {
    float value;
    if (!sample(self->larger, &map, point->offset, &value, hit->gradient))
      continue;
    hit->point = point;
    hit->position = value * (float)self->n_bins;
    const int column = (int)hit->position;
    const float t = hit->position - (float)column, low = (1 - t) * (1 - t) / 2, high = t * t / 2;
    float *cells = histograms[point->region][point->bin] + column;
    cells[0] += low;
    cells[1] += 1 - low - high;
    cells[2] += high;
    hit++;
  }
  return (int)(hit - hits);
}

/* Returns the total information, and leaves the logarithm of each row's likelihood given the
 * column. */
static double take_logarithms(Histogram histogram, int n_bins) {
  /* A little of the rows' own distribution in each column keeps rare pairs from steering. */
  const float prior = 2;
  float rows[MOST_BINS] = {0}, columns[MOST_BINS + 3] = {0}, total = 0;
  for (int row = 0; row < n_bins; row++)
    for (int column = 0; column < n_bins + 3; column++) {
      rows[row] += histogram[row][column];
      columns[column] += histogram[row][column];
      total += histogram[row][column];
    }
  if (total == 0)
    return 0;
  double sum = 0;
  for (int row = 0; row < n_bins; row++) {
    const float share = rows[row] / total;
    for (int column = 0; column < n_bins + 3 && share > 0; column++) {
      const float count = histogram[row][column];
      histogram[row][column] = logf((count / share + prior) / (columns[column] + prior));
      sum += count * histogram[row][column];
    }
  }
  return fmax(sum - n_bins * n_bins / 4., 0);
}

static void factorise(Slope *slope) {
  double(*h)[MOST_PARAMETERS] = slope->hessian;
  for (int i = 0; i < slope->n_parameters; i++) {
    h[i][i] = h[i][i] * 1.001 + 1e-12;
    for (int j = 0; j <= i; j++) {
      for (int k = 0; k < j; k++)
        h[i][j] -= h[i][k] * h[j][k];
      h[i][j] = i == j ? sqrt(h[i][i]) : h[i][j] / h[j][j];
    }
  }
}

static void solve(const Slope *slope, double *step) {
  const int n = slope->n_parameters;
  for (int i = 0; i < n; i++) {
    step[i] = slope->gradient[i];
    for (int k = 0; k < i; k++)
      step[i] -= slope->hessian[i][k] * step[k];
    step[i] /= slope->hessian[i][i];
  }
  for (int i = n - 1; i >= 0; i--) {
    for (int k = i + 1; k < n; k++)
      step[i] -= slope->hessian[k][i] * step[k];
    step[i] /= slope->hessian[i][i];
  }
}

static void find_slope(const Hit *hits, int n_hits, Histogram *logarithms, gboolean finds_hessian,
                       Slope *slope) {
  const int n = slope->n_parameters;
  memset(slope->gradient, 0, sizeof slope->gradient);
  if (finds_hessian)
    memset(slope->hessian, 0, sizeof slope->hessian);
  for (const Hit *hit = hits; hit < hits + n_hits; hit++) {
    const int column = (int)hit->position;
    const float t = hit->position - (float)column,
                *l = logarithms[hit->point->region][hit->point->bin] + column;
    const float pull = (1 - t) * (l[1] - l[0]) + t * (l[2] - l[1]), *x = hit->point->offset;
    double score[MOST_PARAMETERS];
    for (int i = 0; i < 3; i++)
      score[i] = pull * hit->gradient[i];
    if (n == MOST_PARAMETERS) {
      for (int i = 0; i < 9; i++)
        score[3 + i] = score[i / 3] * x[i % 3];
    } else {
      score[3] = x[1] * score[2] - x[2] * score[1];
      score[4] = x[2] * score[0] - x[0] * score[2];
      score[5] = x[0] * score[1] - x[1] * score[0];
    }
    for (int i = 0; i < n; i++)
      slope->gradient[i] += score[i];
    for (int i = 0; i < n && finds_hessian; i++)
      for (int j = 0; j <= i; j++)
        slope->hessian[i][j] += score[i] * score[j];
  }
  if (finds_hessian)
    factorise(slope);
}

static OzTransform take_step(const OzOptimiser *self, const OzTransform *transform,
                             const double *step, int n_parameters, double gain) {
  OzTransform change = OZ_TRANSFORM_IDENTITY;
  if (n_parameters == MOST_PARAMETERS) {
    for (int i = 0; i < 9; i++)
      change.matrix[i / 3][i % 3] += gain * step[3 + i];
  } else {
    const OzVec3 axis = {step[3], step[4], step[5]};
    if (oz_vec3_length(axis) > 0)
      change = oz_transform_rotation((OzVec3){0}, oz_vec3_unit(axis), gain * oz_vec3_length(axis));
  }
  const OzVec3 drift = oz_vec3_add(oz_transform_point(&change, self->middle), -1, self->middle);
  for (int row = 0; row < 3; row++)
    change.matrix[row][3] = gain * step[row] - oz_vec3_get(drift, row);
  return oz_transform_compose(transform, &change);
}

static double dot(const double *a, const double *b, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++)
    sum += a[i] * b[i];
  return sum;
}

/* A step's length comes from how the slope along the last one changed. The information itself would
 * be a poor guide, because it also changes with the points that enter and leave the overlap. */
OzPose oz_optimiser_improve(const OzOptimiser *self, const OzTransform *start, gboolean is_affine,
                            int most_steps, double tolerance) {
  const int n = is_affine ? MOST_PARAMETERS : 6;
  const double voxel = self->smaller->spacing;
  g_autofree Hit *hits = g_new(Hit, self->n_points + 1);
  const size_t n_regions = oz_grid_count(&self->regions);
  g_autofree Histogram *histograms = g_new(Histogram, n_regions);
  OzPose pose = {.transform = *start};
  Slope slope = {.n_parameters = n};
  double step[MOST_PARAMETERS] = {0}, gain = 1. / self->n_bins, rise = 0, reach = voxel;
  for (int n_steps = 0, n_short = 0;; n_steps++) {
    memset(histograms, 0, n_regions * sizeof *histograms);
    const int n_hits = fill_histograms(self, &pose.transform, hits, histograms);
    pose.overlap = (double)n_hits / MAX(self->n_points, 1);
    pose.information = 0;
    for (size_t i = 0; i < n_regions && n_hits >= LEAST_POINTS; i++)
      pose.information += take_logarithms(histograms[i], self->n_bins) / n_hits;
    if (n_hits < LEAST_POINTS || n_steps == most_steps || n_short == 2)
      return pose;

    find_slope(hits, n_hits, histograms, n_steps % 4 == 0, &slope);
    if (n_steps > 0) {
      const double left = dot(slope.gradient, step, n) / rise;
      gain *= CLAMP(1 / fmax(1 - left, 0.01), 0.3, 3);
      reach = left < -0.3 ? reach * 0.6 : fmin(reach * 1.2, voxel);
    }
    solve(&slope, step);
    rise = dot(slope.gradient, step, n);
    if (!(rise > 0))
      return pose;
    /* Far below a voxel, a step's effect is in proportion to its gain. */
    const OzTransform probe = take_step(self, &pose.transform, step, n, gain * 1e-3);
    const double length = 1e3 * oz_optimiser_distance(self, &pose.transform, &probe);
    if (length > reach)
      gain *= reach / length;
    pose.transform = take_step(self, &pose.transform, step, n, gain);
    n_short = fmin(length, reach) < tolerance * voxel ? n_short + 1 : 0;
  }
}

/* Between two scans of one thing, edges run in the same direction, whichever side is brighter. In
 * a body most edges are upright anyway, so chance is measured too, a few voxels to either side. */
void oz_optimiser_compare_edges(const OzOptimiser *self, const OzTransform *transform,
                                double agreements[3]) {
  const Map own = map_for(self, &OZ_TRANSFORM_IDENTITY, self->smaller);
  const Map other = map_for(self, transform, self->larger);
  const float aside = (float)(4 * self->smaller->spacing);
  double sums[3][2] = {{0}}, weights[3][2] = {{0}};
  for (int i = 0; i < self->n_points; i++) {
    const int axis = i % 3;
    float value, a[3], b[2][3], x[3];
    memcpy(x, self->points[i].offset, sizeof x);
    if (!sample(self->smaller, &own, x, &value, a) ||
        !sample(self->larger, &other, x, &value, b[0]))
      continue;
    x[axis] += i % 2 == 0 ? aside : -aside;
    if (!sample(self->larger, &other, x, &value, b[1]))
      continue;
    for (int is_chance = 0; is_chance < 2; is_chance++) {
      const float *g = b[is_chance];
      const double along = a[0] * g[0] + a[1] * g[1] + a[2] * g[2];
      const double both =
          (a[0] * a[0] + a[1] * a[1] + a[2] * a[2]) * (g[0] * g[0] + g[1] * g[1] + g[2] * g[2]);
      if (both > 0) {
        const double weight = sqrt(sqrt(both));
        sums[axis][is_chance] += weight * along * along / both;
        weights[axis][is_chance] += weight;
      }
    }
  }
  for (int axis = 0; axis < 3; axis++) {
    const double fit = sums[axis][0] / weights[axis][0], chance = sums[axis][1] / weights[axis][1];
    agreements[axis] =
        isfinite(fit + chance) ? CLAMP((fit - chance) / fmax(1 - chance, 0.01), 0, 1) : NAN;
  }
}
