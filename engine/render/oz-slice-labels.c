#include "engine/render/oz-slice-labels.h"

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

typedef struct {
  int label, row, first, count;
} Run;

static GArray *list_runs(const OzOverlay *overlay, const OzView *view) {
  GArray *runs = g_array_new(FALSE, FALSE, sizeof(Run));
  const int width = view->count[0];
  g_autofree guint16 *row = g_new0(guint16, width);
  for (int y = 0; overlay->labels != NULL && y < view->count[1]; y++) {
    read_row(overlay->labels, view, y, row);
    for (int x = 0, end; x < width; x = end) {
      for (end = x + 1; end < width && row[end] == row[x];)
        end++;
      if (overlay->palette[row[x]] >> 24 != 0)
        g_array_append_vals(runs, &(Run){row[x], y, x, end - x}, 1);
    }
  }
  return runs;
}

static int compare_labels(gconstpointer a, gconstpointer b) {
  return ((const Run *)a)->label - ((const Run *)b)->label;
}

static int compare_areas(gconstpointer a, gconstpointer b) {
  return ((const OzAnchor *)b)->area - ((const OzAnchor *)a)->area;
}

/* The middle of the longest run in the median row, which is inside even a ring or a crescent. */
static OzAnchor anchor_for(const Run *runs, guint count, const OzView *view) {
  OzAnchor anchor = {.label = runs->label};
  for (guint i = 0; i < count; i++)
    anchor.area += runs[i].count;
  const Run *best = runs;
  for (int before = best->count; 2 * before < anchor.area; before += best->count)
    best++;
  for (guint i = 0; i < count; i++)
    if (runs[i].row == best->row && runs[i].count > best->count)
      best = &runs[i];
  const int column = best->first + best->count / 2;
  oz_view_position_to_voxel(view, (double[]){column, best->row, view->slice}, anchor.voxel);
  return anchor;
}

GArray *oz_slice_labels_find_anchors(const OzOverlay *overlay, const OzView *view) {
  g_autoptr(GArray) all = list_runs(overlay, view);
  g_array_sort(all, compare_labels); /* stable, so rows stay in order */
  const Run *runs = (const Run *)all->data;
  GArray *anchors = g_array_new(FALSE, FALSE, sizeof(OzAnchor));
  for (guint first = 0, end; first < all->len; first = end) {
    for (end = first + 1; end < all->len && runs[end].label == runs[first].label;)
      end++;
    OzAnchor anchor = anchor_for(runs + first, end - first, view);
    g_array_append_val(anchors, anchor);
  }
  g_array_sort(anchors, compare_areas);
  return anchors;
}
