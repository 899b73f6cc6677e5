/* The parts of the CUDA back end. */
#pragma once

#include <cublasLt.h>
#include <cudnn.h>

#include "engine/nn/cuda/oz-cuda-kernels.h"
#include "engine/nn/oz-backend.h"

/* Each turns a library's status into TRUE, or into FALSE and an error. */
gboolean oz_cuda_check(cudaError_t status, GError **error);
gboolean oz_cudnn_check(cudnnStatus_t status, GError **error);
gboolean oz_cublas_check(cublasStatus_t status, GError **error);

typedef struct {
  char name[sizeof((OzDeviceInfo *)0)->name];
  gboolean has_tensor_cores;
  cudaStream_t compute, upload, download;
  cudnnHandle_t cudnn;
  cublasLtHandle_t cublas;
} OzCudaDevice;

int oz_cuda_list_devices(OzDeviceInfo *devices, int capacity, GError **error);

/* Opens the first usable GPU. `device` starts as zeros, and needs clearing even after a failure. */
gboolean oz_cuda_device_open(OzCudaDevice *device, GError **error);
void oz_cuda_device_clear(OzCudaDevice *device);

/* Device memory, aligned to 256 bytes, that `owner` frees. */
GPtrArray *oz_cuda_owner_new(void);
void *oz_cuda_alloc(GPtrArray *owner, size_t bytes, GError **error);

/* These wait until the copy is done, after all computing that was queued before it. */
gboolean oz_cuda_copy(const OzCudaDevice *device, void *to, const void *from, size_t bytes,
                      enum cudaMemcpyKind kind, GError **error);
void *oz_cuda_alloc_copy(const OzCudaDevice *device, GPtrArray *owner, const void *from,
                         size_t bytes, GError **error);

/* Replaces an array of the host by its copy on the device. */
#define OZ_CUDA_MOVE(device, owner, array, count, error)                                           \
  (((array) = oz_cuda_alloc_copy(device, owner, array, (size_t)(count) * sizeof *(array),          \
                                 error)) != NULL)
gboolean oz_cuda_move_filter(const OzCudaDevice *device, GPtrArray *owner, OzFilter *filter,
                             GError **error);

/* Waits for all computing, and fails if a kernel has set the flag. */
gboolean oz_cuda_check_overflow(const OzCudaDevice *device, const int *flag, GError **error);

/* Within the host. Pages of background stay untouched, and so take no memory. */
void oz_cuda_copy_unless_zero(char *to, const char *from, size_t bytes);

/* Scratch memory for the libraries. */
typedef struct {
  void *data;
  size_t size;
} OzCudaWorkspace;

/* A convolution, for one batch size. Its weight is [first][kernel][second], where
 * `first` and `second` are the channel axes of the node's. */
typedef struct _OzCudaConv OzCudaConv;

OzCudaConv *oz_cuda_conv_new(const OzCudaDevice *device, const OzCudaCall *call,
                             const OzCudaValue *weight, const OzCudaValue *bias,
                             OzCudaWorkspace workspace, GError **error);
void oz_cuda_conv_free(OzCudaConv *conv);
gboolean oz_cuda_conv_run(OzCudaConv *conv, const OzCudaCall *call, GError **error);

/* The same for a convolution that is a matrix product. */
typedef struct _OzCudaLinear OzCudaLinear;

OzCudaLinear *oz_cuda_linear_new(const OzCudaDevice *device, const OzCudaCall *call,
                                 const OzCudaValue *weight, const OzCudaValue *bias,
                                 OzCudaWorkspace workspace, GError **error);
void oz_cuda_linear_free(OzCudaLinear *linear);
gboolean oz_cuda_linear_run(const OzCudaLinear *linear, const OzCudaCall *call, GError **error);

/* Memory for tensors, which networks that never run at once can share. */
typedef struct _OzCudaArena OzCudaArena;

void oz_cuda_arena_unref(OzCudaArena *arena);

/* A node on the device, for any batch size. */
typedef struct {
  OzCudaCall call;
  const OzCudaValue *weight, *bias; /* of a convolution, for the libraries */
} OzCudaLayer;

typedef struct _OzCudaPlan OzCudaPlan;

