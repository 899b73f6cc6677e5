/* Click to Segment and the tools that act on whole structures, with a real pointer and keys.
 * Nothing here depends on how good the model is. */
#include <math.h>

#include "engine/io/oz-io.h"
#include "engine/segment/prompt/oz-prompt.h"
#include "engine/volume/oz-resample.h"
#include "tests/support/oz-run.h"
#include "tests/support/oz-test-window.h"
#include "ui/edit/oz-edit.h"
#include "ui/viewer/oz-slice-view.h"
#include "ui/viewer/oz-view-3d.h"

/* The scan has a voxel at each whole millimetre of patient space, and two bright blocks. */
enum { SIDE = 41, MIDDLE = SIDE / 2, LARGE = 9 * 9 * 7, SMALL = 3 * 3 * 3 };
static const OzBox large = {{24, 16, 17}, {32, 24, 23}}, small = {{6, 19, 19}, {8, 21, 21}};

static void open_scan(int order, int n_frames) {
  const OzGrid grid = oz_test_grid(SIDE, SIDE, SIDE, 1, 1, 1);
  gint16 *values = g_new0(gint16, oz_grid_count(&grid) * n_frames);
  for (int i = 0; i < SIDE * SIDE * SIDE * n_frames; i++) {
    const int voxel[3] = {i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE % SIDE};
    values[i] = oz_box_contains(&large, voxel) || oz_box_contains(&small, voxel) ? 1000 : 0;
  }
  g_autoptr(OzImage) image = oz_image_new(&grid, n_frames, OZ_INT16, values);
  oz_image_finish(image);
  g_autoptr(OzImage) stored =
      order != 0 ? oz_test_reorder_image(image, order) : oz_image_ref(image);
  g_assert_true(oz_io_save_image(stored, oz_test_path("scan.nii"), NULL, NULL));
  oz_test_window_start();
  oz_feature_host_open(OZ_FEATURE_HOST(window),
                       &(OzOpenRequest){.image = (char *)oz_test_path("scan.nii")});
  OZ_WAIT_UNTIL(oz_state_get_case(state) != NULL);
  oz_user_wait_for_paint(window);
}

static void quit(void) {
  gtk_window_close(GTK_WINDOW(window));
  oz_user_answer("Save the Mask?", "Discard");
  OZ_WAIT_UNTIL(window == NULL);
}

static OzMaskLayer *mask(void) {
  return oz_state_get_layer(state, OZ_ROLE_MASK);
}

static gint64 count(int frame) {
  const OzLabelStats *stats = mask() != NULL ? oz_mask_layer_find_stats(mask(), frame, 1) : NULL;
  return stats != NULL ? stats->count : 0;
}

static gboolean is_chosen(const char *id) {
  return g_str_equal(oz_toolbox_get_active(oz_state_get_toolbox(state))->id, id);
}

static void choose_tool(const char *key, const char *id) {
  oz_user_do("key %s", key);
  OZ_WAIT_UNTIL(is_chosen(id));
  oz_user_wait_for_paint(window);
}

static const GPtrArray *prompts(void) {
  return oz_edit_get_prompts(OZ_FEATURE_HOST(window));
}

static OzView view_of(OzPlane plane) {
  return oz_slice_view_get_view(oz_test_window_slice(plane));
}

static void point_at(OzPlane plane, OzVec3 point) {
  double screen[2];
  oz_user_wait_for_paint(window);
  const OzView view = view_of(plane);
  oz_view_point_to_screen(&view, point, screen);
  oz_user_point_at(GTK_WIDGET(oz_test_window_slice(plane)), screen[0], screen[1]);
}

/* Returns the prompt that it gives. */
static const OzPrompt *drag(OzPlane plane, const OzVec3 *points, int n_points) {
  const guint before = prompts()->len;
  for (int i = 0; i < n_points; i++) {
    point_at(plane, points[i]);
    if (i == 0)
      oz_user_do("mousedown 1");
  }
  oz_user_do("mouseup 1");
  OZ_WAIT_UNTIL(prompts()->len == before + 1);
  return prompts()->pdata[before];
}

static void find_voxel(OzVec3 point, int voxel[3]) {
  oz_vec3_find_voxel(&oz_state_get_case(state)->image->grid, point, voxel);
}

