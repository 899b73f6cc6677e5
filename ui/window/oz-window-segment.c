/* Finding models and running one. */
#include "ui/window/oz-window-private.h"

#include <glib/gi18n.h>

#include "engine/segment/oz-segmenter.h"
#include "ui/core/oz-drop-down.h"
#include "ui/segment/oz-box-tool.h"

#define MODELS_AT_A_GLANCE 10
#define PROGRESS_INTERVAL_MS 100

/* Models */

typedef struct {
  char *name; /* of the one model to fetch, or NULL to list them all */
  OzModel *model;
  GPtrArray *models, *problems;
} Search;

static Search *search_new(const char *name) {
  Search *search = g_new0(Search, 1);
  search->name = g_strdup(name);
  search->problems = g_ptr_array_new_with_free_func(g_free);
  return search;
}

static void search_free(gpointer data) {
  Search *search = data;
  g_free(search->name);
  g_clear_pointer(&search->model, oz_model_unref);
  g_clear_pointer(&search->models, g_ptr_array_unref);
  g_ptr_array_unref(search->problems);
  g_free(search);
}

OzModel *oz_window_get_model(OzWindow *self) {
  guint selected = gtk_drop_down_get_selected(self->model_choice);
  return selected < self->models->len ? self->models->pdata[selected] : NULL;
}

/* Makes the line about the last run describe the chosen model again. */
static void describe_model(OzWindow *self) {
  const OzModel *model = oz_window_get_model(self);
  const OzCase *open_case = oz_state_get_case(self->state);
  if (model == NULL || open_case == NULL) {
    gtk_label_set_label(self->run_label, "");
    return;
  }
  guint count = oz_model_get_structures(model)->len;
  g_autofree char *finds =
      g_strdup_printf(ngettext("Finds %u structure", "Finds %u structures", count), count);
  gboolean suits = oz_model_check_input(model, open_case->image, NULL);
  /* Nothing here knows which part of the body a scan shows. */
  g_autofree char *note = g_strjoin(
      "  ·  ", finds,
      suits ? _("Check that it fits the body region") : _("Does not suit this scan"), NULL);
  gtk_label_set_label(self->run_label, note);
}

static void model_chosen_cb(OzWindow *self) {
  OzModel *model = oz_window_get_model(self);
  if (model == NULL)
    return;
  self->model_named = TRUE;
  oz_model_card_view_set_model(self->card_view, model);
  describe_model(self);
}

static void suggest_model(OzWindow *self) {
  const OzCase *open_case = oz_state_get_case(self->state);
  int place = open_case != NULL ? oz_model_suggest(self->models, open_case->image) : -1;
  if (place >= 0)
    gtk_drop_down_set_selected(self->model_choice, place);
  self->model_named = FALSE;
  describe_model(self);
}

static gboolean same_file(gconstpointer a, gconstpointer b) {
  return g_str_equal(oz_model_get_card(a)->path, oz_model_get_card(b)->path);
}

static gboolean same_title(gconstpointer a, gconstpointer b) {
  return g_str_equal(oz_model_get_card(a)->title, oz_model_get_card(b)->title);
}

/* `place` is that of a model to replace, or the end. */
static void put_model(OzWindow *self, guint place, OzModel *model) {
  const OzModelCard *card = oz_model_get_card(model);
  const gboolean replaces = place < self->models->len;
  if (replaces)
    g_ptr_array_remove_index(self->models, place);
  g_autofree char *title = g_ptr_array_find_with_equal_func(self->models, model, same_title, NULL)
                               ? g_strdup_printf("%s: %s", card->id, card->title)
                               : g_strdup(card->title);
  g_ptr_array_insert(self->models, (int)place, oz_model_ref(model));
  gtk_string_list_splice(self->model_titles, place, replaces, (const char *[]){title, NULL});
  oz_drop_down_offer_search(self->model_choice, self->models->len > MODELS_AT_A_GLANCE);
}

guint oz_window_choose_model(OzWindow *self, OzModel *model) {
  guint place = self->models->len;
  g_ptr_array_find_with_equal_func(self->models, model, same_file, &place);
  put_model(self, place, model);
  gtk_drop_down_set_selected(self->model_choice, place);
  model_chosen_cb(self);
  oz_feature_host_update(OZ_FEATURE_HOST(self));
  return place;
}

void oz_window_drop_model(OzWindow *self, const OzModel *model) {
  guint place;
  if (!g_ptr_array_find_with_equal_func(self->models, model, same_file, &place))
    return;
  const gboolean stays_named =
      self->model_named && place != gtk_drop_down_get_selected(self->model_choice);
  g_ptr_array_remove_index(self->models, place);
  gtk_string_list_remove(self->model_titles, place);
  model_chosen_cb(self);
  if (!stays_named)
    suggest_model(self);
  oz_feature_host_update(OZ_FEATURE_HOST(self));
}

static void list_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Search *search = data;
  search->models = oz_model_list(search->problems);
}

