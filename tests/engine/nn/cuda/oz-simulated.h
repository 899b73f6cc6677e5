/* A GPU simulated on the host, under the real source of the CUDA back end and its kernels.
 *
 * It is as unhelpful as the documentation allows: queued work runs only when something waits for
 * it, new memory holds NaN, and copies and products must lie within their allocations. Descriptors
 * go through the real cuDNN and cuBLASLt, which need no GPU for that. It says nothing of speed, nor
 * of which cases the real libraries decline.
 *
 * OZ_SIMULATE names defects: old-gpu, old-driver, new-driver, no-gpu, no-tensor-cores, no-memory,
 * little-memory, no-room-for-scans, no-fusion, no-recording, wrong-replay, wrong-download,
 * last-sample, with which convolutions skip the last sample of a batch, or short-batch, with which
 * they do so only in a batch of one.
 *
 * Built with COMPUTES_NOTHING, it takes no time, so that the host's share can be measured.
 */
#pragma once

#include <cuda_runtime_api.h>
#include <glib.h>

#include "engine/nn/cuda/oz-cuda-value.h"

/* In bytes: what the libraries may assume of a pointer. */
#define OZ_SIMULATED_ALIGNMENT 256

gboolean oz_simulating(const char *defect);

/* Queues `func` on a copy of `size` bytes at `data`. */
void oz_simulated_queue(cudaStream_t stream, void (*func)(const void *data), const void *data,
                        size_t size);

/* Fails the test unless the bytes lie in one allocation of the device. */
void oz_simulated_assert_on_device(const void *start, size_t size, size_t alignment);

static inline float *oz_simulated_floats(const OzCudaValue *stored, size_t count) {
  float *values = g_new0(float, count);
  for (size_t i = 0; i < count; i++)
    values[i] = oz_cuda_value_to_float(stored[i]);
  return values;
}

static inline float oz_simulated_dot(const float *a, const float *b, size_t count) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < count; i++)
    sum += a[i] * b[i];
  return sum;
}
