/* Convolutions through cuDNN, in half precision with sums in single. The descriptor API is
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
  const OzHalf *weight;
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
         oz_cudnn_check(cudnnSetTensorNdDescriptorEx(*tensor, CUDNN_TENSOR_NHWC, CUDNN_DATA_HALF,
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
         oz_cudnn_check(cudnnSetFilterNdDescriptor(conv->filter, CUDNN_DATA_HALF, CUDNN_TENSOR_NHWC,
                                                   2 + n_axes, sizes),
                        error) &&
         oz_cudnn_check(cudnnCreateConvolutionDescriptor(&conv->convolution), error) &&
         oz_cudnn_check(
             cudnnSetConvolutionNdDescriptor(conv->convolution, n_axes, given->padding + skipped,
                                             given->stride + skipped, given->dilation + skipped,
                                             CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT),
             error) &&
         oz_cudnn_check(cudnnSetConvolutionGroupCount(conv->convolution, given->groups), error) &&
         oz_cudnn_check(cudnnSetConvolutionMathType(conv->convolution, CUDNN_TENSOR_OP_MATH),
                        error);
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

OzCudaConv *oz_cuda_conv_new(const OzCudaDevice *device, const OzCudaCall *call,
                             const OzHalf *weight, OzCudaWorkspace workspace, GError **error) {
  g_autoptr(OzCudaConv) conv = g_new(OzCudaConv, 1);
  *conv = (OzCudaConv){.device = device,
                       .transposed = call->node.conv.transposed,
                       .weight = weight,
                       .workspace = workspace};
  Candidate candidates[MAX_CANDIDATES];
  int count = 0;
  if (!describe(conv, call, error) ||
      !oz_cudnn_check(list_candidates(conv, candidates, &count), error))
    return NULL;
  /* The estimates have been known to rank plain kernels above those for tensor cores. */
  for (int any = FALSE; any <= TRUE; any++)
    for (int i = 0; i < count; i++)
      if ((any || candidates[i].math == CUDNN_TENSOR_OP_MATH) && adopt(conv, candidates[i]))
        return g_steal_pointer(&conv);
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
  g_free(conv);
}

gboolean oz_cuda_conv_run(const OzCudaConv *conv, const OzCudaCall *call, GError **error) {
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
