#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/edit/oz-operation-private.h"
#include "engine/labels/oz-flood.h"

const char *oz_operation_get_title(OzOperationKind kind) {
  static const char *const titles[OZ_N_OPERATIONS] = {
      [OZ_OPERATION_FILL] = N_("Flood Fill"),
      [OZ_OPERATION_REGION] = N_("Grow Region"),
      [OZ_OPERATION_ISLAND] = N_("Change Island"),
      [OZ_OPERATION_KEEP_LARGEST] = N_("Keep Largest Piece"),
      [OZ_OPERATION_FILL_HOLES] = N_("Fill Holes"),
      [OZ_OPERATION_SMOOTH] = N_("Smooth"),
      [OZ_OPERATION_GROW] = N_("Grow"),
      [OZ_OPERATION_SHRINK] = N_("Shrink"),
      [OZ_OPERATION_INTERPOLATE] = N_("Interpolate"),
      [OZ_OPERATION_CLEAR] = N_("Clear"),
  };
  return _(titles[kind]);
}

void oz_operation_context_free(OzOperationContext *context) {
  g_clear_pointer(&context->extents, g_array_unref);
  g_clear_pointer(&context->locked, g_array_unref);
  g_clear_pointer(&context->past_edits, g_array_unref);
  g_free(context);
}

void oz_planning_find_whole(const OzPlanning *planning, OzLabelSet *labels, OzBox *box) {
  *labels = (OzLabelSet){0};
  *box = planning->operation->box;
  oz_label_set_add(labels, planning->operation->label);
  oz_nesting_find_lesions(planning->nesting, planning->operation->label, labels, box);
}

static void set_labels(GArray *plan, guint16 from, guint16 to) {
  for (guint i = 0; i < plan->len; i++) {
    g_array_index(plan, OzRun, i).from = from;
    g_array_index(plan, OzRun, i).to = to;
  }
}

static OzBox keep_to_slice(OzBox box, const OzOperation *operation) {
  if (operation->axis != OZ_ALL_SLICES)
    box.first[operation->axis] = box.last[operation->axis] = operation->seed[operation->axis];
  return box;
}

/* Floods by label */

typedef struct {
  const OzPlanning *planning;
  guint16 label;
  gboolean inside; /* whether the label's voxels are the open ones, or all others */
} LabelTest;

static void test_labels(gconstpointer data, const int first[3], int count, guint8 *open) {
  const LabelTest test = *(const LabelTest *)data;
  const guint16 *labels = test.planning->labels + oz_grid_index(test.planning->grid, first);
  for (int i = 0; i < count; i++)
    open[i] = (labels[i] == test.label) == test.inside;
}

static OzFlood *flood_labels(const LabelTest *test, OzBox box, OzConnectivity join) {
  return oz_flood_new(test->planning->grid, &box, join, test_labels, test,
                      test->planning->cancellable);
}

static void plan_fill(const OzPlanning *planning, GArray *plan) {
  const OzOperation *operation = planning->operation;
  const LabelTest test = {planning,
                          planning->labels[oz_grid_index(planning->grid, operation->seed)], TRUE};
  const gboolean island = operation->kind == OZ_OPERATION_ISLAND;
  if (island && test.label == 0)
    return;
  g_autoptr(OzFlood) flood =
      flood_labels(&test, keep_to_slice(oz_box_of_grid(planning->grid), operation),
                   island ? OZ_CONNECT_CORNERS : OZ_CONNECT_FACES);
  oz_flood_take(flood, operation->seed, plan);
  set_labels(plan, island ? test.label : operation->from, operation->label);
}

typedef struct {
  const OzPlanning *planning;
  OzLabelSet labels;
} WholeTest;

static void test_whole(gconstpointer data, const int first[3], int count, guint8 *open) {
  const WholeTest *test = data;
  const guint16 *labels = test->planning->labels + oz_grid_index(test->planning->grid, first);
  for (size_t i = 0, end; i < (size_t)count; i = end) {
    end = oz_runs_find_end(labels, i, count);
    memset(open + i, oz_label_set_has(&test->labels, labels[i]), end - i);
  }
}

