/* The brush and the eraser. */
#include <glib/gi18n.h>
#include <math.h>

#include "ui/core/oz-annotations.h"
#include "ui/edit/oz-edit-private.h"

#define SIZE_STEP 1.25

typedef struct {
  OzEdit *edit;
  OzEditTool tool;
  gboolean is_over_image, erases;
  OzView view;     /* that the pointer is in */
  double point[3]; /* where it last was */

  /* Of the open stroke */
  int frame;
  guint16 from, label, pressed_on;
} Brush;

static OzBrush get_settings(const OzEditOptions *options) {
  const double low = gtk_adjustment_get_value(options->low);
  const double high = gtk_adjustment_get_value(options->high);
  return (OzBrush){gtk_adjustment_get_value(options->diameter),
                   gtk_toggle_button_get_active(options->sphere),
                   gtk_check_button_get_active(options->limited), MIN(low, high), MAX(low, high)};
}

static void set_active_cb(gpointer data, gboolean active) {
  Brush *self = data;
  self->is_over_image = FALSE;
  oz_edit_set_tool(self->edit, self->tool, active);
}

static void follow(Brush *self, const OzPointer *pointer) {
  self->is_over_image = TRUE;
  self->view = *pointer->view;
  memcpy(self->point, pointer->voxel, sizeof self->point);
}

static void hover_cb(gpointer data, const OzPointer *pointer) {
  Brush *self = data;
  self->is_over_image = FALSE;
  if (pointer == NULL)
    return;
  follow(self, pointer);
  self->erases = self->tool == OZ_EDIT_ERASER || (pointer->modifiers & GDK_SHIFT_MASK);
}

static GArray *rasterize(const Brush *self, const OzPointer *pointer) {
  const OzImage *image = oz_state_get_case(self->edit->state)->image;
  const OzBrush settings = get_settings(&self->edit->options);
  const OzVoxels voxels = oz_image_frame(image, self->frame);
  const int axis = oz_pointer_get_axis(pointer);
  if (axis < 0)
    return oz_rasterize_oblique_stroke(&settings, &image->grid, &voxels,
                                       oz_view_get_normal(pointer->view), self->point,
                                       pointer->voxel, self->from, self->label);
  return oz_rasterize_stroke(&settings, &image->grid, &voxels, axis, self->point, pointer->voxel,
                             self->from, self->label);
}

static void drag_cb(gpointer data, const OzPointer *pointer) {
  Brush *self = data;
  OzEdit *edit = self->edit;
  /* Keys can turn to another slice in the middle of a stroke. */
  if (!oz_view_has_same_slice(pointer->view, &self->view))
    follow(self, pointer);
  if (oz_editor_is_drawing(edit->editor)) {
    g_autoptr(GArray) label_edit = rasterize(self, pointer);
    oz_editor_paint(edit->editor, label_edit);
  }
  follow(self, pointer);
}

static void press_cb(gpointer data, const OzPointer *pointer) {
  Brush *self = data;
  g_autoptr(GError) error = NULL;
  hover_cb(self, pointer);
  self->frame = oz_state_get_frame(self->edit->state);
  if (!oz_edit_choose_paint(self->edit, pointer, self->erases, &self->from, &self->label))
    return;
  oz_editor_begin(self->edit->editor, self->erases ? _("Eraser") : _("Brush"), self->frame, &error);
  if (!oz_edit_report(self->edit, error))
    return;
  self->pressed_on = oz_edit_label_at(self->edit, self->frame, pointer->voxel);
  oz_editor_draw_by_hand(self->edit->editor, oz_pointer_get_axis(pointer), self->pressed_on);
  drag_cb(self, pointer);
}

static void release_cb(gpointer data, const OzPointer *pointer) {
  Brush *self = data;
  if (oz_editor_is_drawing(self->edit->editor) && !oz_editor_end(self->edit->editor) &&
      self->from != 0 && self->pressed_on != 0 && self->pressed_on != self->from)
    oz_edit_explain_no_change(self->edit, TRUE);
}

