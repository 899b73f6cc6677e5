/* From a file to layers. */
#include "engine/case/oz-mask-layer-edit.h"
#include "engine/case/oz-mask-layer-private.h"
#include "engine/io/oz-format.h"

static GPtrArray *open_masks(const OzImage *image, const char *path, OzRole role,
                             const OzIoOptions *options, GCancellable *cancellable,
                             GError **error) {
  if (role == OZ_ROLE_MASK)
    return oz_io_open_masks(path, image, options, cancellable, error);
  OzMask *truth = oz_io_open_mask(path, image, options, cancellable, error);
  if (truth == NULL)
    return NULL;
  GPtrArray *masks = g_ptr_array_new_with_free_func((GDestroyNotify)oz_mask_unref);
  g_ptr_array_add(masks, truth);
  return masks;
}

GPtrArray *oz_mask_layers_load(OzImage *image, const char *path, OzRole role,
                               const OzIoOptions *options, GCancellable *cancellable,
                               GError **error) {
  g_autoptr(GPtrArray) masks = open_masks(image, path, role, options, cancellable, error);
  if (masks == NULL)
    return NULL;
  const gboolean is_whole = masks->len == 1 && (options == NULL || options->answers == NULL) &&
                            oz_format_kind_for_output(path) == OZ_FORMAT_VOLUME;
  g_autoptr(GPtrArray) layers = g_ptr_array_new_with_free_func((GDestroyNotify)oz_mask_layer_unref);
  for (guint i = 0; i < masks->len; i++) {
    OzMaskLayer *layer = oz_mask_layer_new(image, masks->pdata[i], role, error);
    if (layer == NULL) {
      oz_error_name_file(error, path);
      return NULL;
    }
    oz_mask_layer_mark_saved(layer, path);
    layer->priv->answers = g_strdup(options != NULL ? options->answers : NULL);
    layer->is_partial |= !is_whole;
    layer->place_in_file = masks->len > 1 ? (int)i + 1 : 0;
    g_ptr_array_add(layers, layer);
  }
  return g_steal_pointer(&layers);
}

const char *oz_mask_layer_get_answers(const OzMaskLayer *layer) {
  return layer->priv->answers;
}
