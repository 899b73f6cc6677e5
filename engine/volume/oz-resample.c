#include "engine/volume/oz-resample.h"

#include <math.h>

/* In voxels. A centre that falls on a face must not choose its side by rounding noise, nor by the
 * order in which either file is stored, so it is nudged along the patient's axes. */
#define NUDGE 2e-3

static void resample_row(const guint16 *labels, const OzGrid *from, double map[3][4], int j, int k,
                         int count, guint16 *row) {
  double start[3];
  for (int axis = 0; axis < 3; axis++)
    start[axis] = map[axis][1] * j + map[axis][2] * k + map[axis][3];
  for (int i = 0; i < count; i++) {
    double x = start[0] + map[0][0] * i, y = start[1] + map[1][0] * i, z = start[2] + map[2][0] * i;
    if (x >= 0 && x < from->size[0] && y >= 0 && y < from->size[1] && z >= 0 && z < from->size[2]) {
      guint16 label = labels[((size_t)z * from->size[1] + (size_t)y) * from->size[0] + (size_t)x];
      /* Pages of background stay untouched, and so take no memory. */
      if (label != 0)
        row[i] = label;
    }
  }
}

OzMask *oz_resample_mask(OzMask *mask, const OzGrid *grid, GError **error) {
  const OzGrid *from = &mask->grid;
  if (oz_grid_equal(from, grid))
    return oz_mask_ref(mask);
  g_autoptr(OzMask) result = oz_mask_new_like(mask);
  result->grid = *grid;
  result->source = (OzSourceGeometry){0};

  double map[3][4];
  oz_grid_map(grid, from, map);
  OzAxes axes = oz_grid_patient_axes(from);
  for (int i = 0; i < 3; i++)
    map[axes.grid_axis[i]][3] += 0.5 + copysign(NUDGE, (double)axes.stride[i]);

  for (int frame = 0; frame < mask->n_frames; frame++) {
    if (mask->labels[frame] == NULL)
      continue;
    guint16 *labels = oz_mask_ensure_frame(result, frame, error);
    if (labels == NULL)
      return NULL;
#pragma omp parallel for schedule(dynamic)
    for (int k = 0; k < grid->size[2]; k++)
      for (int j = 0; j < grid->size[1]; j++)
        resample_row(mask->labels[frame], from, map, j, k, grid->size[0],
                     labels + ((size_t)k * grid->size[1] + j) * grid->size[0]);
  }
  return g_steal_pointer(&result);
}
