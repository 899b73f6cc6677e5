/* What cuDNN computes, from its documentation and its own descriptors. */
#include <cudnn.h>

#include "tests/engine/nn/cuda/oz-simulated.h"

#define PANEL 16
typedef float Four __attribute__((vector_size(16), aligned(4)));

struct cudnnContext {
  cudaStream_t stream;
};

cudnnStatus_t cudnnCreate(cudnnHandle_t *handle) {
  *handle = g_new0(struct cudnnContext, 1);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) {
  g_free(handle);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t streamId) {
  handle->stream = streamId;
  return CUDNN_STATUS_SUCCESS;
}

/* Of these, only the last will do: one is unsupported, one imprecise, one needs too much memory. */
#define LIST_ALGORITHMS(Type, results, count, good, imprecise, hungry)                             \
  do {                                                                                             \
    (results)[0] =                                                                                 \
        (Type){.algo = (good), .status = CUDNN_STATUS_NOT_SUPPORTED, .mathType = CUDNN_FMA_MATH};  \
    (results)[1] = (Type){.algo = (imprecise), .mathType = CUDNN_TENSOR_OP_MATH};                  \
    (results)[2] = (Type){.algo = (hungry), .mathType = CUDNN_TENSOR_OP_MATH};                     \
    (results)[3] = (Type){.algo = (good), .mathType = CUDNN_TENSOR_OP_MATH};                       \
    *(count) = 4;                                                                                  \
  } while (0)
#define GOOD_ALGORITHM 1
#define HUNGRY_ALGORITHM 0

