#include "ui/pacs/oz-pacs-feature.h"

#include <glib/gi18n.h>

#include "ui/core/oz-state-scans.h"
#include "ui/pacs/oz-pacs-feature-private.h"

typedef struct {
  OzPacsFeature shared;
  GtkWindow *browser, *servers, *sender; /* weak */

  GHashTable *holds;     /* OzPacsHold or NULL, by the path of each scan and mask that is open */
  OzPacsHold *retrieved; /* the last, which may not be open yet */

  OzJob *counting;
  char *counted_study; /* the UID of the one that has `n_priors` */
  guint n_priors;
  GtkWidget *priors_button;
} Feature;

static void release_hold(gpointer hold) {
  if (hold != NULL)
    oz_pacs_hold_release(hold);
}

static void feature_free(gpointer data) {
  Feature *self = data;
  g_clear_pointer(&self->shared.settings, oz_pacs_settings_free);
  g_object_unref(self->shared.names);
  g_free(self->shared.last_server);
  g_hash_table_unref(self->holds);
  release_hold(self->retrieved);
  g_free(self->counted_study);
  g_free(self);
}

/* The settings */

/* Drop-downs keep their choice unless the names have changed. */
static void list_names(OzPacsFeature *self) {
  const GPtrArray *servers = self->settings->servers;
  const guint n_listed = g_list_model_get_n_items(G_LIST_MODEL(self->names));
  g_autofree const char **names = g_new0(const char *, servers->len + 1);
  gboolean is_same = n_listed == servers->len;
  for (guint i = 0; i < servers->len; i++) {
    names[i] = ((const OzPacsServer *)servers->pdata[i])->name;
    is_same = is_same && g_str_equal(names[i], gtk_string_list_get_string(self->names, i));
  }
  if (!is_same)
    gtk_string_list_splice(self->names, 0, n_listed, names);
}

gboolean oz_pacs_feature_load_settings(OzPacsFeature *self) {
  g_autoptr(GError) error = NULL;
  OzPacsSettings *settings = oz_pacs_settings_load(&error);
  if (settings == NULL) {
    oz_feature_host_show_error(self->host, _("Could Not Read the PACS Settings"), error->message);
    return FALSE;
  }
  g_clear_pointer(&self->settings, oz_pacs_settings_free);
  self->settings = settings;
  list_names(self);
  return TRUE;
}

gboolean oz_pacs_feature_save_settings(OzPacsFeature *self, GError **error) {
  list_names(self);
  return oz_pacs_settings_save(self->settings, error);
}

void oz_pacs_feature_select_last_server(OzPacsFeature *self, GtkDropDown *servers) {
  guint place;
  if (g_ptr_array_find(self->settings->servers,
                       oz_pacs_settings_find(self->settings, self->last_server), &place))
    gtk_drop_down_set_selected(servers, place);
}

const OzPacsServer *oz_pacs_feature_use_server(OzPacsFeature *self, GtkDropDown *servers) {
  const guint place = gtk_drop_down_get_selected(servers);
  if (place >= self->settings->servers->len)
    return NULL;
  const OzPacsServer *server = self->settings->servers->pdata[place];
  g_free(self->last_server);
  self->last_server = g_strdup(server->name);
  return server;
}

/* The dialogs */

static void drop_dialog(GtkWindow **dialog) {
  GtkWindow *former = *dialog;
  g_clear_weak_pointer(dialog);
  if (former != NULL)
    gtk_window_destroy(former);
}

static void present_dialog(GtkWindow **slot, gpointer dialog) {
  drop_dialog(slot);
  g_set_weak_pointer(slot, dialog);
  gtk_window_present(dialog);
}

void oz_pacs_feature_show_servers(OzPacsFeature *shared, GtkWindow *parent) {
  present_dialog(&((Feature *)shared)->servers, oz_pacs_servers_new(shared, parent));
}

