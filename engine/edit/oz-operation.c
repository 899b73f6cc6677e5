#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/edit/oz-operation-private.h"
#include "engine/labels/oz-flood.h"
#include "engine/labels/oz-morphology.h"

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
      [OZ_OPERATION_COPY_SLICE] = N_("Copy to Slice"),
      [OZ_OPERATION_PROMPT] = N_("Click to Segment"),
      [OZ_OPERATION_THRESHOLD] = N_("Threshold"),
      [OZ_OPERATION_ADD] = N_("Add"),
      [OZ_OPERATION_SUBTRACT] = N_("Subtract"),
      [OZ_OPERATION_INTERSECT] = N_("Intersect"),
      [OZ_OPERATION_REMOVE_SMALL] = N_("Remove Small Islands"),
      [OZ_OPERATION_CUT_INSIDE] = N_("Scissors"),
      [OZ_OPERATION_CUT_OUTSIDE] = N_("Scissors"),
  };
  return _(titles[kind]);
}

gboolean oz_operation_equal(const OzOperation *a, const OzOperation *b) {
  return a->kind == b->kind && a->frame == b->frame && a->label == b->label && a->from == b->from &&
         a->axis == b->axis && a->mm == b->mm && a->tolerance == b->tolerance && a->low == b->low &&
         a->high == b->high && a->ml == b->ml && a->step == b->step &&
         a->other_label == b->other_label && a->operand == b->operand &&
         memcmp(a->seed, b->seed, sizeof a->seed) == 0 && a->rules.over == b->rules.over &&
         a->rules.over_label == b->rules.over_label &&
         memcmp(&a->rules.frozen, &b->rules.frozen, sizeof a->rules.frozen) == 0;
}

void oz_operation_context_free(OzOperationContext *context) {
  g_clear_pointer(&context->all_label_stats, g_ptr_array_unref);
  g_clear_pointer(&context->label_stats, g_array_unref);
  g_clear_pointer(&context->locked, g_array_unref);
  g_clear_pointer(&context->past_edits, g_array_unref);
  g_free(context);
}

OzBox oz_operation_find_box(const OzOperationInput *input, guint16 label) {
  if (label == 0 || input->context->label_stats == NULL)
    return oz_box_of_grid(input->grid);
  const OzLabelStats *stats = oz_label_stats_find(input->context->label_stats, label);
  return stats != NULL && stats->in_image ? stats->box : OZ_BOX_EMPTY;
}

GArray *oz_operation_find_runs(const OzOperationInput *input, guint16 label) {
  const OzBox box = oz_operation_find_box(input, label);
  return oz_box_is_empty(&box) ? oz_row_runs_new()
                               : oz_row_runs_of_label(input->labels, input->grid, &box, label);
}

/* The structure with the lesions that can lie in it, and a box around them all. */
static void find_whole(const OzOperationInput *input, OzLabelSet *labels, OzBox *box) {
  *labels = (OzLabelSet){0};
  *box = input->operation->box;
  oz_label_set_add(labels, input->operation->label);
  oz_nesting_find_lesions(input->nesting, input->operation->label, labels, box);
}

static OzBox keep_to_slice(OzBox box, const OzOperation *operation) {
  if (operation->axis != OZ_ALL_SLICES)
    box.first[operation->axis] = box.last[operation->axis] = operation->seed[operation->axis];
  return box;
}

/* Gives the operation's label to what a flood from its seed reaches. */
static void flood_from_seed(const OzOperationInput *input, OzFlood *flood, guint16 from,
                            GArray *edit) {
  g_autoptr(GArray) runs = oz_flood_take(flood, input->operation->seed);
  oz_row_runs_to_edit((const OzRowRun *)runs->data, runs->len, input->grid, from,
                      input->operation->label, edit);
}

/* By label */

typedef struct {
  const OzOperationInput *input;
  guint16 label;
  gboolean inside; /* whether the label's voxels pass, or all others */
} LabelTest;

