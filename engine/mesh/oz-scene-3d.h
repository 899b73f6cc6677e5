/* What a 3D picture shows: an array of OzActor. It never changes, so threads share it. */
#pragma once

#include "engine/mesh/oz-camera.h"
#include "engine/mesh/oz-mesh-set.h"

typedef enum {
  OZ_MATERIAL_SOLID,
  OZ_MATERIAL_GLASS, /* a host, so that what lies inside it shows */
  OZ_MATERIAL_GHOST, /* faint, while another structure is selected */
  OZ_N_MATERIALS,
} OzMaterial;

typedef struct {
  OzRegion *region;
  OzMesh *mesh;
  guint16 label;
  guint32 color; /* 0xRRGGBB */
  OzMaterial material;
} OzActor;

/* `palette` holds 0xAARRGGBB for each label; one whose alpha is 0 is left out. `selected` is a
 * label or 0. */
GArray *oz_scene_3d_new(const GArray *meshes, const guint32 *palette, guint16 selected);

/* Aims the camera so that every actor is in sight from every side. FALSE for an empty scene. */
gboolean oz_scene_3d_fit(const GArray *scene, OzCamera *camera);

/* The actor at a position in the picture, and the place on it, or NULL. What shows through a
 * translucent actor comes before that actor. */
const OzActor *oz_scene_3d_pick(const GArray *scene, const OzCamera *camera, double x, double y,
                                OzVec *place);