static void assert_covers(const OzPrompt *prompt, OzPromptKind kind, OzVec3 from, OzVec3 to) {
  OzBox expected = OZ_BOX_EMPTY;
  int voxel[3];
  for (int i = 0; i < 2; i++) {
    find_voxel(i == 0 ? from : to, voxel);
    oz_box_include(&expected, voxel, 1);
  }
  const OzBox box = oz_row_runs_find_box(prompt->runs);
  g_assert_cmpint(prompt->kind, ==, kind);
  g_assert_cmpmem(&box, sizeof box, &expected, sizeof expected);
  g_assert_cmpint(oz_row_runs_count(prompt->runs), ==,
                  (gint64)oz_box_size(&box, 0) * oz_box_size(&box, 1) * oz_box_size(&box, 2));
}

static void click(OzPlane plane, OzVec3 point, OzPromptKind kind) {
  assert_covers(drag(plane, &point, 1), kind, point, point);
}

static gboolean has_label(OzVec3 point) {
  int voxel[3];
  find_voxel(point, voxel);
  return oz_mask_layer_structure_at(mask(), 0, voxel) != NULL;
}

static void apply(void) {
  oz_user_do("key Return");
  OZ_WAIT_UNTIL(prompts()->len == 0);
}

/* `options` are the prompts of the command line. */
static void assert_equals_command(const char *options) {
  g_autofree char *arguments =
      g_strdup_printf("prompt scan.nii %s -o command.nii --overwrite", options);
  g_autoptr(OzOutcome) outcome = oz_run(arguments);
  g_assert_cmpint(outcome->status, ==, 0);
  g_autoptr(OzMask) saved = oz_io_load_mask(oz_test_path("command.nii"), NULL, NULL);
  const size_t size = oz_grid_count(&saved->grid) * sizeof(guint16);
  for (int frame = 0; frame < saved->n_frames; frame++)
    if (count(frame) > 0 || !oz_mask_frame_is_empty(saved, frame))
      g_assert_cmpmem(mask()->on_image->labels[frame], size, saved->labels[frame], size);
}

/* The same prompts on a zoomed view give the same structure, however the file is stored. */
static void test_axis_order(void) {
  static const OzVec3 box[] = {{22, 14, MIDDLE}, {34, 26, MIDDLE}};
  static const OzVec3 scribble[] = {{MIDDLE, 17, 18}, {MIDDLE, 23, 18}};
  static const OzVec3 inside = {26, MIDDLE, 22};
  static const int orders[] = {0, 7, 34};
  g_autoptr(OzMask) first = NULL;
  for (size_t n = 0; n < G_N_ELEMENTS(orders); n++) {
    open_scan(orders[n], 1);
    choose_tool("shift+p", "prompt");
    for (OzPlane plane = 0; n > 0 && plane < OZ_N_PLANES; plane++) {
      OzView view = view_of(plane);
      oz_view_zoom_at(&view, 1.3, view.size[0] / 3.0, view.size[1] / 2.0);
      oz_state_set_view(state, &view);
    }
    oz_user_click(oz_user_find(window, "prompt_box"));
    assert_covers(drag(OZ_PLANE_AXIAL, box, 2), OZ_PROMPT_ENCLOSURE, box[0], box[1]);
    click(OZ_PLANE_CORONAL, inside, OZ_PROMPT_INSIDE);
    oz_user_do("keydown shift");
    assert_covers(drag(OZ_PLANE_SAGITTAL, scribble, 2), OZ_PROMPT_OUTSIDE, scribble[0],
                  scribble[1]);
    oz_user_do("keyup shift");
    g_assert_cmpint(count(0), ==, 0);
    apply();
    g_assert_true(has_label(inside) && !has_label(scribble[0]));
    if (n == 0) {
      assert_equals_command(
          "--box 22:34,14:26,20:20 --inside 26,20,22 --outside 20,17,18/20,23,18");
      first = oz_mask_ref(mask()->on_image);
    } else {
      g_autoptr(OzMask) turned = oz_resample_mask(mask()->on_image, &first->grid, NULL);
      const size_t size = oz_grid_count(&first->grid) * sizeof(guint16);
      g_assert_cmpmem(turned->labels[0], size, first->labels[0], size);
    }
    quit();
  }
}

