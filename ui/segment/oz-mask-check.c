#include "ui/segment/oz-mask-check.h"

#include <glib/gi18n.h>

#include "ui/core/oz-services.h"

struct _OzMaskCheck {
  OzFeatureHost *host;
  GQueue waiting; /* QueuedCheck; the first is being worked on while there is a job */
  OzJob *job;
  gboolean is_paused;
};

/* It is counted, since a cancelled job may still read it. */
typedef struct {
  OzMaskLayer *layer; /* is only for the main thread */
  OzImage *image;
  OzMask *mask; /* while this is held, an edit works on a copy */
  OzModel *model;
  OzBox *box; /* or NULL */
} QueuedCheck;

typedef struct {
  QueuedCheck *queued;
  OzAssessment *assessment;
} Checking;

static void queued_check_clear(gpointer data) {
  QueuedCheck *queued = data;
  oz_image_unref(queued->image);
  oz_mask_unref(queued->mask);
  oz_model_unref(queued->model);
  g_free(queued->box);
}

static void queued_check_drop(gpointer data) {
  QueuedCheck *queued = data;
  g_clear_pointer(&queued->layer, oz_mask_layer_unref);
  g_atomic_rc_box_release_full(queued, queued_check_clear);
}

static void checking_free(gpointer data) {
  Checking *checking = data;
  g_atomic_rc_box_release_full(checking->queued, queued_check_clear);
  g_clear_pointer(&checking->assessment, oz_assessment_unref);
  g_free(checking);
}

static void check_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Checking *checking = data;
  const QueuedCheck *queued = checking->queued;
  g_autoptr(OzSegmenter) segmenter = oz_segmenter_get();
  const OzSegmentRequest request = {
      .model = queued->model, .channels = {queued->image}, .box = queued->box};
  checking->assessment = oz_segmenter_assess(segmenter, &request, queued->mask, cancellable, error);
}

static void start_next(OzMaskCheck *self);

static void install(OzMaskCheck *self, OzMaskLayer *layer, OzAssessment *assessment) {
  g_autoptr(GError) error = NULL;
  if (!oz_mask_layer_set_assessment(layer, assessment, &error)) {
    oz_feature_host_show_error(self->host, _("Could Not Check the Mask"), error->message);
    return;
  }
  oz_state_structures_changed(oz_feature_host_get_state(self->host));
  const char *warning = oz_assessment_find_warning(assessment, OZ_REASON_MIRRORED);
  if (warning != NULL)
    oz_feature_host_show_toast(self->host, warning);
}

static gboolean is_in_case(OzMaskCheck *self, const OzMaskLayer *layer) {
  const OzCase *open_case = oz_feature_host_get_case(self->host);
  return open_case != NULL && g_ptr_array_find(open_case->layers, layer, NULL);
}

static void checked_cb(gpointer owner, gpointer data, const GError *error) {
  OzMaskCheck *self = owner;
  QueuedCheck *queued = g_queue_pop_head(&self->waiting);
  if (error != NULL)
    oz_feature_host_show_error(self->host, _("Could Not Check the Mask"), error->message);
  else
    install(self, queued->layer, ((Checking *)data)->assessment);
  queued_check_drop(queued);
  start_next(self);
}

static void start_next(OzMaskCheck *self) {
  static const OzJobKind kind = {check_worker, checked_cb, checking_free};
  if (self->job == NULL && !self->is_paused && !g_queue_is_empty(&self->waiting)) {
    Checking *checking = g_new0(Checking, 1);
    checking->queued = g_atomic_rc_box_acquire(g_queue_peek_head(&self->waiting));
    oz_job_start(&self->job, &kind, self, checking);
  }
  oz_feature_host_update(self->host);
}

void oz_mask_check_add(OzMaskCheck *self, OzMaskLayer *layer, OzModel *model, const OzBox *box) {
  QueuedCheck *queued = g_atomic_rc_box_new(QueuedCheck);
  *queued =
      (QueuedCheck){oz_mask_layer_ref(layer), oz_image_ref(layer->image), oz_mask_ref(layer->mask),
                    oz_model_ref(model), g_memdup2(box, sizeof *box)};
  g_queue_push_tail(&self->waiting, queued);
  start_next(self);
}

