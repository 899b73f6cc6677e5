/* How well a mask agrees with a truth. docs/reference/metrics.md has the definitions. */
#pragma once

#include <gio/gio.h>

#include "engine/labels/oz-error-class.h"
#include "engine/metrics/oz-pairing.h"

/* Surface Dice counts the surface voxels that lie this near to the other surface. */
#define OZ_SURFACE_TOLERANCE_MM 2.0

/* A lesion of the truth is found when the mask marks this share of it. */
#define OZ_LESION_COVER 0.1

/* Labels of the two masks that are scored as one structure, or as a union of several. */
typedef struct {
  GArray *labels[OZ_N_ROLES]; /* guint16, rising; empty where that side lists no such structure */
  char *name;                 /* for display */
  char *plain_name;           /* untranslated, for JSON and CSV */
  guint32 color;              /* 0xRRGGBB */
  gboolean is_union, is_lesion;
} OzGroup;

/* Structures that can be kept out of the means. */
typedef enum {
  OZ_LEAVE_OUT_UNLABELLED = 1 << 0, /* the truth draws them in no frame */
  OZ_LEAVE_OUT_UNKNOWN = 1 << 1,    /* the mask neither draws nor lists them */
} OzLeaveOut;

/* One structure in one frame. What is undefined is NaN. */
typedef struct {
  const OzGroup *group;
  const char *name;   /* the group's */
  guint16 label;      /* the truth's number; 0 for a union, and when only the mask has the structure
                       * and the truth uses its number for another */
  guint16 mask_label; /* the mask's number; 0 for a union, and when it has no such structure */
  int frame;
  double dice, iou, precision, recall;
  double hd95_mm, hd_mm, assd_mm, surface_dice;
  double volume_ml, truth_volume_ml;
  gboolean is_cut_off[OZ_N_ROLES]; /* as of the last whole comparison */
  OzLeaveOut one_sided;            /* the flag that would leave it out; 0 when none would */
  gboolean left_out;
  gboolean stale; /* its distances and surface Dice are from before an edit */
} OzScore;

typedef enum { OZ_LESION_FOUND, OZ_LESION_MISSED, OZ_LESION_FALSE, OZ_N_OUTCOMES } OzLesionOutcome;

/* One of the truth's, or a false one of the mask's. */
typedef struct {
  const OzGroup *group;
  int frame;
  OzLesionOutcome outcome;
  double volume_ml;
  gboolean is_cut_off;
  double covered;   /* the share of it that the other side marks */
  double centre[3]; /* of a voxel near its middle, in patient space */
} OzLesionScore;

typedef struct _OzScores OzScores;

typedef struct {
  GArray *scores;  /* OzScore for each structure that either draws, by frame and then label */
  GArray *unions;  /* the same for unions, which count in no mean */
  GArray *lesions; /* OzLesionScore by frame, largest first; NULL when no structure is a lesion */
  OzScore mean;    /* of each metric but the volumes, over the scores that define it */
  double pixel_accuracy, mean_iou;
  int misses;           /* scores in the means that only one of the two draws */
  OzLeaveOut leave_out; /* in force */
  /* For each label: equal where a mask's and a truth's agree; 0 for background and what is left
   * out; or OZ_PAIRED_IGNORED. */
  guint16 *paired[OZ_N_ROLES];
  OzCaveat caveats[OZ_N_ROLES];
  OzPairing *pairing;
  GPtrArray *warnings; /* translated sentences */
  OzScores *table;     /* private */
} OzComparison;

typedef struct {
  const OzNumbering *numberings[OZ_N_ROLES]; /* NULL to go by a mask's own names */
  GArray *mapping;                           /* decides alone; an empty one keeps every number */
  OzLeaveOut leave_out;
} OzCompareOptions;

/* The two belong together and have the same frames, as oz_io_open_pair() sees to. `options` can be
 * NULL. Without a mapping, structures are paired by name where both masks have names, else by
 * number; when other numbers would fit far better, it fails with OZ_ERROR_AMBIGUOUS and sets
 * `*proposal`, if given. The result refers to neither mask. */
OzComparison *oz_compare(OzMask *mask, OzMask *truth, const OzCompareOptions *options,
                         OzPairing **proposal, GCancellable *cancellable, GError **error);
void oz_comparison_free(OzComparison *self);

/* Whether masks on these two grids score the same once both are moved to `grid`. */
gboolean oz_compare_is_same_on(const OzGrid *grid, const OzGrid *mask, const OzGrid *truth);

/* These two are quick, and rewrite `scores` and `unions`. */

void oz_comparison_leave_out(OzComparison *self, OzLeaveOut leave_out);

/* Brings all but distances and lesions up to date after an edit of the mask. `truth` is on the
 * runs' grid. When that is not the lattice of the comparison's grid, the scores are only marked as
 * stale. */
void oz_comparison_follow_edit(OzComparison *self, int frame, const OzRun *runs, size_t n_runs,
                               const OzMask *truth);

/* Of one structure in one frame, or of all when `score` is NULL. */
int oz_comparison_count_lesions(const OzComparison *self, const OzScore *score,
                                OzLesionOutcome outcome);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzComparison, oz_comparison_free)
