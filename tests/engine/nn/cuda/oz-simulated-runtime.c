/* Devices, memory, streams and events. */
#include <stdlib.h>

#include "tests/engine/nn/cuda/oz-simulated.h"

#define GUARD 256
#define NOT_A_NUMBER 0xff

struct CUstream_st {
  GQueue work;
  guint64 queued, finished;
};

struct CUevent_st {
  cudaStream_t stream;
  guint64 position;
};

typedef struct {
  void (*func)(const void *data);
  void *data;
} Work;

typedef struct {
  guint8 *start;
  size_t size;
  gboolean on_device;
} Allocation;

static GList *streams, *allocations;

gboolean oz_simulating(const char *defect) {
  return g_strcmp0(g_getenv("OZ_SIMULATE"), defect) == 0;
}

cudaError_t cudaGetDeviceCount(int *count) {
  *count = 1;
  return oz_simulating("old-driver") ? cudaErrorInsufficientDriver
         : oz_simulating("no-gpu")   ? cudaErrorNoDevice
                                     : cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *driverVersion) {
  *driverVersion = oz_simulating("old-driver") ? 11040 : CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device) {
  *prop =
      (struct cudaDeviceProp){.name = "Simulated GPU", .major = oz_simulating("old-gpu") ? 6 : 9};
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  return cudaSuccess;
}

cudaError_t cudaDeviceReset(void) {
  return cudaSuccess;
}

cudaError_t cudaGetLastError(void) {
  return cudaSuccess;
}

const char *cudaGetErrorString(cudaError_t error) {
  return "simulated failure";
}

void oz_simulated_queue(cudaStream_t stream, void (*func)(const void *data), const void *data,
                        size_t size) {
  g_assert_nonnull(stream);
  Work work = {func, g_memdup2(data, size)};
  g_queue_push_tail(&stream->work, g_memdup2(&work, sizeof work));
  stream->queued++;
}

static void finish_until(cudaStream_t stream, guint64 position) {
  for (; stream->finished < position; stream->finished++) {
    g_autofree Work *work = g_queue_pop_head(&stream->work);
    work->func(work->data);
    g_free(work->data);
  }
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags) {
  *pStream = g_new0(struct CUstream_st, 1);
  streams = g_list_prepend(streams, *pStream);
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  finish_until(stream, stream->queued);
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void) {
  for (GList *stream = streams; stream != NULL; stream = stream->next)
    cudaStreamSynchronize(stream->data);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  cudaDeviceSynchronize();
  streams = g_list_remove(streams, stream);
  g_free(stream);
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  *event = g_new0(struct CUevent_st, 1);
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  g_free(event);
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  *event = (struct CUevent_st){stream, stream->queued};
  return cudaSuccess;
}

static void await(const void *data) {
  const struct CUevent_st *event = data;
  if (event->stream != NULL)
    finish_until(event->stream, event->position);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  await(event);
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  oz_simulated_queue(stream, await, event, sizeof *event);
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
  *free = *total = (size_t)8 << 30;
  return cudaSuccess;
}

static cudaError_t allocate(void **memory, size_t size, gboolean on_device) {
  /* Just over the back end's least workspace, so that it must halve its batch. */
  size_t most = oz_simulating("no-memory")       ? 0
                : oz_simulating("little-memory") ? (32 << 20) + 150000
                                                 : G_MAXSIZE;
  if (on_device && size > most)
    return cudaErrorMemoryAllocation;
  guint8 *block = g_aligned_alloc(1, GUARD + size + GUARD, GUARD);
  memset(block, NOT_A_NUMBER, GUARD + size + GUARD);
  Allocation allocation = { *memory = block + GUARD, size, on_device};
  allocations = g_list_prepend(allocations, g_memdup2(&allocation, sizeof allocation));
  return cudaSuccess;
}

static Allocation *find_allocation(const guint8 *start, size_t size) {
  for (GList *link = allocations; link != NULL; link = link->next) {
    Allocation *allocation = link->data;
    if (start >= allocation->start && start + size <= allocation->start + allocation->size)
      return allocation;
  }
  return NULL;
}

static cudaError_t release(guint8 *start, gboolean on_device) {
  cudaDeviceSynchronize();
  g_autofree Allocation *allocation = find_allocation(start, 1);
  g_assert_true(allocation != NULL && allocation->start == start &&
                allocation->on_device == on_device);
  for (size_t i = 0; i < GUARD; i++)
    g_assert_true((start - GUARD)[i] == NOT_A_NUMBER &&
                  start[allocation->size + i] == NOT_A_NUMBER);
  allocations = g_list_remove(allocations, allocation);
  g_aligned_free(start - GUARD);
  return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size) {
  return allocate(devPtr, size, TRUE);
}

cudaError_t cudaMallocHost(void **ptr, size_t size) {
  return allocate(ptr, size, FALSE);
}

cudaError_t cudaFree(void *devPtr) {
  return release(devPtr, TRUE);
}

cudaError_t cudaFreeHost(void *ptr) {
  return release(ptr, FALSE);
}

void oz_simulated_assert_on_device(const void *start, size_t size, size_t alignment) {
  const Allocation *allocation = find_allocation(start, size);
  g_assert_true(allocation != NULL && allocation->on_device);
  g_assert_cmpuint((guintptr)start % alignment, ==, 0);
}

typedef struct {
  void *to;
  const void *from; /* or NULL, to fill */
  int value;
  size_t size;
} Copy;

static void copy(const void *data) {
  const Copy *job = data;
  if (job->from != NULL)
    memcpy(job->to, job->from, job->size);
  else
    memset(job->to, job->value, job->size);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
  if (kind != cudaMemcpyDeviceToHost)
    oz_simulated_assert_on_device(dst, count, 1);
  if (kind != cudaMemcpyHostToDevice)
    oz_simulated_assert_on_device(src, count, 1);
  oz_simulated_queue(stream, copy, &(Copy){dst, src, 0, count}, sizeof(Copy));
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream) {
  oz_simulated_assert_on_device(devPtr, count, 1);
  oz_simulated_queue(stream, copy, &(Copy){devPtr, NULL, value, count}, sizeof(Copy));
  return cudaSuccess;
}