static void test_labels(gconstpointer data, const int first[3], int count, guint8 *passes) {
  const LabelTest test = *(const LabelTest *)data;
  const guint16 *labels = test.input->labels + oz_grid_index(test.input->grid, first);
  for (int i = 0; i < count; i++)
    passes[i] = (labels[i] == test.label) == test.inside;
}

static void compute_fill(const OzOperationInput *input, GArray *edit) {
  const OzOperation *operation = input->operation;
  const LabelTest test = {input, input->labels[oz_grid_index(input->grid, operation->seed)], TRUE};
  const gboolean island = operation->kind == OZ_OPERATION_ISLAND;
  if (island && test.label == 0)
    return;
  const OzBox box = keep_to_slice(oz_box_of_grid(input->grid), operation);
  g_autoptr(OzFlood) flood = oz_flood_new(&box, island ? OZ_CONNECT_CORNERS : OZ_CONNECT_FACES,
                                          test_labels, &test, input->cancellable);
  flood_from_seed(input, flood, island ? test.label : operation->from, edit);
}

static size_t count_label(const OzOperationInput *input, const OzComponent *component) {
  const guint16 label = input->operation->label;
  size_t count = 0;
  for (guint i = 0; i < component->n_runs; i++) {
    const OzRowRun run = component->runs[i];
    const guint16 *labels = input->labels + oz_row_run_start(&run, input->grid);
    for (int n = 0; n < run.length; n++)
      count += labels[n] == label;
  }
  return count;
}

/* Liver that only a tumor parts from the rest is no component of its own. */
static void compute_keep_largest(const OzOperationInput *input, GArray *edit) {
  OzLabelSet whole;
  OzBox box;
  find_whole(input, &whole, &box);
  g_autoptr(GArray) runs = oz_row_runs_of_labels(input->labels, input->grid, &box, &whole);
  g_autoptr(GArray) found = oz_components_find(runs, OZ_CONNECT_CORNERS);
  const OzComponent *components = (const OzComponent *)found->data;
  size_t most = 0;
  guint largest = 0;
  for (guint i = 0; i < found->len; i++) {
    const size_t count = count_label(input, &components[i]);
    if (count > most) {
      most = count;
      largest = i;
    }
  }
  for (guint i = 0; i < found->len; i++)
    if (i != largest)
      oz_row_runs_to_edit(components[i].runs, components[i].n_runs, input->grid,
                          input->operation->label, 0, edit);
}

/* A piece counts with the lesions in it, as it does for keeping the largest. */
static void remove_small(const OzOperationInput *input, guint16 label, GArray *edit) {
  OzLabelSet whole = {0};
  OzBox box = oz_operation_find_box(input, label);
  if (oz_box_is_empty(&box) || g_cancellable_is_cancelled(input->cancellable))
    return;
  oz_label_set_add(&whole, label);
  oz_nesting_find_lesions(input->nesting, label, &whole, &box);
  g_autoptr(GArray) runs = oz_row_runs_of_labels(input->labels, input->grid, &box, &whole);
  g_autoptr(GArray) found = oz_components_find(runs, OZ_CONNECT_CORNERS);
  g_autoptr(GArray) small = oz_runs_new();
  for (guint i = 0; i < found->len; i++) {
    const OzComponent *component = &g_array_index(found, OzComponent, i);
    const double ml = (double)component->n_voxels * oz_grid_voxel_ml(input->grid);
    if (ml * OZ_RADIUS_SLACK < input->operation->ml)
      oz_row_runs_to_edit(component->runs, component->n_runs, input->grid, label, 0, small);
  }
  /* Without the lesions' voxels, which another structure's runs may hold too. */
  g_autoptr(GArray) own = oz_paint_rules_filter(input->rules, input->labels, small);
  g_array_append_vals(edit, own->data, own->len);
}

