/* The helper processes of one load, as many as there are cores to use. One that dies of a damaged
 * file is replaced at its next request. */
#pragma once

#include "dicom/oz-dicom-protocol.h"
#include "dicom/oz-dicom.h"

typedef struct _OzHelpers OzHelpers;
typedef struct _OzHelper OzHelper;

/* Starts none yet. `options` and `cancellable` must outlive them. */
OzHelpers *oz_helpers_new(const OzDicomOptions *options, GCancellable *cancellable, GError **error);
void oz_helpers_free(OzHelpers *helpers);

/* The file in memory that OZ_ASK_VOXELS writes to. */
int oz_helpers_shared_file(const OzHelpers *helpers);

typedef gboolean (*OzHelperTask)(OzHelper *helper, guint index, gpointer data, GError **error);

/* Runs `task` for each index, on several threads with a helper each, until one fails. Progress goes
 * from where it was to `progress`. */
gboolean oz_helpers_run(OzHelpers *helpers, guint count, OzHelperTask task, gpointer data,
                        double progress, GError **error);

/* Returns the reply's content. What is wrong with the file itself is an OZ_ERROR other than
 * OZ_ERROR_NO_MEMORY. */
GBytes *oz_helper_ask(OzHelper *helper, const char *path, OzDicomRequest *request, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzHelpers, oz_helpers_free)
