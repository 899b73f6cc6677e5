/* The real window on 512 x 512 x 600 voxels with 13 structures: how long its main loop is ever held
 * up, how much memory it takes, and what a new slice costs in a 1000-pixel view. */
#include <math.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "engine/io/oz-io.h"
#include "engine/os/oz-program.h"
#include "tests/support/oz-large-scan.h"
#include "tests/support/oz-test-window.h"
#include "ui/core/oz-state-scans.h"
#include "ui/viewer/oz-view-3d.h"

#define VIEW_SIDE 1000
#define MANY 500 /* structures */
#define SLICES 61
#define QUIET_MS 700 /* longer than any worker is put off */
#define QUIET_SHARE 0.2

/* Files. A child writes them, so that they leave no trace in this process's memory. */

static void write_files(const char *scan, const char *mask_path, const char *truth_path) {
  pid_t child = fork();
  if (child == 0) {
    OzImage *image;
    OzMask *mask, *truth;
    oz_large_scan_generate(&image, &mask, &truth);
    _exit(!oz_io_save_image(image, scan, NULL, NULL) ||
          !oz_io_save_mask(mask, mask_path, NULL, NULL) ||
          !oz_io_save_mask(truth, truth_path, NULL, NULL));
  }
  int status = 1;
  waitpid(child, &status, 0);
  g_assert_cmpint(status, ==, 0);
}

/* Stalls. From one poll to the next, the window hears nothing. */

static gint64 awake_since, longest_stall;
static double busy_since,
    longest_busy; /* the same in the thread's own time, which load leaves alone */

