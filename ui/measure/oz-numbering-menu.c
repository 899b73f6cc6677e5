#include "ui/measure/oz-numbering-menu.h"

#include <glib/gi18n.h>

#include "engine/io/oz-label-table.h"
#include "engine/measure/oz-display-structures.h"
#include "engine/metrics/oz-numbering.h"
#include "ui/core/oz-services.h"

static OzMaskLayer *get_layer(OzFeatureHost *host) {
  const OzCase *open_case = oz_state_get_case(oz_feature_host_get_state(host));
  return open_case != NULL ? oz_display_structures_choose_layer(open_case) : NULL;
}

static gboolean covers(const OzNumbering *numbering, const OzMaskLayer *layer) {
  const GPtrArray *structures = layer != NULL ? layer->mask->structures : NULL;
  return structures != NULL && structures->len > 0 &&
         ((const OzStructure *)structures->pdata[structures->len - 1])->number <=
             oz_numbering_count(numbering);
}

gboolean oz_numbering_menu_has_choices(const OzMaskLayer *layer) {
  for (size_t i = 0; i < OZ_N_NUMBERINGS; i++)
    if (covers(&oz_numberings[i], layer))
      return TRUE;
  return FALSE;
}

static void apply_cb(GSimpleAction *action, GVariant *id, gpointer host) {
  const OzNumbering *numbering = oz_numbering_find(g_variant_get_string(id, NULL));
  OzMaskLayer *layer = get_layer(host);
  if (!covers(numbering, layer))
    return;
  g_autoptr(GPtrArray) all = oz_numbering_list_structures(numbering);
  g_autoptr(GPtrArray) structures = oz_label_table_select(all, layer->mask);
  g_autoptr(GError) error = NULL;
  if (!oz_editor_set_structures(oz_feature_host_get_editor(host), layer, structures, &error))
    oz_feature_host_show_error(host, _("Could Not Name the Labels"), error->message);
}

static void create_menu_cb(GtkMenuButton *button, gpointer host) {
  g_autoptr(GMenu) menu = g_menu_new();
  for (const OzNumbering *each = oz_numberings; each < oz_numberings + OZ_N_NUMBERINGS; each++) {
    /* Translators: a data set, such as "ACDC", and the structure that is its label 1. */
    g_autofree char *label =
        g_strdup_printf(_("As in %s (1: %s)"), each->title, _(oz_term_find(each->keys[0])->name));
    g_autofree char *action = g_strconcat("numbering.apply::", each->id, NULL);
    if (covers(each, get_layer(host)))
      g_menu_append(menu, label, action);
  }
  gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

void oz_numbering_menu_attach(GtkMenuButton *button, OzFeatureHost *host) {
  static const GActionEntry entry = {.name = "apply", .activate = apply_cb, .parameter_type = "s"};
  g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(actions), &entry, 1, host);
  gtk_widget_insert_action_group(GTK_WIDGET(button), "numbering", G_ACTION_GROUP(actions));
  gtk_menu_button_set_create_popup_func(button, create_menu_cb, host, NULL);
}
