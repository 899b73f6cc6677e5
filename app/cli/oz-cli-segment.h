/* What the commands that run a model share. */
#pragma once

#include "app/cli/oz-cli.h"
#include "engine/segment/oz-refusal.h"
#include "engine/segment/oz-segmenter.h"

/* GOptionEntry that fill a `char **` and an `OzSegmentOptions *`. */
#define OZ_CLI_SEGMENT_OPTIONS(device, settings)                                                   \
  {"device",    0, 0, G_OPTION_ARG_STRING, (device), N_("auto (the default), cpu or cuda"),        \
   N_("DEVICE")},                                                                                  \
      {"no-mirroring",                                                                             \
       0,                                                                                          \
       0,                                                                                          \
       G_OPTION_ARG_NONE,                                                                          \
       &(settings)->no_mirroring,                                                                  \
       N_("Run an nnU-Net model without its mirror images, up to 8 times as fast"),                \
       NULL},                                                                                      \
      {"folds",                                                                                    \
       0,                                                                                          \
       0,                                                                                          \
       G_OPTION_ARG_INT,                                                                           \
       &(settings)->folds,                                                                         \
       N_("Use only the first N folds of an nnU-Net model"),                                       \
       N_("N")},                                                                                   \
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

/* Reports wrong usage. `device` can be NULL. */
OzExit oz_cli_read_segment_options(const OzCliCommand *command, const char *device,
                                   OzSegmentOptions *options);

/* Names the option that runs the model all the same, if there is one. */
void oz_cli_tell_overriding_option(OzRefusal refusal);

/* Such as "10:200,:,40:". The ends that are left open wait for oz_cli_complete_box(). */
gboolean oz_cli_parse_box(const char *text, OzBox *box);
void oz_cli_complete_box(OzBox *box, const OzGrid *grid);
