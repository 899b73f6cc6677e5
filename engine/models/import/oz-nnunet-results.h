/* nnU-Net's results: the trained models in a folder, or in the ZIP file that nnU-Net exports.
 * Errors name a file by its place within them, and do not name the whole. */
#pragma once

#include <json-glib/json-glib.h>

#include "engine/models/import/oz-checkpoint.h"

/* A folder that holds plans.json, and checkpoints in fold_0 and so on. */
typedef struct {
  char *place;            /* within the results: empty, or with a slash at its end */
  char *name, *dataset;   /* its own name and that of the folder above, in UTF-8 */
  GPtrArray *checkpoints; /* such as "fold_0/checkpoint_final.pth", in natural order */
} OzTrainedFolder;

typedef struct _OzNnunetResults OzNnunetResults;

/* From names alone, and quickly: whether it is a checkpoint or holds some. */
gboolean oz_nnunet_results_recognise(const char *path);

/* `path` can also be plans.json, or a fold or a checkpoint, which is then the only one. */
OzNnunetResults *oz_nnunet_results_open(const char *path, GError **error);
void oz_nnunet_results_free(OzNnunetResults *self);

/* At least one OzTrainedFolder, by name. */
const GPtrArray *oz_nnunet_results_get_folders(const OzNnunetResults *self);

/* `name` is that of a file in the folder, or of one of its checkpoints. */
gboolean oz_nnunet_results_has(const OzNnunetResults *self, const OzTrainedFolder *folder,
                               const char *name);
char *oz_nnunet_results_read_text(OzNnunetResults *self, const OzTrainedFolder *folder,
                                  const char *name, GError **error);
JsonObject *oz_nnunet_results_read_json(OzNnunetResults *self, const OzTrainedFolder *folder,
                                        const char *name, GError **error);
OzCheckpoint *oz_nnunet_results_open_checkpoint(OzNnunetResults *self,
                                                const OzTrainedFolder *folder, const char *name,
                                                GCancellable *cancellable, GError **error);

/* Puts the file's place before the message. */
void oz_nnunet_results_name_file(const OzTrainedFolder *folder, const char *name, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzNnunetResults, oz_nnunet_results_free)
