/* Finds connected voxels. It looks only at rows that it reaches, and keeps a bit for each voxel. */
#pragma once

#include <gio/gio.h>

#include "engine/labels/oz-rasterize.h"

typedef struct _OzFlood OzFlood;

/* Sets `open` for `count` voxels from `first` along its row: whether a flood can enter them. */
typedef void (*OzOpenFunc)(gconstpointer data, const int first[3], int count, guint8 *open);

typedef enum { OZ_CONNECT_FACES, OZ_CONNECT_CORNERS } OzConnectivity;

/* Keeps within `box`. The pointers must outlive it. After a cancellation it finds only a part. */
OzFlood *oz_flood_new(const OzGrid *grid, const OzBox *box, OzConnectivity join, OzOpenFunc is_open,
                      gconstpointer data, GCancellable *cancellable);
void oz_flood_free(OzFlood *self);

/* Closes the open voxels that are joined to `seed`, and adds them to `runs`, unsorted and with no
 * labels. Returns their number. */
size_t oz_flood_take(OzFlood *self, const int seed[3], GArray *runs);

/* The same, but it gives up beyond `most` voxels. Returns whether it took some and came to an end.
 * What is left of a larger piece can later pass for one of its own. */
gboolean oz_flood_take_small(OzFlood *self, const int seed[3], size_t most, GArray *runs);

/* As oz_flood_take(), for the next piece that is still open; 0 when none is left. */
size_t oz_flood_take_next(OzFlood *self, GArray *runs);

/* Closes what is joined to the box's sides, along those of its axes that `n_axes` counts. */
void oz_flood_close_outside(OzFlood *self, int n_axes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzFlood, oz_flood_free)
