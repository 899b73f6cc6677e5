/* 3D Slicer describes each segment by pairs such as "Segment0_Name:=liver". Segments that overlap
 * are in different layers. Before Slicer 4.11 each had a layer to itself, and named none. */
#include "engine/io/oz-nrrd.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/io/oz-mask-metadata.h"
#include "engine/labels/oz-split-overlaps.h"

#define MOST_LAYERS 4096

static const char *field_of(GHashTable *pairs, int segment, const char *name) {
  g_autofree char *key = g_strdup_printf("Segment%d_%s", segment, name);
  return g_hash_table_lookup(pairs, key);
}

static gboolean has_segment(GHashTable *pairs, int segment) {
  return field_of(pairs, segment, "ID") != NULL || field_of(pairs, segment, "Name") != NULL ||
         field_of(pairs, segment, "LabelValue") != NULL;
}

gboolean oz_nrrd_has_segments(GHashTable *pairs) {
  return pairs != NULL && has_segment(pairs, 0);
}

/* Leaves *value alone where the segment does not say. */
static gboolean read_number(GHashTable *pairs, int segment, const char *name, int least, int most,
                            guint64 *value, GError **error) {
  g_autofree char *text = g_strdup(field_of(pairs, segment, name));
  return text == NULL ||
         g_ascii_string_to_unsigned(g_strstrip(text), 10, least, most, value, NULL) ||
         oz_fail(error, OZ_ERROR_CORRUPT, _("The header is corrupt: Segment%d_%s is out of range"),
                 segment, name);
}

static void read_color(const char *text, guint32 *color) {
  guint32 result = 0;
  for (int channel = 0; channel < 3; channel++) {
    char *end;
    double level = g_ascii_strtod(text, &end);
    if (end == text || *end == ',' || !(level >= 0 && level <= 1))
      return;
    result = result << 8 | (guint32)lround(level * 255);
    text = end;
  }
  *color = result;
}

static OzStructure *read_segment(GHashTable *pairs, int segment, guint16 number) {
  OzStructure *structure = oz_structure_new(number);
  const char *name = field_of(pairs, segment, "Name"), *color = field_of(pairs, segment, "Color");
  g_autofree char *valid = g_strstrip(g_utf8_make_valid(name != NULL ? name : "", -1));
  /* Slicer wants a name for each, and makes such a one up. */
  g_autofree char *placeholder = g_strdup_printf("Segment_%d", number);
  if (*valid != '\0' && !g_str_equal(valid, placeholder))
    oz_structure_set_name(structure, valid);
  if (color != NULL)
    read_color(color, &structure->color);
  return structure;
}

void oz_nrrd_read_first_layer_structures(OzMask *mask, GHashTable *pairs) {
  for (int segment = 0; pairs != NULL && has_segment(pairs, segment); segment++) {
    guint64 layer = 0, number = 0;
    if (read_number(pairs, segment, "Layer", 0, MOST_LAYERS, &layer, NULL) && layer == 0 &&
        read_number(pairs, segment, "LabelValue", 1, G_MAXUINT16, &number, NULL) && number != 0)
      oz_mask_set_structure(mask, read_segment(pairs, segment, number));
  }
}

static OzMask *take_layer(OzMask *layers, int layer) {
  OzMask *mask = oz_mask_new(&layers->grid, 1);
  mask->oriented = layers->oriented;
  mask->labels[0] = g_steal_pointer(&layers->labels[layer]);
  return mask;
}

static gboolean pack_segments(GPtrArray *masks, OzMask *layers, GHashTable *pairs, GError **error) {
  for (int layer = 0; layer < layers->n_frames; layer++) {
    g_autoptr(OzMask) part = take_layer(layers, layer);
    if (!oz_split_overlaps_add(masks, part, read_segment(pairs, layer, layer + 1), error))
      return FALSE;
  }
  return TRUE;
}

/* Slicer's pairs come first, as other programs change those alone. */
static void add_description(OzMask *mask, const guint64 *counts, const char *text) {
  g_autoptr(OzMask) described = oz_mask_new(&mask->grid, 1);
  described->oriented = mask->oriented;
  const gboolean is_valid = text != NULL && oz_mask_metadata_read(described, counts, text, NULL);
  oz_mask_add_caveats(mask, &described->caveats);
  if (!is_valid)
    return;
  mask->origin = described->origin;
  mask->model = g_steal_pointer(&described->model);
  mask->assessment = g_steal_pointer(&described->assessment);
  for (guint i = 0; i < mask->structures->len; i++) {
    OzStructure *structure = mask->structures->pdata[i];
    const OzStructure *ours = oz_mask_find_structure(described, structure->number);
    if (ours != NULL && g_strcmp0(ours->name, structure->name) == 0) {
      g_free(structure->key);
      structure->key = g_strdup(ours->key);
    }
  }
}

static gboolean name_layers(GPtrArray *masks, OzMask *layers, GHashTable *pairs, GError **error) {
  for (int layer = 0; layer < layers->n_frames; layer++)
    g_ptr_array_add(masks, take_layer(layers, layer));
  for (int segment = 0; has_segment(pairs, segment); segment++) {
    guint64 layer = 0, label = MIN(segment + 1, G_MAXUINT16);
    if (!read_number(pairs, segment, "Layer", 0, layers->n_frames - 1, &layer, error) ||
        !read_number(pairs, segment, "LabelValue", 1, G_MAXUINT16, &label, error))
      return FALSE;
    oz_mask_set_structure(masks->pdata[layer], read_segment(pairs, segment, label));
  }
  for (guint i = 0; i < masks->len; i++) {
    g_autofree guint64 *counts = oz_mask_count_labels(masks->pdata[i], 0);
    g_autofree char *key = g_strdup_printf(OZ_NRRD_DESCRIPTION_KEY, i);
    add_description(masks->pdata[i], counts, g_hash_table_lookup(pairs, key));
    oz_label_converter_list_unnamed(counts, masks->pdata[i]);
  }
  return TRUE;
}

GPtrArray *oz_nrrd_split_layers(OzMask *layers, GHashTable *pairs, GError **error) {
  if (layers->n_frames > MOST_LAYERS) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("It has more than %d layers"), MOST_LAYERS);
    return NULL;
  }
  g_autoptr(GPtrArray) masks = g_ptr_array_new_with_free_func((GDestroyNotify)oz_mask_unref);
  const gboolean is_old = field_of(pairs, 0, "Layer") == NULL &&
                          field_of(pairs, 0, "LabelValue") == NULL &&
                          (layers->n_frames > 1 || !has_segment(pairs, 1));
  if (is_old && !pack_segments(masks, layers, pairs, error))
    return NULL;
  if (!is_old && !name_layers(masks, layers, pairs, error))
    return NULL;
  for (guint i = 0; i < layers->warnings->len; i++)
    g_ptr_array_add(((OzMask *)masks->pdata[0])->warnings, g_strdup(layers->warnings->pdata[i]));
  return g_steal_pointer(&masks);
}
