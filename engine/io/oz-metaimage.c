/* The header is lines of "Key = value", of which ElementDataFile comes last. Positions are LPS. */
#include "engine/io/oz-metaimage.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/io/oz-data-files.h"
#include "engine/io/oz-header-text.h"

#define MOST_DIMENSIONS 4

static const struct {
  const char *name;
  OzScalar type;
} types[] = {
    {"MET_CHAR", OZ_INT8},         {"MET_UCHAR", OZ_UINT8},   {"MET_SHORT", OZ_INT16},
    {"MET_USHORT", OZ_UINT16},     {"MET_INT", OZ_INT32},     {"MET_UINT", OZ_UINT32},
    {"MET_LONG", OZ_INT32},        {"MET_ULONG", OZ_UINT32},  {"MET_LONG_LONG", OZ_INT64},
    {"MET_ULONG_LONG", OZ_UINT64}, {"MET_FLOAT", OZ_FLOAT32}, {"MET_DOUBLE", OZ_FLOAT64},
};

static const char *const synonyms[][2] = {
    {"Position", "Offset"},
    {"Origin", "Offset"},
    {"Orientation", "TransformMatrix"},
    {"Rotation", "TransformMatrix"},
    {"ElementByteOrderMSB", "BinaryDataByteOrderMSB"},
};

gboolean oz_metaimage_recognise(const char *start) {
  return g_regex_match_simple("^(\\xef\\xbb\\xbf)?[ \\t]*(ObjectType|NDims|DimSize)[ \\t]*=", start,
                              G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static gboolean fail_field(const char *key, GError **error) {
  return oz_fail(error, OZ_ERROR_CORRUPT, _("The header is corrupt: its %s is missing or invalid"),
                 key);
}

static gboolean read_fields(OzHeaderText *text, GHashTable *fields, GError **error) {
  while (!g_hash_table_contains(fields, "ElementDataFile")) {
    g_autofree char *line = oz_header_text_next_line(text);
    if (line == NULL)
      return fail_field("ElementDataFile", error);
    char *sign = strchr(line, '=');
    if (sign == NULL)
      continue;
    *sign = '\0';
    const char *key = g_strstrip(line);
    for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++)
      key = g_str_equal(key, synonyms[i][0]) ? synonyms[i][1] : key;
    g_hash_table_insert(fields, g_strdup(key), g_strdup(g_strstrip(sign + 1)));
  }
  return TRUE;
}

static gboolean is_true(GHashTable *fields, const char *key, gboolean otherwise) {
  const char *value = g_hash_table_lookup(fields, key);
  return value != NULL ? g_ascii_toupper(*value) == 'T' || *value == '1' : otherwise;
}

/* Leaves `values` alone where the field is absent. Writers of 2D files sometimes add a third. */
static gboolean read_numbers(GHashTable *fields, const char *key, double *values, int count,
                             GError **error) {
  const char *text = g_hash_table_lookup(fields, key);
  for (int i = 0; text != NULL && i < count; i++) {
    char *end;
    values[i] = g_ascii_strtod(text, &end);
    if (*end == ',')
      return oz_fail(error, OZ_ERROR_CORRUPT,
                     _("The header’s %s has a comma. Write decimal points, and spaces between the "
                       "numbers"),
                     key);
    if (end == text || !isfinite(values[i]) || (*end != '\0' && !g_ascii_isspace(*end)))
      return fail_field(key, error);
    text = end;
  }
  return TRUE;
}

/* Returns the number of dimensions, or 0. */
static int take_size(OzVolumeHeader *header, GHashTable *fields, GError **error) {
  const char *object = g_hash_table_lookup(fields, "ObjectType");
  double n = 0, channels = 1, lengths[MOST_DIMENSIONS] = {1, 1, 1, 1};
  if (object != NULL && g_ascii_strcasecmp(object, "Image") != 0)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("This MetaIO file holds no image"));
  if (!read_numbers(fields, "NDims", &n, 1, error) ||
      !read_numbers(fields, "ElementNumberOfChannels", &channels, 1, error))
    return 0;
  if (n < 1 || n != trunc(n))
    return fail_field("NDims", error);
  if (n > MOST_DIMENSIONS)
    return oz_volume_header_refuse_vectors(error);
  if (!g_hash_table_contains(fields, "DimSize"))
    return fail_field("DimSize", error);
  if (!read_numbers(fields, "DimSize", lengths, (int)n, error))
    return 0;
  if (channels != 1 && lengths[3] != 1)
    return oz_volume_header_refuse_vectors(error);
  header->has_channels = header->interleaved = channels != 1;
  lengths[3] *= channels;
  return oz_volume_header_set_size(header, lengths, error) ? (int)n : 0;
}