static void compute_remove_small(const OzOperationInput *input, GArray *edit) {
  const GPtrArray *structures = input->mask->structures;
  if (input->operation->label != 0)
    remove_small(input, input->operation->label, edit);
  for (guint i = 0; input->operation->label == 0 && i < structures->len; i++)
    remove_small(input, ((const OzStructure *)structures->pdata[i])->number, edit);
}

/* Another structure inside this one, as a tumor in the liver, is no hole. */
static void compute_fill_holes(const OzOperationInput *input, GArray *edit) {
  const LabelTest test = {input, input->operation->label, FALSE};
  const OzBox *box = &input->operation->box;
  g_autoptr(GArray) runs = oz_row_runs_select(box, test_labels, &test);
  oz_components_keep_enclosed(runs, box, input->grid->size[2] > 1 ? 3 : 2);
  g_autoptr(GArray) enclosed = oz_runs_new();
  oz_row_runs_to_edit((const OzRowRun *)runs->data, runs->len, input->grid, 0, test.label,
                      enclosed);
  g_autoptr(GArray) holes =
      oz_paint_rules_filter(&(OzPaintRules){.hosts = input->rules->hosts}, input->labels, enclosed);
  g_array_append_vals(edit, holes->data, holes->len);
}

/* An organ is smoothed and shrunk with its lesions, or it would draw back from each of them. */
static void compute_morphology(const OzOperationInput *input, GArray *edit) {
  const OzOperation *operation = input->operation;
  OzMorphology morphology = {.mm = operation->mm,
                             .grid = input->grid,
                             .labels = input->labels,
                             .label = operation->label,
                             .box = operation->box};
  if (operation->kind == OZ_OPERATION_GROW) {
    morphology.kind = OZ_MORPHOLOGY_GROW;
    oz_label_set_add(&morphology.whole, operation->label);
    morphology.whole_box = operation->box;
  } else {
    morphology.kind =
        operation->kind == OZ_OPERATION_SHRINK ? OZ_MORPHOLOGY_SHRINK : OZ_MORPHOLOGY_SMOOTH;
    find_whole(input, &morphology.whole, &morphology.whole_box);
  }
  oz_morphology_compute(&morphology, edit, input->cancellable);
}

static void compute_clear(const OzOperationInput *input, GArray *edit) {
  const OzBox *box = &input->operation->box;
  for (int k = box->first[2]; k <= box->last[2]; k++)
    for (int j = box->first[1]; j <= box->last[1]; j++)
      oz_runs_add(edit, oz_grid_row_start(input->grid, j, k) + box->first[0],
                  box->last[0] - box->first[0] + 1, input->operation->label, 0);
}

static void compute_copy_slice(const OzOperationInput *input, GArray *edit) {
  const OzOperation *operation = input->operation;
  const int axis = operation->axis;
  if (axis == OZ_ALL_SLICES)
    return;
  const int target = operation->seed[axis] + operation->step;
  if (target < 0 || target >= input->grid->size[axis])
    return;
  const OzBox box = keep_to_slice(operation->box, operation);
  g_autoptr(GArray) runs = oz_row_runs_of_label(input->labels, input->grid, &box, operation->label);
  for (guint i = 0; i < runs->len; i++) {
    OzRowRun *run = &g_array_index(runs, OzRowRun, i);
    int *const places[3] = {&run->x, &run->y, &run->z};
    *places[axis] = target;
  }
  oz_row_runs_to_edit((const OzRowRun *)runs->data, runs->len, input->grid, 0, operation->label,
                      edit);
}

static void compute_prompt(const OzOperationInput *input, GArray *edit) {
  const OzOperation *operation = input->operation;
  const GArray *answer = operation->operand->frames->pdata[operation->frame];
  if (answer == NULL)
    return;
  oz_row_runs_to_edit((const OzRowRun *)answer->data, answer->len, input->grid, 0, operation->label,
                      edit);
  if (!operation->operand->replaces)
    return;
  g_autoptr(GArray) present = oz_operation_find_runs(input, operation->label);
  g_autoptr(GArray) lost = oz_row_runs_subtract(present, answer);
  oz_row_runs_to_edit((const OzRowRun *)lost->data, lost->len, input->grid, operation->label, 0,
                      edit);
}

