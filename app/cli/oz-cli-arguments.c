/* Reading a command's options, and reporting wrong usage. */
#include <glib/gi18n.h>

#include "app/cli/oz-cli-output.h"
#include "app/cli/oz-cli-table.h"

OzExit oz_cli_misuse(const OzCliCommand *command, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  oz_cli_tell("organza-cli: %s", message);
  if (command != NULL)
    oz_cli_tell(_("Usage: organza-cli %s %s [OPTION…]"), command->name, _(command->usage));
  else
    oz_cli_tell("%s", _("“organza-cli --help” lists the commands."));
  return OZ_EXIT_USAGE;
}

static void print_help(const OzCliCommand *command, const GOptionEntry *options) {
  oz_cli_print(_("Usage: organza-cli %s %s [OPTION…]"), command->name, _(command->usage));
  oz_cli_print("%s", _(command->summary));
  oz_cli_print_gap();
  g_autoptr(OzCliTable) table = oz_cli_table_new("ll");
  for (const GOptionEntry *option = options; option->long_name != NULL; option++) {
    const char short_form[] = {'-', option->short_name, ',', '\0'};
    oz_cli_table_add(table, "  %3s --%s %s", option->short_name != 0 ? short_form : "",
                     option->long_name,
                     option->arg_description != NULL ? _(option->arg_description) : "");
    oz_cli_table_add(table, "%s", _(option->description));
  }
  oz_cli_table_print(table);
}

GStrv oz_cli_parse(const OzCliCommand *command, const GOptionEntry *options, char **arguments,
                   OzExit *status) {
  g_auto(GStrv) operands = NULL;
  gboolean help = FALSE;
  const GOptionEntry common[] = {
      {"help", 'h', 0, G_OPTION_ARG_NONE, &help, NULL, NULL},
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL, NULL},
      G_OPTION_ENTRY_NULL,
  };
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  /* GLib's own help exits without checking that it was written. */
  g_option_context_set_help_enabled(context, FALSE);
  g_option_context_add_main_entries(context, options, NULL);
  g_option_context_add_main_entries(context, common, NULL);

  g_auto(GStrv) copy = g_strdupv(arguments);
  g_autoptr(GError) error = NULL;
  *status = OZ_EXIT_SUCCESS;
  if (!g_option_context_parse_strv(context, &copy, &error)) {
    *status = oz_cli_misuse(command, "%s", error->message);
    return NULL;
  }
  if (help) {
    print_help(command, options);
    return NULL;
  }
  guint count = operands != NULL ? g_strv_length(operands) : 0;
  if (count == command->n_operands || (count > 0 && command->n_operands == OZ_CLI_ONE_OR_MORE))
    return count > 0 ? g_steal_pointer(&operands) : g_new0(char *, 1);
  *status = count < command->n_operands ? oz_cli_misuse(command, _("An argument is missing"))
                                        : oz_cli_misuse(command, _("“%s” is one argument too many"),
                                                        operands[command->n_operands]);
  return NULL;
}

GStrv oz_cli_parse_json_only(const OzCliCommand *command, char **arguments, gboolean *as_json,
                             OzExit *status) {
  const GOptionEntry options[] = {
      {"json", 0, 0, G_OPTION_ARG_NONE, as_json, N_("Print JSON"), NULL},
      G_OPTION_ENTRY_NULL,
  };
  return oz_cli_parse(command, options, arguments, status);
}