static double cpu_ms(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void wake(void) {
  awake_since = g_get_monotonic_time();
  busy_since = cpu_ms(CLOCK_THREAD_CPUTIME_ID);
}

static int timed_poll(GPollFD *fds, guint count, int timeout) {
  longest_stall = MAX(longest_stall, g_get_monotonic_time() - awake_since);
  longest_busy = fmax(longest_busy, cpu_ms(CLOCK_THREAD_CPUTIME_ID) - busy_since);
  int ready = g_poll(fds, count, timeout);
  wake();
  return ready;
}

static void set_cb(gpointer flag) {
  *(gboolean *)flag = TRUE;
}

/* Until every worker has ended, whoever started it. */
static void run_until_quiet(void) {
  for (double before = -G_MAXFLOAT;
       cpu_ms(CLOCK_PROCESS_CPUTIME_ID) - before > QUIET_SHARE * QUIET_MS;) {
    gboolean elapsed = FALSE;
    before = cpu_ms(CLOCK_PROCESS_CPUTIME_ID);
    g_timeout_add_once(QUIET_MS, set_cb, &elapsed);
    while (!elapsed)
      g_main_context_iteration(NULL, TRUE);
  }
}

/* Memory */

static double status_mb(const char *field) {
  g_autofree char *status = NULL;
  g_assert_true(g_file_get_contents("/proc/self/status", &status, NULL, NULL));
  return g_ascii_strtod(strstr(status, field) + strlen(field), NULL) * 1024 / 1e6;
}

static double volumes_mb(void) {
  const OzCase *open_case = oz_feature_host_get_case(OZ_FEATURE_HOST(window));
  size_t bytes =
      oz_scalar_size(open_case->image->voxels.type) + open_case->layers->len * sizeof(guint16);
  return (double)(bytes * oz_grid_count(&open_case->image->grid)) / 1e6;
}

static void start_step(void) {
  FILE *peak = fopen("/proc/self/clear_refs", "w");
  fputs("5", peak);
  fclose(peak);
  longest_stall = 0;
  longest_busy = 0;
  wake();
}

static void end_step(const char *name) {
  run_until_quiet();
  g_print("%-42s %8.1f %8.1f %8.0f %8.0f %8.0f\n", name, (double)longest_stall / 1e3, longest_busy,
          status_mb("VmHWM:"), status_mb("VmRSS:"), volumes_mb());
}

/* Slices */

static int compare_times(const void *a, const void *b) {
  return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

static double median_ms(gint64 times[SLICES]) {
  qsort(times, SLICES, sizeof *times, compare_times);
  gint64 median = times[SLICES / 2];
  return (double)median / 1e3;
}

static void fit_window_to_view(GtkWidget *view) {
  oz_user_wait_for_paint(view);
  int width, height;
  gtk_window_get_default_size(GTK_WINDOW(window), &width, &height);
  gtk_window_set_default_size(GTK_WINDOW(window), width + VIEW_SIDE - gtk_widget_get_width(view),
                              height + VIEW_SIDE - gtk_widget_get_height(view));
  OZ_WAIT_UNTIL(gtk_widget_get_width(view) == VIEW_SIDE &&
                gtk_widget_get_height(view) == VIEW_SIDE);
}

/* Drawing is from the change of slice to the view's finished picture and marks. A frame draws the
 * slice again, and has GTK lay the window out and put it on screen. */
static void time_slices(OzPlane plane) {
  g_object_set(oz_state_get_display(window->state), "layout", plane, NULL);
  GtkWidget *view =
      GTK_WIDGET(oz_pane_get_slice_view(oz_viewer_get_pane(window->viewer, plane), OZ_ROLE_MASK));
  fit_window_to_view(view);
  run_until_quiet();
  const OzView *shown = oz_state_get_view(window->state, plane);
  gint64 drawing[SLICES], frames[SLICES];
  for (int i = 0; i < SLICES; i++) {
    gint64 start = g_get_monotonic_time();
    oz_state_set_slice(window->state, plane, oz_view_count(shown, OZ_VIEW_THROUGH) / 4 + 5 * i);
    GtkSnapshot *snapshot = gtk_snapshot_new();
    oz_slice_view_export(OZ_SLICE_VIEW(view), snapshot, 1);
    gsk_render_node_unref(gtk_snapshot_free_to_node(snapshot));
    awake_since = g_get_monotonic_time();
    drawing[i] = awake_since - start;
    longest_stall = 0;
    oz_user_wait_for_paint(view);
    g_main_context_iteration(NULL, FALSE); /* polls, which ends the frame's stall */
    frames[i] = longest_stall;
  }
  g_autofree char *name = oz_view_describe_plane(shown);
  g_print("%-10s %8.1f %8.1f\n", name, median_ms(drawing), median_ms(frames));
}

/* Cubes of 8 voxels a side, in a sheet through the middle of the scan. */
static void add_many_structures(void) {
  OzImage *image = oz_feature_host_get_case(OZ_FEATURE_HOST(window))->image;
  g_autoptr(OzMask) mask = oz_mask_new_for_image(image);
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  const int *size = image->grid.size;
  for (int label = 1; label <= MANY; label++) {
    oz_mask_set_structure(mask, oz_structure_new(label));
    int corner[3] = {label % 25 * 16, label / 25 * 16, size[2] / 2};
    for (int n = 0; n < 8 * 8 * 8; n++)
      labels[((size_t)(corner[2] + n / 64) * size[1] + corner[1] + n / 8 % 8) * size[0] +
             corner[0] + n % 8] = label;
  }
  g_autoptr(OzMaskLayer) layer = oz_mask_layer_new(image, mask, OZ_ROLE_MASK, NULL);
  start_step();
  oz_feature_host_set_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK, layer);
  end_step("A mask with " G_STRINGIFY(MANY) " structures");
  start_step();
  oz_state_go_to(window->state, OZ_ROLE_MASK, MANY);
  end_step("Going to its last");
}

static void bench(void) {
  g_autofree char *scan = oz_test_scratch_file("scan.nii");
  g_autofree char *mask = oz_test_scratch_file("mask.nii.gz"),
                  *truth = oz_test_scratch_file("truth.nii.gz");
  write_files(scan, mask, truth);
  oz_test_window_create();
  gtk_window_present(GTK_WINDOW(window));
  g_main_context_set_poll_func(NULL, timed_poll);
  run_until_quiet();

  g_print("%-42s %8s %8s %8s %8s %8s\n", "", "stall ms", "CPU ms", "peak MB", "rest MB", "volumes");
  start_step();
  oz_feature_host_open(OZ_FEATURE_HOST(window), &(OzOpenRequest){.image = scan});
  end_step("Opening the scan");
  start_step();
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK, mask);
  end_step("Loading a mask, and meshing it");
  g_assert_nonnull(oz_view_3d_get_final_picture(
      OZ_VIEW_3D(gtk_widget_get_first_child(GTK_WIDGET(window->places[OZ_PLACE_FOURTH_PANE])))));
  start_step();
  g_action_group_activate_action(G_ACTION_GROUP(window), "measurements", NULL);
  end_step("Measuring");
  start_step();
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_TRUTH, truth);
  end_step("Loading the truth, and comparing");
  g_assert_nonnull(oz_state_get_comparison(window->state));
  start_step();
  oz_feature_host_segment_with(OZ_FEATURE_HOST(window), "abdomen-ct");
  end_step("Segmenting, and all that for its result");
  g_assert_cmpuint(oz_feature_host_get_case(OZ_FEATURE_HOST(window))->layers->len, ==, 3);

  OzMaskLayer *result = oz_feature_host_get_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK);
  start_step();
  oz_feature_host_set_layer(OZ_FEATURE_HOST(window), OZ_ROLE_TRUTH, NULL);
  oz_feature_host_show_page(OZ_FEATURE_HOST(window), "structures");
  end_step("Closing the truth");
  add_many_structures();
  oz_state_select_layer(window->state, result);
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_TRUTH, truth);
  run_until_quiet();

  g_print("\nA new slice with mask and truth, median ms\n%-10s %8s %8s\n", "", "drawing", "frame");
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++)
    time_slices(plane);
  g_print("\n");
  /* Without asking about the result that is not saved. */
  g_autoptr(OzCase) next = oz_case_open(scan, &(OzIoOptions){0}, NULL, NULL);
  start_step();
  oz_feature_host_set_case(OZ_FEATURE_HOST(window), g_steal_pointer(&next), (OzContrast){400, 40});
  end_step("Replacing the case");
  gtk_window_destroy(GTK_WINDOW(window));
}

