/* Numbers on a lattice of any step that lies along a scan's patient axes (OzAxes). Places are in
 * millimetres along those axes from the voxel at their origin, so nothing here depends on the order
 * in which a file stores its voxels. */
#pragma once

#include <math.h>

#include "engine/labels/oz-row-runs.h"
#include "engine/volume/oz-scalar.h"

/* The places around some others. */
typedef struct {
  double low[3], high[3];
} OzExtent;

#define OZ_EXTENT_EMPTY                                                                            \
  ((OzExtent){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

void oz_extent_include(OzExtent *extent, const double place[3]);
void oz_extent_include_runs(OzExtent *extent, const GArray *runs, const OzAxes *axes);
void oz_extent_centre(const OzExtent *extent, double centre[3]);
/* Its longest side, which is negative if it is empty. */
double oz_extent_length(const OzExtent *extent);

typedef struct {
  int size[3];
  double first[3]; /* the place of its first value */
  double step;
  float *values; /* x runs fastest */
} OzField;

/* Both start as zeros. */
OzField *oz_field_new(const int size[3], const double centre[3], double step);
OzField *oz_field_new_like(const OzField *model);
void oz_field_free(OzField *field);

static inline size_t oz_field_count(const OzField *field) {
  return (size_t)field->size[0] * field->size[1] * field->size[2];
}

static inline float *oz_field_row(const OzField *field, int y, int z) {
  return field->values + ((size_t)z * field->size[1] + y) * field->size[0];
}

/* Makes the extent hold the places of the values above `threshold`. */
void oz_field_include_above(const OzField *field, float threshold, OzExtent *extent);

/* Those of its values along an axis, from `range[0]` to before `range[1]`, that lie in the scan. */
void oz_field_find_scan(const OzField *field, const OzAxes *axes, int axis, int range[2]);

/* These fill a field, and leave 0 beyond their source. Voxels that are no number count as
 * `missing`. From runs, each value is the share of its surroundings that they cover. */
void oz_field_sample_scan(OzField *field, const OzVoxels *voxels, const OzAxes *axes,
                          float missing);
void oz_field_sample_runs(OzField *field, const GArray *runs, const OzAxes *axes);
void oz_field_sample_field(OzField *field, const OzField *source);

/* Sets the values nearest to the runs' voxels to 1. */
void oz_field_mark_runs(OzField *field, const GArray *runs, const OzAxes *axes);

/* The tidy runs of the scan's voxels at whose centres the interpolated field is positive. */
GArray *oz_field_to_runs(const OzField *field, const OzAxes *axes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzField, oz_field_free)
