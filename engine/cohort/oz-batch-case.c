/* One case's steps in a batch: reading, segmenting, and then saving and scoring. */
#include <glib/gi18n-lib.h>

#include "engine/cohort/oz-annotator-scores.h"
#include "engine/cohort/oz-batch-private.h"
#include "engine/cohort/oz-cohort-case-load.h"
#include "engine/cohort/oz-cohort-numbering.h"
#include "engine/cohort/oz-correction-owner.h"
#include "engine/io/oz-io.h"
#include "engine/os/oz-path.h"
#include "engine/segment/oz-channel-source.h"

static const OzCohortSettings *get_settings(const OzBatchCase *self) {
  return &self->batch->worklist->settings;
}

static gboolean has(const OzBatchCase *self, OzFileKind kind) {
  return self->cohort_case->files[kind]->len > 0;
}

static gboolean counts_model(const OzBatchCase *self) {
  return get_settings(self)->model != 0;
}

/* Takes `error`, which can be NULL. */
static void keep_error(OzBatchCase *self, GError *error) {
  if (self->error == NULL)
    self->error = error;
  else
    g_clear_error(&error);
}

/* What is out of date */

static gboolean update_checksum(OzBatchCase *self, OzFileKind kind, GError **error) {
  return oz_cohort_case_update_checksum(self->cohort_case, kind, &self->result->files[kind],
                                        self->cancellable, error);
}

static gboolean has_current_mask(const OzBatchCase *self) {
  const OzProvenance *made = &self->outputs.provenance;
  const OzSegmentOptions *options = &self->batch->options;
  /* What a first run would refuse, a second does not accept because it is there. */
  const gboolean is_allowed =
      self->batch->model == NULL ||
      (made->was_forced <= options->force && made->was_unoriented <= options->assume_orientation);
  return self->outputs.digest != 0 && made->model == get_settings(self)->model &&
         made->scan == self->scan && is_allowed;
}

/* The cohort numbers a folder of one file for each structure. */
static OzDigest add_numbering(const OzBatchCase *self, OzRole role, OzDigest digest) {
  if (!has(self, (OzFileKind)role) ||
      !oz_cohort_case_file_is_folder(self->cohort_case->files[role]->pdata[0]))
    return digest;
  const GPtrArray *declared = self->cohort_case->numbering_starts[role].declared;
  for (guint i = 0; i < declared->len; i++) {
    const OzStructure *structure = declared->pdata[i];
    digest = oz_digest_add_text(oz_digest_add_number(digest, structure->number), structure->name);
  }
  return oz_digest_add_number(digest, declared->len);
}

static OzDigest digest_inputs(const OzBatchCase *self) {
  OzDigest digest = oz_digest_add_number(0, self->settings);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    digest = add_numbering(self, role, digest);
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++) {
    g_autofree char *answers =
        oz_cohort_case_get_answers(self->cohort_case, self->batch->worklist, kind);
    const GPtrArray *files = self->cohort_case->files[kind];
    digest = oz_digest_add_number(digest, self->result->files[kind].content);
    digest = oz_digest_add_text(digest, answers);
    for (guint i = 0; i < files->len && (kind != OZ_FILE_MASK || !counts_model(self)); i++)
      digest = oz_digest_add_number(digest, ((const OzCohortCaseFile *)files->pdata[i])->frame);
    /* Their names say which organs they are. */
    const GPtrArray *organs = kind == OZ_FILE_TRUTH && files->len > 0
                                  ? ((const OzCohortCaseFile *)files->pdata[0])->slices
                                  : NULL;
    for (guint i = 0; organs != NULL && i < organs->len; i++)
      digest = oz_digest_add_text(digest, strrchr(organs->pdata[i], G_DIR_SEPARATOR));
  }
  return digest;
}

static gboolean go_without_mask(OzBatchCase *self, GError **error) {
  const gboolean is_corrected = oz_annotator_masks_have_correction(self->annotator_masks);
  oz_result_forget_scores(self->result, is_corrected ? OZ_STATUS_CORRECTED : OZ_STATUS_NO_MASK);
  g_ptr_array_set_size(self->result->warnings, 0);
  self->result->files[OZ_FILE_MASK] = (OzFileChecksum){0};
  if (self->batch->needs_masks && has(self, OZ_FILE_TRUTH))
    return oz_fail(error, OZ_ERROR_MISMATCH, _("No mask was found for it"));
  return oz_cohort_case_check(self->cohort_case, OZ_FILE_SCAN, error) &&
         oz_cohort_case_check(self->cohort_case, OZ_FILE_TRUTH, error);
}