cudnnStatus_t cudnnGetConvolutionForwardAlgorithm_v7(
    cudnnHandle_t handle, cudnnTensorDescriptor_t srcDesc, cudnnFilterDescriptor_t filterDesc,
    cudnnConvolutionDescriptor_t convDesc, cudnnTensorDescriptor_t destDesc, int requestedAlgoCount,
    int *returnedAlgoCount, cudnnConvolutionFwdAlgoPerf_t *perfResults) {
  LIST_ALGORITHMS(cudnnConvolutionFwdAlgoPerf_t, perfResults, returnedAlgoCount, GOOD_ALGORITHM,
                  CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD_NONFUSED, HUNGRY_ALGORITHM);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionBackwardDataAlgorithm_v7(
    cudnnHandle_t handle, cudnnFilterDescriptor_t filterDesc, cudnnTensorDescriptor_t diffDesc,
    cudnnConvolutionDescriptor_t convDesc, cudnnTensorDescriptor_t gradDesc, int requestedAlgoCount,
    int *returnedAlgoCount, cudnnConvolutionBwdDataAlgoPerf_t *perfResults) {
  LIST_ALGORITHMS(cudnnConvolutionBwdDataAlgoPerf_t, perfResults, returnedAlgoCount, GOOD_ALGORITHM,
                  CUDNN_CONVOLUTION_BWD_DATA_ALGO_FFT, HUNGRY_ALGORITHM);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(
    cudnnHandle_t handle, cudnnTensorDescriptor_t xDesc, cudnnFilterDescriptor_t wDesc,
    cudnnConvolutionDescriptor_t convDesc, cudnnTensorDescriptor_t yDesc,
    cudnnConvolutionFwdAlgo_t algo, size_t *sizeInBytes) {
  *sizeInBytes = algo == HUNGRY_ALGORITHM ? G_MAXSIZE : 1000;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionBackwardDataWorkspaceSize(
    cudnnHandle_t handle, cudnnFilterDescriptor_t wDesc, cudnnTensorDescriptor_t dyDesc,
    cudnnConvolutionDescriptor_t convDesc, cudnnTensorDescriptor_t dxDesc,
    cudnnConvolutionBwdDataAlgo_t algo, size_t *sizeInBytes) {
  *sizeInBytes = algo == HUNGRY_ALGORITHM ? G_MAXSIZE : 1000;
  return CUDNN_STATUS_SUCCESS;
}

/* Sizes are batch, channels, depth, height and width, with a depth of 1 for a plane. */
typedef struct {
  int x[5], y[5], w[5], padding[3], stride[3], dilation[3], groups;
  gboolean backward, adds; /* to what y holds */
  OzCudaValue *x_data, *y_data;
  const OzCudaValue *w_data;
  const OzCudaValue *bias, *residual; /* of a fused one, or NULL */
  gboolean rectifies;
} Convolution;

static size_t count_of(const int size[5]) {
  return (size_t)size[0] * size[1] * size[2] * size[3] * size[4];
}

static void widen(const int *given, int rank, int size[5]) {
  const int wide[5] = {given[0], given[1], rank == 5 ? given[2] : 1, given[rank - 2],
                       given[rank - 1]};
  memcpy(size, wide, sizeof wide);
}

static void read_tensor(cudnnTensorDescriptor_t tensor, const void *data, int size[5]) {
  int rank = 0, given[5], strides[5];
  cudnnDataType_t type;
  g_assert_cmpint(cudnnGetTensorNdDescriptor(tensor, 5, &type, &rank, given, strides), ==, 0);
  widen(given, rank, size);
  g_assert_true(type == OZ_CUDNN_TYPE && strides[1] == 1 && strides[rank - 1] == size[1]);
  g_assert_cmpuint((size_t)strides[0] * size[0], ==, count_of(size));
  oz_simulated_assert_on_device(data, count_of(size) * sizeof(OzCudaValue), OZ_SIMULATED_ALIGNMENT);
}

/* The position in x that a tap reads for a position in y, or -1 in the padding. */
static ptrdiff_t tapped(const Convolution *c, size_t position, int tap) {
  size_t index = 0, step = 1;
  for (int axis = 2; axis >= 0; axis--) {
    int at = (int)(position % c->y[2 + axis]) * c->stride[axis] - c->padding[axis] +
             tap % c->w[2 + axis] * c->dilation[axis];
    if (at < 0 || at >= c->x[2 + axis])
      return -1;
    index += at * step;
    step *= c->x[2 + axis];
    position /= c->y[2 + axis];
    tap /= c->w[2 + axis];
  }
  return (ptrdiff_t)(index + position * step);
}

/* The common case, with the outputs innermost so that the compiler makes vectors of them. */
static void add_products(const Convolution *c, const float *x, const float *w, float *y) {
  const size_t taps = (size_t)c->w[2] * c->w[3] * c->w[4], inputs = c->x[1], outputs = c->y[1];
  g_autofree float *turned = g_new0(float, count_of(c->w));
  for (size_t i = 0; i < count_of(c->w); i++)
    turned[i % (taps * inputs) * outputs + i / (taps * inputs)] = w[i];
  for (size_t position = 0; position < count_of(c->y) / outputs; position++, y += outputs) {
    for (size_t tap = 0; tap < taps; tap++) {
      const ptrdiff_t from = tapped(c, position, (int)tap);
      for (size_t first = 0; from >= 0 && first < outputs; first += PANEL) {
        Four sums[PANEL / 4];
        memcpy(sums, y + first, sizeof sums);
        for (size_t i = 0; i < inputs; i++)
          for (int k = 0; k < PANEL / 4; k++)
            sums[k] += x[from * inputs + i] *
                       ((const Four *)(turned + (tap * inputs + i) * outputs + first))[k];
        memcpy(y + first, sums, sizeof sums);
      }
    }
  }
}

static void convolve(const void *data) {
  const Convolution *c = data;
  const size_t n_x = count_of(c->x), n_y = count_of(c->y), group_width = c->w[1];
  const int taps = c->w[2] * c->w[3] * c->w[4], outputs = c->y[1];
  g_autofree float *w = oz_simulated_floats(c->w_data, count_of(c->w));
  g_autofree float *x = c->backward ? g_new0(float, n_x) : oz_simulated_floats(c->x_data, n_x);
  g_autofree float *y =
      c->backward || c->adds ? oz_simulated_floats(c->y_data, n_y) : g_new0(float, n_y);
  const gboolean is_common = !c->backward && c->groups == 1 && outputs % PANEL == 0;
  if (is_common)
    add_products(c, x, w, y);
  for (size_t position = 0; !is_common && position < n_y / outputs; position++) {
    for (int tap = 0; tap < taps; tap++) {
      ptrdiff_t from = tapped(c, position, tap);
      for (int k = 0; from >= 0 && k < outputs; k++) {
        float *in = x + from * c->x[1] + k / (outputs / c->groups) * group_width;
        const float *filter = w + ((size_t)k * taps + tap) * group_width;
        for (size_t i = 0; c->backward && i < group_width; i++)
          in[i] += filter[i] * y[position * outputs + k];
        if (!c->backward)
          y[position * outputs + k] += oz_simulated_dot(filter, in, group_width);
      }
    }
  }
  for (size_t i = 0; c->bias != NULL && i < n_y; i++) {
    y[i] += oz_cuda_value_to_float(c->bias[i % outputs]);
    y[i] += c->residual != NULL ? oz_cuda_value_to_float(c->residual[i]) : 0;
    y[i] = c->rectifies ? fmaxf(y[i], 0) : y[i];
  }
  if (!c->backward &&
      (oz_simulating("last-sample") || (oz_simulating("short-batch") && c->y[0] == 1)))
    memset(y + n_y - n_y / c->y[0], 0, n_y / c->y[0] * sizeof *y);
  for (size_t i = 0; i < (c->backward ? n_x : n_y); i++)
    (c->backward ? c->x_data : c->y_data)[i] = oz_cuda_value_from_float((c->backward ? x : y)[i]);
}

static cudnnStatus_t queue_convolution(cudnnHandle_t handle, Convolution c,
                                       cudnnTensorDescriptor_t x, cudnnFilterDescriptor_t w,
                                       cudnnConvolutionDescriptor_t how,
                                       cudnnTensorDescriptor_t y) {
  int rank = 0, n_axes = 0, given[5], padding[3], stride[3], dilation[3], expected[5];
  cudnnDataType_t type, sum_type;
  cudnnTensorFormat_t format;
  cudnnConvolutionMode_t mode;
  cudnnMathType_t math;
  read_tensor(x, c.x_data, c.x);
  read_tensor(y, c.y_data, c.y);
  g_assert_cmpint(cudnnGetFilterNdDescriptor(w, 5, &type, &format, &rank, given), ==, 0);
  widen(given, rank, c.w);
  oz_simulated_assert_on_device(c.w_data, count_of(c.w) * sizeof(OzCudaValue),
                                OZ_SIMULATED_ALIGNMENT);
  g_assert_cmpint(
      cudnnGetConvolutionNdDescriptor(how, 3, &n_axes, padding, stride, dilation, &mode, &sum_type),
      ==, 0);
  g_assert_cmpint(cudnnGetConvolutionGroupCount(how, &c.groups), ==, 0);
  g_assert_cmpint(cudnnGetConvolutionMathType(how, &math), ==, 0);
  g_assert_true(type == OZ_CUDNN_TYPE && format == CUDNN_TENSOR_NHWC &&
                sum_type == CUDNN_DATA_FLOAT && mode == CUDNN_CROSS_CORRELATION &&
                math == OZ_CUDNN_MATH);
  for (int axis = 0, i = n_axes - 3; axis < 3; axis++, i++) {
    c.padding[axis] = i < 0 ? 0 : padding[i];
    c.stride[axis] = i < 0 ? 1 : stride[i];
    c.dilation[axis] = i < 0 ? 1 : dilation[i];
  }
  /* The real library's check that the descriptors fit together. */
  g_assert_cmpint(cudnnGetConvolutionNdForwardOutputDim(how, x, w, rank, given), ==, 0);
  widen(given, rank, expected);
  g_assert_cmpmem(c.y, sizeof c.y, expected, sizeof expected);
#ifndef OZ_CUDA_SINGLE
  if (oz_simulating("no-tensor-cores"))
    return CUDNN_STATUS_EXECUTION_FAILED;
#endif
  oz_simulated_queue(handle->stream, convolve, &c, sizeof c);
  return CUDNN_STATUS_SUCCESS;
}

static void assert_plain(const void *alpha, int algorithm, void *workspace, size_t size) {
  g_assert_true(*(const float *)alpha == 1 && algorithm == GOOD_ALGORITHM);
  oz_simulated_assert_on_device(workspace, size, OZ_SIMULATED_ALIGNMENT);
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void *alpha,
                                      cudnnTensorDescriptor_t xDesc, const void *x,
                                      cudnnFilterDescriptor_t wDesc, const void *w,
                                      cudnnConvolutionDescriptor_t convDesc,
                                      cudnnConvolutionFwdAlgo_t algo, void *workSpace,
                                      size_t workSpaceSizeInBytes, const void *beta,
                                      cudnnTensorDescriptor_t yDesc, void *y) {
  const float kept = *(const float *)beta;
  g_assert_true(kept == 0 || kept == 1);
  assert_plain(alpha, algo, workSpace, workSpaceSizeInBytes);
  return queue_convolution(
      handle,
      (Convolution){.adds = kept == 1, .x_data = (OzCudaValue *)x, .y_data = y, .w_data = w}, xDesc,
      wDesc, convDesc, yDesc);
}

cudnnStatus_t cudnnConvolutionBiasActivationForward(
    cudnnHandle_t handle, const void *alpha1, cudnnTensorDescriptor_t xDesc, const void *x,
    cudnnFilterDescriptor_t wDesc, const void *w, cudnnConvolutionDescriptor_t convDesc,
    cudnnConvolutionFwdAlgo_t algo, void *workSpace, size_t workSpaceSizeInBytes,
    const void *alpha2, cudnnTensorDescriptor_t zDesc, const void *z,
    cudnnTensorDescriptor_t biasDesc, const void *bias, cudnnActivationDescriptor_t activationDesc,
    cudnnTensorDescriptor_t yDesc, void *y) {
  if (oz_simulating("no-fusion"))
    return CUDNN_STATUS_NOT_SUPPORTED;
  const float share = *(const float *)alpha2;
  int z_size[5], bias_size[5];
  cudnnActivationMode_t mode;
  cudnnNanPropagation_t nans;
  assert_plain(alpha1, algo, workSpace, workSpaceSizeInBytes);
  read_tensor(zDesc, z, z_size);
  read_tensor(biasDesc, bias, bias_size);
  g_assert_cmpint(cudnnGetActivationDescriptor(activationDesc, &mode, &nans, &(double){0}), ==, 0);
  g_assert_true(mode == CUDNN_ACTIVATION_RELU || mode == CUDNN_ACTIVATION_IDENTITY);
  g_assert_true((share == 0 || share == 1) && zDesc == yDesc && x != y);
  g_assert_true(bias_size[1] == z_size[1] && count_of(bias_size) == (size_t)z_size[1]);
  const Convolution c = {.x_data = (OzCudaValue *)x,
                         .y_data = y,
                         .w_data = w,
                         .bias = bias,
                         .residual = share == 1 ? z : NULL,
                         .rectifies = mode == CUDNN_ACTIVATION_RELU};
  return queue_convolution(handle, c, xDesc, wDesc, convDesc, yDesc);
}

cudnnStatus_t cudnnConvolutionBackwardData(cudnnHandle_t handle, const void *alpha,
                                           cudnnFilterDescriptor_t wDesc, const void *w,
                                           cudnnTensorDescriptor_t dyDesc, const void *dy,
                                           cudnnConvolutionDescriptor_t convDesc,
                                           cudnnConvolutionBwdDataAlgo_t algo, void *workSpace,
                                           size_t workSpaceSizeInBytes, const void *beta,
                                           cudnnTensorDescriptor_t dxDesc, void *dx) {
  g_assert_true(*(const float *)beta == 0);
  assert_plain(alpha, algo, workSpace, workSpaceSizeInBytes);
  return queue_convolution(
      handle,
      (Convolution){.backward = TRUE, .x_data = dx, .y_data = (OzCudaValue *)dy, .w_data = w},
      dxDesc, wDesc, convDesc, dyDesc);
}
