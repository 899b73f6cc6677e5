#include <glib/gi18n.h>

#include "app/cli/oz-cli-input.h"
#include "app/cli/oz-cli-json.h"
#include "app/cli/oz-cli-output.h"
#include "app/cli/oz-cli-table.h"
#include "engine/dicom/oz-suv.h"
#include "engine/io/oz-label-table.h"

static const char *const type_names[] = {
    [OZ_UINT8] = "uint8",     [OZ_INT8] = "int8",     [OZ_UINT16] = "uint16",
    [OZ_INT16] = "int16",     [OZ_UINT32] = "uint32", [OZ_INT32] = "int32",
    [OZ_UINT64] = "uint64",   [OZ_INT64] = "int64",   [OZ_FLOAT32] = "float32",
    [OZ_FLOAT64] = "float64",
};

/* What a file holds. A label table has no image, and a scan no structures. */
typedef struct {
  OzImage *image;    /* for masks, their grid and range alone */
  GPtrArray *layers; /* an array of OzStructure for each mask */
} Contents;

static void contents_clear(Contents *contents) {
  g_clear_pointer(&contents->image, oz_image_unref);
  g_ptr_array_unref(contents->layers);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contents, contents_clear)

static OzImage *summarise(const GPtrArray *masks) {
  const OzMask *first = masks->pdata[0];
  OzImage *image = oz_image_new(&first->grid, first->n_frames, OZ_UINT16, NULL);
  image->oriented = first->oriented;
  image->min = G_MAXUINT16;
  for (guint i = 0; i < masks->len; i++) {
    const OzMask *mask = masks->pdata[i];
    for (guint n = 0; n < mask->warnings->len; n++)
      g_ptr_array_add(image->warnings, g_strdup(mask->warnings->pdata[n]));
    for (int frame = 0; frame < mask->n_frames; frame++) {
      g_autofree guint64 *counts = oz_mask_count_labels(mask, frame);
      for (int label = 0; label <= G_MAXUINT16; label++) {
        if (counts[label] > 0 || (label == 0 && mask->labels[frame] == NULL)) {
          image->min = MIN(image->min, label);
          image->max = MAX(image->max, label);
        }
      }
    }
  }
  return image;
}

static gboolean read_masks(Contents *contents, const OzCliInput *input, const char *path,
                           GError **error) {
  g_autoptr(OzImage) scan = NULL;
  if (input->image != NULL && (scan = oz_cli_open_image(input, input->image, NULL, error)) == NULL)
    return FALSE;
  g_autoptr(GPtrArray) masks = oz_cli_open_masks(input, path, scan, NULL, error);
  if (masks == NULL)
    return FALSE;
  for (guint i = 0; i < masks->len; i++)
    g_ptr_array_add(contents->layers, g_ptr_array_ref(((OzMask *)masks->pdata[i])->structures));
  contents->image = summarise(masks);
  return TRUE;
}

static gboolean read_contents(Contents *contents, const OzCliInput *input, const char *path,
                              GError **error) {
  const OzContent content = oz_io_identify(path);
  if (content == OZ_CONTENT_LABEL_TABLE) {
    GPtrArray *table = oz_label_table_load(path, error);
    if (table != NULL)
      g_ptr_array_add(contents->layers, table);
    return table != NULL;
  }
  if (content == OZ_CONTENT_MASKS || oz_cli_input_is_for_mask(input))
    return read_masks(contents, input, path, error);
  contents->image = oz_cli_open_image(input, path, NULL, error);
  if (contents->image != NULL && content == OZ_CONTENT_NAMED_VOLUME) {
    g_autoptr(OzMask) mask = oz_io_load_mask(path, NULL, NULL);
    if (mask != NULL)
      g_ptr_array_add(contents->layers, g_ptr_array_ref(mask->structures));
  }
  return contents->image != NULL;
}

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

static void add_image(OzCliJson *json, const OzImage *image) {
  const OzGrid *grid = &image->grid;
  g_autofree char *orientation = orientation_of(image);
  oz_cli_json_open(json, "size", '[');
  for (int axis = 0; axis < 3; axis++)
    oz_cli_json_number(json, NULL, grid->size[axis]);
  oz_cli_json_close(json, ']');
  oz_cli_json_open(json, "spacing", '[');
  for (int axis = 0; axis < 3; axis++)
    oz_cli_json_number(json, NULL, oz_grid_spacing(grid, axis));
  oz_cli_json_close(json, ']');
  oz_cli_json_open(json, "affine", '[');
  for (int row = 0; row < 4; row++) {
    oz_cli_json_open(json, NULL, '[');
    for (int column = 0; column < 4; column++)
      oz_cli_json_number(json, NULL, row < 3 ? grid->affine[row][column] : column == 3);
    oz_cli_json_close(json, ']');
  }
  oz_cli_json_close(json, ']');
  oz_cli_json_string(json, "orientation", orientation);
  oz_cli_json_number(json, "frames", image->n_frames);
  oz_cli_json_string(json, "type", type_names[image->voxels.type]);
  oz_cli_json_number(json, "min", image->min);
  oz_cli_json_number(json, "max", image->max);
  oz_cli_json_string(json, "modality", image->modality);
  const double suv_factor = oz_suv_find_factor(image, NULL);
  oz_cli_json_number(json, "suv_factor", suv_factor > 0 ? suv_factor : NAN);
  oz_cli_json_strings(json, "warnings", image->warnings);
}

