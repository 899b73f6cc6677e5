#include "dicom/oz-series-chooser.h"

#include <glib/gi18n.h>

#include "dicom/oz-dicom.h"

struct _OzSeriesChooser {
  AdwWindow parent_instance;
  AdwPreferencesPage *page;
  OzSeriesChosen chosen; /* NULL once it has been called */
  gpointer data;
};

G_DEFINE_FINAL_TYPE(OzSeriesChooser, oz_series_chooser, ADW_TYPE_WINDOW)

static void answer(OzSeriesChooser *self, const char *id) {
  OzSeriesChosen chosen = self->chosen;
  self->chosen = NULL;
  if (chosen != NULL)
    chosen(id, self->data);
}

static void row_activated_cb(OzSeriesChooser *self, GObject *row) {
  answer(self, g_object_get_data(row, "series"));
  gtk_window_destroy(GTK_WINDOW(self));
}

static GtkWidget *row_new(OzSeriesChooser *self, const OzDicomSeries *series) {
  g_autofree char *size = oz_dicom_series_size(series);
  g_autofree char *facts = g_strdup_printf(_("Series %s · %s"), series->id, size);
  g_autofree char *title = g_markup_escape_text(
      *series->description != '\0' ? series->description : _("No description"), -1);
  g_autofree char *subtitle = g_markup_escape_text(facts, -1);
  AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "title", title, "subtitle", subtitle,
                                   "activatable", TRUE, "title-lines", 2, NULL);
  GtkWidget *modality = gtk_label_new(series->modality);
  gtk_widget_add_css_class(modality, "dim-label");
  adw_action_row_add_suffix(row, modality);
  adw_action_row_add_suffix(row, gtk_image_new_from_icon_name("go-next-symbolic"));
  g_object_set_data_full(G_OBJECT(row), "series", g_strdup(series->id), g_free);
  g_signal_connect_swapped(row, "activated", G_CALLBACK(row_activated_cb), self);
  return GTK_WIDGET(row);
}

/* Patients are numbered, since their names belong in the window's header alone. */
static AdwPreferencesGroup *group_new(const OzDicomSeries *series, const OzDicomSeries *last) {
  g_autoptr(GString) study = g_string_new(NULL);
  if (last->patient > 1)
    g_string_append_printf(study, _("Patient %d · "), series->patient);
  if (last->study > 1)
    g_string_append_printf(study, _("Study %d"), series->study);
  return g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title",
                      series->set_aside ? _("Scouts and Other Images") : study->str, "description",
                      series->set_aside ? study->str
                      : last->study > 1 ? series->date
                                        : "",
                      NULL);
}

/* A group for each study. */
static void add_rows(OzSeriesChooser *self, const GPtrArray *choices, gboolean set_aside) {
  AdwPreferencesGroup *group = NULL;
  int study = 0;
  for (guint i = 0; i < choices->len; i++) {
    const OzDicomSeries *series = choices->pdata[i];
    if (series->set_aside != set_aside)
      continue;
    if (series->study != study) {
      group = group_new(series, choices->pdata[choices->len - 1]);
      adw_preferences_page_add(self->page, group);
      study = series->study;
    }
    GtkWidget *row = row_new(self, series);
    adw_preferences_group_add(group, row);
    if (gtk_window_get_focus(GTK_WINDOW(self)) == NULL)
      gtk_window_set_focus(GTK_WINDOW(self), row);
  }
}

void oz_series_chooser_present(GtkWindow *parent, GPtrArray *choices, OzSeriesChosen chosen,
                               gpointer data) {
  OzSeriesChooser *self = g_object_new(OZ_TYPE_SERIES_CHOOSER, "transient-for", parent, NULL);
  self->chosen = chosen;
  self->data = data;
  add_rows(self, choices, FALSE);
  add_rows(self, choices, TRUE);
  gtk_window_present(GTK_WINDOW(self));
}

static void oz_series_chooser_unrealize(GtkWidget *widget) {
  answer(OZ_SERIES_CHOOSER(widget), NULL);
  GTK_WIDGET_CLASS(oz_series_chooser_parent_class)->unrealize(widget);
}

static void oz_series_chooser_class_init(OzSeriesChooserClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  widget_class->unrealize = oz_series_chooser_unrealize;
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/dicom/oz-series-chooser.ui");
  gtk_widget_class_bind_template_child(widget_class, OzSeriesChooser, page);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void oz_series_chooser_init(OzSeriesChooser *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
