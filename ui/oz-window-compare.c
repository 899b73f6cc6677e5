/* Measuring the mask against the truth. */
#include "oz-window-private.h"

#include <glib/gi18n.h>

#include "base/oz-error.h"

#define PROPOSAL_HEIGHT 260 /* pixels, beyond which it scrolls */

typedef struct {
  OzMask *mask, *truth;
  GArray *mapping;
  OzPairing *proposal;
  OzComparison *result;
} Comparing;

static void start_comparing(OzWindow *self, GArray *mapping);

static void comparing_free(gpointer data) {
  Comparing *comparing = data;
  oz_mask_unref(comparing->mask);
  oz_mask_unref(comparing->truth);
  g_clear_pointer(&comparing->mapping, g_array_unref);
  g_clear_pointer(&comparing->proposal, oz_pairing_free);
  g_clear_pointer(&comparing->result, oz_comparison_free);
  g_free(comparing);
}

static void compare_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Comparing *comparing = data;
  comparing->result = oz_compare(comparing->mask, comparing->truth,
                                 &(OzCompareOptions){.mapping = comparing->mapping},
                                 &comparing->proposal, cancellable, error);
  if (comparing->result != NULL && comparing->mapping != NULL && comparing->mapping->len > 0)
    g_ptr_array_add(comparing->result->warnings,
                    g_strdup(_("Labels are paired by the numbering that you accepted.")));
}

static char *describe_label(const OzMask *mask, guint16 label) {
  const OzStructure *structure = oz_mask_find_structure(mask, label);
  if (structure == NULL || structure->name == NULL)
    return g_strdup_printf("%d", label);
  g_autofree char *name = oz_structure_display_name(structure);
  return g_strdup_printf("%d (%s)", label, name);
}

static GtkWidget *proposal_widget_new(const Comparing *comparing) {
  g_autoptr(GString) lines = g_string_new(NULL);
  for (guint i = 0; i < comparing->proposal->mapping->len; i++) {
    OzLabelPair pair = g_array_index(comparing->proposal->mapping, OzLabelPair, i);
    g_autofree char *from = describe_label(comparing->mask, pair.from);
    g_autofree char *to = describe_label(comparing->truth, pair.to);
    g_string_append(lines, i > 0 ? "\n" : "");
    if (oz_mask_find_structure(comparing->truth, pair.to) != NULL)
      g_string_append_printf(lines, _("Mask %s → truth %s"), from, to);
    else
      g_string_append_printf(lines, _("Mask %s → not in the truth"), from);
  }
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", lines->str, "wrap", TRUE, "wrap-mode",
                                  PANGO_WRAP_WORD_CHAR, NULL);
  return g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", label, "hscrollbar-policy",
                      GTK_POLICY_NEVER, "propagate-natural-height", TRUE, "max-content-height",
                      PROPOSAL_HEIGHT, NULL);
}

static void numbering_answered_cb(OzWindow *self, const char *response, GObject *question) {
  g_autoptr(GArray) unchanged = g_array_new(FALSE, FALSE, sizeof(OzLabelPair));
  if (g_str_equal(response, "proposed"))
    start_comparing(self, g_object_get_data(question, "proposal"));
  else if (g_str_equal(response, "keep"))
    start_comparing(self, unchanged);
}

static void ask_about_numbering(OzWindow *self, const Comparing *comparing) {
  AdwMessageDialog *question = oz_window_new_question(
      self, _("Are the Structures Numbered Differently?"),
      _("The mask and the ground truth overlap far better when their labels are paired as below. "
        "Neither file is changed."));
  adw_message_dialog_set_extra_child(question, proposal_widget_new(comparing));
  adw_message_dialog_add_response(question, "keep", _("_Keep the Numbers"));
  adw_message_dialog_add_response(question, "proposed", _("_Use This Numbering"));
  adw_message_dialog_set_response_appearance(question, "proposed", ADW_RESPONSE_SUGGESTED);
  g_object_set_data_full(G_OBJECT(question), "proposal", g_array_ref(comparing->proposal->mapping),
                         (GDestroyNotify)g_array_unref);
  g_signal_connect_swapped(question, "response", G_CALLBACK(numbering_answered_cb), self);
  g_set_weak_pointer(&self->numbering_question, GTK_WINDOW(question));
  gtk_window_present(GTK_WINDOW(question));
}

static void compared_cb(gpointer owner, gpointer data, const GError *error) {
  OzWindow *self = owner;
  Comparing *comparing = data;
  if (g_error_matches(error, OZ_ERROR, OZ_ERROR_AMBIGUOUS) && comparing->proposal != NULL)
    ask_about_numbering(self, comparing);
  else if (error != NULL)
    oz_window_show_error(self, _("Could Not Compare With the Ground Truth"), error->message);
  oz_state_set_comparison(self->state, g_steal_pointer(&comparing->result));
}

static void start_comparing(OzWindow *self, GArray *mapping) {
  static const OzJobKind kind = {compare_worker, compared_cb, comparing_free};
  const OzLayer *mask = oz_window_get_layer(self, OZ_ROLE_MASK);
  const OzLayer *truth = oz_window_get_layer(self, OZ_ROLE_TRUTH);
  if (mask == NULL || truth == NULL)
    return;
  Comparing *comparing = g_new0(Comparing, 1);
  comparing->mask = oz_mask_ref(mask->mask);
  comparing->truth = oz_mask_ref(truth->mask);
  comparing->mapping = mapping != NULL ? g_array_ref(mapping) : NULL;
  oz_job_start(&self->comparing, &kind, self, comparing);
  oz_window_update(self);
}

/* Starts afresh, if there are a mask and a truth. */
static void compare_cb(gpointer data) {
  OzWindow *self = data;
  oz_job_cancel(&self->comparing);
  oz_window_withdraw_question(self, self->numbering_question);
  start_comparing(self, NULL);
}

static gboolean can_compare_cb(gpointer data) {
  OzWindow *self = data;
  return oz_window_get_layer(self, OZ_ROLE_MASK) != NULL &&
         oz_window_get_layer(self, OZ_ROLE_TRUTH) != NULL &&
         oz_state_get_comparison(self->state) == NULL && self->comparing == NULL;
}

static void state_changed_cb(OzWindow *self, OzChange changes) {
  if ((changes & OZ_CHANGE_LAYERS) && oz_state_get_comparison(self->state) == NULL)
    compare_cb(self);
}

void oz_window_init_comparing(OzWindow *self) {
  static const OzCommand compare = {"compare", N_("Compare"), .run = compare_cb, can_compare_cb};
  oz_window_add_commands(self, _("Ground Truth"), &compare, 1, self);
  g_signal_connect_swapped(self->state, "changed", G_CALLBACK(state_changed_cb), self);
}
