/* How a scan maps to a network's patches and back: all that a back end needs to resample, blend and
 * label it by itself. Axes are the network's: depth, rows, columns. */
#pragma once

#include "engine/nn/oz-sampling.h"

/* A value that is not finite counts as 0. It is then clipped to `low` and `high`, less `offset`,
 * over `divisor`. With `holes`, a 0 stays 0 wherever its byte there is not set. */
typedef struct {
  OzVoxels voxels;
  const guint8 *holes;
  float low, high, offset, divisor;
} OzPatchChannel;

typedef struct {
  size_t n_voxels; /* of each channel, and of the labels */
  OzAxes axes;     /* the part of them that the network sees */
  int n_channels;
  const OzPatchChannel *channels;

  /* To the network. The filters of `order[1]` and `order[2]` work within the slices across
   * `order[0]`. Results are clipped to the range of their slice if it is thick, else of all. */
  OzFilter filters[3];
  int order[3];
  gboolean is_thick;

  /* The patches along each axis, with weights as [patch][place in it]. */
  int n_windows[3];
  const int *starts[3];
  const float *weights[3];
  int sweep; /* the axis along which they come in order */
  int n_graphs, n_mirrors;

  /* From the mean of the graphs' features to scores. */
  int classes, padded_classes;
  const float *classifier; /* [graph][feature][padded class] */
  const float *bias;

  /* And back, by filters of one or two taps. A voxel takes the label of the first best class, or
   * with regions, of the last positive one. */
  OzFilter back[3];
  gboolean has_regions;
  const guint16 *class_labels;
  guint16 *labels; /* all background */
} OzPatchScan;

/* One patch of a scan, through one graph. */
typedef struct {
  int window[3];
  int graph;
  guint mirror; /* a bit for each axis along which it is reversed */
  /* Instead of running it, take every voxel of all its mirror images to have the mean features of
   * the patch that was last judged for this graph. */
  gboolean is_uniform;
} OzPatchPlace;

/* The two voxels around a place, and their shares. */
typedef struct {
  int at[2];
  double share[2];
} OzVoxelPair;

/* Linear resampling in double precision, as SciPy sums it. Here axis 0 runs fastest in `values`. A
 * value that is not finite counts as 0. */
typedef struct {
  OzVoxels voxels;
  size_t n_voxels;
  OzAxes axes;
  int size[3];
  const OzVoxelPair *pairs[3];
  gboolean cuts_before, cuts_after; /* to whole numbers */
  float *values;
} OzZooming;
