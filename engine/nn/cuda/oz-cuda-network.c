/* A graph's weights, arena and steps on the device. Each tensor holds a whole batch, at its planned
 * offset times the batch size. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/nn/cuda/oz-cuda-private.h"

/* The libraries assume this of every pointer, in elements. */
#define ALIGNMENT 128
/* What NVIDIA recommends for cuBLASLt on Hopper. */
#define LEAST_WORKSPACE (32 << 20)

G_STATIC_ASSERT(OZ_CUDA_SCRATCH_BYTES <= LEAST_WORKSPACE);
G_STATIC_ASSERT(OZ_ARENA_ALIGNMENT % ALIGNMENT == 0);

struct _OzCudaArena {
  OzCudaValue *start;
  size_t bytes;
};

static void arena_clear(gpointer data) {
  cudaFree(((OzCudaArena *)data)->start);
}

void oz_cuda_arena_unref(OzCudaArena *arena) {
  g_rc_box_release_full(arena, arena_clear);
}

static OzCudaArena *arena_new(size_t bytes, GError **error) {
  OzCudaArena arena = {.bytes = bytes};
  return oz_cuda_check(cudaMalloc((void **)&arena.start, bytes), error)
             ? g_rc_box_dup(sizeof arena, &arena)
             : NULL;
}

static size_t largest_tensor(const OzGraph *graph) {
  size_t largest = 1;
  for (int i = 0; i < graph->n_nodes; i++)
    largest = MAX(largest, oz_shape_count(graph->nodes[i].shape));
  return largest;
}

/* cuDNN may copy a tensor to pad its channels. An input in single precision fits too. */
static size_t workspace_per_sample(const OzGraph *graph) {
  return 2 * largest_tensor(graph) * sizeof(OzCudaValue);
}

size_t oz_cuda_network_bytes_per_sample(const OzGraph *graph) {
  size_t elements = graph->arena_size + oz_shape_count(graph->nodes[OZ_INPUT].shape) +
                    3 * oz_shape_count(oz_graph_output_shape(graph));
  return elements * sizeof(OzCudaValue) + workspace_per_sample(graph);
}

/* cuDNN's tensors, and our kernels' indices, end at 2^31 elements. */
int oz_cuda_network_max_batch(const OzGraph *graph) {
  return (int)(G_MAXINT32 / largest_tensor(graph));
}

gboolean oz_cuda_network_check_size(const OzGraph *graph, GError **error) {
  return oz_cuda_network_max_batch(graph) > 0 ||
         oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The model’s tensors are too large for a GPU"));
}

/* From [first][second][taps] to [first][taps][second]. */
static OzCudaValue *upload_values(const OzCudaNetwork *network, const float *values, size_t count,
                                  size_t second, size_t taps, GError **error) {
  g_autofree OzCudaValue *stored = g_new(OzCudaValue, count);
  for (size_t i = 0; i < count; i++) {
    size_t within = i % (second * taps);
    stored[i - within + within % taps * second + within / taps] =
        oz_cuda_value_from_float(values[i]);
  }
  return oz_cuda_alloc_copy(network->device, network->memory, stored, count * sizeof *stored,
                            error);
}

static gboolean upload(const OzCudaNetwork *network, float **values, size_t count, GError **error) {
  if (count == 0)
    return TRUE;
  *values =
      oz_cuda_alloc_copy(network->device, network->memory, *values, count * sizeof(float), error);
  return *values != NULL;
}

