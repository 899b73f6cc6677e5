/* Label maps on a grid, with the structures that their numbers stand for. Its maker fills a mask
 * before sharing it; threads then read it without locks. A layer edits only a mask that nobody else
 * refers to. */
#pragma once

#include "engine/volume/oz-assessment.h"
#include "engine/volume/oz-box.h"
#include "engine/volume/oz-caveats.h"
#include "engine/volume/oz-image.h"
#include "engine/volume/oz-structure.h"

typedef enum {
  OZ_ORIGIN_LOADED,    /* from a file that does not say */
  OZ_ORIGIN_MODEL,     /* exactly as `model` labelled it */
  OZ_ORIGIN_CORRECTED, /* edited since */
  OZ_ORIGIN_SYNTHETIC, /* generated with its image */
} OzOrigin;

typedef struct _OzMask {
  gatomicrefcount references;
  struct _OzMask *owner; /* of the label maps, where they are shared; else NULL */
  OzGrid grid;
  OzSourceGeometry source;
  gboolean oriented;
  int n_frames;
  guint16 **labels;      /* for each frame, its label map, or NULL where the mask has none */
  GPtrArray *structures; /* OzStructure by rising number: every label in use, and maybe more */
  OzOrigin origin;
  char *model;              /* id of the model that made it, or NULL */
  char *frame_of_reference; /* as an image's */
  GPtrArray *warnings;      /* as an image's; one for each of the caveats too */
  OzCaveats caveats;
  OzAssessment *assessment; /* or NULL; a layer may set it once, atomically, while it is shared */
} OzMask;

typedef enum { OZ_ROLE_MASK, OZ_ROLE_TRUTH, OZ_N_ROLES } OzRole;

/* `length` voxels from the index `start` go from one label to another. */
typedef struct {
  size_t start;
  guint32 length;
  guint16 from, to;
} OzRun;

/* Both start without label maps or structures. The second takes the image's whole geometry. */
OzMask *oz_mask_new(const OzGrid *grid, int n_frames);
OzMask *oz_mask_new_for_image(const OzImage *image);
/* A copy of all but the label maps. */
OzMask *oz_mask_new_like(const OzMask *model);
/* The same with the very label maps of `owner`, which it keeps alive. They are only to be read. */
OzMask *oz_mask_new_sharing(OzMask *owner);
OzMask *oz_mask_ref(OzMask *mask);
void oz_mask_unref(OzMask *mask);

/* Adds those that it lacks, each with its warning. */
void oz_mask_add_caveats(OzMask *mask, const OzCaveats *caveats);
/* The same from a description of the mask, once that has its grid. */
void oz_mask_read_caveats(OzMask *mask, JsonObject *description);

/* A frame's label map, allocated as background when first asked for. */
guint16 *oz_mask_ensure_frame(OzMask *mask, int frame, GError **error);

/* TRUE also where there is no label map. */
gboolean oz_mask_frame_is_empty(const OzMask *mask, int frame);

const OzStructure *oz_mask_find_structure(const OzMask *mask, guint16 number);

/* Takes `structure`, which replaces any of the same number. */
void oz_mask_set_structure(OzMask *mask, OzStructure *structure);

/* The number of voxels of each label: G_MAXUINT16 + 1 counts, which are 0 without a label map. Free
 * with g_free(). */
guint64 *oz_label_map_count(const guint16 *labels, const OzGrid *grid);
guint64 *oz_mask_count_labels(const OzMask *mask, int frame);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzMask, oz_mask_unref)
