#include <glib/gi18n.h>

#include "app/cli/oz-cli-input.h"
#include "app/cli/oz-cli-output.h"
#include "engine/io/oz-frame-match.h"
#include "engine/io/oz-label-table.h"
#include "engine/volume/oz-resample.h"

typedef struct {
  const char *from, *to;
  OzFormat format;
  const OzCliInput *input;
  int structure; /* the only one to write, or 0 */
  GCancellable *cancellable;
} Conversion;

static gboolean check_target(const Conversion *conversion, const char *path, GError **error) {
  const char *sources[] = {conversion->from, conversion->input->image,
                           conversion->input->tables[0]};
  for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
    if (sources[i] != NULL && oz_io_is_part_of(path, sources[i])) {
      oz_fail(error, OZ_ERROR_MISMATCH,
              _("This is part of the input; give the result another name"));
      oz_error_name_file(error, path);
      return FALSE;
    }
  }
  return oz_io_check_export_path(path, error);
}

static gboolean convert_table(const Conversion *conversion, GError **error) {
  g_autoptr(GPtrArray) table = oz_label_table_load(conversion->from, error);
  if (table == NULL)
    return FALSE;
  if (conversion->format == OZ_FORMAT_LABEL_TABLE)
    return oz_label_table_save(table, conversion->to, error);
  oz_fail(error, OZ_ERROR_UNSUPPORTED,
          _("This is a label table, which has no voxels. To name a mask’s labels, give it with "
            "--labels"));
  oz_error_name_file(error, conversion->from);
  return FALSE;
}

static gboolean convert_image(const Conversion *conversion, GError **error) {
  g_autoptr(OzImage) image =
      oz_cli_open_image(conversion->input, conversion->from, conversion->cancellable, error);
  if (image == NULL)
    return FALSE;
  const char *answers = conversion->input->answers[0];
  OzImage shown = *image; /* only borrows */
  /* The copy gets a header that every program reads alike. */
  if (oz_answers_have(answers, "use-sform") || oz_answers_have(answers, "use-qform"))
    shown.source = image->source.is_chosen ? (OzSourceGeometry){0} : image->source;
  if (conversion->format == OZ_FORMAT_NRRD && !oz_io_check_forms(image, error)) {
    oz_error_name_file(error, conversion->from);
    return FALSE;
  }
  if (oz_answers_have(answers, "frame")) {
    int frame;
    if (!oz_frame_match_choose(image->n_frames, answers, _("The image has no such frame"), &frame,
                               error))
      return FALSE;
    shown.voxels = oz_image_frame(image, frame);
    shown.n_frames = 1;
  }
  return oz_io_save_image(&shown, conversion->to, conversion->cancellable, error);
}

/* Masks */

static gboolean move_to_image(GPtrArray *masks, const OzImage *image, const char *path,
                              GError **error) {
  if (!oz_grid_shares_lattice(&((OzMask *)masks->pdata[0])->grid, &image->grid))
    oz_cli_tell(_("Warning: %s: %s"), path,
                _("It is on another grid, and was resampled to the image’s."));
  for (guint i = 0; i < masks->len; i++) {
    OzMask *moved = oz_resample_mask(masks->pdata[i], &image->grid, error);
    if (moved == NULL)
      return FALSE;
    moved->source = image->source;
    moved->oriented = image->oriented;
    oz_mask_unref(masks->pdata[i]);
    masks->pdata[i] = moved;
  }
  return TRUE;
}

static gboolean select_frame(GPtrArray *masks, const char *answers, GError **error) {
  for (guint i = 0; oz_answers_have(answers, "frame") && i < masks->len; i++)
    if (!oz_frame_match(masks->pdata[i], 1, answers, error))
      return FALSE;
  return TRUE;
}

static void keep_only(OzMask *mask, guint16 label) {
  const size_t count = oz_grid_count(&mask->grid);
  for (int frame = 0; frame < mask->n_frames; frame++) {
    guint16 *labels = mask->labels[frame];
    for (size_t i = 0; labels != NULL && i < count; i++)
      if (labels[i] != 0 && labels[i] != label)
        labels[i] = 0;
  }
  OzStructure *kept = oz_structure_copy(oz_mask_find_structure(mask, label));
  g_ptr_array_set_size(mask->structures, 0);
  oz_mask_set_structure(mask, kept);
}

/* Of the first layer that has it. */
static gboolean select_structure(const Conversion *conversion, GPtrArray *masks, GError **error) {
  const guint16 label = conversion->structure;
  while (masks->len > 0 && oz_mask_find_structure(masks->pdata[0], label) == NULL)
    g_ptr_array_remove_index(masks, 0);
  if (masks->len == 0) {
    oz_fail(error, OZ_ERROR_MISMATCH, _("It has no label %d"), label);
    oz_error_name_file(error, conversion->from);
    return FALSE;
  }
  g_ptr_array_set_size(masks, 1);
  keep_only(masks->pdata[0], label);
  return TRUE;
}

