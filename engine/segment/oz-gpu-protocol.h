/* Between the programs and their GPU helper, which are always of one build.
 *
 * The helper starts with a DEVICE for each GPU, and answers each request with PROGRESS; either
 * series ends in DONE or FAILED. It exits when its parent has gone. A request's frame lies at the
 * start of the shared memory, and its labels go to `labels_offset`. */
#pragma once

#include "engine/nn/oz-backend.h"
#include "engine/os/oz-path.h"
#include "engine/segment/slices/oz-slice-inference.h"

typedef struct {
  char model_path[OZ_PATH_SIZE];
  guint32 model_checksum;
  OzGrid grid;
  OzVoxels voxels; /* all but the pointer */
  OzFieldOfView field;
  OzPatchSettings patches;
  size_t labels_offset;
} OzGpuRequest;

typedef struct {
  enum { OZ_GPU_DEVICE, OZ_GPU_PROGRESS, OZ_GPU_DONE, OZ_GPU_FAILED } kind;
  OzDeviceInfo device; /* a failure's message is its problem */
  double fraction;
  gboolean no_gpu; /* whether a failure is OZ_ERROR_NO_GPU */
} OzGpuReply;

/* The helper's whole life. Returns its exit status. */
int oz_gpu_helper_main(void);
