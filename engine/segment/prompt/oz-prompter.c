#include "engine/segment/prompt/oz-prompter.h"

#include <glib/gi18n-lib.h>
#include <omp.h>

#include "engine/base/oz-error.h"
#include "engine/models/oz-model-contents.h"
#include "engine/nn/oz-exact.h"
#include "engine/segment/oz-input-check.h"
#include "engine/segment/oz-pass-device.h"
#include "engine/segment/oz-pass-pipeline.h"
#include "engine/segment/prompt/oz-interactive.h"
#include "engine/segment/prompt/oz-prompt-answer.h"

/* The side of the cube in which a click is placed for a model that has no cube of its own. */
#define CLICK_CUBE 48
#define MOST_RUNNERS 8

/* The answer once a prompt is given: scores, or runs from nnInteractive or a mask to start from. */
typedef struct {
  OzPrompt *prompt;
  OzField *scores;
  GArray *runs;
} Step;

struct _OzPrompter {
  OzModel *model;
  OzImage *image;
  int frame;
  GArray *start; /* or NULL */
  OzPromptRunner runners[MOST_RUNNERS];
  OzPromptPass pass;
  OzInteractive *interactive; /* NULL for our own kind of model */

  GMutex mutex; /* guards the runners and the steps */
  GArray *steps;
};

static void step_clear(gpointer data) {
  Step *step = data;
  oz_prompt_unref(step->prompt);
  g_clear_pointer(&step->scores, oz_field_free);
  g_clear_pointer(&step->runs, g_array_unref);
}

OzPrompter *oz_prompter_new(OzModel *model, OzImage *image, int frame, GArray *start,
                            GError **error) {
  g_return_val_if_fail(model->is_promptable, NULL);
  const OzPromptEncoding *encoding = model->prompt_encoding;
  if (encoding != NULL && !encoding->takes_start && start != NULL && start->len > 0) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("This model cannot start from a mask"));
    return NULL;
  }
  const OzTensorShape shape = oz_pass_pipeline_get_graph(model)->nodes[OZ_INPUT].shape;
  g_autoptr(OzPrompter) self = g_atomic_rc_box_new0(OzPrompter);
  self->model = oz_model_ref(model);
  self->image = oz_image_ref(image);
  self->frame = frame;
  self->start = start != NULL && start->len > 0 ? g_array_ref(start) : NULL;
  self->pass = (OzPromptPass){.backend = &oz_pass_device,
                              .runners = self->runners,
                              .size = encoding != NULL ? CLICK_CUBE : shape.size[0],
                              .voxels = oz_image_frame(image, frame),
                              .axes = oz_grid_patient_axes(&image->grid),
                              .missing = (float)image->min,
                              .is_ct = oz_image_is_ct(image)};
  /* Noise in a header must not move the cubes. */
  for (int axis = 0; axis < 3; axis++)
    self->pass.axes.spacing[axis] = fmax(round(self->pass.axes.spacing[axis] * 1e4), 1) / 1e4;
  if (encoding != NULL)
    self->interactive = oz_interactive_new(model, &image->grid);
  g_mutex_init(&self->mutex);
  self->steps = g_array_new(FALSE, FALSE, sizeof(Step));
  g_array_set_clear_func(self->steps, step_clear);
  const int n_runners = encoding != NULL ? 1 : MIN(omp_get_max_threads(), MOST_RUNNERS);
  while (self->pass.n_runners < n_runners) {
    g_autofree float *input = oz_try_alloc(oz_shape_count(shape), sizeof *input, error);
    OzPatchRunner *patches = input != NULL ? oz_pass_device_open(model, error) : NULL;
    if (patches == NULL)
      return NULL;
    self->runners[self->pass.n_runners++] = (OzPromptRunner){patches, g_steal_pointer(&input)};
  }
  return g_steal_pointer(&self);
}

OzPrompter *oz_prompter_ref(OzPrompter *self) {
  return g_atomic_rc_box_acquire(self);
}

