#include "ui/segment/oz-segment-panel.h"

#include <glib/gi18n.h>

#include "engine/io/oz-io.h"
#include "engine/segment/oz-segmenter.h"
#include "engine/segment/trust/oz-lesion-check.h"
#include "ui/segment/oz-box-tool.h"
#include "ui/segment/oz-channel-question.h"
#include "ui/segment/oz-mask-check.h"
#include "ui/segment/oz-model-picker.h"
#include "ui/segment/oz-structure-chooser.h"

#define KEY "oz-segment-panel"
#define PROGRESS_INTERVAL_MS 100

struct _OzSegmentPanel {
  GtkBox parent_instance;

  OzModelPicker *picker;
  OzStructureChooser *chooser;
  GtkWidget *segment_button, *cancel_button, *check_label;
  GtkLabel *run_label;
  GtkProgressBar *progress;

  OzFeatureHost *host;
  OzMaskCheck *check;
  OzChannelQuestion *channel_question;
  GPtrArray *sources;     /* OzChannelSource for the next run, if its model takes several */
  OzSegmenter *segmenter; /* is held, so that it stays loaded between runs */
  OzJob *fetching_model, *segmenting; /* both end with the case */
};

G_DEFINE_FINAL_TYPE(OzSegmentPanel, oz_segment_panel, GTK_TYPE_BOX)

static const char *describe_fit(const OzModel *model, const OzImage *image) {
  if (oz_model_count_channels(model) > 1)
    return _("Takes several scans");
  if (!oz_model_check_input(model, image, NULL))
    return _("Does not suit this scan");
  const OzAnatomyFit fit = oz_model_check_anatomy(model, image);
  if (fit == OZ_ANATOMY_UNKNOWN)
    return _("Check that it fits the body region");
  return fit == OZ_ANATOMY_FITS ? _("Seems to fit this scan") : _("Seems to be for another region");
}

/* Makes the line about the last run describe the chosen model again. */
static void describe_model(OzSegmentPanel *self) {
  const OzModel *model = oz_model_picker_get_chosen(self->picker);
  const OzCase *open_case = oz_feature_host_get_case(self->host);
  if (model == NULL || open_case == NULL) {
    gtk_label_set_label(self->run_label, "");
    return;
  }
  g_autoptr(GArray) labels = oz_structure_chooser_dup_labels(self->chooser);
  guint count = labels != NULL ? labels->len : oz_model_get_structures(model)->len;
  g_autofree char *structures =
      g_strdup_printf(ngettext("Finds %u structure", "Finds %u structures", count), count);
  g_autofree char *note =
      g_strjoin("  ·  ", structures, describe_fit(model, open_case->image), NULL);
  gtk_label_set_label(self->run_label, note);
}

static void model_chosen_cb(OzSegmentPanel *self) {
  if (oz_model_picker_get_chosen(self->picker) != NULL)
    oz_structure_chooser_set_model(self->chooser, oz_model_picker_get_chosen(self->picker));
  describe_model(self);
}

static void cancel_jobs(OzSegmentPanel *self) {
  g_clear_pointer(&self->sources, g_ptr_array_unref);
  oz_job_cancel(&self->fetching_model);
  oz_job_cancel(&self->segmenting);
}

/* Running */

typedef struct {
  OzSegmenter *segmenter;
  OzImage *image;
  OzModel *model;
  OzBox *box; /* or NULL, as can be the next two */
  GArray *labels;
  GPtrArray *sources;
  OzSegmentReport report;
  OzMaskLayer *layer;
  OzMaskLayer *without_lesions; /* where the scan cannot show them; else NULL */
} Segmenting;

