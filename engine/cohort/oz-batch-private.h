/* One case on its way through a batch. Each step can run on another thread than the last. */
#pragma once

#include "engine/cohort/oz-batch.h"
#include "engine/cohort/oz-case-outputs.h"

typedef struct {
  const OzBatch *batch;
  const OzCohortCase *cohort_case;
  OzDigest settings;
  OzSegmenter *segmenter;
  GCancellable *cancellable;

  OzResult *result;
  OzCaseOutputs outputs;
  GPtrArray *annotator_masks; /* or NULL */
  OzDigest scan;              /* as a provenance has it */
  gboolean needs_model, needs_scores;
  OzImage *image;
  OzMask *masks[OZ_N_ROLES];
  GError *error; /* the first; a mask can be made in spite of a broken truth */
  OzPairing *proposal;
  OzRefusal refusal;
} OzBatchCase;

/* Finds what is out of date, and reads what that needs. */
void oz_batch_case_read(OzBatchCase *self);
void oz_batch_case_segment(OzBatchCase *self, OzProgress progress);
/* Saves the mask, scores it and stores the result. */
void oz_batch_case_finish(OzBatchCase *self);
void oz_batch_case_free(OzBatchCase *self);
