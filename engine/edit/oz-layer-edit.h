/* How the editor changes a layer. Nothing here applies rules, records or tells anyone. */
#pragma once

#include "case/oz-layer.h"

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
gboolean oz_layer_make_writable(OzLayer *layer, GError **error);

/* Labels change only on the image's grid. Returns NULL when the layer was there already. */
OzOwnGrid *oz_layer_leave_own_grid(OzLayer *layer);
/* Takes `own_grid`, unless it fails. */
gboolean oz_layer_return_to_own_grid(OzLayer *layer, OzOwnGrid *own_grid, GError **error);
size_t oz_own_grid_get_size(const OzOwnGrid *own_grid);
void oz_own_grid_free(OzOwnGrid *own_grid);

/* `runs` must have the labels that are there as `from`. The result points into them. */
OzLabelChange oz_layer_write(OzLayer *layer, int frame, const GArray *runs);

/* Frees a label map that is all background. */
void oz_layer_drop_frame(OzLayer *layer, int frame);

/* Exchanges the layer's description with this one. */
void oz_layer_swap_description(OzLayer *layer, OzDescription *description);
void oz_description_clear(OzDescription *description);

/* A layer that only the history holds keeps just its packed labels. */
void oz_layer_shelve(OzLayer *layer);
gboolean oz_layer_unshelve(OzLayer *layer, GError **error);
size_t oz_layer_get_shelved_size(const OzLayer *layer);
