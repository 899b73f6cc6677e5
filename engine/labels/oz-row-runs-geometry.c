#include "engine/labels/oz-row-runs-geometry.h"

/* Its length is 0 if it misses the box. */
static OzRowRun clip_run(OzRowRun run, const OzBox *box) {
  const int first = MAX(run.x, box->first[0]), last = MIN(run.x + run.length - 1, box->last[0]);
  const gboolean meets = first <= last && oz_box_contains(box, (int[3]){first, run.y, run.z});
  return (OzRowRun){first, run.y, run.z, meets ? last - first + 1 : 0};
}

GArray *oz_row_runs_clip(const GArray *runs, const OzBox *box) {
  GArray *inside = oz_row_runs_new();
  for (guint i = 0; i < runs->len; i++) {
    const OzRowRun run = clip_run(g_array_index(runs, OzRowRun, i), box);
    if (run.length > 0)
      g_array_append_val(inside, run);
  }
  return inside;
}

size_t oz_row_runs_count_in(const GArray *runs, const OzBox *box) {
  size_t count = 0;
  for (guint i = 0; i < runs->len; i++)
    count += clip_run(g_array_index(runs, OzRowRun, i), box).length;
  return count;
}

static GArray *shift(const GArray *runs, int axis, int distance) {
  GArray *shifted = g_array_copy((GArray *)runs);
  for (guint i = 0; i < shifted->len; i++) {
    OzRowRun *run = &g_array_index(shifted, OzRowRun, i);
    run->x += axis == 0 ? distance : 0;
    run->y += axis == 1 ? distance : 0;
    run->z += axis == 2 ? distance : 0;
  }
  return shifted;
}

GArray *oz_row_runs_dilate(const GArray *runs, const OzBox *offsets) {
  GArray *grown = g_array_copy((GArray *)runs);
  for (int axis = 0; axis < 3; axis++) {
    g_autoptr(GArray) before = grown;
    grown = shift(before, axis, offsets->first[axis]);
    /* Each union doubles the reach. */
    for (int width = 1, size = oz_box_size(offsets, axis); width < size; width *= 2) {
      g_autoptr(GArray) near = grown, far = shift(near, axis, MIN(width, size - width));
      grown = oz_row_runs_unite(near, far);
    }
  }
  return grown;
}

GArray *oz_row_runs_open(const GArray *runs, int radius, const OzBox *bounds) {
  const OzBox cube = oz_box_of_radius(radius), neighbours = oz_box_of_radius(1);
  g_autoptr(GArray) wider = oz_row_runs_dilate(runs, &neighbours);
  g_autoptr(GArray) rim = oz_row_runs_subtract(wider, runs);
  g_autoptr(GArray) bounded_rim = oz_row_runs_clip(rim, bounds);
  g_autoptr(GArray) near_rim = oz_row_runs_dilate(bounded_rim, &cube);
  g_autoptr(GArray) core = oz_row_runs_subtract(runs, near_rim);
  g_autoptr(GArray) opened = oz_row_runs_dilate(core, &cube);
  return oz_row_runs_clip(opened, bounds);
}

/* A byte for each voxel of a box. */
typedef struct {
  OzBox box;
  ptrdiff_t strides[3];
  guint8 *bytes;
} Block;

static guint8 *block_at(const Block *block, const int voxel[3]) {
  guint8 *byte = block->bytes;
  for (int axis = 0; axis < 3; axis++)
    byte += (voxel[axis] - block->box.first[axis]) * block->strides[axis];
  return byte;
}

static void read_block_cb(gconstpointer block, const int first[3], int count, guint8 *passes) {
  memcpy(passes, block_at(block, first), count);
}

/* Where one axis goes. If it is reversed, a coordinate is subtracted from `last`. */
typedef struct {
  int axis;
  gboolean reversed;
  int last;
} Move;

static void move_voxel(const Move moves[3], const int from[3], int to[3]) {
  for (int i = 0; i < 3; i++)
    to[moves[i].axis] = moves[i].reversed ? moves[i].last - from[i] : from[i];
}

static GArray *reorder(const GArray *runs, const Move moves[3]) {
  if (runs->len == 0)
    return oz_row_runs_new();
  const OzBox old = oz_row_runs_find_box(runs);
  Block block = {.box = OZ_BOX_EMPTY};
  int voxel[3];
  move_voxel(moves, old.first, voxel);
  oz_box_include(&block.box, voxel, 1);
  move_voxel(moves, old.last, voxel);
  oz_box_include(&block.box, voxel, 1);
  ptrdiff_t count = 1;
  for (int axis = 0; axis < 3; count *= oz_box_size(&block.box, axis++))
    block.strides[axis] = count;
  g_autofree guint8 *bytes = g_malloc0(count);
  block.bytes = bytes;
  const ptrdiff_t step = block.strides[moves[0].axis] * (moves[0].reversed ? -1 : 1);
  for (guint i = 0; i < runs->len; i++) {
    const OzRowRun run = g_array_index(runs, OzRowRun, i);
    move_voxel(moves, (int[3]){run.x, run.y, run.z}, voxel);
    guint8 *first = block_at(&block, voxel);
    for (int x = 0; x < run.length; x++)
      first[x * step] = 1;
  }
  return oz_row_runs_select(&block.box, read_block_cb, &block);
}

GArray *oz_row_runs_to_axes(const GArray *runs, const OzAxes *axes) {
  Move moves[3] = {0};
  for (int i = 0; i < 3; i++)
    moves[axes->grid_axis[i]] = (Move){i, axes->stride[i] < 0, axes->size[i] - 1};
  return reorder(runs, moves);
}

GArray *oz_row_runs_from_axes(const GArray *runs, const OzAxes *axes) {
  Move moves[3];
  for (int i = 0; i < 3; i++)
    moves[i] = (Move){axes->grid_axis[i], axes->stride[i] < 0, axes->size[i] - 1};
  return reorder(runs, moves);
}
