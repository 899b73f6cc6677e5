#include "app/cli/oz-cli-segment.h"

#include <glib/gi18n.h>

#include "app/cli/oz-cli-input.h"
#include "app/cli/oz-cli-output.h"
#include "app/cli/oz-cli-overwrite.h"
#include "app/cli/oz-cli-volumes.h"
#include "engine/base/oz-error.h"
#include "engine/dicom/oz-dicom.h"
#include "engine/io/oz-export.h"
#include "engine/os/oz-file-stamp.h"
#include "engine/os/oz-path.h"
#include "engine/os/oz-signals.h"
#include "engine/segment/oz-channel-fit.h"
#include "engine/segment/oz-channel-source.h"
#include "engine/segment/oz-structure-choice.h"

#define TO_THE_END (-1)

typedef struct {
  const char *image, *model, *output;
  const OzCliInput *input;
  OzSegmentOptions options;
  const OzBox *box; /* or NULL */
  gboolean overwrite, as_json;
  char **scans;           /* the image, and the further channels that were named */
  const char *structures; /* or NULL */
} Request;

static void progress_cb(double fraction, gpointer unused) {
  oz_cli_progress(_("Segmenting"), fraction);
}

static gboolean wants_seg(const Request *request) {
  return oz_format_kind_for_output(request->output) == OZ_FORMAT_DICOM;
}

static OzExport describe_output(const Request *request, GCancellable *cancellable) {
  return (OzExport){.path = request->output,
                    .inputs = (const char *const *)request->scans,
                    .n_inputs = g_strv_length(request->scans),
                    .input_message = _("This is the image; give the mask another name"),
                    .is_saving = TRUE,
                    .cancellable = cancellable};
}

static gboolean check_output(const Request *request, const OzModel *model, GError **error) {
  if (oz_path_is_same_file(request->output, oz_model_get_card(model)->path)) {
    oz_fail(error, OZ_ERROR_MISMATCH, _("This is the model; give the mask another name"));
    oz_error_name_file(error, request->output);
    return FALSE;
  }
  const OzExport export = describe_output(request, NULL);
  return oz_export_check(&export, error);
}

static void print_json(const OzMask *mask, const OzImage *image, const OzSegmentReport *report) {
  g_autoptr(GPtrArray) warnings = g_ptr_array_new();
  g_ptr_array_extend(warnings, image->warnings, NULL, NULL);
  g_ptr_array_extend(warnings, mask->warnings, NULL, NULL);
  OzCliJson json = oz_cli_json_start();
  oz_cli_json_string(&json, "model", mask->model);
  oz_cli_json_string(&json, "device", report->device);
  oz_cli_json_number(&json, "seconds", report->seconds);
  oz_cli_print_volumes_json(&json, mask);
  oz_cli_json_caveats(&json, "caveats", mask->caveats.kinds);
  oz_cli_json_strings(&json, "warnings", warnings);
  oz_cli_json_close(&json, '}');
}

static GPtrArray *open_named_channels(const Request *request, OzImage *image, const OzModel *model,
                                      GPtrArray *warnings, GCancellable *cancellable,
                                      GError **error) {
  g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(oz_channel_source_unref);
  g_ptr_array_add(sources, oz_channel_source_new(image, request->image, NULL));
  for (char **path = request->scans + 1; *path != NULL; path++) {
    g_autoptr(OzImage) other = oz_cli_open_image(request->input, *path, cancellable, error);
    if (other == NULL)
      return NULL;
    g_ptr_array_add(sources, oz_channel_source_new(other, *path, NULL));
  }
  return oz_channel_sources_open(sources, model, NULL, warnings, cancellable, error);
}

