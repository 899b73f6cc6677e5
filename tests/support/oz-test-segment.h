/* Segmenting in one call. Unless the test holds the segmenter, each call starts with a new one. */
#pragma once

#include "engine/segment/oz-segmenter.h"

static inline OzMask *oz_test_segment_request(const OzSegmentRequest *request,
                                              OzSegmentReport *report, GCancellable *cancellable,
                                              GError **error) {
  g_autoptr(OzSegmenter) segmenter = oz_segmenter_get();
  return oz_segmenter_run(segmenter, request, report, cancellable, error);
}

static inline OzMask *oz_test_segment(const OzImage *image, const OzModel *model,
                                      const OzSegmentOptions *options, OzSegmentReport *report,
                                      GCancellable *cancellable, GError **error) {
  const OzSegmentRequest request = {.model = model, .channels = {image}, .options = *options};
  return oz_test_segment_request(&request, report, cancellable, error);
}
