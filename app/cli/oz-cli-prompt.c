#include <glib/gi18n.h>

#include "app/cli/oz-cli-input.h"
#include "app/cli/oz-cli-output.h"
#include "app/cli/oz-cli-overwrite.h"
#include "app/cli/oz-cli-segment.h"
#include "app/cli/oz-cli-volumes.h"
#include "engine/base/oz-error.h"
#include "engine/io/oz-export.h"
#include "engine/os/oz-signals.h"
#include "engine/segment/prompt/oz-prompter.h"
#include "engine/volume/oz-resample.h"

typedef struct {
  char *output, *model, *start;
  int label, frame;
  gboolean all_frames, overwrite, as_json;
  OzCliInput input;
} Request;

static void request_clear(Request *request) {
  g_free(request->output);
  g_free(request->model);
  g_free(request->start);
  oz_cli_input_clear(&request->input);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

/* A prompt as it was typed. A box has ranges, and the others have points. */
typedef struct {
  OzPromptKind kind;
  OzBox box;
  GArray *points;
  char *text;
} Typed;

static void typed_clear(gpointer data) {
  Typed *typed = data;
  g_array_unref(typed->points);
  g_free(typed->text);
}

/* Their order matters, and only a callback learns it. GLib gives the callback no data. */
static GArray *typed_prompts;

/* Such as "10,20,30/12,25,30". */
static gboolean parse_points(const char *text, GArray *points) {
  g_auto(GStrv) each = g_strsplit(text, "/", 0);
  for (char **point = each; *point != NULL; point++) {
    g_auto(GStrv) indices = g_strsplit(*point, ",", 0);
    double place[3];
    for (int axis = 0; axis < 3; axis++) {
      guint64 index = 0;
      if (g_strv_length(indices) != 3 ||
          !g_ascii_string_to_unsigned(g_strstrip(indices[axis]), 10, 0, G_MAXINT, &index, NULL))
        return FALSE;
      place[axis] = (double)index;
    }
    g_array_append_val(points, place);
  }
  return points->len > 0;
}

static gboolean prompt_cb(const char *option, const char *text, gpointer unused, GError **error) {
  Typed typed = {.kind = OZ_PROMPT_ENCLOSURE,
                 .points = g_array_new(FALSE, FALSE, sizeof(double[3])),
                 .text = g_strconcat(option, " ", text, NULL)};
  if (g_str_has_suffix(option, "side"))
    typed.kind = g_str_equal(option, "--inside") ? OZ_PROMPT_INSIDE : OZ_PROMPT_OUTSIDE;
  const gboolean is_box = g_str_equal(option, "--box");
  const gboolean valid =
      is_box ? oz_cli_parse_box(text, &typed.box) : parse_points(text, typed.points);
  g_array_append_val(typed_prompts, typed);
  if (!valid)
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                is_box
                    ? _("%s takes ranges on one slice such as 10:40,20:60,7:7 and not “%s”")
                    : _("%s takes a voxel such as 10,20,7, or several joined by /, and not “%s”"),
                option, text);
  return valid;
}

/* To the outer faces of its voxels. FALSE unless it lies on one slice. */
static gboolean add_corners(OzBox box, const OzGrid *grid, GArray *points) {
  oz_cli_complete_box(&box, grid);
  int flat = 2;
  while (flat >= 0 && oz_box_size(&box, flat) != 1)
    flat--;
  for (int corner = 0; flat >= 0 && corner < 4; corner++) {
    const int across = (flat + 1) % 3, down = (flat + 2) % 3;
    double place[3];
    place[flat] = box.first[flat];
    place[across] = corner == 1 || corner == 2 ? box.last[across] + 0.5 : box.first[across] - 0.5;
    place[down] = corner >= 2 ? box.last[down] + 0.5 : box.first[down] - 0.5;
    g_array_append_val(points, place);
  }
  return flat >= 0;
}

static GPtrArray *make_prompts(const OzGrid *grid, GError **error) {
  g_autoptr(GPtrArray) prompts = g_ptr_array_new_with_free_func((GDestroyNotify)oz_prompt_unref);
  for (guint i = 0; i < typed_prompts->len; i++) {
    const Typed *typed = &g_array_index(typed_prompts, Typed, i);
    if (typed->points->len == 0 && !add_corners(typed->box, grid, typed->points)) {
      oz_fail(error, OZ_ERROR_MISMATCH, _("“%s” does not lie on one slice"), typed->text);
      return NULL;
    }
    OzPrompt *prompt = oz_prompt_new(typed->kind, grid, (const double(*)[3])typed->points->data,
                                     typed->points->len);
    if (prompt == NULL) {
      oz_fail(error, OZ_ERROR_MISMATCH,
              _("“%s” takes in none of the image’s %d × %d × %d voxels, which count from 0"),
              typed->text, grid->size[0], grid->size[1], grid->size[2]);
      return NULL;
    }
    g_ptr_array_add(prompts, prompt);
  }
  return g_steal_pointer(&prompts);
}

