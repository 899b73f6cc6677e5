/* Projects an image through a view's slab, by shearing and then warping.
 *
 * The rays run along the view's normal, and are sampled where they cross the grid's layers: its
 * planes across the axis along which they advance most. Within one layer, all rays are equally far
 * from the voxels' centres, so whole rows are interpolated at once. The rays make a flat grid in
 * the view's plane, which is then drawn like any other. */
#include "engine/base/oz-vectorised.h"
#include "engine/render/oz-reslice-private.h"

/* In voxels for each layer, and in layers. Less is the rounding of a header. */
#define LEAST_SHEAR 1e-6
#define SLACK 1e-4

enum { ALONG, ROWS, LAYERS }; /* the grid's axes in the order in which they are walked */

/* Ray (a, b) crosses layer s at voxel (a + s * shear[ALONG], b + s * shear[ROWS]). That lies
 * height + a * rise[ALONG] + b * rise[ROWS] + s layers from the slice. */
typedef struct {
  const OzVoxels *voxels;
  int axes[3], size[3];
  ptrdiff_t strides[3];
  double shear[2], height, rise[2];
  double reach; /* half the slab's thickness, in layers */
  gboolean is_mean;
  float sign; /* -1 where the lowest stored value is wanted */
  int first[2], count[2];
} Rays;

static void aim(Rays *rays, const OzView *view, const OzGrid *grid, OzGrid *flat) {
  const OzVec3 normal = oz_view_get_normal(view), origin = oz_vec3_of_grid(grid, 3);
  const OzVec3 in_slice = oz_vec3_add(view->origin, view->slice, view->steps[OZ_VIEW_THROUGH]);
  const OzLocator locator = oz_locator_for(grid);
  const ptrdiff_t strides[3] = {1, grid->size[0], (ptrdiff_t)grid->size[0] * grid->size[1]};
  double advance[3]; /* voxels for each millimetre */
  int most = 2;
  for (int axis = 2; axis >= 0; axis--) {
    advance[axis] = oz_locate(&locator, axis, oz_vec3_add(origin, 1, normal));
    most = fabs(advance[axis]) > fabs(advance[most]) ? axis : most;
  }
  memcpy(rays->axes, (int[]){most == 0 ? 1 : 0, most == 2 ? 1 : 2, most}, sizeof rays->axes);
  for (int i = 0; i < 3; i++) {
    rays->size[i] = grid->size[rays->axes[i]];
    rays->strides[i] = strides[rays->axes[i]];
  }
  const double above = oz_vec3_dot(normal, oz_vec3_add(origin, -1, in_slice));
  rays->height = above * advance[most];
  rays->reach = fmax(view->slab.mm * fabs(advance[most]), 1) / 2;
  for (int i = ALONG; i <= ROWS; i++) {
    const OzVec3 step = oz_vec3_of_grid(grid, rays->axes[i]);
    const double shear = advance[rays->axes[i]] / advance[most], mm = oz_vec3_dot(normal, step);
    rays->shear[i] = fabs(shear) > LEAST_SHEAR ? shear : 0;
    rays->rise[i] = mm * advance[most];
    oz_vec3_into_grid(flat, i, oz_vec3_add(step, -mm, normal));
  }
  oz_vec3_into_grid(flat, 2, normal);
  oz_vec3_into_grid(flat, 3, oz_vec3_add(origin, -above, normal));
}

/* Keeps the rays that are in sight and meet the grid. FALSE for none. */
static gboolean crop(Rays *rays, const OzView *view, OzGrid *flat) {
  const OzLocator locator = oz_locator_for(flat);
  for (int i = ALONG; i <= ROWS; i++) {
    double low = INFINITY, high = -INFINITY;
    for (int corner = 0; corner < 4; corner++) {
      const OzVec3 point = oz_view_screen_to_point(view, corner & 1 ? view->size[0] + 1 : -1,
                                                   corner & 2 ? view->size[1] + 1 : -1);
      low = fmin(low, floor(oz_locate(&locator, i, point)));
      high = fmax(high, ceil(oz_locate(&locator, i, point)));
    }
    const double drift = -rays->shear[i] * (rays->size[LAYERS] - 1);
    low = fmax(low, floor(fmin(drift, 0)));
    high = fmin(high, ceil(fmax(drift, 0)) + rays->size[i] - 1);
    if (!(low <= high))
      return FALSE;
    rays->first[i] = (int)low;
    rays->count[i] = flat->size[i] = (int)(high - low) + 1;
  }
  flat->size[2] = 1;
  oz_vec3_into_grid(flat, 3,
                    oz_vec3_of_voxel(flat, (int[]){rays->first[ALONG], rays->first[ROWS], 0}));
  return TRUE;
}

/* Mixes `count` stored values of one row with those `next` further on. */
static inline void read_rows(const OzVoxels *voxels, ptrdiff_t first, ptrdiff_t next,
                             ptrdiff_t stride, float weight, int count, float *restrict values) {
  switch (voxels->type) {
#define READ_ROWS(name, type)                                                                      \
  case name: {                                                                                     \
    const type *a = (const type *)voxels->data + first, *b = a + next;                             \
    if (stride == 1)                                                                               \
      for (int i = 0; i < count; i++)                                                              \
        values[i] = (float)a[i] + weight * ((float)b[i] - (float)a[i]);                            \
    else if (next == 0)                                                                            \
      for (int i = 0; i < count; i++)                                                              \
        values[i] = (float)a[i * stride];                                                          \
    else                                                                                           \
      for (int i = 0; i < count; i++)                                                              \
        values[i] = (float)a[i * stride] + weight * ((float)b[i * stride] - (float)a[i * stride]); \
    break;                                                                                         \
  }
    OZ_FOR_EACH_SCALAR(READ_ROWS)
#undef READ_ROWS
  }
}

