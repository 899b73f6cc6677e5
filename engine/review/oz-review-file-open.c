/* From a review's file to documents. */
#include "engine/review/oz-review-file-private.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-question.h"
#include "engine/dicom/oz-dicom.h"

#define MOST_PARTS 1000

static gboolean get_flag(JsonObject *object, const char *name) {
  gboolean flag = FALSE;
  return oz_json_flag(object, name, &flag, NULL) && flag;
}

static int get_int(JsonObject *object, const char *name, int max) {
  int value = 0;
  return oz_json_int(object, name, 0, max, &value, NULL) ? value : 0;
}

/* Its place among the choices, or -1. */
static int get_choice(JsonObject *object, const char *name, const char *const *choices) {
  for (int i = 0; choices[i] != NULL; i++)
    if (g_strcmp0(oz_json_string(object, name, NULL), choices[i]) == 0)
      return i;
  return -1;
}

static void get_contrast(JsonObject *object, OzContrast *contrast) {
  OzContrast read;
  if (oz_json_double(object, "width", G_MINDOUBLE, G_MAXDOUBLE, &read.width, NULL) &&
      oz_json_double(object, "level", -G_MAXDOUBLE, G_MAXDOUBLE, &read.level, NULL))
    *contrast = read;
}

static void append_labels(JsonObject *object, const char *name, GArray *labels) {
  if (!json_object_has_member(object, name))
    return;
  g_autofree int *numbers = g_new(int, G_MAXUINT16);
  const int count = oz_json_ints(object, name, 1, G_MAXUINT16, numbers, 1, G_MAXUINT16, NULL);
  for (int i = 0; i < count; i++)
    g_array_append_vals(labels, &(guint16){(guint16)numbers[i]}, 1);
}

static gboolean get_alignment(JsonObject *entry, OzAlignment *alignment) {
  return oz_alignment_from_json(oz_json_object(entry, "alignment", NULL), alignment);
}

/* Reading the file */

static OzReviewPart *find_part(const OzReviewFile *self, OzReviewPartKind kind, gboolean is_prior) {
  for (guint i = 0; i < self->parts->len; i++) {
    OzReviewPart *part = self->parts->pdata[i];
    if (part->kind == kind && part->is_prior == is_prior && !part->is_left_out)
      return part;
  }
  return NULL;
}

static gboolean read_part(OzReviewFile *self, JsonObject *entry) {
  const int kind = get_choice(entry, "kind", oz_review_part_kinds);
  const gboolean is_prior = get_flag(entry, "prior"), is_scan = kind == OZ_REVIEW_PART_SCAN;
  const gboolean is_first = self->parts->len == 0;
  g_autofree char *path = oz_review_format_get_path(entry, "path", self->path);
  OzAlignment alignment;
  if (kind < 0 || is_first != (is_scan && !is_prior) ||
      (path == NULL && !(is_first && get_flag(entry, "demo"))) ||
      (!is_scan && oz_review_file_get_scan(self, is_prior) == NULL) ||
      (kind != OZ_REVIEW_PART_MASK && find_part(self, kind, is_prior) != NULL) ||
      ((kind == OZ_REVIEW_PART_FUSED || (is_scan && is_prior)) &&
       !get_alignment(entry, &alignment)))
    return FALSE;
  oz_review_file_add_part(self, kind, is_prior, path, json_object_ref(entry))->is_folder =
      get_flag(entry, "folder");
  return TRUE;
}

