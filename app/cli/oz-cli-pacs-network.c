/* The commands that reach a server. */
#include <glib/gi18n.h>
#include <stdio.h>

#include "app/cli/oz-cli-json.h"
#include "app/cli/oz-cli-output.h"
#include "app/cli/oz-cli-pacs.h"
#include "app/cli/oz-cli-table.h"
#include "engine/base/oz-error.h"
#include "engine/os/oz-program.h"
#include "engine/os/oz-signals.h"

typedef struct {
  char *server_name;
  gboolean as_json;
  GStrv operands;
  OzPacsSettings *settings;
  const OzPacsServer *server;
  GError *error;
} Session;

static void session_clear(Session *session) {
  g_free(session->server_name);
  g_strfreev(session->operands);
  g_clear_pointer(&session->settings, oz_pacs_settings_free);
  g_clear_error(&session->error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Session, session_clear)

#define SERVER_OPTION(session)                                                                     \
  {                                                                                                \
    "server", 's', 0, G_OPTION_ARG_FILENAME, &(session).server_name,                               \
        N_("The server, if several are set up"), N_("NAME")                                        \
  }
#define JSON_OPTION(session)                                                                       \
  { "json", 0, 0, G_OPTION_ARG_NONE, &(session).as_json, N_("Print JSON"), NULL }

/* Reads the arguments and finds the server. Otherwise it prints what is due, and sets `status`. */
static gboolean start(Session *session, const OzCliCommand *command, const GOptionEntry *options,
                      char **arguments, OzExit *status) {
  if ((session->operands = oz_cli_parse(command, options, arguments, status)) == NULL)
    return FALSE;
  if ((session->settings = oz_pacs_settings_load(&session->error)) != NULL)
    session->server =
        oz_cli_pacs_find_server(session->settings, session->server_name, &session->error);
  if (session->server == NULL)
    *status = oz_cli_fail(session->error);
  return session->server != NULL;
}

static void progress_cb(double fraction, gpointer task) {
  oz_cli_progress(task, fraction);
}

static OzExit run_test(const OzCliCommand *command, char **arguments) {
  g_auto(Session) session = {0};
  const GOptionEntry options[] = {SERVER_OPTION(session), G_OPTION_ENTRY_NULL};
  OzExit status;
  if (!start(&session, command, options, arguments, &status))
    return status;
  if (!oz_pacs_test(session.server, oz_signals_cancel_on_stop(), &session.error))
    return oz_cli_fail(session.error);
  g_autofree char *description = oz_pacs_server_describe(session.server);
  oz_cli_print(_("The server answers: %s"), description);
  return OZ_EXIT_SUCCESS;
}

/* Studies */

static void add_count(OzCliJson *json, int n_files) {
  if (n_files > 0)
    oz_cli_json_number(json, "files", n_files);
  else
    oz_cli_json_string(json, "files", NULL);
}

static void print_studies_as_json(const GPtrArray *studies, const GPtrArray *warnings) {
  OzCliJson json = oz_cli_json_start();
  oz_cli_json_open(&json, "studies", '[');
  for (guint i = 0; i < studies->len; i++) {
    const OzPacsStudy *study = studies->pdata[i];
    oz_cli_json_open(&json, NULL, '{');
    oz_cli_json_string(&json, "uid", study->uid);
    oz_cli_json_string(&json, "patient_name", study->patient_name);
    oz_cli_json_string(&json, "patient_id", study->patient_id);
    oz_cli_json_string(&json, "birth_date", study->birth_date);
    oz_cli_json_string(&json, "date", study->date);
    oz_cli_json_string(&json, "accession", study->accession);
    oz_cli_json_string(&json, "modalities", study->modalities);
    oz_cli_json_string(&json, "description", study->description);
    add_count(&json, study->n_files);
    oz_cli_json_close(&json, '}');
  }
  oz_cli_json_close(&json, ']');
  oz_cli_json_strings(&json, "warnings", warnings);
  oz_cli_json_close(&json, '}');
}

static void add_row(OzCliTable *table, const char *const *cells) {
  for (; *cells != NULL; cells++)
    oz_cli_table_add(table, "%s", *cells);
}

static OzExit print_studies(const Session *session, const GPtrArray *studies, gboolean is_cut) {
  if (studies == NULL)
    return oz_cli_fail(session->error);
  g_autoptr(GPtrArray) warnings = g_ptr_array_new();
  if (is_cut)
    g_ptr_array_add(warnings, _("More studies match than are listed. Narrow the search."));
  oz_cli_warn(NULL, warnings);
  if (session->as_json) {
    print_studies_as_json(studies, warnings);
  } else if (studies->len == 0) {
    oz_cli_tell("%s", _("No study was found."));
  } else {
    g_autoptr(OzCliTable) table = oz_cli_table_new("llllllll");
    add_row(table, (const char *[]){_("Patient"), _("ID"), _("Born"), _("Date"), _("Accession"),
                                    _("Modality"), _("Description"), _("Study UID"), NULL});
    for (guint i = 0; i < studies->len; i++) {
      const OzPacsStudy *study = studies->pdata[i];
      add_row(table, (const char *[]){study->patient_name, study->patient_id, study->birth_date,
                                      study->date, study->accession, study->modalities,
                                      study->description, study->uid, NULL});
    }
    oz_cli_table_print(table);
  }
  return OZ_EXIT_SUCCESS;
}

static OzExit run_search(const OzCliCommand *command, char **arguments) {
  g_auto(Session) session = {0};
  g_autofree char *name = NULL, *id = NULL, *accession = NULL, *date = NULL, *modality = NULL;
  /* As file names, they are taken as the bytes that were typed, whatever the locale. */
  const GOptionEntry options[] = {
      {"name", 0, 0, G_OPTION_ARG_FILENAME, &name, N_("The start of the patient’s name"),
       N_("NAME")},
      {"id", 0, 0, G_OPTION_ARG_FILENAME, &id, N_("The patient’s ID"), N_("VALUE")},
      {"accession", 0, 0, G_OPTION_ARG_FILENAME, &accession, N_("The accession number"),
       N_("VALUE")},
      {"date", 0, 0, G_OPTION_ARG_FILENAME, &date,
       N_("As in 2024-03-31, 2024-03, today, or 2023..2024-06"), N_("VALUE")},
      {"modality", 0, 0, G_OPTION_ARG_FILENAME, &modality, N_("Such as CT"), N_("VALUE")},
      SERVER_OPTION(session),
      JSON_OPTION(session),
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  if (!start(&session, command, options, arguments, &status))
    return status;
  const OzPacsQuery query = {name, id, accession, modality, .date = date};
  gboolean is_cut = FALSE;
  g_autoptr(GPtrArray) studies = oz_pacs_find_studies(session.server, &query, &is_cut,
                                                      oz_signals_cancel_on_stop(), &session.error);
  if (g_error_matches(session.error, OZ_ERROR, OZ_ERROR_UNSUPPORTED))
    return oz_cli_misuse(command, "%s", session.error->message);
  return print_studies(&session, studies, is_cut);
}

/* The one whose UID is the operand. */
static OzPacsStudy *find_study(Session *session, GCancellable *cancellable) {
  const char *uid = session->operands[0];
  gboolean is_cut;
  g_autoptr(GPtrArray) studies = oz_pacs_find_studies(
      session->server, &(OzPacsQuery){.study_uid = uid}, &is_cut, cancellable, &session->error);
  for (guint i = 0; studies != NULL && i < studies->len; i++)
    if (g_str_equal(((const OzPacsStudy *)studies->pdata[i])->uid, uid))
      return g_ptr_array_steal_index(studies, i);
  if (studies != NULL)
    oz_fail(&session->error, OZ_ERROR_MISMATCH, _("The server has no study with the UID “%s”"),
            uid);
  return NULL;
}

static OzExit run_priors(const OzCliCommand *command, char **arguments) {
  g_auto(Session) session = {0};
  const GOptionEntry options[] = {SERVER_OPTION(session), JSON_OPTION(session),
                                  G_OPTION_ENTRY_NULL};
  OzExit status;
  if (!start(&session, command, options, arguments, &status))
    return status;
  GCancellable *cancellable = oz_signals_cancel_on_stop();
  g_autoptr(OzPacsStudy) study = find_study(&session, cancellable);
  gboolean is_cut = FALSE;
  g_autoptr(GPtrArray) studies = study != NULL ? oz_pacs_find_priors(session.server, study, &is_cut,
                                                                     cancellable, &session.error)
                                               : NULL;
  return print_studies(&session, studies, is_cut);
}

/* Series */

static void print_series_as_json(const GPtrArray *list) {
  OzCliJson json = oz_cli_json_start();
  oz_cli_json_open(&json, "series", '[');
  for (guint i = 0; i < list->len; i++) {
    const OzPacsSeries *series = list->pdata[i];
    oz_cli_json_open(&json, NULL, '{');
    oz_cli_json_string(&json, "uid", series->uid);
    oz_cli_json_string(&json, "number", series->number);
    oz_cli_json_string(&json, "modality", series->modality);
    oz_cli_json_string(&json, "description", series->description);
    add_count(&json, series->n_files);
    oz_cli_json_close(&json, '}');
  }
  oz_cli_json_close(&json, ']');
  oz_cli_json_close(&json, '}');
}

static void print_series(const GPtrArray *list) {
  g_autoptr(OzCliTable) table = oz_cli_table_new("rlrll");
  add_row(table, (const char *[]){_("Series"), _("Modality"), _("Files"), _("Description"),
                                  _("Series UID"), NULL});
  for (guint i = 0; i < list->len; i++) {
    const OzPacsSeries *series = list->pdata[i];
    g_autofree char *count = series->n_files > 0 ? g_strdup_printf("%d", series->n_files) : NULL;
    add_row(table, (const char *[]){series->number, series->modality, count != NULL ? count : "",
                                    series->description, series->uid, NULL});
  }
  oz_cli_table_print(table);
}

static OzExit run_series(const OzCliCommand *command, char **arguments) {
  g_auto(Session) session = {0};
  const GOptionEntry options[] = {SERVER_OPTION(session), JSON_OPTION(session),
                                  G_OPTION_ENTRY_NULL};
  OzExit status;
  if (!start(&session, command, options, arguments, &status))
    return status;
  GCancellable *cancellable = oz_signals_cancel_on_stop();
  g_autoptr(OzPacsStudy) study = find_study(&session, cancellable);
  g_autoptr(GPtrArray) series =
      study != NULL ? oz_pacs_find_series(session.server, study, cancellable, &session.error)
                    : NULL;
  if (series == NULL)
    return oz_cli_fail(session.error);
  if (session.as_json)
    print_series_as_json(series);
  else
    print_series(series);
  return OZ_EXIT_SUCCESS;
}

static gboolean keep_series(GPtrArray *list, const char *wanted, GError **error) {
  for (guint i = list->len; i-- > 0;) {
    const OzPacsSeries *series = list->pdata[i];
    if (!g_str_equal(series->uid, wanted) && !g_str_equal(series->number, wanted))
      g_ptr_array_remove_index(list, i);
  }
  if (list->len > 1)
    return oz_fail(error, OZ_ERROR_AMBIGUOUS, _("Several series have the number %s. Give the UID"),
                   wanted);
  return list->len == 1 ||
         oz_fail(error, OZ_ERROR_MISMATCH, _("The study has no series “%s”"), wanted);
}

static OzExit run_retrieve(const OzCliCommand *command, char **arguments) {
  g_auto(Session) session = {0};
  g_autofree char *wanted = NULL;
  const GOptionEntry options[] = {
      {"series", 0, 0, G_OPTION_ARG_STRING, &wanted, N_("Only the series with this number or UID"),
       N_("VALUE")},
      SERVER_OPTION(session),
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  if (!start(&session, command, options, arguments, &status))
    return status;
  GCancellable *cancellable = oz_signals_cancel_on_stop();
  g_autoptr(OzPacsStudy) study = find_study(&session, cancellable);
  g_autoptr(GPtrArray) series =
      study != NULL ? oz_pacs_find_series(session.server, study, cancellable, &session.error)
                    : NULL;
  if (series == NULL || (wanted != NULL && !keep_series(series, wanted, &session.error)))
    return oz_cli_fail(session.error);
  g_autofree char *folder =
      oz_pacs_retrieve(session.server, study, series, session.settings->cache_limit,
                       (OzProgress){progress_cb, _("Retrieving")}, cancellable, &session.error);
  if (folder == NULL)
    return oz_cli_fail(session.error);
  oz_cli_print("%s", folder);
  return OZ_EXIT_SUCCESS;
}

/* Sending */

static void print_outgoing(const OzPacsServer *server, const GPtrArray *list) {
  g_autofree char *description = oz_pacs_server_describe(server);
  oz_cli_print(_("To %s: %s"), server->name, description);
  g_autoptr(OzCliTable) table = oz_cli_table_new("llllllrl");
  add_row(table, (const char *[]){_("Patient"), _("ID"), _("Born"), _("Date"), _("Accession"),
                                  _("Modality"), _("Files"), _("Description"), NULL});
  for (guint i = 0; i < list->len; i++) {
    const OzPacsOutgoing *outgoing = list->pdata[i];
    const OzPacsStudy *study = outgoing->study;
    g_autofree char *count = g_strdup_printf("%u", outgoing->paths->len);
    add_row(table, (const char *[]){study->patient_name, study->patient_id, study->birth_date,
                                    study->date, study->accession, outgoing->modality, count,
                                    outgoing->description, NULL});
  }
  oz_cli_table_print(table);
  fflush(stdout);
}

static gboolean ask_to_send(void) {
  char answer[16];
  if (!oz_program_has_terminal())
    return FALSE;
  oz_cli_tell("%s", _("Send these? Type y to do so."));
  return fgets(answer, sizeof answer, stdin) != NULL && g_ascii_tolower(answer[0]) == 'y';
}

static OzExit run_send(const OzCliCommand *command, char **arguments) {
  g_auto(Session) session = {0};
  gboolean is_agreed = FALSE;
  const GOptionEntry options[] = {
      {"yes", 'y', 0, G_OPTION_ARG_NONE, &is_agreed, N_("Send without asking"), NULL},
      SERVER_OPTION(session),
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  if (!start(&session, command, options, arguments, &status))
    return status;
  g_autoptr(GPtrArray) outgoing =
      oz_pacs_list_outgoing((const char *const *)session.operands, NULL, &session.error);
  if (outgoing == NULL)
    return oz_cli_fail(session.error);
  print_outgoing(session.server, outgoing);
  /* Until it is answered, Ctrl+C must end the program as usual. */
  if (!is_agreed && !ask_to_send()) {
    oz_cli_tell("organza-cli: %s", _("Nothing was sent. To send without being asked, add --yes"));
    return OZ_EXIT_FAILURE;
  }
  if (!oz_pacs_send(session.server, outgoing, (OzProgress){progress_cb, _("Sending")},
                    oz_signals_cancel_on_stop(), &session.error))
    return oz_cli_fail(session.error);
  oz_cli_print("%s", _("The server has stored them."));
  return OZ_EXIT_SUCCESS;
}

const OzCliCommand oz_cli_pacs_test = {"pacs test", N_("[--server NAME]"),
                                       N_("See whether a server answers"), 0, run_test};
const OzCliCommand oz_cli_pacs_search = {"pacs search", N_("[--name NAME] [--id ID]"),
                                         N_("List the studies that match"), 0, run_search};
const OzCliCommand oz_cli_pacs_series = {"pacs series", N_("STUDY_UID"),
                                         N_("List a study’s series"), 1, run_series};
const OzCliCommand oz_cli_pacs_priors = {
    "pacs priors", N_("STUDY_UID"), N_("List the same patient’s other studies"), 1, run_priors};
const OzCliCommand oz_cli_pacs_retrieve = {"pacs retrieve", N_("STUDY_UID [--series N]"),
                                           N_("Fetch a study or a series, and print its folder"), 1,
                                           run_retrieve};
const OzCliCommand oz_cli_pacs_send = {"pacs send", N_("FILE…"),
                                       N_("Show whose DICOM files these are, and store them"),
                                       OZ_CLI_ONE_OR_MORE, run_send};
