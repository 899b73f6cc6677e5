#include "engine/segment/patches/oz-zoom.h"

#include <float.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/os/oz-memory.h"
#include "engine/segment/patches/oz-sliding-window.h"

gboolean oz_zoom_init(OzZoom *zoom, const OzGrid *grid, const OzBox *part, double spacing_mm,
                      GError **error) {
  *zoom = (OzZoom){
      .scan = oz_grid_patient_axes(grid), .n_voxels = oz_grid_count(grid), .keeps_spacing = TRUE};
  OzAxes *scan = &zoom->scan;
  oz_sliding_window_reverse_axis(scan, 0);
  oz_sliding_window_reverse_axis(scan, 1);
  oz_sliding_window_crop_axes(scan, part);
  double size[3];
  for (int axis = 0; axis < 3; axis++) {
    /* A NIfTI header holds it in single precision, which decides how halves are rounded. */
    const double given = (float)scan->spacing[axis];
    zoom->keeps_spacing &= given == spacing_mm;
    size[axis] = fmax(rint(scan->size[axis] * (given / spacing_mm)), 1);
  }
  if (!oz_sliding_window_check_size(size[0], size[1], size[2], error))
    return FALSE;
  for (int axis = 0; axis < 3; axis++) {
    zoom->grid.size[axis] = (int)size[axis];
    zoom->grid.affine[axis][axis] = spacing_mm;
  }
  return TRUE;
}

static double place_of(int output, int n_inputs, int n_outputs) {
  return n_outputs > 1 ? output * ((double)(n_inputs - 1) / (n_outputs - 1)) : 0;
}

static OzVoxelPair *find_pairs(int n_inputs, int n_outputs) {
  OzVoxelPair *pairs = g_new(OzVoxelPair, n_outputs);
  for (int i = 0; i < n_outputs; i++) {
    const double place = fmin(place_of(i, n_inputs, n_outputs), n_inputs - 1);
    const int low = (int)place;
    const double share = 1 - (place - low);
    pairs[i] = (OzVoxelPair){{low, MIN(low + 1, n_inputs - 1)}, {share, 1 - share}};
  }
  return pairs;
}

static void read_row(const OzAxes *scan, const OzVoxels *voxels, int y, int z, OzCut cut,
                     float *row) {
  oz_voxels_read(voxels, oz_axes_index(scan, 0, y, z), scan->stride[0], scan->size[0], row);
  for (int i = 0; i < scan->size[0]; i++)
    row[i] = fabsf(row[i]) <= FLT_MAX ? row[i] : 0;
  for (int i = 0; (cut & OZ_CUT_BEFORE) != 0 && i < scan->size[0]; i++)
    row[i] = truncf(row[i]);
}

float *oz_zoom_values(const OzZoom *zoom, const OzVoxels *voxels, OzCut cut, GError **error) {
  const int *from = zoom->scan.size, *to = zoom->grid.size;
  float *values = oz_try_alloc(oz_grid_count(&zoom->grid), sizeof *values, error);
  if (values == NULL)
    return NULL;
  g_autofree OzVoxelPair *xs = find_pairs(from[0], to[0]), *ys = find_pairs(from[1], to[1]),
                         *zs = find_pairs(from[2], to[2]);
  const size_t width = from[0];
#pragma omp parallel for schedule(dynamic)
  for (int k = 0; k < to[2]; k++) {
    g_autofree float *rows = g_new0(float, 4 * width);
    for (int j = 0; j < to[1]; j++) {
      const OzVoxelPair y = ys[j], z = zs[k];
      for (int n = 0; n < 4; n++)
        read_row(&zoom->scan, voxels, y.at[n / 2], z.at[n % 2], cut, rows + n * width);
      float *out = values + oz_grid_row_start(&zoom->grid, j, k);
      for (int i = 0; i < to[0]; i++) {
        /* In SciPy's order, since its rounding decides the cut wherever neighbours are equal. */
        double sum = 0;
        for (int side = 0; side < 2; side++)
          for (int n = 0; n < 4; n++)
            sum += rows[n * width + xs[i].at[side]] * xs[i].share[side] * y.share[n / 2] *
                   z.share[n % 2];
        out[i] = (float)((cut & OZ_CUT_AFTER) != 0 ? trunc(sum) : sum);
      }
    }
  }
  return values;
}

float *oz_zoom_values_on(const OzBackend *backend, OzPatchRunner *runner, const OzZoom *zoom,
                         const OzVoxels *voxels, OzCut cut, GError **error) {
  if (backend->zoom == NULL)
    return oz_zoom_values(zoom, voxels, cut, error);
  const int *from = zoom->scan.size, *to = zoom->grid.size;
  g_autofree OzVoxelPair *xs = find_pairs(from[0], to[0]), *ys = find_pairs(from[1], to[1]),
                         *zs = find_pairs(from[2], to[2]);
  g_autofree float *values = oz_try_alloc(oz_grid_count(&zoom->grid), sizeof *values, error);
  if (values == NULL)
    return NULL;
  oz_memory_prefer_huge_pages(values, oz_grid_count(&zoom->grid) * sizeof *values);
  const OzZooming zooming = {.voxels = *voxels,
                             .n_voxels = zoom->n_voxels,
                             .axes = zoom->scan,
                             .size = {to[0], to[1], to[2]},
                             .pairs = {xs, ys, zs},
                             .cuts_before = (cut & OZ_CUT_BEFORE) != 0,
                             .cuts_after = (cut & OZ_CUT_AFTER) != 0,
                             .values = values};
  return backend->zoom(runner, &zooming, error) ? g_steal_pointer(&values) : NULL;
}

void oz_zoom_labels_back(const OzZoom *zoom, const guint16 *zoomed, guint16 *labels) {
  const OzAxes *scan = &zoom->scan;
  int *nearest[3];
  for (int axis = 0; axis < 3; axis++) {
    nearest[axis] = g_new0(int, scan->size[axis]);
    for (int i = 0; i < scan->size[axis]; i++)
      nearest[axis][i] = (int)(place_of(i, zoom->grid.size[axis], scan->size[axis]) + 0.5);
  }
#pragma omp parallel for schedule(dynamic)
  for (int z = 0; z < scan->size[2]; z++) {
    for (int y = 0; y < scan->size[1]; y++) {
      const guint16 *row = zoomed + oz_grid_row_start(&zoom->grid, nearest[1][y], nearest[2][z]);
      guint16 *out = labels + oz_axes_index(scan, 0, y, z);
      /* Pages of background stay untouched, and so take no memory. */
      for (int x = 0; x < scan->size[0]; x++)
        if (row[nearest[0][x]] != 0)
          out[x * scan->stride[0]] = row[nearest[0][x]];
    }
  }
  for (int axis = 0; axis < 3; axis++)
    g_free(nearest[axis]);
}
