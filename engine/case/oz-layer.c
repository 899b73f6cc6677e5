#include "case/oz-layer.h"

#include <glib/gi18n-lib.h>

#include "base/oz-error.h"
#include "volume/oz-resample.h"

static void add_warning(OzLayer *layer, const char *sentence) {
  g_ptr_array_add(layer->warnings, g_strdup(sentence));
}

static gboolean check_overlap(OzLayer *layer, GError **error) {
  guint present = 0, in_image = 0;
  for (guint frame = 0; frame < layer->extents->len; frame++) {
    const GArray *extents = layer->extents->pdata[frame];
    present += extents->len;
    for (guint i = 0; i < extents->len; i++)
      in_image += g_array_index(extents, OzExtent, i).in_image;
  }
  if (present == 0)
    add_warning(layer, _("No voxel is labelled."));
  else if (in_image == 0)
    return oz_fail(error, OZ_ERROR_MISMATCH,
                   _("Its labels do not overlap the image. It may belong to another scan."));
  return TRUE;
}

/* The same voxel centres stored in another order need no mention. */
static gboolean same_lattice(const OzGrid *a, const OzGrid *b) {
  const OzGrid *grids[2] = {a, b};
  OzGrid ordered[2];
  for (int i = 0; i < 2; i++) {
    OzAxes axes = oz_grid_patient_axes(grids[i]);
    int voxel[3];
    double corner[3];
    oz_axes_to_voxel(&axes, (int[]){0, 0, 0}, voxel);
    oz_grid_to_patient(grids[i], (double[]){voxel[0], voxel[1], voxel[2]}, corner);
    for (int axis = 0; axis < 3; axis++) {
      ordered[i].size[axis] = axes.size[axis];
      ordered[i].affine[axis][3] = corner[axis];
      for (int row = 0; row < 3; row++)
        ordered[i].affine[row][axis] =
            grids[i]->affine[row][axes.grid_axis[axis]] * (axes.stride[axis] < 0 ? -1 : 1);
    }
  }
  return oz_grid_equal(&ordered[0], &ordered[1]);
}

OzLayer *oz_layer_new(OzImage *image, OzMask *mask, OzRole role, GError **error) {
  g_assert(mask->n_frames == image->n_frames);
  if (mask->oriented != image->oriented && !oz_grid_equal(&mask->grid, &image->grid)) {
    oz_fail(error, OZ_ERROR_MISMATCH, "%s",
            image->oriented ? _("It has no orientation, so its place on the image is unknown.")
                            : _("The image has no orientation, so its place there is unknown."));
    return NULL;
  }
  OzMask *on_image = oz_resample_mask(mask, &image->grid, error);
  if (on_image == NULL)
    return NULL;

  g_autoptr(OzLayer) layer = g_atomic_rc_box_new0(OzLayer);
  *layer = (OzLayer){
      .role = role,
      .image = oz_image_ref(image),
      .mask = oz_mask_ref(mask),
      .on_image = on_image,
      .extents = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
      .warnings = g_ptr_array_new_with_free_func(g_free),
      .unsaved = TRUE,
      .locked = g_array_new(FALSE, FALSE, sizeof(guint16)),
      .saved_content = G_MAXUINT64,
      .packed = oz_packed_new(mask),
      .packed_on_image = on_image != mask ? oz_packed_new(on_image) : NULL,
  };
  g_weak_ref_init(&layer->snapshot, NULL);
  for (int frame = 0; frame < mask->n_frames; frame++)
    g_ptr_array_add(layer->extents, oz_survey_extents(mask, on_image, frame));
  for (guint i = 0; i < mask->warnings->len; i++)
    add_warning(layer, mask->warnings->pdata[i]);
  if (!same_lattice(&mask->grid, &image->grid))
    add_warning(layer, _("It is on another grid than the image, and was resampled for display."));
  return check_overlap(layer, error) ? g_steal_pointer(&layer) : NULL;
}

OzLayer *oz_layer_ref(OzLayer *layer) {
  return g_atomic_rc_box_acquire(layer);
}

static void layer_clear(gpointer data) {
  OzLayer *layer = data;
  oz_image_unref(layer->image);
  oz_mask_unref(layer->mask);
  oz_mask_unref(layer->on_image);
  g_ptr_array_unref(layer->extents);
  g_ptr_array_unref(layer->warnings);
  g_free(layer->path);
  g_array_unref(layer->locked);
  oz_packed_free(layer->packed);
  g_clear_pointer(&layer->packed_on_image, oz_packed_free);
  g_weak_ref_clear(&layer->snapshot);
}

void oz_layer_unref(OzLayer *layer) {
  g_atomic_rc_box_release_full(layer, layer_clear);
}

OzSnapshot *oz_layer_snapshot(OzLayer *layer) {
  if (!layer->in_place)
    return oz_snapshot_new_shared(layer->image, layer->mask, layer->on_image);
  OzSnapshot *snapshot = g_weak_ref_get(&layer->snapshot);
  if (snapshot == NULL) {
    oz_packed_refresh(layer->packed, layer->mask);
    snapshot = oz_snapshot_new_packed(layer->image, layer->mask, layer->packed);
    g_weak_ref_set(&layer->snapshot, snapshot);
  }
  return snapshot;
}

gboolean oz_layer_save(OzLayer *layer, const char *path, GError **error) {
  g_autoptr(OzSnapshot) snapshot = oz_layer_snapshot(layer);
  return oz_snapshot_save(snapshot, path, error);
}

void oz_layer_mark_saved(OzLayer *layer, const char *path) {
  char *copy = g_strdup(path);
  g_free(layer->path);
  layer->path = copy;
  layer->stamp = oz_stamp_take(copy);
  layer->saved_content = layer->content;
  layer->unsaved = FALSE;
}

const OzExtent *oz_layer_find_extent(const OzLayer *layer, int frame, guint16 label) {
  return oz_survey_find(layer->extents->pdata[frame], label);
}

const OzStructure *oz_layer_structure_at(const OzLayer *layer, int frame, const int voxel[3]) {
  const guint16 *labels = layer->on_image->labels[frame];
  const int *size = layer->image->grid.size;
  if (labels == NULL)
    return NULL;
  size_t index = ((size_t)voxel[2] * size[1] + voxel[1]) * size[0] + voxel[0];
  return oz_mask_find_structure(layer->mask, labels[index]);
}

gboolean oz_layer_is_locked(const OzLayer *layer, guint16 label) {
  for (guint i = 0; i < layer->locked->len; i++)
    if (g_array_index(layer->locked, guint16, i) == label)
      return TRUE;
  return FALSE;
}
