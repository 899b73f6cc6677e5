#include "ui/edit/oz-prompt-model-choice.h"

#include <glib/gi18n.h>

#include "engine/models/oz-model.h"
#include "ui/core/oz-job.h"

struct _OzPromptModelChoice {
  GtkDropDown *drop_down;
  gulong selected_handler;
  GPtrArray *models; /* OzModel, only described, with the bundled one first */
  char *path;
  gboolean is_hidden;
  OzJob *listing;
  void (*chosen)(gpointer data);
  gpointer data;
};

static const OzModelCard *card_at(const GPtrArray *models, guint place) {
  return oz_model_get_card(models->pdata[place]);
}

static void selected_cb(OzPromptModelChoice *self) {
  const guint place = gtk_drop_down_get_selected(self->drop_down);
  const char *path =
      place > 0 && place < self->models->len ? card_at(self->models, place)->path : NULL;
  if (g_strcmp0(path, self->path) == 0)
    return;
  g_free(self->path);
  self->path = g_strdup(path);
  self->chosen(self->data);
}

void oz_prompt_model_choice_set_hidden(OzPromptModelChoice *self, gboolean hidden) {
  self->is_hidden = hidden;
  gtk_widget_set_visible(GTK_WIDGET(self->drop_down), !hidden && self->models->len > 1);
}

static void list_worker(gpointer models, GCancellable *cancellable, GError **error) {
  g_ptr_array_extend_and_steal(models, oz_model_list_promptable());
}

static gboolean same_title(gconstpointer a, gconstpointer b) {
  return a != b && g_str_equal(oz_model_get_card(a)->title, oz_model_get_card(b)->title);
}

static void listed_cb(gpointer owner, gpointer data, const GError *error) {
  OzPromptModelChoice *self = owner;
  GPtrArray *models = data;
  g_ptr_array_unref(self->models);
  self->models = g_ptr_array_ref(models);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  guint place = 0;
  for (guint i = 0; i < models->len; i++) {
    const OzModelCard *card = card_at(models, i);
    const gboolean shares_title =
        g_ptr_array_find_with_equal_func(models, models->pdata[i], same_title, NULL);
    const char *title = shares_title ? card->id : card->title;
    g_strv_builder_add(builder, i == 0 ? _("Bundled") : title);
    if (g_strcmp0(card->path, self->path) == 0)
      place = i;
  }
  g_auto(GStrv) titles = g_strv_builder_end(builder);
  GListModel *list = gtk_drop_down_get_model(self->drop_down);
  g_signal_handler_block(self->drop_down, self->selected_handler);
  gtk_string_list_splice(GTK_STRING_LIST(list), 0, g_list_model_get_n_items(list),
                         (const char *const *)titles);
  gtk_drop_down_set_selected(self->drop_down, place);
  g_signal_handler_unblock(self->drop_down, self->selected_handler);
  oz_prompt_model_choice_set_hidden(self, self->is_hidden);
  selected_cb(self);
}

static GPtrArray *models_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)oz_model_unref);
}

void oz_prompt_model_choice_refresh(OzPromptModelChoice *self) {
  static const OzJobKind kind = {list_worker, listed_cb, (GDestroyNotify)g_ptr_array_unref};
  oz_job_start(&self->listing, &kind, self, models_new());
}

const char *oz_prompt_model_choice_get_path(const OzPromptModelChoice *self) {
  return self->path;
}

OzPromptModelChoice *oz_prompt_model_choice_new(GtkDropDown *drop_down, void (*chosen)(gpointer),
                                                gpointer data) {
  OzPromptModelChoice *self = g_new(OzPromptModelChoice, 1);
  *self = (OzPromptModelChoice){
      .drop_down = g_object_ref(drop_down), .models = models_new(), .chosen = chosen, .data = data};
  self->selected_handler =
      g_signal_connect_swapped(drop_down, "notify::selected", G_CALLBACK(selected_cb), self);
  return self;
}

void oz_prompt_model_choice_free(OzPromptModelChoice *self) {
  oz_job_cancel(&self->listing);
  g_signal_handlers_disconnect_by_data(self->drop_down, self);
  g_object_unref(self->drop_down);
  g_ptr_array_unref(self->models);
  g_free(self->path);
  g_free(self);
}
