/* What a folder of results remembers beside its scores: where the cases are, how they are scored,
 * and what people have said of each. docs/cohorts.md describes the folder. */
#pragma once

#include "engine/cohort/oz-cohort-settings.h"

#define OZ_WORKLIST_FILE "worklist.ini"
#define OZ_RESULTS_RECORDS ".organza"
#define OZ_RESULTS_CORRECTED "corrected"
#define OZ_RESULTS_UNCORRECTED "uncorrected"
#define OZ_RESULTS_SET_ASIDE "set-aside"

typedef enum {
  OZ_CASE_UNREVIEWED,
  OZ_CASE_ACCEPTED,
  OZ_CASE_CORRECTED,
  OZ_CASE_FLAGGED,
  OZ_N_REVIEW_DECISIONS,
} OzReviewDecision;

/* As files spell them; "" for none. */
extern const char *const oz_review_decision_keys[OZ_N_REVIEW_DECISIONS];

/* What was said of one scan under one name. */
typedef struct {
  OzReviewDecision decision;
  OzDigest mask; /* that was accepted, or 0 for one of the user's own */
  char *comment;
} OzReview;

/* What the worklist has under a case's name. */
typedef struct {
  char *answers[OZ_N_FILE_KINDS];           /* to this case's questions */
  OzFileChecksum answered[OZ_N_FILE_KINDS]; /* the files that raised them */
  GPtrArray *choices;                       /* names of files that beat their rivals */
  GHashTable *reviews; /* OzReview by scan ID, as oz_cohort_case_get_scan_id() gives it */
} OzEntry;

/* Accepting holds only for the mask that was seen. */
OzReviewDecision oz_review_get_decision(const OzReview *self, OzDigest mask);

/* Whether saving a correction marks the case so. A flag stays, as does the acceptance of a
 * correction. */
gboolean oz_review_yields_to_correction(const OzReview *self);

/* It never changes, so threads share it. A change gives a new one. */
typedef struct {
  char *folder;
  OzCohortSettings settings;
  GHashTable *entries; /* OzEntry by the case's id */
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

/* NULL where nothing was said of it. */
const OzEntry *oz_worklist_get_entry(const OzWorklist *self, const char *id);

/* Never NULL. */
const OzReview *oz_worklist_get_review(const OzWorklist *self, const char *id, OzDigest scan_id);

OzCohort *oz_worklist_find_cohort(const OzWorklist *self, GCancellable *cancellable,
                                  GError **error);

/* One change. What is NULL or FALSE stays as the file has it, which may be newer than any worklist
 * in memory. */
typedef struct {
  const OzCohortSettings *settings;
  const char *id; /* of the case that the rest is about */
  gboolean sets_decision;
  OzReviewDecision decision;
  OzDigest mask;
  const char *comment, *choice;
  const char *answers[OZ_N_FILE_KINDS];
  OzFileChecksum answered; /* the files that they are about */
  OzDigest scan_id;        /* of the decision and comment */
} OzWorklistChange;

/* Stores it, and returns the worklist with what others have changed meanwhile. */
OzWorklist *oz_worklist_change(const OzWorklist *self, const OzWorklistChange *change,
                               GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzWorklist, oz_worklist_unref)
