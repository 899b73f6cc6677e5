/* In the real window: dropping files from another program, the list of models, the box, and the
 * search for a structure. */
#include <glib/gstdio.h>

#include "tests/support/oz-test-window.h"
#include "tests/support/oz-test.h"
#include "ui/segment/oz-box-tool.h"
#include "ui/segment/oz-model-dialog.h"
#include "ui/segment/oz-model-library.h"
#include "ui/segment/oz-model-picker.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define CHECK_LEAKS(on) ((on) ? __lsan_enable() : __lsan_disable())
#else
#define CHECK_LEAKS(on) ((void)(on))
#endif

static const char *download(const char *name) {
  g_autoptr(GFile) from = g_file_new_for_path(
      g_test_get_filename(G_TEST_DIST, "engine/models/fixtures", "compact.safetensors", NULL));
  g_autoptr(GFile) to = g_file_new_for_path(oz_test_path(name));
  g_assert_true(g_file_copy(from, to, G_FILE_COPY_NONE, NULL, NULL, NULL, NULL));
  return oz_test_path(name);
}

/* Dragging */

typedef struct {
  GSubprocess *process;
  GDataInputStream *lines;
  char *id;
} Source;

static Source source_start(void) {
  Source source = {0};
  source.process =
      g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL,
                       g_test_get_filename(G_TEST_BUILT, "tests/ui/segment", "drag-source", NULL),
                       oz_test_path("uris"), NULL);
  source.lines = g_data_input_stream_new(g_subprocess_get_stdout_pipe(source.process));
  source.id = g_data_input_stream_read_line(source.lines, NULL, NULL, NULL);
  oz_user_do("windowmove --sync %s 0 850", source.id);
  return source;
}

static void source_stop(Source *source) {
  g_subprocess_force_exit(source->process);
  g_subprocess_wait(source->process, NULL, NULL);
  g_object_unref(source->lines);
  g_object_unref(source->process);
  g_free(source->id);
}

static gboolean has_spoken(Source *source) {
  return g_pollable_input_stream_is_readable(
      G_POLLABLE_INPUT_STREAM(g_subprocess_get_stdout_pipe(source->process)));
}

static void expect_line(Source *source, const char *expected) {
  g_autofree char *line = g_data_input_stream_read_line(source->lines, NULL, NULL, NULL);
  g_assert_cmpstr(line, ==, expected);
}

/* A hand is never still, and each program needs a motion to go on. */
static gboolean tremble_until(gboolean met) {
  static int step = 12;
  if (!met)
    oz_user_do("mousemove_relative -- %d 0", step = -step);
  return met;
}

static gboolean welcomes_drop(GtkWidget *widget) {
  while (g_main_context_iteration(NULL, FALSE))
    continue;
  while (widget != NULL && !(gtk_widget_get_state_flags(widget) & GTK_STATE_FLAG_DROP_ACTIVE))
    widget = gtk_widget_get_parent(widget);
  return widget != NULL;
}

static void drop(Source *source, const char *path, gpointer place) {
  g_autofree char *uri = g_filename_to_uri(path, NULL, NULL),
                  *list = g_strconcat(uri, "\r\n", NULL);
  g_assert_true(g_file_set_contents(oz_test_path("uris"), list, -1, NULL));
  oz_user_wait_for_paint(place);
  oz_user_do("windowraise %s mousemove --window %s 30 20 mousedown 1", source->id, source->id);
  OZ_WAIT_UNTIL(tremble_until(has_spoken(source)));
  expect_line(source, "began");
  oz_user_point_at(place, gtk_widget_get_width(place) / 2.0, gtk_widget_get_height(place) / 2.0);
  OZ_WAIT_UNTIL(tremble_until(welcomes_drop(place)));
  /* The answer must reach the source before the release does. */
  gdk_display_sync(gtk_widget_get_display(place));
  /* GTK 4.8 never frees the X11 stream through which it reads a drop. */
  CHECK_LEAKS(FALSE);
  oz_user_do("mouseup 1");
  OZ_WAIT_UNTIL(has_spoken(source));
  CHECK_LEAKS(TRUE);
  expect_line(source, "ended");
}

