/* Patches on the GPU: each goes up, through the network, and its output comes down. */
#include "engine/nn/cuda/oz-cuda-private.h"

struct _OzPatchRunner {
  OzCudaDevice device;
  OzHalf *input, *output; /* pinned */
  int count;
  OzCudaNetwork *networks[];
};

void oz_cuda_close_patches(OzPatchRunner *runner) {
  for (int i = runner->count; i-- > 0;)
    g_clear_pointer(&runner->networks[i], oz_cuda_network_free);
  g_clear_pointer(&runner->input, cudaFreeHost);
  g_clear_pointer(&runner->output, cudaFreeHost);
  oz_cuda_device_clear(&runner->device);
  g_free(runner);
}

static gboolean pin(OzHalf **memory, OzTensorShape shape, GError **error) {
  return oz_cuda_check(cudaMallocHost((void **)memory, oz_shape_count(shape) * sizeof **memory),
                       error);
}

OzPatchRunner *oz_cuda_open_patches(OzGraph *const *graphs, int count, OzDeviceInfo *device,
                                    GError **error) {
  if (!oz_graph_check_support(graphs[0], oz_node_is_for_patches, error))
    return NULL;
  OzPatchRunner *runner = g_malloc0(sizeof *runner + count * sizeof(OzCudaNetwork *));
  runner->count = count;
  gboolean opened = oz_cuda_device_open(&runner->device, error) &&
                    pin(&runner->input, graphs[0]->nodes[OZ_INPUT].shape, error) &&
                    pin(&runner->output, oz_graph_output_shape(graphs[0]), error);
  for (int i = 0; opened && i < count; i++) {
    runner->networks[i] =
        oz_cuda_network_new(&runner->device, graphs[i], 1, runner->networks[0], error);
    opened = runner->networks[i] != NULL;
  }
  if (!opened) {
    oz_cuda_close_patches(runner);
    return NULL;
  }
  g_strlcpy(device->name, runner->device.name, sizeof device->name);
  return runner;
}

gboolean oz_cuda_run_patch(OzPatchRunner *runner, const OzPatch *patch, OzPatchOutput *output,
                           GError **error) {
  const OzCudaNetwork *network = runner->networks[patch->graph];
  const size_t n_in = oz_shape_count(network->graph->nodes[OZ_INPUT].shape);
  const size_t n_out = oz_shape_count(oz_graph_output_shape(network->graph));
  for (size_t i = 0; i < n_in; i++)
    runner->input[i] = oz_half_from_float(patch->input[i]);
  if (g_cancellable_set_error_if_cancelled(patch->cancellable, error) ||
      !oz_cuda_copy(&runner->device, network->input, runner->input, n_in * sizeof(OzHalf),
                    cudaMemcpyHostToDevice, error) ||
      !oz_cuda_network_run(network, 0, error) ||
      !oz_cuda_copy(&runner->device, runner->output, network->scores, n_out * sizeof(OzHalf),
                    cudaMemcpyDeviceToHost, error))
    return FALSE;
  oz_progress_report(patch->progress, 1);
  *output = (OzPatchOutput){.halves = runner->output};
  return TRUE;
}
