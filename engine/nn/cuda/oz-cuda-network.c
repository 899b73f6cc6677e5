/* A graph's weights, arena and steps on the device. Each tensor holds a whole batch, at its planned
 * offset times the batch size. */
#include "engine/nn/cuda/oz-cuda-private.h"

/* The libraries assume this of every pointer, in elements. */
#define ALIGNMENT 128
/* What NVIDIA recommends for cuBLASLt on Hopper. */
#define LEAST_WORKSPACE (32 << 20)

G_STATIC_ASSERT(OZ_CUDA_SCRATCH_BYTES <= LEAST_WORKSPACE);
G_STATIC_ASSERT(OZ_ARENA_ALIGNMENT % ALIGNMENT == 0);

struct _OzCudaStep {
  OzCudaCall call;
  OzCudaConv *conv;
  OzCudaLinear *linear;
};

static size_t largest_tensor(const OzGraph *graph) {
  size_t largest = 1;
  for (int i = 0; i < graph->n_nodes; i++)
    largest = MAX(largest, oz_shape_count(graph->nodes[i].shape));
  return largest;
}

/* cuDNN may copy a tensor to pad its channels. */
static size_t workspace_per_sample(const OzGraph *graph) {
  return 2 * largest_tensor(graph) * sizeof(OzHalf);
}

size_t oz_cuda_network_bytes_per_sample(const OzGraph *graph) {
  size_t elements = graph->arena_size + oz_shape_count(graph->nodes[OZ_INPUT].shape) +
                    3 * oz_shape_count(oz_graph_output_shape(graph));
  return elements * sizeof(OzHalf) + workspace_per_sample(graph);
}

/* cuDNN's tensors, and our kernels' indices, end at 2^31 elements. */
int oz_cuda_network_max_batch(const OzGraph *graph) {
  return (int)(G_MAXINT32 / largest_tensor(graph));
}

/* From [first][second][taps] in single precision to [first][taps][second] in half. */
static OzHalf *upload_as_half(const OzCudaNetwork *network, const float *values, size_t count,
                              size_t second, size_t taps, GError **error) {
  g_autofree OzHalf *halves = g_new(OzHalf, count);
  for (size_t i = 0; i < count; i++) {
    size_t within = i % (second * taps);
    halves[i - within + within % taps * second + within / taps] = oz_half_from_float(values[i]);
  }
  return oz_cuda_alloc_copy(network->device, network->memory, halves, count * sizeof *halves,
                            error);
}

static gboolean upload(const OzCudaNetwork *network, float **values, size_t count, GError **error) {
  if (count == 0)
    return TRUE;
  *values =
      oz_cuda_alloc_copy(network->device, network->memory, *values, count * sizeof(float), error);
  return *values != NULL;
}

/* The same order, from a patch's panels. */
static OzHalf *upload_panels(const OzCudaNetwork *network, const OzNode *node, int inputs,
                             size_t taps, GError **error) {
  const size_t outputs = node->shape.channels, count = outputs * taps * inputs;
  g_autofree OzHalf *halves = g_new(OzHalf, count);
  for (size_t o = 0; o < outputs; o++)
    for (size_t tap = 0; tap < taps; tap++)
      for (size_t i = 0; i < (size_t)inputs; i++)
        halves[node->conv.transposed ? (i * taps + tap) * outputs + o
                                     : (o * taps + tap) * inputs + i] =
            oz_half_from_float(node->weight[oz_panel_index(&node->conv, inputs, o, tap, i)]);
  return oz_cuda_alloc_copy(network->device, network->memory, halves, count * sizeof *halves,
                            error);
}

static gboolean is_matrix_product(const OzConv *conv) {
  const OzConv plain = oz_conv_pointwise();
  return memcmp(conv, &plain, sizeof plain) == 0;
}

static gboolean prepare_conv(const OzCudaNetwork *network, const OzNode *node, OzCudaStep *step,
                             OzCudaWorkspace workspace, GError **error) {
  const OzConv *conv = &node->conv;
  size_t taps = (size_t)conv->kernel[0] * conv->kernel[1] * conv->kernel[2];
  size_t second = (conv->transposed ? node->shape : step->call.a_shape).channels / conv->groups;
  OzHalf *weight =
      network->graph->for_patches
          ? upload_panels(network, node, step->call.a_shape.channels, taps, error)
          : upload_as_half(network, node->weight, node->n_weights, second, taps, error);
  if (weight == NULL)
    return FALSE;
  step->call.node.weight = NULL;
  if (!is_matrix_product(conv))
    return (step->conv =
                oz_cuda_conv_new(network->device, &step->call, weight, workspace, error)) != NULL;
  OzHalf *bias = upload_as_half(network, node->bias, node->n_biases, 1, 1, error);
  if (bias != NULL)
    step->linear = oz_cuda_linear_new(network->device, &step->call, weight, bias, workspace, error);
  return step->linear != NULL;
}

