/* The polygon and the lasso. */
#include <glib/gi18n.h>
#include <math.h>

#include "ui/core/oz-annotations.h"
#include "ui/edit/oz-edit-private.h"

#define GRIP_PIXELS 7

typedef double Point[3];

typedef struct _OzOutlineTool {
  OzEdit *edit;
  OzEditTool tool;
  GArray *corners; /* Point, all in one slice */
  OzView view;     /* of that slice */
  int frame;
  gboolean erases;
  int held;         /* the corner that the pointer drags, or -1 */
  gboolean has_tip; /* whether the pointer is in the outline's pane */
  Point tip;
} Outline;

static double *corner_at(const Outline *self, guint index) {
  return g_array_index(self->corners, Point, index);
}

static void keep_corners(Outline *self, guint count) {
  g_array_set_size(self->corners, count);
  self->held = -1;
}

static void set_active_cb(gpointer data, gboolean active) {
  Outline *self = data;
  /* A polygon waits while another tool is used. */
  if (self->corners->len < 3)
    keep_corners(self, 0);
  oz_edit_set_tool(self->edit, self->tool, active);
}

static gboolean is_shown_in(const Outline *self, const OzView *view) {
  return self->corners->len > 0 && oz_edit_can_edit(self->edit) &&
         self->frame == oz_state_get_frame(self->edit->state) &&
         oz_view_has_same_slice(view, &self->view);
}

/* In the outline's own slice, even if the pane has left that meanwhile. */
static void place_corner(Outline *self, guint index, const OzPointer *pointer) {
  double screen[2];
  oz_view_grid_to_screen(&self->view, pointer->voxel, screen);
  if (index == self->corners->len)
    keep_corners(self, index + 1);
  if (oz_view_has_same_slice(pointer->view, &self->view))
    memcpy(corner_at(self, index), pointer->voxel, sizeof(Point));
  else
    oz_view_screen_to_grid(&self->view, screen[0], screen[1], corner_at(self, index));
}

static gboolean start(Outline *self, const OzPointer *pointer) {
  guint16 from, label;
  keep_corners(self, 0);
  self->view = *pointer->view;
  self->frame = oz_state_get_frame(self->edit->state);
  self->erases = oz_edit_wants_erasing(self->edit, pointer);
  return oz_edit_choose_paint(self->edit, pointer, self->erases, &from, &label);
}

/* The structure that all corners lie on, or 0. Whoever draws within one means to draw on it. */
static guint16 find_ground(const Outline *self) {
  const guint16 label = oz_edit_label_at(self->edit, self->frame, corner_at(self, 0));
  for (guint i = 1; i < self->corners->len; i++)
    if (oz_edit_label_at(self->edit, self->frame, corner_at(self, i)) != label)
      return 0;
  return label;
}

/* An outline that is refused stays, so that the user can unlock the structure and try again. */
static void finish(Outline *self) {
  OzEdit *edit = self->edit;
  guint16 from, label;
  if (!oz_edit_choose_paint(edit, NULL, self->erases, &from, &label))
    return;
  g_autoptr(GError) error = NULL;
  const int axis = oz_view_get_grid_axis(&self->view, OZ_VIEW_THROUGH);
  const OzGrid *grid = &self->view.grid;
  const Point *corners = (const Point *)self->corners->data;
  g_autoptr(GArray) label_edit =
      axis >= 0 ? oz_rasterize_polygon(grid, axis, corners, self->corners->len, from, label)
                : oz_rasterize_oblique_polygon(grid, oz_view_get_normal(&self->view), corners,
                                               self->corners->len, from, label);
  oz_editor_begin(edit->editor, self->tool == OZ_EDIT_LASSO ? _("Lasso") : _("Polygon"),
                  self->frame, &error);
  if (!oz_edit_report(edit, error))
    return;
  oz_editor_draw_by_hand(edit->editor, axis, find_ground(self));
  keep_corners(self, 0);
  oz_editor_paint(edit->editor, label_edit);
  if (!oz_editor_end(edit->editor) && label_edit->len > 0)
    oz_edit_explain_no_change(edit, self->erases);
}

gboolean oz_edit_has_outline(OzEdit *self) {
  return self->polygon->corners->len > 0 || self->lasso->corners->len > 0;
}

gboolean oz_edit_has_polygon(OzEdit *self) {
  return self->polygon->corners->len >= 3;
}

void oz_edit_end_polygon(OzEdit *self, gboolean applies) {
  if (applies && oz_edit_has_polygon(self)) {
    oz_feature_host_choose_tool(self->host, "polygon");
    finish(self->polygon);
  } else {
    keep_corners(self->polygon, 0);
  }
  oz_feature_host_redraw_tools(self->host);
}

/* The lasso */

static void lasso_press_cb(gpointer data, const OzPointer *pointer) {
  if (start(data, pointer))
    place_corner(data, 0, pointer);
}

static void lasso_drag_cb(gpointer data, const OzPointer *pointer) {
  Outline *self = data;
  if (self->corners->len > 0)
    place_corner(self, self->corners->len, pointer);
}

static void lasso_release_cb(gpointer data, const OzPointer *pointer) {
  Outline *self = data;
  if (self->corners->len >= 3)
    finish(self);
  keep_corners(self, 0);
}

/* The polygon */

