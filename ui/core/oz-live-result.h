/* Keeps the result of slow work on mask layers up to date while the user edits them. The work reads
 * snapshots on a worker, and newer work cancels older, so only the latest result arrives. */
#pragma once

#include "engine/case/oz-mask-layer.h"

typedef struct {
  /* Returns a task, which holds the work's other inputs and later its results, or NULL when there
   * is nothing to do. Fills in the layers that the work reads; the others stay NULL. */
  gpointer (*prepare)(gpointer owner, OzMaskLayer *layers[OZ_N_ROLES]);
  /* On a worker thread, with a snapshot in the place of each layer. */
  void (*work)(gpointer task, OzSnapshot *const snapshots[OZ_N_ROLES], GCancellable *cancellable,
               GError **error);
  /* Never after a cancellation. The snapshots have gone, so an edit need not copy their masks. */
  void (*done)(gpointer owner, gpointer task, const GError *error);
  GDestroyNotify free_task;
  /* After each refresh, whether or not it started work. Can be NULL. */
  void (*refreshed)(gpointer owner);
} OzLiveResultKind;

typedef struct _OzLiveResult OzLiveResult;

OzLiveResult *oz_live_result_new(const OzLiveResultKind *kind, gpointer owner);
void oz_live_result_free(OzLiveResult *self);

/* Each of these cancels the work that is under way or that waits. */
void oz_live_result_cancel(OzLiveResult *self);
void oz_live_result_refresh(OzLiveResult *self);
/* For each step of an edit, so that the work starts once the user pauses. */
void oz_live_result_refresh_after(OzLiveResult *self, guint pause_ms);

/* Whether work is under way or waits. */
gboolean oz_live_result_is_busy(const OzLiveResult *self);