static GtkWidget *find_models(void) {
  g_autoptr(GList) windows = gtk_window_list_toplevels();
  for (GList *each = windows; each != NULL; each = each->next)
    if (OZ_IS_MODEL_DIALOG(each->data) && gtk_widget_get_mapped(each->data))
      return each->data;
  return NULL;
}

static OzModelPicker *picker(void) {
  return oz_model_picker_get(OZ_FEATURE_HOST(window));
}

static guint count_models(void) {
  return oz_feature_host_get_models(OZ_FEATURE_HOST(window))->models->len;
}

static const char *chosen_id(void) {
  const OzModel *model = oz_model_picker_get_chosen(picker());
  return model != NULL ? oz_model_get_card(model)->id : "";
}

static void remove_selected(void) {
  const guint count = count_models();
  oz_user_press(oz_user_find(find_models(), "remove_button"));
  oz_user_answer("Remove the Model?", "Remove");
  OZ_WAIT_UNTIL(count_models() == count - 1);
}

static void test_drops(void) {
  g_autoptr(OzImage) image = oz_test_cyst_image(1);
  g_autoptr(OzMask) mask = oz_test_cyst_mask(1, 0);
  g_assert_true(oz_io_save_image(image, oz_test_path("a scän #1.nii"), NULL, NULL));
  g_assert_true(oz_io_save_mask(mask, oz_test_path("mask.nii.gz"), NULL, NULL));
  oz_test_window_start();
  Source source = source_start();
  drop(&source, oz_test_path("a scän #1.nii"), window->pages);
  OZ_WAIT_UNTIL(sees("a scän #1.nii"));
  drop(&source, oz_test_path("mask.nii.gz"), oz_window_get_child(window, "truth_row"));
  OZ_WAIT_UNTIL(oz_state_get_layer(state, OZ_ROLE_TRUTH) != NULL);
  drop(&source, oz_test_path("mask.nii.gz"), oz_test_window_pane(OZ_PLANE_AXIAL));
  OZ_WAIT_UNTIL(oz_state_get_comparison(state) != NULL);

  drop(&source, download("mine.safetensors"), oz_window_get_child(window, "mask_row"));
  OZ_WAIT_UNTIL(oz_user_sees(find_models(), "mine  ·  In your folder of models"));
  g_assert_cmpstr(chosen_id(), ==, "mine");
  g_assert_cmpint(g_mkdir_with_parents(oz_test_path("results/fold_0"), 0700), ==, 0);
  g_assert_true(
      g_file_set_contents(oz_test_path("results/fold_0/checkpoint_final.pth"), "", 0, NULL));
  drop(&source, oz_test_path("results"), find_models());
  OZ_WAIT_UNTIL(oz_user_sees(oz_user_find_dialog("Could Not Add the Model"), "*needs plans.json*"));
  oz_user_answer("Could Not Add the Model", "Close");
  remove_selected();
  g_assert_true(g_file_test(oz_test_path("mine.safetensors"), G_FILE_TEST_EXISTS));
  source_stop(&source);
  oz_test_window_close();
}

static void test_clashes(void) {
  oz_test_window_start();
  OZ_WAIT_UNTIL(!oz_model_picker_is_refreshing(picker()));
  const guint n_bundled = count_models();
  oz_user_do("key ctrl+shift+m");
  OZ_WAIT_UNTIL(oz_user_sees(find_models(), "*Comes with Organza"));
  g_assert_null(oz_user_find(find_models(), "remove_button"));

  oz_feature_host_add_model(OZ_FEATURE_HOST(window), download("heart-mr.safetensors"));
  OZ_WAIT_UNTIL(oz_user_find_dialog("This Name Is Taken") != NULL);
  g_assert_false(oz_user_sees(oz_user_find_dialog("This Name Is Taken"), "Replace"));
  oz_user_answer("This Name Is Taken", "Keep Both");
  OZ_WAIT_UNTIL(g_str_equal(chosen_id(), "heart-mr-2"));

  const OzModel *first = oz_model_picker_get_chosen(picker());
  oz_feature_host_add_model(OZ_FEATURE_HOST(window), download("heart-mr-2.safetensors"));
  oz_user_answer("This Name Is Taken", "Replace");
  OZ_WAIT_UNTIL(oz_model_picker_get_chosen(picker()) != first);
  g_assert_cmpstr(chosen_id(), ==, "heart-mr-2");
  g_assert_cmpuint(count_models(), ==, n_bundled + 1);
  remove_selected();
  g_assert_null(oz_user_find(find_models(), "remove_button"));
  oz_test_window_close();
}

