#include "engine/cohort/oz-result.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/labels/oz-cut-off.h"
#include "engine/volume/oz-union.h"

const char *const oz_status_keys[OZ_N_STATUSES] = {"failed", "no_mask", "no_truth", "corrected",
                                                   "scored"};
const char *const oz_row_kind_keys[OZ_N_ROW_KINDS] = {"structure", "left_out", "union"};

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
  self->corrected_dice = self->agreement = NAN;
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
  self->expected_dice = NAN;
  self->flags = 0;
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
                       .frame = score->frame,
                       .expected_dice = NAN};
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
                         .frame = frame,
                         .expected_dice = NAN};
      undefine(row.figures);
      row.is_cut_off[OZ_ROLE_MASK] = cut_off[structure->number];
      row.figures[OZ_FIGURE_VOLUME] = counts[structure->number] * oz_grid_voxel_ml(&mask->grid);
      g_array_append_val(self->rows, row);
    }
  }
}

/* None for a row that joins labels in another way than the mask's own unions do. */
static const OzEstimate *find_estimate(const OzMask *mask, const OzScore *score) {
  const GArray *labels = score->group->labels[OZ_ROLE_MASK];
  const guint16 first = labels->len > 0 ? g_array_index(labels, guint16, 0) : 0;
  if (labels->len <= 1)
    return oz_assessment_find(mask->assessment, score->frame, first);
  g_autoptr(GArray) unions = oz_unions_find(mask->structures);
  for (guint i = 0; i < unions->len; i++) {
    const GArray *own = g_array_index(unions, OzUnion, i).labels;
    if (own->len == labels->len && memcmp(own->data, labels->data, own->len * sizeof first) == 0)
      return oz_assessment_find_union(mask->assessment, score->frame, first);
  }
  return oz_assessment_find(NULL, 0, 0);
}

void oz_result_set_estimates(OzResult *self, const OzMask *mask, const OzComparison *comparison) {
  g_autoptr(GPtrArray) scores = comparison != NULL ? oz_metric_table_rows(comparison) : NULL;
  for (guint i = 0; i < self->rows->len; i++) {
    OzResultRow *row = &g_array_index(self->rows, OzResultRow, i);
    const OzEstimate *estimate =
        scores != NULL ? find_estimate(mask, scores->pdata[i])
                       : oz_assessment_find(mask->assessment, row->frame, row->mask_label);
    row->expected_dice = estimate->expected_dice;
    row->flags = estimate->flags;
    row->reason = estimate->reason;
  }
  self->expected_dice = oz_assessment_get_mean(mask->assessment);
  self->flags = oz_assessment_get_flags(mask->assessment);
}