static void test_oblique(void) {
  open_scan(34, 1);
  const OzView axial = view_of(OZ_PLANE_AXIAL);
  const OzPlanes planes = oz_planes_rotate(oz_state_get_planes(state), &axial, G_PI / 4);
  oz_state_set_planes(state, &planes);
  choose_tool("shift+p", "prompt");
  /* The pane whose plane holds the voxels that are as far to the right as to the front. */
  const OzVec3 normal = planes.normals[OZ_PLANE_CORONAL];
  const OzPlane plane = normal.x * normal.y < 0 ? OZ_PLANE_CORONAL : OZ_PLANE_SAGITTAL;
  click(plane, (OzVec3){24, 24, 22}, OZ_PROMPT_INSIDE);
  static const OzVec3 lasso[] = {
      {21.5, 21.5, 15.5}, {27.5, 27.5, 15.5}, {27.5, 27.5, 24.5}, {21.5, 21.5, 24.5}};
  oz_user_click(oz_user_find(window, "prompt_lasso"));
  const OzPrompt *prompt = drag(plane, lasso, 4);
  g_assert_cmpint(oz_row_runs_count(prompt->runs), ==, 54); /* 6 columns of 9 */
  for (guint i = 0; i < prompt->runs->len; i++) {
    const OzRowRun *run = &g_array_index(prompt->runs, OzRowRun, i);
    const OzVec3 point = oz_vec3_of_voxel(&axial.grid, (int[]){run->x, run->y, run->z});
    g_assert_true(point.x == point.y && point.x >= 22 && point.x <= 27 && fabs(point.z - 20) <= 4);
  }
  apply();
  g_assert_true(has_label((OzVec3){24, 24, 22}));
  quit();
}

static void test_undoing_and_correcting(void) {
  static const OzVec3 points[] = {
      {28, 20, MIDDLE}, {7, 20, MIDDLE}, {12, 33, MIDDLE}, {15, 5, MIDDLE}};
  open_scan(0, 1);
  choose_tool("shift+p", "prompt");
  for (size_t i = 0; i < G_N_ELEMENTS(points); i++)
    click(OZ_PLANE_AXIAL, points[i], OZ_PROMPT_INSIDE);
  point_at(OZ_PLANE_AXIAL, points[1]);
  oz_user_do("key Delete ctrl+z BackSpace");
  OZ_WAIT_UNTIL(prompts()->len == 1);
  OZ_WAIT_UNTIL(sees("3D · Preview"));

  /* Another tool drops nothing unasked. */
  choose_tool("v", "navigate");
  choose_tool("b", "brush");
  oz_user_answer("Apply the Preview?", "Cancel");
  OZ_WAIT_UNTIL(is_chosen("prompt"));
  oz_user_focus(window);
  apply();
  assert_equals_command("--inside 28,20,20");
  const gint64 before = count(0);
  g_assert_true(oz_io_save_mask(mask()->on_image, oz_test_path("start.nii"), NULL, NULL));

  oz_user_click(oz_user_find(window, "prompt_outside"));
  click(OZ_PLANE_AXIAL, points[0], OZ_PROMPT_OUTSIDE);
  choose_tool("b", "brush");
  oz_user_answer("Apply the Preview?", "Apply");
  OZ_WAIT_UNTIL(!has_label(points[0]));
  assert_equals_command("--start start.nii --outside 28,20,20");
  oz_user_focus(window);
  oz_user_do("key ctrl+z");
  OZ_WAIT_UNTIL(has_label(points[0]) && count(0) == before);
  quit();
}

static void test_cine(void) {
  open_scan(0, 3);
  choose_tool("shift+p", "prompt");
  click(OZ_PLANE_AXIAL, (OzVec3){28, 20, MIDDLE}, OZ_PROMPT_INSIDE);
  oz_user_click(oz_user_find(window, "all_frames"));
  apply();
  assert_equals_command("--inside 28,20,20 --all-frames");
  oz_user_do("key ctrl+z");
  OZ_WAIT_UNTIL(count(0) + count(1) + count(2) == 0);
  oz_test_window_destroy();
}

static void test_second_model(void) {
  open_scan(0, 1);
  choose_tool("shift+p", "prompt");
  OZ_WAIT_UNTIL(gtk_widget_get_sensitive(oz_user_find(window, "prompt_card_button")));
  g_assert_null(oz_user_find(window, "prompt_model"));

  g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "organza", "models", NULL);
  g_autofree char *model = g_build_filename(folder, "nnInteractive.safetensors", NULL);
  g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
  g_autofree char *import = g_strdup_printf(
      "import %s -o %s",
      g_test_get_filename(G_TEST_DIST, "engine/models/import/fixtures/interactive.zip", NULL),
      model);
  oz_run_free(oz_run(import));
  choose_tool("b", "brush");
  choose_tool("shift+p", "prompt");
  OZ_WAIT_UNTIL(oz_user_find(window, "prompt_model") != NULL);
  gtk_drop_down_set_selected(GTK_DROP_DOWN(oz_user_find(window, "prompt_model")), 1);
  click(OZ_PLANE_AXIAL, (OzVec3){28, 20, MIDDLE}, OZ_PROMPT_INSIDE);
  g_assert_null(oz_user_find(window, "prompt_model"));
  apply();
  g_assert_nonnull(oz_user_find(window, "prompt_model"));
  g_autofree char *options = g_strconcat("--inside 28,20,20 -m ", model, NULL);
  assert_equals_command(options);
  g_assert_cmpint(remove(model), ==, 0);
  quit();
}

