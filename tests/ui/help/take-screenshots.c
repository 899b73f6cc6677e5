/* Takes the guide's screenshots in the real window, into the folder that ORGANZA_SCREENSHOTS names.
 * build-aux/screenshots runs it. Every scan is the demo's phantom, some with tumors added.
 * Every mask comes from a bundled model or from the phantom's own labels. */
#include <math.h>
#include <string.h>

#include "engine/io/oz-io.h"
#include "engine/phantom/oz-phantom.h"
#include "tests/support/oz-test-window.h"

#define SCREEN_WIDTH 1366
#define SCREEN_HEIGHT 768
#define STILL_MICROSECONDS 700000

enum { SPLEEN = 1, LIVER = 6 };

typedef struct {
  int centre[3];
  double radius_mm, prior_radius_mm;
} Tumor;

/* One has grown since the prior, one has shrunk, and one is new. */
static const Tumor tumors[] = {
    {{75, 150, 62}, 19, 13}, {{105, 110, 62}, 10, 14}, {{85, 190, 56}, 9, 0}};

static OzImage *phantom;
static OzMask *truth;

/* The files */

static double distance_mm(size_t index, const int centre[3]) {
  const int *size = phantom->grid.size;
  const int voxel[3] = {(int)(index % size[0]), (int)(index / size[0] % size[1]),
                        (int)(index / size[0] / size[1])};
  double sum = 0;
  for (int axis = 0; axis < 3; axis++)
    sum += pow((voxel[axis] - centre[axis]) * phantom->grid.affine[axis][axis], 2);
  return sqrt(sum);
}

/* From 1 within a tumor to 0 outside all. */
static double tumor_share(size_t index, gboolean is_prior) {
  double share = 0;
  for (size_t n = 0; truth->labels[0][index] == LIVER && n < G_N_ELEMENTS(tumors); n++) {
    const double radius = is_prior ? tumors[n].prior_radius_mm : tumors[n].radius_mm;
    if (radius > 0)
      share = MAX(share, CLAMP(0.5 + (radius - distance_mm(index, tumors[n].centre)) / 3, 0, 1));
  }
  return share;
}

typedef double (*ValueFunc)(size_t index, double value);

static double as_it_is(size_t index, double value) {
  return value;
}

static double with_tumors(size_t index, double value) {
  return value - 55 * tumor_share(index, FALSE);
}

static double with_earlier_tumors(size_t index, double value) {
  return value - 55 * tumor_share(index, TRUE);
}

static double as_pet(size_t index, double value) {
  double uptake = truth->labels[0][index] == LIVER ? 30 : 8 * (value > -300);
  for (size_t n = 0; n < G_N_ELEMENTS(tumors); n++)
    uptake += 800 * exp(-pow(distance_mm(index, tumors[n].centre) / tumors[n].radius_mm, 2));
  return uptake;
}

/* The phantom as a wider or narrower patient. */
static OzGrid scale_grid(double width) {
  OzGrid grid = phantom->grid;
  for (int column = 0; column < 4; column++)
    grid.affine[0][column] *= width;
  return grid;
}

/* In the scratch home folder, so that the window shows short paths. Its folder is made. */
static const char *home_path(const char *name) {
  g_autofree char *path = g_build_filename(g_get_home_dir(), name, NULL);
  g_autofree char *folder = g_path_get_dirname(path);
  g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
  return g_intern_string(path);
}

static void write_scan(const char *name, const OzGrid *grid, ValueFunc change) {
  const gint16 *original = phantom->voxels.data;
  gint16 *values = g_new(gint16, oz_grid_count(grid));
  for (size_t i = 0; i < oz_grid_count(grid); i++)
    values[i] = (gint16)change(i, original[i]);
  g_autoptr(OzImage) image = oz_image_new(grid, 1, OZ_INT16, values);
  oz_image_finish(image);
  g_assert_true(oz_io_save_image(image, home_path(name), NULL, NULL));
}