static gboolean export(const Conversion *conversion, const GPtrArray *masks, const OzImage *image,
                       const char *path, GError **error) {
  g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
  const OzIoOptions options = {.answers = conversion->input->answers[0], .warnings = warnings};
  gboolean saved = oz_io_export(masks, image, path, &options, conversion->cancellable, error);
  oz_cli_warn(path, warnings);
  return saved;
}

/* "liver.nii.gz" becomes "liver_layer2.nii.gz". */
static char *name_of_layer(const char *path, guint layer) {
  if (layer == 0)
    return g_strdup(path);
  const char *suffix = strrchr(path, '.');
  if (g_ascii_strcasecmp(suffix, ".gz") == 0)
    suffix -= strlen(".nii");
  return g_strdup_printf("%.*s_layer%u%s", (int)(suffix - path), path, layer + 1, suffix);
}

/* The user named only the first file, so the others are replaced only along with it. */
static gboolean check_layer_targets(const Conversion *conversion, guint n_layers, GError **error) {
  const gboolean replaces = g_file_test(conversion->to, G_FILE_TEST_EXISTS);
  for (guint layer = 1; layer < n_layers; layer++) {
    g_autofree char *path = name_of_layer(conversion->to, layer);
    if (!check_target(conversion, path, error))
      return FALSE;
    if (!replaces && g_file_test(path, G_FILE_TEST_EXISTS)) {
      oz_fail(error, OZ_ERROR_MISMATCH,
              _("Overlapping structures would go to this file, which exists. Give the result "
                "another name, or choose one mask with --layer"));
      oz_error_name_file(error, path);
      return FALSE;
    }
  }
  return TRUE;
}

/* The first comes last, so that its presence shows that all were written. */
static gboolean export_each(const Conversion *conversion, const GPtrArray *masks, GError **error) {
  if (!check_layer_targets(conversion, masks->len, error))
    return FALSE;
  for (guint layer = masks->len; layer-- > 0;) {
    g_autofree char *path = name_of_layer(conversion->to, layer);
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, masks->pdata[layer]);
    if (!export(conversion, one, NULL, path, error))
      return FALSE;
    if (layer > 0)
      oz_cli_tell(_("The overlapping structures of layer %u were written to %s"), layer + 1, path);
  }
  return TRUE;
}

static gboolean convert_masks(const Conversion *conversion, GError **error) {
  const OzCliInput *input = conversion->input;
  g_autoptr(OzImage) image = NULL;
  if (input->image != NULL &&
      (image = oz_cli_open_image(input, input->image, conversion->cancellable, error)) == NULL)
    return FALSE;
  g_autoptr(GPtrArray) masks =
      oz_cli_open_masks(input, conversion->from, image, conversion->cancellable, error);
  if (masks == NULL ||
      (image != NULL ? !move_to_image(masks, image, conversion->from, error)
                     : !select_frame(masks, input->answers[0], error)) ||
      (conversion->structure != 0 && !select_structure(conversion, masks, error)))
    return FALSE;
  return oz_io_format_holds_layers(conversion->format)
             ? export(conversion, masks, image, conversion->to, error)
             : export_each(conversion, masks, error);
}

/* Whether the target's name or an option makes sense only for a mask. */
static gboolean asks_for_mask(const Conversion *conversion) {
  g_autofree char *name = g_ascii_strdown(conversion->to, -1);
  return oz_cli_input_is_for_mask(conversion->input) || conversion->structure != 0 ||
         g_str_has_suffix(name, ".seg.nrrd") || !oz_io_format_holds_voxels(conversion->format);
}

static gboolean convert(const Conversion *conversion, GError **error) {
  if (!check_target(conversion, conversion->to, error))
    return FALSE;
  const OzContent content = oz_io_identify(conversion->from);
  if (content == OZ_CONTENT_LABEL_TABLE)
    return convert_table(conversion, error);
  return content != OZ_CONTENT_VOLUME || asks_for_mask(conversion)
             ? convert_masks(conversion, error)
             : convert_image(conversion, error);
}

static OzExit run(const OzCliCommand *command, char **arguments) {
  g_auto(OzCliInput) input = {.reads = OZ_CLI_READS_MASK};
  int structure = 0;
  const GOptionEntry options[] = {
      {"structure", 0, 0, G_OPTION_ARG_INT, &structure, N_("Write only this label"), "N"},
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  g_auto(GStrv) paths = oz_cli_parse_with_input(command, options, &input, arguments, &status);
  if (paths == NULL)
    return status;
  if (structure < 0 || structure > G_MAXUINT16)
    return oz_cli_misuse(command, _("--structure takes a label from 1 to 65535"));

  const Conversion conversion = {paths[0], paths[1],  oz_io_format_for_name(paths[1]),
                                 &input,   structure, oz_cli_cancel_on_signals()};
  g_autoptr(GError) error = NULL;
  return convert(&conversion, &error) ? OZ_EXIT_SUCCESS : oz_cli_fail(error);
}

const OzCliCommand oz_cli_convert = {
    "convert", N_("IN OUT"), N_("Write an image, a mask or a label table in another format"), 2,
    run};
