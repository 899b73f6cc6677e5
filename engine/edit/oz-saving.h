/* Saving a mask without harm to any other file, while the user goes on editing. */
#pragma once

#include "engine/case/oz-case.h"

/* What saving under some name would write over. */
typedef enum {
  OZ_OVERWRITE_RISK_NONE,       /* nothing, or the mask's own file as it was left */
  OZ_OVERWRITE_RISK_FILE,       /* a file that is no part of the case */
  OZ_OVERWRITE_RISK_MORE,       /* the mask's own file, which holds more than was loaded from it */
  OZ_OVERWRITE_RISK_CHANGED,    /* the mask's own file, which something else has written since */
  OZ_OVERWRITE_RISK_OTHER_MASK, /* the file of another of the case's masks */
  OZ_OVERWRITE_RISK_TRUTH,
  OZ_OVERWRITE_RISK_IMAGE, /* never allowed */
} OzOverwriteRisk;

OzOverwriteRisk oz_saving_find_risk(const OzCase *open_case, const OzMaskLayer *layer,
                                    const char *path);

typedef struct {
  OzMaskLayer *layer;
  char *path;
  OzSnapshot *snapshot;
  guint64 content;             /* the layer's, at that time */
  OzFileStamp stamp;           /* of what was written */
  GPtrArray *warnings;         /* sentences on what the file could not hold */
  gboolean is_incomplete;      /* it lacks some of the labels */
  OzMaskLayer *replaced_truth; /* which the document has closed, since this was its file; or NULL */
} OzSaving;

/* Whether a mask of this case can be saved in the format that this name stands for. */
gboolean oz_saving_takes_format(const OzCase *open_case, const char *path);

/* Takes the layer as it is now. Refuses the image; any other risk is the caller's to ask about.
 */
OzSaving *oz_saving_new(const OzCase *open_case, OzMaskLayer *layer, const char *path,
                        GError **error);
void oz_saving_free(OzSaving *self);

/* For a worker. After a failure the old file is as it was. */
gboolean oz_saving_write(OzSaving *self, GError **error);

/* After a success. Edits made meanwhile stay unsaved, and so does a mask whose file this was,
 * and one that the file does not hold whole. */
void oz_saving_finish(OzSaving *self, OzCase *open_case);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzSaving, oz_saving_free)
