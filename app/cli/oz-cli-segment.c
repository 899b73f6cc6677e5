#include <glib/gi18n.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/oz-error.h"
#include "io/oz-io.h"
#include "oz-cli-output.h"
#include "oz-cli-table.h"
#include "segment/oz-segment.h"

#define CLEAR_LINE "\r\033[K"

typedef struct {
  const char *image, *model, *output;
  OzSegmentOptions options;
} Request;

static sigset_t stop_signals(void) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

static gpointer signal_worker(gpointer cancellable) {
  const sigset_t signals = stop_signals();
  int number;
  sigwait(&signals, &number);
  g_cancellable_cancel(cancellable);
  return NULL;
}

/* Call before any other thread starts, so that all inherit the blocked signals. What it returns
 * lasts as long as the process. */
static GCancellable *cancel_on_signals(void) {
  static GCancellable *cancellable;
  const sigset_t signals = stop_signals();
  cancellable = g_cancellable_new();
  pthread_sigmask(SIG_BLOCK, &signals, NULL);
  g_thread_unref(g_thread_new("signals", signal_worker, cancellable));
  return cancellable;
}

static void progress_cb(double fraction, gpointer unused) {
  fputs(CLEAR_LINE, stderr);
  fprintf(stderr, _("Segmenting: %.0f %%"), 100 * fraction);
}

static gboolean check_output(const Request *request, const OzModel *model, GError **error) {
  if (oz_io_same_file(request->output, request->image))
    oz_fail(error, OZ_ERROR_MISMATCH, _("This is the image; give the mask another name"));
  else if (oz_io_same_file(request->output, oz_model_get_card(model)->path))
    oz_fail(error, OZ_ERROR_MISMATCH, _("This is the model; give the mask another name"));
  else
    return oz_io_check_mask_path(request->output, error);
  oz_error_name_file(error, request->output);
  return FALSE;
}

static void print_volumes(const OzMask *mask) {
  const gboolean with_frames = mask->n_frames > 1;
  g_autoptr(OzCliTable) table = oz_cli_table_new(with_frames ? "rrlr" : "rlr");
  if (with_frames)
    oz_cli_table_add(table, "%s", _("Frame"));
  oz_cli_table_add(table, "%s", _("Label"));
  oz_cli_table_add(table, "%s", _("Structure"));
  oz_cli_table_add(table, "%s", _("Volume ml"));
  for (int frame = 0; frame < mask->n_frames; frame++) {
    g_autofree guint64 *counts = oz_mask_count_labels(mask, frame);
    for (guint i = 0; i < mask->structures->len; i++) {
      const OzStructure *structure = mask->structures->pdata[i];
      g_autofree char *name = oz_structure_display_name(structure);
      if (with_frames)
        oz_cli_table_add(table, "%d", frame);
      oz_cli_table_add(table, "%d", structure->number);
      oz_cli_table_add(table, "%s", name);
      if (counts[structure->number] > 0)
        oz_cli_table_add_number(table, counts[structure->number] * oz_grid_voxel_ml(&mask->grid),
                                2);
      else
        oz_cli_table_add(table, "%s", _("not found"));
    }
  }
  oz_cli_table_print(table);
}

static OzMask *label_image(const Request *request, const OzModel *model, OzSegmentReport *report,
                           GCancellable *cancellable, GError **error) {
  g_autoptr(OzImage) image = oz_io_load_image(request->image, cancellable, error);
  if (image == NULL)
    return NULL;
  oz_cli_warn(request->image, image->warnings);
  OzMask *mask = oz_segment(image, model, &request->options, report, cancellable, error);
  if (request->options.progress != NULL)
    fputs(CLEAR_LINE, stderr);
  if (mask == NULL && !g_error_matches(*error, OZ_ERROR, OZ_ERROR_DEVICE))
    oz_error_name_file(error, request->image);
  return mask;
}

static OzExit segment(const Request *request) {
  GCancellable *cancellable = cancel_on_signals();
  g_autoptr(GError) error = NULL;
  g_autoptr(OzModel) model = oz_model_load(request->model, &error);
  if (model == NULL || !check_output(request, model, &error))
    return oz_cli_fail(error);

  OzSegmentReport report;
  g_autoptr(OzMask) mask = label_image(request, model, &report, cancellable, &error);
  if (mask == NULL || !oz_io_save_mask(mask, request->output, cancellable, &error)) {
    oz_cli_fail(error);
    if (g_error_matches(error, OZ_ERROR, OZ_ERROR_AMBIGUOUS))
      oz_cli_tell("%s", _("To take its grid as it stands, and check the sides yourself, add "
                          "--assume-orientation."));
    return OZ_EXIT_FAILURE;
  }
  oz_cli_warn(request->image, mask->warnings);
  print_volumes(mask);
  oz_cli_print_gap();
  oz_cli_print(_("%s took %.1f s on %s"), mask->model, report.seconds, report.device);
  return OZ_EXIT_SUCCESS;
}

static gboolean parse_device(const char *name, OzDeviceChoice *choice) {
  const char *const names[] = {
      [OZ_DEVICE_AUTO] = "auto", [OZ_DEVICE_CPU] = "cpu", [OZ_DEVICE_CUDA] = "cuda"};
  for (*choice = 0; *choice < G_N_ELEMENTS(names); ++*choice)
    if (g_str_equal(name, names[*choice]))
      return TRUE;
  return FALSE;
}

static OzExit run(const OzCommand *command, char **arguments) {
  g_autofree char *model = NULL, *output = NULL, *device = NULL;
  OzSegmentOptions settings = {.progress = isatty(STDERR_FILENO) ? progress_cb : NULL};
  const GOptionEntry options[] = {
      {"model", 'm', 0, G_OPTION_ARG_FILENAME, &model,
       N_("An id from “organza-cli models”, or a model file"), N_("MODEL")},
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_("Where to save the mask"), N_("MASK")},
      {"device", 0, 0, G_OPTION_ARG_STRING, &device, N_("auto (the default), cpu or cuda"),
       N_("DEVICE")},
      {"assume-orientation", 0, 0, G_OPTION_ARG_NONE, &settings.assume_orientation,
       N_("Run even if the image does not say where left and right are"), NULL},
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  g_auto(GStrv) paths = oz_cli_parse(command, options, arguments, &status);
  if (paths == NULL)
    return status;
  if (model == NULL)
    return oz_cli_misuse(command, _("Name a model with -m; “organza-cli models” lists them"));
  if (output == NULL)
    return oz_cli_misuse(command, _("Name the mask to write with -o"));
  if (device != NULL && !parse_device(device, &settings.device))
    return oz_cli_misuse(command, _("--device takes auto, cpu or cuda, not “%s”"), device);
  return segment(&(Request){paths[0], model, output, settings});
}

const OzCommand oz_cli_segment = {"segment", N_("IMAGE -m MODEL -o MASK"),
                                  N_("Label an image with a model, and save the mask"), 1, run};
