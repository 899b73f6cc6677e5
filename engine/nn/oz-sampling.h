/* How a scan maps to a network's planes and back: all that a back end needs to resample it.
 * Slices, rows and columns are those of `axes`. */
#pragma once

#include "engine/volume/oz-grid.h"
#include "engine/volume/oz-scalar.h"

/* Output i is the sum over t of weights[i * taps + t] times input first[i] + t, which exists. */
typedef struct {
  int count, taps;
  int *first;
  float *weights;
} OzFilter;

typedef struct {
  OzVoxels voxels;
  OzAxes axes;

  /* To the network. Values are clipped to the window, which becomes 0..1; NaN becomes 0. */
  float window[2];
  OzFilter columns, rows;
  OzFilter neighbours;      /* from slices to channel c of plane p, at p * channels + c */
  int n_planes, plane_step; /* plane p lies on slice p * plane_step */

  /* And back: for each column and row of the scan, its place among the scores' columns and rows,
   * rising, or a negative number where the network does not see it. */
  float *score_x, *score_y;
  guint16 *class_labels;
} OzSampling;