static void segmenting_free(gpointer data) {
  Segmenting *segmenting = data;
  g_clear_object(&segmenting->segmenter);
  g_clear_pointer(&segmenting->image, oz_image_unref);
  g_clear_pointer(&segmenting->model, oz_model_unref);
  g_free(segmenting->box);
  g_clear_pointer(&segmenting->labels, g_array_unref);
  g_clear_pointer(&segmenting->sources, g_ptr_array_unref);
  g_clear_pointer(&segmenting->layer, oz_mask_layer_unref);
  g_clear_pointer(&segmenting->without_lesions, oz_mask_layer_unref);
  g_free(segmenting);
}

/* A box, and the alignment of a first channel, are known only for the open scan's grid. */
static OzMask *segment_channels(Segmenting *segmenting, OzSegmentRequest request,
                                GCancellable *cancellable, GError **error) {
  const OzChannelSource *first = segmenting->sources->pdata[0];
  g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) channels =
      oz_channel_sources_open(segmenting->sources, request.model,
                              request.box != NULL || first->is_moved ? segmenting->image : NULL,
                              warnings, cancellable, error);
  if (channels == NULL)
    return NULL;
  oz_segment_request_set_channels(&request, channels);
  /* The user has been asked only about the open scan. */
  request.options.force = first->image == segmenting->image;
  OzMask *mask =
      oz_segmenter_run(segmenting->segmenter, &request, &segmenting->report, cancellable, error);
  if (mask != NULL)
    g_ptr_array_extend_and_steal(mask->warnings, g_steal_pointer(&warnings));
  return mask;
}

static void segment_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Segmenting *segmenting = data;
  /* By now the user has agreed to whatever is doubtful. */
  const OzSegmentRequest request = {.model = segmenting->model,
                                    .channels = {segmenting->image},
                                    .box = segmenting->box,
                                    .labels = segmenting->labels,
                                    .options = {.assume_orientation = !segmenting->image->oriented,
                                                .force = TRUE,
                                                .progress = oz_job_get_own_progress()}};
  g_autoptr(OzMask) mask = segmenting->sources != NULL
                               ? segment_channels(segmenting, request, cancellable, error)
                               : oz_segmenter_run(segmenting->segmenter, &request,
                                                  &segmenting->report, cancellable, error);
  if (mask != NULL)
    segmenting->layer = oz_mask_layer_new(segmenting->image, mask, OZ_ROLE_MASK, error);
  if (segmenting->layer == NULL || oz_lesion_check_accept(mask, NULL))
    return;
  g_autoptr(OzMask) organs = oz_lesion_check_leave_out(mask, error);
  if (organs != NULL)
    segmenting->without_lesions = oz_mask_layer_new(segmenting->image, organs, OZ_ROLE_MASK, error);
}

static void show_progress_cb(gpointer data) {
  OzSegmentPanel *self = data;
  if (self->segmenting == NULL)
    return;
  const double fraction = oz_job_get_fraction(self->segmenting);
  g_autofree char *text = g_strdup_printf(_("Segmenting… %d%%"), (int)(100 * fraction));
  gtk_label_set_label(self->run_label, text);
  gtk_progress_bar_set_fraction(self->progress, fraction);
}

static void show_layer(OzSegmentPanel *self, const Segmenting *segmenting, OzMaskLayer *layer) {
  /* Translators: seconds, then a processor or graphics card. */
  g_autofree char *report = g_strdup_printf(_("Took %.1f s on %s"), segmenting->report.seconds,
                                            segmenting->report.device);
  oz_feature_host_set_layer(self->host, OZ_ROLE_MASK, layer);
  gtk_label_set_label(self->run_label, report);
  /* A check would take minutes for a task, and is given only the open scan. */
  if (!oz_model_is_task(segmenting->model) && segmenting->sources == NULL)
    oz_mask_check_add(self->check, layer, segmenting->model, segmenting->box);
}

static void lesions_answered_cb(OzSegmentPanel *self, const char *response, GObject *question) {
  const Segmenting *segmenting = g_object_get_data(question, "segmenting");
  if (g_str_equal(response, "lesions"))
    show_layer(self, segmenting, segmenting->layer);
  else if (g_str_equal(response, "organs"))
    show_layer(self, segmenting, segmenting->without_lesions);
}

