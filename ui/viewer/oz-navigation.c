/* The tools that move the crosshair and drag the contrast. */
#include "ui/viewer/oz-reading-tools.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ui/core/oz-state-scans.h"
#include "ui/viewer/oz-crosshair.h"
#include "ui/viewer/oz-slice-view.h"

#define CLICK_PIXELS 3 /* that a press on a handle may move and still be a click */

typedef struct {
  OzState *state;
  enum { IGNORING, POINTING, PANNING, HOLDING, ROTATING } doing;
  double start[2], last[2];
  OzContrast contrast; /* at the press */
  OzPlanes planes;     /* likewise */
  gboolean has_pointer, is_on_handle;
  OzPlane plane; /* that the pointer is in */
} Navigation;

/* Where the slice is not one of the grid's, the centres of voxels lie off it. */
static void move_crosshair(Navigation *self, const OzPointer *pointer) {
  if (oz_view_get_grid_axis(pointer->view, OZ_VIEW_THROUGH) < 0) {
    if (oz_view_screen_to_voxel(pointer->view, pointer->x, pointer->y, (int[3]){0}))
      oz_state_set_crosshair(self->state, pointer->point);
    return;
  }
  const int *size = pointer->view->grid.size;
  int voxel[3];
  for (int axis = 0; axis < 3; axis++)
    voxel[axis] = (int)lround(CLAMP(pointer->voxel[axis], 0, size[axis] - 1));
  oz_state_set_crosshair_voxel(self->state, voxel);
}

/* A click beside every structure leaves the selection, which editing paints with. */
static void select_structure(Navigation *self, const OzPointer *pointer) {
  int voxel[3];
  if (!oz_state_get_display(self->state)->show_overlay ||
      !oz_view_screen_to_voxel(pointer->view, pointer->x, pointer->y, voxel))
    return;
  OzRole roles =
      oz_slice_view_truth_style(self->state) == OZ_TRUTH_HIDDEN ? OZ_ROLE_TRUTH : OZ_N_ROLES;
  for (OzRole role = 0; role < roles; role++) {
    const OzMaskLayer *layer = oz_state_get_layer(self->state, role);
    const OzStructure *structure =
        layer != NULL ? oz_mask_layer_structure_at(layer, oz_state_get_frame(self->state), voxel)
                      : NULL;
    if (structure != NULL && !oz_state_is_hidden(self->state, role, structure->number)) {
      oz_state_select(self->state, role, structure->number);
      return;
    }
  }
}

static void navigate_press_cb(gpointer data, const OzPointer *pointer) {
  Navigation *self = data;
  OzDisplaySettings *display = oz_state_get_display(self->state);
  self->last[0] = pointer->x;
  self->last[1] = pointer->y;
  if (pointer->modifiers & GDK_SHIFT_MASK) {
    self->doing = PANNING;
  } else if (pointer->n_press == 2) {
    self->doing = IGNORING;
    g_object_set(display, "layout",
                 display->layout == OZ_PANE_LAYOUT_FOUR ? (int)pointer->view->plane
                                                        : OZ_PANE_LAYOUT_FOUR,
                 NULL);
  } else if (oz_crosshair_has_handle_at(self->state, pointer->view, pointer->x, pointer->y)) {
    self->doing = HOLDING;
    self->planes = *oz_state_get_planes(self->state);
  } else {
    self->doing = POINTING;
    move_crosshair(self, pointer);
    select_structure(self, pointer);
  }
}

static void rotate(Navigation *self, const OzPointer *pointer) {
  const OzView *view = pointer->view;
  const double angle = oz_crosshair_get_angle(self->state, view, pointer->x, pointer->y) -
                       oz_crosshair_get_angle(self->state, view, self->last[0], self->last[1]);
  const OzPlanes planes = oz_planes_rotate(&self->planes, view, angle);
  oz_state_set_planes(self->state, &planes);
}

