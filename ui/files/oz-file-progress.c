/* One of these is in the status bar, and one on the page that waits for the first scan. */
#include "ui/files/oz-files.h"

#include <glib/gi18n.h>

#define TICK_MS 100

struct _OzFileProgress {
  GtkBox parent_instance;

  GtkLabel *label;
  GtkProgressBar *bar;
  OzFeatureHost *host; /* its ancestor */
  gboolean is_for_case;
  OzFileProgress *on_page; /* of the one in the status bar, which watches for both */
};

G_DEFINE_FINAL_TYPE(OzFileProgress, oz_file_progress, GTK_TYPE_BOX)

/* That of the job on show, or NULL. */
static OzJob **busy_slot(OzFeatureHost *host) {
  OzFileJobs *jobs = oz_feature_host_get_jobs(host);
  OzJob **slots[] = {&jobs->opening, &jobs->loading[OZ_ROLE_MASK], &jobs->loading[OZ_ROLE_TRUTH],
                     &jobs->exporting};
  for (size_t i = 0; i < G_N_ELEMENTS(slots); i++)
    if (*slots[i] != NULL)
      return slots[i];
  return NULL;
}

static void show_job(OzFileProgress *self, const OzJob *job) {
  const gboolean has_case = oz_feature_host_get_case(self->host) != NULL;
  gtk_widget_set_visible(GTK_WIDGET(self), job != NULL && self->is_for_case == has_case);
  if (job == NULL)
    return;
  gtk_label_set_label(self->label, oz_job_get_title(job));
  if (oz_job_get_fraction(job) > 0)
    gtk_progress_bar_set_fraction(self->bar, oz_job_get_fraction(job));
  else
    gtk_progress_bar_pulse(self->bar);
}

static void show_cb(gpointer data) {
  OzFileProgress *self = data;
  OzJob **slot = busy_slot(self->host);
  show_job(self, slot != NULL ? *slot : NULL);
  show_job(self->on_page, slot != NULL ? *slot : NULL);
  if (slot != NULL)
    oz_job_watch(*slot, TICK_MS, show_cb, self);
}

static void cancel_cb(OzFileProgress *self) {
  OzJob **slot = busy_slot(self->host);
  if (slot == &oz_feature_host_get_jobs(self->host)->exporting)
    oz_unsaved_drop_pending(self->host);
  if (slot != NULL)
    oz_job_cancel(slot);
  oz_feature_host_update(self->host);
}

static void host_updated_cb(OzFileProgress *self) {
  OzJob **slot = busy_slot(self->host);
  if (slot != NULL)
    oz_job_watch(*slot, TICK_MS, show_cb, self);
}

static void oz_file_progress_class_init(OzFileProgressClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/files/oz-file-progress.ui");
  gtk_widget_class_bind_template_child(widget_class, OzFileProgress, label);
  gtk_widget_class_bind_template_child(widget_class, OzFileProgress, bar);
  gtk_widget_class_bind_template_callback(widget_class, cancel_cb);
}

static void oz_file_progress_init(OzFileProgress *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}

static OzFileProgress *progress_new(OzFeatureHost *host, gboolean is_for_case) {
  OzFileProgress *self = g_object_new(OZ_TYPE_FILE_PROGRESS, NULL);
  self->host = host;
  self->is_for_case = is_for_case;
  if (!is_for_case) {
    gtk_widget_set_visible(GTK_WIDGET(self->label), FALSE); /* the page has a title */
    gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
    gtk_box_set_spacing(GTK_BOX(self), 24);
    gtk_widget_set_size_request(GTK_WIDGET(self->bar), 320, -1);
    GtkWidget *button = gtk_widget_get_last_child(GTK_WIDGET(self));
    gtk_widget_set_css_classes(button, (const char *[]){"pill", NULL});
  }
  return self;
}

void oz_file_progress_attach(OzFeatureHost *host) {
  OzFileProgress *self = progress_new(host, TRUE);
  self->on_page = progress_new(host, FALSE);
  oz_feature_host_add_widget(host, OZ_PLACE_STATUS_BAR, GTK_WIDGET(self));
  oz_feature_host_add_widget(host, OZ_PLACE_OPENING_PAGE, GTK_WIDGET(self->on_page));
  g_signal_connect_object(host, "updated", G_CALLBACK(host_updated_cb), self, G_CONNECT_SWAPPED);
}
