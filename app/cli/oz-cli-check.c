#include <glib/gi18n.h>

#include "app/cli/oz-cli-cohort.h"
#include "app/cli/oz-cli-json.h"
#include "app/cli/oz-cli-output.h"
#include "app/cli/oz-cli-table.h"
#include "engine/cohort/oz-protocol-check.h"
#include "engine/os/oz-signals.h"

static const char *get_id(const OzCohort *cohort, const OzDeviation *deviation) {
  return ((const OzCohortCase *)cohort->cases->pdata[deviation->index])->id;
}

static void print_json(const OzCohort *cohort, const GArray *deviations, guint n_checked) {
  OzCliJson json = oz_cli_json_start();
  oz_cli_json_number(&json, "checked", n_checked);
  oz_cli_json_open(&json, "deviations", '[');
  for (guint i = 0; i < deviations->len; i++) {
    const OzDeviation *each = &g_array_index(deviations, OzDeviation, i);
    g_autofree char *name =
        each->structure != NULL ? oz_structure_plain_name(each->structure) : NULL;
    oz_cli_json_open(&json, NULL, '{');
    oz_cli_json_string(&json, "case", get_id(cohort, each));
    oz_cli_json_string(&json, "kind", oz_deviation_keys[each->kind]);
    oz_cli_json_string(&json, "name", name);
    oz_cli_json_number(&json, "frame", each->frame);
    oz_cli_json_string(&json, "message", each->text);
    oz_cli_json_close(&json, '}');
  }
  oz_cli_json_close(&json, ']');
  oz_cli_json_close(&json, '}');
}

static void print_table(const OzCohort *cohort, const GArray *deviations, guint n_checked) {
  g_autoptr(OzCliTable) table = oz_cli_table_new("lll");
  for (guint i = 0; i < deviations->len; i++) {
    const OzDeviation *each = &g_array_index(deviations, OzDeviation, i);
    g_autofree char *name =
        each->structure != NULL ? oz_structure_display_name(each->structure) : NULL;
    oz_cli_table_add(table, "%s", get_id(cohort, each));
    oz_cli_table_add(table, "%s", name != NULL ? name : "");
    oz_cli_table_add(table, "%s", each->text);
  }
  if (deviations->len > 0)
    oz_cli_table_print(table);
  g_autofree char *counts = oz_protocol_check_describe(deviations, n_checked);
  oz_cli_print("%s", counts);
}

static OzExit run(const OzCliCommand *command, char **arguments) {
  gboolean as_json = FALSE;
  OzExit status;
  g_auto(GStrv) folders = oz_cli_parse_json_only(command, arguments, &as_json, &status);
  if (folders == NULL)
    return status;
  GCancellable *cancellable = oz_signals_cancel_on_stop();
  g_auto(OzCliCohort) opened = {0};
  g_autoptr(GError) error = NULL;
  if (!oz_cli_cohort_open(&opened, folders[0], cancellable, &error))
    return oz_cli_fail(error);
  guint n_checked;
  g_autoptr(GArray) deviations = oz_protocol_check(
      opened.cohort, opened.worklist, &n_checked,
      (OzProgress){oz_cli_cohort_progress_cb, _("Checking")}, cancellable, &error);
  if (deviations == NULL)
    return oz_cli_fail(error);
  if (as_json)
    print_json(opened.cohort, deviations, n_checked);
  else
    print_table(opened.cohort, deviations, n_checked);
  return OZ_EXIT_SUCCESS;
}

const OzCliCommand oz_cli_check = {"check", N_("RESULTS"),
                                   N_("Check a cohort’s masks against its protocol"), 1, run};
