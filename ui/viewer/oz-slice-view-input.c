/* The pointer in a slice. The first button is the active tool's; the rest is the same under all. */
#include "ui/viewer/oz-slice-view-private.h"

#include <math.h>

#include "ui/core/oz-widget.h"

#define ZOOM_STEP 1.2             /* for a notch of the wheel */
#define DRAG_PIXELS_TO_DOUBLE 150 /* the zoom */
#define CLICK_PIXELS 4            /* that the second button may move and still open the menu */
#define TOUCHPAD_PIXELS_PER_NOTCH 12

static gboolean has_case(OzSliceView *self) {
  return oz_state_get_case(self->state) != NULL;
}

static OzToolbox *toolbox(OzSliceView *self) {
  return oz_state_get_toolbox(self->state);
}

static GdkModifierType held(gpointer controller) {
  return gtk_event_controller_get_current_event_state(controller);
}

static OzPointer pointer_at(const OzView *view, double x, double y, GdkModifierType modifiers) {
  OzPointer pointer = {.view = view,
                       .x = x,
                       .y = y,
                       .point = oz_view_screen_to_point(view, x, y),
                       .modifiers = modifiers};
  oz_view_screen_to_grid(view, x, y, pointer.voxel);
  return pointer;
}

/* Hovering */

void oz_slice_view_report_pointer(OzSliceView *self) {
  if (!self->has_pointer || !has_case(self))
    return;
  OzView view = oz_slice_view_get_view(self);
  int voxel[3];
  gboolean inside = oz_view_screen_to_voxel(&view, self->pointer[0], self->pointer[1], voxel);
  oz_state_set_pointer(self->state, inside ? voxel : NULL);
  OzPointer pointer = pointer_at(&view, self->pointer[0], self->pointer[1], self->modifiers);
  oz_toolbox_hover(toolbox(self), &pointer);
}

static void motion_cb(OzSliceView *self, double x, double y, GtkEventController *controller) {
  /* GTK repeats the last motion after each frame, which must not take the keys from the focus. */
  if (x != self->pointer[0] || y != self->pointer[1]) {
    oz_state_set_plane(self->state, self->plane);
    oz_widget_take_keys(GTK_WIDGET(self));
  } else if (self->has_pointer) {
    return;
  }
  self->has_pointer = TRUE;
  self->pointer[0] = x;
  self->pointer[1] = y;
  self->modifiers = held(controller);
  oz_slice_view_report_pointer(self);
}

static void leave_cb(OzSliceView *self) {
  self->has_pointer = FALSE;
  if (!has_case(self))
    return;
  oz_state_set_pointer(self->state, NULL);
  oz_toolbox_hover(toolbox(self), NULL);
}

static void focus_cb(OzSliceView *self) {
  oz_state_set_plane(self->state, self->plane);
}

/* Scrolling and pinching */

static void zoom_at(OzSliceView *self, double factor, double x, double y) {
  OzView view = oz_slice_view_get_view(self);
  oz_view_zoom_at(&view, factor, x, y);
  oz_state_set_view(self->state, &view);
}

static gboolean scroll_cb(OzSliceView *self, double dx, double dy,
                          GtkEventControllerScroll *controller) {
  gboolean in_pixels = gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_SURFACE;
  double notches_up = -dy / (in_pixels ? TOUCHPAD_PIXELS_PER_NOTCH : 1);
  gtk_widget_grab_focus(GTK_WIDGET(self));
  /* A stroke stays in the slice where it began. */
  if (!has_case(self) || oz_toolbox_is_pressed(toolbox(self)))
    return GDK_EVENT_STOP;
  if (held(controller) & GDK_CONTROL_MASK) {
    zoom_at(self, pow(ZOOM_STEP, notches_up), self->pointer[0], self->pointer[1]);
    return GDK_EVENT_STOP;
  }
  self->scrolled += notches_up;
  int slices = (int)lrint(self->scrolled);
  self->scrolled -= slices;
  oz_state_set_slice(self->state, self->plane,
                     oz_state_get_view(self->state, self->plane)->slice + slices);
  return GDK_EVENT_STOP;
}

static void pinch_begin_cb(OzSliceView *self) {
  self->pinched = 1;
}

static void pinch_cb(OzSliceView *self, double scale, GtkGesture *pinch) {
  double x, y;
  if (has_case(self) && gtk_gesture_get_bounding_box_center(pinch, &x, &y))
    zoom_at(self, scale / self->pinched, x, y);
  self->pinched = scale;
}

/* Buttons */

static void pressed_cb(OzSliceView *self, int n_press, double x, double y, GtkGesture *click) {
  if (!has_case(self) || (held(click) & GDK_CONTROL_MASK))
    return;
  oz_state_set_plane(self->state, self->plane);
  OzView view = oz_slice_view_get_view(self);
  OzPointer pointer = pointer_at(&view, x, y, held(click));
  pointer.n_press = n_press;
  oz_toolbox_press(toolbox(self), &pointer);
}

static void drag_begin_cb(OzSliceView *self, double x, double y, GtkGesture *drag) {
  gtk_widget_grab_focus(GTK_WIDGET(self));
  self->dragged[0] = self->dragged[1] = 0;
  self->has_dragged = FALSE;
  self->contrast_before_drag = oz_state_get_contrast(self->state);
  self->drags_contrast = (held(drag) & GDK_CONTROL_MASK) != 0;
}

