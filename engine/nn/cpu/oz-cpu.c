/* The CPU back end. Each thread takes whole samples through the graph in an arena of its own, so
 * threads never wait for each other within a sample, and the result does not depend on their
 * number. */
#include <dnnl_debug.h>
#include <glib/gi18n-lib.h>
#include <omp.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-vectorised.h"
#include "engine/nn/cpu/oz-cpu-private.h"
#include "engine/nn/oz-exact.h"

/* More would add memory and little speed. */
#define MAX_WORKERS 16
#define CACHE_LINE 64

typedef struct {
  dnnl_stream_t stream;
  float *arena;
  void *scratch, *volume_scratch;
} Worker;

/* A node that is a convolution has one of these. */
typedef struct {
  OzCpuWinograd *winograd;
  OzCpuDirect *direct;
  OzCpuConv *general;
} Convolution;

struct _OzRunner {
  const OzGraph *graph;
  OzDeviceInfo device;
  dnnl_engine_t engine;
  Convolution *convs; /* by node */
  int lanes, n_workers, batch;
  size_t scratch_size;
  Worker workers[MAX_WORKERS];
  OzCpuRing slices, input, scores;
  const OzSampling *sampling;
  guint16 *labels;
};

void *oz_cpu_alloc(size_t bytes, GError **error) {
  void *memory = aligned_alloc(CACHE_LINE, (bytes / CACHE_LINE + 1) * CACHE_LINE);
  if (memory == NULL)
    oz_fail(error, OZ_ERROR_NO_MEMORY, _("Not enough memory for %.0f MB"), (double)bytes / 1e6);
  return memory;
}

