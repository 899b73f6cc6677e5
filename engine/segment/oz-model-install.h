/* Adding models to the user's own folder, and removing them. */
#pragma once

#include "engine/base/oz-progress.h"
#include "engine/models/import/oz-import.h"
#include "engine/models/oz-model.h"

typedef enum {
  OZ_MODEL_FILE_KIND_OTHER,
  OZ_MODEL_FILE_KIND_MODEL,      /* by its name */
  OZ_MODEL_FILE_KIND_CHECKPOINT, /* or a folder or ZIP file with some: it needs importing */
} OzModelFileKind;

/* From names alone, which for a ZIP file are those of its entries. */
OzModelFileKind oz_model_install_recognise(const char *path);

typedef enum {
  OZ_MODEL_LOCATION_NONE,
  OZ_MODEL_LOCATION_BUNDLED,
  OZ_MODEL_LOCATION_OWN
} OzModelLocation;

/* Where a file has this id, usable or not. */
OzModelLocation oz_model_install_find_id(const char *id);
/* OZ_MODEL_LOCATION_NONE for a model that was named by a path elsewhere. */
OzModelLocation oz_model_install_find_model(const OzModel *model);

/* The id that follows from a file's name; with `is_free`, numbered if it is taken. */
char *oz_model_install_suggest_id(const char *path, gboolean is_free);

typedef struct {
  const char *id;
  gboolean replace;    /* one of the user's own with that id; never a bundled one */
  OzProgress progress; /* of the copy */
  const char *path;    /* where an imported model goes instead of the user's folder, or NULL */
} OzAddOptions;

/* Checks the whole model, and then copies it, so that it appears complete or not at all. Returns
 * the copy as oz_model_list() would. A sound model whose id is taken is a G_IO_ERROR_EXISTS, unless
 * it is that very file. Blocks for seconds. */
OzModel *oz_model_install(const char *path, const OzAddOptions *options, GCancellable *cancellable,
                          GError **error);

/* The same for a model that is still to be imported. To import one again that has not changed is
 * no error. */
OzModel *oz_model_install_imported(OzImport *import, const OzImportable *model,
                                   const OzImportOptions *settings, const OzAddOptions *options,
                                   GCancellable *cancellable, GError **error);

/* Moves one of the user's own to the trash; of a symbolic link, only the link. */
gboolean oz_model_uninstall(const OzModel *model, GError **error);