static void drag_tool_to(OzSliceView *self, double x, double y, GdkModifierType modifiers) {
  OzView view = oz_slice_view_get_view(self);
  OzPointer pointer = pointer_at(&view, x, y, modifiers);
  oz_toolbox_drag(toolbox(self), &pointer);
}

/* GTK merges the motions within a frame, which would cut the corners off a fast stroke. */
static void drag_tool(OzSliceView *self, double x, double y, GtkEventController *drag) {
  GdkEvent *event = gtk_event_controller_get_current_event(drag);
  guint count = 0;
  double last_x = 0, last_y = 0;
  g_autofree GdkTimeCoord *history = NULL;
  if (event != NULL && gdk_event_get_event_type(event) == GDK_MOTION_NOTIFY &&
      gdk_event_get_position(event, &last_x, &last_y))
    history = gdk_event_get_history(event, &count);
  for (guint i = 0; history != NULL && i < count; i++)
    if ((history[i].flags & GDK_AXIS_FLAG_X) && (history[i].flags & GDK_AXIS_FLAG_Y))
      drag_tool_to(self, x + history[i].axes[GDK_AXIS_X] - last_x,
                   y + history[i].axes[GDK_AXIS_Y] - last_y, held(drag));
  drag_tool_to(self, x, y, held(drag));
}

static void drag_update_cb(OzSliceView *self, double x, double y, GtkGestureDrag *drag) {
  guint button = gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(drag));
  double dx = x - self->dragged[0], dy = y - self->dragged[1], start_x, start_y;
  self->has_dragged |= button != GDK_BUTTON_SECONDARY || hypot(x, y) > CLICK_PIXELS;
  if (!has_case(self) || !self->has_dragged || (dx == 0 && dy == 0))
    return;
  self->dragged[0] = x;
  self->dragged[1] = y;
  gtk_gesture_drag_get_start_point(drag, &start_x, &start_y);

  if (button == GDK_BUTTON_SECONDARY) {
    zoom_at(self, exp2(-dy / DRAG_PIXELS_TO_DOUBLE), start_x, start_y);
  } else if (button == GDK_BUTTON_MIDDLE) {
    OzView view = oz_slice_view_get_view(self);
    oz_view_pan(&view, dx, dy);
    oz_state_set_view(self->state, &view);
  } else if (self->drags_contrast) {
    oz_state_set_contrast(self->state, oz_contrast_drag(self->contrast_before_drag, x, y));
  } else {
    drag_tool(self, start_x + x, start_y + y, GTK_EVENT_CONTROLLER(drag));
  }
}

static void open_menu(OzSliceView *self, double x, double y) {
  GtkWidget *widget = GTK_WIDGET(self);
  graphene_point_t at;
  if (gtk_widget_compute_point(widget, GTK_WIDGET(gtk_widget_get_root(widget)),
                               &GRAPHENE_POINT_INIT(x, y), &at))
    gtk_widget_activate_action(widget, "win.pane-menu-at", "(dd)", (double)at.x, (double)at.y);
}

static void drag_end_cb(OzSliceView *self, double dx, double dy, GtkGestureDrag *drag) {
  GdkEvent *event = gtk_event_controller_get_current_event(GTK_EVENT_CONTROLLER(drag));
  oz_toolbox_release(toolbox(self));
  oz_slice_view_report_pointer(self);
  if (has_case(self) && !self->has_dragged && event != NULL &&
      gdk_event_get_event_type(event) == GDK_BUTTON_RELEASE &&
      gdk_button_event_get_button(event) == GDK_BUTTON_SECONDARY &&
      gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(drag)) == GDK_BUTTON_SECONDARY)
    open_menu(self, self->pointer[0], self->pointer[1]);
}

static void connect_to(OzSliceView *self, gpointer controller, const char *signal,
                       GCallback callback) {
  g_signal_connect_swapped(controller, signal, callback, self);
  if (gtk_event_controller_get_widget(controller) == NULL)
    gtk_widget_add_controller(GTK_WIDGET(self), controller);
}

void oz_slice_view_init_input(OzSliceView *self) {
  GtkEventController *motion = gtk_event_controller_motion_new();
  connect_to(self, motion, "enter", G_CALLBACK(motion_cb));
  connect_to(self, motion, "motion", G_CALLBACK(motion_cb));
  connect_to(self, motion, "leave", G_CALLBACK(leave_cb));
  connect_to(self, gtk_event_controller_focus_new(), "enter", G_CALLBACK(focus_cb));
  connect_to(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL), "scroll",
             G_CALLBACK(scroll_cb));

  GtkGesture *pinch = gtk_gesture_zoom_new();
  connect_to(self, pinch, "begin", G_CALLBACK(pinch_begin_cb));
  connect_to(self, pinch, "scale-changed", G_CALLBACK(pinch_cb));

  connect_to(self, gtk_gesture_click_new(), "pressed", G_CALLBACK(pressed_cb));
  GtkGesture *drag = gtk_gesture_drag_new();
  gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(drag), 0);
  connect_to(self, drag, "drag-begin", G_CALLBACK(drag_begin_cb));
  connect_to(self, drag, "drag-update", G_CALLBACK(drag_update_cb));
  connect_to(self, drag, "drag-end", G_CALLBACK(drag_end_cb));
}
