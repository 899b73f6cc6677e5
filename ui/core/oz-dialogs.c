#include "config.h"

#include "ui/core/oz-dialogs.h"

#include <adwaita.h>

#define HAS_ADW_DIALOG ADW_CHECK_VERSION(1, 5, 0)
#define HAS_ADW_SHORTCUTS_DIALOG ADW_CHECK_VERSION(1, 8, 0)

#if HAS_ADW_DIALOG

/* The two kinds of alert have the same functions under different prefixes. */
typedef AdwAlertDialog AlertDialog;
#define ALERT_DIALOG(function) adw_alert_dialog_##function

static void rooted_cb(GtkWidget *dialog, GParamSpec *spec, GtkWindow *parent) {
  GtkRoot *window = gtk_widget_get_root(dialog);
  if (window == NULL)
    return;
  g_object_set(window, "transient-for", parent, "modal", TRUE, "destroy-with-parent", TRUE, NULL);
  /* The dialog hears Escape only while it has the focus, which a colour button gives up. */
  GtkEventController *keys = gtk_shortcut_controller_new();
  gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(keys),
                                       gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Escape, 0),
                                                        gtk_named_action_new("window.close")));
  gtk_widget_add_controller(GTK_WIDGET(window), keys);
}

/* In a window of its own. Inside its parent, a dialog would lie out of reach below the parent's
 * modal windows, and the parent would act on keys until the dialog had appeared. */
static void present_dialog(AdwDialog *dialog, GtkWindow *parent) {
  const gulong handler = g_signal_connect(dialog, "notify::root", G_CALLBACK(rooted_cb), parent);
  adw_dialog_present(dialog, NULL);
  g_signal_handler_disconnect(dialog, handler);
}

/* The dialog has a large heading for when that fits, and a small one that wraps. In libadwaita 1.7
 * it measures the large one even for widths that it cannot take, of which GTK warns. */
static void let_heading_shrink(AlertDialog *dialog) {
  if (adw_get_minor_version() > 7)
    return;
  GObject *label =
      gtk_widget_get_template_child(GTK_WIDGET(dialog), ADW_TYPE_ALERT_DIALOG, "heading_label");
  if (GTK_IS_LABEL(label) && !gtk_label_get_wrap(GTK_LABEL(label)))
    gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_END);
}

#else

typedef AdwMessageDialog AlertDialog;
#define ALERT_DIALOG(function) adw_message_dialog_##function

#endif

/* Alerts */

struct _OzAlert {
  GObject parent_instance;
  AlertDialog *dialog; /* which has a reference to the alert; NULL once it has gone */
  GtkWindow *parent;   /* until it is presented */
  gboolean is_closing;
};

static guint response_signal;

G_DEFINE_FINAL_TYPE(OzAlert, oz_alert, G_TYPE_OBJECT)

static void oz_alert_class_init(OzAlertClass *klass) {
  response_signal = g_signal_new("response", OZ_TYPE_ALERT, G_SIGNAL_RUN_LAST | G_SIGNAL_DETAILED,
                                 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void oz_alert_init(OzAlert *self) {}

static void response_cb(OzAlert *self, const char *id) {
  self->is_closing = TRUE;
  g_signal_emit(self, response_signal, g_quark_from_string(id), id);
}

static void dialog_gone_cb(gpointer data) {
  OZ_ALERT(data)->dialog = NULL;
  g_object_unref(data);
}

OzAlert *oz_alert_new(GtkWindow *parent, OzState *state, const char *heading, const char *body) {
  g_autofree char *shown = body != NULL ? oz_state_redact(state, body) : NULL;
  OzAlert *self = g_object_new(OZ_TYPE_ALERT, NULL);
#if HAS_ADW_DIALOG
  self->dialog = ADW_ALERT_DIALOG(adw_alert_dialog_new(heading, shown));
  let_heading_shrink(self->dialog);
#else
  self->dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(parent, heading, shown));
#endif
  self->parent = parent;
  g_object_set_data_full(G_OBJECT(self->dialog), "oz-alert", self, dialog_gone_cb);
  g_signal_connect_swapped(self->dialog, "response", G_CALLBACK(response_cb), self);
  return self;
}

void oz_alert_set_safe_body(OzAlert *self, const char *body) {
  ALERT_DIALOG(set_body)(self->dialog, body);
}

/* An AdwDialog has a window only once it is presented. */
static GtkWindow *get_window(OzAlert *self) {
  return self->dialog != NULL ? GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self->dialog))) : NULL;
}

void oz_alert_set_parent(OzAlert *self, GtkWindow *parent) {
  self->parent = parent;
  if (get_window(self) != NULL)
    gtk_window_set_transient_for(get_window(self), parent);
}

void oz_alert_set_extra_child(OzAlert *self, GtkWidget *child) {
  ALERT_DIALOG(set_extra_child)(self->dialog, child);
}

GtkWidget *oz_alert_get_extra_child(OzAlert *self) {
  return ALERT_DIALOG(get_extra_child)(self->dialog);
}

void oz_alert_add_response(OzAlert *self, const char *id, const char *label) {
  ALERT_DIALOG(add_response)(self->dialog, id, label);
}

gboolean oz_alert_has_response(OzAlert *self, const char *id) {
  return ALERT_DIALOG(has_response)(self->dialog, id);
}

void oz_alert_set_response_enabled(OzAlert *self, const char *id, gboolean enabled) {
  ALERT_DIALOG(set_response_enabled)(self->dialog, id, enabled);
}

void oz_alert_mark_suggested(OzAlert *self, const char *id) {
  ALERT_DIALOG(set_response_appearance)(self->dialog, id, ADW_RESPONSE_SUGGESTED);
}

