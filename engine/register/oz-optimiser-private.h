/* Improves and scores a transform at one level of two pyramids. Points are drawn in the smaller
 * scan, and a transform leads from there into the larger. */
#pragma once

#include "engine/register/oz-pyramid-private.h"
#include "engine/volume/oz-transform.h"

typedef struct {
  OzTransform transform;
  double overlap;     /* the share of the points that fall in the larger scan */
  double information; /* mutual, in nats, less what so few points would have by chance */
} OzPose;

typedef struct _OzOptimiser OzOptimiser;

/* The levels must outlive it. It never changes, so threads can share it. With several regions, the
 * scans' values can relate differently in each, as they do under an MR coil's shading or the glow
 * around a PET. That is more exact, but does not see as far. */
OzOptimiser *oz_optimiser_new(const OzPyramidLevel *smaller, const OzPyramidLevel *larger,
                              int n_points, int n_regions);
void oz_optimiser_free(OzOptimiser *self);

/* Climbs to the nearest maximum of the information, until a step moves the points by less than
 * `tolerance` voxels. With no `most_steps` it only scores the transform. */
OzPose oz_optimiser_improve(const OzOptimiser *self, const OzTransform *start, gboolean is_affine,
                            int most_steps, double tolerance);

/* How well the directions of the two scans' edges agree, from 0 for chance to 1. For each of the
 * patient's axes, chance is what a shift along it leaves. It is NaN where the overlap is too thin
 * to tell. */
void oz_optimiser_compare_edges(const OzOptimiser *self, const OzTransform *transform,
                                double agreements[3]);

/* The root mean square of the distance between where two transforms put the points. */
double oz_optimiser_distance(const OzOptimiser *self, const OzTransform *a, const OzTransform *b);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzOptimiser, oz_optimiser_free)
