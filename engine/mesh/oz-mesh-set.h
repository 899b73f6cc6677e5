/* The surfaces of all of a frame's structures, as fine as can be turned smoothly. */
#pragma once

#include "engine/mesh/oz-mesh.h"
#include "engine/volume/oz-mask.h"

typedef struct {
  OzRegion *region;
  OzMesh *mesh;
  guint16 host; /* the label of a structure that hides it, as a liver does its tumors; or 0 */
} OzStructureMesh;

/* An OzStructureMesh for each label in the frame, by rising number. Those of `previous`, which can
 * be NULL, are used again where their voxels are the same. Blocks. */
GArray *oz_mesh_set_new(const OzMask *mask, int frame, const GArray *previous,
                        GCancellable *cancellable, GError **error);
