#include "ui/compare/oz-pairing-row.h"

#include <glib/gi18n.h>

#include "ui/core/oz-color-swatch.h"

/* Beyond this many, a list offers only partners that are chosen or overlap. */
#define MAX_CHOICES 300
#define MAX_LIST_HEIGHT 300

struct _OzPairingRow {
  GtkBox parent_instance;
  GtkLabel *name, *partners, *dice;
  GtkMenuButton *button;
  OzPairing *pairing;
  guint16 label;
};

/* A label of the truth, and the voxels that it shares with the row's. */
typedef struct {
  guint16 label;
  size_t shared;
} Offer;

static guint edited_signal;

G_DEFINE_FINAL_TYPE(OzPairingRow, oz_pairing_row, GTK_TYPE_BOX)

char *oz_pairing_describe(const OzPairing *pairing, OzRole role, guint16 label) {
  const OzStructure *structure = oz_pairing_find_structure(pairing, role, label);
  if (structure == NULL || structure->name == NULL)
    return g_strdup_printf(_("Label %d"), label);
  g_autofree char *name = oz_structure_display_name(structure);
  return g_strdup_printf("%d\u00a0%s", label, name);
}

/* The truth's labels that the mapping gives it, as guint16. */
static GArray *list_partners(OzPairingRow *self) {
  GArray *partners = g_array_new(FALSE, FALSE, sizeof(guint16));
  for (guint i = 0; i < self->pairing->mapping->len; i++) {
    const OzLabelPair pair = g_array_index(self->pairing->mapping, OzLabelPair, i);
    if (pair.from == self->label && pair.to > 0 &&
        oz_pairing_find_structure(self->pairing, OZ_ROLE_TRUTH, pair.to) != NULL)
      g_array_append_vals(partners, &(guint16){pair.to}, 1);
  }
  return partners;
}

static void toggled_cb(OzPairingRow *self, GtkCheckButton *check) {
  const guint16 toggled = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(check), "label"));
  GArray *mapping = self->pairing->mapping;
  g_autoptr(GArray) partners = list_partners(self);
  oz_mapping_remove(mapping, self->label);
  const guint n_others = mapping->len;
  for (guint i = 0; i < partners->len; i++)
    if (g_array_index(partners, guint16, i) != toggled)
      oz_mapping_add(mapping, self->label, g_array_index(partners, guint16, i));
  if (gtk_check_button_get_active(check))
    oz_mapping_add(mapping, self->label, toggled);
  if (mapping->len == n_others)
    oz_mapping_add(mapping, self->label, OZ_NO_PARTNER);
  g_signal_emit(self, edited_signal, 0);
}

static int compare_offers(gconstpointer first, gconstpointer second) {
  const Offer *a = first, *b = second;
  return (a->shared < b->shared) - (a->shared > b->shared);
}

/* Those that it overlaps most come first. */
static GArray *list_offers(OzPairingRow *self) {
  const OzPairing *pairing = self->pairing;
  g_autofree size_t *shared = g_new0(size_t, G_MAXUINT16 + 1);
  for (guint i = 0; i < pairing->overlaps->len; i++) {
    const OzOverlap *overlap = &g_array_index(pairing->overlaps, OzOverlap, i);
    if (overlap->labels[OZ_ROLE_MASK] == self->label)
      shared[overlap->labels[OZ_ROLE_TRUTH]] = overlap->count;
  }
  const GPtrArray *structures = pairing->structures[OZ_ROLE_TRUTH];
  GArray *offers = g_array_new(FALSE, FALSE, sizeof(Offer));
  for (guint i = 0; i < structures->len; i++) {
    const guint16 label = ((const OzStructure *)structures->pdata[i])->number;
    if (i < MAX_CHOICES || shared[label] > 0 ||
        oz_mapping_has(pairing->mapping, self->label, label))
      g_array_append_vals(offers, &(Offer){label, shared[label]}, 1);
  }
  g_array_sort(offers, compare_offers);
  return offers;
}

