#include "engine/cohort/oz-review-case.h"

#include "engine/cohort/oz-case-outputs.h"
#include "engine/cohort/oz-cohort-case-load.h"
#include "engine/cohort/oz-cohort-numbering.h"
#include "engine/cohort/oz-final-mask.h"
#include "engine/cohort/oz-result.h"

static void watch(OzReviewCase *self, const char *path) {
  const OzFileStamp stamp = oz_file_stamp_take(path);
  if (path != NULL)
    g_hash_table_insert(self->stamps, g_strdup(path), g_memdup2(&stamp, sizeof stamp));
}

/* Takes `mask`, which is NULL after the failure in `error`, and that too. */
static void lay(OzReviewCase *self, const OzWorklist *worklist, OzRole role, OzMask *mask,
                const char *path, GError *error) {
  if (mask != NULL && role == OZ_ROLE_MASK && oz_cohort_applies_protocol(worklist)) {
    oz_cohort_name_bare_labels(self->cohort_case, role, mask);
    oz_protocol_apply(worklist->protocol, mask);
  }
  g_autoptr(OzMaskLayer) layer =
      mask != NULL ? oz_mask_layer_new(self->open_case->image, mask, role, &error) : NULL;
  g_clear_pointer(&mask, oz_mask_unref);
  if (layer == NULL) {
    g_clear_error(&self->problems[role]);
    self->problems[role] = error;
    return;
  }
  oz_mask_layer_mark_saved(layer, path);
  /* As it was before reading, so that saving never passes over a change since then. */
  layer->stamp = *(OzFileStamp *)g_hash_table_lookup(self->stamps, path);
  oz_case_add_layer(self->open_case, layer);
}

static void lay_found(OzReviewCase *self, const OzCohortCase *cohort_case,
                      const OzWorklist *worklist, OzRole role, GCancellable *cancellable) {
  const GPtrArray *files = cohort_case->files[role];
  if (files->len == 0)
    return;
  for (guint i = 0; i < files->len; i++)
    watch(self, ((const OzCohortCaseFile *)files->pdata[i])->path);
  GError *error = NULL;
  OzMask *mask = oz_cohort_case_open_mask(cohort_case, worklist, role, self->open_case->image,
                                          cancellable, &error);
  lay(self, worklist, role, mask, oz_cohort_case_get_path(cohort_case, (OzFileKind)role), error);
}

static void add_output_layer(OzReviewCase *self, const OzWorklist *worklist, const char *path,
                             const char *answers, GCancellable *cancellable) {
  GError *error = NULL;
  OzMask *mask = oz_io_open_mask(path, self->open_case->image, &(OzIoOptions){.answers = answers},
                                 cancellable, &error);
  lay(self, worklist, OZ_ROLE_MASK, mask, path, error);
}

/* Not so the mask of another model, or of a scan that has since been replaced. */
static gboolean has_current_mask(const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                 const OzCaseOutputs *outputs, OzFileChecksum scan) {
  return outputs->digest != 0 && outputs->provenance.model == worklist->settings.model &&
         outputs->provenance.scan == oz_cohort_case_digest_model_input(cohort_case, worklist, scan);
}

static void lay_masks(OzReviewCase *self, const OzCohortCase *cohort_case,
                      const OzWorklist *worklist, const OzCaseOutputs *outputs,
                      GCancellable *cancellable) {
  g_autofree char *answers = oz_cohort_case_get_answers(cohort_case, worklist, OZ_FILE_MASK);
  if (worklist->settings.model == 0) {
    if (oz_cohort_case_check_mask_owner(cohort_case, self->scan_id, &self->problems[OZ_ROLE_MASK]))
      lay_found(self, cohort_case, worklist, OZ_ROLE_MASK, cancellable);
  } else if (self->mask != 0) {
    add_output_layer(self, worklist, outputs->path, NULL, cancellable);
  }
  const char *correction = oz_case_outputs_find_correction(outputs);
  if (outputs->changed != NULL && outputs->changed != correction)
    add_output_layer(self, worklist, outputs->changed, answers, cancellable);
  for (guint i = 0; i < self->annotator_masks->len; i++) {
    const OzAnnotatorMask *each = self->annotator_masks->pdata[i];
    const OzDigest digest = oz_annotator_mask_digest(each);
    GError *error = NULL;
    OzMask *mask = oz_annotator_mask_open(each, cohort_case, worklist, self->open_case->image,
                                          cancellable, &error);
    if (mask != NULL && each->found != NULL)
      oz_cohort_name_bare_labels(cohort_case, OZ_ROLE_TRUTH, mask);
    g_hash_table_insert(self->bases, g_strdup(each->path), g_memdup2(&digest, sizeof digest));
    lay(self, worklist, OZ_ROLE_MASK, mask, each->path, error);
  }
}

