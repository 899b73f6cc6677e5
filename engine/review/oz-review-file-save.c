/* From what is open to a review's file. */
#include "engine/review/oz-review-file-private.h"

#include "engine/case/oz-mask-layer-edit.h"
#include "engine/cohort/oz-correction.h"
#include "engine/os/oz-path.h"

static void set_text(JsonObject *object, const char *name, const char *text) {
  if (text != NULL)
    json_object_set_string_member(object, name, text);
}

static void set_flag(JsonObject *object, const char *name, gboolean flag) {
  if (flag)
    json_object_set_boolean_member(object, name, TRUE);
}

static void set_labels(JsonObject *object, const char *name, const GArray *labels) {
  if (labels->len == 0)
    return;
  JsonArray *array = json_array_new();
  for (guint i = 0; i < labels->len; i++)
    json_array_add_int_element(array, g_array_index(labels, guint16, i));
  json_object_set_array_member(object, name, array);
}

static void set_alignment(JsonObject *entry, const OzAlignment *alignment) {
  json_object_set_object_member(entry, "alignment", oz_alignment_to_json(alignment));
}

static OzReviewPart *add_part(OzReviewFile *self, OzReviewPartKind kind, gboolean is_prior,
                              const char *path, const char *answers) {
  OzReviewPart *part = oz_review_file_add_part(self, kind, is_prior, path, json_object_new());
  set_text(part->entry, "kind", oz_review_part_kinds[kind]);
  set_flag(part->entry, "prior", is_prior);
  set_text(part->entry, "answers", answers);
  return part;
}

static void add_fusion(OzReviewFile *self, const OzFusion *fusion, gboolean is_prior) {
  OzReviewPart *part =
      add_part(self, OZ_REVIEW_PART_FUSED, is_prior, fusion->path, fusion->answers);
  part->image = oz_image_ref(fusion->image);
  set_alignment(part->entry, &fusion->alignment);
  json_object_set_int_member(part->entry, "frame", fusion->frame);
  json_object_set_double_member(part->entry, "width", fusion->contrast.width);
  json_object_set_double_member(part->entry, "level", fusion->contrast.level);
  set_text(part->entry, "colors", oz_color_map_get_id(fusion->color_map));
  json_object_set_double_member(part->entry, "opacity", fusion->opacity);
  set_flag(part->entry, "hidden", fusion->is_hidden);
}

static void set_pairing(JsonObject *entry, OzDocument *document) {
  const OzCompareOptions options =
      oz_pairing_choices_recall(oz_document_get_pairing_choices(document));
  g_autoptr(GArray) mapping = options.mapping;
  g_autofree char *text = mapping != NULL ? oz_mapping_to_string(mapping) : NULL;
  set_text(entry, "map", text);
  if (options.numberings[OZ_ROLE_MASK] != NULL)
    set_text(entry, "numbering", options.numberings[OZ_ROLE_MASK]->id);
  if (options.numberings[OZ_ROLE_TRUTH] != NULL)
    set_text(entry, "truth_numbering", options.numberings[OZ_ROLE_TRUTH]->id);
}

