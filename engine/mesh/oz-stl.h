/* Surfaces for other programs and for printing, as binary STL. Coordinates are the patient's, in
 * millimetres and LPS, which the header states as 3D Slicer expects. */
#pragma once

#include <gio/gio.h>

#include "engine/volume/oz-mask.h"

/* Writes the surface of structure `label` in a frame or, for 0, that of each structure, as closed
 * meshes in one file. Having nothing to write is an OZ_ERROR_UNSUPPORTED. Blocks. An error
 * does not name the file, and the folder is then as it was. */
gboolean oz_stl_save(const OzMask *mask, int frame, guint16 label, const char *path,
                     GCancellable *cancellable, GError **error);
