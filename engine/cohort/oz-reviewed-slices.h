/* The slices of a case that someone has looked at or drawn in. As text they are such as
 * "0:2:10-14 0:2:30-30": a frame, an axis of the scan's grid, and a range along it, all from 0. */
#pragma once

#include "engine/cohort/oz-worklist.h"

typedef struct OzReviewedSlices OzReviewedSlices;

OzReviewedSlices *oz_reviewed_slices_new(void);
/* Those of all the review's changes. */
OzReviewedSlices *oz_reviewed_slices_of_review(const OzReview *review, const OzImage *image);
void oz_reviewed_slices_free(OzReviewedSlices *self);

void oz_reviewed_slices_add(OzReviewedSlices *self, int frame, int axis, int slice);
gboolean oz_reviewed_slices_have(const OzReviewedSlices *self, int frame, int axis, int slice);

/* The axis along which most of a frame's slices were reviewed, or -1 if none was. */
int oz_reviewed_slices_find_axis(const OzReviewedSlices *self, int frame);

/* NULL when there are none. */
char *oz_reviewed_slices_to_text(const OzReviewedSlices *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzReviewedSlices, oz_reviewed_slices_free)
