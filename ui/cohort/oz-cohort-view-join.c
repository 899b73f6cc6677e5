/* Bringing a case that was opened without its cohort back into it. */
#include "engine/cohort/oz-correction.h"
#include "engine/cohort/oz-parent-cohort.h"
#include "engine/os/oz-path.h"
#include "ui/cohort/oz-cohort-view-private.h"

static gboolean is_open(const OzCohortView *self, const char *results) {
  return self->worklist != NULL && (g_str_equal(self->worklist->folder, results) ||
                                    oz_path_is_same_file(self->worklist->folder, results));
}

static gboolean holds_correction(const OzCase *open_case) {
  for (guint i = 0; i < open_case->layers->len; i++) {
    const OzMaskLayer *layer = open_case->layers->pdata[i];
    if (oz_case_is_correction(open_case, layer))
      return TRUE;
  }
  return FALSE;
}

void oz_cohort_view_join(OzFeatureHost *host, const OzParentCohort *parent) {
  OzCohortView *self = oz_cohort_view_of(host);
  const OzCohortSettings *settings = &parent->worklist->settings;
  oz_cohort_view_set_cohort(self, oz_worklist_ref(parent->worklist), oz_cohort_ref(parent->cohort),
                            is_open(self, parent->worklist->folder));
  oz_cohort_view_begin_review(self, parent->cohort, parent->cohort_case->id, parent->review_case,
                              oz_feature_host_get_case(host));
  if (parent->review_case->annotator_masks->len > 1)
    oz_cohort_view_compare_annotators(self);
  self->shows_correction = holds_correction(oz_feature_host_get_case(host));
  oz_cohort_view_check_numbering(self);
  oz_feature_host_set_pairing_defaults(host, &settings->compare,
                                       settings->model != 0 ? settings->model_id : NULL);
  oz_cohort_view_preload(self);
  oz_cohort_view_update(self);
}

typedef struct {
  char *folder, *id, *scan;
  OzParentCohort *parent;
} Joining;

static void joining_free(gpointer data) {
  Joining *joining = data;
  g_free(joining->folder);
  g_free(joining->id);
  g_free(joining->scan);
  g_clear_pointer(&joining->parent, oz_parent_cohort_free);
  g_free(joining);
}

static void join_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Joining *joining = data;
  joining->parent = oz_parent_cohort_find(joining->folder, joining->scan, cancellable);
}

/* Another cohort that the user has open stays, and the mask is saved as a correction anyhow. */
static void joined_cb(gpointer owner, gpointer data, const GError *error) {
  OzCohortView *self = owner;
  const Joining *joining = data;
  const OzParentCohort *parent = joining->parent;
  if (parent == NULL || !g_str_equal(parent->cohort_case->id, joining->id) ||
      (self->worklist != NULL && !is_open(self, parent->worklist->folder)))
    return;
  oz_parent_cohort_apply(parent, oz_feature_host_get_case(self->host));
  oz_document_sync(oz_feature_host_get_document(self->host));
  oz_cohort_view_join(self->host, parent);
}

void oz_cohort_view_look_for_cohort(OzCohortView *self) {
  static const OzJobKind kind = {join_worker, joined_cb, joining_free};
  const OzCase *open_case = oz_feature_host_get_case(self->host);
  const OzMaskLayer *layer = oz_feature_host_get_layer(self->host, OZ_ROLE_MASK);
  if (layer == NULL || layer->path == NULL || open_case->path == NULL ||
      oz_case_get_cohort_folder(open_case) != NULL || g_strcmp0(layer->path, self->tried_mask) == 0)
    return;
  g_free(self->tried_mask);
  self->tried_mask = g_strdup(layer->path);
  char *id = NULL, *folder = oz_correction_find_results(layer->path, &id);
  if (folder == NULL)
    return;
  Joining *joining = g_new(Joining, 1);
  *joining = (Joining){folder, id, g_strdup(open_case->path), NULL};
  oz_job_start(&self->joining, &kind, self, joining);
}

void oz_cohort_view_stop_joining(OzCohortView *self) {
  oz_job_cancel(&self->joining);
  g_clear_pointer(&self->tried_mask, g_free);
}