/* A folder that only has scans need not be read to be listed. */
static gboolean needs_scan_id(const OzBatchCase *self) {
  const OzWorklist *worklist = self->batch->worklist;
  return self->batch->model != NULL || has(self, OZ_FILE_MASK) || self->outputs.digest != 0 ||
         oz_annotator_masks_have_correction(self->annotator_masks) ||
         oz_worklist_get_entry(worklist, self->cohort_case->id) != NULL ||
         oz_correction_owner_is_recorded(worklist->folder, self->cohort_case->id);
}

static gboolean find_outputs(OzBatchCase *self, GError **error) {
  const OzWorklist *worklist = self->batch->worklist;
  const OzDigest scan_id = self->result->scan_id;
  if (!oz_cohort_case_find_outputs(self->cohort_case, worklist, scan_id, &self->outputs, error))
    return FALSE;
  g_clear_pointer(&self->annotator_masks, g_ptr_array_unref);
  self->annotator_masks =
      oz_annotator_masks_list(self->cohort_case, worklist, &self->outputs, scan_id);
  return TRUE;
}

static gboolean load_outputs(OzBatchCase *self, GError **error) {
  const OzWorklist *worklist = self->batch->worklist;
  const OzFileKind image_kind = oz_cohort_case_get_image_kind(self->cohort_case);
  OzResult *result = self->result;
  result->scan_id = 0;
  if (!find_outputs(self, error))
    return FALSE;
  if (!needs_scan_id(self))
    return TRUE;
  if (!update_checksum(self, image_kind, error))
    return FALSE;
  result->scan_id =
      oz_cohort_case_get_scan_id(self->cohort_case, worklist, result->files[image_kind]);
  return find_outputs(self, error);
}

static gboolean read_inputs(OzBatchCase *self, GError **error) {
  const OzBatch *batch = self->batch;
  if (!load_outputs(self, error))
    return FALSE;
  if (batch->model == NULL &&
      (counts_model(self) ? self->outputs.digest == 0 : !has(self, OZ_FILE_MASK)))
    return go_without_mask(self, error);
  if (!update_checksum(self, OZ_FILE_SCAN, error))
    return FALSE;
  self->scan = oz_cohort_case_digest_model_input(self->cohort_case, batch->worklist,
                                                 self->result->files[OZ_FILE_SCAN]);
  if (!counts_model(self)) {
    if (!update_checksum(self, OZ_FILE_MASK, error) ||
        !oz_cohort_case_check_mask_owner(self->cohort_case, self->result->scan_id, error))
      return FALSE;
  } else if (has_current_mask(self)) {
    self->result->files[OZ_FILE_MASK] = (OzFileChecksum){.content = self->outputs.digest};
  } else if (batch->model == NULL) {
    return go_without_mask(self, error);
  } else if (!(self->needs_model = oz_case_outputs_check_place(&self->outputs, error))) {
    return FALSE;
  }
  if (!update_checksum(self, OZ_FILE_TRUTH, error))
    return FALSE;
  self->needs_scores = self->needs_model || self->result->inputs != digest_inputs(self);
  return TRUE;
}

/* Reading */

static OzMask *open_output(OzBatchCase *self, GError **error) {
  g_autoptr(OzMask) mask =
      oz_io_open_mask(self->outputs.path, self->image, NULL, self->cancellable, error);
  if (mask == NULL)
    return NULL;
  if (oz_digest_file(self->outputs.path, NULL) != self->outputs.digest) {
    oz_fail(error, OZ_ERROR_MISMATCH, _("Its mask changed while it was being read"));
    return NULL;
  }
  g_ptr_array_unref(mask->warnings);
  mask->warnings = g_ptr_array_ref(self->outputs.provenance.warnings);
  /* An earlier release kept these here, and not in the mask. */
  if (self->outputs.provenance.was_forced && !(mask->caveats.kinds & OZ_CAVEATS_OF_LESIONS))
    mask->caveats.kinds |= OZ_CAVEAT_FORCED;
  if (self->outputs.provenance.was_unoriented &&
      !(mask->caveats.kinds & OZ_CAVEAT_DOUBTFUL_ORIENTATION))
    mask->caveats.kinds |= OZ_CAVEAT_ASSUMED_ORIENTATION;
  return g_steal_pointer(&mask);
}

