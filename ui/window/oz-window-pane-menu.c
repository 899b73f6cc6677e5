/* The context menu of the slices. */
#include "ui/window/oz-window-private.h"

#include <glib/gi18n.h>

#define KEY "oz-pane-menu"

/* The place is in the window's pixels. */
static void pop_up(OzWindow *self, double x, double y) {
  GtkPopover *menu = g_object_get_data(G_OBJECT(self), KEY);
  graphene_point_t at;
  if (!gtk_widget_compute_point(GTK_WIDGET(self), GTK_WIDGET(self->viewer),
                                &GRAPHENE_POINT_INIT(x, y), &at))
    return;
  gtk_popover_set_pointing_to(menu, &(GdkRectangle){(int)at.x, (int)at.y, 1, 1});
  gtk_popover_popup(menu);
}

static void clicked_cb(GSimpleAction *action, GVariant *place, gpointer self) {
  double x, y;
  g_variant_get(place, "(dd)", &x, &y);
  pop_up(self, x, y);
}

static void key_cb(gpointer data) {
  OzWindow *self = data;
  OzPane *pane = oz_viewer_get_pane(self->viewer, oz_state_get_plane(self->state));
  graphene_rect_t bounds;
  if (gtk_widget_get_mapped(GTK_WIDGET(pane)) &&
      gtk_widget_compute_bounds(GTK_WIDGET(pane), GTK_WIDGET(self), &bounds))
    pop_up(self, bounds.origin.x + bounds.size.width / 2, bounds.origin.y + bounds.size.height / 2);
}

static void maximise_cb(gpointer data) {
  OzWindow *self = data;
  OzDisplaySettings *display = oz_state_get_display(self->state);
  g_object_set(display, "layout",
               display->layout == OZ_PANE_LAYOUT_FOUR ? (int)oz_state_get_plane(self->state)
                                                      : OZ_PANE_LAYOUT_FOUR,
               NULL);
}

static const OzCommand commands[] = {
    {"pane-menu", N_("Pane’s Menu"), "Menu <Shift>F10", .run = key_cb},
    {"maximise-pane", N_("_One Pane or Four"), NULL, .run = maximise_cb},
};

/* It shows the commands of these names as they were added. */
static void add_section(OzWindow *self, GMenu *menu, const char *const *names) {
  g_autoptr(GMenu) section = g_menu_new();
  for (const char *const *name = names; *name != NULL; name++) {
    g_autofree char *action = g_strconcat("win.", *name, NULL);
    for (guint i = 0; i < self->commands->len; i++) {
      const OzAddedCommand *added = self->commands->pdata[i];
      if (g_str_equal(added->command->name, *name))
        oz_window_add_menu_item(section, added->command, action);
    }
  }
  g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
}

static void add_presets(OzWindow *self, GMenu *menu) {
  g_autoptr(GMenuModel) presets = g_menu_model_get_item_link(
      G_MENU_MODEL(self->menus[OZ_MENU_CONTRAST]), 0, G_MENU_LINK_SECTION);
  g_menu_append_submenu(menu, _("_Window and Level"), presets);
}

void oz_window_init_pane_menu(OzWindow *self) {
  static const GActionEntry action = {
      .name = "pane-menu-at", .activate = clicked_cb, .parameter_type = "(dd)"};
  g_action_map_add_action_entries(G_ACTION_MAP(self), &action, 1, self);
  oz_feature_host_add_commands(OZ_FEATURE_HOST(self), _("Panes"), commands, G_N_ELEMENTS(commands),
                               self);

  g_autoptr(GMenu) menu = g_menu_new();
  add_section(self, menu, (const char *[]){"maximise-pane", "fit", "reset-view", NULL});
  add_presets(self, menu);
  /* The View menu's planes and slabs, and its switches. */
  for (int i = 1; i <= 2; i++) {
    g_autoptr(GMenuModel) section =
        g_menu_model_get_item_link(G_MENU_MODEL(self->menus[OZ_MENU_VIEW]), i, G_MENU_LINK_SECTION);
    g_menu_append_section(menu, NULL, section);
  }
  add_section(self, menu, (const char *[]){"copy-picture", NULL});

  GtkWidget *popover = gtk_popover_menu_new_from_model(G_MENU_MODEL(menu));
  g_object_set(popover, "has-arrow", FALSE, "halign", GTK_ALIGN_START, NULL);
  gtk_widget_set_parent(popover, GTK_WIDGET(self->viewer));
  g_object_set_data(G_OBJECT(self), KEY, popover);
}
