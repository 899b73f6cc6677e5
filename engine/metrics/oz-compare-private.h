/* The steps of oz_compare(), in the order that it takes them. */
#pragma once

#include "metrics/oz-compare.h"

#define OZ_N_LABELS (G_MAXUINT16 + 1)

/* The truth's lattice, extended to cover the mask. Warns when the mask's voxels are not on it. */
gboolean oz_lattice_join(const OzMask *mask, const OzMask *truth, OzGrid *joint,
                         GPtrArray *warnings, GError **error);

/* How many voxels have one label in the mask and another in the truth. */
typedef struct {
  guint16 mask, truth;
  size_t count;
} OzOverlap;

/* Two label maps on one grid, and what a single pass over them finds. */
typedef struct {
  const OzGrid *grid;
  const guint16 *mask, *truth;
  GArray *overlaps; /* OzOverlap for each pair that occurs, except background with background */
  guint8 *row_used; /* for each row of the grid, whether either map has a label in it */
} OzLabelMaps;

/* Fills `overlaps` and `row_used`, which oz_overlap_clear() frees even after a failure. */
gboolean oz_overlap_count(OzLabelMaps *maps, GCancellable *cancellable, GError **error);
void oz_overlap_clear(OzLabelMaps *maps);

/* The overlaps of several frames as one list. */
GArray *oz_overlap_sum(const OzLabelMaps *frames, guint n_frames);

/* What a structure's name means, in a form that is equal for equal meanings, or NULL when it has
 * no name or one like "Segment 3". `known` tells whether that is anatomy that we recognise. */
char *oz_names_identify(const OzStructure *structure, gboolean *known);

/* A pairing holds, for each of the OZ_N_LABELS of the mask, the truth's label that it is scored
 * against, or this when it has none and its own number is taken. Free with g_free(). */
#define OZ_UNPAIRED (-1)

int *oz_pairing_from_mapping(const GArray *mapping);
int *oz_pairing_find(const OzMask *mask, const OzMask *truth, const GArray *overlaps,
                     GPtrArray *warnings, GArray **proposal, GError **error);

/* The centres of a structure's surface voxels, in millimetres along perpendicular axes. */
typedef struct {
  double (*points)[3];
  size_t count, capacity;
} OzSurface;

/* Adds each surface voxel of `labels` to surfaces[slots[label]]. Labels that share a slot are one
 * structure, and slot 0 is the background. FALSE when memory ran out. */
gboolean oz_surface_collect(const OzLabelMaps *maps, const guint16 *labels, const int *slots,
                            OzSurface *surfaces, GCancellable *cancellable);

/* Sets the score's distances and surface Dice from two surfaces that are not empty, and reorders
 * their points. Threads that are idle in the caller's parallel region join in. FALSE when memory
 * ran out; the score is meaningless after a cancellation. */
gboolean oz_distance_measure(OzSurface *a, OzSurface *b, OzScore *score, GCancellable *cancellable);
