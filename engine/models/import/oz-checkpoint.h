/* A checkpoint of nnU-Net v2, as torch.save() writes it: a ZIP file with a pickle that says where
 * each tensor lies. Nothing in it is executed. Errors do not name the file. */
#pragma once

#include "engine/os/oz-zip.h"

#define OZ_MAX_TENSOR_AXES 5
#define OZ_CHECKPOINT_LIMITS ((OzZipLimits){100000, (guint64)4 << 30, (guint64)8 << 30})

typedef struct {
  char *name; /* without what torch.compile and training on several GPUs put before it */
  int n_axes; /* -1 for anything but a tensor of floating-point numbers */
  gint64 shape[OZ_MAX_TENSOR_AXES];
  size_t count;

  /* Where it lies in the ZIP file. The offset and the strides are in elements. */
  guint entry, type;
  gint64 offset, strides[OZ_MAX_TENSOR_AXES];
} OzStoredTensor;

typedef struct {
  char *trainer, *configuration;
  guint mirror_axes; /* a bit for each of the network's axes */
  GArray *tensors;   /* OzStoredTensor */

  OzZip *zip;
  GBytes **storages; /* for each entry, once it has been read */
} OzCheckpoint;

/* Takes `zip`. */
OzCheckpoint *oz_checkpoint_new(OzZip *zip, GCancellable *cancellable, GError **error);
void oz_checkpoint_free(OzCheckpoint *self);

/* Its values, with the last axis running fastest. Free with g_free(). */
float *oz_checkpoint_read(OzCheckpoint *self, const OzStoredTensor *tensor,
                          GCancellable *cancellable, GError **error);

/* Few users know that a checkpoint is a ZIP file, so this rewords an error that calls one damaged.
 */
void oz_checkpoint_reword(GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzCheckpoint, oz_checkpoint_free)
