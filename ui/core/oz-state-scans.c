#include "ui/core/oz-state-private.h"

#include "ui/core/oz-job.h"

#define OPAQUE 0xff000000U

/* The prior */

static OzState *window_state(OzState *self) {
  return self->is_other ? self->other : self;
}

OzState *oz_state_get_other(OzState *self) {
  return self->other;
}

gboolean oz_state_has_prior(OzState *self) {
  return window_state(self)->other->document != NULL;
}

gboolean oz_state_case_is_unsaved(OzState *self) {
  const OzCase *open_case = oz_state_get_case(self);
  return open_case != NULL &&
         (oz_case_is_unsaved(open_case) || oz_case_has_unsaved_findings(open_case));
}

gboolean oz_state_is_unsaved(OzState *self) {
  return oz_state_case_is_unsaved(self) || oz_state_case_is_unsaved(self->other);
}

OzScanRole oz_state_get_scan_role(OzState *self) {
  return self->is_other != window_state(self)->is_swapped ? OZ_SCAN_PRIOR : OZ_SCAN_CURRENT;
}

OzState *oz_state_get_scan(OzState *self, OzScanRole role) {
  return oz_state_get_scan_role(self) == role ? self : self->other;
}

void oz_state_set_prior(OzState *self, OzDocument *document, OzContrast contrast,
                        const OzAlignment *alignment) {
  self = window_state(self);
  g_return_if_fail(!self->is_swapped);
  self->prior_alignment = alignment != NULL ? *alignment : oz_alignment_by_position();
  /* The new prior's first place must not move the current scan. */
  self->is_linked = FALSE;
  if (document != NULL)
    g_signal_emit_by_name(self, "prior-coming");
  /* Before the prior's first sync, which would remove a journal that holds no work of its own. */
  if (document != NULL)
    oz_document_set_prior(self->document, document, &self->prior_alignment);
  oz_state_set_document(self->other, document, contrast);
  self->is_linked = TRUE;
  oz_state_tell(self, OZ_STATE_PRIOR);
}

const OzAlignment *oz_state_get_prior_alignment(OzState *self) {
  return &window_state(self)->prior_alignment;
}

void oz_state_set_prior_alignment(OzState *self, const OzAlignment *alignment) {
  window_state(self)->prior_alignment = *alignment;
  if (oz_state_has_prior(self))
    oz_document_set_prior(oz_state_get_scan(self, OZ_SCAN_CURRENT)->document,
                          oz_state_get_scan(self, OZ_SCAN_PRIOR)->document, alignment);
  oz_state_tell(window_state(self), OZ_STATE_PRIOR);
}

OzVec3 oz_state_map_to_other(OzState *self, OzVec3 point) {
  if (oz_state_get_scan_role(self) == OZ_SCAN_PRIOR)
    return oz_alignment_to_fixed(oz_state_get_prior_alignment(self), point);
  return oz_alignment_to_moving(oz_state_get_prior_alignment(self), point);
}

gboolean oz_state_get_linked(OzState *self) {
  return window_state(self)->is_linked && oz_state_has_prior(self);
}

void oz_state_set_linked(OzState *self, gboolean linked) {
  window_state(self)->is_linked = linked;
  oz_state_tell(window_state(self), OZ_STATE_PRIOR);
}

void oz_state_swap_scans(OzState *self) {
  self = window_state(self);
  g_return_if_fail(oz_state_has_prior(self));
  OzState *both[] = {self, self->other};
  for (int i = 0; i < 2; i++)
    oz_toolbox_release(both[i]->toolbox);

  const size_t first = offsetof(OzState, document), size = sizeof(OzState) - first;
  g_autofree char *kept = g_memdup2((char *)self + first, size);
  memcpy((char *)self + first, (char *)self->other + first, size);
  memcpy((char *)self->other + first, kept, size);
  self->is_swapped = !self->is_swapped;

  self->is_swapping = TRUE;
  for (int i = 0; i < 2; i++) {
    both[i]->has_pointer = FALSE;
    oz_state_tell_of_case(both[i]);
  }
  oz_state_tell(self, OZ_STATE_PRIOR);
  self->is_swapping = FALSE;
}

gboolean oz_state_is_swapping(OzState *self) {
  return window_state(self)->is_swapping;
}

/* The fused image */

OzFusion *oz_state_get_fusion(OzState *self) {
  return self->document != NULL ? oz_state_get_case(self)->fusion : NULL;
}

void oz_state_fusion_changed(OzState *self) {
  if (self->document != NULL)
    oz_document_sync(self->document);
  oz_state_tell(self, OZ_STATE_FUSION);
}

void oz_state_set_fusion(OzState *self, OzFusion *fusion) {
  OzFusion *former = oz_state_get_fusion(self);
  oz_state_get_case(self)->fusion = fusion;
  oz_state_fusion_changed(self);
  if (former != NULL)
    oz_job_discard(former, (GDestroyNotify)oz_fusion_free);
}

/* Further masks */

void oz_state_keep_on_view(OzState *self, OzMaskLayer *layer, gboolean keep) {
  layer->stays_on_view = keep;
  oz_state_tell(self, OZ_STATE_LAYERS);
}

/* The table lists only the current mask, so these have their own colours. */
static const guint32 *fill_further_palette(OzState *self, guint place, const OzMaskLayer *layer) {
  const OzMask *mask = layer->mask;
  if (self->further_palettes[place] == NULL)
    self->further_palettes[place] = g_new0(guint32, OZ_PALETTE_SIZE);
  /* Labels without a structure do not occur, so what an earlier mask has left does no harm. */
  for (guint i = 0; i < mask->structures->len; i++) {
    const OzStructure *structure = mask->structures->pdata[i];
    self->further_palettes[place][structure->number] = OPAQUE | structure->color;
  }
  for (guint i = 0; i < layer->hidden_labels->len; i++)
    self->further_palettes[place][g_array_index(layer->hidden_labels, guint16, i)] = 0;
  return self->further_palettes[place];
}

/* What is unsure of a structure hides with it. */
static void add_unsure(OzState *self, OzScene *scene) {
  const OzMaskLayer *layer = oz_state_get_layer(self, OZ_ROLE_MASK);
  const OzMask *unsure = layer != NULL ? oz_mask_layer_get_unsure(layer) : NULL;
  if (unsure == NULL || !self->display->show_unsure ||
      scene->mask.palette != self->palettes[OZ_ROLE_MASK])
    return;
  if (self->unsure_palette == NULL)
    self->unsure_palette = g_new0(guint32, OZ_PALETTE_SIZE);
  for (int label = 1; label < OZ_PALETTE_SIZE; label++)
    self->unsure_palette[label] = (scene->mask.palette[label] & OPAQUE) | OZ_SCENE_UNSURE_COLOR;
  scene->unsure = (OzOverlay){unsure->labels[self->frame], self->unsure_palette, NULL};
}

void oz_state_complete_scene(OzState *self, OzScene *scene) {
  scene->fused = oz_fusion_get_layer(oz_state_get_fusion(self));
  add_unsure(self, scene);
  if (!self->display->show_overlay || self->alone)
    return;
  g_autoptr(GPtrArray) layers = oz_case_list_further_masks(oz_state_get_case(self));
  for (guint i = 0; i < MIN(layers->len, OZ_SCENE_MAX_FURTHER_MASKS); i++) {
    const OzMaskLayer *layer = layers->pdata[i];
    scene->further_masks[i] = (OzOverlay){layer->on_image->labels[self->frame],
                                          fill_further_palette(self, i, layer), NULL};
  }
}
