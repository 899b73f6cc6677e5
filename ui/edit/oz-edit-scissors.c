/* The scissors, which cut along the line of sight of the 3D pane or of a slice. */
#include <glib/gi18n.h>

#include "engine/labels/oz-polygon.h"
#include "ui/core/oz-annotations.h"
#include "ui/edit/oz-edit-preview.h"
#include "ui/viewer/oz-view-3d.h"

typedef struct {
  OzEdit *edit;
  GArray *outline; /* OzPixelPoint, while it is drawn in a slice */
  OzView view;
} Scissors;

static void cut(OzEdit *edit, OzOperand *operand) {
  if (operand->outline->len < 3 || !oz_edit_need_mask(edit))
    return;
  if (oz_edit_preview_is_started(edit->command)) {
    oz_feature_host_show_toast(edit->host, _("The last edit is still being applied"));
    return;
  }
  const gboolean keeps_inside =
      gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(oz_edit_get_widget(edit, "cut_outside")));
  oz_edit_preview_start(
      edit->command,
      &(OzOperation){.kind = keeps_inside ? OZ_OPERATION_CUT_OUTSIDE : OZ_OPERATION_CUT_INSIDE,
                     .frame = oz_state_get_frame(edit->state),
                     .label = oz_edit_get_selected(edit),
                     .operand = operand});
  oz_edit_preview_apply(edit->command);
}

static void outlined_cb(gpointer data, const OzProjection *projection, GArray *outline) {
  OzEdit *edit = ((Scissors *)data)->edit;
  const OzGrid *grid = &oz_state_get_case(edit->state)->image->grid;
  g_autoptr(OzOperand) operand = oz_operand_new();
  operand->outline = g_array_copy(outline);
  for (int column = 0; column < 4; column++) {
    const OzVec3 mm = oz_vec3_of_grid(grid, column);
    const OzVec vector = {(float)mm.x, (float)mm.y, (float)mm.z};
    const OzVec seen = column < 3
                           ? projection->pixels_per_mm * oz_projection_turn(projection, vector)
                           : oz_projection_place(projection, vector);
    operand->to_pixels[0][column] = seen[0];
    operand->to_pixels[1][column] = seen[1];
  }
  cut(edit, operand);
}

static void set_active_cb(gpointer data, gboolean active) {
  static const OzView3dTool in_3d = {.outlined = outlined_cb};
  Scissors *self = data;
  oz_edit_set_tool(self->edit, OZ_EDIT_SCISSORS, active);
  oz_view_3d_set_tool(self->edit->host, active ? &in_3d : NULL, self);
}

static void add_corner(Scissors *self, const OzPointer *pointer) {
  double screen[2];
  oz_view_grid_to_screen(&self->view, pointer->voxel, screen);
  g_array_append_val(self->outline, ((OzPixelPoint){screen[0], screen[1]}));
}

static void press_cb(gpointer data, const OzPointer *pointer) {
  ((Scissors *)data)->view = *pointer->view;
  add_corner(data, pointer);
}

static void drag_cb(gpointer data, const OzPointer *pointer) {
  if (((Scissors *)data)->outline->len > 0)
    add_corner(data, pointer);
}

static void release_cb(gpointer data, const OzPointer *pointer) {
  Scissors *self = data;
  g_autoptr(OzOperand) operand = oz_operand_new();
  operand->outline = g_array_copy(self->outline);
  g_array_set_size(self->outline, 0);
  double origin[2], next[2];
  oz_view_grid_to_screen(&self->view, (double[3]){0}, origin);
  for (int axis = 0; axis < 3; axis++) {
    oz_view_grid_to_screen(&self->view, (double[]){axis == 0, axis == 1, axis == 2}, next);
    for (int i = 0; i < 2; i++) {
      operand->to_pixels[i][axis] = next[i] - origin[i];
      operand->to_pixels[i][3] = origin[i];
    }
  }
  if (self->edit->editor != NULL)
    cut(self->edit, operand);
}

static gboolean key_pressed_cb(gpointer data, guint key, GdkModifierType modifiers) {
  Scissors *self = data;
  if (key != GDK_KEY_Escape || self->outline->len == 0)
    return FALSE;
  g_array_set_size(self->outline, 0);
  return TRUE;
}

static void draw_cb(gpointer data, const OzView *view, cairo_t *cr) {
  const Scissors *self = data;
  if (self->outline->len == 0 || view->plane != self->view.plane)
    return;
  for (guint i = 0; i < self->outline->len; i++) {
    const OzPixelPoint corner = g_array_index(self->outline, OzPixelPoint, i);
    double place[3], screen[2];
    oz_view_screen_to_grid(&self->view, corner.x, corner.y, place);
    oz_view_grid_to_screen(view, place, screen);
    cairo_line_to(cr, screen[0], screen[1]);
  }
  cairo_close_path(cr);
  oz_mark_stroke(cr, 0xffffff, 1.5);
}

static const OzTool tool = {
    "scissors",
    N_("Scissors"),
    N_("Drag around a part in the 3D pane to cut it from the selected structure, or from all."),
    "edit-cut-symbolic",
    "<Shift>s",
    .set_active = set_active_cb,
    .press = press_cb,
    .drag = drag_cb,
    .release = release_cb,
    .key_pressed = key_pressed_cb,
    .draw = draw_cb};

static void scissors_free(gpointer data) {
  g_array_unref(((Scissors *)data)->outline);
  g_free(data);
}

void oz_edit_add_scissors(OzEdit *edit) {
  Scissors *self = g_new(Scissors, 1);
  *self = (Scissors){edit, .outline = g_array_new(FALSE, FALSE, sizeof(OzPixelPoint))};
  g_object_set_data_full(G_OBJECT(edit->host), tool.id, self, scissors_free);
  oz_feature_host_add_tool(edit->host, &tool, oz_edit_get_widget(edit, "options"), self);
}
