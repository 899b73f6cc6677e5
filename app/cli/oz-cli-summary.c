#include "app/cli/oz-cli-summary.h"

#include <glib/gi18n.h>
#include <math.h>

#include "app/cli/oz-cli-json.h"
#include "app/cli/oz-cli-output.h"
#include "app/cli/oz-cli-table.h"
#include "engine/base/oz-warnings.h"

/* JSON */

static void print_stats_json(OzCliJson *json, const char *name, OzSampleStats stats) {
  oz_cli_json_open(json, name, '{');
  oz_cli_json_number(json, "cases", stats.count);
  oz_cli_json_number(json, "mean", stats.mean);
  oz_cli_json_number(json, "sd", stats.sd);
  oz_cli_json_number(json, "ci_low", stats.ci_low);
  oz_cli_json_number(json, "ci_high", stats.ci_high);
  oz_cli_json_number(json, "min", stats.min);
  oz_cli_json_number(json, "q1", stats.q1);
  oz_cli_json_number(json, "median", stats.median);
  oz_cli_json_number(json, "q3", stats.q3);
  oz_cli_json_number(json, "max", stats.max);
  oz_cli_json_close(json, '}');
}

/* Only the mean has a `name`, and the figures of whole cases. */
static void print_row_json(OzCliJson *json, const char *name, const OzSummaryRow *row) {
  oz_cli_json_open(json, name, '{');
  if (name == NULL) {
    oz_cli_json_number(json, "label", row->label != 0 ? (double)row->label : NAN);
    oz_cli_json_number(json, "mask_label", row->mask_label != 0 ? (double)row->mask_label : NAN);
    oz_cli_json_string(json, "name", row->name);
  }
  oz_cli_json_number(json, "cases", row->points->len);
  oz_cli_json_number(json, "misses", row->misses);
  for (int i = 0; i < (name != NULL ? OZ_N_FIGURES : OZ_N_METRICS); i++)
    if (oz_figure_is_summarised(i))
      print_stats_json(json, oz_figure_key(i), oz_summary_row_get_stats(row, i));
  for (OzLesionOutcome i = 0; i < OZ_N_OUTCOMES; i++)
    oz_cli_json_number(json, oz_figure_key(OZ_FIGURE_LESIONS + (int)i),
                       oz_summary_row_count_lesions(row, i));
  oz_cli_json_close(json, '}');
}

static void print_rows_json(OzCliJson *json, const char *name, const OzSummary *summary,
                            OzRowKind kind) {
  oz_cli_json_open(json, name, '[');
  for (guint i = 0; i < summary->rows->len; i++)
    if (((const OzSummaryRow *)summary->rows->pdata[i])->kind == kind)
      print_row_json(json, NULL, summary->rows->pdata[i]);
  oz_cli_json_close(json, ']');
}

static void print_json(const OzMergedResults *merged) {
  OzCliJson json = oz_cli_json_start();
  oz_cli_json_number(&json, "shards", merged->n_shards);
  oz_cli_json_number(&json, "shards_finished", merged->n_finished);
  oz_cli_json_open(&json, "cases", '{');
  for (OzStatus status = 0; status < OZ_N_STATUSES; status++)
    oz_cli_json_number(&json, oz_status_keys[status], merged->summary->counts[status]);
  oz_cli_json_close(&json, '}');
  if (merged->n_finished == merged->n_shards) {
    print_rows_json(&json, "structures", merged->summary, OZ_ROW_STRUCTURE);
    print_rows_json(&json, "unions", merged->summary, OZ_ROW_UNION);
    print_row_json(&json, "mean", &merged->summary->mean);
  }
  oz_cli_json_close(&json, '}');
}

/* Tables */

static void add_estimate(OzCliTable *table, const OzSummaryRow *row, int figure, int decimals) {
  const OzSampleStats stats = oz_summary_row_get_stats(row, figure);
  oz_cli_table_add_number(table, stats.mean, decimals);
  if (stats.count > 1)
    oz_cli_table_add(table, "%.*f–%.*f", decimals, stats.ci_low, decimals, stats.ci_high);
  else
    oz_cli_table_add_number(table, NAN, 0);
}

