/* The command line: finds the command, and runs it. */
#include "config.h"

#include <glib/gi18n.h>
#include <stdlib.h>

#include "app/cli/oz-cli-output.h"
#include "app/cli/oz-cli-table.h"
#include "engine/os/oz-allocation-guard.h"
#include "engine/os/oz-atomic-file.h"
#include "engine/os/oz-program.h"
#include "engine/os/oz-signals.h"

static const OzCliCommand *const commands[] = {
    &oz_cli_models,         &oz_cli_import,  &oz_cli_devices, &oz_cli_info,      &oz_cli_convert,
    &oz_cli_segment,        &oz_cli_prompt,  &oz_cli_compare, &oz_cli_report,    &oz_cli_evaluate,
    &oz_cli_merge,          &oz_cli_pacs,    &oz_cli_check,   &oz_cli_agreement, &oz_cli_consensus,
    &oz_cli_export_dataset, &oz_cli_register};

static OzExit print_help(void) {
  oz_cli_print("%s", _("Usage: organza-cli COMMAND [OPTION…]"));
  oz_cli_print_gap();
  g_autoptr(OzCliTable) table = oz_cli_table_new("ll");
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
    oz_cli_table_add(table, "  %s %s", commands[i]->name, _(commands[i]->usage));
    oz_cli_table_add(table, "%s", _(commands[i]->summary));
  }
  oz_cli_table_add(table, "  --version");
  oz_cli_table_add(table, "%s", _("Print the version"));
  oz_cli_table_print(table);
  oz_cli_print_gap();
  oz_cli_print("%s", _("“organza-cli COMMAND --help” lists a command’s options."));
  oz_cli_print("%s", _("Organza is research software, not a medical device."));
  return OZ_EXIT_SUCCESS;
}

static OzExit run(char **arguments) {
  const char *name = arguments[0];
  if (name == NULL)
    return oz_cli_misuse(NULL, _("A command is needed"));
  if (g_str_equal(name, "--help") || g_str_equal(name, "-h"))
    return print_help();
  if (g_str_equal(name, "--version")) {
    oz_cli_print("organza-cli " OZ_VERSION);
    return OZ_EXIT_SUCCESS;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
    if (g_str_equal(name, commands[i]->name))
      return commands[i]->run(commands[i], arguments);
  return oz_cli_misuse(NULL, _("There is no command “%s”"), name);
}

static char *out_of_memory_message;

static void out_of_memory_cb(size_t size) {
  static gint n_calls;
  /* Another thread is already ending the program. */
  if (g_atomic_int_add(&n_calls, 1) > 0)
    for (;;)
      g_usleep(G_USEC_PER_SEC);
  oz_atomic_files_abandon();
  oz_cli_tell_verbatim(out_of_memory_message);
  _Exit(OZ_EXIT_FAILURE);
}

int main(int argc, char **argv) {
  oz_program_init();
  out_of_memory_message = g_strdup_printf("organza-cli: %s\n", _("Not enough memory"));
  oz_allocation_guard_install(out_of_memory_cb);
  oz_signals_survive_failed_writes();
  return (int)oz_cli_finish(run(argv + 1));
}
