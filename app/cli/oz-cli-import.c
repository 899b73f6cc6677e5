#include <glib/gi18n.h>

#include "app/cli/oz-cli-json.h"
#include "app/cli/oz-cli-output.h"
#include "engine/base/oz-error.h"
#include "engine/os/oz-signals.h"
#include "engine/segment/oz-model-install.h"
#include "engine/segment/oz-training-scans.h"

typedef struct {
  char *only, *id, *output, *orientation, *folds, *checkpoint, *modality, *title, *terms, *step;
  GStrv training_scans;
  gboolean overwrite, as_json;
  OzImportOptions options;
} Request;

static void request_clear(Request *request) {
  char *texts[] = {request->only,  request->id,         request->output,   request->orientation,
                   request->folds, request->checkpoint, request->modality, request->title,
                   request->terms, request->step};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
    g_free(texts[i]);
  g_strfreev(request->training_scans);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static void progress_cb(double fraction, gpointer unused) {
  oz_cli_progress(_("Importing"), fraction);
}

/* Choosing */

static void tell_choices(const OzImport *import) {
  oz_cli_tell("%s", _("Choose with one of these:"));
  for (guint i = 0; i < import->models->len; i++)
    oz_cli_tell("  --only %s", ((OzImportable *)import->models->pdata[i])->id);
}

/* The models to import, or NULL after a message. */
static GPtrArray *choose(const Request *request, const OzImport *import) {
  g_autoptr(GPtrArray) chosen = g_ptr_array_new();
  for (guint i = 0; i < import->models->len; i++) {
    OzImportable *model = import->models->pdata[i];
    if (request->only == NULL || g_str_equal(request->only, model->id) ||
        g_str_equal(request->only, model->dataset))
      g_ptr_array_add(chosen, model);
  }
  g_autoptr(GPtrArray) datasets = oz_import_list_datasets(import);
  g_autoptr(GError) error = NULL;
  if (chosen->len == 0)
    oz_fail(&error, OZ_ERROR_MISMATCH, _("It holds no model “%s”"), request->only);
  else if (request->only == NULL && datasets->len > 1)
    oz_fail(&error, OZ_ERROR_AMBIGUOUS, _("It holds the models of several data sets"));
  else if (chosen->len > 1 && (request->output != NULL || request->id != NULL))
    oz_fail(&error, OZ_ERROR_AMBIGUOUS,
            _("It holds several models, and a name can go to only one"));
  else
    return g_steal_pointer(&chosen);
  oz_error_name_file(&error, import->path);
  oz_cli_fail(error);
  tell_choices(import);
  return NULL;
}

/* An option that would be ignored is refused, since the user expects another result from it. */
static const char *find_futile_option(const Request *request, const OzImportable *model) {
  const OzImportOptions *options = &request->options;
  if (!model->needs_orientation && request->orientation != NULL &&
      !g_str_equal(request->orientation, "RAS"))
    return "--orientation";
  if (model->task == NULL)
    return NULL;
  return options->folds != NULL        ? "--folds"
         : options->checkpoint != NULL ? "--checkpoint"
         : options->modality != NULL   ? "--modality"
         : options->step > 0           ? "--step"
         : options->acquired_planes    ? "--acquired-planes"
                                       : NULL;
}

/* Importing */

static OzModel *import_model(const Request *request, OzImport *import, const OzImportable *model,
                             GCancellable *cancellable, GError **error) {
  const OzAddOptions place = {.id = request->id != NULL ? request->id : model->id,
                              .replace = request->overwrite,
                              .path = request->output};
  const char *futile = find_futile_option(request, model);
  if (futile == NULL)
    return oz_model_install_imported(import, model, &request->options, &place, cancellable, error);
  oz_fail(error, OZ_ERROR_MISMATCH, _("“%s” decides this itself; leave out %s"), model->id, futile);
  return NULL;
}

static void tell_failure(const GError *error) {
  oz_cli_fail(error);
  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_EXISTS))
    oz_cli_tell("%s", _("Another model has this name. Add --overwrite to replace one of your own, "
                        "or --id for another name."));
  if (!g_error_matches(error, OZ_ERROR, OZ_ERROR_AMBIGUOUS))
    return;
  oz_cli_tell("%s", _("Add one of these. A wrong answer swaps left and right."));
  oz_cli_tell("  --training-images PATH  %s",
              _("Read it from a training scan, or a folder of them"));
  oz_cli_tell("  --orientation LPS       %s",
              _("To the left, the back and the head, as DICOM and ITK store scans"));
  oz_cli_tell("  --orientation LAS       %s",
              _("To the left, the front and the head, as dcm2niix stores them"));
  oz_cli_tell("  --orientation RAS       %s",
              _("To the right, the front and the head, as nibabel’s canonical order"));
}

