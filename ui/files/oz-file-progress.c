/* One of these is in the status bar, and one on the page that waits for the first scan. */
#include "ui/files/oz-files.h"

#include <glib/gi18n.h>

#include "ui/window/oz-window-private.h"

#define TICK_MS 100

struct _OzFileProgress {
  GtkBox parent_instance;

  GtkLabel *label;
  GtkProgressBar *bar;
  OzWindow *window; /* its ancestor */
  gboolean is_for_case;
  guint timer;
};

G_DEFINE_FINAL_TYPE(OzFileProgress, oz_file_progress, GTK_TYPE_BOX)

void oz_file_task_progress_cb(double fraction, gpointer task) {
  g_atomic_int_set(&((OzFileTask *)task)->thousandths, (int)(1000 * fraction));
}

/* That of the job on show, or NULL. */
static OzJob **busy_slot(OzWindow *window) {
  OzJob **slots[] = {&window->opening, &window->loading[OZ_ROLE_MASK],
                     &window->loading[OZ_ROLE_TRUTH], &window->exporting};
  for (size_t i = 0; i < G_N_ELEMENTS(slots); i++)
    if (*slots[i] != NULL)
      return slots[i];
  return NULL;
}

static gboolean tick_cb(gpointer data) {
  OzFileProgress *self = data;
  OzJob **slot = busy_slot(self->window);
  gtk_widget_set_visible(data, slot != NULL &&
                                   self->is_for_case == (oz_window_get_case(self->window) != NULL));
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
  OzJob **slot = busy_slot(self->window);
  if (slot == &self->window->exporting)
    oz_window_drop_pending(self->window);
  if (slot != NULL)
    oz_job_cancel(slot);
  oz_window_update(self->window);
}

/* The first tick comes late enough that quick work shows nothing. */
void oz_file_progress_follow(OzWindow *window) {
  for (size_t i = 0; i < G_N_ELEMENTS(window->file_progress); i++) {
    OzFileProgress *self = OZ_FILE_PROGRESS(window->file_progress[i]);
    if (self->timer == 0)
      self->timer = g_timeout_add(TICK_MS, tick_cb, self);
  }
  oz_window_update(window);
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

static GtkWidget *progress_new(OzWindow *window, gboolean is_for_case) {
  OzFileProgress *self = g_object_new(OZ_TYPE_FILE_PROGRESS, NULL);
  self->window = window;
  self->is_for_case = is_for_case;
  if (!is_for_case) {
    gtk_widget_hide(GTK_WIDGET(self->label)); /* the page has a title */
    gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
    gtk_box_set_spacing(GTK_BOX(self), 24);
    gtk_widget_set_size_request(GTK_WIDGET(self->bar), 320, -1);
    GtkWidget *button = gtk_widget_get_last_child(GTK_WIDGET(self));
    gtk_widget_set_css_classes(button, (const char *[]){"pill", NULL});
  }
  return window->file_progress[is_for_case] = GTK_WIDGET(self);
}

void oz_file_progress_attach(OzWindow *window) {
  oz_window_add_widget(window, OZ_PLACE_STATUS_BAR, progress_new(window, TRUE));
  adw_status_page_set_child(ADW_STATUS_PAGE(gtk_stack_get_child_by_name(window->pages, "opening")),
                            progress_new(window, FALSE));
}
