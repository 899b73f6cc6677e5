/* A network's launches for one batch size. They are made one by one the first time, which lets the
 * libraries load their kernels, and are then recorded as a CUDA graph and replayed. */
#include "engine/nn/cuda/oz-cuda-private.h"

typedef struct {
  OzCudaCall call;
  OzCudaConv *conv;
  OzCudaLinear *linear;
} Step;

struct _OzCudaPlan {
  const OzCudaDevice *device;
  int n_runs;             /* up to 2 */
  cudaGraphExec_t replay; /* NULL until the second run, and if that could not be recorded */
  int n_steps;
  Step steps[];
};

static gboolean is_matrix_product(const OzConv *conv) {
  const OzConv plain = oz_conv_pointwise();
  return memcmp(conv, &plain, sizeof plain) == 0;
}

static gboolean prepare_step(const OzCudaNetwork *network, const OzCudaLayer *layer, int batch,
                             Step *step, GError **error) {
  step->call = layer->call;
  step->call.batch = batch;
  if (step->call.node.op != OZ_OP_CONV)
    return TRUE;
  if (is_matrix_product(&step->call.node.conv))
    step->linear = oz_cuda_linear_new(network->device, &step->call, layer->weight, layer->bias,
                                      network->workspace, error);
  else
    step->conv = oz_cuda_conv_new(network->device, &step->call, layer->weight, layer->bias,
                                  network->workspace, error);
  return step->linear != NULL || step->conv != NULL;
}

OzCudaPlan *oz_cuda_plan_new(const OzCudaNetwork *network, int batch, GError **error) {
  const int n_steps = network->graph->n_nodes - 1;
  g_autoptr(OzCudaPlan) plan = g_malloc0(sizeof *plan + n_steps * sizeof(Step));
  plan->device = network->device;
  plan->n_steps = n_steps;
  for (int i = 0; i < n_steps; i++)
    if (!prepare_step(network, &network->layers[i + 1], batch, &plan->steps[i], error))
      return NULL;
  return g_steal_pointer(&plan);
}

void oz_cuda_plan_free(OzCudaPlan *plan) {
  g_clear_pointer(&plan->replay, cudaGraphExecDestroy);
  for (int i = 0; i < plan->n_steps; i++) {
    g_clear_pointer(&plan->steps[i].conv, oz_cuda_conv_free);
    g_clear_pointer(&plan->steps[i].linear, oz_cuda_linear_free);
  }
  g_free(plan);
}

static gboolean queue_steps(const OzCudaPlan *plan, GError **error) {
  for (const Step *step = plan->steps; step < plan->steps + plan->n_steps; step++) {
    gboolean queued = TRUE;
    if (step->conv != NULL)
      queued = oz_cuda_conv_run(step->conv, &step->call, error);
    else if (step->linear != NULL)
      queued = oz_cuda_linear_run(step->linear, &step->call, error);
    else
      oz_cuda_compute(&step->call, plan->device->compute);
    if (!queued || !oz_cuda_check(cudaGetLastError(), error))
      return FALSE;
  }
  return TRUE;
}

/* Nothing runs while it is recorded, so a library that refuses to be recorded costs only speed. */
static cudaGraphExec_t record(const OzCudaPlan *plan) {
  cudaStream_t stream = plan->device->compute;
  cudaGraph_t graph = NULL;
  cudaGraphExec_t replay = NULL;
  if (!oz_cuda_check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), NULL))
    return NULL;
  const gboolean queued = queue_steps(plan, NULL);
  const gboolean recorded = oz_cuda_check(cudaStreamEndCapture(stream, &graph), NULL) && queued &&
                            oz_cuda_check(cudaGraphInstantiate(&replay, graph, 0), NULL);
  g_clear_pointer(&graph, cudaGraphDestroy);
  return recorded ? replay : NULL;
}

gboolean oz_cuda_plan_run(OzCudaPlan *plan, GError **error) {
  if (plan->n_runs == 1)
    plan->replay = record(plan);
  plan->n_runs = MIN(plan->n_runs + 1, 2);
  if (plan->replay == NULL)
    return queue_steps(plan, error);
  return oz_cuda_check(cudaGraphLaunch(plan->replay, plan->device->compute), error);
}
