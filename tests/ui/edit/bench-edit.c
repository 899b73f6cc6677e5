/* Correcting in the real window, on 512 x 512 x 600 voxels with 13 structures, a truth and the
 * journal. A time runs from the event until GTK has painted the frame that follows, without the
 * wait for the screen's next refresh. */
#include <math.h>
#include <stdlib.h>

#include "engine/base/oz-statistics.h"
#include "engine/os/oz-program.h"
#include "tests/support/oz-large-scan.h"
#include "tests/support/oz-test-window.h"
#include "ui/edit/oz-edit.h"

#define LIVER 6
#define N_STRUCTURES 13
#define STROKES 6
#define MOVES 12
#define STROKE_MM 120.0

/* Time that the main thread spends outside poll() */

static gint64 awake_since, busy;

static int timed_poll(GPollFD *fds, guint count, int timeout) {
  busy += g_get_monotonic_time() - awake_since;
  const int ready = g_poll(fds, count, timeout);
  awake_since = g_get_monotonic_time();
  return ready;
}

static double ms_since(gint64 start) {
  return (double)(g_get_monotonic_time() - start) / 1e3;
}

static void start_clock(void) {
  busy = 0;
  awake_since = g_get_monotonic_time();
}

static void set_cb(gpointer flag) {
  *(gboolean *)flag = TRUE;
}

static void run_until(const gboolean *flag) {
  while (!*flag)
    g_main_context_iteration(NULL, TRUE);
}

/* `handling` gets the time until labels, volumes and Dice are up to date. */
static void stop_clock(GArray *handling, GArray *whole) {
  double ms = ms_since(awake_since);
  if (handling != NULL)
    g_array_append_val(handling, ms);
  gboolean painted = FALSE;
  GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(window));
  const gulong handler =
      g_signal_connect_swapped(clock, "after-paint", G_CALLBACK(set_cb), &painted);
  gdk_frame_clock_request_phase(clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
  run_until(&painted);
  g_signal_handler_disconnect(clock, handler);
  ms = (double)busy / 1e3 + ms_since(awake_since);
  g_array_append_val(whole, ms);
}

/* And empties them. */
static void print_times(GArray *times, guint percentile) {
  g_array_sort(times, oz_order_doubles);
  g_print("  %5.1f %5.1f", g_array_index(times, double, times->len / 2),
          g_array_index(times, double, (times->len - 1) * percentile / 100));
  g_array_set_size(times, 0);
}

static void rest(guint ms) {
  gboolean elapsed = FALSE;
  g_timeout_add_once(ms, set_cb, &elapsed);
  run_until(&elapsed);
}

/* Strokes */

static OzMaskLayer *mask(void) {
  return oz_feature_host_get_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK);
}

/* Along a wave through the crosshair, in another direction for each stroke. */
static OzPointer pointer_on(const OzView *view, int stroke, int move) {
  double centre[2];
  oz_view_voxel_to_screen(view, oz_state_get_crosshair_voxel(window->state), centre);
  const double along = STROKE_MM * ((double)move / MOVES - 0.5) * oz_view_pixels_per_mm(view);
  const double angle = stroke + 0.1 * sin(move);
  OzPointer pointer = {view, centre[0] + along * cos(angle), centre[1] + along * sin(angle),
                       .n_press = 1};
  pointer.point = oz_view_screen_to_point(view, pointer.x, pointer.y);
  oz_view_screen_to_grid(view, pointer.x, pointer.y, pointer.voxel);
  return pointer;
}

/* It also starts the journal and changes the title. It stays, so that the others do neither. */
static void time_first_dab(void) {
  OzToolbox *toolbox = oz_state_get_toolbox(window->state);
  const OzView view = oz_slice_view_get_view(
      oz_pane_get_slice_view(oz_viewer_get_pane(window->viewer, OZ_PLANE_AXIAL), OZ_ROLE_MASK));
  const OzPointer pointer = pointer_on(&view, 0, 0);
  g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
  start_clock();
  oz_toolbox_press(toolbox, &pointer);
  stop_clock(NULL, times);
  start_clock();
  oz_toolbox_release(toolbox);
  stop_clock(NULL, times);
  g_assert_true(oz_case_is_unsaved(oz_feature_host_get_case(OZ_FEATURE_HOST(window))));
  g_print("The first dab: press %.1f ms, release %.1f ms\n", g_array_index(times, double, 0),
          g_array_index(times, double, 1));
}

