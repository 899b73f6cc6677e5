/* The input is the twin of training/prompt/inputs.py. */
#include "engine/segment/prompt/oz-prompt-pass.h"

#include <omp.h>

#include "engine/labels/oz-components.h"
#include "engine/models/oz-prompt-network.h"

#define SOFT_TISSUE_LOW_HU (-125)
#define SOFT_TISSUE_HIGH_HU 275
/* The window widens so as to reach this far beyond what is prompted, as for a lung or a bone. */
#define MARGIN_HU 100
#define NEAR_MM 20
#define MARK_HEIGHT 3
#define N_KINDS (OZ_PROMPT_ENCLOSURE + 1)
#define SURE_SCORE 8.0f

OzField *oz_prompt_pass_new_cube(const OzPromptPass *pass, const double centre[3], double side) {
  return oz_field_new((int[3]){pass->size, pass->size, pass->size}, centre, side / pass->size);
}

void oz_prompt_pass_find_latest(const OzPromptPass *pass, double place[3]) {
  OzExtent extent = OZ_EXTENT_EMPTY;
  oz_extent_include_runs(&extent, pass->prompts[pass->n_prompts - 1]->runs, &pass->axes);
  oz_extent_centre(&extent, place);
}

void oz_prompt_spread(OzField *field, float factor) {
  const size_t count = oz_field_count(field);
  g_autofree float *before = g_new(float, count);
  size_t stride = 1;
  for (int axis = 0; axis < 3; stride *= field->size[axis++]) {
    memcpy(before, field->values, count * sizeof *before);
    const size_t block = stride * field->size[axis];
    for (size_t start = 0; start < count; start += block) {
      const float *restrict from = before + start;
      float *restrict to = field->values + start;
      for (size_t i = stride; i < block; i++)
        to[i] = MAX(to[i], factor * from[i - stride]);
      for (size_t i = stride; i < block; i++)
        to[i - stride] = MAX(to[i - stride], factor * from[i]);
    }
  }
}

static OzField *mark_kind(const OzPromptPass *pass, const OzField *model, OzPromptKind kind) {
  OzField *marks = oz_field_new_like(model);
  gboolean any = FALSE;
  for (guint i = 0; i < pass->n_prompts; i++) {
    if (pass->prompts[i]->kind == kind) {
      oz_field_mark_runs(marks, pass->prompts[i]->runs, &pass->axes);
      any = TRUE;
    }
  }
  if (any)
    oz_prompt_spread(marks, 0.5f);
  return marks;
}

/* 1 within the scan, and 0 beyond it. */
static OzField *mark_scan(const OzPromptPass *pass, const OzField *model) {
  OzField *marks = oz_field_new_like(model);
  int ranges[3][2];
  for (int axis = 0; axis < 3; axis++)
    oz_field_find_scan(marks, &pass->axes, axis, ranges[axis]);
  for (int z = ranges[2][0]; z < ranges[2][1]; z++)
    for (int y = ranges[1][0]; y < ranges[1][1]; y++)
      for (int x = ranges[0][0]; x < ranges[0][1]; x++)
        oz_field_row(marks, y, z)[x] = 1;
  return marks;
}

static float weighted_mean(const float *values, const float *weights, size_t count) {
  double sum = 0, total = 0;
#pragma omp simd reduction(+ : sum, total)
  for (size_t i = 0; i < count; i++) {
    sum += (double)values[i] * weights[i];
    total += weights[i];
  }
  return (float)(sum / fmax(total, 1e-9));
}

/* To a mean of 0 and a deviation of 1 within the scan. */
static void standardise(float *restrict values, const float *in_scan, size_t count) {
  const float mean = weighted_mean(values, in_scan, count);
  double squares = 0, total = 0;
#pragma omp simd reduction(+ : squares, total)
  for (size_t i = 0; i < count; i++) {
    values[i] = (values[i] - mean) * in_scan[i];
    squares += (double)values[i] * values[i];
    total += in_scan[i];
  }
  const float scale = (float)(1 / fmax(sqrt(squares / fmax(total, 1)), 1e-20));
  for (size_t i = 0; i < count; i++)
    values[i] *= scale;
}

