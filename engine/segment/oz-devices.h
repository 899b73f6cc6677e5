/* Where jobs run: on the device that will finish first, and on the CPU if the GPU fails. Each is
 * opened when it is first needed, and stays open. */
#pragma once

#include "engine/segment/oz-gpu.h"
#include "engine/segment/oz-model-runner.h"
#include "engine/segment/oz-segmenter.h"

/* It starts as zeros. */
typedef struct {
  OzModelRunner cpu;    /* must be cleared before a job with another model */
  OzGpu *gpu;           /* or NULL */
  gboolean has_no_gpu;  /* as an earlier job found, so that OZ_DEVICE_AUTO need not ask again */
  double stop_seconds;  /* see OzSegmenterTimeouts */
  double start_seconds; /* what the last helper took to start */
  double
      forgone_seconds; /* what a GPU that was ready would have saved the jobs since it last ran */
  OzDeviceInfo last_used;
} OzDevices;

void oz_devices_clear(OzDevices *self);

/* As oz_segmenter_list_gpus(). */
GArray *oz_devices_list_gpus(OzDevices *self, GCancellable *cancellable, GError **error);

/* The job's labels, in a new map. Free with g_free(). When OZ_DEVICE_AUTO gives up on a GPU,
 * `*choice` becomes OZ_DEVICE_CPU and `warnings` is told why. `n_jobs` is about how many like it
 * are to come, with itself. */
guint16 *oz_devices_label(OzDevices *self, OzFrameJob job, double n_jobs, OzDeviceChoice *choice,
                          GPtrArray *warnings, GError **error);
