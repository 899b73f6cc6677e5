#include "engine/models/import/oz-checkpoint.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/models/import/oz-pickle.h"
#include "engine/nn/oz-half.h"

#define INDEX_NAME "data.pkl"
#define MAX_INDEX_BYTES (256 << 20)
#define MAX_TENSORS 100000

enum { SINGLE, HALF, BRAIN_FLOAT, DOUBLE, N_TYPES };

static const struct {
  const char *name;
  size_t size;
} types[] = {[SINGLE] = {"FloatStorage", 4},
             [HALF] = {"HalfStorage", 2},
             [BRAIN_FLOAT] = {"BFloat16Storage", 2},
             [DOUBLE] = {"DoubleStorage", 8}};

static gboolean fail_foreign(GError **error) {
  return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("Not a checkpoint of nnU-Net version 2"));
}

void oz_checkpoint_reword(GError **error) {
  if (error == NULL || !g_error_matches(*error, OZ_ERROR, OZ_ERROR_CORRUPT))
    return;
  g_clear_error(error);
  oz_fail(error, OZ_ERROR_CORRUPT, _("The checkpoint is damaged or incomplete"));
}

static gboolean read_size(OzPickleValue value, gint64 *size) {
  *size = value.number;
  return value.kind == OZ_PICKLE_INT && *size >= 0 && *size <= G_MAXINT32;
}

/* Whether it lies within its storage, and does not repeat that to become larger. */
static gboolean fits(OzStoredTensor *tensor, guint64 capacity) {
  guint64 count = 1, last = tensor->offset;
  for (int axis = 0; axis < tensor->n_axes; axis++) {
    count *= tensor->shape[axis];
    last += (guint64)(tensor->shape[axis] - 1) * tensor->strides[axis];
    if (count == 0 || count > capacity || last >= capacity)
      return FALSE;
  }
  tensor->count = count;
  return last < capacity;
}

/* A tensor is a call of _rebuild_tensor_v2(storage, offset, shape, strides, …), and its storage
 * stands for ("storage", type, key, …). */
static gboolean find_tensor(const OzPickle *pickle, OzPickleValue call, const OzZip *zip,
                            const char *folder, OzStoredTensor *tensor) {
#define ITEM(value, index) oz_pickle_get_item(pickle, value, index)
  if (oz_pickle_is_global(pickle, ITEM(call, 0), "torch._utils", "_rebuild_parameter"))
    call = ITEM(ITEM(call, 1), 0);
  const OzPickleValue arguments = ITEM(call, 1), storage = ITEM(ITEM(arguments, 0), 0);
  const OzPickleValue shape = ITEM(arguments, 2), strides = ITEM(arguments, 3);
  while (tensor->type < N_TYPES &&
         !oz_pickle_is_global(pickle, ITEM(storage, 1), "torch", types[tensor->type].name))
    tensor->type++;
  g_autofree char *key = oz_pickle_dup_name(pickle, ITEM(storage, 2));
  g_autofree char *name = g_strconcat(folder, "data/", key, NULL);
  tensor->n_axes = (int)oz_pickle_count(pickle, shape);
  gboolean valid =
      oz_pickle_is_global(pickle, ITEM(call, 0), "torch._utils", "_rebuild_tensor_v2") &&
      tensor->type < N_TYPES && tensor->n_axes <= OZ_MAX_TENSOR_AXES &&
      oz_zip_find(zip, name, &tensor->entry) && read_size(ITEM(arguments, 1), &tensor->offset);
  for (int axis = 0; valid && axis < tensor->n_axes; axis++)
    valid = read_size(ITEM(shape, axis), &tensor->shape[axis]) &&
            read_size(ITEM(strides, axis), &tensor->strides[axis]);
  return valid && fits(tensor, oz_zip_get_size(zip, tensor->entry) / types[tensor->type].size);
#undef ITEM
}

static const char *skip_wrappers(const char *name) {
  while (g_str_has_prefix(name, "_orig_mod.") || g_str_has_prefix(name, "module."))
    name = strchr(name, '.') + 1;
  return name;
}

static gboolean read_fields(OzCheckpoint *self, const OzPickle *pickle, const char *folder,
                            GError **error) {
  const OzPickleValue root = oz_pickle_get_root(pickle);
  const OzPickleValue weights = oz_pickle_get_member(pickle, root, "network_weights");
  const OzPickleValue arguments = oz_pickle_get_member(pickle, root, "init_args");
  const OzPickleValue axes = oz_pickle_get_member(pickle, root, "inference_allowed_mirroring_axes");
  const guint count = oz_pickle_count(pickle, weights) / 2;
  self->trainer = oz_pickle_dup_name(pickle, oz_pickle_get_member(pickle, root, "trainer_name"));
  self->configuration =
      oz_pickle_dup_name(pickle, oz_pickle_get_member(pickle, arguments, "configuration"));
  if (weights.kind != OZ_PICKLE_DICT || count > MAX_TENSORS || self->trainer == NULL ||
      self->configuration == NULL)
    return fail_foreign(error);
  for (guint i = 0; i < oz_pickle_count(pickle, axes); i++) {
    gint64 axis;
    if (!read_size(oz_pickle_get_item(pickle, axes, i), &axis) || axis > 2)
      return fail_foreign(error);
    self->mirror_axes |= 1u << axis;
  }
  for (guint i = 0; i < count; i++) {
    g_autofree char *name = oz_pickle_dup_name(pickle, oz_pickle_get_item(pickle, weights, 2 * i));
    if (name == NULL)
      return fail_foreign(error);
    OzStoredTensor tensor = {.name = g_strdup(skip_wrappers(name))};
    if (!find_tensor(pickle, oz_pickle_get_item(pickle, weights, 2 * i + 1), self->zip, folder,
                     &tensor))
      tensor.n_axes = -1;
    g_array_append_val(self->tensors, tensor);
  }
  return TRUE;
}