static void time_strokes(OzPlane plane, gboolean sphere, double diameter) {
  OzToolbox *toolbox = oz_state_get_toolbox(window->state);
  const OzView view = oz_slice_view_get_view(
      oz_pane_get_slice_view(oz_viewer_get_pane(window->viewer, plane), OZ_ROLE_MASK));
  g_autoptr(GArray) handling = g_array_new(FALSE, FALSE, sizeof(double));
  g_autoptr(GArray) moves = g_array_copy(handling), ends = g_array_copy(handling);
  g_autoptr(GArray) undos = g_array_copy(handling);
  g_object_set(oz_user_find(window, "diameter_entry"), "value", diameter, NULL);
  g_object_set(oz_user_find(window, sphere ? "sphere" : "disc"), "active", TRUE, NULL);
  /* The strokes lie in the liver, where by default they would paint nothing. */
  oz_editor_set_over(oz_feature_host_get_editor(OZ_FEATURE_HOST(window)), OZ_PAINT_OVER_EVERYTHING,
                     0);
  oz_state_set_plane(window->state, plane);
  rest(100);
  for (int stroke = 0; stroke < STROKES; stroke++) {
    const double dice = oz_state_get_comparison(window->state)->mean.dice;
    for (int move = 0; move <= MOVES; move++) {
      const OzPointer pointer = pointer_on(&view, stroke, move);
      start_clock();
      if (move == 0)
        oz_toolbox_press(toolbox, &pointer);
      else
        oz_toolbox_drag(toolbox, &pointer);
      stop_clock(handling, moves);
    }
    g_assert_cmpfloat(oz_state_get_comparison(window->state)->mean.dice, !=, dice);
    start_clock();
    oz_toolbox_release(toolbox);
    stop_clock(NULL, ends);
    start_clock();
    g_action_group_activate_action(G_ACTION_GROUP(window), "undo", NULL);
    stop_clock(NULL, undos);
    g_assert_cmpfloat_with_epsilon(oz_state_get_comparison(window->state)->mean.dice, dice, 1e-12);
  }
  g_autofree char *name = oz_view_describe_plane(&view);
  g_print("%-9s %-6s %2.0f mm", name, sphere ? "sphere" : "disc", diameter);
  print_times(handling, 95);
  print_times(moves, 95);
  print_times(ends, 95);
  print_times(undos, 95);
  g_print("\n");
}

/* Near the crosshair, and then dropped. */
static void time_click(int stroke, int move, GArray *previews, GArray *edges) {
  OzToolbox *toolbox = oz_state_get_toolbox(window->state);
  rest(500);
  const OzView view = oz_slice_view_get_view(
      oz_pane_get_slice_view(oz_viewer_get_pane(window->viewer, OZ_PLANE_AXIAL), OZ_ROLE_MASK));
  const OzPointer pointer = pointer_on(&view, stroke, move);
  const gint64 start = g_get_monotonic_time();
  oz_toolbox_press(toolbox, &pointer);
  oz_toolbox_release(toolbox);
  GtkSpinner *spinner = GTK_SPINNER(oz_user_find(window, "preview_spinner"));
  while (gtk_spinner_get_spinning(spinner) && oz_user_find(window, "preview_summary") == NULL)
    g_main_context_iteration(NULL, TRUE);
  g_array_append_vals(previews, &(double){ms_since(start)}, 1);
  while (gtk_spinner_get_spinning(spinner))
    g_main_context_iteration(NULL, TRUE);
  g_array_append_vals(edges, &(double){ms_since(start)}, 1);
  oz_toolbox_key_pressed(toolbox, GDK_KEY_Escape, 0);
}

static void print_clicks(const char *name, GArray *previews, GArray *edges) {
  g_print("%-22s", name);
  print_times(previews, 100);
  print_times(edges, 100);
  g_print("\n");
}

/* The clicks are for another structure than the one that they fall in. */
static void time_clicks(void) {
  g_autoptr(GArray) previews = g_array_new(FALSE, FALSE, sizeof(double));
  g_autoptr(GArray) edges = g_array_copy(previews);
  g_print("Median and worst, ms\n%22s  %11s  %11s\n", "", "preview", "fine edge");
  oz_feature_host_choose_tool(OZ_FEATURE_HOST(window), "prompt");
  rest(500);
  for (int corrects = TRUE; corrects >= FALSE; corrects--) {
    g_object_set(oz_user_find(window, "corrects"), "active", corrects, NULL);
    for (int click = 0; click < 2 * STROKES; click++)
      time_click(click, MOVES / 2 + 1, previews, edges);
    print_clicks(corrects ? "A click that corrects" : "A click in the liver", previews, edges);
  }
  for (guint16 label = 1; label <= N_STRUCTURES; label++) {
    oz_state_go_to(window->state, OZ_ROLE_MASK, label);
    oz_state_select(window->state, OZ_ROLE_MASK, label == 1 ? 2 : 1);
    time_click(0, MOVES / 2, previews, edges);
  }
  print_clicks("One in each structure", previews, edges);
}

/* What an editor without running counts and differences would do for each stroke. */
static void time_baseline(void) {
  const size_t count = oz_grid_count(&mask()->image->grid);
  const guint16 *ours = mask()->on_image->labels[0];
  const guint16 *theirs =
      oz_feature_host_get_layer(OZ_FEATURE_HOST(window), OZ_ROLE_TRUTH)->on_image->labels[0];
  gint64 start = g_get_monotonic_time();
  guint32 both = 0;
  for (size_t i = 0; i < count; i++)
    both += (ours[i] == LIVER) & (theirs[i] == LIVER);
  g_print("Beside that: recounting one structure's %u shared voxels takes %.0f ms\n", both,
          ms_since(start));
}

