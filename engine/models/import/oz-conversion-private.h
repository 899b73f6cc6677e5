/* One model on its way to a file. */
#pragma once

#include "engine/models/import/oz-import.h"
#include "engine/models/import/oz-model-writer.h"

typedef struct {
  OzImport *import;
  const OzImportable *model;
  const OzImportOptions *options;
  GCancellable *cancellable;
  OzModelWriter *writer;
  JsonObject *description, *card;
  int version; /* of the file's format */
  double checkpoints_done, n_checkpoints;
  char *trainer; /* of the last checkpoint */
} OzConversion;

/* A trained folder, with its first checkpoint open. */
typedef struct {
  const OzTrainedFolder *folder;
  JsonObject *plans, *dataset, *settings;
  GPtrArray *names; /* of the checkpoints to use */
  OzCheckpoint *first;
} OzTrainedModel;

/* `folds` and `checkpoint` are as in the options. */
gboolean oz_conversion_open_model(OzConversion *self, const OzTrainedFolder *folder,
                                  const char *folds, const char *checkpoint, OzTrainedModel *model,
                                  GError **error);
void oz_trained_model_clear(OzTrainedModel *model);

/* Describes its network in `out`, and adds its tensors after `prefix`. Closes the checkpoint. */
gboolean oz_conversion_add_network(OzConversion *self, OzTrainedModel *model, int classes,
                                   const char *prefix, JsonObject *out, GError **error);

/* Cards are stored in English. */
void oz_conversion_set_card(OzConversion *self, const char *name, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

gboolean oz_conversion_is_interactive(OzNnunetResults *results, const OzTrainedFolder *folder);

/* Each fills the description and the card, and adds the tensors. */
gboolean oz_conversion_describe_nnunet(OzConversion *self, GError **error);
gboolean oz_conversion_describe_task(OzConversion *self, GError **error);
gboolean oz_conversion_describe_interactive(OzConversion *self, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzTrainedModel, oz_trained_model_clear)