static size_t count_label(const guint16 *labels, const GArray *runs, guint first, guint16 label) {
  size_t count = 0;
  for (guint i = first; i < runs->len; i++) {
    const OzRun *run = &g_array_index(runs, OzRun, i);
    for (size_t n = run->start; n < run->start + run->length; n++)
      count += labels[n] == label;
  }
  return count;
}

/* Liver that only a tumor parts from the rest is no piece of its own. */
static void plan_keep_largest(const OzPlanning *planning, GArray *plan) {
  const guint16 label = planning->operation->label;
  WholeTest test = {.planning = planning};
  OzBox box;
  oz_planning_find_whole(planning, &test.labels, &box);
  g_autoptr(OzFlood) flood = oz_flood_new(planning->grid, &box, OZ_CONNECT_CORNERS, test_whole,
                                          &test, planning->cancellable);
  size_t largest = 0;
  guint first = 0, length = 0;
  for (guint before = 0; oz_flood_take_next(flood, plan) > 0; before = plan->len) {
    const size_t count = count_label(planning->labels, plan, before, label);
    if (count > largest) {
      largest = count;
      first = before;
      length = plan->len - before;
    }
  }
  if (length > 0)
    g_array_remove_range(plan, first, length);
  set_labels(plan, label, 0);
}

/* Another structure inside this one, as a tumor in the liver, is no hole. */
static void plan_fill_holes(const OzPlanning *planning, GArray *plan) {
  const LabelTest test = {planning, planning->operation->label, FALSE};
  g_autoptr(OzFlood) flood = flood_labels(&test, planning->operation->box, OZ_CONNECT_FACES);
  g_autoptr(GArray) enclosed = oz_runs_new();
  oz_flood_close_outside(flood, planning->grid->size[2] > 1 ? 3 : 2);
  while (oz_flood_take_next(flood, enclosed) > 0)
    continue;
  set_labels(enclosed, 0, test.label);
  g_autoptr(GArray) holes = oz_paint_rules_filter(&(OzPaintRules){.hosts = planning->rules->hosts},
                                                  planning->labels, enclosed);
  g_array_append_vals(plan, holes->data, holes->len);
}

static void plan_clear(const OzPlanning *planning, GArray *plan) {
  const OzBox *box = &planning->operation->box;
  for (int k = box->first[2]; k <= box->last[2]; k++)
    for (int j = box->first[1]; j <= box->last[1]; j++)
      oz_runs_add(plan, oz_grid_row_start(planning->grid, j, k) + box->first[0],
                  box->last[0] - box->first[0] + 1, planning->operation->label, 0);
}

/* Floods by intensity */

typedef struct {
  const OzPlanning *planning;
  float low, high;
  float *values; /* room for a row */
} RegionTest;

/* What cannot be painted over also stops the region. */
static void test_region(gconstpointer data, const int first[3], int count, guint8 *open) {
  const RegionTest *test = data;
  const OzPlanning *planning = test->planning;
  const OzOperation *operation = planning->operation;
  const double seed[3] = {operation->seed[0], operation->seed[1], operation->seed[2]};
  const size_t start = oz_grid_index(planning->grid, first);
  double range[2];
  if (!oz_ball_cut_row(planning->grid, seed, operation->mm, first[1], first[2], range)) {
    memset(open, FALSE, count);
    return;
  }
  oz_voxels_read(&planning->voxels, (ptrdiff_t)start, 1, count, test->values);
  for (int i = 0; i < count; i++) {
    const guint16 label = planning->labels[start + i];
    open[i] = test->values[i] >= test->low && test->values[i] <= test->high &&
              first[0] + i >= range[0] && first[0] + i <= range[1] &&
              (label == operation->label || oz_paint_rules_can_paint_over(planning->rules, label));
  }
}