static void time_operations(void) {
  OzEditor *editor = oz_feature_host_get_editor(OZ_FEATURE_HOST(window));
  g_print("\nOn the liver, by 3 mm    compute ms  apply ms   undo ms\n");
  for (OzOperationKind kind = OZ_OPERATION_KEEP_LARGEST; kind <= OZ_OPERATION_CLEAR; kind++) {
    OzOperation operation = {.kind = kind, .label = LIVER, .mm = 3};
    gint64 start = g_get_monotonic_time();
    g_assert_true(oz_editor_prepare(editor, &operation, NULL));
    g_autoptr(OzOperationContext) context = oz_editor_get_context(editor, &operation);
    g_autoptr(GArray) edit =
        oz_operation_compute(&operation, mask()->image, mask()->on_image, context, NULL, NULL);
    if (edit == NULL)
      continue;
    const double planning = ms_since(start);
    start = g_get_monotonic_time();
    g_assert_true(oz_editor_apply_operation(editor, &operation, edit, NULL));
    const double applying = ms_since(start);
    start = g_get_monotonic_time();
    g_assert_true(edit->len == 0 || oz_editor_undo(editor, NULL));
    g_print("%-25s %9.0f %9.1f %9.1f\n", oz_operation_get_title(kind), planning, applying,
            ms_since(start));
  }
}

/* Strokes of alternating labels, so that each changes all that it covers. */
static void measure_history(double diameter) {
  OzEditor *editor = oz_feature_host_get_editor(OZ_FEATURE_HOST(window));
  const OzGrid *grid = &mask()->image->grid;
  const size_t before = oz_editor_get_history_size(editor);
  for (int stroke = 0; stroke < 1000; stroke++) {
    const OzView *view = oz_state_get_view(window->state, stroke % OZ_N_PLANES);
    const OzPointer start = pointer_on(view, stroke, 0), end = pointer_on(view, stroke, MOVES);
    g_autoptr(GArray) edit = oz_rasterize_stroke(
        &(OzBrush){.diameter = diameter, .sphere = TRUE}, grid, NULL,
        oz_view_get_grid_axis(view, OZ_VIEW_THROUGH), start.voxel, end.voxel, 0, 1 + stroke % 13);
    oz_editor_set_over(editor, OZ_PAINT_OVER_EVERYTHING, 0);
    g_assert_true(oz_editor_apply(editor, "Brush", 0, edit, NULL));
  }
  g_print("\n1,000 strokes of a %.0f mm sphere take %.1f MB of the history\n", diameter,
          (double)(oz_editor_get_history_size(editor) - before) / 1e6);
}

static double status_mb(const char *field) {
  g_autofree char *status = NULL;
  g_assert_true(g_file_get_contents("/proc/self/status", &status, NULL, NULL));
  return g_ascii_strtod(strstr(status, field) + strlen(field), NULL) * 1024 / 1e6;
}

static void open_case(void) {
  g_autoptr(OzImage) image = NULL;
  OzMask *masks[OZ_N_ROLES];
  oz_large_scan_generate(&image, &masks[OZ_ROLE_MASK], &masks[OZ_ROLE_TRUTH]);
  oz_feature_host_set_case(OZ_FEATURE_HOST(window), oz_case_new(image, NULL),
                           (OzContrast){.width = 400, .level = 40});
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    g_autoptr(OzMaskLayer) layer = oz_mask_layer_new(image, masks[role], role, NULL);
    oz_mask_unref(masks[role]);
    oz_feature_host_set_layer(OZ_FEATURE_HOST(window), role, layer);
  }
  while (oz_state_get_comparison(window->state) == NULL)
    rest(100);
  oz_state_go_to(window->state, OZ_ROLE_MASK, LIVER);
  oz_state_select(window->state, OZ_ROLE_MASK, 1);
  oz_feature_host_choose_tool(OZ_FEATURE_HOST(window), "brush");
  rest(5000);
}

static void bench(void) {
  oz_test_window_create();
  gtk_window_set_default_size(GTK_WINDOW(window), 1366, 768);
  gtk_window_present(GTK_WINDOW(window));
  g_main_context_set_poll_func(NULL, timed_poll);
  open_case();
  const double resting_mb = status_mb("VmRSS:");

  time_first_dab();
  g_print("Median and 95th percentile, ms\n%22s  %11s  %11s  %11s  %11s\n", "", "move: Dice",
          "and picture", "release", "undo");
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    time_strokes(plane, FALSE, 10);
    time_strokes(plane, TRUE, 30);
  }
  time_clicks();
  oz_feature_host_choose_tool(OZ_FEATURE_HOST(window), "brush");
  time_baseline();
  time_operations();
  measure_history(30);
  rest(5000);
  g_print("Memory: %.0f MB before the first edit, %.0f MB at the peak; the volumes are %.0f MB\n",
          resting_mb, status_mb("VmHWM:"), 6e-6 * (double)oz_grid_count(&mask()->image->grid));
  gtk_window_destroy(GTK_WINDOW(window));
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  oz_program_init();
  g_test_add_func("/bench/edit", bench);
  return g_test_run();
}
