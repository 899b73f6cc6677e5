/* What is on view besides the scan and its mask: a prior, a fused image and further masks.
 *
 * A prior has a state of its own, the *other* state, with its own document, window and place. It
 * lasts as long as the window's state, and has no case while no prior is open. The features work on
 * the window's state alone, so to let the user work on the prior, the two states swap all that
 * belongs to their cases. To each, that is another case. Whoever needs to know which scan is which
 * asks by role:
 *
 *   OzState *prior = oz_state_get_scan(state, OZ_SCAN_PRIOR);
 *   const OzMaskLayer *mask = oz_state_get_layer(prior, OZ_ROLE_MASK);
 *   OzVec3 today = oz_alignment_to_fixed(oz_state_get_prior_alignment(state), then);
 *
 * Either state can be given to these functions. There are three more signals:
 *
 *   "prior-coming"    On the window's state, before the other one gets a case. Widgets that follow
 *                     that one need not be made earlier.
 *   "prior-changed"   On the window's state: a prior was opened or closed, the scans were swapped,
 *                     or the alignment or the link has changed. Each state tells of its own masks.
 *   "fusion-changed"  The case's fused image or how it is shown. It also follows "case". */
#pragma once

#include "ui/core/oz-state.h"

/* The prior is the scan that was opened beside the other, whatever their dates. */
typedef enum { OZ_SCAN_CURRENT, OZ_SCAN_PRIOR, OZ_N_SCAN_ROLES } OzScanRole;

/* The prior */

OzState *oz_state_get_other(OzState *self);
gboolean oz_state_has_prior(OzState *self);
/* Whether closing this state's scan, or either scan, would lose work. */
gboolean oz_state_case_is_unsaved(OzState *self);
gboolean oz_state_is_unsaved(OzState *self);
/* The role of the scan that this state holds now, and the state that holds a role. */
OzScanRole oz_state_get_scan_role(OzState *self);
OzState *oz_state_get_scan(OzState *self, OzScanRole role);

/* Takes `document`, and asks nothing about unsaved work. NULL closes the prior, as does another
 * case in the window's state. That must hold the current scan. */
void oz_state_set_prior(OzState *self, OzDocument *document, OzContrast contrast,
                        const OzAlignment *alignment);

/* The prior is the moving scan. */
const OzAlignment *oz_state_get_prior_alignment(OzState *self);
void oz_state_set_prior_alignment(OzState *self, const OzAlignment *alignment);
/* A point of this state's scan, in the patient space of the other's. */
OzVec3 oz_state_map_to_other(OzState *self, OzVec3 point);

/* Whether the two scans scroll, zoom and point together. Each new prior starts so. */
gboolean oz_state_get_linked(OzState *self);
void oz_state_set_linked(OzState *self, gboolean linked);

/* Features call oz_feature_host_swap_scans() instead. The second function is for those who are told
 * of another case, and keep something that must outlast a swap. */
void oz_state_swap_scans(OzState *self);
gboolean oz_state_is_swapping(OzState *self);

/* The fused image of this state's case */

/* NULL for none. Change its members, and then tell of that. */
OzFusion *oz_state_get_fusion(OzState *self);
void oz_state_fusion_changed(OzState *self);
/* Takes `fusion`, which can be NULL. Needs a case. */
void oz_state_set_fusion(OzState *self, OzFusion *fusion);

/* Further masks */

/* Sets a mask's `stays_on_view`, and emits "layers-changed". */
void oz_state_keep_on_view(OzState *self, OzMaskLayer *layer, gboolean keep);

/* Gives a scene of this state's case its fused image and its further masks. */
void oz_state_complete_scene(OzState *self, OzScene *scene);
