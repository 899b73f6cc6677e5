#include "ui/core/oz-services.h"

void oz_open_request_clear(OzOpenRequest *request) {
  g_free(request->image);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    g_free(request->layers[role]);
  g_free(request->model);
}

void oz_feature_host_open(OzFeatureHost *self, const OzOpenRequest *request) {
  oz_feature_host_open_answered(self, request, NULL);
}

void oz_feature_host_open_answered(OzFeatureHost *self, const OzOpenRequest *request,
                                   const char *answers) {
  oz_feature_host_get_services(self)->open_answered(self, request, answers);
}

gboolean oz_feature_host_open_dropped(OzFeatureHost *self, const GSList *files, OzRole role) {
  return oz_feature_host_get_services(self)->open_dropped(self, files, role);
}

void oz_feature_host_load_layer(OzFeatureHost *self, OzRole role, const char *path) {
  oz_feature_host_get_services(self)->load_layer(self, role, path);
}

void oz_feature_host_ask_about_file(OzFeatureHost *self, const GError *error, const char *failure,
                                    const char *answers, OzAnsweredFunc answered, gpointer data,
                                    GDestroyNotify free_data) {
  oz_feature_host_get_services(self)->ask_about_file(self, error, failure, answers, answered, data,
                                                     free_data);
}

void oz_feature_host_ask_about_forms(OzFeatureHost *self, const char *model) {
  oz_feature_host_get_services(self)->ask_about_forms(self, model);
}

void oz_feature_host_guard_unsaved(OzFeatureHost *self, OzPendingAction action) {
  oz_feature_host_get_services(self)->guard_unsaved(self, action);
}

void oz_feature_host_guard_unsaved_scan(OzFeatureHost *self, OzPendingAction action) {
  oz_feature_host_get_services(self)->guard_unsaved_scan(self, action);
}

void oz_feature_host_withdraw_pending(OzFeatureHost *self, OzPendingFunc run) {
  oz_feature_host_get_services(self)->withdraw_pending(self, run);
}

void oz_feature_host_offer_recovery(OzFeatureHost *self) {
  oz_feature_host_get_services(self)->offer_recovery(self);
}

const OzListedModels *oz_feature_host_get_models(OzFeatureHost *self) {
  return oz_feature_host_get_services(self)->get_models(self);
}

void oz_feature_host_add_model(OzFeatureHost *self, const char *path) {
  oz_feature_host_get_services(self)->add_model(self, path);
}

void oz_feature_host_segment_with(OzFeatureHost *self, const char *model) {
  oz_feature_host_get_services(self)->segment_with(self, model);
}

gboolean oz_feature_host_is_segmenting(OzFeatureHost *self) {
  return oz_feature_host_get_services(self)->is_segmenting(self);
}

void oz_feature_host_add_mask(OzFeatureHost *self, OzMaskLayer *layer) {
  oz_feature_host_get_services(self)->add_mask(self, layer);
}

void oz_feature_host_expect_mask(OzFeatureHost *self) {
  oz_feature_host_get_services(self)->expect_mask(self);
}

gboolean oz_feature_host_finish_edits(OzFeatureHost *self, OzFinishedFunc finished, gpointer data) {
  return oz_feature_host_get_services(self)->finish_edits(self, finished, data);
}

void oz_feature_host_set_pairing_defaults(OzFeatureHost *self, const OzCompareOptions *options,
                                          const char *model) {
  oz_feature_host_get_services(self)->set_pairing_defaults(self, options, model);
}

void oz_feature_host_open_prior(OzFeatureHost *self, const OzSecondScanRequest *request) {
  oz_feature_host_get_services(self)->open_prior(self, request);
}

void oz_feature_host_fuse(OzFeatureHost *self, const OzSecondScanRequest *request) {
  oz_feature_host_get_services(self)->fuse(self, request);
}

void oz_feature_host_open_cohort(OzFeatureHost *self, const char *folder) {
  oz_feature_host_get_services(self)->open_cohort(self, folder);
}

void oz_feature_host_join_cohort(OzFeatureHost *self, const OzParentCohort *parent) {
  oz_feature_host_get_services(self)->join_cohort(self, parent);
}

void oz_feature_host_number_structure(OzFeatureHost *self, guint16 own, OzStructure *structure) {
  oz_feature_host_get_services(self)->number_structure(self, own, structure);
}

guint16 oz_feature_host_suggest_number(OzFeatureHost *self, guint16 otherwise) {
  return oz_feature_host_get_services(self)->suggest_number(self, otherwise);
}

gboolean oz_feature_host_answer_for_scan(OzFeatureHost *self, const char *answers) {
  return oz_feature_host_get_services(self)->answer_for_scan(self, answers);
}

void oz_feature_host_mask_saved(OzFeatureHost *self, const OzMaskLayer *layer) {
  oz_feature_host_get_services(self)->mask_saved(self, layer);
}