/* What was accepted comes on view, or else a consensus, the user's own unless someone has revised
 * it, or the newest. */
static void choose_layer(OzReviewCase *self, const OzCohortCase *cohort_case,
                         const OzWorklist *worklist) {
  const OzFinalMask final = oz_final_mask_of(self, cohort_case, worklist);
  g_autofree char *own_place = oz_annotator_masks_get_place(oz_worklist_get_author(worklist));
  const OzAnnotatorMask *own = oz_annotator_masks_find(self->annotator_masks, own_place);
  const char *path = final.annotator_mask != NULL ? final.annotator_mask->path
                     : own != NULL                ? own->path
                                                  : NULL;
  if (final.kind == OZ_FINAL_SCORED && final.decision == OZ_CASE_ACCEPTED)
    path = self->model_path != NULL ? self->model_path
                                    : oz_cohort_case_get_path(cohort_case, OZ_FILE_MASK);
  for (guint i = 0; path != NULL && i < self->open_case->layers->len; i++) {
    OzMaskLayer *layer = self->open_case->layers->pdata[i];
    if (layer->role == OZ_ROLE_MASK && g_str_equal(layer->path, path))
      oz_case_select_layer(self->open_case, layer);
  }
}

static GPtrArray *list_kept_paths(const OzCohortCase *cohort_case, const OzCaseOutputs *outputs) {
  const char *found = oz_cohort_case_get_path(cohort_case, OZ_FILE_MASK);
  GPtrArray *kept = g_ptr_array_new_with_free_func(g_free);
  if (found != NULL)
    g_ptr_array_add(kept, g_strdup(found));
  if (outputs->path != NULL)
    g_ptr_array_add(kept, g_strdup(outputs->path));
  return kept;
}

void oz_review_case_direct_corrections(const OzReviewCase *self, const OzWorklist *worklist,
                                       OzCase *open_case) {
  g_autofree char *place = oz_annotator_masks_get_place(oz_worklist_get_author(worklist));
  g_autofree char *own = oz_annotator_masks_locate(self->folder, place, self->cohort_case->id);
  g_autofree char *consensus =
      oz_annotator_masks_locate(self->folder, OZ_RESULTS_CONSENSUS, self->cohort_case->id);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (guint i = 0; i < self->kept_paths->len; i++)
    g_strv_builder_add(builder, self->kept_paths->pdata[i]);
  for (guint i = 0; i < self->annotator_masks->len; i++) {
    const OzAnnotatorMask *each = self->annotator_masks->pdata[i];
    /* Someone without a name goes on in the file that another program has corrected. */
    const gboolean is_own = g_str_equal(each->path, own) ||
                            (g_str_equal(each->place, place) && *each->annotator == '\0');
    if (!is_own && !g_str_equal(each->path, consensus))
      g_strv_builder_add(builder, each->path);
  }
  g_auto(GStrv) kept = g_strv_builder_end(builder);
  oz_case_direct_corrections(open_case, self->cohort_folder, own, kept);
}

static OzReviewCase *review_case_new(void) {
  OzReviewCase *self = g_atomic_rc_box_new0(OzReviewCase);
  self->stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  self->bases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  return self;
}

