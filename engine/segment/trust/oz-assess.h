/* Runs a model again on altered copies of a scan, to assess its mask. Only the segmenter calls
 * this, in a request's turn; others use oz-segmenter.h. */
#pragma once

#include "engine/segment/oz-devices.h"

/* `mask` is what the request gave. */
OzAssessment *oz_assess(const OzSegmentRequest *request, const OzMask *mask, OzDevices *devices,
                        GCancellable *cancellable, GError **error);
