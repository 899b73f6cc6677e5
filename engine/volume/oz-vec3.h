/* Vectors in patient space. */
#pragma once

#include <math.h>

#include "engine/volume/oz-grid.h"

typedef struct {
  double x, y, z;
} OzVec3;

/* DICOM's coordinates are LPS, and ours RAS. */
static inline OzVec3 oz_vec3_from_lps(const double lps[3]) {
  return (OzVec3){0 - lps[0], 0 - lps[1], lps[2]};
}

/* a + factor * b */
static inline OzVec3 oz_vec3_add(OzVec3 a, double factor, OzVec3 b) {
  return (OzVec3){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static inline OzVec3 oz_vec3_scale(double factor, OzVec3 a) {
  return oz_vec3_add((OzVec3){0}, factor, a);
}

static inline double oz_vec3_dot(OzVec3 a, OzVec3 b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline OzVec3 oz_vec3_cross(OzVec3 a, OzVec3 b) {
  return (OzVec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double oz_vec3_length(OzVec3 a) {
  return sqrt(oz_vec3_dot(a, a));
}

static inline double oz_vec3_distance(OzVec3 a, OzVec3 b) {
  return oz_vec3_length(oz_vec3_add(a, -1, b));
}

static inline OzVec3 oz_vec3_unit(OzVec3 a) {
  return oz_vec3_scale(1 / oz_vec3_length(a), a);
}

/* Columns 0 to 2 of a grid's affine are its axes, and column 3 its origin. */
static inline OzVec3 oz_vec3_of_grid(const OzGrid *grid, int column) {
  return (OzVec3){grid->affine[0][column], grid->affine[1][column], grid->affine[2][column]};
}

static inline void oz_vec3_into_grid(OzGrid *grid, int column, OzVec3 a) {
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

static inline double oz_locate(const OzLocator *locator, int axis, OzVec3 point) {
  const double *row = locator->map[axis];
  return row[0] * point.x + row[1] * point.y + row[2] * point.z + row[3];
}
