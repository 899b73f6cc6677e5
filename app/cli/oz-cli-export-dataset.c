#include <glib/gi18n.h>

#include "app/cli/oz-cli-cohort.h"
#include "app/cli/oz-cli-output.h"
#include "engine/cohort/oz-training-set-export.h"
#include "engine/os/oz-signals.h"

static OzExit run(const OzCliCommand *command, char **arguments) {
  g_autofree char *output = NULL;
  OzTrainingSetExport request = {.progress = {oz_cli_cohort_progress_cb, _("Exporting")}};
  const GOptionEntry options[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
       N_("A new folder for the data set, such as Dataset501_Liver"), N_("DIR")},
      {"all", 0, 0, G_OPTION_ARG_NONE, &request.takes_all,
       N_("Take every case with a mask, not only the accepted and corrected ones"), NULL},
      {"ignore-unreviewed", 0, 0, G_OPTION_ARG_NONE, &request.ignores_unreviewed,
       N_("Give the label “ignore” to the slices that nobody has reviewed"), NULL},
      {"keep-names", 0, 0, G_OPTION_ARG_NONE, &request.keeps_names,
       N_("Name the files after the cases, even though those may name patients"), NULL},
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  g_auto(GStrv) folders = oz_cli_parse(command, options, arguments, &status);
  if (folders == NULL)
    return status;
  if (output == NULL || *output == '\0')
    return oz_cli_misuse(command, _("Name the folder for the data set with -o"));

  GCancellable *cancellable = oz_signals_cancel_on_stop();
  g_auto(OzCliCohort) opened = {0};
  g_autoptr(GError) error = NULL;
  if (!oz_cli_cohort_open(&opened, folders[0], cancellable, &error))
    return oz_cli_fail(error);
  request.worklist = opened.worklist;
  request.cohort = opened.cohort;
  request.folder = output;
  g_auto(OzTrainingSetOutcome) outcome = {0};
  const gboolean is_written = oz_training_set_export_run(&request, &outcome, cancellable, &error);
  oz_cli_warn(NULL, outcome.notes);
  if (!is_written)
    return oz_cli_fail(error);
  g_autofree char *counts = oz_training_set_outcome_describe(&outcome);
  oz_cli_print("%s", counts);
  return outcome.n_failed > 0 ? OZ_EXIT_FAILURE : OZ_EXIT_SUCCESS;
}

const OzCliCommand oz_cli_export_dataset = {
    "export-dataset", N_("RESULTS -o DIR"),
    N_("Write a cohort’s final masks and scans as an nnU-Net data set"), 1, run};
