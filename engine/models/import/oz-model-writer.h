/* Writes a model file. Its header holds a checksum of the tensors, so they wait in memory. Errors
 * do not name the file. */
#pragma once

#include <gio/gio.h>
#include <json-glib/json-glib.h>

typedef struct _OzModelWriter OzModelWriter;

OzModelWriter *oz_model_writer_new(gboolean in_half_precision);
void oz_model_writer_free(OzModelWriter *self);

/* Takes `values`, which g_free() must be able to free, also when it fails. */
gboolean oz_model_writer_add(OzModelWriter *self, const char *name, float *values,
                             const gint64 *shape, int n_axes, GError **error);

size_t oz_model_writer_count_parameters(const OzModelWriter *self);

/* `version` is the earliest of the format that can describe the model. */
gboolean oz_model_writer_save(OzModelWriter *self, int version, JsonObject *description,
                              const char *path, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzModelWriter, oz_model_writer_free)
