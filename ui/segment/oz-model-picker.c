#include "ui/segment/oz-model-picker.h"

#include <glib/gi18n.h>

#include "engine/segment/oz-input-check.h"
#include "ui/core/oz-drop-down.h"
#include "ui/core/oz-model-card-view.h"

#define KEY "oz-model-picker"
#define MODELS_AT_A_GLANCE 10

struct _OzModelPicker {
  GtkBox parent_instance;

  GtkDropDown *model_choice;
  GtkMenuButton *card_button;
  OzModelCardView *card_view;

  OzFeatureHost *host;
  OzListedModels list;
  OzJob *listing;
  gboolean is_named; /* by the user, for this case */
};

static guint chosen_signal;

G_DEFINE_FINAL_TYPE(OzModelPicker, oz_model_picker, GTK_TYPE_BOX)

/* The choice */

guint oz_model_picker_get_chosen_place(OzModelPicker *self) {
  return gtk_drop_down_get_selected(self->model_choice);
}

OzModel *oz_model_picker_get_chosen(OzModelPicker *self) {
  return oz_listed_models_get(&self->list, oz_model_picker_get_chosen_place(self));
}

static void model_chosen_cb(OzModelPicker *self) {
  OzModel *model = oz_model_picker_get_chosen(self);
  if (model == NULL)
    return;
  self->is_named = TRUE;
  oz_model_card_view_set_model(self->card_view, model);
  g_signal_emit(self, chosen_signal, 0);
}

static void suggest_model(OzModelPicker *self) {
  const OzCase *open_case = oz_feature_host_get_case(self->host);
  int place = open_case != NULL ? oz_model_suggest(self->list.models, open_case->image) : -1;
  if (place >= 0)
    gtk_drop_down_set_selected(self->model_choice, place);
  self->is_named = FALSE;
  g_signal_emit(self, chosen_signal, 0);
}

static gboolean same_file(gconstpointer a, gconstpointer b) {
  return g_str_equal(oz_model_get_card(a)->path, oz_model_get_card(b)->path);
}

static gboolean same_title(gconstpointer a, gconstpointer b) {
  return g_str_equal(oz_model_get_card(a)->title, oz_model_get_card(b)->title);
}

/* `place` is that of a model to replace, or the end. */
static void put_model(OzModelPicker *self, guint place, OzModel *model) {
  const OzModelCard *card = oz_model_get_card(model);
  const gboolean replaces = place < self->list.models->len;
  if (replaces)
    g_ptr_array_remove_index(self->list.models, place);
  g_autofree char *title =
      g_ptr_array_find_with_equal_func(self->list.models, model, same_title, NULL)
          ? g_strdup_printf("%s: %s", card->id, card->title)
          : g_strdup(card->title);
  g_ptr_array_insert(self->list.models, (int)place, oz_model_ref(model));
  gtk_string_list_splice(self->list.titles, place, replaces, (const char *[]){title, NULL});
  oz_drop_down_offer_search(self->model_choice, self->list.models->len > MODELS_AT_A_GLANCE);
}

void oz_model_picker_choose(OzModelPicker *self, OzModel *model) {
  guint place = self->list.models->len;
  g_ptr_array_find_with_equal_func(self->list.models, model, same_file, &place);
  put_model(self, place, model);
  gtk_drop_down_set_selected(self->model_choice, place);
  model_chosen_cb(self);
  oz_feature_host_update(self->host);
}

void oz_model_picker_remove(OzModelPicker *self, const OzModel *model) {
  guint place;
  if (!g_ptr_array_find_with_equal_func(self->list.models, model, same_file, &place))
    return;
  const gboolean stays_named =
      self->is_named && place != gtk_drop_down_get_selected(self->model_choice);
  g_ptr_array_remove_index(self->list.models, place);
  gtk_string_list_remove(self->list.titles, place);
  model_chosen_cb(self);
  if (!stays_named)
    suggest_model(self);
  oz_feature_host_update(self->host);
}

void oz_model_picker_set_locked(OzModelPicker *self, gboolean is_locked) {
  const gboolean has_model = oz_model_picker_get_chosen(self) != NULL;
  gtk_widget_set_sensitive(GTK_WIDGET(self->model_choice), has_model && !is_locked);
  gtk_widget_set_sensitive(GTK_WIDGET(self->card_button), has_model);
}

