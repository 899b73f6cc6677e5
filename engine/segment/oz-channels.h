/* The same frame of each image that a model takes. */
#pragma once

#include "engine/models/oz-model.h"
#include "engine/volume/oz-image.h"

typedef struct {
  int count;
  OzVoxels voxels[OZ_MAX_CHANNELS];
} OzChannels;

/* `images` ends at its first NULL. */
static inline int oz_channels_count(const OzImage *const images[OZ_MAX_CHANNELS]) {
  int count = 0;
  while (count < OZ_MAX_CHANNELS && images[count] != NULL)
    count++;
  return count;
}

static inline OzChannels oz_channels_of_frame(const OzImage *const images[OZ_MAX_CHANNELS],
                                              int frame) {
  OzChannels channels = {.count = oz_channels_count(images)};
  for (int i = 0; i < channels.count; i++)
    channels.voxels[i] = oz_image_frame(images[i], frame);
  return channels;
}
