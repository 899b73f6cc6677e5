/* The 3D pane's pointer, keys and commands. */
#include "ui/viewer/oz-view-3d-private.h"

#include <glib/gi18n.h>

#include "ui/core/oz-widget.h"

#define DEGREES_ACROSS 240 /* for a drag over the pane's shorter side */
#define KEY_DEGREES 15
#define KEY_PAN 30 /* pixels */
#define ZOOM_STEP 1.2
#define PIXELS_PER_ZOOM_STEP 25
#define CLICK_SLOP 4

/* How far below the surface, in millimetres, a click looks for a voxel. */
#define CLICK_DEPTH 2.0F

/* The camera */

static void rotate(OzView3d *self, double across, double down) {
  oz_camera_rotate(&self->camera, across, down);
  oz_view_3d_repaint(self);
}

static void pan(OzView3d *self, double dx, double dy) {
  self->aimed_by_user = TRUE;
  oz_camera_pan(&self->camera, dx, dy);
  oz_view_3d_repaint(self);
}

static void zoom_at(OzView3d *self, double steps, double x, double y) {
  self->aimed_by_user = TRUE;
  oz_camera_zoom_at(&self->camera, pow(ZOOM_STEP, steps), x, y);
  oz_view_3d_repaint(self);
}

static void zoom(OzView3d *self, double steps) {
  zoom_at(self, steps, self->camera.size[0] / 2.0, self->camera.size[1] / 2.0);
}

static void look_from(OzView3d *self, float turn, float tilt) {
  oz_view_3d_set_spinning(self, FALSE);
  self->camera.turn = turn;
  self->camera.tilt = tilt;
  oz_view_3d_fit(self);
}

/* The pointer */

/* NULL for the background. */
static const OzActor *pick(OzView3d *self, double x, double y, OzVec *place) {
  return self->picture != NULL ? oz_scene_3d_pick(self->scene, &self->shown_camera, x, y, place)
                               : NULL;
}

static void go_to(OzView3d *self, const OzActor *actor, OzVec place) {
  const OzMaskLayer *layer = oz_frame_results_get_layer(self->results);
  int voxel[3];
  place -= CLICK_DEPTH * oz_camera_get_projection(&self->shown_camera).near;
  oz_region_find_nearest(actor->region, (double[]){place[0], place[1], place[2]},
                         &layer->image->grid, voxel);
  if (self->tool.clicked != NULL) {
    if (oz_grid_contains(&layer->image->grid, voxel))
      self->tool.clicked(self->tool_data, voxel);
    return;
  }
  oz_state_select(self->state, layer->role, actor->label);
  oz_state_set_crosshair_voxel(self->state, voxel);
}

static void pressed_cb(OzView3d *self, int n_press) {
  gtk_widget_grab_focus(GTK_WIDGET(self));
  if (!oz_view_3d_has_actors(self))
    return;
  /* A double click only maximises the pane. */
  if (n_press == 1)
    self->selected_before_click = oz_state_get_selected(self->state, oz_view_3d_get_role(self));
  else
    oz_state_select(self->state, oz_view_3d_get_role(self), self->selected_before_click);
}

static void released_cb(OzView3d *self, int n_press, double x, double y) {
  if (n_press > 1 || self->has_dragged || self->picture == NULL)
    return;
  OzVec place;
  const OzActor *actor = pick(self, x, y, &place);
  if (actor != NULL)
    go_to(self, actor, place);
  else if (self->tool.clicked == NULL)
    oz_state_select_row(self->state, NULL);
}

static gboolean pans(GtkGestureSingle *drag) {
  return gtk_gesture_single_get_current_button(drag) == GDK_BUTTON_MIDDLE ||
         gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(drag)) &
             (GDK_SHIFT_MASK | GDK_CONTROL_MASK);
}

static void drag_begin_cb(OzView3d *self, double x, double y, GtkGestureSingle *drag) {
  if (self->tool.outlined != NULL && !pans(drag) &&
      gtk_gesture_single_get_current_button(drag) == GDK_BUTTON_PRIMARY)
    oz_view_3d_extend_outline(self, x, y);
  self->dragged[0] = self->dragged[1] = 0;
  self->is_dragging = TRUE;
  self->has_dragged = FALSE;
}