static void test_a_converted_model(void) {
  const char *stem =
      g_test_get_filename(G_TEST_DIST, "engine/segment/patches/fixtures", "old-plans", NULL);
  g_autofree char *scan = g_strconcat(stem, ".nii.gz", NULL),
                  *model = g_strconcat(stem, ".safetensors", NULL);
  oz_test_window_start();
  oz_feature_host_open(OZ_FEATURE_HOST(window), &(OzOpenRequest){.image = scan});
  OZ_WAIT_UNTIL(sees("old-plans.nii.gz"));
  oz_feature_host_add_model(OZ_FEATURE_HOST(window), model);
  OZ_WAIT_UNTIL(sees("Finds 117 structures*"));
  oz_user_press(oz_user_find(window, "segment_button"));
  OZ_WAIT_UNTIL(sees("Took *") && oz_user_find(window, "search_entry") != NULL);
  g_assert_false(oz_mask_frame_is_empty(oz_state_get_layer(state, OZ_ROLE_MASK)->mask, 0));
  remove_selected();
  oz_test_window_set_scan(oz_test_cyst_image(1), "other.nii");
  oz_test_window_close();
}

/* The box */

#define WAIT_FOR_BOX(...)                                                                          \
  OZ_WAIT_UNTIL(oz_box_tool_get_box(OZ_FEATURE_HOST(window)) != NULL &&                            \
                memcmp(oz_box_tool_get_box(OZ_FEATURE_HOST(window)), &(OzBox){__VA_ARGS__},        \
                       sizeof(OzBox)) == 0)

static void drag_between(OzPlane plane, const int from[3], const int to[3]) {
  oz_test_window_point_at(plane, from);
  oz_user_do("mousedown 1");
  oz_test_window_point_at(plane, to);
  oz_user_do("mouseup 1");
}

static void test_box(void) {
  oz_test_window_start_with_mask();
  oz_user_do("key z");
  OZ_WAIT_UNTIL(sees("Remove the Box"));
  drag_between(OZ_PLANE_AXIAL, (int[]){10, 5, 15}, (int[]){40, 30, 15});
  WAIT_FOR_BOX({10, 5, 0}, {40, 30, 29});
  g_assert_true(sees("Segment Box") && sees("Box: 62 × 52 × 120 mm"));
  /* A side, a corner, and all of it, which stops at the edge of the scan. */
  drag_between(OZ_PLANE_CORONAL, (int[]){25, 20, 29}, (int[]){28, 20, 22});
  WAIT_FOR_BOX({10, 5, 0}, {40, 30, 22});
  drag_between(OZ_PLANE_SAGITTAL, (int[]){30, 5, 0}, (int[]){30, 8, 6});
  WAIT_FOR_BOX({10, 8, 6}, {40, 30, 22});
  drag_between(OZ_PLANE_AXIAL, (int[]){25, 20, 15}, (int[]){50, 22, 15});
  WAIT_FOR_BOX({29, 10, 6}, {59, 32, 22});
  oz_user_do("key Delete");
  OZ_WAIT_UNTIL(sees("Segment"));

  /* Coronal slices count from the front, which this file stores last. */
  oz_user_do("key bracketleft Up Up bracketright");
  WAIT_FOR_BOX({0, 0, 15}, {59, 39, 17});
  GtkWidget *title = oz_user_find_text(window->tool_options, "Coronal");
  gtk_widget_grab_focus(gtk_widget_get_next_sibling(title));
  oz_user_do("key 1 1 Tab");
  WAIT_FOR_BOX({0, 0, 15}, {59, 29, 17});
  oz_user_do("key 3 5");
  GtkEditable *typed = GTK_EDITABLE(gtk_window_get_focus(GTK_WINDOW(window)));
  OZ_WAIT_UNTIL(g_str_equal(gtk_editable_get_text(typed), "35"));

  oz_feature_host_segment_with(OZ_FEATURE_HOST(window), download("tiny.safetensors"));
  oz_user_answer("This Model Does Not Suit the Scan", "Run Anyway");
  WAIT_FOR_BOX({0, 5, 15}, {59, 29, 17});
  OZ_WAIT_UNTIL(sees("Took *"));
  OzMaskLayer *result = oz_state_get_layer(state, OZ_ROLE_MASK);
  g_assert_false(oz_mask_frame_is_empty(result->mask, 0));
  for (size_t i = 0; i < oz_grid_count(&result->mask->grid); i++)
    g_assert_true(result->mask->labels[0][i] == 0 ||
                  (i / 2400 >= 15 && i / 2400 <= 17 && i / 60 % 40 >= 5 && i / 60 % 40 <= 29));

  oz_test_window_set_scan(oz_test_cyst_image(1), "other.nii");
  g_assert_null(oz_box_tool_get_box(OZ_FEATURE_HOST(window)));
  oz_test_window_close();
}

