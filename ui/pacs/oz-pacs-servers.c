/* Setting up servers and testing them, and the cache's limit. */
#include <glib/gi18n.h>
#include <math.h>

#include "ui/pacs/oz-pacs-feature-private.h"

struct _OzPacsServers {
  AdwWindow parent_instance;

  GtkDropDown *server_choice;
  GtkEditable *name_row, *host_row, *port_row, *called_row, *calling_row, *trusted_row,
      *certificate_row, *key_row, *move_port_row, *move_host_row, *timeout_row;
  AdwExpanderRow *tls_row;
  AdwComboRow *method_row;
  GtkLabel *status;
  GtkWidget *choice_box;
  AdwActionRow *cache_row;
  GtkSpinButton *limit;

  OzPacsFeature *feature; /* takes the dialog with it */
  char *edited;           /* the name of the server in the form; NULL for a new one */
  OzJob *testing, *trimming;
  OzFileChooser *chooser;
};

G_DEFINE_FINAL_TYPE(OzPacsServers, oz_pacs_servers, ADW_TYPE_WINDOW)

static void set_status(OzPacsServers *self, const char *text, const char *css_class) {
  g_autofree char *safe = oz_state_redact(oz_feature_host_get_state(self->feature->host), text);
  gtk_label_set_text(self->status, safe);
  gtk_widget_set_css_classes(GTK_WIDGET(self->status), (const char *[]){css_class, NULL});
}

/* The form */

static void show_number(GtkEditable *row, int number) {
  g_autofree char *text = g_strdup_printf("%d", number);
  gtk_editable_set_text(row, text);
}

/* NULL starts a new one. */
static void show_server(OzPacsServers *self, const OzPacsServer *stored) {
  g_autoptr(OzPacsServer) server =
      stored != NULL ? oz_pacs_server_copy(stored) : oz_pacs_server_new();
  oz_job_cancel(&self->testing);
  g_free(self->edited);
  self->edited = stored != NULL ? g_strdup(stored->name) : NULL;
  gtk_editable_set_text(self->name_row, server->name);
  gtk_editable_set_text(self->host_row, server->host);
  gtk_editable_set_text(self->called_row, server->called);
  gtk_editable_set_text(self->calling_row, server->calling);
  gtk_editable_set_text(self->trusted_row, server->trusted);
  gtk_editable_set_text(self->certificate_row, server->certificate);
  gtk_editable_set_text(self->key_row, server->key);
  gtk_editable_set_text(self->move_host_row, server->move_host);
  show_number(self->port_row, server->port);
  show_number(self->move_port_row, server->move_port);
  show_number(self->timeout_row, server->timeout);
  adw_expander_row_set_enable_expansion(self->tls_row, server->uses_tls);
  adw_combo_row_set_selected(self->method_row, server->method);
  gtk_widget_set_visible(self->choice_box, stored != NULL);
  set_status(self, "", NULL);
}

static char *read_text(GtkEditable *row) {
  return g_strstrip(g_strdup(gtk_editable_get_text(row)));
}

/* What is no number reads as 0, which the server's check refuses. */
static int read_number(GtkEditable *row) {
  g_autofree char *text = read_text(row);
  guint64 number = 0;
  g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &number, NULL);
  return (int)number;
}

static char *read_path(GtkEditable *row, gboolean is_used) {
  g_autofree char *text = read_text(row);
  return is_used && *text != '\0' ? g_canonicalize_filename(text, g_get_home_dir()) : g_strdup("");
}

static OzPacsServer *read_form(OzPacsServers *self) {
  const gboolean uses_tls = adw_expander_row_get_enable_expansion(self->tls_row);
  g_autofree char *name = read_text(self->name_row);
  const OzPacsServer server = {
      .name = read_text(*name != '\0' ? self->name_row : self->called_row),
      .host = read_text(self->host_row),
      .called = read_text(self->called_row),
      .calling = read_text(self->calling_row),
      .port = read_number(self->port_row),
      .timeout = read_number(self->timeout_row),
      .uses_tls = uses_tls,
      .trusted = read_path(self->trusted_row, uses_tls),
      .certificate = read_path(self->certificate_row, uses_tls),
      .key = read_path(self->key_row, uses_tls),
      .method = adw_combo_row_get_selected(self->method_row),
      .move_port = read_number(self->move_port_row),
      .move_host = read_text(self->move_host_row),
  };
  return g_memdup2(&server, sizeof server);
}

