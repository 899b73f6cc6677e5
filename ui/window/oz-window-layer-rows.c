/* The side bar's lines for the mask and the truth: their names, and the choice of the masks on
 * view. */
#include "ui/window/oz-window-private.h"

#include <glib/gi18n.h>

#include "ui/core/oz-mask-layer-name.h"
#include "ui/core/oz-state-scans.h"
#include "ui/core/oz-widget.h"

typedef struct {
  OzFeatureHost *host;
  OzState *state;
  GtkLabel *mask_name, *truth_name;
  GtkDropDown *mask_choice;
  GtkStringList *mask_names;
  GtkMenuButton *masks_on_view;
  guint chosen_mask; /* its place among those, while a preview is asked about */
} LayerRows;

static char *describe_layer(LayerRows *self, const OzMaskLayer *layer) {
  g_autofree char *name = oz_mask_layer_name(self->state, layer);
  if (layer->role == OZ_ROLE_TRUTH || !layer->unsaved)
    return g_steal_pointer(&name);
  /* Translators: %s is a mask. */
  return g_strdup_printf(_("%s, not saved"), name);
}

static void update_name(LayerRows *self, OzRole role, GtkLabel *label) {
  const OzMaskLayer *layer = oz_feature_host_get_layer(self->host, role);
  g_autofree char *name = layer != NULL ? describe_layer(self, layer) : g_strdup(_("None"));
  g_autofree char *path =
      layer != NULL && layer->path != NULL && !oz_state_get_hide_identity(self->state)
          ? g_filename_display_name(layer->path)
          : NULL;
  const char *doing = role == OZ_ROLE_MASK && oz_feature_host_get_jobs(self->host)->saving != NULL
                          ? _("Saving…")
                          : NULL;
  doing = oz_feature_host_get_jobs(self->host)->loading[role] != NULL ? _("Loading…") : doing;
  gtk_label_set_label(label, doing != NULL ? doing : name);
  oz_widget_set_tooltip(GTK_WIDGET(label), path);
}

static void update(LayerRows *self);

static void show_chosen_mask_cb(gpointer data, gboolean go_on) {
  LayerRows *self = data;
  g_autoptr(GPtrArray) masks = oz_case_list_masks(oz_feature_host_get_case(self->host));
  if (go_on && self->chosen_mask < masks->len &&
      oz_feature_host_finish_edits(self->host, show_chosen_mask_cb, self))
    oz_state_select_layer(self->state, masks->pdata[self->chosen_mask]);
  else
    update(self);
}

static void mask_chosen_cb(LayerRows *self) {
  self->chosen_mask = gtk_drop_down_get_selected(self->mask_choice);
  show_chosen_mask_cb(self, TRUE);
}

static void update_choice(LayerRows *self, GPtrArray *masks) {
  guint count = g_list_model_get_n_items(G_LIST_MODEL(self->mask_names)), current = 0;
  g_auto(GStrv) names = g_new0(char *, masks->len + 1);
  gboolean same = count == masks->len;
  for (guint i = 0; i < masks->len; i++) {
    g_autofree char *name = describe_layer(self, masks->pdata[i]);
    names[i] = g_strdup_printf("%u. %s", i + 1, name);
    same = same && g_str_equal(names[i], gtk_string_list_get_string(self->mask_names, i));
  }
  g_signal_handlers_block_by_func(self->mask_choice, mask_chosen_cb, self);
  if (!same)
    gtk_string_list_splice(self->mask_names, 0, count, (const char *const *)names);
  if (g_ptr_array_find(masks, oz_feature_host_get_layer(self->host, OZ_ROLE_MASK), &current))
    gtk_drop_down_set_selected(self->mask_choice, current);
  g_signal_handlers_unblock_by_func(self->mask_choice, mask_chosen_cb, self);
}

static void check_toggled_cb(LayerRows *self, GtkCheckButton *check) {
  OzMaskLayer *layer = g_object_get_data(G_OBJECT(check), "layer");
  if (!g_ptr_array_find(oz_feature_host_get_case(self->host)->layers, layer, NULL))
    return;
  oz_window_keep_on_view(OZ_WINDOW(self->host), layer, gtk_check_button_get_active(check));
  gtk_check_button_set_active(check, layer->stays_on_view);
}

static void fill_checks_cb(GtkMenuButton *button, gpointer data) {
  LayerRows *self = data;
  g_autoptr(GPtrArray) masks = oz_case_list_masks(oz_feature_host_get_case(self->host));
  GtkWidget *checks = gtk_box_new(GTK_ORIENTATION_VERTICAL, 3);
  for (guint i = 0; i < masks->len; i++) {
    OzMaskLayer *layer = masks->pdata[i];
    const gboolean is_current = layer == oz_feature_host_get_layer(self->host, OZ_ROLE_MASK);
    GtkWidget *check = g_object_new(
        GTK_TYPE_CHECK_BUTTON, "label", gtk_string_list_get_string(self->mask_names, i), "active",
        is_current || layer->stays_on_view, "sensitive", !is_current, NULL);
    g_object_set_data(G_OBJECT(check), "layer", layer);
    g_signal_connect_swapped(check, "toggled", G_CALLBACK(check_toggled_cb), self);
    gtk_box_append(GTK_BOX(checks), check);
  }
  gtk_menu_button_set_popover(button, g_object_new(GTK_TYPE_POPOVER, "child", checks, NULL));
}

static void update(LayerRows *self) {
  g_autoptr(GPtrArray) masks = oz_case_list_masks(oz_feature_host_get_case(self->host));
  gboolean choosing = masks->len > 1 &&
                      oz_feature_host_get_jobs(self->host)->loading[OZ_ROLE_MASK] == NULL &&
                      oz_feature_host_get_jobs(self->host)->saving == NULL;
  update_name(self, OZ_ROLE_MASK, self->mask_name);
  update_name(self, OZ_ROLE_TRUTH, self->truth_name);
  update_choice(self, masks);
  gtk_widget_set_visible(GTK_WIDGET(self->mask_choice), choosing);
  gtk_widget_set_visible(GTK_WIDGET(self->mask_name), !choosing);
  gtk_widget_set_visible(GTK_WIDGET(self->masks_on_view), masks->len > 1);
}

void oz_window_init_layer_rows(OzWindow *window) {
  LayerRows *self = g_new(LayerRows, 1);
  *self = (LayerRows){OZ_FEATURE_HOST(window),
                      window->state,
                      .mask_name = oz_window_get_child(window, "mask_name"),
                      .truth_name = oz_window_get_child(window, "truth_name"),
                      .mask_choice = oz_window_get_child(window, "mask_choice"),
                      .mask_names = oz_window_get_child(window, "mask_names"),
                      .masks_on_view = oz_window_get_child(window, "masks_on_view")};
  gtk_menu_button_set_create_popup_func(self->masks_on_view, fill_checks_cb, self, NULL);
  oz_window_keep_part(window, self);
  g_signal_connect_swapped(self->mask_choice, "notify::selected", G_CALLBACK(mask_chosen_cb), self);
  g_signal_connect_swapped(window, "updated", G_CALLBACK(update), self);
}