/* The search */

static gboolean lists(const char *name) {
  return oz_user_sees(window->structure_list, name);
}

static void test_short_list_after_a_long_one(void) {
  oz_test_window_start_with_mask();
  OzMaskLayer *few = oz_state_get_layer(state, OZ_ROLE_MASK);
  OzMask *many = oz_test_cyst_mask(1, 0);
  for (int label = 3; label <= 500; label++)
    oz_mask_set_structure(many, oz_structure_new(label));
  many->labels[0][7 + 60 * 8 + 2400 * 9] = 500;
  oz_test_window_set_mask(many, OZ_ROLE_MASK, "many.nii");
  oz_state_go_to(state, OZ_ROLE_MASK, 500);
  OZ_WAIT_UNTIL(lists("Label 500"));
  oz_user_wait_for_paint(window->structure_list);
  oz_state_select_layer(state, few);
  oz_user_wait_for_paint(window->structure_list);
  g_assert_true(lists("Cyst") && lists("Node") && !lists("Label *"));
  oz_test_window_close();
}

static void test_search(void) {
  oz_test_window_start_with_mask();
  g_assert_null(oz_user_find(window, "search_entry"));
  OzMask *mask = oz_test_cyst_mask(1, 0);
  for (int label = 3; label <= 117; label++) {
    OzStructure *structure = oz_structure_new(label);
    structure->name = label == 90
                          ? g_strdup("Œsophage épais")
                          : g_strdup_printf("rib_%s_%d", label % 2 ? "left" : "right", label / 2);
    oz_mask_set_structure(mask, structure);
  }
  mask->labels[0][7 + 60 * 8 + 2400 * 9] = 105;
  oz_test_window_set_mask(mask, OZ_ROLE_MASK, "many.nii");
  OZ_WAIT_UNTIL(oz_user_find(window, "search_entry") != NULL);

  /* Its letters are not the tools' keys, and Return passes over what is absent. */
  oz_user_do("key ctrl+f type '5 LEFT'");
  OZ_WAIT_UNTIL(lists("rib_left_5") && lists("rib_left_15") && !lists("rib_right*"));
  g_assert_cmpstr(oz_toolbox_get_active(oz_state_get_toolbox(state))->id, ==, "navigate");
  oz_user_do("key Return");
  OZ_WAIT_UNTIL(oz_state_get_selected(state, OZ_ROLE_MASK) == 105);
  g_assert_cmpmem(oz_state_get_crosshair_voxel(state), 3 * sizeof(int), ((int[]){7, 8, 9}),
                  3 * sizeof(int));
  oz_user_click(oz_user_find(window, "all_check"));
  OZ_WAIT_UNTIL(oz_state_is_hidden(state, OZ_ROLE_MASK, 11));
  g_assert_true(oz_state_is_hidden(state, OZ_ROLE_MASK, 105));
  g_assert_false(oz_state_is_hidden(state, OZ_ROLE_MASK, 10));

  oz_user_do("key ctrl+f type EPAIS");
  OZ_WAIT_UNTIL(lists("Œsophage épais") && !lists("rib*"));
  oz_user_click(oz_user_find_text(window->structure_list, "Œsophage épais"));
  OZ_WAIT_UNTIL(oz_state_get_selected(state, OZ_ROLE_MASK) == 90);
  oz_user_do("key ctrl+f type 116");
  OZ_WAIT_UNTIL(lists("rib_right_58") && !lists("rib_left*"));
  oz_user_do("type 0");
  OZ_WAIT_UNTIL(lists("No structure has*"));
  oz_user_do("key Escape");
  OZ_WAIT_UNTIL(lists("Œsophage épais") && lists("rib_left_44"));

  /* The brush's menu of structures */
  oz_feature_host_choose_tool(OZ_FEATURE_HOST(window), "brush");
  oz_user_wait_for_paint(window);
  GtkWidget *menu = oz_user_find(window, "structure");
  oz_user_click(menu);
  OZ_WAIT_UNTIL(oz_user_sees(menu, "Cyst"));
  oz_user_do("type rib_right_57");
  OZ_WAIT_UNTIL(oz_user_sees(menu, "rib_right_57") && !oz_user_sees(menu, "rib_right_58"));
  oz_user_click(oz_user_find_text(menu, "rib_right_57"));
  OZ_WAIT_UNTIL(oz_state_get_selected(state, OZ_ROLE_MASK) == 114);
  oz_test_window_close();
}

