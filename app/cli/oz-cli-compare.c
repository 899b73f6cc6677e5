#include <glib/gi18n.h>
#include <math.h>

#include "io/oz-io.h"
#include "metrics/oz-compare.h"
#include "oz-cli-json.h"
#include "oz-cli-output.h"
#include "oz-cli-table.h"

static const struct {
  const char *name, *heading;
  int decimals;
  size_t offset;
} columns[] = {
    {"dice", N_("Dice"), 4, offsetof(OzScore, dice)},
    {"hd95_mm", N_("HD95 mm"), 2, offsetof(OzScore, hd95_mm)},
    {"hd_mm", N_("HD mm"), 2, offsetof(OzScore, hd_mm)},
    {"assd_mm", N_("ASSD mm"), 2, offsetof(OzScore, assd_mm)},
    {"surface_dice", N_("Surf. Dice"), 3, offsetof(OzScore, surface_dice)},
    {"iou", N_("IoU"), 3, offsetof(OzScore, iou)},
    {"precision", N_("Precision"), 3, offsetof(OzScore, precision)},
    {"recall", N_("Recall"), 3, offsetof(OzScore, recall)},
    {"volume_ml", N_("Mask ml"), 2, offsetof(OzScore, volume_ml)},
    {"truth_volume_ml", N_("Truth ml"), 2, offsetof(OzScore, truth_volume_ml)},
};

static double label_or_none(guint16 label) {
  return label != 0 ? (double)label : NAN;
}

static void print_json(const OzComparison *comparison, const OzMask *mask, const OzMask *truth) {
  OzCliJson json = oz_cli_json_start();
  oz_cli_json_number(&json, "mean_dice", comparison->mean_dice);
  oz_cli_json_number(&json, "mean_hd95_mm", comparison->mean_hd95_mm);
  oz_cli_json_number(&json, "misses", comparison->misses);
  oz_cli_json_number(&json, "pixel_accuracy", comparison->pixel_accuracy);
  oz_cli_json_number(&json, "mean_iou", comparison->mean_iou);
  oz_cli_json_number(&json, "surface_tolerance_mm", OZ_SURFACE_TOLERANCE_MM);
  oz_cli_json_open(&json, "structures", '[');
  for (guint n = 0; n < comparison->scores->len; n++) {
    const OzScore *score = &g_array_index(comparison->scores, OzScore, n);
    oz_cli_json_open(&json, NULL, '{');
    oz_cli_json_number(&json, "label", label_or_none(score->label));
    oz_cli_json_number(&json, "mask_label", label_or_none(score->mask_label));
    oz_cli_json_string(&json, "name", score->name);
    oz_cli_json_number(&json, "frame", score->frame);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
      oz_cli_json_number(&json, columns[i].name, G_STRUCT_MEMBER(double, score, columns[i].offset));
    oz_cli_json_close(&json, '}');
  }
  oz_cli_json_close(&json, ']');
  oz_cli_json_strings(&json, "warnings", comparison->warnings);
  oz_cli_json_strings(&json, "mask_warnings", mask->warnings);
  oz_cli_json_strings(&json, "truth_warnings", truth->warnings);
  oz_cli_json_close(&json, '}');
}

static void print_scores(const GArray *scores, gboolean with_frames) {
  g_autoptr(OzCliTable) table = oz_cli_table_new(with_frames ? "rrlrrrrrrrrrr" : "rlrrrrrrrrrr");
  if (with_frames)
    oz_cli_table_add(table, "%s", _("Frame"));
  oz_cli_table_add(table, "%s", _("Label"));
  oz_cli_table_add(table, "%s", _("Structure"));
  for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
    oz_cli_table_add(table, "%s", _(columns[i].heading));
  for (guint n = 0; n < scores->len; n++) {
    const OzScore *score = &g_array_index(scores, OzScore, n);
    if (with_frames)
      oz_cli_table_add(table, "%d", score->frame);
    oz_cli_table_add_number(table, label_or_none(score->label), 0);
    oz_cli_table_add(table, "%s", score->name);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
      oz_cli_table_add_number(table, G_STRUCT_MEMBER(double, score, columns[i].offset),
                              columns[i].decimals);
  }
  oz_cli_table_print(table);
}

static void print_summary(const OzComparison *comparison) {
  g_autoptr(OzCliTable) table = oz_cli_table_new("lr");
  oz_cli_table_add(table, "%s", _("Mean Dice"));
  oz_cli_table_add_number(table, comparison->mean_dice, 4);
  oz_cli_table_add(table, "%s", _("Mean HD95 mm, without misses"));
  oz_cli_table_add_number(table, comparison->mean_hd95_mm, 2);
  oz_cli_table_add(table, "%s", _("Misses (in only one mask)"));
  oz_cli_table_add_number(table, comparison->misses, 0);
  oz_cli_table_add(table, "%s", _("Pixel accuracy"));
  oz_cli_table_add_number(table, comparison->pixel_accuracy, 4);
  oz_cli_table_add(table, "%s", _("Mean IoU, with background"));
  oz_cli_table_add_number(table, comparison->mean_iou, 4);
  oz_cli_table_add(table, "%s", _("Surface Dice tolerance mm"));
  oz_cli_table_add_number(table, OZ_SURFACE_TOLERANCE_MM, 1);
  oz_cli_table_print(table);
}