OzReviewFile *oz_review_file_read(const char *path, GError **error) {
  g_autoptr(OzReviewFile) self = oz_review_file_new_empty(path);
  self->stamp = oz_file_stamp_take(path);
  g_autoptr(JsonObject) object =
      oz_review_format_read(path, OZ_REVIEW_FORMAT, OZ_REVIEW_VERSION, error);
  if (object == NULL)
    return NULL;
  JsonArray *files = oz_json_objects(object, "files", NULL);
  const guint count = files != NULL ? json_array_get_length(files) : 0;
  gboolean valid = count > 0 && count <= MOST_PARTS;
  for (guint i = 0; valid && i < count; i++)
    valid = read_part(self, json_array_get_object_element(files, i));
  if (!valid) {
    oz_fail(error, OZ_ERROR_CORRUPT, _("The entry “%s” is missing or invalid"), "files");
    oz_error_name_file(error, path);
    return NULL;
  }
  JsonObject *view = oz_json_object(object, "view", NULL);
  self->view = view != NULL ? json_object_ref(view) : NULL;
  self->cohort_folder = oz_review_format_get_path(object, "cohort", self->path);
  return g_steal_pointer(&self);
}

/* Loading the parts */

static gboolean load_scan(const OzReviewFile *self, OzReviewPart *part, const OzIoOptions *options,
                          GCancellable *cancellable, GError **error) {
  g_autoptr(OzCase) open_case = part->path != NULL
                                    ? oz_case_open(part->path, options, cancellable, error)
                                    : oz_case_open_demo(cancellable, error);
  if (open_case == NULL)
    return FALSE;
  part->image = oz_image_ref(open_case->image);
  part->contrast = oz_contrast_for_image(part->image);
  if (part->path == NULL)
    part->layer = oz_mask_layer_ref(oz_case_get_layer(open_case, OZ_ROLE_TRUTH));
  if (!json_object_has_member(part->entry, "findings")) {
    part->findings = oz_findings_new();
    return TRUE;
  }
  JsonObject *findings = oz_json_object(part->entry, "findings", error);
  if (findings != NULL)
    part->findings = oz_findings_from_json(findings, part->image->n_frames, error);
  if (part->findings == NULL)
    oz_error_name_file(error, self->path);
  return part->findings != NULL;
}

static gboolean load_fusion(OzReviewPart *part, const OzIoOptions *options,
                            GCancellable *cancellable, GError **error) {
  part->image = oz_io_open_image(part->path, options, cancellable, error);
  if (part->image == NULL)
    return FALSE;
  OzFusion *fusion = part->fusion = oz_fusion_new(part->image, part->path, options->answers);
  get_alignment(part->entry, &fusion->alignment);
  get_contrast(part->entry, &fusion->contrast);
  fusion->frame = get_int(part->entry, "frame", part->image->n_frames - 1);
  fusion->is_hidden = get_flag(part->entry, "hidden");
  double opacity;
  if (oz_json_double(part->entry, "opacity", 0, 1, &opacity, NULL))
    fusion->opacity = opacity;
  for (OzColorMap map = 0; map < OZ_N_COLOR_MAPS; map++)
    if (g_strcmp0(oz_json_string(part->entry, "colors", NULL), oz_color_map_get_id(map)) == 0)
      fusion->color_map = map;
  return TRUE;
}

static gboolean load_layer(OzReviewPart *part, OzImage *image, const OzIoOptions *options,
                           GCancellable *cancellable, GError **error) {
  const OzRole role = part->kind == OZ_REVIEW_PART_MASK ? OZ_ROLE_MASK : OZ_ROLE_TRUTH;
  g_autoptr(GPtrArray) layers =
      oz_mask_layers_load(image, part->path, role, options, cancellable, error);
  if (layers == NULL)
    return FALSE;
  const int place = get_int(part->entry, "place_in_file", (int)layers->len);
  part->layer = oz_mask_layer_ref(layers->pdata[MAX(place, 1) - 1]);
  part->layer->stays_on_view = get_flag(part->entry, "stays_on_view");
  append_labels(part->entry, "hidden_labels", part->layer->hidden_labels);
  append_labels(part->entry, "locked_labels", part->layer->locked);
  return TRUE;
}

