/* Projects an image through a view's slab, by shearing and then warping.
 *
 * The rays run along the view's normal, and are sampled where they cross the grid's layers: its
 * planes across the axis along which they advance most. Within one layer, all rays are equally far
 * from the voxels' centres, so whole rows are interpolated at once. The rays make a flat grid in
 * the view's plane, which is then drawn like any other.
 *
 * What project_band() calls is inlined by force, or GCC leaves some of it without wide vectors. */
#include "engine/base/oz-vectorised.h"
#include "engine/render/oz-reslice-private.h"

/* In voxels for each layer, and in layers. Less is the rounding of a header. */
#define LEAST_SHEAR 1e-6
#define SLACK 1e-4

/* A thread takes so many rows of rays through so many layers at a time. As the rays drift by at
 * most a voxel for each layer, they cross no more of the grid's rows than the third number. */
#define BAND 64
#define GROUP 32
#define TILE_ROWS (BAND + GROUP + 2)

#define CACHE_LINE 64 /* bytes */
#define ROWS_AHEAD 3
#define COLUMNS_AHEAD 32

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

/* Where the rays of one row cross one layer. Beyond the outermost centres, the outermost voxels
 * hold. */
typedef struct {
  int b, layer;
  int first, count; /* of the rays */
  int start;        /* the voxel before the first, which can be -1 */
  int left, right;  /* the voxels to read */
  int row;          /* with the next, if that has any weight */
  float weights[2];
} Crossing;

/* Gives the rays of row `b` that cross a layer within both the slab and the grid. A mean also takes
 * a share of the layers that the slab's faces cut. */
G_ALWAYS_INLINE static inline gboolean find_crossing(const Rays *rays, int b, int layer,
                                                     Crossing *crossing) {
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
  const double within = CLAMP(y, 0, rays->size[ROWS] - 1);
  const int whole = (int)floor(shift), start = (int)low + whole, row = (int)within;
  *crossing = (Crossing){b,
                         layer,
                         (int)low,
                         (int)(high - low) + 1,
                         start,
                         MAX(start, 0),
                         MIN((int)high + whole + 1, rays->size[ALONG] - 1),
                         row,
                         {(float)(shift - whole), (float)(within - row)}};
  return TRUE;
}

/* Voxels whose neighbours ALONG are next to each other in memory. */
typedef struct {
  OzVoxels voxels;
  ptrdiff_t origin, row_stride, layer_stride;
} Layers;

/* Mixes `count` stored values of one row with those `next` further on. */
G_ALWAYS_INLINE static inline void read_rows(const OzVoxels *voxels, ptrdiff_t first,
                                             ptrdiff_t next, float weight, int count,
                                             float *restrict values) {
  switch (voxels->type) {
#define READ_ROWS(name, type)                                                                      \
  case name:                                                                                       \
    for (int i = 0; i < count; i++) {                                                              \
      const type *at = (const type *)voxels->data + first + i;                                     \
      values[i] = (float)at[0] + weight * ((float)at[next] - (float)at[0]);                        \
    }                                                                                              \
    break;
    OZ_FOR_EACH_SCALAR(READ_ROWS)
#undef READ_ROWS
  }
}

/* `values` has room for one more than there are rays. */
G_ALWAYS_INLINE static inline void sample(const Layers *layers, const Crossing *at, float *values) {
  const int skipped = at->left - at->start, count = at->count;
  const float weight = at->weights[ALONG];
  read_rows(&layers->voxels,
            layers->origin + at->layer * layers->layer_stride + at->row * layers->row_stride +
                at->left,
            at->weights[ROWS] > 0 ? layers->row_stride : 0, at->weights[ROWS],
            at->right - at->left + 1, values + skipped);
  values[0] = values[skipped];
  values[count] = values[skipped + at->right - at->left];
  if (weight > 0)
    for (int i = 0; i < count; i++)
      values[i] += weight * (values[i + 1] - values[i]);
}

/* Asks for the voxels that a later row of rays will need from this layer. Each layer's are in
 * another part of memory, so the processor cannot guess them. */
G_ALWAYS_INLINE static inline void read_ahead(const Rays *rays, const Crossing *at) {
  const int size = (int)oz_scalar_size(rays->voxels->type);
  const int row = MIN(at->row + ROWS_AHEAD, rays->size[ROWS] - 1);
  const char *voxels = (const char *)rays->voxels->data +
                       (at->layer * rays->strides[LAYERS] + row * rays->strides[ROWS]) * size;
  const int end = MIN(at->right + CACHE_LINE / size, rays->size[ALONG]);
  for (int x = at->left; x < end; x += CACHE_LINE / size)
    __builtin_prefetch(voxels + (ptrdiff_t)x * size, 0, 2);
}

