/* What an nnU-Net model's plans say of the way from a scan to its network and back. Axes are the
 * network's: depth, rows, columns. docs/development/model-file.md describes them in the file. */
#pragma once

#include <json-glib/json-glib.h>

#include "engine/models/oz-model.h"

#define OZ_MAX_REGIONS 1024

typedef enum {
  OZ_NORMALISE_NONE,
  OZ_NORMALISE_FIXED, /* clipped to `window`, then by `mean` and `deviation` */
  OZ_NORMALISE_Z_SCORE,
  OZ_NORMALISE_MASKED_Z_SCORE, /* the zeros around the subject take no part, and stay */
  OZ_NORMALISE_RANGE,
} OzNormalisation;

/* What one input channel holds, and how its values are scaled. */
typedef struct {
  char name[64], modality[8]; /* empty where the file does not say */
  OzNormalisation normalisation;
  double window[2], mean, deviation;
} OzChannelPlan;

typedef enum { OZ_THICK_WHEN_FOUND, OZ_THICK_ALWAYS, OZ_THICK_NEVER } OzThickSlices;

/* Orders are those of B-splines: 0 is nearest, 1 linear and 3 cubic. */
typedef struct {
  OzThickSlices thick_slices; /* whether the coarsest axis is treated apart */
  int order, thick_order;
} OzInterpolation;

typedef struct {
  int patch[3];
  int patient_axis[3];  /* 0 for left, 1 for posterior, 2 for superior */
  gboolean reversed[3]; /* whether it runs away from that */
  double spacing[3];    /* in millimetres; 0 keeps the scan's */
  double step;          /* between patches at most, as a share of one */
  guint mirror_axes;    /* a bit for each */
  int n_channels;
  OzChannelPlan channels[OZ_MAX_CHANNELS];
  OzInterpolation image, scores;
  /* With regions, a voxel takes the label of the last one whose score is positive. */
  int n_regions, region_labels[OZ_MAX_REGIONS];
} OzPlans;

/* Free with g_free(). */
OzPlans *oz_plans_from_json(JsonObject *json, GError **error);