static void server_chosen_cb(OzPacsServers *self) {
  show_server(self, oz_pacs_feature_use_server(self->feature, self->server_choice));
}

static void add_cb(OzPacsServers *self) {
  show_server(self, NULL);
  gtk_widget_grab_focus(GTK_WIDGET(self->name_row));
}

static void remove_cb(OzPacsServers *self) {
  OzPacsSettings *settings = self->feature->settings;
  g_autoptr(GError) error = NULL;
  g_ptr_array_remove(settings->servers, oz_pacs_settings_find(settings, self->edited));
  if (!oz_pacs_feature_save_settings(self->feature, &error))
    set_status(self, error->message, "error");
}

static void save_cb(OzPacsServers *self) {
  g_autoptr(OzPacsServer) server = read_form(self);
  g_autoptr(GError) error = NULL;
  OzPacsFeature *feature = self->feature;
  if (!oz_pacs_settings_put(feature->settings, server, self->edited, &error) ||
      !oz_pacs_feature_save_settings(feature, &error)) {
    set_status(self, error->message, "error");
    return;
  }
  g_free(feature->last_server);
  feature->last_server = g_strdup(server->name);
  oz_feature_host_update(feature->host);
  GtkWindow *parent = gtk_window_get_transient_for(GTK_WINDOW(self));
  gtk_window_close(GTK_WINDOW(self));
  if (OZ_IS_PACS_BROWSER(parent))
    oz_pacs_browser_present(OZ_PACS_BROWSER(parent));
}

static void file_chosen_cb(GtkEditable *row, GFile *file) {
  g_autofree char *path = file != NULL ? g_file_get_parse_name(file) : NULL;
  if (path != NULL)
    gtk_editable_set_text(row, path);
}

static void choose_file_cb(OzPacsServers *self, GtkWidget *button) {
  GtkWidget *row = gtk_widget_get_ancestor(button, ADW_TYPE_ENTRY_ROW);
  g_clear_object(&self->chooser);
  self->chooser = oz_file_chooser_new(
      GTK_WINDOW(self), oz_feature_host_get_state(self->feature->host),
      adw_preferences_row_get_title(ADW_PREFERENCES_ROW(row)), OZ_CHOOSE_FILE, NULL);
  g_signal_connect_swapped(self->chooser, "chosen", G_CALLBACK(file_chosen_cb), row);
  oz_file_chooser_present(self->chooser);
}

/* Testing */

static void test_worker(gpointer server, GCancellable *cancellable, GError **error) {
  oz_pacs_test(server, cancellable, error);
}

static void tested_cb(gpointer self, gpointer server, const GError *error) {
  if (error != NULL)
    set_status(self, error->message, "error");
  else
    set_status(self, _("The server answers."), "success");
}

static void test_cb(OzPacsServers *self) {
  static const OzJobKind kind = {test_worker, tested_cb, (GDestroyNotify)oz_pacs_server_free};
  set_status(self, _("Testing…"), NULL);
  oz_job_start(&self->testing, &kind, self, read_form(self));
}

/* The cache */

typedef struct {
  guint64 limit;
  OzPacsCacheUsage usage;
} Trimming;

static void trim_worker(gpointer data, GCancellable *cancellable, GError **error) {
  oz_pacs_cache_trim(((Trimming *)data)->limit, &((Trimming *)data)->usage, error);
}

static void trimmed_cb(gpointer owner, gpointer data, const GError *error) {
  OzPacsServers *self = owner;
  g_autofree char *text =
      oz_pacs_cache_describe(&((Trimming *)data)->usage, self->feature->settings->cache_limit);
  g_autofree char *markup = g_markup_escape_text(text, -1);
  adw_action_row_set_subtitle(self->cache_row, markup);
  if (error != NULL)
    set_status(self, error->message, "error");
}

