#include <glib/gi18n.h>

#include "app/cli/oz-cli-json.h"
#include "app/cli/oz-cli-output.h"
#include "app/cli/oz-cli-table.h"
#include "engine/models/oz-model.h"

#define WRAP_COLUMNS 80

static const struct {
  const char *name, *heading;
  size_t offset;
} card_texts[] = {
    {"summary", N_("Summary"), offsetof(OzModelCard, summary)},
    {"architecture", N_("Architecture"), offsetof(OzModelCard, architecture)},
    {"data", N_("Data"), offsetof(OzModelCard, data)},
    {"terms", N_("Terms"), offsetof(OzModelCard, terms)},
    {"training", N_("Training"), offsetof(OzModelCard, training)},
    {"differences", N_("Differences"), offsetof(OzModelCard, differences)},
    {"accuracy", N_("Accuracy"), offsetof(OzModelCard, accuracy)},
    {"limits", N_("Limits"), offsetof(OzModelCard, limits)},
};

static const char *card_text(const OzModelCard *card, size_t i) {
  return G_STRUCT_MEMBER(const char *, card, card_texts[i].offset);
}

static void write_structures(OzCliJson *json, const GPtrArray *structures) {
  oz_cli_json_open(json, "structures", '[');
  for (guint i = 0; i < structures->len; i++) {
    const OzStructure *structure = structures->pdata[i];
    g_autofree char *name = oz_structure_plain_name(structure);
    g_autofree char *color = g_strdup_printf("#%06x", structure->color);
    oz_cli_json_open(json, NULL, '{');
    oz_cli_json_number(json, "label", structure->number);
    oz_cli_json_string(json, "key", structure->key);
    oz_cli_json_string(json, "name", name);
    oz_cli_json_string(json, "color", color);
    oz_cli_json_close(json, '}');
  }
  oz_cli_json_close(json, ']');
}

static void write_models(OzCliJson *json, const char *name, const GPtrArray *models) {
  oz_cli_json_open(json, name, '[');
  for (guint n = 0; n < models->len; n++) {
    const OzModelCard *card = oz_model_get_card(models->pdata[n]);
    oz_cli_json_open(json, NULL, '{');
    oz_cli_json_string(json, "id", card->id);
    oz_cli_json_string(json, "title", card->title);
    oz_cli_json_string(json, "path", card->path);
    for (size_t i = 0; i < G_N_ELEMENTS(card_texts); i++)
      oz_cli_json_string(json, card_texts[i].name, card_text(card, i));
    oz_cli_json_number(json, "parameters", (double)card->n_parameters);
    if (!oz_model_is_promptable(models->pdata[n]))
      write_structures(json, oz_model_get_structures(models->pdata[n]));
    oz_cli_json_close(json, '}');
  }
  oz_cli_json_close(json, ']');
}

static void print_json(const GPtrArray *models, const GPtrArray *promptable,
                       const GPtrArray *problems) {
  OzCliJson json = oz_cli_json_start();
  write_models(&json, "models", models);
  write_models(&json, "promptable_models", promptable);
  oz_cli_json_strings(&json, "warnings", problems);
  oz_cli_json_close(&json, '}');
}

/* Takes as many rows as the text needs. */
static void add_paragraph(OzCliTable *table, const char *heading, const char *text) {
  g_auto(GStrv) words = g_strsplit_set(text, " \n", -1);
  for (char **word = words; *word != NULL; heading = "") {
    g_autoptr(GString) line = g_string_new(*word++);
    while (*word != NULL && line->len + strlen(*word) < WRAP_COLUMNS)
      g_string_append_printf(line, " %s", *word++);
    oz_cli_table_add(table, "  %s", heading);
    oz_cli_table_add(table, "%s", line->str);
  }
}

static char *list_structures(const GPtrArray *structures) {
  GString *list = g_string_new(NULL);
  for (guint i = 0; i < structures->len; i++) {
    const OzStructure *structure = structures->pdata[i];
    g_autofree char *name = oz_structure_display_name(structure);
    g_string_append_printf(list, "%s%s (%d)", i > 0 ? ", " : "", name, structure->number);
  }
  return g_string_free(list, FALSE);
}

static void print_card(const OzModel *model) {
  const OzModelCard *card = oz_model_get_card(model);
  g_autofree char *structures = list_structures(oz_model_get_structures(model));
  g_autoptr(OzCliTable) table = oz_cli_table_new("ll");
  for (size_t i = 0; i < G_N_ELEMENTS(card_texts); i++)
    add_paragraph(table, _(card_texts[i].heading), card_text(card, i));
  if (!oz_model_is_promptable(model))
    add_paragraph(table, _("Structures"), structures);
  oz_cli_table_add(table, "  %s", _("Parameters"));
  oz_cli_table_add(table, "%zu", card->n_parameters);
  oz_cli_table_add(table, "  %s", _("File"));
  oz_cli_table_add(table, "%s", card->path);
  /* Scripts take the lines that begin with an id and a colon for the models of “segment”. */
  if (oz_model_is_promptable(model))
    oz_cli_print(_("The model for “prompt”, %s: %s"), card->id, card->title);
  else
    oz_cli_print("%s: %s", card->id, card->title);
  oz_cli_table_print(table);
}

static OzExit run(const OzCliCommand *command, char **arguments) {
  gboolean as_json = FALSE;
  OzExit status;
  g_auto(GStrv) operands = oz_cli_parse_json_only(command, arguments, &as_json, &status);
  if (operands == NULL)
    return status;

  g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) models = oz_model_list(problems);
  g_autoptr(GPtrArray) promptable = oz_model_list_promptable();
  if (models->len == 0)
    g_ptr_array_add(problems, g_strdup(_("No model is installed.")));
  oz_cli_warn(NULL, problems);
  if (as_json) {
    print_json(models, promptable, problems);
    return OZ_EXIT_SUCCESS;
  }
  g_ptr_array_extend_and_steal(models, g_steal_pointer(&promptable));
  for (guint i = 0; i < models->len; i++) {
    if (i > 0)
      oz_cli_print_gap();
    print_card(models->pdata[i]);
  }
  return OZ_EXIT_SUCCESS;
}

const OzCliCommand oz_cli_models = {"models", N_("[--json]"),
                                    N_("List the models, with their cards"), 0, run};
