/* Changes that follow from the labels that are there. Computing one only reads, so a worker can do
 * it on a snapshot; oz_editor_apply() then carries the label edit out. */
#pragma once

#include <gio/gio.h>

#include "engine/edit/oz-history.h"
#include "engine/edit/oz-operand.h"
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
  OZ_OPERATION_COPY_SLICE, /* adds what the seed's slice has to the one `step` further */
  /* These can start the structure. */
  OZ_OPERATION_PROMPT, /* gives it the operand's voxels */
  /* Takes the intensities from `low` to `high`. Over the structure itself, it keeps only those. */
  OZ_OPERATION_THRESHOLD,
  /* With the label 0, these work on every structure. The first three combine with `other_label`,
   * or then with the structures of the same names in the operand's mask. */
  OZ_OPERATION_ADD,
  OZ_OPERATION_SUBTRACT,
  OZ_OPERATION_INTERSECT,
  OZ_OPERATION_REMOVE_SMALL, /* the components of less than `ml` */
  OZ_OPERATION_CUT_INSIDE,   /* the operand's outline */
  OZ_OPERATION_CUT_OUTSIDE,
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
  double low, high, ml;
  int step;
  guint16 other_label;
  OzOperand *operand; /* or NULL; whoever keeps the operation holds a reference */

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
  GPtrArray *all_label_stats;   /* the same for every frame, where the operand has frames */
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

/* For an operand that has frames: such a label edit for each frame of the mask. */
GPtrArray *oz_operation_compute_frames(const OzOperation *self, const OzImage *image,
                                       const OzMask *mask, const OzOperationContext *context,
                                       GCancellable *cancellable, GError **error);

/* Whether they would come to the same label edit on the same labels. */
gboolean oz_operation_equal(const OzOperation *a, const OzOperation *b);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzOperationContext, oz_operation_context_free)