/* Long lists, on a small scan */

/* Cubes of 4 voxels a side, with names like TotalSegmentator's. */
static OzMaskLayer *many_named(OzImage *image, int count, OzRole role) {
  static const char *const kinds[] = {"rib_left", "rib_right", "vertebrae_T", "iliac_artery"};
  g_autoptr(OzMask) mask = oz_mask_new_for_image(image);
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  const int *size = image->grid.size;
  for (int label = 1; label <= count; label++) {
    OzStructure *structure = oz_structure_new(label);
    structure->name = g_strdup_printf("%s_%d", kinds[label % 4], label / 4);
    oz_mask_set_structure(mask, structure);
    const int corner[3] = {label % 26 * 6 + (int)role, label / 26 * 6, size[2] / 2};
    for (int n = 0; n < 4 * 4 * 4; n++)
      labels[((size_t)(corner[2] + n / 16) * size[1] + corner[1] + n / 4 % 4) * size[0] +
             corner[0] + n % 4] = label;
  }
  OzMaskLayer *layer = oz_mask_layer_new(image, mask, role, NULL);
  oz_mask_layer_mark_saved(layer, NULL);
  return layer;
}

static void activate(const char *action) {
  g_action_group_activate_action(G_ACTION_GROUP(window), action, NULL);
}

#define STEP(name, statement)                                                                      \
  G_STMT_START {                                                                                   \
    start_step();                                                                                  \
    statement;                                                                                     \
    end_step(name);                                                                                \
  }                                                                                                \
  G_STMT_END

