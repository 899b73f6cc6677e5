/* A scan goes up, and its labels come down, in slabs of slices. Each direction has two slots of
 * pinned memory and a stream of its own, so the host fills or empties one slot while the device
 * copies the other and computes. */
#include "engine/nn/cuda/oz-cuda-private.h"

#define N_SLOTS 2
#define SLOT_BYTES (32 << 20)

typedef struct {
  char *host, *device;
  size_t capacity;
  cudaEvent_t halfway, done;
  int first_slice, count; /* labels still to be taken from it */
} Slot;

struct _OzCudaScan {
  const OzCudaNetwork *network;
  const OzSampling *sampling;
  guint16 *labels;
  OzCudaSlab whole; /* with the device's copies of the sampling's arrays */
  GPtrArray *memory;
  int slab_slices;
  Slot up[N_SLOTS], down[N_SLOTS];
  guint n_up, n_down;
};

/* A slab keeps the scan's order of storage. So it is some equal runs of the scan's elements. */
typedef struct {
  size_t first, length, pitch, count;
} Runs;

static Runs find_runs(const OzAxes *axes, int first_slice, int n_slices) {
  size_t stride = ABS(axes->stride[2]), pitch = stride * axes->size[2];
  size_t lowest = axes->stride[2] > 0 ? first_slice : axes->size[2] - first_slice - n_slices;
  size_t count = 1;
  for (int i = 0; i < 2; i++)
    count *= axes->grid_axis[i] > axes->grid_axis[2] ? axes->size[i] : 1;
  return (Runs){lowest * stride, n_slices * stride, pitch, count};
}

static OzCudaSlab make_slab(const OzCudaScan *scan, const Slot *slot, int first_slice, int count) {
  OzCudaSlab slab = scan->whole;
  OzAxes *axes = &slab.sampling.axes;
  for (int i = 0; i < 2; i++)
    if (axes->grid_axis[i] > axes->grid_axis[2])
      axes->stride[i] = axes->stride[i] / axes->size[2] * count;
  axes->size[2] = count;
  axes->origin = 0;
  for (int i = 0; i < 3; i++)
    axes->origin -= MIN(axes->stride[i], 0) * (axes->size[i] - 1);
  slab.first_slice = first_slice;
  slab.sampling.voxels.data = slot->device;
  slab.labels = (guint16 *)slot->device;
  return slab;
}

static void slot_clear(Slot *slot) {
  g_clear_pointer(&slot->host, cudaFreeHost);
  g_clear_pointer(&slot->device, cudaFree);
  g_clear_pointer(&slot->halfway, cudaEventDestroy);
  g_clear_pointer(&slot->done, cudaEventDestroy);
  slot->capacity = 0;
}

/* Pinning memory is slow, so slots outlive a scan. */
static gboolean slot_reserve(Slot *slot, size_t bytes, GError **error) {
  slot->count = 0;
  if (bytes <= slot->capacity)
    return TRUE;
  slot_clear(slot);
  if (!oz_cuda_check(cudaMallocHost((void **)&slot->host, bytes), error) ||
      !oz_cuda_check(cudaMalloc((void **)&slot->device, bytes), error) ||
      !oz_cuda_check(cudaEventCreateWithFlags(&slot->halfway, cudaEventDisableTiming), error) ||
      !oz_cuda_check(cudaEventCreateWithFlags(&slot->done, cudaEventDisableTiming), error))
    return FALSE;
  slot->capacity = bytes;
  return TRUE;
}

OzCudaScan *oz_cuda_scan_new(const OzCudaNetwork *network) {
  OzCudaScan *scan = g_new0(OzCudaScan, 1);
  scan->network = network;
  scan->memory = oz_cuda_owner_new();
  return scan;
}

void oz_cuda_scan_free(OzCudaScan *scan) {
  cudaDeviceSynchronize();
  for (int i = 0; i < N_SLOTS; i++) {
    slot_clear(&scan->up[i]);
    slot_clear(&scan->down[i]);
  }
  g_ptr_array_unref(scan->memory);
  g_free(scan);
}

#define MOVE(scan, array, count, error)                                                            \
  OZ_CUDA_MOVE((scan)->network->device, (scan)->memory, array, count, error)

static gboolean move_filter(OzCudaScan *scan, OzFilter *filter, GError **error) {
  return oz_cuda_move_filter(scan->network->device, scan->memory, filter, error);
}

static gboolean describe_whole(OzCudaScan *scan, int n_slices, GError **error) {
  const OzGraph *graph = scan->network->graph;
  OzCudaSlab *whole = &scan->whole;
  OzSampling *sampling = &whole->sampling;
  static int no;
  *whole = (OzCudaSlab){.sampling = *scan->sampling,
                        .n_slices = n_slices,
                        .input = scan->network->input,
                        .channels = graph->nodes[OZ_INPUT].shape.channels,
                        .scores = scan->network->scores,
                        .score_shape = oz_graph_output_shape(graph),
                        .n_scores = 2 * scan->network->batch,
                        .overflowed = &no};
  size_t ring_size = oz_shape_positions(graph->nodes[OZ_INPUT].shape) * n_slices;
  return (whole->slices = oz_cuda_alloc(scan->memory, ring_size * sizeof(float), error)) != NULL &&
         move_filter(scan, &sampling->columns, error) &&
         move_filter(scan, &sampling->rows, error) &&
         move_filter(scan, &sampling->neighbours, error) &&
         MOVE(scan, sampling->score_x, sampling->axes.size[0], error) &&
         MOVE(scan, sampling->score_y, sampling->axes.size[1], error) &&
         MOVE(scan, sampling->class_labels, whole->score_shape.channels, error) &&
         MOVE(scan, whole->overflowed, 1, error);
}

