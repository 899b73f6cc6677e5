#include "engine/segment/prompt/oz-prompt-answer.h"

/* As in training/prompt/interaction.py. */
#define LEAST_SIDE_MM 24
#define LEAST_CLOSE_UP_MM 40

static const double first_sides_mm[] = {40, 80, 160, 320};

/* Of a cube's side to the length of what it is fitted to. */
#define SNUG 1.5
#define ROOMY 2.3
#define GROWING 1.8
#define MOST_REFITS 3

/* Along a structure's longest side, and the voxels at each side of a tile that only give context.
 */
#define MOST_TILES 5
#define TILE_MARGIN 4
#define MOST_ZOOM 5
#define LEAST_ZOOM 1.3
/* Of the coarse score in a refined one. */
#define COARSE_SHARE 0.3f

/* A change moves a voxel's probability by more than this, and takes in so many voxels around. */
#define LEAST_CHANGE 0.6f
#define CHANGE_MARGIN 2
#define MOST_MENDING_ZOOM 3.5

typedef struct {
  OzField *scores;
  double rating;
} Answer;

static const OzPrompt *latest_prompt(const OzPromptPass *pass) {
  return pass->prompts[pass->n_prompts - 1];
}

static OzField *new_cube_around(const OzPromptPass *pass, const OzExtent *extent, double factor,
                                double least_side) {
  double centre[3];
  oz_extent_centre(extent, centre);
  return oz_prompt_pass_new_cube(pass, centre, fmax(oz_extent_length(extent) * factor, least_side));
}

/* Around the scores, if there are any, and the prompts that must be in view. */
static OzExtent find_extent(const OzPromptPass *pass, const OzField *scores) {
  OzExtent extent = OZ_EXTENT_EMPTY;
  if (scores != NULL)
    oz_field_include_above(scores, 0, &extent);
  for (guint i = 0; i < pass->n_prompts; i++)
    if (pass->prompts[i]->kind != OZ_PROMPT_OUTSIDE || i == pass->n_prompts - 1)
      oz_extent_include_runs(&extent, pass->prompts[i]->runs, &pass->axes);
  return extent;
}

/* Cubes at several scales, each of which holds the previous mask. */
typedef struct {
  OzField *cubes[G_N_ELEMENTS(first_sides_mm)];
  int count;
  Answer answers[G_N_ELEMENTS(first_sides_mm)];
} Trial;

static gboolean try_cube_cb(const OzPromptPass *pass, int index, gpointer data, GError **error) {
  Trial *trial = data;
  Answer *answer = &trial->answers[index];
  answer->scores = oz_prompt_pass_run(pass, trial->cubes[index], &answer->rating, error);
  return answer->scores != NULL;
}

/* Takes the cubes, and gives the scores that are rated highest. */
static OzField *try_cubes(const OzPromptPass *pass, Trial *trial, GError **error) {
  OzField *scores = NULL;
  if (oz_prompt_pass_run_tasks(pass, trial->count, try_cube_cb, trial, error)) {
    Answer *best = trial->answers;
    for (int i = 1; i < trial->count; i++)
      best = trial->answers[i].rating > best->rating ? &trial->answers[i] : best;
    scores = g_steal_pointer(&best->scores);
    oz_prompt_pass_clean_up(pass, scores);
  }
  for (int i = 0; i < trial->count; i++) {
    oz_field_free(trial->cubes[i]);
    g_clear_pointer(&trial->answers[i].scores, oz_field_free);
  }
  return scores;
}

static OzField *fit_cube(const OzPromptPass *pass, const OzField *previous, double factor) {
  const OzExtent extent = find_extent(pass, previous);
  OzField *cube = new_cube_around(pass, &extent, factor, LEAST_SIDE_MM);
  if (previous != NULL) {
    g_autoptr(OzField) probabilities = oz_prompt_probabilities(previous);
    oz_field_sample_field(cube, probabilities);
  }
  return cube;
}

static gboolean reaches_side(const OzField *cube) {
  OzExtent extent = OZ_EXTENT_EMPTY;
  oz_field_include_above(cube, 0, &extent);
  for (int axis = 0; axis < 3; axis++)
    if (extent.low[axis] < cube->first[axis] + cube->step / 2 ||
        extent.high[axis] > cube->first[axis] + (cube->size[axis] - 1.5) * cube->step)
      return TRUE;
  return FALSE;
}

/* Takes the trial's cubes. It runs again on a cube that fits their best answer, and goes on for as
 * long as the answer outgrows its cube. */
