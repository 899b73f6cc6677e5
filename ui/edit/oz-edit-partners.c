/* The list of what a structure or a mask can be combined with. */
#include <glib/gi18n.h>

#include "ui/core/oz-drop-down.h"
#include "ui/core/oz-mask-layer-name.h"
#include "ui/edit/oz-edit-private.h"
#include "ui/viewer/oz-structure-list.h"

typedef struct {
  OzMaskLayer *layer; /* NULL for the entry that asks for a choice */
  guint16 label;      /* 0 for the whole mask */
} Partner;

struct _OzEditPartners {
  GArray *listed;     /* Partner, in the order of the drop-down */
  Partner chosen;     /* holds a reference */
  OzOperand *operand; /* where that is of another mask */
  gboolean is_listing;
};

static GtkDropDown *get_list(OzEdit *self) {
  return GTK_DROP_DOWN(oz_edit_get_widget(self, "partner"));
}

static void choose(OzEdit *edit, Partner partner) {
  OzEditPartners *self = edit->partners;
  if (partner.layer != NULL)
    oz_mask_layer_ref(partner.layer);
  g_clear_pointer(&self->chosen.layer, oz_mask_layer_unref);
  g_clear_pointer(&self->operand, oz_operand_unref);
  self->chosen = partner;
  if (partner.layer != NULL && partner.layer != oz_edit_get_mask(edit)) {
    self->operand = oz_operand_new();
    self->operand->other = oz_mask_layer_snapshot(partner.layer);
  }
}

static void list_layer(OzEdit *edit, OzMaskLayer *layer, GStrvBuilder *names) {
  const gboolean is_own = layer == oz_edit_get_mask(edit);
  g_autofree char *mask = oz_mask_layer_name(edit->state, layer);
  if (!is_own) {
    g_autofree char *name = g_strdup_printf(_("All of %s"), mask);
    g_strv_builder_add(names, name);
    g_array_append_val(edit->partners->listed, ((Partner){layer, 0}));
  }
  for (guint i = 0; i < layer->mask->structures->len; i++) {
    const OzStructure *structure = layer->mask->structures->pdata[i];
    g_autofree char *own = oz_state_name_structure(edit->state, structure);
    /* Translators: a structure, and the mask that it is in. */
    g_autofree char *name = g_strdup_printf(_("%s in %s"), own, mask);
    g_strv_builder_add(names, is_own ? own : name);
    g_array_append_val(edit->partners->listed, ((Partner){layer, structure->number}));
  }
}

void oz_edit_list_partners(OzEdit *edit) {
  OzEditPartners *self = edit->partners;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add(builder, _("Choose…"));
  g_array_set_size(self->listed, 1);
  if (oz_edit_get_mask(edit) != NULL) {
    const GPtrArray *layers = oz_state_get_case(edit->state)->layers;
    list_layer(edit, oz_edit_get_mask(edit), builder);
    for (guint i = 0; i < layers->len; i++)
      if (layers->pdata[i] != oz_edit_get_mask(edit))
        list_layer(edit, layers->pdata[i], builder);
  }
  guint place = self->listed->len - 1;
  const Partner *listed = (const Partner *)self->listed->data;
  while (place > 0 &&
         (listed[place].layer != self->chosen.layer || listed[place].label != self->chosen.label))
    place--;
  choose(edit, listed[place]);
  g_auto(GStrv) names = g_strv_builder_end(builder);
  GListModel *model = gtk_drop_down_get_model(get_list(edit));
  self->is_listing = TRUE;
  gtk_string_list_splice(GTK_STRING_LIST(model), 0, g_list_model_get_n_items(model),
                         (const char *const *)names);
  gtk_drop_down_set_selected(get_list(edit), place);
  oz_drop_down_offer_search(get_list(edit), self->listed->len > OZ_STRUCTURES_AT_A_GLANCE);
  self->is_listing = FALSE;
}

void oz_edit_forget_partner(OzEdit *edit) {
  choose(edit, (Partner){0});
}

gboolean oz_edit_read_partner(OzEdit *edit, OzOperation *operation) {
  const OzEditPartners *self = edit->partners;
  operation->other_label = self->chosen.label;
  operation->operand = self->operand;
  if (self->chosen.label == 0)
    operation->label = 0;
  return self->chosen.layer != NULL;
}

static void chosen_cb(OzEdit *edit) {
  OzEditPartners *self = edit->partners;
  const guint place = gtk_drop_down_get_selected(get_list(edit));
  if (self->is_listing || edit->tool != OZ_EDIT_COMBINE || place >= self->listed->len)
    return;
  choose(edit, g_array_index(self->listed, Partner, place));
  oz_edit_update_preview(edit);
}

void oz_edit_init_partners(OzEdit *edit) {
  edit->partners = g_new0(OzEditPartners, 1);
  edit->partners->listed = g_array_new(FALSE, TRUE, sizeof(Partner));
  g_signal_connect_swapped(get_list(edit), "notify::selected", G_CALLBACK(chosen_cb), edit);
}

void oz_edit_free_partners(OzEdit *edit) {
  g_signal_handlers_disconnect_by_data(get_list(edit), edit);
  oz_edit_forget_partner(edit);
  g_array_unref(edit->partners->listed);
  g_free(edit->partners);
}
