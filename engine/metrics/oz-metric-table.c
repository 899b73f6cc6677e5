#include "engine/metrics/oz-metric-table.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/labels/oz-cut-off.h"

#define METRIC(member, heading, decimals, of_surfaces)                                             \
  { #member, heading, decimals, of_surfaces, offsetof(OzScore, member) }

const OzMetric oz_metrics[OZ_N_METRICS] = {
    METRIC(dice, N_("Dice"), 4, FALSE),
    METRIC(hd95_mm, N_("HD95 mm"), 2, TRUE),
    METRIC(hd_mm, N_("HD mm"), 2, TRUE),
    METRIC(assd_mm, N_("ASSD mm"), 2, TRUE),
    METRIC(surface_dice, N_("Surf. Dice"), 3, TRUE),
    METRIC(iou, N_("IoU"), 3, FALSE),
    METRIC(precision, N_("Precision"), 3, FALSE),
    METRIC(recall, N_("Recall"), 3, FALSE),
    METRIC(volume_ml, N_("Mask ml"), 2, FALSE),
    METRIC(truth_volume_ml, N_("Truth ml"), 2, FALSE),
};

gboolean oz_metric_is_cut_off(const OzMetric *metric, const OzScore *score) {
  return (metric->offset == offsetof(OzScore, volume_ml) && score->is_cut_off[OZ_ROLE_MASK]) ||
         (metric->offset == offsetof(OzScore, truth_volume_ml) && score->is_cut_off[OZ_ROLE_TRUTH]);
}

const char *oz_metric_table_note_cut_off(const OzScore *score) {
  const gboolean in_mask = score->is_cut_off[OZ_ROLE_MASK];
  if (in_mask == score->is_cut_off[OZ_ROLE_TRUTH])
    return oz_cut_off_note(in_mask);
  return in_mask ? _("cut off in the mask") : _("cut off in the truth");
}

GStrv oz_metric_table_list_caveats(const OzComparison *comparison) {
  g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    for (guint caveat = 1; caveat <= comparison->caveats[role]; caveat <<= 1) {
      if (!(comparison->caveats[role] & caveat))
        continue;
      g_autofree char *line =
          g_strdup_printf(_("%s: %s"), role == OZ_ROLE_MASK ? _("Mask") : _("Ground truth"),
                          oz_caveat_describe(caveat));
      g_strv_builder_add(lines, line);
    }
  }
  return g_strv_builder_end(lines);
}

static const OzScore *score_at(const GArray *scores, guint i) {
  return &g_array_index(scores, OzScore, i);
}

static int compare_frames(gconstpointer a, gconstpointer b) {
  return (*(OzScore *const *)a)->frame - (*(OzScore *const *)b)->frame;
}

GPtrArray *oz_metric_table_rows(const OzComparison *comparison) {
  GPtrArray *rows = g_ptr_array_new();
  for (guint i = 0; i < comparison->scores->len; i++)
    g_ptr_array_add(rows, (gpointer)score_at(comparison->scores, i));
  for (guint i = 0; i < comparison->unions->len; i++)
    g_ptr_array_add(rows, (gpointer)score_at(comparison->unions, i));
  g_ptr_array_sort(rows, compare_frames);
  return rows;
}

gboolean oz_metric_table_has_frames(const OzComparison *comparison) {
  const GArray *scores = comparison->scores;
  return scores->len > 0 && score_at(scores, scores->len - 1)->frame > 0;
}

int oz_metric_table_count_one_sided(const OzComparison *comparison, OzLeaveOut choice) {
  g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < comparison->scores->len; i++)
    if (score_at(comparison->scores, i)->one_sided & choice)
      g_hash_table_add(groups, (gpointer)score_at(comparison->scores, i)->group);
  return (int)g_hash_table_size(groups);
}

GStrv oz_metric_table_summary(const OzComparison *comparison) {
  GPtrArray *lines = g_ptr_array_new();
  g_ptr_array_add(lines, g_strdup_printf(_("Pixel accuracy %.4f, mean IoU with background %.4f."),
                                         comparison->pixel_accuracy, comparison->mean_iou));
  if (comparison->lesions != NULL)
    g_ptr_array_add(
        lines, g_strdup_printf(_("Lesions: %d found, %d missed, %d false."),
                               oz_comparison_count_lesions(comparison, NULL, OZ_LESION_FOUND),
                               oz_comparison_count_lesions(comparison, NULL, OZ_LESION_MISSED),
                               oz_comparison_count_lesions(comparison, NULL, OZ_LESION_FALSE)));
  if (comparison->misses > 0)
    g_ptr_array_add(
        lines,
        g_strdup_printf(ngettext("%d structure is in only one of the two, and counts with Dice 0.",
                                 "%d structures are in only one of the two, and count with Dice 0.",
                                 comparison->misses),
                        comparison->misses));
  int n =
      oz_metric_table_count_one_sided(comparison, comparison->leave_out & OZ_LEAVE_OUT_UNLABELLED);
  if (n > 0)
    g_ptr_array_add(
        lines, g_strdup_printf(
                   ngettext("The means leave out %d structure that the truth never labels.",
                            "The means leave out %d structures that the truth never labels.", n),
                   n));
  n = oz_metric_table_count_one_sided(comparison, comparison->leave_out & OZ_LEAVE_OUT_UNKNOWN);
  if (n > 0)
    g_ptr_array_add(
        lines, g_strdup_printf(
                   ngettext("The means leave out %d structure that the mask does not know.",
                            "The means leave out %d structures that the mask does not know.", n),
                   n));
  g_ptr_array_add(lines, NULL);
  return (GStrv)g_ptr_array_free(lines, FALSE);
}

const char *oz_lesion_outcome_key(OzLesionOutcome outcome) {
  static const char *const keys[OZ_N_OUTCOMES] = {"found", "missed", "false"};
  return keys[outcome];
}
