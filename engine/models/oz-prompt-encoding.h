/* How a model of nnInteractive takes prompts. docs/development/model-file.md describes this in the
 * file. */
#pragma once

#include <json-glib/json-glib.h>

#define OZ_MAX_CLICK_RADIUS 10
#define OZ_MAX_SCRIBBLE_THICKNESS 32

/* The scan is input channel 0, so that number stands for a prompt that the model does not take. A
 * pair is for inside the structure, and then for outside. */
typedef struct {
  int mask_channel, click_channels[2], scribble_channels[2], box_channel, lasso_channel;
  gboolean takes_start;      /* whether the first mask may be another's than its own */
  int click_radius;          /* in voxels */
  int scribble_thickness[3]; /* on a slice across the network's depth, rows or columns */
  double decay;              /* each prompt weakens those before it by this factor */
} OzPromptEncoding;

/* Free with g_free(). */
OzPromptEncoding *oz_prompt_encoding_from_json(JsonObject *json, int n_channels, GError **error);
