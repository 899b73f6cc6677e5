#include "engine/segment/oz-model-runner.h"

gboolean oz_model_runner_open(OzModelRunner *runner, const OzBackend *backend, const OzModel *model,
                              GError **error) {
  const OzPipeline *pipeline = oz_pipeline_for_model(model);
  runner->backend = backend;
  if (!pipeline->open(runner, model, error))
    return FALSE;
  runner->pipeline = pipeline;
  return TRUE;
}

void oz_model_runner_clear(OzModelRunner *runner) {
  if (runner->pipeline != NULL)
    runner->pipeline->close(runner);
  *runner = (OzModelRunner){0};
}

void oz_model_runner_trim(OzModelRunner *runner) {
  if (runner->pipeline != NULL)
    runner->pipeline->trim(runner);
}

gboolean oz_model_runner_label(const OzModelRunner *runner, const OzFrameJob *job, GError **error) {
  return runner->pipeline->run_job(runner, job, error);
}
