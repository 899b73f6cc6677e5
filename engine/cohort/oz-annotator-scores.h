/* The figures of a case's annotators, which are kept apart from the model's scores. */
#pragma once

#include "engine/cohort/oz-annotator-masks.h"
#include "engine/cohort/oz-result.h"

/* Sets the result's `corrected_dice`, `agreement`, `n_annotators` and `is_undecided`, from the
 * folder of results while the files are the same. What cannot be read leaves its figure undefined,
 * and is told when the case is opened. `masks` holds OzAnnotatorMask. `image` saves reading the
 * scan again, and can be NULL. */
void oz_annotator_scores_update(OzResult *result, const GPtrArray *masks,
                                const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                OzImage *image, GCancellable *cancellable);