static void print_json(const GPtrArray *models, const GPtrArray *warnings) {
  OzCliJson json = oz_cli_json_start();
  oz_cli_json_open(&json, "models", '[');
  for (guint i = 0; i < models->len; i++) {
    const OzModelCard *card = oz_model_get_card(models->pdata[i]);
    oz_cli_json_open(&json, NULL, '{');
    oz_cli_json_string(&json, "id", card->id);
    oz_cli_json_string(&json, "title", card->title);
    oz_cli_json_string(&json, "path", card->path);
    oz_cli_json_string(&json, "terms", card->terms);
    oz_cli_json_close(&json, '}');
  }
  oz_cli_json_close(&json, ']');
  oz_cli_json_strings(&json, "warnings", warnings);
  oz_cli_json_close(&json, '}');
}

static void print_card(const OzModel *model) {
  const OzModelCard *card = oz_model_get_card(model);
  oz_cli_print("%s: %s", card->id, card->title);
  const char *const lines[] = {card->summary, card->training, card->differences, card->limits};
  for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
    oz_cli_print("  %s", lines[i]);
  oz_cli_print("  %s: %s", _("Terms"), card->terms);
  oz_cli_print("  %s: %s", _("File"), card->path);
}

static OzExit import_all(Request *request, const char *path) {
  GCancellable *cancellable = oz_signals_cancel_on_stop();
  g_autoptr(GError) error = NULL;
  g_autoptr(OzImport) import = oz_import_open(path, &error);
  if (import == NULL)
    return oz_cli_fail(error);
  g_autoptr(GPtrArray) chosen = choose(request, import);
  if (chosen == NULL)
    return OZ_EXIT_FAILURE;
  g_autofree char *found = NULL;
  if (request->training_scans != NULL) {
    found = oz_training_scans_find_orientation((const char *const *)request->training_scans,
                                               cancellable, &error);
    if (found == NULL)
      return oz_cli_fail(error);
    request->options.orientation = found;
  }

  g_autoptr(GPtrArray) models = g_ptr_array_new_with_free_func((GDestroyNotify)oz_model_unref);
  for (guint i = 0; i < chosen->len && !g_cancellable_is_cancelled(cancellable); i++) {
    g_autoptr(GError) failure = NULL;
    OzModel *model = import_model(request, import, chosen->pdata[i], cancellable, &failure);
    if (model == NULL) {
      tell_failure(failure);
      if (g_error_matches(failure, OZ_ERROR, OZ_ERROR_AMBIGUOUS))
        break;
      continue;
    }
    g_ptr_array_add(models, model);
    if (!request->as_json)
      print_card(model);
  }
  oz_cli_warn(NULL, import->warnings);
  if (request->as_json && models->len > 0)
    print_json(models, import->warnings);
  return models->len == chosen->len ? OZ_EXIT_SUCCESS : OZ_EXIT_FAILURE;
}

static char *to_capitals(char *text) {
  for (char *c = text; c != NULL && *c != '\0'; c++)
    *c = g_ascii_toupper(*c);
  return text;
}

