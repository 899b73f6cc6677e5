#include "ui/segment/oz-import-questions.h"

#include <glib/gi18n.h>

#include "engine/models/import/oz-import.h"

static void add_drop_down(OzAlert *question, GtkStringList *items, const char *name) {
  GtkWidget *choice = gtk_drop_down_new(G_LIST_MODEL(items), NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(choice), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  oz_alert_set_extra_child(question, choice);
}

static const char *get_chosen(OzAlert *question) {
  return gtk_string_object_get_string(
      gtk_drop_down_get_selected_item(GTK_DROP_DOWN(oz_alert_get_extra_child(question))));
}

void oz_import_question_offer_datasets(OzAlert *question, const GPtrArray *names) {
  add_drop_down(question, gtk_string_list_new((const char *const *)names->pdata), _("Data set"));
  oz_alert_add_response(question, "choose", _("_Import"));
  oz_alert_mark_suggested(question, "choose");
  oz_alert_set_default_response(question, "choose");
}

const char *oz_import_question_get_dataset(OzAlert *question) {
  return get_chosen(question);
}

static void order_chosen_cb(OzAlert *question, GParamSpec *spec, GtkDropDown *choice) {
  oz_alert_set_response_enabled(question, "order", gtk_drop_down_get_selected(choice) > 0);
}

void oz_import_question_offer_orientations(OzAlert *question) {
  const char *const common[] = {"LPS", "LAS", "RAS", NULL}, *sides = "LRPASI";
  const char *const makers[] = {_("as DICOM and ITK store them"), _("as dcm2niix stores them"),
                                _("nibabel’s canonical order")};
  GtkStringList *items = gtk_string_list_new((const char *[]){_("I know their order…"), NULL});
  for (size_t i = 0; i < G_N_ELEMENTS(makers); i++)
    gtk_string_list_take(items, g_strdup_printf("%s: %s", common[i], makers[i]));
  for (int n = 0; n < 6 * 6 * 6; n++) {
    const char letters[] = {sides[n / 36], sides[n / 6 % 6], sides[n % 6], '\0'};
    if (oz_import_check_orientation(letters) && !g_strv_contains(common, letters))
      gtk_string_list_append(items, letters);
  }
  add_drop_down(question, items, _("Order of the training scans"));
  oz_alert_add_response(question, "order", _("_Use This Order"));
  oz_alert_add_response(question, "scans", _("Choose Their _Folder…"));
  oz_alert_set_response_enabled(question, "order", FALSE);
  oz_alert_mark_suggested(question, "scans");
  g_signal_connect_object(oz_alert_get_extra_child(question), "notify::selected",
                          G_CALLBACK(order_chosen_cb), question, G_CONNECT_SWAPPED);
}

char *oz_import_question_dup_orientation(OzAlert *question) {
  return g_strndup(get_chosen(question), 3);
}
