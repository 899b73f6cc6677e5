#include <glib/gi18n.h>
#include <math.h>

#include "app/cli/oz-cli-compare-pairing.h"
#include "app/cli/oz-cli-input.h"
#include "app/cli/oz-cli-output.h"
#include "app/cli/oz-cli-segment.h"
#include "app/cli/oz-cli-summary.h"
#include "app/cli/oz-cli-table.h"
#include "engine/cohort/oz-cohort-run.h"
#include "engine/cohort/oz-neutral-names.h"
#include "engine/io/oz-label-table.h"
#include "engine/os/oz-path.h"
#include "engine/os/oz-signals.h"
#include "engine/segment/oz-structure-choice.h"

typedef struct {
  OzCohortSettings settings; /* borrows from the other fields, and from the parsed options */
  char *folders[OZ_N_FILE_KINDS];
  char *model, *output, *device, *shard_text, *channel, *structures;
  GArray *labels; /* of those structures, or NULL for all */
  gboolean only_lists, as_json;
  OzSegmentOptions options;
  OzShard shard;
} Request;

static void request_clear(Request *request) {
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++)
    g_free(request->folders[kind]);
  g_free(request->model);
  g_free(request->output);
  g_free(request->device);
  g_free(request->shard_text);
  g_free(request->channel);
  g_free(request->structures);
  g_clear_pointer(&request->labels, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

/* Progress */

typedef struct {
  const Request *request;
  guint n_cases;
  int seconds_left;
  GPtrArray *failed; /* OzResult */
  gboolean has_proposed, has_advised[OZ_N_REFUSALS];
} Telling;

static void progress_cb(double fraction, gpointer data) {
  g_autofree char *left = oz_batch_describe_time_left(((Telling *)data)->seconds_left);
  g_autofree char *task = g_strjoin(", ", _("Evaluating"), left, NULL);
  oz_cli_progress(task, fraction);
}

static char *describe_outcome(const OzBatchReport *report) {
  const OzResult *result = report->result;
  g_autofree char *outcome =
      result->status == OZ_STATUS_SCORED && !isnan(result->figures[OZ_FIGURE_DICE])
          ? g_strdup_printf(_("Dice %.4f"), result->figures[OZ_FIGURE_DICE])
          : g_strdup(oz_status_describe(result->status));
  g_autofree char *left = report->was_current ? g_strdup(_("as before"))
                                              : oz_batch_describe_time_left(report->seconds_left);
  return g_strjoin(", ", outcome, left, NULL);
}

/* Advice that would be the same for many cases comes once. */
static void tell_failure(Telling *telling, const OzBatchReport *report) {
  g_autoptr(GError) error = g_error_copy(report->error);
  g_prefix_error(&error, "%s: ", report->result->id);
  oz_cli_fail(error);
  if (report->proposal != NULL && !telling->has_proposed)
    oz_cli_tell_proposal(report->proposal, &telling->request->settings.compare);
  if (!telling->has_advised[report->refusal])
    oz_cli_tell_overriding_option(report->refusal);
  telling->has_proposed |= report->proposal != NULL;
  telling->has_advised[report->refusal] = TRUE;
  g_ptr_array_add(telling->failed, oz_result_ref(report->result));
}

static void case_done_cb(const OzBatchReport *report, gpointer data) {
  Telling *telling = data;
  g_autofree char *outcome = describe_outcome(report);
  oz_cli_tell("[%u/%u] %s: %s", report->index + 1, telling->n_cases, report->result->id, outcome);
  oz_cli_warn(report->result->id, report->result->warnings);
  oz_cli_warn(report->result->id, report->result->contradictions);
  if (report->changed != NULL)
    oz_cli_tell(_("Warning: %s is not as the model wrote it, so it was kept and not scored. The "
                  "model’s mask goes to “%s”."),
                report->changed, OZ_RESULTS_UNCORRECTED);
  if (report->error != NULL)
    tell_failure(telling, report);
}

/* Running */

static OzExit list_cases(const Request *request, const GPtrArray *cases) {
  const OzFileKind kinds[] = {OZ_FILE_SCAN, OZ_FILE_TRUTH, OZ_FILE_MASK};
  const char *const headings[] = {_("Case"), _("Scan"), _("Truth"), _("Mask")};
  const size_t n_kinds = request->model != NULL ? 2 : 3;
  g_autoptr(OzCliTable) table = oz_cli_table_new(request->model != NULL ? "lll" : "llll");
  OzExit status = OZ_EXIT_SUCCESS;
  for (size_t i = 0; i <= n_kinds; i++)
    oz_cli_table_add(table, "%s", headings[i]);
  for (guint i = 0; i < cases->len; i++) {
    const OzCohortCase *cohort_case = cases->pdata[i];
    oz_cli_table_add(table, "%s", cohort_case->id);
    for (size_t n = 0; n < n_kinds; n++) {
      g_autofree char *names = oz_cohort_case_describe(cohort_case, kinds[n], 0);
      g_autoptr(GError) error = NULL;
      oz_cli_table_add(table, "%s", *names != '\0' ? names : "–");
      if (oz_cohort_case_check(cohort_case, kinds[n], &error))
        continue;
      g_prefix_error(&error, "%s: ", cohort_case->id);
      status = oz_cli_fail(error);
    }
  }
  oz_cli_table_print(table);
  return status;
}

static gboolean check_truths(const Request *request, const OzCohort *cohort, GError **error) {
  const char *folder = request->folders[OZ_FILE_TRUTH];
  for (guint i = 0; folder != NULL && i < cohort->cases->len; i++)
    if (oz_cohort_case_get_path(cohort->cases->pdata[i], OZ_FILE_TRUTH) != NULL)
      return TRUE;
  if (folder == NULL)
    return TRUE;
  oz_fail(error, OZ_ERROR_MISMATCH, _("Nothing in this folder is named like one of the scans"));
  oz_error_name_file(error, folder);
  return FALSE;
}

static gboolean check_tables(const OzCohortSettings *settings, GError **error) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    const char *path = settings->tables[role];
    g_autoptr(GPtrArray) table = path != NULL ? oz_label_table_load(path, error) : NULL;
    if (path != NULL && table == NULL)
      return FALSE;
  }
  return TRUE;
}

