#include "ui/files/oz-series-chooser.h"

#include <glib/gi18n.h>

#include "engine/dicom/oz-dicom.h"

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
  g_autofree char *facts = g_strdup_printf(_("Series %s · %s"), series->number, size);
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

static void add_part(GString *text, const char *part) {
  if (*part == '\0')
    return;
  g_autofree char *escaped = g_markup_escape_text(part, -1);
  g_string_append_printf(text, "%s%s", text->len > 0 ? " · " : "", escaped);
}

/* Those whose identity is hidden or unknown are numbered. */
static void add_patient(GString *text, const OzDicomSeries *series, const OzDicomSeries *last,
                        gboolean hide_identity) {
  g_autofree char *number = g_strdup_printf(_("Patient %d"), series->patient);
  /* Translators: a patient's ID. */
  g_autofree char *id = g_strdup_printf(_("ID %s"), series->patient_id);
  if (hide_identity || (*series->patient_name == '\0' && *series->patient_id == '\0')) {
    add_part(text, last->patient > 1 ? number : "");
    return;
  }
  add_part(text, series->patient_name);
  add_part(text, *series->patient_id != '\0' ? id : "");
}

static AdwPreferencesGroup *group_new(const OzDicomSeries *series, const OzDicomSeries *last,
                                      gboolean hide_identity) {
  g_autoptr(GString) title = g_string_new(NULL), study = g_string_new(NULL);
  g_autofree char *number = g_strdup_printf(_("Study %d"), series->study);
  if (series->set_aside)
    add_part(title, _("Scouts and Other Images"));
  add_patient(series->set_aside ? study : title, series, last, hide_identity);
  add_part(study, last->study > 1 ? number : "");
  add_part(study, hide_identity ? "" : series->date);
  add_part(study, hide_identity ? "" : series->study_description);
  return g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", title->str, "description", study->str,
                      NULL);
}

/* A group for each study. */
static void add_rows(OzSeriesChooser *self, const GPtrArray *choices, gboolean set_aside,
                     gboolean hide_identity) {
  AdwPreferencesGroup *group = NULL;
  int study = 0;
  for (guint i = 0; i < choices->len; i++) {
    const OzDicomSeries *series = choices->pdata[i];
    if (series->set_aside != set_aside)
      continue;
    if (series->study != study) {
      group = group_new(series, choices->pdata[choices->len - 1], hide_identity);
      adw_preferences_page_add(self->page, group);
      study = series->study;
    }
    GtkWidget *row = row_new(self, series);
    adw_preferences_group_add(group, row);
    if (gtk_window_get_focus(GTK_WINDOW(self)) == NULL)
      gtk_window_set_focus(GTK_WINDOW(self), row);
  }
}

void oz_series_chooser_present(GtkWindow *parent, GPtrArray *choices, gboolean hide_identity,
                               OzSeriesChosen chosen, gpointer data) {
  OzSeriesChooser *self = g_object_new(OZ_TYPE_SERIES_CHOOSER, "transient-for", parent, NULL);
  self->chosen = chosen;
  self->data = data;
  add_rows(self, choices, FALSE, hide_identity);
  add_rows(self, choices, TRUE, hide_identity);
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
                                              "/org/organza/Organza/files/oz-series-chooser.ui");
  gtk_widget_class_bind_template_child(widget_class, OzSeriesChooser, page);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void oz_series_chooser_init(OzSeriesChooser *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
