/* A layer's labels and structures at one moment, for a worker to read while the user goes on
 * editing. oz_mask_layer_snapshot() makes one; any thread can use it and drop it.
 *
 * That of an edited layer holds packed labels, which its first reader expands for all. They take
 * memory until the snapshot goes, so results must not keep it. */
#pragma once

#include <gio/gio.h>

#include "engine/labels/oz-rle-mask.h"

#define OZ_TYPE_SNAPSHOT (oz_snapshot_get_type())
G_DECLARE_FINAL_TYPE(OzSnapshot, oz_snapshot, OZ, SNAPSHOT, GObject)

/* For masks that will not change while anyone else refers to them. */
OzSnapshot *oz_snapshot_new_shared(OzImage *image, OzMask *mask, OzMask *on_image);
/* For a mask on the image's grid that will change. `packed` has its labels as they are now. */
OzSnapshot *oz_snapshot_new_packed(OzImage *image, const OzMask *mask, const OzRleMask *packed);

/* The mask on its own grid, or on the image's. It belongs to the snapshot, and never changes. These
 * can block for a tenth of a second, and fail for lack of memory. */
OzMask *oz_snapshot_get_mask(OzSnapshot *self, GError **error);
OzMask *oz_snapshot_get_on_image(OzSnapshot *self, GError **error);

/* Writes it with the image's grid and source geometry. Blocks. */
gboolean oz_snapshot_save(OzSnapshot *self, const char *path, GError **error);
