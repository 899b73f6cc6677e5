/* From the folders of nnU-Net, TotalSegmentator and nnInteractive to model files:
 *
 *   g_autoptr(OzImport) import = oz_import_open(path, error);
 *   for (guint i = 0; i < import->models->len; i++)
 *     oz_import_write(import, import->models->pdata[i], &options, target, NULL, error);
 *
 * docs/reference/nnunet.md is the manual. These block, and every error starts with the path. */
#pragma once

#include "engine/base/oz-progress.h"
#include "engine/models/import/oz-nnunet-results.h"

/* Zeros are the defaults. Of a task of TotalSegmentator, only the last four can be changed. */
typedef struct {
  const char *orientation; /* of the training scans; see oz_import_check_orientation() */
  const char *folds;       /* between commas, such as "0,1" or "all" */
  const char *checkpoint;  /* its name in each fold */
  const char *modality;    /* of the first channel: "CT", "MR", "PT" or "ANY" */
  double step;
  gboolean no_mirroring, acquired_planes;
  gboolean in_half_precision;
  const char *title, *terms;
  OzProgress progress;
} OzImportOptions;

typedef struct _OzKnownTask OzKnownTask;

/* What would become one model file. */
typedef struct {
  char *id;      /* only ASCII letters, digits, "_", "-" and ".", with a letter or digit first */
  char *dataset; /* models of one data set were trained on the same scans */
  gboolean needs_orientation;

  GPtrArray *folders;         /* OzTrainedFolder: its own, or those of a task's parts */
  const OzKnownTask *task;    /* or NULL */
  guint first_part;           /* of the task's, where it has only one of them */
  const OzKnownTask *locator; /* or NULL */
  const OzTrainedFolder *locator_folder;
} OzImportable;

typedef struct {
  char *path;
  OzNnunetResults *results;
  GPtrArray *models;   /* OzImportable; at least one */
  GPtrArray *warnings; /* sentences on what is left out; writing adds more */
} OzImport;

/* Reads no checkpoint. */
OzImport *oz_import_open(const char *path, GError **error);
void oz_import_free(OzImport *self);

/* The names of the models' data sets, which the import owns. */
GPtrArray *oz_import_list_datasets(const OzImport *self);

/* Whether these are three capitals that say towards where a file's axes run, such as "LPS". */
gboolean oz_import_check_orientation(const char *letters);

/* Writes a new file, and checks that it loads. After a failure there is none. A model that needs an
 * orientation and is given none is an OZ_ERROR_AMBIGUOUS. */
gboolean oz_import_write(OzImport *self, const OzImportable *model, const OzImportOptions *options,
                         const char *target, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzImport, oz_import_free)
