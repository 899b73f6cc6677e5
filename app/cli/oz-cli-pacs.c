#include "app/cli/oz-cli-pacs.h"

#include <glib/gi18n.h>

#include "app/cli/oz-cli-output.h"
#include "app/cli/oz-cli-table.h"
#include "engine/base/oz-error.h"

static const OzCliCommand *const commands[] = {
    &oz_cli_pacs_add,    &oz_cli_pacs_servers, &oz_cli_pacs_remove, &oz_cli_pacs_test,
    &oz_cli_pacs_search, &oz_cli_pacs_series,  &oz_cli_pacs_priors, &oz_cli_pacs_retrieve,
    &oz_cli_pacs_send,   &oz_cli_pacs_cache};

OzPacsServer *oz_cli_pacs_find_server(const OzPacsSettings *settings, const char *name,
                                      GError **error) {
  OzPacsServer *server = name == NULL && settings->servers->len == 1
                             ? settings->servers->pdata[0]
                             : oz_pacs_settings_find(settings, name);
  if (server != NULL)
    return server;
  if (name != NULL)
    oz_fail(error, OZ_ERROR_MISMATCH, _("There is no server named “%s”"), name);
  else if (settings->servers->len == 0)
    oz_fail(error, OZ_ERROR_MISMATCH,
            _("No server is set up. Add one with “organza-cli pacs add”"));
  else
    oz_fail(error, OZ_ERROR_AMBIGUOUS, _("Several servers are set up. Name one with --server"));
  return NULL;
}

static const char *get_last_word(const OzCliCommand *command) {
  return command->name + strlen("pacs ");
}

static OzExit print_help(const OzCliCommand *command) {
  oz_cli_print(_("Usage: organza-cli %s %s [OPTION…]"), command->name, _(command->usage));
  oz_cli_print("%s", _(command->summary));
  oz_cli_print_gap();
  g_autoptr(OzCliTable) table = oz_cli_table_new("ll");
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
    const char *usage = commands[i]->usage;
    oz_cli_table_add(table, "  %s %s", get_last_word(commands[i]), _(usage));
    oz_cli_table_add(table, "%s", _(commands[i]->summary));
  }
  oz_cli_table_print(table);
  oz_cli_print_gap();
  oz_cli_print("%s", _("“organza-cli pacs COMMAND --help” lists a command’s options."));
  return OZ_EXIT_SUCCESS;
}

static OzExit run(const OzCliCommand *command, char **arguments) {
  const char *name = arguments[1];
  if (name == NULL)
    return oz_cli_misuse(command, _("A command is needed; “organza-cli pacs --help” lists them"));
  if (g_str_equal(name, "--help") || g_str_equal(name, "-h"))
    return print_help(command);
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
    if (g_str_equal(name, get_last_word(commands[i])))
      return commands[i]->run(commands[i], arguments + 1);
  return oz_cli_misuse(command, _("There is no command “%s”"), name);
}

const OzCliCommand oz_cli_pacs = {"pacs", N_("COMMAND"),
                                  N_("Search a PACS, retrieve from it and send to it"), 0, run};
