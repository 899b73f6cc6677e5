/* A back end's resampling and choice of labels, against the same done plainly for each voxel. */
#include <math.h>

#include "engine/models/oz-model-contents.h"
#include "engine/segment/slices/oz-preprocess.h"
#include "engine/segment/slices/oz-slice-inference.h"
#include "tests/engine/nn/oz-test-backend.h"
#include "tests/support/oz-test.h"

static double windowed(const OzSampling *s, int x, int y, int z) {
  float value = 0;
  oz_voxels_read(&s->voxels, oz_axes_index(&s->axes, x, y, z), 1, 1, &value);
  return isnan(value) ? 0 : CLAMP((value - s->window[0]) / (s->window[1] - s->window[0]), 0, 1);
}

static double expected_input(const OzSampling *s, int x, int y, int n) {
  const OzFilter *across = &s->columns, *down = &s->rows, *through = &s->neighbours;
  double sum = 0;
  for (int k = 0; k < through->taps; k++)
    for (int j = 0; j < down->taps; j++)
      for (int i = 0; i < across->taps; i++)
        sum += windowed(s, across->first[x] + i, down->first[y] + j, through->first[n] + k) *
               across->weights[x * across->taps + i] * down->weights[y * down->taps + j] *
               through->weights[n * through->taps + k];
  return sum;
}

static double score_at(const float *scores, OzTensorShape shape, const double place[3], int c) {
  double sum = 0;
  for (int corner = 0; corner < 8; corner++) {
    double weight = 1;
    size_t index = 0;
    for (int axis = 0; axis < 3; axis++) {
      double whole = floor(place[axis]) + (corner >> axis & 1);
      weight *= 1 - fabs(place[axis] - whole);
      index = index * shape.size[axis] + (size_t)whole;
    }
    if (weight > 0)
      sum += weight * scores[index * shape.channels + c];
  }
  return sum;
}

static void check_labels(const OzSampling *s, const float *scores, OzTensorShape shape,
                         const guint16 *labels, double tolerance) {
  for (int z = 0; z < s->axes.size[2]; z++) {
    for (int y = 0; y < s->axes.size[1]; y++) {
      for (int x = 0; x < s->axes.size[0]; x++) {
        guint16 label = labels[oz_axes_index(&s->axes, x, y, z)];
        const double place[3] = {(double)z / s->plane_step, s->score_y[y], s->score_x[x]};
        if (place[1] < 0 || place[2] < 0) {
          g_assert_cmpuint(label, ==, 0);
          continue;
        }
        double best = -INFINITY, chosen = -INFINITY;
        for (int c = 0; c < shape.channels; c++) {
          double score = score_at(scores, shape, place, c);
          best = fmax(best, score);
          chosen = s->class_labels[c] == label ? score : chosen;
        }
        g_assert_cmpfloat(chosen, >, best - tolerance);
      }
    }
  }
}

static void check_image(const OzTestBackend *test, OzRunner *runner, const OzModel *model,
                        const OzImage *image) {
  g_autoptr(GError) error = NULL;
  g_autoptr(OzSampling) sampling =
      oz_preprocess(&image->grid, image->voxels, model,
                    oz_preprocess_body_field(&image->grid, image->voxels, model));
  OzTensorShape in = model->graph->nodes[OZ_INPUT].shape, out = oz_graph_output_shape(model->graph);
  size_t n_in = oz_shape_count(in), n_out = oz_shape_count(out);
  g_autofree float *input = g_new0(float, n_in * sampling->n_planes);
  g_autofree float *scores = g_new0(float, n_out * sampling->n_planes);
  g_autofree guint16 *labels = g_new0(guint16, oz_grid_count(&image->grid));

  OzSliceInference stream = {.backend = test->backend, .runner = runner, .sampling = sampling};
  g_assert_true(oz_slice_inference_start(&stream, labels, NULL));
  for (int first = 0; first < sampling->n_planes; first = stream.planes_done) {
    oz_slice_inference_step(&stream, &error);
    g_assert_no_error(error);
    int count = stream.planes_done - first;
    g_assert_true(test->backend->read_input(runner, input + first * n_in, count, NULL));
    g_assert_true(test->backend->read_scores(runner, first, count, scores + first * n_out, NULL));
  }

  /* A prime step reaches every channel and column in turn. */
  for (size_t i = 0; i < n_in * sampling->n_planes; i += 7) {
    int pixel = (int)(i % n_in / in.channels), n = (int)(i / n_in * in.channels + i % in.channels);
    g_assert_cmpfloat_with_epsilon(
        input[i], expected_input(sampling, pixel % in.size[2], pixel / in.size[2], n),
        test->tolerance);
  }
  check_labels(sampling, scores, out, labels, 1e-4);
}

