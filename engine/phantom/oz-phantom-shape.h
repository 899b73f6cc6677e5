/* The shapes that the phantom is described in. Lengths are millimetres and angles degrees; x runs
 * to the patient's left, y to the back and z to the head. */
#pragma once

#include <glib.h>

typedef enum {
  OZ_PHANTOM_SHAPE_END,    /* closes a list */
  OZ_PHANTOM_SHAPE_BLOB,   /* an ellipsoid */
  OZ_PHANTOM_SHAPE_COLUMN, /* an elliptical cylinder along z */
  OZ_PHANTOM_SHAPE_TUBE,   /* a smooth curve through knots */
} OzPhantomShapeKind;

typedef struct {
  float at[3];
  float radius; /* 0 closes a list */
} OzKnot;

typedef struct {
  OzPhantomShapeKind kind;
  gboolean paired; /* also mirrored in x = 0 */

  /* Blobs and columns. */
  float centre[3], radii[3];
  float tilt;   /* leans the top to the left */
  float turn;   /* then swings the left end to the back */
  float blend;  /* width of the fillet with the shapes before it */
  gboolean cut; /* takes away from those shapes */

  /* Tubes. */
  const OzKnot *knots;
  float taller; /* how much higher than wide the cross-section is; 1 doubles it */
  float pinch;  /* the share of the radius lost at regular folds, as in bowel */
  int branches; /* generations of random side branches */
} OzPhantomShape;

/* Puts shapes in the body: scaled, tilted and turned, mirrored in x if asked, then moved. */
typedef struct {
  float scale; /* 0 closes a list */
  float origin[3];
  float tilt, turn;
  gboolean mirrored;
} OzPlacement;
