#include "ui/viewer/oz-scan-link.h"

#include "ui/core/oz-state-scans.h"

/* Less is not worth drawing the follower's panes again. */
#define LEAST_PAN_PIXELS 0.5
#define LEAST_ZOOM_CHANGE 1e-4

typedef struct {
  OzScanLink *link;
  OzState *state;
  OzSliceView *views[OZ_N_PLANES];
  int sizes[OZ_N_PLANES][2]; /* as last followed */
} Side;

struct _OzScanLink {
  Side sides[2];
  gboolean is_following;
};

static Side *get_follower(Side *leader) {
  return &leader->link->sides[leader == &leader->link->sides[0]];
}

static void follow_views(Side *leader, Side *follower) {
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    const OzView led = oz_slice_view_get_view(leader->views[plane]);
    OzView view = oz_slice_view_get_view(follower->views[plane]);
    if (!gtk_widget_get_mapped(GTK_WIDGET(follower->views[plane])) || view.size[0] == 1 ||
        led.size[0] == 1)
      continue;
    const double factor = oz_view_pixels_per_mm(&led) / oz_view_pixels_per_mm(&view);
    const OzVec3 middle = oz_view_screen_to_point(&led, led.size[0] / 2.0, led.size[1] / 2.0);
    double at[2];
    oz_view_zoom_at(&view, factor, view.size[0] / 2.0, view.size[1] / 2.0);
    oz_view_point_to_screen(&view, oz_state_map_to_other(leader->state, middle), at);
    const double dx = view.size[0] / 2.0 - at[0], dy = view.size[1] / 2.0 - at[1];
    oz_view_pan(&view, dx, dy);
    if (hypot(dx, dy) >= LEAST_PAN_PIXELS || fabs(factor - 1) >= LEAST_ZOOM_CHANGE)
      oz_state_set_view(follower->state, &view);
  }
}

static void follow_crosshair(Side *leader, Side *follower) {
  const OzVec3 crosshair = oz_state_get_crosshair(leader->state);
  oz_state_set_crosshair(follower->state, oz_state_map_to_other(leader->state, crosshair));
  /* Where one scan leans against the other, the middle of the picture drifts with the slice. */
  follow_views(leader, follower);
}

/* A normal goes by the transposed inverse, which keeps it at right angles to a sheared plane. */
static OzVec3 map_normal(OzState *to, OzVec3 normal) {
  const double offset = oz_vec3_dot(normal, oz_state_map_to_other(to, (OzVec3){0}));
  return oz_vec3_unit(
      (OzVec3){oz_vec3_dot(normal, oz_state_map_to_other(to, (OzVec3){1, 0, 0})) - offset,
               oz_vec3_dot(normal, oz_state_map_to_other(to, (OzVec3){0, 1, 0})) - offset,
               oz_vec3_dot(normal, oz_state_map_to_other(to, (OzVec3){0, 0, 1})) - offset});
}

/* Where the leader shows its own slices, so does the follower. */
static void follow_planes(Side *leader, Side *follower) {
  const OzPlanes *led = oz_state_get_planes(leader->state);
  OzPlanes planes = oz_planes_of_grid(oz_state_get_case(follower->state)->image);
  if (led->kind == OZ_PLANES_GRID && oz_state_get_planes(follower->state)->kind == OZ_PLANES_GRID)
    return;
  /* The leader's true axes are oblique to a follower that lay otherwise. */
  planes.kind = led->kind == OZ_PLANES_PATIENT ? OZ_PLANES_ROTATED : led->kind;
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    if (led->is_own[plane])
      continue;
    planes.normals[plane] = map_normal(follower->state, led->normals[plane]);
    planes.is_own[plane] = FALSE;
    planes.names[plane] = led->names[plane];
  }
  if (oz_planes_are_usable(&planes))
    oz_state_set_planes(follower->state, &planes);
}

static void follow_slab(Side *leader, Side *follower) {
  oz_state_set_slab(follower->state, oz_state_get_slab(leader->state));
}

