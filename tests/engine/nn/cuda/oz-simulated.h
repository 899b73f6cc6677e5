/* A GPU simulated on the host, under the real source of the CUDA back end and its kernels.
 *
 * It is as unhelpful as the documentation allows: queued work runs only when something waits for
 * it, new memory holds NaN, and copies and products must lie within their allocations. Descriptors
 * go through the real cuDNN and cuBLASLt, which need no GPU for that. It says nothing of speed, nor
 * of which cases the real libraries decline.
 *
 * OZ_SIMULATE names a defect: old-gpu, old-driver, no-gpu, no-memory, little-memory, no-fusion, or
 * last-sample, with which convolutions skip the last sample of a batch.
 */
#pragma once

#include <cuda_runtime_api.h>
#include <glib.h>

#include "engine/nn/oz-half.h"

/* In bytes: what the libraries may assume of a pointer. */
#define OZ_MODEL_INSTALL_ALIGNMENT 256

gboolean oz_simulating(const char *defect);

/* Queues `func` on a copy of `size` bytes at `data`. */
void oz_simulated_queue(cudaStream_t stream, void (*func)(const void *data), const void *data,
                        size_t size);

/* Fails the test unless the bytes lie in one allocation of the device. */
void oz_simulated_assert_on_device(const void *start, size_t size, size_t alignment);

static inline float *oz_simulated_floats(const OzHalf *halves, size_t count) {
  float *values = g_new0(float, count);
  for (size_t i = 0; i < count; i++)
    values[i] = oz_half_to_float(halves[i]);
  return values;
}

static inline float oz_simulated_dot(const float *a, const float *b, size_t count) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < count; i++)
    sum += a[i] * b[i];
  return sum;
}