/* A sphere shows in every pane whose slice it reaches, as large as it is there. */
static void draw_cb(gpointer data, const OzView *view, cairo_t *cr) {
  const Brush *self = data;
  if (!self->is_over_image)
    return;
  const OzBrush settings = get_settings(&self->edit->options);
  const gboolean is_own_pane = view->plane == self->view.plane;
  double centre[2];
  const double slice = oz_view_grid_to_screen(view, self->point, centre);
  const double away =
      is_own_pane ? 0 : (slice - view->slice) * oz_view_get_spacing(view, OZ_VIEW_THROUGH);
  const double square = pow(settings.diameter / 2, 2) - away * away;
  if ((!is_own_pane && !settings.sphere) || square <= 0)
    return;
  if (self->erases)
    cairo_set_dash(cr, (double[]){4, 4}, 2, 0);
  cairo_arc(cr, centre[0], centre[1], MAX(sqrt(square) * oz_view_pixels_per_mm(view), 1), 0,
            2 * G_PI);
  oz_mark_stroke(
      cr, oz_edit_get_color(self->edit, self->erases ? 0 : oz_edit_get_selected(self->edit)), 1.5);
}

/* Rounded to a tenth of a millimetre when small, and to a whole one from 10 on. */
static void resize(OzEdit *self, double factor) {
  const double before = gtk_adjustment_get_value(self->options.diameter);
  const double unit = before * factor < 10 ? 0.1 : 1;
  const double after = round(before * factor / unit) * unit;
  gtk_adjustment_set_value(self->options.diameter,
                           factor > 1 ? MAX(after, before + 0.1) : MIN(after, before - 0.1));
}

static void smaller_cb(gpointer self) {
  resize(self, 1 / SIZE_STEP);
}

static void larger_cb(gpointer self) {
  resize(self, SIZE_STEP);
}

static void shape_cb(gpointer data) {
  OzEdit *self = data;
  const char *other = gtk_toggle_button_get_active(self->options.sphere) ? "disc" : "sphere";
  gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(oz_edit_get_widget(self, other)), TRUE);
}

static void pick_cb(gpointer data) {
  OzEdit *self = data;
  const int *pointer = oz_state_get_pointer(self->state);
  const OzStructure *structure = oz_mask_layer_structure_at(
      oz_edit_get_mask(self), oz_state_get_frame(self->state),
      pointer != NULL ? pointer : oz_state_get_crosshair_voxel(self->state));
  if (structure != NULL)
    oz_state_select(self->state, OZ_ROLE_MASK, structure->number);
}

static gboolean has_mask_cb(gpointer self) {
  return oz_edit_get_mask(self) != NULL;
}

#define BRUSH_FUNCTIONS                                                                            \
  .set_active = set_active_cb, .press = press_cb, .drag = drag_cb, .release = release_cb,          \
  .hover = hover_cb, .draw = draw_cb

static const OzTool tools[] = {
    {"brush", N_("Brush"), N_("Drag to paint, with Shift to erase. [ and ] change the size."),
     "oz-brush-symbolic", "b", BRUSH_FUNCTIONS},
    {"eraser", N_("Eraser"), N_("Drag to erase. [ and ] change the size."), "oz-eraser-symbolic",
     "e", BRUSH_FUNCTIONS},
};

static const OzCommand commands[] = {
    {"smaller-brush", N_("Smaller Brush"), "bracketleft", .run = smaller_cb},
    {"larger-brush", N_("Larger Brush"), "bracketright", .run = larger_cb},
    {"brush-shape", N_("Disc or Sphere"), "<Shift>b", .run = shape_cb},
    {"pick-structure", N_("Select the Structure Under the Pointer"), "q", .run = pick_cb,
     has_mask_cb},
};

void oz_edit_add_brushes(OzEdit *self) {
  Brush *brushes = g_new0(Brush, G_N_ELEMENTS(tools));
  g_object_set_data_full(G_OBJECT(self->host), "brushes", brushes, g_free);
  for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
    brushes[i] = (Brush){.edit = self, .tool = OZ_EDIT_BRUSH + i};
    oz_feature_host_add_tool(self->host, &tools[i], oz_edit_get_widget(self, "options"),
                             &brushes[i]);
  }
  oz_feature_host_add_commands(self->host, _("Correcting"), commands, G_N_ELEMENTS(commands), self);
}
