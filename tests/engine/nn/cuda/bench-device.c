/* bench-device IMAGE MODEL cpu|cuda|host: prints, as JSON, how quickly a device takes the image,
 * enlarged to 512 x 512 x 150, from memory to mask, and how well its mask agrees with the CPU's.
 * With "host", ORGANZA_GPU_BACKEND names a device that takes no time, whose mask means nothing. */
#include <math.h>

#include "engine/io/oz-io.h"
#include "engine/metrics/oz-compare.h"
#include "engine/segment/oz-segmenter.h"

#define WARM_RUNS 5

static OzImage *enlarge(const OzImage *image) {
  OzGrid grid = {.size = {512, 512, 150}};
  const int *from = image->grid.size, *to = grid.size;
  for (int row = 0; row < 3; row++)
    for (int axis = 0; axis < 3; axis++)
      grid.affine[row][axis] = image->grid.affine[row][axis] * from[axis] / to[axis];
  gint16 *data = g_new(gint16, oz_grid_count(&grid)), *next = data;
  g_autofree float *row = g_new0(float, from[0]);
  for (ptrdiff_t k = 0; k < to[2]; k++) {
    for (ptrdiff_t j = 0; j < to[1]; j++) {
      ptrdiff_t first = (k * from[2] / to[2] * from[1] + j * from[1] / to[1]) * from[0];
      oz_voxels_read(&image->voxels, first, 1, from[0], row);
      for (int i = 0; i < to[0]; i++)
        *next++ = (gint16)row[i * from[0] / to[0]];
    }
  }
  OzImage *result = oz_image_new(&grid, 1, OZ_INT16, data);
  oz_image_finish(result);
  return result;
}

static OzMask *segment(OzSegmenter *segmenter, const OzImage *image, const OzModel *model,
                       OzDeviceChoice device, OzSegmentReport *report) {
  g_autoptr(GError) error = NULL;
  const OzSegmentRequest request = {.model = model, .channels = {image}, .options.device = device};
  OzMask *mask = oz_segmenter_run(segmenter, &request, report, NULL, &error);
  g_assert_no_error(error);
  return mask;
}

static double lowest_dice(OzMask *mask, OzMask *truth) {
  g_autoptr(OzComparison) comparison = oz_compare(mask, truth, NULL, NULL, NULL, NULL);
  g_assert_cmpuint(comparison->scores->len, >, 0);
  double lowest = 1;
  for (guint i = 0; i < comparison->scores->len; i++)
    lowest = fmin(lowest, g_array_index(comparison->scores, OzScore, i).dice);
  return lowest;
}

int main(int argc, char **argv) {
  g_assert_cmpint(argc, ==, 4);
  g_autoptr(GError) error = NULL;
  g_autoptr(OzImage) loaded = oz_io_load_image(argv[1], NULL, &error);
  g_assert_no_error(error);
  g_autoptr(OzImage) image = enlarge(loaded);
  g_autoptr(OzModel) model = oz_model_load(argv[2], &error);
  g_assert_no_error(error);
  OzDeviceChoice device = g_str_equal(argv[3], "cpu") ? OZ_DEVICE_CPU : OZ_DEVICE_CUDA;
  const gboolean compares = !g_str_equal(argv[3], "host");

  g_autoptr(OzSegmenter) segmenter = oz_segmenter_get();
  OzSegmentReport cold, warm;
  g_autoptr(OzMask) on_cpu =
      compares ? segment(segmenter, image, model, OZ_DEVICE_CPU, NULL) : NULL;
  oz_segmenter_unload(segmenter);
  g_autoptr(OzMask) mask = segment(segmenter, image, model, device, &cold);
  double fastest = INFINITY;
  for (int i = 0; i < WARM_RUNS; i++) {
    oz_mask_unref(segment(segmenter, image, model, device, &warm));
    fastest = fmin(fastest, warm.seconds);
  }
  g_print("{\"device\": \"%s\", \"cold_s\": %f, \"warm_s\": %f,  "
          "\"lowest_dice\": %f}\n",
          cold.device, cold.seconds, fastest, compares ? lowest_dice(mask, on_cpu) : 0);
  return 0;
}