static void drag_update_cb(OzView3d *self, double x, double y, GtkGestureSingle *drag) {
  self->has_dragged |= hypot(x, y) > CLICK_SLOP;
  if (!self->has_dragged || self->picture == NULL)
    return;
  if (self->outline != NULL) {
    double start[2];
    gtk_gesture_drag_get_start_point(GTK_GESTURE_DRAG(drag), &start[0], &start[1]);
    oz_view_3d_extend_outline(self, start[0] + x, start[1] + y);
    return;
  }
  const double dx = x - self->dragged[0], dy = y - self->dragged[1];
  const double degrees = (double)DEGREES_ACROSS / MIN(self->camera.size[0], self->camera.size[1]);
  const guint button = gtk_gesture_single_get_current_button(drag);
  self->dragged[0] = x;
  self->dragged[1] = y;
  if (button == GDK_BUTTON_SECONDARY && self->tool.outlined == NULL)
    zoom(self, -dy / PIXELS_PER_ZOOM_STEP);
  else if (pans(drag))
    pan(self, dx, dy);
  else
    rotate(self, degrees * dx, degrees * dy);
}

static void drag_end_cb(OzView3d *self) {
  self->is_dragging = FALSE;
  if (self->outline != NULL)
    oz_view_3d_end_outline(self);
}

static void motion_cb(OzView3d *self, double x, double y) {
  if (x != self->pointer[0] || y != self->pointer[1])
    oz_widget_take_keys(GTK_WIDGET(self));
  self->pointer[0] = x;
  self->pointer[1] = y;
  self->yields_keys = FALSE;
}

/* Keys act on the pane under the pointer, also after a click has left the focus here. */
static void leave_cb(OzView3d *self) {
  self->yields_keys = oz_state_get_display(self->state)->layout == OZ_PANE_LAYOUT_FOUR;
}

static void focus_cb(OzView3d *self) {
  self->yields_keys = FALSE;
}

static gboolean scroll_cb(OzView3d *self, double dx, double dy, GtkEventControllerScroll *scroll) {
  if (gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_SURFACE)
    dy /= PIXELS_PER_ZOOM_STEP;
  if (self->picture != NULL)
    zoom_at(self, -dy, self->pointer[0], self->pointer[1]);
  return TRUE;
}

static gboolean tooltip_cb(OzView3d *self, int x, int y, gboolean by_keyboard,
                           GtkTooltip *tooltip) {
  OzVec place;
  const OzActor *actor = by_keyboard || self->is_dragging ? NULL : pick(self, x, y, &place);
  const OzStructureTableRow *row =
      actor != NULL ? oz_state_find_row(self->state, oz_view_3d_get_role(self), actor->label)
                    : NULL;
  if (row != NULL)
    gtk_tooltip_set_text(tooltip, row->name);
  return row != NULL;
}

/* Commands, which work wherever the focus is */

static gboolean has_layer_cb(gpointer self) {
  return oz_frame_results_get_layer(OZ_VIEW_3D(self)->results) != NULL;
}

static void turn_left_cb(gpointer self) {
  rotate(self, -KEY_DEGREES, 0);
}

static void turn_right_cb(gpointer self) {
  rotate(self, KEY_DEGREES, 0);
}

static void turn_up_cb(gpointer self) {
  rotate(self, 0, -KEY_DEGREES);
}

static void turn_down_cb(gpointer self) {
  rotate(self, 0, KEY_DEGREES);
}

static void reset_cb(gpointer self) {
  const OzCamera first = oz_camera_new(1, 1);
  look_from(self, first.turn, first.tilt);
}

static void spin_cb(gpointer self) {
  oz_view_3d_set_spinning(self, OZ_VIEW_3D(self)->spin_tick == 0);
}

void oz_view_3d_add_commands(OzView3d *self, OzFeatureHost *host) {
  static const OzCommand commands[] = {
      {"turn-left", N_("Turn Left"), "<Alt>Left", .run = turn_left_cb, has_layer_cb},
      {"turn-right", N_("Turn Right"), "<Alt>Right", .run = turn_right_cb, has_layer_cb},
      {"turn-up", N_("Turn Up"), "<Alt>Up", .run = turn_up_cb, has_layer_cb},
      {"turn-down", N_("Turn Down"), "<Alt>Down", .run = turn_down_cb, has_layer_cb},
      {"reset-surfaces", N_("From the Front, Fitted"), "<Alt>Home", .run = reset_cb, has_layer_cb},
      {"spin", N_("Spin or Stop"), "<Shift>space", .run = spin_cb, has_layer_cb},
  };
  oz_feature_host_add_commands(host, _("3D"), commands, G_N_ELEMENTS(commands), self);
}

