/* A safetensors file: named tensors, and text about them. Errors do not name the file. */
#pragma once

#include <json-glib/json-glib.h>

#define OZ_MAX_MODEL_BYTES (G_GINT64_CONSTANT(8) << 30)

typedef struct _OzWeights OzWeights;

/* Reads the header alone, and keeps the file open for the tensors. */
OzWeights *oz_weights_load(const char *path, GError **error);
void oz_weights_free(OzWeights *weights);

JsonObject *oz_weights_get_metadata(const OzWeights *weights);

/* Continues a CRC-32 over all tensors' bytes. */
gboolean oz_weights_checksum(const OzWeights *weights, guint32 *crc, GError **error);

/* A half- or single-precision tensor of exactly `count` finite values. Free with g_free(). */
float *oz_weights_read(const OzWeights *weights, const char *name, size_t count, GError **error);

/* The name of a tensor that nobody has asked for yet, or NULL. */
const char *oz_weights_find_unread(const OzWeights *weights);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzWeights, oz_weights_free)
