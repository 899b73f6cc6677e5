/* Shows what is to go where, and for which patient, and then sends it. */
#include <glib/gi18n.h>

#include "engine/dicom/oz-object.h"
#include "engine/measure/oz-display-structures.h"
#include "engine/report/oz-report-dicom.h"
#include "ui/core/oz-mask-layer-name.h"
#include "ui/core/oz-state-report.h"
#include "ui/pacs/oz-pacs-feature-private.h"

#define TICK_MS 100

struct _OzPacsSender {
  AdwWindow parent_instance;

  GtkDropDown *server_choice;
  GtkLabel *patient, *study, *mask, *destination, *status;
  GtkCheckButton *seg_check, *rtstruct_check, *sr_check, *pdf_check;
  GtkProgressBar *progress;
  GtkWidget *form, *send_button;

  OzPacsFeature *feature; /* takes the dialog with it */
  OzJob *sending;
};

G_DEFINE_FINAL_TYPE(OzPacsSender, oz_pacs_sender, ADW_TYPE_WINDOW)

/* Sending */

typedef struct {
  OzPacsServer *server;
  OzReport *report;
  OzDicomResults results;
  GPtrArray *warnings;
} Sending;

static void sending_free(gpointer data) {
  Sending *sending = data;
  oz_pacs_server_free(sending->server);
  oz_report_free(sending->report);
  g_ptr_array_unref(sending->warnings);
  g_free(sending);
}

static void send_worker(gpointer data, GCancellable *cancellable, GError **error) {
  const Sending *sending = data;
  g_autoptr(OzPacsHold) transfer = oz_pacs_cache_make_transfer_folder(error);
  const char *folder = transfer != NULL ? oz_pacs_hold_get_folder(transfer) : NULL;
  if (folder == NULL || !oz_report_dicom_save_results(sending->report, sending->results, folder,
                                                      sending->warnings, cancellable, error))
    return;
  g_autoptr(GPtrArray) outgoing =
      oz_pacs_list_outgoing((const char *[]){folder, NULL}, cancellable, error);
  if (outgoing != NULL)
    oz_pacs_send(sending->server, outgoing, oz_job_get_own_progress(), cancellable, error);
}

static OzDicomResults get_results(OzPacsSender *self) {
  return (gtk_check_button_get_active(self->seg_check) ? OZ_RESULT_SEG : 0) |
         (gtk_check_button_get_active(self->rtstruct_check) ? OZ_RESULT_RTSTRUCT : 0) |
         (gtk_check_button_get_active(self->sr_check) ? OZ_RESULT_SR : 0) |
         (gtk_check_button_get_active(self->pdf_check) ? OZ_RESULT_PDF : 0);
}

static OzState *get_state(OzPacsSender *self) {
  return oz_feature_host_get_state(self->feature->host);
}

static const OzMaskLayer *get_layer(OzPacsSender *self) {
  const OzMaskLayer *layer = oz_display_structures_choose_layer(oz_state_get_case(get_state(self)));
  return layer != NULL && layer->mask->structures->len > 0 ? layer : NULL;
}

/* Why nothing can be sent, or NULL. */
static char *find_obstacle(OzPacsSender *self) {
  const OzCase *open_case = oz_state_get_case(get_state(self));
  g_autoptr(GError) error = NULL;
  if (oz_state_get_hide_identity(get_state(self)))
    return g_strdup(_("Identity is hidden. Show it again, to check the patient before sending."));
  if (!oz_object_check_source(open_case->image, &error))
    return g_strdup(error->message);
  if (get_layer(self) == NULL && open_case->findings->measurements->len == 0)
    return g_strdup(_("Nothing has been segmented or measured"));
  return NULL;
}

static void update(OzPacsSender *self) {
  const OzPacsServer *server = oz_pacs_feature_use_server(self->feature, self->server_choice);
  g_autofree char *destination = server != NULL ? oz_pacs_server_describe(server) : NULL;
  g_autofree char *obstacle = find_obstacle(self);
  gtk_label_set_text(self->destination, server != NULL ? destination : _("No server is set up."));
  gtk_widget_set_visible(GTK_WIDGET(self->server_choice), server != NULL);
  /* The measurements refer to the SEG, so that goes with them. */
  const gboolean has_mask = get_layer(self) != NULL;
  const gboolean needs_seg = has_mask && gtk_check_button_get_active(self->sr_check);
  if (needs_seg || !has_mask)
    gtk_check_button_set_active(self->seg_check, has_mask);
  gtk_widget_set_sensitive(GTK_WIDGET(self->seg_check), has_mask && !needs_seg);
  gtk_widget_set_sensitive(GTK_WIDGET(self->rtstruct_check), has_mask);
  gtk_widget_set_sensitive(self->form, self->sending == NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->progress), self->sending != NULL);
  gtk_widget_set_sensitive(self->send_button, self->sending == NULL && server != NULL &&
                                                  obstacle == NULL && get_results(self) != 0);
  if (obstacle != NULL)
    gtk_label_set_text(self->status, obstacle);
}

static void sent_cb(gpointer owner, gpointer data, const GError *error) {
  OzPacsSender *self = owner;
  OzFeatureHost *host = self->feature->host;
  Sending *sending = data;
  if (error != NULL) {
    gtk_label_set_text(self->status, error->message);
    gtk_widget_add_css_class(GTK_WIDGET(self->status), "error");
    update(self);
    return;
  }
  gtk_window_close(GTK_WINDOW(self));
  g_ptr_array_add(sending->warnings, NULL);
  g_autofree char *limits = g_strjoinv("\n", (char **)sending->warnings->pdata);
  g_autofree char *done = g_strdup_printf(_("Sent to “%s”"), sending->server->name);
  if (*limits != '\0')
    oz_feature_host_show_error(host, _("Sent With Limits"), limits);
  else
    oz_feature_host_show_toast(host, done);
}