static void time_a_list(int count) {
  const OzGrid grid = oz_test_grid(160, 160, 24, 2, 2, 2);
  g_autoptr(OzImage) image = oz_image_new(&grid, 1, OZ_UINT8, g_malloc0(oz_grid_count(&grid)));
  oz_image_finish(image);
  oz_feature_host_set_case(OZ_FEATURE_HOST(window), oz_case_new(image, "scan.nii"),
                           (OzContrast){400, 40});
  g_autoptr(OzMaskLayer) mask = many_named(image, count, OZ_ROLE_MASK);
  g_autoptr(OzMaskLayer) truth = many_named(image, count, OZ_ROLE_TRUTH);
  run_until_quiet();
  g_print("\n%-4d%-38s %8s %8s\n", count, "structures", "stall ms", "CPU ms");
  STEP("Adding the mask", oz_feature_host_set_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK, mask));
  STEP("Adding a truth", oz_feature_host_set_layer(OZ_FEATURE_HOST(window), OZ_ROLE_TRUTH, truth));
  STEP("Going to the last", oz_state_go_to(window->state, OZ_ROLE_MASK, count));
  GtkEditable *search = GTK_EDITABLE(oz_user_find(window, "search_entry"));
  STEP("Searching", gtk_editable_set_text(search, "rib 12"));
  STEP("Clearing the search", gtk_editable_set_text(search, ""));
  STEP("Showing one alone", activate("alone"));
  STEP("Showing all", activate("show-all"));
  STEP("Naming all in the picture", activate("names"));
  activate("names");
  STEP("Opening the metrics", activate("metrics"));
  STEP("Selecting beside them", oz_state_go_to(window->state, OZ_ROLE_MASK, 1));
  STEP("Closing them", activate("metrics"));
  STEP("Measuring", activate("measurements"));
  oz_feature_host_show_page(OZ_FEATURE_HOST(window), "structures");
  run_until_quiet();
  STEP("Choosing the brush", oz_feature_host_choose_tool(OZ_FEATURE_HOST(window), "brush"));
  STEP("Choosing the eraser", oz_feature_host_choose_tool(OZ_FEATURE_HOST(window), "eraser"));
  GtkWidget *menu = gtk_widget_get_first_child(oz_user_find(window, "structure"));
  STEP("Opening its menu of structures", g_object_set(menu, "active", TRUE, NULL));
  STEP("Closing it", g_object_set(menu, "active", FALSE, NULL));
  STEP("Opening the merge dialog", activate("merge-structure"));
  oz_feature_host_withdraw_questions(OZ_FEATURE_HOST(window));
  oz_feature_host_choose_tool(OZ_FEATURE_HOST(window), "navigate");
}

static void bench_lists(void) {
  oz_test_window_create();
  gtk_window_set_default_size(GTK_WINDOW(window), 1366, 768);
  gtk_window_present(GTK_WINDOW(window));
  g_main_context_set_poll_func(NULL, timed_poll);
  time_a_list(117);
  time_a_list(640);
  gtk_window_destroy(GTK_WINDOW(window));
}

/* Two linked scans */

/* A frame is all that the main thread does from the change of slice to the picture on screen. */
static void time_linked_slices(const char *name, int layout, OzPlane plane) {
  g_object_set(oz_state_get_display(state), "layout", layout, NULL);
  GtkWidget *view = GTK_WIDGET(oz_test_window_slice(plane));
  run_until_quiet();
  const int count = oz_view_count(oz_state_get_view(state, plane), OZ_VIEW_THROUGH);
  gint64 frames[SLICES], busy[SLICES], longest = 0;
  for (int i = 0; i < SLICES; i++) {
    start_step();
    const gint64 start = g_get_monotonic_time();
    const double cpu = cpu_ms(CLOCK_THREAD_CPUTIME_ID);
    oz_state_set_slice(state, plane, count / 4 + 4 * i);
    const gint64 setting = g_get_monotonic_time() - start;
    wake();
    oz_user_wait_for_paint(view);
    g_main_context_iteration(NULL, FALSE);
    frames[i] = setting + longest_stall;
    busy[i] = (gint64)(1e3 * (cpu_ms(CLOCK_THREAD_CPUTIME_ID) - cpu));
    longest = MAX(longest, frames[i]);
  }
  const double frame = median_ms(frames);
  g_print("%-14s %4d x %-4d %8.1f %8.1f %8.1f %8.0f\n", name, gtk_widget_get_width(view),
          gtk_widget_get_height(view), frame, median_ms(busy), (double)longest / 1e3, 1e3 / frame);
}

