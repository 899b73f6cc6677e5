#include "engine/metrics/oz-mapping.h"

#include <glib/gi18n-lib.h>

#define NO_PARTNER_WORD "none"

static OzLabelPair pair_at(const GArray *mapping, guint i) {
  return g_array_index(mapping, OzLabelPair, i);
}

GArray *oz_mapping_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(OzLabelPair));
}

void oz_mapping_add(GArray *mapping, guint16 from, int to) {
  OzLabelPair pair = {from, to};
  g_array_append_val(mapping, pair);
}

gboolean oz_mapping_has(const GArray *mapping, guint16 from, int to) {
  for (guint i = 0; i < mapping->len; i++)
    if (pair_at(mapping, i).from == from && pair_at(mapping, i).to == to)
      return TRUE;
  return FALSE;
}

void oz_mapping_remove(GArray *mapping, guint16 from) {
  for (guint i = mapping->len; i > 0; i--)
    if (pair_at(mapping, i - 1).from == from)
      g_array_remove_index(mapping, i - 1);
}

/* Appends the labels of "1+2", as int. */
static gboolean parse_labels(const char *text, GArray *labels) {
  g_auto(GStrv) words = g_strsplit(text, "+", -1);
  for (char **word = words; *word != NULL; word++) {
    guint64 label;
    if (!g_ascii_string_to_unsigned(g_strstrip(*word), 10, 1, G_MAXUINT16, &label, NULL))
      return FALSE;
    g_array_append_vals(labels, &(int){(int)label}, 1);
  }
  return labels->len > 0;
}

static gboolean parse_targets(const char *text, GArray *targets) {
  const gboolean none = g_ascii_strcasecmp(text, NO_PARTNER_WORD) == 0;
  if (!none && !g_str_equal(text, "0"))
    return parse_labels(text, targets);
  g_array_append_vals(targets, &(int){none ? OZ_NO_PARTNER : 0}, 1);
  return TRUE;
}

static gboolean parse_item(const char *item, guint8 *seen, GArray *mapping, GError **error) {
  g_auto(GStrv) sides = g_strsplit(item, "=", -1);
  g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(int));
  g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(int));
  if (g_strv_length(sides) != 2 || !parse_labels(sides[0], sources) ||
      !parse_targets(g_strstrip(sides[1]), targets)) {
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                _("“%s” is not a pair of labels, such as 6=1, 6=1+2, 2=0 or 1=none"), item);
    return FALSE;
  }
  for (guint i = 0; i < sources->len; i++) {
    const int from = g_array_index(sources, int, i);
    if (seen[from]++) {
      g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                  _("The mask’s label %d is given twice. For several partners, write 6=1+2."),
                  from);
      return FALSE;
    }
    /* The first label connects all the targets, so one pair does for each of the others. */
    for (guint n = 0; n < (i == 0 ? targets->len : 1); n++)
      oz_mapping_add(mapping, from, g_array_index(targets, int, n));
  }
  return TRUE;
}

GArray *oz_mapping_parse(const char *text, GError **error) {
  g_autoptr(GArray) mapping = oz_mapping_new();
  g_autofree guint8 *seen = g_new0(guint8, G_MAXUINT16 + 1);
  g_auto(GStrv) items = g_strsplit(text, ",", -1);
  for (char **item = items; *item != NULL; item++)
    if (!parse_item(*item, seen, mapping, error))
      return NULL;
  return g_steal_pointer(&mapping);
}

static int compare_pairs(gconstpointer first, gconstpointer second) {
  const OzLabelPair *a = first, *b = second;
  return a->from != b->from ? a->from - b->from : a->to - b->to;
}

void oz_mapping_sort(GArray *mapping) {
  g_array_sort(mapping, compare_pairs);
}

char *oz_mapping_to_string(const GArray *mapping) {
  g_autoptr(GArray) sorted = g_array_copy((GArray *)mapping);
  oz_mapping_sort(sorted);
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < sorted->len; i++) {
    const OzLabelPair pair = pair_at(sorted, i);
    if (i > 0 && pair.from == pair_at(sorted, i - 1).from)
      g_string_append_c(text, '+');
    else
      g_string_append_printf(text, "%s%d=", i > 0 ? "," : "", pair.from);
    if (pair.to == OZ_NO_PARTNER)
      g_string_append(text, NO_PARTNER_WORD);
    else
      g_string_append_printf(text, "%d", pair.to);
  }
  return g_string_free(text, FALSE);
}

char *oz_labels_to_string(const GArray *labels) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < labels->len; i++)
    g_string_append_printf(text, "%s%d", i > 0 ? "+" : "", g_array_index(labels, guint16, i));
  return g_string_free(text, FALSE);
}
