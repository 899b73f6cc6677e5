#include "ui/viewer/oz-player.h"

#include <math.h>

#include "engine/render/oz-slice-labels.h"

#define MM_PER_SECOND 25.0
#define LOOP_MS 1000.0 /* a heartbeat, for a cine that does not give its times */
#define SHORTEST_STEP_MS 25
#define LONGEST_STEP_MS 400

struct _OzPlayer {
  GObject parent_instance;

  OzState *state;
  guint timer;
  OzPlane plane;
  int direction;
  gboolean stepping;
};

static GParamSpec *playing_property;

G_DEFINE_FINAL_TYPE(OzPlayer, oz_player, G_TYPE_OBJECT)

static const OzImage *image(OzPlayer *self) {
  return oz_state_get_case(self->state)->image;
}

static guint step_ms(OzPlayer *self) {
  const double *times = image(self)->frame_times;
  int n_frames = image(self)->n_frames;
  const OzView *view = oz_state_get_view(self->state, self->plane);
  double ms = 1000 * oz_view_get_spacing(view, OZ_VIEW_THROUGH) / MM_PER_SECOND;
  if (n_frames > 1)
    ms = times != NULL ? (times[n_frames - 1] - times[0]) / (n_frames - 1) : LOOP_MS / n_frames;
  return (guint)fmin(fmax(ms, SHORTEST_STEP_MS), LONGEST_STEP_MS);
}

static gboolean shows_structure(OzPlayer *self, const OzView *view) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    const OzMaskLayer *layer = oz_state_get_layer(self->state, role);
    if (layer != NULL &&
        oz_slice_labels_has_any(
            &(OzOverlay){.labels = layer->on_image->labels[oz_state_get_frame(self->state)],
                         .palette = oz_state_get_palette(self->state, role)},
            view))
      return TRUE;
  }
  return FALSE;
}

/* Turns round at the image's ends, and where the structures on show end. */
static void step_slice(OzPlayer *self) {
  OzView here = *oz_state_get_view(self->state, self->plane), next = here, back = here;
  oz_view_set_slice(&next, here.slice + self->direction);
  oz_view_set_slice(&back, here.slice - self->direction);
  if (next.slice == here.slice || (!shows_structure(self, &next) && shows_structure(self, &here) &&
                                   shows_structure(self, &back)))
    self->direction = -self->direction;
  oz_state_set_slice(self->state, self->plane, here.slice + self->direction);
}

static gboolean step_cb(gpointer data) {
  OzPlayer *self = data;
  if (oz_toolbox_is_pressed(oz_state_get_toolbox(self->state)))
    return G_SOURCE_CONTINUE;
  if (oz_state_get_display(self->state)->layout != OZ_PANE_LAYOUT_FOUR)
    self->plane = oz_state_get_plane(self->state);
  int n_frames = image(self)->n_frames, frame = (oz_state_get_frame(self->state) + 1) % n_frames;
  self->stepping = TRUE;
  oz_state_set_frame(self->state, frame);
  if (n_frames == 1 || (frame == 0 && oz_state_get_presenting(self->state)))
    step_slice(self);
  self->stepping = FALSE;
  return G_SOURCE_CONTINUE;
}

gboolean oz_player_get_playing(OzPlayer *self) {
  return self->timer != 0;
}

void oz_player_set_playing(OzPlayer *self, gboolean playing) {
  g_clear_handle_id(&self->timer, g_source_remove);
  self->plane = oz_state_get_plane(self->state);
  /* Below drawing, so that a slow machine plays slowly and still shows every step. */
  if (playing && oz_state_get_case(self->state) != NULL)
    self->timer = g_timeout_add_full(G_PRIORITY_DEFAULT_IDLE, step_ms(self), step_cb, self, NULL);
  g_object_notify_by_pspec(G_OBJECT(self), playing_property);
}

/* Whoever takes hold of what is playing stops it. */
static void stop_cb(OzPlayer *self) {
  if (self->timer != 0 && !self->stepping)
    oz_player_set_playing(self, FALSE);
}

static void crosshair_moved_cb(OzPlayer *self) {
  if (self->timer != 0 && image(self)->n_frames == 1)
    stop_cb(self);
}

static void oz_player_get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  g_value_set_boolean(value, oz_player_get_playing(OZ_PLAYER(object)));
}

static void oz_player_dispose(GObject *object) {
  OzPlayer *self = OZ_PLAYER(object);
  g_clear_handle_id(&self->timer, g_source_remove);
  g_clear_object(&self->state);
  G_OBJECT_CLASS(oz_player_parent_class)->dispose(object);
}

static void oz_player_class_init(OzPlayerClass *klass) {
  G_OBJECT_CLASS(klass)->get_property = oz_player_get_property;
  G_OBJECT_CLASS(klass)->dispose = oz_player_dispose;
  playing_property =
      g_param_spec_boolean("playing", NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property(G_OBJECT_CLASS(klass), 1, playing_property);
}

static void oz_player_init(OzPlayer *self) {
  self->direction = 1;
}

OzPlayer *oz_player_new(OzState *state) {
  OzPlayer *self = g_object_new(OZ_TYPE_PLAYER, NULL);
  self->state = g_object_ref(state);
  oz_state_connect_object(state, "notify::case notify::frame", G_CALLBACK(stop_cb), self);
  oz_state_connect_object(state, "notify::crosshair", G_CALLBACK(crosshair_moved_cb), self);
  return self;
}