/* Two cines go through their beat together. */
static void follow_frame(Side *leader, Side *follower) {
  const int led = oz_state_get_case(leader->state)->image->n_frames;
  const int count = oz_state_get_case(follower->state)->image->n_frames;
  if (led > 1)
    oz_state_set_frame(follower->state,
                       (int)lround((double)oz_state_get_frame(leader->state) * count / led));
}

static void follow_all(Side *leader, Side *follower) {
  follow_planes(leader, follower);
  follow_slab(leader, follower);
  follow_frame(leader, follower);
  follow_crosshair(leader, follower);
}

static void lead(Side *leader, void (*follow)(Side *leader, Side *follower)) {
  OzScanLink *self = leader->link;
  if (self->is_following || !oz_state_get_linked(leader->state) ||
      oz_state_is_swapping(leader->state))
    return;
  self->is_following = TRUE;
  follow(leader, get_follower(leader));
  self->is_following = FALSE;
}

static void crosshair_moved_cb(Side *side) {
  lead(side, follow_crosshair);
}

static void view_changed_cb(Side *side) {
  lead(side, follow_views);
}

static void planes_changed_cb(Side *side) {
  lead(side, follow_planes);
}

static void slab_changed_cb(Side *side) {
  lead(side, follow_slab);
}

static void frame_changed_cb(Side *side) {
  lead(side, follow_frame);
}

/* The keys go to the window's state, also while the pointer is over the other scan. */
static void plane_changed_cb(Side *side) {
  if (oz_state_has_prior(side->state) && !oz_state_is_swapping(side->state))
    oz_state_set_plane(get_follower(side)->state, oz_state_get_plane(side->state));
}

static Side *get_current(OzScanLink *self) {
  return &self->sides[oz_state_get_scan_role(self->sides[0].state) != OZ_SCAN_CURRENT];
}

static void prior_changed_cb(Side *side) {
  /* A swap takes each zoom to the other's panes, whose size can differ, as beside a strip of
   * errors. So the next layout has to match the scales again. */
  memset(side->sizes, 0, sizeof side->sizes);
  lead(get_current(side->link), follow_all);
}

void oz_scan_link_follow_sizes(OzScanLink *self) {
  gboolean changed = FALSE;
  for (Side *side = self->sides; side < self->sides + 2; side++) {
    for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
      GtkWidget *view = GTK_WIDGET(side->views[plane]);
      const int size[2] = {gtk_widget_get_width(view), gtk_widget_get_height(view)};
      changed |= memcmp(size, side->sizes[plane], sizeof size) != 0;
      memcpy(side->sizes[plane], size, sizeof size);
    }
  }
  if (changed)
    lead(get_current(self), follow_views);
}

OzScanLink *oz_scan_link_new(OzState *state, OzPane *const own[OZ_N_PLANES],
                             OzPane *const other[OZ_N_PLANES]) {
  OzScanLink *self = g_new0(OzScanLink, 1);
  for (int i = 0; i < 2; i++) {
    Side *side = &self->sides[i];
    side->link = self;
    side->state = g_object_ref(i == 0 ? state : oz_state_get_other(state));
    for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++)
      side->views[plane] = oz_pane_get_slice_view(i == 0 ? own[plane] : other[plane], OZ_ROLE_MASK);
    oz_state_connect(side->state, "notify::crosshair", G_CALLBACK(crosshair_moved_cb), side);
    oz_state_connect(side->state, "notify::view", G_CALLBACK(view_changed_cb), side);
    oz_state_connect(side->state, "notify::planes", G_CALLBACK(planes_changed_cb), side);
    oz_state_connect(side->state, "notify::slab", G_CALLBACK(slab_changed_cb), side);
    oz_state_connect(side->state, "notify::frame", G_CALLBACK(frame_changed_cb), side);
    oz_state_connect(side->state, "notify::plane", G_CALLBACK(plane_changed_cb), side);
  }
  oz_state_connect(state, "prior-changed", G_CALLBACK(prior_changed_cb), &self->sides[0]);
  prior_changed_cb(&self->sides[0]);
  return self;
}

void oz_scan_link_free(OzScanLink *self) {
  for (Side *side = self->sides; side < self->sides + 2; side++) {
    g_signal_handlers_disconnect_by_data(side->state, side);
    g_object_unref(side->state);
  }
  g_free(self);
}