static gboolean read_voxels(const OzReviewFile *self, OzReviewPart *part, const char *answers,
                            OzProgress progress, GCancellable *cancellable, GError **error) {
  const OzIoOptions options = {.answers = answers, .progress = progress};
  if (part->path != NULL && !g_file_test(part->path, G_FILE_TEST_EXISTS)) {
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _("It is no longer there"));
    oz_error_name_file(error, part->path);
    return FALSE;
  }
  if (part->kind == OZ_REVIEW_PART_SCAN)
    return load_scan(self, part, &options, cancellable, error);
  if (part->kind == OZ_REVIEW_PART_FUSED)
    return load_fusion(part, &options, cancellable, error);
  return load_layer(part, oz_review_file_get_scan(self, part->is_prior)->image, &options,
                    cancellable, error);
}

static gboolean is_as_saved(const OzReviewPart *part, GCancellable *cancellable) {
  g_autofree char *checksum = oz_review_part_take_checksum(part, cancellable);
  return g_strcmp0(checksum, oz_json_string(part->entry, "checksum", NULL)) == 0;
}

/* Series that have joined a scan's folder since raise a question that nobody was asked, or make
 * its answer ambiguous. The checksum tells which of them was read. */
static gboolean find_series(const OzReviewFile *self, OzReviewPart *part, const GError *question,
                            OzProgress progress, GCancellable *cancellable) {
  if (!g_error_matches(question, OZ_QUESTION, OZ_QUESTION_SERIES) ||
      (part->kind != OZ_REVIEW_PART_SCAN && part->kind != OZ_REVIEW_PART_FUSED))
    return FALSE;
  const GPtrArray *list = oz_question_get_series(question);
  for (guint i = 0; list != NULL && i < list->len && !g_cancellable_is_cancelled(cancellable);
       i++) {
    g_autofree char *answers =
        oz_answers_add(oz_json_string(part->entry, "answers", NULL), "series",
                       ((const OzDicomSeries *)list->pdata[i])->id);
    oz_review_part_unload(part);
    if (read_voxels(self, part, answers, progress, cancellable, NULL) &&
        is_as_saved(part, cancellable)) {
      json_object_set_string_member(part->entry, "answers", answers);
      return TRUE;
    }
  }
  return FALSE;
}

static void load_part(const OzReviewFile *self, OzReviewPart *part, OzProgress progress,
                      GCancellable *cancellable) {
  g_autoptr(GError) problem = NULL;
  if (!read_voxels(self, part, oz_json_string(part->entry, "answers", NULL), progress, cancellable,
                   &problem) &&
      !find_series(self, part, problem, progress, cancellable)) {
    oz_review_part_unload(part);
    part->problem = g_steal_pointer(&problem);
    return;
  }
  part->is_loaded = TRUE;
  if (part->path == NULL)
    return;
  part->is_changed = !is_as_saved(part, cancellable);
  if (part->is_changed) {
    oz_fail(&part->problem, OZ_ERROR_MISMATCH, _("It has changed since the review was saved"));
    oz_error_name_file(&part->problem, part->path);
  }
}

static const OzNumbering *get_numbering(JsonObject *entry, const char *name) {
  const char *id = oz_json_string(entry, name, NULL);
  return id != NULL ? oz_numbering_find(id) : NULL;
}

