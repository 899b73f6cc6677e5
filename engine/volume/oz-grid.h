/* A regular grid of voxels and its place in the patient. Voxel (i, j, k) is element
 * i + size[0] * (j + size[1] * k); patient space is RAS, in millimetres. */
#pragma once

#include <glib.h>
#include <stddef.h>

/* In voxels: far above the rounding of a header, far below anything visible. */
#define OZ_SAME_PLACE 0.01

typedef struct {
  int size[3];
  double affine[3][4]; /* voxel centre to patient space; never singular */
} OzGrid;

static inline size_t oz_grid_row_start(const OzGrid *grid, int j, int k) {
  return ((size_t)k * grid->size[1] + j) * grid->size[0];
}

static inline size_t oz_grid_index(const OzGrid *grid, const int voxel[3]) {
  return oz_grid_row_start(grid, voxel[1], voxel[2]) + voxel[0];
}

static inline void oz_grid_index_to_voxel(const OzGrid *grid, size_t index, int voxel[3]) {
  const size_t row = index / grid->size[0];
  voxel[0] = (int)(index % grid->size[0]);
  voxel[1] = (int)(row % grid->size[1]);
  voxel[2] = (int)(row / grid->size[1]);
}

static inline gboolean oz_grid_contains(const OzGrid *grid, const int voxel[3]) {
  for (int axis = 0; axis < 3; axis++)
    if (voxel[axis] < 0 || voxel[axis] >= grid->size[axis])
      return FALSE;
  return TRUE;
}

size_t oz_grid_count(const OzGrid *grid);
double oz_grid_spacing(const OzGrid *grid, int axis);
double oz_grid_voxel_ml(const OzGrid *grid);
void oz_grid_to_patient(const OzGrid *grid, const double voxel[3], double patient[3]);
double oz_grid_longest_side(const OzGrid *grid);

/* 1 for axes at right angles, 0 for axes in one plane. */
double oz_grid_squareness(const OzGrid *grid);

/* For what a file gave: whether it is finite and far from singular. */
gboolean oz_grid_is_usable(const OzGrid *grid);

/* Sets the third axis at right angles to the others, for a single slice that came without. */
void oz_grid_set_normal(OzGrid *grid, double thickness);

/* The same first slice, with the others straight behind it and as far apart as before. */
OzGrid oz_grid_untilted(const OzGrid *grid);

/* The affine map from voxel coordinates of `from` to those of `to`. */
void oz_grid_map(const OzGrid *from, const OzGrid *to, double map[3][4]);

/* Same size, with every voxel in the same place but for the rounding of a header. */
gboolean oz_grid_equal(const OzGrid *a, const OzGrid *b);

/* How far, in voxels, any voxel of `a` can be from that of `b` with the same indices. */
double oz_grid_drift(const OzGrid *a, const OzGrid *b);

/* Whether one is the other reordered, cropped or padded, so that no voxel changes on the way. */
gboolean oz_grid_shares_lattice(const OzGrid *a, const OzGrid *b);

/* The box around `from`, to its voxels' outer faces, in the voxel coordinates of `to`. */
void oz_grid_extent_in(const OzGrid *from, const OzGrid *to, double low[3], double high[3]);

/* A grid's voxels in patient order, without moving them: x runs along the grid axis nearest to the
 * patient's left, y posterior and z superior. So x is right and y is down on an axial view, and
 * the voxel is element origin + x * stride[0] + y * stride[1] + z * stride[2]. */
typedef struct {
  int size[3];
  double spacing[3];
  ptrdiff_t origin;
  ptrdiff_t stride[3];
  int grid_axis[3]; /* the grid axis under x, y and z; reversed where the stride is negative */
} OzAxes;

OzAxes oz_grid_patient_axes(const OzGrid *grid);
void oz_axes_to_voxel(const OzAxes *axes, const int position[3], int voxel[3]);

static inline ptrdiff_t oz_axes_index(const OzAxes *axes, int x, int y, int z) {
  return axes->origin + x * axes->stride[0] + y * axes->stride[1] + z * axes->stride[2];
}

/* NIfTI's two ways to place its voxels. */
typedef enum { OZ_FORM_EITHER, OZ_FORM_SFORM, OZ_FORM_QFORM } OzForm;

/* Where a file said its voxels lie, in NIfTI's terms and before any repair. A saved mask repeats
 * its image's, so that other programs see the pair aligned however they read such a header. */
typedef struct {
  int version;      /* NIfTI 1 or 2; 0 when there was no such file and the grid says everything */
  gboolean is_flat; /* it had two dimensions */
  int qform_code, sform_code, units;
  double pixdim[8];
  double quaternion[3], offset[3];
  double sform[3][4];
  OzForm form;        /* that gave the grid, where the two disagree about the orientation */
  gboolean is_chosen; /* the user has said that this form is right */
} OzSourceGeometry;
