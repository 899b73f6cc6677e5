#include "tests/support/oz-user.h"

#include <math.h>

#include "tests/support/oz-x11.h"

#define DEADLINE_US (180 * G_TIME_SPAN_SECOND)
#define MOMENT_US 2000

gboolean oz_user_keep_waiting(gboolean met, gint64 since, const char *condition,
                              const char *place) {
  if (met)
    return FALSE;
  if (g_get_monotonic_time() - since > DEADLINE_US)
    g_error("%s: gave up waiting until %s", place, condition);
  if (!g_main_context_iteration(NULL, FALSE))
    g_usleep(MOMENT_US);
  return TRUE;
}

static void painted_cb(gboolean *painted) {
  *painted = TRUE;
}

void oz_user_wait_for_paint(gpointer widget) {
  gboolean painted = FALSE;
  OZ_WAIT_UNTIL(gtk_widget_get_mapped(widget));
  GdkFrameClock *clock = gtk_widget_get_frame_clock(widget);
  gulong handler = g_signal_connect_swapped(clock, "after-paint", G_CALLBACK(painted_cb), &painted);
  gdk_frame_clock_request_phase(clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
  OZ_WAIT_UNTIL(painted);
  g_signal_handler_disconnect(clock, handler);
}

static GtkWidget *search(GtkWidget *widget, gboolean (*matches)(GtkWidget *, const char *),
                         const char *wanted) {
  if (widget == NULL || !gtk_widget_get_mapped(widget))
    return NULL;
  GtkWidget *found = matches(widget, wanted) ? widget : NULL;
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling(child))
    found = search(child, matches, wanted);
  return found;
}

static gboolean has_id(GtkWidget *widget, const char *id) {
  return g_strcmp0(gtk_buildable_get_buildable_id(GTK_BUILDABLE(widget)), id) == 0;
}

static gboolean has_text(GtkWidget *widget, const char *pattern) {
  return GTK_IS_LABEL(widget) &&
         g_pattern_match_simple(pattern, gtk_label_get_text(GTK_LABEL(widget)));
}

GtkWidget *oz_user_find(gpointer root, const char *id) {
  return search(root, has_id, id);
}

static gboolean has_type(GtkWidget *widget, const char *name) {
  return g_str_equal(G_OBJECT_TYPE_NAME(widget), name);
}

GtkWidget *oz_user_find_type(gpointer root, const char *type_name) {
  return search(root, has_type, type_name);
}

GtkWidget *oz_user_find_text(gpointer root, const char *pattern) {
  return search(root, has_text, pattern);
}

const char *oz_user_read(gpointer root, const char *id) {
  GtkWidget *label = oz_user_find(root, id);
  return label != NULL ? gtk_label_get_text(GTK_LABEL(label)) : "";
}

gboolean oz_user_sees(gpointer root, const char *pattern) {
  return oz_user_find_text(root, pattern) != NULL;
}

guint32 *oz_user_pixels(GtkWidget *widget, int x, int y, int width, int height) {
  GtkSnapshot *snapshot = gtk_snapshot_new();
  GTK_WIDGET_GET_CLASS(widget)->snapshot(widget, snapshot);
  g_autoptr(GskRenderNode) node = gtk_snapshot_free_to_node(snapshot);
  g_autoptr(GdkTexture) texture =
      gsk_renderer_render_texture(gtk_native_get_renderer(gtk_widget_get_native(widget)), node,
                                  &GRAPHENE_RECT_INIT(x, y, width, height));
  guint32 *pixels = g_new0(guint32, (size_t)width * height);
  gdk_texture_download(texture, (guchar *)pixels, width * sizeof *pixels);
  return pixels;
}

guint32 oz_user_pixel(GtkWidget *widget, int x, int y) {
  oz_user_wait_for_paint(widget);
  g_autofree guint32 *pixel = oz_user_pixels(widget, x, y, 1, 1);
  return *pixel & 0xffffff;
}

gboolean oz_user_is_dialog(gpointer window) {
  return oz_user_find_type(window, "AdwMessageDialog") != NULL ||
         oz_user_find_type(window, "AdwAlertDialog") != NULL;
}

GtkWidget *oz_user_find_dialog(const char *heading) {
  GListModel *windows = gtk_window_get_toplevels();
  for (guint i = 0; i < g_list_model_get_n_items(windows); i++) {
    g_autoptr(GtkWidget) window = g_list_model_get_item(windows, i);
    if (oz_user_is_dialog(window) && oz_user_sees(window, heading))
      return window;
  }
  return NULL;
}

GtkWidget *oz_user_find_button(gpointer root, const char *pattern) {
  GtkWidget *label = oz_user_find_text(root, pattern);
  return label != NULL ? gtk_widget_get_ancestor(label, GTK_TYPE_BUTTON) : NULL;
}

void oz_user_answer(const char *heading, const char *button) {
  OZ_WAIT_UNTIL(oz_user_sees(oz_user_find_dialog(heading), button));
  GtkWidget *dialog = oz_user_find_dialog(heading);
  oz_user_wait_for_paint(dialog);
  oz_user_press(oz_user_find_button(dialog, button));
}

void oz_user_press(GtkWidget *button) {
  g_assert_nonnull(button);
  g_assert_true(gtk_widget_is_sensitive(button));
  /* The press can close the window. */
  GtkRoot *window = g_object_ref(gtk_widget_get_root(button));
  g_signal_emit_by_name(button, "clicked");
  g_object_unref(window);
}

void oz_user_do(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *steps = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *command = g_strconcat("xdotool ", steps, NULL);
  g_autoptr(GError) error = NULL;
  int status = 0;
  g_spawn_command_line_sync(command, NULL, NULL, &status, &error);
  g_assert_no_error(error);
  g_assert_cmpint(status, ==, 0);
}

void oz_user_focus(gpointer window) {
  oz_user_wait_for_paint(window);
  oz_user_do("windowfocus %lu", oz_x11_get_window(window));
  OZ_WAIT_UNTIL(gtk_window_is_active(window));
}

graphene_point_t oz_user_find_on_surface(GtkWidget *widget, double x, double y) {
  GtkNative *native = gtk_widget_get_native(widget);
  double left, top;
  gtk_native_get_surface_transform(native, &left, &top);
  graphene_point_t at;
  g_assert_true(
      gtk_widget_compute_point(widget, GTK_WIDGET(native), &GRAPHENE_POINT_INIT(x, y), &at));
  return GRAPHENE_POINT_INIT(left + at.x, top + at.y);
}

void oz_user_point_at(GtkWidget *widget, double x, double y) {
  oz_user_wait_for_paint(widget);
  const graphene_point_t at = oz_user_find_on_surface(widget, x, y);
  oz_user_do("mousemove --window %lu %ld %ld", oz_x11_get_window(widget), lroundf(at.x),
             lroundf(at.y));
}

void oz_user_click(GtkWidget *widget) {
  g_assert_nonnull(widget);
  oz_user_wait_for_paint(widget);
  oz_user_point_at(widget, gtk_widget_get_width(widget) / 2.0, gtk_widget_get_height(widget) / 2.0);
  oz_user_do("click 1");
}

void oz_user_drag(int button, int dx, int dy) {
  oz_user_do("mousedown %d mousemove_relative -- %d %d mouseup %d", button, dx, dy, button);
}
