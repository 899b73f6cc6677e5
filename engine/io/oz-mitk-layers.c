#include "engine/io/oz-mitk-layers.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/labels/oz-split-overlaps.h"

#define LABEL_KEY "org.mitk.label_%03d_%05d"

/* <property key="name"><string value="Liver"/></property>, and likewise "value" and "color". */
typedef struct {
  char *key, *name;
  guint64 number;
  double levels[3];
} Label;

gboolean oz_mitk_layers_are_in(GHashTable *pairs) {
  return g_hash_table_contains(pairs, "org.mitk.label_000_00000");
}

static void start_cb(GMarkupParseContext *context, const char *element, const char **names,
                     const char **values, gpointer data, GError **error) {
  Label *label = data;
  for (int i = 0; names[i] != NULL; i++) {
    const gboolean is_value = g_str_equal(names[i], "value");
    const char *channels = "rgb", *channel = strchr(channels, names[i][0]);
    if (g_str_equal(element, "property") && g_str_equal(names[i], "key")) {
      g_free(label->key);
      label->key = g_strdup(values[i]);
    } else if (is_value && g_strcmp0(label->key, "name") == 0 && label->name == NULL) {
      label->name = g_strstrip(g_utf8_make_valid(values[i], -1));
    } else if (is_value && g_strcmp0(label->key, "value") == 0) {
      g_ascii_string_to_unsigned(values[i], 10, 1, G_MAXUINT16, &label->number, NULL);
    } else if (g_strcmp0(label->key, "color") == 0 && strlen(names[i]) == 1 && channel != NULL) {
      label->levels[channel - channels] = g_ascii_strtod(values[i], NULL);
    }
  }
}

static gboolean add_label(OzMask *mask, const char *xml) {
  static const GMarkupParser parser = {.start_element = start_cb};
  Label label = {.levels = {NAN, NAN, NAN}};
  g_autofree char *valid = g_utf8_make_valid(xml, -1);
  g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, &label, NULL);
  const gboolean is_read = g_markup_parse_context_parse(context, valid, -1, NULL) &&
                           g_markup_parse_context_end_parse(context, NULL);
  if (is_read && label.number != 0) {
    OzStructure *structure = oz_structure_new(label.number);
    oz_structure_set_name(structure, label.name != NULL && *label.name != '\0' ? label.name : NULL);
    if (isfinite(label.levels[0] + label.levels[1] + label.levels[2])) {
      structure->color = 0;
      for (int i = 0; i < 3; i++)
        structure->color = structure->color << 8 | lround(255 * CLAMP(label.levels[i], 0, 1));
    }
    oz_mask_set_structure(mask, structure);
  }
  g_free(label.key);
  g_free(label.name);
  return is_read;
}

static gboolean name_labels(OzMask *mask, GHashTable *pairs, int layer) {
  gboolean are_read = TRUE;
  for (int i = 0; i <= G_MAXUINT16; i++) {
    g_autofree char *key = g_strdup_printf(LABEL_KEY, layer, i);
    const char *xml = g_hash_table_lookup(pairs, key);
    if (xml == NULL)
      break;
    are_read &= add_label(mask, xml);
  }
  return are_read;
}

/* `taken` marks the numbers of the earlier layers, and gains this one's. */
static gboolean renumber(OzMask *mask, guint8 *taken) {
  g_autofree guint16 *numbers = g_new0(guint16, G_MAXUINT16 + 1);
  for (guint i = 0; i < mask->structures->len; i++) {
    const guint16 number = ((const OzStructure *)mask->structures->pdata[i])->number;
    numbers[number] = taken[number] ? 0 : number;
    taken[number] = TRUE;
  }
  gboolean has_changed = FALSE;
  for (guint i = 0, spare = 1; i < mask->structures->len; i++) {
    OzStructure *structure = mask->structures->pdata[i];
    if (numbers[structure->number] != 0)
      continue;
    while (spare <= G_MAXUINT16 && taken[spare])
      spare++;
    /* With no number left, the layer keeps its own and becomes a mask by itself. */
    if (spare > G_MAXUINT16)
      return FALSE;
    numbers[structure->number] = spare;
    taken[spare] = has_changed = TRUE;
  }
  for (guint i = 0; i < mask->structures->len; i++) {
    OzStructure *structure = mask->structures->pdata[i];
    structure->number = numbers[structure->number];
  }
  g_ptr_array_sort(mask->structures, oz_order_structures);
  for (int frame = 0; has_changed && frame < mask->n_frames; frame++)
    for (size_t i = 0, count = oz_grid_count(&mask->grid); i < count; i++)
      if (mask->labels[frame][i] != 0)
        mask->labels[frame][i] = numbers[mask->labels[frame][i]];
  return has_changed;
}

GPtrArray *oz_mitk_layers_merge(OzMask *stored, const OzVolumeHeader *header, GError **error) {
  const gboolean has_layers =
      header->has_channels || g_hash_table_contains(header->pairs, "org.mitk.label_001_00000");
  const int n_layers = has_layers ? stored->n_frames : 1, n_frames = stored->n_frames / n_layers;
  g_autoptr(GPtrArray) masks = g_ptr_array_new_with_free_func((GDestroyNotify)oz_mask_unref);
  g_autofree guint8 *taken = g_new0(guint8, G_MAXUINT16 + 1);
  gboolean are_named = TRUE, is_renumbered = FALSE;
  for (int layer = 0; layer < n_layers; layer++) {
    g_autoptr(OzMask) part = oz_mask_new(&stored->grid, n_frames);
    part->oriented = stored->oriented;
    are_named &= name_labels(part, header->pairs, layer);
    for (int frame = 0; frame < n_frames; frame++) {
      part->labels[frame] = g_steal_pointer(&stored->labels[layer + frame]);
      g_autofree guint64 *counts = oz_mask_count_labels(part, frame);
      oz_label_converter_list_unnamed(counts, part);
    }
    is_renumbered |= renumber(part, taken);
    if (!oz_split_overlaps_add_group(masks, part, error))
      return NULL;
  }
  GPtrArray *warnings = ((OzMask *)masks->pdata[0])->warnings;
  g_ptr_array_extend(warnings, stored->warnings, (GCopyFunc)(GCallback)g_strdup, NULL);
  if (!are_named)
    g_ptr_array_add(warnings, g_strdup(_("Some of its labels’ names could not be read.")));
  if (is_renumbered)
    g_ptr_array_add(warnings, g_strdup(_("Its layers use the same numbers, so the labels of later "
                                         "layers were given new ones.")));
  return g_steal_pointer(&masks);
}