/* The same order, from a patch's panels. There are so many that the device lays them out. */
static OzCudaValue *upload_panels(const OzCudaNetwork *network, const OzNode *node, int inputs,
                                  size_t taps, GError **error) {
  g_autoptr(GPtrArray) scratch = oz_cuda_owner_new();
  OzCudaPanels job = {.panels = node->weight,
                      .outputs = node->shape.channels,
                      .taps = taps,
                      .inputs = inputs,
                      .length = oz_panel_length(&node->conv, inputs),
                      .transposed = node->conv.transposed};
  job.out = oz_cuda_alloc(network->memory, job.outputs * taps * inputs * sizeof *job.out, error);
  if (job.out == NULL ||
      !OZ_CUDA_MOVE(network->device, scratch, job.panels, node->n_weights, error))
    return NULL;
  oz_cuda_lay_out(&job, network->device->compute);
  return oz_cuda_check(cudaGetLastError(), error) &&
                 oz_cuda_check(cudaStreamSynchronize(network->device->compute), error)
             ? job.out
             : NULL;
}

static gboolean upload_conv(const OzCudaNetwork *network, const OzNode *node, OzCudaLayer *layer,
                            GError **error) {
  const OzConv *conv = &node->conv;
  size_t taps = (size_t)conv->kernel[0] * conv->kernel[1] * conv->kernel[2];
  size_t second = (conv->transposed ? node->shape : layer->call.a_shape).channels / conv->groups;
  layer->call.node.weight = NULL;
  layer->weight = network->graph->for_patches
                      ? upload_panels(network, node, layer->call.a_shape.channels, taps, error)
                      : upload_values(network, node->weight, node->n_weights, second, taps, error);
  if (layer->weight != NULL)
    layer->bias = upload_values(network, node->bias, node->n_biases, 1, 1, error);
  return layer->bias != NULL;
}

/* An instance norm takes away each channel's mean, and so any bias before it. Layers after `tensor`
 * must have been prepared. */
static gboolean cancels_bias(const OzCudaNetwork *network, OzTensor tensor) {
  const OzGraph *graph = network->graph;
  for (OzTensor i = tensor + 1; i < graph->n_nodes; i++) {
    const OzNode *reader = &graph->nodes[i];
    if ((reader->a == tensor && reader->op != OZ_OP_INSTANCE_NORM) ||
        (reader->b == tensor && !network->layers[i].call.needs_no_bias))
      return FALSE;
  }
  return tensor < graph->n_nodes - 1;
}

static gboolean prepare_layer(const OzCudaNetwork *network, OzTensor tensor, GError **error) {
  const OzNode *nodes = network->graph->nodes, *node = &nodes[tensor];
  OzCudaCall *call = &network->layers[tensor].call;
  call->node = *node;
  call->scratch = network->workspace.data;
  call->a = network->layers[node->a].call.out;
  call->a_shape = nodes[node->a].shape;
  if (node->b != OZ_NO_TENSOR) {
    call->b = network->layers[node->b].call.out;
    call->b_shape = nodes[node->b].shape;
  }
  if (!upload(network, &call->node.bias, node->n_biases, error))
    return FALSE;
  if (node->op != OZ_OP_CONV)
    return upload(network, &call->node.weight, node->n_weights, error);
  call->needs_no_bias = node->activation == OZ_IDENTITY && cancels_bias(network, tensor);
  return upload_conv(network, node, &network->layers[tensor], error);
}

