/* A scan goes up whole, is resampled, cut into patches, blended and labelled there, and only its
 * labels come down. The sums are a ring along the sweep, as long as a patch. */
#include "engine/nn/cuda/oz-cuda-private.h"

/* Planes that become scores at a time. */
#define PLANES 8
/* Patches that are queued at most, so that progress is true and a cancelled scan soon ends. */
#define N_QUEUED 2
#define CHUNK_BYTES ((size_t)4 << 20)

struct _OzCudaSweep {
  OzCudaNetwork *const *networks;
  const OzCudaDevice *device;
  const OzPatchScan *scan;
  GPtrArray *memory;
  OzCudaPass pass;           /* what all patches share */
  OzCudaLabelling labelling; /* likewise */
  const float *classifier;
  gboolean holds_features;
  OzCudaValue *means; /* [graph][feature], of the patches that were judged */
  int last_graph;
  cudaEvent_t done[N_QUEUED];
  guint n_passes;
  int planes_done, slices_done;
  char *chunk; /* pinned */
};

void oz_cuda_sweep_free(OzCudaSweep *sweep) {
  cudaStreamSynchronize(sweep->device->compute);
  for (int i = 0; i < N_QUEUED; i++)
    g_clear_pointer(&sweep->done[i], cudaEventDestroy);
  g_clear_pointer(&sweep->chunk, cudaFreeHost);
  g_ptr_array_unref(sweep->memory);
  g_free(sweep);
}

static size_t count_of(const int size[3]) {
  return (size_t)size[0] * size[1] * size[2];
}

static void *alloc_zeros(const OzCudaSweep *sweep, size_t bytes, GError **error) {
  void *memory = oz_cuda_alloc(sweep->memory, bytes, error);
  return memory != NULL &&
                 oz_cuda_check(cudaMemsetAsync(memory, 0, bytes, sweep->device->compute), error)
             ? memory
             : NULL;
}

/* To the network */

