/* The state as a GObject: its properties and signals, and the order in which they are told. */
#include "ui/core/oz-state-private.h"

#define BIT(aspect) (1U << OZ_STATE_##aspect)

static GParamSpec *properties[OZ_STATE_N_ASPECTS];
static guint layers_signal, structures_signal, labels_signal, fusion_signal, prior_signal;

G_DEFINE_FINAL_TYPE(OzState, oz_state, G_TYPE_OBJECT)

/* Telling */

void oz_state_mark(OzState *self, OzStateAspect aspect) {
  self->untold |= 1U << aspect;
}

static void emit(OzState *self, OzStateAspect aspect) {
  if (aspect == OZ_STATE_LAYERS)
    g_signal_emit(self, layers_signal, 0);
  else if (aspect == OZ_STATE_STRUCTURES)
    g_signal_emit(self, structures_signal, 0);
  else if (aspect == OZ_STATE_FUSION)
    g_signal_emit(self, fusion_signal, 0);
  else if (aspect == OZ_STATE_PRIOR)
    g_signal_emit(self, prior_signal, 0);
  else
    g_object_notify_by_pspec(G_OBJECT(self), properties[aspect]);
}

/* When a listener changes something, all that is still untold is told within that call, in order,
 * so that nobody hears of a selection before the table that holds it. Only a new case goes to all
 * listeners before anything else does. */
void oz_state_tell(OzState *self, OzStateAspect aspect) {
  const guint table_inputs = BIT(CASE) | BIT(LAYERS) | BIT(STRUCTURES) | BIT(TABLE) |
                             BIT(COMPARISON) | BIT(FRAME) | BIT(HIDE_IDENTITY) | BIT(PRESENTING);
  oz_state_mark(self, aspect);
  if (1U << aspect & table_inputs)
    oz_state_refresh_table(self);
  if (1U << aspect & (table_inputs | BIT(SELECTION) | BIT(PALETTE)))
    oz_state_refresh_palettes(self);
  if (self->alone != self->told_alone)
    oz_state_mark(self, OZ_STATE_ALONE);
  self->told_alone = self->alone;

  while (self->untold != 0 && !self->is_telling_case) {
    const OzStateAspect first = g_bit_nth_lsf(self->untold, -1);
    self->untold &= ~(1U << first);
    self->is_telling_case = first == OZ_STATE_CASE;
    emit(self, first);
    self->is_telling_case = FALSE;
  }
}

void oz_state_update_table(OzState *self) {
  oz_state_tell(self, OZ_STATE_TABLE);
}

void oz_state_comparison_changed(OzState *self) {
  oz_state_tell(self, OZ_STATE_COMPARISON);
}

void oz_state_structures_changed(OzState *self) {
  oz_state_tell(self, OZ_STATE_STRUCTURES);
}

void oz_state_labels_changed(OzState *self, const OzLabelChange *change) {
  g_signal_emit(self, labels_signal, 0, change);
  oz_state_update_table(self);
}

void oz_state_connect(OzState *self, const char *signals, GCallback callback, gpointer data) {
  g_auto(GStrv) names = g_strsplit(signals, " ", 0);
  for (char **name = names; *name != NULL; name++)
    g_signal_connect_swapped(self, *name, callback, data);
}

void oz_state_connect_object(OzState *self, const char *signals, GCallback callback,
                             gpointer object) {
  g_auto(GStrv) names = g_strsplit(signals, " ", 0);
  for (char **name = names; *name != NULL; name++)
    g_signal_connect_object(self, *name, callback, object, G_CONNECT_SWAPPED);
}

/* g_object_set() holds notifications back, and would then send them in an order of its own. */
static void oz_state_dispatch_properties_changed(GObject *object, guint count, GParamSpec **specs) {
  for (OzStateAspect aspect = OZ_STATE_CASE; aspect < OZ_STATE_N_ASPECTS; aspect++)
    for (guint i = 0; i < count; i++)
      if (specs[i] == properties[aspect])
        G_OBJECT_CLASS(oz_state_parent_class)->dispatch_properties_changed(object, 1, &specs[i]);
}

/* Properties */

static gconstpointer get_address(OzState *self, OzStateAspect aspect) {
  switch (aspect) {
  case OZ_STATE_CASE:
    return oz_state_get_case(self);
  case OZ_STATE_TABLE:
    return oz_state_get_table(self);
  case OZ_STATE_PALETTE:
    return oz_state_get_palette(self, OZ_ROLE_MASK);
  case OZ_STATE_COMPARISON:
    return oz_state_get_comparison(self);
  case OZ_STATE_SELECTION:
    return oz_state_get_selected_row(self);
  case OZ_STATE_CROSSHAIR:
    return &self->crosshair;
  case OZ_STATE_PLANES:
    return &self->planes;
  case OZ_STATE_SLAB:
    return &self->slab;
  case OZ_STATE_CONTRAST:
    return &self->contrast;
  case OZ_STATE_VIEW:
    return oz_state_get_view(self, oz_state_get_plane(self));
  default:
    return oz_state_get_pointer(self);
  }
}

static void oz_state_get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  OzState *self = OZ_STATE(object);
  if (id == OZ_STATE_ALONE)
    g_value_set_boolean(value, self->alone);
  else if (id == OZ_STATE_PLANE)
    g_value_set_int(value, oz_state_get_plane(self));
  else if (id == OZ_STATE_FRAME)
    g_value_set_int(value, self->frame);
  else if (id == OZ_STATE_HIDE_IDENTITY)
    g_value_set_boolean(value, self->hide_identity);
  else if (id == OZ_STATE_PRESENTING)
    g_value_set_boolean(value, self->presenting);
  else
    g_value_set_pointer(value, (gpointer)get_address(self, id));
}

