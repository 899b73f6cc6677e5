/* What a 3D picture shows: an array of OzShape. It never changes, so threads share it. */
#pragma once

#include "surface/oz-camera.h"
#include "surface/oz-surfaces.h"

typedef enum {
  OZ_FABRIC_SOLID,
  OZ_FABRIC_GLASS, /* a host, so that what lies inside it shows */
  OZ_FABRIC_GHOST, /* faint, while another structure is selected */
  OZ_N_FABRICS,
} OzFabric;

typedef struct {
  OzMesh *mesh;
  guint16 label;
  guint32 color; /* 0xRRGGBB */
  OzFabric fabric;
} OzShape;

/* `palette` holds 0xAARRGGBB for each label; one whose alpha is 0 is left out. `selected` is a
 * label or 0. */
GArray *oz_scene_new(const GArray *surfaces, const guint32 *palette, guint16 selected);

/* Aims the camera so that every shape is in sight from every side. FALSE for an empty scene. */
gboolean oz_scene_fit(const GArray *scene, OzCamera *camera);

/* The shape at a position in the picture, and the place on it, or NULL. What shows through a sheer
 * shape comes before that shape. */
const OzShape *oz_scene_pick(const GArray *scene, const OzCamera *camera, double x, double y,
                             OzVector *place);
