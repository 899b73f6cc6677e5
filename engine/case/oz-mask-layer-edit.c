#include "engine/case/oz-mask-layer-edit.h"

#include "engine/case/oz-mask-layer-private.h"

struct _OzOwnGrid {
  OzMask *model; /* without labels */
  OzRleMask *packed;
  GPtrArray *label_stats;
};

static gboolean is_on_image(const OzMaskLayer *layer) {
  return layer->mask == layer->on_image;
}

/* Takes both. */
static void set_masks(OzMaskLayer *layer, OzMask *mask, OzMask *on_image) {
  oz_mask_unref(layer->mask);
  oz_mask_unref(layer->on_image);
  layer->mask = mask;
  layer->on_image = on_image;
}

static void start_revision(OzMaskLayer *layer) {
  layer->revision++;
  oz_mask_layer_update_assessment(layer);
  g_weak_ref_set(&layer->priv->snapshot, NULL);
}

/* Of a layer whose packed labels are fresh. */
static gboolean expand_masks(OzMaskLayer *layer, GError **error) {
  g_autoptr(OzMask) mask = oz_rle_mask_expand(layer->priv->packed, layer->mask, error);
  if (mask == NULL)
    return FALSE;
  OzMask *on_image = is_on_image(layer)
                         ? oz_mask_ref(mask)
                         : oz_rle_mask_expand(layer->priv->packed_on_image, layer->on_image, error);
  if (on_image != NULL)
    set_masks(layer, g_steal_pointer(&mask), on_image);
  return on_image != NULL;
}

gboolean oz_mask_layer_make_writable(OzMaskLayer *layer, GError **error) {
  const int ours = is_on_image(layer) ? 2 : 1;
  oz_mask_layer_expect_edits(layer);
  if (g_atomic_ref_count_compare(&layer->mask->references, ours) &&
      g_atomic_ref_count_compare(&layer->on_image->references, ours))
    return TRUE;
  oz_rle_mask_refresh(layer->priv->packed, layer->mask);
  return expand_masks(layer, error);
}

static gpointer copy_label_stats(gconstpointer label_stats, gpointer unused) {
  return g_array_copy((GArray *)label_stats);
}

OzOwnGrid *oz_mask_layer_leave_own_grid(OzMaskLayer *layer) {
  if (is_on_image(layer))
    return NULL;
  OzOwnGrid *own_grid = g_new(OzOwnGrid, 1);
  *own_grid = (OzOwnGrid){oz_mask_new_like(layer->mask), layer->priv->packed,
                          g_ptr_array_copy(layer->label_stats, copy_label_stats, NULL)};
  layer->priv->packed = g_steal_pointer(&layer->priv->packed_on_image);
  set_masks(layer, oz_mask_ref(layer->on_image), oz_mask_ref(layer->on_image));
  g_autoptr(GArray) nothing = oz_runs_new();
  for (int frame = 0; frame < layer->mask->n_frames; frame++)
    oz_label_stats_follow_edit(layer->label_stats->pdata[frame], layer->mask, frame, nothing);
  oz_mask_layer_expect_edits(layer);
  start_revision(layer);
  return own_grid;
}

gboolean oz_mask_layer_return_to_own_grid(OzMaskLayer *layer, OzOwnGrid *own_grid, GError **error) {
  OzMask *mask = oz_rle_mask_expand(own_grid->packed, own_grid->model, error);
  if (mask == NULL)
    return FALSE;
  oz_rle_mask_refresh(layer->priv->packed, layer->mask);
  layer->priv->packed_on_image = layer->priv->packed;
  layer->priv->packed = g_steal_pointer(&own_grid->packed);
  set_masks(layer, mask, oz_mask_ref(layer->on_image));
  g_ptr_array_unref(layer->label_stats);
  layer->label_stats = g_ptr_array_ref(own_grid->label_stats);
  layer->priv->in_place = FALSE;
  start_revision(layer);
  oz_own_grid_free(own_grid);
  return TRUE;
}

size_t oz_own_grid_get_size(const OzOwnGrid *own_grid) {
  return oz_rle_mask_get_size(own_grid->packed);
}

