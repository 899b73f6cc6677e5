/* A back end, open for one model of either kind. */
#pragma once

#include "engine/segment/slices/oz-slice-inference.h"

typedef struct {
  const OzBackend *backend;
  OzRunner *slices; /* one of these two */
  OzPatchRunner *patches;
  OzDeviceInfo device;
} OzModelRunner;

/* `runner` starts as zeros, and the model must outlive it. */
gboolean oz_model_runner_open(OzModelRunner *runner, const OzBackend *backend, const OzModel *model,
                              GError **error);
void oz_model_runner_clear(OzModelRunner *runner);

gboolean oz_model_runner_label(const OzModelRunner *runner, const OzFrameJob *job, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzModelRunner, oz_model_runner_clear)
