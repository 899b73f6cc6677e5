#include <glib/gi18n.h>

#include "app/cli/oz-cli-input.h"
#include "app/cli/oz-cli-json.h"
#include "app/cli/oz-cli-output.h"
#include "engine/base/oz-error.h"
#include "engine/io/oz-export.h"
#include "engine/io/oz-mapped-voxels.h"
#include "engine/os/oz-atomic-file.h"
#include "engine/os/oz-signals.h"
#include "engine/register/oz-register.h"
#include "engine/register/oz-transform-file.h"
#include "engine/register/oz-warp.h"

typedef struct {
  char *transform, *output, *moving_series;
  gboolean is_affine, as_json;
  int fixed_frame, moving_frame;
} Arguments;

static void arguments_clear(Arguments *arguments) {
  g_free(arguments->transform);
  g_free(arguments->output);
  g_free(arguments->moving_series);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, arguments_clear)

static void progress_cb(double fraction, gpointer unused) {
  oz_cli_progress(_("Registering"), fraction);
}

/* ITK knows its text format only by these suffixes. */
static gboolean is_transform_name(const char *path) {
  return g_str_has_suffix(path, ".tfm") || g_str_has_suffix(path, ".txt");
}

static gboolean check_outputs(const Arguments *given, const OzExport *export, GError **error) {
  if (given->transform != NULL && !oz_atomic_file_check(given->transform, error)) {
    oz_error_name_file(error, given->transform);
    return FALSE;
  }
  return given->output == NULL || oz_export_check(export, error);
}

static OzImage *open_scan(const char *path, const char *answers, int frame,
                          GCancellable *cancellable, GError **error) {
  g_autoptr(OzImage) image =
      oz_io_open_image(path, &(OzIoOptions){.answers = answers}, cancellable, error);
  if (image == NULL)
    return NULL;
  if (frame >= image->n_frames)
    oz_fail(error, OZ_ERROR_MISMATCH, _("There is no frame %d; the last is %d"), frame,
            image->n_frames - 1);
  else if (oz_io_check_forms(image, error))
    return g_steal_pointer(&image);
  oz_error_name_file(error, path);
  return NULL;
}

/* Side by side, as unpacking them takes longer than registering them. */
static gboolean open_scans(char **paths, const Arguments *given, const char *answers,
                           OzImage **fixed, OzImage **moving, GCancellable *cancellable,
                           GError **error) {
  g_autofree char *moving_answers = given->moving_series != NULL
                                        ? oz_answers_add(answers, "series", given->moving_series)
                                        : g_strdup(answers);
  g_autoptr(GError) fixed_error = NULL, moving_error = NULL;
  oz_cli_progress(_("Reading"), 0);
  oz_mapped_voxels_allow();
#pragma omp parallel sections
  {
    *fixed = open_scan(paths[0], answers, given->fixed_frame, cancellable, &fixed_error);
#pragma omp section
    *moving = open_scan(paths[1], moving_answers, given->moving_frame, cancellable, &moving_error);
  }
  if (*fixed == NULL || *moving == NULL) {
    g_propagate_error(error, g_error_copy(*fixed == NULL ? fixed_error : moving_error));
    return FALSE;
  }
  oz_cli_warn(paths[0], (*fixed)->warnings);
  oz_cli_warn(paths[1], (*moving)->warnings);
  return TRUE;
}

static void print_result(const OzRegistration *found, const Arguments *given) {
  const char *warning = oz_fit_get_warning(found->fit);
  if (warning != NULL)
    oz_cli_tell(_("Warning: %s"), warning);
  if (!given->as_json) {
    oz_cli_print(_("Moved by %.1f mm and turned by %.1f°."), found->shift, found->rotation);
    oz_cli_print(_("The overlap is %.0f%%, and the edges’ agreement %.2f."), 100 * found->overlap,
                 found->agreement);
    oz_cli_print("%s", warning == NULL ? _("The fit is good.") : _("The fit is poor."));
    return;
  }
  OzCliJson json = oz_cli_json_start();
  oz_cli_json_string(&json, "kind", given->is_affine ? "affine" : "rigid");
  oz_cli_json_string(&json, "fit", warning == NULL ? "good" : "poor");
  oz_cli_json_string(&json, "warning", warning);
  oz_cli_json_number(&json, "shift_mm", found->shift);
  oz_cli_json_number(&json, "rotation_degrees", found->rotation);
  oz_cli_json_number(&json, "overlap", found->overlap);
  oz_cli_json_number(&json, "agreement", found->agreement);
  oz_cli_json_close(&json, '}');
}

