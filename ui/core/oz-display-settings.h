/* How the user wants cases shown. Read the fields; set them as the properties of the same names,
 * such as "truth-style", and follow them with "notify". */
#pragma once

#include <glib-object.h>

#include "engine/render/oz-scene.h"

/* A single pane has its plane's number. */
typedef enum { OZ_PANE_LAYOUT_3D = OZ_N_PLANES, OZ_PANE_LAYOUT_FOUR } OzPaneLayout;
typedef enum {
  OZ_TRUTH_OUTLINE,
  OZ_TRUTH_BESIDE,
  OZ_TRUTH_ERRORS,
  OZ_TRUTH_HIDDEN,
} OzTruthStyle;

#define OZ_TYPE_DISPLAY_SETTINGS (oz_display_settings_get_type())
G_DECLARE_FINAL_TYPE(OzDisplaySettings, oz_display_settings, OZ, DISPLAY_SETTINGS, GObject)

struct _OzDisplaySettings {
  GObject parent_instance;

  OzPaneLayout layout;
  OzStyle style;
  OzTruthStyle truth_style;
  double opacity;
  gboolean show_overlay, show_crosshair, show_names, show_unsure;
};
