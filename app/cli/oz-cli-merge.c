#include <glib/gi18n.h>

#include "app/cli/oz-cli-input.h"
#include "app/cli/oz-cli-output.h"
#include "app/cli/oz-cli-summary.h"
#include "engine/os/oz-signals.h"

static OzExit run(const OzCliCommand *command, char **arguments) {
  g_autofree char *output = NULL;
  gboolean as_json = FALSE;
  const GOptionEntry options[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
       N_("Where to gather the shards of several folders"), N_("DIR")},
      {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_("Print JSON"), NULL},
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  g_auto(GStrv) folders = oz_cli_parse(command, options, arguments, &status);
  if (folders == NULL)
    return status;
  if (output == NULL && folders[1] != NULL)
    return oz_cli_misuse(command, _("Name the folder for the results with -o"));

  g_auto(OzMergedResults) merged = {0};
  g_autoptr(GError) error = NULL;
  if (!oz_shards_merge((const char *const *)folders, output != NULL ? output : folders[0], &merged,
                       oz_signals_cancel_on_stop(), &error))
    return oz_cli_fail(error);
  for (guint i = 0; i < merged.results->len; i++) {
    const OzResult *result = merged.results->pdata[i];
    if (result->status == OZ_STATUS_FAILED)
      oz_cli_tell("organza-cli: %s: %s", result->id, result->problem);
  }
  oz_cli_print_merged_results(&merged, as_json);
  return oz_cli_tell_failures(merged.results);
}

const OzCliCommand oz_cli_merge = {"merge", N_("DIR… [-o DIR]"),
                                   N_("Join the shards of an evaluation, and summarise them"),
                                   OZ_CLI_ONE_OR_MORE, run};
