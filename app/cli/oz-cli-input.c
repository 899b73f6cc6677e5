#include "app/cli/oz-cli-input.h"

#include <glib/gi18n.h>
#include <math.h>

#include "app/cli/oz-cli-output.h"
#include "engine/io/oz-label-table.h"

#define ANY_MASK (OZ_CLI_READS_MASK | OZ_CLI_READS_TRUTH)
#define TRUTH_PREFIX "truth-"

typedef enum { FLAG, TEXT, FROM_ZERO, FROM_ONE, NUMBER } Value;

/* Options that become answers of the same name. One for the truth overrules its shared form. */
static const struct {
  const char *name;
  OzCliReads reads;
  Value value;
  const char *description, *placeholder;
} answer_options[] = {
    {"series", OZ_CLI_READS_IMAGE | ANY_MASK, TEXT, N_("Which DICOM series, by its number or UID"),
     N_("NUMBER")},
    {"trust-data-path", OZ_CLI_READS_IMAGE | ANY_MASK, FLAG,
     N_("Read the data file that a header names, wherever it is"), NULL},
    {"use-sform", OZ_CLI_READS_IMAGE | ANY_MASK, FLAG,
     N_("Go by the sform where the qform gives another orientation"), NULL},
    {"use-qform", OZ_CLI_READS_IMAGE | ANY_MASK, FLAG,
     N_("Go by the qform where the sform gives another orientation"), NULL},
    {"frame", ANY_MASK, FROM_ZERO, N_("The frame that a 3D mask belongs to, from 0"), "N"},
    {"layer", ANY_MASK, FROM_ONE, N_("Which mask of a file whose structures overlap, from 1"), "N"},
    {TRUTH_PREFIX "frame", OZ_CLI_READS_TRUTH, FROM_ZERO, N_("--frame for the truth alone"), "N"},
    {TRUTH_PREFIX "layer", OZ_CLI_READS_TRUTH, FROM_ONE, N_("--layer for the truth alone"), "N"},
    {"threshold", ANY_MASK, NUMBER,
     N_("Of what is no label map, take the voxels from this value up"), N_("VALUE")},
    {"round", ANY_MASK, FLAG, N_("Round fractions to the nearest label"), NULL},
    {"as-labels", ANY_MASK, FLAG, N_("Take values as labels though they look like a scan’s"), NULL},
    {"negative-as-background", ANY_MASK, FLAG, N_("Take a mask’s negative values as background"),
     NULL},
    {"one-hot", ANY_MASK, FLAG, N_("Read a mask’s binary channels as one structure each"), NULL},
    {"as-frames", ANY_MASK, FLAG, N_("Read what looks like one-hot channels as frames in time"),
     NULL},
    {"assume-geometry", ANY_MASK, FLAG,
     N_("Match a mask of the same size voxel for voxel, whatever its header"), NULL},
    {"trust-position", ANY_MASK, FLAG,
     N_("Place a mask by its header though it may be another scan’s"), NULL},
};

/* What GLib stored for one of them. */
typedef struct {
  gboolean is_set;
  char *text;
} Given;

void oz_cli_input_clear(OzCliInput *input) {
  for (int i = 0; i < 2; i++) {
    g_free(input->answers[i]);
    g_free(input->tables[i]);
  }
  g_free(input->image);
}

static void add_entry(GArray *entries, const char *name, GOptionArg kind, gpointer target,
                      const char *description, const char *placeholder) {
  const GOptionEntry entry = {name, 0, 0, kind, target, description, placeholder};
  g_array_append_val(entries, entry);
}

static GArray *list_entries(const GOptionEntry *options, OzCliInput *input, Given *given) {
  GArray *entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
  for (; options->long_name != NULL; options++)
    g_array_append_vals(entries, options, 1);
  if (!(input->reads & OZ_CLI_READS_IMAGE))
    add_entry(entries, "image", G_OPTION_ARG_FILENAME, &input->image,
              N_("The scan that the masks belong to"), N_("IMAGE"));
  if (input->reads & OZ_CLI_READS_MASK)
    add_entry(entries, "labels", G_OPTION_ARG_FILENAME, &input->tables[0],
              N_("A label table with the mask’s names and colours"), N_("TABLE"));
  if (input->reads & OZ_CLI_READS_TRUTH)
    add_entry(entries, TRUTH_PREFIX "labels", G_OPTION_ARG_FILENAME, &input->tables[1],
              N_("A label table with the truth’s names and colours"), N_("TABLE"));
  for (size_t i = 0; i < G_N_ELEMENTS(answer_options); i++) {
    const gboolean is_flag = answer_options[i].value == FLAG;
    if (input->reads & answer_options[i].reads)
      add_entry(entries, answer_options[i].name, is_flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_STRING,
                is_flag ? (gpointer)&given[i].is_set : &given[i].text,
                answer_options[i].description, answer_options[i].placeholder);
  }
  return entries;
}

static gboolean is_valid(Value value, const char *text) {
  if (value == FROM_ZERO || value == FROM_ONE)
    return g_ascii_string_to_unsigned(text, 10, value == FROM_ONE, G_MAXINT, NULL, NULL);
  char *end;
  return value != NUMBER || (isfinite(g_ascii_strtod(text, &end)) && end != text && *end == '\0');
}

static void add_answer(char **answers, const char *name, const char *value) {
  g_autofree char *before = *answers;
  *answers = oz_answers_add(before, name, value);
}