static OzField *try_and_refit(const OzPromptPass *pass, Trial *trial, GError **error) {
  OzField *scores = try_cubes(pass, trial, error);
  for (int i = 0; scores != NULL && i < MOST_REFITS; i++) {
    const gboolean is_cut = reaches_side(scores);
    if (!is_cut && i > 0)
      break;
    Trial next = {.cubes = {fit_cube(pass, scores, is_cut ? GROWING : SNUG)}, .count = 1};
    oz_field_free(scores);
    scores = try_cubes(pass, &next, error);
  }
  return scores;
}

static gboolean is_empty(const OzField *scores) {
  OzExtent extent = OZ_EXTENT_EMPTY;
  oz_field_include_above(scores, 0, &extent);
  return oz_extent_length(&extent) < 0;
}

OzField *oz_prompt_answer(const OzPromptPass *pass, const OzField *previous, GError **error) {
  Trial trial = {0};
  if (previous != NULL && is_empty(previous))
    previous = NULL;
  if (previous != NULL || latest_prompt(pass)->kind == OZ_PROMPT_ENCLOSURE) {
    trial.cubes[trial.count++] = fit_cube(pass, previous, SNUG);
    trial.cubes[trial.count++] = fit_cube(pass, previous, ROOMY);
    return try_and_refit(pass, &trial, error);
  }
  const OzExtent extent = find_extent(pass, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(first_sides_mm); i++) {
    const gboolean is_last = i + 1 == G_N_ELEMENTS(first_sides_mm);
    if (is_last || first_sides_mm[i + 1] > oz_extent_length(&extent) * SNUG)
      trial.cubes[trial.count++] = new_cube_around(pass, &extent, SNUG, first_sides_mm[i]);
  }
  return try_and_refit(pass, &trial, error);
}

OzField *oz_prompt_answer_near(const OzPromptPass *pass, const GArray *runs, GError **error) {
  OzExtent extent = OZ_EXTENT_EMPTY;
  oz_extent_include_runs(&extent, runs, &pass->axes);
  OzField *cube = new_cube_around(pass, &extent, SNUG, LEAST_CLOSE_UP_MM);
  oz_field_sample_runs(cube, runs, &pass->axes);
  return try_and_refit(pass, &(Trial){.cubes = {cube}, .count = 1}, error);
}

/* The edge */

/* Whether both the structure and its surroundings lie in the part of a tile that is kept. */
static gboolean holds_edge(const OzField *probabilities) {
  float least = 1, most = 0;
  const int end = probabilities->size[0] - TILE_MARGIN;
  for (int z = TILE_MARGIN; z < end; z++)
    for (int y = TILE_MARGIN; y < end; y++)
      for (int x = TILE_MARGIN; x < end; x++) {
        least = MIN(least, oz_field_row(probabilities, y, z)[x]);
        most = MAX(most, oz_field_row(probabilities, y, z)[x]);
      }
  return least < 0.5f && most > 0.5f;
}

typedef struct {
  const OzField *probabilities; /* of the coarse answer */
  OzField *fine;
} Refining;

static gboolean refine_tile_cb(const OzPromptPass *pass, int index, gpointer data, GError **error) {
  const Refining *refining = data;
  OzField *fine = refining->fine;
  const int kept = pass->size - 2 * TILE_MARGIN;
  int corner[3];
  double centre[3];
  for (int axis = 0; axis < 3; index /= fine->size[axis++] / kept) {
    corner[axis] = index % (fine->size[axis] / kept) * kept;
    centre[axis] = fine->first[axis] + (corner[axis] + (kept - 1) / 2.0) * fine->step;
  }
  g_autoptr(OzField) tile = oz_prompt_pass_new_cube(pass, centre, fine->step * pass->size);
  oz_field_sample_field(tile, refining->probabilities);
  if (!holds_edge(tile))
    return TRUE;
  g_autoptr(OzField) scores = oz_prompt_pass_run(pass, tile, NULL, error);
  for (int z = 0; scores != NULL && z < kept; z++) {
    for (int y = 0; y < kept; y++) {
      const float *from = oz_field_row(scores, y + TILE_MARGIN, z + TILE_MARGIN) + TILE_MARGIN;
      float *to = oz_field_row(fine, corner[1] + y, corner[2] + z) + corner[0];
      for (int x = 0; x < kept; x++)
        to[x] = from[x] + (to[x] - from[x]) * COARSE_SHARE;
    }
  }
  return scores != NULL;
}

