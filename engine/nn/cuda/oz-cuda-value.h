/* What tensors and weights are stored as. The back end is built twice: in half precision, and with
 * OZ_CUDA_SINGLE for cards without tensor cores, on which cuDNN is slow or wrong in half. */
#pragma once

#include "engine/nn/oz-half.h"

#ifdef OZ_CUDA_SINGLE

typedef float OzCudaValue;
#define OZ_CUBLAS_TYPE CUDA_R_32F
#define OZ_CUDNN_TYPE CUDNN_DATA_FLOAT
#define OZ_CUDNN_MATH CUDNN_FMA_MATH
#define oz_cuda_value_to_float(value) (value)
#define oz_cuda_value_from_float(value) (value)

#else

typedef OzHalf OzCudaValue;
#define OZ_CUBLAS_TYPE CUDA_R_16F
#define OZ_CUDNN_TYPE CUDNN_DATA_HALF
#define OZ_CUDNN_MATH CUDNN_TENSOR_OP_MATH
#define oz_cuda_value_to_float oz_half_to_float
#define oz_cuda_value_from_float oz_half_from_float

#endif