static void prompter_clear(gpointer data) {
  OzPrompter *self = data;
  for (int i = 0; i < self->pass.n_runners; i++) {
    self->pass.backend->close_patches(self->runners[i].patches);
    g_free(self->runners[i].input);
  }
  g_clear_pointer(&self->interactive, oz_interactive_free);
  g_array_unref(self->steps);
  g_clear_pointer(&self->start, g_array_unref);
  oz_image_unref(self->image);
  oz_model_unref(self->model);
  g_mutex_clear(&self->mutex);
}

void oz_prompter_unref(OzPrompter *self) {
  g_atomic_rc_box_release_full(self, prompter_clear);
}

/* Takes `runs`, which can be NULL. */
static GArray *enforce(GArray *runs, OzPrompt *const *prompts, guint count) {
  for (guint i = 0; runs != NULL && i < count; i++) {
    g_autoptr(GArray) before = runs;
    runs = oz_prompt_enforce(prompts[i], before);
  }
  return runs;
}

/* The same when a mask is corrected, of which an enclosure says nothing beyond itself. */
static GArray *enforce_on_mask(GArray *runs, OzPrompt *const *prompts, guint count) {
  for (guint i = 0; i < count; i++)
    if (prompts[i]->kind != OZ_PROMPT_ENCLOSURE)
      runs = enforce(runs, &prompts[i], 1);
  return runs;
}

/* To a mask, a box or a lasso adds what it encloses. */
static GArray *add_enclosed(OzPromptPass pass, const GArray *runs, GError **error) {
  pass.prompts += pass.n_prompts - 1;
  pass.n_prompts = 1;
  g_autoptr(OzField) scores = oz_prompt_answer(&pass, NULL, error);
  if (scores == NULL)
    return NULL;
  g_autoptr(GArray) enclosed = enforce(oz_field_to_runs(scores, &pass.axes), pass.prompts, 1);
  return oz_row_runs_unite(runs, enclosed);
}

static GArray *correct(const OzPromptPass *pass, const GArray *before, GError **error) {
  const gboolean encloses = pass->prompts[pass->n_prompts - 1]->kind == OZ_PROMPT_ENCLOSURE;
  GArray *runs =
      encloses ? add_enclosed(*pass, before, error) : oz_prompt_mend(pass, before, error);
  return enforce_on_mask(runs, pass->prompts, pass->n_prompts);
}

static gboolean add_step(OzPrompter *self, const OzPromptPass *pass, GError **error) {
  const Step before = self->steps->len > 0 ? g_array_index(self->steps, Step, self->steps->len - 1)
                                           : (Step){.runs = self->start};
  Step step = {0};
  if (self->interactive != NULL)
    step.runs = oz_interactive_answer(self->interactive, pass, before.runs, error);
  else if (self->start != NULL)
    step.runs = correct(pass, before.runs, error);
  else
    step.scores = oz_prompt_answer(pass, before.scores, error);
  if (step.runs == NULL && step.scores == NULL)
    return FALSE;
  step.prompt = oz_prompt_ref(pass->prompts[pass->n_prompts - 1]);
  g_array_append_val(self->steps, step);
  return TRUE;
}

GArray *oz_prompter_run(OzPrompter *self, const GPtrArray *prompts, OzEdgeDetail detail,
                        GCancellable *cancellable, GError **error) {
  if (prompts->len > OZ_MAX_PROMPTS) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("A structure can have at most %d prompts"),
            OZ_MAX_PROMPTS);
    return NULL;
  }
  if (prompts->len == 0)
    return self->start != NULL ? g_array_copy(self->start) : oz_row_runs_new();
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->mutex);
  OzPromptPass pass = self->pass;
  pass.prompts = (OzPrompt *const *)prompts->pdata;
  pass.cancellable = cancellable;
  for (guint i = 0; i < prompts->len; i++) {
    pass.n_prompts = i + 1;
    if (i < self->steps->len && g_array_index(self->steps, Step, i).prompt == pass.prompts[i])
      continue;
    g_array_set_size(self->steps, i);
    if (!add_step(self, &pass, error))
      return NULL;
  }
  const Step *last = &g_array_index(self->steps, Step, prompts->len - 1);
  /* The steps keep nnInteractive's own answers, so that its network sees what it would there. */
  if (last->runs != NULL && oz_exact_is_requested())
    return g_array_copy(last->runs);
  if (last->runs != NULL && self->start != NULL)
    return enforce_on_mask(g_array_copy(last->runs), pass.prompts, pass.n_prompts);
  if (last->runs != NULL)
    return enforce(g_array_copy(last->runs), pass.prompts, pass.n_prompts);
  GArray *runs = detail == OZ_EDGE_FINE ? oz_prompt_refine_edge(&pass, last->scores, error)
                                        : oz_field_to_runs(last->scores, &pass.axes);
  return enforce(runs, pass.prompts, pass.n_prompts);
}