static OzExit take_answers(const OzCliCommand *command, const Given *given, OzCliInput *input) {
  for (size_t i = 0; i < G_N_ELEMENTS(answer_options); i++) {
    const char *name = answer_options[i].name, *text = given[i].text;
    if (!given[i].is_set && text == NULL)
      continue;
    if (!is_valid(answer_options[i].value, text))
      return oz_cli_misuse(command, _("--%s takes a number such as %s, not “%s”"), name,
                           answer_options[i].value == NUMBER ? "0.5" : "2", text);
    if (g_str_has_prefix(name, TRUTH_PREFIX))
      name += strlen(TRUTH_PREFIX);
    else
      add_answer(&input->answers[0], name, text);
    add_answer(&input->answers[1], name, text);
  }
  static const char *const opposites[][2] = {{"use-sform", "use-qform"}, {"one-hot", "as-frames"}};
  for (size_t i = 0; i < G_N_ELEMENTS(opposites); i++)
    if (oz_answers_have(input->answers[0], opposites[i][0]) &&
        oz_answers_have(input->answers[0], opposites[i][1]))
      return oz_cli_misuse(command, _("Choose --%s or --%s, not both"), opposites[i][0],
                           opposites[i][1]);
  return OZ_EXIT_SUCCESS;
}

GStrv oz_cli_parse_with_input(const OzCliCommand *command, const GOptionEntry *options,
                              OzCliInput *input, char **arguments, OzExit *status) {
  Given given[G_N_ELEMENTS(answer_options)] = {0};
  g_autoptr(GArray) entries = list_entries(options, input, given);
  GStrv operands = oz_cli_parse(command, (GOptionEntry *)entries->data, arguments, status);
  if (operands != NULL && (*status = take_answers(command, given, input)) != OZ_EXIT_SUCCESS)
    g_clear_pointer(&operands, g_strfreev);
  for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
    g_free(given[i].text);
  return operands;
}

gboolean oz_cli_input_is_for_mask(const OzCliInput *input) {
  const char *const names[] = {
      "threshold", "round", "as-labels", "layer", "negative-as-background", "one-hot", "as-frames"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    if (oz_answers_have(input->answers[0], names[i]))
      return TRUE;
  return input->image != NULL || input->tables[0] != NULL;
}

/* Opening */

static void progress_cb(double fraction, gpointer unused) {
  oz_cli_progress(_("Reading"), fraction);
}

static OzIoOptions options_for(const OzCliInput *input, OzCliReads role) {
  return (OzIoOptions){.answers = input->answers[role == OZ_CLI_READS_TRUTH],
                       .progress = {progress_cb, NULL}};
}

OzImage *oz_cli_open_image(const OzCliInput *input, const char *path, GCancellable *cancellable,
                           GError **error) {
  const OzIoOptions options = options_for(input, OZ_CLI_READS_IMAGE);
  OzImage *image = oz_io_open_image(path, &options, cancellable, error);
  if (image != NULL)
    oz_cli_warn(path, image->warnings);
  return image;
}

/* Applies the role's label table, and prints the warnings. */
static gboolean finish_masks(const OzCliInput *input, OzCliReads role, const char *path,
                             OzMask **masks, guint n_masks, GError **error) {
  const char *table_path = input->tables[role == OZ_CLI_READS_TRUTH];
  if (table_path != NULL && !oz_label_table_name_masks(table_path, path, masks, n_masks, error))
    return FALSE;
  for (guint i = 0; i < n_masks; i++)
    oz_cli_warn(path, masks[i]->warnings);
  return TRUE;
}

GPtrArray *oz_cli_open_masks(const OzCliInput *input, const char *path, const OzImage *image,
                             GCancellable *cancellable, GError **error) {
  const OzIoOptions options = options_for(input, OZ_CLI_READS_MASK);
  g_autoptr(GPtrArray) masks = oz_io_open_masks(path, image, &options, cancellable, error);
  return masks != NULL && finish_masks(input, OZ_CLI_READS_MASK, path, (OzMask **)masks->pdata,
                                       masks->len, error)
             ? g_steal_pointer(&masks)
             : NULL;
}

OzMask *oz_cli_open_mask(const OzCliInput *input, OzCliReads role, const char *path,
                         const OzImage *image, GCancellable *cancellable, GError **error) {
  const OzIoOptions options = options_for(input, role);
  g_autoptr(OzMask) mask = oz_io_open_mask(path, image, &options, cancellable, error);
  return mask != NULL && finish_masks(input, role, path, &mask, 1, error) ? g_steal_pointer(&mask)
                                                                          : NULL;
}

gboolean oz_cli_open_pair(const OzCliInput *input, char **paths, OzMask **mask, OzMask **truth,
                          GCancellable *cancellable, GError **error) {
  g_autoptr(OzImage) image = NULL;
  if (input->image != NULL &&
      (image = oz_cli_open_image(input, input->image, cancellable, error)) == NULL)
    return FALSE;
  const OzIoOptions options[2] = {options_for(input, OZ_CLI_READS_MASK),
                                  options_for(input, OZ_CLI_READS_TRUTH)};
  OzMask *masks[2];
  if (!oz_io_open_pair((const char *const *)paths, image, options, masks, cancellable, error))
    return FALSE;
  *mask = masks[0];
  *truth = masks[1];
  return finish_masks(input, OZ_CLI_READS_MASK, paths[0], mask, 1, error) &&
         finish_masks(input, OZ_CLI_READS_TRUTH, paths[1], truth, 1, error);
}
