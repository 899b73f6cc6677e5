/* Checking each case's final mask against the cohort's protocol, and against the other cases. */
#pragma once

#include "engine/base/oz-progress.h"
#include "engine/cohort/oz-worklist.h"

typedef enum {
  OZ_DEVIATION_UNREADABLE,
  OZ_DEVIATION_STRAY,     /* a label that the protocol does not list */
  OZ_DEVIATION_MISSING,   /* a required structure */
  OZ_DEVIATION_FRAGMENTS, /* small components of a structure that is no lesion */
  OZ_DEVIATION_VOLUME,    /* far from the other cases' */
  OZ_N_DEVIATION_KINDS,
} OzDeviationKind;

/* As JSON spells them. */
extern const char *const oz_deviation_keys[OZ_N_DEVIATION_KINDS];

typedef struct {
  guint index; /* of the case in the cohort */
  OzDeviationKind kind;
  OzStructure *structure; /* NULL for an unreadable case */
  int frame;
  gboolean has_voxel;
  int voxel[3]; /* of the scan, in the structure or its largest fragment */
  char *text;   /* a translated sentence, which does not name the structure */
} OzDeviation;

/* An OzDeviation for each, case by case. Sets `*n_checked` to the number of cases with a mask.
 * Blocks, and fails only when cancelled. */
GArray *oz_protocol_check(const OzCohort *cohort, const OzWorklist *worklist, guint *n_checked,
                          OzProgress progress, GCancellable *cancellable, GError **error);

/* A sentence on the counts. */
char *oz_protocol_check_describe(const GArray *deviations, guint n_checked);