/* A click deep in the runs, which the structure is likely to cover in the next frame too. */
static OzPrompt *click_deep(const OzPromptPass *pass, const GArray *runs, const OzGrid *grid) {
  OzExtent extent = OZ_EXTENT_EMPTY;
  oz_extent_include_runs(&extent, runs, &pass->axes);
  double centre[3];
  oz_extent_centre(&extent, centre);
  g_autoptr(OzField) outside =
      oz_prompt_pass_new_cube(pass, centre, 1.2 * oz_extent_length(&extent) + 10);
  oz_field_sample_runs(outside, runs, &pass->axes);
  for (size_t i = 0; i < oz_field_count(outside); i++)
    outside->values[i] = 1 - outside->values[i];
  for (int i = 0; i < pass->size / 4; i++)
    oz_prompt_spread(outside, 0.9f);
  size_t deepest = 0;
  for (size_t i = 0; i < oz_field_count(outside); i++)
    deepest = outside->values[i] < outside->values[deepest] ? i : deepest;
  int position[3], voxel[3];
  for (int axis = 0; axis < 3; deepest /= pass->size, axis++) {
    const double place = outside->first[axis] + (double)(deepest % pass->size) * outside->step;
    position[axis] =
        (int)CLAMP(round(place / pass->axes.spacing[axis]), 0, pass->axes.size[axis] - 1);
  }
  oz_axes_to_voxel(&pass->axes, position, voxel);
  return oz_prompt_new(OZ_PROMPT_INSIDE, grid, &(const double[3]){voxel[0], voxel[1], voxel[2]}, 1);
}

static GArray *follow(OzPrompter *self, const GArray *runs, int frame, GCancellable *cancellable,
                      GError **error) {
  if (runs->len == 0)
    return oz_row_runs_new();
  OzPromptPass pass = self->pass;
  g_autoptr(OzPrompt) click = click_deep(&pass, runs, &self->image->grid);
  pass.voxels = oz_image_frame(self->image, frame);
  pass.prompts = &click;
  pass.n_prompts = 1;
  pass.cancellable = cancellable;
  if (self->interactive != NULL)
    return oz_interactive_answer(self->interactive, &pass,
                                 self->model->prompt_encoding->takes_start ? runs : NULL, error);
  g_autoptr(OzField) scores = oz_prompt_answer_near(&pass, runs, error);
  return scores != NULL ? oz_field_to_runs(scores, &pass.axes) : NULL;
}

GPtrArray *oz_prompter_carry(OzPrompter *self, GArray *runs, OzProgress progress,
                             GCancellable *cancellable, GError **error) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->mutex);
  const int count = self->image->n_frames;
  g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  for (int frame = 0; frame < count; frame++)
    g_ptr_array_add(frames, g_array_ref(runs));
  /* Onwards and backwards in turn, so that mistakes add up over as few frames as can be. */
  for (int done = 1, after = self->frame, before = self->frame; done < count; done++) {
    const gboolean onwards = before == 0 || (done % 2 == 1 && after < count - 1);
    const int from = onwards ? after++ : before--, to = onwards ? after : before;
    GArray *found = follow(self, frames->pdata[from], to, cancellable, error);
    if (found == NULL)
      return NULL;
    g_array_unref(frames->pdata[to]);
    frames->pdata[to] = found;
    oz_progress_report(progress, (double)done / (count - 1));
  }
  return g_steal_pointer(&frames);
}
