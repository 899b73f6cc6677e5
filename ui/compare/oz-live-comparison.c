#include "ui/compare/oz-live-comparison.h"

#include "engine/metrics/oz-distance-cache.h"
#include "ui/core/oz-live-result.h"

#define PAUSE_MS 300

struct _OzLiveComparison {
  GObject parent_instance;
  OzState *state;
  OzMaskLayer *layers[OZ_N_ROLES]; /* referenced, so that a new layer is never taken for them */
  OzLiveResult *live;
  OzDistanceCache *cache;
  gboolean is_new_pair, is_working;
  OzPairing *proposal;
  char *failure;
};

typedef struct {
  gboolean on_image;
  OzCompareOptions options;
  OzDistanceCache *cache;
  OzComparison *result;
  OzPairing *proposal;
} Comparing;

enum { WORKING = 1, PROPOSAL, FAILURE, N_PROPERTIES };
static GParamSpec *properties[N_PROPERTIES];

enum { MISMATCHED, LAYERS_REPLACED, N_SIGNALS };
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE(OzLiveComparison, oz_live_comparison, G_TYPE_OBJECT)

static OzComparison *get_comparison(OzLiveComparison *self) {
  OzCase *open_case = oz_state_get_case(self->state);
  return open_case != NULL ? open_case->comparison : NULL;
}

static OzPairingChoices *get_choices(OzLiveComparison *self) {
  return oz_document_get_pairing_choices(oz_state_get_document(self->state));
}

/* The worker */

static void comparing_free(gpointer data) {
  Comparing *comparing = data;
  g_clear_pointer(&comparing->options.mapping, g_array_unref);
  g_clear_pointer(&comparing->result, oz_comparison_free);
  g_clear_pointer(&comparing->proposal, oz_pairing_free);
  oz_distance_cache_unref(comparing->cache);
  g_free(comparing);
}

static void compare_worker(gpointer data, OzSnapshot *const snapshots[OZ_N_ROLES],
                           GCancellable *cancellable, GError **error) {
  Comparing *comparing = data;
  OzMask *masks[OZ_N_ROLES];
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    masks[role] = comparing->on_image ? oz_snapshot_get_on_image(snapshots[role], error)
                                      : oz_snapshot_get_mask(snapshots[role], error);
    if (masks[role] == NULL)
      return;
  }
  comparing->result =
      oz_compare_with_cache(masks[OZ_ROLE_MASK], masks[OZ_ROLE_TRUTH], &comparing->options,
                            comparing->cache, &comparing->proposal, cancellable, error);
}

static void forget_outcome(OzLiveComparison *self) {
  g_clear_pointer(&self->proposal, oz_pairing_free);
  g_clear_pointer(&self->failure, g_free);
}

/* Any property can change when work starts or ends. */
static void notify_all(gpointer data) {
  OzLiveComparison *self = data;
  self->is_working = oz_live_result_is_busy(self->live);
  for (guint id = WORKING; id < N_PROPERTIES; id++)
    g_object_notify_by_pspec(data, properties[id]);
}

static void compared_cb(gpointer owner, gpointer data, const GError *error) {
  OzLiveComparison *self = owner;
  Comparing *comparing = data;
  const gboolean is_new_pair = self->is_new_pair;
  self->is_new_pair = FALSE;
  forget_outcome(self);
  self->proposal = g_steal_pointer(&comparing->proposal);
  if (error != NULL && self->proposal == NULL)
    self->failure = g_strdup(error->message);
  if (comparing->result != NULL) {
    oz_comparison_leave_out(comparing->result, oz_live_comparison_get_leave_out(self));
    if (comparing->options.mapping != NULL)
      oz_pairing_choices_remember(get_choices(self), oz_pairing_copy(comparing->result->pairing));
  }
  oz_state_set_comparison(self->state, g_steal_pointer(&comparing->result));
  notify_all(self);
  if (self->proposal != NULL && is_new_pair)
    g_signal_emit(self, signals[MISMATCHED], 0);
}

static gboolean has_both(OzLiveComparison *self) {
  return self->layers[OZ_ROLE_MASK] != NULL && self->layers[OZ_ROLE_TRUTH] != NULL;
}

static gpointer prepare_cb(gpointer owner, OzMaskLayer *layers[OZ_N_ROLES]) {
  OzLiveComparison *self = owner;
  if (!has_both(self))
    return NULL;
  const OzMaskLayer *mask = layers[OZ_ROLE_MASK] = self->layers[OZ_ROLE_MASK];
  const OzMaskLayer *truth = layers[OZ_ROLE_TRUTH] = self->layers[OZ_ROLE_TRUTH];
  Comparing *comparing = g_new0(Comparing, 1);
  /* The copies on the image's grid exist already, and comparing them saves making another. */
  comparing->on_image =
      oz_compare_is_same_on(&mask->image->grid, &mask->mask->grid, &truth->mask->grid);
  comparing->options = oz_pairing_choices_recall(get_choices(self));
  comparing->cache = oz_distance_cache_ref(self->cache);
  return comparing;
}

/* The state */

static void labels_changed_cb(OzLiveComparison *self, const OzLabelChange *change) {
  if (change->layer != self->layers[OZ_ROLE_MASK] || !has_both(self))
    return;
  if (get_comparison(self) != NULL)
    oz_comparison_follow_edit(get_comparison(self), change->frame, change->runs, change->n_runs,
                              self->layers[OZ_ROLE_TRUTH]->on_image);
  self->is_new_pair = FALSE;
  oz_live_result_refresh_after(self->live, PAUSE_MS);
}

