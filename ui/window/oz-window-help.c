/* The shortcuts window, which is made from the commands and tools, and About. */
#include "config.h"

#include "ui/window/oz-window-private.h"

#include <glib/gi18n.h>

#define LINES_PER_COLUMN 14 /* fits a screen 768 pixels high */

static void add_shortcut(GString *xml, const char *label, const char *keys) {
  /* Chinese gives a mnemonic in brackets. */
  g_autoptr(GRegex) menu_marks = g_regex_new("\\(_.\\)|_|…", 0, 0, NULL);
  g_autofree char *title = g_regex_replace_literal(menu_marks, label, -1, 0, "", 0, NULL);
  /* Further keys are for other keyboards. */
  g_autofree char *first = g_strndup(keys, strcspn(keys, " "));
  g_autofree char *item = g_markup_printf_escaped(
      "<child><object class='GtkShortcutsShortcut'><property name='title'>%s</property>"
      "<property name='accelerator'>%s</property></object></child>",
      title, first);
  g_string_append(xml, item);
}

static void add_group(OzWindow *self, GString *xml, const char *group) {
  g_autofree char *head = g_markup_printf_escaped(
      "<child><object class='GtkShortcutsGroup'><property name='title'>%s</property>", group);
  g_string_append(xml, head);
  for (guint i = 0; g_str_equal(group, _("Tools")) && i < self->tools->len; i++) {
    const OzTool *tool = self->tools->pdata[i];
    add_shortcut(xml, _(tool->label), tool->key);
  }
  for (guint i = 0; i < self->commands->len; i++) {
    const OzAddedCommand *added = self->commands->pdata[i];
    if (added->group == group && added->command->keys != NULL)
      add_shortcut(xml, _(added->command->label), added->command->keys);
  }
  g_string_append(xml, "</object></child>");
}

/* GTK 4.8 fills a shortcuts window only from a builder. */
static void shortcuts_cb(gpointer data) {
  OzWindow *self = data;
  g_autoptr(GString) xml =
      g_string_new("<interface><object class='GtkShortcutsWindow' id='window'><child>"
                   "<object class='GtkShortcutsSection' id='section'><property "
                   "name='section-name'>shortcuts</property>"
                   "<property name='max-height'>1000</property>");
  g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < self->commands->len; i++) {
    const OzAddedCommand *added = self->commands->pdata[i];
    if (added->command->keys != NULL && g_hash_table_add(done, (gpointer)added->group))
      add_group(self, xml, added->group);
  }
  g_string_append(xml, "</object></child></object></interface>");

  g_autoptr(GtkBuilder) builder = gtk_builder_new_from_string(xml->str, (gssize)xml->len);
  /* Only now, since GTK 4.8 shuffles the groups when it adds one to several columns. */
  g_object_set(gtk_builder_get_object(builder, "section"), "max-height", LINES_PER_COLUMN, NULL);
  GtkWindow *window = GTK_WINDOW(gtk_builder_get_object(builder, "window"));
  g_object_set(window, "transient-for", self, "modal", TRUE, "destroy-with-parent", TRUE, NULL);
  gtk_window_present(window);
}

static void about_cb(gpointer self) {
  adw_show_about_window(self, "application-name", g_get_application_name(), "application-icon",
                        OZ_APPLICATION_ID, "version", OZ_VERSION, "comments",
                        _("Segment medical scans, correct the result, and measure it against a "
                          "ground truth.\n\nResearch software, not a medical device. Each model’s "
                          "card, beside its name, gives its training data and terms of use."),
                        /* Translators: say who or what made this translation. */
                        "translator-credits", _("translator-credits"), "license-type",
                        GTK_LICENSE_MIT_X11, NULL);
}

static void quit_cb(gpointer self) {
  gtk_window_close(self);
}

void oz_window_init_help(OzWindow *self) {
  static const OzCommand commands[] = {
      {"shortcuts", N_("_Keyboard Shortcuts"), "<Control>question F1", .run = shortcuts_cb,
       .needs_no_case = TRUE},
      {"about", N_("_About Organza"), .run = about_cb, .needs_no_case = TRUE},
      {"quit", N_("_Quit"), "<Control>q <Control>w", .run = quit_cb, .needs_no_case = TRUE},
  };
  oz_feature_host_add_commands(OZ_FEATURE_HOST(self), _("General"), commands,
                               G_N_ELEMENTS(commands), self);
}