void oz_own_grid_free(OzOwnGrid *own_grid) {
  oz_mask_unref(own_grid->model);
  g_clear_pointer(&own_grid->packed, oz_rle_mask_free);
  g_ptr_array_unref(own_grid->label_stats);
  g_free(own_grid);
}

OzLabelChange oz_mask_layer_write(OzMaskLayer *layer, int frame, const GArray *runs) {
  guint16 *labels = layer->mask->labels[frame];
  OzLabelChange change = {layer, frame, OZ_BOX_EMPTY, (const OzRun *)runs->data, runs->len};
  for (guint i = 0; i < runs->len; i++) {
    const OzRun run = change.runs[i];
    oz_runs_read_ahead(change.runs, runs->len, i, labels);
    int voxel[3];
    oz_grid_index_to_voxel(&layer->image->grid, run.start, voxel);
    for (size_t n = 0; n < run.length; n++)
      labels[run.start + n] = run.to;
    oz_box_include(&change.box, voxel, (int)run.length);
  }
  oz_label_stats_follow_edit(layer->label_stats->pdata[frame], layer->mask, frame, runs);
  oz_rle_mask_touch(layer->priv->packed, frame, runs);
  start_revision(layer);
  layer->priv->content = layer->revision;
  layer->unsaved = TRUE;
  oz_mask_layer_drop_empty_warning(layer);
  return change;
}

void oz_mask_layer_drop_frame(OzMaskLayer *layer, int frame) {
  g_clear_pointer(&layer->mask->labels[frame], g_free);
  start_revision(layer);
}

void oz_mask_layer_swap_description(OzMaskLayer *layer, OzDescription *description) {
  const OzDescription wanted = *description;
  *description = (OzDescription){.origin = layer->mask->origin, .content = layer->priv->content};
  if (wanted.structures != NULL) {
    description->structures = layer->mask->structures;
    layer->mask->structures = wanted.structures;
    if (!is_on_image(layer)) {
      g_ptr_array_unref(layer->on_image->structures);
      layer->on_image->structures = g_ptr_array_ref(wanted.structures);
    }
  }
  if (wanted.locked != NULL) {
    description->locked = layer->locked;
    layer->locked = wanted.locked;
  }
  layer->mask->origin = layer->on_image->origin = wanted.origin;
  layer->priv->content = wanted.content;
  /* Names given to a truth are for reading it, and no work that its file lacks. */
  layer->unsaved =
      layer->role == OZ_ROLE_MASK && layer->priv->content != layer->priv->saved_content;
  start_revision(layer);
}

guint64 oz_mask_layer_get_content(const OzMaskLayer *layer) {
  return layer->priv->content;
}

void oz_mask_layer_set_content(OzMaskLayer *layer, guint64 content) {
  layer->priv->content = content;
}

void oz_mask_layer_set_saved_content(OzMaskLayer *layer, guint64 content) {
  layer->priv->saved_content = content;
  layer->unsaved = layer->priv->content != content;
}

const OzRleMask *oz_mask_layer_get_packed(OzMaskLayer *layer) {
  oz_rle_mask_refresh(layer->priv->packed, layer->mask);
  return layer->priv->packed;
}

void oz_description_clear(OzDescription *description) {
  g_clear_pointer(&description->structures, g_ptr_array_unref);
  g_clear_pointer(&description->locked, g_array_unref);
}

void oz_mask_layer_drop_labels(OzMaskLayer *layer) {
  oz_rle_mask_refresh(layer->priv->packed, layer->mask);
  OzMask *mask = oz_mask_new_like(layer->mask);
  set_masks(layer, mask,
            is_on_image(layer) ? oz_mask_ref(mask) : oz_mask_new_like(layer->on_image));
}

gboolean oz_mask_layer_restore_labels(OzMaskLayer *layer, GError **error) {
  if (!oz_file_stamp_equal(layer->stamp, oz_file_stamp_take(layer->path)))
    oz_mask_layer_mark_unsaved(layer);
  return expand_masks(layer, error);
}

size_t oz_mask_layer_get_packed_size(const OzMaskLayer *layer) {
  return oz_rle_mask_get_size(layer->priv->packed) +
         (is_on_image(layer) ? 0 : oz_rle_mask_get_size(layer->priv->packed_on_image));
}
