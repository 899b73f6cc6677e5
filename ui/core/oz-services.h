/* What one feature does for the others and for the window. Each fills in its members of OzServices
 * when it attaches, so that no feature needs to know another. To find what oz_feature_host_NAME()
 * runs, search for "->NAME =". */
#pragma once

#include "engine/cohort/oz-parent-cohort.h"
#include "engine/models/oz-model.h"
#include "ui/core/oz-feature-host.h"

/* A case to open. Any member can be NULL. */
typedef struct {
  char *image;              /* NULL for the demo */
  char *layers[OZ_N_ROLES]; /* files to lay on the image */
  char *model;              /* id or path of a model to run at once */
} OzOpenRequest;

void oz_open_request_clear(OzOpenRequest *request);

/* Something to do once it would lose no work. */
typedef void (*OzPendingFunc)(OzFeatureHost *host, gpointer data);
typedef struct {
  OzPendingFunc run;
  gpointer data;
  GDestroyNotify free_data; /* or NULL */
} OzPendingAction;

/* `answers` are the earlier ones and the new. They are NULL where the user would rather open the
 * file as a scan. Not called after Cancel. */
typedef void (*OzAnsweredFunc)(OzFeatureHost *host, const char *answers, gpointer data);

typedef void (*OzFinishedFunc)(gpointer data, gboolean go_on);

/* Files */

/* Returns at once, and reports a failure in a dialog. `answers` (oz-question.h) are for the image,
 * and can be NULL. */
void oz_feature_host_open_answered(OzFeatureHost *self, const OzOpenRequest *request,
                                   const char *answers);
void oz_feature_host_open(OzFeatureHost *self, const OzOpenRequest *request);
/* `files` holds a GFile for each. `role` is that of the line that they were dropped on, or else
 * OZ_N_ROLES. Returns whether they were taken. */
gboolean oz_feature_host_open_dropped(OzFeatureHost *self, const GSList *files, OzRole role);
/* Needs an open case. */
void oz_feature_host_load_layer(OzFeatureHost *self, OzRole role, const char *path);
/* Asks an OZ_QUESTION, or shows any other error under `failure`. Takes `data`. */
void oz_feature_host_ask_about_file(OzFeatureHost *self, const GError *error, const char *failure,
                                    const char *answers, OzAnsweredFunc answered, gpointer data,
                                    GDestroyNotify free_data);
/* For an open scan whose qform and sform disagree. `model`, which can be NULL, runs afterwards. */
void oz_feature_host_ask_about_forms(OzFeatureHost *self, const char *model);
/* Runs an action that drops the case: at once if that loses nothing, and otherwise when the user
 * has saved the masks or let them go. It replaces any action that is still waiting. */
void oz_feature_host_guard_unsaved(OzFeatureHost *self, OzPendingAction action);
/* The same for an action that drops only the scan that is worked on, of two. */
void oz_feature_host_guard_unsaved_scan(OzFeatureHost *self, OzPendingAction action);
/* Drops the waiting action and its question, if it would call `run`. */
void oz_feature_host_withdraw_pending(OzFeatureHost *self, OzPendingFunc run);
/* Looks for work that a crash has left, and offers it if there is any. */
void oz_feature_host_offer_recovery(OzFeatureHost *self);

/* Segmenting */

/* The models that the user can choose from. Both lists are in the same order. */
typedef struct {
  GPtrArray *models; /* OzModel, only described */
  GtkStringList *titles;
} OzListedModels;

/* NULL for a place beyond the list, such as that of no selection. */
static inline OzModel *oz_listed_models_get(const OzListedModels *list, guint place) {
  return place < list->models->len ? list->models->pdata[place] : NULL;
}

/* The lists stay, and change as models come and go. */
const OzListedModels *oz_feature_host_get_models(OzFeatureHost *self);
/* Opens the list of models, and copies the file into the user's folder. */
void oz_feature_host_add_model(OzFeatureHost *self, const char *path);
/* Runs the model with that id or path on the open case. */
void oz_feature_host_segment_with(OzFeatureHost *self, const char *model);
gboolean oz_feature_host_is_segmenting(OzFeatureHost *self);

/* Editing */

/* A model's result or a loaded mask, as a step that can be undone. It comes on view unless the user
 * is at work on another. */
void oz_feature_host_add_mask(OzFeatureHost *self, OzMaskLayer *layer);
/* Says that a model has started. If the user edits before it ends, its mask stays out of view. */
void oz_feature_host_expect_mask(OzFeatureHost *self);
/* For whatever needs the mask as the user sees it. Returns TRUE when no preview, open polygon or
 * command is pending. Otherwise it asks or waits, and later calls `finished`, which should try
 * again unless the user has cancelled. Another such call, or another case, takes its place. */