static void tick_cb(gpointer data) {
  OzPacsSender *self = data;
  if (self->sending != NULL && oz_job_get_fraction(self->sending) > 0)
    gtk_progress_bar_set_fraction(self->progress, oz_job_get_fraction(self->sending));
  else if (self->sending != NULL)
    gtk_progress_bar_pulse(self->progress);
}

static void send_cb(OzPacsSender *self) {
  static const OzJobKind kind = {send_worker, sent_cb, sending_free};
  const Sending sending = {
      oz_pacs_server_copy(oz_pacs_feature_use_server(self->feature, self->server_choice)),
      oz_state_make_report(get_state(self), TRUE), get_results(self),
      g_ptr_array_new_with_free_func(g_free)};
  oz_job_start(&self->sending, &kind, self, g_memdup2(&sending, sizeof sending));
  oz_job_watch(self->sending, TICK_MS, tick_cb, self);
  gtk_label_set_text(self->status, _("Sending…"));
  gtk_widget_remove_css_class(GTK_WIDGET(self->status), "error");
  update(self);
}

static void servers_cb(OzPacsSender *self) {
  oz_pacs_feature_show_servers(self->feature, GTK_WINDOW(self));
}

/* What it is about */

static void show_known(GtkLabel *label, const char *const *parts, size_t count) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (size_t i = 0; i < count; i++)
    if (parts[i] != NULL && *parts[i] != '\0')
      g_string_append_printf(text, "%s%s", text->len > 0 ? "  ·  " : "", parts[i]);
  gtk_label_set_text(label, text->len > 0 ? text->str : "—");
}

static void show_subject(OzPacsSender *self) {
  const OzImage *image = oz_state_get_case(get_state(self))->image;
  const size_t count = oz_state_get_hide_identity(get_state(self)) ? 0 : 3;
  g_autoptr(OzPacsStudy) study = oz_pacs_study_of_image(image);
  g_autofree char *born =
      *study->birth_date != '\0' ? g_strdup_printf(_("born %s"), study->birth_date) : NULL;
  show_known(self->patient, (const char *[]){study->patient_name, study->patient_id, born}, count);
  show_known(self->study,
             (const char *[]){study->date, study->accession, image->series_description}, count);
  const OzMaskLayer *layer = get_layer(self);
  const guint n_structures = layer != NULL ? layer->mask->structures->len : 0;
  g_autofree char *name = layer != NULL ? oz_mask_layer_name(get_state(self), layer) : NULL;
  g_autofree char *structures =
      g_strdup_printf(ngettext("%u structure", "%u structures", n_structures), n_structures);
  show_known(self->mask, (const char *[]){name, structures}, layer != NULL ? 2 : 0);
  oz_pacs_feature_select_last_server(self->feature, self->server_choice);
  update(self);
}

/* The dialog */

static void oz_pacs_sender_dispose(GObject *object) {
  OzPacsSender *self = OZ_PACS_SENDER(object);
  oz_job_cancel(&self->sending);
  if (self->feature != NULL) {
    g_signal_handlers_disconnect_by_data(self->server_choice, self);
    g_signal_handlers_disconnect_by_data(self->feature->host, self);
  }
  self->feature = NULL;
  G_OBJECT_CLASS(oz_pacs_sender_parent_class)->dispose(object);
}

static gboolean oz_pacs_sender_close_request(GtkWindow *window) {
  OzPacsSender *self = OZ_PACS_SENDER(window);
  if (self->sending != NULL)
    oz_feature_host_show_toast(self->feature->host,
                               _("Sending was cancelled. Some of the results may have arrived."));
  oz_job_cancel(&self->sending);
  return GTK_WINDOW_CLASS(oz_pacs_sender_parent_class)->close_request(window);
}

static void oz_pacs_sender_class_init(OzPacsSenderClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->dispose = oz_pacs_sender_dispose;
  GTK_WINDOW_CLASS(klass)->close_request = oz_pacs_sender_close_request;
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/pacs/oz-pacs-sender.ui");
#define BIND(name) gtk_widget_class_bind_template_child(widget_class, OzPacsSender, name)
  BIND(server_choice);
  BIND(patient);
  BIND(study);
  BIND(mask);
  BIND(destination);
  BIND(status);
  BIND(seg_check);
  BIND(rtstruct_check);
  BIND(sr_check);
  BIND(pdf_check);
  BIND(progress);
  BIND(form);
  BIND(send_button);
#undef BIND
  gtk_widget_class_bind_template_callback(widget_class, update);
  gtk_widget_class_bind_template_callback(widget_class, send_cb);
  gtk_widget_class_bind_template_callback(widget_class, servers_cb);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void oz_pacs_sender_init(OzPacsSender *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}

OzPacsSender *oz_pacs_sender_new(OzPacsFeature *feature) {
  OzPacsSender *self = g_object_new(OZ_TYPE_PACS_SENDER, "transient-for", feature->host, NULL);
  self->feature = feature;
  gtk_drop_down_set_model(self->server_choice, G_LIST_MODEL(feature->names));
  g_signal_connect_swapped(self->server_choice, "notify::selected-item", G_CALLBACK(update), self);
  /* While this is open, a model can finish and a server can be changed. */
  g_signal_connect_swapped(feature->host, "updated", G_CALLBACK(show_subject), self);
  show_subject(self);
  return self;
}
