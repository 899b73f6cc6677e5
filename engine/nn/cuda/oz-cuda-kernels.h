/* Our own kernels. Each function queues its work on a stream; pointers are the device's. */
#pragma once

#include <cuda_runtime_api.h>

#include "engine/nn/oz-graph.h"
#include "engine/nn/oz-half.h"
#include "engine/nn/oz-sampling.h"

G_BEGIN_DECLS

/* One node's operands for a whole batch. A sample has fewer than 2^31 elements. */
typedef struct {
  OzNode node; /* with its weight and bias on the device */
  OzTensorShape a_shape, b_shape;
  const OzHalf *a, *b;
  OzHalf *out;
  int batch;
  float *scratch; /* OZ_CUDA_SCRATCH_BYTES, for an instance norm */
} OzCudaCall;

#define OZ_CUDA_SCRATCH_BYTES (4 << 20)

/* Of a convolution, only what follows the products in `out`: bias, activation and residual. A
 * residual that lay in `out` must have been added with the products. */
void oz_cuda_compute(const OzCudaCall *call, cudaStream_t stream);

/* Some consecutive slices of a scan, and the rings that they pass through. */
typedef struct {
  OzSampling sampling; /* its voxels and axes are the slab's */
  int first_slice;
  guint16 *labels; /* the slab's */
  float *slices;
  int n_slices;
  OzHalf *input;
  int channels;
  const OzHalf *scores;
  OzTensorShape score_shape;
  int n_scores;
  int *overflowed; /* set to 1 if a score is not finite, as half precision can make it */
} OzCudaSlab;

void oz_cuda_resample(const OzCudaSlab *slab, cudaStream_t stream);
void oz_cuda_gather(const OzCudaSlab *slab, int first_plane, int count, cudaStream_t stream);
void oz_cuda_label(const OzCudaSlab *slab, cudaStream_t stream);

G_END_DECLS
