#include "ui/compare/oz-slice-errors.h"

#include "ui/core/oz-live-result.h"

#define N_LABELS (G_MAXUINT16 + 1)

struct _OzSliceErrors {
  GObject parent_instance;
  OzState *state;
  /* It stays on show while the next is counted, so that no strip flickers. */
  OzErrorProfile *profile;
  int frame;      /* of that profile, or -1 once it is outdated */
  OzMask *unsure; /* that it counts, or NULL for errors */
  OzLiveResult *live;
  GArray *tour; /* the slices shown so far along `tour_axis`, as int */
  int tour_axis;
};

typedef struct {
  int frame;
  OzErrorProfile *profile;
  OzMask *unsure;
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
  g_clear_pointer(&counting->unsure, oz_mask_unref);
  g_free(counting);
}

static void count_worker(gpointer data, OzSnapshot *const snapshots[OZ_N_ROLES],
                         GCancellable *cancellable, GError **error) {
  Counting *counting = data;
  if (counting->unsure != NULL) {
    const guint16 *unsure = counting->unsure->labels[counting->frame];
    oz_error_profile_count(counting->profile, unsure, unsure, cancellable);
    return;
  }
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

/* Takes `profile` and `unsure`, which can be NULL. */
static void set_profile(OzSliceErrors *self, OzErrorProfile *profile, OzMask *unsure, int frame) {
  g_clear_pointer(&self->unsure, oz_mask_unref);
  self->unsure = unsure;
  g_clear_pointer(&self->profile, oz_error_profile_free);
  self->profile = profile;
  self->frame = frame;
  g_array_set_size(self->tour, 0);
  g_object_notify_by_pspec(G_OBJECT(self), profile_property);
}

static void counted_cb(gpointer owner, gpointer data, const GError *error) {
  Counting *counting = data;
  set_profile(owner, error == NULL ? g_steal_pointer(&counting->profile) : NULL,
              g_steal_pointer(&counting->unsure), counting->frame);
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

/* NULL beside a truth, which knows better. */
static OzMask *find_unsure(OzSliceErrors *self) {
  const OzMaskLayer *layer = oz_state_get_layer(self->state, OZ_ROLE_MASK);
  return layer != NULL && oz_state_get_layer(self->state, OZ_ROLE_TRUTH) == NULL
             ? oz_mask_layer_get_unsure(layer)
             : NULL;
}

/* Against a truth whose labels all count as background, each of the mask's is extra. */
static OzErrorProfile *start_unsure_profile(OzSliceErrors *self, const OzGrid *grid) {
  g_autofree guint16 *own = g_new0(guint16, N_LABELS), *none = g_new0(guint16, N_LABELS);
  const GPtrArray *structures = oz_state_get_layer(self->state, OZ_ROLE_MASK)->mask->structures;
  for (guint i = 0; i < structures->len; i++)
    own[((const OzStructure *)structures->pdata[i])->number] = 1;
  return oz_error_profile_new(grid, (guint16 *[]){own, none});
}

/* With no counts yet, and blind to what is hidden. */
static OzErrorProfile *start_profile(OzSliceErrors *self, gboolean of_unsure) {
  const OzGrid *grid = &oz_state_get_case(self->state)->image->grid;
  OzErrorProfile *profile =
      of_unsure ? start_unsure_profile(self, grid)
                : oz_error_profile_new(grid, oz_state_get_comparison(self->state)->paired);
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
  OzMask *unsure = find_unsure(self);
  if (unsure == NULL && !is_compared(self)) {
    if (self->profile != NULL)
      set_profile(self, NULL, NULL, -1);
    return NULL;
  }
  g_autoptr(OzErrorProfile) wanted = start_profile(self, unsure != NULL);
  if (self->profile != NULL && self->unsure == unsure && self->frame == frame &&
      pair_alike(self->profile, wanted))
    return NULL;

  self->frame = -1;
  Counting *counting = g_new(Counting, 1);
  *counting = (Counting){.frame = frame, .profile = g_steal_pointer(&wanted)};
  counting->unsure = unsure != NULL ? oz_mask_ref(unsure) : NULL;
  for (OzRole role = 0; unsure == NULL && role < OZ_N_ROLES; role++)
    layers[role] = oz_state_get_layer(self->state, role);
  return counting;
}

static void refresh(OzSliceErrors *self) {
  oz_live_result_refresh(self->live);
}

/* A count that this cancels starts again with the comparison that follows the edit. */
static void labels_changed_cb(OzSliceErrors *self, const OzLabelChange *change) {
  if (change->layer != oz_state_get_layer(self->state, OZ_ROLE_MASK) || find_unsure(self) != NULL)
    return;
  oz_live_result_cancel(self->live);
  if (self->profile != NULL && self->unsure == NULL && change->frame == self->frame) {
    oz_error_profile_follow_edit(self->profile, change->runs, change->n_runs,
                                 get_labels(self, OZ_ROLE_TRUTH));
    g_object_notify_by_pspec(G_OBJECT(self), profile_property);
  }
}

static void oz_slice_errors_dispose(GObject *object) {
  OzSliceErrors *self = OZ_SLICE_ERRORS(object);
  g_clear_pointer(&self->live, oz_live_result_free);
  g_clear_pointer(&self->profile, oz_error_profile_free);
  g_clear_pointer(&self->unsure, oz_mask_unref);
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
  oz_state_connect_object(
      state, "notify::comparison notify::frame notify::palette layers-changed structures-changed",
      G_CALLBACK(refresh), self);
  g_signal_connect_object(state, "labels-changed", G_CALLBACK(labels_changed_cb), self,
                          G_CONNECT_SWAPPED);
  return self;
}

const OzErrorProfile *oz_slice_errors_get_profile(OzSliceErrors *self) {
  return self->profile;
}

gboolean oz_slice_errors_is_of_unsure(OzSliceErrors *self) {
  return self->unsure != NULL;
}

/* The crosshair goes to the error, so that the other planes show it too. */
static void go_to_last(OzSliceErrors *self) {
  int voxel[3], slice = g_array_index(self->tour, int, self->tour->len - 1);
  memcpy(voxel, oz_state_get_crosshair_voxel(self->state), sizeof voxel);
  voxel[self->tour_axis] = slice;
  const guint16 *labels[OZ_N_ROLES];
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    labels[role] = self->unsure != NULL ? self->unsure->labels[oz_state_get_frame(self->state)]
                                        : get_labels(self, role);
  oz_error_profile_locate(self->profile, labels[OZ_ROLE_MASK], labels[OZ_ROLE_TRUTH],
                          self->tour_axis, slice, voxel);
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
