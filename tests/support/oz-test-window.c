#include "tests/support/oz-test-window.h"

#include "engine/os/oz-program.h"
#include "ui/core/oz-state-scans.h"
#include "ui/window/oz-application.h"

/* GLib abandons its first table of quarks on purpose when a program outgrows it. So what the
 * libraries allocate as they load counts as no leak. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

static void before_libraries_load(void) {
  __lsan_disable();
}

__attribute__((section(".preinit_array"),
               used)) static void (*const preinit)(void) = before_libraries_load;

__attribute__((constructor)) static void after_libraries_load(void) {
  __lsan_enable();
}
#endif

OzWindow *window;
OzState *state;

static GtkApplication *application;

static OzGrid cyst_grid(void) {
  return oz_test_grid(60, 40, 30, 2, 2, 4);
}

static guint16 label_at(size_t index, int shift) {
  int i = (int)(index % 60), j = (int)(index / 60 % 40), k = (int)(index / 2400);
  if (i + shift >= 40 && i + shift < 56 && j >= 24 && j < 36 && k >= 20 && k < 26)
    return CYST;
  return i >= 4 && i < 14 && j >= 4 && j < 14 && k >= 3 && k < 8 ? NODE : 0;
}

OzImage *oz_test_cyst_image(int n_frames) {
  OzGrid grid = cyst_grid();
  size_t count = oz_grid_count(&grid);
  gint16 *values = g_new(gint16, count * n_frames);
  for (size_t i = 0; i < count * n_frames; i++)
    values[i] = (gint16)((label_at(i % count, 0) == CYST ? 200 : 0) + i / count);
  OzImage *image = oz_image_new(&grid, n_frames, OZ_INT16, values);
  oz_image_finish(image);
  return image;
}

OzMask *oz_test_cyst_mask(int n_frames, int shift) {
  OzGrid grid = cyst_grid();
  OzMask *mask = oz_mask_new(&grid, n_frames);
  for (int frame = 0; frame < n_frames; frame++) {
    guint16 *labels = oz_mask_ensure_frame(mask, frame, NULL);
    for (size_t i = 0; i < oz_grid_count(&grid); i++)
      labels[i] = label_at(i, shift);
  }
  for (int label = CYST; label <= NODE; label++) {
    OzStructure *structure = oz_structure_new(label);
    structure->name = g_strdup(label == CYST ? "Cyst" : "Node");
    oz_mask_set_structure(mask, structure);
  }
  return mask;
}

void oz_test_window_set_scan(OzImage *image, const char *name) {
  g_autofree char *path = oz_test_scratch_file(name);
  oz_feature_host_set_case(OZ_FEATURE_HOST(window), oz_case_new(image, path),
                           (OzContrast){400, 40});
  oz_image_unref(image);
}

void oz_test_window_set_mask(OzMask *mask, OzRole role, const char *name) {
  g_autofree char *path = oz_test_scratch_file(name);
  g_autoptr(OzMaskLayer) layer =
      oz_mask_layer_new(oz_state_get_case(state)->image, mask, role, NULL);
  oz_mask_unref(mask);
  oz_mask_layer_mark_saved(layer, path);
  oz_feature_host_set_layer(OZ_FEATURE_HOST(window), role, layer);
}

void oz_test_window_create(void) {
  oz_test_application_start();
  window = oz_window_new(application);
  state = oz_feature_host_get_state(OZ_FEATURE_HOST(window));
  g_object_add_weak_pointer(G_OBJECT(window), (gpointer *)&window);
}

void oz_test_window_start(void) {
  oz_test_window_create();
  gtk_window_present(GTK_WINDOW(window));
  oz_user_focus(window);
}

void oz_test_window_start_with_mask(void) {
  oz_test_window_start();
  /* Whatever the last test's window left in the settings. */
  g_object_set(oz_state_get_display(state), "layout", OZ_PANE_LAYOUT_FOUR, "style", OZ_STYLE_FILL,
               "truth-style", OZ_TRUTH_OUTLINE, "opacity", 0.4, "show-crosshair", FALSE, NULL);
  oz_test_window_set_scan(oz_test_cyst_image(1), "scan.nii");
  oz_test_window_set_mask(oz_test_cyst_mask(1, 0), OZ_ROLE_MASK, "first.nii");
  oz_user_wait_for_paint(window);
}

void oz_test_window_close(void) {
  /* The next test's window would remember it. */
  oz_state_set_hide_identity(state, FALSE);
  /* Only the tests of reviews are about what becomes of findings. */
  for (OzScanRole role = 0; role < OZ_N_SCAN_ROLES; role++) {
    OzCase *open_case = oz_state_get_case(oz_state_get_scan(state, role));
    if (open_case != NULL)
      oz_case_mark_findings_saved(open_case, open_case->findings);
  }
  gtk_window_close(GTK_WINDOW(window));
  OZ_WAIT_UNTIL(window == NULL);
}

void oz_test_window_destroy(void) {
  gtk_window_destroy(GTK_WINDOW(window));
  OZ_WAIT_UNTIL(window == NULL);
}

GtkWidget *oz_test_window_pane(OzPlane plane) {
  return GTK_WIDGET(oz_viewer_get_pane(window->viewer, plane));
}

OzSliceView *oz_test_window_slice(OzPlane plane) {
  return oz_pane_get_slice_view(OZ_PANE(oz_test_window_pane(plane)), OZ_ROLE_MASK);
}

static void find_on_screen(OzSliceView *slice, const int voxel[3], double at[2]) {
  oz_user_wait_for_paint(slice);
  OzView view = oz_slice_view_get_view(slice);
  oz_view_voxel_to_screen(&view, voxel, at);
}

void oz_test_window_point_at(OzPlane plane, const int voxel[3]) {
  double at[2];
  find_on_screen(oz_test_window_slice(plane), voxel, at);
  oz_user_point_at(GTK_WIDGET(oz_test_window_slice(plane)), at[0], at[1]);
}

guint32 oz_test_window_pixel(OzSliceView *slice, const int voxel[3]) {
  double at[2];
  find_on_screen(slice, voxel, at);
  return oz_user_pixel(GTK_WIDGET(slice), (int)at[0], (int)at[1]);
}

/* Each test makes its own window. */
static void activate_cb(GApplication *activated) {}

void oz_test_application_start(void) {
  if (application != NULL)
    return;
  oz_program_init();
  application = oz_application_new();
  g_signal_connect(application, "activate", G_CALLBACK(activate_cb), NULL);
  g_assert_true(g_application_register(G_APPLICATION(application), NULL, NULL));
  /* Users have them on, and widgets then outlive what they show. */
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", TRUE, NULL);
}

void oz_test_application_stop(void) {
  if (application == NULL)
    return;
  g_assert_cmpint(g_application_run(G_APPLICATION(application), 0, NULL), ==, 0);
  g_clear_object(&application);
}

int oz_test_window_run_tests(void) {
  oz_test_application_start();
  int status = g_test_run();
  oz_test_application_stop();
  return status;
}