static gboolean is_big_endian(OzZip *zip, const char *folder) {
  g_autofree char *name = g_strconcat(folder, "byteorder", NULL);
  guint entry;
  char first = 0;
  return oz_zip_find(zip, name, &entry) && oz_zip_read_start(zip, entry, &first, 1) == 1 &&
         first == 'b';
}

static gboolean read_index(OzCheckpoint *self, GCancellable *cancellable, GError **error) {
  guint entry = 0;
  while (entry < oz_zip_count_entries(self->zip) &&
         !g_str_has_suffix(oz_zip_get_name(self->zip, entry), "/" INDEX_NAME))
    entry++;
  if (entry == oz_zip_count_entries(self->zip))
    return fail_foreign(error);
  if (oz_zip_get_size(self->zip, entry) > MAX_INDEX_BYTES)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The checkpoint lists too many values"));
  const char *name = oz_zip_get_name(self->zip, entry);
  g_autofree char *folder = g_strndup(name, strlen(name) - strlen(INDEX_NAME));
  if (is_big_endian(self->zip, folder))
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("Big-endian checkpoints are not supported"));
  g_autoptr(GBytes) bytes = oz_zip_read(self->zip, entry, cancellable, error);
  g_autoptr(OzPickle) pickle = bytes != NULL ? oz_pickle_parse(bytes, error) : NULL;
  return pickle != NULL && read_fields(self, pickle, folder, error);
}

static void tensor_clear(gpointer tensor) {
  g_free(((OzStoredTensor *)tensor)->name);
}

OzCheckpoint *oz_checkpoint_new(OzZip *zip, GCancellable *cancellable, GError **error) {
  g_autoptr(OzCheckpoint) self = g_new(OzCheckpoint, 1);
  *self = (OzCheckpoint){.tensors = g_array_new(FALSE, FALSE, sizeof(OzStoredTensor)),
                         .zip = zip,
                         .storages = g_new0(GBytes *, oz_zip_count_entries(zip) + 1)};
  g_array_set_clear_func(self->tensors, tensor_clear);
  return read_index(self, cancellable, error) ? g_steal_pointer(&self) : NULL;
}

void oz_checkpoint_free(OzCheckpoint *self) {
  for (guint i = 0; i < oz_zip_count_entries(self->zip); i++)
    g_clear_pointer(&self->storages[i], g_bytes_unref);
  g_free(self->storages);
  oz_zip_close(self->zip);
  g_array_unref(self->tensors);
  g_free(self->trainer);
  g_free(self->configuration);
  g_free(self);
}

static inline float read_element(const void *data, guint type, size_t index) {
  if (type == SINGLE)
    return ((const float *)data)[index];
  if (type == DOUBLE)
    return (float)((const double *)data)[index];
  if (type == HALF)
    return oz_half_to_float(((const OzHalf *)data)[index]);
  const guint32 bits = (guint32)((const guint16 *)data)[index] << 16;
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

float *oz_checkpoint_read(OzCheckpoint *self, const OzStoredTensor *tensor,
                          GCancellable *cancellable, GError **error) {
  if (tensor->n_axes < 0) {
    oz_fail(error, OZ_ERROR_CORRUPT, _("The tensor “%s” is damaged"), tensor->name);
    return NULL;
  }
  /* All tensors can share one storage. */
  GBytes **storage = &self->storages[tensor->entry];
  if (*storage == NULL &&
      (*storage = oz_zip_read(self->zip, tensor->entry, cancellable, error)) == NULL) {
    oz_checkpoint_reword(error);
    return NULL;
  }
  float *values = oz_try_alloc(tensor->count, sizeof *values, error);
  const void *data = g_bytes_get_data(*storage, NULL);
  gint64 place[OZ_MAX_TENSOR_AXES] = {0}, index = tensor->offset;
  for (size_t i = 0; values != NULL && i < tensor->count; i++) {
    values[i] = read_element(data, tensor->type, index);
    for (int axis = tensor->n_axes - 1; axis >= 0; axis--) {
      index += tensor->strides[axis];
      if (++place[axis] < tensor->shape[axis])
        break;
      index -= tensor->strides[axis] * place[axis];
      place[axis] = 0;
    }
  }
  return values;
}