void oz_prompt_pass_prepare(const OzPromptPass *pass, const OzField *previous) {
  const size_t count = oz_field_count(previous);
  g_autoptr(OzField) image = oz_field_new_like(previous), in_scan = mark_scan(pass, previous);
  g_autoptr(OzField) inside = mark_kind(pass, previous, OZ_PROMPT_INSIDE);
  g_autoptr(OzField) outside = mark_kind(pass, previous, OZ_PROMPT_OUTSIDE);
  g_autoptr(OzField) enclosed = mark_kind(pass, previous, OZ_PROMPT_ENCLOSURE);
  oz_field_sample_scan(image, &pass->voxels, &pass->axes, pass->missing);
  float *values = image->values;
  g_autofree float *weights = g_new(float, count);
  for (size_t i = 0; i < count; i++)
    weights[i] = (inside->values[i] + 0.1f * (enclosed->values[i] + previous->values[i]) + 1e-9f) *
                 in_scan->values[i];
  if (pass->is_ct) {
    const float level = weighted_mean(values, weights, count);
    const float low = fminf(SOFT_TISSUE_LOW_HU, level - MARGIN_HU);
    const float high = fmaxf(SOFT_TISSUE_HIGH_HU, level + MARGIN_HU);
    for (size_t i = 0; i < count; i++)
      values[i] = CLAMP(values[i], low, high);
  }
  standardise(values, in_scan->values, count);
  const float prompted = weighted_mean(values, weights, count);

  double latest[3];
  oz_prompt_pass_find_latest(pass, latest);
  const int size = pass->size;
  g_autofree float *far = g_new0(float, (size_t)3 * size);
  for (int axis = 0; axis < 3; axis++)
    for (int i = 0; i < size; i++)
      far[axis * size + i] =
          (float)pow((previous->first[axis] + i * previous->step - latest[axis]) / NEAR_MM, 2);
#pragma omp parallel for schedule(dynamic, 64)
  for (int row = 0; row < size * size; row++) {
    const float row_far = 1 + far[size + row % size] + far[2 * size + row / size];
    for (size_t x = 0, i = (size_t)row * size; x < (size_t)size; x++, i++) {
      const float apart = 3 * (values[i] - prompted);
      const float likeness = in_scan->values[i] / (1 + apart * apart);
      const float channels[OZ_PROMPT_CHANNELS] = {CLAMP(values[i], -5, 5),
                                                  apart * sqrtf(likeness),
                                                  2 * likeness,
                                                  MARK_HEIGHT * inside->values[i],
                                                  MARK_HEIGHT * outside->values[i],
                                                  2 * enclosed->values[i],
                                                  2 / (row_far + far[x]),
                                                  2 * previous->values[i]};
      memcpy(pass->runners->input + i * OZ_PROMPT_CHANNELS, channels, sizeof channels);
    }
  }
}

static float sigmoid(float score) {
  return score < -SURE_SCORE ? 0 : 1 / (1 + expf(-score));
}

OzField *oz_prompt_probabilities(const OzField *scores) {
  OzField *probabilities = oz_field_new_like(scores);
  for (size_t i = 0; i < oz_field_count(scores); i++)
    probabilities->values[i] = sigmoid(scores->values[i]);
  return probabilities;
}

static float read_output(OzPatchOutput output, size_t index) {
  return output.singles != NULL ? output.singles[index] : oz_half_to_float(output.halves[index]);
}

