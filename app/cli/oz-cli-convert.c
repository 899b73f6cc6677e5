#include <glib/gi18n.h>

#include "app/cli/oz-cli-input.h"
#include "app/cli/oz-cli-output.h"
#include "engine/io/oz-export.h"
#include "engine/io/oz-label-table.h"
#include "engine/os/oz-signals.h"

static gboolean convert_table(const OzExport *export, GError **error) {
  g_autoptr(GPtrArray) table = oz_label_table_load(export->origin, error);
  return table != NULL && oz_export_label_table(export, table, error);
}

static gboolean convert_image(const OzExport *export, const OzCliInput *input, GError **error) {
  g_autoptr(OzImage) image = oz_cli_open_image(input, export->origin, export->cancellable, error);
  return image != NULL && oz_export_image(export, image, error);
}

static gboolean convert_masks(OzExport export, const OzCliInput *input, GError **error) {
  g_autoptr(OzImage) image = NULL;
  if (input->image != NULL &&
      (image = oz_cli_open_image(input, input->image, export.cancellable, error)) == NULL)
    return FALSE;
  g_autoptr(GPtrArray) masks =
      oz_cli_open_masks(input, export.origin, image, export.cancellable, error);
  if (masks == NULL)
    return FALSE;
  g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
  export.image = image;
  export.warnings = warnings;
  export.notes = notes;
  if (oz_export_resamples(&export, masks->pdata[0]))
    oz_cli_tell(_("Warning: %s: %s"), export.origin,
                _("It is on another grid, and was resampled to the image’s."));
  const gboolean succeeded = oz_export_masks(&export, (OzMask **)masks->pdata, masks->len, error);
  oz_cli_warn(export.path, warnings);
  for (guint i = 0; i < notes->len; i++)
    oz_cli_tell("%s", (char *)notes->pdata[i]);
  return succeeded;
}

static gboolean convert(const OzExport *export, const OzCliInput *input, GError **error) {
  if (!oz_export_check(export, error))
    return FALSE;
  const OzContent content = oz_io_identify(export->origin);
  if (content == OZ_CONTENT_LABEL_TABLE)
    return convert_table(export, error);
  /* A file that does not say what it is is a mask where the arguments suit only that. */
  if (content != OZ_CONTENT_VOLUME || oz_cli_input_is_for_mask(input) || export->label != 0 ||
      export->format != NULL || oz_format_is_only_for_masks(export->path))
    return convert_masks(*export, input, error);
  return convert_image(export, input, error);
}

static OzExit run(const OzCliCommand *command, char **arguments) {
  g_auto(OzCliInput) input = {.reads = OZ_CLI_READS_MASK};
  int structure = 0;
  g_autofree char *format = NULL;
  const GOptionEntry options[] = {
      {"structure", 0, 0, G_OPTION_ARG_INT, &structure, N_("Write only this label"), "N"},
      {"format", 0, 0, G_OPTION_ARG_STRING, &format,
       N_("Which DICOM object to write: seg (the default) or rtstruct"), N_("NAME")},
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  g_auto(GStrv) paths = oz_cli_parse_with_input(command, options, &input, arguments, &status);
  if (paths == NULL)
    return status;
  if (structure < 0 || structure > G_MAXUINT16)
    return oz_cli_misuse(command, _("--structure takes a label from 1 to 65535"));
  const gboolean is_rtstruct = g_strcmp0(format, "rtstruct") == 0;
  if (format != NULL && !is_rtstruct && !g_str_equal(format, "seg"))
    return oz_cli_misuse(command, _("--format takes seg or rtstruct"));
  const OzFormat *seg = format != NULL ? oz_format_for_name(".dcm", OZ_SUFFIX_WRITTEN) : NULL;

  const char *const inputs[] = {paths[0], input.image, input.tables[0]};
  const OzExport export = {
      .path = paths[1],
      .format = is_rtstruct ? &oz_export_rtstruct : seg,
      .inputs = inputs,
      .n_inputs = G_N_ELEMENTS(inputs),
      .input_message = _("This is part of the input; give the result another name"),
      .origin = paths[0],
      .label = structure,
      .answers = input.answers[0],
      .cancellable = oz_signals_cancel_on_stop(),
  };
  g_autoptr(GError) error = NULL;
  return convert(&export, &input, &error) ? OZ_EXIT_SUCCESS : oz_cli_fail(error);
}

const OzCliCommand oz_cli_convert = {
    "convert", N_("IN OUT"), N_("Write an image, a mask or a label table in another format"), 2,
    run};
