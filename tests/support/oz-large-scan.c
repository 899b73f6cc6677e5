#include "tests/support/oz-large-scan.h"

#include "engine/base/oz-error.h"
#include "engine/os/oz-memory.h"
#include "engine/phantom/oz-phantom.h"
#include "engine/volume/oz-resample.h"

static const int size[3] = {512, 512, 600};

static OzGrid stretch(OzGrid grid) {
  for (int axis = 0; axis < 3; axis++) {
    double scale = (double)grid.size[axis] / size[axis];
    for (int row = 0; row < 3; row++) {
      grid.affine[row][3] += (scale - 1) / 2 * grid.affine[row][axis];
      grid.affine[row][axis] *= scale;
    }
    grid.size[axis] = size[axis];
  }
  return grid;
}

static OzImage *stretch_image(const OzImage *small, const OzGrid *grid) {
  const int *from = small->grid.size;
  gint16 *values = oz_try_alloc(oz_grid_count(grid), sizeof *values, NULL), *next = values;
  /* As a scan that is read from a file has them. */
  oz_memory_prefer_huge_pages(values, oz_grid_count(grid) * sizeof *values);
  g_autofree float *row = g_new0(float, from[0]);
  for (int z = 0; z < size[2]; z++) {
    for (int y = 0; y < size[1]; y++) {
      ptrdiff_t line = (ptrdiff_t)(z * from[2] / size[2]) * from[1] + y * from[1] / size[1];
      oz_voxels_read(&small->voxels, line * from[0], 1, from[0], row);
      for (int x = 0; x < size[0]; x++)
        *next++ = (gint16)row[x * from[0] / size[0]];
    }
  }
  OzImage *image = oz_image_new(grid, 1, OZ_INT16, values);
  oz_image_finish(image);
  return image;
}

void oz_large_scan_generate(OzImage **image, OzMask **mask, OzMask **truth) {
  g_autoptr(OzImage) small = NULL;
  g_autoptr(OzMask) small_truth = NULL;
  g_assert_true(oz_phantom_generate(&small, &small_truth, NULL, NULL));
  OzGrid grid = stretch(small->grid);
  *image = stretch_image(small, &grid);
  *truth = oz_resample_mask(small_truth, &grid, NULL);
  for (int row = 0; row < 3; row++)
    small_truth->grid.affine[row][3] += 2;
  *mask = oz_resample_mask(small_truth, &grid, NULL);
}
