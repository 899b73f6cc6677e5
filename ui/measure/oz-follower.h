/* Keeps the result of slow work on the mask on view, or on the truth while there is none, up to
 * date with edits and with the frame. It works only while its widget is on screen. */
#pragma once

#include <gtk/gtk.h>

#include "oz-state.h"

typedef struct {
  OzImage *image;
  OzSnapshot *snapshot;
  int frame;
  GPtrArray *structures; /* as they are measured */
  GArray *labels;        /* the last given to oz_follower_set_labels(), or NULL */
  GArray *previous;      /* an earlier result for this frame, or NULL */
} OzFollowerInput;

typedef struct {
  /* On a worker thread. */
  GArray *(*work)(const OzFollowerInput *input, GCancellable *cancellable, GError **error);
  /* When the result, the problem or being up to date has changed. */
  void (*changed)(gpointer widget);
  OzChange inputs; /* besides the labels and the layer */
} OzFollowerKind;

typedef struct _OzFollower OzFollower;

/* The widget frees it when it is disposed of. */
OzFollower *oz_follower_new(const OzFollowerKind *kind, GtkWidget *widget, OzState *state);
void oz_follower_free(OzFollower *self);

/* Labels of this layer, for the work to read. They must not change afterwards. */
void oz_follower_set_labels(OzFollower *self, GArray *labels);
GArray *oz_follower_get_labels(const OzFollower *self);

/* NULL when there is none. */
OzLayer *oz_follower_get_layer(const OzFollower *self);

/* The latest for this layer, or NULL. Until it is up to date, it can be from before an edit, or
 * for another frame. */
GArray *oz_follower_get_result(const OzFollower *self);
gboolean oz_follower_is_up_to_date(const OzFollower *self);

/* Why the work failed, or NULL. */
const char *oz_follower_get_problem(const OzFollower *self);