static void bench_scans(void) {
  g_autofree char *scan = oz_test_scratch_file("scan.nii");
  g_autofree char *mask = oz_test_scratch_file("mask.nii.gz"),
                  *truth = oz_test_scratch_file("truth.nii.gz");
  write_files(scan, mask, truth);
  oz_test_window_create();
  OzFeatureHost *host = OZ_FEATURE_HOST(window);
  gtk_window_present(GTK_WINDOW(window));
  g_main_context_set_poll_func(NULL, timed_poll);
  oz_feature_host_open(host, &(OzOpenRequest){.image = scan, .layers = {mask}});
  OZ_WAIT_UNTIL(oz_state_get_layer(state, OZ_ROLE_MASK) != NULL);
  run_until_quiet();

  g_print("%-42s %8s %8s %8s %8s\n", "", "stall ms", "CPU ms", "peak MB", "rest MB");
  const OzSecondScanRequest request = {.path = scan};
  STEP("Opening a prior, and registering it", oz_feature_host_open_prior(host, &request));
  OZ_WAIT_UNTIL(oz_state_get_prior_alignment(state)->method == OZ_ALIGNED_RIGID);
  STEP("Turning to the prior", activate("swap-scans"));
  STEP("Loading its mask", oz_feature_host_load_layer(host, OZ_ROLE_MASK, truth));
  STEP("Turning back", activate("swap-scans"));
  OzAlignment alignment = oz_alignment_by_position();
  oz_alignment_turn(&alignment, oz_state_get_crosshair(state), oz_vec3_unit((OzVec3){1, 2, 3}), 10);
  oz_state_set_prior_alignment(state, &alignment);

  /* Together the two pictures are as wide as the one of the other benchmark is, and then twice. */
  g_print("\nA new slice of both scans, with their masks\n%-14s %11s %8s %8s %8s %8s\n", "",
          "each view", "frame ms", "CPU ms", "longest", "a second");
  for (int pass = 0; pass < 2; pass++) {
    gtk_window_set_default_size(GTK_WINDOW(window), pass == 0 ? 1500 : 2540,
                                pass == 0 ? 900 : 1230);
    time_linked_slices("Axial", OZ_PLANE_AXIAL, OZ_PLANE_AXIAL);
    time_linked_slices("Coronal", OZ_PLANE_CORONAL, OZ_PLANE_CORONAL);
    time_linked_slices("Sagittal", OZ_PLANE_SAGITTAL, OZ_PLANE_SAGITTAL);
    time_linked_slices("Three planes", OZ_PANE_LAYOUT_FOUR, OZ_PLANE_AXIAL);
  }
  g_print("\n");
  STEP("Fusing", oz_feature_host_fuse(host, &request));
  STEP("Closing the prior", activate("close-prior"));
  gtk_window_destroy(GTK_WINDOW(window));
}

/* Every command and tool, on the scans that bench_commands.py keeps */

#define COMMAND_QUIET_MS 120

/* As run_until_quiet(), but quickly where there is nothing to wait for. */
static void let_work_end(void) {
  for (double before = -G_MAXFLOAT; cpu_ms(CLOCK_PROCESS_CPUTIME_ID) - before > 5;) {
    gboolean elapsed = FALSE;
    before = cpu_ms(CLOCK_PROCESS_CPUTIME_ID);
    g_timeout_add_once(COMMAND_QUIET_MS, set_cb, &elapsed);
    while (!elapsed)
      g_main_context_iteration(NULL, TRUE);
  }
}

