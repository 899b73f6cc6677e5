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
  };
  return _(titles[kind]);
}

void oz_operation_context_free(OzOperationContext *context) {
  g_clear_pointer(&context->label_stats, g_array_unref);
  g_clear_pointer(&context->locked, g_array_unref);
  g_clear_pointer(&context->past_edits, g_array_unref);
  g_free(context);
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
      kind == OZ_OPERATION_SMOOTH || kind == OZ_OPERATION_GROW)
    oz_nesting_open_hosts(input->nesting, operation->label, input->rules);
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
  if (self->kind != OZ_OPERATION_INTERPOLATE)
    functions[self->kind](&input, edit);
  else if (!oz_interpolation_compute(&input, edit, error))
    return NULL;
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return NULL;
  oz_runs_tidy(edit, image->grid.size[0]);
  g_autoptr(GArray) allowed = oz_paint_rules_filter(&rules, input.labels, edit);
  return oz_nesting_give_back(nesting, allowed);
}