static gboolean prepare_step(const OzCudaNetwork *network, OzTensor tensor,
                             OzCudaWorkspace workspace, GError **error) {
  const OzNode *nodes = network->graph->nodes, *node = &nodes[tensor];
  OzCudaCall *call = &network->steps[tensor].call;
  call->node = *node;
  call->batch = network->batch;
  call->scratch = workspace.data;
  call->a = network->steps[node->a].call.out;
  call->a_shape = nodes[node->a].shape;
  if (node->b != OZ_NO_TENSOR) {
    call->b = network->steps[node->b].call.out;
    call->b_shape = nodes[node->b].shape;
  }
  if (!upload(network, &call->node.bias, node->n_biases, error))
    return FALSE;
  if (node->op == OZ_OP_CONV)
    return prepare_conv(network, node, &network->steps[tensor], workspace, error);
  return upload(network, &call->node.weight, node->n_weights, error);
}

static size_t aligned_batch(const OzCudaNetwork *network, OzTensorShape shape) {
  return (oz_shape_count(shape) * network->batch + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* One allocation: the plan's tensors, the input, for slices the output and the ring of scores, and
 * the workspace. */
static gboolean make_arena(OzCudaNetwork *network, OzCudaWorkspace *workspace, GError **error) {
  const OzGraph *graph = network->graph;
  size_t planned = graph->arena_size * network->batch;
  size_t input = aligned_batch(network, graph->nodes[OZ_INPUT].shape);
  size_t output = graph->for_patches ? 0 : aligned_batch(network, oz_graph_output_shape(graph));
  size_t elements = planned + input + 3 * output;
  workspace->size = LEAST_WORKSPACE + workspace_per_sample(graph) * network->batch;
  if (network->arena == NULL)
    network->arena =
        oz_cuda_alloc(network->memory, elements * sizeof(OzHalf) + workspace->size, error);
  OzHalf *arena = network->arena;
  if (arena == NULL)
    return FALSE;
  for (int i = 1; i < graph->n_nodes; i++)
    network->steps[i].call.out = arena + graph->nodes[i].offset * network->batch;
  network->steps[OZ_INPUT].call.out = network->input = arena + planned;
  OzCudaCall *last = &network->steps[graph->n_nodes - 1].call;
  if (!graph->for_patches)
    last->out = network->input + input;
  network->scores = last->out + output;
  workspace->data = arena + elements;
  /* A last, short batch still runs whole, so its spare samples should hold numbers. */
  return oz_cuda_check(
      cudaMemsetAsync(network->input, 0, input * sizeof *arena, network->device->compute), error);
}

OzCudaNetwork *oz_cuda_network_new(const OzCudaDevice *device, const OzGraph *graph, int batch,
                                   const OzCudaNetwork *host, GError **error) {
  g_autoptr(OzCudaNetwork) network = g_new(OzCudaNetwork, 1);
  *network = (OzCudaNetwork){.graph = graph,
                             .device = device,
                             .batch = batch,
                             .arena = host != NULL ? host->arena : NULL,
                             .memory = oz_cuda_owner_new(),
                             .steps = g_new0(OzCudaStep, graph->n_nodes)};
  OzCudaWorkspace workspace;
  if (!make_arena(network, &workspace, error))
    return NULL;
  for (int i = 1; i < graph->n_nodes; i++)
    if (!prepare_step(network, i, workspace, error))
      return NULL;
  return g_steal_pointer(&network);
}

void oz_cuda_network_free(OzCudaNetwork *network) {
  cudaStreamSynchronize(network->device->compute);
  for (int i = 0; i < network->graph->n_nodes; i++) {
    g_clear_pointer(&network->steps[i].conv, oz_cuda_conv_free);
    g_clear_pointer(&network->steps[i].linear, oz_cuda_linear_free);
  }
  g_ptr_array_unref(network->memory);
  g_free(network->steps);
  g_free(network);
}

gboolean oz_cuda_network_run(const OzCudaNetwork *network, int half, GError **error) {
  const OzCudaStep *last = &network->steps[network->graph->n_nodes - 1];
  for (const OzCudaStep *step = network->steps + 1; step <= last; step++) {
    gboolean queued = TRUE;
    if (step->conv != NULL)
      queued = oz_cuda_conv_run(step->conv, &step->call, error);
    else if (step->linear != NULL)
      queued = oz_cuda_linear_run(step->linear, &step->call, error);
    else
      oz_cuda_compute(&step->call, network->device->compute);
    if (!queued || !oz_cuda_check(cudaGetLastError(), error))
      return FALSE;
  }
  if (network->graph->for_patches)
    return TRUE;
  /* The ring's second half need not be aligned as the libraries require, hence the copy. */
  size_t count = oz_shape_count(last->call.node.shape) * network->batch;
  return oz_cuda_check(cudaMemcpyAsync(network->scores + half * count, last->call.out,
                                       count * sizeof(OzHalf), cudaMemcpyDeviceToDevice,
                                       network->device->compute),
                       error);
}