static gboolean take_type(OzVolumeHeader *header, GHashTable *fields, GError **error) {
  g_autofree char *name = g_strdup(g_hash_table_lookup(fields, "ElementType"));
  if (name != NULL && g_str_has_suffix(name, "_ARRAY"))
    *strrchr(name, '_') = '\0';
  for (size_t i = 0; name != NULL && i < G_N_ELEMENTS(types); i++) {
    if (g_str_equal(name, types[i].name)) {
      header->layout.type = types[i].type;
      return TRUE;
    }
  }
  return fail_field("ElementType", error);
}

/* ITK goes by the matrix, which is the identity where absent, and that is "RAI" in its terms. */
static gboolean is_oriented(GHashTable *fields, int n) {
  return n >= 3 && (g_hash_table_contains(fields, "TransformMatrix") ||
                    g_strcmp0(g_hash_table_lookup(fields, "AnatomicalOrientation"), "RAI") == 0);
}

static gboolean take_geometry(OzVolumeHeader *header, GHashTable *fields, int n, GError **error) {
  double spacing[MOST_DIMENSIONS] = {1, 1, 1, 1}, origin[MOST_DIMENSIONS] = {0};
  double matrix[MOST_DIMENSIONS * MOST_DIMENSIONS] = {0}; /* an axis' direction in each row */
  for (int axis = 0; axis < n; axis++)
    matrix[axis * n + axis] = 1;
  const char *spacing_key =
      g_hash_table_contains(fields, "ElementSpacing") ? "ElementSpacing" : "ElementSize";
  if (!read_numbers(fields, spacing_key, spacing, n, error) ||
      !read_numbers(fields, "Offset", origin, n, error) ||
      !read_numbers(fields, "TransformMatrix", matrix, n * n, error))
    return FALSE;
  if (!g_hash_table_contains(fields, spacing_key))
    oz_volume_header_warn(header,
                          _("The header gives no voxel spacing along an axis. It was taken as 1, "
                            "so volumes and distances may be wrong."));
  for (int row = 0; row < 3; row++) {
    const double to_ras = row < 2 ? -1 : 1;
    for (int axis = 0; axis < 3; axis++)
      header->grid.affine[row][axis] =
          to_ras * spacing[axis] * (axis < n && row < n ? matrix[axis * n + row] : axis == row);
    header->grid.affine[row][3] = to_ras * origin[row];
  }
  header->oriented = is_oriented(fields, n);
  return oz_volume_header_check_grid(header, error);
}

static gboolean take_layout(OzDataLayout *layout, GHashTable *fields, const char *path,
                            const OzHeaderText *text, GError **error) {
  double header_size = 0;
  if (!read_numbers(fields, "HeaderSize", &header_size, 1, error))
    return FALSE;
  if (header_size < OZ_OFFSET_FROM_END || header_size > 1e15)
    return fail_field("HeaderSize", error);
  const gboolean packed = is_true(fields, "CompressedData", FALSE);
  layout->offset = packed && header_size < 0 ? 0 : (gint64)header_size;
  layout->compression = packed ? OZ_COMPRESSION_DEFLATE : OZ_COMPRESSION_NONE;
  layout->encoding = is_true(fields, "BinaryData", TRUE) ? OZ_ENCODING_BINARY : OZ_ENCODING_DECIMAL;
  layout->swapped =
      is_true(fields, "BinaryDataByteOrderMSB", FALSE) != (G_BYTE_ORDER == G_BIG_ENDIAN);

  const char *data = g_hash_table_lookup(fields, "ElementDataFile");
  if (g_ascii_strcasecmp(data, "LOCAL") != 0)
    return oz_data_files_add(layout, path, data, oz_header_text_get_rest(text), error);
  /* Counted from the end, a truncated file would have its header read as voxels. */
  layout->offset = MAX(layout->offset, (gint64)text->position);
  g_ptr_array_add(layout->paths, g_strdup(path));
  return TRUE;
}

static const char *modality_of(GHashTable *fields) {
  const char *name = g_hash_table_lookup(fields, "Modality");
  return g_strcmp0(name, "MET_MOD_CT") == 0   ? "CT"
         : g_strcmp0(name, "MET_MOD_MR") == 0 ? "MR"
                                              : NULL;
}

OzVolumeHeader *oz_metaimage_read_header(const char *path, GError **error) {
  g_auto(OzHeaderText) text = {0};
  g_autoptr(GHashTable) fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(OzVolumeHeader) header = oz_volume_header_new();
  if (!oz_header_text_read(&text, path, error) || !read_fields(&text, fields, error))
    return NULL;
  int n = take_size(header, fields, error);
  if (n == 0 || !take_type(header, fields, error) || !take_geometry(header, fields, n, error) ||
      !take_layout(&header->layout, fields, path, &text, error))
    return NULL;
  header->modality = modality_of(fields);
  return g_steal_pointer(&header);
}
