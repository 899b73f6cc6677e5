/* The smooth surface of a region. It is closed, with two triangles at every edge, and each of its
 * components holds the volume of its voxels. It never changes, so threads share it. */
#pragma once

#include "engine/labels/oz-region.h"
#include "engine/mesh/oz-vec.h"

typedef struct {
  guint32 corners[3]; /* anticlockwise, seen from outside */
} OzTriangle;

typedef struct {
  guint n_points, n_triangles;
  OzVec *points;  /* in patient space */
  OzVec *normals; /* outward, of length 1 */
  OzTriangle *triangles;
} OzMesh;

typedef enum {
  OZ_FINISH_FAITHFUL, /* takes off the voxels' steps */
  OZ_FINISH_POLISHED, /* also the ripples from labelling slice by slice */
} OzFinish;

/* Voxels are pooled as far as needed to stay near `max_points`; volumes are then approximate. */
OzMesh *oz_mesh_new(const OzRegion *region, guint max_points, OzFinish finish);
OzMesh *oz_mesh_ref(OzMesh *mesh);
void oz_mesh_unref(OzMesh *mesh);

/* Outward, and twice as long as the triangle's area. */
static inline OzVec oz_triangle_normal(const OzTriangle *triangle, const OzVec *points) {
  OzVec first = points[triangle->corners[0]];
  return oz_cross(points[triangle->corners[1]] - first, points[triangle->corners[2]] - first);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzMesh, oz_mesh_unref)