static OzPacsBrowser *present_browser(Feature *self) {
  if (!oz_pacs_feature_load_settings(&self->shared))
    return NULL;
  if (self->browser == NULL)
    g_set_weak_pointer(&self->browser, GTK_WINDOW(oz_pacs_browser_new(&self->shared)));
  oz_pacs_browser_present(OZ_PACS_BROWSER(self->browser));
  return OZ_PACS_BROWSER(self->browser);
}

static void open_cb(gpointer self) {
  present_browser(self);
}

/* Of the current scan, also while the user works on its prior. NULL where it is not DICOM. */
static OzPacsStudy *get_open_study(Feature *self) {
  OzState *state = oz_state_get_scan(oz_feature_host_get_state(self->shared.host), OZ_SCAN_CURRENT);
  const OzCase *open_case = oz_state_get_case(state);
  return open_case != NULL ? oz_pacs_study_of_image(open_case->image) : NULL;
}

static gboolean has_patient_cb(gpointer self) {
  g_autoptr(OzPacsStudy) study = get_open_study(self);
  return study != NULL && *study->patient_id != '\0';
}

static void find_priors_cb(gpointer self) {
  g_autoptr(OzPacsStudy) study = get_open_study(self);
  OzPacsBrowser *browser = present_browser(self);
  if (browser != NULL)
    oz_pacs_browser_find_priors(browser, study);
}

static gboolean is_dicom_cb(gpointer self) {
  return oz_feature_host_get_case(((Feature *)self)->shared.host)->image->dicom != NULL;
}

static void send_cb(gpointer data) {
  Feature *self = data;
  if (oz_pacs_feature_load_settings(&self->shared))
    present_dialog(&self->sender, oz_pacs_sender_new(&self->shared));
}

/* Offering priors */

typedef struct {
  OzPacsServer *server;
  OzPacsStudy *study;
  guint n_priors;
} Counting;

static void counting_free(gpointer data) {
  oz_pacs_server_free(((Counting *)data)->server);
  oz_pacs_study_free(((Counting *)data)->study);
  g_free(data);
}

static void count_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Counting *counting = data;
  gboolean is_cut;
  g_autoptr(GPtrArray) priors =
      oz_pacs_find_priors(counting->server, counting->study, &is_cut, cancellable, error);
  counting->n_priors = priors != NULL ? priors->len : 0;
}

static void show_priors_button(Feature *self) {
  g_autoptr(OzPacsStudy) study = self->n_priors > 0 ? get_open_study(self) : NULL;
  g_autofree char *label =
      g_strdup_printf(ngettext("%u Prior", "%u Priors", self->n_priors), self->n_priors);
  gtk_button_set_label(GTK_BUTTON(self->priors_button), label);
  gtk_widget_set_visible(self->priors_button,
                         study != NULL && g_str_equal(study->uid, self->counted_study));
}

/* Without an answer there is no offer, and the command tells the cause to whoever asks. */
static void counted_cb(gpointer owner, gpointer data, const GError *error) {
  Feature *self = owner;
  const Counting *counting = data;
  g_free(self->counted_study);
  self->counted_study = g_strdup(counting->study->uid);
  self->n_priors = counting->n_priors;
  show_priors_button(self);
}

void oz_pacs_feature_open(OzPacsFeature *shared, const OzPacsServer *server,
                          const OzPacsStudy *study, const char *folder, OzPacsOpenAs as) {
  static const OzJobKind kind = {count_worker, counted_cb, counting_free};
  Feature *self = (Feature *)shared;
  release_hold(self->retrieved);
  self->retrieved = oz_pacs_cache_hold(folder);
  const gboolean has_case = oz_feature_host_get_case(shared->host) != NULL;
  if (as == OZ_PACS_OPEN_AS_MASK && has_case) {
    oz_feature_host_load_layer(shared->host, OZ_ROLE_MASK, folder);
  } else if (as == OZ_PACS_OPEN_AS_PRIOR && has_case) {
    oz_feature_host_open_prior(shared->host, &(OzSecondScanRequest){.path = folder});
  } else {
    oz_feature_host_open(shared->host, &(OzOpenRequest){.image = (char *)folder});
    const Counting counting = {oz_pacs_server_copy(server), oz_pacs_study_copy(study), 0};
    oz_job_start(&self->counting, &kind, self, g_memdup2(&counting, sizeof counting));
  }
}