static void trim(OzPacsServers *self, guint64 limit) {
  static const OzJobKind kind = {trim_worker, trimmed_cb, g_free};
  oz_job_start(&self->trimming, &kind, self,
               g_memdup2(&(Trimming){.limit = limit}, sizeof(Trimming)));
}

static void clear_cb(OzPacsServers *self) {
  trim(self, 0);
}

/* A value on the way to another must remove nothing, so the next retrieval makes the room. */
static void limit_changed_cb(OzPacsServers *self) {
  g_autoptr(GError) error = NULL;
  self->feature->settings->cache_limit =
      llround(gtk_spin_button_get_value(self->limit) * OZ_PACS_GIGABYTE);
  if (!oz_pacs_feature_save_settings(self->feature, &error))
    set_status(self, error->message, "error");
  trim(self, G_MAXUINT64);
}

/* The dialog */

static void oz_pacs_servers_dispose(GObject *object) {
  OzPacsServers *self = OZ_PACS_SERVERS(object);
  oz_job_cancel(&self->testing);
  oz_job_cancel(&self->trimming);
  if (self->feature != NULL) {
    g_signal_handlers_disconnect_by_data(self->server_choice, self);
    g_signal_handlers_disconnect_by_data(self->limit, self);
  }
  self->feature = NULL;
  g_clear_object(&self->chooser);
  g_clear_pointer(&self->edited, g_free);
  G_OBJECT_CLASS(oz_pacs_servers_parent_class)->dispose(object);
}

static void oz_pacs_servers_class_init(OzPacsServersClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->dispose = oz_pacs_servers_dispose;
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/pacs/oz-pacs-servers.ui");
#define BIND(name) gtk_widget_class_bind_template_child(widget_class, OzPacsServers, name)
  BIND(server_choice);
  BIND(name_row);
  BIND(host_row);
  BIND(port_row);
  BIND(called_row);
  BIND(calling_row);
  BIND(trusted_row);
  BIND(certificate_row);
  BIND(key_row);
  BIND(move_port_row);
  BIND(move_host_row);
  BIND(timeout_row);
  BIND(tls_row);
  BIND(method_row);
  BIND(status);
  BIND(choice_box);
  BIND(cache_row);
  BIND(limit);
#undef BIND
  gtk_widget_class_bind_template_callback(widget_class, add_cb);
  gtk_widget_class_bind_template_callback(widget_class, remove_cb);
  gtk_widget_class_bind_template_callback(widget_class, save_cb);
  gtk_widget_class_bind_template_callback(widget_class, choose_file_cb);
  gtk_widget_class_bind_template_callback(widget_class, test_cb);
  gtk_widget_class_bind_template_callback(widget_class, clear_cb);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

/* libadwaita 1.2 gives the switch within an expander row no name for a screen reader. */
static void name_switches(GtkWidget *widget, const char *name) {
  if (GTK_IS_SWITCH(widget))
    gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    name_switches(child, name);
}

static void oz_pacs_servers_init(OzPacsServers *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  name_switches(GTK_WIDGET(self->tls_row),
                adw_preferences_row_get_title(ADW_PREFERENCES_ROW(self->tls_row)));
}

OzPacsServers *oz_pacs_servers_new(OzPacsFeature *feature, GtkWindow *parent) {
  OzPacsServers *self = g_object_new(OZ_TYPE_PACS_SERVERS, "transient-for", parent, NULL);
  self->feature = feature;
  gtk_drop_down_set_model(self->server_choice, G_LIST_MODEL(feature->names));
  oz_pacs_feature_select_last_server(feature, self->server_choice);
  server_chosen_cb(self);
  gtk_spin_button_set_value(self->limit, (double)feature->settings->cache_limit / OZ_PACS_GIGABYTE);
  g_signal_connect_swapped(self->server_choice, "notify::selected-item",
                           G_CALLBACK(server_chosen_cb), self);
  g_signal_connect_swapped(self->limit, "value-changed", G_CALLBACK(limit_changed_cb), self);
  trim(self, G_MAXUINT64);
  gtk_widget_grab_focus(GTK_WIDGET(self->name_row));
  return self;
}
