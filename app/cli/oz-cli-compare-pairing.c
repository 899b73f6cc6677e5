#include <glib/gi18n.h>

#include "app/cli/oz-cli-compare-pairing.h"
#include "app/cli/oz-cli-output.h"

static const char *const numbering_options[OZ_N_ROLES] = {"mask-numbering", "truth-numbering"};

void oz_cli_pairing_clear(OzCliPairing *self) {
  g_clear_pointer(&self->entries, g_array_unref);
  g_clear_pointer(&self->options.mapping, g_array_unref);
  g_strfreev(self->maps);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    g_free(self->numberings[role]);
}

const GOptionEntry *oz_cli_pairing_options(OzCliPairing *self, const GOptionEntry *own) {
  const GOptionEntry entries[] = {
      {"map", 0, 0, G_OPTION_ARG_STRING_ARRAY, &self->maps,
       N_("Pair the mask’s labels with the truth’s, as in 6=1+2,1=none"), N_("FROM=TO,…")},
      {numbering_options[OZ_ROLE_TRUTH], 0, 0, G_OPTION_ARG_STRING,
       &self->numberings[OZ_ROLE_TRUTH],
       N_("Name the truth’s labels as btcv, transunet, acdc, mnms or lits does"), N_("NAME")},
      {numbering_options[OZ_ROLE_MASK], 0, 0, G_OPTION_ARG_STRING, &self->numberings[OZ_ROLE_MASK],
       N_("The same for the mask"), N_("NAME")},
      {"keep-numbers", 0, 0, G_OPTION_ARG_NONE, &self->keep_numbers,
       N_("Pair structures by number, whatever their names and places"), NULL},
      {"leave-out-unlabelled", 0, 0, G_OPTION_ARG_NONE, &self->leave_out_unlabelled,
       N_("Keep structures that the truth never labels out of the means"), NULL},
      {"leave-out-unknown", 0, 0, G_OPTION_ARG_NONE, &self->leave_out_unknown,
       N_("Keep structures that the mask does not list out of the means"), NULL},
  };
  self->entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
  for (; own->long_name != NULL; own++)
    g_array_append_vals(self->entries, own, 1);
  g_array_append_vals(self->entries, entries, G_N_ELEMENTS(entries));
  return &g_array_index(self->entries, GOptionEntry, 0);
}

static OzExit refuse_numbering(const OzCliCommand *command, const char *name) {
  g_autoptr(GString) ids = g_string_new(NULL);
  for (size_t i = 0; i < OZ_N_NUMBERINGS; i++)
    g_string_append_printf(ids, "%s%s", i > 0 ? ", " : "", oz_numberings[i].id);
  return oz_cli_misuse(command, _("There is no numbering “%s”. Choose from: %s"), name, ids->str);
}

OzExit oz_cli_pairing_read(OzCliPairing *self, const OzCliCommand *command) {
  OzCompareOptions *options = &self->options;
  options->leave_out = (self->leave_out_unlabelled ? OZ_LEAVE_OUT_UNLABELLED : 0) |
                       (self->leave_out_unknown ? OZ_LEAVE_OUT_UNKNOWN : 0);
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    const char *name = self->numberings[role];
    options->numberings[role] = name != NULL ? oz_numbering_find(name) : NULL;
    if (name != NULL && options->numberings[role] == NULL)
      return refuse_numbering(command, name);
  }
  g_autofree char *text = self->maps != NULL ? g_strjoinv(",", self->maps) : g_strdup("");
  g_autoptr(GError) error = NULL;
  if (*text != '\0' || self->keep_numbers)
    options->mapping = oz_mapping_parse(text, &error);
  return error != NULL ? oz_cli_misuse(command, "--map: %s", error->message) : OZ_EXIT_SUCCESS;
}

static char *describe_label(const OzPairing *pairing, OzRole role, guint16 label) {
  const OzStructure *structure = oz_pairing_find_structure(pairing, role, label);
  if (structure->name == NULL)
    return g_strdup_printf("%d", label);
  g_autofree char *name = oz_structure_display_name(structure);
  return g_strdup_printf("%d (%s)", label, name);
}

static void tell_pairs(const OzPairing *proposal) {
  g_autofree double *dice = oz_pairing_measure(proposal);
  for (guint i = 0; i < proposal->mapping->len; i++) {
    const OzLabelPair pair = g_array_index(proposal->mapping, OzLabelPair, i);
    if (pair.to <= 0 || proposal->counts[OZ_ROLE_MASK][pair.from] == 0)
      continue;
    g_autofree char *from = describe_label(proposal, OZ_ROLE_MASK, pair.from);
    g_autofree char *to = describe_label(proposal, OZ_ROLE_TRUTH, pair.to);
    oz_cli_tell(_("  mask %s → truth %s, Dice %.2f"), from, to, dice[pair.from]);
  }
}

void oz_cli_tell_proposal(const OzPairing *proposal, const OzCompareOptions *given) {
  g_autofree char *mapping = oz_pairing_to_string(proposal);
  tell_pairs(proposal);
  oz_cli_tell("%s", _("To pair the labels so, add:"));
  oz_cli_tell("  --map %s", mapping);
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    const OzNumbering *numbering = proposal->numberings[role];
    if (numbering == given->numberings[role])
      continue;
    oz_cli_tell(role == OZ_ROLE_MASK ? _("If the mask is numbered as in %s, add:")
                                     : _("If the truth is numbered as in %s, add:"),
                numbering->title);
    oz_cli_tell("  --%s %s", numbering_options[role], numbering->id);
  }
  oz_cli_tell("%s", _("To score the numbers as they are, add:"));
  oz_cli_tell("  --keep-numbers");
}

OzComparison *oz_cli_pairing_compare(const OzCliPairing *self, OzMask *mask, OzMask *truth,
                                     const char *mask_path, const char *truth_path,
                                     GCancellable *cancellable) {
  g_autoptr(OzPairing) proposal = NULL;
  g_autoptr(GError) error = NULL;
  OzComparison *comparison =
      oz_compare(mask, truth, &self->options, &proposal, cancellable, &error);
  if (comparison != NULL)
    oz_cli_warn(NULL, comparison->warnings);
  else
    oz_cli_tell(_("organza-cli: %s and %s: %s"), mask_path, truth_path, error->message);
  if (proposal != NULL)
    oz_cli_tell_proposal(proposal, &self->options);
  return comparison;
}
