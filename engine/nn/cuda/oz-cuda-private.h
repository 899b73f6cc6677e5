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

/* Scratch memory for the libraries. */
typedef struct {
  void *data;
  size_t size;
} OzCudaWorkspace;

/* A convolution's products, for one batch size. Its weight is [first][kernel][second], where
 * `first` and `second` are the channel axes of the node's. */
typedef struct _OzCudaConv OzCudaConv;

OzCudaConv *oz_cuda_conv_new(const OzCudaDevice *device, const OzCudaCall *call,
                             const OzHalf *weight, OzCudaWorkspace workspace, GError **error);
void oz_cuda_conv_free(OzCudaConv *conv);
gboolean oz_cuda_conv_run(const OzCudaConv *conv, const OzCudaCall *call, GError **error);

/* The same for a convolution that is a matrix product. `bias` is the node's, in half precision. */
typedef struct _OzCudaLinear OzCudaLinear;

OzCudaLinear *oz_cuda_linear_new(const OzCudaDevice *device, const OzCudaCall *call,
                                 const OzHalf *weight, const OzHalf *bias,
                                 OzCudaWorkspace workspace, GError **error);
void oz_cuda_linear_free(OzCudaLinear *linear);
gboolean oz_cuda_linear_run(const OzCudaLinear *linear, const OzCudaCall *call, GError **error);

/* A graph on the device, for a fixed batch size. */
typedef struct _OzCudaStep OzCudaStep;

typedef struct {
  const OzGraph *graph;
  const OzCudaDevice *device;
  int batch;
  OzHalf *arena;
  OzHalf *input;  /* a batch */
  OzHalf *scores; /* two batches, or a patch's output */
  GPtrArray *memory;
  OzCudaStep *steps;
} OzCudaNetwork;

/* What each sample of a batch adds to the memory needed. */
size_t oz_cuda_network_bytes_per_sample(const OzGraph *graph);
int oz_cuda_network_max_batch(const OzGraph *graph);

/* With a `host`, whose graph differs only in its weights, it works in that one's arena. */
OzCudaNetwork *oz_cuda_network_new(const OzCudaDevice *device, const OzGraph *graph, int batch,
                                   const OzCudaNetwork *host, GError **error);
void oz_cuda_network_free(OzCudaNetwork *network);

/* Queues a whole batch, whose scores go to the first or second `half` of the ring. */
gboolean oz_cuda_network_run(const OzCudaNetwork *network, int half, GError **error);

/* Those of OzBackend. */
OzPatchRunner *oz_cuda_open_patches(OzGraph *const *graphs, int count, OzDeviceInfo *device,
                                    GError **error);
void oz_cuda_close_patches(OzPatchRunner *runner);
gboolean oz_cuda_run_patch(OzPatchRunner *runner, const OzPatch *patch, OzPatchOutput *output,
                           GError **error);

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
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzCudaNetwork, oz_cuda_network_free)
