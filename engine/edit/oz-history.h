/* The steps that can be undone and redone, within a budget of memory. */
#pragma once

#include "engine/case/oz-mask-layer-edit.h"

#define OZ_HISTORY_BUDGET ((size_t)128 << 20)

/* What a step did to the labels of one frame. */
typedef struct {
  int frame;
  gboolean adds_frame; /* there was no label map before */
  GBytes *code;        /* of its runs */
  size_t size;         /* of the code while the history keeps it deflated, and else 0 */
} OzDelta;

/* Exchanges something outside the masks, such as the findings, with what `data` holds. */
typedef void (*OzExchangeFunc)(gpointer data);

/* Edits a layer, adds and removes layers, or exchanges something else. Where it can, it holds the
 * side of the change that the case does not, so that undoing and redoing are the same exchange. */
typedef struct {
  char *title;
  size_t size; /* bytes, once it is in the history */

  OzMaskLayer *edited;
  GArray *deltas; /* OzDelta */
  OzDescription description;
  gboolean moves_to_image;
  OzOwnGrid *own_grid;
  guint16 painted;       /* the label that it drew, or 0 */
  int axis;              /* across the slices that were drawn in by hand, or negative */
  gboolean interpolates; /* that label */
  guint16 renumbered[2]; /* a structure's number before and after, or zeros */

  OzMaskLayer *present, *absent; /* either can be NULL */
  guint place;                   /* of the absent one in the case */
  OzMaskLayer *shown;            /* the mask to put on view, or NULL; the case or a step holds it */

  OzExchangeFunc exchange;
  gpointer data;
  GDestroyNotify free_data;
} OzEditStep;

GArray *oz_deltas_new(void);
void oz_deltas_add(GArray *deltas, int frame, gboolean adds_frame, const GArray *runs);
GArray *oz_delta_get_runs(const OzDelta *delta);

OzEditStep *oz_edit_step_new(const char *title);
void oz_edit_step_free(OzEditStep *step);

typedef struct {
  GQueue done, undone; /* OzEditStep; the heads are the next to undo and to redo */
  size_t size, budget;
} OzHistory;

void oz_history_clear(OzHistory *self);

/* Takes `step`, deflates its deltas, and lets the oldest go until the rest fit; the newest always
 * stays. */
void oz_history_add(OzHistory *self, OzEditStep *step);
void oz_history_drop_undone(OzHistory *self);

/* Only those that exchange something outside the masks. */
void oz_history_drop_undone_exchanges(OzHistory *self);

/* Drops the steps that edited a truth which is no longer among `layers`. */
void oz_history_drop_orphans(OzHistory *self, GPtrArray *layers);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzEditStep, oz_edit_step_free)
