/* Opening and saving, whatever the format. Every error's message starts with the file's path.
 * These block, so the window calls them from a worker. */
#pragma once

#include <gio/gio.h>

#include "volume/oz-mask.h"

OzImage *oz_io_load_image(const char *path, GCancellable *cancellable, GError **error);

/* On the file's own grid, with a structure for every label in use. */
OzMask *oz_io_load_mask(const char *path, GCancellable *cancellable, GError **error);

/* Whether a mask could be saved under this name, so that a long run does not end in a refusal. */
gboolean oz_io_check_mask_path(const char *path, GError **error);

/* The suffix chooses the format. After a failure the folder is as it was. */
gboolean oz_io_save_mask(const OzMask *mask, const char *path, GCancellable *cancellable,
                         GError **error);

/* Whether both paths lead to one existing file, through any links. */
gboolean oz_io_same_file(const char *a, const char *b);
