/* Convolutions through cuDNN, with sums in single precision. The descriptor API is
 * deprecated in cuDNN 9, but it is the one whose supported cases are documented one by one.
 *
 * A transposed convolution is the backward pass of the convolution from its output to its input. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/nn/cuda/oz-cuda-private.h"

/* Each algorithm can be listed twice, with and without tensor cores. */
#define MAX_CANDIDATES (2 * CUDNN_CONVOLUTION_FWD_ALGO_COUNT)

struct _OzCudaConv {
  const OzCudaDevice *device;
  gboolean transposed;
  cudnnTensorDescriptor_t input, output;
  cudnnFilterDescriptor_t filter;
  cudnnConvolutionDescriptor_t convolution;
  int algorithm;
  const OzCudaValue *weight, *bias;
  /* Set while cuDNN also does bias, activation and residual. */
  cudnnActivationDescriptor_t activation;
  cudnnTensorDescriptor_t bias_shape;
  OzCudaWorkspace workspace;
};

typedef struct {
  int algorithm;
  cudnnMathType_t math;
} Candidate;

/* cuDNN lists sizes channels-first whatever the layout. */
static void list_sizes(int first, int second, const int space[3], int n_axes, int sizes[5]) {
  sizes[0] = first;
  sizes[1] = second;
  memcpy(sizes + 2, space + 3 - n_axes, n_axes * sizeof *sizes);
}

static gboolean describe_tensor(cudnnTensorDescriptor_t *tensor, int batch, OzTensorShape shape,
                                int n_axes, GError **error) {
  int sizes[5];
  list_sizes(batch, shape.channels, shape.size, n_axes, sizes);
  return oz_cudnn_check(cudnnCreateTensorDescriptor(tensor), error) &&
         oz_cudnn_check(cudnnSetTensorNdDescriptorEx(*tensor, CUDNN_TENSOR_NHWC, OZ_CUDNN_TYPE,
                                                     2 + n_axes, sizes),
                        error);
}

static gboolean describe(OzCudaConv *conv, const OzCudaCall *call, GError **error) {
  const OzConv *given = &call->node.conv;
  int n_axes = oz_conv_is_flat(given, call->a_shape) ? 2 : 3, skipped = 3 - n_axes;
  int inputs = call->a_shape.channels, outputs = call->node.shape.channels, sizes[5];
  list_sizes(given->transposed ? inputs : outputs,
             (given->transposed ? outputs : inputs) / given->groups, given->kernel, n_axes, sizes);
  return describe_tensor(&conv->input, call->batch, call->a_shape, n_axes, error) &&
         describe_tensor(&conv->output, call->batch, call->node.shape, n_axes, error) &&
         oz_cudnn_check(cudnnCreateFilterDescriptor(&conv->filter), error) &&
         oz_cudnn_check(cudnnSetFilterNdDescriptor(conv->filter, OZ_CUDNN_TYPE, CUDNN_TENSOR_NHWC,
                                                   2 + n_axes, sizes),
                        error) &&
         oz_cudnn_check(cudnnCreateConvolutionDescriptor(&conv->convolution), error) &&
         oz_cudnn_check(
             cudnnSetConvolutionNdDescriptor(conv->convolution, n_axes, given->padding + skipped,
                                             given->stride + skipped, given->dilation + skipped,
                                             CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT),
             error) &&
         oz_cudnn_check(cudnnSetConvolutionGroupCount(conv->convolution, given->groups), error) &&
         oz_cudnn_check(cudnnSetConvolutionMathType(conv->convolution, OZ_CUDNN_MATH), error);
}

/* Fastest first, by cuDNN's estimate. Winograd and FFT are left out, as they round their
 * transformed operands to half precision. */
