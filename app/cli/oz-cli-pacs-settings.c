/* The list of servers, and the cache. */
#include <glib/gi18n.h>
#include <math.h>

#include "app/cli/oz-cli-json.h"
#include "app/cli/oz-cli-output.h"
#include "app/cli/oz-cli-pacs.h"
#include "engine/pacs/oz-pacs-cache.h"

static void print_servers_as_json(const GPtrArray *servers) {
  OzCliJson json = oz_cli_json_start();
  oz_cli_json_open(&json, "servers", '[');
  for (guint i = 0; i < servers->len; i++) {
    const OzPacsServer *server = servers->pdata[i];
    oz_cli_json_open(&json, NULL, '{');
    oz_cli_json_string(&json, "name", server->name);
    oz_cli_json_string(&json, "host", server->host);
    oz_cli_json_number(&json, "port", server->port);
    oz_cli_json_string(&json, "called_ae", server->called);
    oz_cli_json_string(&json, "calling_ae", server->calling);
    oz_cli_json_string(&json, "transport", server->uses_tls ? "tls" : "tcp");
    oz_cli_json_string(&json, "retrieve", oz_pacs_methods[server->method]);
    oz_cli_json_number(&json, "move_port", server->move_port);
    oz_cli_json_close(&json, '}');
  }
  oz_cli_json_close(&json, ']');
  oz_cli_json_close(&json, '}');
}

static OzExit run_servers(const OzCliCommand *command, char **arguments) {
  gboolean as_json = FALSE;
  OzExit status;
  g_auto(GStrv) operands = oz_cli_parse_json_only(command, arguments, &as_json, &status);
  if (operands == NULL)
    return status;
  g_autoptr(GError) error = NULL;
  g_autoptr(OzPacsSettings) settings = oz_pacs_settings_load(&error);
  if (settings == NULL)
    return oz_cli_fail(error);
  if (as_json)
    print_servers_as_json(settings->servers);
  for (guint i = 0; !as_json && i < settings->servers->len; i++) {
    const OzPacsServer *server = settings->servers->pdata[i];
    g_autofree char *description = oz_pacs_server_describe(server);
    oz_cli_print("%s: %s", server->name, description);
  }
  return OZ_EXIT_SUCCESS;
}

/* The settings are read from any folder later. */
static void make_absolute(char **path) {
  g_autofree char *given = *path;
  *path = *given != '\0' ? g_canonicalize_filename(given, NULL) : g_strdup("");
}

static OzExit add_server(const OzCliCommand *command, OzPacsServer *server, const char *method,
                         gboolean replaces) {
  while (method != NULL && g_strcmp0(method, oz_pacs_methods[server->method]) != 0)
    if (oz_pacs_methods[++server->method] == NULL)
      return oz_cli_misuse(command, _("--retrieve takes auto, get or move"));
  if (*server->host == '\0' || *server->called == '\0')
    return oz_cli_misuse(command, _("Give the server’s --host and its --called-ae"));
  make_absolute(&server->trusted);
  make_absolute(&server->certificate);
  make_absolute(&server->key);
  g_autoptr(GError) error = NULL;
  if (!oz_pacs_server_check(server, &error))
    return oz_cli_misuse(command, "%s", error->message);
  g_autoptr(OzPacsSettings) settings = oz_pacs_settings_load(&error);
  return settings != NULL &&
                 oz_pacs_settings_put(settings, server, replaces ? server->name : NULL, &error) &&
                 oz_pacs_settings_save(settings, &error)
             ? OZ_EXIT_SUCCESS
             : oz_cli_fail(error);
}