static OzMask *label_image(const Request *request, const GPtrArray *channels, const OzModel *model,
                           const GArray *labels, OzSegmentReport *report, GCancellable *cancellable,
                           GError **error) {
  const OzImage *image = channels->pdata[0];
  OzBox box = request->box != NULL ? *request->box : (OzBox){0};
  oz_cli_complete_box(&box, &image->grid);
  g_autoptr(OzSegmenter) segmenter = oz_segmenter_get();
  OzSegmentRequest work = {.model = model,
                           .labels = labels,
                           .box = request->box != NULL ? &box : NULL,
                           .options = request->options};
  oz_segment_request_set_channels(&work, channels);
  OzMask *mask = NULL;
  if (!wants_seg(request) || oz_dicom_check_seg_source(image, error))
    mask = oz_segmenter_run(segmenter, &work, report, cancellable, error);
  if (mask == NULL && !g_error_matches(*error, OZ_ERROR, OZ_ERROR_DEVICE))
    oz_error_name_file(error, request->image);
  return mask;
}

static gboolean save(const Request *request, OzMask *mask, const OzImage *image,
                     GCancellable *cancellable, GError **error) {
  OzExport export = describe_output(request, cancellable);
  export.image = image;
  export.warnings = mask->warnings;
  return oz_export_masks(&export, &mask, 1, error);
}

void oz_cli_tell_overriding_option(OzRefusal refusal) {
  if (refusal == OZ_REFUSAL_UNORIENTED)
    oz_cli_tell("%s", _("To take its grid as it stands, and check the sides yourself, add "
                        "--assume-orientation."));
  else if (refusal == OZ_REFUSAL_UNSUITED)
    oz_cli_tell("%s", _("To run the model all the same, add --force."));
}

static OzExit segment(const Request *request) {
  GCancellable *cancellable = oz_signals_cancel_on_stop();
  g_autoptr(GError) error = NULL;
  g_autoptr(OzModel) model = oz_model_load(request->model, &error);
  if (model == NULL || !check_output(request, model, &error))
    return oz_cli_fail(error);
  const int n_scans = (int)g_strv_length(request->scans);
  g_autoptr(GArray) labels = NULL;
  if ((n_scans > 1 && !oz_channel_check_count(model, n_scans, &error)) ||
      (request->structures != NULL &&
       (labels = oz_structure_choice_parse(model, request->structures, &error)) == NULL))
    return oz_cli_fail(error);
  g_autoptr(OzImage) image = oz_cli_open_image(request->input, request->image, cancellable, &error);
  if (image == NULL)
    return oz_cli_fail(error);
  g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) channels =
      n_scans > 1 ? open_named_channels(request, image, model, warnings, cancellable, &error)
                  : oz_channel_sources_open_numbered(image, request->image, model, warnings,
                                                     cancellable, &error);
  if (channels == NULL)
    return oz_cli_fail(error);
  const OzFileStamp checked = oz_file_stamp_take(request->output);
  if (!request->overwrite && !oz_cli_check_overwrite(request->output, cancellable, &error))
    return oz_cli_fail(error);

  OzSegmentReport report;
  g_autoptr(OzMask) mask =
      label_image(request, channels, model, labels, &report, cancellable, &error);
  if (mask != NULL)
    g_ptr_array_extend_and_steal(mask->warnings, g_steal_pointer(&warnings));
  /* Someone may have saved a correction there during the run. */
  if (mask != NULL && !request->overwrite &&
      !oz_file_stamp_equal(checked, oz_file_stamp_take(request->output)) &&
      !oz_cli_check_overwrite(request->output, cancellable, &error))
    return oz_cli_fail(error);
  if (mask == NULL || !save(request, mask, image, cancellable, &error)) {
    oz_cli_fail(error);
    oz_cli_tell_overriding_option(oz_refusal_classify(error, model, image, &request->options));
    return OZ_EXIT_FAILURE;
  }
  oz_cli_warn(request->image, mask->warnings);
  if (request->as_json) {
    print_json(mask, image, &report);
    return OZ_EXIT_SUCCESS;
  }
  oz_cli_print_volumes(mask);
  oz_cli_print_gap();
  oz_cli_print(_("%s took %.1f s on %s"), mask->model, report.seconds, report.device);
  return OZ_EXIT_SUCCESS;
}