static cudnnStatus_t list_candidates(const OzCudaConv *conv, Candidate *candidates, int *count) {
  cudnnConvolutionFwdAlgoPerf_t forward[MAX_CANDIDATES];
  cudnnConvolutionBwdDataAlgoPerf_t backward[MAX_CANDIDATES];
  int listed = 0;
  cudnnStatus_t status =
      conv->transposed
          ? cudnnGetConvolutionBackwardDataAlgorithm_v7(
                conv->device->cudnn, conv->filter, conv->input, conv->convolution, conv->output,
                MAX_CANDIDATES, &listed, backward)
          : cudnnGetConvolutionForwardAlgorithm_v7(conv->device->cudnn, conv->input, conv->filter,
                                                   conv->convolution, conv->output, MAX_CANDIDATES,
                                                   &listed, forward);
  for (int i = 0; status == CUDNN_STATUS_SUCCESS && i < listed; i++) {
    if (conv->transposed && backward[i].status == CUDNN_STATUS_SUCCESS &&
        backward[i].algo <= CUDNN_CONVOLUTION_BWD_DATA_ALGO_1)
      candidates[(*count)++] = (Candidate){backward[i].algo, backward[i].mathType};
    if (!conv->transposed && forward[i].status == CUDNN_STATUS_SUCCESS &&
        forward[i].algo <= CUDNN_CONVOLUTION_FWD_ALGO_GEMM)
      candidates[(*count)++] = (Candidate){forward[i].algo, forward[i].mathType};
  }
  return status;
}

static gboolean adopt(OzCudaConv *conv, Candidate candidate) {
  size_t needed = 0;
  conv->algorithm = candidate.algorithm;
#ifdef OZ_CUDA_SINGLE
  candidate.math = OZ_CUDNN_MATH;
#endif
  cudnnStatus_t status = cudnnSetConvolutionMathType(conv->convolution, candidate.math);
  if (status == CUDNN_STATUS_SUCCESS && conv->transposed)
    status = cudnnGetConvolutionBackwardDataWorkspaceSize(conv->device->cudnn, conv->filter,
                                                          conv->input, conv->convolution,
                                                          conv->output, conv->algorithm, &needed);
  else if (status == CUDNN_STATUS_SUCCESS)
    status = cudnnGetConvolutionForwardWorkspaceSize(conv->device->cudnn, conv->input, conv->filter,
                                                     conv->convolution, conv->output,
                                                     conv->algorithm, &needed);
  return status == CUDNN_STATUS_SUCCESS && needed <= conv->workspace.size;
}

/* cuDNN adds a residual before its activation, not after. It has only ReLU and the identity, the
 * second with one algorithm, and its quick kernels are for channels in eights. */
static gboolean can_fuse(const OzCudaConv *conv, const OzCudaCall *call) {
  const OzNode *node = &call->node;
  return !conv->transposed && !oz_cuda_call_ends_with_products(call) && node->conv.groups == 1 &&
         conv->algorithm == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM &&
         node->shape.channels % 8 == 0 && call->a_shape.channels % 8 == 0 &&
         oz_conv_is_flat(&node->conv, call->a_shape) &&
         (node->activation == OZ_IDENTITY || (node->activation == OZ_RELU && call->b == NULL));
}

static gboolean describe_fusion(OzCudaConv *conv, const OzCudaCall *call, GError **error) {
  const OzTensorShape one_position = {{1, 1, 1}, call->node.shape.channels};
  const cudnnActivationMode_t mode =
      call->node.activation == OZ_RELU ? CUDNN_ACTIVATION_RELU : CUDNN_ACTIVATION_IDENTITY;
  /* cuDNN does not promise to ignore a NaN in a residual whose share is 0. */
  const size_t bytes = oz_shape_count(call->node.shape) * call->batch * sizeof *call->out;
  return oz_cuda_check(cudaMemsetAsync(call->out, 0, bytes, conv->device->compute), error) &&
         describe_tensor(&conv->bias_shape, 1, one_position, 2, error) &&
         oz_cudnn_check(cudnnCreateActivationDescriptor(&conv->activation), error) &&
         oz_cudnn_check(
             cudnnSetActivationDescriptor(conv->activation, mode, CUDNN_NOT_PROPAGATE_NAN, 0),
             error);
}