/* In a file that has changed, the numbers may stand for other structures, so it is paired anew. */
static void load_pairing(const OzReviewFile *self, OzReviewPart *mask, GCancellable *cancellable) {
  const OzReviewPart *truth = find_part(self, OZ_REVIEW_PART_TRUTH, mask->is_prior);
  if (truth == NULL)
    truth = oz_review_file_get_scan(self, mask->is_prior);
  if (truth->layer == NULL || truth->is_changed || mask->is_changed || mask->pairing != NULL)
    return;
  const char *text = oz_json_string(mask->entry, "map", NULL);
  g_autoptr(GArray) mapping = text == NULL    ? NULL
                              : *text == '\0' ? oz_mapping_new()
                                              : oz_mapping_parse(text, NULL);
  const OzCompareOptions options = {
      {get_numbering(mask->entry, "numbering"), get_numbering(mask->entry, "truth_numbering")},
      .mapping = mapping};
  if (mapping == NULL && options.numberings[OZ_ROLE_MASK] == NULL &&
      options.numberings[OZ_ROLE_TRUTH] == NULL)
    return;
  g_autoptr(OzComparison) comparison =
      oz_compare(mask->layer->mask, truth->layer->mask, &options, NULL, cancellable, NULL);
  if (comparison != NULL)
    mask->pairing = oz_pairing_copy(comparison->pairing);
}

gboolean oz_review_file_load(OzReviewFile *self, OzProgress progress, GCancellable *cancellable,
                             GError **error) {
  for (guint i = 0; i < self->parts->len && !g_cancellable_is_cancelled(cancellable); i++) {
    OzReviewPart *part = self->parts->pdata[i];
    if (part->is_loaded || part->is_left_out || part->problem != NULL)
      continue;
    /* What lies on a scan waits until that is settled, and all waits for the current one. */
    if (oz_review_file_get_scan(self, FALSE)->problem == NULL &&
        oz_review_file_get_scan(self, part->is_prior)->problem == NULL)
      load_part(self, part, progress, cancellable);
  }
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;
  if (oz_review_file_find_problem(self) != NULL)
    return TRUE;
  for (guint i = 0; i < self->parts->len; i++) {
    OzReviewPart *part = self->parts->pdata[i];
    if (part->kind == OZ_REVIEW_PART_MASK && part->is_loaded)
      load_pairing(self, part, cancellable);
  }
  const char *scan = oz_review_file_get_scan(self, FALSE)->path;
  if (self->cohort_folder != NULL && self->cohort == NULL && scan != NULL)
    self->cohort = oz_parent_cohort_find(self->cohort_folder, scan, cancellable);
  /* The review may have been copied or moved. It opens whether or not that can be noted. */
  oz_review_file_keep_studies(self, NULL);
  return !g_cancellable_set_error_if_cancelled(cancellable, error);
}

/* Problems */

OzReviewPart *oz_review_file_find_problem(const OzReviewFile *self) {
  for (guint i = 0; i < self->parts->len; i++)
    if (((OzReviewPart *)self->parts->pdata[i])->problem != NULL)
      return self->parts->pdata[i];
  return NULL;
}

/* One file can hold several of the masks, and is asked about once. */
static gboolean shares_problem(const OzReviewPart *part, const OzReviewPart *other) {
  return other != part && other->problem != NULL && other->kind == part->kind &&
         other->is_prior == part->is_prior && other->is_changed == part->is_changed &&
         g_strcmp0(other->path, part->path) == 0;
}

void oz_review_file_accept(OzReviewFile *self, OzReviewPart *part) {
  g_return_if_fail(part->is_changed);
  for (guint i = 0; i < self->parts->len; i++) {
    OzReviewPart *other = self->parts->pdata[i];
    if (shares_problem(part, other))
      g_clear_error(&other->problem);
  }
  g_clear_error(&part->problem);
}

static void move_part(OzReviewPart *part, const char *path) {
  oz_review_part_unload(part);
  g_free(part->path);
  part->path = g_strdup(path);
}

void oz_review_file_relocate(OzReviewFile *self, OzReviewPart *part, const char *path) {
  for (guint i = 0; i < self->parts->len && part->path != NULL; i++) {
    OzReviewPart *other = self->parts->pdata[i];
    if (shares_problem(part, other)) {
      move_part(other, path);
    } else if (other != part && other->path != NULL && !other->is_left_out && !other->is_loaded &&
               !g_file_test(other->path, G_FILE_TEST_EXISTS)) {
      g_autofree char *moved = oz_review_format_follow_move(other->path, part->path, path);
      if (g_file_test(moved, G_FILE_TEST_EXISTS))
        move_part(other, moved);
    }
  }
  move_part(part, path);
}

