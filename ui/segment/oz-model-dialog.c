#include "ui/segment/oz-model-dialog.h"

#include <glib/gi18n.h>

#include "engine/segment/oz-model-install.h"
#include "ui/core/oz-model-card-view.h"
#include "ui/core/oz-services.h"

struct _OzModelDialog {
  AdwWindow parent_instance;

  GtkSingleSelection *selection;
  OzModelCardView *card_view;
  GtkWidget *list_view, *details, *remove_button, *progress_row;
  GtkLabel *place_label, *progress_label;
  GtkProgressBar *progress;

  OzFeatureHost *host; /* takes the dialog with it */
};

static guint remove_signal, stop_signal;

G_DEFINE_FINAL_TYPE(OzModelDialog, oz_model_dialog, ADW_TYPE_WINDOW)

static OzModel *get_selected(OzModelDialog *self) {
  const guint place = gtk_single_selection_get_selected(self->selection);
  return oz_listed_models_get(oz_feature_host_get_models(self->host), place);
}

static void selected_cb(OzModelDialog *self) {
  const OzModel *model = get_selected(self);
  gtk_widget_set_visible(self->details, model != NULL);
  if (model == NULL)
    return;
  const OzModelLocation location = oz_model_install_find_model(model);
  const char *const places[] = {[OZ_MODEL_LOCATION_NONE] = _("Named by its path"),
                                [OZ_MODEL_LOCATION_BUNDLED] = _("Comes with Organza"),
                                [OZ_MODEL_LOCATION_OWN] = _("In your folder of models")};
  g_autofree char *text = g_strjoin("  ·  ", oz_model_get_card(model)->id, places[location], NULL);
  gtk_label_set_label(self->place_label, text);
  gtk_widget_set_visible(self->remove_button, location == OZ_MODEL_LOCATION_OWN);
  oz_model_card_view_set_model(self->card_view, model);
}

static void add_cb(OzModelDialog *self) {
  g_action_group_activate_action(G_ACTION_GROUP(self->host), "add-model", NULL);
}

static void import_cb(OzModelDialog *self) {
  g_action_group_activate_action(G_ACTION_GROUP(self->host), "import-models", NULL);
}

static void remove_cb(OzModelDialog *self) {
  g_signal_emit(self, remove_signal, 0, get_selected(self));
}

static void stop_cb(OzModelDialog *self) {
  g_signal_emit(self, stop_signal, 0);
}

void oz_model_dialog_select(OzModelDialog *self, guint place) {
  if (place >= g_list_model_get_n_items(G_LIST_MODEL(self->selection)))
    return;
  gtk_single_selection_set_selected(self->selection, place);
  gtk_widget_activate_action(self->list_view, "list.scroll-to-item", "u", place);
  selected_cb(self);
}

void oz_model_dialog_show_progress(OzModelDialog *self, const char *doing, double fraction) {
  gtk_widget_set_visible(self->progress_row, doing != NULL);
  gtk_widget_set_sensitive(self->remove_button, doing == NULL);
  gtk_label_set_label(self->progress_label, doing != NULL ? doing : "");
  if (fraction > 0)
    gtk_progress_bar_set_fraction(self->progress, fraction);
  else
    gtk_progress_bar_pulse(self->progress);
}

static void oz_model_dialog_class_init(OzModelDialogClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/segment/oz-model-dialog.ui");
#define BIND(name) gtk_widget_class_bind_template_child(widget_class, OzModelDialog, name)
  BIND(selection);
  BIND(card_view);
  BIND(list_view);
  BIND(details);
  BIND(remove_button);
  BIND(progress_row);
  BIND(place_label);
  BIND(progress_label);
  BIND(progress);
#undef BIND
  gtk_widget_class_bind_template_callback(widget_class, add_cb);
  gtk_widget_class_bind_template_callback(widget_class, import_cb);
  gtk_widget_class_bind_template_callback(widget_class, remove_cb);
  gtk_widget_class_bind_template_callback(widget_class, stop_cb);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  remove_signal = g_signal_new("remove", OZ_TYPE_MODEL_DIALOG, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
  stop_signal = g_signal_new("stop", OZ_TYPE_MODEL_DIALOG, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                             G_TYPE_NONE, 0);
}

static void oz_model_dialog_init(OzModelDialog *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}

OzModelDialog *oz_model_dialog_new(OzFeatureHost *host) {
  OzModelDialog *self = g_object_new(OZ_TYPE_MODEL_DIALOG, "transient-for", host, NULL);
  self->host = host;
  gtk_single_selection_set_model(self->selection,
                                 G_LIST_MODEL(oz_feature_host_get_models(host)->titles));
  g_signal_connect_object(self->selection, "notify::selected-item", G_CALLBACK(selected_cb), self,
                          G_CONNECT_SWAPPED);
  selected_cb(self);
  return self;
}
