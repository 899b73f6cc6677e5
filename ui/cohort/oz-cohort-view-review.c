/* Storing what the user does to the open case: marks, corrections, and the slices looked at. */
#include <glib/gi18n.h>

#include "engine/cohort/oz-annotator.h"
#include "engine/cohort/oz-correction-owner.h"
#include "engine/cohort/oz-correction.h"
#include "engine/os/oz-path.h"
#include "ui/cohort/oz-cohort-view-private.h"

#define DWELL_MS 200 /* for which a slice must stay on view to count as reviewed */

/* Reviewed slices */

static void note_slice(OzCohortView *self) {
  OzState *state = oz_feature_host_get_state(self->host);
  if (self->current == NULL || !oz_feature_host_shows_case(self->host))
    return;
  const OzView *view = oz_state_get_view(state, oz_state_get_plane(state));
  const int axis = oz_view_get_grid_axis(view, OZ_VIEW_THROUGH);
  if (axis >= 0)
    oz_reviewed_slices_add(self->reviewed, oz_state_get_frame(state), axis,
                           oz_view_slice_to_index(view, view->slice));
}

static gboolean dwelt_cb(gpointer data) {
  OzCohortView *self = data;
  self->dwell_timer = 0;
  note_slice(self);
  return G_SOURCE_REMOVE;
}

static void moved_cb(OzCohortView *self) {
  g_clear_handle_id(&self->dwell_timer, g_source_remove);
  if (self->current != NULL)
    self->dwell_timer = g_timeout_add(DWELL_MS, dwelt_cb, self);
}

static char *list_slices(OzCohortView *self) {
  note_slice(self);
  return oz_reviewed_slices_to_text(self->reviewed);
}

/* The open case */

void oz_cohort_view_end_review(OzCohortView *self) {
  g_clear_handle_id(&self->dwell_timer, g_source_remove);
  g_clear_pointer(&self->current, g_free);
  g_clear_pointer(&self->review_case, oz_review_case_free);
  g_clear_pointer(&self->review_cohort, oz_cohort_unref);
  g_clear_pointer(&self->reviewed, oz_reviewed_slices_free);
  g_hash_table_remove_all(self->bases);
  oz_cohort_view_forget_agreement(self);
}

void oz_cohort_view_begin_review(OzCohortView *self, OzCohort *cohort, const char *id,
                                 OzReviewCase *review_case, const OzCase *open_case) {
  oz_cohort_view_end_review(self);
  g_clear_pointer(&self->failed, g_free);
  self->current = g_strdup(id);
  self->review_case = oz_review_case_ref(review_case);
  self->review_cohort = oz_cohort_ref(cohort);
  self->reviewed = oz_reviewed_slices_new();
  self->shown_mask = review_case->mask;
  self->scan_id = review_case->scan_id;
  self->needs_reopening = FALSE;
  for (guint i = 0; i < open_case->layers->len; i++) {
    OzMaskLayer *layer = open_case->layers->pdata[i];
    OzDigest *base =
        layer->path != NULL ? g_hash_table_lookup(review_case->bases, layer->path) : NULL;
    if (base != NULL)
      g_hash_table_insert(self->bases, oz_mask_layer_ref(layer), base);
  }
  moved_cb(self);
}

/* Places */

static char *find_saved_place(const OzCohortView *self, const OzMaskLayer *layer) {
  g_autofree char *place = oz_correction_find_place(layer->path);
  g_autofree char *path =
      place != NULL ? oz_annotator_masks_locate(self->worklist->folder, place, self->current)
                    : NULL;
  return path != NULL && oz_path_is_same_file(path, layer->path) ? g_steal_pointer(&place) : NULL;
}

char *oz_cohort_view_find_place(const OzCohortView *self, const OzMaskLayer *layer) {
  const GPtrArray *masks = self->review_case->annotator_masks;
  for (guint i = 0; i < masks->len; i++) {
    const OzAnnotatorMask *each = masks->pdata[i];
    if (g_strcmp0(each->path, layer->path) == 0)
      return g_strdup(each->place);
  }
  return find_saved_place(self, layer);
}

/* Marks */

/* An acceptance names a file, and so must not go to what someone has saved there since the user
 * opened it. Saving asks before it replaces that. */
static void show_newer_mask(OzCohortView *self, const OzMaskLayer *layer) {
  oz_feature_host_show_toast(self->host, _("Not accepted, since the mask has been saved anew"));
  oz_cohort_view_update(self);
  if (layer->unsaved) {
    g_action_group_activate_action(G_ACTION_GROUP(self->host), "save", NULL);
    return;
  }
  g_autofree char *id = g_strdup(self->current);
  self->needs_reopening = TRUE;
  oz_cohort_view_open_case(self, id, NULL);
}