static void plan_region(const OzPlanning *planning, GArray *plan) {
  const OzOperation *operation = planning->operation;
  const int *seed = operation->seed;
  g_autofree float *values = g_new0(float, planning->grid->size[0]);
  oz_voxels_read(&planning->voxels, (ptrdiff_t)oz_grid_index(planning->grid, seed), 1, 1, values);
  const RegionTest test = {planning, (float)(values[0] - operation->tolerance),
                           (float)(values[0] + operation->tolerance), values};
  OzBox box = {{seed[0], seed[1], seed[2]}, {seed[0], seed[1], seed[2]}};
  oz_box_widen(&box, planning->grid, operation->mm);
  box = keep_to_slice(box, operation);
  g_autoptr(OzFlood) flood = oz_flood_new(planning->grid, &box, OZ_CONNECT_FACES, test_region,
                                          &test, planning->cancellable);
  oz_flood_take(flood, seed, plan);
  set_labels(plan, 0, operation->label);
}

/* Interpolation finds the hosts of its outlines itself. */
static void open_hosts(const OzPlanning *planning) {
  const OzOperation *operation = planning->operation;
  const OzOperationKind kind = operation->kind;
  if (kind == OZ_OPERATION_FILL || kind == OZ_OPERATION_REGION)
    oz_label_set_add(&planning->rules->hosts,
                     planning->labels[oz_grid_index(planning->grid, operation->seed)]);
  if (kind == OZ_OPERATION_REGION || kind == OZ_OPERATION_FILL_HOLES ||
      kind == OZ_OPERATION_SMOOTH || kind == OZ_OPERATION_GROW)
    oz_nesting_open_hosts(planning->nesting, operation->label, planning->rules);
}

GArray *oz_operation_compute(const OzOperation *self, const OzImage *image, const OzMask *mask,
                             OzOperationContext *context, GCancellable *cancellable,
                             GError **error) {
  static void (*const planners[OZ_N_OPERATIONS])(const OzPlanning *, GArray *) = {
      [OZ_OPERATION_FILL] = plan_fill,
      [OZ_OPERATION_REGION] = plan_region,
      [OZ_OPERATION_ISLAND] = plan_fill,
      [OZ_OPERATION_KEEP_LARGEST] = plan_keep_largest,
      [OZ_OPERATION_FILL_HOLES] = plan_fill_holes,
      [OZ_OPERATION_SMOOTH] = oz_morphology_plan,
      [OZ_OPERATION_GROW] = oz_morphology_plan,
      [OZ_OPERATION_SHRINK] = oz_morphology_plan,
      [OZ_OPERATION_CLEAR] = plan_clear,
  };
  g_autoptr(OzNesting) nesting =
      oz_nesting_new(mask, self->frame, context->extents, context->locked);
  OzPaintRules rules = self->rules;
  OzPlanning planning = {self,
                         &image->grid,
                         mask->labels[self->frame],
                         oz_image_frame(image, self->frame),
                         cancellable,
                         mask,
                         context,
                         nesting,
                         &rules};
  g_autofree guint16 *background = NULL;
  if (planning.labels == NULL) {
    background = oz_try_alloc(oz_grid_count(&image->grid), sizeof *background, error);
    planning.labels = background;
  }
  if (planning.labels == NULL)
    return NULL;

  g_autoptr(GArray) plan = oz_runs_new();
  context->axis = OZ_ALL_SLICES;
  open_hosts(&planning);
  if (self->kind != OZ_OPERATION_INTERPOLATE)
    planners[self->kind](&planning, plan);
  else if (!oz_interpolation_plan(&planning, plan, error))
    return NULL;
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return NULL;
  oz_runs_tidy(plan, image->grid.size[0]);
  g_autoptr(GArray) allowed = oz_paint_rules_filter(&rules, planning.labels, plan);
  return oz_nesting_give_back(nesting, allowed);
}
