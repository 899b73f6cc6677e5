#include <glib/gi18n.h>
#include <math.h>

#include "app/cli/oz-cli-compare-pairing.h"
#include "app/cli/oz-cli-input.h"
#include "app/cli/oz-cli-json.h"
#include "app/cli/oz-cli-output.h"
#include "app/cli/oz-cli-table.h"
#include "engine/metrics/oz-metric-table.h"

static double label_or_none(guint16 label) {
  return label != 0 ? (double)label : NAN;
}

static void print_scores_json(OzCliJson *json, const char *name, const GArray *scores) {
  oz_cli_json_open(json, name, '[');
  for (guint n = 0; n < scores->len; n++) {
    const OzScore *score = &g_array_index(scores, OzScore, n);
    const char *reason = score->one_sided == OZ_LEAVE_OUT_UNKNOWN ? "unknown" : "unlabelled";
    oz_cli_json_open(json, NULL, '{');
    oz_cli_json_number(json, "label", label_or_none(score->label));
    oz_cli_json_number(json, "mask_label", label_or_none(score->mask_label));
    oz_cli_json_string(json, "name", score->group->plain_name);
    oz_cli_json_number(json, "frame", score->frame);
    for (size_t i = 0; i < OZ_N_METRICS; i++)
      oz_cli_json_number(json, oz_metrics[i].key, oz_metric_get(&oz_metrics[i], score));
    oz_cli_json_labels(json, "labels", score->group->labels[OZ_ROLE_TRUTH]);
    oz_cli_json_labels(json, "mask_labels", score->group->labels[OZ_ROLE_MASK]);
    oz_cli_json_string(json, "left_out", score->left_out ? reason : NULL);
    oz_cli_json_flags(json, "flags", score->is_cut_off[OZ_ROLE_MASK], 0);
    oz_cli_json_flags(json, "truth_flags", score->is_cut_off[OZ_ROLE_TRUTH], 0);
    oz_cli_json_close(json, '}');
  }
  oz_cli_json_close(json, ']');
}

static void print_lesion_json(OzCliJson *json, const OzLesionScore *lesion) {
  oz_cli_json_open(json, NULL, '{');
  oz_cli_json_string(json, "name", lesion->group->plain_name);
  oz_cli_json_number(json, "frame", lesion->frame);
  oz_cli_json_string(json, "outcome", oz_lesion_outcome_key(lesion->outcome));
  oz_cli_json_number(json, "volume_ml", lesion->volume_ml);
  oz_cli_json_flags(json, "flags", lesion->is_cut_off, 0);
  oz_cli_json_number(json, "covered", lesion->covered);
  oz_cli_json_open(json, "position_mm", '[');
  for (int axis = 0; axis < 3; axis++)
    oz_cli_json_number(json, NULL, lesion->centre[axis]);
  oz_cli_json_close(json, ']');
  oz_cli_json_close(json, '}');
}

static void print_lesions_json(OzCliJson *json, const OzComparison *comparison) {
  if (comparison->lesions == NULL) {
    oz_cli_json_string(json, "lesions", NULL);
    return;
  }
  oz_cli_json_open(json, "lesions", '{');
  for (OzLesionOutcome outcome = 0; outcome < OZ_N_OUTCOMES; outcome++)
    oz_cli_json_number(json, oz_lesion_outcome_key(outcome),
                       oz_comparison_count_lesions(comparison, NULL, outcome));
  oz_cli_json_open(json, "list", '[');
  for (guint i = 0; i < comparison->lesions->len; i++)
    print_lesion_json(json, &g_array_index(comparison->lesions, OzLesionScore, i));
  oz_cli_json_close(json, ']');
  oz_cli_json_close(json, '}');
}

static void print_json(const OzComparison *comparison, const OzMask *mask, const OzMask *truth) {
  OzCliJson json = oz_cli_json_start();
  oz_cli_json_number(&json, "mean_dice", comparison->mean.dice);
  oz_cli_json_number(&json, "mean_hd95_mm", comparison->mean.hd95_mm);
  oz_cli_json_number(&json, "misses", comparison->misses);
  oz_cli_json_number(&json, "pixel_accuracy", comparison->pixel_accuracy);
  oz_cli_json_number(&json, "mean_iou", comparison->mean_iou);
  oz_cli_json_number(&json, "surface_tolerance_mm", OZ_SURFACE_TOLERANCE_MM);
  print_scores_json(&json, "structures", comparison->scores);
  print_scores_json(&json, "unions", comparison->unions);
  print_lesions_json(&json, comparison);
  oz_cli_json_caveats(&json, "mask_caveats", comparison->caveats[OZ_ROLE_MASK]);
  oz_cli_json_caveats(&json, "truth_caveats", comparison->caveats[OZ_ROLE_TRUTH]);
  oz_cli_json_strings(&json, "warnings", comparison->warnings);
  oz_cli_json_strings(&json, "mask_warnings", mask->warnings);
  oz_cli_json_strings(&json, "truth_warnings", truth->warnings);
  oz_cli_json_close(&json, '}');
}

static void add_row(OzCliTable *table, const OzScore *score) {
  const GArray *labels = score->group->labels[OZ_ROLE_TRUTH];
  g_autofree char *numbers = oz_labels_to_string(labels);
  if (labels->len > 0)
    oz_cli_table_add(table, "%s", numbers);
  else
    oz_cli_table_add_number(table, label_or_none(score->label), 0);
  oz_cli_table_add(table, score->left_out ? _("%s (left out)") : "%s", score->name);
  for (size_t i = 0; i < OZ_N_METRICS; i++)
    oz_cli_table_add_number(table, oz_metric_get(&oz_metrics[i], score), oz_metrics[i].decimals);
  oz_cli_table_add(table, "%s", oz_metric_table_note_cut_off(score));
}

