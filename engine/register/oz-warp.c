#include "engine/register/oz-warp.h"

#include "engine/base/oz-error.h"

/* The voxel before a point, the steps to the next along each axis, and how far it is to there. */
typedef struct {
  size_t index, steps[3];
  double shares[3];
} Cell;

/* A scan reaches to its voxels' outer faces, as in ITK. */
static inline gboolean find_cell(const OzGrid *grid, double map[3][4], int i, int j, int k,
                                 Cell *cell) {
  size_t stride = 1;
  cell->index = 0;
  for (int axis = 0; axis < 3; axis++) {
    const int last = grid->size[axis] - 1;
    const double at = map[axis][0] * i + map[axis][1] * j + map[axis][2] * k + map[axis][3];
    if (!(at >= -0.5 && at < last + 0.5))
      return FALSE;
    const int before = (int)at;
    cell->index += before * stride;
    cell->steps[axis] = before < last ? stride : 0;
    cell->shares[axis] = MAX(at - before, 0);
    stride *= grid->size[axis];
  }
  return TRUE;
}

static inline double mix(double a, double b, double share) {
  return a + share * (b - a);
}

/* The largest 64-bit integers have no double, and would overflow on the way back. */
static inline double round_for(OzScalar type, double value) {
  if (type >= OZ_FLOAT32)
    return value;
  return MIN(value + (value < 0 ? -0.5 : 0.5), type == OZ_UINT64 ? 1.8e19 : 9.2e18);
}

#define DEFINE_WARP(name, type)                                                                    \
  static void warp_##name(const void *data, const OzGrid *from, double map[3][4], double outside,  \
                          int j, int k, int count, void *row) {                                    \
    for (int i = 0; i < count; i++) {                                                              \
      Cell c;                                                                                      \
      double value = outside, along[4];                                                            \
      if (find_cell(from, map, i, j, k, &c)) {                                                     \
        for (int n = 0; n < 4; n++) {                                                              \
          const type *v = (const type *)data + c.index + n % 2 * c.steps[1] + n / 2 * c.steps[2];  \
          along[n] = mix((double)v[0], (double)v[c.steps[0]], c.shares[0]);                        \
        }                                                                                          \
        value = mix(mix(along[0], along[1], c.shares[1]), mix(along[2], along[3], c.shares[1]),    \
                    c.shares[2]);                                                                  \
      }                                                                                            \
      ((type *)row)[i] = (type)round_for(name, value);                                             \
    }                                                                                              \
  }
OZ_FOR_EACH_SCALAR(DEFINE_WARP)

OzImage *oz_warp_image(const OzImage *moving, const OzTransform *moving_to_fixed,
                       const OzImage *fixed, GCancellable *cancellable, GError **error) {
  const OzGrid *grid = &fixed->grid, placed = oz_transform_grid(moving_to_fixed, &moving->grid);
  const OzVoxels *stored = &moving->voxels;
  const size_t count = oz_grid_count(grid), bytes = oz_scalar_size(stored->type);
  char *data = oz_try_alloc(count, bytes * moving->n_frames, error);
  if (data == NULL)
    return NULL;
  g_autoptr(OzImage) result = oz_image_new(grid, moving->n_frames, stored->type, data);
  double map[3][4];
  oz_grid_map(grid, &placed, map);
  const double outside = (moving->min - stored->intercept) / stored->slope;

  for (int frame = 0; frame < moving->n_frames; frame++) {
    const void *from = oz_image_frame(moving, frame).data;
#pragma omp parallel for schedule(dynamic)
    for (int k = 0; k < grid->size[2]; k++)
      for (int j = 0; j < grid->size[1] && !g_cancellable_is_cancelled(cancellable); j++) {
        void *row = data + (frame * count + oz_grid_row_start(grid, j, k)) * bytes;
        switch (stored->type) {
#define CALL_WARP(name, type)                                                                      \
  case name:                                                                                       \
    warp_##name(from, &placed, map, outside, j, k, grid->size[0], row);                            \
    break;
          OZ_FOR_EACH_SCALAR(CALL_WARP)
        }
      }
  }
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return NULL;

  result->voxels.slope = stored->slope;
  result->voxels.intercept = stored->intercept;
  result->oriented = fixed->oriented;
  /* A header also has the time between frames, which is not the fixed scan's to give. */
  if (moving->n_frames == 1)
    result->source = fixed->source;
  if (moving->frame_times != NULL)
    result->frame_times = g_memdup2(moving->frame_times, moving->n_frames * sizeof(double));
  result->modality = g_strdup(moving->modality);
  oz_image_finish(result);
  return g_steal_pointer(&result);
}