/* Takes what `segmenting` holds. */
static void ask_about_lesions(OzSegmentPanel *self, Segmenting *segmenting) {
  g_autoptr(GError) error = NULL;
  oz_lesion_check_accept(segmenting->layer->mask, &error);
  g_autofree char *body = g_strconcat(error->message, ".", NULL);
  OzAlert *question =
      oz_feature_host_new_question(self->host, _("Show Lesions From This Scan?"), body);
  oz_alert_add_response(question, "lesions", _("_Show Anyway"));
  oz_alert_add_response(question, "organs", _("Only the _Organ"));
  oz_alert_mark_suggested(question, "organs");
  oz_alert_set_default_response(question, "organs");
  g_object_set_data_full(G_OBJECT(question), "segmenting",
                         g_memdup2(segmenting, sizeof *segmenting), segmenting_free);
  *segmenting = (Segmenting){0};
  g_signal_connect_swapped(question, "response", G_CALLBACK(lesions_answered_cb), self);
  describe_model(self);
  oz_alert_present(question);
}

static void segmented_cb(gpointer owner, gpointer data, const GError *error) {
  OzSegmentPanel *self = owner;
  Segmenting *segmenting = data;
  oz_mask_check_set_paused(self->check, FALSE);
  if (error != NULL) {
    describe_model(self);
    oz_feature_host_show_error(self->host, _("Could Not Segment the Scan"), error->message);
    oz_feature_host_update(self->host);
    return;
  }
  if (segmenting->without_lesions != NULL)
    ask_about_lesions(self, segmenting);
  else
    show_layer(self, segmenting, segmenting->layer);
}

static void start_segmenting(OzSegmentPanel *self) {
  static const OzJobKind kind = {segment_worker, segmented_cb, segmenting_free};
  Segmenting *segmenting = g_new0(Segmenting, 1);
  segmenting->segmenter = g_object_ref(self->segmenter);
  segmenting->image = oz_image_ref(oz_feature_host_get_case(self->host)->image);
  segmenting->model = oz_model_ref(oz_model_picker_get_chosen(self->picker));
  oz_box_tool_finish_typing(self->host);
  segmenting->box = g_memdup2(oz_box_tool_get_box(self->host), sizeof *segmenting->box);
  segmenting->labels = oz_structure_chooser_dup_labels(self->chooser);
  if (oz_model_count_channels(segmenting->model) > 1)
    segmenting->sources = g_steal_pointer(&self->sources);
  cancel_jobs(self);
  oz_mask_check_set_paused(self->check, TRUE);
  oz_feature_host_expect_mask(self->host);
  oz_job_start(&self->segmenting, &kind, self, segmenting);
  oz_job_watch(self->segmenting, PROGRESS_INTERVAL_MS, show_progress_cb, self);
  show_progress_cb(self);
  oz_feature_host_update(self->host);
}

static void check_orientation(OzSegmentPanel *self) {
  if (oz_feature_host_get_case(self->host)->image->oriented) {
    start_segmenting(self);
    return;
  }
  OzAlert *question = oz_feature_host_new_question(
      self->host, _("Segment Without Orientation?"),
      _("The file does not say where left and right are. The model would take the picture as it is "
        "shown: the patient’s right on the left, the front at the top, and higher slices towards "
        "the head. If that is wrong, so is the result, and left and right may be swapped."));
  oz_alert_add_response(question, "assume", _("_Segment as Shown"));
  g_signal_connect_swapped(question, "response::assume", G_CALLBACK(start_segmenting), self);
  oz_alert_present(question);
}

