/* MITK stores a label map for each group of labels, and describes the groups in JSON. Its labels
 * have one numbering across the groups. */
#include "engine/io/oz-nrrd.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-json.h"
#include "engine/io/oz-mitk-layers.h"
#include "engine/labels/oz-split-overlaps.h"

#define GROUPS_KEY "org.mitk.multilabel.segmentation.labelgroups"

gboolean oz_nrrd_has_groups(GHashTable *pairs) {
  return pairs != NULL &&
         (g_hash_table_contains(pairs, GROUPS_KEY) || oz_mitk_layers_are_in(pairs));
}

static void read_color(JsonObject *label, guint32 *color) {
  JsonObject *property = oz_json_object(label, "color", NULL);
  double levels[3];
  if (oz_json_numbers(property != NULL ? property : label, property != NULL ? "value" : "color",
                      levels, 3, NULL) != 3)
    return;
  *color = 0;
  for (int channel = 0; channel < 3; channel++)
    *color = *color << 8 | (guint32)lround(255 * CLAMP(levels[channel], 0, 1));
}

static void name_labels(OzMask *mask, JsonObject *group) {
  JsonArray *labels = oz_json_objects(group, "labels", NULL);
  for (guint i = 0; labels != NULL && i < json_array_get_length(labels); i++) {
    JsonObject *label = json_array_get_object_element(labels, i);
    const char *name = oz_json_string(label, "name", NULL);
    int number;
    if (!oz_json_int(label, "value", 1, G_MAXUINT16, &number, NULL))
      continue;
    OzStructure *structure = oz_structure_new(number);
    oz_structure_set_name(structure, name != NULL && *name != '\0' ? name : NULL);
    read_color(label, &structure->color);
    oz_mask_set_structure(mask, structure);
  }
}

GPtrArray *oz_nrrd_merge_groups(OzMask *stored, const OzVolumeHeader *header, GError **error) {
  if (!g_hash_table_contains(header->pairs, GROUPS_KEY))
    return oz_mitk_layers_merge(stored, header, error);
  g_autofree char *text = g_strdup_printf(
      "{\"groups\": %s}", (const char *)g_hash_table_lookup(header->pairs, GROUPS_KEY));
  g_autoptr(JsonObject) root = oz_json_parse(text, strlen(text), error);
  JsonArray *groups = root != NULL ? oz_json_objects(root, "groups", error) : NULL;
  if (groups == NULL)
    return NULL;
  /* A single group can have frames in time. */
  const int n_groups = header->has_channels ? stored->n_frames : 1;
  const int n_frames = stored->n_frames / n_groups;
  if (n_groups > MAX((int)json_array_get_length(groups), 1)) {
    oz_fail(error, OZ_ERROR_CORRUPT, _("The header is corrupt: it describes too few label groups"));
    return NULL;
  }
  g_autoptr(GPtrArray) masks = g_ptr_array_new_with_free_func((GDestroyNotify)oz_mask_unref);
  for (int group = 0; group < n_groups; group++) {
    g_autoptr(OzMask) part = oz_mask_new(&stored->grid, n_frames);
    part->oriented = stored->oriented;
    if (json_array_get_length(groups) > 0)
      name_labels(part, json_array_get_object_element(groups, group));
    for (int frame = 0; frame < n_frames; frame++) {
      part->labels[frame] = g_steal_pointer(&stored->labels[group + frame]);
      g_autofree guint64 *counts = oz_mask_count_labels(part, frame);
      oz_label_converter_list_unnamed(counts, part);
    }
    if (!oz_split_overlaps_add_group(masks, part, error))
      return NULL;
  }
  g_ptr_array_extend(((OzMask *)masks->pdata[0])->warnings, stored->warnings,
                     (GCopyFunc)(GCallback)g_strdup, NULL);
  return g_steal_pointer(&masks);
}