void oz_mask_check_set_paused(OzMaskCheck *self, gboolean is_paused) {
  self->is_paused = is_paused;
  if (is_paused)
    oz_job_cancel(&self->job);
  start_next(self);
}

gboolean oz_mask_check_is_running(const OzMaskCheck *self) {
  return self->job != NULL;
}

static void drop_all(OzMaskCheck *self) {
  oz_job_cancel(&self->job);
  g_queue_clear_full(&self->waiting, queued_check_drop);
  self->is_paused = FALSE;
}

static void layers_changed_cb(OzMaskCheck *self) {
  const guint length = self->waiting.length;
  for (GList *link = self->waiting.head, *next; link != NULL; link = next) {
    next = link->next;
    if (is_in_case(self, ((QueuedCheck *)link->data)->layer))
      continue;
    if (link == self->waiting.head)
      oz_job_cancel(&self->job);
    queued_check_drop(link->data);
    g_queue_delete_link(&self->waiting, link);
  }
  if (self->waiting.length != length)
    start_next(self);
}

/* Commands */

static OzMaskLayer *get_layer(OzMaskCheck *self) {
  return oz_feature_host_get_layer(self->host, OZ_ROLE_MASK);
}

static gboolean can_show_cb(gpointer data) {
  return get_layer(data) != NULL && oz_mask_layer_get_unsure(get_layer(data)) != NULL;
}

static void show_cb(gpointer data) {
  OzMaskCheck *self = data;
  OzDisplaySettings *display = oz_state_get_display(oz_feature_host_get_state(self->host));
  g_object_set(display, "show-unsure", !display->show_unsure, NULL);
}

/* The model that made the mask on view, if running it again would give the like. */
static OzModel *find_model(OzMaskCheck *self) {
  const OzMaskLayer *layer = get_layer(self);
  if (layer == NULL || layer->mask->origin != OZ_ORIGIN_MODEL || layer->mask != layer->on_image ||
      oz_mask_layer_is_edited(layer) || (layer->mask->caveats.kinds & OZ_CAVEAT_BOX))
    return NULL;
  for (int frame = 0; frame < layer->mask->n_frames; frame++)
    if (layer->mask->labels[frame] == NULL)
      return NULL;
  const GPtrArray *models = oz_feature_host_get_models(self->host)->models;
  for (guint i = 0; i < models->len; i++)
    if (g_strcmp0(oz_model_get_card(models->pdata[i])->id, layer->mask->model) == 0 &&
        oz_model_count_channels(models->pdata[i]) == 1)
      return models->pdata[i];
  return NULL;
}

static gboolean can_check_cb(gpointer data) {
  OzMaskCheck *self = data;
  for (const GList *link = self->waiting.head; link != NULL; link = link->next)
    if (((const QueuedCheck *)link->data)->layer == get_layer(self))
      return FALSE;
  return !can_show_cb(self) && find_model(self) != NULL;
}

static void check_cb(gpointer self) {
  oz_mask_check_add(self, get_layer(self), find_model(self), NULL);
}

static void mask_check_free(gpointer data) {
  drop_all(data);
  g_free(data);
}

static void closing_cb(OzMaskCheck *self) {
  g_signal_handlers_disconnect_by_data(oz_feature_host_get_state(self->host), self);
  drop_all(self);
}

OzMaskCheck *oz_mask_check_attach(OzFeatureHost *host) {
  static const OzCommand commands[] = {
      {"check-mask", N_("Check the Mask"), NULL, OZ_MENU_MASK, .run = check_cb, can_check_cb},
      {"unsure", N_("Show or Hide Where the Model Is _Unsure"), "7 KP_7", OZ_MENU_MASK,
       .run = show_cb, can_show_cb},
  };
  OzMaskCheck *self = g_new0(OzMaskCheck, 1);
  self->host = host;
  g_object_set_data_full(G_OBJECT(host), "oz-mask-check", self, mask_check_free);
  oz_feature_host_add_commands(host, _("Judging"), commands, G_N_ELEMENTS(commands), self);
  g_signal_connect_swapped(host, "leaving-case", G_CALLBACK(drop_all), self);
  g_signal_connect_swapped(host, "closing", G_CALLBACK(closing_cb), self);
  oz_state_connect(oz_feature_host_get_state(host), "layers-changed", G_CALLBACK(layers_changed_cb),
                   self);
  return self;
}
