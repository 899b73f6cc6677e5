/* Averaging each point with its neighbours takes off steps, but also shrinks whatever is round. So
 * after each round the loss is spread over the neighbourhood and given back along the normals:
 * steps, whose gains and losses cancel, stay gone, while a thin vessel regains its width. */
#include "engine/mesh/oz-mesh-private.h"

#define PASSES 4
#define VOLUME_STEPS 6

/* Point i has the neighbours from starts[i] to starts[i + 1], one for each of its triangles. */
typedef struct {
  guint n_points;
  guint32 *starts, *neighbours;
  OzVec *spare;
} Web;

static void web_clear(Web *web) {
  g_free(web->starts);
  g_free(web->neighbours);
  g_free(web->spare);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Web, web_clear)

static Web web_new(const OzMesh *mesh) {
  Web web = {mesh->n_points, g_new0(guint32, mesh->n_points + 1),
             g_new0(guint32, (size_t)3 * mesh->n_triangles), g_new0(OzVec, mesh->n_points)};
  for (guint i = 0; i < mesh->n_triangles; i++)
    for (int corner = 0; corner < 3; corner++)
      web.starts[mesh->triangles[i].corners[corner]]++;
  for (guint i = 0; i < mesh->n_points; i++)
    web.starts[i + 1] += web.starts[i];
  for (guint i = 0; i < mesh->n_triangles; i++) {
    const guint32 *corners = mesh->triangles[i].corners;
    for (int corner = 0; corner < 3; corner++)
      web.neighbours[--web.starts[corners[corner]]] = corners[(corner + 1) % 3];
  }
  return web;
}

static void average(const Web *web, const OzVec *restrict from, OzVec *restrict to) {
  for (guint i = 0; i < web->n_points; i++) {
    OzVec sum = 2 * from[i];
    for (guint32 link = web->starts[i]; link < web->starts[i + 1]; link++)
      sum += from[web->neighbours[link]];
    to[i] = sum / (float)(2 + web->starts[i + 1] - web->starts[i]);
  }
}

static void diffuse(const Web *web, OzVec *values) {
  for (int pass = 0; pass < PASSES; pass += 2) {
    average(web, values, web->spare);
    average(web, web->spare, values);
  }
}

/* Each comes out as long as six times the area that belongs to its point. */
static void sum_normals(OzMesh *mesh) {
  memset(mesh->normals, 0, mesh->n_points * sizeof *mesh->normals);
  for (guint i = 0; i < mesh->n_triangles; i++) {
    OzVec normal = oz_triangle_normal(&mesh->triangles[i], mesh->points);
    for (int corner = 0; corner < 3; corner++)
      mesh->normals[mesh->triangles[i].corners[corner]] += normal;
  }
}

static void normalise(OzMesh *mesh) {
  for (guint i = 0; i < mesh->n_points; i++)
    mesh->normals[i] = oz_unit(mesh->normals[i]);
}

static void smooth_round(OzMesh *mesh, const Web *web, const OzVec *start, float reach,
                         OzVec *losses) {
  sum_normals(mesh);
  normalise(mesh);
  memcpy(losses, mesh->points, mesh->n_points * sizeof *losses);
  diffuse(web, mesh->points);
  for (guint i = 0; i < mesh->n_points; i++)
    losses[i] = (OzVec){oz_dot(losses[i] - mesh->points[i], mesh->normals[i])};
  diffuse(web, losses);
  for (guint i = 0; i < mesh->n_points; i++) {
    OzVec moved = mesh->points[i] + losses[i][0] * mesh->normals[i] - start[i];
    float distance = oz_length(moved);
    mesh->points[i] = start[i] + (distance > reach ? moved * (reach / distance) : moved);
  }
}

/* One closed component of the surface. That round a cavity has a negative volume. */
typedef struct {
  OzVec anchor; /* one of its points, from which the sums lose less to rounding */
  double wanted, volume, area;
  float offset;
} Component;

static GArray *find_components(const OzMesh *mesh, const Web *web, guint32 *component_of) {
  GArray *components = g_array_new(FALSE, FALSE, sizeof(Component));
  g_autofree guint32 *waiting = g_new(guint32, mesh->n_points);
  memset(component_of, 0xff, mesh->n_points * sizeof *component_of);
  for (guint first = 0; first < mesh->n_points; first++) {
    if (component_of[first] != G_MAXUINT32)
      continue;
    component_of[first] = components->len;
    waiting[0] = first;
    for (guint n_waiting = 1; n_waiting > 0;) {
      guint32 point = waiting[--n_waiting];
      for (guint32 link = web->starts[point]; link < web->starts[point + 1]; link++) {
        if (component_of[web->neighbours[link]] == G_MAXUINT32) {
          component_of[web->neighbours[link]] = components->len;
          waiting[n_waiting++] = web->neighbours[link];
        }
      }
    }
    Component component = {.anchor = mesh->points[first]};
    g_array_append_val(components, component);
  }
  return components;
}

static float next_offset(const Component *component) {
  /* A speck can be far too small, and the first step would then overshoot. */
  double limit = 0.2 * cbrt(fabs(component->wanted));
  double offset = (component->wanted - component->volume) / MAX(component->area, 1e-12);
  return (float)CLAMP(offset, -limit, limit);
}

/* Newton's method on each component's offset along its normals. */
static void restore_volumes(OzMesh *mesh, const Web *web, const float *shares) {
  g_autofree guint32 *component_of = g_new(guint32, mesh->n_points);
  g_autoptr(GArray) found = find_components(mesh, web, component_of);
  Component *components = (Component *)found->data;
  for (guint i = 0; i < mesh->n_points; i++)
    components[component_of[i]].wanted += shares[i];

  for (int step = 0; step < VOLUME_STEPS; step++) {
    sum_normals(mesh);
    for (guint i = 0; i < found->len; i++)
      components[i].volume = components[i].area = 0;
    for (guint i = 0; i < mesh->n_points; i++) {
      Component *component = &components[component_of[i]];
      component->volume += oz_dot(mesh->points[i] - component->anchor, mesh->normals[i]) / 18;
      component->area += oz_length(mesh->normals[i]) / 6;
    }
    normalise(mesh);
    for (guint i = 0; i < found->len; i++)
      components[i].offset = next_offset(&components[i]);
    for (guint i = 0; i < mesh->n_points; i++)
      mesh->points[i] += components[component_of[i]].offset * mesh->normals[i];
  }
}

void oz_mesh_smooth(OzMesh *mesh, int rounds, float reach, const float *shares) {
  g_auto(Web) web = web_new(mesh);
  g_autofree OzVec *start = g_memdup2(mesh->points, mesh->n_points * sizeof *start);
  g_autofree OzVec *losses = g_new0(OzVec, mesh->n_points);
  mesh->normals = g_new0(OzVec, mesh->n_points);
  for (int round = 0; round < rounds; round++)
    smooth_round(mesh, &web, start, reach, losses);
  restore_volumes(mesh, &web, shares);
  sum_normals(mesh);
  diffuse(&web, mesh->normals);
  normalise(mesh);
}