#define TIME(name, statement)                                                                      \
  G_STMT_START {                                                                                   \
    const double before = cpu_ms(CLOCK_PROCESS_CPUTIME_ID);                                        \
    start_step();                                                                                  \
    statement;                                                                                     \
    let_work_end();                                                                                \
    g_print("%-28s %8.1f %8.1f %8.0f %8.0f\n", name, (double)longest_stall / 1e3, longest_busy,    \
            cpu_ms(CLOCK_PROCESS_CPUTIME_ID) - before, status_mb("VmHWM:"));                       \
  }                                                                                                \
  G_STMT_END

/* Those that never come to rest, end the case, run a model or write to the scans' folder. */
static gboolean is_left_out(const char *name) {
  static const char *const names[] = {
      "play",         "spin",        "present",      "quit",        "demo",       "about",
      "segment",      "save",        "close-mask",   "close-truth", "check-mask", "add-bookmark",
      "use-as-truth", "close-prior", "close-fusion", "swap-scans",  "unsure",     NULL};
  return g_strv_contains(names, name);
}

static void close_dialogs(void) {
  GList *toplevels = gtk_window_list_toplevels();
  for (GList *each = toplevels; each != NULL; each = each->next)
    if (each->data != window && gtk_widget_get_mapped(each->data))
      gtk_window_close(each->data);
  g_list_free(toplevels);
}

/* So that each starts from the same place, with the liver selected. */
static void go_back(OzMaskLayer *layer, const char *undo_title) {
  enum { LIVER = 5 };
  OzFeatureHost *host = OZ_FEATURE_HOST(window);
  close_dialogs();
  oz_toolbox_key_pressed(oz_state_get_toolbox(state), GDK_KEY_Escape, 0);
  oz_feature_host_choose_tool(host, "navigate");
  if (oz_editor_get_undo_title(oz_feature_host_get_editor(host)) != NULL)
    TIME(undo_title, activate("undo"));
  if (oz_state_get_layer(state, OZ_ROLE_MASK) != layer)
    oz_state_select_layer(state, layer);
  oz_feature_host_show_page(host, "structures");
  g_object_set(oz_state_get_display(state), "layout", OZ_PANE_LAYOUT_FOUR, "show-overlay", TRUE,
               "show-names", FALSE, "truth-style", OZ_TRUTH_OUTLINE, NULL);
  oz_state_set_slab(state, (OzViewSlab){OZ_SLAB_NONE, 10});
  activate("own-planes");
  activate("show-all");
  oz_state_go_to(state, OZ_ROLE_MASK, LIVER);
  let_work_end();
}

/* A drag of 30 mm from the crosshair, and then Return. */
static void use_tool(const char *id) {
  OzToolbox *toolbox = oz_state_get_toolbox(state);
  oz_feature_host_choose_tool(OZ_FEATURE_HOST(window), id);
  let_work_end();
  const OzView view = oz_slice_view_get_view(oz_test_window_slice(OZ_PLANE_AXIAL));
  double at[2];
  oz_view_point_to_screen(&view, oz_state_get_crosshair(state), at);
  for (int i = 0; i < 4; i++) {
    const double side = 30 * oz_view_pixels_per_mm(&view);
    OzPointer pointer = {&view, at[0] - side * (i == 1 || i == 2), at[1] + side * (i > 1),
                         .n_press = 1};
    pointer.point = oz_view_screen_to_point(&view, pointer.x, pointer.y);
    oz_view_screen_to_grid(&view, pointer.x, pointer.y, pointer.voxel);
    if (i == 0)
      oz_toolbox_press(toolbox, &pointer);
    else
      oz_toolbox_drag(toolbox, &pointer);
    oz_user_wait_for_paint(window);
  }
  oz_toolbox_release(toolbox);
  let_work_end();
  oz_toolbox_key_pressed(toolbox, GDK_KEY_Return, 0);
}

