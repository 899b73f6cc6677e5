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

/* Axis 0 is x, 1 is y and 2 is z. */
static inline double oz_vec3_get(OzVec3 a, int axis) {
  return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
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

/* The point at a grid's voxel coordinates. */
static inline OzVec3 oz_vec3_of_coordinates(const OzGrid *grid, const double coordinates[3]) {
  double mm[3];
  oz_grid_to_patient(grid, coordinates, mm);
  return (OzVec3){mm[0], mm[1], mm[2]};
}

static inline OzVec3 oz_vec3_of_voxel(const OzGrid *grid, const int voxel[3]) {
  return oz_vec3_of_coordinates(grid, (double[]){voxel[0], voxel[1], voxel[2]});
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

/* The grid's voxel that holds a point, or the nearest along each axis for a point beside it. */
static inline void oz_vec3_find_voxel(const OzGrid *grid, OzVec3 point, int voxel[3]) {
  const OzLocator locator = oz_locator_for(grid);
  for (int axis = 0; axis < 3; axis++)
    voxel[axis] =
        (int)lround(fmin(fmax(oz_locate(&locator, axis, point), 0), grid->size[axis] - 1));
}
