#include "engine/mesh/oz-mesh-set.h"

#include <stdlib.h>

#define ALL_POINTS 200000
#define CINE_POINTS 1000000 /* for all frames, which a viewer keeps */
#define MOST_POINTS 80000   /* for one structure */
#define FEWEST_POINTS 6000

#define RUNS_SAMPLED 1000

/* How much of a structure's surface another must cover to be its host. A lesion can bulge out of
 * its organ, while a gallbladder lies half against the liver. */
#define HOST_SHARE 0.62
#define LESION_HOST_SHARE 0.1

static void entry_clear(gpointer data) {
  OzStructureMesh *entry = data;
  oz_region_unref(entry->region);
  oz_mesh_unref(entry->mesh);
}

/* The area that a region shares with each label. */
typedef struct {
  float *areas, total;
  GArray *labels; /* those with an area */
} Contacts;

static void add_contact(Contacts *contacts, guint16 label, float area) {
  if (label != 0 && contacts->areas[label] == 0)
    g_array_append_val(contacts->labels, label);
  contacts->areas[label] += label != 0 ? area : 0;
  contacts->total += area;
}

static void add_run_contacts(Contacts *contacts, const OzRegion *region, const OzRowRun *run,
                             const guint16 *labels) {
  const int *size = region->grid.size;
  const ptrdiff_t strides[3] = {1, size[0], (ptrdiff_t)size[0] * size[1]};
  const guint16 *first = labels + run->z * strides[2] + run->y * strides[1] + run->x;
  for (int axis = 0; axis < 3; axis++) {
    float area = (float)(1 / oz_grid_spacing(&region->grid, axis));
    for (int i = 0; i < run->length; i++) {
      const int voxel[3] = {run->x + i, run->y, run->z};
      guint16 before = voxel[axis] > 0 ? first[i - strides[axis]] : 0;
      guint16 after = voxel[axis] + 1 < size[axis] ? first[i + strides[axis]] : 0;
      if (before != region->label)
        add_contact(contacts, before, area);
      if (after != region->label)
        add_contact(contacts, after, area);
    }
  }
}

/* `areas` has a zero for each label, before and after. */
static guint16 find_host(const OzRegion *region, const OzMask *mask, int frame, float *areas) {
  g_autoptr(GArray) touched = g_array_new(FALSE, FALSE, sizeof(guint16));
  Contacts contacts = {areas, 0, touched};
  for (guint i = 0; i < region->runs->len; i += 1 + region->runs->len / RUNS_SAMPLED)
    add_run_contacts(&contacts, region, oz_region_run(region, i), mask->labels[frame]);

  const OzStructure *structure = oz_mask_find_structure(mask, region->label);
  gboolean is_lesion = structure != NULL && oz_structure_is_lesion(structure);
  double best = contacts.total * (is_lesion ? LESION_HOST_SHARE : HOST_SHARE);
  guint16 host = 0;
  for (guint i = 0; i < touched->len; i++) {
    guint16 label = g_array_index(touched, guint16, i);
    if (areas[label] > best) {
      best = areas[label];
      host = label;
    }
    areas[label] = 0;
  }
  return host;
}

static int compare_label(const void *label, const void *entry) {
  return *(const guint16 *)label - ((const OzStructureMesh *)entry)->region->label;
}

static OzMesh *find_unchanged(const GArray *previous, const OzRegion *region) {
  if (previous == NULL || previous->len == 0)
    return NULL;
  const OzStructureMesh *old = bsearch(&region->label, previous->data, previous->len,
                                       sizeof(OzStructureMesh), compare_label);
  return old != NULL && oz_region_equal(old->region, region) ? oz_mesh_ref(old->mesh) : NULL;
}

/* Runs grow with the surface, so sharing by runs gives cells of about one size. */
static guint share_points(const OzRegion *region, size_t all_runs, guint n_regions, int n_frames) {
  size_t all_points = CLAMP(CINE_POINTS / n_frames, ALL_POINTS / 12, ALL_POINTS);
  size_t fewest = CLAMP(all_points / n_regions, 6, FEWEST_POINTS);
  return CLAMP(all_points * region->runs->len / all_runs, fewest, MOST_POINTS);
}

GArray *oz_mesh_set_new(const OzMask *mask, int frame, const GArray *previous,
                        GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) regions =
      oz_regions_find(mask->labels[frame], &mask->grid, cancellable, error);
  if (regions == NULL)
    return NULL;
  size_t all_runs = 0;
  for (guint i = 0; i < regions->len; i++)
    all_runs += ((const OzRegion *)regions->pdata[i])->runs->len;

  g_autofree float *areas = g_new0(float, G_MAXUINT16 + 1);
  g_autoptr(GArray) meshes = g_array_new(FALSE, FALSE, sizeof(OzStructureMesh));
  g_array_set_clear_func(meshes, entry_clear);
  for (guint i = 0; i < regions->len; i++) {
    OzRegion *region = regions->pdata[i];
    OzStructureMesh entry = {oz_region_ref(region), find_unchanged(previous, region),
                             find_host(region, mask, frame, areas)};
    g_array_append_val(meshes, entry);
  }
#pragma omp parallel for schedule(dynamic)
  for (guint i = 0; i < regions->len; i++) {
    OzStructureMesh *entry = &g_array_index(meshes, OzStructureMesh, i);
    if (entry->mesh == NULL && !g_cancellable_is_cancelled(cancellable))
      entry->mesh = oz_mesh_new(entry->region,
                                share_points(entry->region, all_runs, regions->len, mask->n_frames),
                                OZ_FINISH_POLISHED);
  }
  return g_cancellable_set_error_if_cancelled(cancellable, error) ? NULL : g_steal_pointer(&meshes);
}
