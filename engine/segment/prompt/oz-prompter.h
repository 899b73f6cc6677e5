/* Segments what a user points at, in one frame of a scan:
 *
 *   g_autoptr(OzModel) model = oz_model_load_promptable(NULL, error);
 *   g_autoptr(OzPrompter) prompter = oz_prompter_new(model, image, frame, NULL, error);
 *   g_autoptr(GArray) runs = oz_prompter_run(prompter, prompts, OZ_EDGE_FINE, cancellable, error);
 *
 * The result depends only on the prompts and their order, but for a GPU's rounding. A prompter
 * remembers its answer to each, so that adding a prompt or taking back the last does not repeat the
 * work for the others. Any thread may call it, and calls take turns: cancel the one before.
 *
 * A model of nnInteractive gives what that program would, but for the voxels in which that
 * contradicts a prompt. Its answer has one level of detail, and replaces a mask to start from
 * wherever its patches reach. */
#pragma once

#include "engine/base/oz-progress.h"
#include "engine/models/oz-model.h"
#include "engine/segment/prompt/oz-prompt.h"
#include "engine/volume/oz-image.h"

#define OZ_MAX_PROMPTS 200

typedef struct _OzPrompter OzPrompter;

typedef enum {
  OZ_EDGE_COARSE, /* at once, for a preview */
  OZ_EDGE_FINE,   /* within about a second more */
} OzEdgeDetail;

/* With the tidy runs of a mask to `start` from, each prompt mends only the part that it points at.
 * They can be NULL or empty. It takes references to all three. */
OzPrompter *oz_prompter_new(OzModel *model, OzImage *image, int frame, GArray *start,
                            GError **error);
OzPrompter *oz_prompter_ref(OzPrompter *self);
void oz_prompter_unref(OzPrompter *self);

/* The structure's tidy OzRowRun on the image's grid, which contradict none of the prompts, unless a
 * later one does. `prompts` holds OzPrompt, and can be empty. */
GArray *oz_prompter_run(OzPrompter *self, const GPtrArray *prompts, OzEdgeDetail detail,
                        GCancellable *cancellable, GError **error);

/* Follows the structure with these tidy runs from the prompter's frame through the others. The
 * result has a GArray of runs for every frame. */
GPtrArray *oz_prompter_carry(OzPrompter *self, GArray *runs, OzProgress progress,
                             GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzPrompter, oz_prompter_unref)
