/* From planes of scores, one after another along a layout's sweep, to the labels on the scan's own
 * grid. Only two planes exist at a time. */
#pragma once

#include "segment/patches/oz-layout.h"

typedef struct _OzVerdict OzVerdict;

/* `labels` is all background. */
OzVerdict *oz_verdict_new(const OzModel *model, const OzLayout *layout, guint16 *labels,
                          GError **error);
void oz_verdict_free(OzVerdict *self);

/* Room for the next plane, as oz_slab_take_plane() gives it. */
float *oz_verdict_next_plane(OzVerdict *self);

/* Once that is filled, labels the slices that were waiting for it. */
void oz_verdict_advance(OzVerdict *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzVerdict, oz_verdict_free)
