/* A model file, checked and ready to run. It never changes, so threads share it. */
#pragma once

#include <gio/gio.h>

#include "engine/volume/oz-structure.h"

#define OZ_MODEL_SUFFIX ".safetensors"
#define OZ_MAX_CHANNELS 16

typedef struct _OzModel OzModel;

/* What the model's file says of it, as plain text. */
typedef struct {
  char *id; /* the file's name without its suffix */
  char *path;
  char *title, *summary;
  char *architecture;
  char *data, *terms; /* credit for the training data, and what the weights may be used for */
  char *training, *differences, *accuracy, *limits;
  size_t n_parameters;
} OzModelCard;

/* `name` is the id of a listed model, or a path. */
OzModel *oz_model_load(const char *name, GError **error);
OzModel *oz_model_load_file(const char *path, GError **error);

/* A model for an OzPrompter, and not for a segmenter. A `name` of NULL gives the bundled one. */
OzModel *oz_model_load_promptable(const char *name, GError **error);

/* Reads only the card, the structures and what the model expects, so that damaged weights pass.
 * A segmenter reads the rest when it first runs the model. */
OzModel *oz_model_describe_file(const char *path, GError **error);

OzModel *oz_model_ref(OzModel *model);
void oz_model_unref(OzModel *model);

const OzModelCard *oz_model_get_card(const OzModel *model);

/* How many images it takes at once, from 1 to OZ_MAX_CHANNELS. */
int oz_model_count_channels(const OzModel *model);

/* Whether it is for an OzPrompter. */
gboolean oz_model_is_promptable(const OzModel *model);

/* Whether it has several networks, so that a few structures take less time than all. */
gboolean oz_model_is_task(const OzModel *model);

/* OzStructure, by rising number. */
const GPtrArray *oz_model_get_structures(const OzModel *model);

/* The bundled models, then the user's own, only described. For each file that cannot be used, a
 * message that names it and the cause is added to `problems`, an array of owned strings. */
GPtrArray *oz_model_list(GPtrArray *problems);

/* Those that answer prompts, which the other list leaves out. */
GPtrArray *oz_model_list_promptable(void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzModel, oz_model_unref)
