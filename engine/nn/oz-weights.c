#include "engine/nn/oz-weights.h"

#include <glib/gi18n-lib.h>
#include <isa-l/crc.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"
#include "engine/nn/oz-half.h"
#include "engine/os/oz-errno.h"
#include "engine/os/oz-file.h"

#define CHUNK_BYTES (256 << 10)
#define MAX_HEADER_BYTES (16 << 20)

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

struct _OzWeights {
  JsonObject *header, *metadata;
  OzFile *file;
  size_t start, size; /* of the tensors' bytes */
  GHashTable *unread; /* the tensors' names, which `header` owns */
};

static gboolean fail_truncated(GError **error) {
  return oz_fail(error, OZ_ERROR_CORRUPT, _("The file is truncated"));
}

static gboolean read_exactly(OzFile *file, size_t offset, void *bytes, size_t size,
                             GError **error) {
  const gssize count = oz_file_read_at(file, offset, bytes, size);
  if (count < 0)
    return oz_fail_errno(error, errno);
  return (size_t)count == size || fail_truncated(error);
}

static gboolean read_data(const OzWeights *weights, size_t offset, void *bytes, size_t size,
                          GError **error) {
  return read_exactly(weights->file, weights->start + offset, bytes, size, error);
}

static gboolean read_header(OzWeights *weights, const char *path, GError **error) {
  OzFileInfo info;
  if (!oz_file_query(path, &info))
    return oz_fail_errno(error, errno);
  if (!info.is_regular)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("Not a model file"));
  if (info.stamp.size > OZ_MAX_MODEL_BYTES)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("A model file can be 8 GiB at most"));
  OzFile *file = weights->file = oz_file_open(path);
  if (file == NULL)
    return oz_fail_errno(error, errno);

  guint64 length;
  if (!read_exactly(file, 0, &length, sizeof length, error))
    return FALSE;
  if (length < 2 || length > MAX_HEADER_BYTES)
    return oz_fail(error, OZ_ERROR_CORRUPT, _("Not a model file"));
  if (sizeof length + length > (guint64)info.stamp.size)
    return fail_truncated(error);
  g_autofree char *text = g_malloc(length);
  if (!read_exactly(file, sizeof length, text, length, error) ||
      (weights->header = oz_json_parse(text, length, error)) == NULL)
    return FALSE;

  weights->start = sizeof length + length;
  weights->size = info.stamp.size - weights->start;
  return TRUE;
}

static gboolean find_bytes(const OzWeights *weights, const char *name, size_t *start, size_t *size,
                           GError **error) {
  double range[2];
  JsonObject *entry = oz_json_object(weights->header, name, error);
  if (entry == NULL)
    return FALSE;
  if (oz_json_numbers(entry, "data_offsets", range, 2, NULL) != 2 || range[0] < 0 ||
      range[0] > range[1])
    return oz_fail(error, OZ_ERROR_CORRUPT, _("The tensor “%s” is damaged"), name);
  if (range[1] > (double)weights->size)
    return fail_truncated(error);
  *start = (size_t)range[0];
  *size = (size_t)range[1] - *start;
  return TRUE;
}

OzWeights *oz_weights_load(const char *path, GError **error) {
  g_autoptr(OzWeights) weights = g_new0(OzWeights, 1);
  weights->unread = g_hash_table_new(g_str_hash, g_str_equal);
  if (!read_header(weights, path, error))
    return NULL;
  weights->metadata = oz_json_object(weights->header, "__metadata__", NULL);
  if (weights->metadata == NULL) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("Not an Organza model: it has no description"));
    return NULL;
  }
  g_autoptr(GList) names = json_object_get_members(weights->header);
  size_t total = 0;
  for (GList *name = names; name != NULL; name = name->next) {
    size_t start, size = 0;
    if (g_str_equal(name->data, "__metadata__"))
      continue;
    if (!find_bytes(weights, name->data, &start, &size, error))
      return NULL;
    g_hash_table_add(weights->unread, name->data);
    /* Tensors that overlap would let a small file ask for any amount of memory. */
    if ((total += size) > weights->size) {
      oz_fail(error, OZ_ERROR_CORRUPT, _("The tensor “%s” is damaged"), (const char *)name->data);
      return NULL;
    }
  }
  return g_steal_pointer(&weights);
}

void oz_weights_free(OzWeights *weights) {
  g_clear_pointer(&weights->header, json_object_unref);
  g_clear_pointer(&weights->file, oz_file_close);
  g_hash_table_unref(weights->unread);
  g_free(weights);
}

JsonObject *oz_weights_get_metadata(const OzWeights *weights) {
  return weights->metadata;
}

gboolean oz_weights_checksum(const OzWeights *weights, guint32 *crc, GError **error) {
  g_autofree guint8 *chunk = g_malloc(CHUNK_BYTES);
  for (size_t done = 0; done < weights->size; done += CHUNK_BYTES) {
    const size_t size = MIN(CHUNK_BYTES, weights->size - done);
    if (!read_data(weights, done, chunk, size, error))
      return FALSE;
    *crc = crc32_gzip_refl(*crc, chunk, size);
  }
  return TRUE;
}

float *oz_weights_read(const OzWeights *weights, const char *name, size_t count, GError **error) {
  size_t start = 0, size = 0;
  if (!find_bytes(weights, name, &start, &size, error))
    return NULL;
  g_hash_table_remove(weights->unread, name);
  const char *type = oz_json_string(oz_json_object(weights->header, name, NULL), "dtype", NULL);
  size_t width = g_strcmp0(type, "F16") == 0 ? 2 : g_strcmp0(type, "F32") == 0 ? 4 : 0;
  if (width == 0 || size != count * width) {
    oz_fail(error, OZ_ERROR_CORRUPT, _("The tensor “%s” has the wrong size or type"), name);
    return NULL;
  }
  g_autofree float *values = oz_try_alloc(count, sizeof *values, error);
  if (values == NULL || !read_data(weights, start, values, size, error))
    return NULL;
  /* From the end, so that halves are widened before they are overwritten. */
  for (size_t i = count; i-- > 0;) {
    const guint8 *bytes = (const guint8 *)values + i * width;
    if (width == 2)
      values[i] = oz_half_to_float((OzHalf){bytes[0] | bytes[1] << 8});
    if (!isfinite(values[i])) {
      oz_fail(error, OZ_ERROR_CORRUPT, _("The tensor “%s” is damaged"), name);
      return NULL;
    }
  }
  return g_steal_pointer(&values);
}

const char *oz_weights_find_unread(const OzWeights *weights) {
  GHashTableIter names;
  gpointer name = NULL;
  g_hash_table_iter_init(&names, weights->unread);
  g_hash_table_iter_next(&names, &name, NULL);
  return name;
}
