#include "ui/compare/oz-pairing-dialog.h"

#include <glib/gi18n.h>

#include "ui/compare/oz-pairing-row.h"

#define MAX_NAMED 8 /* of the truth's structures without a partner */

struct _OzPairingDialog {
  AdwWindow parent_instance;
  GtkLabel *explanation, *remark;
  GtkDropDown *mask_numbering, *truth_numbering;
  GtkStringList *labels; /* the mask's numbers, one for each row */
  GtkCheckButton *leave_out_check;
  GtkWidget *apply_button;

  OzLiveComparison *live;
  OzPairing *pairing;
  double *dice;
  gboolean is_by_hand; /* a row has been changed, which no button does again */
};

static guint changed_signal;

G_DEFINE_FINAL_TYPE(OzPairingDialog, oz_pairing_dialog, ADW_TYPE_WINDOW)

static guint16 label_at(OzPairingDialog *self, OzRole role, guint i) {
  return ((const OzStructure *)self->pairing->structures[role]->pdata[i])->number;
}

static GtkDropDown *get_drop_down(OzPairingDialog *self, OzRole role) {
  return role == OZ_ROLE_MASK ? self->mask_numbering : self->truth_numbering;
}

/* Showing */

static void tell_of_truth_without_partner(OzPairingDialog *self) {
  const OzPairing *pairing = self->pairing;
  g_autofree guint8 *paired = g_new0(guint8, G_MAXUINT16 + 1);
  for (guint i = 0; i < pairing->mapping->len; i++)
    paired[MAX(g_array_index(pairing->mapping, OzLabelPair, i).to, 0)] = TRUE;
  g_autoptr(GString) names = g_string_new(NULL);
  int count = 0;
  for (guint i = 0; i < pairing->structures[OZ_ROLE_TRUTH]->len; i++) {
    const guint16 label = label_at(self, OZ_ROLE_TRUTH, i);
    if (paired[label] || pairing->counts[OZ_ROLE_TRUTH][label] == 0 || count++ > MAX_NAMED)
      continue;
    g_autofree char *name = oz_pairing_describe(pairing, OZ_ROLE_TRUTH, label);
    g_string_append_printf(names, "%s%s", count > 1 ? ", " : "", count > MAX_NAMED ? "…" : name);
  }
  g_autofree char *text =
      count > 0 ? g_strdup_printf(ngettext("%d structure of the truth has no partner: %s",
                                           "%d structures of the truth have no partner: %s", count),
                                  count, names->str)
                : g_strdup(_("Every structure of the truth has a partner."));
  gtk_widget_remove_css_class(GTK_WIDGET(self->remark), "error");
  gtk_label_set_text(self->remark, text);
}

static void refresh(OzPairingDialog *self) {
  g_free(self->dice);
  self->dice = oz_pairing_measure(self->pairing);
  tell_of_truth_without_partner(self);
  g_signal_emit(self, changed_signal, 0);
}

static void show_numberings(OzPairingDialog *self) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    const OzNumbering *numbering = self->pairing->numberings[role];
    gtk_drop_down_set_selected(get_drop_down(self, role),
                               numbering != NULL ? numbering - oz_numberings + 1 : 0);
  }
}

/* Those that the mask draws come first. */
static void list_rows(OzPairingDialog *self) {
  g_autoptr(GPtrArray) numbers = g_ptr_array_new_with_free_func(g_free);
  for (int drawn = TRUE; drawn >= FALSE; drawn--) {
    for (guint i = 0; i < self->pairing->structures[OZ_ROLE_MASK]->len; i++) {
      const guint16 label = label_at(self, OZ_ROLE_MASK, i);
      if ((self->pairing->counts[OZ_ROLE_MASK][label] > 0) == drawn)
        g_ptr_array_add(numbers, g_strdup_printf("%d", label));
    }
  }
  g_ptr_array_add(numbers, NULL);
  gtk_string_list_splice(self->labels, 0, g_list_model_get_n_items(G_LIST_MODEL(self->labels)),
                         (const char *const *)numbers->pdata);
}

static void row_outdated_cb(OzPairingDialog *self, OzPairingRow *row) {
  oz_pairing_row_refresh(row, self->dice);
}

static void row_edited_cb(OzPairingDialog *self) {
  self->is_by_hand = TRUE;
  refresh(self);
}