OzCudaConv *oz_cuda_conv_new(const OzCudaDevice *device, const OzCudaCall *call,
                             const OzCudaValue *weight, const OzCudaValue *bias,
                             OzCudaWorkspace workspace, GError **error) {
  g_autoptr(OzCudaConv) conv = g_new(OzCudaConv, 1);
  *conv = (OzCudaConv){.device = device,
                       .transposed = call->node.conv.transposed,
                       .weight = weight,
                       .bias = bias,
                       .workspace = workspace};
  Candidate candidates[MAX_CANDIDATES];
  int count = 0;
  if (!describe(conv, call, error) ||
      !oz_cudnn_check(list_candidates(conv, candidates, &count), error))
    return NULL;
  /* The estimates have been known to rank plain kernels above those for tensor cores. */
  for (int any = FALSE; any <= TRUE; any++)
    for (int i = 0; i < count; i++)
      if ((any || candidates[i].math == OZ_CUDNN_MATH) && adopt(conv, candidates[i]))
        return !can_fuse(conv, call) || describe_fusion(conv, call, error) ? g_steal_pointer(&conv)
                                                                           : NULL;
  oz_fail(error, OZ_ERROR_DEVICE,
          _("cuDNN cannot do a %d × %d × %d convolution from %d to %d channels"),
          call->node.conv.kernel[0], call->node.conv.kernel[1], call->node.conv.kernel[2],
          call->a_shape.channels, call->node.shape.channels);
  return NULL;
}

void oz_cuda_conv_free(OzCudaConv *conv) {
  g_clear_pointer(&conv->input, cudnnDestroyTensorDescriptor);
  g_clear_pointer(&conv->output, cudnnDestroyTensorDescriptor);
  g_clear_pointer(&conv->filter, cudnnDestroyFilterDescriptor);
  g_clear_pointer(&conv->convolution, cudnnDestroyConvolutionDescriptor);
  g_clear_pointer(&conv->bias_shape, cudnnDestroyTensorDescriptor);
  g_clear_pointer(&conv->activation, cudnnDestroyActivationDescriptor);
  g_free(conv);
}

static cudnnStatus_t run_fused(const OzCudaConv *conv, const OzCudaCall *call) {
  const float one = 1, residual_share = call->b != NULL ? 1 : 0;
  /* The residual may not be NULL, so without one the output stands in for it. */
  return cudnnConvolutionBiasActivationForward(
      conv->device->cudnn, &one, conv->input, call->a, conv->filter, conv->weight,
      conv->convolution, conv->algorithm, conv->workspace.data, conv->workspace.size,
      &residual_share, conv->output, call->b != NULL ? call->b : call->out, conv->bias_shape,
      conv->bias, conv->activation, conv->output, call->out);
}

gboolean oz_cuda_conv_run(OzCudaConv *conv, const OzCudaCall *call, GError **error) {
  if (conv->activation != NULL) {
    if (run_fused(conv, call) == CUDNN_STATUS_SUCCESS)
      return TRUE;
    /* Only a call tells whether cuDNN has such a kernel. Any other failure comes again below. */
    g_clear_pointer(&conv->activation, cudnnDestroyActivationDescriptor);
  }
  const float one = 1, kept = call->b == call->out ? 1 : 0;
  cudnnStatus_t status =
      conv->transposed
          ? cudnnConvolutionBackwardData(conv->device->cudnn, &one, conv->filter, conv->weight,
                                         conv->input, call->a, conv->convolution, conv->algorithm,
                                         conv->workspace.data, conv->workspace.size, &kept,
                                         conv->output, call->out)
          : cudnnConvolutionForward(conv->device->cudnn, &one, conv->input, call->a, conv->filter,
                                    conv->weight, conv->convolution, conv->algorithm,
                                    conv->workspace.data, conv->workspace.size, &kept, conv->output,
                                    call->out);
  if (!oz_cudnn_check(status, error))
    return FALSE;
  oz_cuda_compute(call, conv->device->compute);
  return TRUE;
}
