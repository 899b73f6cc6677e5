/* Keeps the estimates of edited structures off a layer's masks. */
#include "engine/case/oz-mask-layer-private.h"

#include "engine/case/oz-mask-layer-edit.h"

static gboolean has_first_name(const OzMaskLayer *layer, guint16 label) {
  const OzStructure *now = oz_mask_find_structure(layer->mask, label);
  const GPtrArray *structures = layer->priv->first_structures;
  const OzStructure *const *first =
      now != NULL && structures->len > 0
          ? bsearch(&now, structures->pdata, structures->len, sizeof(gpointer), oz_order_structures)
          : NULL;
  return first != NULL && g_strcmp0((*first)->name, now->name) == 0;
}

/* The statistics follow every edit, and every undoing, without a look at the other voxels. */
static gboolean is_unchanged(int frame, guint16 label, gconstpointer data) {
  const OzMaskLayer *layer = data;
  if (frame >= (int)layer->label_stats->len || !has_first_name(layer, label))
    return FALSE;
  const OzLabelStats *now = oz_mask_layer_find_stats(layer, frame, label);
  const OzLabelStats *first =
      oz_label_stats_find(layer->priv->first_label_stats->pdata[frame], label);
  if (now == NULL || first == NULL)
    return now == first;
  return now->count == first->count && memcmp(now->sum, first->sum, sizeof now->sum) == 0;
}

static void install(OzMask *mask, OzAssessment *assessment) {
  g_autoptr(OzAssessment) old G_GNUC_UNUSED = mask->assessment;
  g_atomic_pointer_set(&mask->assessment, oz_assessment_ref(assessment));
}

void oz_mask_layer_update_assessment(OzMaskLayer *layer) {
  if (layer->priv->assessment == NULL)
    return;
  g_autoptr(OzAssessment) kept = oz_assessment_keep(layer->priv->assessment, is_unchanged, layer);
  install(layer->mask, kept);
  install(layer->on_image, kept);
}

void oz_mask_layer_warn_of_assessment(OzMaskLayer *layer) {
  const char *warning = oz_assessment_find_warning(layer->priv->assessment, OZ_REASON_MIRRORED);
  if (warning != NULL &&
      !g_ptr_array_find_with_equal_func(layer->warnings, warning, g_str_equal, NULL))
    g_ptr_array_add(layer->warnings, g_strdup(warning));
}

gboolean oz_mask_layer_set_assessment(OzMaskLayer *layer, OzAssessment *assessment,
                                      GError **error) {
  /* A worker may be reading the one that this replaces. */
  if (layer->priv->assessment != NULL && !oz_mask_layer_make_writable(layer, error))
    return FALSE;
  g_clear_pointer(&layer->priv->assessment, oz_assessment_unref);
  layer->priv->assessment = oz_assessment_ref(assessment);
  oz_mask_layer_update_assessment(layer);
  oz_mask_layer_warn_of_assessment(layer);
  g_weak_ref_set(&layer->priv->snapshot, NULL);
  return TRUE;
}

OzMask *oz_mask_layer_get_unsure(const OzMaskLayer *layer) {
  OzMask *unsure = layer->priv->assessment != NULL ? layer->priv->assessment->unsure : NULL;
  return unsure != NULL && oz_grid_equal(&unsure->grid, &layer->image->grid) ? unsure : NULL;
}
