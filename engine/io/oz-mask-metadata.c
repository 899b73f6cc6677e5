#include "engine/io/oz-mask-metadata.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"

#define VERSION 1

static const char *const origins[] = {
    [OZ_ORIGIN_LOADED] = "unknown",
    [OZ_ORIGIN_MODEL] = "model",
    [OZ_ORIGIN_CORRECTED] = "corrected",
    [OZ_ORIGIN_SYNTHETIC] = "synthetic",
};

/* The voxels of each label when the file was saved; NULL unless every entry says. */
static guint64 *stated_counts(JsonArray *entries, const GPtrArray *structures) {
  g_autofree guint64 *stated = g_new0(guint64, G_MAXUINT16 + 1);
  for (guint i = 0; i < structures->len; i++) {
    double count;
    if (!oz_json_double(json_array_get_object_element(entries, i), "voxels", 0, 1e15, &count, NULL))
      return NULL;
    stated[((const OzStructure *)structures->pdata[i])->number] = (guint64)count;
  }
  return g_steal_pointer(&stated);
}

/* Whether a label now has exactly the voxels that another has lost, or those of all of them. */
static gboolean was_renumbered(guint64 *stated, const guint64 *counts) {
  g_autoptr(GHashTable) lost = g_hash_table_new(g_int64_hash, g_int64_equal);
  guint64 total = 0;
  for (int label = 1; label <= G_MAXUINT16; label++) {
    total += stated[label];
    if (stated[label] > 0 && stated[label] != counts[label])
      g_hash_table_add(lost, &stated[label]);
  }
  if (g_hash_table_size(lost) > 0)
    g_hash_table_add(lost, &total);
  for (int label = 1; label <= G_MAXUINT16; label++)
    if (counts[label] > 0 && counts[label] != stated[label] &&
        g_hash_table_contains(lost, &counts[label]))
      return TRUE;
  return FALSE;
}

static OzOrigin origin_named(const char *name) {
  for (size_t origin = 0; origin < G_N_ELEMENTS(origins); origin++)
    if (g_strcmp0(name, origins[origin]) == 0)
      return origin;
  return OZ_ORIGIN_LOADED;
}

typedef struct {
  const guint64 *stated, *counts;
} Counts;

static gboolean has_stated_count(int frame, guint16 label, gconstpointer data) {
  const Counts *counts = data;
  return counts->stated[label] == counts->counts[label];
}

static void read_assessment(OzMask *mask, JsonObject *root, const Counts *counts) {
  JsonObject *object = oz_json_object(root, "assessment", NULL);
  if (object == NULL || counts->stated == NULL)
    return;
  g_autoptr(OzAssessment) stored = oz_assessment_from_json(object);
  g_clear_pointer(&mask->assessment, oz_assessment_unref);
  mask->assessment = oz_assessment_keep(stored, has_stated_count, counts);
}

static gboolean is_listed(int frame, guint16 label, gconstpointer mask) {
  return oz_mask_find_structure(mask, label) != NULL;
}

gboolean oz_mask_metadata_read(OzMask *mask, const guint64 *counts, const char *text,
                               GError **error) {
  g_autoptr(JsonObject) root = oz_json_parse(text, strlen(text), error);
  int version;
  if (root == NULL || !oz_json_int(root, OZ_MASK_METADATA_MEMBER, 1, G_MAXINT, &version, error))
    return FALSE;
  if (version > VERSION)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("A newer version of Organza saved them"));
  oz_mask_read_caveats(mask, root);
  JsonArray *entries = oz_json_objects(root, "structures", error);
  if (entries == NULL)
    return FALSE;
  g_autoptr(GPtrArray) structures =
      g_ptr_array_new_with_free_func((GDestroyNotify)oz_structure_free);
  for (guint i = 0; i < json_array_get_length(entries); i++) {
    OzStructure *structure =
        oz_structure_from_json(json_array_get_object_element(entries, i), error);
    if (structure == NULL)
      return FALSE;
    g_ptr_array_add(structures, structure);
  }
  /* Many programs pass a description on unread while they change the voxels under it. */
  g_autofree guint64 *stated = stated_counts(entries, structures);
  if (stated != NULL && was_renumbered(stated, counts))
    return oz_fail(error, OZ_ERROR_MISMATCH, _("Another program has renumbered them"));
  for (guint i = 0; i < structures->len; i++)
    oz_mask_set_structure(mask, oz_structure_copy(structures->pdata[i]));
  mask->model = g_strdup(oz_json_string(root, "model", NULL));
  mask->origin = origin_named(oz_json_string(root, "origin", NULL));
  if (mask->origin == OZ_ORIGIN_MODEL &&
      (stated == NULL || memcmp(stated + 1, counts + 1, G_MAXUINT16 * sizeof *counts) != 0))
    mask->origin = OZ_ORIGIN_CORRECTED;
  read_assessment(mask, root, &(Counts){stated, counts});
  return TRUE;
}

char *oz_mask_metadata_write(const OzMask *mask, const guint64 *counts) {
  JsonArray *entries = json_array_new();
  for (guint i = 0; i < mask->structures->len; i++) {
    const OzStructure *structure = mask->structures->pdata[i];
    JsonObject *entry = oz_structure_to_json(structure);
    json_object_set_int_member(entry, "voxels", (gint64)counts[structure->number]);
    json_array_add_object_element(entries, entry);
  }
  g_autoptr(JsonObject) root = json_object_new();
  json_object_set_int_member(root, OZ_MASK_METADATA_MEMBER, VERSION);
  json_object_set_string_member(root, "origin", origins[mask->origin]);
  if (mask->model != NULL) {
    g_autofree char *model = g_utf8_make_valid(mask->model, -1); /* it comes from a file name */
    json_object_set_string_member(root, "model", model);
  }
  json_object_set_array_member(root, "structures", entries);
  oz_caveats_write(&mask->caveats, root);
  if (mask->assessment != NULL) {
    g_autoptr(OzAssessment) listed = oz_assessment_keep(mask->assessment, is_listed, mask);
    json_object_set_object_member(root, "assessment", oz_assessment_to_json(listed));
  }
  g_autoptr(JsonNode) node = json_node_init_object(json_node_alloc(), root);
  return json_to_string(node, FALSE);
}