static void save_key(const OzCohort *cohort, const char *results) {
  g_autofree char *path = NULL;
  g_autoptr(GError) error = NULL;
  if (!oz_neutral_names_save_key(cohort, results, &path, &error))
    oz_cli_tell(_("Warning: The key to the neutral names was not saved, but --list prints it. %s"),
                error->message);
  else if (path != NULL)
    oz_cli_tell(_("Cases that are named after their patients have neutral names. The key is in %s"),
                path);
}

static OzExit run_shard(const Request *request, const OzWorklist *worklist, const OzCohort *cohort,
                        const OzModel *model, GCancellable *cancellable) {
  g_autoptr(GPtrArray) cases = oz_shard_select(request->shard, cohort);
  g_autoptr(GPtrArray) failed = g_ptr_array_new_with_free_func((GDestroyNotify)oz_result_unref);
  Telling telling = {.request = request, .n_cases = cases->len, .failed = failed};
  OzCohortRun run = {.mode = OZ_COHORT_RUN_SHARD,
                     .shard = request->shard,
                     .worklist = worklist,
                     .cohort = cohort,
                     .model = model,
                     .labels = request->labels,
                     .options = request->options,
                     .seconds_left = &telling.seconds_left,
                     .case_done = case_done_cb,
                     .data = &telling};
  run.options.progress = (OzProgress){progress_cb, &telling};
  g_auto(OzCohortRunOutcome) outcome = {0};
  g_autoptr(GError) error = NULL;
  g_autoptr(OzWorklist) stored = oz_shard_claim_folder(worklist, &worklist->settings, &error);
  if (stored != NULL)
    save_key(cohort, worklist->folder);
  if (stored == NULL || !oz_cohort_run(&run, &outcome, cancellable, &error)) {
    oz_cli_fail(error);
    if (g_cancellable_is_cancelled(cancellable))
      oz_cli_tell("%s", _("The same command goes on from here."));
    return OZ_EXIT_FAILURE;
  }
  oz_cli_print_merged_results(&outcome.merged, request->as_json);
  const gboolean is_whole = request->shard.count == 1 && failed->len == 0;
  return oz_cli_tell_failures(is_whole ? outcome.merged.results : failed);
}