static GtkWidget *check_new(OzPairingRow *self, const Offer *offer) {
  const size_t size = self->pairing->counts[OZ_ROLE_MASK][self->label];
  g_autofree char *name = oz_pairing_describe(self->pairing, OZ_ROLE_TRUTH, offer->label);
  const double percent = offer->shared > 0 ? 100.0 * offer->shared / size : 0;
  g_autofree char *text =
      percent >= 1 ? g_strdup_printf(_("%s (covers %.0f%% of it)"), name, percent) : g_strdup(name);
  GtkWidget *check = gtk_check_button_new_with_label(text);
  gtk_check_button_set_active(GTK_CHECK_BUTTON(check),
                              oz_mapping_has(self->pairing->mapping, self->label, offer->label));
  g_object_set_data(G_OBJECT(check), "label", GUINT_TO_POINTER(offer->label));
  g_signal_connect_swapped(check, "toggled", G_CALLBACK(toggled_cb), self);
  return check;
}

static void create_popup_cb(GtkMenuButton *button, gpointer data) {
  OzPairingRow *self = data;
  g_autoptr(GArray) offers = list_offers(self);
  GtkWidget *list = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
  for (guint i = 0; i < offers->len; i++)
    gtk_box_append(GTK_BOX(list), check_new(self, &g_array_index(offers, Offer, i)));
  GtkWidget *scroller =
      g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", list, "hscrollbar-policy", GTK_POLICY_NEVER,
                   "propagate-natural-height", TRUE, "max-content-height", MAX_LIST_HEIGHT, NULL);
  gtk_viewport_set_scroll_to_focus(GTK_VIEWPORT(gtk_widget_get_parent(list)), TRUE);
  gtk_menu_button_set_popover(button, g_object_new(GTK_TYPE_POPOVER, "child", scroller, NULL));
}

void oz_pairing_row_refresh(OzPairingRow *self, const double *dice) {
  const OzStructure *structure =
      oz_pairing_find_structure(self->pairing, OZ_ROLE_MASK, self->label);
  g_autofree char *name = oz_pairing_describe(self->pairing, OZ_ROLE_MASK, self->label);
  if (structure != NULL)
    oz_label_set_with_dot(self->name, structure->color, name);

  g_autoptr(GArray) partners = list_partners(self);
  g_autoptr(GString) text = g_string_new(partners->len > 0 ? "" : _("Not in the truth"));
  for (guint i = 0; i < partners->len; i++) {
    g_autofree char *partner =
        oz_pairing_describe(self->pairing, OZ_ROLE_TRUTH, g_array_index(partners, guint16, i));
    g_string_append_printf(text, "%s%s", i > 0 ? " + " : "", partner);
  }
  gtk_label_set_text(self->partners, text->str);
  gtk_widget_set_opacity(GTK_WIDGET(self->partners), partners->len > 0 ? 1 : 0.55);
  g_autofree char *spoken = g_strdup_printf(_("Partner of %s: %s"), name, text->str);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 spoken, -1);

  const gboolean is_scored = partners->len > 0 && dice[self->label] >= 0;
  g_autofree char *figure = is_scored ? g_strdup_printf("%.2f", dice[self->label]) : g_strdup("–");
  gtk_label_set_text(self->dice, figure);
}

void oz_pairing_row_show(OzPairingRow *self, OzPairing *pairing, guint16 label,
                         const double *dice) {
  self->pairing = pairing;
  self->label = label;
  oz_pairing_row_refresh(self, dice);
}

static void oz_pairing_row_dispose(GObject *object) {
  gtk_widget_dispose_template(GTK_WIDGET(object), OZ_TYPE_PAIRING_ROW);
  G_OBJECT_CLASS(oz_pairing_row_parent_class)->dispose(object);
}

static void oz_pairing_row_class_init(OzPairingRowClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->dispose = oz_pairing_row_dispose;
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/compare/oz-pairing-row.ui");
  gtk_widget_class_set_css_name(widget_class, "pairingrow");
  gtk_widget_class_bind_template_child(widget_class, OzPairingRow, name);
  gtk_widget_class_bind_template_child(widget_class, OzPairingRow, partners);
  gtk_widget_class_bind_template_child(widget_class, OzPairingRow, dice);
  gtk_widget_class_bind_template_child(widget_class, OzPairingRow, button);
  edited_signal = g_signal_new("edited", OZ_TYPE_PAIRING_ROW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 0);
}

static void oz_pairing_row_init(OzPairingRow *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_menu_button_set_create_popup_func(self->button, create_popup_cb, self, NULL);
}
