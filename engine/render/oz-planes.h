/* How the planes of the three panes lie in the patient.
 *
 * A plane is given by its normal alone. It is always shown as the nearest anatomical plane is read,
 * so no rotation turns the picture over or puts the patient's right where the left is expected. */
#pragma once

#include "engine/render/oz-view.h"

typedef enum {
  OZ_PLANES_GRID,    /* the scan's own */
  OZ_PLANES_PATIENT, /* true axial, coronal and sagittal */
  OZ_PLANES_HEART,   /* the short axis and two long axes */
  OZ_PLANES_ROTATED, /* by hand */
} OzPlanesKind;

/* A plain value. Each array has an element for each pane. */
typedef struct {
  OzPlanesKind kind;
  OzVec3 normals[OZ_N_PLANES];  /* unit vectors, whose sign does not matter */
  gboolean is_own[OZ_N_PLANES]; /* the pane shows the grid's own slices, without reslicing */
  OzViewName names[OZ_N_PLANES];
} OzPlanes;

OzPlanes oz_planes_of_grid(const OzImage *image);
OzPlanes oz_planes_of_patient(const OzImage *image);

/* Rotates the other two about one pane's normal, clockwise as seen in that pane. They end at right
 * angles to it and to each other. */
OzPlanes oz_planes_rotate(const OzPlanes *planes, const OzView *view, double radians);

/* Whether none is resliced. */
gboolean oz_planes_are_own(const OzPlanes *planes);

/* For planes that come from a file: whether views can be made of them. */
gboolean oz_planes_are_usable(const OzPlanes *planes);

/* A pane's view, fitted, on the slice through a point. */
OzView oz_planes_make_view(const OzPlanes *planes, const OzImage *image, OzPlane plane,
                           OzVec3 point, int width, int height);