static gboolean read_masks(OzBatchCase *self, GError **error) {
  const OzWorklist *worklist = self->batch->worklist;
  if (self->image == NULL)
    return oz_cohort_case_open_pair(self->cohort_case, worklist, self->masks, self->cancellable,
                                    error);
  if (!self->needs_model) {
    self->masks[OZ_ROLE_MASK] =
        counts_model(self) ? open_output(self, error)
                           : oz_cohort_case_open_mask(self->cohort_case, worklist, OZ_ROLE_MASK,
                                                      self->image, self->cancellable, error);
    if (self->masks[OZ_ROLE_MASK] == NULL)
      return FALSE;
  }
  if (has(self, OZ_FILE_TRUTH))
    self->masks[OZ_ROLE_TRUTH] = oz_cohort_case_open_mask(
        self->cohort_case, worklist, OZ_ROLE_TRUTH, self->image, self->cancellable, error);
  return !has(self, OZ_FILE_TRUTH) || self->masks[OZ_ROLE_TRUTH] != NULL;
}

void oz_batch_case_read(OzBatchCase *self) {
  self->result = oz_result_load(self->batch->worklist->folder, self->cohort_case->id);
  read_inputs(self, &self->error);
  if (!self->needs_model && !self->needs_scores)
    return;
  if (has(self, OZ_FILE_SCAN)) {
    GError *error = NULL;
    self->image = oz_cohort_case_open_scan(self->cohort_case, self->batch->worklist,
                                           self->cancellable, &error);
    self->needs_model &= self->image != NULL;
    keep_error(self, error);
  }
  if (self->error == NULL)
    read_masks(self, &self->error);
}

/* Segmenting */

void oz_batch_case_segment(OzBatchCase *self, OzProgress progress) {
  if (!self->needs_model)
    return;
  OzSegmentRequest request = {
      .model = self->batch->model, .labels = self->batch->labels, .options = self->batch->options};
  request.options.progress = progress;
  request.options.assess = TRUE;
  GError *error = NULL;
  g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) channels = oz_channel_sources_open_numbered(
      self->image, oz_cohort_case_get_path(self->cohort_case, OZ_FILE_SCAN), request.model,
      warnings, self->cancellable, &error);
  if (channels != NULL) {
    oz_segment_request_set_channels(&request, channels);
    self->masks[OZ_ROLE_MASK] =
        oz_segmenter_run(self->segmenter, &request, NULL, self->cancellable, &error);
  }
  if (self->masks[OZ_ROLE_MASK] != NULL)
    g_ptr_array_extend_and_steal(self->masks[OZ_ROLE_MASK]->warnings, g_steal_pointer(&warnings));
  if (error == NULL)
    return;
  self->refusal =
      oz_refusal_classify(error, self->batch->model, self->image, &self->batch->options);
  g_clear_error(&self->error);
  self->error = error;
}

/* Finishing */

static gboolean save_mask(OzBatchCase *self, GError **error) {
  const char *folder = self->batch->worklist->folder;
  const OzMask *mask = self->masks[OZ_ROLE_MASK];
  oz_patients_hide_in_messages(self->cohort_case->patients, mask->warnings);
  const OzProvenance provenance = {
      get_settings(self)->model, self->scan,
      (mask->caveats.kinds & (OZ_CAVEAT_FORCED | OZ_CAVEATS_OF_LESIONS)) != 0,
      !self->image->oriented, mask->warnings};
  g_autofree char *temporary = oz_case_outputs_new_temporary_path(folder, error);
  /* A finished mask is worth saving, even after a cancellation. */
  if (temporary == NULL || !oz_io_save_mask(mask, temporary, NULL, error) ||
      !oz_case_outputs_put(&self->outputs, folder, self->cohort_case->id, temporary, &provenance,
                           error))
    return FALSE;
  self->result->files[OZ_FILE_MASK] = (OzFileChecksum){.content = self->outputs.digest};
  return self->outputs.changed != NULL ||
         oz_correction_owner_record(folder, self->cohort_case->id, OZ_CORRECTION_PLACE_MASK,
                                    self->result->scan_id, error);
}