/* Keeping what is open from eviction */

static void keep_holding(Feature *self, GHashTable *holds, const char *path) {
  if (path == NULL || g_hash_table_contains(holds, path))
    return;
  gpointer key, hold;
  if (g_hash_table_steal_extended(self->holds, path, &key, &hold))
    g_hash_table_insert(holds, key, hold);
  else
    g_hash_table_insert(holds, g_strdup(path), oz_pacs_cache_hold(path));
}

static GHashTable *holds_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_hold);
}

static void updated_cb(Feature *self) {
  GHashTable *holds = holds_new();
  for (OzScanRole role = 0; role < OZ_N_SCAN_ROLES; role++) {
    const OzCase *open_case =
        oz_state_get_case(oz_state_get_scan(oz_feature_host_get_state(self->shared.host), role));
    if (open_case == NULL)
      continue;
    keep_holding(self, holds, open_case->path);
    if (open_case->fusion != NULL)
      keep_holding(self, holds, open_case->fusion->path);
    for (guint i = 0; i < open_case->layers->len; i++)
      keep_holding(self, holds, ((const OzMaskLayer *)open_case->layers->pdata[i])->path);
  }
  const gboolean has_closed_any = g_hash_table_size(self->holds) > 0;
  g_hash_table_unref(self->holds);
  self->holds = holds;
  if (has_closed_any)
    g_clear_pointer(&self->retrieved, release_hold);
  show_priors_button(self);
}

static void leaving_case_cb(Feature *self) {
  drop_dialog(&self->sender);
}

static void closing_cb(Feature *self) {
  g_signal_handlers_disconnect_by_func(self->shared.host, updated_cb, self);
  oz_job_cancel(&self->counting);
  drop_dialog(&self->servers);
  drop_dialog(&self->sender);
  drop_dialog(&self->browser);
}

void oz_pacs_feature_attach(OzFeatureHost *host) {
  static const OzCommand commands[] = {
      {"open-pacs", N_("Open From a _PACS…"), "<Control><Shift>a", OZ_MENU_OPEN, .run = open_cb,
       .needs_no_case = TRUE},
      {"find-priors", N_("F_ind Priors on a PACS…"), NULL, OZ_MENU_OPEN, .run = find_priors_cb,
       has_patient_cb},
      {"send-to-pacs", N_("Send _to a PACS…"), NULL, OZ_MENU_SAVE, .run = send_cb, is_dicom_cb,
       .needs_finished_edits = TRUE},
  };
  Feature *self = g_new(Feature, 1);
  *self = (Feature){.shared = {.host = host, .names = gtk_string_list_new(NULL)},
                    .holds = holds_new(),
                    .priors_button = g_object_new(
                        GTK_TYPE_BUTTON, "visible", FALSE, "action-name", "win.find-priors",
                        "tooltip-text", _("The PACS has other studies of this patient"), NULL)};
  g_object_set_data_full(G_OBJECT(host), "pacs", self, feature_free);
  oz_feature_host_add_commands(host, _("PACS"), commands, G_N_ELEMENTS(commands), self);
  oz_feature_host_add_widget(host, OZ_PLACE_HEADER, self->priors_button);
  g_signal_connect_swapped(host, "updated", G_CALLBACK(updated_cb), self);
  g_signal_connect_swapped(host, "leaving-case", G_CALLBACK(leaving_case_cb), self);
  g_signal_connect_swapped(host, "closing", G_CALLBACK(closing_cb), self);
}
