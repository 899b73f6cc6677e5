#include "surface/oz-mesh-private.h"

/* A thick slice is cut into no more cells than this. */
#define MAX_CUT 8

#define SPECK_FULLNESS 176

typedef struct {
  int size[3]; /* with an empty block at each end */
  int pool[3]; /* voxels in a block */
  size_t stride[3];
} Layout;

static void count_run(const OzRegion *region, const Layout *layout, const OzRegionRun *run,
                      guint32 *counts) {
  const int pool = layout->pool[0];
  guint32 *row = counts + (1 + (run->y - region->low[1]) / layout->pool[1]) * layout->stride[1];
  int x = run->x - region->low[0], end = x + run->length;
  for (int block = x / pool; x < end; block++) {
    int next = MIN((block + 1) * pool, end);
    row[1 + block] += next - x;
    x = next;
  }
}

static void fill_blocks(const OzRegion *region, const Layout *layout, guint8 *blocks) {
  const float scale = (float)OZ_CELL_FULL / layout->pool[0] / layout->pool[1] / layout->pool[2];
  g_autofree guint32 *counts = g_new(guint32, layout->stride[2]);
  for (guint i = 0; i < region->runs->len;) {
    int z = (oz_region_run(region, i)->z - region->low[2]) / layout->pool[2];
    int end = region->low[2] + (z + 1) * layout->pool[2];
    memset(counts, 0, layout->stride[2] * sizeof *counts);
    for (; i < region->runs->len && oz_region_run(region, i)->z < end; i++)
      count_run(region, layout, oz_region_run(region, i), counts);
    guint8 *plane = blocks + (1 + z) * layout->stride[2];
    for (size_t block = 0; block < layout->stride[2]; block++)
      plane[block] = (guint8)(counts[block] * scale + 0.999F);
  }
}

static gboolean is_fullest_around(const guint8 *block, const Layout *layout) {
  for (ptrdiff_t dz = -1; dz <= 1; dz++)
    for (ptrdiff_t dy = -1; dy <= 1; dy++)
      for (ptrdiff_t dx = -1; dx <= 1; dx++)
        if (block[dx + dy * (ptrdiff_t)layout->stride[1] + dz * (ptrdiff_t)layout->stride[2]] >
            *block)
          return FALSE;
  return TRUE;
}

/* A stray voxel or a small lesion must not vanish in a block that it does not half fill. */
static void keep_specks(const Layout *layout, guint8 *blocks) {
  for (size_t i = 0; i < layout->stride[2] * layout->size[2]; i++)
    if (blocks[i] > 0 && blocks[i] < OZ_CELL_INSIDE && is_fullest_around(&blocks[i], layout))
      blocks[i] = SPECK_FULLNESS;
}

void oz_cells_init(OzCells *cells, const OzRegion *region, double cell_mm) {
  Layout layout;
  size_t n_blocks = 1;
  for (int axis = 0; axis < 3; axis++) {
    double spacing = oz_grid_spacing(&region->grid, axis);
    int extent = region->high[axis] - region->low[axis] + 1;
    int pool = (int)CLAMP(round(cell_mm / spacing), 1, extent);
    int cut = (int)CLAMP(round(spacing / cell_mm), 1, MAX_CUT);
    int filled = (extent + pool - 1) / pool;
    layout.size[axis] = filled + 2;
    layout.pool[axis] = pool;
    layout.stride[axis] = n_blocks;
    n_blocks *= layout.size[axis];

    cells->size[axis] = filled * cut + 2;
    cells->step[axis] = (double)pool / cut;
    cells->first[axis] = region->low[axis] - 0.5 - cells->step[axis] / 2;
    cells->offsets[axis] = g_new(size_t, cells->size[axis]);
    for (int i = 0; i < cells->size[axis]; i++)
      cells->offsets[axis][i] = (i + cut - 1) / cut * layout.stride[axis];
  }
  cells->blocks = g_new0(guint8, n_blocks);
  fill_blocks(region, &layout, cells->blocks);
  keep_specks(&layout, cells->blocks);
}

void oz_cells_clear(OzCells *cells) {
  for (int axis = 0; axis < 3; axis++)
    g_clear_pointer(&cells->offsets[axis], g_free);
  g_clear_pointer(&cells->blocks, g_free);
}

size_t oz_cells_count_faces(const OzCells *cells) {
  size_t count = 0;
  for (int z = 1; z < cells->size[2]; z++) {
    for (int y = 1; y < cells->size[1]; y++) {
      const guint8 *row = oz_cells_row(cells, y, z);
      const guint8 *before = oz_cells_row(cells, y - 1, z), *below = oz_cells_row(cells, y, z - 1);
      for (int x = 1; x < cells->size[0]; x++) {
        size_t at = cells->offsets[0][x];
        gboolean inside = row[at] >= OZ_CELL_INSIDE;
        count += (inside != (row[cells->offsets[0][x - 1]] >= OZ_CELL_INSIDE)) +
                 (inside != (before[at] >= OZ_CELL_INSIDE)) +
                 (inside != (below[at] >= OZ_CELL_INSIDE));
      }
    }
  }
  return count;
}