/* The phantom's truth, moved by so many voxels along its rows. */
static void write_labels(const char *name, const OzGrid *grid, size_t shift) {
  g_autoptr(OzMask) mask = oz_mask_new_like(truth);
  mask->grid = *grid;
  memcpy(oz_mask_ensure_frame(mask, 0, NULL) + shift, truth->labels[0],
         (oz_grid_count(grid) - shift) * sizeof(guint16));
  g_assert_true(oz_io_save_mask(mask, home_path(name), NULL, NULL));
}

/* The window */

static gboolean has_turning_spinner(GtkWidget *widget) {
  if (!gtk_widget_get_mapped(widget))
    return FALSE;
  gboolean found = GTK_IS_SPINNER(widget) && gtk_spinner_get_spinning(GTK_SPINNER(widget));
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL && !found;
       child = gtk_widget_get_next_sibling(child))
    found = has_turning_spinner(child);
  return found;
}

static gboolean is_working(void) {
  return oz_feature_host_is_segmenting(OZ_FEATURE_HOST(window)) ||
         has_turning_spinner(GTK_WIDGET(window)) || oz_user_find(window, "check_label") ||
         oz_user_find(window, "stop_button");
}

static void painted_cb(gint64 *last_change) {
  *last_change = g_get_monotonic_time();
}

/* Until no work shows and nothing has been drawn for a while, or else for some seconds. */
static void settle(void) {
  OZ_WAIT_UNTIL(!is_working());
  gint64 last_change = g_get_monotonic_time();
  const gint64 deadline = last_change + 4 * G_TIME_SPAN_SECOND;
  GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(window));
  g_signal_connect_swapped(clock, "paint", G_CALLBACK(painted_cb), &last_change);
  OZ_WAIT_UNTIL(!is_working() &&
                g_get_monotonic_time() > MIN(last_change + STILL_MICROSECONDS, deadline));
  g_signal_handlers_disconnect_by_data(clock, &last_change);
}

static void press(const char *keys) {
  oz_user_do("key %s", keys);
  settle();
}

static void act(const char *name) {
  OZ_WAIT_UNTIL(g_action_group_get_action_enabled(G_ACTION_GROUP(window), name));
  g_action_group_activate_action(G_ACTION_GROUP(window), name, NULL);
  settle();
}

static void point_at(int i, int j, int k) {
  oz_test_window_point_at(OZ_PLANE_AXIAL, (int[]){i, j, k});
}

static void go_to(int i, int j, int k) {
  oz_state_set_crosshair_voxel(state, (int[]){i, j, k});
  settle();
}

/* `area` is a part of the screen, as WIDTHxHEIGHT+X+Y. */
static void take_area(const char *name, const char *area) {
  settle();
  g_autofree char *path = g_strdup_printf("%s/%s.png", g_getenv("ORGANZA_SCREENSHOTS"), name);
  g_autoptr(GSubprocess) import =
      g_subprocess_new(G_SUBPROCESS_FLAGS_NONE, NULL, "import", "-window", "root", "-crop", area,
                       "+repage", path, NULL);
  g_assert_true(import != NULL && g_subprocess_wait_check(import, NULL, NULL));
}

static void take(const char *name) {
  take_area(name, G_STRINGIFY(SCREEN_WIDTH) "x" G_STRINGIFY(SCREEN_HEIGHT) "+0+0");
}

/* Without a window manager, every window lies in the screen's top left corner. */
static void take_dialog(const char *name, GtkWidget *dialog) {
  oz_user_wait_for_paint(dialog);
  GdkSurface *surface = gtk_native_get_surface(GTK_NATIVE(dialog));
  g_autofree char *area =
      g_strdup_printf("%dx%d+0+0", gdk_surface_get_width(surface), gdk_surface_get_height(surface));
  take_area(name, area);
}