/* By intensity */

typedef struct {
  const OzOperationInput *input;
  float low, high;
  float *values; /* room for a row */
} RegionTest;

/* What cannot be painted over also stops the region. */
static void test_region(gconstpointer data, const int first[3], int count, guint8 *passes) {
  const RegionTest *test = data;
  const OzOperationInput *input = test->input;
  const OzOperation *operation = input->operation;
  const double seed[3] = {operation->seed[0], operation->seed[1], operation->seed[2]};
  const size_t start = oz_grid_index(input->grid, first);
  double range[2];
  if (!oz_ball_cut_row(input->grid, seed, operation->mm, first[1], first[2], range)) {
    memset(passes, FALSE, count);
    return;
  }
  oz_voxels_read(&input->voxels, (ptrdiff_t)start, 1, count, test->values);
  for (int i = 0; i < count; i++) {
    const guint16 label = input->labels[start + i];
    passes[i] = test->values[i] >= test->low && test->values[i] <= test->high &&
                first[0] + i >= range[0] && first[0] + i <= range[1] &&
                (label == operation->label || oz_paint_rules_can_paint_over(input->rules, label));
  }
}

static void compute_region(const OzOperationInput *input, GArray *edit) {
  const OzOperation *operation = input->operation;
  const int *seed = operation->seed;
  g_autofree float *values = g_new0(float, input->grid->size[0]);
  oz_voxels_read(&input->voxels, (ptrdiff_t)oz_grid_index(input->grid, seed), 1, 1, values);
  const RegionTest test = {input, (float)(values[0] - operation->tolerance),
                           (float)(values[0] + operation->tolerance), values};
  OzBox box = {{seed[0], seed[1], seed[2]}, {seed[0], seed[1], seed[2]}};
  oz_box_widen(&box, input->grid, operation->mm);
  box = keep_to_slice(box, operation);
  g_autoptr(OzFlood) flood =
      oz_flood_new(&box, OZ_CONNECT_FACES, test_region, &test, input->cancellable);
  flood_from_seed(input, flood, 0, edit);
}

/* Interpolation adds the hosts of its outlines itself. */
static void open_hosts(const OzOperationInput *input) {
  const OzOperation *operation = input->operation;
  const OzOperationKind kind = operation->kind;
  if (kind == OZ_OPERATION_FILL || kind == OZ_OPERATION_REGION)
    oz_label_set_add(&input->rules->hosts,
                     input->labels[oz_grid_index(input->grid, operation->seed)]);
  if (kind == OZ_OPERATION_REGION || kind == OZ_OPERATION_FILL_HOLES ||
      kind == OZ_OPERATION_SMOOTH || kind == OZ_OPERATION_GROW || kind == OZ_OPERATION_COPY_SLICE ||
      kind == OZ_OPERATION_PROMPT || (kind == OZ_OPERATION_ADD && operation->label != 0))
    oz_nesting_open_hosts(input->nesting, operation->label, input->rules);
  const GArray *pressed = kind == OZ_OPERATION_PROMPT ? operation->operand->pressed : NULL;
  for (guint i = 0; pressed != NULL && i < pressed->len; i++) {
    const OzRowRun *run = &g_array_index(pressed, OzRowRun, i);
    for (int n = 0; n < run->length; n++)
      oz_label_set_add(&input->rules->hosts, input->labels[oz_row_run_start(run, input->grid) + n]);
  }
}

