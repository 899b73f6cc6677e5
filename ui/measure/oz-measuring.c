#include "ui/measure/oz-measuring.h"

#include <glib/gi18n.h>

#include "engine/measure/oz-display-structures.h"
#include "engine/report/oz-report.h"
#include "ui/measure/oz-measure-page.h"

#define PAGE "measure"
#define SUFFIX ".pdf"
#define IDENTIFY "identify"

static OzMeasurePage *get_page(gpointer window) {
  return g_object_get_data(window, PAGE);
}

/* The report */

static gboolean write_report(gpointer report, const char *path, GError **error) {
  return oz_report_save(report, path, NULL, error);
}

void oz_measure_save_report(OzWindow *window, const char *path, gboolean identify) {
  OzState *state = oz_window_get_state(window);
  const OzReportOptions options = {oz_state_get_frame(state), oz_state_get_contrast(state),
                                   oz_measure_page_get_lesion_labels(get_page(window)), identify};
  oz_window_save_file(window, path, _("Could Not Save the Report"), write_report,
                      oz_report_new(oz_state_get_case(state), &options),
                      (GDestroyNotify)oz_report_free);
}

static gboolean has_layer_cb(gpointer window) {
  return oz_display_structures_choose_layer(oz_state_get_case(oz_window_get_state(window))) != NULL;
}

static void save_anonymous_cb(gpointer window, const char *path) {
  if (has_layer_cb(window))
    oz_measure_save_report(window, path, FALSE);
}

static void save_identified_cb(gpointer window, const char *path) {
  if (has_layer_cb(window))
    oz_measure_save_report(window, path, TRUE);
}

static void path_chosen_cb(gpointer window, const char *path, GtkFileChooser *chooser) {
  gboolean identify = g_strcmp0(gtk_file_chooser_get_choice(chooser, IDENTIFY), "true") == 0;
  if (path != NULL)
    oz_window_complete_target(window, path, SUFFIX,
                              identify ? save_identified_cb : save_anonymous_cb, window);
}

static void save_report_cb(gpointer window) {
  /* Translators: the name of a report's file. */
  g_autofree char *name = g_strconcat(_("report"), SUFFIX, NULL);
  GtkFileChooser *chooser = oz_window_new_chooser(
      window, _("Save the Report"), GTK_FILE_CHOOSER_ACTION_SAVE, name, path_chosen_cb, window);
  oz_chooser_add_filter(chooser, _("PDF Documents"), "pdf");
  gtk_file_chooser_add_choice(chooser, IDENTIFY, _("Include the patient, the study and file names"),
                              NULL, NULL);
  gtk_file_chooser_set_choice(chooser, IDENTIFY, "false");
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

/* The page */

static void show_page_cb(gpointer window) {
  oz_window_show_page(window, PAGE);
  gtk_widget_child_focus(GTK_WIDGET(get_page(window)), GTK_DIR_TAB_FORWARD);
}

static void list_lesions_cb(gpointer window) {
  oz_measure_page_toggle_lesions(get_page(window));
  oz_window_show_page(window, PAGE);
}

static gboolean can_list_lesions_cb(gpointer window) {
  return oz_measure_page_can_toggle_lesions(get_page(window));
}

void oz_measure_attach(OzWindow *window) {
  static const OzCommand commands[] = {
      {"measurements", N_("Measurements"), "<Control>l", .run = show_page_cb},
      {"list-lesions", N_("List as _Lesions"), NULL, OZ_MENU_STRUCTURE, .run = list_lesions_cb,
       can_list_lesions_cb},
      {"save-report", N_("Save a _Report as PDF…"), "<Control>p", OZ_MENU_SAVE,
       .run = save_report_cb, has_layer_cb},
  };
  OzMeasurePage *page = oz_measure_page_new(window);
  g_object_set_data(G_OBJECT(window), PAGE, page);
  oz_window_add_page(window, PAGE, _("Measure"), GTK_WIDGET(page));
  oz_window_add_commands(window, _("Measuring"), commands, G_N_ELEMENTS(commands), window);
}
