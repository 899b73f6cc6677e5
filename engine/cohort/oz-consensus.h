/* One mask from those of several annotators. */
#pragma once

#include "engine/cohort/oz-annotator-masks.h"

#define OZ_MOST_ANNOTATORS 32

typedef enum {
  /* A voxel is labelled if more than half label it, with the label that most of those give it. */
  OZ_CONSENSUS_MAJORITY,
  /* Warfield, Zou and Wells's estimate, made for each structure over the whole frame. A voxel gets
   * the most probable of the structures whose probability is over a half. */
  OZ_CONSENSUS_STAPLE,
} OzConsensusMethod;

/* Fails unless there are from two to OZ_MOST_ANNOTATORS. */
gboolean oz_ratings_check_count(const OzRatings *self, GError **error);

/* Fills in the label maps of those who have labelled the frame, and NULL for the others. Returns
 * their count. In a scan of one frame, an empty mask says that nothing is there, and counts. */
guint oz_ratings_get_frame(const OzRatings *self, int frame,
                           const guint16 *labels[OZ_MOST_ANNOTATORS]);

OzMask *oz_consensus_new(const OzRatings *ratings, const OzImage *image, OzConsensusMethod method,
                         GCancellable *cancellable, GError **error);