static void print_scores(const OzComparison *comparison, gboolean with_frames) {
  g_autoptr(OzCliTable) table = oz_cli_table_new(with_frames ? "rrlrrrrrrrrrrl" : "rlrrrrrrrrrrl");
  g_autoptr(GPtrArray) rows = oz_metric_table_rows(comparison);
  if (with_frames)
    oz_cli_table_add(table, "%s", _("Frame"));
  oz_cli_table_add(table, "%s", _("Label"));
  oz_cli_table_add(table, "%s", _("Structure"));
  for (size_t i = 0; i < OZ_N_METRICS; i++)
    oz_cli_table_add(table, "%s", _(oz_metrics[i].heading));
  oz_cli_table_add(table, "%s", "");
  for (guint i = 0; i < rows->len; i++) {
    const OzScore *score = rows->pdata[i];
    if (with_frames)
      oz_cli_table_add(table, "%d", score->frame);
    add_row(table, score);
  }
  oz_cli_table_print(table);
}

static void add_figure(OzCliTable *table, const char *name, double value, int decimals) {
  oz_cli_table_add(table, "%s", name);
  oz_cli_table_add_number(table, value, decimals);
}

static void print_summary(const OzComparison *comparison) {
  const char *const outcomes[] = {_("Lesions found"), _("Lesions missed"), _("False lesions")};
  g_autoptr(OzCliTable) table = oz_cli_table_new("lr");
  add_figure(table, _("Mean Dice"), comparison->mean.dice, 4);
  add_figure(table, _("Mean HD95 mm, without misses"), comparison->mean.hd95_mm, 2);
  add_figure(table, _("Misses (in only one mask)"), comparison->misses, 0);
  if (comparison->leave_out != 0)
    add_figure(table, _("Structures left out of the means"),
               oz_metric_table_count_one_sided(comparison, comparison->leave_out), 0);
  for (OzLesionOutcome i = 0; comparison->lesions != NULL && i < OZ_N_OUTCOMES; i++)
    add_figure(table, outcomes[i], oz_comparison_count_lesions(comparison, NULL, i), 0);
  add_figure(table, _("Pixel accuracy"), comparison->pixel_accuracy, 4);
  add_figure(table, _("Mean IoU, with background"), comparison->mean_iou, 4);
  add_figure(table, _("Surface Dice tolerance mm"), OZ_SURFACE_TOLERANCE_MM, 1);
  oz_cli_table_print(table);
  g_auto(GStrv) caveats = oz_metric_table_list_caveats(comparison);
  for (char **caveat = caveats; *caveat != NULL; caveat++)
    oz_cli_print("%s", *caveat);
}

/* Structures that only one file knows can swamp the mean, as with a truth of a hundred. */
static void tell_how_to_leave_out(const OzComparison *comparison) {
  int n =
      oz_metric_table_count_one_sided(comparison, OZ_LEAVE_OUT_UNLABELLED & ~comparison->leave_out);
  if (n > 0)
    oz_cli_print(ngettext("The truth never labels %d structure. To keep it out of the means: %s",
                          "The truth never labels %d structures. To keep them out of the means: %s",
                          n),
                 n, "--leave-out-unlabelled");
  n = oz_metric_table_count_one_sided(comparison, OZ_LEAVE_OUT_UNKNOWN & ~comparison->leave_out);
  if (n > 0)
    oz_cli_print(ngettext("The mask does not list %d structure. To keep it out of the means: %s",
                          "The mask does not list %d structures. To keep them out of the means: %s",
                          n),
                 n, "--leave-out-unknown");
}

static OzExit compare_files(GStrv paths, const OzCliInput *input, const OzCliPairing *pairing,
                            gboolean as_json, gboolean as_csv) {
  g_autoptr(OzMask) mask = NULL, truth = NULL;
  g_autoptr(GError) error = NULL;
  if (!oz_cli_open_pair(input, paths, &mask, &truth, NULL, &error))
    return oz_cli_fail(error);
  g_autoptr(OzComparison) comparison =
      oz_cli_pairing_compare(pairing, mask, truth, paths[0], paths[1], NULL);
  if (comparison == NULL)
    return OZ_EXIT_FAILURE;
  if (as_json) {
    print_json(comparison, mask, truth);
  } else if (as_csv) {
    g_autofree char *csv = oz_metric_table_to_csv(comparison);
    oz_cli_write(csv);
  } else {
    print_scores(comparison, truth->n_frames > 1);
    oz_cli_print_gap();
    print_summary(comparison);
    tell_how_to_leave_out(comparison);
  }
  return OZ_EXIT_SUCCESS;
}

static OzExit run(const OzCliCommand *command, char **arguments) {
  gboolean as_json = FALSE, as_csv = FALSE;
  const GOptionEntry options[] = {
      {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_("Print JSON"), NULL},
      {"csv", 0, 0, G_OPTION_ARG_NONE, &as_csv, N_("Print CSV"), NULL},
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  g_auto(OzCliInput) input = {.reads = OZ_CLI_READS_MASK | OZ_CLI_READS_TRUTH};
  g_auto(OzCliPairing) pairing = {0};
  g_auto(GStrv) paths = oz_cli_parse_with_input(command, oz_cli_pairing_options(&pairing, options),
                                                &input, arguments, &status);
  if (paths == NULL || (status = oz_cli_pairing_read(&pairing, command)) != OZ_EXIT_SUCCESS)
    return status;
  if (as_json && as_csv)
    return oz_cli_misuse(command, _("Choose --json or --csv, not both"));
  return compare_files(paths, &input, &pairing, as_json, as_csv);
}

const OzCliCommand oz_cli_compare = {"compare", N_("MASK TRUTH"),
                                     N_("Score a mask against a truth"), 2, run};
