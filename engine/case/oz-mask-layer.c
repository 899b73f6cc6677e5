#include "engine/case/oz-mask-layer-private.h"

#include <glib/gi18n-lib.h>

#include "engine/volume/oz-resample.h"

#define EMPTY_WARNING N_("No voxel is labelled.")

static void add_warning(OzMaskLayer *layer, const char *sentence) {
  g_ptr_array_add(layer->warnings, g_strdup(sentence));
}

static void check_overlap(OzMaskLayer *layer) {
  guint present = 0, in_image = 0;
  for (guint frame = 0; frame < layer->label_stats->len; frame++) {
    const GArray *label_stats = layer->label_stats->pdata[frame];
    present += label_stats->len;
    for (guint i = 0; i < label_stats->len; i++)
      in_image += g_array_index(label_stats, OzLabelStats, i).in_image;
  }
  if (present == 0)
    add_warning(layer, _(EMPTY_WARNING));
  else if (in_image == 0)
    add_warning(layer, _("Its labels do not overlap the image. It may belong to another scan."));
}

static gboolean reaches_beyond_image(const OzMaskLayer *layer) {
  const double voxel_ml = oz_grid_voxel_ml(&layer->mask->grid);
  for (guint frame = 0; frame < layer->label_stats->len; frame++) {
    const GArray *label_stats = layer->label_stats->pdata[frame];
    for (guint i = 0; i < label_stats->len; i++) {
      const OzLabelStats *stats = &g_array_index(label_stats, OzLabelStats, i);
      if (stats->volume_ml > ((double)stats->count + 0.5) * voxel_ml)
        return TRUE;
    }
  }
  return FALSE;
}

OzMaskLayer *oz_mask_layer_new(OzImage *image, OzMask *mask, OzRole role, GError **error) {
  g_assert(mask->n_frames == image->n_frames);
  /* One from a file or a model knows its scan already. */
  if (oz_caveats_count_limits(&mask->caveats) == 0)
    oz_caveats_add_scan(&mask->caveats, image);
  OzMask *on_image = oz_resample_mask(mask, &image->grid, error);
  if (on_image == NULL)
    return NULL;

  OzMaskLayer *layer = g_atomic_rc_box_new0(OzMaskLayer);
  *layer = (OzMaskLayer){
      .role = role,
      .image = oz_image_ref(image),
      .mask = oz_mask_ref(mask),
      .on_image = on_image,
      .label_stats = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
      .warnings = g_ptr_array_new_with_free_func(g_free),
      .unsaved = TRUE,
      .hidden_labels = g_array_new(FALSE, FALSE, sizeof(guint16)),
      .locked = g_array_new(FALSE, FALSE, sizeof(guint16)),
      .priv = g_new(OzMaskLayerPrivate, 1),
  };
  *layer->priv = (OzMaskLayerPrivate){
      .saved_content = G_MAXUINT64,
      .packed = oz_rle_mask_new(mask),
      .packed_on_image = on_image != mask ? oz_rle_mask_new(on_image) : NULL,
      .assessment = mask->assessment != NULL ? oz_assessment_ref(mask->assessment) : NULL,
      .first_label_stats = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
      .first_structures = g_ptr_array_new_with_free_func((GDestroyNotify)oz_structure_free),
  };
  g_weak_ref_init(&layer->priv->snapshot, NULL);
  for (int frame = 0; frame < mask->n_frames; frame++) {
    g_ptr_array_add(layer->label_stats, oz_label_stats_measure(mask, on_image, frame));
    g_ptr_array_add(layer->priv->first_label_stats, g_array_copy(layer->label_stats->pdata[frame]));
  }
  for (guint i = 0; i < mask->structures->len; i++)
    g_ptr_array_add(layer->priv->first_structures, oz_structure_copy(mask->structures->pdata[i]));
  for (guint i = 0; i < mask->warnings->len; i++)
    add_warning(layer, mask->warnings->pdata[i]);
  layer->is_partial = !oz_grid_shares_lattice(&mask->grid, &image->grid);
  if (layer->is_partial)
    add_warning(layer, _("It is on another grid than the image, and was resampled for display."));
  check_overlap(layer);
  oz_mask_layer_warn_of_assessment(layer);
  layer->is_partial |= reaches_beyond_image(layer);
  return layer;
}

