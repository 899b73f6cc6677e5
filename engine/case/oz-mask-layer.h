/* A mask laid on an image, ready to be shown, measured, edited and saved. Making one reads every
 * voxel, so a worker does that. From then on it belongs to the thread of its case, where an
 * OzEditor changes it in place and can replace its masks. Other threads read snapshots. */
#pragma once

#include <gio/gio.h>

#include "engine/case/oz-snapshot.h"
#include "engine/io/oz-io.h"
#include "engine/labels/oz-label-stats.h"
#include "engine/os/oz-file-stamp.h"

typedef struct _OzMaskLayerPrivate OzMaskLayerPrivate;

typedef struct {
  OzRole role;
  OzImage *image;
  OzMask *mask;           /* on its own grid, where it is measured, with the image's frames */
  OzMask *on_image;       /* on the image's grid, where it is shown; the same mask once edited */
  GPtrArray *label_stats; /* for each frame, a GArray of OzLabelStats */
  GPtrArray *warnings;    /* the mask's, and those from laying it on the image; they name nobody */
  char *path;             /* the file that holds it, or NULL */
  OzFileStamp stamp;      /* of that file, when it was read or written */
  int place_in_file;      /* from 1, among the masks that its file gave; 0 for the only one */
  gboolean is_partial;    /* that file holds more, or finer, than saving this would write back */
  gboolean unsaved;       /* work that exists nowhere else */
  gboolean stays_on_view; /* while another mask is the current one */
  GArray *hidden_labels;  /* guint16: those that it then leaves out */
  guint64 revision;       /* rises with every change of labels or structures, undoing included */
  GArray *locked;         /* guint16 labels; replaced, never changed */
  OzMaskLayerPrivate *priv;
} OzMaskLayer;

/* What one pointer event, operation or undo did to one frame. */
typedef struct {
  OzMaskLayer *layer;
  int frame;
  OzBox box;         /* of the image's voxels */
  const OzRun *runs; /* on the image's grid, each within one row */
  size_t n_runs;
} OzLabelChange;

/* For a mask that has the image's frames. It starts unsaved. */
OzMaskLayer *oz_mask_layer_new(OzImage *image, OzMask *mask, OzRole role, GError **error);

/* One OzMaskLayer, or for masks whose structures overlap, several. The error can be a question. */
GPtrArray *oz_mask_layers_load(OzImage *image, const char *path, OzRole role,
                               const OzIoOptions *options, GCancellable *cancellable,
                               GError **error);
/* A copy to edit, which has no file and is no unsaved work yet. */
OzMaskLayer *oz_mask_layer_new_copy(OzImage *image, const OzMask *mask, GError **error);

OzMaskLayer *oz_mask_layer_ref(OzMaskLayer *layer);
void oz_mask_layer_unref(OzMaskLayer *layer);

/* Quick: it copies no label map. Release it with g_object_unref(). */
OzSnapshot *oz_mask_layer_snapshot(OzMaskLayer *layer);

/* Later snapshots leave its label maps alone, so that the first edit need not copy them. */
void oz_mask_layer_expect_edits(OzMaskLayer *layer);

/* `path` is NULL for one that has no file and needs none. */
void oz_mask_layer_mark_saved(OzMaskLayer *layer, const char *path);
/* For when its file no longer holds it. */
void oz_mask_layer_mark_unsaved(OzMaskLayer *layer);

/* Whether its labels or structures differ from those that it was made with. */
gboolean oz_mask_layer_is_edited(const OzMaskLayer *layer);
/* For a new layer that holds someone's work, whatever its origin says. */
void oz_mask_layer_mark_edited(OzMaskLayer *layer);

/* Gives the layer the assessment of the mask that it was made with. From then on, an
 * edit of a structure takes its estimate off the layer's masks, and undoing brings it back. */
gboolean oz_mask_layer_set_assessment(OzMaskLayer *layer, OzAssessment *assessment, GError **error);

/* Where the model was unsure, on the image's grid, or NULL. Edits do not change it. */
OzMask *oz_mask_layer_get_unsure(const OzMaskLayer *layer);

/* For a mask that is being drawn. */
void oz_mask_layer_drop_empty_warning(OzMaskLayer *layer);

/* NULL when the frame has no voxel of this label. */
const OzLabelStats *oz_mask_layer_find_stats(const OzMaskLayer *layer, int frame, guint16 label);

/* The structure at a voxel of the image, or NULL. */
const OzStructure *oz_mask_layer_structure_at(const OzMaskLayer *layer, int frame,
                                              const int voxel[3]);

gboolean oz_mask_layer_is_locked(const OzMaskLayer *layer, guint16 label);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzMaskLayer, oz_mask_layer_unref)
