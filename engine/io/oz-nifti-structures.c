/* Structures in header extensions: our own JSON, which docs/files.md defines, and Caret's XML. An
 * extension is its size, a multiple of 16, and a code, 32 bits each, and then its content. */
#include "io/oz-nifti-private.h"

#include <glib/gi18n-lib.h>

#include "base/oz-error.h"
#include "base/oz-json.h"
#include "io/oz-caret-table.h"

#define VERSION_MEMBER "organza_mask"
#define VERSION 1
#define PREFIX_BYTES 8

static const char *const origins[] = {
    [OZ_ORIGIN_LOADED] = "unknown",
    [OZ_ORIGIN_MODEL] = "model",
    [OZ_ORIGIN_CORRECTED] = "corrected",
    [OZ_ORIGIN_SYNTHETIC] = "synthetic",
};

/* Sets *text to the first extension that holds `mark`, if one does. The code is no guide: like
 * ours, TotalSegmentator's is 0. */
static gboolean find_extension(const OzNiftiHeader *header, const char *extensions,
                               const char *mark, char **text, GError **error) {
  for (size_t start = 0; start + PREFIX_BYTES <= header->extension_bytes;) {
    guint32 size;
    memcpy(&size, extensions + start, sizeof size);
    size = header->swapped ? GUINT32_SWAP_LE_BE(size) : size;
    if (size == 0)
      break; /* padding up to the voxels */
    if (size < PREFIX_BYTES || size > header->extension_bytes - start)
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

/* Many programs pass an extension on unread while they change the voxels under it. */
static gboolean counts_match(JsonArray *entries, const GPtrArray *structures,
                             const guint64 *counts) {
  guint64 unlisted = 0;
  for (int label = 1; label <= G_MAXUINT16; label++)
    unlisted += counts[label];
  for (guint i = 0; i < structures->len; i++) {
    guint64 count = counts[((const OzStructure *)structures->pdata[i])->number];
    double stated;
    if (!oz_json_double(json_array_get_object_element(entries, i), "voxels", (double)count,
                        (double)count, &stated, NULL))
      return FALSE;
    unlisted -= count;
  }
  return unlisted == 0;
}

/* Whether a label now has exactly the voxels that another has lost, or those of all of them. */
static gboolean was_renumbered(JsonArray *entries, const GPtrArray *structures,
                               const guint64 *counts) {
  g_autofree guint64 *stated = g_new0(guint64, G_MAXUINT16 + 1);
  g_autoptr(GHashTable) lost = g_hash_table_new(g_int64_hash, g_int64_equal);
  guint64 total = 0;
  for (guint i = 0; i < structures->len; i++) {
    guint16 label = ((const OzStructure *)structures->pdata[i])->number;
    double count;
    if (!oz_json_double(json_array_get_object_element(entries, i), "voxels", 0, 1e15, &count, NULL))
      return FALSE;
    total += stated[label] = (guint64)count;
    if (stated[label] != counts[label])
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
  if (was_renumbered(entries, structures, counts))
    return oz_fail(error, OZ_ERROR_MISMATCH, _("Another program has renumbered them"));
  take_structures(mask, structures);
  mask->model = g_strdup(oz_json_string(root, "model", NULL));
  mask->origin = origin_named(oz_json_string(root, "origin", NULL));
  if (mask->origin == OZ_ORIGIN_MODEL && !counts_match(entries, structures, counts))
    mask->origin = OZ_ORIGIN_CORRECTED;
  return TRUE;
}

static gboolean read_extensions(OzMask *mask, const guint64 *counts, const OzNiftiHeader *header,
                                const char *extensions, GError **error) {
  g_autofree char *text = NULL;
  if (!find_extension(header, extensions, "\"" VERSION_MEMBER "\"", &text, error))
    return FALSE;
  if (text != NULL)
    return read_json(mask, counts, text, error);
  if (!find_extension(header, extensions, "<LabelTable", &text, error))
    return FALSE;
  if (text == NULL)
    return TRUE;
  g_autoptr(GPtrArray) structures = oz_caret_table_parse(text, strlen(text), error);
  if (structures != NULL)
    take_structures(mask, structures);
  return structures != NULL;
}

void oz_nifti_structures_read(OzMask *mask, const guint64 *counts, const OzNiftiHeader *header,
                              const char *extensions) {
  g_autoptr(GError) error = NULL;
  if (header->has_extensions && !read_extensions(mask, counts, header, extensions, &error))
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