static gboolean is_taken(const OzReviewFile *self, const char *path) {
  for (guint i = 0; i < self->parts->len; i++)
    if (g_strcmp0(((const OzReviewPart *)self->parts->pdata[i])->path, path) == 0)
      return TRUE;
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* Whether the review, as it is on disk, says that it made this mask's file. */
static gboolean has_made(const OzReviewFile *self, const char *path) {
  g_autoptr(OzReviewFile) former = oz_review_file_read(self->path, NULL);
  for (guint i = 0; former != NULL && i < former->parts->len; i++) {
    const OzReviewPart *part = former->parts->pdata[i];
    gboolean is_own = FALSE;
    if (part->path != NULL && oz_path_is_same_file(part->path, path) &&
        oz_json_flag(part->entry, "own", &is_own, NULL) && is_own)
      return TRUE;
  }
  return FALSE;
}

/* Nobody is asked, so it is a new file or one that this review made, and never one that the user
 * brought. */
static char *choose_mask_path(const OzReviewFile *self, OzDocument *document,
                              const OzMaskLayer *layer, gboolean is_prior) {
  const OzCase *open_case = oz_document_get_case(document);
  const char *own = oz_document_get_own_path(document, layer);
  if (own != NULL && has_made(self, own) && !oz_case_keeps_file(open_case, own) &&
      oz_saving_find_risk(open_case, layer, own) == OZ_OVERWRITE_RISK_NONE)
    return g_strdup(own);
  g_autofree char *stem = oz_review_file_get_stem(self->path);
  const char *kind = is_prior ? "prior" : "mask";
  char *path = g_strdup_printf("%s_%s.nii.gz", stem, kind);
  for (int number = 2; is_taken(self, path); number++) {
    g_free(path);
    path = g_strdup_printf("%s_%s_%d.nii.gz", stem, kind, number);
  }
  return path;
}

static void add_layer(OzReviewFile *self, OzDocument *document, OzMaskLayer *layer,
                      gboolean is_prior, gboolean saves_masks) {
  const OzCase *open_case = oz_document_get_case(document);
  const gboolean is_mask = layer->role == OZ_ROLE_MASK;
  const gboolean is_current = layer == oz_case_get_layer(open_case, layer->role);
  OzSaving *saving = NULL;
  /* A cohort has one place for a correction, and records who saves it there. */
  if (saves_masks && is_mask && layer->unsaved && (is_current || layer->stays_on_view) &&
      oz_case_get_cohort_folder(open_case) == NULL) {
    g_autofree char *path = choose_mask_path(self, document, layer, is_prior);
    saving = oz_document_start_saving(document, layer, path, NULL);
  }
  if (saving == NULL && layer->path == NULL)
    return;
  OzReviewPart *part = add_part(self, is_mask ? OZ_REVIEW_PART_MASK : OZ_REVIEW_PART_TRUTH,
                                is_prior, saving != NULL ? saving->path : layer->path,
                                saving != NULL ? NULL : oz_mask_layer_get_answers(layer));
  part->saving = saving;
  part->stamp = layer->stamp;
  set_flag(part->entry, "own", is_mask && (saving != NULL || has_made(self, layer->path)));
  if (saving == NULL && layer->place_in_file > 0)
    json_object_set_int_member(part->entry, "place_in_file", layer->place_in_file);
  set_flag(part->entry, "current", is_current && is_mask);
  set_flag(part->entry, "stays_on_view", layer->stays_on_view);
  set_labels(part->entry, "hidden_labels", layer->hidden_labels);
  set_labels(part->entry, "locked_labels", layer->locked);
  if (is_mask && is_current && oz_case_get_layer(open_case, OZ_ROLE_TRUTH) != NULL)
    set_pairing(part->entry, document);
}

static OzReviewPart *add_scan(OzReviewFile *self, OzDocument *document, gboolean is_prior,
                              gboolean saves_masks) {
  const OzCase *open_case = oz_document_get_case(document);
  OzReviewPart *part =
      add_part(self, OZ_REVIEW_PART_SCAN, is_prior, open_case->path, open_case->answers);
  part->image = oz_image_ref(open_case->image);
  part->findings = oz_findings_ref(open_case->findings);
  set_flag(part->entry, "demo", open_case->path == NULL);
  json_object_set_int_member(
      part->entry, "leave_out",
      oz_pairing_choices_get_leave_out(oz_document_get_pairing_choices(document)));
  if (open_case->fusion != NULL)
    add_fusion(self, open_case->fusion, is_prior);
  for (guint i = 0; i < open_case->layers->len; i++)
    add_layer(self, document, open_case->layers->pdata[i], is_prior, saves_masks);
  return part;
}

OzReviewFile *oz_review_file_new(const char *path, OzDocument *current, OzDocument *prior,
                                 const OzAlignment *alignment, JsonObject *view,
                                 gboolean saves_masks) {
  OzReviewFile *self = oz_review_file_new_empty(path);
  self->view = view;
  self->cohort_folder = g_strdup(oz_case_get_cohort_folder(oz_document_get_case(current)));
  add_scan(self, current, FALSE, saves_masks);
  if (prior != NULL)
    set_alignment(add_scan(self, prior, TRUE, saves_masks)->entry, alignment);
  return self;
}

static gboolean complete_entry(const OzReviewFile *self, OzReviewPart *part, GError **error) {
  if (part->saving != NULL && !oz_correction_write(part->saving, error))
    return FALSE;
  if (part->path != NULL) {
    oz_review_format_set_path(part->entry, "path", part->path, self->path);
    set_flag(part->entry, "folder", g_file_test(part->path, G_FILE_TEST_IS_DIR));
    /* A mask's file that has changed since it was read gets none, and so will be asked about. A
     * folder's date tells nothing of the masks in it. */
    const gboolean is_as_read = part->image != NULL || part->saving != NULL ||
                                g_file_test(part->path, G_FILE_TEST_IS_DIR) ||
                                oz_file_stamp_equal(part->stamp, oz_file_stamp_take(part->path));
    g_autofree char *checksum = is_as_read ? oz_review_part_take_checksum(part, NULL) : NULL;
    set_text(part->entry, "checksum", checksum);
  }
  if (part->findings != NULL && !oz_findings_is_empty(part->findings))
    json_object_set_object_member(part->entry, "findings", oz_findings_to_json(part->findings));
  return TRUE;
}

gboolean oz_review_file_write(OzReviewFile *self, GError **error) {
  g_autoptr(JsonObject) object = oz_review_format_new(OZ_REVIEW_FORMAT, OZ_REVIEW_VERSION);
  JsonArray *files = json_array_new();
  json_object_set_array_member(object, "files", files);
  for (guint i = 0; i < self->parts->len; i++) {
    OzReviewPart *part = self->parts->pdata[i];
    if (!complete_entry(self, part, error))
      return FALSE;
    json_array_add_object_element(files, json_object_ref(part->entry));
  }
  if (self->cohort_folder != NULL)
    oz_review_format_set_path(object, "cohort", self->cohort_folder, self->path);
  if (self->view != NULL)
    json_object_set_object_member(object, "view", json_object_ref(self->view));
  g_autofree char *text = oz_review_format_print(object);
  if (!oz_review_format_write(text, self->path, error))
    return FALSE;
  self->stamp = oz_file_stamp_take(self->path);
  return oz_review_file_keep_studies(self, error);
}

gboolean oz_review_file_finish_saving(OzReviewFile *self, OzDocument *document) {
  OzCase *open_case = oz_document_get_case(document);
  gboolean has_saved_mask = FALSE;
  for (guint i = 0; i < self->parts->len; i++) {
    const OzReviewPart *part = self->parts->pdata[i];
    if (part->findings != NULL && part->image == open_case->image)
      oz_case_mark_findings_saved(open_case, part->findings);
    if (part->saving != NULL && part->saving->layer->image == open_case->image) {
      oz_document_finish_saving(document, part->saving);
      has_saved_mask = TRUE;
    }
  }
  oz_document_sync(document);
  return has_saved_mask;
}
