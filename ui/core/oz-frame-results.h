/* A live result for each frame of the mask on view, or of the truth while there is none. It works
 * only on the frame on view, and only while its widget is on screen. */
#pragma once

#include <gtk/gtk.h>

#include "ui/core/oz-state.h"

typedef struct {
  OzImage *image;
  OzSnapshot *snapshot;
  int frame;
  GPtrArray *structures; /* as they are measured */
  GArray *labels;        /* the last given to oz_frame_results_set_labels(), or NULL */
  GArray *previous;      /* an earlier result for this frame, or NULL */
} OzFrameInput;

typedef struct {
  /* On a worker thread. */
  GArray *(*work)(const OzFrameInput *input, GCancellable *cancellable, GError **error);
  /* When the result, the problem or being up to date has changed. */
  void (*changed)(gpointer widget);
  gboolean reads_comparison; /* besides the layer, its labels and its structures */
} OzFrameResultsKind;

typedef struct _OzFrameResults OzFrameResults;

/* The widget frees it when it is disposed of. */
OzFrameResults *oz_frame_results_new(const OzFrameResultsKind *kind, GtkWidget *widget,
                                     OzState *state);
void oz_frame_results_free(OzFrameResults *self);

/* Labels of this layer, for the work to read. They must not change afterwards. */
void oz_frame_results_set_labels(OzFrameResults *self, GArray *labels);
GArray *oz_frame_results_get_labels(const OzFrameResults *self);

/* NULL when there is none. */
OzMaskLayer *oz_frame_results_get_layer(const OzFrameResults *self);

/* The latest for this layer, or NULL. Until it is up to date, it can be from before an edit, or
 * for another frame. */
GArray *oz_frame_results_get_shown(const OzFrameResults *self);
gboolean oz_frame_results_is_up_to_date(const OzFrameResults *self);

/* Why the work failed, or NULL. */
const char *oz_frame_results_get_problem(const OzFrameResults *self);
