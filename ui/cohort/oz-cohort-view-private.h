/* What the cohort view's files share. Cases go by their ids, which outlast a new search of the
 * folder. */
#pragma once

#include "engine/cohort/oz-annotator-agreement.h"
#include "engine/cohort/oz-review-case.h"
#include "engine/cohort/oz-reviewed-slices.h"
#include "engine/cohort/oz-summary.h"
#include "engine/models/oz-model.h"
#include "ui/cohort/oz-cohort-view.h"
#include "ui/core/oz-services.h"

typedef struct {
  OzFeatureHost *host;
  GtkBuilder *builder;

  /* All NULL without a cohort. */
  OzWorklist *worklist;
  OzCohort *cohort;
  GHashTable *cases;   /* OzCohortCase */
  GHashTable *results; /* OzResult, for the worklist's settings */
  OzJob *finding, *updating_table;
  GtkWindow *window; /* the protocol's or the check's, or NULL */

  /* oz-cohort-view-open.c */
  char *current;          /* the open case, if it is the cohort's */
  char *failed;           /* one that has not opened since, and from which stepping goes on */
  char *wanted_structure; /* the structure to go to, once the case has been compared */
  OzDigest shown_mask;    /* as an OzReviewCase's `mask` */
  OzDigest scan_id;       /* likewise */
  gboolean shows_correction, is_installing;
  gboolean needs_reopening; /* since its files, or the protocol, have changed */
  struct {
    char *id; /* of the case in which to go there once it is open, or NULL */
    int frame, voxel[3];
  } wanted_spot;
  OzJob *preloading;
  struct _OzCaseLoading *preloaded;

  /* oz-cohort-view-review.c. All are of the current case. */
  OzReviewCase *review_case; /* without a case */
  OzCohort *review_cohort;   /* which that borrows from */
  GHashTable *bases;         /* by OzMaskLayer, the OzDigest of the annotator's mask that it was */
  OzReviewedSlices *reviewed;
  guint dwell_timer;

  /* oz-cohort-view-agreement.c */
  OzAnnotatorAgreement *agreement;
  guint next_difference;
  OzJob *comparing, *joining_masks;

  /* oz-cohort-view-team.c and oz-cohort-view-tasks.c */
  OzJob *looking, *task;
  guint look_timer;

  /* oz-cohort-view-numbering.c */
  GHashTable *contradictions; /* the sentences that layers have been given as warnings */

  /* oz-cohort-view-join.c */
  OzJob *joining;
  char *tried_mask; /* the last of the open case whose cohort was looked for */

  /* oz-cohort-view-batch.c */
  OzJob *fetching_model, *batch, *writing_tables;
  gboolean needs_refresh; /* once the model has run */
  GHashTable *outdated;   /* the ids of cases to refresh once the batch has ended */

  /* oz-cohort-view-page.c and oz-cohort-view-table.c */
  GtkWidget *page, *plot;
  GtkStringList *ids;
  guint filling;            /* the source that adds the rest of them, or 0 */
  GtkSingleSelection *rows; /* those, sorted */
  GHashTable *cells;        /* that are bound */
  GHashTable *sort_keys;    /* of the rows that have been compared since the last update */
  OzSummary *summary;
  OzCohort *summarised; /* the cohort that it counts by */
  OzJob *summarising;
  gboolean has_new_results; /* that no summary has been started for */
  gboolean model_named;

  /* oz-cohort-view-bar.c */
  guint comment_timer;
  OzDigest comment_scan_id;
  const char *comment_author;
} OzCohortView;

static inline gpointer oz_cohort_view_get(const OzCohortView *self, const char *id) {
  return gtk_builder_get_object(self->builder, id);
}

static inline OzCohortView *oz_cohort_view_of(OzFeatureHost *owner) {
  return g_object_get_data(G_OBJECT(owner), "cohort-view");
}

static inline gboolean oz_cohort_view_hides_identity(const OzCohortView *self) {
  return oz_state_get_hide_identity(oz_feature_host_get_state(self->host));
}

/* oz-cohort-view.c */

/* Its id, or its number while identity is hidden. */
char *oz_cohort_view_name_case(const OzCohortView *self, const char *id);
/* Brings the page, the bar and the commands up to date. */
void oz_cohort_view_update(OzCohortView *self);
/* Stores it, or tells the user why not. */
gboolean oz_cohort_view_change(OzCohortView *self, const OzWorklistChange *change);
/* Takes a newer state of the cohort's worklist, and catches up with the cases that have changed.
 * Unless it `has_own_settings`, other settings make it search the folder again. */
void oz_cohort_view_take_worklist(OzCohortView *self, OzWorklist *worklist,
                                  gboolean has_own_settings);
/* Makes the "window" of a file among the resources the one beside the main window. */
GtkBuilder *oz_cohort_view_open_window(OzCohortView *self, const char *name);
void oz_cohort_view_close_window(OzCohortView *self);
/* Takes both, in place of any others. Unless it `is_same` cohort, no case stays the current one. */
void oz_cohort_view_set_cohort(OzCohortView *self, OzWorklist *worklist, OzCohort *cohort,
                               gboolean is_same);
/* Searches the folder again. Then opens the case `id`, unless that is NULL. */
void oz_cohort_view_search_again(OzCohortView *self, const char *id);
const OzReview *oz_cohort_view_get_review(const OzCohortView *self, const char *id);
OzReviewDecision oz_cohort_view_get_decision(const OzCohortView *self, const char *id);
/* An OzResult or NULL for each case, which a worker can read. */
GPtrArray *oz_cohort_view_list_results(const OzCohortView *self);

