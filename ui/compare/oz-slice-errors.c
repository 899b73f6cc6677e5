#include "ui/compare/oz-slice-errors.h"

#include "ui/core/oz-live-result.h"

#define N_LABELS (G_MAXUINT16 + 1)

struct _OzSliceErrors {
  GObject parent_instance;
  OzState *state;
  /* It stays on show while the next is counted, so that no strip flickers. */
  OzErrorProfile *profile;
  int frame; /* of that profile, or -1 once it is outdated */
  OzLiveResult *live;
  GArray *tour; /* the slices shown so far along `tour_axis`, as int */
  int tour_axis;
};

typedef struct {
  int frame;
  OzErrorProfile *profile;
} Counting;

static GParamSpec *profile_property;

G_DEFINE_FINAL_TYPE(OzSliceErrors, oz_slice_errors, G_TYPE_OBJECT)

/* NULL where the frame on view has none. */
static const guint16 *get_labels(OzSliceErrors *self, OzRole role) {
  const OzMaskLayer *layer = oz_state_get_layer(self->state, role);
  return layer != NULL ? layer->on_image->labels[oz_state_get_frame(self->state)] : NULL;
}

static void counting_free(gpointer data) {
  Counting *counting = data;
  g_clear_pointer(&counting->profile, oz_error_profile_free);
  g_free(counting);
}

static void count_worker(gpointer data, OzSnapshot *const snapshots[OZ_N_ROLES],
                         GCancellable *cancellable, GError **error) {
  Counting *counting = data;
  const guint16 *labels[OZ_N_ROLES];
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    const OzMask *mask = oz_snapshot_get_on_image(snapshots[role], error);
    if (mask == NULL)
      return;
    labels[role] = mask->labels[counting->frame];
  }
  oz_error_profile_count(counting->profile, labels[OZ_ROLE_MASK], labels[OZ_ROLE_TRUTH],
                         cancellable);
}

/* Takes `profile`, which can be NULL. */
static void set_profile(OzSliceErrors *self, OzErrorProfile *profile, int frame) {
  g_clear_pointer(&self->profile, oz_error_profile_free);
  self->profile = profile;
  self->frame = frame;
  g_array_set_size(self->tour, 0);
  g_object_notify_by_pspec(G_OBJECT(self), profile_property);
}

static void counted_cb(gpointer owner, gpointer data, const GError *error) {
  Counting *counting = data;
  set_profile(owner, error == NULL ? g_steal_pointer(&counting->profile) : NULL, counting->frame);
}

static gboolean is_compared(OzSliceErrors *self) {
  const OzComparison *comparison = oz_state_get_comparison(self->state);
  /* An undo can take a frame's labels away before the comparison has heard of it. */
  if (comparison == NULL || get_labels(self, OZ_ROLE_MASK) == NULL)
    return FALSE;
  for (guint i = 0; i < comparison->scores->len; i++)
    if (g_array_index(comparison->scores, OzScore, i).frame == oz_state_get_frame(self->state))
      return TRUE;
  return FALSE;
}

/* With no counts yet, and blind to what is hidden. */
static OzErrorProfile *start_profile(OzSliceErrors *self) {
  OzErrorProfile *profile = oz_error_profile_new(&oz_state_get_case(self->state)->image->grid,
                                                 oz_state_get_comparison(self->state)->paired);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    for (int label = 1; label < N_LABELS; label++)
      if (profile->paired[role][label] != 0 && profile->paired[role][label] != OZ_PAIRED_IGNORED &&
          oz_state_is_hidden(self->state, role, label))
        profile->paired[role][label] = 0;
  return profile;
}

static gboolean pair_alike(const OzErrorProfile *a, const OzErrorProfile *b) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    if (memcmp(a->paired[role], b->paired[role], N_LABELS * sizeof(guint16)) != 0)
      return FALSE;
  return TRUE;
}

static gpointer prepare_cb(gpointer owner, OzMaskLayer *layers[OZ_N_ROLES]) {
  OzSliceErrors *self = owner;
  const int frame = oz_state_get_frame(self->state);
  if (!is_compared(self)) {
    if (self->profile != NULL)
      set_profile(self, NULL, -1);
    return NULL;
  }
  g_autoptr(OzErrorProfile) wanted = start_profile(self);
  if (self->profile != NULL && self->frame == frame && pair_alike(self->profile, wanted))
    return NULL;

  self->frame = -1;
  Counting *counting = g_new(Counting, 1);
  *counting = (Counting){.frame = frame, .profile = g_steal_pointer(&wanted)};
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    layers[role] = oz_state_get_layer(self->state, role);
  return counting;
}

