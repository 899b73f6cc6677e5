/* What a folder of results remembers beside its scores: where the cases are, how they are scored,
 * and what people have said of each. docs/reference/cohorts.md describes the folder. */
#pragma once

#include "engine/cohort/oz-cohort-settings.h"
#include "engine/cohort/oz-protocol.h"

#define OZ_WORKLIST_FILE "worklist.ini"
#define OZ_RESULTS_RECORDS ".organza"
#define OZ_RESULTS_CORRECTED "corrected"
#define OZ_RESULTS_UNCORRECTED "uncorrected"
#define OZ_RESULTS_SET_ASIDE "set-aside"
#define OZ_RESULTS_REVIEWS "reviews"
#define OZ_RESULTS_ANNOTATORS "annotators"
#define OZ_RESULTS_CONSENSUS "consensus"
#define OZ_RESULTS_HISTORY "history"
#define OZ_RESULTS_EXPORTS "exports"

/* A "place" says which of a case's masks is meant. It is a folder below that of the results, such
 * as "corrected", "annotators/Ann" or "consensus", or one of these two. */
#define OZ_PLACE_OF_TRUTH "truth"
#define OZ_PLACE_OF_FOUND "found/" /* and the name of an annotator's folder among the cases */

typedef enum {
  OZ_CASE_UNREVIEWED,
  OZ_CASE_ACCEPTED,
  OZ_CASE_CORRECTED,
  OZ_CASE_FLAGGED,
  OZ_N_REVIEW_DECISIONS,
} OzReviewDecision;

/* As files spell them; "" for none. */
extern const char *const oz_review_decision_keys[OZ_N_REVIEW_DECISIONS];

/* One change. What is NULL, FALSE or 0 stays as the folder has it, which may be newer than any
 * worklist in memory. */
typedef struct {
  const OzCohortSettings *settings;
  const char *id; /* of the case that the rest is about */
  gboolean sets_decision;
  OzReviewDecision decision;
  OzDigest mask; /* the scored one, if the decision is about that */
  const char *comment, *choice;
  const char *answers[OZ_N_FILE_KINDS];
  OzFileChecksum answered; /* the files that they are about */
  OzDigest scan_id;        /* of the decision, comment, correction and slices */
  const char *place;       /* of the correction, or of the mask that the decision is about */
  OzDigest correction;     /* of a file that has been saved */
  OzDigest base;           /* of the annotator's mask that it started from */
  const char *slices;      /* that were reviewed, as oz-reviewed-slices.h spells them */
  const char *protocol;    /* the whole cohort's, as oz_protocol_to_text() gives it */

  /* These are set when it is stored. Version 1 has "" and 0. */
  const char *author;
  gint64 time; /* microseconds since 1970 */
} OzWorklistChange;

typedef enum { OZ_REVIEW_DECISION, OZ_REVIEW_COMMENT, OZ_REVIEW_CORRECTION } OzReviewAction;

/* What was said of one scan under one name. Each author has a mark and a comment of their own, and
 * the newest mark is the case's. */
typedef struct {
  OzReviewDecision decision;
  OzDigest mask;                /* that was accepted, or 0 for one in a place */
  const OzWorklistChange *mark; /* that made the decision, or NULL */
  char *comment;                /* everyone's, each after its author's name; or NULL */
  GPtrArray *changes;           /* OzWorklistChange, oldest first; or NULL */
} OzReview;

/* What the worklist has under a case's name. */
typedef struct {
  const char *answers[OZ_N_FILE_KINDS];     /* to this case's questions */
  OzFileChecksum answered[OZ_N_FILE_KINDS]; /* the files that raised them */
  GPtrArray *choices;                       /* names of files that beat their rivals */
  GPtrArray *reviews;                       /* OzReview, one for each scan that had the name */
  guint n_changes;
} OzEntry;

static inline guint oz_review_count_changes(const OzReview *self) {
  return self->changes != NULL ? self->changes->len : 0;
}

/* Accepting holds only for the mask that was seen. */
OzReviewDecision oz_review_get_decision(const OzReview *self, OzDigest mask);

/* NULL unless the case is accepted, and with another mask than the scored one. */
const char *oz_review_get_accepted_place(const OzReview *self);

/* Whether saving a correction in this place marks the case so. A flag stays, as does the author's
 * own acceptance of that place. */
gboolean oz_review_yields_to_correction(const OzReview *self, const char *place,
                                        const char *author);

/* An author's newest change of a kind, or NULL; and whether `change` is that. */
const OzWorklistChange *oz_review_find_last(const OzReview *self, OzReviewAction kind,
                                            const char *author);
gboolean oz_review_is_last(const OzReview *self, const OzWorklistChange *change,
                           OzReviewAction kind);

/* ISO 8601 in UTC; "" for 0. */
char *oz_review_format_time(gint64 time);

/* It never changes, so threads share it. A change gives a new one. */
typedef struct {
  char *folder;
  OzCohortSettings settings;
  GHashTable *entries;  /* OzEntry by the case's id */
  OzProtocol *protocol; /* NULL until someone has stored one */
  guint n_changes;      /* which tells whether a reload has brought any */

  /* Private. */
  GHashTable *logs;
  gint64 latest_time;
  const char *unnamed_author;
} OzWorklist;

gboolean oz_folder_holds_results(const char *folder);

/* The folder need not exist yet. */
OzWorklist *oz_worklist_load(const char *folder, GError **error);

/* The same with other settings, which are not stored yet. `folder` can be NULL for none. */
OzWorklist *oz_worklist_prepare(const char *folder, const OzCohortSettings *settings,
                                GError **error);

/* That of a folder of results, or of the results that go with a folder of cases: within it where it
 * can be written, and else among the user's data. Writes nothing. */
OzWorklist *oz_worklist_open(const char *folder, GError **error);

/* A folder from which oz_worklist_open() gives it again. */
const char *oz_worklist_get_folder_to_open(const OzWorklist *self);

/* Absolute, and with links followed where it exists. */
char *oz_worklist_resolve_path(const char *path);

/* As its file is now, if it has one yet. */
OzWorklist *oz_worklist_reload(OzWorklist *self, GError **error);

OzWorklist *oz_worklist_ref(OzWorklist *self);
void oz_worklist_unref(OzWorklist *self);

/* Who this user is in the folder, as far as was known when it was read. The string is interned. */
const char *oz_worklist_get_author(const OzWorklist *self);

/* NULL where nothing was said of it. */
const OzEntry *oz_worklist_get_entry(const OzWorklist *self, const char *id);

/* Never NULL. */
const OzReview *oz_worklist_get_review(const OzWorklist *self, const char *id, OzDigest scan_id);

OzCohort *oz_worklist_find_cohort(const OzWorklist *self, GCancellable *cancellable,
                                  GError **error);

/* Stores it, and returns the worklist with what others have changed meanwhile. */
OzWorklist *oz_worklist_change(const OzWorklist *self, const OzWorklistChange *change,
                               GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzWorklist, oz_worklist_unref)
