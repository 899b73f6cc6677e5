#include "engine/cohort/oz-review-case.h"

#include "engine/cohort/oz-case-outputs.h"
#include "engine/cohort/oz-cohort-case-load.h"
#include "engine/cohort/oz-result.h"

static void watch(OzReviewCase *self, const char *path) {
  const OzFileStamp stamp = oz_file_stamp_take(path);
  if (path != NULL)
    g_hash_table_insert(self->stamps, g_strdup(path), g_memdup2(&stamp, sizeof stamp));
}

/* Takes `mask`, which is NULL after the failure in `error`, and that too. */
static void lay(OzReviewCase *self, OzRole role, OzMask *mask, const char *path, GError *error) {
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
  lay(self, role, mask, oz_cohort_case_get_path(cohort_case, (OzFileKind)role), error);
}

static void add_output_layer(OzReviewCase *self, const char *path, const char *answers,
                             GCancellable *cancellable) {
  GError *error = NULL;
  OzMask *mask = oz_io_open_mask(path, self->open_case->image, &(OzIoOptions){.answers = answers},
                                 cancellable, &error);
  lay(self, OZ_ROLE_MASK, mask, path, error);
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
    add_output_layer(self, outputs->path, NULL, cancellable);
  }
  const char *correction = oz_case_outputs_find_correction(outputs);
  if (outputs->changed != NULL && outputs->changed != correction)
    add_output_layer(self, outputs->changed, answers, cancellable);
  if (correction != NULL)
    add_output_layer(self, correction, answers, cancellable);
}

static GStrv list_kept_paths(const OzCohortCase *cohort_case, const OzCaseOutputs *outputs) {
  const char *found = oz_cohort_case_get_path(cohort_case, OZ_FILE_MASK);
  g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
  if (found != NULL)
    g_strv_builder_add(kept, found);
  if (outputs->path != NULL)
    g_strv_builder_add(kept, outputs->path);
  return g_strv_builder_end(kept);
}

void oz_review_case_direct_corrections(const OzReviewCase *self, OzCase *open_case) {
  oz_case_direct_corrections(open_case, self->cohort_folder, self->correction_path,
                             self->kept_paths);
}

static OzReviewCase *review_case_new(void) {
  OzReviewCase *self = g_new0(OzReviewCase, 1);
  self->stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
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
  if (worklist->settings.model == 0) {
    oz_cohort_case_update_checksum(cohort_case, OZ_FILE_MASK, &found, cancellable, NULL);
    self->mask = found.content;
  } else if (has_current_mask(cohort_case, worklist, outputs, checksum)) {
    self->mask = outputs->digest;
  }
  self->has_correction = oz_case_outputs_find_correction(outputs) != NULL;
  self->kept_paths = list_kept_paths(cohort_case, outputs);
  self->correction_path = g_strdup(outputs->correction);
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
  const OzFileKind image_kind = oz_cohort_case_get_image_kind(cohort_case);
  const char *path = oz_cohort_case_get_path(cohort_case, image_kind);
  watch(self, path);
  g_autoptr(OzImage) image =
      image_kind == OZ_FILE_SCAN
          ? oz_cohort_case_open_scan(cohort_case, worklist, cancellable, error)
          : oz_io_load_image(path, cancellable, error);
  g_auto(OzCaseOutputs) outputs = {0};
  if (image == NULL || !look(self, cohort_case, worklist, &outputs, cancellable, error))
    return NULL;
  self->open_case = oz_case_new(image, path);
  self->open_case->answers = oz_cohort_case_get_answers(cohort_case, worklist, OZ_FILE_SCAN);
  oz_review_case_direct_corrections(self, self->open_case);
  lay_found(self, cohort_case, worklist, OZ_ROLE_TRUTH, cancellable);
  lay_masks(self, cohort_case, worklist, &outputs, cancellable);
  return g_cancellable_set_error_if_cancelled(cancellable, error) ? NULL : g_steal_pointer(&self);
}

void oz_review_case_free(OzReviewCase *self) {
  g_clear_pointer(&self->open_case, oz_case_free);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    g_clear_error(&self->problems[role]);
  g_hash_table_unref(self->stamps);
  g_strfreev(self->kept_paths);
  g_free(self->correction_path);
  g_free(self->cohort_folder);
  g_free(self);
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
