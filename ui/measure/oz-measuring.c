#include "ui/measure/oz-measuring.h"

#include <glib/gi18n.h>

#include "engine/measure/oz-display-structures.h"
#include "ui/core/oz-state-report.h"
#include "ui/measure/oz-measure-page.h"

#define PAGE OZ_MEASURE_PAGE_NAME
#define SUFFIX ".pdf"

static OzMeasurePage *get_page(gpointer host) {
  return g_object_get_data(host, PAGE);
}

/* The report */

static gboolean write_report(gpointer report, const char *path, GError **error) {
  return oz_report_save(report, path, NULL, error);
}

void oz_measuring_save_report(OzFeatureHost *host, const char *path, gboolean identify) {
  oz_feature_host_save_file(host, path, _("Could Not Save the Report"), write_report,
                            oz_state_make_report(oz_feature_host_get_state(host), identify),
                            (GDestroyNotify)oz_report_free);
}

static gboolean can_report_cb(gpointer host) {
  const OzCase *open_case = oz_feature_host_get_case(host);
  return oz_display_structures_choose_layer(open_case) != NULL ||
         !oz_findings_is_empty(open_case->findings);
}

static void save_anonymous_cb(gpointer host, const char *path) {
  if (can_report_cb(host))
    oz_measuring_save_report(host, path, FALSE);
}

static void save_identified_cb(gpointer host, const char *path) {
  if (can_report_cb(host))
    oz_measuring_save_report(host, path, TRUE);
}

static void path_chosen_cb(gpointer host, const char *path, OzFileChooser *chooser) {
  gboolean identify = oz_file_chooser_get_option(chooser);
  if (path != NULL)
    oz_feature_host_complete_target(host, path, SUFFIX,
                                    identify ? save_identified_cb : save_anonymous_cb, host);
}

static void save_report_cb(gpointer host) {
  /* Translators: the name of a report's file. */
  g_autofree char *name = g_strconcat(_("report"), SUFFIX, NULL);
  OzFileChooser *chooser = oz_feature_host_new_chooser(host, _("Save the Report"), OZ_CHOOSE_TARGET,
                                                       name, path_chosen_cb, host);
  oz_file_chooser_add_filter(chooser, _("PDF Documents"), "pdf");
  oz_file_chooser_offer_option(chooser, _("Include the patient, the study and file names"));
  oz_file_chooser_present(chooser);
}

/* The page */

static void show_page_cb(gpointer host) {
  oz_feature_host_show_page(host, PAGE);
  gtk_widget_child_focus(GTK_WIDGET(get_page(host)), GTK_DIR_TAB_FORWARD);
}

void oz_measuring_attach(OzFeatureHost *host) {
  static const OzCommand commands[] = {
      {"measurements", N_("Measurements"), "<Control>l", .run = show_page_cb},
      {"save-report", N_("Save a _Report as PDF…"), "<Control>p", OZ_MENU_SAVE,
       .run = save_report_cb, can_report_cb, .needs_finished_edits = TRUE},
  };
  OzMeasurePage *page = oz_measure_page_new(host);
  g_object_set_data(G_OBJECT(host), PAGE, page);
  oz_feature_host_add_page(host, PAGE, _("Measure"), GTK_WIDGET(page));
  oz_feature_host_add_commands(host, _("Measuring"), commands, G_N_ELEMENTS(commands), host);
}