/* A band of the rays' rows, and a group of layers. Both ends are just past the last. */
typedef struct {
  int top, bottom, front, back;
  Crossing *crossings;
  int n_crossings;
} Tile;

/* In voxels, for a transposed tile. It is no power of two, whose rows would crowd the cache. */
static inline ptrdiff_t get_pitch(const Rays *rays) {
  return (rays->size[ALONG] | 63) + 9;
}

/* Neighbouring columns of a row, each of which runs through a tile's layers. */
typedef struct {
  ptrdiff_t first; /* voxel */
  int count;
} Columns;

/* Copies them into a row for each layer, and reads ahead into those that come `next`. */
G_ALWAYS_INLINE static inline void transpose(const Rays *rays, Columns columns, Columns next,
                                             int n_layers, char *to) {
  const ptrdiff_t stride = rays->strides[ALONG], pitch = get_pitch(rays);
  switch (rays->voxels->type) {
#define TRANSPOSE(name, type)                                                                      \
  case name:                                                                                       \
    for (int x = 0; x < columns.count; x++) {                                                      \
      const type *data = rays->voxels->data, *column = data + columns.first + x * stride;          \
      const int beyond = x + COLUMNS_AHEAD - columns.count;                                        \
      const type *ahead = beyond < 0 ? column + COLUMNS_AHEAD * stride                             \
                                     : data + next.first + MIN(beyond, next.count - 1) * stride;   \
      __builtin_prefetch(ahead, 0, 2);                                                             \
      __builtin_prefetch(ahead + n_layers - 1, 0, 2);                                              \
      _Pragma("GCC unroll 8") for (int layer = 0; layer < n_layers;                                \
                                   layer++)((type *)to)[layer * pitch + x] = column[layer];        \
    }                                                                                              \
    break;
    OZ_FOR_EACH_SCALAR(TRANSPOSE)
#undef TRANSPOSE
  }
}

/* Where the layers lie across the order of storage, each voxel of a row is in a line of the cache
 * of its own. So what a tile needs is first copied, a line at a time, into rows in `room`. */
G_ALWAYS_INLINE static inline Layers transpose_tile(const Rays *rays, const Tile *tile,
                                                    char *room) {
  const ptrdiff_t pitch = get_pitch(rays), size = (ptrdiff_t)oz_scalar_size(rays->voxels->type);
  const Crossing *end = tile->crossings + tile->n_crossings;
  int first_row = G_MAXINT, lefts[TILE_ROWS], ends[TILE_ROWS] = {0};
  for (int i = 0; i < TILE_ROWS; i++)
    lefts[i] = G_MAXINT;
  for (const Crossing *at = tile->crossings; at < end; at++)
    first_row = MIN(first_row, at->row);
  for (const Crossing *at = tile->crossings; at < end; at++) {
    for (int i = at->row - first_row; i <= at->row - first_row + (at->weights[ROWS] > 0); i++) {
      lefts[i] = MIN(lefts[i], at->left);
      ends[i] = MAX(ends[i], at->right + 1);
    }
  }
  Layers layers = {*rays->voxels, -((ptrdiff_t)first_row * GROUP + tile->front) * pitch,
                   GROUP * pitch, pitch};
  layers.voxels.data = room;
  Columns columns[TILE_ROWS + 1] = {0};
  for (int i = 0; i < TILE_ROWS; i++)
    if (ends[i] > 0)
      columns[i] = (Columns){tile->front + (first_row + i) * rays->strides[ROWS] +
                                 lefts[i] * rays->strides[ALONG],
                             ends[i] - lefts[i]};
  for (int i = 0; i < TILE_ROWS; i++)
    if (ends[i] > 0)
      transpose(rays, columns[i], columns[columns[i + 1].count > 0 ? i + 1 : i],
                tile->back - tile->front, room + (i * layers.row_stride + lefts[i]) * size);
  return layers;
}

