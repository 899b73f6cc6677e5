/* The window as on a present-day desktop: on Wayland, at a scale of 2, drawn by OpenGL.
 *
 * Weston shows its screen on the X server, as its back end without a screen has no pointer. So the
 * pixels that are checked have passed through the compositor, and so have xdotool's clicks. */
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <math.h>
#include <sys/prctl.h>

#include "tests/support/oz-test-window.h"

#define SCALE 2
#define SOCKET "organza"

/* Weston outlives its X server, and GTK would end the test if Weston went first. */
static void end_with_test_cb(gpointer data) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static void start_weston(const char *folder) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
  g_subprocess_launcher_set_child_setup(launcher, end_with_test_cb, NULL, NULL);
  /* The kiosk shell lets a window fill the screen, so that its place is known. */
  g_autoptr(GSubprocess) weston = g_subprocess_launcher_spawn(
      launcher, &error, "weston", "--no-config", "--backend=x11-backend.so", "--use-pixman",
      "--shell=kiosk-shell.so", "--idle-time=0", "--width=1280", "--height=720",
      "--scale=" G_STRINGIFY(SCALE), "--socket=" SOCKET, NULL);
  g_assert_no_error(error);
  g_autoptr(GSocketClient) client = g_socket_client_new();
  g_autofree char *path = g_build_filename(folder, SOCKET, NULL);
  g_autoptr(GSocketAddress) address = g_unix_socket_address_new(path);
  g_autoptr(GSocketConnection) connection = NULL;
  OZ_WAIT_UNTIL(g_subprocess_get_identifier(weston) == NULL ||
                (connection = g_socket_client_connect(client, G_SOCKET_CONNECTABLE(address), NULL,
                                                      NULL)) != NULL);
  g_assert_nonnull(connection);
}

static graphene_point_t find_on_screen(OzSliceView *slice, double x, double y) {
  const graphene_point_t at = oz_user_find_on_surface(GTK_WIDGET(slice), x, y);
  return GRAPHENE_POINT_INIT(SCALE * at.x, SCALE * at.y);
}

/* Whether the middle of the slice is on screen pixel for pixel as in a picture of that size. */
static gboolean is_sharp(Display *display, OzSliceView *slice) {
  const int side = 200;
  const int x = gtk_widget_get_width(GTK_WIDGET(slice)) / 2 - side / SCALE / 2;
  const int y = gtk_widget_get_height(GTK_WIDGET(slice)) / 2 - side / SCALE / 2;
  GtkSnapshot *snapshot = gtk_snapshot_new();
  gtk_snapshot_scale(snapshot, SCALE, SCALE);
  oz_slice_view_export(slice, snapshot, SCALE);
  g_autoptr(GskRenderNode) node = gtk_snapshot_free_to_node(snapshot);
  cairo_surface_t *picture = cairo_image_surface_create(CAIRO_FORMAT_RGB24, side, side);
  cairo_t *cr = cairo_create(picture);
  cairo_translate(cr, -SCALE * x, -SCALE * y);
  gsk_render_node_draw(node, cr);
  cairo_destroy(cr);
  cairo_surface_flush(picture);

  const guint32 *expected = (const guint32 *)cairo_image_surface_get_data(picture);
  const graphene_point_t corner = find_on_screen(slice, x, y);
  XImage *screen = XGetImage(display, DefaultRootWindow(display), (int)corner.x, (int)corner.y,
                             side, side, AllPlanes, ZPixmap);
  int n_wrong = 0, n_fine = 0;
  for (int i = 0; i < side * side; i++) {
    n_wrong += ((XGetPixel(screen, i % side, i / side) ^ expected[i]) & 0xffffff) != 0;
    n_fine += i % SCALE != 0 && expected[i] != expected[i - 1];
  }
  XDestroyImage(screen);
  cairo_surface_destroy(picture);
  /* An enlarged picture could match one without such detail. */
  g_assert_cmpint(n_fine, >, side);
  return n_wrong == 0;
}

static void click_voxel(OzSliceView *slice, const int voxel[3]) {
  double at[2];
  const OzView view = oz_slice_view_get_view(slice);
  oz_view_voxel_to_screen(&view, voxel, at);
  const graphene_point_t pixel = find_on_screen(slice, at[0], at[1]);
  /* Weston takes the pointer's place only as it comes in, here from below. */
  oz_user_do("mousemove 0 1499 mousemove %ld %ld click 1", lroundf(pixel.x), lroundf(pixel.y));
}

/* A voxel is smaller than the pointer's steps. */
static gboolean crosshair_is_near(const int voxel[3]) {
  const int *crosshair = oz_state_get_crosshair_voxel(state);
  return abs(crosshair[0] - voxel[0]) <= 1 && abs(crosshair[1] - voxel[1]) <= 1 &&
         crosshair[2] == voxel[2];
}

static void test_demo(void) {
  oz_test_window_create();
  /* Without a graphics card, each frame of a spinner takes longer than the model does. */
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, NULL);
  oz_feature_host_open(OZ_FEATURE_HOST(window), &(OzOpenRequest){0});
  gtk_window_present(GTK_WINDOW(window));
  OZ_WAIT_UNTIL(sees("Took * s on *") && oz_state_get_comparison(state) != NULL);
  g_assert_cmpstr(G_OBJECT_TYPE_NAME(gdk_display_get_default()), ==, "GdkWaylandDisplay");
  g_assert_cmpint(gtk_widget_get_scale_factor(GTK_WIDGET(window)), ==, SCALE);
  g_autofree char *renderer =
      g_ascii_strup(G_OBJECT_TYPE_NAME(gtk_native_get_renderer(GTK_NATIVE(window))), -1);
  g_assert_true(g_str_has_suffix(renderer, "GLRENDERER"));
  g_assert_true(sees("Liver"));

  OzSliceView *slice = oz_test_window_slice(OZ_PLANE_AXIAL);
  Display *display = XOpenDisplay(NULL);
  oz_user_wait_for_paint(slice);
  OZ_WAIT_UNTIL(is_sharp(display, slice));
  XCloseDisplay(display);

  const int *crosshair = oz_state_get_crosshair_voxel(state);
  const int voxel[3] = {crosshair[0] + 31, crosshair[1] - 18, crosshair[2]};
  click_voxel(slice, voxel);
  OZ_WAIT_UNTIL(crosshair_is_near(voxel));
  oz_test_window_destroy();
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_setenv("XDG_RUNTIME_DIR", g_get_home_dir(), TRUE);
  g_setenv("WAYLAND_DISPLAY", SOCKET, TRUE);
  start_weston(g_get_home_dir());
  g_test_add_func("/wayland/demo", test_demo);
  return oz_test_window_run_tests();
}
