/* How a scan's lesions have changed since a prior, and the RECIST 1.1 sum of the targets. It gives
 * figures, and never a response. docs/reference/measuring.md has the rules. */
#pragma once

#include "engine/case/oz-alignment.h"
#include "engine/measure/oz-lesion-list.h"

#define OZ_MOST_TARGETS 5
#define OZ_MOST_TARGETS_IN_ORGAN 2

typedef enum { OZ_VISIT_CURRENT, OZ_VISIT_PRIOR, OZ_N_VISITS } OzVisit;

typedef enum {
  OZ_CHANGE_UNCOMPARED, /* there is no prior */
  OZ_CHANGE_MATCHED,
  OZ_CHANGE_NEW,
  OZ_CHANGE_VANISHED,
  /* The other scan does not reach so far, or its mask has no structure for such lesions. */
  OZ_CHANGE_NOT_ASSESSED,
} OzChangeKind;

/* One lesion over time. It is several on one scan where it has split or merged. */
typedef struct {
  OzChangeKind kind;
  GArray *lesions[OZ_N_VISITS]; /* guint places in the lists; not both are empty */
  char *name;
  const char *organ;
  gboolean is_node, is_target, is_by_hand, is_cut_off;
  /* Summed over those lesions: the long axis, or a node's short one. It is 0 for what is new or has
   * vanished, and NaN for what was not assessed. */
  double size_mm[OZ_N_VISITS], volume_ml[OZ_N_VISITS];
} OzLesionChange;

typedef struct {
  const OzLesionList *lists[OZ_N_VISITS]; /* the prior's is NULL unless it is compared */
  OzAlignment alignment;
  gboolean has_too_many;       /* to be compared with the prior that was given */
  GArray *changes;             /* OzLesionChange, without the rejected lesions */
  int *change_of[OZ_N_VISITS]; /* for each lesion its place among those, or -1 */
  guint n_targets;
  double sum_mm[OZ_N_VISITS]; /* NaN where a target has no size there */
} OzFollowUp;

/* The lists must outlast it. `prior` and its alignment can be NULL. Matches made by hand come from
 * the current scan's findings. */
OzFollowUp *oz_follow_up_new(const OzLesionList *current, const OzLesionList *prior,
                             const OzAlignment *alignment);
void oz_follow_up_free(OzFollowUp *self);

static inline const OzLesionChange *oz_follow_up_get(const OzFollowUp *self, guint index) {
  return &g_array_index(self->changes, OzLesionChange, index);
}

guint oz_follow_up_count_targets_in(const OzFollowUp *self, const char *organ);

/* These change a copy of the current scan's findings. */

/* Fails, with the reason, for a target that RECIST does not allow. */
gboolean oz_follow_up_set_target(const OzFollowUp *self, guint index, gboolean is_target,
                                 OzFindings *findings, GError **error);

#define OZ_MATCH_NONE (-1)
#define OZ_MATCH_AUTOMATIC (-2)
/* `partner` is a place in the other visit's list, or one of those two. Needs a prior. */
void oz_follow_up_set_match(const OzFollowUp *self, OzVisit visit, guint lesion, int partner,
                            OzFindings *findings);

/* In words, in oz-follow-up-text.c */

/* A size with one decimal, and its change in per cent with a sign. Both are a dash for NaN. */
char *oz_follow_up_format_mm(double mm);
char *oz_follow_up_format_percent(const double sizes[OZ_N_VISITS]);

/* Such as "New", or "Target · Merged from 2". It can be empty. */
char *oz_lesion_change_describe(const OzLesionChange *change);

/* Such as "RECIST 1.1 sum of 2 targets: 54.0 mm, from 41.0 mm (+13.0 mm, +31.7 %)". NULL without
 * targets. */
char *oz_follow_up_describe_sum(const OzFollowUp *self);
/* Such as "Matched: 3 · New: 1 · Vanished: 0". Needs a prior. */
char *oz_follow_up_describe_counts(const OzFollowUp *self);
/* Sentences on what makes these figures doubtful. */
GStrv oz_follow_up_list_cautions(const OzFollowUp *self);
/* What the sum is, and that the response is the radiologist's to decide. */
const char *oz_follow_up_explain(const OzFollowUp *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzFollowUp, oz_follow_up_free)