static GArray *read_start(const Request *request, const OzImage *image, GCancellable *cancellable,
                          GError **error) {
  if (request->start == NULL)
    return oz_row_runs_new();
  g_autoptr(OzMask) read = oz_cli_open_mask(&request->input, OZ_CLI_READS_MASK, request->start,
                                            image, cancellable, error);
  g_autoptr(OzMask) mask = read != NULL ? oz_resample_mask(read, &image->grid, error) : NULL;
  if (mask == NULL)
    return NULL;
  const int frame = mask->n_frames > 1 ? request->frame : 0;
  const OzStructure *only = mask->structures->len == 1 ? mask->structures->pdata[0] : NULL;
  const int label = request->label == 0 && only != NULL ? only->number : request->label;
  if (mask->structures->len > 0 && oz_mask_find_structure(mask, label) == NULL) {
    oz_fail(error, OZ_ERROR_MISMATCH, _("Say with --label which of its structures to start from"));
    oz_error_name_file(error, request->start);
    return NULL;
  }
  const OzBox all = oz_box_of_grid(&image->grid);
  if (frame >= mask->n_frames || mask->labels[frame] == NULL || label == 0)
    return oz_row_runs_new();
  return oz_row_runs_of_label(mask->labels[frame], &image->grid, &all, label);
}

static gboolean write_frame(OzMask *mask, int frame, const GArray *runs, GError **error) {
  guint16 *labels = oz_mask_ensure_frame(mask, frame, error);
  for (guint i = 0; labels != NULL && i < runs->len; i++) {
    const OzRowRun *run = &g_array_index(runs, OzRowRun, i);
    guint16 *row = labels + oz_row_run_start(run, &mask->grid);
    for (int x = 0; x < run->length; x++)
      row[x] = 1;
  }
  return labels != NULL;
}

static OzMask *answer(const Request *request, OzModel *model, OzImage *image,
                      GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) prompts = make_prompts(&image->grid, error);
  g_autoptr(GArray) start = prompts != NULL ? read_start(request, image, cancellable, error) : NULL;
  g_autoptr(OzPrompter) prompter =
      start != NULL ? oz_prompter_new(model, image, request->frame, start, error) : NULL;
  g_autoptr(GArray) runs =
      prompter != NULL ? oz_prompter_run(prompter, prompts, OZ_EDGE_FINE, cancellable, error)
                       : NULL;
  g_autoptr(OzMask) mask = oz_mask_new_for_image(image);
  /* A person chose it, so that no later run may replace it unasked. */
  mask->origin = OZ_ORIGIN_CORRECTED;
  mask->model = g_strdup(oz_model_get_card(model)->id);
  oz_mask_set_structure(mask, oz_structure_new(1));
  if (runs == NULL || !write_frame(mask, request->frame, runs, error))
    return NULL;
  if (request->all_frames) {
    g_autoptr(GPtrArray) frames =
        oz_prompter_carry(prompter, runs, (OzProgress){0}, cancellable, error);
    for (int frame = 0; frame < image->n_frames; frame++)
      if (frames == NULL || !write_frame(mask, frame, frames->pdata[frame], error))
        return NULL;
  }
  return g_steal_pointer(&mask);
}

static void print_result(const Request *request, const OzMask *mask) {
  if (!request->as_json) {
    oz_cli_print_volumes(mask);
    return;
  }
  OzCliJson json = oz_cli_json_start();
  oz_cli_json_string(&json, "model", mask->model);
  oz_cli_print_volumes_json(&json, mask);
  oz_cli_json_close(&json, '}');
}