static void setup_row_cb(OzPairingDialog *self, GtkListItem *item) {
  GtkWidget *row = g_object_new(OZ_TYPE_PAIRING_ROW, NULL);
  g_signal_connect_object(row, "edited", G_CALLBACK(row_edited_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self, "changed", G_CALLBACK(row_outdated_cb), row, 0);
  gtk_list_item_set_child(item, row);
  gtk_list_item_set_activatable(item, FALSE);
}

static void bind_row_cb(OzPairingDialog *self, GtkListItem *item) {
  const char *number = gtk_string_object_get_string(gtk_list_item_get_item(item));
  oz_pairing_row_show(OZ_PAIRING_ROW(gtk_list_item_get_child(item)), self->pairing,
                      g_ascii_strtoull(number, NULL, 10), self->dice);
}

/* Editing */

static void numbering_chosen_cb(OzPairingDialog *self, GParamSpec *unused, GtkDropDown *drop_down) {
  const OzRole role = drop_down == self->mask_numbering ? OZ_ROLE_MASK : OZ_ROLE_TRUTH;
  const guint position = gtk_drop_down_get_selected(drop_down);
  const OzNumbering *numbering = position > 0 ? &oz_numberings[position - 1] : NULL;
  if (self->pairing == NULL || numbering == self->pairing->numberings[role])
    return;
  g_autoptr(GError) error = NULL;
  if (!oz_pairing_set_numbering(self->pairing, role, numbering, &error)) {
    show_numberings(self);
    gtk_widget_add_css_class(GTK_WIDGET(self->remark), "error");
    gtk_label_set_text(self->remark, error->message);
    return;
  }
  g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
  if (!oz_pairing_find(self->pairing, warnings))
    oz_pairing_propose(self->pairing);
  refresh(self);
  list_rows(self);
}

static void by_overlap_cb(OzPairingDialog *self) {
  self->is_by_hand = FALSE;
  oz_pairing_propose(self->pairing);
  refresh(self);
}

static void by_number_cb(OzPairingDialog *self) {
  g_autoptr(GArray) unchanged = oz_mapping_new();
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    oz_pairing_set_numbering(self->pairing, role, NULL, NULL);
  oz_pairing_set_mapping(self->pairing, unchanged);
  self->is_by_hand = FALSE;
  show_numberings(self);
  refresh(self);
  list_rows(self);
}

static void apply_cb(OzPairingDialog *self) {
  const OzLeaveOut others = oz_live_comparison_get_leave_out(self->live) & ~OZ_LEAVE_OUT_UNLABELLED;
  const gboolean leave_out = gtk_check_button_get_active(self->leave_out_check);
  oz_live_comparison_accept(self->live, oz_pairing_copy(self->pairing), self->is_by_hand);
  oz_live_comparison_set_leave_out(self->live, others | (leave_out ? OZ_LEAVE_OUT_UNLABELLED : 0));
  gtk_window_destroy(GTK_WINDOW(self));
}

static void oz_pairing_dialog_dispose(GObject *object) {
  gtk_widget_dispose_template(GTK_WIDGET(object), OZ_TYPE_PAIRING_DIALOG);
  g_clear_object(&OZ_PAIRING_DIALOG(object)->live);
  G_OBJECT_CLASS(oz_pairing_dialog_parent_class)->dispose(object);
}

static void oz_pairing_dialog_finalize(GObject *object) {
  oz_pairing_free(OZ_PAIRING_DIALOG(object)->pairing);
  g_free(OZ_PAIRING_DIALOG(object)->dice);
  G_OBJECT_CLASS(oz_pairing_dialog_parent_class)->finalize(object);
}

static void oz_pairing_dialog_class_init(OzPairingDialogClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->dispose = oz_pairing_dialog_dispose;
  G_OBJECT_CLASS(klass)->finalize = oz_pairing_dialog_finalize;
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/compare/oz-pairing-dialog.ui");
  gtk_widget_class_bind_template_child(widget_class, OzPairingDialog, explanation);
  gtk_widget_class_bind_template_child(widget_class, OzPairingDialog, remark);
  gtk_widget_class_bind_template_child(widget_class, OzPairingDialog, mask_numbering);
  gtk_widget_class_bind_template_child(widget_class, OzPairingDialog, truth_numbering);
  gtk_widget_class_bind_template_child(widget_class, OzPairingDialog, labels);
  gtk_widget_class_bind_template_child(widget_class, OzPairingDialog, leave_out_check);
  gtk_widget_class_bind_template_child(widget_class, OzPairingDialog, apply_button);
  gtk_widget_class_bind_template_callback(widget_class, setup_row_cb);
  gtk_widget_class_bind_template_callback(widget_class, bind_row_cb);
  gtk_widget_class_bind_template_callback(widget_class, numbering_chosen_cb);
  gtk_widget_class_bind_template_callback(widget_class, by_overlap_cb);
  gtk_widget_class_bind_template_callback(widget_class, by_number_cb);
  gtk_widget_class_bind_template_callback(widget_class, apply_cb);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  changed_signal = g_signal_new("changed", OZ_TYPE_PAIRING_DIALOG, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
}

static void oz_pairing_dialog_init(OzPairingDialog *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  g_autoptr(GtkStringList) titles = gtk_string_list_new(NULL);
  gtk_string_list_append(titles, _("As in the file"));
  for (size_t i = 0; i < OZ_N_NUMBERINGS; i++)
    gtk_string_list_append(titles, oz_numberings[i].title);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    gtk_drop_down_set_model(get_drop_down(self, role), G_LIST_MODEL(titles));
}

GtkWindow *oz_pairing_dialog_new(GtkWindow *parent, OzLiveComparison *live,
                                 const OzPairing *pairing) {
  OzPairingDialog *self = g_object_new(OZ_TYPE_PAIRING_DIALOG, "transient-for", parent, NULL);
  const gboolean is_proposal = pairing == oz_live_comparison_get_proposal(live);
  self->live = g_object_ref(live);
  self->pairing = oz_pairing_copy(pairing);
  g_signal_connect_object(live, "layers-replaced", G_CALLBACK(gtk_window_destroy), self,
                          G_CONNECT_SWAPPED);
  if (is_proposal)
    gtk_label_set_text(self->explanation,
                       _("The mask and the truth seem to number their structures differently. They "
                         "overlap far better when paired as below. Neither file is changed."));
  gtk_check_button_set_active(self->leave_out_check, (oz_live_comparison_get_leave_out(live) &
                                                      OZ_LEAVE_OUT_UNLABELLED) != 0);
  show_numberings(self);
  refresh(self);
  list_rows(self);
  gtk_window_set_focus(GTK_WINDOW(self), self->apply_button);
  return GTK_WINDOW(self);
}
