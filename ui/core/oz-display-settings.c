#include "ui/core/oz-display-settings.h"

enum {
  LAYOUT = 1,
  STYLE,
  TRUTH_STYLE,
  OPACITY,
  SHOW_OVERLAY,
  SHOW_CROSSHAIR,
  SHOW_NAMES,
  SHOW_UNSURE,
  N_PROPS
};

G_DEFINE_FINAL_TYPE(OzDisplaySettings, oz_display_settings, G_TYPE_OBJECT)

/* The names are those of menus and settings. */
static const GEnumValue layouts[] = {
    G_DEFINE_ENUM_VALUE(OZ_PLANE_AXIAL, "axial"),
    G_DEFINE_ENUM_VALUE(OZ_PLANE_CORONAL, "coronal"),
    G_DEFINE_ENUM_VALUE(OZ_PLANE_SAGITTAL, "sagittal"),
    G_DEFINE_ENUM_VALUE(OZ_PANE_LAYOUT_3D, "surfaces"),
    G_DEFINE_ENUM_VALUE(OZ_PANE_LAYOUT_FOUR, "four"),
    {0},
};

static const GEnumValue styles[] = {
    G_DEFINE_ENUM_VALUE(OZ_STYLE_FILL, "fill"),
    G_DEFINE_ENUM_VALUE(OZ_STYLE_OUTLINE, "outline"),
    G_DEFINE_ENUM_VALUE(OZ_STYLE_BOTH, "both"),
    {0},
};

static const GEnumValue truth_styles[] = {
    G_DEFINE_ENUM_VALUE(OZ_TRUTH_OUTLINE, "outline"),
    G_DEFINE_ENUM_VALUE(OZ_TRUTH_BESIDE, "beside"),
    G_DEFINE_ENUM_VALUE(OZ_TRUTH_ERRORS, "errors"),
    G_DEFINE_ENUM_VALUE(OZ_TRUTH_HIDDEN, "hidden"),
    {0},
};

static gboolean *switch_for(OzDisplaySettings *self, guint id) {
  if (id == SHOW_OVERLAY)
    return &self->show_overlay;
  if (id == SHOW_UNSURE)
    return &self->show_unsure;
  return id == SHOW_CROSSHAIR ? &self->show_crosshair : &self->show_names;
}

static void oz_display_settings_get_property(GObject *object, guint id, GValue *value,
                                             GParamSpec *spec) {
  OzDisplaySettings *self = OZ_DISPLAY_SETTINGS(object);
  if (id == LAYOUT)
    g_value_set_enum(value, self->layout);
  else if (id == STYLE)
    g_value_set_enum(value, self->style);
  else if (id == TRUTH_STYLE)
    g_value_set_enum(value, self->truth_style);
  else if (id == OPACITY)
    g_value_set_double(value, self->opacity);
  else
    g_value_set_boolean(value, *switch_for(self, id));
}

static void oz_display_settings_set_property(GObject *object, guint id, const GValue *value,
                                             GParamSpec *spec) {
  OzDisplaySettings *self = OZ_DISPLAY_SETTINGS(object);
  if (id == LAYOUT)
    self->layout = g_value_get_enum(value);
  else if (id == STYLE)
    self->style = g_value_get_enum(value);
  else if (id == TRUTH_STYLE)
    self->truth_style = g_value_get_enum(value);
  else if (id == OPACITY)
    self->opacity = g_value_get_double(value);
  else
    *switch_for(self, id) = g_value_get_boolean(value);
}

static void oz_display_settings_class_init(OzDisplaySettingsClass *klass) {
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS;
  GParamSpec *specs[N_PROPS] = {
      [LAYOUT] =
          g_param_spec_enum("layout", NULL, NULL, g_enum_register_static("OzPaneLayout", layouts),
                            OZ_PANE_LAYOUT_FOUR, flags),
      [STYLE] = g_param_spec_enum("style", NULL, NULL, g_enum_register_static("OzStyle", styles),
                                  OZ_STYLE_BOTH, flags),
      [TRUTH_STYLE] = g_param_spec_enum("truth-style", NULL, NULL,
                                        g_enum_register_static("OzTruthStyle", truth_styles),
                                        OZ_TRUTH_OUTLINE, flags),
      [OPACITY] = g_param_spec_double("opacity", NULL, NULL, 0, 1, 0.15, flags),
      [SHOW_OVERLAY] = g_param_spec_boolean("show-overlay", NULL, NULL, TRUE, flags),
      [SHOW_CROSSHAIR] = g_param_spec_boolean("show-crosshair", NULL, NULL, TRUE, flags),
      [SHOW_NAMES] = g_param_spec_boolean("show-names", NULL, NULL, FALSE, flags),
      [SHOW_UNSURE] = g_param_spec_boolean("show-unsure", NULL, NULL, FALSE, flags),
  };
  G_OBJECT_CLASS(klass)->get_property = oz_display_settings_get_property;
  G_OBJECT_CLASS(klass)->set_property = oz_display_settings_set_property;
  for (guint id = LAYOUT; id < N_PROPS; id++)
    g_object_class_install_property(G_OBJECT_CLASS(klass), id, specs[id]);
}

static void oz_display_settings_init(OzDisplaySettings *self) {}
