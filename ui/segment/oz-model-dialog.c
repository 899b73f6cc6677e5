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

  OzFeatureHost *host;       /* takes the dialog with it */
  OzListedModels promptable; /* they follow the host's models in the list */
  OzJob *listing;
  char *wanted; /* the path of the model to select once they are listed, or NULL */
};

static guint remove_signal, stop_signal;

G_DEFINE_FINAL_TYPE(OzModelDialog, oz_model_dialog, ADW_TYPE_WINDOW)

static OzModel *get_selected(OzModelDialog *self) {
  const guint place = gtk_single_selection_get_selected(self->selection);
  const OzListedModels *first = oz_feature_host_get_models(self->host);
  return place < first->models->len
             ? oz_listed_models_get(first, place)
             : oz_listed_models_get(&self->promptable, place - first->models->len);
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

static GPtrArray *models_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)oz_model_unref);
}

static void list_worker(gpointer models, GCancellable *cancellable, GError **error) {
  g_ptr_array_extend_and_steal(models, oz_model_list_promptable());
}

static gboolean same_title(gconstpointer a, gconstpointer b) {
  return g_str_equal(oz_model_get_card(a)->title, oz_model_get_card(b)->title);
}

static void listed_cb(gpointer owner, gpointer data, const GError *error) {
  OzModelDialog *self = owner;
  const GPtrArray *models = data;
  const OzListedModels *list = &self->promptable;
  g_autofree char *wanted = g_steal_pointer(&self->wanted);
  if (wanted == NULL && get_selected(self) != NULL)
    wanted = g_strdup(oz_model_get_card(get_selected(self))->path);
  const guint n_old = list->models->len;
  g_ptr_array_set_size(list->models, 0);
  gtk_string_list_splice(list->titles, 0, n_old, NULL);
  for (guint i = 0; i < models->len; i++) {
    const OzModelCard *card = oz_model_get_card(models->pdata[i]);
    g_autofree char *title =
        g_ptr_array_find_with_equal_func(list->models, models->pdata[i], same_title, NULL)
            ? g_strdup_printf("%s: %s", card->id, card->title)
            : g_strdup(card->title);
    g_ptr_array_add(list->models, oz_model_ref(models->pdata[i]));
    gtk_string_list_append(list->titles, title);
    if (g_strcmp0(card->path, wanted) == 0)
      oz_model_dialog_select(self, oz_feature_host_get_models(self->host)->models->len + i);
  }
}

void oz_model_dialog_refresh(OzModelDialog *self, const OzModel *promptable) {
  static const OzJobKind kind = {list_worker, listed_cb, (GDestroyNotify)g_ptr_array_unref};
  g_free(self->wanted);
  self->wanted = promptable != NULL ? g_strdup(oz_model_get_card(promptable)->path) : NULL;
  oz_job_start(&self->listing, &kind, self, models_new());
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

static void oz_model_dialog_dispose(GObject *object) {
  oz_job_cancel(&OZ_MODEL_DIALOG(object)->listing);
  G_OBJECT_CLASS(oz_model_dialog_parent_class)->dispose(object);
}

static void oz_model_dialog_finalize(GObject *object) {
  OzModelDialog *self = OZ_MODEL_DIALOG(object);
  g_ptr_array_unref(self->promptable.models);
  g_object_unref(self->promptable.titles);
  g_free(self->wanted);
  G_OBJECT_CLASS(oz_model_dialog_parent_class)->finalize(object);
}

static void oz_model_dialog_class_init(OzModelDialogClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->dispose = oz_model_dialog_dispose;
  G_OBJECT_CLASS(klass)->finalize = oz_model_dialog_finalize;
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
  self->promptable = (OzListedModels){models_new(), gtk_string_list_new(NULL)};
  gtk_widget_init_template(GTK_WIDGET(self));
}

OzModelDialog *oz_model_dialog_new(OzFeatureHost *host) {
  OzModelDialog *self = g_object_new(OZ_TYPE_MODEL_DIALOG, "transient-for", host, NULL);
  self->host = host;
  GListStore *lists = g_list_store_new(G_TYPE_LIST_MODEL);
  g_list_store_append(lists, oz_feature_host_get_models(host)->titles);
  g_list_store_append(lists, self->promptable.titles);
  g_autoptr(GListModel) titles = G_LIST_MODEL(gtk_flatten_list_model_new(G_LIST_MODEL(lists)));
  gtk_single_selection_set_model(self->selection, titles);
  g_signal_connect_object(self->selection, "notify::selected-item", G_CALLBACK(selected_cb), self,
                          G_CONNECT_SWAPPED);
  selected_cb(self);
  return self;
}
