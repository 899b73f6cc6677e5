/* Structures in header extensions: our own JSON, which docs/files.md defines, and Caret's XML. An
 * extension is its size, a multiple of 16, and a code, 32 bits each, and then its content. */
#include "io/oz-nifti-private.h"

#include <glib/gi18n-lib.h>

#include "base/oz-error.h"
#include "base/oz-json.h"
#include "io/oz-caret-table.h"

#define VERSION_MEMBER "organza_mask"
#define VERSION 1
#define JSON_MARK "\"" VERSION_MEMBER "\""
#define XML_MARK "<LabelTable"
#define PREFIX_BYTES 8

static const char *const origins[] = {
    [OZ_ORIGIN_LOADED] = "unknown",
    [OZ_ORIGIN_MODEL] = "model",
    [OZ_ORIGIN_CORRECTED] = "corrected",
    [OZ_ORIGIN_SYNTHETIC] = "synthetic",
};

/* Sets *text to the first extension that holds `mark`, if one does. The code is no guide: like
 * ours, TotalSegmentator's is 0. */
static gboolean find_extension(const OzRaster *raster, const char *mark, char **text,
                               GError **error) {
  gsize total = 0;
  const char *extensions =
      raster->extensions != NULL ? g_bytes_get_data(raster->extensions, &total) : NULL;
  for (size_t start = 0; start + PREFIX_BYTES <= total;) {
    guint32 size;
    memcpy(&size, extensions + start, sizeof size);
    size = raster->layout.swapped ? GUINT32_SWAP_LE_BE(size) : size;
    if (size == 0)
      break; /* padding up to the voxels */
    if (size < PREFIX_BYTES || size > total - start)
      return oz_fail(error, OZ_ERROR_CORRUPT, _("A header extension has an impossible size"));
    const char *content = extensions + start + PREFIX_BYTES;
    if (g_strstr_len(content, size - PREFIX_BYTES, mark) != NULL) {
      *text = g_strndup(content, size - PREFIX_BYTES);
      break;
    }
    start += size;
  }
  return TRUE;
}

static void take_structures(OzMask *mask, GPtrArray *structures) {
  for (guint i = 0; i < structures->len; i++)
    oz_mask_set_structure(mask, oz_structure_copy(structures->pdata[i]));
}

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

static gboolean read_json(OzMask *mask, const guint64 *counts, const char *text, GError **error) {
  g_autoptr(JsonObject) root = oz_json_parse(text, strlen(text), error);
  int version;
  if (root == NULL || !oz_json_int(root, VERSION_MEMBER, 1, G_MAXINT, &version, error))
    return FALSE;
  if (version > VERSION)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("A newer version of Organza saved them"));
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
  /* Many programs pass an extension on unread while they change the voxels under it. */
  g_autofree guint64 *stated = stated_counts(entries, structures);
  if (stated != NULL && was_renumbered(stated, counts))
    return oz_fail(error, OZ_ERROR_MISMATCH, _("Another program has renumbered them"));
  take_structures(mask, structures);
  mask->model = g_strdup(oz_json_string(root, "model", NULL));
  mask->origin = origin_named(oz_json_string(root, "origin", NULL));
  if (mask->origin == OZ_ORIGIN_MODEL &&
      (stated == NULL || memcmp(stated + 1, counts + 1, G_MAXUINT16 * sizeof *counts) != 0))
    mask->origin = OZ_ORIGIN_CORRECTED;
  return TRUE;
}

static gboolean read_extensions(OzMask *mask, const guint64 *counts, const OzRaster *raster,
                                GError **error) {
  g_autofree char *text = NULL;
  if (!find_extension(raster, JSON_MARK, &text, error))
    return FALSE;
  if (text != NULL)
    return read_json(mask, counts, text, error);
  if (!find_extension(raster, XML_MARK, &text, error))
    return FALSE;
  if (text == NULL)
    return TRUE;
  g_autoptr(GPtrArray) structures = oz_caret_table_parse(text, strlen(text), error);
  if (structures != NULL)
    take_structures(mask, structures);
  return structures != NULL;
}

gboolean oz_nifti_has_structures(const OzRaster *raster) {
  g_autofree char *json = NULL, *xml = NULL;
  return find_extension(raster, JSON_MARK, &json, NULL) &&
         find_extension(raster, XML_MARK, &xml, NULL) && (json != NULL || xml != NULL);
}

void oz_nifti_read_structures(OzMask *mask, const guint64 *counts, const OzRaster *raster) {
  g_autoptr(GError) error = NULL;
  if (!read_extensions(mask, counts, raster, &error))
    g_ptr_array_add(mask->warnings,
                    g_strdup_printf(_("The labels were read without their names and colours. %s."),
                                    error->message));
}

static char *to_json(const OzMask *mask, const guint64 *counts) {
  JsonArray *entries = json_array_new();
  for (guint i = 0; i < mask->structures->len; i++) {
    const OzStructure *structure = mask->structures->pdata[i];
    JsonObject *entry = oz_structure_to_json(structure);
    json_object_set_int_member(entry, "voxels", (gint64)counts[structure->number]);
    json_array_add_object_element(entries, entry);
  }
  g_autoptr(JsonObject) root = json_object_new();
  json_object_set_int_member(root, VERSION_MEMBER, VERSION);
  json_object_set_string_member(root, "origin", origins[mask->origin]);
  if (mask->model != NULL) {
    g_autofree char *model = g_utf8_make_valid(mask->model, -1); /* it comes from a file name */
    json_object_set_string_member(root, "model", model);
  }
  json_object_set_array_member(root, "structures", entries);
  g_autoptr(JsonNode) node = json_node_init_object(json_node_alloc(), root);
  return json_to_string(node, FALSE);
}

GBytes *oz_nifti_structures_encode(const OzMask *mask, const guint64 *counts) {
  g_autofree char *text = to_json(mask, counts);
  size_t size = (PREFIX_BYTES + strlen(text) + 16) / 16 * 16;
  const gint32 prefix[] = {(gint32)size, NIFTI_ECODE_IGNORE};
  char *extension = g_malloc0(size);
  memcpy(extension, prefix, PREFIX_BYTES);
  g_strlcpy(extension + PREFIX_BYTES, text, size - PREFIX_BYTES);
  return g_bytes_new_take(extension, size);
}
