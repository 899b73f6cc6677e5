/* The manual, the shortcuts window, which is made from the commands and tools, and About. */
#include "ui/window/oz-window-private.h"

#include <glib/gi18n.h>

#include "ui/help/oz-manual-window.h"

static void help_cb(gpointer self) {
  g_autoptr(GError) error = NULL;
  if (oz_manual_window_present(self, &error) == NULL)
    oz_feature_host_show_error(self, _("Could Not Open the Manual"), error->message);
}

static void add_shortcut(GArray *shortcuts, OzShortcut shortcut) {
  g_array_append_val(shortcuts, shortcut);
}

static void add_group(OzWindow *self, GArray *shortcuts, const char *group) {
  for (guint i = 0; g_str_equal(group, _("Tools")) && i < self->tools->len; i++) {
    const OzTool *tool = self->tools->pdata[i];
    add_shortcut(shortcuts, (OzShortcut){group, _(tool->label), tool->key});
  }
  for (guint i = 0; i < self->commands->len; i++) {
    const OzAddedCommand *added = self->commands->pdata[i];
    if (added->group == group && added->command->keys != NULL)
      add_shortcut(shortcuts, (OzShortcut){group, _(added->command->label), added->command->keys});
  }
}

static void shortcuts_cb(gpointer data) {
  OzWindow *self = data;
  g_autoptr(GArray) shortcuts = g_array_new(FALSE, FALSE, sizeof(OzShortcut));
  g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < self->commands->len; i++) {
    const OzAddedCommand *added = self->commands->pdata[i];
    if (added->command->keys != NULL && g_hash_table_add(done, (gpointer)added->group))
      add_group(self, shortcuts, added->group);
  }
  oz_dialogs_show_shortcuts(GTK_WINDOW(self), (OzShortcut *)shortcuts->data, shortcuts->len);
}

static void about_cb(gpointer self) {
  oz_dialogs_show_about(self,
                        _("Segment medical scans, correct the result, and measure it against a "
                          "ground truth.\n\nResearch software, not a medical device. Each model’s "
                          "card, beside its name, gives its training data and terms of use."),
                        /* Translators: say who or what made this translation. */
                        _("translator-credits"));
}

static void quit_cb(gpointer self) {
  gtk_window_close(self);
}

void oz_window_init_help(OzWindow *self) {
  static const OzCommand commands[] = {
      {"help", N_("H_elp"), "F1", .run = help_cb, .needs_no_case = TRUE},
      {"shortcuts", N_("_Keyboard Shortcuts"), "<Control>question", .run = shortcuts_cb,
       .needs_no_case = TRUE},
      {"about", N_("_About Organza"), .run = about_cb, .needs_no_case = TRUE},
      {"quit", N_("_Quit"), "<Control>q <Control>w", .run = quit_cb, .needs_no_case = TRUE},
  };
  oz_feature_host_add_commands(OZ_FEATURE_HOST(self), _("General"), commands,
                               G_N_ELEMENTS(commands), self);
}
