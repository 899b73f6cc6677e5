#include "ui/viewer/oz-crosshair.h"

#include "engine/report/oz-draw.h"
#include "ui/core/oz-annotations.h"

#define COLOR 0x8fd3ff
#define GAP 9             /* pixels left clear around its centre */
#define HANDLE_PLACE 0.38 /* from the centre, as a share of the pane's shorter side */
#define HANDLE_RADIUS 3.5
#define HANDLE_REACH 10
#define N_ARMS 4

typedef struct {
  double x, y;
  double arms[N_ARMS][2]; /* unit vectors */
} Crosshair;

static Crosshair locate(OzState *state, const OzView *view) {
  const OzVec3 point = oz_state_get_crosshair(state), normal = oz_view_get_normal(view);
  double at[2], tip[2];
  oz_view_point_to_screen(view, point, at);
  Crosshair crosshair = {.x = floor(at[0]) + 0.5, .y = floor(at[1]) + 0.5};
  for (int i = 0; i < 2; i++) {
    const OzView *other = oz_state_get_view(state, (view->plane + 1 + i) % OZ_N_PLANES);
    const OzVec3 along = oz_vec3_unit(oz_vec3_cross(normal, oz_view_get_normal(other)));
    oz_view_point_to_screen(view, oz_vec3_add(point, oz_grid_longest_side(&view->grid), along),
                            tip);
    for (int axis = 0; axis < 2; axis++) {
      crosshair.arms[i][axis] = (tip[axis] - at[axis]) / hypot(tip[0] - at[0], tip[1] - at[1]);
      crosshair.arms[i + 2][axis] = -crosshair.arms[i][axis];
    }
  }
  return crosshair;
}

static gboolean is_full(OzState *state) {
  return oz_state_get_display(state)->layout == OZ_PANE_LAYOUT_FOUR;
}

void oz_crosshair_draw(OzState *state, const OzView *view, cairo_t *cr) {
  const gboolean full = is_full(state);
  if (!oz_state_get_display(state)->show_crosshair || (!full && oz_state_get_presenting(state)))
    return;
  const Crosshair at = locate(state, view);
  const double far = full ? fabs(at.x) + fabs(at.y) + view->size[0] + view->size[1] : 2 * GAP;
  for (int i = 0; i < N_ARMS; i++) {
    cairo_move_to(cr, at.x + GAP * at.arms[i][0], at.y + GAP * at.arms[i][1]);
    cairo_line_to(cr, at.x + far * at.arms[i][0], at.y + far * at.arms[i][1]);
  }
  oz_draw_set_color(cr, COLOR, full ? 0.55 : 1);
  cairo_set_line_width(cr, 1);
  cairo_stroke(cr);
}

/* Returns how many there are. */
static int find_handles(OzState *state, const OzView *view, double handles[N_ARMS][2]) {
  const int *size = view->grid.size;
  if (!is_full(state) || !oz_state_get_display(state)->show_crosshair ||
      MIN(size[0], MIN(size[1], size[2])) == 1)
    return 0;
  const Crosshair at = locate(state, view);
  const double distance = HANDLE_PLACE * MIN(view->size[0], view->size[1]);
  for (int i = 0; i < N_ARMS; i++) {
    handles[i][0] = at.x + distance * at.arms[i][0];
    handles[i][1] = at.y + distance * at.arms[i][1];
  }
  return N_ARMS;
}

void oz_crosshair_draw_handles(OzState *state, const OzView *view, gboolean is_held, cairo_t *cr) {
  double handles[N_ARMS][2];
  for (int i = find_handles(state, view, handles); i-- > 0;) {
    cairo_new_sub_path(cr);
    cairo_arc(cr, handles[i][0], handles[i][1], HANDLE_RADIUS, 0, 2 * G_PI);
  }
  oz_mark_stroke(cr, is_held ? 0xffffff : COLOR, is_held ? 2 * HANDLE_RADIUS : 1.5);
}

gboolean oz_crosshair_has_handle_at(OzState *state, const OzView *view, double x, double y) {
  double handles[N_ARMS][2];
  for (int i = find_handles(state, view, handles); i-- > 0;)
    if (hypot(handles[i][0] - x, handles[i][1] - y) <= HANDLE_REACH)
      return TRUE;
  return FALSE;
}

double oz_crosshair_get_angle(OzState *state, const OzView *view, double x, double y) {
  const Crosshair at = locate(state, view);
  return atan2(y - at.y, x - at.x);
}
