/* The commands below `organza-cli pacs`. docs/reference/pacs.md is their manual. */
#pragma once

#include "app/cli/oz-cli.h"
#include "engine/pacs/oz-pacs.h"

/* Those of oz-cli-pacs-settings.c, which open no connection. */
extern const OzCliCommand oz_cli_pacs_servers, oz_cli_pacs_add, oz_cli_pacs_remove,
    oz_cli_pacs_cache;

/* Those of oz-cli-pacs-network.c. */
extern const OzCliCommand oz_cli_pacs_test, oz_cli_pacs_search, oz_cli_pacs_series,
    oz_cli_pacs_priors, oz_cli_pacs_retrieve, oz_cli_pacs_send;

/* The server of that name or, for NULL, the only one. It belongs to `settings`. */
OzPacsServer *oz_cli_pacs_find_server(const OzPacsSettings *settings, const char *name,
                                      GError **error);