/* Samples rays `first` to `last` of row `b` in a layer. Beyond the outermost centres, the outermost
 * voxels hold. `values` has room for one more. */
static inline void sample(const Rays *rays, int b, int layer, int first, int last, float *values) {
  const double y = CLAMP(b + layer * rays->shear[ROWS], 0, rays->size[ROWS] - 1);
  const double shift = layer * rays->shear[ALONG];
  const int row = (int)y, whole = (int)floor(shift), count = last - first + 1;
  const float weight = (float)(shift - whole);
  const int left = MAX(first + whole, 0), right = MIN(last + whole + 1, rays->size[ALONG] - 1);
  const int skipped = left - (first + whole);
  read_rows(rays->voxels,
            layer * rays->strides[LAYERS] + row * rays->strides[ROWS] + left * rays->strides[ALONG],
            y > row ? rays->strides[ROWS] : 0, rays->strides[ALONG], (float)(y - row),
            right - left + 1, values + skipped);
  values[0] = values[skipped];
  values[count] = values[skipped + right - left];
  if (weight > 0)
    for (int i = 0; i < count; i++)
      values[i] += weight * (values[i + 1] - values[i]);
}

/* Gives the rays of row `b` that cross a layer within both the slab and the grid. A mean also takes
 * a share of the layers that the slab's faces cut. */
static inline gboolean find_rays(const Rays *rays, int b, int layer, int *first, int *last) {
  const double y = b + layer * rays->shear[ROWS], shift = layer * rays->shear[ALONG];
  const double height = rays->height + b * rays->rise[ROWS] + layer, rise = rays->rise[ALONG];
  const double reach = rays->reach + (rays->is_mean ? 0.5 - SLACK : SLACK);
  double low = MAX(rays->first[ALONG], ceil(-0.5 - shift));
  double high =
      MIN(rays->first[ALONG] + rays->count[ALONG], ceil(rays->size[ALONG] - 0.5 - shift)) - 1;
  if (y < -0.5 || y >= rays->size[ROWS] - 0.5 || (rise == 0 && fabs(height) > reach))
    return FALSE;
  if (rise != 0) {
    low = MAX(low, ceil(-height / rise - reach / fabs(rise)));
    high = MIN(high, floor(-height / rise + reach / fabs(rise)));
  }
  if (!(low <= high))
    return FALSE;
  *first = (int)low;
  *last = (int)high;
  return TRUE;
}

static inline void add_to_mean(const float *values, int count, float height, float rise,
                               float reach, float *restrict sums, float *restrict weights) {
  for (int i = 0; i < count; i++) {
    const float share = reach + 0.5F - fabsf(height + (float)i * rise);
    const float value = isnan(values[i]) ? 0 : values[i];
    const float most = isnan(values[i]) ? 0 : 1;
    const float weight = share < most ? share : most;
    sums[i] += weight * value;
    weights[i] += weight;
  }
}

static inline void keep_highest(const float *values, int count, float sign,
                                float *restrict highest) {
  for (int i = 0; i < count; i++) {
    const float value = sign * values[i];
    highest[i] = value > highest[i] ? value : highest[i];
  }
}

/* Gives a row of rays their stored values, or NaN. `room` holds two such rows and one value. */
OZ_VECTORISED(void, project_row, (const Rays *rays, int b, float *room, float *results),
              (rays, b, room, results)) {
  const int count = rays->count[ALONG], start = rays->first[ALONG];
  float *weights = room, *values = room + count;
  for (int i = 0; i < count; i++) {
    results[i] = rays->is_mean ? 0 : -INFINITY;
    weights[i] = 0;
  }
  for (int layer = 0, first, last; layer < rays->size[LAYERS]; layer++) {
    if (!find_rays(rays, b, layer, &first, &last))
      continue;
    sample(rays, b, layer, first, last, values);
    const double height = rays->height + first * rays->rise[ALONG] + b * rays->rise[ROWS] + layer;
    if (rays->is_mean)
      add_to_mean(values, last - first + 1, (float)height, (float)rays->rise[ALONG],
                  (float)rays->reach, results + (first - start), weights + (first - start));
    else
      keep_highest(values, last - first + 1, rays->sign, results + (first - start));
  }
  for (int i = 0; i < count; i++)
    if (rays->is_mean)
      results[i] /= weights[i];
    else
      results[i] = results[i] == -INFINITY ? NAN : rays->sign * results[i];
}

float *oz_reslice_project(const OzView *view, const OzVoxels *voxels, const OzGrid *grid,
                          OzGrid *flat) {
  Rays rays = {
      .voxels = voxels,
      .is_mean = view->slab.mode == OZ_SLAB_MEAN,
      .sign = (view->slab.mode == OZ_SLAB_MINIMUM) != (voxels->slope < 0) ? -1 : 1,
  };
  aim(&rays, view, grid, flat);
  float *results = crop(&rays, view, flat) ? g_try_new(float, oz_grid_count(flat)) : NULL;
  if (results == NULL)
    return NULL;
#pragma omp parallel num_threads(oz_reslice_count_threads(view))
  {
    g_autofree float *room = g_new0(float, 2 * (size_t)rays.count[ALONG] + 1);
#pragma omp for schedule(dynamic, OZ_ROWS_AT_A_TIME)
    for (int row = 0; row < rays.count[ROWS]; row++)
      project_row(&rays, rays.first[ROWS] + row, room, results + (size_t)row * rays.count[ALONG]);
  }
  return results;
}
