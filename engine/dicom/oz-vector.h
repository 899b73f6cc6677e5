/* Vectors in patient space. */
#pragma once

#include <math.h>

#include "volume/oz-grid.h"

typedef struct {
  double x, y, z;
} OzVector;

/* DICOM's coordinates are LPS, and ours RAS. */
static inline OzVector oz_vector_from_lps(const double lps[3]) {
  return (OzVector){0 - lps[0], 0 - lps[1], lps[2]};
}

/* a + factor * b */
static inline OzVector oz_vector_add(OzVector a, double factor, OzVector b) {
  return (OzVector){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static inline OzVector oz_vector_scale(double factor, OzVector a) {
  return oz_vector_add((OzVector){0}, factor, a);
}

static inline double oz_vector_dot(OzVector a, OzVector b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline OzVector oz_vector_cross(OzVector a, OzVector b) {
  return (OzVector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double oz_vector_length(OzVector a) {
  return sqrt(oz_vector_dot(a, a));
}

static inline double oz_vector_distance(OzVector a, OzVector b) {
  return oz_vector_length(oz_vector_add(a, -1, b));
}

static inline OzVector oz_vector_unit(OzVector a) {
  return oz_vector_scale(1 / oz_vector_length(a), a);
}

/* Columns 0 to 2 of a grid's affine are its axes, and column 3 its origin. */
static inline OzVector oz_vector_of_grid(const OzGrid *grid, int column) {
  return (OzVector){grid->affine[0][column], grid->affine[1][column], grid->affine[2][column]};
}

static inline void oz_vector_into_grid(OzGrid *grid, int column, OzVector a) {
  grid->affine[0][column] = a.x;
  grid->affine[1][column] = a.y;
  grid->affine[2][column] = a.z;
}

/* From patient space to a grid's voxel coordinates. */
typedef struct {
  double map[3][4];
} OzLocator;

static inline OzLocator oz_locator_for(const OzGrid *grid) {
  const OzGrid patient = {.affine = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
  OzLocator locator;
  oz_grid_map(&patient, grid, locator.map);
  return locator;
}

static inline double oz_locate(const OzLocator *locator, int axis, OzVector point) {
  const double *row = locator->map[axis];
  return row[0] * point.x + row[1] * point.y + row[2] * point.z + row[3];
}
