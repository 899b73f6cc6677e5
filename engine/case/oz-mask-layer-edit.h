/* How the editor changes a layer. Nothing here applies rules, records or tells anyone. */
#pragma once

#include "engine/case/oz-mask-layer.h"

/* What a layer is, besides its labels. */
typedef struct {
  GPtrArray *structures; /* these two are NULL where they stay as they are */
  GArray *locked;
  OzOrigin origin;
  guint64 content;
} OzDescription;

/* What a layer gives up on moving to the image's grid. */
typedef struct _OzOwnGrid OzOwnGrid;

/* Must come before any change. Copies the labels if a worker is still reading them. */
gboolean oz_mask_layer_make_writable(OzMaskLayer *layer, GError **error);

/* Labels change only on the image's grid. Returns NULL when the layer was there already. */
OzOwnGrid *oz_mask_layer_leave_own_grid(OzMaskLayer *layer);
/* Takes `own_grid`, unless it fails. */
gboolean oz_mask_layer_return_to_own_grid(OzMaskLayer *layer, OzOwnGrid *own_grid, GError **error);
size_t oz_own_grid_get_size(const OzOwnGrid *own_grid);
void oz_own_grid_free(OzOwnGrid *own_grid);

/* `runs` must have the labels that are there as `from`. The result points into them. */
OzLabelChange oz_mask_layer_write(OzMaskLayer *layer, int frame, const GArray *runs);

/* Frees a label map that is all background. */
void oz_mask_layer_drop_frame(OzMaskLayer *layer, int frame);

/* Exchanges the layer's description with this one. */
void oz_mask_layer_swap_description(OzMaskLayer *layer, OzDescription *description);
void oz_description_clear(OzDescription *description);

/* A layer's content is the revision that first had the labels and structures that it has now. It is
 * unsaved when its file has another content. */
guint64 oz_mask_layer_get_content(const OzMaskLayer *layer);
void oz_mask_layer_set_content(OzMaskLayer *layer, guint64 content);
void oz_mask_layer_set_saved_content(OzMaskLayer *layer, guint64 content);

/* Those with which its file was read. NULL for none, and once it has been saved. */
const char *oz_mask_layer_get_answers(const OzMaskLayer *layer);

/* The labels of its `mask`, until the next change. */
const OzRleMask *oz_mask_layer_get_packed(OzMaskLayer *layer);

/* A layer that only the history holds keeps just its packed labels. */
void oz_mask_layer_drop_labels(OzMaskLayer *layer);
gboolean oz_mask_layer_restore_labels(OzMaskLayer *layer, GError **error);
size_t oz_mask_layer_get_packed_size(const OzMaskLayer *layer);
