/* Keeps the result of slow work on the mask on view, or on the truth while there is none, up to
 * date with edits and with the frame. It works only while its widget is on screen. */
#pragma once

#include <gtk/gtk.h>

#include "ui/core/oz-state.h"

typedef struct {
  OzImage *image;
  OzSnapshot *snapshot;
  int frame;
  GPtrArray *structures; /* as they are measured */
  GArray *labels;        /* the last given to oz_live_result_set_labels(), or NULL */
  GArray *previous;      /* an earlier result for this frame, or NULL */
} OzLiveResultInput;

typedef struct {
  /* On a worker thread. */
  GArray *(*work)(const OzLiveResultInput *input, GCancellable *cancellable, GError **error);
  /* When the result, the problem or being up to date has changed. */
  void (*changed)(gpointer widget);
  OzChange inputs; /* besides the labels and the layer */
} OzLiveResultKind;

typedef struct _OzLiveResult OzLiveResult;

/* The widget frees it when it is disposed of. */
OzLiveResult *oz_live_result_new(const OzLiveResultKind *kind, GtkWidget *widget, OzState *state);
void oz_live_result_free(OzLiveResult *self);

/* Labels of this layer, for the work to read. They must not change afterwards. */
void oz_live_result_set_labels(OzLiveResult *self, GArray *labels);
GArray *oz_live_result_get_labels(const OzLiveResult *self);

/* NULL when there is none. */
OzMaskLayer *oz_live_result_get_layer(const OzLiveResult *self);

/* The latest for this layer, or NULL. Until it is up to date, it can be from before an edit, or
 * for another frame. */
GArray *oz_live_result_get_result(const OzLiveResult *self);
gboolean oz_live_result_is_up_to_date(const OzLiveResult *self);

/* Why the work failed, or NULL. */
const char *oz_live_result_get_problem(const OzLiveResult *self);
