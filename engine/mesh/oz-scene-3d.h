/* What a 3D picture shows: an array of OzActor. It never changes, so threads share it. */
#pragma once

#include "engine/mesh/oz-camera.h"
#include "engine/mesh/oz-mesh-set.h"

typedef enum {
  OZ_MATERIAL_SOLID,
  OZ_MATERIAL_GLASS, /* a host, so that what lies inside it shows */
  OZ_MATERIAL_GHOST, /* faint, while another structure is selected */
  OZ_N_FABRICS,
} OzMaterial;

typedef struct {
  OzRegion *region;
  OzMesh *mesh;
  guint16 label;
  guint32 color; /* 0xRRGGBB */
  OzMaterial fabric;
} OzActor;

/* `palette` holds 0xAARRGGBB for each label; one whose alpha is 0 is left out. `selected` is a
 * label or 0. */
GArray *oz_scene_3d_new(const GArray *shells, const guint32 *palette, guint16 selected);

/* Aims the camera so that every body is in sight from every side. FALSE for an empty stage. */
gboolean oz_scene_3d_fit(const GArray *stage, OzCamera *camera);

/* The body at a position in the picture, and the place on it, or NULL. What shows through a sheer
 * body comes before that body. */
const OzActor *oz_scene_3d_pick(const GArray *stage, const OzCamera *camera, double x, double y,
                                OzVec *place);