/* A sentence on what is wrong, or NULL. */
static const char *read_options(Request *request) {
  OzImportOptions *options = &request->options;
  options->orientation = to_capitals(request->orientation);
  options->modality = to_capitals(request->modality);
  options->folds = request->folds;
  options->checkpoint = request->checkpoint;
  options->title = request->title;
  options->terms = request->terms;
  char *end = NULL;
  options->step = request->step != NULL ? g_ascii_strtod(request->step, &end) : 0;
  if (end != NULL && !(*end == '\0' && options->step >= 0.1 && options->step <= 1))
    return _("--step takes 0.1 to 1");
  if (options->orientation != NULL && !oz_import_check_orientation(options->orientation))
    return _("--orientation takes one letter each of L or R, P or A, and S or I");
  if (options->orientation != NULL && request->training_scans != NULL)
    return _("Give either --orientation or --training-images");
  if (options->modality != NULL &&
      !g_strv_contains((const char *[]){"CT", "MR", "PT", "ANY", NULL}, options->modality))
    return _("--modality takes CT, MR, PT or any");
  if (request->output != NULL &&
      (request->id != NULL || !g_str_has_suffix(request->output, OZ_MODEL_SUFFIX)))
    return _("-o takes a name that ends in .safetensors, and no --id");
  if (request->id != NULL && (*request->id == '\0' || strchr(request->id, '/') != NULL))
    return _("--id takes a name without a slash");
  return NULL;
}

static OzExit run(const OzCliCommand *command, char **arguments) {
  g_auto(Request) request = {.options.progress = {progress_cb, NULL}};
  const GOptionEntry options[] = {
      {"only", 0, 0, G_OPTION_ARG_FILENAME, &request.only,
       N_("Import only this model, or those of this data set"), N_("NAME")},
      {"id", 0, 0, G_OPTION_ARG_FILENAME, &request.id, N_("Give the model another name"),
       N_("NAME")},
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request.output,
       N_("Write this file, and add nothing to your models"), N_("FILE")},
      {"overwrite", 0, 0, G_OPTION_ARG_NONE, &request.overwrite,
       N_("Replace another model of that name"), NULL},
      {"training-images", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.training_scans,
       N_("A training scan, or a folder of them, that shows how they were stored"), N_("PATH")},
      {"orientation", 0, 0, G_OPTION_ARG_FILENAME, &request.orientation,
       N_("Or say so: towards where their three axes run, such as LPS"), N_("VALUE")},
      {"acquired-planes", 0, 0, G_OPTION_ARG_NONE, &request.options.acquired_planes,
       N_("Take a scan’s thick slices as axial, as for short-axis cine MR"), NULL},
      {"folds", 0, 0, G_OPTION_ARG_FILENAME, &request.folds,
       N_("Such as 0,1 or all; by default every numbered one"), "N,N"},
      {"checkpoint", 0, 0, G_OPTION_ARG_FILENAME, &request.checkpoint,
       N_("Its name in each fold; by default checkpoint_final.pth"), N_("NAME")},
      {"no-mirroring", 0, 0, G_OPTION_ARG_NONE, &request.options.no_mirroring,
       N_("Never average over mirror images"), NULL},
      {"step", 0, 0, G_OPTION_ARG_FILENAME, &request.step,
       N_("Between patches, as a share of one; 0.5 by default"), N_("NUMBER")},
      {"half", 0, 0, G_OPTION_ARG_NONE, &request.options.in_half_precision,
       N_("Store the weights in half precision"), NULL},
      {"modality", 0, 0, G_OPTION_ARG_FILENAME, &request.modality,
       N_("CT, MR, PT or any; by default from the channel’s name"), N_("NAME")},
      {"title", 0, 0, G_OPTION_ARG_FILENAME, &request.title, N_("For the model’s card"),
       N_("VALUE")},
      {"terms", 0, 0, G_OPTION_ARG_FILENAME, &request.terms, N_("For the model’s card"),
       N_("VALUE")},
      {"json", 0, 0, G_OPTION_ARG_NONE, &request.as_json, N_("Print JSON"), NULL},
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  g_auto(GStrv) paths = oz_cli_parse(command, options, arguments, &status);
  if (paths == NULL)
    return status;
  const char *mistake = read_options(&request);
  return mistake != NULL ? oz_cli_misuse(command, "%s", mistake) : import_all(&request, paths[0]);
}

const OzCliCommand oz_cli_import = {
    "import", N_("PATH"), N_("Add the models of nnU-Net, TotalSegmentator or nnInteractive"), 1,
    run};
