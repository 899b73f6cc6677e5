/* A scan as the network takes it: cropped, normalised and resampled. */
#pragma once

#include "segment/oz-stream.h"
#include "segment/patches/oz-layout.h"

typedef struct {
  float *values;
  int size[3];
  size_t stride[3];
} OzSource;

gboolean oz_source_init(OzSource *source, const OzFrameJob *job, const OzBox *subject,
                        const OzLayout *layout, GError **error);
void oz_source_clear(OzSource *source);

/* Zeros lie around the scan. `mirror` has a bit for each axis along which the patch is reversed. */
void oz_source_cut(const OzSource *source, const int start[3], const int patch[3], guint mirror,
                   float *out);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzSource, oz_source_clear)
