/* The masks that people have made of one case: in the folder of results, where each annotator has a
 * place, and in folders such as "annotator1" among the cases. */
#pragma once

#include "engine/cohort/oz-case-outputs.h"
#include "engine/cohort/oz-worklist.h"

typedef struct {
  char *place;     /* as oz-worklist.h defines it */
  char *annotator; /* "" for one without a name; of a consensus, whoever saved it last */
  char *path;
  const OzCohortCase *found; /* whose truth it is, for one in an annotator's folder; else NULL */
  gint64 time;               /* as an OzWorklistChange's; the file's where none tells */
  gboolean is_consensus;
  gboolean is_revised; /* someone else's mask, or a consensus, started from it as it is now */
} OzAnnotatorMask;

/* The place that an author's corrections go to. */
char *oz_annotator_masks_get_place(const char *author);

/* The file of a case in a place below the folder of results, whether or not it is there. */
char *oz_annotator_masks_locate(const char *folder, const char *place, const char *id);

/* An OzAnnotatorMask for each, oldest first. With a `scan_id` of 0, also those of other scans that
 * had the name. `outputs` gives the correction of whoever has set no name. */
GPtrArray *oz_annotator_masks_list(const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                   const OzCaseOutputs *outputs, OzDigest scan_id);

const OzAnnotatorMask *oz_annotator_masks_find(const GPtrArray *masks, const char *place);

/* Without a consensus. */
guint oz_annotator_masks_count(const GPtrArray *masks);

/* Whether any lies in the folder of results. */
gboolean oz_annotator_masks_have_correction(const GPtrArray *masks);

/* The one that is the case's last word, short of an acceptance: the only one that nobody has
 * revised. NULL when there is none, or annotators differ, or a consensus awaits approval. */
const OzAnnotatorMask *oz_annotator_masks_find_sole(const GPtrArray *masks);

/* It blocks, and comes on its own grid. */
OzMask *oz_annotator_mask_open(const OzAnnotatorMask *self, const OzCohortCase *cohort_case,
                               const OzWorklist *worklist, const OzImage *image,
                               GCancellable *cancellable, GError **error);

/* Of its file's bytes; 0 if they cannot be read. */
OzDigest oz_annotator_mask_digest(const OzAnnotatorMask *self);

/* The annotators' masks of a case, ready to be compared voxel by voxel. */
typedef struct {
  GPtrArray *names; /* the annotators */
  GPtrArray *masks; /* an OzMask for each, all on the scan's grid with the same structures */
} OzRatings;

/* `masks` holds OzAnnotatorMask. A consensus is left out. */
OzRatings *oz_ratings_open(const GPtrArray *masks, const OzCohortCase *cohort_case,
                           const OzWorklist *worklist, const OzImage *image,
                           GCancellable *cancellable, GError **error);
void oz_ratings_free(OzRatings *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzRatings, oz_ratings_free)
