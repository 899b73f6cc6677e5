/* Components are paired, and the signed distances from their edges are blended while their centres
 * travel. Outlines and holes go separately: blended whole, two thin rings would leave nothing. */
#include "engine/labels/oz-shape-interpolation.h"

#include <math.h>

#include "engine/labels/oz-components.h"

#define FAR 1e9f /* square millimetres */

/* Components that become one another. One that has no cells on a side tapers towards it. */
typedef struct {
  GArray *runs; /* OzRowRun: the cells of both sides */
  double count[2], sum[2][2];
  int first[2], size[2]; /* a window with a cell to spare around them */
  float *distance[2];    /* in that window, in millimetres; negative inside */
  float depth;           /* the largest distance inside */
} Pair;

struct _OzShapeInterpolation {
  OzGrid grid;
  GPtrArray *outlines, *holes; /* Pair */
};

static void pair_free(gpointer data) {
  Pair *pair = data;
  g_array_unref(pair->runs);
  g_free(pair->distance[0]);
  g_free(pair->distance[1]);
  g_free(pair);
}

/* Distances */

/* Each value becomes the least, over all others, of that value plus the squared distance to it: the
 * lower envelope of parabolas, as Felzenszwalb and Huttenlocher find it. */
static void relax_line(float *line, int count, ptrdiff_t stride, double spacing) {
  typedef struct {
    double at, height, from;
  } Parabola;
  g_autofree Parabola *hull = g_new0(Parabola, count);
  int top = -1;
  for (int i = 0; i < count; i++) {
    Parabola next = {i * spacing, line[i * stride], -INFINITY};
    for (; top >= 0; top--) {
      const Parabola *last = &hull[top];
      next.from = ((next.height - last->height) / (next.at - last->at) + next.at + last->at) / 2;
      if (next.from > last->from)
        break;
    }
    hull[++top] = next;
  }
  for (int i = 0, lowest = 0; i < count; i++) {
    while (lowest < top && hull[lowest + 1].from < i * spacing)
      lowest++;
    const double distance = i * spacing - hull[lowest].at;
    line[i * stride] = (float)(hull[lowest].height + distance * distance);
  }
}

/* For each cell of the window, the squared distance to the nearest whose byte is `target`. */
static float *distances_to(const guint8 *cells, guint8 target, const int size[2],
                           const OzGrid *grid) {
  const size_t count = (size_t)size[0] * size[1];
  float *squares = g_new0(float, count);
  for (size_t i = 0; i < count; i++)
    squares[i] = cells[i] == target ? 0 : FAR;
  for (int v = 0; v < size[1]; v++)
    relax_line(squares + (size_t)v * size[0], size[0], 1, grid->affine[0][0]);
  for (int u = 0; u < size[0]; u++)
    relax_line(squares + u, size[1], size[0], grid->affine[1][1]);
  return squares;
}

static void place_window(Pair *pair) {
  const OzBox box = oz_row_runs_find_box(pair->runs);
  for (int axis = 0; axis < 2; axis++) {
    pair->first[axis] = box.first[axis] - 1;
    pair->size[axis] = oz_box_size(&box, axis) + 2;
  }
}

static void measure_side(Pair *pair, int side, const guint8 *shape, const OzGrid *grid) {
  const size_t count = (size_t)pair->size[0] * pair->size[1];
  g_autofree guint8 *cells = g_malloc0(count);
  for (guint i = 0; i < pair->runs->len; i++) {
    const OzRowRun *run = &g_array_index(pair->runs, OzRowRun, i);
    const size_t u = run->x - pair->first[0], v = run->y - pair->first[1];
    memcpy(cells + v * pair->size[0] + u, shape + oz_row_run_start(run, grid), run->length);
  }
  float *distance = pair->distance[side] = distances_to(cells, TRUE, pair->size, grid);
  g_autofree float *inside = distances_to(cells, FALSE, pair->size, grid);
  /* The edge runs between the centres of cells. */
  const float half = (float)MIN(grid->affine[0][0], grid->affine[1][1]) / 2;
  for (size_t i = 0; i < count; i++) {
    distance[i] = cells[i] ? half - sqrtf(inside[i]) : sqrtf(distance[i]) - half;
    pair->depth = MAX(pair->depth, -distance[i]);
  }
}

