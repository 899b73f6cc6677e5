/* Where one run's network passes happen: on the GPU while that works, else on the CPU. */
#pragma once

#include "engine/segment/oz-runner.h"

typedef struct {
  OzDeviceChoice choice;
  GPtrArray *warnings; /* is told why OZ_DEVICE_AUTO gave up on a GPU */
  OzDeviceInfo info;   /* of the device that ran the last pass */
  OzModelRunner cpu;   /* opened when first needed, for that job's model */
} OzDevice;

void oz_device_clear(OzDevice *device);

/* The job's labels, in a new map. Free with g_free(). */
guint16 *oz_device_label(OzDevice *device, OzFrameJob job, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzDevice, oz_device_clear)