/* It says so, or lies among another run's results and is not what that wrote. */
static gboolean found_mask_is_corrected(const OzBatchCase *self) {
  const char *path = oz_cohort_case_get_path(self->cohort_case, OZ_FILE_MASK);
  g_autofree char *folder = g_path_get_dirname(path);
  const char *id = oz_cohort_case_get_id_beside_mask(self->cohort_case);
  g_auto(OzCaseOutputs) outputs = {0};
  return self->masks[OZ_ROLE_MASK]->origin == OZ_ORIGIN_CORRECTED ||
         (oz_case_outputs_is_used(folder, id) && oz_case_outputs_load(&outputs, folder, id, NULL) &&
          outputs.changed != NULL && oz_path_is_same_file(outputs.changed, path));
}

static void add_warnings(OzResult *result, const char *prefix, const GPtrArray *warnings) {
  for (guint i = 0; i < warnings->len; i++) {
    const char *warning = warnings->pdata[i];
    /* Translators: "Scan", "Mask" or "Truth", and a warning about it. */
    g_ptr_array_add(result->warnings, prefix != NULL ? g_strdup_printf(_("%s: %s"), prefix, warning)
                                                     : g_strdup(warning));
  }
}

/* A comparison would leave such a frame out, which flatters the cohort's mean. */
static gboolean check_frames(const OzMask *mask, const OzMask *truth, GError **error) {
  for (int frame = 0; frame < truth->n_frames; frame++)
    if (mask->labels[frame] == NULL && !oz_mask_frame_is_empty(truth, frame))
      return oz_fail(error, OZ_ERROR_MISMATCH,
                     _("Its truth has a frame that its mask does not cover"));
  return TRUE;
}

static gboolean score(OzBatchCase *self, GError **error) {
  OzMask *mask = self->masks[OZ_ROLE_MASK], *truth = self->masks[OZ_ROLE_TRUTH];
  OzResult *result = self->result;
  if (self->image != NULL)
    add_warnings(result, _("Scan"), self->image->warnings);
  add_warnings(result, _("Mask"), mask->warnings);
  if (truth == NULL) {
    oz_result_set_volumes(result, mask);
    oz_result_set_estimates(result, mask, NULL);
  } else {
    if (!check_frames(mask, truth, error))
      return FALSE;
    if (truth->origin == OZ_ORIGIN_MODEL)
      g_ptr_array_add(truth->warnings, g_strdup(_("It is a model’s uncorrected mask.")));
    add_warnings(result, _("Truth"), truth->warnings);
    g_autoptr(OzComparison) comparison = oz_compare(mask, truth, &get_settings(self)->compare,
                                                    &self->proposal, self->cancellable, error);
    if (comparison == NULL)
      return FALSE;
    add_warnings(result, NULL, comparison->warnings);
    oz_result_set_scores(result, comparison);
    oz_result_set_estimates(result, mask, comparison);
  }
  if (!counts_model(self) && !get_settings(self)->counts_corrected && found_mask_is_corrected(self))
    result->status = OZ_STATUS_CORRECTED;
  result->inputs = digest_inputs(self);
  return TRUE;
}

static void check_file(OzBatchCase *self, const char *prefix, OzRole role, const char *path) {
  const gboolean is_models = path != NULL && path == self->outputs.path;
  g_autofree char *sentence = oz_cohort_check_file_numbering(
      self->cohort_case, self->batch->worklist, role, path, is_models);
  if (sentence != NULL)
    g_ptr_array_add(self->result->contradictions, g_strdup_printf(_("%s: %s"), prefix, sentence));
}