GArray *oz_operation_compute(const OzOperation *self, const OzImage *image, const OzMask *mask,
                             OzOperationContext *context, GCancellable *cancellable,
                             GError **error) {
  static void (*const functions[OZ_N_OPERATIONS])(const OzOperationInput *, GArray *) = {
      [OZ_OPERATION_FILL] = compute_fill,
      [OZ_OPERATION_REGION] = compute_region,
      [OZ_OPERATION_ISLAND] = compute_fill,
      [OZ_OPERATION_KEEP_LARGEST] = compute_keep_largest,
      [OZ_OPERATION_FILL_HOLES] = compute_fill_holes,
      [OZ_OPERATION_SMOOTH] = compute_morphology,
      [OZ_OPERATION_GROW] = compute_morphology,
      [OZ_OPERATION_SHRINK] = compute_morphology,
      [OZ_OPERATION_CLEAR] = compute_clear,
      [OZ_OPERATION_COPY_SLICE] = compute_copy_slice,
      [OZ_OPERATION_PROMPT] = compute_prompt,
      [OZ_OPERATION_REMOVE_SMALL] = compute_remove_small,
      [OZ_OPERATION_CUT_INSIDE] = oz_scissors_compute,
      [OZ_OPERATION_CUT_OUTSIDE] = oz_scissors_compute,
  };
  static gboolean (*const fallible[OZ_N_OPERATIONS])(const OzOperationInput *, GArray *,
                                                     GError **) = {
      [OZ_OPERATION_INTERPOLATE] = oz_interpolation_compute,
      [OZ_OPERATION_THRESHOLD] = oz_threshold_compute,
      [OZ_OPERATION_ADD] = oz_combination_compute,
      [OZ_OPERATION_SUBTRACT] = oz_combination_compute,
      [OZ_OPERATION_INTERSECT] = oz_combination_compute,
  };
  g_autoptr(OzNesting) nesting =
      oz_nesting_new(mask, self->frame, context->label_stats, context->locked);
  OzPaintRules rules = self->rules;
  OzOperationInput input = {self,
                            &image->grid,
                            mask->labels[self->frame],
                            oz_image_frame(image, self->frame),
                            cancellable,
                            mask,
                            context,
                            nesting,
                            &rules};
  g_autofree guint16 *background = NULL;
  if (input.labels == NULL) {
    background = oz_try_alloc(oz_grid_count(&image->grid), sizeof *background, error);
    input.labels = background;
  }
  if (input.labels == NULL)
    return NULL;

  g_autoptr(GArray) edit = oz_runs_new();
  context->axis = OZ_ALL_SLICES;
  open_hosts(&input);
  if (functions[self->kind] != NULL)
    functions[self->kind](&input, edit);
  else if (!fallible[self->kind](&input, edit, error))
    return NULL;
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return NULL;
  oz_runs_tidy(edit, image->grid.size[0]);
  g_autoptr(GArray) allowed = oz_paint_rules_filter(&rules, input.labels, edit);
  /* What cuts through every structure cuts the host too. */
  if (self->label == 0 && self->kind >= OZ_OPERATION_ADD && self->kind != OZ_OPERATION_REMOVE_SMALL)
    return g_steal_pointer(&allowed);
  return oz_nesting_give_back(nesting, allowed);
}

GPtrArray *oz_operation_compute_frames(const OzOperation *self, const OzImage *image,
                                       const OzMask *mask, const OzOperationContext *context,
                                       GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) edits = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  OzOperation operation = *self;
  OzOperationContext in_frame = *context;
  for (operation.frame = 0; operation.frame < mask->n_frames; operation.frame++) {
    /* Where the user pressed, another frame can have another structure. */
    OzOperand operand = *self->operand;
    operand.pressed = operation.frame == self->frame ? operand.pressed : NULL;
    operation.operand = &operand;
    in_frame.label_stats = context->all_label_stats->pdata[operation.frame];
    GArray *edit =
        operand.frames->pdata[operation.frame] != NULL
            ? oz_operation_compute(&operation, image, mask, &in_frame, cancellable, error)
            : oz_runs_new();
    if (edit == NULL)
      return NULL;
    g_ptr_array_add(edits, edit);
  }
  return g_steal_pointer(&edits);
}
