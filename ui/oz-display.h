/* How the user wants cases shown. Read the fields; set them as the properties of the same names,
 * such as "truth-style", and follow them with "notify". */
#pragma once

#include <glib-object.h>

#include "render/oz-scene.h"

/* A single pane has its plane's number. */
typedef enum { OZ_LAYOUT_SURFACES = OZ_N_PLANES, OZ_LAYOUT_FOUR } OzLayout;
typedef enum {
  OZ_TRUTH_OUTLINE,
  OZ_TRUTH_BESIDE,
  OZ_TRUTH_ERRORS,
  OZ_TRUTH_HIDDEN,
} OzTruthStyle;

#define OZ_TYPE_DISPLAY (oz_display_get_type())
G_DECLARE_FINAL_TYPE(OzDisplay, oz_display, OZ, DISPLAY, GObject)

struct _OzDisplay {
  GObject parent_instance;

  OzLayout layout;
  OzStyle style;
  OzTruthStyle truth_style;
  double opacity;
  gboolean show_overlay, show_crosshair, show_names;
};
