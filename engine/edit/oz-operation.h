/* Changes that follow from the labels that are there. Computing one only reads, so a worker can do
 * it on a snapshot; oz_editor_apply() then carries the label edit out. */
#pragma once

#include <gio/gio.h>

#include "engine/edit/oz-history.h"
#include "engine/edit/oz-paint-rules.h"
#include "engine/labels/oz-rasterize.h"

#define OZ_ALL_SLICES (-1)

typedef enum {
  /* These start from a seed, and give what they find the label, which can be 0. */
  OZ_OPERATION_FILL,   /* what has the seed's label and is joined to it by faces */
  OZ_OPERATION_REGION, /* the same by intensity, within `mm` of the seed */
  OZ_OPERATION_ISLAND, /* the structure's component at the seed; components join at corners too */
  /* These work on the label's structure. */
  OZ_OPERATION_KEEP_LARGEST,
  OZ_OPERATION_FILL_HOLES, /* background that it encloses, and its host there */
  OZ_OPERATION_SMOOTH,     /* each voxel follows the majority within `mm` */
  OZ_OPERATION_GROW,
  OZ_OPERATION_SHRINK,
  OZ_OPERATION_INTERPOLATE, /* the slices between outlines that the user drew */
  OZ_OPERATION_CLEAR,
  OZ_N_OPERATIONS,
} OzOperationKind;

typedef struct {
  OzOperationKind kind;
  int frame;
  guint16 label;
  guint16 from; /* for a fill, as in a label edit */
  int seed[3];
  int axis; /* across the slice that a seed's operation keeps to, or OZ_ALL_SLICES */
  double mm;
  double tolerance; /* how far a region's intensities can lie from the seed's */

  /* oz_editor_prepare() sets these. */
  OzPaintRules rules;
  OzBox box; /* holds the structure that it works on */
} OzOperation;

/* A step that added to a structure. */
typedef struct {
  OzDelta delta;
  guint16 label;            /* that the structure had then */
  int axis;                 /* across the slices that were drawn in by hand, or OZ_ALL_SLICES */
  gboolean is_interpolated; /* since */
} OzPastEdit;

/* What an operation has to know besides the labels. It shares nothing that changes. All zeros stand
 * for a loaded mask in which no structure lies in another. */
typedef struct {
  GArray *label_stats, *locked; /* as the layer's, for the operation's frame */
  GArray *past_edits;           /* OzPastEdit, for an interpolation */
  gboolean has_model;           /* the mask stems from one */
  gboolean began_as_model;      /* and was untouched before the history's first step */

  int axis; /* is set to the one across which it interpolated, or OZ_ALL_SLICES */
} OzOperationContext;

void oz_operation_context_free(OzOperationContext *context);

/* Translated, such as "Fill Holes". */
const char *oz_operation_get_title(OzOperationKind kind);

/* A label edit, sorted, and with just the voxels that would change. `mask` is on the image's grid.
 */
GArray *oz_operation_compute(const OzOperation *self, const OzImage *image, const OzMask *mask,
                             OzOperationContext *context, GCancellable *cancellable,
                             GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzOperationContext, oz_operation_context_free)
