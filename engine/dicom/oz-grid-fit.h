/* The regular grid that holds a stack's places. */
#pragma once

#include "engine/dicom/oz-stack.h"

typedef struct {
  OzGrid grid;
  double (*voxel)[3]; /* where each place's first pixel lies on the grid */
  gboolean *blank;    /* for each of the grid's slices: too many are missing there to interpolate */
  gboolean resampled; /* whether the grid's slices are other than the places */
} OzGridFit;

/* Adds warnings on missing slices, uneven spacing and tilt. */
gboolean oz_grid_fit(OzGridFit *fit, const OzStack *stack, GPtrArray *warnings, GError **error);
void oz_grid_fit_clear(OzGridFit *fit);

/* The grid whose slices start at this depth along the stack's normal and are `step` apart along it.
 * It is sheared when the places' origins move sideways in a line, as with a tilted gantry. */
OzGrid oz_grid_fit_grid(const OzStack *stack, double start, double step, int n_slices);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzGridFit, oz_grid_fit_clear)
