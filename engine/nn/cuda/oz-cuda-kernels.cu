/* The kernels are written in what C and CUDA C++ share, with __syncthreads() as their only way to
 * cooperate, so that tests/engine/nn/cuda can run this same source on the host. Each takes one
 * struct. All arithmetic is in single precision; only storage can be in half. */
#include "engine/nn/cuda/oz-cuda-kernels.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>

#define KERNEL(name, Argument, argument)                                                           \
  static __global__ void name(const __grid_constant__ Argument argument)
#define LAUNCH(kernel, blocks_x, blocks_y, threads, stream, argument)                              \
  kernel<<<dim3(blocks_x, blocks_y), threads, 0, stream>>>(argument)
#define UNROLLED _Pragma("unroll")
#endif

#if defined __CUDACC__ && !defined OZ_CUDA_SINGLE
static __device__ __forceinline__ float load(const OzCudaValue *from) {
  return __half2float(__ushort_as_half(from->bits));
}

static __device__ __forceinline__ void store(OzCudaValue *to, float value) {
  to->bits = __half_as_ushort(__float2half_rn(value));
}
#else
static __device__ __forceinline__ float load(const OzCudaValue *from) {
  return oz_cuda_value_to_float(*from);
}

static __device__ __forceinline__ void store(OzCudaValue *to, float value) {
  *to = oz_cuda_value_from_float(value);
}
#endif

#define BLOCK 256

static unsigned blocks_for(size_t count, size_t per_block) {
  return (unsigned)((count + per_block - 1) / per_block);
}

static __device__ __forceinline__ unsigned thread_number(void) {
  return blockIdx.x * BLOCK + threadIdx.x;
}

static __device__ __forceinline__ unsigned positions_in(OzTensorShape shape) {
  return (unsigned)shape.size[0] * shape.size[1] * shape.size[2];
}

/* Where this block's sample starts. */
static __device__ __forceinline__ size_t sample_start(OzTensorShape shape) {
  return (size_t)blockIdx.y * positions_in(shape) * shape.channels;
}

static __device__ __forceinline__ float read_voxel(const OzVoxels *voxels, ptrdiff_t index) {
  double stored = 0;
  switch (voxels->type) {
#define READ(name, type)                                                                           \
  case name:                                                                                       \
    stored = (double)((const type *)voxels->data)[index];                                          \
    break;
    OZ_FOR_EACH_SCALAR(READ)
  }
  return (float)(stored * voxels->slope + voxels->intercept);
}

#include "engine/nn/cuda/oz-cuda-attention.cuh"
#include "engine/nn/cuda/oz-cuda-ops.cuh"
#include "engine/nn/cuda/oz-cuda-sweep.cuh"
#include "engine/nn/cuda/oz-cuda-volume.cuh"
