/* Fills the slices between those in which a structure is drawn. */
#include <glib/gi18n-lib.h>

#include "base/oz-error.h"
#include "edit/oz-morph.h"
#include "edit/oz-operation-private.h"

/* The slices of the structure's box across one axis. */
typedef struct {
  int axis, size[2];
  size_t origin, stride[3]; /* to the next cell, line and slice */
  double spacing[2];
} Stack;

/* For each axis, the sorted numbers of the slices that hold the structure. */
static void find_drawn(const OzPlanning *planning, GArray *drawn[3]) {
  const OzBox *box = &planning->operation->box;
  guint8 *used[3];
  for (int axis = 0; axis < 3; axis++)
    used[axis] = g_malloc0(planning->grid->size[axis]);
  for (int k = box->first[2]; k <= box->last[2]; k++) {
    for (int j = box->first[1]; j <= box->last[1]; j++) {
      const guint16 *row = planning->labels + oz_row_start(planning->grid, j, k);
      for (int i = box->first[0]; i <= box->last[0]; i++)
        if (row[i] == planning->operation->label)
          used[0][i] = used[1][j] = used[2][k] = TRUE;
    }
  }
  for (int axis = 0; axis < 3; axis++) {
    drawn[axis] = g_array_new(FALSE, FALSE, sizeof(int));
    for (int slice = 0; slice < planning->grid->size[axis]; slice++)
      if (used[axis][slice])
        g_array_append_val(drawn[axis], slice);
    g_free(used[axis]);
  }
}

static gboolean has_gap(const GArray *drawn) {
  const int *slices = (const int *)drawn->data;
  return drawn->len > 1 && slices[drawn->len - 1] - slices[0] >= (int)drawn->len;
}

/* Of the axes with a gap, that with the fewest slices is the one across which they were drawn. */
static int choose_axis(GArray *drawn[3]) {
  int best = -1;
  for (int axis = 2; axis >= 0; axis--)
    if (has_gap(drawn[axis]) && (best < 0 || drawn[axis]->len < drawn[best]->len))
      best = axis;
  return best;
}

static Stack stack_across(const OzGrid *grid, const OzBox *box, int axis) {
  const size_t strides[3] = {1, grid->size[0], oz_row_start(grid, 0, 1)};
  const int in_slice[2] = {axis == 0 ? 1 : 0, axis == 2 ? 1 : 2};
  Stack stack = {.axis = axis, .stride[2] = strides[axis]};
  for (int i = 0; i < 2; i++) {
    stack.size[i] = box->last[in_slice[i]] - box->first[in_slice[i]] + 1;
    stack.stride[i] = strides[in_slice[i]];
    stack.origin += box->first[in_slice[i]] * stack.stride[i];
    stack.spacing[i] = oz_grid_spacing(grid, in_slice[i]);
  }
  return stack;
}

static size_t index_in(const Stack *stack, int u, int v, int slice) {
  return stack->origin + u * stack->stride[0] + v * stack->stride[1] + slice * stack->stride[2];
}

static guint8 *read_slice(const OzPlanning *planning, const Stack *stack, int slice) {
  guint8 *cells = g_malloc_n(stack->size[0], stack->size[1]), *cell = cells;
  for (int v = 0; v < stack->size[1]; v++)
    for (int u = 0; u < stack->size[0]; u++)
      *cell++ = planning->labels[index_in(stack, u, v, slice)] == planning->operation->label;
  return cells;
}

static void plan_slice(const Stack *stack, const guint8 *cells, int slice, guint16 label,
                       GArray *plan) {
  for (int v = 0; v < stack->size[1]; v++, cells += stack->size[0]) {
    for (int u = 0, end; u < stack->size[0]; u = end) {
      /* Across the first axis, a slice's neighbouring cells lie in different rows. */
      for (end = u + 1; stack->axis != 0 && end < stack->size[0] && cells[end] == cells[u];)
        end++;
      if (cells[u])
        oz_runs_add(plan, index_in(stack, u, v, slice), end - u, 0, label);
    }
  }
}

static void plan_gap(const OzPlanning *planning, const Stack *stack, int before, int after,
                     GArray *plan) {
  g_autofree guint8 *first = read_slice(planning, stack, before);
  g_autofree guint8 *second = read_slice(planning, stack, after);
  g_autofree guint8 *cells = g_malloc_n(stack->size[0], stack->size[1]);
  g_autoptr(OzMorph) morph =
      oz_morph_new((const guint8 *[]){first, second}, stack->size, stack->spacing);
  for (int slice = before + 1; slice < after && !g_cancellable_is_cancelled(planning->cancellable);
       slice++) {
    oz_morph_draw(morph, (double)(slice - before) / (after - before), cells);
    plan_slice(stack, cells, slice, planning->operation->label, plan);
  }
}

gboolean oz_interpolation_plan(const OzPlanning *planning, GArray *plan, GError **error) {
  GArray *drawn[3];
  find_drawn(planning, drawn);
  const int axis = choose_axis(drawn);
  if (axis >= 0) {
    const Stack stack = stack_across(planning->grid, &planning->operation->box, axis);
    const int *slices = (const int *)drawn[axis]->data;
    for (guint i = 1; i < drawn[axis]->len; i++)
      if (slices[i] > slices[i - 1] + 1)
        plan_gap(planning, &stack, slices[i - 1], slices[i], plan);
  }
  for (int i = 0; i < 3; i++)
    g_array_unref(drawn[i]);
  return axis >= 0 || oz_fail(error, OZ_ERROR_UNSUPPORTED,
                              _("Draw the structure on two slices with empty ones between them"));
}
