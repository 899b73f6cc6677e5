/* Between the programs and their GPU helper, which are always of one build.
 *
 * The helper starts with a DEVICE for each GPU, and answers each request with PROGRESS; either
 * series ends in DONE or FAILED. It exits after a failure, and when its parent has gone.
 *
 * The shared memory starts with an OzGpuControl, and a request says where its inputs and its
 * output lie. The output starts as zeros. A cancelled request ends in DONE too, with no output. */
#pragma once

#include "engine/nn/oz-backend.h"
#include "engine/os/oz-path.h"
#include "engine/segment/oz-frame-job.h"

/* The helper looks at it whenever it reports progress. */
typedef struct {
  int is_cancelled;
} OzGpuControl;

typedef struct {
  /* Each loads the model if need be. A patch is a promptable model's, and its input is channel 0.
   */
  enum { OZ_GPU_LOAD, OZ_GPU_LABEL, OZ_GPU_PATCH } kind;
  gboolean is_promptable;
  char model_path[OZ_PATH_SIZE];
  guint32 model_checksum;
  OzGrid grid;
  OzChannels channels; /* all but the pointers */
  OzFieldOfView field;
  OzPatchSettings patches;
  size_t channel_offsets[OZ_MAX_CHANNELS], output_offset, size; /* in the shared memory */
} OzGpuRequest;

typedef struct {
  enum { OZ_GPU_DEVICE, OZ_GPU_PROGRESS, OZ_GPU_DONE, OZ_GPU_FAILED } kind;
  OzDeviceInfo device; /* a failure's message is its problem */
  double fraction;
  double load_seconds, trial_seconds; /* of a model that this request had to load */
  gboolean is_half;                   /* whether a patch's output is */
  gboolean no_gpu;                    /* whether a failure is OZ_ERROR_NO_GPU */
} OzGpuReply;

/* The helper's whole life. Returns its exit status. */
int oz_gpu_helper_main(void);