static void refresh(OzSliceErrors *self) {
  oz_live_result_refresh(self->live);
}

/* A count that this cancels starts again with the comparison that follows the edit. */
static void labels_changed_cb(OzSliceErrors *self, const OzLabelChange *change) {
  if (change->layer != oz_state_get_layer(self->state, OZ_ROLE_MASK))
    return;
  oz_live_result_cancel(self->live);
  if (self->profile != NULL && change->frame == self->frame) {
    oz_error_profile_follow_edit(self->profile, change->runs, change->n_runs,
                                 get_labels(self, OZ_ROLE_TRUTH));
    g_object_notify_by_pspec(G_OBJECT(self), profile_property);
  }
}

static void oz_slice_errors_dispose(GObject *object) {
  OzSliceErrors *self = OZ_SLICE_ERRORS(object);
  g_clear_pointer(&self->live, oz_live_result_free);
  g_clear_pointer(&self->profile, oz_error_profile_free);
  g_clear_pointer(&self->tour, g_array_unref);
  g_clear_object(&self->state);
  G_OBJECT_CLASS(oz_slice_errors_parent_class)->dispose(object);
}

static void oz_slice_errors_get_property(GObject *object, guint id, GValue *value,
                                         GParamSpec *spec) {
  g_value_set_pointer(value, OZ_SLICE_ERRORS(object)->profile);
}

static void oz_slice_errors_class_init(OzSliceErrorsClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = oz_slice_errors_dispose;
  G_OBJECT_CLASS(klass)->get_property = oz_slice_errors_get_property;
  profile_property =
      g_param_spec_pointer("profile", NULL, NULL, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property(G_OBJECT_CLASS(klass), 1, profile_property);
}

static void oz_slice_errors_init(OzSliceErrors *self) {
  static const OzLiveResultKind kind = {prepare_cb, count_worker, counted_cb, counting_free, NULL};
  self->live = oz_live_result_new(&kind, self);
  self->tour = g_array_new(FALSE, FALSE, sizeof(int));
}

OzSliceErrors *oz_slice_errors_new(OzState *state) {
  OzSliceErrors *self = g_object_new(OZ_TYPE_SLICE_ERRORS, NULL);
  self->state = g_object_ref(state);
  oz_state_connect_object(state, "notify::comparison notify::frame notify::palette",
                          G_CALLBACK(refresh), self);
  g_signal_connect_object(state, "labels-changed", G_CALLBACK(labels_changed_cb), self,
                          G_CONNECT_SWAPPED);
  return self;
}

const OzErrorProfile *oz_slice_errors_get_profile(OzSliceErrors *self) {
  return self->profile;
}

/* The crosshair goes to the error, so that the other planes show it too. */
static void go_to_last(OzSliceErrors *self) {
  int voxel[3], slice = g_array_index(self->tour, int, self->tour->len - 1);
  memcpy(voxel, oz_state_get_crosshair_voxel(self->state), sizeof voxel);
  voxel[self->tour_axis] = slice;
  oz_error_profile_locate(self->profile, get_labels(self, OZ_ROLE_MASK),
                          get_labels(self, OZ_ROLE_TRUTH), self->tour_axis, slice, voxel);
  oz_state_set_crosshair_voxel(self->state, voxel);
}

gboolean oz_slice_errors_go_on(OzSliceErrors *self) {
  const OzView view = oz_state_get_grid_view(self->state, oz_state_get_plane(self->state));
  const int axis = oz_view_get_grid_axis(&view, OZ_VIEW_THROUGH);
  if (axis != self->tour_axis)
    g_array_set_size(self->tour, 0);
  self->tour_axis = axis;

  g_autofree guint8 *seen = g_new0(guint8, self->profile->grid.size[axis]);
  for (guint i = 0; i < self->tour->len; i++)
    seen[g_array_index(self->tour, int, i)] = TRUE;
  int slice = oz_error_profile_find_worst(self->profile, axis, seen);
  if (slice < 0) {
    g_array_set_size(self->tour, 0);
    slice = oz_error_profile_find_worst(self->profile, axis, NULL);
  }
  if (slice < 0)
    return FALSE;
  g_array_append_val(self->tour, slice);
  go_to_last(self);
  return TRUE;
}

void oz_slice_errors_go_back(OzSliceErrors *self) {
  if (self->tour->len > 1)
    g_array_set_size(self->tour, self->tour->len - 1);
  if (self->tour->len > 0)
    go_to_last(self);
}
