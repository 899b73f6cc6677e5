/* From an image to a mask. */
#pragma once

#include "engine/base/oz-progress.h"
#include "engine/models/oz-model.h"
#include "engine/volume/oz-mask.h"

typedef enum { OZ_DEVICE_AUTO, OZ_DEVICE_CPU, OZ_DEVICE_CUDA } OzDeviceChoice;

typedef struct {
  OzDeviceChoice device;
  gboolean assume_orientation; /* run an image that has none as if its grid were true */
  gboolean force;              /* run an image that oz_model_check_input() refuses */
  OzProgress progress;
  /* What the image was cut from, or NULL. Its kind is judged, and it gives a z-score, or the place
   * of the body in planes, which must then be whole. */
  const OzImage *whole;

  /* For nnU-Net's models. */
  gboolean no_mirroring;
  int folds; /* how many of them to use at most, or 0 for all */
} OzSegmentOptions;

typedef struct {
  char device[128]; /* what ran it, for the user */
  double seconds;
} OzSegmentReport;

/* An OZ_ERROR_MISMATCH with the reason, if the image cannot be what the model expects. Quick enough
 * for the main thread. */
gboolean oz_model_check_input(const OzModel *model, const OzImage *image, GError **error);

/* The place among `models` of the first that fits the image best, or -1 if none does. As quick. */
int oz_model_suggest(const GPtrArray *models, const OzImage *image);

/* The size of the model's patches along the grid's axes. FALSE if it works on whole slices. */
gboolean oz_model_get_patch_mm(const OzModel *model, const OzGrid *grid, double mm[3]);

/* Labels every frame, on the image's grid; blocks for seconds and uses every core. The mask lists
 * all of the model's structures, found or not, and its warnings say what the user should know of
 * this run, such as why OZ_DEVICE_AUTO gave up on a GPU. An image without orientation is an
 * OZ_ERROR_AMBIGUOUS, and one of the wrong kind an OZ_ERROR_MISMATCH, unless the options allow it.
 * `report` can be NULL. */
OzMask *oz_segment(const OzImage *image, const OzModel *model, const OzSegmentOptions *options,
                   OzSegmentReport *report, GCancellable *cancellable, GError **error);