static OzExit run_add(const OzCliCommand *command, char **arguments) {
  g_autoptr(OzPacsServer) usual = oz_pacs_server_new();
  g_autoptr(OzPacsServer) given = g_new(OzPacsServer, 1);
  *given =
      (OzPacsServer){.port = usual->port, .timeout = usual->timeout, .move_port = usual->move_port};
  g_autofree char *method = NULL;
  gboolean replaces = FALSE;
  const GOptionEntry options[] = {
      {"host", 0, 0, G_OPTION_ARG_STRING, &given->host, N_("Its host name or IPv4 address"),
       N_("NAME")},
      {"port", 0, 0, G_OPTION_ARG_INT, &given->port, N_("Its port; 104 by default"), "N"},
      {"called-ae", 0, 0, G_OPTION_ARG_STRING, &given->called, N_("Its AE title"), N_("NAME")},
      {"calling-ae", 0, 0, G_OPTION_ARG_STRING, &given->calling,
       N_("Our AE title; ORGANZA by default"), N_("NAME")},
      {"tls", 0, 0, G_OPTION_ARG_NONE, &given->uses_tls,
       N_("Encrypt, and verify the server’s certificate"), NULL},
      {"trust", 0, 0, G_OPTION_ARG_FILENAME, &given->trusted,
       N_("The certificates to trust, in place of the system’s"), N_("FILE")},
      {"certificate", 0, 0, G_OPTION_ARG_FILENAME, &given->certificate,
       N_("Our certificate, for a server that asks for one"), N_("FILE")},
      {"key", 0, 0, G_OPTION_ARG_FILENAME, &given->key, N_("Its private key"), N_("FILE")},
      {"retrieve", 0, 0, G_OPTION_ARG_STRING, &method,
       N_("How to retrieve: auto (the default), get or move"), N_("NAME")},
      {"move-port", 0, 0, G_OPTION_ARG_INT, &given->move_port,
       N_("Where the server expects us during a C-MOVE; 11112 by default"), "N"},
      {"move-host", 0, 0, G_OPTION_ARG_STRING, &given->move_host,
       N_("Another host that sends during a C-MOVE"), N_("NAME")},
      {"timeout", 0, 0, G_OPTION_ARG_INT, &given->timeout,
       N_("Seconds to wait for each answer; 30 by default"), "N"},
      {"overwrite", 0, 0, G_OPTION_ARG_NONE, &replaces, N_("Replace a server of this name"), NULL},
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  g_auto(GStrv) operands = oz_cli_parse(command, options, arguments, &status);
  if (operands == NULL)
    return status;
  given->name = g_strdup(operands[0]);
  if (given->calling == NULL)
    given->calling = g_strdup(usual->calling);
  g_autoptr(OzPacsServer) server = oz_pacs_server_copy(given);
  return add_server(command, server, method, replaces);
}

static OzExit run_remove(const OzCliCommand *command, char **arguments) {
  OzExit status;
  g_auto(GStrv) operands =
      oz_cli_parse(command, (GOptionEntry[]){G_OPTION_ENTRY_NULL}, arguments, &status);
  if (operands == NULL)
    return status;
  g_autoptr(GError) error = NULL;
  g_autoptr(OzPacsSettings) settings = oz_pacs_settings_load(&error);
  OzPacsServer *server =
      settings != NULL ? oz_cli_pacs_find_server(settings, operands[0], &error) : NULL;
  if (server == NULL)
    return oz_cli_fail(error);
  g_ptr_array_remove(settings->servers, server);
  return oz_pacs_settings_save(settings, &error) ? OZ_EXIT_SUCCESS : oz_cli_fail(error);
}

static void print_usage(const OzPacsCacheUsage *usage, guint64 limit, gboolean as_json) {
  g_autofree char *folder = oz_pacs_cache_get_folder();
  if (!as_json) {
    g_autofree char *text = oz_pacs_cache_describe(usage, limit);
    oz_cli_print("%s: %s", folder, text);
    return;
  }
  OzCliJson json = oz_cli_json_start();
  oz_cli_json_string(&json, "folder", folder);
  oz_cli_json_number(&json, "studies", usage->n_studies);
  oz_cli_json_number(&json, "needed_studies", usage->n_needed);
  oz_cli_json_number(&json, "bytes", (double)usage->bytes);
  oz_cli_json_number(&json, "limit_bytes", (double)limit);
  oz_cli_json_close(&json, '}');
}

static OzExit run_cache(const OzCliCommand *command, char **arguments) {
  gboolean as_json = FALSE, clears = FALSE;
  double gigabytes = NAN;
  const GOptionEntry options[] = {
      {"clear", 0, 0, G_OPTION_ARG_NONE, &clears, N_("Remove every study that is not needed"),
       NULL},
      {"limit", 0, 0, G_OPTION_ARG_DOUBLE, &gigabytes, N_("Set its limit, in gigabytes"),
       N_("NUMBER")},
      {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_("Print JSON"), NULL},
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  g_auto(GStrv) operands = oz_cli_parse(command, options, arguments, &status);
  if (operands == NULL)
    return status;
  if (gigabytes < 0.001 || gigabytes > 100000)
    return oz_cli_misuse(command, _("--limit takes from 0.001 to 100000 gigabytes"));
  g_autoptr(GError) error = NULL;
  g_autoptr(OzPacsSettings) settings = oz_pacs_settings_load(&error);
  if (settings == NULL)
    return oz_cli_fail(error);
  guint64 trimmed_to = G_MAXUINT64;
  if (!isnan(gigabytes)) {
    trimmed_to = settings->cache_limit = llround(gigabytes * OZ_PACS_GIGABYTE);
    if (!oz_pacs_settings_save(settings, &error))
      return oz_cli_fail(error);
  }
  OzPacsCacheUsage usage;
  if (!oz_pacs_cache_trim(clears ? 0 : trimmed_to, &usage, &error))
    return oz_cli_fail(error);
  print_usage(&usage, settings->cache_limit, as_json);
  return OZ_EXIT_SUCCESS;
}

const OzCliCommand oz_cli_pacs_add = {"pacs add", N_("NAME --host HOST --called-ae TITLE"),
                                      N_("Set up a server"), 1, run_add};
const OzCliCommand oz_cli_pacs_servers = {"pacs servers", "[--json]", N_("List the servers"), 0,
                                          run_servers};
const OzCliCommand oz_cli_pacs_remove = {"pacs remove", N_("NAME"), N_("Forget a server"), 1,
                                         run_remove};
const OzCliCommand oz_cli_pacs_cache = {
    "pacs cache", "[--clear]", N_("Show, limit or clear the retrieved studies"), 0, run_cache};