static void listed_cb(gpointer owner, gpointer data, const GError *error) {
  Search *search = data;
  OzWindow *self = owner;
  gboolean named = self->model_named;
  for (guint i = 0; i < search->models->len; i++)
    if (!g_ptr_array_find_with_equal_func(self->models, search->models->pdata[i], same_file, NULL))
      put_model(self, self->models->len, search->models->pdata[i]);
  if (!named)
    suggest_model(owner);
  if (search->problems->len > 0) {
    g_ptr_array_add(search->problems, NULL);
    g_autofree char *causes = g_strjoinv("\n\n", (char **)search->problems->pdata);
    oz_feature_host_show_error(OZ_FEATURE_HOST(owner), _("Could Not Load Every Model"), causes);
  }
  oz_feature_host_update(OZ_FEATURE_HOST(owner));
}

void oz_window_list_models(OzWindow *self) {
  static const OzJobKind kind = {list_worker, listed_cb, search_free};
  oz_job_start(&self->listing, &kind, self, search_new(NULL));
}

static void fetch_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Search *search = data;
  g_autoptr(OzModel) whole = oz_model_load(search->name, error);
  /* Its weights take memory only during a run. */
  if (whole != NULL)
    search->model = oz_model_describe_file(oz_model_get_card(whole)->path, error);
}

static void fetched_cb(gpointer owner, gpointer data, const GError *error) {
  OzWindow *self = owner;
  if (error != NULL) {
    oz_feature_host_show_error(OZ_FEATURE_HOST(self), _("Could Not Load the Model"),
                               error->message);
  } else {
    oz_window_choose_model(self, ((Search *)data)->model);
    oz_window_segment(self);
  }
  oz_feature_host_update(OZ_FEATURE_HOST(self));
}

static void segment_with(OzFeatureHost *host, const char *model_name) {
  OzWindow *self = OZ_WINDOW(host);
  static const OzJobKind kind = {fetch_worker, fetched_cb, search_free};
  oz_job_start(&self->fetching_model, &kind, self, search_new(model_name));
  oz_feature_host_update(OZ_FEATURE_HOST(self));
}

/* Running */

typedef struct {
  OzImage *image;
  OzModel *model;
  OzBox *box; /* or NULL */
  OzSegmentReport report;
  OzMaskLayer *layer;
} Run;

static void run_free(gpointer data) {
  Run *run = data;
  oz_image_unref(run->image);
  oz_model_unref(run->model);
  g_free(run->box);
  g_clear_pointer(&run->layer, oz_mask_layer_unref);
  g_free(run);
}

static void run_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Run *run = data;
  /* By now the user has agreed to whatever is doubtful. */
  const OzSegmentRequest request = {.model = run->model,
                                    .channels = {run->image},
                                    .box = run->box,
                                    .options = {.assume_orientation = !run->image->oriented,
                                                .force = TRUE,
                                                .progress = oz_job_get_own_progress()}};
  g_autoptr(OzSegmenter) segmenter = oz_segmenter_get();
  g_autoptr(OzMask) mask = oz_segmenter_run(segmenter, &request, &run->report, cancellable, error);
  if (mask != NULL)
    run->layer = oz_mask_layer_new(run->image, mask, OZ_ROLE_MASK, error);
}

static void show_progress_cb(gpointer data) {
  OzWindow *self = data;
  if (self->segmenting == NULL)
    return;
  const double fraction = oz_job_get_fraction(self->segmenting);
  g_autofree char *text = g_strdup_printf(_("Segmenting… %d%%"), (int)(100 * fraction));
  gtk_label_set_label(self->run_label, text);
  gtk_progress_bar_set_fraction(self->progress, fraction);
}

static void run_done_cb(gpointer owner, gpointer data, const GError *error) {
  OzWindow *self = owner;
  Run *run = data;
  if (error != NULL) {
    describe_model(self);
    oz_feature_host_show_error(OZ_FEATURE_HOST(self), _("Could Not Segment the Scan"),
                               error->message);
    oz_feature_host_update(OZ_FEATURE_HOST(self));
    return;
  }
  /* Translators: seconds, then a processor or graphics card. */
  g_autofree char *report =
      g_strdup_printf(_("Took %.1f s on %s"), run->report.seconds, run->report.device);
  oz_feature_host_set_layer(OZ_FEATURE_HOST(self), OZ_ROLE_MASK, run->layer);
  gtk_label_set_label(self->run_label, report);
}

static void start_run(OzWindow *self) {
  static const OzJobKind kind = {run_worker, run_done_cb, run_free};
  Run *run = g_new0(Run, 1);
  run->image = oz_image_ref(oz_state_get_case(self->state)->image);
  run->model = oz_model_ref(oz_window_get_model(self));
  oz_box_tool_finish_typing(OZ_FEATURE_HOST(self));
  run->box = g_memdup2(oz_box_tool_get_box(OZ_FEATURE_HOST(self)), sizeof *run->box);
  oz_window_cancel_segmenting(self);
  oz_feature_host_expect_mask(OZ_FEATURE_HOST(self));
  oz_job_start(&self->segmenting, &kind, self, run);
  oz_job_watch(self->segmenting, PROGRESS_INTERVAL_MS, show_progress_cb, self);
  show_progress_cb(self);
  oz_feature_host_update(OZ_FEATURE_HOST(self));
}