static inline float masked(float value, guint32 mask) {
  guint32 bits;
  memcpy(&bits, &value, sizeof bits);
  bits &= mask;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/* A layer that a face of the slab cuts counts in part. */
G_ALWAYS_INLINE static inline void add_to_mean(const float *values, int count, float height,
                                               float rise, float reach, float *restrict sums,
                                               float *restrict weights) {
  for (int i = 0; i < count; i++) {
    const float beyond = reach - 0.5F - fabsf(height + (float)i * rise);
    const float share = 1 + (beyond - fabsf(beyond)) / 2, part = share * values[i];
    /* Masks leave NaN out where a condition would keep the loop off the vectors. */
    const guint32 mask = isnan(values[i]) ? 0 : G_MAXUINT32;
    sums[i] += masked(part, mask);
    weights[i] += masked(share, mask);
  }
}

G_ALWAYS_INLINE static inline void keep_highest(const float *values, int count, float sign,
                                                float *restrict highest) {
  for (int i = 0; i < count; i++) {
    const float value = sign * values[i];
    highest[i] = value > highest[i] ? value : highest[i];
  }
}

/* What a thread works in. */
typedef struct {
  float *values;       /* for a row of rays, and one more */
  float *weights;      /* for a band of them */
  Crossing *crossings; /* for a tile */
  char *tile;          /* NULL where none is transposed */
} Room;

G_ALWAYS_INLINE static inline void project_tile(const Rays *rays, Tile *tile, const Room *room,
                                                float *results) {
  for (int b = tile->top; b < tile->bottom; b++)
    for (int layer = tile->front; layer < tile->back; layer++)
      tile->n_crossings += find_crossing(rays, b, layer, &tile->crossings[tile->n_crossings]);
  if (tile->n_crossings == 0)
    return;
  const Layers layers =
      room->tile != NULL ? transpose_tile(rays, tile, room->tile)
                         : (Layers){*rays->voxels, 0, rays->strides[ROWS], rays->strides[LAYERS]};
  for (const Crossing *at = tile->crossings; at < tile->crossings + tile->n_crossings; at++) {
    if (room->tile == NULL)
      read_ahead(rays, at);
    sample(&layers, at, room->values);
    const int first = (at->b - tile->top) * rays->count[ALONG] + at->first - rays->first[ALONG];
    const double height =
        rays->height + at->first * rays->rise[ALONG] + at->b * rays->rise[ROWS] + at->layer;
    if (rays->is_mean)
      add_to_mean(room->values, at->count, (float)height, (float)rays->rise[ALONG],
                  (float)rays->reach, results + first, room->weights + first);
    else
      keep_highest(room->values, at->count, rays->sign, results + first);
  }
}

/* Gives the rays of a band, from row `top` on, their stored values or NaN. */
OZ_VECTORISED(void, project_band, (const Rays *rays, int top, const Room *room, float *results),
              (rays, top, room, results)) {
  const int n_rows = MIN(BAND, rays->first[ROWS] + rays->count[ROWS] - top);
  const int count = n_rows * rays->count[ALONG];
  const float nothing = rays->is_mean ? 0 : -INFINITY, sign = rays->sign;
  for (int i = 0; i < count; i++)
    results[i] = nothing;
  if (rays->is_mean)
    memset(room->weights, 0, count * sizeof *room->weights);

  /* The layers that the slab has within the band. */
  const double middle = -rays->height - (top + n_rows / 2.0) * rays->rise[ROWS] -
                        (rays->first[ALONG] + rays->count[ALONG] / 2.0) * rays->rise[ALONG];
  const double reach =
      rays->reach + 1 +
      (n_rows * fabs(rays->rise[ROWS]) + rays->count[ALONG] * fabs(rays->rise[ALONG])) / 2;
  const int end = (int)CLAMP(middle + reach + 1, 0, rays->size[LAYERS]);
  for (int front = (int)CLAMP(middle - reach, 0, end); front < end; front += GROUP)
    project_tile(rays,
                 &(Tile){top, top + n_rows, front, MIN(front + GROUP, end), room->crossings, 0},
                 room, results);

  for (int i = 0; rays->is_mean && i < count; i++)
    results[i] /= room->weights[i];
  for (int i = 0; !rays->is_mean && i < count; i++)
    results[i] = results[i] == -INFINITY ? NAN : sign * results[i];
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
    const size_t width = rays.count[ALONG];
    g_autofree float *floats = g_new0(float, (BAND + 1) * width + 1);
    g_autofree char *tile =
        rays.axes[LAYERS] != 0
            ? NULL
            : g_malloc_n(get_pitch(&rays) * TILE_ROWS * GROUP, oz_scalar_size(voxels->type));
    g_autofree Crossing *crossings = g_new(Crossing, (size_t)BAND * GROUP);
    const Room room = {floats + BAND * width, floats, crossings, tile};
#pragma omp for schedule(dynamic)
    for (int row = 0; row < rays.count[ROWS]; row += BAND)
      project_band(&rays, rays.first[ROWS] + row, &room, results + row * width);
  }
  return results;
}
