#include "engine/mesh/oz-mesh-private.h"

/* A thick slice is cut into no more cells than this. */
#define MAX_CUT 8

#define SPECK_FULLNESS 176

static const OzCellRange empty_range = {0};

static int block_at(const OzCells *cells, const OzRegion *region, int axis, int voxel) {
  return 1 + (voxel - region->box.first[axis]) / cells->pool[axis];
}

static int count_blocks(const OzCells *cells, int axis) {
  return cells->block_of[axis][cells->size[axis] - 1] + 1;
}

static OzCellRange join(OzCellRange a, OzCellRange b) {
  if (a.end == 0 || b.end == 0)
    return a.end == 0 ? b : a;
  return (OzCellRange){MIN(a.first, b.first), MAX(a.end, b.end), 0};
}

/* Gives each range its `start`, and returns the number of entries. */
static size_t pack_ranges(OzCellRange *ranges, size_t count) {
  size_t total = 0;
  for (size_t i = 0; i < count; i++) {
    ranges[i].start = total;
    total += ranges[i].end - ranges[i].first;
  }
  return total;
}

static const OzCellRange *find_row(const OzCells *cells, int y, int z) {
  const OzCellRange *plane = &cells->planes[z];
  return y >= plane->first && y < plane->end ? &cells->rows[plane->start + y - plane->first]
                                             : &empty_range;
}

static OzCellRange *row_of_run(OzCells *cells, const OzRegion *region, const OzRowRun *run) {
  const OzCellRange *plane = &cells->planes[block_at(cells, region, 2, run->z)];
  return &cells->rows[plane->start + block_at(cells, region, 1, run->y) - plane->first];
}

/* Returns the number of blocks that are kept. */
static size_t find_ranges(OzCells *cells, const OzRegion *region) {
  cells->planes = g_new0(OzCellRange, count_blocks(cells, 2));
  for (guint i = 0; i < region->runs->len; i++) {
    const OzRowRun *run = oz_region_run(region, i);
    OzCellRange *plane = &cells->planes[block_at(cells, region, 2, run->z)];
    const int y = block_at(cells, region, 1, run->y);
    *plane = join(*plane, (OzCellRange){y, y + 1, 0});
  }
  const size_t n_rows = pack_ranges(cells->planes, count_blocks(cells, 2));
  cells->rows = g_new0(OzCellRange, n_rows);
  for (guint i = 0; i < region->runs->len; i++) {
    const OzRowRun *run = oz_region_run(region, i);
    OzCellRange *row = row_of_run(cells, region, run);
    *row = join(*row, (OzCellRange){block_at(cells, region, 0, run->x),
                                    block_at(cells, region, 0, run->x + run->length - 1) + 1, 0});
  }
  return pack_ranges(cells->rows, n_rows);
}

/* `counts` starts with the block at `start`. */
static void count_run(OzCells *cells, const OzRegion *region, const OzRowRun *run, size_t start,
                      guint32 *counts) {
  const int pool = cells->pool[0];
  const OzCellRange *row = row_of_run(cells, region, run);
  int x = run->x - region->box.first[0], end = x + run->length;
  for (int block = x / pool; x < end; block++) {
    int next = MIN((block + 1) * pool, end);
    counts[row->start - start + 1 + block - row->first] += next - x;
    x = next;
  }
}

static void fill_blocks(OzCells *cells, const OzRegion *region) {
  const float scale = (float)OZ_CELL_FULL / cells->pool[0] / cells->pool[1] / cells->pool[2];
  for (guint i = 0; i < region->runs->len;) {
    const int z = block_at(cells, region, 2, oz_region_run(region, i)->z);
    const int end = region->box.first[2] + z * cells->pool[2];
    const OzCellRange *last = find_row(cells, cells->planes[z].end - 1, z);
    const size_t start = find_row(cells, cells->planes[z].first, z)->start;
    const size_t count = last->start + last->end - last->first - start;
    g_autofree guint32 *counts = g_new0(guint32, count);
    for (; i < region->runs->len && oz_region_run(region, i)->z < end; i++)
      count_run(cells, region, oz_region_run(region, i), start, counts);
    guint8 *plane = cells->blocks + start;
    for (size_t block = 0; block < count; block++)
      plane[block] = (guint8)(counts[block] * scale + 0.999F);
  }
}

static gboolean is_fullest_around(const OzCells *cells, guint8 fullness, int x, int y, int z) {
  for (int i = 0; i < 9; i++) {
    const OzCellRange *row = find_row(cells, y + i % 3 - 1, z + i / 3 - 1);
    for (int other = MAX(x - 1, row->first); other < MIN(x + 2, row->end); other++)
      if (cells->blocks[row->start + other - row->first] > fullness)
        return FALSE;
  }
  return TRUE;
}

