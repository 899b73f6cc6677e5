/* The files of an nnU-Net v2 data set while it is being written. Labels can be made consecutive
 * only once every case has been seen, so they have the protocol's numbers until the end. */
#pragma once

#include <gio/gio.h>

#include "engine/cohort/oz-protocol.h"

#define OZ_TRAINING_SET_IGNORE G_MAXUINT16 /* the number of the label "ignore" until then */

typedef struct OzTrainingSetFiles OzTrainingSetFiles;

/* They lie in a hidden folder beside `folder`, which goes unless it is committed. */
OzTrainingSetFiles *oz_training_set_files_new(const char *folder, GError **error);
void oz_training_set_files_free(OzTrainingSetFiles *self);

/* One training case, from a frame of each channel's OzImage and of a mask, all on one grid. Of
 * their headers only the geometry is written. */
gboolean oz_training_set_files_add(OzTrainingSetFiles *self, const char *name,
                                   const GPtrArray *channels, const OzMask *mask, int frame,
                                   GCancellable *cancellable, GError **error);

/* Takes `provenance`. The structures of `protocol` become the labels from 1, in their order. */
gboolean oz_training_set_files_commit(OzTrainingSetFiles *self, const OzProtocol *protocol,
                                      const GPtrArray *channel_names, JsonObject *provenance,
                                      GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzTrainingSetFiles, oz_training_set_files_free)