static int find_corner(const Outline *self, const OzPointer *pointer) {
  for (guint i = 0; i < self->corners->len; i++) {
    double screen[2];
    oz_view_grid_to_screen(pointer->view, corner_at(self, i), screen);
    if (hypot(screen[0] - pointer->x, screen[1] - pointer->y) <= GRIP_PIXELS)
      return (int)i;
  }
  return -1;
}

static void polygon_press_cb(gpointer data, const OzPointer *pointer) {
  Outline *self = data;
  self->has_tip = FALSE;
  /* A click elsewhere must not cost the corners so far. */
  if (self->corners->len >= 3 && !is_shown_in(self, pointer->view)) {
    oz_feature_host_show_toast(self->edit->host,
                               _("Finish the open polygon with Return, or drop it with Escape"));
    return;
  }
  if (!is_shown_in(self, pointer->view) && (pointer->n_press > 1 || !start(self, pointer)))
    return;
  const int corner = find_corner(self, pointer);
  if (self->corners->len >= 3 && (corner == 0 || (corner > 0 && pointer->n_press == 2))) {
    finish(self);
    return;
  }
  if (corner < 0)
    place_corner(self, self->corners->len, pointer);
  self->held = corner >= 0 ? corner : (int)self->corners->len - 1;
}

static void polygon_drag_cb(gpointer data, const OzPointer *pointer) {
  Outline *self = data;
  if (self->held >= 0)
    place_corner(self, self->held, pointer);
}

static void polygon_release_cb(gpointer data, const OzPointer *pointer) {
  ((Outline *)data)->held = -1;
}

static void polygon_hover_cb(gpointer data, const OzPointer *pointer) {
  Outline *self = data;
  self->has_tip = pointer != NULL && is_shown_in(self, pointer->view);
  if (self->has_tip)
    memcpy(self->tip, pointer->voxel, sizeof self->tip);
}

/* Both */

static gboolean key_pressed_cb(gpointer data, guint key, GdkModifierType modifiers) {
  Outline *self = data;
  if (self->corners->len == 0)
    return FALSE;
  if (key == GDK_KEY_Escape)
    keep_corners(self, 0);
  else if (key == GDK_KEY_BackSpace || key == GDK_KEY_Delete ||
           (key == GDK_KEY_z && (modifiers & GDK_CONTROL_MASK)))
    keep_corners(self, self->corners->len - 1);
  else if ((key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) && self->corners->len >= 3)
    finish(self);
  else
    return FALSE;
  return TRUE;
}

static void line_to(cairo_t *cr, const OzView *view, const Point point) {
  double screen[2];
  oz_view_grid_to_screen(view, point, screen);
  cairo_line_to(cr, screen[0], screen[1]);
}

static void draw_cb(gpointer data, const OzView *view, cairo_t *cr) {
  const Outline *self = data;
  if (!is_shown_in(self, view))
    return;
  const guint32 color =
      oz_edit_get_color(self->edit, self->erases ? 0 : oz_edit_get_selected(self->edit));
  for (guint i = 0; i < self->corners->len; i++)
    line_to(cr, view, corner_at(self, i));
  if (self->has_tip)
    line_to(cr, view, self->tip);
  oz_mark_stroke(cr, color, 1.5);

  for (guint i = 0; self->tool == OZ_EDIT_POLYGON && i < self->corners->len; i++) {
    double screen[2];
    oz_view_grid_to_screen(view, corner_at(self, i), screen);
    cairo_new_sub_path(cr);
    cairo_arc(cr, screen[0], screen[1], i == 0 ? 5 : 2.5, 0, 2 * G_PI);
  }
  oz_mark_stroke(cr, color, 1.5);

  cairo_set_dash(cr, (double[]){4, 4}, 2, 0);
  line_to(cr, view, self->has_tip ? self->tip : corner_at(self, self->corners->len - 1));
  line_to(cr, view, corner_at(self, 0));
  oz_mark_stroke(cr, color, 1);
}

static const OzTool tools[] = {
    {"polygon", N_("Polygon"),
     N_("Click the corners, and the first again or Return to close. Backspace takes one back."),
     "oz-polygon-symbolic", "p", .set_active = set_active_cb, .press = polygon_press_cb,
     .drag = polygon_drag_cb, .release = polygon_release_cb, .hover = polygon_hover_cb,
     .key_pressed = key_pressed_cb, .draw = draw_cb},
    {"lasso", N_("Lasso"), N_("Drag around an area to fill it, with Shift to erase it."),
     "oz-lasso-symbolic", "l", .set_active = set_active_cb, .press = lasso_press_cb,
     .drag = lasso_drag_cb, .release = lasso_release_cb, .key_pressed = key_pressed_cb,
     .draw = draw_cb},
};

static void outline_free(gpointer data) {
  g_array_unref(((Outline *)data)->corners);
  g_free(data);
}

void oz_edit_add_outlines(OzEdit *self) {
  for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
    Outline *outline = g_new(Outline, 1);
    *outline = (Outline){.edit = self,
                         .tool = OZ_EDIT_POLYGON + i,
                         .corners = g_array_new(FALSE, FALSE, sizeof(Point)),
                         .held = -1};
    if (outline->tool == OZ_EDIT_POLYGON)
      self->polygon = outline;
    else
      self->lasso = outline;
    g_object_set_data_full(G_OBJECT(self->host), tools[i].id, outline, outline_free);
    oz_feature_host_add_tool(self->host, &tools[i], oz_edit_get_widget(self, "options"), outline);
  }
}
