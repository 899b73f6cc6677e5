#include "ui/edit/oz-prompt-gesture.h"

#include <math.h>

#include "ui/core/oz-annotations.h"

/* In pixels. */
#define CLICK_SLOP 4
#define MARK_RADIUS 7
#define SIGN_RADIUS 4

/* By OzPromptKind. A plus and a minus tell the first two apart without their colours. */
static const guint32 colors[] = {0x57e389, 0xff7b63, 0xf9f06b};

typedef double Point[3];

static double *point_at(const GArray *points, guint index) {
  return g_array_index(points, Point, index);
}

void oz_prompt_gesture_begin(OzPromptGesture *self, const OzPointer *pointer, OzPromptShape shape,
                             gboolean is_outside) {
  /* Only what lies inside can be enclosed. */
  *self = (OzPromptGesture){self->points, *pointer->view,
                            is_outside ? OZ_PROMPT_SHAPE_SCRIBBLE : shape, is_outside, FALSE};
  g_array_set_size(self->points, 0);
  g_array_append_vals(self->points, pointer->voxel, 1);
}

void oz_prompt_gesture_move(OzPromptGesture *self, const OzPointer *pointer) {
  if (self->points->len == 0)
    return;
  double first[2], screen[2];
  Point point;
  oz_view_grid_to_screen(&self->view, point_at(self->points, 0), first);
  oz_view_grid_to_screen(&self->view, pointer->voxel, screen);
  oz_view_screen_to_grid(&self->view, screen[0], screen[1], point);
  self->has_moved |= hypot(screen[0] - first[0], screen[1] - first[1]) > CLICK_SLOP;
  g_array_append_vals(self->points, point, 1);
}

/* In the scan's own planes it takes whole voxels, as the command line does. */
static void add_box(const OzPromptGesture *self, GArray *corners) {
  const double *from = point_at(self->points, 0),
               *to = point_at(self->points, self->points->len - 1);
  const int flat = oz_view_get_grid_axis(&self->view, OZ_VIEW_THROUGH);
  double ends[2][2];
  oz_view_grid_to_screen(&self->view, from, ends[0]);
  oz_view_grid_to_screen(&self->view, to, ends[1]);
  for (int corner = 0; corner < 4; corner++) {
    const gboolean is_far[2] = {corner == 1 || corner == 2, corner >= 2};
    Point point;
    oz_view_screen_to_grid(&self->view, ends[is_far[0]][0], ends[is_far[1]][1], point);
    for (int i = 0; flat >= 0 && i < 2; i++) {
      const int axis = (flat + 1 + i) % 3;
      const double edge = is_far[i] ? round(fmax(from[axis], to[axis])) + 0.5
                                    : round(fmin(from[axis], to[axis])) - 0.5;
      point[axis] = CLAMP(edge, -0.5, self->view.grid.size[axis] - 0.5);
      point[flat] = round(from[flat]);
    }
    g_array_append_vals(corners, point, 1);
  }
}

/* Clicks and scribbles go through the centres of voxels, so that the result does not depend on the
 * zoom. */
static GArray *list_points(const OzPromptGesture *self, OzPromptKind *kind) {
  GArray *points = g_array_new(FALSE, FALSE, sizeof(Point));
  *kind = OZ_PROMPT_ENCLOSURE;
  if (self->has_moved && self->shape == OZ_PROMPT_SHAPE_BOX) {
    add_box(self, points);
    return points;
  }
  if (self->has_moved && self->shape == OZ_PROMPT_SHAPE_LASSO)
    return g_array_append_vals(points, self->points->data, self->points->len);
  *kind = self->is_outside ? OZ_PROMPT_OUTSIDE : OZ_PROMPT_INSIDE;
  for (guint i = 0; i < (self->has_moved ? self->points->len : 1); i++) {
    Point point;
    gboolean is_new = i == 0;
    for (int axis = 0; axis < 3; axis++) {
      point[axis] = floor(point_at(self->points, i)[axis] + 0.5);
      is_new = is_new || point[axis] != point_at(points, points->len - 1)[axis];
    }
    if (is_new)
      g_array_append_vals(points, point, 1);
  }
  return points;
}