void oz_cohort_view_mark(OzCohortView *self, OzReviewDecision decision) {
  OzMaskLayer *layer = oz_feature_host_get_layer(self->host, OZ_ROLE_MASK);
  g_autofree char *slices = list_slices(self);
  g_autofree char *place = layer != NULL ? oz_cohort_view_find_place(self, layer) : NULL;
  const gboolean is_scored = layer != NULL && place == NULL && layer->path != NULL &&
                             oz_case_keeps_file(oz_feature_host_get_case(self->host), layer->path);
  const gboolean is_foreign = layer != NULL && place == NULL && !is_scored;
  const gboolean saves = (decision == OZ_CASE_ACCEPTED || decision == OZ_CASE_CORRECTED) &&
                         layer != NULL && (layer->unsaved || is_foreign);
  if (layer == NULL) {
    place = g_strdup(OZ_PLACE_OF_TRUTH);
  } else if (saves && g_strcmp0(place, OZ_RESULTS_CONSENSUS) != 0) {
    g_free(place);
    place = oz_annotator_masks_get_place(oz_annotator_claim_author(self->worklist->folder));
  }
  g_autofree char *shown_place = layer != NULL ? oz_cohort_view_find_place(self, layer) : NULL;
  if (decision == OZ_CASE_ACCEPTED && shown_place != NULL && g_strcmp0(shown_place, place) == 0 &&
      !oz_file_stamp_equal(layer->stamp, oz_file_stamp_take(layer->path))) {
    show_newer_mask(self, layer);
    return;
  }
  const gboolean is_stored =
      oz_cohort_view_change(self, &(OzWorklistChange){.id = self->current,
                                                      .sets_decision = TRUE,
                                                      .decision = decision,
                                                      .mask = place == NULL ? self->shown_mask : 0,
                                                      .scan_id = self->scan_id,
                                                      .place = place,
                                                      .slices = slices});
  /* A mask from elsewhere becomes the user's correction, since the cohort could not find it again.
   */
  if (is_stored && saves && is_foreign && layer->path != NULL) {
    oz_mask_layer_mark_saved(layer, NULL);
    oz_mask_layer_mark_unsaved(layer);
  }
  oz_cohort_view_update(self);
  if (saves)
    g_action_group_activate_action(G_ACTION_GROUP(self->host), "save", NULL);
}

/* Corrections */

static void note_correction(OzCohortView *self, const OzMaskLayer *layer, const char *place) {
  g_autoptr(GError) error = NULL;
  if (g_str_equal(place, OZ_RESULTS_CORRECTED) &&
      !oz_correction_owner_record(self->worklist->folder, self->current,
                                  OZ_CORRECTION_PLACE_CORRECTED, self->scan_id, &error))
    oz_feature_host_show_error(self->host, _("Could Not Save the Worklist"), error->message);
  /* Someone may have accepted the case a moment ago, but not this mask. */
  g_autoptr(OzWorklist) now = oz_worklist_reload(self->worklist, NULL);
  OzWorklistChange change =
      oz_correction_describe_save(now != NULL ? now : self->worklist, self->current, self->scan_id,
                                  place, layer->mask->origin == OZ_ORIGIN_CORRECTED);
  const OzDigest *base = g_hash_table_lookup(self->bases, layer);
  g_autofree char *slices = list_slices(self);
  change.base = base != NULL ? *base : 0;
  change.slices = slices;
  self->shows_correction = TRUE;
  oz_cohort_view_change(self, &change);
  /* Someone without a name can have been given another place by this save. */
  oz_review_case_direct_corrections(self->review_case, self->worklist,
                                    oz_feature_host_get_case(self->host));
}

void oz_cohort_view_mask_saved(OzFeatureHost *host, const OzMaskLayer *layer) {
  OzCohortView *self = oz_cohort_view_of(host);
  g_autoptr(GError) error = NULL;
  if (self->current == NULL) {
    if (!oz_correction_note_saved(layer, &error))
      oz_feature_host_show_error(host, _("Could Not Save the Worklist"), error->message);
    return;
  }
  g_autofree char *place = find_saved_place(self, layer);
  oz_cohort_view_check_numbering(self);
  /* Any other file may be one of another case's. */
  if (place != NULL)
    note_correction(self, layer, place);
  else
    oz_cohort_view_refresh(self);
  oz_cohort_view_update(self);
}

void oz_cohort_view_init_review(OzCohortView *self) {
  OzState *state = oz_feature_host_get_state(self->host);
  oz_state_connect(state, "notify::crosshair notify::frame notify::plane", G_CALLBACK(moved_cb),
                   self);
  oz_state_connect(state, "labels-changed", G_CALLBACK(note_slice), self);
}
