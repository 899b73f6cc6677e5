/* A mask laid on an image, ready to be shown, measured and saved. Making one reads every voxel, so
 * a worker does that. Afterwards only `path` and `unsaved` change, on the thread of its case. */
#pragma once

#include <gio/gio.h>

#include "case/oz-survey.h"

typedef enum { OZ_ROLE_MASK, OZ_ROLE_TRUTH, OZ_N_ROLES } OzRole;

typedef struct {
  OzRole role;
  OzImage *image;
  OzMask *mask;        /* on its own grid, where it is measured, with the image's frames */
  OzMask *on_image;    /* on the image's grid, where it is shown; often the same mask */
  GPtrArray *extents;  /* for each frame, a GArray of OzExtent */
  GPtrArray *warnings; /* the mask's, and those from laying it on the image */
  char *path;          /* the file that holds it, or NULL */
  gboolean unsaved;    /* work that exists nowhere else */
} OzLayer;

/* For a mask that has the image's frames. It starts unsaved. */
OzLayer *oz_layer_new(OzImage *image, OzMask *mask, OzRole role, GError **error);

/* A file with a single frame belongs to the image's frame `frame`. One that cannot be placed on the
 * image is an OZ_ERROR_MISMATCH. */
OzLayer *oz_layer_load(OzImage *image, const char *path, OzRole role, int frame,
                       GCancellable *cancellable, GError **error);
OzLayer *oz_layer_ref(OzLayer *layer);
void oz_layer_unref(OzLayer *layer);

/* Writes it with the image's grid and source geometry. Blocks, and leaves the layer as it is. */
gboolean oz_layer_save(const OzLayer *layer, const char *path, GError **error);
void oz_layer_mark_saved(OzLayer *layer, const char *path);

/* NULL when the frame has no voxel of this label. */
const OzExtent *oz_layer_find_extent(const OzLayer *layer, int frame, guint16 label);

/* The structure at a voxel of the image, or NULL. */
const OzStructure *oz_layer_structure_at(const OzLayer *layer, int frame, const int voxel[3]);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzLayer, oz_layer_unref)