/* Labels without names keep their numbers from other structures. */
static void reserve_labels(const OzBatchCase *self) {
  const GArray *rows = self->result->rows;
  g_autoptr(OzMask) mask = oz_mask_new(&(OzGrid){0}, 1);
  for (guint i = 0; i < rows->len; i++)
    if (g_array_index(rows, OzResultRow, i).mask_label > 0)
      oz_mask_set_structure(mask, oz_structure_new(g_array_index(rows, OzResultRow, i).mask_label));
  if (mask->structures->len > 0)
    g_free(oz_cohort_check_numbering(self->cohort_case, self->batch->worklist, OZ_ROLE_MASK, mask));
}

/* Also for a case whose scores are current, since a correction or another case can be new. */
static void check_numbering(OzBatchCase *self) {
  char *const *tables = get_settings(self)->tables;
  if (counts_model(self) && self->result->files[OZ_FILE_MASK].content != 0)
    check_file(self, _("Mask"), OZ_ROLE_MASK, self->outputs.path);
  else if (!counts_model(self) && tables[OZ_ROLE_MASK] == NULL)
    check_file(self, _("Mask"), OZ_ROLE_MASK,
               oz_cohort_case_get_path(self->cohort_case, OZ_FILE_MASK));
  if (!counts_model(self))
    reserve_labels(self);
  check_file(self, _("Correction"), OZ_ROLE_MASK, oz_case_outputs_find_correction(&self->outputs));
  if (tables[OZ_ROLE_TRUTH] == NULL)
    check_file(self, _("Truth"), OZ_ROLE_TRUTH,
               oz_cohort_case_get_path(self->cohort_case, OZ_FILE_TRUTH));
}

/* Its message names files, and goes into the folder of results and to logs. */
static void keep_problem(OzBatchCase *self) {
  g_autofree char *message = self->error->message;
  self->error->message = oz_patients_hide_in_message(self->cohort_case->patients, message);
  oz_result_set_problem(self->result, self->error->message);
}

void oz_batch_case_finish(OzBatchCase *self) {
  OzResult *result = self->result;
  const gboolean has_set_aside = self->outputs.has_set_aside; /* saving the mask forgets it */
  GError *error = NULL;
  if (self->needs_model && self->masks[OZ_ROLE_MASK] != NULL && !save_mask(self, &error))
    keep_error(self, g_steal_pointer(&error));
  if (self->needs_scores || self->error != NULL)
    g_ptr_array_set_size(result->warnings, 0);
  if (self->masks[OZ_ROLE_MASK] != NULL && self->error == NULL)
    score(self, &self->error);
  if (g_error_matches(self->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  if (self->error != NULL)
    keep_problem(self);
  oz_patients_hide_in_messages(self->cohort_case->patients, result->warnings);
  if (has_set_aside && (self->needs_scores || result->inputs == 0))
    g_ptr_array_add(
        result->warnings,
        g_strdup_printf(_("A correction of another scan with this name is kept in “%s”."),
                        OZ_RESULTS_SET_ASIDE));
  result->settings = self->settings;
  result->has_correction = oz_case_outputs_find_correction(&self->outputs) != NULL;
  if (self->annotator_masks != NULL) {
    result->has_correction |= oz_annotator_masks_have_correction(self->annotator_masks);
    oz_annotator_scores_update(result, self->annotator_masks, self->cohort_case,
                               self->batch->worklist, self->image, self->cancellable);
  }
  const char *folder = self->batch->worklist->folder;
  if (self->batch->model == NULL && !self->batch->needs_masks) {
    /* Someone is only looking, so a folder without masks gets no files, and a read-only one will
     * do. */
    if (result->inputs != 0 || (result->scan_id != 0 && oz_folder_holds_results(folder)))
      oz_result_save(result, folder, NULL);
  } else if (!oz_result_save(result, folder, &error)) {
    keep_error(self, error);
    keep_problem(self);
  }
  check_numbering(self);
}

void oz_batch_case_free(OzBatchCase *self) {
  g_clear_pointer(&self->result, oz_result_unref);
  oz_case_outputs_clear(&self->outputs);
  g_clear_pointer(&self->annotator_masks, g_ptr_array_unref);
  g_clear_pointer(&self->image, oz_image_unref);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    g_clear_pointer(&self->masks[role], oz_mask_unref);
  g_clear_error(&self->error);
  g_clear_pointer(&self->proposal, oz_pairing_free);
  g_free(self);
}
