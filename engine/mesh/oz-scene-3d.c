#include "engine/mesh/oz-scene-3d.h"

#define MARGIN 1.03F

/* In millimetres: a first dab of the brush should not fill the picture. */
#define MIN_RADIUS 20.0F

static void actor_clear(gpointer data) {
  OzActor *actor = data;
  oz_region_unref(actor->region);
  oz_mesh_unref(actor->mesh);
}

GArray *oz_scene_3d_new(const GArray *meshes, const guint32 *palette, guint16 selected) {
  const OzStructureMesh *all = (const OzStructureMesh *)meshes->data;
  g_autofree guint8 *is_host = g_new0(guint8, G_MAXUINT16 + 1);
  gboolean shows_selected = FALSE;
  for (guint i = 0; i < meshes->len; i++) {
    if (palette[all[i].region->label] >> 24 != 0) {
      is_host[all[i].host] = TRUE;
      shows_selected |= all[i].region->label == selected;
    }
  }

  GArray *scene = g_array_new(FALSE, FALSE, sizeof(OzActor));
  g_array_set_clear_func(scene, actor_clear);
  for (guint i = 0; i < meshes->len; i++) {
    guint16 label = all[i].region->label;
    if (palette[label] >> 24 == 0)
      continue;
    OzActor actor = {oz_region_ref(all[i].region), oz_mesh_ref(all[i].mesh), label,
                     palette[label] & 0xffffff,
                     is_host[label] ? OZ_MATERIAL_GLASS : OZ_MATERIAL_SOLID};
    if (shows_selected && label != selected && all[i].host != selected)
      actor.material = OZ_MATERIAL_GHOST;
    g_array_append_val(scene, actor);
  }
  return scene;
}

static OzVec find_middle(const GArray *scene) {
  OzVec low = g_array_index(scene, OzActor, 0).mesh->points[0], high = low;
  for (guint i = 0; i < scene->len; i++) {
    const OzMesh *mesh = g_array_index(scene, OzActor, i).mesh;
    for (guint point = 0; point < mesh->n_points; point++) {
      for (int axis = 0; axis < 3; axis++) {
        low[axis] = MIN(low[axis], mesh->points[point][axis]);
        high[axis] = MAX(high[axis], mesh->points[point][axis]);
      }
    }
  }
  return (low + high) / 2;
}

gboolean oz_scene_3d_fit(const GArray *scene, OzCamera *camera) {
  if (scene->len == 0)
    return FALSE;
  camera->centre = find_middle(scene);
  camera->zoom = 1;
  camera->radius = MIN_RADIUS;
  for (guint i = 0; i < scene->len; i++) {
    const OzMesh *mesh = g_array_index(scene, OzActor, i).mesh;
    for (guint point = 0; point < mesh->n_points; point++) {
      float radius = MARGIN * oz_length(mesh->points[point] - camera->centre);
      camera->radius = MAX(camera->radius, radius);
    }
  }
  return TRUE;
}

/* The nearness of the mesh at a position, or -INFINITY. Sets `*place` when there is one. */
static float pick_mesh(const OzMesh *mesh, const OzProjection *projection, OzVec position,
                       OzVec *place) {
  g_autofree OzVec *seen = g_new0(OzVec, mesh->n_points);
  for (guint i = 0; i < mesh->n_points; i++)
    seen[i] = oz_projection_place(projection, mesh->points[i]) - position;
  float nearest = -INFINITY;
  for (guint i = 0; i < mesh->n_triangles; i++) {
    const guint32 *corners = mesh->triangles[i].corners;
    OzVec a = seen[corners[0]], b = seen[corners[1]], c = seen[corners[2]];
    OzVec weights = {c[0] * b[1] - c[1] * b[0], a[0] * c[1] - a[1] * c[0],
                     b[0] * a[1] - b[1] * a[0]};
    float sum = weights[0] + weights[1] + weights[2];
    if (weights[0] < 0 || weights[1] < 0 || weights[2] < 0 || sum == 0)
      continue;
    weights /= sum;
    float nearness = oz_dot(weights, (OzVec){a[2], b[2], c[2]});
    if (nearness > nearest) {
      nearest = nearness;
      *place = weights[0] * mesh->points[corners[0]] + weights[1] * mesh->points[corners[1]] +
               weights[2] * mesh->points[corners[2]];
    }
  }
  return nearest;
}

const OzActor *oz_scene_3d_pick(const GArray *scene, const OzCamera *camera, double x, double y,
                                OzVec *place) {
  OzProjection projection = oz_camera_get_projection(camera);
  const OzActor *picked = NULL;
  float nearest = -INFINITY;
  for (guint i = 0; i < scene->len; i++) {
    const OzActor *actor = &g_array_index(scene, OzActor, i);
    OzVec hit = {0};
    float nearness = pick_mesh(actor->mesh, &projection, (OzVec){(float)x, (float)y}, &hit);
    if (isinf(nearness))
      continue;
    if (picked == NULL || actor->material < picked->material ||
        (actor->material == picked->material && nearness > nearest)) {
      picked = actor;
      nearest = nearness;
      *place = hit;
    }
  }
  return picked;
}