gboolean oz_cuda_scan_start(OzCudaScan *scan, const OzSampling *sampling, int n_slices,
                            guint16 *labels, GError **error) {
  /* A scan that was cancelled may have left work behind. */
  if (!oz_cuda_check(cudaDeviceSynchronize(), error))
    return FALSE;
  g_ptr_array_set_size(scan->memory, 0);
  scan->sampling = sampling;
  scan->labels = labels;

  size_t area = (size_t)sampling->axes.size[0] * sampling->axes.size[1];
  size_t voxel_size = oz_scalar_size(sampling->voxels.type);
  size_t fitting = SLOT_BYTES / (area * MAX(voxel_size, sizeof *labels));
  scan->slab_slices = (int)CLAMP(fitting, 1, (size_t)scan->network->batch);
  for (int i = 0; i < N_SLOTS; i++)
    if (!slot_reserve(&scan->up[i], area * scan->slab_slices * voxel_size, error) ||
        !slot_reserve(&scan->down[i], area * scan->slab_slices * sizeof *labels, error))
      return FALSE;
  return describe_whole(scan, n_slices, error);
}

/* Makes what is queued on `next` from now on wait for all that is queued on `first`. */
static gboolean hand_over(const Slot *slot, cudaStream_t first, cudaStream_t next, GError **error) {
  return oz_cuda_check(cudaEventRecord(slot->halfway, first), error) &&
         oz_cuda_check(cudaStreamWaitEvent(next, slot->halfway, 0), error);
}

static gboolean resample_slab(OzCudaScan *scan, int first_slice, int count, GError **error) {
  const OzCudaDevice *device = scan->network->device;
  const Slot *slot = &scan->up[scan->n_up++ % N_SLOTS];
  if (!oz_cuda_check(cudaEventSynchronize(slot->done), error))
    return FALSE;
  Runs runs = find_runs(&scan->sampling->axes, first_slice, count);
  size_t size = oz_scalar_size(scan->sampling->voxels.type), bytes = runs.length * size;
  const char *voxels = scan->sampling->voxels.data;
  for (size_t run = 0; run < runs.count; run++)
    memcpy(slot->host + run * bytes, voxels + (runs.first + run * runs.pitch) * size, bytes);

  if (!oz_cuda_check(cudaMemcpyAsync(slot->device, slot->host, runs.count * bytes,
                                     cudaMemcpyHostToDevice, device->upload),
                     error) ||
      !hand_over(slot, device->upload, device->compute, error))
    return FALSE;
  OzCudaSlab slab = make_slab(scan, slot, first_slice, count);
  oz_cuda_resample(&slab, device->compute);
  return oz_cuda_check(cudaGetLastError(), error) &&
         oz_cuda_check(cudaEventRecord(slot->done, device->compute), error);
}

gboolean oz_cuda_scan_resample(OzCudaScan *scan, int first_slice, int count, GError **error) {
  for (int done = 0; done < count; done += scan->slab_slices)
    if (!resample_slab(scan, first_slice + done, MIN(scan->slab_slices, count - done), error))
      return FALSE;
  return TRUE;
}

gboolean oz_cuda_scan_gather(OzCudaScan *scan, int first_plane, int count, GError **error) {
  oz_cuda_gather(&scan->whole, first_plane, count, scan->network->device->compute);
  return oz_cuda_check(cudaGetLastError(), error);
}

static gboolean take_labels(const OzCudaScan *scan, Slot *slot, GError **error) {
  if (slot->count == 0)
    return TRUE;
  if (!oz_cuda_check(cudaEventSynchronize(slot->done), error))
    return FALSE;
  Runs runs = find_runs(&scan->sampling->axes, slot->first_slice, slot->count);
  size_t bytes = runs.length * sizeof *scan->labels;
  for (size_t run = 0; run < runs.count; run++)
    oz_cuda_copy_unless_zero((char *)(scan->labels + runs.first + run * runs.pitch),
                             slot->host + run * bytes, bytes);
  slot->count = 0;
  return TRUE;
}

static gboolean label_slab(OzCudaScan *scan, int first_slice, int count, GError **error) {
  const OzCudaDevice *device = scan->network->device;
  Slot *slot = &scan->down[scan->n_down++ % N_SLOTS];
  if (!take_labels(scan, slot, error))
    return FALSE;
  slot->first_slice = first_slice;
  slot->count = count;
  OzCudaSlab slab = make_slab(scan, slot, first_slice, count);
  oz_cuda_label(&slab, device->compute);
  const int *size = slab.sampling.axes.size;
  size_t bytes = (size_t)size[0] * size[1] * size[2] * sizeof *slab.labels;
  return oz_cuda_check(cudaGetLastError(), error) &&
         hand_over(slot, device->compute, device->download, error) &&
         oz_cuda_check(cudaMemcpyAsync(slot->host, slot->device, bytes, cudaMemcpyDeviceToHost,
                                       device->download),
                       error) &&
         oz_cuda_check(cudaEventRecord(slot->done, device->download), error);
}

static gboolean finish(OzCudaScan *scan, GError **error) {
  for (int i = 0; i < N_SLOTS; i++)
    if (!take_labels(scan, &scan->down[scan->n_down++ % N_SLOTS], error))
      return FALSE;
  return oz_cuda_check_overflow(scan->network->device, scan->whole.overflowed, error);
}

gboolean oz_cuda_scan_label(OzCudaScan *scan, int first_slice, int count, GError **error) {
  for (int done = 0; done < count; done += scan->slab_slices)
    if (!label_slab(scan, first_slice + done, MIN(scan->slab_slices, count - done), error))
      return FALSE;
  return first_slice + count < scan->sampling->axes.size[2] || finish(scan, error);
}