static void oz_state_set_property(GObject *object, guint id, const GValue *value,
                                  GParamSpec *spec) {
  OzState *self = OZ_STATE(object);
  if (id == OZ_STATE_ALONE)
    oz_state_set_alone(self, g_value_get_boolean(value));
  else if (id == OZ_STATE_PLANE)
    oz_state_set_plane(self, g_value_get_int(value));
  else if (id == OZ_STATE_FRAME)
    oz_state_set_frame(self, g_value_get_int(value));
  else if (id == OZ_STATE_HIDE_IDENTITY)
    oz_state_set_hide_identity(self, g_value_get_boolean(value));
  else
    oz_state_set_presenting(self, g_value_get_boolean(value));
}

static void install_properties(GObjectClass *klass) {
  static const char *const addresses[OZ_STATE_N_ASPECTS] = {
      [OZ_STATE_CASE] = "case",           [OZ_STATE_TABLE] = "table",
      [OZ_STATE_PALETTE] = "palette",     [OZ_STATE_COMPARISON] = "comparison",
      [OZ_STATE_SELECTION] = "selection", [OZ_STATE_CROSSHAIR] = "crosshair",
      [OZ_STATE_CONTRAST] = "contrast",   [OZ_STATE_VIEW] = "view",
      [OZ_STATE_POINTER] = "pointer",     [OZ_STATE_PLANES] = "planes",
      [OZ_STATE_SLAB] = "slab",
  };
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS;
  properties[OZ_STATE_ALONE] = g_param_spec_boolean("alone", NULL, NULL, FALSE, flags);
  properties[OZ_STATE_PLANE] = g_param_spec_int("plane", NULL, NULL, 0, OZ_N_PLANES - 1, 0, flags);
  properties[OZ_STATE_FRAME] = g_param_spec_int("frame", NULL, NULL, 0, G_MAXINT, 0, flags);
  properties[OZ_STATE_HIDE_IDENTITY] =
      g_param_spec_boolean("hide-identity", NULL, NULL, FALSE, flags);
  properties[OZ_STATE_PRESENTING] = g_param_spec_boolean("presenting", NULL, NULL, FALSE, flags);
  for (OzStateAspect id = OZ_STATE_CASE; id < OZ_STATE_N_ASPECTS; id++) {
    if (addresses[id] != NULL)
      properties[id] = g_param_spec_pointer(addresses[id], NULL, NULL, flags & ~G_PARAM_WRITABLE);
    if (properties[id] != NULL)
      g_object_class_install_property(klass, id, properties[id]);
  }
}

/* The type */

static void oz_state_finalize(GObject *object) {
  OzState *self = OZ_STATE(object);
  if (!self->is_other)
    g_object_unref(self->other);
  for (int i = 0; i < OZ_SCENE_MAX_FURTHER_MASKS; i++)
    g_free(self->further_palettes[i]);
  g_free(self->unsure_palette);
  g_object_unref(self->display);
  g_object_unref(self->toolbox);
  g_clear_pointer(&self->document, oz_document_free);
  g_array_unref(self->table);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    g_free(self->palettes[role]);
  gtk_bitset_unref(self->hidden);
  G_OBJECT_CLASS(oz_state_parent_class)->finalize(object);
}

static guint signal_new(const char *name) {
  return g_signal_new(name, OZ_TYPE_STATE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void oz_state_class_init(OzStateClass *klass) {
  GObjectClass *object_class = G_OBJECT_CLASS(klass);
  object_class->finalize = oz_state_finalize;
  object_class->get_property = oz_state_get_property;
  object_class->set_property = oz_state_set_property;
  object_class->dispatch_properties_changed = oz_state_dispatch_properties_changed;
  install_properties(object_class);
  layers_signal = signal_new("layers-changed");
  structures_signal = signal_new("structures-changed");
  fusion_signal = signal_new("fusion-changed");
  prior_signal = signal_new("prior-changed");
  signal_new("prior-coming");
  labels_signal = g_signal_new("labels-changed", OZ_TYPE_STATE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

/* A single pane decides the plane. */
static void layout_changed_cb(OzState *self) {
  oz_state_tell(self, OZ_STATE_PLANE);
}

static void oz_state_init(OzState *self) {
  self->display = g_object_new(OZ_TYPE_DISPLAY_SETTINGS, NULL);
  self->toolbox = g_object_new(OZ_TYPE_TOOLBOX, NULL);
  self->hidden = gtk_bitset_new_empty();
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    self->palettes[role] = g_new0(guint32, OZ_PALETTE_SIZE);
  oz_state_update_table(self);
  g_signal_connect_object(self->display, "notify::layout", G_CALLBACK(layout_changed_cb), self,
                          G_CONNECT_SWAPPED);
}

OzState *oz_state_new_other(OzState *window_state) {
  OzState *self = g_object_new(OZ_TYPE_STATE, NULL);
  self->is_other = TRUE;
  self->other = window_state;
  g_set_object(&self->display, window_state->display);
  g_signal_connect_object(self->display, "notify::layout", G_CALLBACK(layout_changed_cb), self,
                          G_CONNECT_SWAPPED);
  return self;
}