static gboolean register_scans(char **paths, const Arguments *given, const OzCliInput *input,
                               GError **error) {
  GCancellable *cancellable = oz_signals_cancel_on_stop();
  const OzExport export = {
      .path = given->output,
      .inputs = (const char *const *)paths,
      .n_inputs = 2,
      .input_message = _("This is part of the input; give the result another name"),
      .origin = paths[1],
      .answers = input->answers[0],
      .cancellable = cancellable,
  };
  g_autoptr(OzImage) fixed = NULL, moving = NULL;
  if (!check_outputs(given, &export, error) ||
      !open_scans(paths, given, input->answers[0], &fixed, &moving, cancellable, error))
    return FALSE;

  const OzRegisterOptions options = {
      .is_affine = given->is_affine,
      .fixed_frame = given->fixed_frame,
      .moving_frame = given->moving_frame,
      .progress = {progress_cb, NULL},
  };
  OzRegistration found;
  if (!oz_register(fixed, moving, &options, &found, cancellable, error))
    return FALSE;
  if (given->output != NULL) {
    g_autoptr(OzImage) warped =
        oz_warp_image(moving, &found.moving_to_fixed, fixed, cancellable, error);
    if (warped == NULL || !oz_export_image(&export, warped, error))
      return FALSE;
  }
  if (given->transform != NULL &&
      !oz_transform_file_write(&found.moving_to_fixed, given->transform, cancellable, error))
    return FALSE;
  print_result(&found, given);
  return TRUE;
}

static OzExit run(const OzCliCommand *command, char **arguments) {
  g_auto(OzCliInput) input = {.reads = OZ_CLI_READS_IMAGE};
  g_auto(Arguments) given = {0};
  const GOptionEntry options[] = {
      {"transform", 0, 0, G_OPTION_ARG_FILENAME, &given.transform,
       N_("Write the transform from fixed to moving, in ITK’s text format"), N_("FILE")},
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &given.output,
       N_("Write the moving scan on the fixed scan’s grid"), N_("FILE")},
      {"affine", 0, 0, G_OPTION_ARG_NONE, &given.is_affine, N_("Also scale and shear"), NULL},
      {"fixed-frame", 0, 0, G_OPTION_ARG_INT, &given.fixed_frame,
       N_("The fixed scan’s frame to go by, from 0"), "N"},
      {"moving-frame", 0, 0, G_OPTION_ARG_INT, &given.moving_frame,
       N_("The moving scan’s frame to go by, from 0"), "N"},
      {"moving-series", 0, 0, G_OPTION_ARG_STRING, &given.moving_series,
       N_("--series for the moving scan alone"), N_("NUMBER")},
      {"json", 0, 0, G_OPTION_ARG_NONE, &given.as_json, N_("Print JSON"), NULL},
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  g_auto(GStrv) paths = oz_cli_parse_with_input(command, options, &input, arguments, &status);
  if (paths == NULL)
    return status;
  if (given.transform == NULL && given.output == NULL)
    return oz_cli_misuse(command, _("--transform or --output is needed"));
  if (given.transform != NULL && !is_transform_name(given.transform))
    return oz_cli_misuse(command, _("The transform’s name must end in .tfm or .txt"));
  if (given.fixed_frame < 0 || given.moving_frame < 0)
    return oz_cli_misuse(command, _("Frames count from 0"));
  g_autoptr(GError) error = NULL;
  return register_scans(paths, &given, &input, &error) ? OZ_EXIT_SUCCESS : oz_cli_fail(error);
}

const OzCliCommand oz_cli_register = {"register", N_("FIXED MOVING --transform FILE"),
                                      N_("Find where one scan lies in another"), 2, run};