static size_t aligned_batch(const OzCudaNetwork *network, OzTensorShape shape) {
  return (oz_shape_count(shape) * network->batch + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* One allocation: the plan's tensors, the input, for slices the output and the ring of scores, and
 * the workspace. */
static gboolean make_arena(OzCudaNetwork *network, OzCudaArena **shared, GError **error) {
  const OzGraph *graph = network->graph;
  OzCudaWorkspace *workspace = &network->workspace;
  size_t planned = graph->arena_size * network->batch;
  size_t input = aligned_batch(network, graph->nodes[OZ_INPUT].shape);
  size_t output = graph->for_patches ? 0 : aligned_batch(network, oz_graph_output_shape(graph));
  size_t elements = planned + input + 3 * output;
  workspace->size = LEAST_WORKSPACE + workspace_per_sample(graph) * network->batch;
  const size_t bytes = elements * sizeof(OzCudaValue) + workspace->size;
  if (shared != NULL && *shared != NULL && (*shared)->bytes >= bytes) {
    network->arena = g_rc_box_acquire(*shared);
  } else if ((network->arena = arena_new(bytes, error)) == NULL) {
    return FALSE;
  } else if (shared != NULL) {
    g_clear_pointer(shared, oz_cuda_arena_unref);
    *shared = g_rc_box_acquire(network->arena);
  }
  OzCudaValue *arena = network->arena->start;
  for (int i = 1; i < graph->n_nodes; i++)
    network->layers[i].call.out = arena + graph->nodes[i].offset * network->batch;
  network->layers[OZ_INPUT].call.out = network->input = arena + planned;
  OzCudaCall *last = &network->layers[graph->n_nodes - 1].call;
  if (!graph->for_patches)
    last->out = network->input + input;
  network->scores = last->out + output;
  workspace->data = arena + elements;
  /* A short batch is rounded up, so its spare samples should hold numbers. */
  return oz_cuda_check(
      cudaMemsetAsync(network->input, 0, input * sizeof *arena, network->device->compute), error);
}

/* Each batch size costs the libraries a search for kernels, so there are only a few. */
static OzCudaPlan *ensure_plan(OzCudaNetwork *network, int count, GError **error) {
  const int step = oz_batch_step(network->batch), index = (count - 1) / step;
  if (network->plans[index] == NULL)
    network->plans[index] =
        oz_cuda_plan_new(network, MIN((index + 1) * step, network->batch), error);
  return network->plans[index];
}

OzCudaNetwork *oz_cuda_network_new(const OzCudaDevice *device, const OzGraph *graph, int batch,
                                   OzCudaArena **shared, GError **error) {
  g_autoptr(OzCudaNetwork) network = g_new(OzCudaNetwork, 1);
  *network = (OzCudaNetwork){.graph = graph,
                             .device = device,
                             .batch = batch,
                             .memory = oz_cuda_owner_new(),
                             .layers = g_new0(OzCudaLayer, graph->n_nodes)};
  if (!make_arena(network, shared, error))
    return NULL;
  for (int i = graph->n_nodes - 1; i > OZ_INPUT; i--)
    if (!prepare_layer(network, i, error))
      return NULL;
  return ensure_plan(network, batch, error) != NULL ? g_steal_pointer(&network) : NULL;
}

void oz_cuda_network_free(OzCudaNetwork *network) {
  cudaStreamSynchronize(network->device->compute);
  for (int i = 0; i < OZ_BATCH_SIZES; i++)
    g_clear_pointer(&network->plans[i], oz_cuda_plan_free);
  g_clear_pointer(&network->arena, oz_cuda_arena_unref);
  g_ptr_array_unref(network->memory);
  g_free(network->layers);
  g_free(network);
}

gboolean oz_cuda_network_write_input(const OzCudaNetwork *network, const float *input, int count,
                                     GError **error) {
  const size_t total = count * oz_shape_count(network->graph->nodes[OZ_INPUT].shape);
  if (!oz_cuda_copy(network->device, network->workspace.data, input, total * sizeof *input,
                    cudaMemcpyHostToDevice, error))
    return FALSE;
  oz_cuda_convert(network->workspace.data, network->input, total, network->device->compute);
  return oz_cuda_check(cudaGetLastError(), error);
}

gboolean oz_cuda_network_run(OzCudaNetwork *network, int count, int half, GError **error) {
  OzCudaPlan *plan = ensure_plan(network, count, error);
  if (plan == NULL || !oz_cuda_plan_run(plan, error))
    return FALSE;
  if (network->graph->for_patches)
    return TRUE;
  /* The ring's second half need not be aligned as the libraries require, hence the copy. */
  const OzCudaCall *last = &network->layers[network->graph->n_nodes - 1].call;
  const size_t size = oz_shape_count(last->node.shape);
  return oz_cuda_check(cudaMemcpyAsync(network->scores + half * size * network->batch, last->out,
                                       count * size * sizeof(OzCudaValue), cudaMemcpyDeviceToDevice,
                                       network->device->compute),
                       error);
}