/* Returns whether either is another than before. */
static gboolean take_layers(OzLiveComparison *self) {
  gboolean changed = FALSE;
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    OzMaskLayer *layer = oz_state_get_layer(self->state, role);
    if (layer == self->layers[role])
      continue;
    g_clear_pointer(&self->layers[role], oz_mask_layer_unref);
    self->layers[role] = layer != NULL ? oz_mask_layer_ref(layer) : NULL;
    changed = TRUE;
  }
  return changed;
}

/* After the mask has lost one, the comparison's scores are of labels that mean something else. */
static gboolean has_lost_a_structure(OzLiveComparison *self, const OzComparison *comparison) {
  const GPtrArray *former = comparison->pairing->own[OZ_ROLE_MASK];
  for (guint i = 0; i < former->len; i++)
    if (oz_mask_find_structure(self->layers[OZ_ROLE_MASK]->mask,
                               ((const OzStructure *)former->pdata[i])->number) == NULL)
      return TRUE;
  return FALSE;
}

static void layers_changed_cb(OzLiveComparison *self) {
  if (take_layers(self)) {
    forget_outcome(self);
    self->is_new_pair = TRUE;
    g_signal_emit(self, signals[LAYERS_REPLACED], 0);
  }
  if (get_comparison(self) != NULL && has_lost_a_structure(self, get_comparison(self)))
    oz_state_set_comparison(self->state, NULL);
  oz_live_result_refresh(self->live);
}

static void oz_live_comparison_dispose(GObject *object) {
  OzLiveComparison *self = OZ_LIVE_COMPARISON(object);
  g_clear_pointer(&self->live, oz_live_result_free);
  forget_outcome(self);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    g_clear_pointer(&self->layers[role], oz_mask_layer_unref);
  g_clear_pointer(&self->cache, oz_distance_cache_unref);
  g_clear_object(&self->state);
  G_OBJECT_CLASS(oz_live_comparison_parent_class)->dispose(object);
}

static void oz_live_comparison_get_property(GObject *object, guint id, GValue *value,
                                            GParamSpec *spec) {
  OzLiveComparison *self = OZ_LIVE_COMPARISON(object);
  if (id == WORKING)
    g_value_set_boolean(value, self->is_working);
  else if (id == PROPOSAL)
    g_value_set_pointer(value, self->proposal);
  else
    g_value_set_string(value, self->failure);
}

static void oz_live_comparison_class_init(OzLiveComparisonClass *klass) {
  static const char *const names[N_SIGNALS] = {"mismatched", "layers-replaced"};
  G_OBJECT_CLASS(klass)->dispose = oz_live_comparison_dispose;
  G_OBJECT_CLASS(klass)->get_property = oz_live_comparison_get_property;
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  properties[WORKING] = g_param_spec_boolean("working", NULL, NULL, FALSE, flags);
  properties[PROPOSAL] = g_param_spec_pointer("proposal", NULL, NULL, flags);
  properties[FAILURE] = g_param_spec_string("failure", NULL, NULL, NULL, flags);
  g_object_class_install_properties(G_OBJECT_CLASS(klass), N_PROPERTIES, properties);
  for (int i = 0; i < N_SIGNALS; i++)
    signals[i] = g_signal_new(names[i], OZ_TYPE_LIVE_COMPARISON, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                              NULL, G_TYPE_NONE, 0);
}

static void oz_live_comparison_init(OzLiveComparison *self) {
  static const OzLiveResultKind kind = {prepare_cb, compare_worker, compared_cb, comparing_free,
                                        notify_all};
  self->cache = oz_distance_cache_new();
  self->live = oz_live_result_new(&kind, self);
}

OzLiveComparison *oz_live_comparison_new(OzState *state) {
  OzLiveComparison *self = g_object_new(OZ_TYPE_LIVE_COMPARISON, NULL);
  self->state = g_object_ref(state);
  oz_state_connect_object(state, "layers-changed structures-changed", G_CALLBACK(layers_changed_cb),
                          self);
  g_signal_connect_object(state, "labels-changed", G_CALLBACK(labels_changed_cb), self,
                          G_CONNECT_SWAPPED);
  return self;
}

gboolean oz_live_comparison_is_busy(OzLiveComparison *self) {
  return oz_live_result_is_busy(self->live);
}

const OzPairing *oz_live_comparison_get_proposal(OzLiveComparison *self) {
  return self->proposal;
}

const char *oz_live_comparison_get_failure(OzLiveComparison *self) {
  return self->failure;
}

void oz_live_comparison_accept(OzLiveComparison *self, OzPairing *pairing, gboolean is_by_hand) {
  oz_pairing_choices_remember(get_choices(self), pairing);
  if (is_by_hand)
    oz_pairing_choices_mark_by_hand(get_choices(self));
  forget_outcome(self);
  oz_state_set_comparison(self->state, NULL);
  oz_live_result_refresh(self->live);
}

void oz_live_comparison_set_defaults(OzLiveComparison *self, const OzCompareOptions *options,
                                     const char *model) {
  oz_pairing_choices_set_defaults(get_choices(self), options, model);
  oz_live_result_refresh(self->live);
}

OzLeaveOut oz_live_comparison_get_leave_out(OzLiveComparison *self) {
  return oz_state_get_document(self->state) != NULL
             ? oz_pairing_choices_get_leave_out(get_choices(self))
             : 0;
}

void oz_live_comparison_set_leave_out(OzLiveComparison *self, OzLeaveOut leave_out) {
  if (leave_out == oz_live_comparison_get_leave_out(self))
    return;
  oz_pairing_choices_set_leave_out(get_choices(self), leave_out);
  if (get_comparison(self) != NULL) {
    oz_comparison_leave_out(get_comparison(self), leave_out);
    oz_state_comparison_changed(self->state);
  }
}