static OzExit prompt(const Request *request, const char *path) {
  GCancellable *cancellable = oz_signals_cancel_on_stop();
  g_autoptr(GError) error = NULL;
  g_autoptr(OzModel) model = oz_model_load_promptable(request->model, &error);
  if (model == NULL)
    return oz_cli_fail(error);
  const char *inputs[] = {path, oz_model_get_card(model)->path};
  OzExport export = {.path = request->output,
                     .inputs = inputs,
                     .n_inputs = G_N_ELEMENTS(inputs),
                     .is_saving = TRUE,
                     .cancellable = cancellable};
  if (!oz_export_check(&export, &error) ||
      (!request->overwrite && !oz_cli_check_overwrite(request->output, cancellable, &error)))
    return oz_cli_fail(error);
  g_autoptr(OzImage) image = oz_cli_open_image(&request->input, path, cancellable, &error);
  if (image == NULL)
    return oz_cli_fail(error);
  if (request->frame >= image->n_frames) {
    oz_fail(&error, OZ_ERROR_MISMATCH, _("Its last frame is %d, counted from 0"),
            image->n_frames - 1);
    oz_error_name_file(&error, path);
    return oz_cli_fail(error);
  }
  g_autoptr(OzMask) mask = answer(request, model, image, cancellable, &error);
  if (mask == NULL)
    return oz_cli_fail(error);
  export.image = image;
  export.warnings = mask->warnings;
  if (!oz_export_masks(&export, &mask, 1, &error))
    return oz_cli_fail(error);
  oz_cli_warn(path, mask->warnings);
  print_result(request, mask);
  return OZ_EXIT_SUCCESS;
}

static OzExit run(const OzCliCommand *command, char **arguments) {
  g_auto(Request) request = {.input = {.reads = OZ_CLI_READS_IMAGE | OZ_CLI_READS_MASK}};
  g_autoptr(GArray) typed = typed_prompts = g_array_new(FALSE, FALSE, sizeof(Typed));
  g_array_set_clear_func(typed, typed_clear);
  const GOptionEntry options[] = {
      {"inside", 0, 0, G_OPTION_ARG_CALLBACK, (gpointer)prompt_cb,
       N_("A voxel in the structure, counted from 0; several joined by / are a scribble"), "I,J,K"},
      {"outside", 0, 0, G_OPTION_ARG_CALLBACK, (gpointer)prompt_cb,
       N_("Likewise, outside the structure"), "I,J,K"},
      {"box", 0, 0, G_OPTION_ARG_CALLBACK, (gpointer)prompt_cb,
       N_("A box around the structure on one slice"), "I:I,J:J,K:K"},
      {"lasso", 0, 0, G_OPTION_ARG_CALLBACK, (gpointer)prompt_cb,
       N_("The corners of an outline around it on one slice"), "I,J,K/…"},
      {"start", 0, 0, G_OPTION_ARG_FILENAME, &request.start,
       N_("A mask to correct, only where the prompts point"), N_("MASK")},
      {"label", 0, 0, G_OPTION_ARG_INT, &request.label,
       N_("Which structure of that mask, if it has several"), "N"},
      {"in-frame", 0, 0, G_OPTION_ARG_INT, &request.frame,
       N_("The frame that the prompts are in, counted from 0"), "N"},
      {"all-frames", 0, 0, G_OPTION_ARG_NONE, &request.all_frames,
       N_("Carry the result to the other frames"), NULL},
      {"model", 'm', 0, G_OPTION_ARG_FILENAME, &request.model,
       N_("Another promptable model than the bundled one"), N_("FILE")},
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request.output, N_("Where to save the mask"),
       N_("MASK")},
      {"overwrite", 0, 0, G_OPTION_ARG_NONE, &request.overwrite,
       N_("Replace MASK even if it is not a model’s untouched mask"), NULL},
      {"json", 0, 0, G_OPTION_ARG_NONE, &request.as_json, N_("Print JSON"), NULL},
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  g_auto(GStrv) paths =
      oz_cli_parse_with_input(command, options, &request.input, arguments, &status);
  if (paths == NULL)
    return status;
  if (request.output == NULL)
    return oz_cli_misuse(command, _("Name the mask to write with -o"));
  gboolean points_at_something = request.start != NULL;
  for (guint i = 0; i < typed->len; i++)
    points_at_something |= g_array_index(typed, Typed, i).kind != OZ_PROMPT_OUTSIDE;
  if (!points_at_something)
    return oz_cli_misuse(command, _("Point at a structure with --inside, --box or --lasso"));
  if (request.frame < 0 || request.label < 0 || request.label > G_MAXUINT16)
    return oz_cli_misuse(command, _("--in-frame counts from 0, and --label is from 1 to 65535"));
  return prompt(&request, paths[0]);
}

const OzCliCommand oz_cli_prompt = {"prompt", N_("IMAGE --inside I,J,K… -o MASK"),
                                    N_("Segment the structure at some voxels, and save the mask"),
                                    1, run};
