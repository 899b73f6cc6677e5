/* Turns each command into an action, its keys and a menu item, and decides which are available. */
#include "ui/window/oz-window-private.h"

#include <glib/gi18n.h>

void oz_window_init_commands(OzWindow *self) {
  /* Unlike an application's accelerators, these come after the focus, which may be a text field. */
  self->shortcuts = GTK_SHORTCUT_CONTROLLER(gtk_shortcut_controller_new());
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(self->shortcuts));
}

void oz_window_bind_keys(OzWindow *self, const char *keys, const char *action, const char *target) {
  g_auto(GStrv) each = g_strsplit(keys, " ", 0);
  for (char **key = each; *key != NULL; key++) {
    GtkShortcut *shortcut =
        gtk_shortcut_new(gtk_shortcut_trigger_parse_string(*key), gtk_named_action_new(action));
    if (target != NULL)
      gtk_shortcut_set_arguments(shortcut, g_variant_new_string(target));
    gtk_shortcut_controller_add_shortcut(self->shortcuts, shortcut);
  }
}

/* A button that has toggled itself for a cancelled command follows the table. */
static void edits_finished_cb(gpointer data, gboolean go_on) {
  const OzAddedCommand *added = data;
  if (go_on)
    g_action_activate(G_ACTION(added->action), NULL);
  else
    oz_state_update_table(added->window->state);
}

static void activate_cb(OzAddedCommand *added) {
  if (!added->command->needs_finished_edits ||
      oz_feature_host_finish_edits(OZ_FEATURE_HOST(added->window), edits_finished_cb, added))
    added->command->run(added->data);
}

void oz_window_add_menu_item(GMenu *section, const OzCommand *command, const char *action) {
  g_autoptr(GMenuItem) item = g_menu_item_new(_(command->label), action);
  if (command->keys != NULL) {
    g_autofree char *first = g_strndup(command->keys, strcspn(command->keys, " "));
    g_menu_item_set_attribute(item, "accel", "s", first);
  }
  g_menu_append_item(section, item);
}

static void add_section(OzWindow *self, OzMenu menu, GMenu *section) {
  /* These end in a section from the template: recent files, help, and the typed window. */
  gboolean has_tail = menu == OZ_MENU_OPEN || menu == OZ_MENU_MAIN || menu == OZ_MENU_CONTRAST;
  int count = g_menu_model_get_n_items(G_MENU_MODEL(self->menus[menu]));
  g_menu_insert_section(self->menus[menu], count - has_tail, NULL, G_MENU_MODEL(section));
}

void oz_window_add_commands(OzFeatureHost *host, const char *group, const OzCommand *commands,
                            gsize count, gpointer data) {
  OzWindow *self = OZ_WINDOW(host);
  GMenu *sections[OZ_N_MENUS] = {0};
  for (const OzCommand *command = commands; command < commands + count; command++) {
    g_autoptr(GSimpleAction) action = g_simple_action_new(command->name, NULL);
    g_autofree char *name = g_strconcat("win.", command->name, NULL);
    OzAddedCommand *added = g_new(OzAddedCommand, 1);
    *added = (OzAddedCommand){command, g_intern_string(group), data, action, self};
    g_ptr_array_add(self->commands, added);
    g_signal_connect_swapped(action, "activate", G_CALLBACK(activate_cb), added);
    g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(action));
    if (command->keys != NULL)
      oz_window_bind_keys(self, command->keys, name, NULL);
    if (command->menu == OZ_MENU_NONE)
      continue;
    if (sections[command->menu] == NULL)
      sections[command->menu] = g_menu_new();
    oz_window_add_menu_item(sections[command->menu], command, name);
  }
  for (OzMenu menu = 0; menu < OZ_N_MENUS; menu++) {
    g_autoptr(GMenu) section = sections[menu];
    if (section != NULL)
      add_section(self, menu, section);
  }
}

static gboolean is_available(OzWindow *self, const OzAddedCommand *added) {
  const OzCommand *command = added->command;
  gboolean names_files = command->menu == OZ_MENU_OPEN || command->menu == OZ_MENU_SAVE ||
                         command->menu == OZ_MENU_MASK || command->menu == OZ_MENU_TRUTH;
  if (names_files && oz_state_get_presenting(self->state))
    return FALSE;
  return (command->needs_no_case || oz_feature_host_shows_case(OZ_FEATURE_HOST(self))) &&
         (command->is_enabled == NULL || command->is_enabled(added->data));
}

void oz_window_update_commands(OzWindow *self) {
  for (guint i = 0; i < self->commands->len; i++) {
    const OzAddedCommand *added = self->commands->pdata[i];
    g_simple_action_set_enabled(added->action, is_available(self, added));
  }
}
