/* A small window that stands in for a file manager. A drag from it offers the URIs in the file that
 * its argument names, as they are then. It prints its X id, and a line at each end of a drag. */
#include "tests/support/oz-x11.h"

static GdkContentProvider *prepare_cb(const char *list) {
  char *uris = NULL;
  gsize size = 0;
  g_assert_true(g_file_get_contents(list, &uris, &size, NULL));
  g_autoptr(GBytes) bytes = g_bytes_new_take(uris, size);
  return gdk_content_provider_new_for_bytes("text/uri-list", bytes);
}

static void tell_cb(const char *line) {
  g_print("%s\n", line);
}

static void painted_cb(GdkFrameClock *clock, GtkWidget *window) {
  g_signal_handlers_disconnect_by_func(clock, painted_cb, window);
  g_print("%lu\n", oz_x11_get_window(window));
}

int main(int argc, char **argv) {
  gtk_init();
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, NULL);
  GtkWidget *window = g_object_new(GTK_TYPE_WINDOW, "decorated", FALSE, "default-width", 60,
                                   "default-height", 40, NULL);
  GtkDragSource *source = gtk_drag_source_new();
  gtk_drag_source_set_actions(source, GDK_ACTION_COPY | GDK_ACTION_MOVE | GDK_ACTION_LINK);
  g_signal_connect_swapped(source, "prepare", G_CALLBACK(prepare_cb), argv[1]);
  g_signal_connect_swapped(source, "drag-begin", G_CALLBACK(tell_cb), "began");
  g_signal_connect_swapped(source, "drag-end", G_CALLBACK(tell_cb), "ended");
  gtk_widget_add_controller(window, GTK_EVENT_CONTROLLER(source));
  gtk_window_present(GTK_WINDOW(window));
  g_signal_connect(gtk_widget_get_frame_clock(window), "after-paint", G_CALLBACK(painted_cb),
                   window);
  for (;;)
    g_main_context_iteration(NULL, TRUE);
}