/* Islands of a large structure are found on a worker, while the next click comes. */
static void test_quick_clicks_on_islands(void) {
  const OzGrid grid = oz_test_grid(100, 100, 50, 1, 1, 1);
  OzImage *image = oz_image_new(&grid, 1, OZ_UINT8, g_malloc0(oz_grid_count(&grid)));
  OzMask *mask = oz_mask_new(&grid, 1);
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  for (size_t i = 0; i < oz_grid_count(&grid); i++)
    labels[i] = i % 100 != 10 && i % 100 != 20;
  oz_mask_set_structure(mask, oz_structure_new(1));
  oz_test_window_start();
  oz_test_window_set_scan(image, "scan.nii");
  oz_test_window_set_mask(mask, OZ_ROLE_MASK, "mask.nii");
  oz_feature_host_choose_tool(OZ_FEATURE_HOST(window), "island");
  oz_user_wait_for_paint(window);
  gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(oz_user_find(window, "whole_island")), TRUE);
  const OzView view = oz_slice_view_get_view(oz_test_window_slice(OZ_PLANE_AXIAL));
  for (int i = 3; i < 18; i += 4) {
    double at[2];
    oz_view_voxel_to_screen(&view, (int[]){i, 50, 25}, at);
    oz_toolbox_press(oz_state_get_toolbox(state), &(OzPointer){&view, at[0], at[1], .n_press = 1});
    oz_toolbox_release(oz_state_get_toolbox(state));
  }
  const OzMaskLayer *layer = oz_state_get_layer(state, OZ_ROLE_MASK);
  g_assert_cmpfloat_with_epsilon(oz_mask_layer_find_stats(layer, 0, 1)->volume_ml, 490, 1e-3);
  OZ_WAIT_UNTIL(oz_mask_layer_find_stats(layer, 0, 1)->volume_ml < 400);
  g_assert_cmpfloat_with_epsilon(oz_mask_layer_find_stats(layer, 0, 1)->volume_ml, 395, 1e-3);
  gtk_window_close(GTK_WINDOW(window));
  oz_user_answer("Save the Mask?", "Discard");
  OZ_WAIT_UNTIL(window == NULL);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/choosing/drops", test_drops);
  g_test_add_func("/choosing/clashes", test_clashes);
  g_test_add_func("/choosing/a-converted-model", test_a_converted_model);
  g_test_add_func("/choosing/box", test_box);
  g_test_add_func("/choosing/short-list-after-a-long-one", test_short_list_after_a_long_one);
  g_test_add_func("/choosing/search", test_search);
  g_test_add_func("/choosing/quick-clicks-on-islands", test_quick_clicks_on_islands);
  return oz_test_window_run_tests();
}
