/* Devices, memory, streams, events and graphs. */
#include <stdlib.h>

#include "tests/engine/nn/cuda/oz-simulated.h"

#ifndef COMPUTES_NOTHING
#define COMPUTES_NOTHING FALSE
#endif

#define GUARD 256
#define NOT_A_NUMBER 0xff

struct CUstream_st {
  GQueue work;
  guint64 queued, finished;
  GArray *recording; /* of Work, or NULL */
};

struct CUevent_st {
  cudaStream_t stream;
  guint64 position;
};

typedef struct {
  void (*func)(const void *data);
  void *data;
  size_t size;
} Work;

typedef struct {
  guint8 *start;
  size_t size;
  gboolean on_device, has_labels;
} Allocation;

static GList *streams, *allocations;

gboolean oz_simulating(const char *defect) {
  const char *defects = g_getenv("OZ_SIMULATE");
  return defects != NULL && strstr(defects, defect) != NULL;
}

cudaError_t cudaGetDeviceCount(int *count) {
  *count = 1;
  return oz_simulating("old-driver") ? cudaErrorInsufficientDriver
         : oz_simulating("no-gpu")   ? cudaErrorNoDevice
                                     : cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *driverVersion) {
  *driverVersion =
      oz_simulating("old-driver") ? 11040 : CUDART_VERSION + 10 * oz_simulating("new-driver");
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device) {
  *prop =
      (struct cudaDeviceProp){.name = "Simulated GPU", .major = oz_simulating("old-gpu") ? 6 : 9};
  if (oz_simulating("no-tensor-cores"))
    *prop = (struct cudaDeviceProp){.name = "Simulated GPU GTX 1660", .major = 7, .minor = 5};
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
  if (COMPUTES_NOTHING)
    return;
  Work work = {func, g_memdup2(data, size), size};
  if (stream->recording != NULL) {
    g_array_append_val(stream->recording, work);
    return;
  }
  g_queue_push_tail(&stream->work, g_memdup2(&work, sizeof work));
  stream->queued++;
}

static void finish_until(cudaStream_t stream, guint64 position) {
  g_assert_null(stream->recording);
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

static void work_clear(gpointer data) {
  g_free(((Work *)data)->data);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
  g_assert_null(stream->recording);
  stream->recording = g_array_new(FALSE, FALSE, sizeof(Work));
  g_array_set_clear_func(stream->recording, work_clear);
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph) {
  g_autoptr(GArray) recording = g_steal_pointer(&stream->recording);
  *pGraph = oz_simulating("no-recording") ? NULL : (cudaGraph_t)g_array_ref(recording);
  return *pGraph != NULL ? cudaSuccess : cudaErrorStreamCaptureInvalidated;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                 unsigned long long flags) {
  *pGraphExec = (cudaGraphExec_t)g_array_ref((GArray *)graph);
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  g_array_unref((GArray *)graph);
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
  g_array_unref((GArray *)graphExec);
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
  const GArray *recording = (GArray *)graphExec;
  for (guint i = oz_simulating("wrong-replay") ? recording->len / 2 : 0; i < recording->len; i++) {
    const Work *work = &g_array_index(recording, Work, i);
    oz_simulated_queue(stream, work->func, work->data, work->size);
  }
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
  /* A scan's buffer for labels is the only pinned one of 4 MB. The trial's two scans fit. */
  static int n_scans;
  if ((on_device && size > most) ||
      (size == 4 << 20 && oz_simulating("no-room-for-scans") && n_scans++ > 1))
    return cudaErrorMemoryAllocation;
  guint8 *block = g_aligned_alloc(1, GUARD + size + GUARD, GUARD);
  memset(block, NOT_A_NUMBER, COMPUTES_NOTHING ? GUARD : GUARD + size);
  memset(block + GUARD + size, NOT_A_NUMBER, GUARD);
  Allocation allocation = { *memory = block + GUARD, size, on_device, FALSE};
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

/* Organs in slices of 512 by 512: a tenth of the voxels, in half of the rows. */
static void draw_labels(guint16 *labels, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const size_t x = i % 512, y = i / 512 % 512;
    labels[i] = x >= 200 && x < 300 && y >= 128 && y < 384 ? 1 + (y - 128) / 32 : 0;
  }
}

/* What a copy costs the host, if the device takes no time. The driver passes ordinary memory
 * through a pinned buffer of its own. */
static void copy_on_host(void *to, const char *from, size_t count, enum cudaMemcpyKind kind) {
  static char staging[1 << 20];
  static char *volatile buffer = staging;
  Allocation *pinned =
      find_allocation(kind == cudaMemcpyDeviceToHost ? to : (const void *)from, count);
  if (kind == cudaMemcpyHostToDevice && pinned == NULL) {
    for (size_t done = 0; done < count; done += sizeof staging)
      memcpy(buffer, from + done, MIN(sizeof staging, count - done));
  } else if (kind == cudaMemcpyDeviceToHost && pinned == NULL) {
    /* A flag is clear, and values are neither air nor the zeros around a subject. */
    memset(to, count > sizeof(int) ? 0x3c : 0, count);
  } else if (kind == cudaMemcpyDeviceToHost && !pinned->has_labels) {
    draw_labels((guint16 *)pinned->start, pinned->size / sizeof(guint16));
    pinned->has_labels = TRUE;
  }
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
  if (kind != cudaMemcpyDeviceToHost)
    oz_simulated_assert_on_device(dst, count, 1);
  if (kind != cudaMemcpyHostToDevice)
    oz_simulated_assert_on_device(src, count, 1);
  if (COMPUTES_NOTHING)
    copy_on_host(dst, src, count, kind);
  const Allocation *to = find_allocation(dst, count);
  if (oz_simulating("wrong-download") && to != NULL && !to->on_device && to->size == 4 << 20)
    src = NULL;
  oz_simulated_queue(stream, copy, &(Copy){dst, src, 0, count}, sizeof(Copy));
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream) {
  oz_simulated_assert_on_device(devPtr, count, 1);
  oz_simulated_queue(stream, copy, &(Copy){devPtr, NULL, value, count}, sizeof(Copy));
  return cudaSuccess;
}
