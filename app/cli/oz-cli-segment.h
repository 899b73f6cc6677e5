/* What the commands that run a model share. */
#pragma once

#include "oz-cli.h"
#include "segment/oz-segment.h"

/* GOptionEntry that fill a `char **` and an `OzSegmentOptions *`. */
#define OZ_CLI_SEGMENT_OPTIONS(device, settings)                                                   \
  {"device",    0, 0, G_OPTION_ARG_STRING, (device), N_("auto (the default), cpu or cuda"),        \
   N_("DEVICE")},                                                                                  \
      {"assume-orientation",                                                                       \
       0,                                                                                          \
       0,                                                                                          \
       G_OPTION_ARG_NONE,                                                                          \
       &(settings)->assume_orientation,                                                            \
       N_("Run even if the image does not say where left and right are"),                          \
       NULL},                                                                                      \
  {                                                                                                \
    "force", 0, 0, G_OPTION_ARG_NONE, &(settings)->force,                                          \
        N_("Run even if the image is not of the kind that the model expects"), NULL                \
  }

/* Reports wrong usage. `name` can be NULL. */
OzExit oz_cli_read_device(const OzCommand *command, const char *name, OzDeviceChoice *choice);

/* Names the option that runs the model all the same. */
void oz_cli_tell_way_past_refusal(gboolean is_unoriented);
