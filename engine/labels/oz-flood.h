/* Grows from a seed through the voxels that pass a test. Unlike oz-components.h, it looks only at
 * the rows that it reaches and can stop early, so it keeps up with the pointer. */
#pragma once

#include <gio/gio.h>

#include "engine/labels/oz-components.h"

typedef struct _OzFlood OzFlood;

/* The voxels of `box` that pass the test start open. The pointers must outlive it. After a
 * cancellation it stops short. */
OzFlood *oz_flood_new(const OzBox *box, OzConnectivity connectivity, OzRowTest test,
                      gconstpointer data, GCancellable *cancellable);
void oz_flood_free(OzFlood *self);

/* Closes the open voxels that are joined to `seed`, and returns them as OzRowRun, unsorted. */
GArray *oz_flood_take(OzFlood *self, const int seed[3]);

/* The same, but it returns NULL when there are none or more than `most`. What is then left of the
 * component can later pass for one of its own. */
GArray *oz_flood_take_small(OzFlood *self, const int seed[3], size_t most);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzFlood, oz_flood_free)