static OzImage *random_image(GRand *rand, OzGrid grid, OzScalar type) {
  size_t count = oz_grid_count(&grid);
  void *data = g_malloc_n(count, oz_scalar_size(type));
  for (size_t i = 0; i < count; i++) {
    int value = g_rand_int_range(rand, 0, 120);
    switch (type) {
#define STORE(name, c_type)                                                                        \
  case name:                                                                                       \
    ((c_type *)data)[i] = (c_type)value;                                                           \
    break;
      OZ_FOR_EACH_SCALAR(STORE)
    }
    if (type == OZ_FLOAT32 && value < 3)
      ((float *)data)[i] = (float[]){NAN, INFINITY, -INFINITY}[value];
  }
  OzImage *image = oz_image_new(&grid, 1, type, data);
  image->voxels.slope = 3.5;
  image->voxels.intercept = -150;
  oz_image_finish(image);
  return image;
}

static void test_stream(const OzTestBackend *test) {
  const OzGrid grids[] = {
      oz_test_grid(41, 37, 75, 1.1, 1.3, 2.5),  /* many batches */
      oz_test_grid(23, 19, 140, 0.7, 0.4, 0.6), /* thin slices, the last between planes */
      oz_test_grid(61, 45, 5, 2.1, 3.3, 9),     /* wider than the field of view */
      oz_test_grid(30, 30, 1, 1.5, 1.5, 0.5),   oz_test_grid(1, 1, 1, 1, 1, 1),
  };
  g_autoptr(GRand) rand = g_rand_new_with_seed(11);
  g_autoptr(OzModel) model = oz_model_load(
      g_test_get_filename(G_TEST_DIST, "engine/models/fixtures", "compact.safetensors", NULL),
      NULL);
  OzRunner *runner = test->backend->open(model->graph, NULL);
  g_assert_nonnull(runner);
  for (OzScalar type = OZ_UINT8; type <= OZ_FLOAT64; type++) {
    g_autoptr(OzImage) image = random_image(rand, grids[(type + 2) % G_N_ELEMENTS(grids)], type);
    g_autoptr(OzImage) stored =
        oz_test_reorder_image(image, g_rand_int_range(rand, 0, OZ_TEST_AXIS_ORDERS));
    check_image(test, runner, model, stored);
  }
  test->backend->close(runner);
}

/* The network must see a spot where it is, and a score must come back to the same voxel. */
static void test_field_of_view(void) {
  OzGrid grid = oz_test_grid(200, 100, 1, 0.5, 1, 3);
  gint16 *data = g_new0(gint16, oz_grid_count(&grid));
  for (size_t i = 0; i < oz_grid_count(&grid); i++)
    data[i] = i % 200 < 30 ? 0 : -1000; /* padding, and air */
  g_autoptr(OzImage) image = oz_image_new(&grid, 1, OZ_INT16, data);
  OzAxes axes = oz_grid_patient_axes(&grid);
  data[oz_axes_index(&axes, 120, 40, 0)] = 100;
  g_autoptr(OzModel) model = oz_model_load(
      g_test_get_filename(G_TEST_DIST, "engine/models/fixtures", "compact.safetensors", NULL),
      NULL);
  g_autoptr(OzSampling) sampling =
      oz_preprocess(&image->grid, image->voxels, model,
                    oz_preprocess_body_field(&image->grid, image->voxels, model));

  /* 48 pixels of 1.5 mm around the only tissue, giving 24 scores of 3 mm. */
  g_assert_cmpfloat_with_epsilon(sampling->score_x[120], 11.5, 1e-5);
  g_assert_cmpfloat_with_epsilon(sampling->score_x[126], 12.5, 1e-5);
  g_assert_cmpfloat_with_epsilon(sampling->score_y[37], 10.5, 1e-5);
  g_assert_cmpfloat(sampling->score_x[47], <, 0);
  g_assert_cmpfloat(sampling->score_x[49], ==, 0);
  double position = 0;
  for (int t = 0; t < sampling->columns.taps; t++)
    position += (double)(sampling->columns.first[24] + t) *
                sampling->columns.weights[24 * sampling->columns.taps + t];
  g_assert_cmpfloat_with_epsilon(position, 121.5, 1e-4);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  oz_test_backend_add("stream", test_stream);
  g_test_add_func("/slice-inference/field-of-view", test_field_of_view);
  return g_test_run();
}
