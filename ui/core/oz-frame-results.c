#include "ui/core/oz-frame-results.h"

#include "engine/measure/oz-display-structures.h"
#include "ui/core/oz-live-result.h"

#define PAUSE_MS 250 /* after an edit */
#define MAX_FRAMES_KEPT 64

typedef struct {
  GArray *result;
  int frame;
  guint generation;
} Slot;

struct _OzFrameResults {
  const OzFrameResultsKind *kind;
  GtkWidget *widget;
  OzState *state;
  OzMaskLayer *layer;
  GArray *labels;

  guint generation;            /* rises whenever the results go out of date */
  Slot slots[MAX_FRAMES_KEPT]; /* frames that are so far apart take turns */
  GArray *shown;
  char *problem; /* in this generation */
  OzLiveResult *live;
};

typedef struct {
  const OzFrameResultsKind *kind;
  OzRole role;
  OzFrameInput input;
  GArray *result;
} Task;

static GArray *ref_or_null(GArray *array) {
  return array != NULL ? g_array_ref(array) : NULL;
}

static void task_free(gpointer data) {
  Task *task = data;
  oz_image_unref(task->input.image);
  g_ptr_array_unref(task->input.structures);
  g_clear_pointer(&task->input.labels, g_array_unref);
  g_clear_pointer(&task->input.previous, g_array_unref);
  g_clear_pointer(&task->result, g_array_unref);
  g_free(task);
}

static void task_worker(gpointer data, OzSnapshot *const snapshots[OZ_N_ROLES],
                        GCancellable *cancellable, GError **error) {
  Task *task = data;
  task->input.snapshot = snapshots[task->role];
  task->result = task->kind->work(&task->input, cancellable, error);
}

static void set_array(GArray **place, GArray *array) {
  GArray *former = *place;
  *place = ref_or_null(array);
  g_clear_pointer(&former, g_array_unref);
}

/* That of the frame on view, if it has one. */
static const Slot *find_slot(const OzFrameResults *self) {
  int frame = oz_state_get_frame(self->state);
  const Slot *slot = &self->slots[frame % MAX_FRAMES_KEPT];
  return slot->result != NULL && slot->frame == frame ? slot : NULL;
}

gboolean oz_frame_results_is_up_to_date(const OzFrameResults *self) {
  const Slot *slot = find_slot(self);
  return self->layer == NULL || self->problem != NULL ||
         (slot != NULL && slot->generation == self->generation);
}

static void update(OzFrameResults *self);

static void task_done_cb(gpointer owner, gpointer data, const GError *error) {
  OzFrameResults *self = owner;
  Task *task = data;
  Slot *slot = &self->slots[task->input.frame % MAX_FRAMES_KEPT];
  set_array(&slot->result, task->result);
  slot->frame = task->input.frame;
  slot->generation = self->generation;
  set_array(&self->shown, task->result);
  self->problem = error != NULL ? g_strdup(error->message) : NULL;
  update(self);
}

static gpointer prepare_cb(gpointer owner, OzMaskLayer *layers[OZ_N_ROLES]) {
  OzFrameResults *self = owner;
  if (oz_frame_results_is_up_to_date(self) || !gtk_widget_get_mapped(self->widget))
    return NULL;
  const Slot *slot = find_slot(self);
  Task *task = g_new0(Task, 1);
  task->kind = self->kind;
  task->role = self->layer->role;
  layers[task->role] = self->layer;
  task->input = (OzFrameInput){
      .image = oz_image_ref(self->layer->image),
      .frame = oz_state_get_frame(self->state),
      .structures = oz_display_structures_list(oz_state_get_case(self->state), self->layer),
      .labels = ref_or_null(self->labels),
      .previous = ref_or_null(slot != NULL ? slot->result : NULL),
  };
  return task;
}

static void refreshed_cb(gpointer owner) {
  OzFrameResults *self = owner;
  self->kind->changed(self->widget);
}

/* Work on another frame is left to finish: a cine that plays would otherwise never get any. */
static void update(OzFrameResults *self) {
  if (find_slot(self) != NULL && self->problem == NULL)
    set_array(&self->shown, find_slot(self)->result);
  if (oz_live_result_is_busy(self->live))
    self->kind->changed(self->widget);
  else
    oz_live_result_refresh(self->live);
}

static void outdate(OzFrameResults *self) {
  self->generation++;
  oz_live_result_cancel(self->live);
  g_clear_pointer(&self->problem, g_free);
}

static void set_layer(OzFrameResults *self, OzMaskLayer *layer) {
  outdate(self);
  for (Slot *slot = self->slots; slot < self->slots + MAX_FRAMES_KEPT; slot++)
    set_array(&slot->result, NULL);
  set_array(&self->shown, NULL);
  set_array(&self->labels, NULL);
  g_clear_pointer(&self->layer, oz_mask_layer_unref);
  self->layer = layer != NULL ? oz_mask_layer_ref(layer) : NULL;
}

static void layers_changed_cb(OzFrameResults *self) {
  const OzCase *open_case = oz_state_get_case(self->state);
  OzMaskLayer *layer = open_case != NULL ? oz_display_structures_choose_layer(open_case) : NULL;
  if (layer == self->layer)
    return;
  set_layer(self, layer);
  update(self);
}

static void labels_changed_cb(OzFrameResults *self) {
  outdate(self);
  if (self->layer != NULL)
    oz_live_result_refresh_after(self->live, PAUSE_MS);
  update(self);
}

static void input_changed_cb(OzFrameResults *self) {
  outdate(self);
  update(self);
}

OzFrameResults *oz_frame_results_new(const OzFrameResultsKind *kind, GtkWidget *widget,
                                     OzState *state) {
  static const OzLiveResultKind live_kind = {prepare_cb, task_worker, task_done_cb, task_free,
                                             refreshed_cb};
  OzFrameResults *self = g_new0(OzFrameResults, 1);
  self->live = oz_live_result_new(&live_kind, self);
  self->kind = kind;
  self->widget = widget;
  self->state = g_object_ref(state);
  oz_state_connect(state, "notify::case layers-changed", G_CALLBACK(layers_changed_cb), self);
  oz_state_connect(state, "labels-changed", G_CALLBACK(labels_changed_cb), self);
  oz_state_connect(state, "structures-changed", G_CALLBACK(input_changed_cb), self);
  if (kind->reads_comparison)
    oz_state_connect(state, "notify::comparison", G_CALLBACK(input_changed_cb), self);
  oz_state_connect(state, "notify::frame", G_CALLBACK(update), self);
  g_signal_connect_data(widget, "map", G_CALLBACK(update), self, NULL,
                        G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  return self;
}

void oz_frame_results_free(OzFrameResults *self) {
  set_layer(self, NULL);
  g_signal_handlers_disconnect_by_data(self->widget, self);
  g_signal_handlers_disconnect_by_data(self->state, self);
  oz_live_result_free(self->live);
  g_object_unref(self->state);
  g_free(self);
}

void oz_frame_results_set_labels(OzFrameResults *self, GArray *labels) {
  set_array(&self->labels, labels);
  input_changed_cb(self);
}

GArray *oz_frame_results_get_labels(const OzFrameResults *self) {
  return self->labels;
}

OzMaskLayer *oz_frame_results_get_layer(const OzFrameResults *self) {
  return self->layer;
}

GArray *oz_frame_results_get_shown(const OzFrameResults *self) {
  return self->shown;
}

const char *oz_frame_results_get_problem(const OzFrameResults *self) {
  return self->problem;
}
