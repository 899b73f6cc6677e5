/* How well a case's annotators agree, for each structure and pair, and where they do not. */
#pragma once

#include "engine/cohort/oz-consensus.h"
#include "engine/labels/oz-row-runs.h"

/* An axial slice in which masks differ. */
typedef struct {
  int frame;
  int slice;    /* along the grid's axis that is nearest to the patient's */
  int voxel[3]; /* the middle of the longest run in which they do */
  guint64 n_voxels;
  int longest; /* private */
} OzDifference;

typedef struct {
  const OzStructure *structure;
  guint first, second; /* among the annotators */
  double dice;         /* over the frames that both have labelled */
  OzDifference worst;  /* without voxels where they agree throughout */
} OzPairAgreement;

typedef struct {
  GPtrArray *names;
  GPtrArray *structures; /* OzStructure that the pairs point to */
  GArray *pairs;       /* OzPairAgreement by structure, for each pair of which either draws that */
  GArray *slices;      /* OzDifference of all structures and pairs together, the largest first */
  GPtrArray *disputed; /* for each frame, the OzRowRun of the voxels on which not all agree */
  double mean;         /* of the pairs' Dice; NaN without any */
} OzAnnotatorAgreement;

OzAnnotatorAgreement *oz_annotator_agreement_new(const OzRatings *ratings,
                                                 GCancellable *cancellable, GError **error);
void oz_annotator_agreement_free(OzAnnotatorAgreement *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzAnnotatorAgreement, oz_annotator_agreement_free)
