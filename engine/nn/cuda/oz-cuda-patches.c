/* Patches on the GPU: those of a whole scan, or one at a time from the host. */
#include "engine/nn/cuda/oz-cuda-private.h"

/* All open runners work in one arena, so a task's parts cost only their weights to keep loaded. */
static struct {
  int n_runners;
  OzCudaDevice device;
  OzCudaArena *arena;
} shared;

struct _OzPatchRunner {
  OzCudaValue *output; /* pinned, or NULL until a patch needs it */
  OzCudaSweep *sweep;  /* or NULL */
  int count;
  OzCudaNetwork *networks[];
};

void oz_cuda_trim_patches(OzPatchRunner *runner) {
  g_clear_pointer(&runner->sweep, oz_cuda_sweep_free);
  g_clear_pointer(&runner->output, cudaFreeHost);
}

void oz_cuda_close_patches(OzPatchRunner *runner) {
  oz_cuda_trim_patches(runner);
  for (int i = 0; i < runner->count; i++)
    g_clear_pointer(&runner->networks[i], oz_cuda_network_free);
  g_free(runner);
  if (--shared.n_runners > 0)
    return;
  g_clear_pointer(&shared.arena, oz_cuda_arena_unref);
  oz_cuda_device_clear(&shared.device);
}

OzPatchRunner *oz_cuda_open_patches(OzGraph *const *graphs, int count, OzDeviceInfo *device,
                                    GError **error) {
  if (!oz_graph_check_support(graphs[0], oz_node_is_for_patches, error) ||
      !oz_cuda_network_check_size(graphs[0], error))
    return NULL;
  OzPatchRunner *runner = g_malloc0(sizeof *runner + count * sizeof(OzCudaNetwork *));
  runner->count = count;
  gboolean opened = shared.n_runners++ > 0 || oz_cuda_device_open(&shared.device, error);
  for (int i = 0; opened && i < count; i++) {
    runner->networks[i] = oz_cuda_network_new(&shared.device, graphs[i], 1, &shared.arena, error);
    opened = runner->networks[i] != NULL;
  }
  if (!opened) {
    oz_cuda_close_patches(runner);
    return NULL;
  }
  g_strlcpy(device->name, shared.device.name, sizeof device->name);
  return runner;
}

gboolean oz_cuda_run_patch(OzPatchRunner *runner, const OzPatch *patch, OzPatchOutput *output,
                           GError **error) {
  OzCudaNetwork *network = runner->networks[patch->graph];
  const size_t bytes = oz_shape_count(oz_graph_output_shape(network->graph)) * sizeof(OzCudaValue);
  if (g_cancellable_set_error_if_cancelled(patch->cancellable, error) ||
      (runner->output == NULL &&
       !oz_cuda_check(cudaMallocHost((void **)&runner->output, bytes), error)) ||
      !oz_cuda_network_write_input(network, patch->input, 1, error) ||
      !oz_cuda_network_run(network, 1, 0, error) ||
      !oz_cuda_copy(&shared.device, runner->output, network->scores, bytes, cudaMemcpyDeviceToHost,
                    error))
    return FALSE;
  oz_progress_report(patch->progress, 1);
#ifdef OZ_CUDA_SINGLE
  *output = (OzPatchOutput){.singles = runner->output};
#else
  *output = (OzPatchOutput){.halves = runner->output};
#endif
  return TRUE;
}

gboolean oz_cuda_start_patches(OzPatchRunner *runner, const OzPatchScan *scan, GError **error) {
  oz_cuda_trim_patches(runner);
  return (runner->sweep = oz_cuda_sweep_new(runner->networks, scan, error)) != NULL;
}

gboolean oz_cuda_blend_patch(OzPatchRunner *runner, const OzPatchPlace *place, GError **error) {
  return oz_cuda_sweep_blend(runner->sweep, place, error);
}

gboolean oz_cuda_label_patches(OzPatchRunner *runner, int end_plane, GError **error) {
  return oz_cuda_sweep_label(runner->sweep, end_plane, error);
}

gboolean oz_cuda_find_patch_peaks(OzPatchRunner *runner, float *peaks, GError **error) {
  return oz_cuda_sweep_find_peaks(runner->sweep, peaks, error);
}

gboolean oz_cuda_judge_patch(OzPatchRunner *runner, const float *bias, float margin,
                             gboolean *is_background, GError **error) {
  return oz_cuda_sweep_judge(runner->sweep, bias, margin, is_background, error);
}

gboolean oz_cuda_zoom_scan(OzPatchRunner *runner, const OzZooming *zooming, GError **error) {
  const OzCudaDevice *device = &shared.device;
  g_autoptr(GPtrArray) memory = oz_cuda_owner_new();
  OzZooming job = *zooming;
  size_t bytes = sizeof *job.values;
  for (int axis = 0; axis < 3; axis++) {
    bytes *= job.size[axis];
    if (!OZ_CUDA_MOVE(device, memory, job.pairs[axis], job.size[axis], error))
      return FALSE;
  }
  if ((job.values = oz_cuda_alloc(memory, bytes, error)) == NULL ||
      (job.voxels.data =
           oz_cuda_alloc_copy(device, memory, job.voxels.data,
                              job.n_voxels * oz_scalar_size(job.voxels.type), error)) == NULL)
    return FALSE;
  oz_cuda_zoom(&job, device->compute);
  return oz_cuda_check(cudaGetLastError(), error) &&
         oz_cuda_copy(device, zooming->values, job.values, bytes, cudaMemcpyDeviceToHost, error);
}