static void print_json(const Contents *contents) {
  OzCliJson json = oz_cli_json_start();
  if (contents->image != NULL)
    add_image(&json, contents->image);
  oz_cli_json_open(&json, "structures", '[');
  for (guint layer = 0; layer < contents->layers->len; layer++) {
    const GPtrArray *structures = contents->layers->pdata[layer];
    for (guint i = 0; i < structures->len; i++) {
      const OzStructure *structure = structures->pdata[i];
      g_autofree char *color = g_strdup_printf("#%06x", structure->color);
      oz_cli_json_open(&json, NULL, '{');
      oz_cli_json_number(&json, "layer", layer + 1);
      oz_cli_json_number(&json, "label", structure->number);
      oz_cli_json_string(&json, "key", structure->key);
      oz_cli_json_string(&json, "name", structure->name);
      oz_cli_json_string(&json, "color", color);
      oz_cli_json_close(&json, '}');
    }
  }
  oz_cli_json_close(&json, ']');
  oz_cli_json_close(&json, '}');
}

static void print_structures(const GPtrArray *layers) {
  const gboolean with_layers = layers->len > 1;
  g_autoptr(OzCliTable) table = oz_cli_table_new(with_layers ? "rrll" : "rll");
  if (with_layers)
    oz_cli_table_add(table, "%s", _("Layer"));
  oz_cli_table_add(table, "%s", _("Label"));
  oz_cli_table_add(table, "%s", _("Colour"));
  oz_cli_table_add(table, "%s", _("Structure"));
  for (guint layer = 0; layer < layers->len; layer++) {
    const GPtrArray *structures = layers->pdata[layer];
    for (guint i = 0; i < structures->len; i++) {
      const OzStructure *structure = structures->pdata[i];
      g_autofree char *name = oz_structure_display_name(structure);
      if (with_layers)
        oz_cli_table_add(table, "%u", layer + 1);
      oz_cli_table_add(table, "%d", structure->number);
      oz_cli_table_add(table, "#%06x", structure->color);
      oz_cli_table_add(table, "%s", name);
    }
  }
  oz_cli_table_print(table);
}

static void add_suv_row(OzCliTable *table, const OzImage *image) {
  g_autoptr(GError) error = NULL;
  const double factor = oz_suv_find_factor(image, &error);
  oz_cli_table_add(table, "%s", _("SUV"));
  if (factor > 0)
    oz_cli_table_add(table, _("Values × %.6g, by body weight"), factor);
  else
    oz_cli_table_add(table, _("None. %s"), error->message);
}

static void print_image(const OzImage *image) {
  g_autofree char *orientation = orientation_of(image);
  const OzGrid *grid = &image->grid;
  g_autoptr(OzCliTable) table = oz_cli_table_new("ll");
  if (image->modality != NULL) {
    oz_cli_table_add(table, "%s", _("Modality"));
    oz_cli_table_add(table, "%s", image->modality);
  }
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
  if (oz_suv_is_pet(image))
    add_suv_row(table, image);
  for (int row = 0; row < 3; row++) {
    const double *m = grid->affine[row];
    oz_cli_table_add(table, "%s", row == 0 ? _("To RAS mm") : "");
    oz_cli_table_add(table, "%7.4f %7.4f %7.4f %10.3f", m[0] + 0.0, m[1] + 0.0, m[2] + 0.0,
                     m[3] + 0.0);
  }
  oz_cli_table_print(table);
}

static void print_tables(const Contents *contents) {
  if (contents->image != NULL)
    print_image(contents->image);
  if (contents->image != NULL && contents->layers->len > 0)
    oz_cli_print_gap();
  if (contents->layers->len > 0)
    print_structures(contents->layers);
}

static OzExit run(const OzCliCommand *command, char **arguments) {
  g_auto(OzCliInput) input = {.reads = OZ_CLI_READS_MASK};
  gboolean as_json = FALSE;
  const GOptionEntry options[] = {
      {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_("Print JSON"), NULL},
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  g_auto(GStrv) paths = oz_cli_parse_with_input(command, options, &input, arguments, &status);
  if (paths == NULL)
    return status;

  g_autoptr(GError) error = NULL;
  g_auto(Contents) contents = {
      .layers = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
  if (!read_contents(&contents, &input, paths[0], &error))
    return oz_cli_fail(error);
  if (as_json)
    print_json(&contents);
  else
    print_tables(&contents);
  return OZ_EXIT_SUCCESS;
}

const OzCliCommand oz_cli_info = {"info", N_("IMAGE"),
                                  N_("Describe an image, a mask or a label table"), 1, run};
