/* How a mask layer keeps track of its edits. */
#pragma once

#include "engine/case/oz-mask-layer.h"

struct _OzMaskLayerPrivate {
  guint64 content, saved_content; /* the revision that first had what it, and its file, holds */
  gboolean in_place;              /* snapshots get packed labels, not the mask itself */
  OzRleMask *packed;              /* of `mask` */
  OzRleMask *packed_on_image;     /* NULL when that is the same mask */
  GWeakRef snapshot;              /* of this revision */
  char *answers;                  /* with which its file was read, or NULL */

  /* The assessment is of the labels and structures that the layer was made with. */
  OzAssessment *assessment; /* or NULL */
  GPtrArray *first_label_stats, *first_structures;
};

/* Leaves its masks the estimates of just those structures that are as they were at first. */
void oz_mask_layer_update_assessment(OzMaskLayer *layer);
/* Adds the warning about a scan that appears turned. */
void oz_mask_layer_warn_of_assessment(OzMaskLayer *layer);
