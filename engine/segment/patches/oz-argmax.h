/* From planes of scores, one after another along a layout's sweep, to the labels on the scan's own
 * grid. Only two planes exist at a time. */
#pragma once

#include "engine/nn/oz-sampling.h"
#include "engine/segment/patches/oz-sliding-window.h"

typedef struct _OzArgmax OzArgmax;

/* The label of each padded class. Free with g_free(). */
guint16 *oz_argmax_list_labels(const OzModel *model);

/* From the scores to the scan, along one of the network's axes. */
OzFilter oz_argmax_choose_filter(const OzPlans *plans, const OzSlidingWindow *layout, int axis);

/* `labels` is all background. */
OzArgmax *oz_argmax_new(const OzModel *model, const OzSlidingWindow *layout, guint16 *labels,
                        GError **error);
void oz_argmax_free(OzArgmax *self);

/* Room for the next plane, as oz_accumulator_take_plane() gives it. */
float *oz_argmax_next_plane(OzArgmax *self);

/* Once that is filled, labels the slices that were waiting for it. */
void oz_argmax_advance(OzArgmax *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzArgmax, oz_argmax_free)