/* Pairing */

typedef struct {
  const guint8 *const *shapes;
  int width;
} Shapes;

static void test_either(gconstpointer data, const int first[3], int count, guint8 *passes) {
  const Shapes *both = data;
  const size_t start = (size_t)first[1] * both->width + first[0];
  for (int i = 0; i < count; i++)
    passes[i] = both->shapes[0][start + i] | both->shapes[1][start + i];
}

static void weigh(Pair *pair, const Shapes *both) {
  memset(pair->count, 0, sizeof pair->count);
  memset(pair->sum, 0, sizeof pair->sum);
  for (guint i = 0; i < pair->runs->len; i++) {
    const OzRowRun *run = &g_array_index(pair->runs, OzRowRun, i);
    const size_t row = (size_t)run->y * both->width;
    for (int side = 0; side < 2; side++) {
      for (int x = run->x; x < run->x + run->length; x++) {
        const double inside = both->shapes[side][row + x];
        pair->count[side] += inside;
        pair->sum[side][0] += inside * x;
        pair->sum[side][1] += inside * run->y;
      }
    }
  }
}

static double centre(const Pair *pair, int side, int axis) {
  return pair->sum[side][axis] / pair->count[side];
}

/* Of the components that only the second side has, the nearest to one that only the first has. */
static int find_partner(const GPtrArray *pairs, const Pair *pair, const OzGrid *grid) {
  int best = -1;
  double least = INFINITY;
  for (guint i = 0; i < pairs->len; i++) {
    const Pair *other = pairs->pdata[i];
    if (other->count[0] > 0)
      continue;
    const double distance = hypot((centre(other, 1, 0) - centre(pair, 0, 0)) * grid->affine[0][0],
                                  (centre(other, 1, 1) - centre(pair, 0, 1)) * grid->affine[1][1]);
    if (distance < least) {
      least = distance;
      best = (int)i;
    }
  }
  return best;
}

static int compare_sizes(gconstpointer first, gconstpointer second) {
  const Pair *a = *(Pair *const *)first, *b = *(Pair *const *)second;
  return (a->count[0] < b->count[0]) - (a->count[0] > b->count[0]);
}

/* Components that overlap belong together. Of the others, the largest choose first. */
static GPtrArray *find_pairs(const guint8 *const shapes[2], const OzGrid *grid) {
  GPtrArray *pairs = g_ptr_array_new_with_free_func(pair_free);
  const Shapes both = {shapes, grid->size[0]};
  const OzBox box = oz_box_of_grid(grid);
  g_autoptr(GArray) runs = oz_row_runs_select(&box, test_either, &both);
  g_autoptr(GArray) components = oz_components_find(runs, OZ_CONNECT_CORNERS);
  for (guint i = 0; i < components->len; i++) {
    const OzComponent *component = &g_array_index(components, OzComponent, i);
    Pair *pair = g_new0(Pair, 1);
    pair->runs = g_array_append_vals(oz_row_runs_new(), component->runs, component->n_runs);
    weigh(pair, &both);
    g_ptr_array_add(pairs, pair);
  }
  g_ptr_array_sort(pairs, compare_sizes);
  for (guint i = 0; i < pairs->len; i++) {
    Pair *pair = pairs->pdata[i];
    const int partner = pair->count[1] == 0 ? find_partner(pairs, pair, grid) : -1;
    if (partner >= 0) {
      const GArray *more = ((Pair *)pairs->pdata[partner])->runs;
      g_array_append_vals(pair->runs, more->data, more->len);
      g_ptr_array_remove_index(pairs, partner);
      weigh(pair, &both);
    }
    place_window(pair);
    for (int side = 0; side < 2; side++)
      if (pair->count[side] > 0)
        measure_side(pair, side, shapes[side], grid);
  }
  return pairs;
}

static void test_neither(gconstpointer data, const int first[3], int count, guint8 *passes) {
  test_either(data, first, count, passes);
  for (int i = 0; i < count; i++)
    passes[i] = !passes[i];
}