/* oz-cohort-view-open.c */

/* `structure` is the untranslated name of one to go to, or NULL. */
void oz_cohort_view_open_case(OzCohortView *self, const char *id, const char *structure);
void oz_cohort_view_go_to_wanted_structure(OzCohortView *self);
/* The id so many places on in the list, or NULL. */
const char *oz_cohort_view_get_neighbour(OzCohortView *self, int step);
/* The next in the list that nobody has marked, going round; or NULL. */
const char *oz_cohort_view_find_unreviewed(OzCohortView *self);
void oz_cohort_view_preload(OzCohortView *self);
void oz_cohort_view_drop_preloaded(OzCohortView *self);
/* Also ends the opening of a case. */
void oz_cohort_view_forget_cases(OzCohortView *self);

/* oz-cohort-view-review.c */

/* Makes `id` the current case, whose layers are those of `open_case`. */
void oz_cohort_view_begin_review(OzCohortView *self, OzCohort *cohort, const char *id,
                                 OzReviewCase *review_case, const OzCase *open_case);
void oz_cohort_view_end_review(OzCohortView *self);
/* The place of an annotator's mask or a consensus that this layer's file is, or NULL. */
char *oz_cohort_view_find_place(const OzCohortView *self, const OzMaskLayer *layer);
/* Of the mask on view, or else the truth. Accepting edits, or marking them, saves them. */
void oz_cohort_view_mark(OzCohortView *self, OzReviewDecision decision);
void oz_cohort_view_init_review(OzCohortView *self);

/* oz-cohort-view-agreement.c */
void oz_cohort_view_init_agreement(OzCohortView *self);
void oz_cohort_view_update_agreement(OzCohortView *self);
void oz_cohort_view_compare_annotators(OzCohortView *self);
void oz_cohort_view_forget_agreement(OzCohortView *self);

/* oz-cohort-view-team.c */
void oz_cohort_view_init_team(OzCohortView *self);
void oz_cohort_view_update_team(OzCohortView *self);
/* While it watches, what others store shows within a few seconds. */
void oz_cohort_view_watch_team(OzCohortView *self, gboolean watches);
void oz_cohort_view_look_for_changes(OzCohortView *self);
const char *oz_cohort_view_name_decision(OzReviewDecision decision);
/* In the user's time zone; "" for 0. */
char *oz_cohort_view_format_time(gint64 time);

/* oz-cohort-view-tasks.c and oz-cohort-view-protocol.c */
void oz_cohort_view_init_tasks(OzCohortView *self);
void oz_cohort_view_init_protocol(OzCohortView *self);

/* oz-cohort-view-numbering.c */

/* Warns of the open case's masks whose files contradict the cohort's numbering. */
void oz_cohort_view_check_numbering(OzCohortView *self);

/* oz-cohort-view-join.c */

/* For when the mask on view may come from a folder of results, and the case from no cohort. */
void oz_cohort_view_look_for_cohort(OzCohortView *self);
void oz_cohort_view_stop_joining(OzCohortView *self);

/* oz-cohort-view-batch.c */

/* Scores what is out of date, as soon as no model runs. */
void oz_cohort_view_refresh(OzCohortView *self);
/* The same for the cases in `outdated` alone, as soon as no batch runs. */
void oz_cohort_view_refresh_outdated(OzCohortView *self);
/* The same for all after new settings, which also renews the tables. */
void oz_cohort_view_rescore(OzCohortView *self, const OzCohortSettings *settings);
void oz_cohort_view_segment_all(OzCohortView *self, const OzModel *model);
void oz_cohort_view_stop_batch(OzCohortView *self);
gboolean oz_cohort_view_is_segmenting(const OzCohortView *self);
void oz_cohort_view_write_tables(OzCohortView *self);

/* oz-cohort-view-page.c */
void oz_cohort_view_init_page(OzCohortView *self);
void oz_cohort_view_update_page(OzCohortView *self);
void oz_cohort_view_show_page(OzCohortView *self);
void oz_cohort_view_suggest_model(OzCohortView *self, const OzImage *image);

/* oz-cohort-view-table.c */
void oz_cohort_view_init_table(OzCohortView *self);
void oz_cohort_view_fill_table(OzCohortView *self);
void oz_cohort_view_update_table(OzCohortView *self);
/* Its place in the sorted list, or -1. */
int oz_cohort_view_find_row(OzCohortView *self, const char *id);
const char *oz_cohort_view_get_row(OzCohortView *self, int place);

/* oz-cohort-view-bar.c */
void oz_cohort_view_init_bar(OzCohortView *self);
void oz_cohort_view_update_bar(OzCohortView *self);
void oz_cohort_view_store_comment(OzCohortView *self);

/* The services of oz-services.h */
void oz_cohort_view_open_cohort(OzFeatureHost *host, const char *folder);
void oz_cohort_view_join(OzFeatureHost *host, const OzParentCohort *parent);
void oz_cohort_view_number_structure(OzFeatureHost *host, guint16 own, OzStructure *structure);
guint16 oz_cohort_view_suggest_number(OzFeatureHost *host, guint16 otherwise);
gboolean oz_cohort_view_answer_for_scan(OzFeatureHost *host, const char *answers);
void oz_cohort_view_mask_saved(OzFeatureHost *host, const OzMaskLayer *layer);
