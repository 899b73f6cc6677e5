#include "engine/cohort/oz-result.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/cohort/oz-state-file.h"
#include "engine/cohort/oz-worklist.h"
#include "engine/labels/oz-cut-off.h"

#define CASE "Case"

const char *const oz_status_keys[OZ_N_STATUSES] = {"failed", "no_mask", "no_truth", "corrected",
                                                   "scored"};
const char *const oz_row_kind_keys[OZ_N_ROW_KINDS] = {"structure", "left_out", "union"};

static const char *const file_groups[OZ_N_FILE_KINDS] = {"Mask", "Truth", "Scan"};
static const char *const cut_off_keys[OZ_N_ROLES] = {"cut-off", "truth-cut-off"};

const char *oz_status_describe(OzStatus status) {
  static const char *const words[OZ_N_STATUSES] = {N_("Failed"), N_("No mask"), N_("No truth"),
                                                   N_("Corrected mask"), N_("Scored")};
  return _(words[status]);
}

const char *oz_figure_key(int figure) {
  static const char *const others[OZ_N_FIGURES - OZ_N_METRICS] = {
      "lesions_found", "lesions_missed", "lesions_false", "pixel_accuracy", "mean_iou"};
  return figure < OZ_N_METRICS ? oz_metrics[figure].key : others[figure - OZ_N_METRICS];
}

static void undefine(double figures[OZ_N_FIGURES]) {
  for (int i = 0; i < OZ_N_FIGURES; i++)
    figures[i] = NAN;
}

static void row_clear(gpointer data) {
  OzResultRow *row = data;
  g_free(row->key);
  g_free(row->name);
}

OzResult *oz_result_new(const char *id) {
  OzResult *self = g_atomic_rc_box_new0(OzResult);
  self->id = g_strdup(id);
  self->warnings = g_ptr_array_new_with_free_func(g_free);
  self->contradictions = g_ptr_array_new_with_free_func(g_free);
  self->rows = g_array_new(FALSE, FALSE, sizeof(OzResultRow));
  g_array_set_clear_func(self->rows, row_clear);
  oz_result_forget_scores(self, OZ_STATUS_NO_MASK);
  return self;
}

OzResult *oz_result_ref(OzResult *self) {
  return g_atomic_rc_box_acquire(self);
}

static void result_clear(gpointer data) {
  OzResult *self = data;
  g_free(self->id);
  g_free(self->problem);
  g_ptr_array_unref(self->warnings);
  g_ptr_array_unref(self->contradictions);
  g_array_unref(self->rows);
}

void oz_result_unref(OzResult *self) {
  g_atomic_rc_box_release_full(self, result_clear);
}

/* Scores */

void oz_result_forget_scores(OzResult *self, OzStatus status) {
  self->status = status;
  g_clear_pointer(&self->problem, g_free);
  g_array_set_size(self->rows, 0);
  undefine(self->figures);
  self->misses = 0;
  memset(self->caveats, 0, sizeof self->caveats);
  self->inputs = 0;
}

void oz_result_set_problem(OzResult *self, const char *problem) {
  oz_result_forget_scores(self, OZ_STATUS_FAILED);
  self->problem = g_utf8_make_valid(problem, -1);
}

static void append_identity(GString *key, const OzStructure *structure) {
  const OzTerm *term = structure != NULL ? oz_structure_term(structure) : NULL;
  g_autofree char *words = term == NULL && structure != NULL && structure->name != NULL
                               ? oz_term_normalise(structure->name)
                               : NULL;
  if (term != NULL || words != NULL)
    g_string_append_printf(key, "%s+", term != NULL ? term->key : words);
}

/* By the mask's names where it has any, since one model names all cases alike. */
static char *key_for(const OzGroup *group, const OzPairing *pairing) {
  GString *key = g_string_new(NULL);
  for (OzRole role = 0; role < OZ_N_ROLES && key->len == 0; role++)
    for (guint i = 0; i < group->labels[role]->len; i++)
      append_identity(key, oz_pairing_find_structure(
                               pairing, role, g_array_index(group->labels[role], guint16, i)));
  return g_string_free(key, FALSE);
}

/* `score` is the case's mean, or one of its rows. */
static void take_figures(double *figures, const OzComparison *comparison, const OzScore *score) {
  const gboolean is_mean = score == &comparison->mean;
  const gboolean has_lesions = is_mean ? comparison->lesions != NULL : score->group->is_lesion;
  undefine(figures);
  for (int i = 0; i < OZ_N_METRICS; i++)
    figures[i] = oz_metric_get(&oz_metrics[i], score);
  for (OzLesionOutcome i = 0; has_lesions && i < OZ_N_OUTCOMES; i++)
    figures[OZ_FIGURE_LESIONS + i] =
        oz_comparison_count_lesions(comparison, is_mean ? NULL : score, i);
}