static void check_fit(OzSegmentPanel *self) {
  g_autoptr(GError) error = NULL;
  if (oz_model_check_input(oz_model_picker_get_chosen(self->picker),
                           oz_feature_host_get_case(self->host)->image, &error)) {
    check_orientation(self);
    return;
  }
  OzAlert *question = oz_feature_host_new_question(
      self->host, _("This Model Does Not Suit the Scan"), error->message);
  oz_alert_add_response(question, "force", _("_Run Anyway"));
  g_signal_connect_swapped(question, "response::force", G_CALLBACK(check_orientation), self);
  oz_alert_present(question);
}

static void channels_chosen_cb(gpointer data, GPtrArray *sources) {
  OzSegmentPanel *self = data;
  g_clear_pointer(&self->sources, g_ptr_array_unref);
  self->sources = g_ptr_array_ref(sources);
  if (((OzChannelSource *)sources->pdata[0])->image == oz_feature_host_get_case(self->host)->image)
    check_fit(self);
  else
    check_orientation(self);
}

static void check_scan(OzSegmentPanel *self) {
  if (!oz_io_check_forms(oz_feature_host_get_case(self->host)->image, NULL)) {
    /* The scan opens again without its box, so a run would cover all of it. */
    const char *model = oz_model_get_card(oz_model_picker_get_chosen(self->picker))->path;
    oz_feature_host_ask_about_forms(self->host,
                                    oz_box_tool_get_box(self->host) == NULL ? model : NULL);
    return;
  }
  OzModel *chosen = oz_model_picker_get_chosen(self->picker);
  if (oz_model_count_channels(chosen) > 1)
    oz_channel_question_ask(self->channel_question, chosen);
  else
    check_fit(self);
}

/* A model that is named by its id or its path */

typedef struct {
  char *name;
  OzModel *model;
} Fetching;

static void fetching_free(gpointer data) {
  Fetching *fetching = data;
  g_free(fetching->name);
  g_clear_pointer(&fetching->model, oz_model_unref);
  g_free(fetching);
}

static void fetch_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Fetching *fetching = data;
  g_autoptr(OzModel) whole = oz_model_load(fetching->name, error);
  /* Only the segmenter keeps weights. */
  if (whole != NULL)
    fetching->model = oz_model_describe_file(oz_model_get_card(whole)->path, error);
}

static void fetched_cb(gpointer owner, gpointer data, const GError *error) {
  OzSegmentPanel *self = owner;
  if (error != NULL) {
    oz_feature_host_show_error(self->host, _("Could Not Load the Model"), error->message);
  } else {
    oz_model_picker_choose(self->picker, ((Fetching *)data)->model);
    check_scan(self);
  }
  oz_feature_host_update(self->host);
}

static void segment_with(OzFeatureHost *host, const char *model_name) {
  static const OzJobKind kind = {fetch_worker, fetched_cb, fetching_free};
  OzSegmentPanel *self = g_object_get_data(G_OBJECT(host), KEY);
  Fetching *fetching = g_new0(Fetching, 1);
  fetching->name = g_strdup(model_name);
  oz_job_start(&self->fetching_model, &kind, self, fetching);
  oz_feature_host_update(host);
}

/* Controls */

static gboolean is_running_cb(gpointer data) {
  OzSegmentPanel *self = data;
  return self->segmenting != NULL || self->fetching_model != NULL;
}

static gboolean is_segmenting(OzFeatureHost *host) {
  return is_running_cb(g_object_get_data(G_OBJECT(host), KEY));
}

static gboolean can_segment_cb(gpointer data) {
  OzSegmentPanel *self = data;
  return !is_running_cb(self) && oz_model_picker_get_chosen(self->picker) != NULL;
}

static void segment_cb(gpointer self) {
  check_scan(self);
}

static void cancel_cb(gpointer data) {
  OzSegmentPanel *self = data;
  cancel_jobs(self);
  gtk_label_set_label(self->run_label, _("Cancelled"));
  oz_mask_check_set_paused(self->check, FALSE);
  oz_feature_host_update(self->host);
}