static OzExit evaluate(Request *request) {
  GCancellable *cancellable = oz_signals_cancel_on_stop();
  g_autoptr(GError) error = NULL;
  g_autoptr(OzModel) model = NULL;
  if (request->model != NULL) {
    model = oz_model_load(request->model, &error);
    if (model == NULL ||
        (request->structures != NULL &&
         (request->labels = oz_structure_choice_parse(model, request->structures, &error)) == NULL))
      return oz_cli_fail(error);
    request->settings.model =
        oz_cohort_run_identify_model(model, request->labels, &request->options, &error);
    if (request->settings.model == 0)
      return oz_cli_fail(error);
    request->settings.model_id = oz_model_get_card(model)->id;
    if (oz_model_count_channels(model) > 1 && request->channel != NULL) {
      oz_fail(&error, OZ_ERROR_MISMATCH,
              _("The model takes all of a case’s channels; leave out --channel"));
      return oz_cli_fail(error);
    }
    oz_cohort_settings_set_channels(&request->settings, oz_model_count_channels(model));
    request->channel = request->settings.source.channel;
  }
  g_autoptr(OzWorklist) worklist =
      check_tables(&request->settings, &error)
          ? oz_worklist_prepare(request->output, &request->settings, &error)
          : NULL;
  if (worklist == NULL)
    return oz_cli_fail(error);

  g_autoptr(OzCohort) cohort = oz_worklist_find_cohort(worklist, cancellable, &error);
  if (cohort == NULL)
    return oz_cli_fail(error);
  worklist->settings.patients = g_ptr_array_ref(cohort->patients);
  if (!request->only_lists)
    oz_patients_hide_in_messages(cohort->patients, cohort->strays);
  oz_cli_warn(NULL, cohort->strays);
  if (request->only_lists) {
    g_autoptr(GPtrArray) cases = oz_shard_select(request->shard, cohort);
    return list_cases(request, cases);
  }
  return check_truths(request, cohort, &error)
             ? run_shard(request, worklist, cohort, model, cancellable)
             : oz_cli_fail(error);
}

/* Arguments */

static gboolean parse_shard(const char *text, OzShard *shard) {
  g_auto(GStrv) parts = g_strsplit(text, "/", -1);
  guint64 number, count;
  if (g_strv_length(parts) != 2 ||
      !g_ascii_string_to_unsigned(parts[1], 10, 1, OZ_MOST_SHARDS, &count, NULL) ||
      !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &number, NULL))
    return FALSE;
  *shard = (OzShard){number, count};
  return TRUE;
}

static OzExit check_folders(const OzCliCommand *command, Request *request) {
  char *const *folders = request->folders;
  if (request->model != NULL && folders[OZ_FILE_MASK] != NULL)
    return oz_cli_misuse(command, _("Choose -m or --masks, not both"));
  if (request->model == NULL && folders[OZ_FILE_MASK] == NULL && !request->only_lists)
    return oz_cli_misuse(command, _("Name a model with -m, or the masks to score with --masks"));
  if (folders[OZ_FILE_SCAN] == NULL && (request->model != NULL || folders[OZ_FILE_TRUTH] == NULL))
    return oz_cli_misuse(command, _("Name the folder of scans with --images"));
  if (request->output == NULL && !request->only_lists)
    return oz_cli_misuse(command, _("Name the folder for the results with -o"));
  for (OzFileKind kind = OZ_FILE_TRUTH; request->output != NULL && kind < OZ_N_FILE_KINDS; kind++)
    if (folders[kind] != NULL && oz_path_is_same_file(folders[kind], request->output))
      return oz_cli_misuse(command,
                           _("The results need a folder of their own, apart from the scans "
                             "and truths"));
  return OZ_EXIT_SUCCESS;
}

