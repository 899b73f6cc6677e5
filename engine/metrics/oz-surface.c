/* One sweep over a label map that finds the surface of every structure. */
#include <math.h>

#include "metrics/oz-compare-private.h"

typedef struct {
  const int *size, *slots;
  double steps[3][3]; /* millimetres along each perpendicular axis, for a step along each axis */
  OzSurface *surfaces;
} Sweep;

/* Turns patient space so that the grid lies along its axes as far as any shear allows, which keeps
 * distances as they are and boxes around the points tight. This is the Cholesky factor of the
 * products of the grid's axes. */
static void find_steps(const OzGrid *grid, double steps[3][3]) {
  for (int row = 0; row < 3; row++) {
    for (int axis = row; axis < 3; axis++) {
      double product = 0;
      for (int i = 0; i < 3; i++)
        product += grid->affine[i][row] * grid->affine[i][axis];
      for (int i = 0; i < row; i++)
        product -= steps[i][row] * steps[i][axis];
      steps[row][axis] = axis == row ? sqrt(product) : product / steps[row][row];
    }
  }
}

static gboolean add_point(const Sweep *sweep, OzSurface *surface, int i, int j, int k) {
  if (surface->count == surface->capacity) {
    size_t capacity = MAX(2 * surface->capacity, 16);
    double(*points)[3] = g_try_realloc_n(surface->points, capacity, sizeof *points);
    if (points == NULL)
      return FALSE;
    surface->points = points;
    surface->capacity = capacity;
  }
  double *point = surface->points[surface->count++];
  for (int row = 0; row < 3; row++)
    point[row] = sweep->steps[row][0] * i + sweep->steps[row][1] * j + sweep->steps[row][2] * k;
  return TRUE;
}

static gboolean sweep_row(const Sweep *sweep, const guint16 *row, int j, int k) {
  const int *size = sweep->size, *slots = sweep->slots;
  const ptrdiff_t width = size[0], plane = width * size[1];
  const gboolean outermost = j == 0 || j == size[1] - 1 || k == 0 || k == size[2] - 1;
  for (int i = 0; i < width; i++) {
    const guint16 *voxel = row + i;
    if (*voxel == 0)
      continue;
    int slot = slots[*voxel];
    gboolean inside = !outermost && i > 0 && i < width - 1 && slots[voxel[-1]] == slot &&
                      slots[voxel[1]] == slot && slots[voxel[-width]] == slot &&
                      slots[voxel[width]] == slot && slots[voxel[-plane]] == slot &&
                      slots[voxel[plane]] == slot;
    if (!inside && slot != 0 && !add_point(sweep, &sweep->surfaces[slot], i, j, k))
      return FALSE;
  }
  return TRUE;
}

gboolean oz_surface_collect(const OzLabelMaps *maps, const guint16 *labels, const int *slots,
                            OzSurface *surfaces, GCancellable *cancellable) {
  const int *size = maps->grid->size;
  Sweep sweep = {.size = size, .slots = slots, .surfaces = surfaces};
  find_steps(maps->grid, sweep.steps);
  size_t row = 0;
  for (int k = 0; k < size[2] && !g_cancellable_is_cancelled(cancellable); k++)
    for (int j = 0; j < size[1]; j++, row++)
      if (maps->row_used[row] && !sweep_row(&sweep, labels + row * size[0], j, k))
        return FALSE;
  return TRUE;
}
