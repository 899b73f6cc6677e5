/* A back end, open for one model of either kind. */
#pragma once

#include "engine/nn/oz-backend.h"
#include "engine/segment/oz-pipeline.h"

struct _OzModelRunner {
  const OzPipeline *pipeline; /* NULL while it is closed */
  const OzBackend *backend;
  union {
    OzRunner *slices;
    OzPatchRunner *patches;
    OzModelRunner *parts; /* of a task, and a closed one after them */
  };
  OzDeviceInfo device;
};

/* `runner` starts as zeros, and the model must outlive it. */
gboolean oz_model_runner_open(OzModelRunner *runner, const OzBackend *backend, const OzModel *model,
                              GError **error);
void oz_model_runner_clear(OzModelRunner *runner);

/* Frees the memory that it needs only during a job, if it is open. */
void oz_model_runner_trim(OzModelRunner *runner);

gboolean oz_model_runner_label(const OzModelRunner *runner, const OzFrameJob *job, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzModelRunner, oz_model_runner_clear)
