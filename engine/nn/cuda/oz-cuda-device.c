/* Finding a GPU, and its handles and memory. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/nn/cuda/oz-cuda-private.h"

/* The oldest compute capability that meson.build compiles for, times ten. */
#define OLDEST_GPU 75
#define PAGE 4096

gboolean oz_cuda_check(cudaError_t status, GError **error) {
  if (status == cudaSuccess)
    return TRUE;
  /* Or the next launch would be blamed for it. */
  cudaGetLastError();
  if (status == cudaErrorMemoryAllocation)
    return oz_fail(error, OZ_ERROR_NO_MEMORY, _("The GPU is out of memory"));
  return oz_fail(error, OZ_ERROR_DEVICE, _("CUDA failed: %s"), cudaGetErrorString(status));
}

gboolean oz_cudnn_check(cudnnStatus_t status, GError **error) {
  if (status == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED)
    return oz_cuda_check(cudaErrorMemoryAllocation, error);
  if (status == CUDNN_STATUS_SUCCESS)
    return TRUE;
  char detail[200] = "";
  cudnnGetLastErrorString(detail, sizeof detail);
  g_autofree char *cause = g_strconcat(cudnnGetErrorString(status), " ", detail, NULL);
  return oz_fail(error, OZ_ERROR_DEVICE, _("cuDNN failed: %s"), g_strstrip(cause));
}

gboolean oz_cublas_check(cublasStatus_t status, GError **error) {
  if (status == CUBLAS_STATUS_ALLOC_FAILED)
    return oz_cuda_check(cudaErrorMemoryAllocation, error);
  return status == CUBLAS_STATUS_SUCCESS ||
         oz_fail(error, OZ_ERROR_DEVICE, _("cuBLAS failed: %s"), cublasLtGetStatusString(status));
}

static gboolean count_gpus(int *count, GError **error) {
  int driver = 0;
  cudaError_t status = cudaGetDeviceCount(count);
  cudaDriverGetVersion(&driver);
  if (driver == 0 || status == cudaErrorStubLibrary)
    return oz_fail(error, OZ_ERROR_NO_GPU, _("No NVIDIA driver is installed"));
  if (status == cudaErrorNoDevice || (status == cudaSuccess && *count == 0))
    return oz_fail(error, OZ_ERROR_NO_GPU, _("The NVIDIA driver finds no GPU"));
  if (status == cudaErrorInsufficientDriver)
    return oz_fail(error, OZ_ERROR_DEVICE,
                   _("The NVIDIA driver supports CUDA %d.%d, but version %d is needed"),
                   driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
  return oz_cuda_check(status, error);
}

/* The library's name is the same for every version of CUDA. */
static gboolean check_cudnn_version(GError **error) {
  int built_for = (int)(cudnnGetCudartVersion() / 1000);
  return built_for == CUDART_VERSION / 1000 ||
         oz_fail(error, OZ_ERROR_DEVICE,
                 _("The cuDNN found is for CUDA %d, but version %d is needed"), built_for,
                 CUDART_VERSION / 1000);
}

/* CUDA does not tell. Of Turing, the GTX 16, MX and T400 to T2000 cards have none. */
static gboolean has_tensor_cores(const struct cudaDeviceProp *properties) {
  return properties->major > 7 || strstr(properties->name, "RTX") != NULL ||
         g_str_has_suffix(properties->name, " T4") || g_str_has_suffix(properties->name, " T4G");
}

static gboolean open_gpu(OzCudaDevice *device, int number, GError **error) {
  struct cudaDeviceProp properties;
  g_strlcpy(device->name, "CUDA", sizeof device->name);
  if (!oz_cuda_check(cudaGetDeviceProperties(&properties, number), error))
    return FALSE;
  g_strlcpy(device->name, properties.name, sizeof device->name);
  device->has_tensor_cores = has_tensor_cores(&properties);
  if (10 * properties.major + properties.minor < OLDEST_GPU)
    return oz_fail(error, OZ_ERROR_DEVICE,
                   _("Its compute capability is %d.%d, but %d.%d is needed"), properties.major,
                   properties.minor, OLDEST_GPU / 10, OLDEST_GPU % 10);
  return check_cudnn_version(error) && oz_cuda_check(cudaSetDevice(number), error) &&
         oz_cuda_check(cudaStreamCreateWithFlags(&device->compute, cudaStreamNonBlocking), error) &&
         oz_cuda_check(cudaStreamCreateWithFlags(&device->upload, cudaStreamNonBlocking), error) &&
         oz_cuda_check(cudaStreamCreateWithFlags(&device->download, cudaStreamNonBlocking),
                       error) &&
         oz_cudnn_check(cudnnCreate(&device->cudnn), error) &&
         /* Loads the parts of cuDNN that we use, so that a missing one shows now. */
         oz_cudnn_check(cudnnCnnVersionCheck(), error) &&
         oz_cudnn_check(cudnnSetStream(device->cudnn, device->compute), error) &&
         oz_cublas_check(cublasLtCreate(&device->cublas), error);
}

static void describe_versions(OzDeviceInfo *device) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  g_snprintf(device->versions, sizeof device->versions, "CUDA %d, cuDNN %zu, cuBLAS %zu", driver,
             cudnnGetVersion(), cublasLtGetVersion());
}

