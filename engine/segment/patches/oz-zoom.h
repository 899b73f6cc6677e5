/* TotalSegmentator's own resampling around nnU-Net, which is SciPy's zoom in RAS order: the centres
 * of the first and the last voxel stay where they are. */
#pragma once

#include "engine/nn/oz-backend.h"
#include "engine/volume/oz-box.h"
#include "engine/volume/oz-image.h"

typedef struct {
  OzAxes scan;     /* its part, with axes that run to the right, the front and the head */
  OzGrid grid;     /* the same at the new spacing. It is not placed in the patient. */
  size_t n_voxels; /* of the whole scan */
  gboolean keeps_spacing;
} OzZoom;

gboolean oz_zoom_init(OzZoom *zoom, const OzGrid *grid, const OzBox *part, double spacing_mm,
                      GError **error);

/* When the fractions of values are cut off. */
typedef enum { OZ_CUT_NEVER = 0, OZ_CUT_BEFORE = 1 << 0, OZ_CUT_AFTER = 1 << 1 } OzCut;

/* The values on the zoom's grid, interpolated linearly. Free with g_free(). */
float *oz_zoom_values(const OzZoom *zoom, const OzVoxels *voxels, OzCut cut, GError **error);

/* The same, by the runner's device if that can zoom. */
float *oz_zoom_values_on(const OzBackend *backend, OzPatchRunner *runner, const OzZoom *zoom,
                         const OzVoxels *voxels, OzCut cut, GError **error);

/* Gives each voxel of the scan's part the nearest of the `zoomed` labels, unless that is 0. */
void oz_zoom_labels_back(const OzZoom *zoom, const guint16 *zoomed, guint16 *labels);