/* Finds what the folder of results has of the case. */
static gboolean look(OzReviewCase *self, const OzCohortCase *cohort_case,
                     const OzWorklist *worklist, OzCaseOutputs *outputs, GCancellable *cancellable,
                     GError **error) {
  const OzFileKind image_kind = oz_cohort_case_get_image_kind(cohort_case);
  g_autoptr(OzResult) known = oz_result_load(worklist->folder, cohort_case->id);
  OzFileChecksum checksum = known->files[image_kind], found = {0};
  if (!oz_cohort_case_update_checksum(cohort_case, image_kind, &checksum, cancellable, error))
    return FALSE;
  self->scan_id = oz_cohort_case_get_scan_id(cohort_case, worklist, checksum);
  if (!oz_cohort_case_find_outputs(cohort_case, worklist, self->scan_id, outputs, error))
    return FALSE;
  watch(self, outputs->path);
  watch(self, outputs->changed);
  watch(self, outputs->correction);
  self->annotator_masks = oz_annotator_masks_list(cohort_case, worklist, outputs, self->scan_id);
  for (guint i = 0; i < self->annotator_masks->len; i++)
    watch(self, ((const OzAnnotatorMask *)self->annotator_masks->pdata[i])->path);
  g_autofree char *own_place = oz_annotator_masks_get_place(oz_worklist_get_author(worklist));
  g_autofree char *own = oz_annotator_masks_locate(worklist->folder, own_place, cohort_case->id);
  watch(self, own);
  if (worklist->settings.model == 0) {
    oz_cohort_case_update_checksum(cohort_case, OZ_FILE_MASK, &found, cancellable, NULL);
    self->mask = found.content;
  } else if (has_current_mask(cohort_case, worklist, outputs, checksum)) {
    self->mask = outputs->digest;
    self->model_path = g_strdup(outputs->path);
  }
  self->has_correction = oz_annotator_masks_have_correction(self->annotator_masks);
  self->kept_paths = list_kept_paths(cohort_case, outputs);
  self->folder = g_strdup(worklist->folder);
  self->cohort_case = cohort_case;
  self->cohort_folder = oz_worklist_resolve_path(oz_worklist_get_folder_to_open(worklist));
  return TRUE;
}

OzReviewCase *oz_review_case_new_without_case(const OzCohortCase *cohort_case,
                                              const OzWorklist *worklist, GCancellable *cancellable,
                                              GError **error) {
  g_autoptr(OzReviewCase) self = review_case_new();
  g_auto(OzCaseOutputs) outputs = {0};
  return look(self, cohort_case, worklist, &outputs, cancellable, error) ? g_steal_pointer(&self)
                                                                         : NULL;
}

OzReviewCase *oz_review_case_new(const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                 GCancellable *cancellable, GError **error) {
  g_autoptr(OzReviewCase) self = review_case_new();
  const char *path =
      oz_cohort_case_get_path(cohort_case, oz_cohort_case_get_image_kind(cohort_case));
  watch(self, path);
  g_autoptr(OzImage) image = oz_cohort_case_open_image(cohort_case, worklist, cancellable, error);
  g_auto(OzCaseOutputs) outputs = {0};
  if (image == NULL || !look(self, cohort_case, worklist, &outputs, cancellable, error))
    return NULL;
  self->open_case = oz_case_new(image, path);
  self->open_case->answers = oz_cohort_case_get_answers(cohort_case, worklist, OZ_FILE_SCAN);
  oz_review_case_direct_corrections(self, worklist, self->open_case);
  lay_found(self, cohort_case, worklist, OZ_ROLE_TRUTH, cancellable);
  lay_masks(self, cohort_case, worklist, &outputs, cancellable);
  choose_layer(self, cohort_case, worklist);
  return g_cancellable_set_error_if_cancelled(cancellable, error) ? NULL : g_steal_pointer(&self);
}

OzReviewCase *oz_review_case_ref(OzReviewCase *self) {
  return g_atomic_rc_box_acquire(self);
}

static void review_case_clear(gpointer data) {
  OzReviewCase *self = data;
  g_clear_pointer(&self->open_case, oz_case_free);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    g_clear_error(&self->problems[role]);
  g_hash_table_unref(self->stamps);
  g_hash_table_unref(self->bases);
  g_clear_pointer(&self->annotator_masks, g_ptr_array_unref);
  g_clear_pointer(&self->kept_paths, g_ptr_array_unref);
  g_free(self->model_path);
  g_free(self->folder);
  g_free(self->cohort_folder);
}

void oz_review_case_free(OzReviewCase *self) {
  g_atomic_rc_box_release_full(self, review_case_clear);
}

gboolean oz_review_case_is_stale(const OzReviewCase *self) {
  GHashTableIter iter;
  gpointer path, stamp;
  g_hash_table_iter_init(&iter, self->stamps);
  while (g_hash_table_iter_next(&iter, &path, &stamp))
    if (!oz_file_stamp_equal(*(OzFileStamp *)stamp, oz_file_stamp_take(path)))
      return TRUE;
  return FALSE;
}
