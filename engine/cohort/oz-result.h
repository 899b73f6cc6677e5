/* One case's scores, as they are kept between runs. A result never changes once it is shared. */
#pragma once

#include "engine/cohort/oz-cohort.h"
#include "engine/cohort/oz-file-checksum.h"
#include "engine/metrics/oz-metric-table.h"

typedef enum {
  OZ_STATUS_FAILED,
  OZ_STATUS_NO_MASK,
  OZ_STATUS_NO_TRUTH,  /* its rows have only volumes */
  OZ_STATUS_CORRECTED, /* its only mask is no model's, so it counts in no summary */
  OZ_STATUS_SCORED,
  OZ_N_STATUSES,
} OzStatus;

typedef enum { OZ_ROW_STRUCTURE, OZ_ROW_LEFT_OUT, OZ_ROW_UNION, OZ_N_ROW_KINDS } OzRowKind;

/* As files spell them. */
extern const char *const oz_status_keys[OZ_N_STATUSES];
extern const char *const oz_row_kind_keys[OZ_N_ROW_KINDS];

/* A few translated words. */
const char *oz_status_describe(OzStatus status);

/* The numbers of a row or a case: those of oz_metrics, then these. What is undefined is NaN. */
enum {
  OZ_FIGURE_DICE,
  OZ_FIGURE_HD95,
  OZ_FIGURE_IOU = 5,
  OZ_FIGURE_PRECISION,
  OZ_FIGURE_RECALL,
  OZ_FIGURE_VOLUME,
  OZ_FIGURE_TRUTH_VOLUME,
  OZ_FIGURE_LESIONS = OZ_N_METRICS, /* one for each OzLesionOutcome */
  OZ_FIGURE_PIXEL_ACCURACY = OZ_FIGURE_LESIONS + OZ_N_OUTCOMES,
  OZ_FIGURE_MEAN_IOU,
  OZ_N_FIGURES,
};

const char *oz_figure_key(int figure);

/* One structure in one frame. */
typedef struct {
  OzRowKind kind;
  char *key;  /* the same in every case and language; "" for a structure that has no name */
  char *name; /* untranslated */
  guint32 color;
  int label, mask_label, frame; /* as an OzScore's */
  double figures[OZ_N_FIGURES];
  gboolean is_cut_off[OZ_N_ROLES];
  double expected_dice; /* of the mask's structure; NaN where it has none */
  OzFlag flags;
  OzFlagReason reason;
} OzResultRow;

typedef struct {
  char *id;
  OzStatus status;
  char *problem;             /* why it failed */
  GPtrArray *warnings;       /* on its files and their comparison */
  GPtrArray *contradictions; /* of the cohort's numbering; each batch looks afresh */
  GArray *rows;
  double figures[OZ_N_FIGURES]; /* the means, as compare gives them */
  int misses;
  OzCaveat caveats[OZ_N_ROLES];
  double expected_dice;    /* the mean over the mask's structures; NaN where it has none */
  OzFlag flags;            /* of any of them */
  gboolean has_correction; /* beside the mask that was scored */

  /* Of the masks that people have made, as oz-annotator-scores.h sets them. */
  double corrected_dice; /* against the truth */
  double agreement;      /* the mean Dice of the annotators' pairs */
  guint n_annotators;
  gboolean is_undecided; /* as OZ_FINAL_UNDECIDED */

  OzDigest scan_id;          /* can be 0 where nothing is kept for the case */
  OzDigest settings, inputs; /* with which, and from which, it was scored */
  OzFileChecksum files[OZ_N_FILE_KINDS];
} OzResult;

/* Without a mask. */
OzResult *oz_result_new(const char *id);
OzResult *oz_result_ref(OzResult *self);
void oz_result_unref(OzResult *self);

/* A failed one, with the reason, when the folder has none that can be read. */
OzResult *oz_result_load(const char *folder, const char *id);
gboolean oz_result_is_stored(const char *folder, const char *id);
gboolean oz_result_save(const OzResult *self, const char *folder, GError **error);

/* Each of these replaces the status and the scores. */
void oz_result_set_problem(OzResult *self, const char *problem);
void oz_result_set_scores(OzResult *self, const OzComparison *comparison);
void oz_result_set_volumes(OzResult *self, const OzMask *mask);
void oz_result_forget_scores(OzResult *self, OzStatus status);

/* Adds the mask's expected Dice and flags to the scores or volumes that were just set from it.
 * `comparison` gave the scores, and is NULL for volumes. */
void oz_result_set_estimates(OzResult *self, const OzMask *mask, const OzComparison *comparison);

/* Only one of the two draws it. */
static inline gboolean oz_result_row_is_miss(const OzResultRow *row) {
  return row->figures[OZ_FIGURE_VOLUME] == 0 || row->figures[OZ_FIGURE_TRUTH_VOLUME] == 0;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzResult, oz_result_unref)
