#include "engine/segment/oz-pass-pipeline.h"

#include "engine/models/oz-model-contents.h"
#include "engine/segment/oz-self-check.h"

static OzGraph *const *find_graph(const OzModel *model) {
  return model->ensemble != NULL ? model->ensemble->graphs : &model->graph;
}

const OzGraph *oz_pass_pipeline_get_graph(const OzModel *model) {
  return *find_graph(model);
}

static gboolean open_runner(OzModelRunner *runner, const OzModel *model, GError **error) {
  runner->patches = runner->backend->open_patches(find_graph(model), 1, &runner->device, error);
  return runner->patches != NULL;
}

static void close_runner(OzModelRunner *runner) {
  runner->backend->close_patches(runner->patches);
}

static gboolean self_check(const OzModelRunner *runner, const OzModelRunner *cpu,
                           const OzModel *model, OzProgress progress, GError **error) {
  return oz_self_check_patch(runner, cpu, *find_graph(model), 0, progress, error);
}

const OzPipeline oz_pass_pipeline = {
    .open = open_runner, .close = close_runner, .self_check = self_check};