static void leave_out_part(OzReviewPart *part) {
  oz_review_part_unload(part);
  part->is_left_out = TRUE;
}

void oz_review_file_leave_out(OzReviewFile *self, OzReviewPart *part) {
  g_return_if_fail(part != self->parts->pdata[0]);
  for (guint i = 0; i < self->parts->len; i++) {
    OzReviewPart *other = self->parts->pdata[i];
    if (shares_problem(part, other) || (part->kind == OZ_REVIEW_PART_SCAN && other->is_prior))
      leave_out_part(other);
  }
  leave_out_part(part);
}

gboolean oz_review_file_is_partial(const OzReviewFile *self) {
  for (guint i = 0; i < self->parts->len; i++)
    if (((const OzReviewPart *)self->parts->pdata[i])->is_left_out)
      return TRUE;
  return FALSE;
}

/* Documents */

OzDocument *oz_review_file_make_document(OzReviewFile *self, gboolean is_prior,
                                         OzJournalFile *file) {
  const OzReviewPart *scan = oz_review_file_get_scan(self, is_prior);
  OzCase *open_case = oz_case_new(scan->image, scan->path);
  open_case->answers = g_strdup(oz_json_string(scan->entry, "answers", NULL));
  oz_findings_unref(open_case->findings);
  open_case->findings = oz_findings_ref(scan->findings);
  oz_case_mark_findings_saved(open_case, scan->findings);
  if (scan->layer != NULL && find_part(self, OZ_REVIEW_PART_TRUTH, is_prior) == NULL)
    oz_case_add_layer(open_case, scan->layer);

  OzReviewPart *current = NULL;
  for (guint i = 0; i < self->parts->len; i++) {
    OzReviewPart *part = self->parts->pdata[i];
    if (part == scan || part->is_prior != is_prior || !part->is_loaded)
      continue;
    if (part->kind == OZ_REVIEW_PART_FUSED)
      open_case->fusion = g_steal_pointer(&part->fusion);
    else
      oz_case_add_layer(open_case, part->layer);
    if (part->kind == OZ_REVIEW_PART_MASK && get_flag(part->entry, "current"))
      current = part;
  }
  if (current != NULL)
    oz_case_select_layer(open_case, current->layer);
  if (self->cohort != NULL && !is_prior)
    oz_parent_cohort_apply(self->cohort, open_case);

  OzDocument *document = oz_document_new(open_case, file);
  OzPairingChoices *choices = oz_document_get_pairing_choices(document);
  oz_pairing_choices_set_leave_out(
      choices, get_int(scan->entry, "leave_out", OZ_LEAVE_OUT_UNLABELLED | OZ_LEAVE_OUT_UNKNOWN));
  if (current != NULL && current->pairing != NULL)
    oz_pairing_choices_remember(choices, g_steal_pointer(&current->pairing));
  return document;
}

OzAlignment oz_review_file_get_alignment(const OzReviewFile *self) {
  const OzReviewPart *prior = oz_review_file_get_scan(self, TRUE);
  OzAlignment alignment = oz_alignment_by_position();
  if (prior != NULL)
    get_alignment(prior->entry, &alignment);
  return alignment;
}

void oz_review_file_get_view(const OzReviewFile *self, gboolean is_prior, int *frame,
                             OzContrast *contrast) {
  const OzReviewPart *scan = oz_review_file_get_scan(self, is_prior);
  JsonObject *place =
      self->view != NULL ? oz_json_object(self->view, is_prior ? "prior" : "current", NULL) : NULL;
  *frame = place != NULL ? get_int(place, "frame", scan->image->n_frames - 1) : 0;
  *contrast = scan->contrast;
  if (place != NULL)
    get_contrast(place, contrast);
}
