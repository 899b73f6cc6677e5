/* dump-planes IMAGE MODEL: prints each plane's network input and then its scores, as raw floats.
 * It computes in single precision. */
#include <stdio.h>

#include "engine/io/oz-io.h"
#include "engine/models/oz-model-contents.h"
#include "engine/segment/slices/oz-preprocess.h"
#include "engine/segment/slices/oz-slice-inference.h"

static gboolean dump(OzSliceInference *stream, const OzGraph *graph, GError **error) {
  size_t n_in = oz_shape_count(graph->nodes[OZ_INPUT].shape);
  size_t n_out = oz_shape_count(oz_graph_output_shape(graph));
  int batch = stream->backend->get_batch_size(stream->runner);
  g_autofree float *input = g_new(float, n_in *batch);
  g_autofree float *scores = g_new(float, n_out *batch);
  for (int first = 0; first < stream->sampling->n_planes; first = stream->planes_done) {
    if (!oz_slice_inference_step(stream, error))
      return FALSE;
    int count = stream->planes_done - first;
    if (!stream->backend->read_input(stream->runner, input, count, error) ||
        !stream->backend->read_scores(stream->runner, first, count, scores, error))
      return FALSE;
    for (int i = 0; i < count; i++) {
      fwrite(input + i * n_in, sizeof *input, n_in, stdout);
      fwrite(scores + i * n_out, sizeof *scores, n_out, stdout);
    }
  }
  return TRUE;
}

int main(int argc, char **argv) {
  g_assert_cmpint(argc, ==, 3);
  g_setenv("ORGANZA_EXACT", "1", TRUE);
  g_autoptr(GError) error = NULL;
  g_autoptr(OzImage) image = oz_io_load_image(argv[1], NULL, &error);
  g_assert_no_error(error);
  g_autoptr(OzModel) model = oz_model_load(argv[2], &error);
  g_assert_no_error(error);
  g_autoptr(OzSampling) sampling =
      oz_preprocess(&image->grid, image->voxels, model,
                    oz_preprocess_body_field(&image->grid, image->voxels, model));
  OzSliceInference stream = {.backend = oz_backend_load("cpu", &error), .sampling = sampling};
  g_assert_no_error(error);
  stream.runner = stream.backend->open(model->graph, &error);
  g_assert_no_error(error);
  g_autofree guint16 *labels = g_new0(guint16, oz_grid_count(&image->grid));
  if (oz_slice_inference_start(&stream, labels, &error))
    dump(&stream, model->graph, &error);
  g_assert_no_error(error);
  stream.backend->close(stream.runner);
  return 0;
}