/* Reads "FROM=TO". */
static gboolean parse_pair(const char *text, OzLabelPair *pair) {
  g_auto(GStrv) sides = g_strsplit(text, "=", -1);
  guint64 from = 0, to = 0;
  gboolean valid =
      g_strv_length(sides) == 2 &&
      g_ascii_string_to_unsigned(g_strstrip(sides[0]), 10, 1, G_MAXUINT16, &from, NULL) &&
      g_ascii_string_to_unsigned(g_strstrip(sides[1]), 10, 0, G_MAXUINT16, &to, NULL);
  *pair = (OzLabelPair){from, to};
  return valid;
}

/* Appends the pairs of every --map. */
static OzExit parse_mapping(const OzCommand *command, GStrv lists, GArray *mapping) {
  g_autofree char *joined = g_strjoinv(",", lists);
  g_auto(GStrv) items = g_strsplit(joined, ",", -1);
  g_autofree guint8 *seen = g_new0(guint8, G_MAXUINT16 + 1);
  for (char **item = items; *item != NULL; item++) {
    OzLabelPair pair;
    if (!parse_pair(*item, &pair))
      return oz_cli_misuse(command, _("--map takes pairs of labels such as 6=1,2=0, not “%s”"),
                           *item);
    if (seen[pair.from]++)
      return oz_cli_misuse(command, _("--map gives the mask’s label %d twice"), pair.from);
    g_array_append_val(mapping, pair);
  }
  return OZ_EXIT_SUCCESS;
}

static void tell_proposal(const GArray *proposal) {
  g_autoptr(GString) list = g_string_new(NULL);
  for (guint i = 0; i < proposal->len; i++) {
    OzLabelPair pair = g_array_index(proposal, OzLabelPair, i);
    g_string_append_printf(list, "%s%d=%d", i > 0 ? "," : "", pair.from, pair.to);
  }
  oz_cli_tell("%s", _("To read the mask’s labels as the truth’s that they lie on, add:"));
  oz_cli_tell("  --map %s", list->str);
  oz_cli_tell("%s", _("To score the numbers as they are, add:"));
  oz_cli_tell("  --keep-numbers");
}

static OzExit compare_files(GStrv paths, const GArray *mapping, gboolean as_json) {
  g_autoptr(OzMask) mask = NULL, truth = NULL;
  g_autoptr(GError) error = NULL, truth_error = NULL;
#pragma omp parallel sections
  {
#pragma omp section
    mask = oz_io_load_mask(paths[0], NULL, &error);
#pragma omp section
    truth = oz_io_load_mask(paths[1], NULL, &truth_error);
  }
  if (mask == NULL || truth == NULL)
    return oz_cli_fail(mask == NULL ? error : truth_error);
  oz_cli_warn(paths[0], mask->warnings);
  oz_cli_warn(paths[1], truth->warnings);

  g_autoptr(GArray) proposal = NULL;
  g_autoptr(OzComparison) comparison = oz_compare(mask, truth, mapping, &proposal, NULL, &error);
  if (comparison == NULL) {
    oz_cli_tell(_("organza-cli: %s and %s: %s"), paths[0], paths[1], error->message);
    if (proposal != NULL)
      tell_proposal(proposal);
    return OZ_EXIT_FAILURE;
  }
  oz_cli_warn(NULL, comparison->warnings);
  if (as_json) {
    print_json(comparison, mask, truth);
  } else {
    print_scores(comparison->scores, mask->n_frames > 1 || truth->n_frames > 1);
    oz_cli_print_gap();
    print_summary(comparison);
  }
  return OZ_EXIT_SUCCESS;
}

static OzExit run(const OzCommand *command, char **arguments) {
  gboolean as_json = FALSE, keep_numbers = FALSE;
  g_auto(GStrv) lists = NULL;
  const GOptionEntry options[] = {
      {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_("Print JSON"), NULL},
      {"map", 0, 0, G_OPTION_ARG_STRING_ARRAY, &lists,
       N_("Read the mask’s label FROM as the truth’s TO; others keep their numbers"),
       N_("FROM=TO,…")},
      {"keep-numbers", 0, 0, G_OPTION_ARG_NONE, &keep_numbers,
       N_("Pair structures by number, whatever their names and places"), NULL},
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  g_auto(GStrv) paths = oz_cli_parse(command, options, arguments, &status);
  if (paths == NULL)
    return status;

  g_autoptr(GArray) mapping = g_array_new(FALSE, FALSE, sizeof(OzLabelPair));
  if (lists != NULL && (status = parse_mapping(command, lists, mapping)) != OZ_EXIT_SUCCESS)
    return status;
  return compare_files(paths, mapping->len > 0 || keep_numbers ? mapping : NULL, as_json);
}

const OzCommand oz_cli_compare = {"compare", N_("MASK TRUTH"), N_("Score a mask against a truth"),
                                  2, run};