/* With the default settings, whatever the last window left. */
static void start(void) {
  oz_test_window_create();
  g_autoptr(GSettings) settings = g_object_ref(window->settings);
  oz_test_window_destroy();
  g_autoptr(GSettingsSchema) schema = NULL;
  g_object_get(settings, "settings-schema", &schema, NULL);
  g_auto(GStrv) keys = g_settings_schema_list_keys(schema);
  for (char **key = keys; *key != NULL; key++)
    g_settings_reset(settings, *key);

  oz_test_window_create();
  gtk_window_set_default_size(GTK_WINDOW(window), SCREEN_WIDTH, SCREEN_HEIGHT);
  gtk_window_present(GTK_WINDOW(window));
  oz_user_do("mousemove %d %d", SCREEN_WIDTH / 2, SCREEN_HEIGHT - 4);
  oz_user_focus(window);
}

static void wait_for_mask(void) {
  OZ_WAIT_UNTIL(oz_state_get_layer(state, OZ_ROLE_MASK) != NULL);
  settle();
}

static void open_and_segment(const char *name, const char *model) {
  const OzOpenRequest request = {.image = (char *)home_path(name), .model = (char *)model};
  oz_feature_host_open(OZ_FEATURE_HOST(window), &request);
  wait_for_mask();
}

/* The scenes */

static void take_demo(void) {
  start();
  take_area("start", "700x380+333+210");
  act("demo");
  wait_for_mask();
  OZ_WAIT_UNTIL(sees("Mean*"));
  take("demo");

  press("F5");
  press("space shift+space shift+o");
  act("reset-surfaces");
  go_to(160, 160, 50);
  take("presentation");
  press("shift+o Escape ctrl+shift+h");

  press("ctrl+1 t t ctrl+d");
  press("n");
  take("errors");
  oz_test_window_destroy();
}

static void take_review(void) {
  write_scan("scans/abdomen.nii", &phantom->grid, as_it_is);
  start();
  open_and_segment("scans/abdomen.nii", "abdomen-ct");
  OZ_WAIT_UNTIL(sees("≈*"));
  press("ctrl+1 7");
  go_to(160, 160, 55);
  take("expected-dice");
  oz_test_window_destroy();
}

static void draw_outline(const Tumor *tumor, int slices_away, double radius) {
  const int *centre = tumor->centre, k = centre[2] + slices_away;
  go_to(centre[0], centre[1], k);
  for (int step = 0; step <= 12; step++) {
    point_at(centre[0] + (int)lround(radius * cos(step * G_PI / 6)),
             centre[1] + (int)lround(radius * sin(step * G_PI / 6)), k);
    if (step == 0)
      oz_user_do("mousedown 1");
  }
  oz_user_do("mouseup 1");
  settle();
}

static void take_correcting(void) {
  const Tumor *tumor = &tumors[0];
  write_scan("scans/liver.nii", &phantom->grid, with_tumors);
  write_labels("scans/organs.nii", &phantom->grid, 0);
  start();
  const OzOpenRequest request = {.image = (char *)home_path("scans/liver.nii"),
                                 .layers[OZ_ROLE_MASK] = (char *)home_path("scans/organs.nii")};
  oz_feature_host_open(OZ_FEATURE_HOST(window), &request);
  wait_for_mask();
  oz_state_go_to(state, OZ_ROLE_MASK, SPLEEN);
  press("ctrl+1 b");
  const int *at = oz_state_get_crosshair_voxel(state);
  point_at(at[0] - 14, at[1] - 8, at[2]);
  take("brush");

  press("Escape ctrl+4");
  act("add-structure");
  OZ_WAIT_UNTIL(oz_user_find_dialog("Add a Structure") != NULL);
  oz_user_focus(oz_user_find_dialog("Add a Structure"));
  oz_user_do("type 'Liver tumor'");
  press("Return");
  oz_user_focus(window);
  go_to(tumor->centre[0], tumor->centre[1], tumor->centre[2]);
  press("shift+p");
  point_at(tumor->centre[0], tumor->centre[1], tumor->centre[2]);
  oz_user_do("click 1");
  settle();
  take("click");

  press("Escape");
  press("l");
  draw_outline(tumor, -6, 10);
  draw_outline(tumor, 0, 16);
  draw_outline(tumor, 6, 10);
  go_to(tumor->centre[0], tumor->centre[1], tumor->centre[2] + 3);
  press("c");
  take("interpolate");
  press("Escape");
  oz_test_window_destroy();
}