void oz_alert_mark_destructive(OzAlert *self, const char *id) {
  ALERT_DIALOG(set_response_appearance)(self->dialog, id, ADW_RESPONSE_DESTRUCTIVE);
}

void oz_alert_set_default_response(OzAlert *self, const char *id) {
  ALERT_DIALOG(set_default_response)(self->dialog, id);
}

void oz_alert_set_close_response(OzAlert *self, const char *id) {
  ALERT_DIALOG(set_close_response)(self->dialog, id);
}

void oz_alert_present(OzAlert *self) {
#if HAS_ADW_DIALOG
  present_dialog(ADW_DIALOG(self->dialog), self->parent);
#else
  gtk_window_present(get_window(self));
#endif
}

gboolean oz_alert_is_open(OzAlert *self) {
  return !self->is_closing && get_window(self) != NULL &&
         gtk_widget_get_visible(GTK_WIDGET(get_window(self)));
}

void oz_alert_dismiss(OzAlert *self) {
  if (self->dialog == NULL || self->is_closing)
    return;
  self->is_closing = TRUE;
  if (get_window(self) != NULL)
    gtk_window_destroy(get_window(self));
  else
    g_object_unref(g_object_ref_sink(self->dialog));
}

/* About */

void oz_dialogs_show_about(GtkWindow *parent, const char *comments, const char *translators) {
#if HAS_ADW_DIALOG
  AdwDialog *about = adw_about_dialog_new();
#else
  GtkWidget *about = adw_about_window_new();
#endif
  g_object_set(about, "application-name", g_get_application_name(), "application-icon",
               OZ_APPLICATION_ID, "version", OZ_VERSION, "comments", comments, "translator-credits",
               translators, "license-type", GTK_LICENSE_MIT_X11, NULL);
#if HAS_ADW_DIALOG
  present_dialog(about, parent);
#else
  gtk_window_set_transient_for(GTK_WINDOW(about), parent);
  gtk_window_present(GTK_WINDOW(about));
#endif
}

/* Shortcuts */

static char *get_title(const OzShortcut *shortcut) {
  /* Chinese gives a mnemonic in brackets. */
  g_autoptr(GRegex) menu_marks = g_regex_new("\\(_.\\)|_|…", 0, 0, NULL);
  return g_regex_replace_literal(menu_marks, shortcut->label, -1, 0, "", 0, NULL);
}

/* Further keys are for other keyboards. */
static char *get_first_key(const OzShortcut *shortcut) {
  return g_strndup(shortcut->keys, strcspn(shortcut->keys, " "));
}

static gboolean starts_group(const OzShortcut *shortcuts, gsize i) {
  return i == 0 || !g_str_equal(shortcuts[i].group, shortcuts[i - 1].group);
}

#if HAS_ADW_SHORTCUTS_DIALOG

void oz_dialogs_show_shortcuts(GtkWindow *parent, const OzShortcut *shortcuts, gsize count) {
  AdwDialog *dialog = adw_shortcuts_dialog_new();
  AdwShortcutsSection *section = NULL;
  for (gsize i = 0; i < count; i++) {
    if (starts_group(shortcuts, i)) {
      section = adw_shortcuts_section_new(shortcuts[i].group);
      adw_shortcuts_dialog_add(ADW_SHORTCUTS_DIALOG(dialog), section);
    }
    g_autofree char *title = get_title(&shortcuts[i]), *key = get_first_key(&shortcuts[i]);
    adw_shortcuts_section_add(section, adw_shortcuts_item_new(title, key));
  }
  present_dialog(dialog, parent);
  /* The window would be as high as the whole list. */
  g_object_set(gtk_widget_get_root(GTK_WIDGET(dialog)), "resizable", TRUE, "default-width", 600,
               "default-height", 640, NULL);
}

#else

#define SHORTCUTS_PER_COLUMN 14 /* fits a screen 768 pixels high */

static void open_group(GString *xml, const char *title) {
  g_autofree char *head = g_markup_printf_escaped(
      "<child><object class='GtkShortcutsGroup'><property name='title'>%s</property>", title);
  g_string_append(xml, head);
}

static void add_shortcut(GString *xml, const OzShortcut *shortcut) {
  g_autofree char *title = get_title(shortcut), *key = get_first_key(shortcut);
  g_autofree char *item = g_markup_printf_escaped(
      "<child><object class='GtkShortcutsShortcut'><property name='title'>%s</property>"
      "<property name='accelerator'>%s</property></object></child>",
      title, key);
  g_string_append(xml, item);
}

/* GTK 4.8 fills a shortcuts window only from a builder. */
void oz_dialogs_show_shortcuts(GtkWindow *parent, const OzShortcut *shortcuts, gsize count) {
  g_autoptr(GString) xml = g_string_new("<interface><object class='GtkShortcutsWindow' id='window'>"
                                        "<child><object class='GtkShortcutsSection' id='section'>"
                                        "<property name='section-name'>shortcuts</property>"
                                        "<property name='max-height'>1000</property>");
  /* GTK never breaks a group, so a long one would push the pages' buttons off the screen. */
  for (gsize i = 0, n_rows = 0; i < count; i++) {
    if (n_rows == 0)
      open_group(xml, shortcuts[i].group);
    add_shortcut(xml, &shortcuts[i]);
    if (++n_rows == SHORTCUTS_PER_COLUMN - 1 || i + 1 == count || starts_group(shortcuts, i + 1)) {
      g_string_append(xml, "</object></child>");
      n_rows = 0;
    }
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

#endif