static guint8 *find_holes(const guint8 *shape, const OzGrid *grid) {
  const Shapes both = {(const guint8 *[]){shape, shape}, grid->size[0]};
  const OzBox box = oz_box_of_grid(grid);
  g_autoptr(GArray) runs = oz_row_runs_select(&box, test_neither, &both);
  oz_components_keep_enclosed(runs, &box, 2);
  guint8 *holes = g_malloc0(oz_grid_count(grid));
  oz_row_runs_mark(runs, grid, holes);
  return holes;
}

static guint8 *add_holes(const guint8 *shape, const guint8 *holes, size_t count) {
  guint8 *filled = g_malloc(count);
  for (size_t i = 0; i < count; i++)
    filled[i] = shape[i] || holes[i];
  return filled;
}

OzShapeInterpolation *oz_shape_interpolation_new(const guint8 *const shapes[2], const int size[2],
                                                 const double spacing[2]) {
  OzShapeInterpolation *self = g_new(OzShapeInterpolation, 1);
  const OzGrid *grid = &self->grid;
  self->grid = (OzGrid){{size[0], size[1], 1}, {{spacing[0]}, {0, spacing[1]}, {0, 0, 1}}};
  g_autofree guint8 *first_holes = find_holes(shapes[0], grid);
  g_autofree guint8 *second_holes = find_holes(shapes[1], grid);
  g_autofree guint8 *first = add_holes(shapes[0], first_holes, oz_grid_count(grid));
  g_autofree guint8 *second = add_holes(shapes[1], second_holes, oz_grid_count(grid));
  self->outlines = find_pairs((const guint8 *[]){first, second}, grid);
  self->holes = find_pairs((const guint8 *[]){first_holes, second_holes}, grid);
  return self;
}

void oz_shape_interpolation_free(OzShapeInterpolation *self) {
  g_ptr_array_unref(self->outlines);
  g_ptr_array_unref(self->holes);
  g_free(self);
}

/* Drawing */

/* At a place of the window, or beyond it. */
static double sample(const Pair *pair, int side, double u, double v, const OzGrid *grid) {
  const double x = CLAMP(u, 0, pair->size[0] - 1), y = CLAMP(v, 0, pair->size[1] - 1);
  const int i = MIN((int)x, pair->size[0] - 2), j = MIN((int)y, pair->size[1] - 2);
  const float *top = pair->distance[side] + (size_t)j * pair->size[0] + i;
  const float *bottom = top + pair->size[0];
  const double upper = top[0] + (x - i) * (top[1] - top[0]);
  const double lower = bottom[0] + (x - i) * (bottom[1] - bottom[0]);
  return upper + (y - j) * (lower - upper) + fabs(u - x) * grid->affine[0][0] +
         fabs(v - y) * grid->affine[1][1];
}

static gboolean covers(const Pair *pair, double t, int u, int v, const OzGrid *grid) {
  if (pair->count[0] == 0)
    return sample(pair, 1, u, v, grid) + (1 - t) * pair->depth < 0;
  if (pair->count[1] == 0)
    return sample(pair, 0, u, v, grid) + t * pair->depth < 0;
  const double du = centre(pair, 1, 0) - centre(pair, 0, 0);
  const double dv = centre(pair, 1, 1) - centre(pair, 0, 1);
  return (1 - t) * sample(pair, 0, u - t * du, v - t * dv, grid) +
             t * sample(pair, 1, u + (1 - t) * du, v + (1 - t) * dv, grid) <
         1e-6;
}

static void draw_pairs(const GPtrArray *pairs, double t, const OzGrid *grid, guint8 value,
                       guint8 *cells) {
  for (guint i = 0; i < pairs->len; i++) {
    const Pair *pair = pairs->pdata[i];
    for (int v = 1; v < pair->size[1] - 1; v++)
      for (int u = 1; u < pair->size[0] - 1; u++)
        if (covers(pair, t, u, v, grid))
          cells[(size_t)(pair->first[1] + v) * grid->size[0] + pair->first[0] + u] = value;
  }
}

void oz_shape_interpolation_draw(const OzShapeInterpolation *self, double t, guint8 *cells) {
  memset(cells, FALSE, oz_grid_count(&self->grid));
  draw_pairs(self->outlines, t, &self->grid, TRUE, cells);
  draw_pairs(self->holes, t, &self->grid, FALSE, cells);
}
