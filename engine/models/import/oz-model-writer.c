#include "engine/models/import/oz-model-writer.h"

#include <glib/gi18n-lib.h>
#include <isa-l/crc.h>

#include "engine/base/oz-error.h"
#include "engine/nn/oz-half.h"
#include "engine/nn/oz-weights.h"
#include "engine/os/oz-atomic-file.h"

struct _OzModelWriter {
  size_t width, size; /* in bytes: of a value, and of all tensors */
  JsonObject *header;
  GPtrArray *tensors; /* GBytes */
};

OzModelWriter *oz_model_writer_new(gboolean in_half_precision) {
  OzModelWriter *self = g_new(OzModelWriter, 1);
  *self = (OzModelWriter){in_half_precision ? sizeof(OzHalf) : sizeof(float), 0, json_object_new(),
                          g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};
  return self;
}

void oz_model_writer_free(OzModelWriter *self) {
  json_object_unref(self->header);
  g_ptr_array_unref(self->tensors);
  g_free(self);
}

static JsonArray *array_of(const gint64 *numbers, int count) {
  JsonArray *array = json_array_new();
  for (int i = 0; i < count; i++)
    json_array_add_int_element(array, numbers[i]);
  return array;
}

/* In place. Returns whether all are finite. */
static gboolean store(float *values, size_t count, gboolean as_halves) {
  gboolean finite = TRUE;
  for (size_t i = 0; !as_halves && i < count; i++)
    finite &= isfinite(values[i]) != 0;
  for (size_t i = 0; as_halves && i < count; i++) {
    const OzHalf half = oz_half_from_float(values[i]);
    finite &= isfinite(oz_half_to_float(half)) != 0;
    memcpy((char *)values + i * sizeof half, &half, sizeof half);
  }
  return finite;
}

gboolean oz_model_writer_add(OzModelWriter *self, const char *name, float *values,
                             const gint64 *shape, int n_axes, GError **error) {
  g_autofree float *owned = values;
  size_t count = 1;
  for (int axis = 0; axis < n_axes; axis++)
    count *= shape[axis];
  const size_t size = count * self->width;
  if (json_object_has_member(self->header, name))
    return oz_fail(error, OZ_ERROR_CORRUPT, _("The tensor “%s” is damaged"), name);
  if (self->size + size > OZ_MAX_MODEL_BYTES)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("A model file can be 8 GiB at most"));
  if (!store(owned, count, self->width == sizeof(OzHalf)))
    return oz_fail(error, OZ_ERROR_CORRUPT, _("The tensor “%s” has values that are not finite"),
                   name);
  g_ptr_array_add(self->tensors, g_bytes_new_take(g_realloc(g_steal_pointer(&owned), size), size));
  JsonObject *entry = json_object_new();
  json_object_set_string_member(entry, "dtype", self->width == sizeof(OzHalf) ? "F16" : "F32");
  json_object_set_array_member(entry, "shape", array_of(shape, n_axes));
  json_object_set_array_member(
      entry, "data_offsets",
      array_of((gint64[]){(gint64)self->size, (gint64)(self->size + size)}, 2));
  json_object_set_object_member(self->header, name, entry);
  self->size += size;
  return TRUE;
}

size_t oz_model_writer_count_parameters(const OzModelWriter *self) {
  return self->size / self->width;
}

static char *print(JsonObject *object) {
  g_autoptr(JsonNode) node = json_node_init_object(json_node_alloc(), object);
  return json_to_string(node, FALSE);
}

static void add_metadata(OzModelWriter *self, int version, JsonObject *description) {
  g_autofree char *text = print(description);
  guint32 checksum = crc32_gzip_refl(0, (const guint8 *)text, strlen(text));
  for (guint i = 0; i < self->tensors->len; i++)
    checksum = crc32_gzip_refl(checksum, g_bytes_get_data(self->tensors->pdata[i], NULL),
                               g_bytes_get_size(self->tensors->pdata[i]));
  g_autofree char *number = g_strdup_printf("%d", version);
  g_autofree char *digits = g_strdup_printf("%08x", checksum);
  JsonObject *metadata = json_object_new();
  json_object_set_string_member(metadata, "organza_model_version", number);
  json_object_set_string_member(metadata, "description", text);
  json_object_set_string_member(metadata, "crc32", digits);
  json_object_set_object_member(self->header, "__metadata__", metadata);
}

gboolean oz_model_writer_save(OzModelWriter *self, int version, JsonObject *description,
                              const char *path, GCancellable *cancellable, GError **error) {
  add_metadata(self, version, description);
  g_autofree char *text = print(self->header);
  g_autoptr(GString) header = g_string_new(text);
  while (header->len % sizeof(guint64) != 0)
    g_string_append_c(header, ' ');
  const guint64 length = header->len;
  g_autoptr(OzAtomicFile) file = oz_atomic_file_new(path, cancellable, error);
  gboolean written = file != NULL && oz_atomic_file_write(file, &length, sizeof length, error) &&
                     oz_atomic_file_write(file, header->str, length, error);
  for (guint i = 0; written && i < self->tensors->len; i++)
    written = oz_atomic_file_write(file, g_bytes_get_data(self->tensors->pdata[i], NULL),
                                   g_bytes_get_size(self->tensors->pdata[i]), error);
  return written && oz_atomic_file_commit(file, error);
}
