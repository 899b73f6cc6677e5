#include "engine/case/oz-pairing-choices.h"

/* What the user decided for one mask and truth. */
typedef struct {
  OzMaskLayer *layers[OZ_N_ROLES];
  OzPairing *pairing;
  guint by_hand; /* its number among those that were made by hand, or 0 */
} Choice;

struct _OzPairingChoices {
  const OzCase *open_case;
  GArray *choices; /* Choice, oldest first */
  OzCompareOptions defaults;
  char *default_model;
  OzLeaveOut leave_out;
};

static void choice_clear(gpointer data) {
  Choice *choice = data;
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    oz_mask_layer_unref(choice->layers[role]);
  oz_pairing_free(choice->pairing);
}

/* For this mask and truth, or else the latest for another mask and this truth, or NULL. */
static Choice *find_choice(const OzPairingChoices *self) {
  Choice *found = NULL;
  for (guint i = 0; i < self->choices->len; i++) {
    Choice *choice = &g_array_index(self->choices, Choice, i);
    if (choice->layers[OZ_ROLE_TRUTH] != self->open_case->current[OZ_ROLE_TRUTH])
      continue;
    if (choice->layers[OZ_ROLE_MASK] == self->open_case->current[OZ_ROLE_MASK])
      return choice;
    found = choice;
  }
  return found;
}

void oz_pairing_choices_remember(OzPairingChoices *self, OzPairing *pairing) {
  Choice *former = find_choice(self), choice = {.pairing = pairing};
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    choice.layers[role] = oz_mask_layer_ref(self->open_case->current[role]);
  if (former != NULL && former->layers[OZ_ROLE_MASK] == self->open_case->current[OZ_ROLE_MASK]) {
    choice.by_hand = former->by_hand;
    g_array_remove_index(self->choices, former - &g_array_index(self->choices, Choice, 0));
  }
  g_array_append_val(self->choices, choice);
}

void oz_pairing_choices_mark_by_hand(OzPairingChoices *self) {
  static int count; /* of all cases, so that no two have one number */
  find_choice(self)->by_hand = g_atomic_int_add(&count, 1) + 1;
}

guint oz_pairing_choices_identify_by_hand(const OzPairingChoices *self) {
  const Choice *choice = find_choice(self);
  return choice != NULL && choice->layers[OZ_ROLE_MASK] == self->open_case->current[OZ_ROLE_MASK]
             ? choice->by_hand
             : 0;
}

void oz_pairing_choices_forget_closed(OzPairingChoices *self) {
  const OzCase *open_case = self->open_case;
  for (guint i = self->choices->len; i > 0; i--) {
    const Choice *choice = &g_array_index(self->choices, Choice, i - 1);
    if (!g_ptr_array_find(open_case->layers, choice->layers[OZ_ROLE_MASK], NULL) ||
        !g_ptr_array_find(open_case->layers, choice->layers[OZ_ROLE_TRUTH], NULL))
      g_array_remove_index(self->choices, i - 1);
  }
}

static void forget_defaults(OzPairingChoices *self) {
  g_clear_pointer(&self->defaults.mapping, g_array_unref);
  g_clear_pointer(&self->default_model, g_free);
  self->defaults = (OzCompareOptions){0};
}

static OzCompareOptions recall_defaults(const OzPairingChoices *self) {
  OzCompareOptions options = self->defaults;
  if (self->default_model != NULL &&
      g_strcmp0(self->default_model, self->open_case->current[OZ_ROLE_MASK]->mask->model) != 0)
    return (OzCompareOptions){.numberings[OZ_ROLE_TRUTH] = options.numberings[OZ_ROLE_TRUTH]};
  if (options.mapping != NULL)
    g_array_ref(options.mapping);
  return options;
}

OzCompareOptions oz_pairing_choices_recall(const OzPairingChoices *self) {
  const Choice *choice = find_choice(self);
  OzCompareOptions options = {0};
  if (choice == NULL)
    return recall_defaults(self);
  options.numberings[OZ_ROLE_TRUTH] = choice->pairing->numberings[OZ_ROLE_TRUTH];
  if (choice->layers[OZ_ROLE_MASK] == self->open_case->current[OZ_ROLE_MASK])
    options.mapping = oz_pairing_carry_over(
        choice->pairing, self->open_case->current[OZ_ROLE_MASK]->mask->structures,
        &options.numberings[OZ_ROLE_MASK]);
  return options;
}

void oz_pairing_choices_set_defaults(OzPairingChoices *self, const OzCompareOptions *options,
                                     const char *model) {
  forget_defaults(self);
  self->defaults = *options;
  if (options->mapping != NULL)
    g_array_ref(options->mapping);
  self->default_model = g_strdup(model);
  self->leave_out = options->leave_out;
}

OzLeaveOut oz_pairing_choices_get_leave_out(const OzPairingChoices *self) {
  return self->leave_out;
}

void oz_pairing_choices_set_leave_out(OzPairingChoices *self, OzLeaveOut leave_out) {
  self->leave_out = leave_out;
}

OzPairingChoices *oz_pairing_choices_new(const OzCase *open_case) {
  OzPairingChoices *self = g_new0(OzPairingChoices, 1);
  self->open_case = open_case;
  self->choices = g_array_new(FALSE, FALSE, sizeof(Choice));
  g_array_set_clear_func(self->choices, choice_clear);
  return self;
}

void oz_pairing_choices_free(OzPairingChoices *self) {
  forget_defaults(self);
  g_array_unref(self->choices);
  g_free(self);
}
