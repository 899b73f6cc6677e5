#include "ui/core/oz-live-result.h"

#include "engine/measure/oz-display-structures.h"
#include "ui/core/oz-job.h"

#define QUIET_MS 250 /* after an edit */
#define MAX_FRAMES_KEPT 64

typedef struct {
  GArray *result;
  int frame;
  guint generation;
} Slot;

struct _OzLiveResult {
  const OzLiveResultKind *kind;
  GtkWidget *widget;
  OzState *state;
  OzMaskLayer *layer;
  GArray *labels;

  guint generation;            /* rises whenever the results go out of date */
  Slot slots[MAX_FRAMES_KEPT]; /* frames that are so far apart take turns */
  GArray *shown;
  char *problem; /* in this generation */
  OzJob *job;
  guint timer;
};

typedef struct {
  const OzLiveResultKind *kind;
  OzLiveResultInput input;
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

static void task_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Task *task = data;
  task->result = task->kind->work(&task->input, cancellable, error);
  /* It can hold a whole label map, which takes time to free. */
  g_clear_object(&task->input.snapshot);
}

static void set_array(GArray **place, GArray *array) {
  GArray *former = *place;
  *place = ref_or_null(array);
  g_clear_pointer(&former, g_array_unref);
}

/* That of the frame on view, if it has one. */
static const Slot *find_slot(const OzLiveResult *self) {
  int frame = oz_state_get_frame(self->state);
  const Slot *slot = &self->slots[frame % MAX_FRAMES_KEPT];
  return slot->result != NULL && slot->frame == frame ? slot : NULL;
}

gboolean oz_live_result_is_up_to_date(const OzLiveResult *self) {
  const Slot *slot = find_slot(self);
  return self->layer == NULL || self->problem != NULL ||
         (slot != NULL && slot->generation == self->generation);
}

static void update(OzLiveResult *self);

static void task_done_cb(gpointer owner, gpointer data, const GError *error) {
  OzLiveResult *self = owner;
  Task *task = data;
  Slot *slot = &self->slots[task->input.frame % MAX_FRAMES_KEPT];
  set_array(&slot->result, task->result);
  slot->frame = task->input.frame;
  slot->generation = self->generation;
  set_array(&self->shown, task->result);
  self->problem = error != NULL ? g_strdup(error->message) : NULL;
  update(self);
}

static void start(OzLiveResult *self) {
  static const OzJobKind job_kind = {task_worker, task_done_cb, task_free};
  const Slot *slot = find_slot(self);
  Task *task = g_new0(Task, 1);
  task->kind = self->kind;
  task->input = (OzLiveResultInput){
      .image = oz_image_ref(self->layer->image),
      .snapshot = oz_mask_layer_snapshot(self->layer),
      .frame = oz_state_get_frame(self->state),
      .structures = oz_display_structures_list(oz_state_get_case(self->state), self->layer),
      .labels = ref_or_null(self->labels),
      .previous = ref_or_null(slot != NULL ? slot->result : NULL),
  };
  oz_job_start(&self->job, &job_kind, self, task);
}

/* Work on another frame is left to finish: a cine that plays would otherwise never get any. */
static void update(OzLiveResult *self) {
  if (find_slot(self) != NULL && self->problem == NULL)
    set_array(&self->shown, find_slot(self)->result);
  if (!oz_live_result_is_up_to_date(self) && self->job == NULL && self->timer == 0 &&
      gtk_widget_get_mapped(self->widget))
    start(self);
  self->kind->changed(self->widget);
}

static void quiet_cb(gpointer data) {
  OzLiveResult *self = data;
  self->timer = 0;
  update(self);
}

static void outdate(OzLiveResult *self) {
  self->generation++;
  oz_job_cancel(&self->job);
  g_clear_pointer(&self->problem, g_free);
}

static void set_layer(OzLiveResult *self, OzMaskLayer *layer) {
  outdate(self);
  g_clear_handle_id(&self->timer, g_source_remove);
  for (Slot *slot = self->slots; slot < self->slots + MAX_FRAMES_KEPT; slot++)
    set_array(&slot->result, NULL);
  set_array(&self->shown, NULL);
  set_array(&self->labels, NULL);
  g_clear_pointer(&self->layer, oz_mask_layer_unref);
  self->layer = layer != NULL ? oz_mask_layer_ref(layer) : NULL;
}

static void state_changed_cb(OzLiveResult *self, OzChange changes) {
  const OzCase *open_case = oz_state_get_case(self->state);
  OzMaskLayer *layer = open_case != NULL ? oz_display_structures_choose_layer(open_case) : NULL;
  if (layer != self->layer) {
    set_layer(self, layer);
  } else if (changes & OZ_CHANGE_LABELS) {
    outdate(self);
    g_clear_handle_id(&self->timer, g_source_remove);
    if (layer != NULL)
      self->timer = g_timeout_add_once(QUIET_MS, quiet_cb, self);
  } else if (changes & self->kind->inputs) {
    outdate(self);
  } else if (!(changes & OZ_CHANGE_FRAME)) {
    return;
  }
  update(self);
}

OzLiveResult *oz_live_result_new(const OzLiveResultKind *kind, GtkWidget *widget, OzState *state) {
  OzLiveResult *self = g_new0(OzLiveResult, 1);
  self->kind = kind;
  self->widget = widget;
  self->state = g_object_ref(state);
  g_signal_connect_swapped(state, "changed", G_CALLBACK(state_changed_cb), self);
  g_signal_connect_data(widget, "map", G_CALLBACK(update), self, NULL,
                        G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  return self;
}

void oz_live_result_free(OzLiveResult *self) {
  set_layer(self, NULL);
  g_signal_handlers_disconnect_by_data(self->widget, self);
  g_signal_handlers_disconnect_by_data(self->state, self);
  g_object_unref(self->state);
  g_free(self);
}

void oz_live_result_set_labels(OzLiveResult *self, GArray *labels) {
  set_array(&self->labels, labels);
  outdate(self);
  update(self);
}

GArray *oz_live_result_get_labels(const OzLiveResult *self) {
  return self->labels;
}

OzMaskLayer *oz_live_result_get_layer(const OzLiveResult *self) {
  return self->layer;
}

GArray *oz_live_result_get_result(const OzLiveResult *self) {
  return self->shown;
}

const char *oz_live_result_get_problem(const OzLiveResult *self) {
  return self->problem;
}