static OzExit complete(const OzCliCommand *command, Request *request, const OzCliInput *input,
                       const OzCliPairing *pairing) {
  OzCohortSettings *settings = &request->settings;
  guint64 channel = 0;
  if (request->shard_text != NULL && !parse_shard(request->shard_text, &request->shard))
    return oz_cli_misuse(command, _("--shard takes I/N with I from 1 to N, such as 2/8, not “%s”"),
                         request->shard_text);
  if (request->channel != NULL) {
    if (!g_ascii_string_to_unsigned(request->channel, 10, 0, 9999, &channel, NULL))
      return oz_cli_misuse(command, _("--%s takes a number such as %s, not “%s”"), "channel", "0",
                           request->channel);
    g_free(request->channel);
    request->channel = g_strdup_printf("%04u", (guint)channel);
  }
  if (request->model != NULL && input->tables[OZ_ROLE_MASK] != NULL)
    return oz_cli_misuse(command, _("--labels is for --masks; a model names its own structures"));
  if (request->model == NULL && request->structures != NULL)
    return oz_cli_misuse(command,
                         _("--structures chooses among those of a model; name it with -m"));
  memcpy(settings->source.folders, request->folders, sizeof request->folders);
  memcpy(settings->answers, input->answers, sizeof input->answers);
  memcpy(settings->tables, input->tables, sizeof input->tables);
  settings->source.channel = request->channel;
  settings->compare = pairing->options;
  /* A structure that was not asked for is no miss. */
  if (request->structures != NULL)
    settings->compare.leave_out |= OZ_LEAVE_OUT_UNKNOWN;
  const OzExit status = oz_cli_read_segment_options(command, request->device, &request->options);
  return status != OZ_EXIT_SUCCESS ? status : check_folders(command, request);
}

static OzExit run(const OzCliCommand *command, char **arguments) {
  g_auto(Request) request = {.shard = {1, 1}};
  const GOptionEntry options[] = {
      {"images", 0, 0, G_OPTION_ARG_FILENAME, &request.folders[OZ_FILE_SCAN],
       N_("The folder of scans"), N_("DIR")},
      {"truth", 0, 0, G_OPTION_ARG_FILENAME, &request.folders[OZ_FILE_TRUTH],
       N_("The folder of truths, unless they are among the scans"), N_("DIR")},
      {"model", 'm', 0, G_OPTION_ARG_FILENAME, &request.model,
       N_("An id from “organza-cli models”, or a model file"), N_("MODEL")},
      {"masks", 0, 0, G_OPTION_ARG_FILENAME, &request.folders[OZ_FILE_MASK],
       N_("Score the masks in this folder, and run no model"), N_("DIR")},
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request.output,
       N_("The folder for the masks and tables"), N_("DIR")},
      {"shard", 0, 0, G_OPTION_ARG_STRING, &request.shard_text,
       N_("Do only the I-th of N parts of the cohort, from 1"), "I/N"},
      {"list", 0, 0, G_OPTION_ARG_NONE, &request.only_lists,
       N_("Only show how the files are paired"), NULL},
      {"json", 0, 0, G_OPTION_ARG_NONE, &request.as_json, N_("Print JSON"), NULL},
      {"channel", 0, 0, G_OPTION_ARG_STRING, &request.channel,
       N_("Which of an nnU-Net case’s channels, from 0"), "N"},
      {"structures", 0, 0, G_OPTION_ARG_FILENAME, &request.structures,
       N_("Label only these, by name or number, which is faster in TotalSegmentator"), "A,B"},
      {"count-corrected", 0, 0, G_OPTION_ARG_NONE, &request.settings.counts_corrected,
       N_("With --masks, also count those that were corrected"), NULL},
      OZ_CLI_SEGMENT_OPTIONS(&request.device, &request.options),
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  g_auto(OzCliInput) input = {.reads = OZ_CLI_READS_IMAGE | OZ_CLI_READS_MASK | OZ_CLI_READS_TRUTH};
  g_auto(OzCliPairing) pairing = {0};
  g_auto(GStrv) none = oz_cli_parse_with_input(command, oz_cli_pairing_options(&pairing, options),
                                               &input, arguments, &status);
  if (none == NULL || (status = oz_cli_pairing_read(&pairing, command)) != OZ_EXIT_SUCCESS ||
      (status = complete(command, &request, &input, &pairing)) != OZ_EXIT_SUCCESS)
    return status;
  return evaluate(&request);
}

const OzCliCommand oz_cli_evaluate = {"evaluate", N_("--images DIR [--truth DIR] -m MODEL -o DIR"),
                                      N_("Segment and score a folder of cases"), 0, run};
