/* Fills the slices between outlines that belong together. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/edit/oz-key-outlines.h"
#include "engine/labels/oz-shape-interpolation.h"

/* The slices of a box across one axis. */
typedef struct {
  int axis, size[2];
  size_t origin, stride[3]; /* to the next cell, line and slice */
  double spacing[2];
} Stack;

static Stack stack_across(const OzGrid *grid, const OzBox *box, int axis) {
  const size_t strides[3] = {1, grid->size[0], oz_grid_row_start(grid, 0, 1)};
  const int in_slice[2] = {axis == 0 ? 1 : 0, axis == 2 ? 1 : 2};
  Stack stack = {.axis = axis, .stride[2] = strides[axis]};
  for (int i = 0; i < 2; i++) {
    stack.size[i] = oz_box_size(box, in_slice[i]);
    stack.stride[i] = strides[in_slice[i]];
    stack.origin += box->first[in_slice[i]] * stack.stride[i];
    stack.spacing[i] = oz_grid_spacing(grid, in_slice[i]);
  }
  return stack;
}

static size_t index_in(const Stack *stack, int u, int v, int slice) {
  return stack->origin + u * stack->stride[0] + v * stack->stride[1] + slice * stack->stride[2];
}

static void draw_outline(const Stack *stack, const OzBox *box, const OzKeyOutline *outline,
                         guint8 *cells) {
  const int u = stack->axis == 0 ? 1 : 0, v = stack->axis == 2 ? 1 : 2;
  for (guint i = 0; outline != NULL && i < outline->runs->len; i++) {
    const OzRowRun *run = &g_array_index(outline->runs, OzRowRun, i);
    const int voxel[3] = {run->x, run->y, run->z};
    memset(cells + (size_t)(voxel[v] - box->first[v]) * stack->size[0] + voxel[u] - box->first[u],
           TRUE, run->length);
  }
}

static void fill_slice(const Stack *stack, const guint8 *cells, int slice, guint16 label,
                       GArray *edit) {
  for (int v = 0; v < stack->size[1]; v++, cells += stack->size[0]) {
    for (int u = 0, end; u < stack->size[0]; u = end) {
      /* Across the first axis, a slice's neighbouring cells lie in different rows. */
      for (end = u + 1; stack->axis != 0 && end < stack->size[0] && cells[end] == cells[u];)
        end++;
      if (cells[u])
        oz_runs_add(edit, index_in(stack, u, v, slice), end - u, 0, label);
    }
  }
}

static OzBox find_box(const OzOutlinePair *pairs, guint count) {
  OzBox box = OZ_BOX_EMPTY;
  for (guint i = 0; i < 2 * count; i++) {
    const OzKeyOutline *outline = pairs[i / 2].ends[i % 2];
    if (outline != NULL)
      oz_box_union(&box, &outline->box);
  }
  return box;
}

/* Pairs between the same two slices go together, since outlines can branch. */
static void fill_gap(const OzOperationInput *input, const OzOutlinePair *pairs, guint count,
                     GArray *edit) {
  const OzBox box = find_box(pairs, count);
  const Stack stack = stack_across(input->grid, &box, pairs->axis);
  g_autofree guint8 *first = g_malloc0_n(stack.size[0], stack.size[1]);
  g_autofree guint8 *second = g_malloc0_n(stack.size[0], stack.size[1]);
  g_autofree guint8 *cells = g_malloc_n(stack.size[0], stack.size[1]);
  for (guint i = 0; i < count; i++) {
    draw_outline(&stack, &box, pairs[i].ends[0], first);
    draw_outline(&stack, &box, pairs[i].ends[1], second);
  }
  g_autoptr(OzShapeInterpolation) shapes =
      oz_shape_interpolation_new((const guint8 *[]){first, second}, stack.size, stack.spacing);
  const int before = pairs->slices[0], after = pairs->slices[1];
  for (int slice = before + 1; slice < after && !g_cancellable_is_cancelled(input->cancellable);
       slice++) {
    oz_shape_interpolation_draw(shapes, (double)(slice - before) / (after - before), cells);
    fill_slice(&stack, cells, slice, input->operation->label, edit);
  }
}

/* Those that taper come apart from the others, or the interpolation would find them partners. */
static int compare_pairs(gconstpointer first, gconstpointer second) {
  const OzOutlinePair *a = first, *b = second;
  const int differences[] = {b->axis - a->axis, a->slices[0] - b->slices[0],
                             a->slices[1] - b->slices[1], !a->ends[0] - !b->ends[0],
                             !a->ends[1] - !b->ends[1]};
  for (size_t i = 0; i < G_N_ELEMENTS(differences); i++)
    if (differences[i] != 0)
      return differences[i];
  return 0;
}

/* Different gaps can cover the same voxels, which a label edit must not. */
static void add_without_overlaps(GArray *runs, int row_length, GArray *edit) {
  size_t covered = 0;
  oz_runs_tidy(runs, row_length);
  for (guint i = 0; i < runs->len; i++) {
    const OzRun *run = &g_array_index(runs, OzRun, i);
    const size_t start = MAX(run->start, covered), end = run->start + run->length;
    if (start < end)
      oz_runs_add(edit, start, end - start, run->from, run->to);
    covered = MAX(covered, end);
  }
}

gboolean oz_interpolation_compute(const OzOperationInput *input, GArray *edit, GError **error) {
  g_autoptr(GPtrArray) outlines = g_ptr_array_new_with_free_func(oz_key_outline_free);
  g_autoptr(GArray) found = oz_key_outlines_pair(input, outlines, error);
  if (found == NULL)
    return FALSE;
  if (found->len == 0)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("Draw the same piece on two slices with others between them"));
  g_array_sort(found, compare_pairs);
  const OzOutlinePair *pairs = (const OzOutlinePair *)found->data;
  input->context->axis = pairs->axis;
  g_autoptr(GArray) runs = oz_runs_new();
  for (guint first = 0, end; first < found->len; first = end) {
    for (end = first + 1; end < found->len && compare_pairs(&pairs[first], &pairs[end]) == 0;)
      end++;
    fill_gap(input, &pairs[first], end - first, runs);
  }
  for (guint i = 0; i < 2 * found->len; i++)
    if (pairs[i / 2].ends[i % 2] != NULL)
      oz_label_set_add(&input->rules->hosts, pairs[i / 2].ends[i % 2]->host);
  add_without_overlaps(runs, input->grid->size[0], edit);
  return TRUE;
}