OzField *oz_prompt_pass_run(const OzPromptPass *pass, const OzField *previous, double *rating,
                            GError **error) {
  oz_prompt_pass_prepare(pass, previous);
  const OzPatch patch = {.input = pass->runners->input, .cancellable = pass->cancellable};
  OzPatchOutput output;
  if (!pass->backend->run_patch(pass->runners->patches, &patch, &output, error))
    return NULL;
  OzField *scores = oz_field_new_like(previous);
  double sum = 0, total = 0;
  size_t at = 0;
  for (int z = 0; z < pass->size; z += 2) {
    for (int y = 0; y < pass->size; y += 2) {
      for (int x = 0; x < pass->size; x += 2, at += OZ_PANEL) {
        float weight = 1e-6f;
        for (int i = 0; i < OZ_PROMPT_RATING; i++) {
          const float score = read_output(output, at + i), p = rating != NULL ? sigmoid(score) : 0;
          oz_field_row(scores, y + i / 2 % 2, z + i / 4)[x + i % 2] = score;
          weight += p * p / OZ_PROMPT_RATING;
        }
        sum += weight * read_output(output, at + OZ_PROMPT_RATING);
        total += weight;
      }
    }
  }
  if (rating != NULL)
    *rating = sigmoid((float)(sum / total));
  return scores;
}

gboolean oz_prompt_pass_run_tasks(const OzPromptPass *pass, int count, OzPromptTask task,
                                  gpointer data, GError **error) {
  if (count == 1)
    return task(pass, 0, data, error);
  GError *first_failure = NULL;
#pragma omp parallel for num_threads(pass->n_runners) schedule(dynamic)
  for (int i = 0; i < count; i++) {
    OzPromptPass own = *pass;
    own.runners += omp_get_thread_num();
    own.n_runners = 1;
    GError *failure = NULL;
    if (g_atomic_pointer_get(&first_failure) == NULL && !task(&own, i, data, &failure) &&
        !g_atomic_pointer_compare_and_exchange(&first_failure, NULL, failure))
      g_error_free(failure);
  }
  if (first_failure == NULL)
    return TRUE;
  g_propagate_error(error, first_failure);
  return FALSE;
}

static void is_positive_cb(gconstpointer field, const int first[3], int count, guint8 *passes) {
  const float *row = oz_field_row(field, first[1], first[2]) + first[0];
  for (int i = 0; i < count; i++)
    passes[i] = row[i] > 0;
}

static gboolean has_mark(const OzComponent *component, const OzField *marks) {
  for (const OzRowRun *run = component->runs; run < component->runs + component->n_runs; run++)
    for (int x = run->x; x < run->x + run->length; x++)
      if (oz_field_row(marks, run->y, run->z)[x] > 0)
        return TRUE;
  return FALSE;
}

void oz_prompt_keep_marked(OzField *field, const OzField *marks) {
  const OzBox all = {{0, 0, 0}, {field->size[0] - 1, field->size[1] - 1, field->size[2] - 1}};
  g_autoptr(GArray) runs = oz_row_runs_select(&all, is_positive_cb, field);
  g_autoptr(GArray) components = oz_components_find(runs, OZ_CONNECT_FACES);
  for (guint i = 0; i < components->len; i++) {
    const OzComponent *component = &g_array_index(components, OzComponent, i);
    if (has_mark(component, marks))
      continue;
    for (const OzRowRun *run = component->runs; run < component->runs + component->n_runs; run++)
      for (int x = run->x; x < run->x + run->length; x++)
        oz_field_row(field, run->y, run->z)[x] = -SURE_SCORE / 2;
  }
}

void oz_prompt_pass_clean_up(const OzPromptPass *pass, OzField *scores) {
  g_autoptr(OzField) marks = oz_field_new_like(scores);
  for (guint i = 0; i < pass->n_prompts; i++)
    if (pass->prompts[i]->kind != OZ_PROMPT_OUTSIDE)
      oz_field_mark_runs(marks, pass->prompts[i]->runs, &pass->axes);
  oz_prompt_keep_marked(scores, marks);
}
