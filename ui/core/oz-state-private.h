#pragma once

#include "engine/render/oz-render.h"
#include "ui/core/oz-state.h"

struct _OzState {
  GObject parent_instance;

  OzDisplaySettings *display;
  OzToolbox *toolbox;
  gboolean presenting, hide_identity;

  OzCase *open_case;
  GArray *table;
  guint32 *palettes[OZ_N_ROLES];
  GtkBitset *hidden; /* by the keys of oz-state-structures.c */
  guint selected;    /* likewise; 0 for none */
  gboolean alone;    /* shows just the selection, whatever `hidden` says */

  OzVec3 crosshair;
  int crosshair_voxel[3], pointer[3], frame;
  gboolean has_pointer;
  OzView views[OZ_N_PLANES];
  OzPlane plane;
  OzContrast contrast, first_contrast;
};

/* Each returns what it changed. */
OzChange oz_state_refresh_table(OzState *self);
OzChange oz_state_refresh_palettes(OzState *self);

/* Numbers mean other things in another mask, so the selection and what is hidden go by name: take
 * the names before the layers change, and apply them, which frees them, afterwards. */
typedef struct {
  GHashTable *hidden;
  char *selected;
  gboolean alone;
} OzNames;

OzNames oz_state_take_names(OzState *self);
void oz_state_apply_names(OzState *self, OzNames names);