const OzCpuIntegers *oz_cpu_choose_integers(void) {
#ifdef __x86_64__
  const int lanes = oz_simd_choose_lanes();
  if (oz_exact_is_requested())
    return NULL;
  if (lanes == 8)
    return &oz_cpu_integers_8;
  if (lanes == 16 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni"))
    return &oz_cpu_integers_16;
#elif defined(__aarch64__)
  if (!oz_exact_is_requested())
    return &oz_cpu_integers_4;
#endif
  return NULL;
}

static gboolean reset_ring(OzCpuRing *ring, size_t part_size, int length, GError **error) {
  free(ring->data);
  *ring = (OzCpuRing){oz_cpu_alloc(part_size * length * sizeof(float), error), part_size, length};
  return ring->data != NULL;
}

static gboolean check(dnnl_status_t status, GError **error) {
  if (status == dnnl_out_of_memory)
    return oz_fail(error, OZ_ERROR_NO_MEMORY, _("Not enough memory"));
  return status == dnnl_success ||
         oz_fail(error, OZ_ERROR_DEVICE, _("oneDNN failed: %s"), dnnl_status2str(status));
}

static void cpu_trim(OzRunner *runner) {
  for (Worker *worker = runner->workers; worker < runner->workers + runner->n_workers; worker++) {
    g_clear_pointer(&worker->arena, free);
    g_clear_pointer(&worker->scratch, free);
    g_clear_pointer(&worker->volume_scratch, free);
  }
  g_clear_pointer(&runner->slices.data, free);
  g_clear_pointer(&runner->input.data, free);
  g_clear_pointer(&runner->scores.data, free);
}

/* Takes the memory that the network needs for a batch, unless the runner has it. */
static gboolean reserve(OzRunner *runner, GError **error) {
  const OzGraph *graph = runner->graph;
  if (runner->scores.data != NULL)
    return TRUE;
  cpu_trim(runner);
  for (Worker *worker = runner->workers; worker < runner->workers + runner->n_workers; worker++)
    if ((worker->arena = oz_cpu_alloc(graph->arena_size * sizeof(float), error)) == NULL ||
        (worker->scratch = oz_cpu_alloc(runner->scratch_size, error)) == NULL)
      return FALSE;
  return reset_ring(&runner->input, oz_shape_count(graph->nodes[OZ_INPUT].shape), runner->batch,
                    error) &&
         reset_ring(&runner->scores, oz_shape_count(oz_graph_output_shape(graph)),
                    2 * runner->batch, error);
}

static void cpu_close(OzRunner *runner) {
  cpu_trim(runner);
  for (int i = 0; i < runner->graph->n_nodes; i++) {
    g_clear_pointer(&runner->convs[i].winograd, oz_cpu_winograd_free);
    g_clear_pointer(&runner->convs[i].direct, oz_cpu_direct_free);
    g_clear_pointer(&runner->convs[i].general, oz_cpu_conv_free);
  }
  for (int i = 0; i < runner->n_workers; i++)
    dnnl_stream_destroy(runner->workers[i].stream);
  dnnl_engine_destroy(runner->engine);
  g_free(runner->convs);
  g_free(runner);
}

static gboolean make_convs(OzRunner *runner, GError **error) {
  const OzNode *nodes = runner->graph->nodes;
  const OzCpuIntegers *integers = oz_cpu_choose_integers();
  int worst = dnnl_success;
#pragma omp parallel for num_threads(runner->n_workers) schedule(dynamic) reduction(max : worst)
  for (int i = 0; i < runner->graph->n_nodes; i++) {
    if (nodes[i].op != OZ_OP_CONV)
      continue;
    const OzTensorShape input = nodes[nodes[i].a].shape;
    Convolution *conv = &runner->convs[i];
    if (oz_cpu_winograd_supports(&nodes[i], input)) {
      conv->winograd = oz_cpu_winograd_new(&nodes[i], input, integers);
    } else if (integers != NULL && oz_cpu_direct_supports(&nodes[i], input)) {
      conv->direct = oz_cpu_direct_new(&nodes[i], input, integers);
    } else {
      /* oneDNN divides its work by this count; the setting ends with the parallel region. */
      omp_set_num_threads(1);
      int status =
          oz_cpu_conv_new(&nodes[i], input, runner->engine, runner->n_workers, &conv->general);
      worst = MAX(worst, status);
    }
  }
  return check(worst, error);
}

static gboolean make_workers(OzRunner *runner, GError **error) {
  const OzGraph *graph = runner->graph;
  size_t scratch_size = 0;
  for (int i = 0; i < graph->n_nodes; i++) {
    const OzNode *node = &graph->nodes[i];
    const Convolution *conv = &runner->convs[i];
    size_t needed = 0;
    if (conv->winograd != NULL)
      needed = oz_cpu_winograd_scratch_size(conv->winograd);
    else if (conv->direct != NULL)
      needed = oz_cpu_direct_scratch_size(conv->direct, graph->nodes[node->a].shape);
    else if (conv->general != NULL)
      needed = oz_cpu_conv_scratch_size(conv->general);
    else if (node->op == OZ_OP_ATTENTION)
      needed = oz_cpu_attention_scratch_size(&node->attention);
    scratch_size = MAX(scratch_size, needed);
  }
  runner->scratch_size = scratch_size;
  for (Worker *worker = runner->workers; worker < runner->workers + runner->n_workers; worker++)
    if (!check(dnnl_stream_create(&worker->stream, runner->engine, dnnl_stream_default_flags),
               error))
      return FALSE;
  return TRUE;
}

static int count_workers(void) {
  return MIN(omp_get_max_threads(), MAX_WORKERS);
}

void oz_cpu_describe(OzDeviceInfo *device, int n) {
  g_snprintf(device->name, sizeof device->name,
             g_dngettext(GETTEXT_PACKAGE, "CPU, %d thread", "CPU, %d threads", n), n);
  device->problem[0] = '\0';
}

static int cpu_list_devices(OzDeviceInfo *devices, int capacity, GError **error) {
  oz_cpu_describe(devices, count_workers());
  return 1;
}

static OzRunner *cpu_open(const OzGraph *graph, GError **error) {
  if (!oz_graph_check_support(graph, oz_node_is_for_slices, error))
    return NULL;
  OzRunner *runner = g_new0(OzRunner, 1);
  int n_workers = runner->n_workers = count_workers();
  /* Long enough to even out the workers' shares, short enough to cancel at once. */
  runner->batch = n_workers * (n_workers <= 4 ? 4 : 2);
  runner->graph = graph;
  runner->lanes = oz_simd_choose_lanes();
  runner->convs = g_new0(Convolution, graph->n_nodes);
  cpu_list_devices(&runner->device, 1, NULL);
  if (check(dnnl_engine_create(&runner->engine, dnnl_cpu, 0), error) && make_convs(runner, error) &&
      make_workers(runner, error))
    return runner;
  cpu_close(runner);
  return NULL;
}

static const char *cpu_get_device_name(const OzRunner *runner) {
  return runner->device.name;
}

static int cpu_get_batch_size(const OzRunner *runner) {
  return runner->batch;
}

static gboolean cpu_start(OzRunner *runner, const OzSampling *sampling, int n_slices,
                          guint16 *labels, GError **error) {
  if (!reserve(runner, error))
    return FALSE;
  size_t scratch_size = oz_cpu_volume_scratch_size(sampling, oz_graph_output_shape(runner->graph));
  runner->sampling = sampling;
  runner->labels = labels;
  for (Worker *worker = runner->workers; worker < runner->workers + runner->n_workers; worker++) {
    free(worker->volume_scratch);
    if ((worker->volume_scratch = oz_cpu_alloc(scratch_size, error)) == NULL)
      return FALSE;
  }
  return reset_ring(&runner->slices, (size_t)sampling->rows.count * sampling->columns.count,
                    n_slices, error);
}

static gboolean cpu_resample(OzRunner *runner, int first_slice, int count, GError **error) {
#pragma omp parallel for num_threads(runner->n_workers) schedule(dynamic)
  for (int slice = first_slice; slice < first_slice + count; slice++)
    oz_cpu_resample(runner->sampling, slice, oz_cpu_ring_part(&runner->slices, slice),
                    runner->workers[omp_get_thread_num()].volume_scratch);
  return TRUE;
}

static gboolean cpu_gather_apart(OzRunner *runner, int first_plane, int step, int count,
                                 GError **error) {
#pragma omp parallel for num_threads(runner->n_workers) schedule(dynamic)
  for (int i = 0; i < count; i++)
    oz_cpu_gather(runner->sampling, &runner->slices, first_plane + i * step,
                  runner->graph->nodes[OZ_INPUT].shape.channels,
                  oz_cpu_ring_part(&runner->input, i));
  return TRUE;
}

static gboolean cpu_gather(OzRunner *runner, int first_plane, int count, GError **error) {
  return cpu_gather_apart(runner, first_plane, 1, count, error);
}

static void attend(const OzRunner *runner, const OzCpuCall *call, void *scratch) {
  const int lanes = oz_cpu_lanes_dividing(call->node->attention.head_width, runner->lanes);
  OZ_WITH_LANES(oz_cpu_attention, lanes)(call, scratch);
}

static dnnl_status_t run_sample(const OzRunner *runner, int worker_number, const float *input,
                                float *output) {
  const OzGraph *graph = runner->graph;
  const Worker *worker = &runner->workers[worker_number];
  dnnl_status_t status = dnnl_success;
  for (int i = 1; i < graph->n_nodes && status == dnnl_success; i++) {
    const OzNode *node = &graph->nodes[i], *a = &graph->nodes[node->a];
    OzCpuCall call = {.node = node,
                      .a_shape = a->shape,
                      .a = node->a == OZ_INPUT ? input : worker->arena + a->offset,
                      .out = i == graph->n_nodes - 1 ? output : worker->arena + node->offset};
    if (node->b != OZ_NO_TENSOR) {
      call.b_shape = graph->nodes[node->b].shape;
      call.b = node->b == OZ_INPUT ? input : worker->arena + graph->nodes[node->b].offset;
    }
    const Convolution *conv = &runner->convs[i];
    if (conv->winograd != NULL)
      oz_cpu_winograd_run(conv->winograd, &call, worker->scratch);
    else if (conv->direct != NULL)
      oz_cpu_direct_run(conv->direct, &call, worker->scratch);
    else if (conv->general != NULL)
      status =
          oz_cpu_conv_run(conv->general, &call, worker_number, worker->stream, worker->scratch);
    else if (node->op == OZ_OP_ATTENTION)
      attend(runner, &call, worker->scratch);
    else
      OZ_WITH_LANES(oz_cpu_compute, runner->lanes)(&call);
  }
  return status;
}

static gboolean cpu_run(OzRunner *runner, int first_plane, int count, GError **error) {
  int worst = dnnl_success;
#pragma omp parallel for num_threads(runner->n_workers) schedule(dynamic) reduction(max : worst)
  for (int i = 0; i < count; i++) {
    omp_set_num_threads(1);
    int status = run_sample(runner, omp_get_thread_num(), oz_cpu_ring_part(&runner->input, i),
                            oz_cpu_ring_part(&runner->scores, first_plane + i));
    worst = MAX(worst, status);
  }
  return check(worst, error);
}

static gboolean cpu_label(OzRunner *runner, int first_slice, int count, GError **error) {
#pragma omp parallel for num_threads(runner->n_workers) schedule(dynamic)
  for (int slice = first_slice; slice < first_slice + count; slice++)
    oz_cpu_label(runner->sampling, &runner->scores, oz_graph_output_shape(runner->graph), slice,
                 runner->labels, runner->workers[omp_get_thread_num()].volume_scratch);
  return TRUE;
}

static gboolean cpu_write_input(OzRunner *runner, const float *input, int count, GError **error) {
  if (!reserve(runner, error))
    return FALSE;
  memcpy(runner->input.data, input, count * runner->input.part_size * sizeof *input);
  return TRUE;
}

static gboolean cpu_read_input(OzRunner *runner, float *input, int count, GError **error) {
  memcpy(input, runner->input.data, count * runner->input.part_size * sizeof *input);
  return TRUE;
}

static gboolean cpu_read_scores(OzRunner *runner, int first_plane, int count, float *scores,
                                GError **error) {
  memcpy(scores, oz_cpu_ring_part(&runner->scores, first_plane),
         count * runner->scores.part_size * sizeof *scores);
  return TRUE;
}

__attribute__((visibility("default"))) const OzBackend oz_backend = {
    .list_devices = cpu_list_devices,
    .supports_on_slices = oz_node_is_for_slices,
    .supports_on_patches = oz_node_is_for_patches,
    .open = cpu_open,
    .close = cpu_close,
    .trim = cpu_trim,
    .get_device_name = cpu_get_device_name,
    .get_batch_size = cpu_get_batch_size,
    .start = cpu_start,
    .resample = cpu_resample,
    .gather = cpu_gather,
    .gather_apart = cpu_gather_apart,
    .run = cpu_run,
    .label = cpu_label,
    .write_input = cpu_write_input,
    .read_input = cpu_read_input,
    .read_scores = cpu_read_scores,
    .open_patches = oz_cpu_open_patches,
    .close_patches = oz_cpu_close_patches,
    .trim_patches = oz_cpu_trim_patches,
    .run_patch = oz_cpu_run_patch,
};
