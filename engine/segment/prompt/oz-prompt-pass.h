/* One pass of the promptable network, over a cube of a scan at any scale. */
#pragma once

#include "engine/nn/oz-backend.h"
#include "engine/segment/prompt/oz-field.h"
#include "engine/segment/prompt/oz-prompt.h"

/* What a pass needs for itself while it runs. */
typedef struct {
  OzPatchRunner *patches;
  float *input; /* room for the network's */
} OzPromptRunner;

/* What the passes for one list of prompts share. */
typedef struct {
  const OzBackend *backend;
  const OzPromptRunner *runners; /* a pass takes the first */
  int n_runners;
  int size; /* of the network's cube */

  OzVoxels voxels;
  OzAxes axes;
  float missing; /* stands in for a voxel that is no number */
  gboolean is_ct;

  OzPrompt *const *prompts; /* at least one */
  guint n_prompts;
  GCancellable *cancellable;
} OzPromptPass;

OzField *oz_prompt_pass_new_cube(const OzPromptPass *pass, const double centre[3], double side);

/* The middle of the last prompt. */
void oz_prompt_pass_find_latest(const OzPromptPass *pass, double place[3]);

/* Fills the runner's input. `previous` is a cube with the probabilities of the last answer. */
void oz_prompt_pass_prepare(const OzPromptPass *pass, const OzField *previous);

/* Scores on the same cube, which are positive in the structure. `rating`, which can be NULL, is set
 * to the Dice that the network expects them to have. */
OzField *oz_prompt_pass_run(const OzPromptPass *pass, const OzField *previous, double *rating,
                            GError **error);

typedef gboolean (*OzPromptTask)(const OzPromptPass *pass, int index, gpointer data,
                                 GError **error);

/* Does independent tasks side by side, each on one thread with a runner of its own. The network is
 * too small for threads to share a pass well. After a failure, no further task starts. */
gboolean oz_prompt_pass_run_tasks(const OzPromptPass *pass, int count, OzPromptTask task,
                                  gpointer data, GError **error);

/* Makes the scores negative in every component that holds no prompt. */
void oz_prompt_pass_clean_up(const OzPromptPass *pass, OzField *scores);

/* Makes the field negative in each positive component that has none of the marks. */
void oz_prompt_keep_marked(OzField *field, const OzField *marks);

/* Each value becomes at least `factor` times its largest neighbour, along each axis in turn. */
void oz_prompt_spread(OzField *field, float factor);

OzField *oz_prompt_probabilities(const OzField *scores);