static void set_number(const char *id, double value) {
  gtk_spin_button_set_value(GTK_SPIN_BUTTON(oz_user_find(window, id)), value);
}

static void point_in_3d(OzVec3 point, int dx, int dy) {
  GtkWidget *pane = oz_user_find_type(window, "OzView3d");
  OZ_WAIT_UNTIL(oz_view_3d_get_final_picture(OZ_VIEW_3D(pane)) != NULL);
  const OzProjection projection =
      oz_camera_get_projection(&oz_view_3d_get_final_picture(OZ_VIEW_3D(pane))->camera);
  const OzVec seen =
      oz_projection_place(&projection, (OzVec){(float)point.x, (float)point.y, (float)point.z});
  oz_user_point_at(pane, seen[0] + (float)dx * projection.pixels_per_mm,
                   seen[1] + (float)dy * projection.pixels_per_mm);
}

static void test_plain_tools(void) {
  static const OzVec3 centre = {7, 20, 20};
  open_scan(7, 1);
  choose_tool("shift+y", "threshold");
  set_number("lowest_entry", 500);
  oz_user_do("key Return");
  OZ_WAIT_UNTIL(count(0) == LARGE + SMALL);

  choose_tool("shift+q", "small-islands");
  oz_user_do("key Return");
  OZ_WAIT_UNTIL(count(0) == LARGE);
  oz_user_do("key ctrl+z");
  OZ_WAIT_UNTIL(count(0) == LARGE + SMALL);

  choose_tool("u", "island");
  point_in_3d(centre, 0, 0);
  oz_user_do("click 1");
  OZ_WAIT_UNTIL(count(0) == LARGE);
  oz_user_do("key ctrl+z");
  OZ_WAIT_UNTIL(count(0) == LARGE + SMALL);

  choose_tool("shift+s", "scissors");
  oz_user_click(oz_user_find(window, "cut_outside"));
  for (int i = 0; i < 4; i++) {
    point_in_3d(centre, i == 1 || i == 2 ? 4 : -4, i >= 2 ? 4 : -4);
    if (i == 0)
      oz_user_do("mousedown 1");
  }
  oz_user_do("mouseup 1");
  OZ_WAIT_UNTIL(count(0) == SMALL);

  point_at(OZ_PLANE_AXIAL, centre);
  oz_user_do("key Up ctrl+shift+Up ctrl+shift+Up");
  OZ_WAIT_UNTIL(count(0) == SMALL + 2 * 9);
  g_assert_true(has_label((OzVec3){7, 20, 23}));

  /* Erase does not follow into the next tool. */
  choose_tool("l", "lasso");
  oz_user_click(oz_user_find(window, "erase"));
  choose_tool("g", "fill");
  g_assert_true(gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(oz_user_find(window, "add"))));

  /* The last entry is the structure of the first mask. */
  oz_user_do("key ctrl+n");
  OZ_WAIT_UNTIL(count(0) == 0);
  choose_tool("shift+d", "combine");
  GtkDropDown *partner = GTK_DROP_DOWN(oz_user_find(window, "partner"));
  gtk_drop_down_set_selected(partner,
                             g_list_model_get_n_items(gtk_drop_down_get_model(partner)) - 1);
  oz_user_do("key Return");
  OZ_WAIT_UNTIL(count(0) == SMALL + 2 * 9);
  oz_test_window_destroy();
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/edit/clicking/axis-order", test_axis_order);
  g_test_add_func("/edit/clicking/oblique", test_oblique);
  g_test_add_func("/edit/clicking/undoing-and-correcting", test_undoing_and_correcting);
  g_test_add_func("/edit/clicking/cine", test_cine);
  g_test_add_func("/edit/clicking/second-model", test_second_model);
  g_test_add_func("/edit/clicking/plain-tools", test_plain_tools);
  return oz_test_window_run_tests();
}
