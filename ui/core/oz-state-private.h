/* What the state's files share. */
#pragma once

#include "engine/render/oz-reslice.h"
#include "ui/core/oz-state-scans.h"

/* The state's properties and signals, in the order in which listeners are told of them. */
typedef enum {
  OZ_STATE_CASE = 1,
  OZ_STATE_LAYERS,
  OZ_STATE_STRUCTURES,
  OZ_STATE_TABLE,
  OZ_STATE_PALETTE,
  OZ_STATE_COMPARISON,
  OZ_STATE_SELECTION,
  OZ_STATE_ALONE,
  OZ_STATE_PLANE,
  OZ_STATE_PLANES,
  OZ_STATE_SLAB,
  OZ_STATE_CROSSHAIR,
  OZ_STATE_FRAME,
  OZ_STATE_CONTRAST,
  OZ_STATE_VIEW,
  OZ_STATE_FUSION,
  OZ_STATE_POINTER,
  OZ_STATE_PRIOR,
  OZ_STATE_HIDE_IDENTITY,
  OZ_STATE_PRESENTING,
  OZ_STATE_N_ASPECTS,
} OzStateAspect;

struct _OzState {
  GObject parent_instance;
  guint untold; /* a bit for each aspect that has changed */
  gboolean is_telling_case, told_alone;

  OzDisplaySettings *display;
  OzToolbox *toolbox;
  gboolean presenting, hide_identity;

  OzState *other; /* the window's state owns it, and it points back */
  gboolean is_other;
  guint32 *further_palettes[OZ_SCENE_MAX_FURTHER_MASKS]; /* or NULL */
  /* These count in the window's state alone. */
  OzAlignment prior_alignment;
  gboolean is_linked, is_swapped, is_swapping;

  /* All from here on belongs to the case, and changes places with the other state's in a swap. */
  OzDocument *document; /* or NULL */
  GArray *table;
  guint32 *palettes[OZ_N_ROLES];
  guint32 *unsure_palette; /* or NULL */
  GtkBitset *hidden;       /* by the keys of oz-state-structures.c */
  guint selected;          /* likewise; 0 for none */
  gboolean alone;          /* shows just the selection, whatever `hidden` says */

  gconstpointer noted_mask; /* the layer whose hidden labels were last noted; only to compare */

  OzVec3 crosshair;
  int crosshair_voxel[3], pointer[3], frame;
  gboolean has_pointer;
  OzView views[OZ_N_PLANES];
  OzPlanes planes;
  OzViewSlab slab;
  gboolean is_short_axis;
  OzPlane plane;
  OzContrast contrast, first_contrast;
};

/* Marks an aspect as changed. The second function then brings the table and the palettes up to
 * date, and tells of all that is marked. */
void oz_state_mark(OzState *self, OzStateAspect aspect);
void oz_state_tell(OzState *self, OzStateAspect aspect);

/* Gives a new case the grid's own planes, without a slab. */
void oz_state_reset_planes(OzState *self, const OzImage *image);

/* Marks all that belongs to the case, and tells of it. */
void oz_state_tell_of_case(OzState *self);

/* Shares the display settings of the window's state. */
OzState *oz_state_new_other(OzState *window_state);

/* Each marks what it changes. */
void oz_state_refresh_table(OzState *self);
void oz_state_refresh_palettes(OzState *self);

/* Numbers mean other things in another mask, so the selection and what is hidden go by name: take
 * the names before the layers change, and apply them, which frees them, afterwards. */
typedef struct {
  GHashTable *hidden;
  char *selected;
  gboolean alone;
} OzNames;

OzNames oz_state_take_names(OzState *self);
void oz_state_apply_names(OzState *self, OzNames names);