static void check_orientation(OzWindow *self) {
  if (oz_state_get_case(self->state)->image->oriented) {
    start_run(self);
    return;
  }
  OzAlert *question = oz_feature_host_new_question(
      OZ_FEATURE_HOST(self), _("Segment Without Orientation?"),
      _("The file does not say where left and right are. The model would take the picture as it is "
        "shown: the patient’s right on the left, the front at the top, and higher slices towards "
        "the head. If that is wrong, so is the result, and left and right may be swapped."));
  oz_alert_add_response(question, "assume", _("_Segment as Shown"));
  g_signal_connect_swapped(question, "response::assume", G_CALLBACK(start_run), self);
  oz_alert_present(question);
}

void oz_window_segment(OzWindow *self) {
  if (!oz_io_check_forms(oz_state_get_case(self->state)->image, NULL)) {
    /* The scan opens again without its box, so a run would cover all of it. */
    const char *model = oz_model_get_card(oz_window_get_model(self))->path;
    oz_feature_host_ask_about_forms(
        OZ_FEATURE_HOST(self), oz_box_tool_get_box(OZ_FEATURE_HOST(self)) == NULL ? model : NULL);
    return;
  }
  g_autoptr(GError) error = NULL;
  if (oz_model_check_input(oz_window_get_model(self), oz_state_get_case(self->state)->image,
                           &error)) {
    check_orientation(self);
    return;
  }
  OzAlert *question = oz_feature_host_new_question(
      OZ_FEATURE_HOST(self), _("This Model Does Not Suit the Scan"), error->message);
  oz_alert_add_response(question, "force", _("_Run Anyway"));
  g_signal_connect_swapped(question, "response::force", G_CALLBACK(check_orientation), self);
  oz_alert_present(question);
}

void oz_window_cancel_segmenting(OzWindow *self) {
  oz_job_cancel(&self->fetching_model);
  oz_job_cancel(&self->segmenting);
}

/* Controls */

static gboolean is_running_cb(gpointer data) {
  OzWindow *self = data;
  return self->segmenting != NULL || self->fetching_model != NULL;
}

static gboolean can_segment_cb(gpointer self) {
  return !is_running_cb(self) && oz_window_get_model(self) != NULL;
}

static void segment_cb(gpointer self) {
  oz_window_segment(self);
}

static void cancel_cb(gpointer data) {
  OzWindow *self = data;
  oz_window_cancel_segmenting(self);
  gtk_label_set_label(self->run_label, _("Cancelled"));
  oz_feature_host_update(OZ_FEATURE_HOST(self));
}

void oz_window_update_segmenting(OzWindow *self) {
  gboolean running = is_running_cb(self), has_model = oz_window_get_model(self) != NULL;
  gtk_button_set_label(GTK_BUTTON(self->segment_button),
                       oz_box_tool_get_box(OZ_FEATURE_HOST(self)) != NULL ? _("_Segment Box")
                                                                          : _("_Segment"));
  gtk_widget_set_visible(self->segment_button, !running);
  gtk_widget_set_visible(self->cancel_button, running);
  gtk_widget_set_visible(GTK_WIDGET(self->progress), self->segmenting != NULL);
  gtk_widget_set_sensitive(GTK_WIDGET(self->model_choice), has_model && !running);
  gtk_widget_set_sensitive(self->card_button, has_model);
  if (!has_model && self->listing == NULL && !running)
    gtk_label_set_label(self->run_label, _("No model is installed"));
}

void oz_window_init_segmenting(OzWindow *self) {
  static const OzCommand commands[] = {
      {"segment", N_("Segment"), "<Control>Return", .run = segment_cb, can_segment_cb},
      {"cancel", N_("Cancel"), .run = cancel_cb, is_running_cb},
  };
  oz_feature_host_add_commands(OZ_FEATURE_HOST(self), _("General"), commands,
                               G_N_ELEMENTS(commands), self);
  g_signal_connect_swapped(self->model_choice, "notify::selected", G_CALLBACK(model_chosen_cb),
                           self);
  oz_state_connect(self->state, "notify::case", G_CALLBACK(suggest_model), self);
  oz_feature_host_get_services(OZ_FEATURE_HOST(self))->segment_with = segment_with;
  g_signal_connect(self, "leaving-case", G_CALLBACK(oz_window_cancel_segmenting), NULL);
  g_signal_connect_swapped(self, "closing", G_CALLBACK(oz_job_cancel), &self->listing);
  g_signal_connect(self, "updated", G_CALLBACK(oz_window_update_segmenting), NULL);
  /* While the window holds it, it stays loaded between runs. */
  g_object_set_data_full(G_OBJECT(self), "oz-segmenter", oz_segmenter_get(), g_object_unref);
  oz_window_list_models(self);
}
