/* The structures in a view's whole slice, in sight or not. Overlays are on the image's grid. */
#pragma once

#include "engine/render/oz-reslice.h"

/* Whether the slice has a structure that is not hidden. */
gboolean oz_slice_labels_has_any(const OzOverlay *overlay, const OzView *view);

/* A place for a structure's name. */
typedef struct {
  guint16 label;
  int area;     /* in the slice, in units of oz_view_get_cell_area() */
  int voxel[3]; /* one of its voxels there, near their middle */
} OzAnchor;

/* An OzAnchor for each structure in the slice that is not hidden, largest first. */
GArray *oz_slice_labels_find_anchors(const OzOverlay *overlay, const OzView *view);
