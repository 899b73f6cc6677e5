/* The CUDA back end's table of functions. */
#include "engine/base/oz-error.h"
#include "engine/nn/cuda/oz-cuda-private.h"

/* Enough to fill the largest GPUs. */
#ifndef MAX_BATCH
#define MAX_BATCH 64
#endif

#ifndef COMPUTES_NOTHING
#define COMPUTES_NOTHING FALSE
#endif

struct _OzRunner {
  OzCudaDevice device;
  OzCudaNetwork *network;
  OzCudaScan *scan;
};

static void cuda_close(OzRunner *runner) {
  g_clear_pointer(&runner->scan, oz_cuda_scan_free);
  g_clear_pointer(&runner->network, oz_cuda_network_free);
  oz_cuda_device_clear(&runner->device);
  g_free(runner);
}

/* Half of the free memory is left to the scan, the libraries and the desktop. */
static gboolean open_network(OzRunner *runner, const OzGraph *graph, GError **error) {
  size_t free_bytes = 0, total_bytes = 0, most = MIN(oz_cuda_network_max_batch(graph), MAX_BATCH);
  if (!oz_cuda_network_check_size(graph, error) ||
      !oz_cuda_check(cudaMemGetInfo(&free_bytes, &total_bytes), error))
    return FALSE;
  size_t fitting = free_bytes / 2 / oz_cuda_network_bytes_per_sample(graph);
  for (int batch = (int)CLAMP(fitting, 1, most);; batch /= 2) {
    g_autoptr(GError) failure = NULL;
    if ((runner->network = oz_cuda_network_new(&runner->device, graph, batch, NULL, &failure)) !=
        NULL)
      return TRUE;
    if (batch == 1 || !g_error_matches(failure, OZ_ERROR, OZ_ERROR_NO_MEMORY)) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return FALSE;
    }
  }
}

static OzRunner *cuda_open(const OzGraph *graph, GError **error) {
  if (!oz_graph_check_support(graph, oz_node_is_for_slices, error))
    return NULL;
  OzRunner *runner = g_new0(OzRunner, 1);
  if (!oz_cuda_device_open(&runner->device, error) || !open_network(runner, graph, error)) {
    cuda_close(runner);
    return NULL;
  }
  runner->scan = oz_cuda_scan_new(runner->network);
  return runner;
}

static const char *cuda_get_device_name(const OzRunner *runner) {
  return runner->device.name;
}

static int cuda_get_batch_size(const OzRunner *runner) {
  return runner->network->batch;
}

static gboolean cuda_start(OzRunner *runner, const OzSampling *sampling, int n_slices,
                           guint16 *labels, GError **error) {
  return oz_cuda_scan_start(runner->scan, sampling, n_slices, labels, error);
}

static gboolean cuda_resample(OzRunner *runner, int first_slice, int count, GError **error) {
  return oz_cuda_scan_resample(runner->scan, first_slice, count, error);
}

static gboolean cuda_gather(OzRunner *runner, int first_plane, int count, GError **error) {
  return oz_cuda_scan_gather(runner->scan, first_plane, count, error);
}

static gboolean cuda_run(OzRunner *runner, int first_plane, int count, GError **error) {
  return oz_cuda_network_run(runner->network, count, first_plane / runner->network->batch % 2,
                             error);
}

static gboolean cuda_label(OzRunner *runner, int first_slice, int count, GError **error) {
  return oz_cuda_scan_label(runner->scan, first_slice, count, error);
}

static size_t input_size(const OzRunner *runner) {
  return oz_shape_count(runner->network->graph->nodes[OZ_INPUT].shape);
}

static gboolean cuda_write_input(OzRunner *runner, const float *input, int count, GError **error) {
  return oz_cuda_network_write_input(runner->network, input, count, error);
}

static gboolean read_floats(const OzRunner *runner, const OzCudaValue *from, size_t count,
                            float *to, GError **error) {
  g_autofree OzCudaValue *stored = g_new0(OzCudaValue, count);
  if (!oz_cuda_copy(&runner->device, stored, from, count * sizeof *stored, cudaMemcpyDeviceToHost,
                    error))
    return FALSE;
  for (size_t i = 0; i < count; i++)
    to[i] = oz_cuda_value_to_float(stored[i]);
  return TRUE;
}

static gboolean cuda_read_input(OzRunner *runner, float *input, int count, GError **error) {
  return read_floats(runner, runner->network->input, count * input_size(runner), input, error);
}

static gboolean cuda_read_scores(OzRunner *runner, int first_plane, int count, float *scores,
                                 GError **error) {
  const OzCudaNetwork *network = runner->network;
  size_t size = oz_shape_count(oz_graph_output_shape(network->graph));
  return read_floats(runner, network->scores + first_plane % (2 * network->batch) * size,
                     count * size, scores, error);
}

__attribute__((visibility("default"))) const OzBackend oz_backend = {
    .list_devices = oz_cuda_list_devices,
    .supports_on_slices = oz_node_is_for_slices,
    .supports_on_patches = oz_node_is_for_patches,
    .open = cuda_open,
    .close = cuda_close,
    .get_device_name = cuda_get_device_name,
    .get_batch_size = cuda_get_batch_size,
    .start = cuda_start,
    .resample = cuda_resample,
    .gather = cuda_gather,
    .run = cuda_run,
    .label = cuda_label,
    .write_input = cuda_write_input,
    .read_input = cuda_read_input,
    .read_scores = cuda_read_scores,
    .open_patches = oz_cuda_open_patches,
    .close_patches = oz_cuda_close_patches,
    .trim_patches = oz_cuda_trim_patches,
    .run_patch = oz_cuda_run_patch,
    .start_patches = oz_cuda_start_patches,
    .blend_patch = oz_cuda_blend_patch,
    .label_patches = oz_cuda_label_patches,
    .find_peaks = oz_cuda_find_patch_peaks,
    .judge_patch = oz_cuda_judge_patch,
    .zoom = oz_cuda_zoom_scan,
    .computes_nothing = COMPUTES_NOTHING,
};