/* A graph on the device, for batches of up to `batch`. */
typedef struct {
  const OzGraph *graph;
  const OzCudaDevice *device;
  int batch;
  OzCudaArena *arena;
  OzCudaWorkspace workspace;
  OzCudaValue *input;  /* a batch */
  OzCudaValue *scores; /* two batches, or a patch's output */
  GPtrArray *memory;
  OzCudaLayer *layers;
  OzCudaPlan *plans[OZ_BATCH_SIZES]; /* each NULL until it is needed */
} OzCudaNetwork;

OzCudaPlan *oz_cuda_plan_new(const OzCudaNetwork *network, int batch, GError **error);
void oz_cuda_plan_free(OzCudaPlan *plan);
gboolean oz_cuda_plan_run(OzCudaPlan *plan, GError **error);

/* What each sample of a batch adds to the memory needed. */
size_t oz_cuda_network_bytes_per_sample(const OzGraph *graph);
int oz_cuda_network_max_batch(const OzGraph *graph);
gboolean oz_cuda_network_check_size(const OzGraph *graph, GError **error);

/* `shared` can be NULL. Else it works in that arena, or replaces it with one that is large enough.
 */
OzCudaNetwork *oz_cuda_network_new(const OzCudaDevice *device, const OzGraph *graph, int batch,
                                   OzCudaArena **shared, GError **error);
void oz_cuda_network_free(OzCudaNetwork *network);
gboolean oz_cuda_network_write_input(const OzCudaNetwork *network, const float *input, int count,
                                     GError **error);

/* Queues `count` samples, whose scores go to the first or second `half` of the ring. */
gboolean oz_cuda_network_run(OzCudaNetwork *network, int count, int half, GError **error);

/* The way of a scan through its patches, with a network for each of its graphs. */
typedef struct _OzCudaSweep OzCudaSweep;

OzCudaSweep *oz_cuda_sweep_new(OzCudaNetwork *const *networks, const OzPatchScan *scan,
                               GError **error);
void oz_cuda_sweep_free(OzCudaSweep *sweep);
gboolean oz_cuda_sweep_blend(OzCudaSweep *sweep, const OzPatchPlace *place, GError **error);
gboolean oz_cuda_sweep_find_peaks(OzCudaSweep *sweep, float *peaks, GError **error);
gboolean oz_cuda_sweep_judge(OzCudaSweep *sweep, const float *bias, float margin,
                             gboolean *is_background, GError **error);
gboolean oz_cuda_sweep_label(OzCudaSweep *sweep, int end_plane, GError **error);

/* Those of OzBackend. */
OzPatchRunner *oz_cuda_open_patches(OzGraph *const *graphs, int count, OzDeviceInfo *device,
                                    GError **error);
void oz_cuda_close_patches(OzPatchRunner *runner);
gboolean oz_cuda_run_patch(OzPatchRunner *runner, const OzPatch *patch, OzPatchOutput *output,
                           GError **error);
void oz_cuda_trim_patches(OzPatchRunner *runner);
gboolean oz_cuda_start_patches(OzPatchRunner *runner, const OzPatchScan *scan, GError **error);
gboolean oz_cuda_blend_patch(OzPatchRunner *runner, const OzPatchPlace *place, GError **error);
gboolean oz_cuda_label_patches(OzPatchRunner *runner, int end_plane, GError **error);
gboolean oz_cuda_find_patch_peaks(OzPatchRunner *runner, float *peaks, GError **error);
gboolean oz_cuda_judge_patch(OzPatchRunner *runner, const float *bias, float margin,
                             gboolean *is_background, GError **error);
gboolean oz_cuda_zoom_scan(OzPatchRunner *runner, const OzZooming *zooming, GError **error);

/* The way of scans to and from a network. The functions are those of OzBackend. */
typedef struct _OzCudaScan OzCudaScan;

OzCudaScan *oz_cuda_scan_new(const OzCudaNetwork *network);
void oz_cuda_scan_free(OzCudaScan *scan);
gboolean oz_cuda_scan_start(OzCudaScan *scan, const OzSampling *sampling, int n_slices,
                            guint16 *labels, GError **error);
gboolean oz_cuda_scan_resample(OzCudaScan *scan, int first_slice, int count, GError **error);
gboolean oz_cuda_scan_gather(OzCudaScan *scan, int first_plane, int count, GError **error);
gboolean oz_cuda_scan_label(OzCudaScan *scan, int first_slice, int count, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzCudaConv, oz_cuda_conv_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzCudaLinear, oz_cuda_linear_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzCudaPlan, oz_cuda_plan_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzCudaSweep, oz_cuda_sweep_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzCudaNetwork, oz_cuda_network_free)
