/* One request on its way to a mask. Only the segmenter calls these, in a request's turn or just
 * before it; others use oz-segmenter.h. */
#pragma once

#include "engine/segment/oz-devices.h"

/* Refuses what can be refused without the model's weights. */
gboolean oz_segmentation_check(const OzSegmentRequest *request, GError **error);

/* The request has passed that check, and its model is loaded. */
OzMask *oz_segmentation_run(const OzSegmentRequest *request, OzDevices *devices,
                            GCancellable *cancellable, GError **error);

/* What a pipeline works with. */
struct _OzSegmentation {
  /* Its images are whole, and give what depends on all of a scan: a z-score, or where the body is.
   */
  const OzSegmentRequest *request;
  const OzImage *const *channels; /* the same, cut to what the model must see */
  OzFrameJob job;

  /* The pipeline keeps these up to date for the progress, in any unit. */
  double total_work, work_done, job_work;

  /* The pipeline adds what the user must be warned of. */
  GArray *dropped; /* OzDroppedComponent, of every frame */
  OzBox seen;      /* narrower than the grid where the field of view cuts a frame's labels */

  OzDevices *devices;
  OzDeviceChoice device;
  GPtrArray *warnings;
  double progress;
};

/* The labels of one job, in a new map. Free with g_free(). */
guint16 *oz_segmentation_label(OzSegmentation *self, const OzFrameJob *job, GError **error);
