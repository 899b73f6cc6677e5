#include <glib/gi18n.h>

#include "io/oz-io.h"
#include "oz-cli-json.h"
#include "oz-cli-output.h"
#include "oz-cli-table.h"

static const char *const type_names[] = {
    [OZ_UINT8] = "uint8",     [OZ_INT8] = "int8",     [OZ_UINT16] = "uint16",
    [OZ_INT16] = "int16",     [OZ_UINT32] = "uint32", [OZ_INT32] = "int32",
    [OZ_UINT64] = "uint64",   [OZ_INT64] = "int64",   [OZ_FLOAT32] = "float32",
    [OZ_FLOAT64] = "float64",
};

/* The side of the patient that each grid axis runs towards, such as "LAS"; NULL when unknown. */
static char *orientation_of(const OzImage *image) {
  if (!image->oriented)
    return NULL;
  const OzAxes axes = oz_grid_patient_axes(&image->grid);
  char *letters = g_new0(char, 4);
  for (int i = 0; i < 3; i++)
    letters[axes.grid_axis[i]] = (axes.stride[i] > 0 ? "LPS" : "RAI")[i];
  return letters;
}

static void print_json(const OzImage *image, const char *orientation) {
  const OzGrid *grid = &image->grid;
  OzCliJson json = oz_cli_json_start();
  oz_cli_json_open(&json, "size", '[');
  for (int axis = 0; axis < 3; axis++)
    oz_cli_json_number(&json, NULL, grid->size[axis]);
  oz_cli_json_close(&json, ']');
  oz_cli_json_open(&json, "spacing", '[');
  for (int axis = 0; axis < 3; axis++)
    oz_cli_json_number(&json, NULL, oz_grid_spacing(grid, axis));
  oz_cli_json_close(&json, ']');
  oz_cli_json_open(&json, "affine", '[');
  for (int row = 0; row < 4; row++) {
    oz_cli_json_open(&json, NULL, '[');
    for (int column = 0; column < 4; column++)
      oz_cli_json_number(&json, NULL, row < 3 ? grid->affine[row][column] : column == 3);
    oz_cli_json_close(&json, ']');
  }
  oz_cli_json_close(&json, ']');
  oz_cli_json_string(&json, "orientation", orientation);
  oz_cli_json_number(&json, "frames", image->n_frames);
  oz_cli_json_string(&json, "type", type_names[image->voxels.type]);
  oz_cli_json_number(&json, "min", image->min);
  oz_cli_json_number(&json, "max", image->max);
  oz_cli_json_strings(&json, "warnings", image->warnings);
  oz_cli_json_close(&json, '}');
}

static void print_table(const OzImage *image, const char *orientation) {
  const OzGrid *grid = &image->grid;
  g_autoptr(OzCliTable) table = oz_cli_table_new("ll");
  oz_cli_table_add(table, "%s", _("Size"));
  oz_cli_table_add(table, "%d × %d × %d", grid->size[0], grid->size[1], grid->size[2]);
  oz_cli_table_add(table, "%s", _("Spacing"));
  oz_cli_table_add(table, _("%.4g × %.4g × %.4g mm"), oz_grid_spacing(grid, 0),
                   oz_grid_spacing(grid, 1), oz_grid_spacing(grid, 2));
  oz_cli_table_add(table, "%s", _("Orientation"));
  oz_cli_table_add(table, "%s", orientation != NULL ? orientation : _("Unknown"));
  oz_cli_table_add(table, "%s", _("Frames"));
  oz_cli_table_add(table, "%d", image->n_frames);
  oz_cli_table_add(table, "%s", _("Type"));
  oz_cli_table_add(table, "%s", type_names[image->voxels.type]);
  oz_cli_table_add(table, "%s", _("Values"));
  oz_cli_table_add(table, _("%g to %g"), image->min, image->max);
  for (int row = 0; row < 3; row++) {
    const double *m = grid->affine[row];
    oz_cli_table_add(table, "%s", row == 0 ? _("To RAS mm") : "");
    oz_cli_table_add(table, "%7.4f %7.4f %7.4f %10.3f", m[0] + 0.0, m[1] + 0.0, m[2] + 0.0,
                     m[3] + 0.0);
  }
  oz_cli_table_print(table);
}

static OzExit run(const OzCommand *command, char **arguments) {
  gboolean as_json = FALSE;
  OzExit status;
  g_auto(GStrv) paths = oz_cli_parse_json_only(command, arguments, &as_json, &status);
  if (paths == NULL)
    return status;

  g_autoptr(GError) error = NULL;
  g_autoptr(OzImage) image = oz_io_load_image(paths[0], NULL, &error);
  if (image == NULL)
    return oz_cli_fail(error);
  oz_cli_warn(paths[0], image->warnings);
  g_autofree char *orientation = orientation_of(image);
  (as_json ? print_json : print_table)(image, orientation);
  return OZ_EXIT_SUCCESS;
}

const OzCommand oz_cli_info = {"info", N_("IMAGE"), N_("Describe an image’s grid and values"), 1,
                               run};
