/* Erases what lies behind an outline in a picture, or what lies around that. */
#include <math.h>

#include "engine/edit/oz-operation-private.h"
#include "engine/labels/oz-polygon.h"

/* No screen is larger, so an outline that strays further is cut off here. */
#define FARTHEST_PIXEL 8192

typedef struct {
  const OzOperationInput *input;
  OzBox pixels;   /* around the outline */
  guint8 *inside; /* for each of those */
  GArray *edit;
} Cutting;

static gboolean is_cut(const Cutting *cutting, int x, const OzRowRun *run) {
  const OzOperation *operation = cutting->input->operation;
  const OzBox *box = &cutting->pixels;
  const gboolean cuts_inside = operation->kind == OZ_OPERATION_CUT_INSIDE;
  size_t pixel[2];
  for (int axis = 0; axis < 2; axis++) {
    const double *row = operation->operand->to_pixels[axis];
    const double place = floor(row[0] * x + row[1] * run->y + row[2] * run->z + row[3] + 0.5);
    if (place < box->first[axis] || place > box->last[axis])
      return !cuts_inside;
    pixel[axis] = (size_t)(place - box->first[axis]);
  }
  return cutting->inside[pixel[1] * oz_box_size(box, 0) + pixel[0]] == cuts_inside;
}

static void cut_run_cb(guint16 label, OzRowRun run, gpointer data) {
  const Cutting *cutting = data;
  const guint16 wanted = cutting->input->operation->label;
  if (wanted != 0 && label != wanted)
    return;
  const size_t start = oz_row_run_start(&run, cutting->input->grid);
  for (int first = 0; first < run.length; first++) {
    int end = first;
    while (end < run.length && is_cut(cutting, run.x + end, &run))
      end++;
    if (end > first)
      oz_runs_add(cutting->edit, start + first, end - first, label, 0);
    first = end;
  }
}

void oz_scissors_compute(const OzOperationInput *input, GArray *edit) {
  const OzBox screen = {{-FARTHEST_PIXEL, -FARTHEST_PIXEL, 0}, {FARTHEST_PIXEL, FARTHEST_PIXEL, 0}};
  g_autoptr(GArray) runs =
      oz_polygon_fill(&input->operation->operand->outline, 1, OZ_FILL_NONZERO, &screen);
  /* A slip of the pointer must not cut everything away. */
  if (runs->len == 0)
    return;
  const OzBox pixels = oz_row_runs_find_box(runs);
  const size_t width = oz_box_size(&pixels, 0);
  g_autofree guint8 *inside = g_malloc0(width * oz_box_size(&pixels, 1));
  for (guint i = 0; i < runs->len; i++) {
    const OzRowRun *run = &g_array_index(runs, OzRowRun, i);
    memset(inside + (run->y - pixels.first[1]) * width + (run->x - pixels.first[0]), 1,
           run->length);
  }
  const OzBox box = oz_operation_find_box(input, input->operation->label);
  if (!oz_box_is_empty(&box))
    oz_row_runs_scan(input->labels, input->grid, &box, cut_run_cb,
                     &(Cutting){input, pixels, inside, edit});
}