gboolean oz_feature_host_finish_edits(OzFeatureHost *self, OzFinishedFunc finished, gpointer data);

/* Comparing */

/* Calls oz_pairing_choices_set_defaults() for the open case, and scores it again. */
void oz_feature_host_set_pairing_defaults(OzFeatureHost *self, const OzCompareOptions *options,
                                          const char *model);

/* Priors and fusion, which oz-state-scans.h holds */

/* A second scan to open with the current one. */
typedef struct {
  const char *path, *answers;
  /* With one, nothing is registered, and nobody is asked whether it is the same patient. */
  const OzAlignment *alignment;
} OzSecondScanRequest;

/* Both return at once, and report a failure in a dialog. The first replaces the prior, and the
 * second the fused image of the scan that is worked on. */
void oz_feature_host_open_prior(OzFeatureHost *self, const OzSecondScanRequest *request);
void oz_feature_host_fuse(OzFeatureHost *self, const OzSecondScanRequest *request);

/* The cohort */

/* A folder of cases, or of results. The open case stays until another is chosen. */
void oz_feature_host_open_cohort(OzFeatureHost *self, const char *folder);
/* Opens the cohort around the case that is on view, to which `parent` has been applied. */
void oz_feature_host_join_cohort(OzFeatureHost *self, const OzParentCohort *parent);
/* For a structure that is about to be added to the mask on view, or to replace its label `own`
 * under another name. In a cohort it gets the number and colour that its name has in the other
 * cases. A new one can then have the number of a structure in the mask, which is the same one. */
void oz_feature_host_number_structure(OzFeatureHost *self, guint16 own, OzStructure *structure);
/* A number for a new structure that the cohort has not used; without a cohort, `otherwise`. */
guint16 oz_feature_host_suggest_number(OzFeatureHost *self, guint16 otherwise);
/* Stores answers for the scan on view and opens its case again. FALSE when it is in no cohort. */
gboolean oz_feature_host_answer_for_scan(OzFeatureHost *self, const char *answers);
/* The whole mask has been written to its path. */
void oz_feature_host_mask_saved(OzFeatureHost *self, const OzMaskLayer *layer);

/* The functions above, in the same order. */
typedef struct {
  void (*open_answered)(OzFeatureHost *host, const OzOpenRequest *request, const char *answers);
  gboolean (*open_dropped)(OzFeatureHost *host, const GSList *files, OzRole role);
  void (*load_layer)(OzFeatureHost *host, OzRole role, const char *path);
  void (*ask_about_file)(OzFeatureHost *host, const GError *error, const char *failure,
                         const char *answers, OzAnsweredFunc answered, gpointer data,
                         GDestroyNotify free_data);
  void (*ask_about_forms)(OzFeatureHost *host, const char *model);
  void (*guard_unsaved)(OzFeatureHost *host, OzPendingAction action);
  void (*guard_unsaved_scan)(OzFeatureHost *host, OzPendingAction action);
  void (*withdraw_pending)(OzFeatureHost *host, OzPendingFunc run);
  void (*offer_recovery)(OzFeatureHost *host);

  const OzListedModels *(*get_models)(OzFeatureHost *host);
  void (*add_model)(OzFeatureHost *host, const char *path);
  void (*segment_with)(OzFeatureHost *host, const char *model);
  gboolean (*is_segmenting)(OzFeatureHost *host);

  void (*add_mask)(OzFeatureHost *host, OzMaskLayer *layer);
  void (*expect_mask)(OzFeatureHost *host);
  gboolean (*finish_edits)(OzFeatureHost *host, OzFinishedFunc finished, gpointer data);

  void (*set_pairing_defaults)(OzFeatureHost *host, const OzCompareOptions *options,
                               const char *model);

  void (*open_prior)(OzFeatureHost *host, const OzSecondScanRequest *request);
  void (*fuse)(OzFeatureHost *host, const OzSecondScanRequest *request);

  void (*open_cohort)(OzFeatureHost *host, const char *folder);
  void (*join_cohort)(OzFeatureHost *host, const OzParentCohort *parent);
  void (*number_structure)(OzFeatureHost *host, guint16 own, OzStructure *structure);
  guint16 (*suggest_number)(OzFeatureHost *host, guint16 otherwise);
  gboolean (*answer_for_scan)(OzFeatureHost *host, const char *answers);
  void (*mask_saved)(OzFeatureHost *host, const OzMaskLayer *layer);
} OzServices;

OzServices *oz_feature_host_get_services(OzFeatureHost *self);
