/* ITK's text format for a transform, which SimpleITK, ANTs and 3D Slicer read. */
#pragma once

#include <gio/gio.h>

#include "engine/volume/oz-transform.h"

/* The file holds the inverse, from fixed to moving, in LPS. An error starts with the path. */
gboolean oz_transform_file_write(const OzTransform *moving_to_fixed, const char *path,
                                 GCancellable *cancellable, GError **error);