OzPrompt *oz_prompt_gesture_end(OzPromptGesture *self) {
  if (self->points->len == 0)
    return NULL;
  OzPromptKind kind;
  g_autoptr(GArray) points = list_points(self, &kind);
  g_array_set_size(self->points, 0);
  return oz_prompt_new(kind, &self->view.grid, (const Point *)points->data, points->len);
}

/* Marks */

/* Gives its place on screen, and how many slices it lies from the one on view: 0 when in that. */
static double locate(const OzPrompt *prompt, guint index, const OzView *view, double screen[2]) {
  const double *point = prompt->points[index < prompt->n_points ? index : 0];
  const double away = oz_view_grid_to_screen(view, point, screen) - view->slice;
  if (prompt->kind == OZ_PROMPT_ENCLOSURE)
    return fabs(away) < 0.5 ? 0 : away;
  const int x = (int)point[0], y = (int)point[1], z = (int)point[2];
  return oz_view_crosses_box(view, &(OzBox){{x, y, z}, {x, y, z}}) ? 0 : away;
}

/* The part of the line from a point to the next that shows in the slice, which can be one place. */
static gboolean find_line(const OzPrompt *prompt, guint index, const OzView *view, double from[2],
                          double to[2]) {
  const gboolean is_end = index + 1 == prompt->n_points && prompt->kind != OZ_PROMPT_ENCLOSURE;
  const double before = locate(prompt, index, view, from);
  const double after = locate(prompt, is_end ? index : index + 1, view, to);
  for (int i = 0; before != after && i < 2; i++)
    from[i] = to[i] = from[i] + (to[i] - from[i]) * before / (before - after);
  return before * after <= 0;
}

void oz_prompt_mark_draw(const OzPrompt *prompt, gboolean is_hovered, const OzView *view,
                         cairo_t *cr) {
  double from[2], to[2];
  cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
  for (guint i = 0; i < prompt->n_points; i++) {
    if (!find_line(prompt, i, view, from, to))
      continue;
    cairo_move_to(cr, from[0], from[1]);
    cairo_line_to(cr, to[0], to[1]);
  }
  if (prompt->kind != OZ_PROMPT_ENCLOSURE && locate(prompt, 0, view, from) == 0) {
    cairo_new_sub_path(cr);
    cairo_arc(cr, from[0], from[1], MARK_RADIUS, 0, 2 * G_PI);
    for (int bar = 0; bar < (prompt->kind == OZ_PROMPT_INSIDE ? 2 : 1); bar++) {
      cairo_move_to(cr, from[0] - (1 - bar) * SIGN_RADIUS, from[1] - bar * SIGN_RADIUS);
      cairo_line_to(cr, from[0] + (1 - bar) * SIGN_RADIUS, from[1] + bar * SIGN_RADIUS);
    }
  }
  oz_mark_stroke(cr, is_hovered ? 0xffffff : colors[prompt->kind], 1.75);
}

gboolean oz_prompt_mark_is_at(const OzPrompt *prompt, const OzPointer *pointer) {
  for (guint i = 0; i < prompt->n_points; i++) {
    double from[2], to[2];
    if (!find_line(prompt, i, pointer->view, from, to))
      continue;
    const double dx = to[0] - from[0], dy = to[1] - from[1];
    const double x = pointer->x - from[0], y = pointer->y - from[1];
    const double along = CLAMP((x * dx + y * dy) / fmax(dx * dx + dy * dy, 1e-9), 0, 1);
    if (hypot(x - along * dx, y - along * dy) <= MARK_RADIUS)
      return TRUE;
  }
  return FALSE;
}

void oz_prompt_gesture_draw(const OzPromptGesture *self, const OzView *view, cairo_t *cr) {
  if (self->points->len == 0)
    return;
  OzPrompt shown = {0};
  g_autoptr(GArray) points = list_points(self, &shown.kind);
  shown.points = (Point *)points->data;
  shown.n_points = points->len;
  oz_prompt_mark_draw(&shown, FALSE, view, cr);
}
