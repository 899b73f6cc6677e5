/* Patches on the CPU. All threads work on one patch, so that more of them need no more memory. */
#include <omp.h>

#include "engine/nn/cpu/oz-cpu-private.h"
#include "engine/nn/cpu/oz-simd.h"
#include "engine/os/oz-memory.h"

/* More would wait for memory and for each other. */
#define MAX_THREADS 64
/* Less is done before the other threads have woken, above all on a busy machine. */
#define LEAST_SHARED_WORK 4e6

typedef struct {
  size_t (*conv_scratch_count)(const OzNode *node, OzTensorShape input);
  void (*conv)(const OzCpuCall *call, float *scratch);
  void (*norm)(const OzCpuCall *call, float *scratch);
  void (*pool)(const OzCpuCall *call);
} Form;

struct _OzPatchRunner {
  OzGraph *const *graphs;
  Form form;
  int n_threads;
  void *memory; /* NULL until a patch needs it */
  float *arena, *team_scratch, *scratch;
  size_t team_count, scratch_count; /* the second of each thread */
  double work;
};

static Form choose_form(void) {
  const int lanes = oz_simd_choose_lanes();
  return (Form){OZ_WITH_LANES(oz_cpu_patch_conv_scratch_count, lanes),
                OZ_WITH_LANES(oz_cpu_patch_conv, lanes), OZ_WITH_LANES(oz_cpu_patch_norm, lanes),
                OZ_WITH_LANES(oz_cpu_patch_pool, lanes)};
}

/* Roughly, in multiplications, for progress. */
static double work_of(const OzNode *node) {
  const double per_output = node->op == OZ_OP_CONV && !node->conv.transposed
                                ? (double)node->n_weights / node->shape.channels / 4
                                : 0;
  return (double)oz_shape_count(node->shape) * (per_output + 40);
}

OzPatchRunner *oz_cpu_open_patches(OzGraph *const *graphs, int count, OzDeviceInfo *device,
                                   GError **error) {
  if (!oz_graph_check_support(graphs[0], oz_node_is_for_patches, error))
    return NULL;
  const OzGraph *graph = graphs[0];
  OzPatchRunner runner = {.graphs = graphs,
                          .form = choose_form(),
                          .n_threads = MIN(omp_get_max_threads(), MAX_THREADS)};
  for (const OzNode *node = graph->nodes + 1; node < graph->nodes + graph->n_nodes; node++) {
    runner.work += work_of(node);
    runner.team_count = MAX(runner.team_count, oz_cpu_norm_scratch_count(node->shape));
    if (node->op == OZ_OP_CONV) {
      const size_t needed = runner.form.conv_scratch_count(node, graph->nodes[node->a].shape);
      runner.scratch_count = MAX(runner.scratch_count, (needed / OZ_PANEL + 1) * OZ_PANEL);
    }
  }
  oz_cpu_describe(device, runner.n_threads);
  return g_memdup2(&runner, sizeof runner);
}

static gboolean reserve(OzPatchRunner *runner, GError **error) {
  const OzGraph *graph = runner->graphs[0];
  const size_t bytes =
      (graph->arena_size + runner->team_count + runner->n_threads * runner->scratch_count) *
      sizeof(float);
  if ((runner->memory = oz_cpu_alloc(bytes + OZ_HUGE_PAGE_SIZE, error)) == NULL)
    return FALSE;
  /* A tile's rows and planes lie far apart, each in another small page. */
  runner->arena =
      (float *)((char *)runner->memory + -(uintptr_t)runner->memory % OZ_HUGE_PAGE_SIZE);
  oz_memory_prefer_huge_pages(runner->arena, bytes);
  runner->team_scratch = runner->arena + graph->arena_size;
  runner->scratch = runner->team_scratch + runner->team_count;
  return TRUE;
}

void oz_cpu_trim_patches(OzPatchRunner *runner) {
  g_clear_pointer(&runner->memory, free);
}

void oz_cpu_close_patches(OzPatchRunner *runner) {
  oz_cpu_trim_patches(runner);
  g_free(runner);
}

static void run_node(const OzPatchRunner *runner, const OzCpuCall *call) {
#pragma omp parallel num_threads(runner->n_threads) if (work_of(call->node) > LEAST_SHARED_WORK)
  {
    if (call->node->op == OZ_OP_CONV)
      runner->form.conv(call, runner->scratch + omp_get_thread_num() * runner->scratch_count);
    else if (call->node->op == OZ_OP_INSTANCE_NORM)
      runner->form.norm(call, runner->team_scratch);
    else if (call->node->op == OZ_OP_POOL)
      runner->form.pool(call);
    else
      g_assert_not_reached();
  }
}

gboolean oz_cpu_run_patch(OzPatchRunner *runner, const OzPatch *patch, OzPatchOutput *output,
                          GError **error) {
  const OzGraph *graph = runner->graphs[patch->graph];
  const OzNode *nodes = graph->nodes;
  if (runner->memory == NULL && !reserve(runner, error))
    return FALSE;
  double done = 0;
  for (const OzNode *node = nodes + 1; node < nodes + graph->n_nodes; node++) {
    if (g_cancellable_set_error_if_cancelled(patch->cancellable, error))
      return FALSE;
    OzCpuCall call = {.node = node,
                      .a_shape = nodes[node->a].shape,
                      .a = node->a == OZ_INPUT ? patch->input
                                               : runner->arena + nodes[node->a].offset,
                      .out = runner->arena + node->offset};
    if (node->b != OZ_NO_TENSOR)
      call.b = node->b == OZ_INPUT ? patch->input : runner->arena + nodes[node->b].offset;
    run_node(runner, &call);
    done += work_of(node);
    oz_progress_report(patch->progress, done / runner->work);
  }
  *output = (OzPatchOutput){.singles = runner->arena + nodes[graph->n_nodes - 1].offset};
  return TRUE;
}
