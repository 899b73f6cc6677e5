/* The decoders of one load, as many as there are cores to use. Each is a helper process. One that
 * dies of a damaged file is replaced at its next request. */
#pragma once

#include "engine/dicom/oz-dicom-protocol.h"
#include "engine/dicom/oz-dicom.h"
#include "engine/os/oz-shared-memory.h"

typedef struct _OzDecoderPool OzDecoderPool;
typedef struct _OzDecoder OzDecoder;

/* Starts none yet. `options` and `cancellable` must outlive the pool. */
OzDecoderPool *oz_decoder_pool_new(const OzDicomOptions *options, GCancellable *cancellable,
                                   GError **error);
void oz_decoder_pool_free(OzDecoderPool *pool);

/* The memory that OZ_ASK_VOXELS writes to. */
OzSharedMemory *oz_decoder_pool_shared_memory(const OzDecoderPool *pool);

typedef gboolean (*OzDecoderTask)(OzDecoder *decoder, guint index, gpointer data, GError **error);

/* Runs `task` for each index, on several threads with a decoder each, until one fails. Progress
 * goes from where it was to `progress`. */
gboolean oz_decoder_pool_run(OzDecoderPool *pool, guint count, OzDecoderTask task, gpointer data,
                             double progress, GError **error);

/* Returns the reply's content. What is wrong with the file itself is an OZ_ERROR other than
 * OZ_ERROR_NO_MEMORY. */
GBytes *oz_decoder_ask(OzDecoder *decoder, const char *path, OzDicomRequest *request,
                       GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzDecoderPool, oz_decoder_pool_free)
