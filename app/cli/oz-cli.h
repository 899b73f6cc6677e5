/* The commands of organza-cli. docs/reference/command-line.md is their manual. */
#pragma once

#include <glib.h>

typedef enum { OZ_EXIT_SUCCESS, OZ_EXIT_FAILURE, OZ_EXIT_USAGE } OzExit;

#define OZ_CLI_ONE_OR_MORE G_MAXUINT /* as a number of operands */

typedef struct OzCliCommand OzCliCommand;
struct OzCliCommand {
  const char *name;
  const char *usage, *summary; /* not yet translated */
  guint n_operands;
  OzExit (*run)(const OzCliCommand *command, char **arguments); /* these start with its name */
};

extern const OzCliCommand oz_cli_models, oz_cli_import, oz_cli_devices, oz_cli_info, oz_cli_convert,
    oz_cli_segment, oz_cli_prompt, oz_cli_compare, oz_cli_report, oz_cli_evaluate, oz_cli_merge,
    oz_cli_pacs, oz_cli_check, oz_cli_agreement, oz_cli_consensus, oz_cli_export_dataset,
    oz_cli_register;

/* Reads the options and returns the operands, as the bytes that were given. After wrong usage or
 * --help, prints what is due, sets `status` and returns NULL. */
GStrv oz_cli_parse(const OzCliCommand *command, const GOptionEntry *options, char **arguments,
                   OzExit *status);

/* The same for a command whose only option is --json. */
GStrv oz_cli_parse_json_only(const OzCliCommand *command, char **arguments, gboolean *as_json,
                             OzExit *status);

/* Reports wrong usage of a command, or of the program when that is NULL. */
OzExit oz_cli_misuse(const OzCliCommand *command, const char *format, ...) G_GNUC_PRINTF(2, 3);
