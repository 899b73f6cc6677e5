#include "engine/segment/oz-runner.h"

#include "engine/models/oz-model-contents.h"
#include "engine/segment/patches/oz-patch-inference.h"

gboolean oz_model_runner_open(OzModelRunner *runner, const OzBackend *backend, const OzModel *model,
                              GError **error) {
  const OzEnsemble *ensemble = model->ensemble;
  if (ensemble != NULL)
    runner->patches =
        backend->open_patches(ensemble->graphs, ensemble->n_folds, &runner->device, error);
  else if ((runner->slices = backend->open(model->graph, error)) != NULL)
    g_strlcpy(runner->device.name, backend->get_device_name(runner->slices),
              sizeof runner->device.name);
  if (runner->patches != NULL || runner->slices != NULL)
    runner->backend = backend;
  return runner->backend != NULL;
}

void oz_model_runner_clear(OzModelRunner *runner) {
  if (runner->slices != NULL)
    runner->backend->close(runner->slices);
  if (runner->patches != NULL)
    runner->backend->close_patches(runner->patches);
  *runner = (OzModelRunner){0};
}

gboolean oz_model_runner_label(const OzModelRunner *runner, const OzFrameJob *job, GError **error) {
  return runner->patches != NULL
             ? oz_patches_label_frame(runner->backend, runner->patches, job, error)
             : oz_slice_inference_frame(runner->backend, runner->slices, job, error);
}
