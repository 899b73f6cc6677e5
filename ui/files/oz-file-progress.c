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
  guint timer;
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

static gboolean tick_cb(gpointer data) {
  OzFileProgress *self = data;
  OzJob **slot = busy_slot(self->host);
  gtk_widget_set_visible(data, slot != NULL && self->is_for_case ==
                                                   (oz_feature_host_get_case(self->host) != NULL));
  if (slot == NULL) {
    self->timer = 0;
    return G_SOURCE_REMOVE;
  }
  OzFileTask *task = oz_job_get_data(*slot);
  const int thousandths = g_atomic_int_get(&task->thousandths);
  gtk_label_set_label(self->label, task->doing);
  if (thousandths > 0)
    gtk_progress_bar_set_fraction(self->bar, thousandths / 1000.0);
  else
    gtk_progress_bar_pulse(self->bar);
  return G_SOURCE_CONTINUE;
}

static void cancel_cb(OzFileProgress *self) {
  OzJob **slot = busy_slot(self->host);
  if (slot == &oz_feature_host_get_jobs(self->host)->exporting)
    oz_unsaved_drop_pending(self->host);
  if (slot != NULL)
    oz_job_cancel(slot);
  oz_feature_host_update(self->host);
}

/* The first tick comes late enough that quick work shows nothing. */
static void host_updated_cb(OzFileProgress *self) {
  if (self->timer == 0 && busy_slot(self->host) != NULL)
    self->timer = g_timeout_add(TICK_MS, tick_cb, self);
}

static void oz_file_progress_dispose(GObject *object) {
  g_clear_handle_id(&OZ_FILE_PROGRESS(object)->timer, g_source_remove);
  G_OBJECT_CLASS(oz_file_progress_parent_class)->dispose(object);
}

static void oz_file_progress_class_init(OzFileProgressClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->dispose = oz_file_progress_dispose;
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/files/oz-file-progress.ui");
  gtk_widget_class_bind_template_child(widget_class, OzFileProgress, label);
  gtk_widget_class_bind_template_child(widget_class, OzFileProgress, bar);
  gtk_widget_class_bind_template_callback(widget_class, cancel_cb);
}

static void oz_file_progress_init(OzFileProgress *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}

static GtkWidget *progress_new(OzFeatureHost *host, gboolean is_for_case) {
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
  g_signal_connect_object(host, "updated", G_CALLBACK(host_updated_cb), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET(self);
}

void oz_file_progress_attach(OzFeatureHost *host) {
  oz_feature_host_add_widget(host, OZ_PLACE_STATUS_BAR, progress_new(host, TRUE));
  oz_feature_host_add_widget(host, OZ_PLACE_OPENING_PAGE, progress_new(host, FALSE));
}
