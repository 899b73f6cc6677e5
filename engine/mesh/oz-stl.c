#include "engine/mesh/oz-stl.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/mesh/oz-mesh.h"
#include "engine/os/oz-atomic-file.h"

/* For one structure: 200 MB of file. A liver in voxels of 0.5 mm takes half of that. */
#define MAX_POINTS 2000000

#define FACET_BYTES 50
#define FACETS_AT_ONCE 8192

static guint8 *put_vector(guint8 *bytes, OzVec ras) {
  const float lps[3] = {-ras[0], -ras[1], ras[2]};
  guint32 words[3];
  memcpy(words, lps, sizeof words);
  for (int i = 0; i < 3; i++)
    words[i] = GUINT32_TO_LE(words[i]);
  memcpy(bytes, words, sizeof words);
  return bytes + sizeof words;
}

static gboolean write_mesh(OzAtomicFile *file, const OzMesh *mesh, GError **error) {
  g_autofree guint8 *facets = g_malloc0_n(FACETS_AT_ONCE, FACET_BYTES);
  for (guint first = 0; first < mesh->n_triangles; first += FACETS_AT_ONCE) {
    size_t count = MIN(FACETS_AT_ONCE, mesh->n_triangles - first);
    for (size_t i = 0; i < count; i++) {
      const OzTriangle *triangle = &mesh->triangles[first + i];
      guint8 *bytes =
          put_vector(facets + i * FACET_BYTES, oz_unit(oz_triangle_normal(triangle, mesh->points)));
      for (int corner = 0; corner < 3; corner++)
        bytes = put_vector(bytes, mesh->points[triangle->corners[corner]]);
    }
    if (!oz_atomic_file_write(file, facets, count * FACET_BYTES, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean write_meshes(const GPtrArray *meshes, const char *path, GCancellable *cancellable,
                             GError **error) {
  struct {
    char text[80];
    guint32 n_triangles;
  } header = {.text = "Organza surface in millimetres. SPACE=LPS"};
  for (guint i = 0; i < meshes->len; i++)
    header.n_triangles += ((const OzMesh *)meshes->pdata[i])->n_triangles;
  header.n_triangles = GUINT32_TO_LE(header.n_triangles);

  g_autoptr(OzAtomicFile) file = oz_atomic_file_new(path, cancellable, error);
  if (file == NULL || !oz_atomic_file_write(file, &header, sizeof header, error))
    return FALSE;
  for (guint i = 0; i < meshes->len; i++)
    if (!write_mesh(file, meshes->pdata[i], error))
      return FALSE;
  return oz_atomic_file_commit(file, error);
}

gboolean oz_stl_save(const OzMask *mask, int frame, guint16 label, const char *path,
                     GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) regions =
      oz_regions_find(mask->labels[frame], &mask->grid, cancellable, error);
  if (regions == NULL)
    return FALSE;
  for (guint i = regions->len; i-- > 0;)
    if (label != 0 && ((const OzRegion *)regions->pdata[i])->label != label)
      g_ptr_array_remove_index(regions, i);
  g_autoptr(GPtrArray) meshes = g_ptr_array_new_with_free_func((GDestroyNotify)oz_mesh_unref);
  g_ptr_array_set_size(meshes, (int)regions->len);
#pragma omp parallel for schedule(dynamic)
  for (guint i = 0; i < regions->len; i++)
    if (!g_cancellable_is_cancelled(cancellable))
      meshes->pdata[i] = oz_mesh_new(regions->pdata[i], MAX_POINTS, OZ_FINISH_FAITHFUL);
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;
  if (meshes->len > 0)
    return write_meshes(meshes, path, cancellable, error);
  if (label == 0)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("No voxel is labelled, so there is no surface."));
  return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("No voxel has label %d, so it has no surface."),
                 label);
}