/* A stray voxel or a small lesion must not vanish in a block that it does not half fill. */
static void keep_specks(OzCells *cells) {
  for (int z = 0; z < count_blocks(cells, 2); z++) {
    for (int y = cells->planes[z].first; y < cells->planes[z].end; y++) {
      const OzCellRange row = *find_row(cells, y, z);
      guint8 *block = cells->blocks + row.start;
      for (int x = row.first; x < row.end; x++, block++)
        if (*block > 0 && *block < OZ_CELL_INSIDE && is_fullest_around(cells, *block, x, y, z))
          *block = SPECK_FULLNESS;
    }
  }
}

void oz_cells_init(OzCells *cells, const OzRegion *region, double cell_mm) {
  for (int axis = 0; axis < 3; axis++) {
    double spacing = oz_grid_spacing(&region->grid, axis);
    int extent = oz_box_size(&region->box, axis);
    int pool = cells->pool[axis] = (int)CLAMP(round(cell_mm / spacing), 1, extent);
    int cut = cells->cut[axis] = (int)CLAMP(round(spacing / cell_mm), 1, MAX_CUT);
    cells->size[axis] = (extent + pool - 1) / pool * cut + 2;
    cells->step[axis] = (double)pool / cut;
    cells->first[axis] = region->box.first[axis] - 0.5 - cells->step[axis] / 2;
    cells->block_of[axis] = g_new0(int, cells->size[axis]);
    for (int i = 0; i < cells->size[axis]; i++)
      cells->block_of[axis][i] = (i + cut - 1) / cut;
  }
  const size_t n_blocks = find_ranges(cells, region);
  cells->blocks = g_new0(guint8, n_blocks);
  fill_blocks(cells, region);
  keep_specks(cells);
}

void oz_cells_clear(OzCells *cells) {
  for (int axis = 0; axis < 3; axis++)
    g_clear_pointer(&cells->block_of[axis], g_free);
  g_clear_pointer(&cells->planes, g_free);
  g_clear_pointer(&cells->rows, g_free);
  g_clear_pointer(&cells->blocks, g_free);
}

/* FALSE when the four rows are empty. */
static gboolean read_row(const OzCells *cells, OzCubeRow *cubes) {
  const OzCellRange *rows[4];
  OzCellRange used = {0};
  for (int i = 0; i < 4; i++) {
    rows[i] =
        find_row(cells, cells->block_of[1][cubes->y + i % 2], cells->block_of[2][cubes->z + i / 2]);
    used = join(used, *rows[i]);
  }
  if (used.end == 0)
    return FALSE;
  for (int i = 0; i < 4; i++) {
    memset(cubes->blocks[i] + used.first - 1, 0, used.end - used.first + 2);
    memcpy(cubes->blocks[i] + rows[i]->first, cells->blocks + rows[i]->start,
           rows[i]->end - rows[i]->first);
  }
  cubes->first = (used.first - 1) * cells->cut[0];
  cubes->last = (used.end - 1) * cells->cut[0] + 1;
  return TRUE;
}

void oz_cells_foreach_row(const OzCells *cells, void (*func)(const OzCubeRow *row, gpointer data),
                          gpointer data) {
  const size_t width = count_blocks(cells, 0);
  g_autofree guint8 *blocks = g_new0(guint8, 4 * width);
  OzCubeRow row = {.blocks = {blocks, blocks + width, blocks + 2 * width, blocks + 3 * width}};
  for (row.z = 0; row.z + 1 < cells->size[2]; row.z++) {
    const OzCellRange used = join(cells->planes[cells->block_of[2][row.z]],
                                  cells->planes[cells->block_of[2][row.z + 1]]);
    if (used.end == 0)
      continue;
    for (row.y = (used.first - 1) * cells->cut[1]; row.y <= (used.end - 1) * cells->cut[1]; row.y++)
      if (read_row(cells, &row))
        func(&row, data);
  }
}

typedef struct {
  const int *block_of;
  size_t count;
} Faces;

static void count_faces_cb(const OzCubeRow *cubes, gpointer data) {
  Faces *faces = data;
  const guint8 *row = cubes->blocks[3], *before = cubes->blocks[2], *below = cubes->blocks[1];
  size_t count = 0;
  for (int x = cubes->first + 1; x <= cubes->last; x++) {
    const int at = faces->block_of[x];
    gboolean inside = row[at] >= OZ_CELL_INSIDE;
    count += (inside != (row[faces->block_of[x - 1]] >= OZ_CELL_INSIDE)) +
             (inside != (before[at] >= OZ_CELL_INSIDE)) + (inside != (below[at] >= OZ_CELL_INSIDE));
  }
  faces->count += count;
}

size_t oz_cells_count_faces(const OzCells *cells) {
  Faces faces = {cells->block_of[0], 0};
  oz_cells_foreach_row(cells, count_faces_cb, &faces);
  return faces.count;
}
