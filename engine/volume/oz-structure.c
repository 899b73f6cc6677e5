#include "volume/oz-structure.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/oz-error.h"
#include "base/oz-json.h"

/* The names that the bundled models use, listed for translation. */
static const char *const own_names[] = {
    N_("Spleen"),
    N_("Right kidney"),
    N_("Left kidney"),
    N_("Gallbladder"),
    N_("Esophagus"),
    N_("Liver"),
    N_("Stomach"),
    N_("Aorta"),
    N_("Inferior vena cava"),
    N_("Portal and splenic vein"),
    N_("Pancreas"),
    N_("Right adrenal gland"),
    N_("Left adrenal gland"),
    NULL,
};

/* Steps of the golden angle keep the hues of nearby numbers apart. */
static guint32 color_for(guint16 number) {
  double hue = fmod((number - 1) * 0.381966, 1);
  double floor_level = number % 2 ? 0.2 : 0.4;
  guint32 color = 0;
  for (int channel = 0; channel < 3; channel++) {
    double distance = fabs(remainder(hue - channel / 3.0, 1));
    double level = CLAMP(2 - 6 * distance, 0, 1);
    color = color << 8 | (guint32)lround(245 * (floor_level + (1 - floor_level) * level));
  }
  return color;
}

OzStructure *oz_structure_new(guint16 number) {
  OzStructure *structure = g_new0(OzStructure, 1);
  structure->number = number;
  structure->color = color_for(number);
  return structure;
}

OzStructure *oz_structure_copy(const OzStructure *structure) {
  OzStructure *copy = g_memdup2(structure, sizeof *structure);
  copy->key = g_strdup(structure->key);
  copy->name = g_strdup(structure->name);
  return copy;
}

void oz_structure_free(OzStructure *structure) {
  g_free(structure->key);
  g_free(structure->name);
  g_free(structure);
}

char *oz_structure_display_name(const OzStructure *structure) {
  if (structure->name == NULL)
    return g_strdup_printf(_("Label %d"), structure->number);
  return g_strdup(g_strv_contains(own_names, structure->name) ? _(structure->name)
                                                              : structure->name);
}

static gboolean optional_text(JsonObject *object, const char *name, char **text, GError **error) {
  if (!json_object_has_member(object, name))
    return TRUE;
  *text = g_strdup(oz_json_string(object, name, error));
  return *text != NULL;
}

OzStructure *oz_structure_from_json(JsonObject *object, GError **error) {
  int number;
  if (!oz_json_int(object, "number", 1, G_MAXUINT16, &number, error))
    return NULL;
  g_autoptr(OzStructure) structure = oz_structure_new(number);
  g_autofree char *color = NULL;
  if (!optional_text(object, "key", &structure->key, error) ||
      !optional_text(object, "name", &structure->name, error) ||
      !optional_text(object, "color", &color, error))
    return NULL;
  if (color != NULL) {
    guint64 value = 0;
    if (strlen(color) != 7 || color[0] != '#' ||
        !g_ascii_string_to_unsigned(color + 1, 16, 0, 0xffffff, &value, NULL)) {
      oz_fail(error, OZ_ERROR_CORRUPT, _("Label %d has an invalid colour"), number);
      return NULL;
    }
    structure->color = value;
  }
  return g_steal_pointer(&structure);
}

JsonObject *oz_structure_to_json(const OzStructure *structure) {
  JsonObject *object = json_object_new();
  g_autofree char *color = g_strdup_printf("#%06x", structure->color);
  json_object_set_int_member(object, "number", structure->number);
  if (structure->key != NULL)
    json_object_set_string_member(object, "key", structure->key);
  if (structure->name != NULL)
    json_object_set_string_member(object, "name", structure->name);
  json_object_set_string_member(object, "color", color);
  return object;
}