int oz_cuda_list_devices(OzDeviceInfo *devices, int capacity, GError **error) {
  int count = 0;
  if (!count_gpus(&count, error))
    return -1;
  count = MIN(count, capacity);
  for (int i = 0, n_usable = 0; i < count; i++) {
    OzCudaDevice device = {0};
    g_autoptr(GError) problem = NULL;
    gboolean usable = open_gpu(&device, i, &problem);
    g_strlcpy(devices[i].name, device.name, sizeof devices[i].name);
    g_strlcpy(devices[i].problem, problem != NULL ? problem->message : "",
              sizeof devices[i].problem);
    devices[i].needs_single = !device.has_tensor_cores;
    describe_versions(&devices[i]);
    oz_cuda_device_clear(&device);
    /* Only the first will be used, and a context takes hundreds of megabytes. */
    if (usable && n_usable++ > 0)
      cudaDeviceReset();
  }
  return count;
}

gboolean oz_cuda_device_open(OzCudaDevice *device, GError **error) {
  int count = 0;
  if (!count_gpus(&count, error))
    return FALSE;
  for (int i = 0; i < count - 1; i++) {
    if (open_gpu(device, i, NULL))
      return TRUE;
    oz_cuda_device_clear(device);
  }
  if (open_gpu(device, count - 1, error))
    return TRUE;
  g_prefix_error(error, "%s: ", device->name);
  return FALSE;
}

void oz_cuda_device_clear(OzCudaDevice *device) {
  g_clear_pointer(&device->cublas, cublasLtDestroy);
  g_clear_pointer(&device->cudnn, cudnnDestroy);
  g_clear_pointer(&device->compute, cudaStreamDestroy);
  g_clear_pointer(&device->upload, cudaStreamDestroy);
  g_clear_pointer(&device->download, cudaStreamDestroy);
}

static void free_on_device(gpointer memory) {
  cudaFree(memory);
}

GPtrArray *oz_cuda_owner_new(void) {
  return g_ptr_array_new_with_free_func(free_on_device);
}

void *oz_cuda_alloc(GPtrArray *owner, size_t bytes, GError **error) {
  void *memory = NULL;
  if (!oz_cuda_check(cudaMalloc(&memory, bytes), error))
    return NULL;
  g_ptr_array_add(owner, memory);
  return memory;
}

/* Plain cudaMemcpy() is not ordered with our streams, and can return before its bytes arrive. */
gboolean oz_cuda_copy(const OzCudaDevice *device, void *to, const void *from, size_t bytes,
                      enum cudaMemcpyKind kind, GError **error) {
  return oz_cuda_check(cudaMemcpyAsync(to, from, bytes, kind, device->compute), error) &&
         oz_cuda_check(cudaStreamSynchronize(device->compute), error);
}

void *oz_cuda_alloc_copy(const OzCudaDevice *device, GPtrArray *owner, const void *from,
                         size_t bytes, GError **error) {
  void *to = oz_cuda_alloc(owner, bytes, error);
  return to != NULL && oz_cuda_copy(device, to, from, bytes, cudaMemcpyHostToDevice, error) ? to
                                                                                            : NULL;
}

gboolean oz_cuda_move_filter(const OzCudaDevice *device, GPtrArray *owner, OzFilter *filter,
                             GError **error) {
  return OZ_CUDA_MOVE(device, owner, filter->first, filter->count, error) &&
         OZ_CUDA_MOVE(device, owner, filter->weights, (size_t)filter->count * filter->taps, error);
}

gboolean oz_cuda_check_overflow(const OzCudaDevice *device, const int *flag, GError **error) {
  int overflowed = 0;
  return oz_cuda_copy(device, &overflowed, flag, sizeof overflowed, cudaMemcpyDeviceToHost,
                      error) &&
         (!overflowed || oz_fail(error, OZ_ERROR_DEVICE,
                                 _("The model’s values are too large for half precision")));
}

void oz_cuda_copy_unless_zero(char *to, const char *from, size_t bytes) {
  static const char zeros[PAGE];
  for (size_t start = 0; start < bytes; start += PAGE)
    if (memcmp(from + start, zeros, MIN(PAGE, bytes - start)) != 0)
      memcpy(to + start, from + start, MIN(PAGE, bytes - start));
}