static void take_prior(void) {
  const int *centre = tumors[0].centre;
  OzGrid moved = phantom->grid;
  moved.affine[0][3] += 12;
  moved.affine[2][3] += 80;
  write_scan("scans/today.nii", &phantom->grid, with_tumors);
  write_scan("scans/prior.nii", &moved, with_earlier_tumors);
  write_scan("scans/pet.nii", &phantom->grid, as_pet);
  start();
  open_and_segment("scans/today.nii", "liver-tumor-ct");
  go_to(centre[0], centre[1], centre[2]);
  press("ctrl+1 ctrl+l");
  oz_user_click(oz_user_find_text(window, "Liver tumor · 1"));
  settle();
  act("target-lesion");
  take("lesions");

  OzSecondScanRequest request = {.path = home_path("scans/prior.nii")};
  oz_feature_host_open_prior(OZ_FEATURE_HOST(window), &request);
  OZ_WAIT_UNTIL(sees("Work Here"));
  settle();
  act("swap-scans");
  oz_feature_host_segment_with(OZ_FEATURE_HOST(window), "liver-tumor-ct");
  wait_for_mask();
  act("swap-scans");
  go_to(centre[0], centre[1], centre[2]);
  take("prior");
  oz_test_window_destroy();

  start();
  oz_feature_host_open(OZ_FEATURE_HOST(window),
                       &(OzOpenRequest){.image = (char *)home_path("scans/today.nii")});
  OZ_WAIT_UNTIL(oz_state_get_case(state) != NULL);
  request.path = home_path("scans/pet.nii");
  oz_feature_host_fuse(OZ_FEATURE_HOST(window), &request);
  OZ_WAIT_UNTIL(sees("Fused"));
  press("ctrl+1");
  go_to(centre[0], centre[1], centre[2]);
  take("fusion");
  oz_test_window_destroy();
}

static void take_cohort(void) {
  static const double widths[] = {1, 0.7, 1.2, 0.85, 1.35};
  for (size_t n = 0; n < G_N_ELEMENTS(widths); n++) {
    const OzGrid grid = scale_grid(widths[n]);
    g_autofree char *scan = g_strdup_printf("study/images/case%zu.nii", n + 1);
    g_autofree char *labels = g_strdup_printf("study/labels/case%zu.nii", n + 1);
    write_scan(scan, &grid, as_it_is);
    write_labels(labels, &grid, 0);
  }
  write_labels("study/annotator1/case1.nii", &phantom->grid, 0);
  write_labels("study/annotator2/case1.nii", &phantom->grid, 4);
  start();
  oz_feature_host_open_cohort(OZ_FEATURE_HOST(window), home_path("study"));
  act("segment-all");
  OZ_WAIT_UNTIL(sees("*Scored 5 of 5*"));
  act("next-case");
  wait_for_mask();
  press("ctrl+1 t t t");
  oz_user_press(oz_user_find(window, "differences_button"));
  act("next-difference");
  take("annotators");

  act("next-case");
  act("flag-case");
  act("next-case");
  act("accept-case");
  act("cohort");
  take("cohort");

  act("edit-protocol");
  GListModel *toplevels = gtk_window_get_toplevels();
  for (guint i = 0; i < g_list_model_get_n_items(toplevels); i++) {
    g_autoptr(GtkWidget) toplevel = g_list_model_get_item(toplevels, i);
    if (oz_user_find(toplevel, "protocol_rows") != NULL)
      take_dialog("protocol", toplevel);
  }
  oz_test_window_destroy();
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_assert_true(oz_phantom_generate(&phantom, &truth, NULL, NULL));
  g_test_add_func("/demo", take_demo);
  g_test_add_func("/review", take_review);
  g_test_add_func("/correcting", take_correcting);
  g_test_add_func("/prior", take_prior);
  g_test_add_func("/cohort", take_cohort);
  return oz_test_window_run_tests();
}
