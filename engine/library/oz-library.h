/* Adding models to the user's own folder, and removing them. */
#pragma once

#include "segment/oz-segment.h"

typedef enum {
  OZ_OFFER_OTHER,
  OZ_OFFER_MODEL,      /* by its name */
  OZ_OFFER_CHECKPOINT, /* PyTorch's, or a folder of nnU-Net's results: it needs converting */
} OzOffer;

/* Opens no file. */
OzOffer oz_library_recognise(const char *path);

typedef enum { OZ_SHELF_NONE, OZ_SHELF_BUNDLED, OZ_SHELF_OWN } OzShelf;

/* Where a file has this id, usable or not. */
OzShelf oz_library_find_id(const char *id);
/* OZ_SHELF_NONE for a model that was named by a path elsewhere. */
OzShelf oz_library_find_model(const OzModel *model);

/* The id that follows from a file's name; with `is_free`, numbered if it is taken. */
char *oz_library_suggest_id(const char *path, gboolean is_free);

typedef struct {
  const char *id;
  gboolean replace;        /* one of the user's own with that id; never a bundled one */
  OzProgressFunc progress; /* of the copy, or NULL */
  gpointer progress_data;
} OzAddOptions;

/* Checks the whole model, and then copies it, so that it appears complete or not at all. Returns
 * the copy as oz_model_list() would. A sound model whose id is taken is a G_IO_ERROR_EXISTS, unless
 * it is that very file. Blocks for seconds. */
OzModel *oz_library_add(const char *path, const OzAddOptions *options, GCancellable *cancellable,
                        GError **error);

/* Moves one of the user's own to the trash; of a symbolic link, only the link. */
gboolean oz_library_remove(const OzModel *model, GError **error);