OzExit oz_cli_read_segment_options(const OzCliCommand *command, const char *device,
                                   OzSegmentOptions *options) {
  const char *const names[] = {
      [OZ_DEVICE_AUTO] = "auto", [OZ_DEVICE_CPU] = "cpu", [OZ_DEVICE_CUDA] = "cuda"};
  if (options->folds < 0)
    return oz_cli_misuse(command, _("--folds takes a positive number"));
  for (options->device = 0; options->device < G_N_ELEMENTS(names); options->device++)
    if (device == NULL || g_str_equal(device, names[options->device]))
      return OZ_EXIT_SUCCESS;
  return oz_cli_misuse(command, _("--device takes auto, cpu or cuda, not “%s”"), device);
}

static gboolean parse_index(const char *text, int otherwise, int *index) {
  guint64 number = 0;
  if (*text != '\0' && !g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &number, NULL))
    return FALSE;
  *index = *text != '\0' ? (int)number : otherwise;
  return TRUE;
}

void oz_cli_complete_box(OzBox *box, const OzGrid *grid) {
  for (int axis = 0; axis < 3; axis++)
    if (box->last[axis] == TO_THE_END)
      box->last[axis] = grid->size[axis] - 1;
}

gboolean oz_cli_parse_box(const char *text, OzBox *box) {
  g_auto(GStrv) ranges = g_strsplit(text, ",", 0);
  gboolean valid = g_strv_length(ranges) == 3;
  for (int axis = 0; valid && axis < 3; axis++) {
    g_auto(GStrv) ends = g_strsplit(ranges[axis], ":", 0);
    valid = g_strv_length(ends) == 2 && parse_index(g_strstrip(ends[0]), 0, &box->first[axis]) &&
            parse_index(g_strstrip(ends[1]), TO_THE_END, &box->last[axis]) &&
            (box->last[axis] == TO_THE_END || box->first[axis] <= box->last[axis]);
  }
  return valid;
}

static OzExit run(const OzCliCommand *command, char **arguments) {
  g_autofree char *model = NULL, *output = NULL, *device = NULL, *ranges = NULL, *structures = NULL;
  gboolean overwrite = FALSE, as_json = FALSE;
  OzSegmentOptions settings = {.progress = {progress_cb, NULL}};
  g_auto(OzCliInput) input = {.reads = OZ_CLI_READS_IMAGE};
  const GOptionEntry options[] = {
      {"model", 'm', 0, G_OPTION_ARG_FILENAME, &model,
       N_("An id from “organza-cli models”, or a model file"), N_("MODEL")},
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_("Where to save the mask"), N_("MASK")},
      {"overwrite", 0, 0, G_OPTION_ARG_NONE, &overwrite,
       N_("Replace MASK even if it is not a model’s untouched mask"), NULL},
      {"box", 0, 0, G_OPTION_ARG_STRING, &ranges,
       N_("Label only these voxels, counted from 0 and with both ends"), "I:I,J:J,K:K"},
      {"structures", 0, 0, G_OPTION_ARG_FILENAME, &structures,
       N_("Label only these, by name or number, which is faster in TotalSegmentator"), "A,B"},
      {"json", 0, 0, G_OPTION_ARG_NONE, &as_json,
       N_("Print JSON, with each structure’s expected Dice"), NULL},
      OZ_CLI_SEGMENT_OPTIONS(&device, &settings),
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  g_auto(GStrv) paths = oz_cli_parse_with_input(command, options, &input, arguments, &status);
  if (paths == NULL)
    return status;
  if (model == NULL)
    return oz_cli_misuse(command, _("Name a model with -m; “organza-cli models” lists them"));
  if (output == NULL)
    return oz_cli_misuse(command, _("Name the mask to write with -o"));
  if ((status = oz_cli_read_segment_options(command, device, &settings)) != OZ_EXIT_SUCCESS)
    return status;
  settings.assess = as_json;
  OzBox box;
  if (ranges != NULL && !oz_cli_parse_box(ranges, &box))
    return oz_cli_misuse(
        command, _("--box takes three rising ranges such as 0:99,20:,: and not “%s”"), ranges);
  return segment(&(Request){paths[0], model, output, &input, settings, ranges != NULL ? &box : NULL,
                            overwrite, as_json, paths, structures});
}

const OzCliCommand oz_cli_segment = {"segment", N_("IMAGE… -m MODEL -o MASK"),
                                     N_("Label an image with a model, and save the mask"),
                                     OZ_CLI_ONE_OR_MORE, run};