static void add_row(OzCliTable *table, const OzSummaryRow *row) {
  oz_cli_table_add(table, "%s", row->title);
  oz_cli_table_add(table, "%u", row->points->len);
  add_estimate(table, row, OZ_FIGURE_DICE, 4);
  add_estimate(table, row, OZ_FIGURE_HD95, 2);
  oz_cli_table_add_number(table, oz_summary_row_get_stats(row, OZ_FIGURE_PRECISION).mean, 3);
  oz_cli_table_add_number(table, oz_summary_row_get_stats(row, OZ_FIGURE_RECALL).mean, 3);
  oz_cli_table_add(table, "%d", row->misses);
}

static void add_rows(OzCliTable *table, const OzSummary *summary, OzRowKind kind) {
  for (guint i = 0; i < summary->rows->len; i++)
    if (((const OzSummaryRow *)summary->rows->pdata[i])->kind == kind)
      add_row(table, summary->rows->pdata[i]);
}

static void print_scores(const OzSummary *summary) {
  /* Translators: a confidence interval. xgettext:no-c-format */
  const char *interval = _("95% CI");
  const char *const headings[] = {_("Structure"), _("Cases"),   _("Dice"),
                                  interval,       _("HD95 mm"), interval,
                                  _("Precision"), _("Recall"),  _("Misses")};
  g_autoptr(OzCliTable) table = oz_cli_table_new("lrrrrrrrr");
  for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
    oz_cli_table_add(table, "%s", headings[i]);
  add_rows(table, summary, OZ_ROW_STRUCTURE);
  add_row(table, &summary->mean);
  add_rows(table, summary, OZ_ROW_UNION);
  oz_cli_table_print(table);
  oz_cli_print_gap();

  g_autoptr(OzCliTable) whole = oz_cli_table_new("lrr");
  oz_cli_table_add(whole, "%s", _("Pixel accuracy"));
  add_estimate(whole, &summary->mean, OZ_FIGURE_PIXEL_ACCURACY, 4);
  oz_cli_table_add(whole, "%s", _("Mean IoU, with background"));
  add_estimate(whole, &summary->mean, OZ_FIGURE_MEAN_IOU, 4);
  oz_cli_table_print(whole);
  const double found = oz_summary_row_count_lesions(&summary->mean, OZ_LESION_FOUND);
  if (!isnan(found))
    oz_cli_print(_("Lesions: %d found, %d missed, %d false."), (int)found,
                 (int)oz_summary_row_count_lesions(&summary->mean, OZ_LESION_MISSED),
                 (int)oz_summary_row_count_lesions(&summary->mean, OZ_LESION_FALSE));
  if (summary->mean.misses > 0)
    oz_cli_print("%s", _("A miss is in only one of mask and truth. It counts with Dice 0, and not "
                         "in HD95."));
  oz_cli_print_gap();
}

void oz_cli_print_merged_results(const OzMergedResults *merged, gboolean as_json) {
  const OzSummary *summary = merged->summary;
  if (as_json) {
    print_json(merged);
  } else if (merged->n_finished < merged->n_shards) {
    oz_cli_print(
        _("Shards finished in this folder: %u of %u. “organza-cli merge” gives the summary "
          "once all have."),
        merged->n_finished, merged->n_shards);
  } else {
    if (summary->counts[OZ_STATUS_SCORED] > 0)
      print_scores(summary);
    g_autofree char *counts = oz_summary_describe_counts(summary);
    oz_cli_print("%s", counts);
  }
}

OzExit oz_cli_tell_failures(const GPtrArray *results) {
  g_auto(OzWarningList) failed = {0};
  for (guint i = 0; i < results->len; i++)
    if (((const OzResult *)results->pdata[i])->status == OZ_STATUS_FAILED)
      oz_warning_list_add(&failed, "%s", ((const OzResult *)results->pdata[i])->id);
  if (failed.count == 0)
    return OZ_EXIT_SUCCESS;
  oz_cli_tell(ngettext("organza-cli: %d case failed, and is in no figure: %s",
                       "organza-cli: %d cases failed, and are in no figure: %s", failed.count),
              failed.count, oz_warning_list_text(&failed));
  return OZ_EXIT_FAILURE;
}
