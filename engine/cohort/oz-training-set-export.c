#include "engine/cohort/oz-training-set-export.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/cohort/oz-cohort-case-load.h"
#include "engine/cohort/oz-cohort-numbering.h"
#include "engine/cohort/oz-final-mask.h"
#include "engine/cohort/oz-reviewed-slices.h"
#include "engine/cohort/oz-state-file.h"
#include "engine/cohort/oz-training-set-files.h"
#include "engine/metrics/oz-csv.h"
#include "engine/segment/oz-channel-source.h"
#include "engine/segment/oz-input-check.h"

#define PROVENANCE_VERSION 1
#define NAME_DIGITS 12

typedef struct {
  const OzTrainingSetExport *request;
  OzTrainingSetOutcome *outcome;
  GCancellable *cancellable;
  OzTrainingSetFiles *files;
  OzProtocol *labels; /* the protocol, and what else has been met */
  JsonArray *records;
  GString *key;
  GHashTable *names;     /* of the training cases */
  GPtrArray *modalities; /* of the first case's channels; interned */
} Export;

/* One case, read. */
typedef struct {
  const OzCohortCase *cohort_case;
  OzReviewCase *review_case;
  OzFinalMask final;
  OzImage *image;
  GPtrArray *channels; /* that image, and any others that the cohort's model takes */
  OzMask *mask;
} Source;