static void navigate_drag_cb(gpointer data, const OzPointer *pointer) {
  Navigation *self = data;
  if (self->doing == HOLDING &&
      hypot(pointer->x - self->last[0], pointer->y - self->last[1]) > CLICK_PIXELS)
    self->doing = ROTATING;
  if (self->doing == ROTATING)
    rotate(self, pointer);
  if (self->doing == POINTING)
    move_crosshair(self, pointer);
  if (self->doing != PANNING)
    return;
  OzView view = *pointer->view;
  oz_view_pan(&view, pointer->x - self->last[0], pointer->y - self->last[1]);
  self->last[0] = pointer->x;
  self->last[1] = pointer->y;
  oz_state_set_view(self->state, &view);
}

/* A handle does not keep a click from what lies under it. */
static void navigate_release_cb(gpointer data, const OzPointer *pointer) {
  Navigation *self = data;
  if (self->doing == HOLDING && oz_state_get_case(self->state) != NULL) {
    move_crosshair(self, pointer);
    select_structure(self, pointer);
  }
  self->doing = IGNORING;
}

static void navigate_hover_cb(gpointer data, const OzPointer *pointer) {
  Navigation *self = data;
  self->has_pointer = pointer != NULL;
  if (pointer == NULL)
    return;
  self->plane = pointer->view->plane;
  self->is_on_handle =
      oz_crosshair_has_handle_at(self->state, pointer->view, pointer->x, pointer->y);
}

static void navigate_draw_cb(gpointer data, const OzView *view, cairo_t *cr) {
  Navigation *self = data;
  if (self->has_pointer && view->plane == self->plane && self->doing != POINTING)
    oz_crosshair_draw_handles(self->state, view, self->is_on_handle, cr);
}

static void contrast_press_cb(gpointer data, const OzPointer *pointer) {
  Navigation *self = data;
  self->start[0] = pointer->x;
  self->start[1] = pointer->y;
  self->contrast = oz_state_get_contrast(self->state);
}

static void contrast_drag_cb(gpointer data, const OzPointer *pointer) {
  Navigation *self = data;
  oz_state_set_contrast(self->state, oz_contrast_drag(self->contrast, pointer->x - self->start[0],
                                                      pointer->y - self->start[1]));
}

static const OzTool navigate_tool = {
    .id = "navigate",
    .label = N_("Crosshair"),
    .hint = N_("Wheel: slices  ·  Ctrl+wheel: zoom  ·  Middle-drag: pan  ·  Ctrl+drag: window and "
               "level  ·  Double-click: maximise  ·  Drag a ring: rotate"),
    .icon_name = "oz-crosshair-symbolic",
    .key = "v",
    .only_looks = TRUE,
    .press = navigate_press_cb,
    .drag = navigate_drag_cb,
    .release = navigate_release_cb,
    .hover = navigate_hover_cb,
    .draw = navigate_draw_cb,
};

static const OzTool contrast_tool = {
    .id = "contrast",
    .label = N_("Window and Level"),
    .hint = N_("Drag to the right to widen the window, and down to darken the picture"),
    .icon_name = "oz-contrast-symbolic",
    .key = "w",
    .only_looks = TRUE,
    .press = contrast_press_cb,
    .drag = contrast_drag_cb,
};

void oz_navigation_attach(OzFeatureHost *host, GtkWidget *options) {
  Navigation *self = g_new0(Navigation, 1);
  self->state = oz_feature_host_get_state(host);
  g_object_set_data_full(G_OBJECT(host), "oz-navigation", self, g_free);
  oz_feature_host_add_tool(host, &navigate_tool, options, self);
  oz_feature_host_add_tool(host, &contrast_tool, options, self);

  /* The scan beside the one that is worked on can be read in the same ways. */
  Navigation *other = g_new0(Navigation, 1);
  other->state = oz_state_get_other(self->state);
  g_object_set_data_full(G_OBJECT(other->state), "oz-navigation", other, g_free);
  oz_toolbox_add(oz_state_get_toolbox(other->state), &navigate_tool, other);
  oz_toolbox_add(oz_state_get_toolbox(other->state), &contrast_tool, other);
}
