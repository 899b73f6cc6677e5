#include "surface/oz-scene.h"

#define MARGIN 1.03F

/* In millimetres: a first dab of the brush should not fill the picture. */
#define MIN_RADIUS 20.0F

static void shape_clear(gpointer data) {
  oz_mesh_unref(((OzShape *)data)->mesh);
}

GArray *oz_scene_new(const GArray *surfaces, const guint32 *palette, guint16 selected) {
  const OzSurface *all = (const OzSurface *)surfaces->data;
  g_autofree guint8 *is_host = g_new0(guint8, G_MAXUINT16 + 1);
  gboolean shows_selected = FALSE;
  for (guint i = 0; i < surfaces->len; i++) {
    if (palette[all[i].region->label] >> 24 != 0) {
      is_host[all[i].host] = TRUE;
      shows_selected |= all[i].region->label == selected;
    }
  }

  GArray *scene = g_array_new(FALSE, FALSE, sizeof(OzShape));
  g_array_set_clear_func(scene, shape_clear);
  for (guint i = 0; i < surfaces->len; i++) {
    guint16 label = all[i].region->label;
    if (palette[label] >> 24 == 0)
      continue;
    OzShape shape = {oz_mesh_ref(all[i].mesh), label, palette[label] & 0xffffff,
                     is_host[label] ? OZ_FABRIC_GLASS : OZ_FABRIC_SOLID};
    if (shows_selected && label != selected && all[i].host != selected)
      shape.fabric = OZ_FABRIC_GHOST;
    g_array_append_val(scene, shape);
  }
  return scene;
}

static OzVector find_middle(const GArray *scene) {
  OzVector low = g_array_index(scene, OzShape, 0).mesh->points[0], high = low;
  for (guint i = 0; i < scene->len; i++) {
    const OzMesh *mesh = g_array_index(scene, OzShape, i).mesh;
    for (guint point = 0; point < mesh->n_points; point++) {
      for (int axis = 0; axis < 3; axis++) {
        low[axis] = MIN(low[axis], mesh->points[point][axis]);
        high[axis] = MAX(high[axis], mesh->points[point][axis]);
      }
    }
  }
  return (low + high) / 2;
}

gboolean oz_scene_fit(const GArray *scene, OzCamera *camera) {
  if (scene->len == 0)
    return FALSE;
  camera->centre = find_middle(scene);
  camera->zoom = 1;
  camera->radius = MIN_RADIUS;
  for (guint i = 0; i < scene->len; i++) {
    const OzMesh *mesh = g_array_index(scene, OzShape, i).mesh;
    for (guint point = 0; point < mesh->n_points; point++) {
      float radius = MARGIN * oz_length(mesh->points[point] - camera->centre);
      camera->radius = MAX(camera->radius, radius);
    }
  }
  return TRUE;
}

/* The nearness of the mesh at a position, or -INFINITY. Sets `*place` when there is one. */
static float pick_mesh(const OzMesh *mesh, const OzProjection *projection, OzVector position,
                       OzVector *place) {
  g_autofree OzVector *seen = g_new0(OzVector, mesh->n_points);
  for (guint i = 0; i < mesh->n_points; i++)
    seen[i] = oz_projection_place(projection, mesh->points[i]) - position;
  float nearest = -INFINITY;
  for (guint i = 0; i < mesh->n_triangles; i++) {
    const guint32 *corners = mesh->triangles[i].corners;
    OzVector a = seen[corners[0]], b = seen[corners[1]], c = seen[corners[2]];
    OzVector weights = {c[0] * b[1] - c[1] * b[0], a[0] * c[1] - a[1] * c[0],
                        b[0] * a[1] - b[1] * a[0]};
    float sum = weights[0] + weights[1] + weights[2];
    if (weights[0] < 0 || weights[1] < 0 || weights[2] < 0 || sum == 0)
      continue;
    weights /= sum;
    float nearness = oz_dot(weights, (OzVector){a[2], b[2], c[2]});
    if (nearness > nearest) {
      nearest = nearness;
      *place = weights[0] * mesh->points[corners[0]] + weights[1] * mesh->points[corners[1]] +
               weights[2] * mesh->points[corners[2]];
    }
  }
  return nearest;
}

const OzShape *oz_scene_pick(const GArray *scene, const OzCamera *camera, double x, double y,
                             OzVector *place) {
  OzProjection projection = oz_camera_get_projection(camera);
  const OzShape *picked = NULL;
  float nearest = -INFINITY;
  for (guint i = 0; i < scene->len; i++) {
    const OzShape *shape = &g_array_index(scene, OzShape, i);
    OzVector hit = {0};
    float nearness = pick_mesh(shape->mesh, &projection, (OzVector){(float)x, (float)y}, &hit);
    if (isinf(nearness))
      continue;
    if (picked == NULL || shape->fabric < picked->fabric ||
        (shape->fabric == picked->fabric && nearness > nearest)) {
      picked = shape;
      nearest = nearness;
      *place = hit;
    }
  }
  return picked;
}
