/* Pointer and keys. The widget is only on screen, and so only gets these, once it has an image. */
#include "oz-slice-view-private.h"

#include <math.h>

#define ZOOM_STEP 1.2             /* for a notch of the wheel or a key */
#define DRAG_PIXELS_TO_DOUBLE 150 /* the zoom */
#define TOUCHPAD_PIXELS_PER_NOTCH 12
#define SLICES_PER_PAGE 10

static void motion_cb(OzSliceView *self, double x, double y) {
  self->has_pointer = TRUE;
  self->pointer[0] = x;
  self->pointer[1] = y;
  oz_slice_view_pointer_moved(self);
}

static void leave_cb(OzSliceView *self) {
  self->has_pointer = FALSE;
  oz_slice_view_pointer_moved(self);
}

static gboolean is_held(gpointer controller, GdkModifierType modifier) {
  return (gtk_event_controller_get_current_event_state(controller) & modifier) != 0;
}

static gboolean scroll_cb(OzSliceView *self, double dx, double dy,
                          GtkEventControllerScroll *controller) {
  gboolean in_pixels = gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_SURFACE;
  double notches_up = -dy / (in_pixels ? TOUCHPAD_PIXELS_PER_NOTCH : 1);
  gtk_widget_grab_focus(GTK_WIDGET(self));
  if (is_held(controller, GDK_CONTROL_MASK)) {
    oz_view_zoom_at(&self->view, pow(ZOOM_STEP, notches_up), self->pointer[0], self->pointer[1]);
    oz_slice_view_changed(self);
    return GDK_EVENT_STOP;
  }
  self->scrolled += notches_up;
  int slices = (int)lrint(self->scrolled);
  self->scrolled -= slices;
  if (slices != 0)
    oz_slice_view_set_slice(self, self->view.slice + slices);
  return GDK_EVENT_STOP;
}

static void drag_begin_cb(OzSliceView *self) {
  gtk_widget_grab_focus(GTK_WIDGET(self));
  self->dragged[0] = self->dragged[1] = 0;
  self->contrast_before_drag = self->contrast;
}

static void drag_update_cb(OzSliceView *self, double x, double y, GtkGestureDrag *drag) {
  guint button = gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(drag));
  double dx = x - self->dragged[0], dy = y - self->dragged[1], start_x, start_y;
  self->dragged[0] = x;
  self->dragged[1] = y;
  gtk_gesture_drag_get_start_point(drag, &start_x, &start_y);

  if (button == GDK_BUTTON_SECONDARY)
    oz_view_zoom_at(&self->view, exp2(-dy / DRAG_PIXELS_TO_DOUBLE), start_x, start_y);
  else if (button == GDK_BUTTON_MIDDLE || is_held(drag, GDK_SHIFT_MASK))
    oz_view_pan(&self->view, dx, dy);
  else if (button == GDK_BUTTON_PRIMARY)
    self->contrast = oz_contrast_drag(self->contrast_before_drag, x, y);
  oz_slice_view_changed(self);
}

static void zoom_in_the_middle(OzSliceView *self, double factor) {
  oz_view_zoom_at(&self->view, factor, self->view.size[0] / 2.0, self->view.size[1] / 2.0);
  oz_slice_view_changed(self);
}

static gboolean key_pressed_cb(OzSliceView *self, guint key, guint code, GdkModifierType state) {
  if (state & (GDK_CONTROL_MASK | GDK_ALT_MASK))
    return GDK_EVENT_PROPAGATE;
  switch (gdk_keyval_to_lower(key)) {
  case GDK_KEY_Up:
  case GDK_KEY_Down:
    oz_slice_view_set_slice(self, self->view.slice + (key == GDK_KEY_Up ? 1 : -1));
    break;
  case GDK_KEY_Page_Up:
  case GDK_KEY_Page_Down:
    oz_slice_view_set_slice(self,
                            self->view.slice + (key == GDK_KEY_Page_Up ? 1 : -1) * SLICES_PER_PAGE);
    break;
  case GDK_KEY_Home:
  case GDK_KEY_End:
    oz_slice_view_set_slice(self, key == GDK_KEY_Home ? G_MAXINT : 0);
    break;
  case GDK_KEY_Left:
  case GDK_KEY_Right:
    oz_slice_view_set_frame(self, self->frame + (key == GDK_KEY_Right ? 1 : -1));
    break;
  case GDK_KEY_plus:
  case GDK_KEY_equal:
  case GDK_KEY_KP_Add:
    zoom_in_the_middle(self, ZOOM_STEP);
    break;
  case GDK_KEY_minus:
  case GDK_KEY_KP_Subtract:
    zoom_in_the_middle(self, 1 / ZOOM_STEP);
    break;
  case GDK_KEY_r:
    oz_slice_view_reset(self);
    break;
  default:
    return GDK_EVENT_PROPAGATE;
  }
  return GDK_EVENT_STOP;
}

void oz_slice_view_init_input(OzSliceView *self) {
  GtkEventController *motion = gtk_event_controller_motion_new();
  g_signal_connect_swapped(motion, "enter", G_CALLBACK(motion_cb), self);
  g_signal_connect_swapped(motion, "motion", G_CALLBACK(motion_cb), self);
  g_signal_connect_swapped(motion, "leave", G_CALLBACK(leave_cb), self);
  gtk_widget_add_controller(GTK_WIDGET(self), motion);

  GtkEventController *scroll =
      gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL);
  g_signal_connect_swapped(scroll, "scroll", G_CALLBACK(scroll_cb), self);
  gtk_widget_add_controller(GTK_WIDGET(self), scroll);

  GtkGesture *drag = gtk_gesture_drag_new();
  gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(drag), 0);
  g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(drag_begin_cb), self);
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(drag_update_cb), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));

  GtkEventController *keys = gtk_event_controller_key_new();
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(key_pressed_cb), self);
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
}