OzMaskLayer *oz_mask_layer_new_copy(OzImage *image, const OzMask *mask, GError **error) {
  g_autoptr(OzRleMask) packed = oz_rle_mask_new(mask);
  g_autoptr(OzMask) copy = oz_rle_mask_expand(packed, mask, error);
  OzMaskLayer *layer = copy != NULL ? oz_mask_layer_new(image, copy, OZ_ROLE_MASK, error) : NULL;
  if (layer != NULL)
    oz_mask_layer_mark_saved(layer, NULL);
  return layer;
}

OzMaskLayer *oz_mask_layer_ref(OzMaskLayer *layer) {
  return g_atomic_rc_box_acquire(layer);
}

static void layer_clear(gpointer data) {
  OzMaskLayer *layer = data;
  oz_image_unref(layer->image);
  oz_mask_unref(layer->mask);
  oz_mask_unref(layer->on_image);
  g_ptr_array_unref(layer->label_stats);
  g_ptr_array_unref(layer->warnings);
  g_free(layer->path);
  g_free(layer->priv->answers);
  g_array_unref(layer->hidden_labels);
  g_array_unref(layer->locked);
  oz_rle_mask_free(layer->priv->packed);
  g_clear_pointer(&layer->priv->packed_on_image, oz_rle_mask_free);
  g_weak_ref_clear(&layer->priv->snapshot);
  g_clear_pointer(&layer->priv->assessment, oz_assessment_unref);
  g_ptr_array_unref(layer->priv->first_label_stats);
  g_ptr_array_unref(layer->priv->first_structures);
  g_free(layer->priv);
}

void oz_mask_layer_unref(OzMaskLayer *layer) {
  g_atomic_rc_box_release_full(layer, layer_clear);
}

OzSnapshot *oz_mask_layer_snapshot(OzMaskLayer *layer) {
  if (!layer->priv->in_place)
    return oz_snapshot_new_shared(layer->image, layer->mask, layer->on_image);
  OzSnapshot *snapshot = g_weak_ref_get(&layer->priv->snapshot);
  if (snapshot == NULL) {
    oz_rle_mask_refresh(layer->priv->packed, layer->mask);
    snapshot = oz_snapshot_new_packed(layer->image, layer->mask, layer->priv->packed);
    g_weak_ref_set(&layer->priv->snapshot, snapshot);
  }
  return snapshot;
}

void oz_mask_layer_expect_edits(OzMaskLayer *layer) {
  layer->priv->in_place = layer->mask == layer->on_image;
}

void oz_mask_layer_mark_saved(OzMaskLayer *layer, const char *path) {
  char *copy = g_strdup(path);
  g_free(layer->path);
  layer->path = copy;
  g_clear_pointer(&layer->priv->answers, g_free);
  layer->stamp = oz_file_stamp_take(copy);
  layer->priv->saved_content = layer->priv->content;
  layer->unsaved = FALSE;
}

void oz_mask_layer_mark_unsaved(OzMaskLayer *layer) {
  layer->priv->saved_content = G_MAXUINT64;
  layer->unsaved = TRUE;
}

gboolean oz_mask_layer_is_edited(const OzMaskLayer *layer) {
  return layer->priv->content != 0;
}

void oz_mask_layer_mark_edited(OzMaskLayer *layer) {
  layer->priv->content = layer->revision = 1;
}

void oz_mask_layer_drop_empty_warning(OzMaskLayer *layer) {
  guint index;
  if (g_ptr_array_find_with_equal_func(layer->warnings, _(EMPTY_WARNING), g_str_equal, &index))
    g_ptr_array_remove_index(layer->warnings, index);
}

const OzLabelStats *oz_mask_layer_find_stats(const OzMaskLayer *layer, int frame, guint16 label) {
  return oz_label_stats_find(layer->label_stats->pdata[frame], label);
}

const OzStructure *oz_mask_layer_structure_at(const OzMaskLayer *layer, int frame,
                                              const int voxel[3]) {
  const guint16 *labels = layer->on_image->labels[frame];
  const int *size = layer->image->grid.size;
  if (labels == NULL)
    return NULL;
  size_t index = ((size_t)voxel[2] * size[1] + voxel[1]) * size[0] + voxel[0];
  return oz_mask_find_structure(layer->mask, labels[index]);
}

gboolean oz_mask_layer_is_locked(const OzMaskLayer *layer, guint16 label) {
  for (guint i = 0; i < layer->locked->len; i++)
    if (g_array_index(layer->locked, guint16, i) == label)
      return TRUE;
  return FALSE;
}