/* Keys while it has the focus */

static void arrow(OzView3d *self, int right, int down, GdkModifierType modifiers) {
  if (modifiers & GDK_SHIFT_MASK)
    pan(self, KEY_PAN * right, KEY_PAN * down);
  else
    rotate(self, KEY_DEGREES * right, KEY_DEGREES * down);
}

static gboolean key_pressed_cb(OzView3d *self, guint key, guint code, GdkModifierType modifiers) {
  if (self->yields_keys || self->picture == NULL || !gtk_widget_is_focus(GTK_WIDGET(self)) ||
      modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK))
    return FALSE;
  key = gdk_keyval_to_lower(key);
  const int right = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
  const int down = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
  if (right != 0 || down != 0)
    arrow(self, right, down, modifiers);
  else if (key == GDK_KEY_plus || key == GDK_KEY_equal || key == GDK_KEY_KP_Add)
    zoom(self, 1);
  else if (key == GDK_KEY_minus || key == GDK_KEY_KP_Subtract)
    zoom(self, -1);
  else if (key == GDK_KEY_f)
    oz_view_3d_fit(self);
  else if (key == GDK_KEY_Home || key == GDK_KEY_r)
    reset_cb(self);
  else if (key == GDK_KEY_space && oz_state_get_case(self->state)->image->n_frames == 1)
    spin_cb(self);
  else
    return FALSE;
  return TRUE;
}

/* The buttons' actions */

static void look_cb(GSimpleAction *action, GVariant *angles, gpointer self) {
  int turn, tilt;
  g_variant_get(angles, "(ii)", &turn, &tilt);
  look_from(self, turn, tilt);
}

static void fit_cb(GSimpleAction *action, GVariant *unused, gpointer self) {
  oz_view_3d_fit(self);
}

static gpointer add_controller(OzView3d *self, gpointer controller) {
  gtk_widget_add_controller(GTK_WIDGET(self), controller);
  return controller;
}

void oz_view_3d_init_input(OzView3d *self) {
  static const GActionEntry entries[] = {
      {.name = "look", .activate = look_cb, .parameter_type = "(ii)"},
      {.name = "fit", .activate = fit_cb},
  };
  g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(actions), entries, G_N_ELEMENTS(entries), self);
  gtk_widget_insert_action_group(GTK_WIDGET(self), "surfaces", G_ACTION_GROUP(actions));

  gpointer drag = add_controller(self, gtk_gesture_drag_new());
  gtk_gesture_single_set_button(drag, 0);
  g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(drag_begin_cb), self);
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(drag_update_cb), self);
  g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(drag_end_cb), self);
  gpointer click = add_controller(self, gtk_gesture_click_new());
  /* Not for presses on the buttons. */
  gtk_event_controller_set_propagation_phase(click, GTK_PHASE_TARGET);
  g_signal_connect_swapped(click, "pressed", G_CALLBACK(pressed_cb), self);
  g_signal_connect_swapped(click, "released", G_CALLBACK(released_cb), self);
  gpointer motion = add_controller(self, gtk_event_controller_motion_new());
  g_signal_connect_swapped(motion, "enter", G_CALLBACK(motion_cb), self);
  g_signal_connect_swapped(motion, "motion", G_CALLBACK(motion_cb), self);
  g_signal_connect_swapped(motion, "leave", G_CALLBACK(leave_cb), self);
  g_signal_connect_swapped(
      add_controller(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL)),
      "scroll", G_CALLBACK(scroll_cb), self);
  g_signal_connect_swapped(add_controller(self, gtk_event_controller_focus_new()), "enter",
                           G_CALLBACK(focus_cb), self);
  g_signal_connect_swapped(add_controller(self, gtk_event_controller_key_new()), "key-pressed",
                           G_CALLBACK(key_pressed_cb), self);
  g_signal_connect(self, "query-tooltip", G_CALLBACK(tooltip_cb), NULL);
}
