/* What the desk's files share. Cases go by their ids, which outlast a new search of the folder. */
#pragma once

#include "cohort/oz-desk.h"
#include "cohort/oz-summary.h"
#include "cohort/oz-visit.h"
#include "oz-window-private.h"

typedef struct {
  OzWindow *window;
  GtkBuilder *builder;

  /* All NULL without a cohort. */
  OzWorklist *worklist;
  OzCohort *cohort;
  GHashTable *members; /* OzMember */
  GHashTable *results; /* OzResult, for the worklist's settings */
  OzJob *finding;

  /* oz-desk-open.c */
  char *current;       /* the open case, if it is the cohort's */
  char *failed;        /* one that has not opened since, and from which stepping goes on */
  char *sought;        /* the structure to go to, once the case has been compared */
  OzDigest shown_mask; /* as an OzVisit's `mask` */
  OzDigest subject;    /* likewise */
  gboolean shows_correction, is_installing;
  OzJob *preloading;
  struct _OzDeskVisit *preloaded;

  /* oz-desk-numbering.c */
  GHashTable *contradictions; /* the sentences that layers have been given as warnings */

  /* oz-desk-join.c */
  OzJob *joining;
  char *tried_mask; /* the last of the open case whose cohort was looked for */

  /* oz-desk-batch.c */
  OzJob *fetching_model, *batch;
  guint batch_timer;
  gboolean needs_refresh; /* once the model has run */

  /* oz-desk-page.c and oz-desk-table.c */
  GtkWidget *page, *plot;
  GtkStringList *ids;
  GtkSingleSelection *rows; /* those, sorted */
  GHashTable *cells;        /* that are bound */
  OzSummary *summary;
  gboolean model_named;

  /* oz-desk-bar.c */
  guint comment_timer;
  OzDigest comment_subject;
} OzDesk;

static inline gpointer oz_desk_get(const OzDesk *self, const char *id) {
  return gtk_builder_get_object(self->builder, id);
}

static inline OzDesk *oz_desk_of(OzWindow *window) {
  return g_object_get_data(G_OBJECT(window), "desk");
}

static inline gboolean oz_desk_hides_identity(const OzDesk *self) {
  return oz_state_get_hide_identity(self->window->state);
}

/* oz-desk.c */

/* Its id, or its number while identity is hidden. */
char *oz_desk_name_case(const OzDesk *self, const char *id);
/* Brings the page, the bar and the commands up to date. */
void oz_desk_update(OzDesk *self);
/* Stores it, or tells the user why not. */
gboolean oz_desk_change(OzDesk *self, const OzWorklistChange *change);
/* Takes both, in place of any others. Unless it `is_same` cohort, no case stays the current one. */
void oz_desk_set_cohort(OzDesk *self, OzWorklist *worklist, OzCohort *cohort, gboolean is_same);
/* Searches the folder again. Then opens the case `id`, unless that is NULL. */
void oz_desk_search_again(OzDesk *self, const char *id);
const OzReview *oz_desk_get_review(const OzDesk *self, const char *id);
OzCaseVerdict oz_desk_get_verdict(const OzDesk *self, const char *id);
/* An OzResult or NULL for each member, without references. */
GPtrArray *oz_desk_list_results(const OzDesk *self);

/* oz-desk-open.c */

/* `structure` is the untranslated name of one to go to, or NULL. */
void oz_desk_open_case(OzDesk *self, const char *id, const char *structure);
void oz_desk_go_to_sought(OzDesk *self);
/* The id so many places on in the list, or NULL. */
const char *oz_desk_get_neighbour(OzDesk *self, int step);
void oz_desk_preload(OzDesk *self);
void oz_desk_drop_preloaded(OzDesk *self);
/* Also ends the opening of a case. */
void oz_desk_forget_cases(OzDesk *self);

/* oz-desk-numbering.c */

/* Warns of the open case's masks whose files contradict the cohort's numbering. */
void oz_desk_check_numbering(OzDesk *self);

/* oz-desk-join.c */

/* For when the mask on view may come from a folder of results, and the case from no cohort. */
void oz_desk_look_for_cohort(OzDesk *self);
void oz_desk_stop_joining(OzDesk *self);

/* oz-desk-batch.c */

/* Scores what is out of date, as soon as no model runs. */
void oz_desk_refresh(OzDesk *self);
/* The same after new settings, which also renews the tables. */
void oz_desk_rescore(OzDesk *self, const OzCohortSettings *settings);
void oz_desk_segment_all(OzDesk *self, const OzModel *model);
void oz_desk_stop_batch(OzDesk *self);
gboolean oz_desk_is_segmenting(const OzDesk *self);
gboolean oz_desk_write_tables(OzDesk *self);

/* oz-desk-page.c */
void oz_desk_init_page(OzDesk *self);
void oz_desk_update_page(OzDesk *self);
void oz_desk_show_page(OzDesk *self);
void oz_desk_suggest_model(OzDesk *self, const OzImage *image);

/* oz-desk-table.c */
void oz_desk_init_table(OzDesk *self);
void oz_desk_fill_table(OzDesk *self);
void oz_desk_update_table(OzDesk *self);
/* Its place in the sorted list, or -1. */
int oz_desk_find_row(OzDesk *self, const char *id);
const char *oz_desk_get_row(OzDesk *self, int place);

/* oz-desk-bar.c */
void oz_desk_init_bar(OzDesk *self);
void oz_desk_update_bar(OzDesk *self);
void oz_desk_store_comment(OzDesk *self);
void oz_desk_set_verdict(OzDesk *self, OzCaseVerdict verdict);