/* `values` and `filters` are in the scan's `order`, and `out` is too. */
static gboolean filter_channel(const OzCudaSweep *sweep, GPtrArray *scratch, float *values,
                               const int from[3], float *out, GError **error) {
  const OzPatchScan *scan = sweep->scan;
  OzFilter filters[3];
  for (int i = 0; i < 3; i++) {
    filters[i] = scan->filters[scan->order[i]];
    if (!oz_cuda_move_filter(sweep->device, scratch, &filters[i], error))
      return FALSE;
  }
  const size_t n_rows = (size_t)from[0] * filters[1].count;
  const size_t area = (size_t)filters[1].count * filters[2].count;
  float *ranges, *rows, *slices;
  if ((ranges = oz_cuda_alloc(scratch, 2 * sizeof(float) * (from[0] + 1), error)) == NULL ||
      (rows = oz_cuda_alloc(scratch, n_rows * from[2] * sizeof(float), error)) == NULL ||
      (slices = oz_cuda_alloc(scratch, from[0] * area * sizeof(float), error)) == NULL)
    return FALSE;
  float *whole_range = ranges + 2 * (size_t)from[0];
  cudaStream_t stream = sweep->device->compute;
  oz_cuda_find_ranges(values, (size_t)from[1] * from[2], from[0], ranges, stream);
  oz_cuda_find_ranges(ranges, 2 * (size_t)from[0], 1, whole_range, stream);
  const OzCudaFiltering steps[] = {
      {filters[1], values, rows, from[0], from[1], from[2], NULL, 0},
      {filters[2], rows, slices, n_rows, from[2], 1, scan->is_thick ? ranges : NULL, area},
      {filters[0], slices, out, 1, from[0], area, scan->is_thick ? NULL : whole_range, G_MAXSIZE},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
    oz_cuda_filter(&steps[i], stream);
  return TRUE;
}

static gboolean resample_channel(const OzCudaSweep *sweep, OzPatchChannel channel, float *out,
                                 GError **error) {
  const OzPatchScan *scan = sweep->scan;
  const OzCudaDevice *device = sweep->device;
  g_autoptr(GPtrArray) scratch = oz_cuda_owner_new();
  const size_t bytes = scan->n_voxels * oz_scalar_size(channel.voxels.type);
  if ((channel.voxels.data =
           oz_cuda_alloc_copy(device, scratch, channel.voxels.data, bytes, error)) == NULL ||
      (channel.holes != NULL &&
       !OZ_CUDA_MOVE(device, scratch, channel.holes, scan->n_voxels, error)))
    return FALSE;
  OzCudaReading reading = {.channel = channel, .axes.origin = scan->axes.origin, .out = out};
  gboolean keeps_size = TRUE;
  for (int i = 0; i < 3; i++) {
    reading.axes.size[i] = scan->axes.size[scan->order[i]];
    reading.axes.stride[i] = scan->axes.stride[scan->order[i]];
    keeps_size &= scan->filters[i].count == scan->axes.size[i];
  }
  if (!keeps_size && (reading.out = oz_cuda_alloc(
                          scratch, count_of(scan->axes.size) * sizeof(float), error)) == NULL)
    return FALSE;
  oz_cuda_normalise(&reading, device->compute);
  return (keeps_size ||
          filter_channel(sweep, scratch, reading.out, reading.axes.size, out, error)) &&
         oz_cuda_check(cudaGetLastError(), error) &&
         oz_cuda_check(cudaStreamSynchronize(device->compute), error);
}

static gboolean prepare_passes(OzCudaSweep *sweep, GError **error) {
  const OzPatchScan *scan = sweep->scan;
  const OzGraph *graph = sweep->networks[0]->graph;
  OzCudaPass *pass = &sweep->pass;
  *pass = (OzCudaPass){.n_channels = scan->n_channels,
                       .n_features = oz_graph_output_shape(graph).channels,
                       .padded_classes = scan->padded_classes,
                       .share = 1 / (float)(scan->n_graphs * scan->n_mirrors)};
  size_t count = 1;
  for (int i = 2; i >= 0; i--) {
    const int axis = scan->order[i];
    pass->size[axis] = scan->filters[axis].count;
    pass->stride[axis] = count;
    count *= pass->size[axis];
    pass->patch[axis] = graph->nodes[OZ_INPUT].shape.size[axis];
    pass->weights[axis] = scan->weights[axis];
    if (!OZ_CUDA_MOVE(sweep->device, sweep->memory, pass->weights[axis],
                      (size_t)scan->n_windows[axis] * pass->patch[axis], error))
      return FALSE;
  }
  float *values = oz_cuda_alloc(sweep->memory, scan->n_channels * count * sizeof(float), error);
  if ((pass->values = values) == NULL)
    return FALSE;
  for (int i = 0; i < scan->n_channels; i++)
    if (!resample_channel(sweep, scan->channels[i], values + i * count, error))
      return FALSE;
  return TRUE;
}

/* And back */

static gboolean make_ring(const OzCudaSweep *sweep, OzCudaRing *ring, int n_planes, int channels,
                          GError **error) {
  memcpy(ring->size, sweep->pass.size, sizeof ring->size);
  ring->size[sweep->scan->sweep] = MIN(n_planes, ring->size[sweep->scan->sweep]);
  ring->channels = channels;
  ring->values = alloc_zeros(sweep, count_of(ring->size) * channels * sizeof(float), error);
  return ring->values != NULL;
}

/* The classifier is linear, so it comes before or after blending, whichever leaves fewer sums. */
static gboolean prepare_labelling(OzCudaSweep *sweep, GError **error) {
  const OzPatchScan *scan = sweep->scan;
  const OzCudaDevice *device = sweep->device;
  const int all_features = scan->n_graphs * sweep->pass.n_features;
  OzCudaLabelling *job = &sweep->labelling;
  *job = (OzCudaLabelling){.padded_classes = scan->padded_classes,
                           .bias = scan->bias,
                           .has_regions = scan->has_regions,
                           .class_labels = scan->class_labels,
                           .axes = scan->axes};
  for (int axis = 0; axis < 3; axis++) {
    job->back[axis] = scan->back[axis];
    if (!oz_cuda_move_filter(device, sweep->memory, &job->back[axis], error))
      return FALSE;
  }
  sweep->classifier = scan->classifier;
  if (!OZ_CUDA_MOVE(device, sweep->memory, sweep->classifier,
                    (size_t)all_features * scan->padded_classes, error))
    return FALSE;
  sweep->holds_features = all_features < scan->classes;
  job->classifier = sweep->holds_features ? sweep->classifier : NULL;
  return OZ_CUDA_MOVE(device, sweep->memory, job->bias, scan->classes, error) &&
         OZ_CUDA_MOVE(device, sweep->memory, job->class_labels, scan->classes, error) &&
         make_ring(sweep, &job->sums, sweep->pass.patch[scan->sweep],
                   MIN(all_features, scan->classes), error) &&
         make_ring(sweep, &job->scores, PLANES + 1, scan->classes, error) &&
         (sweep->means = alloc_zeros(sweep, all_features * sizeof *sweep->means, error)) != NULL &&
         (job->overflowed = alloc_zeros(sweep, sizeof(int), error)) != NULL &&
         (job->labels = alloc_zeros(sweep, scan->n_voxels * sizeof(guint16), error)) != NULL;
}

OzCudaSweep *oz_cuda_sweep_new(OzCudaNetwork *const *networks, const OzPatchScan *scan,
                               GError **error) {
  g_autoptr(OzCudaSweep) sweep = g_new(OzCudaSweep, 1);
  *sweep = (OzCudaSweep){.networks = networks,
                         .device = networks[0]->device,
                         .scan = scan,
                         .memory = oz_cuda_owner_new()};
  for (int i = 0; i < N_QUEUED; i++)
    if (!oz_cuda_check(cudaEventCreateWithFlags(&sweep->done[i], cudaEventDisableTiming), error))
      return NULL;
  if (!oz_cuda_check(cudaMallocHost((void **)&sweep->chunk, CHUNK_BYTES), error) ||
      !prepare_passes(sweep, error) || !prepare_labelling(sweep, error))
    return NULL;
  return g_steal_pointer(&sweep);
}

gboolean oz_cuda_sweep_blend(OzCudaSweep *sweep, const OzPatchPlace *place, GError **error) {
  OzCudaNetwork *network = sweep->networks[place->graph];
  cudaStream_t stream = sweep->device->compute;
  OzCudaPass pass = sweep->pass;
  for (int axis = 0; axis < 3; axis++) {
    pass.start[axis] = sweep->scan->starts[axis][place->window[axis]];
    pass.weights[axis] += (size_t)place->window[axis] * pass.patch[axis];
  }
  pass.mirror = place->mirror;
  pass.input = network->input;
  pass.features = network->scores;
  pass.sums = sweep->labelling.sums;
  const size_t first_feature = (size_t)place->graph * pass.n_features;
  if (sweep->holds_features) {
    pass.sums.values += first_feature * count_of(pass.sums.size);
    pass.sums.channels = pass.n_features;
  } else {
    pass.classifier = sweep->classifier + first_feature * pass.padded_classes;
  }

  if (place->is_uniform) {
    pass.is_uniform = TRUE;
    pass.features = sweep->means + first_feature;
    pass.share *= (float)sweep->scan->n_mirrors;
    oz_cuda_blend(&pass, stream);
    return oz_cuda_check(cudaGetLastError(), error);
  }
  sweep->last_graph = place->graph;
  cudaEvent_t done = sweep->done[sweep->n_passes++ % N_QUEUED];
  if (!oz_cuda_check(cudaEventSynchronize(done), error))
    return FALSE;
  oz_cuda_cut(&pass, stream);
  if (!oz_cuda_check(cudaGetLastError(), error) || !oz_cuda_network_run(network, 1, 0, error))
    return FALSE;
  oz_cuda_blend(&pass, stream);
  return oz_cuda_check(cudaGetLastError(), error) &&
         oz_cuda_check(cudaEventRecord(done, stream), error);
}

gboolean oz_cuda_sweep_find_peaks(OzCudaSweep *sweep, float *peaks, GError **error) {
  const OzPatchScan *scan = sweep->scan;
  OzCudaPeaks job = {.pass = sweep->pass};
  for (int axis = 0; axis < 3; axis++) {
    job.n_windows[axis] = scan->n_windows[axis];
    job.starts[axis] = scan->starts[axis];
    if (!OZ_CUDA_MOVE(sweep->device, sweep->memory, job.starts[axis], job.n_windows[axis], error))
      return FALSE;
  }
  const size_t bytes = count_of(job.n_windows) * scan->n_channels * sizeof *peaks;
  if ((job.peaks = oz_cuda_alloc(sweep->memory, bytes, error)) == NULL)
    return FALSE;
  oz_cuda_find_peaks(&job, sweep->device->compute);
  return oz_cuda_check(cudaGetLastError(), error) &&
         oz_cuda_copy(sweep->device, peaks, job.peaks, bytes, cudaMemcpyDeviceToHost, error);
}

gboolean oz_cuda_sweep_judge(OzCudaSweep *sweep, const float *bias, float margin,
                             gboolean *is_background, GError **error) {
  const OzPatchScan *scan = sweep->scan;
  const OzCudaNetwork *network = sweep->networks[sweep->last_graph];
  const size_t first_feature = (size_t)sweep->last_graph * sweep->pass.n_features;
  OzCudaJudging job = {.features = network->scores,
                       .shape = oz_graph_output_shape(network->graph),
                       .classifier = sweep->classifier + first_feature * scan->padded_classes,
                       .bias = bias,
                       .classes = scan->classes,
                       .padded_classes = scan->padded_classes,
                       .has_regions = scan->has_regions,
                       .margin = margin};
  if (!OZ_CUDA_MOVE(sweep->device, sweep->memory, job.bias, scan->classes, error) ||
      (job.is_doubtful = alloc_zeros(sweep, sizeof(int), error)) == NULL)
    return FALSE;
  /* The norm's scales are not needed, so any weights will do. */
  const OzCudaCall norm = {.node.weight = (float *)job.classifier,
                           .a = job.features,
                           .a_shape = job.shape,
                           .scratch = network->workspace.data};
  cudaStream_t stream = sweep->device->compute;
  oz_cuda_judge(&job, stream);
  oz_cuda_measure_channels(&norm, stream);
  oz_cuda_convert(norm.scratch, sweep->means + first_feature, job.shape.channels, stream);
  int is_doubtful = TRUE;
  if (!oz_cuda_check(cudaGetLastError(), error) ||
      !oz_cuda_copy(sweep->device, &is_doubtful, job.is_doubtful, sizeof is_doubtful,
                    cudaMemcpyDeviceToHost, error))
    return FALSE;
  *is_background = !is_doubtful;
  return TRUE;
}

/* The labelling of what lies from `first` to before `end` along the sweep, in a volume of `size`.
 */
static OzCudaLabelling select_planes(const OzCudaSweep *sweep, const int size[3], int first,
                                     int end) {
  OzCudaLabelling job = sweep->labelling;
  memcpy(job.size, size, sizeof job.size);
  job.first[sweep->scan->sweep] = first;
  job.size[sweep->scan->sweep] = end - first;
  return job;
}

static gboolean take_labels(const OzCudaSweep *sweep, GError **error) {
  const size_t bytes = sweep->scan->n_voxels * sizeof(guint16);
  if (!oz_cuda_check_overflow(sweep->device, sweep->labelling.overflowed, error))
    return FALSE;
  for (size_t start = 0; start < bytes; start += CHUNK_BYTES) {
    const size_t length = MIN(CHUNK_BYTES, bytes - start);
    if (!oz_cuda_copy(sweep->device, sweep->chunk, (char *)sweep->labelling.labels + start, length,
                      cudaMemcpyDeviceToHost, error))
      return FALSE;
    oz_cuda_copy_unless_zero((char *)sweep->scan->labels + start, sweep->chunk, length);
  }
  return TRUE;
}

gboolean oz_cuda_sweep_label(OzCudaSweep *sweep, int end_plane, GError **error) {
  const OzFilter *back = &sweep->scan->back[sweep->scan->sweep];
  while (sweep->planes_done < end_plane) {
    const int first_plane = sweep->planes_done, first_slice = sweep->slices_done;
    sweep->planes_done = MIN(first_plane + PLANES, end_plane);
    OzCudaLabelling job = select_planes(sweep, sweep->pass.size, first_plane, sweep->planes_done);
    oz_cuda_take_scores(&job, sweep->device->compute);
    while (sweep->slices_done < back->count &&
           back->first[sweep->slices_done] + back->taps <= sweep->planes_done)
      sweep->slices_done++;
    job = select_planes(sweep, sweep->scan->axes.size, first_slice, sweep->slices_done);
    if (sweep->slices_done > first_slice)
      oz_cuda_choose_labels(&job, sweep->device->compute);
  }
  return oz_cuda_check(cudaGetLastError(), error) &&
         (end_plane < sweep->pass.size[sweep->scan->sweep] || take_labels(sweep, error));
}
