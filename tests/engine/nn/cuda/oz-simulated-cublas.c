/* What cuBLASLt computes, from its documentation and its own descriptors. */
#include <cublasLt.h>

#include "tests/engine/nn/cuda/oz-simulated.h"

cublasStatus_t cublasLtCreate(cublasLtHandle_t *lightHandle) {
  *lightHandle = g_malloc(1);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t lightHandle) {
  g_free(lightHandle);
  return CUBLAS_STATUS_SUCCESS;
}

#define GET_PRODUCT(product, attribute, value)                                                     \
  g_assert_cmpint(cublasLtMatmulDescGetAttribute(product, CUBLASLT_MATMUL_DESC_##attribute,        \
                                                 &(value), sizeof(value), &(size_t){0}),           \
                  ==, 0)
#define GET_LAYOUT(layout, attribute, value)                                                       \
  g_assert_cmpint(cublasLtMatrixLayoutGetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_##attribute,     \
                                                   &(value), sizeof(value), &(size_t){0}),         \
                  ==, 0)

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t operationDesc, cublasLtMatrixLayout_t Adesc,
    cublasLtMatrixLayout_t Bdesc, cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
    cublasLtMatmulPreference_t preference, int requestedAlgoCount,
    cublasLtMatmulHeuristicResult_t heuristicResultsArray[], int *returnAlgoCount) {
  uint32_t epilogue = 0;
  GET_PRODUCT(operationDesc, EPILOGUE, epilogue);
  *returnAlgoCount = !oz_simulating("no-fusion") || epilogue == CUBLASLT_EPILOGUE_DEFAULT;
  return *returnAlgoCount ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
}

/* Stored by column, without gaps. */
typedef struct {
  OzCudaValue *data;
  uint64_t rows, columns;
} Matrix;

/* d = epilogue(transpose(a) * b + beta * c + bias) */
typedef struct {
  Matrix a, b, c, d;
  float beta;
  uint32_t epilogue;
  const OzCudaValue *bias;
} Product;

static Matrix read_matrix(cublasLtMatrixLayout_t layout, const void *data) {
  Matrix matrix = {.data = (OzCudaValue *)data};
  uint32_t type = 0;
  int32_t order = 0;
  int64_t leading = 0;
  GET_LAYOUT(layout, ROWS, matrix.rows);
  GET_LAYOUT(layout, COLS, matrix.columns);
  GET_LAYOUT(layout, LD, leading);
  GET_LAYOUT(layout, TYPE, type);
  GET_LAYOUT(layout, ORDER, order);
  g_assert_true(type == OZ_CUBLAS_TYPE && order == CUBLASLT_ORDER_COL &&
                (uint64_t)leading == matrix.rows);
  oz_simulated_assert_on_device(data, matrix.rows * matrix.columns * sizeof(OzCudaValue),
                                OZ_SIMULATED_ALIGNMENT);
  return matrix;
}

static void multiply(const void *data) {
  const Product *p = data;
  const size_t inner = p->a.rows;
  g_autofree float *a = oz_simulated_floats(p->a.data, inner * p->a.columns);
  g_autofree float *b = oz_simulated_floats(p->b.data, inner * p->b.columns);
  for (size_t column = 0, i = 0; column < p->d.columns; column++) {
    for (size_t row = 0; row < p->d.rows; row++, i++) {
      float sum = oz_simulated_dot(a + row * inner, b + column * inner, inner);
      sum += p->beta != 0 ? p->beta * oz_cuda_value_to_float(p->c.data[i]) : 0;
      sum += p->epilogue & CUBLASLT_EPILOGUE_BIAS ? oz_cuda_value_to_float(p->bias[row]) : 0;
      p->d.data[i] =
          oz_cuda_value_from_float(p->epilogue & CUBLASLT_EPILOGUE_RELU ? fmaxf(sum, 0) : sum);
    }
  }
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t computeDesc,
                              const void *alpha, const void *A, cublasLtMatrixLayout_t Adesc,
                              const void *B, cublasLtMatrixLayout_t Bdesc, const void *beta,
                              const void *C, cublasLtMatrixLayout_t Cdesc, void *D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t *algo,
                              void *workspace, size_t workspaceSizeInBytes, cudaStream_t stream) {
  Product p = {.a = read_matrix(Adesc, A),
               .b = read_matrix(Bdesc, B),
               .c = read_matrix(Cdesc, C),
               .d = read_matrix(Ddesc, D),
               .beta = *(const float *)beta};
  int32_t turn_a = 0, turn_b = 0, sum_type = 0;
  GET_PRODUCT(computeDesc, TRANSA, turn_a);
  GET_PRODUCT(computeDesc, TRANSB, turn_b);
  GET_PRODUCT(computeDesc, COMPUTE_TYPE, sum_type);
  GET_PRODUCT(computeDesc, EPILOGUE, p.epilogue);
  GET_PRODUCT(computeDesc, BIAS_POINTER, p.bias);
  g_assert_true(turn_a == CUBLAS_OP_T && turn_b == CUBLAS_OP_N && sum_type == CUBLAS_COMPUTE_32F &&
                *(const float *)alpha == 1);
  g_assert_true(p.a.rows == p.b.rows && p.d.rows == p.a.columns && p.d.columns == p.b.columns);
  oz_simulated_assert_on_device(workspace, workspaceSizeInBytes, OZ_SIMULATED_ALIGNMENT);
  oz_simulated_queue(stream, multiply, &p, sizeof p);
  return CUBLAS_STATUS_SUCCESS;
}
