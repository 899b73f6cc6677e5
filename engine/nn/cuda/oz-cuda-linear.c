/* Linear layers through cuBLASLt, with sums in single precision.
 *
 * cuBLAS stores by column, so it sees a channels-last tensor as a matrix with a column for each
 * position, and our weight as the transpose of what it must multiply by. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/nn/cuda/oz-cuda-private.h"

struct _OzCudaLinear {
  const OzCudaDevice *device;
  cublasLtMatmulDesc_t product;
  cublasLtMatmulPreference_t preference;
  cublasLtMatrixLayout_t weight_layout, input, output;
  cublasLtMatmulHeuristicResult_t choice;
  gboolean fused; /* whether cuBLASLt also does bias, activation and residual */
  const OzCudaValue *weight;
  OzCudaWorkspace workspace;
};

#define SET_PRODUCT(linear, attribute, value, error)                                               \
  oz_cublas_check(cublasLtMatmulDescSetAttribute((linear)->product,                                \
                                                 CUBLASLT_MATMUL_DESC_##attribute, &(value),       \
                                                 sizeof(value)),                                   \
                  error)
#define SET_PREFERENCE(linear, attribute, value, error)                                            \
  oz_cublas_check(cublasLtMatmulPreferenceSetAttribute((linear)->preference,                       \
                                                       CUBLASLT_MATMUL_PREF_##attribute, &(value), \
                                                       sizeof(value)),                             \
                  error)

static gboolean describe_matrix(cublasLtMatrixLayout_t *layout, int rows, size_t columns,
                                GError **error) {
  return oz_cublas_check(cublasLtMatrixLayoutCreate(layout, OZ_CUBLAS_TYPE, rows, columns, rows),
                         error);
}

static gboolean describe(OzCudaLinear *linear, const OzCudaCall *call, GError **error) {
  const int inputs = call->a_shape.channels, outputs = call->node.shape.channels;
  const size_t positions = oz_shape_positions(call->a_shape) * call->batch;
  const int32_t transpose = CUBLAS_OP_T;
  const uint64_t workspace_size = linear->workspace.size;
  const uint32_t partial_sums_in_single = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
  return describe_matrix(&linear->weight_layout, inputs, outputs, error) &&
         describe_matrix(&linear->input, inputs, positions, error) &&
         describe_matrix(&linear->output, outputs, positions, error) &&
         oz_cublas_check(cublasLtMatmulDescCreate(&linear->product, CUBLAS_COMPUTE_32F, CUDA_R_32F),
                         error) &&
         SET_PRODUCT(linear, TRANSA, transpose, error) &&
         oz_cublas_check(cublasLtMatmulPreferenceCreate(&linear->preference), error) &&
         SET_PREFERENCE(linear, MAX_WORKSPACE_BYTES, workspace_size, error) &&
         SET_PREFERENCE(linear, REDUCTION_SCHEME_MASK, partial_sums_in_single, error);
}

static gboolean choose(OzCudaLinear *linear, uint32_t epilogue, const OzCudaValue *bias,
                       GError **error) {
  int found = 0;
  return SET_PRODUCT(linear, EPILOGUE, epilogue, error) &&
         SET_PRODUCT(linear, BIAS_POINTER, bias, error) &&
         oz_cublas_check(cublasLtMatmulAlgoGetHeuristic(
                             linear->device->cublas, linear->product, linear->weight_layout,
                             linear->input, linear->output, linear->output, linear->preference, 1,
                             &linear->choice, &found),
                         error) &&
         (found > 0 || oz_fail(error, OZ_ERROR_DEVICE,
                               _("cuBLAS cannot do one of the model’s matrix products")));
}

/* cuBLASLt adds a residual before its activation, not after, and only approximates GELU. Its fused
 * kernels are for channels in eights. */
static gboolean can_fuse(const OzCudaCall *call) {
  const OzNode *node = &call->node;
  return node->shape.channels % 8 == 0 && call->a_shape.channels % 8 == 0 &&
         (node->activation == OZ_IDENTITY || (node->activation == OZ_RELU && call->b == NULL));
}

OzCudaLinear *oz_cuda_linear_new(const OzCudaDevice *device, const OzCudaCall *call,
                                 const OzCudaValue *weight, const OzCudaValue *bias,
                                 OzCudaWorkspace workspace, GError **error) {
  g_autoptr(OzCudaLinear) linear = g_new(OzCudaLinear, 1);
  *linear = (OzCudaLinear){.device = device, .weight = weight, .workspace = workspace};
  if (!describe(linear, call, error))
    return NULL;
  uint32_t epilogue =
      call->node.activation == OZ_RELU ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_BIAS;
  linear->fused = can_fuse(call) && choose(linear, epilogue, bias, NULL);
  if (!linear->fused && !choose(linear, CUBLASLT_EPILOGUE_DEFAULT, NULL, error))
    return NULL;
  return g_steal_pointer(&linear);
}

void oz_cuda_linear_free(OzCudaLinear *linear) {
  g_clear_pointer(&linear->product, cublasLtMatmulDescDestroy);
  g_clear_pointer(&linear->preference, cublasLtMatmulPreferenceDestroy);
  g_clear_pointer(&linear->weight_layout, cublasLtMatrixLayoutDestroy);
  g_clear_pointer(&linear->input, cublasLtMatrixLayoutDestroy);
  g_clear_pointer(&linear->output, cublasLtMatrixLayoutDestroy);
  g_free(linear);
}

gboolean oz_cuda_linear_run(const OzCudaLinear *linear, const OzCudaCall *call, GError **error) {
  const gboolean adds = call->b == call->out || (linear->fused && call->b != NULL);
  const float one = 1, residual_share = adds ? 1 : 0;
  cublasStatus_t status = cublasLtMatmul(
      linear->device->cublas, linear->product, &one, linear->weight, linear->weight_layout, call->a,
      linear->input, &residual_share, adds ? call->b : call->out, linear->output, call->out,
      linear->output, &linear->choice.algo, linear->workspace.data, linear->workspace.size,
      linear->device->compute);
  if (!oz_cublas_check(status, error))
    return FALSE;
  if (!linear->fused)
    oz_cuda_compute(call, linear->device->compute);
  return TRUE;
}
