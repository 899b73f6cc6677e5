/* The surfaces as they would be after a label edit (oz-runs.h). */
#pragma once

#include "engine/mesh/oz-mesh-set.h"

/* `meshes` are a set on `grid`, and so is the result. The label edit is sorted, and has the labels
 * that are there as `from`. Blocks. */
GArray *oz_mesh_preview_new(const GArray *meshes, const OzGrid *grid, const GArray *edit,
                            GCancellable *cancellable, GError **error);