static void source_clear(Source *self) {
  g_clear_pointer(&self->review_case, oz_review_case_free);
  g_clear_pointer(&self->image, oz_image_unref);
  g_clear_pointer(&self->channels, g_ptr_array_unref);
  g_clear_pointer(&self->mask, oz_mask_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Source, source_clear)

static void note(const Export *self, const Source *source, const char *text) {
  g_autofree char *safe = oz_patients_hide_in_message(source->cohort_case->patients, text);
  g_ptr_array_add(self->outcome->notes,
                  g_strdup_printf(_("%s: %s"), source->cohort_case->id, safe));
}

/* Choosing */

static gboolean is_wanted(const Export *self, const Source *source) {
  const OzFinalMask *final = &source->final;
  if (final->kind == OZ_FINAL_NONE || self->request->takes_all)
    return final->kind != OZ_FINAL_NONE;
  const gboolean is_done = final->decision == OZ_CASE_UNREVIEWED
                               ? source->review_case->has_correction
                               : final->decision != OZ_CASE_FLAGGED;
  if (is_done && final->kind == OZ_FINAL_UNDECIDED)
    note(self, source, _("It is left out until one annotator’s mask or a consensus is accepted."));
  return is_done && final->kind != OZ_FINAL_UNDECIDED;
}

/* Labels */

/* Without any patient's name or ID, and without dates. NULL when nothing else is left. */
static char *neutralise(const OzCohort *cohort, const char *name) {
  g_autoptr(GRegex) date = g_regex_new(
      "[-_ ]*(?<!\\d)(19|20)\\d\\d[-_.]?[01]\\d[-_.]?[0-3]\\d(?!\\d)", G_REGEX_RAW, 0, NULL);
  g_autofree char *rest = g_regex_replace_literal(date, name, -1, 0, "", 0, NULL);
  return *rest != '\0' ? oz_patients_remove_from_name(cohort->patients, rest) : NULL;
}

/* A name that came from a file can be a patient's, and so can any name that a scan's header has. */
static void remove_identity(const OzCohort *cohort, const GPtrArray *structures) {
  for (guint i = 0; i < structures->len; i++) {
    OzStructure *structure = structures->pdata[i];
    if (structure->is_file_name) {
      oz_structure_set_name(structure, NULL);
    } else if (structure->name != NULL) {
      g_autofree char *rest = neutralise(cohort, structure->name);
      if (g_strcmp0(rest, structure->name) != 0)
        oz_structure_set_name(structure, rest);
    }
  }
}

/* "GTV_Doe" and "GTV_Roe" are one structure, unless a mask would then have it twice. */
static void shorten_names(const OzCohort *cohort, const GPtrArray *structures) {
  for (guint i = 0; i < structures->len; i++) {
    OzStructure *structure = structures->pdata[i];
    if (structure->name == NULL || structure->is_file_name)
      continue;
    g_autofree char *rest = neutralise(cohort, structure->name);
    gboolean is_free = rest != NULL;
    for (guint other = 0; is_free && other < structures->len; other++)
      is_free = g_strcmp0(((const OzStructure *)structures->pdata[other])->name, rest) != 0;
    if (is_free)
      oz_structure_set_name(structure, rest);
  }
}

/* What a stored protocol does not list becomes background. */
static void number_labels(const Export *self, const Source *source) {
  OzMask *mask = source->mask;
  const OzProtocol *stored = self->request->worklist->protocol;
  if (stored != NULL) {
    oz_protocol_apply(stored, mask);
  } else {
    shorten_names(self->request->cohort, mask->structures);
    oz_protocol_absorb(self->labels, mask);
  }
  g_autofree guint16 *map = g_new0(guint16, G_MAXUINT16 + 1);
  gboolean moves = FALSE;
  for (guint i = 0; i < mask->structures->len; i++) {
    const OzStructure *own = mask->structures->pdata[i];
    const OzStructure *listed = stored != NULL ? oz_protocol_find(stored, own) : NULL;
    if (oz_structure_is_ignore(own))
      map[own->number] = OZ_TRAINING_SET_IGNORE;
    else if (stored == NULL || (listed != NULL && listed->number == own->number))
      map[own->number] = own->number;
    moves |= map[own->number] != own->number;
  }
  for (int frame = 0; moves && frame < mask->n_frames; frame++) {
    g_autofree guint64 *counts = oz_mask_count_labels(mask, frame);
    for (guint i = 0; i < mask->structures->len; i++) {
      const OzStructure *own = mask->structures->pdata[i];
      if (map[own->number] != 0 || counts[own->number] == 0)
        continue;
      g_autofree char *name = oz_structure_display_name(own);
      g_autofree char *text =
          g_strdup_printf(_("“%s” is not in the protocol, and became background."), name);
      note(self, source, text);
    }
  }
  if (moves)
    oz_protocol_relabel(mask, map);
  remove_identity(self->request->cohort, mask->structures);
}

/* Slices that nobody has reviewed */

static int count_ignored(const gboolean *is_ignored, int count) {
  int n_ignored = 0;
  for (int i = 0; i < count; i++)
    n_ignored += is_ignored[i];
  return n_ignored;
}

/* Returns the number of slices that became "ignore". An empty one between labelled ones is among
 * them, since someone who draws every few slices passes it too. */
static int ignore_slices(OzMask *mask, int frame, int axis, const OzReviewedSlices *reviewed) {
  const int *size = mask->grid.size;
  guint16 *labels = mask->labels[frame];
  g_autofree gboolean *is_labelled = g_new0(gboolean, size[axis]);
  g_autofree gboolean *is_ignored = g_new0(gboolean, size[axis]);
  int at[3], first = size[axis], last = -1;
  for (at[2] = 0; at[2] < size[2]; at[2]++)
    for (at[1] = 0; at[1] < size[1]; at[1]++)
      for (at[0] = 0; at[0] < size[0]; at[0]++)
        is_labelled[at[axis]] |= labels[oz_grid_index(&mask->grid, at)] != 0;
  for (int slice = 0; slice < size[axis]; slice++) {
    first = is_labelled[slice] ? MIN(first, slice) : first;
    last = is_labelled[slice] ? slice : last;
  }
  for (int slice = 0; slice < size[axis]; slice++)
    is_ignored[slice] = !oz_reviewed_slices_have(reviewed, frame, axis, slice) ||
                        (!is_labelled[slice] && slice > first && slice < last);
  for (at[2] = 0; at[2] < size[2]; at[2]++)
    for (at[1] = 0; at[1] < size[1]; at[1]++)
      for (at[0] = 0; at[0] < size[0]; at[0]++)
        if (is_ignored[at[axis]])
          labels[oz_grid_index(&mask->grid, at)] = OZ_TRAINING_SET_IGNORE;
  return count_ignored(is_ignored, size[axis]);
}

/* The record */

static const char *name_origin(const Source *source) {
  const OzAnnotatorMask *own = source->final.annotator_mask;
  if (own != NULL)
    return own->is_consensus ? "consensus" : own->found != NULL ? "annotator" : "correction";
  if (source->final.kind == OZ_FINAL_SCORED)
    return source->review_case->model_path != NULL ? "model" : "mask";
  return source->final.kind == OZ_FINAL_TRUTH ? "truth" : "majority";
}

static gboolean is_untouched(const Source *source) {
  return source->mask->origin == OZ_ORIGIN_MODEL ||
         (source->final.kind == OZ_FINAL_SCORED && source->review_case->model_path != NULL);
}

static void set_text(JsonObject *object, const char *name, const char *text) {
  if (text != NULL && *text != '\0')
    json_object_set_string_member(object, name, text);
  else
    json_object_set_null_member(object, name);
}

/* Comments stay out, since they can name anyone. */
static void add_record(const Export *self, const Source *source, const char *name,
                       const char *group, int n_ignored) {
  const OzFinalMask *final = &source->final;
  const OzWorklistChange *mark = final->decision != OZ_CASE_UNREVIEWED ? final->review->mark : NULL;
  JsonObject *record = json_object_new();
  set_text(record, "case", name);
  set_text(record, "scan", group);
  set_text(record, "source", name_origin(source));
  /* Another program's mask does not say who made it. */
  if (final->kind == OZ_FINAL_SCORED && source->mask->origin == OZ_ORIGIN_LOADED &&
      !is_untouched(source))
    json_object_set_null_member(record, "untouched_model");
  else
    json_object_set_boolean_member(record, "untouched_model", is_untouched(source));
  set_text(record, "model", source->mask->model);
  set_text(record, "annotator",
           final->annotator_mask != NULL ? final->annotator_mask->annotator : NULL);
  set_text(record, "review", oz_review_decision_keys[final->decision]);
  set_text(record, "reviewer", mark != NULL ? mark->author : NULL);
  json_object_set_int_member(record, "ignored_slices", n_ignored);
  json_array_add_object_element(self->records, record);
}

/* Writing */

/* The same in every export, so that cases that were held back from training stay so. */
static char *name_case(const Export *self, const Source *source) {
  if (self->request->keeps_names)
    return g_strdup(source->cohort_case->id);
  g_autofree char *both =
      g_strdup_printf(OZ_DIGEST_FORMAT "%s", source->review_case->scan_id, source->cohort_case->id);
  g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
  return g_strdup_printf("case_%.*s", NAME_DIGITS, hash);
}

static void note_doubts(Export *self, const Source *source) {
  const char *modality = g_intern_string(oz_image_guess_modality(source->image));
  for (guint i = self->modalities->len; i < source->channels->len; i++)
    g_ptr_array_add(self->modalities,
                    (gpointer)g_intern_string(oz_image_guess_modality(source->channels->pdata[i])));
  const char *stated = self->modalities->pdata[0];
  if (modality != stated) {
    g_autofree char *text =
        g_strdup_printf(_("It seems to be %s, but the data set says %s."), modality, stated);
    note(self, source, text);
  }
  if (!source->image->oriented)
    note(self, source, _("Its scan does not say where left and right are."));
  if (source->final.kind == OZ_FINAL_UNDECIDED)
    note(self, source, _("Nobody has approved the consensus that is exported."));
}

/* Returns the number of ignored slices, or -1 for a frame that is to be left out. */
static int apply_review(const Export *self, const Source *source, int frame) {
  if (!self->request->ignores_unreviewed)
    return 0;
  g_autoptr(OzReviewedSlices) reviewed =
      oz_reviewed_slices_of_review(source->final.review, source->image);
  const int axis = oz_reviewed_slices_find_axis(reviewed, frame);
  const gboolean is_model_work = source->final.kind == OZ_FINAL_SCORED || is_untouched(source);
  gboolean has_record = FALSE;
  for (int each = 0; each < source->mask->n_frames; each++)
    has_record |= oz_reviewed_slices_find_axis(reviewed, each) >= 0;
  /* Labels that came with the cases were reviewed elsewhere, and so maybe was a consensus. */
  const OzAnnotatorMask *own = source->final.annotator_mask;
  if (source->final.kind == OZ_FINAL_TRUTH || (own != NULL && own->found != NULL) ||
      (source->cohort_case->annotators->len > 0 && !is_model_work))
    return 0;
  if (axis >= 0) {
    const int n_ignored = ignore_slices(source->mask, frame, axis, reviewed);
    return n_ignored < source->mask->grid.size[axis] ? n_ignored : -1;
  }
  if (has_record || (is_model_work && source->final.decision == OZ_CASE_UNREVIEWED))
    return -1;
  note(self, source, _("Nothing tells which of its slices were reviewed, so all of them count."));
  return 0;
}

static gboolean write_frames(Export *self, const Source *source, GError **error) {
  g_autofree char *group = name_case(self, source);
  const guint before = self->outcome->n_exported;
  const int n_frames = source->mask->n_frames;
  for (int frame = 0; frame < n_frames; frame++) {
    if (n_frames > 1 && oz_mask_frame_is_empty(source->mask, frame))
      continue;
    if (oz_mask_ensure_frame(source->mask, frame, error) == NULL)
      return FALSE;
    const int n_ignored = apply_review(self, source, frame);
    if (n_ignored < 0)
      continue;
    g_autoptr(GString) name = g_string_new(group);
    if (n_frames > 1)
      g_string_append_printf(name, "_frame%02d", frame + 1);
    while (!g_hash_table_add(self->names, g_strdup(name->str)))
      g_string_append_c(name, '_');
    if (!oz_training_set_files_add(self->files, name->str, source->channels, source->mask, frame,
                                   self->cancellable, error))
      return FALSE;
    add_record(self, source, name->str, group, n_ignored);
    g_autoptr(GString) row = g_string_new(NULL);
    oz_csv_add_text(row, name->str);
    oz_csv_add_text(row, source->cohort_case->id);
    g_string_append_printf(self->key, "%s" OZ_CSV_END_OF_ROW, row->str + 1);
    self->outcome->n_exported++;
    self->outcome->n_untouched += is_untouched(source);
  }
  if (self->outcome->n_exported > before) {
    note_doubts(self, source);
  } else {
    self->outcome->n_passed++;
    note(self, source, _("It is left out, as none of its slices is labelled and reviewed."));
  }
  return TRUE;
}

static gboolean read_channels(const Export *self, Source *source, GError **error) {
  const char *first = oz_cohort_case_get_path(source->cohort_case, OZ_FILE_SCAN);
  source->channels = g_ptr_array_new_with_free_func((GDestroyNotify)oz_image_unref);
  g_ptr_array_add(source->channels, oz_image_ref(source->image));
  for (int channel = 1; channel <= self->request->worklist->settings.further_channels; channel++) {
    g_autofree char *path = oz_channel_source_find_numbered(first, channel);
    if (path == NULL)
      return oz_fail(error, OZ_ERROR_MISMATCH, _("It has no channel %d"), channel);
    OzImage *image = oz_io_load_image(path, self->cancellable, error);
    if (image == NULL)
      return FALSE;
    g_ptr_array_add(source->channels, image);
    if (!oz_grid_equal(&image->grid, &source->image->grid) ||
        image->n_frames != source->image->n_frames)
      return oz_fail(error, OZ_ERROR_MISMATCH,
                     _("Its channel %d is on another grid than the first"), channel);
  }
  return TRUE;
}

/* Leaves the source without a mask where the case is not wanted. */
static gboolean read_case(const Export *self, Source *source, GError **error) {
  const OzWorklist *worklist = self->request->worklist;
  const OzCohortCase *cohort_case = source->cohort_case;
  if (!oz_final_mask_is_possible(cohort_case, worklist, !self->request->takes_all))
    return TRUE;
  source->review_case =
      oz_review_case_new_without_case(cohort_case, worklist, self->cancellable, error);
  if (source->review_case == NULL)
    return FALSE;
  source->final = oz_final_mask_of(source->review_case, cohort_case, worklist);
  if (!is_wanted(self, source))
    return TRUE;
  source->image = oz_cohort_case_open_scan(cohort_case, worklist, self->cancellable, error);
  if (source->image != NULL && read_channels(self, source, error))
    source->mask = oz_final_mask_open(&source->final, source->review_case, cohort_case, worklist,
                                      source->image, self->cancellable, error);
  return source->mask != NULL;
}

static gboolean export_case(Export *self, const OzCohortCase *cohort_case, GError **error) {
  g_auto(Source) source = {.cohort_case = cohort_case};
  g_autoptr(GError) failure = NULL;
  const gboolean is_read = read_case(self, &source, &failure);
  if (g_cancellable_set_error_if_cancelled(self->cancellable, error))
    return FALSE;
  if (!is_read) {
    self->outcome->n_failed++;
    note(self, &source, failure->message);
  } else if (source.mask == NULL) {
    self->outcome->n_passed++;
  } else {
    number_labels(self, &source);
    return write_frames(self, &source, error);
  }
  return TRUE;
}

/* The names can be worked out again, so a read-only folder of results only costs the list. */
static void write_key(const Export *self) {
  const char *folder = self->request->worklist->folder;
  g_autofree char *path = g_build_filename(folder, OZ_TRAINING_SET_KEY, NULL);
  g_autofree char *text = oz_csv_finish(g_string_new(self->key->str));
  g_autoptr(GError) error = NULL;
  if (!self->request->keeps_names && !oz_state_file_write(path, text, strlen(text), &error))
    g_ptr_array_add(self->outcome->notes, g_strdup(error->message));
}

static gboolean export_all(Export *self, GError **error) {
  const GPtrArray *cases = self->request->cohort->cases;
  for (guint i = 0; i < cases->len; i++) {
    if (!export_case(self, cases->pdata[i], error))
      return FALSE;
    oz_progress_report(self->request->progress, (i + 1.0) / (cases->len + 1));
  }
  if (self->outcome->n_exported == 0)
    return oz_fail(error, OZ_ERROR_MISMATCH, "%s",
                   self->request->takes_all || self->outcome->notes->len > 0
                       ? _("No case has a mask that can be exported")
                       : _("No case has been accepted or corrected yet"));
  JsonObject *provenance = json_object_new();
  json_object_set_int_member(provenance, "organza_provenance", PROVENANCE_VERSION);
  json_object_set_array_member(provenance, "cases", json_array_ref(self->records));
  remove_identity(self->request->cohort, self->labels->structures);
  if (!oz_training_set_files_commit(self->files, self->labels, self->modalities, provenance,
                                    self->cancellable, error))
    return FALSE;
  write_key(self);
  return TRUE;
}

gboolean oz_training_set_export_run(const OzTrainingSetExport *self, OzTrainingSetOutcome *outcome,
                                    GCancellable *cancellable, GError **error) {
  outcome->notes = g_ptr_array_new_with_free_func(g_free);
  if (self->worklist->settings.source.folders[OZ_FILE_SCAN] == NULL)
    return oz_fail(error, OZ_ERROR_MISMATCH, _("These cases have no scans to train on"));
  g_autoptr(OzTrainingSetFiles) files = oz_training_set_files_new(self->folder, error);
  if (files == NULL)
    return FALSE;
  g_autoptr(OzProtocol) labels =
      oz_cohort_get_protocol(self->cohort->cases->pdata[0], self->worklist);
  labels->first_spare = OZ_PROTOCOL_FAR_SPARE;
  g_autoptr(JsonArray) records = json_array_new();
  g_autoptr(GString) key = g_string_new("exported,case" OZ_CSV_END_OF_ROW);
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) modalities = g_ptr_array_new();
  return export_all(
      &(Export){self, outcome, cancellable, files, labels, records, key, names, modalities}, error);
}

char *oz_training_set_outcome_describe(const OzTrainingSetOutcome *self) {
  GString *text = g_string_new(NULL);
  g_string_printf(text, ngettext("Exported %u case.", "Exported %u cases.", self->n_exported),
                  self->n_exported);
  if (self->n_untouched > 0)
    g_string_append_printf(g_string_append_c(text, ' '),
                           ngettext("%u has a model’s mask, untouched.",
                                    "%u have a model’s mask, untouched.", self->n_untouched),
                           self->n_untouched);
  if (self->n_passed > 0)
    g_string_append_printf(
        g_string_append_c(text, ' '),
        ngettext("%u other is not ready.", "%u others are not ready.", self->n_passed),
        self->n_passed);
  if (self->n_failed > 0)
    g_string_append_printf(
        g_string_append_c(text, ' '),
        ngettext("%u could not be read.", "%u could not be read.", self->n_failed), self->n_failed);
  return g_string_free(text, FALSE);
}

void oz_training_set_outcome_clear(OzTrainingSetOutcome *self) {
  g_clear_pointer(&self->notes, g_ptr_array_unref);
}