void oz_result_set_scores(OzResult *self, const OzComparison *comparison) {
  oz_result_forget_scores(self, OZ_STATUS_SCORED);
  g_autoptr(GPtrArray) scores = oz_metric_table_rows(comparison);
  for (guint i = 0; i < scores->len; i++) {
    const OzScore *score = scores->pdata[i];
    OzResultRow row = {.kind = score->group->is_union ? OZ_ROW_UNION
                               : score->left_out      ? OZ_ROW_LEFT_OUT
                                                      : OZ_ROW_STRUCTURE,
                       .key = score->group->is_union ? g_strdup(score->group->plain_name)
                                                     : key_for(score->group, comparison->pairing),
                       .name = g_strdup(score->group->plain_name),
                       .color = score->group->color,
                       .label = score->label,
                       .mask_label = score->mask_label,
                       .frame = score->frame};
    take_figures(row.figures, comparison, score);
    memcpy(row.is_cut_off, score->is_cut_off, sizeof row.is_cut_off);
    g_array_append_val(self->rows, row);
  }
  take_figures(self->figures, comparison, &comparison->mean);
  self->figures[OZ_FIGURE_PIXEL_ACCURACY] = comparison->pixel_accuracy;
  self->figures[OZ_FIGURE_MEAN_IOU] = comparison->mean_iou;
  self->misses = comparison->misses;
  memcpy(self->caveats, comparison->caveats, sizeof self->caveats);
}

void oz_result_set_volumes(OzResult *self, const OzMask *mask) {
  oz_result_forget_scores(self, OZ_STATUS_NO_TRUTH);
  self->caveats[OZ_ROLE_MASK] = mask->caveats.kinds;
  for (int frame = 0; frame < mask->n_frames; frame++) {
    g_autofree guint64 *counts =
        mask->labels[frame] != NULL ? oz_mask_count_labels(mask, frame) : NULL;
    g_autofree guint8 *cut_off = oz_cut_off_find(mask, frame);
    for (guint i = 0; counts != NULL && i < mask->structures->len; i++) {
      const OzStructure *structure = mask->structures->pdata[i];
      OzResultRow row = {.key = g_strdup(""),
                         .name = oz_structure_plain_name(structure),
                         .color = structure->color,
                         .mask_label = structure->number,
                         .frame = frame};
      undefine(row.figures);
      row.is_cut_off[OZ_ROLE_MASK] = cut_off[structure->number];
      row.figures[OZ_FIGURE_VOLUME] = counts[structure->number] * oz_grid_voxel_ml(&mask->grid);
      g_array_append_val(self->rows, row);
    }
  }
}

/* The file */

static char *path_for(const char *folder, const char *id) {
  g_autofree char *name = g_strconcat(id, ".scores", NULL);
  return g_build_filename(folder, OZ_RESULTS_RECORDS, name, NULL);
}

gboolean oz_result_is_stored(const char *folder, const char *id) {
  g_autofree char *path = path_for(folder, id);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void write_row(GKeyFile *keys, const char *group, const OzResultRow *row) {
  g_key_file_set_string(keys, group, "kind", oz_row_kind_keys[row->kind]);
  oz_state_file_set_text(keys, group, "key", row->key);
  oz_state_file_set_text(keys, group, "name", row->name);
  g_key_file_set_integer(keys, group, "color", (int)row->color);
  g_key_file_set_integer(keys, group, "label", row->label);
  g_key_file_set_integer(keys, group, "mask-label", row->mask_label);
  g_key_file_set_integer(keys, group, "frame", row->frame);
  g_key_file_set_double_list(keys, group, "figures", (double *)row->figures, OZ_N_FIGURES);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    g_key_file_set_boolean(keys, group, cut_off_keys[role], row->is_cut_off[role]);
}

gboolean oz_result_save(const OzResult *self, const char *folder, GError **error) {
  g_autoptr(GKeyFile) keys = oz_state_file_new();
  g_key_file_set_string(keys, CASE, "status", oz_status_keys[self->status]);
  oz_state_file_set_text(keys, CASE, "problem", self->problem);
  oz_state_file_set_texts(keys, CASE, "warnings", self->warnings);
  g_key_file_set_double_list(keys, CASE, "figures", (double *)self->figures, OZ_N_FIGURES);
  g_key_file_set_integer(keys, CASE, "misses", self->misses);
  g_key_file_set_boolean(keys, CASE, "has-correction", self->has_correction);
  g_key_file_set_uint64(keys, CASE, "subject", self->scan_id);
  g_key_file_set_uint64(keys, CASE, "settings", self->settings);
  g_key_file_set_uint64(keys, CASE, "inputs", self->inputs);
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++) {
    g_key_file_set_uint64(keys, file_groups[kind], "stamp", self->files[kind].stamp);
    g_key_file_set_uint64(keys, file_groups[kind], "content", self->files[kind].content);
  }
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    g_autofree char *caveats = oz_caveats_join_keys(self->caveats[role]);
    g_key_file_set_string(keys, file_groups[role], "caveats", caveats);
  }
  g_key_file_set_integer(keys, CASE, "rows", (int)self->rows->len);
  for (guint i = 0; i < self->rows->len; i++) {
    g_autofree char *group = g_strdup_printf("Row %u", i);
    write_row(keys, group, &g_array_index(self->rows, OzResultRow, i));
  }
  g_autofree char *path = path_for(folder, self->id);
  return oz_state_file_save(keys, path, error);
}