static void wait_for_registration(void) {
  while (oz_state_get_prior_alignment(state)->method != OZ_ALIGNED_RIGID)
    g_main_context_iteration(NULL, TRUE);
}

static gboolean is_wanted(const char *name) {
  const char *pattern = g_getenv("ORGANZA_BENCH_ONLY");
  return pattern == NULL || g_regex_match_simple(pattern, name, 0, 0);
}

static void bench_commands(void) {
  const char *folder = g_getenv("ORGANZA_BENCH_SCANS");
  if (folder == NULL) {
    g_test_skip("ORGANZA_BENCH_SCANS names no folder from bench_commands.py --keep");
    return;
  }
  g_autofree char *scan = g_build_filename(folder, "scan.nii", NULL);
  g_autofree char *prior = g_build_filename(folder, "prior.nii", NULL);
  g_autofree char *mask = g_build_filename(folder, "mask.nii.gz", NULL);
  g_autofree char *truth = g_build_filename(folder, "truth.nii.gz", NULL);
  oz_test_window_create();
  OzFeatureHost *host = OZ_FEATURE_HOST(window);
  gtk_window_set_default_size(GTK_WINDOW(window), 1366, 768);
  gtk_window_present(GTK_WINDOW(window));
  g_main_context_set_poll_func(NULL, timed_poll);
  run_until_quiet();
  g_print("%-28s %8s %8s %8s %8s\n", "", "stall ms", "its CPU", "all CPU", "peak MB");
  TIME("Opening the scan", oz_feature_host_open(host, &(OzOpenRequest){.image = scan}));
  TIME("Loading the mask", oz_feature_host_load_layer(host, OZ_ROLE_MASK, mask));
  TIME("Loading the truth", oz_feature_host_load_layer(host, OZ_ROLE_TRUTH, truth));
  g_autoptr(OzMaskLayer) layer = oz_mask_layer_ref(oz_state_get_layer(state, OZ_ROLE_MASK));
  go_back(layer, "");

  for (guint i = 0; i < window->commands->len; i++) {
    const char *name = ((const OzAddedCommand *)window->commands->pdata[i])->command->name;
    if (is_left_out(name) || !is_wanted(name) ||
        !g_action_group_get_action_enabled(G_ACTION_GROUP(window), name))
      continue;
    /* The desktop draws the file chooser. */
    TIME(name, activate(name); oz_feature_host_close_chooser(host));
    go_back(layer, "  undo");
  }
  for (guint i = 0; i < window->tools->len; i++) {
    const char *id = ((const OzTool *)window->tools->pdata[i])->id;
    g_autofree char *name = g_strconcat("Tool ", id, NULL);
    if (!is_wanted(name))
      continue;
    TIME(name, use_tool(id));
    go_back(layer, "  undo");
  }
  if (is_wanted("Saving"))
    TIME("Saving the mask", oz_save_mask_as(host, oz_test_path("saved.nii.gz")));
  if (is_wanted("prior")) {
    const OzSecondScanRequest request = {.path = prior};
    TIME("Opening a prior", oz_feature_host_open_prior(host, &request); wait_for_registration());
    TIME("swap-scans", activate("swap-scans"));
    TIME("close-prior", activate("close-prior"));
    TIME("Fusing", oz_feature_host_fuse(host, &request));
    TIME("close-fusion", activate("close-fusion"));
  }
  TIME("close-truth", activate("close-truth"));
  gtk_window_destroy(GTK_WINDOW(window));
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  oz_program_init();
  g_test_add_func("/bench/window", bench);
  g_test_add_func("/bench/lists", bench_lists);
  g_test_add_func("/bench/scans", bench_scans);
  g_test_add_func("/bench/commands", bench_commands);
  return g_test_run();
}
