#include "engine/render/oz-slice-labels.h"

#include "engine/labels/oz-region.h"
#include "engine/render/oz-view-private.h"

#define READ_AHEAD 32 /* voxels */

static void read_aligned_row(const guint16 *labels, const OzView *view, int y, guint16 *row) {
  const guint16 *from = labels + oz_axes_index(&view->axes, 0, y, view->slice);
  const ptrdiff_t stride = view->axes.stride[0];
  for (int x = 0, width = view->count[0]; x < width; x++) {
    if (x + READ_AHEAD < width)
      __builtin_prefetch(from + (x + READ_AHEAD) * stride, 0, 0);
    row[x] = from[x * stride];
  }
}

static void read_general_row(const guint16 *labels, const OzView *view, int y, guint16 *row) {
  const int *size = view->grid.size;
  double first[3], second[3];
  oz_view_position_to_grid(view, (double[]){0, y, view->slice}, first);
  oz_view_position_to_grid(view, (double[]){1, y, view->slice}, second);
  for (int x = 0; x < view->count[0]; x++) {
    gboolean inside = TRUE;
    size_t index = 0;
    for (int axis = 2; inside && axis >= 0; axis--) {
      const double at = first[axis] + x * (second[axis] - first[axis]) + 0.5;
      inside = at >= 0 && at < size[axis];
      index = inside ? index * size[axis] + (size_t)at : 0;
    }
    row[x] = inside ? labels[index] : 0;
  }
}

/* The label in each column of one of the slice's rows. */
static void read_row(const guint16 *labels, const OzView *view, int y, guint16 *row) {
  if (view->aligned)
    read_aligned_row(labels, view, y, row);
  else
    read_general_row(labels, view, y, row);
}

gboolean oz_slice_labels_has_any(const OzOverlay *overlay, const OzView *view) {
  g_autofree guint16 *row = g_new0(guint16, view->count[0]);
  for (int y = 0; overlay->labels != NULL && y < view->count[1]; y++) {
    read_row(overlay->labels, view, y, row);
    for (int x = 0; x < view->count[0]; x++)
      if (overlay->palette[row[x]] >> 24 != 0)
        return TRUE;
  }
  return FALSE;
}

/* Anchors */

/* An OzRegion for each label in the slice, whose runs count its columns and rows. NULL for noise.
 */
static GPtrArray *find_regions(const guint16 *labels, const OzView *view) {
  const OzGrid grid = {.size = {view->count[0], view->count[1], 1}};
  g_autofree guint16 *slice = g_new0(guint16, oz_grid_count(&grid));
  for (int y = 0; y < view->count[1]; y++)
    read_row(labels, view, y, slice + oz_grid_row_start(&grid, y, 0));
  return oz_regions_find(slice, &grid, NULL, NULL);
}

static int compare_areas(gconstpointer a, gconstpointer b) {
  return ((const OzAnchor *)b)->area - ((const OzAnchor *)a)->area;
}

/* The middle of the longest run in the median row, which is inside even a ring or a crescent. */
static OzAnchor anchor_for(const OzRegion *region, const OzView *view) {
  OzAnchor anchor = {.label = region->label, .area = (int)region->n_voxels};
  const OzRowRun *runs = oz_region_run(region, 0), *best = runs;
  for (int before = best->length; 2 * before < anchor.area; before += best->length)
    best++;
  for (guint i = 0; i < region->runs->len; i++)
    if (runs[i].y == best->y && runs[i].length > best->length)
      best = &runs[i];
  const int column = best->x + best->length / 2;
  oz_view_position_to_voxel(view, (double[]){column, best->y, view->slice}, anchor.voxel);
  return anchor;
}

GArray *oz_slice_labels_find_anchors(const OzOverlay *overlay, const OzView *view) {
  GArray *anchors = g_array_new(FALSE, FALSE, sizeof(OzAnchor));
  g_autoptr(GPtrArray) regions =
      overlay->labels != NULL ? find_regions(overlay->labels, view) : NULL;
  for (guint i = 0; regions != NULL && i < regions->len; i++) {
    const OzRegion *region = regions->pdata[i];
    if (overlay->palette[region->label] >> 24 == 0)
      continue;
    const OzAnchor anchor = anchor_for(region, view);
    g_array_append_val(anchors, anchor);
  }
  g_array_sort(anchors, compare_areas);
  return anchors;
}
