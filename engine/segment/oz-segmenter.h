/* From images to a mask:
 *
 *   g_autoptr(OzSegmenter) segmenter = oz_segmenter_get();
 *   const OzSegmentRequest request = {.model = model, .channels = {image}};
 *   g_autoptr(OzMask) mask = oz_segmenter_run(segmenter, &request, NULL, cancellable, error);
 *
 * A process has one segmenter, which any thread may use. Since a run takes every core and much
 * memory, runs take turns in the order of their calls. Between them it keeps the last model's
 * weights, its runner and the GPU helper, but no memory that depends on a scan. It lets go of them
 * once it has been idle for a while, and with its last reference. */
#pragma once

#include "engine/base/oz-progress.h"
#include "engine/nn/oz-backend.h"
#include "engine/segment/oz-input-check.h"
#include "engine/volume/oz-box.h"
#include "engine/volume/oz-mask.h"

typedef enum { OZ_DEVICE_AUTO, OZ_DEVICE_CPU, OZ_DEVICE_CUDA } OzDeviceChoice;

typedef struct {
  OzDeviceChoice device;
  gboolean assume_orientation; /* run an image that has none as if its grid were true */
  gboolean force;              /* whatever oz_model_check_input() and oz_lesion_check() say */
  gboolean assess;             /* give the mask its assessment, which takes two more runs */
  OzProgress progress;

  /* For nnU-Net's models. */
  gboolean no_mirroring;
  int folds; /* how many of them to use at most, or 0 for all */
} OzSegmentOptions;

typedef struct {
  /* If it was only described, its file is read, unless that is loaded and has not changed. */
  const OzModel *model;
  /* As many as the model takes, with one grid and one number of frames. The rest are NULL. The mask
   * is made for the first. */
  const OzImage *channels[OZ_MAX_CHANNELS];
  const OzBox *box; /* outside which every frame stays background, or NULL */
  /* The only structures to label, as guint16, or NULL for all. A task then runs only the parts and
   * the region that they need. */
  const GArray *labels;
  OzSegmentOptions options;
} OzSegmentRequest;

typedef struct {
  char device[128]; /* what ran it, for the user */
  double seconds;   /* without the wait for its turn, and the assessment */
} OzSegmentReport;

#define OZ_TYPE_SEGMENTER (oz_segmenter_get_type())
G_DECLARE_FINAL_TYPE(OzSegmenter, oz_segmenter, OZ, SEGMENTER, GObject)

/* A new reference to the process's segmenter, which is made if nobody holds one. */
OzSegmenter *oz_segmenter_get(void);

/* Labels every frame, on the images' grid, and blocks for seconds. The mask lists all of the
 * model's structures, found or not, and its warnings say what the user should know of this run,
 * such as why OZ_DEVICE_AUTO gave up on a GPU. `report` can be NULL.
 *
 * An image without orientation is an OZ_ERROR_AMBIGUOUS, and one of the wrong kind an
 * OZ_ERROR_MISMATCH, unless the options allow it. Channels that do not fit the model or each other
 * are always an OZ_ERROR_MISMATCH, and a box beyond the grid is a G_IO_ERROR_INVALID_ARGUMENT. */
OzMask *oz_segmenter_run(OzSegmenter *self, const OzSegmentRequest *request,
                         OzSegmentReport *report, GCancellable *cancellable, GError **error);

/* The assessment of the mask that this request gave, for a caller that shows the mask first. The
 * mask must be as the model left it. */
OzAssessment *oz_segmenter_assess(OzSegmenter *self, const OzSegmentRequest *request,
                                  const OzMask *mask, GCancellable *cancellable, GError **error);

/* An OzDeviceInfo for each GPU. A machine without any gives OZ_ERROR_NO_GPU. */
GArray *oz_segmenter_list_gpus(OzSegmenter *self, GCancellable *cancellable, GError **error);

/* Waits for its turn, and lets go of all that it keeps. */
void oz_segmenter_unload(OzSegmenter *self);

/* In seconds. */
typedef struct {
  double idle; /* until it unloads by itself */
  double stop; /* of silence, after which a GPU that was cancelled in mid-run is taken to hang */
} OzSegmenterTimeouts;

#define OZ_SEGMENTER_DEFAULT_TIMEOUTS ((OzSegmenterTimeouts){.idle = 120, .stop = 10})

void oz_segmenter_set_timeouts(OzSegmenter *self, OzSegmenterTimeouts timeouts);
