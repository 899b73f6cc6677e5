/* Reads a label map in a view's plane, as a grid of cells. */
#include "engine/render/oz-reslice-private.h"

#define READ_AHEAD 32 /* cells */

static int voxel_at_pixel(const OzView *view, OzViewAxis axis, int pixel) {
  double position = oz_view_screen_to_slice(view, axis, pixel + 0.5);
  return position >= 0 && position < view->count[axis] ? (int)position : -1;
}

static OzCellBand *voxel_bands_new(const OzView *view, OzViewAxis axis, int *count) {
  g_auto(OzPixelSpan) span = oz_pixel_span_new(view, axis);
  OzCellBand *bands = g_new0(OzCellBand, span.count + 2);
  int last = 0;
  bands[0].voxel = voxel_at_pixel(view, axis, span.first - 1);
  for (int i = 0; i < span.count; i++) {
    if (i == 0 || span.samples[i].nearest != bands[last].voxel)
      bands[++last] = (OzCellBand){.voxel = span.samples[i].nearest, .start = span.first + i};
    bands[last].end = span.first + i + 1;
  }
  bands[last + 1].voxel = voxel_at_pixel(view, axis, span.first + span.count);
  *count = last + 2;
  return bands;
}

static OzCellBand *pixel_bands_new(const OzView *view, OzViewAxis axis, int *count) {
  *count = view->size[axis] + 2;
  OzCellBand *bands = g_new0(OzCellBand, *count);
  for (int pixel = 0; pixel < view->size[axis]; pixel++)
    bands[pixel + 1] = (OzCellBand){.start = pixel, .end = pixel + 1};
  return bands;
}

OzLabelCells *oz_label_cells_new(const OzView *view, const OzGrid *grid) {
  OzLabelCells *cells = g_new(OzLabelCells, 1);
  *cells = (OzLabelCells){.view = *view, .grid = *grid};
  cells->aligned = oz_view_align(view, grid, &cells->axes);
  for (OzViewAxis axis = OZ_VIEW_ACROSS; axis <= OZ_VIEW_DOWN; axis++)
    cells->bands[axis] = cells->aligned ? voxel_bands_new(view, axis, &cells->count[axis])
                                        : pixel_bands_new(view, axis, &cells->count[axis]);
  cells->labels = g_new0(guint16, oz_label_cells_count(cells));
  return cells;
}

void oz_label_cells_free(OzLabelCells *cells) {
  g_free(cells->bands[0]);
  g_free(cells->bands[1]);
  g_free(cells->labels);
  g_free(cells);
}

/* Gives the first band along an axis whose voxel is in the box, and the one after the last. */
static void find_bands(const OzLabelCells *cells, int axis, const OzBox *box, int *first,
                       int *end) {
  const int along = cells->axes.grid_axis[axis], last = cells->axes.size[axis] - 1;
  const gboolean is_reversed = cells->axes.stride[axis] < 0;
  const int low = MAX(is_reversed ? last - box->last[along] : box->first[along], 0);
  const int high = is_reversed ? last - box->first[along] : box->last[along];
  const OzCellBand *bands = cells->bands[axis];
  for (*first = 0; *first < cells->count[axis] && bands[*first].voxel < low;)
    ++*first;
  for (*end = *first;
       *end < cells->count[axis] && bands[*end].voxel >= low && bands[*end].voxel <= high;)
    ++*end;
}

/* Across the order of storage every voxel is a cache miss, which reading ahead shortens. */
static void read_aligned(OzLabelCells *cells, const guint16 *labels, const OzBox *box) {
  const OzCellBand *columns = cells->bands[0];
  const ptrdiff_t stride = cells->axes.stride[0];
  int left, right, top, bottom;
  find_bands(cells, 0, box, &left, &right);
  find_bands(cells, 1, box, &top, &bottom);
  for (int y = top; y < bottom; y++) {
    const guint16 *from =
        labels + oz_axes_index(&cells->axes, 0, cells->bands[1][y].voxel, cells->view.slice);
    guint16 *to = cells->labels + (size_t)y * cells->count[0];
    for (int x = left; x < right; x++) {
      if (x + READ_AHEAD < right)
        __builtin_prefetch(from + columns[x + READ_AHEAD].voxel * stride, 0, 0);
      to[x] = from[columns[x].voxel * stride];
    }
  }
}

static void read_general(OzLabelCells *cells, const guint16 *labels) {
  const gint64 width = cells->grid.size[0], area = width * cells->grid.size[1];
#pragma omp parallel for num_threads(oz_reslice_count_threads(&cells->view))                       \
    schedule(dynamic, OZ_ROWS_AT_A_TIME)
  for (int y = 0; y < cells->count[1]; y++) {
    const OzScanline line = oz_scanline_new(&cells->view, &cells->grid, y - 1, 1);
    guint16 *to = cells->labels + (size_t)y * cells->count[0] + line.first + 1;
    gint64 i = line.start[0], j = line.start[1], k = line.start[2];
    for (int x = 0; x < line.count; x++, i += line.step[0], j += line.step[1], k += line.step[2])
      to[x] = labels[(i >> OZ_SCANLINE_BITS) + (j >> OZ_SCANLINE_BITS) * width +
                     (k >> OZ_SCANLINE_BITS) * area];
  }
}

void oz_label_cells_read(OzLabelCells *cells, const guint16 *labels, const OzBox *box) {
  if (cells->aligned)
    read_aligned(cells, labels, box);
  else
    read_general(cells, labels);
}
