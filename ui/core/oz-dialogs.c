#include "config.h"

#include "ui/core/oz-dialogs.h"

#include <adwaita.h>

#define SHORTCUTS_PER_COLUMN 14 /* fits a screen 768 pixels high */

/* Alerts */

struct _OzAlert {
  GObject parent_instance;
  AdwMessageDialog *dialog; /* which has a reference to the alert; NULL once it has gone */
};

static guint response_signal;

G_DEFINE_FINAL_TYPE(OzAlert, oz_alert, G_TYPE_OBJECT)

static void oz_alert_class_init(OzAlertClass *klass) {
  response_signal = g_signal_new("response", OZ_TYPE_ALERT, G_SIGNAL_RUN_LAST | G_SIGNAL_DETAILED,
                                 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void oz_alert_init(OzAlert *self) {}

static void response_cb(OzAlert *self, const char *id) {
  g_signal_emit(self, response_signal, g_quark_from_string(id), id);
}

static void dialog_gone_cb(gpointer data) {
  OZ_ALERT(data)->dialog = NULL;
  g_object_unref(data);
}

OzAlert *oz_alert_new(GtkWindow *parent, OzState *state, const char *heading, const char *body) {
  g_autofree char *shown = body != NULL ? oz_state_redact(state, body) : NULL;
  OzAlert *self = g_object_new(OZ_TYPE_ALERT, NULL);
  self->dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(parent, heading, shown));
  g_object_set_data_full(G_OBJECT(self->dialog), "oz-alert", self, dialog_gone_cb);
  g_signal_connect_swapped(self->dialog, "response", G_CALLBACK(response_cb), self);
  return self;
}

void oz_alert_set_safe_body(OzAlert *self, const char *body) {
  adw_message_dialog_set_body(self->dialog, body);
}

void oz_alert_set_parent(OzAlert *self, GtkWindow *parent) {
  gtk_window_set_transient_for(GTK_WINDOW(self->dialog), parent);
}

void oz_alert_set_extra_child(OzAlert *self, GtkWidget *child) {
  adw_message_dialog_set_extra_child(self->dialog, child);
}

GtkWidget *oz_alert_get_extra_child(OzAlert *self) {
  return adw_message_dialog_get_extra_child(self->dialog);
}

void oz_alert_add_response(OzAlert *self, const char *id, const char *label) {
  adw_message_dialog_add_response(self->dialog, id, label);
}

gboolean oz_alert_has_response(OzAlert *self, const char *id) {
  return adw_message_dialog_has_response(self->dialog, id);
}

void oz_alert_set_response_enabled(OzAlert *self, const char *id, gboolean enabled) {
  adw_message_dialog_set_response_enabled(self->dialog, id, enabled);
}

void oz_alert_mark_suggested(OzAlert *self, const char *id) {
  adw_message_dialog_set_response_appearance(self->dialog, id, ADW_RESPONSE_SUGGESTED);
}

void oz_alert_mark_destructive(OzAlert *self, const char *id) {
  adw_message_dialog_set_response_appearance(self->dialog, id, ADW_RESPONSE_DESTRUCTIVE);
}

void oz_alert_set_default_response(OzAlert *self, const char *id) {
  adw_message_dialog_set_default_response(self->dialog, id);
}

void oz_alert_set_close_response(OzAlert *self, const char *id) {
  adw_message_dialog_set_close_response(self->dialog, id);
}

void oz_alert_present(OzAlert *self) {
  gtk_window_present(GTK_WINDOW(self->dialog));
}

gboolean oz_alert_is_open(OzAlert *self) {
  return self->dialog != NULL && gtk_widget_get_visible(GTK_WIDGET(self->dialog));
}

void oz_alert_dismiss(OzAlert *self) {
  if (self->dialog != NULL)
    gtk_window_destroy(GTK_WINDOW(self->dialog));
}

/* About */

void oz_dialogs_show_about(GtkWindow *parent, const char *comments, const char *translators) {
  adw_show_about_window(parent, "application-name", g_get_application_name(), "application-icon",
                        OZ_APPLICATION_ID, "version", OZ_VERSION, "comments", comments,
                        "translator-credits", translators, "license-type", GTK_LICENSE_MIT_X11,
                        NULL);
}

/* Shortcuts */

static void open_group(GString *xml, const char *title) {
  g_autofree char *head = g_markup_printf_escaped(
      "<child><object class='GtkShortcutsGroup'><property name='title'>%s</property>", title);
  g_string_append(xml, head);
}

static void add_shortcut(GString *xml, const OzShortcut *shortcut) {
  /* Chinese gives a mnemonic in brackets. */
  g_autoptr(GRegex) menu_marks = g_regex_new("\\(_.\\)|_|…", 0, 0, NULL);
  g_autofree char *title = g_regex_replace_literal(menu_marks, shortcut->label, -1, 0, "", 0, NULL);
  /* Further keys are for other keyboards. */
  g_autofree char *first = g_strndup(shortcut->keys, strcspn(shortcut->keys, " "));
  g_autofree char *item = g_markup_printf_escaped(
      "<child><object class='GtkShortcutsShortcut'><property name='title'>%s</property>"
      "<property name='accelerator'>%s</property></object></child>",
      title, first);
  g_string_append(xml, item);
}

/* GTK 4.8 fills a shortcuts window only from a builder. */
void oz_dialogs_show_shortcuts(GtkWindow *parent, const OzShortcut *shortcuts, gsize count) {
  g_autoptr(GString) xml = g_string_new("<interface><object class='GtkShortcutsWindow' id='window'>"
                                        "<child><object class='GtkShortcutsSection' id='section'>"
                                        "<property name='section-name'>shortcuts</property>"
                                        "<property name='max-height'>1000</property>");
  for (gsize i = 0; i < count; i++) {
    if (i == 0 || !g_str_equal(shortcuts[i].group, shortcuts[i - 1].group))
      open_group(xml, shortcuts[i].group);
    add_shortcut(xml, &shortcuts[i]);
    if (i + 1 == count || !g_str_equal(shortcuts[i].group, shortcuts[i + 1].group))
      g_string_append(xml, "</object></child>");
  }
  g_string_append(xml, "</object></child></object></interface>");

  g_autoptr(GtkBuilder) builder = gtk_builder_new_from_string(xml->str, (gssize)xml->len);
  /* Only now, since GTK 4.8 shuffles the groups when it adds one to several columns. */
  g_object_set(gtk_builder_get_object(builder, "section"), "max-height", SHORTCUTS_PER_COLUMN,
               NULL);
  GtkWindow *window = GTK_WINDOW(gtk_builder_get_object(builder, "window"));
  g_object_set(window, "transient-for", parent, "modal", TRUE, "destroy-with-parent", TRUE, NULL);
  gtk_window_present(window);
}