static void updated_cb(OzSegmentPanel *self) {
  const gboolean running = is_running_cb(self);
  gtk_button_set_label(GTK_BUTTON(self->segment_button),
                       oz_box_tool_get_box(self->host) != NULL ? _("_Segment Box") : _("_Segment"));
  gtk_widget_set_visible(self->segment_button, !running);
  gtk_widget_set_visible(self->cancel_button, running);
  gtk_widget_set_visible(GTK_WIDGET(self->progress), self->segmenting != NULL);
  gtk_widget_set_visible(self->check_label, oz_mask_check_is_running(self->check));
  oz_model_picker_set_locked(self->picker, running);
  /* An entry that is disabled with the focus in it goes on blinking, and GTK warns of that. */
  if (running && gtk_widget_get_focus_child(GTK_WIDGET(self->chooser)) != NULL)
    gtk_root_set_focus(GTK_ROOT(self->host), NULL);
  gtk_widget_set_sensitive(GTK_WIDGET(self->chooser), !running);
  if (oz_model_picker_get_chosen(self->picker) == NULL &&
      !oz_model_picker_is_refreshing(self->picker) && !running)
    gtk_label_set_label(self->run_label, _("No model is installed"));
}

static void oz_segment_panel_finalize(GObject *object) {
  g_object_unref(OZ_SEGMENT_PANEL(object)->segmenter);
  g_clear_pointer(&OZ_SEGMENT_PANEL(object)->sources, g_ptr_array_unref);
  G_OBJECT_CLASS(oz_segment_panel_parent_class)->finalize(object);
}

static void oz_segment_panel_class_init(OzSegmentPanelClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->finalize = oz_segment_panel_finalize;
  g_type_ensure(OZ_TYPE_MODEL_PICKER);
  g_type_ensure(OZ_TYPE_STRUCTURE_CHOOSER);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/segment/oz-segment-panel.ui");
#define BIND(name) gtk_widget_class_bind_template_child(widget_class, OzSegmentPanel, name)
  BIND(picker);
  BIND(chooser);
  BIND(segment_button);
  BIND(cancel_button);
  BIND(run_label);
  BIND(check_label);
  BIND(progress);
#undef BIND
}

static void oz_segment_panel_init(OzSegmentPanel *self) {
  self->segmenter = oz_segmenter_get();
  gtk_widget_init_template(GTK_WIDGET(self));
}

void oz_segment_panel_attach(OzFeatureHost *host) {
  static const OzCommand commands[] = {
      {"segment", N_("Segment"), "<Control>Return", .run = segment_cb, can_segment_cb},
      {"cancel", N_("Cancel"), .run = cancel_cb, is_running_cb},
  };
  OzSegmentPanel *self = g_object_ref_sink(g_object_new(OZ_TYPE_SEGMENT_PANEL, NULL));
  self->host = host;
  self->check = oz_mask_check_attach(host);
  self->channel_question = oz_channel_question_attach(host, channels_chosen_cb, self);
  g_object_set_data_full(G_OBJECT(host), KEY, self, g_object_unref);
  oz_feature_host_add_widget(host, OZ_PLACE_ABOVE_LAYERS, GTK_WIDGET(self));
  oz_feature_host_add_commands(host, _("General"), commands, G_N_ELEMENTS(commands), self);
  oz_feature_host_get_services(host)->segment_with = segment_with;
  oz_feature_host_get_services(host)->is_segmenting = is_segmenting;
  g_signal_connect_swapped(self->picker, "chosen", G_CALLBACK(model_chosen_cb), self);
  g_signal_connect_swapped(self->chooser, "changed", G_CALLBACK(describe_model), self);
  g_signal_connect_swapped(host, "leaving-case", G_CALLBACK(cancel_jobs), self);
  g_signal_connect_swapped(host, "updated", G_CALLBACK(updated_cb), self);
  oz_model_picker_bind(self->picker, host);
}