void oz_model_picker_hide_card(OzModelPicker *self) {
  gtk_menu_button_popdown(self->card_button);
}

/* Listing */

typedef struct {
  GPtrArray *models, *problems;
} Listing;

static void listing_free(gpointer data) {
  Listing *listing = data;
  g_clear_pointer(&listing->models, g_ptr_array_unref);
  g_ptr_array_unref(listing->problems);
  g_free(listing);
}

static void list_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Listing *listing = data;
  listing->models = oz_model_list(listing->problems);
}

static void listed_cb(gpointer owner, gpointer data, const GError *error) {
  Listing *listing = data;
  OzModelPicker *self = owner;
  gboolean named = self->is_named;
  for (guint i = 0; i < listing->models->len; i++)
    if (!g_ptr_array_find_with_equal_func(self->list.models, listing->models->pdata[i], same_file,
                                          NULL))
      put_model(self, self->list.models->len, listing->models->pdata[i]);
  if (!named)
    suggest_model(self);
  if (listing->problems->len > 0) {
    g_ptr_array_add(listing->problems, NULL);
    g_autofree char *causes = g_strjoinv("\n\n", (char **)listing->problems->pdata);
    oz_feature_host_show_error(self->host, _("Could Not Load Every Model"), causes);
  }
  oz_feature_host_update(self->host);
}

void oz_model_picker_refresh(OzModelPicker *self) {
  static const OzJobKind kind = {list_worker, listed_cb, listing_free};
  Listing *listing = g_new0(Listing, 1);
  listing->problems = g_ptr_array_new_with_free_func(g_free);
  oz_job_start(&self->listing, &kind, self, listing);
}

gboolean oz_model_picker_is_refreshing(OzModelPicker *self) {
  return self->listing != NULL;
}

/* The widget */

OzModelPicker *oz_model_picker_get(OzFeatureHost *host) {
  return g_object_get_data(G_OBJECT(host), KEY);
}

static const OzListedModels *get_models(OzFeatureHost *host) {
  return &oz_model_picker_get(host)->list;
}

void oz_model_picker_bind(OzModelPicker *self, OzFeatureHost *host) {
  self->host = host;
  g_object_set_data_full(G_OBJECT(host), KEY, g_object_ref(self), g_object_unref);
  oz_feature_host_get_services(host)->get_models = get_models;
  oz_state_connect_object(oz_feature_host_get_state(host), "notify::case",
                          G_CALLBACK(suggest_model), self);
  g_signal_connect_swapped(host, "closing", G_CALLBACK(oz_job_cancel), &self->listing);
  oz_model_picker_refresh(self);
}

static void oz_model_picker_finalize(GObject *object) {
  OzModelPicker *self = OZ_MODEL_PICKER(object);
  g_ptr_array_unref(self->list.models);
  g_object_unref(self->list.titles);
  G_OBJECT_CLASS(oz_model_picker_parent_class)->finalize(object);
}

static void oz_model_picker_class_init(OzModelPickerClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->finalize = oz_model_picker_finalize;
  g_type_ensure(OZ_TYPE_MODEL_CARD_VIEW);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/segment/oz-model-picker.ui");
  gtk_widget_class_bind_template_child(widget_class, OzModelPicker, model_choice);
  gtk_widget_class_bind_template_child(widget_class, OzModelPicker, card_button);
  gtk_widget_class_bind_template_child(widget_class, OzModelPicker, card_view);
  chosen_signal = g_signal_new("chosen", OZ_TYPE_MODEL_PICKER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 0);
}

static void oz_model_picker_init(OzModelPicker *self) {
  self->list.models = g_ptr_array_new_with_free_func((GDestroyNotify)oz_model_unref);
  self->list.titles = gtk_string_list_new(NULL);
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_drop_down_set_model(self->model_choice, G_LIST_MODEL(self->list.titles));
  g_signal_connect_swapped(self->model_choice, "notify::selected", G_CALLBACK(model_chosen_cb),
                           self);
}
