/* A job and its layout, as a back end takes them that keeps the scan on its device. */
#pragma once

#include "engine/nn/oz-patch-scan.h"
#include "engine/segment/oz-frame-job.h"
#include "engine/segment/patches/oz-sliding-window.h"

/* It starts as zeros, and must stay where it is. */
typedef struct {
  OzPatchScan scan;
  OzPatchChannel channels[OZ_MAX_CHANNELS];
  guint8 *holes;
  guint16 *class_labels;
} OzPatchDescription;

/* The job and the layout must outlive it. */
gboolean oz_patch_description_init(OzPatchDescription *self, const OzFrameJob *job,
                                   const OzBox *subject, const OzSlidingWindow *layout,
                                   GError **error);
void oz_patch_description_clear(OzPatchDescription *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzPatchDescription, oz_patch_description_clear)