GArray *oz_prompt_refine_edge(const OzPromptPass *pass, const OzField *scores, GError **error) {
  OzExtent extent = OZ_EXTENT_EMPTY;
  oz_field_include_above(scores, 0, &extent);
  const int kept = pass->size - 2 * TILE_MARGIN;
  const double margins = 3 * scores->step, *spacing = pass->axes.spacing;
  const double step = fmax(
      fmax(fmin(spacing[0], fmin(spacing[1], spacing[2])), (double)LEAST_CLOSE_UP_MM / pass->size),
      fmax(scores->step / MOST_ZOOM,
           (oz_extent_length(&extent) + margins) / (MOST_TILES * kept - 1)));
  if (oz_extent_length(&extent) < 0 || scores->step < LEAST_ZOOM * step)
    return oz_field_to_runs(scores, &pass->axes);

  int size[3];
  double centre[3];
  oz_extent_centre(&extent, centre);
  for (int axis = 0; axis < 3; axis++)
    size[axis] = (int)ceil((extent.high[axis] - extent.low[axis] + margins) / step / kept) * kept;
  g_autoptr(OzField) fine = oz_field_new(size, centre, step);
  g_autoptr(OzField) probabilities = oz_prompt_probabilities(scores);
  oz_field_sample_field(fine, scores);
  const int n_tiles = size[0] / kept * (size[1] / kept) * (size[2] / kept);
  if (!oz_prompt_pass_run_tasks(pass, n_tiles, refine_tile_cb, &(Refining){probabilities, fine},
                                error))
    return NULL;
  /* Only what joins the coarse answer stays. */
  g_autoptr(OzField) marks = oz_field_new_like(fine);
  oz_field_sample_field(marks, scores);
  oz_prompt_keep_marked(fine, marks);
  return oz_field_to_runs(fine, &pass->axes);
}

/* Mending */

/* Takes `cube`. The scores are positive where the mask should change. A pass also moves the rest of
 * the edge a little, so only a change that is thick and reaches the prompt is kept. */
static OzField *find_change(const OzPromptPass *pass, const GArray *runs, OzField *cube,
                            GError **error) {
  g_autoptr(OzField) previous = cube;
  oz_field_sample_runs(previous, runs, &pass->axes);
  OzField *scores = oz_prompt_pass_run(pass, previous, NULL, error);
  if (scores == NULL)
    return NULL;
  const size_t count = oz_field_count(scores);
  const float sign = latest_prompt(pass)->kind == OZ_PROMPT_OUTSIDE ? -1 : 1;
  g_autoptr(OzField) region = oz_prompt_probabilities(scores), marks = oz_field_new_like(scores);
  for (size_t i = 0; i < count; i++)
    region->values[i] = sign * (region->values[i] - previous->values[i]) - LEAST_CHANGE;
  oz_field_mark_runs(marks, latest_prompt(pass)->runs, &pass->axes);
  oz_prompt_spread(marks, 1);
  oz_prompt_keep_marked(region, marks);
  for (size_t i = 0; i < count; i++)
    region->values[i] = region->values[i] > 0;
  for (int i = 0; i < CHANGE_MARGIN; i++)
    oz_prompt_spread(region, 1);
  for (size_t i = 0; i < count; i++)
    scores->values[i] = region->values[i] > 0 ? sign * scores->values[i] : -4;
  return scores;
}

GArray *oz_prompt_mend(const OzPromptPass *pass, const GArray *runs, GError **error) {
  OzExtent whole = OZ_EXTENT_EMPTY, part = OZ_EXTENT_EMPTY;
  oz_extent_include_runs(&whole, runs, &pass->axes);
  oz_extent_include_runs(&whole, latest_prompt(pass)->runs, &pass->axes);
  g_autoptr(OzField) near = NULL;
  g_autoptr(OzField) far =
      find_change(pass, runs, new_cube_around(pass, &whole, SNUG, LEAST_SIDE_MM), error);
  if (far == NULL)
    return NULL;
  oz_field_include_above(far, 0, &part);
  oz_extent_include_runs(&part, latest_prompt(pass)->runs, &pass->axes);
  const double far_side = far->step * pass->size;
  const double least_side = fmax(far_side / MOST_MENDING_ZOOM, LEAST_CLOSE_UP_MM);
  if (fmax(oz_extent_length(&part) * SNUG, least_side) * LEAST_ZOOM < far_side &&
      (near = find_change(pass, runs, new_cube_around(pass, &part, SNUG, least_side), error)) ==
          NULL)
    return NULL;
  const gboolean is_near_better = near != NULL && !is_empty(near);
  g_autoptr(GArray) change = oz_field_to_runs(is_near_better ? near : far, &pass->axes);
  if (latest_prompt(pass)->kind == OZ_PROMPT_OUTSIDE)
    return oz_row_runs_subtract(runs, change);
  return oz_row_runs_unite(runs, change);
}