/* Its place among `words`, or -1. */
static int read_word(GKeyFile *keys, const char *group, const char *key, const char *const *words,
                     int n_words) {
  g_autofree char *word = g_key_file_get_string(keys, group, key, NULL);
  while (--n_words >= 0 && g_strcmp0(word, words[n_words]) != 0)
    continue;
  return n_words;
}

static gboolean read_figures(GKeyFile *keys, const char *group, double *figures) {
  gsize count = 0;
  g_autofree double *stored = g_key_file_get_double_list(keys, group, "figures", &count, NULL);
  if (count == OZ_N_FIGURES)
    memcpy(figures, stored, count * sizeof *figures);
  return count == OZ_N_FIGURES;
}

static gboolean read_row(GKeyFile *keys, int index, GArray *rows) {
  g_autofree char *group = g_strdup_printf("Row %d", index);
  const int kind = read_word(keys, group, "kind", oz_row_kind_keys, OZ_N_ROW_KINDS);
  OzResultRow row = {.kind = MAX(kind, 0),
                     .key = oz_state_file_get_text(keys, group, "key"),
                     .name = oz_state_file_get_text(keys, group, "name"),
                     .color = g_key_file_get_integer(keys, group, "color", NULL),
                     .label = g_key_file_get_integer(keys, group, "label", NULL),
                     .mask_label = g_key_file_get_integer(keys, group, "mask-label", NULL),
                     .frame = g_key_file_get_integer(keys, group, "frame", NULL)};
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    row.is_cut_off[role] = g_key_file_get_boolean(keys, group, cut_off_keys[role], NULL);
  const gboolean is_whole = read_figures(keys, group, row.figures) && kind >= 0 &&
                            row.key != NULL && row.name != NULL &&
                            g_utf8_validate(row.name, -1, NULL);
  g_array_append_val(rows, row);
  return is_whole;
}

static void read_caveats(GKeyFile *keys, OzResult *self) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    g_autofree char *text = g_key_file_get_string(keys, file_groups[role], "caveats", NULL);
    /* Scores that do not say what is cut off are kept until the next run, which renews them. */
    if (text == NULL)
      self->inputs = 0;
    else
      self->caveats[role] = oz_caveats_parse_keys(text);
  }
}

static gboolean read_result(GKeyFile *keys, OzResult *self) {
  const int status = read_word(keys, CASE, "status", oz_status_keys, OZ_N_STATUSES);
  self->status = MAX(status, 0);
  self->problem = oz_state_file_get_text(keys, CASE, "problem");
  oz_state_file_get_texts(keys, CASE, "warnings", self->warnings);
  self->misses = g_key_file_get_integer(keys, CASE, "misses", NULL);
  self->has_correction = g_key_file_get_boolean(keys, CASE, "has-correction", NULL);
  self->scan_id = g_key_file_get_uint64(keys, CASE, "subject", NULL);
  self->settings = g_key_file_get_uint64(keys, CASE, "settings", NULL);
  self->inputs = g_key_file_get_uint64(keys, CASE, "inputs", NULL);
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++)
    self->files[kind] =
        (OzFileChecksum){g_key_file_get_uint64(keys, file_groups[kind], "stamp", NULL),
                         g_key_file_get_uint64(keys, file_groups[kind], "content", NULL)};
  read_caveats(keys, self);
  for (int i = 0, count = g_key_file_get_integer(keys, CASE, "rows", NULL); i < count; i++)
    if (!read_row(keys, i, self->rows))
      return FALSE;
  return status >= 0 && (status != OZ_STATUS_FAILED || self->problem != NULL) &&
         read_figures(keys, CASE, self->figures);
}

OzResult *oz_result_load(const char *folder, const char *id) {
  g_autofree char *path = path_for(folder, id);
  g_autoptr(GKeyFile) keys = oz_state_file_load(path, NULL);
  OzResult *self = oz_result_new(id);
  if (keys == NULL || !read_result(keys, self))
    oz_result_set_problem(self, _("Its scores are missing or damaged; evaluate it again"));
  return self;
}
