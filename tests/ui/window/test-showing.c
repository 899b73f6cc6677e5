/* What the real window tells, hides and remembers. Needs an X server and xdotool. */
#include "tests/support/oz-test-window.h"
#include "tests/support/oz-test.h"

static void open_patient(void) {
  OzImage *image = oz_test_cyst_image(1);
  image->patient_name = g_strdup("Secret, <b>Jane</b>");
  image->patient_id = g_strdup("secret-17");
  image->date = g_strdup("2024-03-31");
  image->series_description = g_strdup("Venous");
  g_ptr_array_add(image->warnings, g_strdup("A file was set aside: secret.dcm"));
  oz_test_window_set_scan(image, "secret-scan");
  oz_test_window_set_mask(oz_test_cyst_mask(1, 0), OZ_ROLE_MASK, "secret-mask.nii");
  oz_test_window_set_mask(oz_test_cyst_mask(1, 2), OZ_ROLE_TRUTH, "secret-truth.nii");
  OZ_WAIT_UNTIL(oz_state_get_comparison(state) != NULL);
}

static gboolean any_window_shows(const char *pattern) {
  GListModel *windows = gtk_window_get_toplevels();
  gboolean found = FALSE;
  for (guint i = 0; i < g_list_model_get_n_items(windows); i++) {
    g_autoptr(GtkWindow) each = g_list_model_get_item(windows, i);
    const char *title = gtk_window_get_title(each);
    found |=
        oz_user_sees(each, pattern) || (title != NULL && g_pattern_match_simple(pattern, title));
  }
  return found;
}

static void test_presentation(void) {
  oz_test_window_start_with_mask();
  open_patient();
  g_assert_true(sees("Secret, <b>Jane</b>  ·  secret-17"));
  g_assert_true(sees("2024-03-31  ·  Venous"));
  oz_feature_host_show_toast(OZ_FEATURE_HOST(window), "Saved “secret.nii”");
  oz_state_go_to(state, OZ_ROLE_MASK, CYST);
  GtkWidget *letter = oz_user_find(window, "left_letter");
  oz_user_wait_for_paint(window);
  int usual_height = gtk_widget_get_height(letter);

  oz_user_do("key F5");
  OZ_WAIT_UNTIL(oz_state_get_presenting(state));
  oz_feature_host_show_error(OZ_FEATURE_HOST(window), "Failed", "secret.nii: No space left");
  oz_user_do("key ctrl+o ctrl+s b space");
  /* The slices play to the end of the structures, and back. */
  OZ_WAIT_UNTIL(sees("*26*30"));
  OZ_WAIT_UNTIL(!sees("*26*30"));
  g_assert_true(sees("*25*30"));
  g_assert_false(any_window_shows("*ecret*") || any_window_shows("*2024*"));
  g_assert_null(oz_feature_host_get_dialogs(OZ_FEATURE_HOST(window))->chooser);
  g_assert_true(sees("Cyst") && sees("*not a medical device"));
  g_assert_cmpint(gtk_widget_get_height(letter), >, 1.4 * usual_height);

  oz_user_do("key Escape");
  OZ_WAIT_UNTIL(oz_user_sees(oz_user_find_dialog("Failed"), "No space left"));
  g_assert_false(any_window_shows("*ecret*"));
  oz_user_answer("Failed", "Close");
  g_assert_false(oz_player_get_playing(oz_viewer_get_player(window->viewer)));
  oz_test_window_close();
}

static void pasted_cb(GObject *clipboard, GAsyncResult *result, gpointer picture) {
  *(GdkTexture **)picture =
      gdk_clipboard_read_texture_finish(GDK_CLIPBOARD(clipboard), result, NULL);
}

static GBytes *pixels_of(GdkTexture *picture) {
  size_t stride = sizeof(guint32) * gdk_texture_get_width(picture);
  size_t size = stride * gdk_texture_get_height(picture);
  guchar *pixels = g_malloc(size);
  gdk_texture_download(picture, pixels, stride);
  return g_bytes_new_take(pixels, size);
}

static void test_names_from_files(void) {
  g_autofree char *folder = oz_test_scratch_file("masks");
  g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
  for (int label = CYST; label <= NODE; label++) {
    g_autoptr(OzMask) both = oz_test_cyst_mask(1, 0), one = oz_mask_new(&both->grid, 1);
    guint16 *labels = oz_mask_ensure_frame(one, 0, NULL);
    for (size_t i = 0; i < oz_grid_count(&one->grid); i++)
      labels[i] = both->labels[0][i] == label;
    oz_mask_set_structure(one, oz_structure_new(1));
    g_autofree char *path =
        g_build_filename(folder, label == CYST ? "Doe_cyst.nii" : "spleen.nii", NULL);
    g_assert_true(oz_io_save_mask(one, path, NULL, NULL));
  }
  oz_test_window_start();
  oz_test_window_set_scan(oz_test_cyst_image(1), "scan.nii");
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_MASK, folder);
  oz_feature_host_load_layer(OZ_FEATURE_HOST(window), OZ_ROLE_TRUTH, folder);
  OZ_WAIT_UNTIL(sees("Doe_cyst") && oz_state_get_comparison(state) != NULL);
  oz_user_do("key ctrl+d ctrl+l F5");
  OZ_WAIT_UNTIL(sees("Label 1") && sees("spleen"));
  gtk_widget_activate_action(GTK_WIDGET(window), "win.measurements", NULL);
  oz_user_wait_for_paint(window);
  oz_state_set_pointer(state, (int[]){50, 30, 22});
  g_assert_true(sees("*Mask: Label 1*"));
  g_assert_false(sees("*Doe*"));
  oz_user_do("key Escape ctrl+shift+h");
  OZ_WAIT_UNTIL(sees("Doe_cyst"));
  oz_test_window_close();
}

/* The two frames are drawn alike. */
static void test_a_picture_names_its_frame(void) {
  oz_test_window_start();
  oz_test_window_set_scan(oz_test_cyst_image(2), "cine.nii");
  oz_state_set_contrast(state, (OzContrast){1, 1000});
  gtk_widget_activate_action(GTK_WIDGET(window), "win.axial", NULL);
  g_autoptr(GBytes) first = NULL, second = NULL;
  for (int frame = 0; frame < 2; frame++) {
    oz_state_set_frame(state, frame);
    oz_user_wait_for_paint(window);
    g_autoptr(GdkTexture) picture = oz_viewer_take_picture(window->viewer);
    *(frame == 0 ? &first : &second) = pixels_of(picture);
  }
  g_assert_cmpuint(g_bytes_get_size(first), ==, g_bytes_get_size(second));
  g_assert_false(g_bytes_equal(first, second));
  oz_test_window_close();
}

/* The strip takes its width from the pane, once a worker has counted the errors. */
static void wait_for_error_strip(void) {
  OZ_WAIT_UNTIL(oz_user_find_type(window, "OzErrorStrip") != NULL);
  oz_user_wait_for_paint(window);
}

static void test_pictures(void) {
  const int in_cyst[3] = {50, 30, 22};
  g_autofree char *typed = oz_test_scratch_file("view"), *path = g_strconcat(typed, ".png", NULL);
  oz_test_window_start_with_mask();
  open_patient();
  gtk_toggle_button_set_active(window->warning_button, FALSE);
  oz_state_set_crosshair_voxel(state, in_cyst);
  gtk_widget_activate_action(GTK_WIDGET(window), "win.axial", NULL);
  wait_for_error_strip();
  guint32 on_screen = oz_test_window_pixel(oz_test_window_slice(OZ_PLANE_AXIAL), in_cyst);
  g_assert_false(is_grey(on_screen));

  /* Between two frames, as while slices play. */
  oz_state_set_slice(state, OZ_PLANE_AXIAL, 3);
  oz_state_set_crosshair_voxel(state, in_cyst);
  oz_window_save_picture(window, typed);
  OZ_WAIT_UNTIL(sees("Saved “view.png”"));
  g_autoptr(GdkTexture) saved = gdk_texture_new_from_filename(path, NULL);
  g_autoptr(GBytes) pixels = pixels_of(saved);
  OzView view = oz_slice_view_get_view(oz_test_window_slice(OZ_PLANE_AXIAL));
  double at[2];
  oz_view_voxel_to_screen(&view, in_cyst, at);
  size_t index = (size_t)(2 * at[1]) * gdk_texture_get_width(saved) + (size_t)(2 * at[0]);
  g_assert_cmphex(((const guint32 *)g_bytes_get_data(pixels, NULL))[index] & 0xffffff, ==,
                  on_screen);
  oz_window_save_picture(window, typed);
  oz_user_answer("Replace the File?", "Cancel");

  /* The same case under no name copies the same picture, so that tells nothing of the patient. */
  oz_test_window_set_scan(oz_test_cyst_image(1), "other");
  oz_test_window_set_mask(oz_test_cyst_mask(1, 0), OZ_ROLE_MASK, "a.nii");
  oz_test_window_set_mask(oz_test_cyst_mask(1, 2), OZ_ROLE_TRUTH, "b.nii");
  wait_for_error_strip();
  oz_state_set_crosshair_voxel(state, in_cyst);
  oz_user_focus(window);
  oz_user_do("key ctrl+shift+c");
  OZ_WAIT_UNTIL(sees("Copied the view"));
  g_autoptr(GdkTexture) copied = NULL;
  gdk_clipboard_read_texture_async(gtk_widget_get_clipboard(GTK_WIDGET(window)), NULL, pasted_cb,
                                   &copied);
  OZ_WAIT_UNTIL(copied != NULL);
  g_autoptr(GBytes) copied_pixels = pixels_of(copied);
  g_assert_true(g_bytes_equal(pixels, copied_pixels));
  oz_test_window_close();
}

static void test_every_pane_has_its_scale_bar_in_a_picture(void) {
  oz_test_window_start_with_mask();
  g_autoptr(GdkTexture) picture = oz_viewer_take_picture(window->viewer);
  g_autoptr(GBytes) bytes = pixels_of(picture);
  const guint32 *pixels = g_bytes_get_data(bytes, NULL);
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    graphene_rect_t pane;
    g_assert_true(gtk_widget_compute_bounds(GTK_WIDGET(oz_test_window_slice(plane)),
                                            GTK_WIDGET(window->viewer), &pane));
    size_t x = 2 * (size_t)(pane.origin.x + pane.size.width - 20);
    size_t y = 2 * (size_t)(pane.origin.y + pane.size.height - 10);
    g_assert_cmphex(pixels[y * gdk_texture_get_width(picture) + x], ==, 0xffdeddda);
  }
  oz_test_window_close();
}

static void test_remembering(void) {
  oz_test_window_start_with_mask();
  oz_test_window_set_scan(oz_test_cyst_image(1), "R&D_<1>.nii");
  oz_user_do("key ctrl+3 o d F9");
  OZ_WAIT_UNTIL(!sees("Segment"));
  gtk_window_set_default_size(GTK_WINDOW(window), 1100, 640);
  OZ_WAIT_UNTIL(gtk_widget_get_width(GTK_WIDGET(window)) < 1200);
  oz_test_window_close();

  oz_test_window_start();
  const OzDisplaySettings *display = oz_state_get_display(state);
  g_assert_cmpint(display->layout, ==, OZ_PLANE_SAGITTAL);
  g_assert_cmpint(display->style, ==, OZ_STYLE_OUTLINE);
  g_assert_cmpfloat_with_epsilon(display->opacity, 0.5, 1e-9);
  g_assert_cmpint(gtk_widget_get_width(GTK_WIDGET(window)), <, 1200);
  g_assert_false(gtk_widget_get_visible(window->side_bar));
  gtk_widget_set_visible(window->side_bar, TRUE);

  /* The scan was never written, so opening it again names it as missing. */
  oz_user_click(oz_user_find_text(window, "R&D_<1>.nii"));
  OZ_WAIT_UNTIL(oz_user_sees(oz_user_find_dialog("Could Not Open*"), "*R&D_<1>.nii*"));
  oz_user_answer("Could Not Open*", "Close");
  gtk_widget_activate_action(GTK_WIDGET(window), "win.forget-recent", NULL);
  OZ_WAIT_UNTIL(!sees("R&D*"));
  oz_test_window_close();
}

/* Any warning from GTK fails it. */
static void test_recent_name_of_one_letter(void) {
  oz_test_window_start();
  oz_test_window_set_scan(oz_test_cyst_image(1), "i");
  oz_test_window_close();
  oz_test_window_start();
  OZ_WAIT_UNTIL(sees("i"));
  oz_user_wait_for_paint(window);
  oz_test_window_close();
}

static void take_keys(GHashTable *taken, const char *keys) {
  g_auto(GStrv) each = g_strsplit(keys, " ", 0);
  for (char **name = each; *name != NULL; name++) {
    guint key;
    GdkModifierType modifiers;
    g_assert_true(gtk_accelerator_parse(*name, &key, &modifiers));
    if (!g_hash_table_add(taken, gtk_accelerator_name(key, modifiers)))
      g_error("Two commands have the key %s", *name);
  }
}

static void test_shortcuts(void) {
  oz_test_window_start();
  g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < window->tools->len; i++)
    take_keys(taken, ((const OzTool *)window->tools->pdata[i])->key);
  for (guint i = 0; i < window->commands->len; i++) {
    const OzAddedCommand *added = window->commands->pdata[i];
    if (added->command->keys != NULL)
      take_keys(taken, added->command->keys);
  }
  oz_user_do("key ctrl+question");
  OZ_WAIT_UNTIL(any_window_shows("*Shortcuts") && any_window_shows("Ctrl"));
  oz_test_window_close();
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/showing/presentation", test_presentation);
  g_test_add_func("/showing/names-from-files", test_names_from_files);
  g_test_add_func("/showing/frame-number", test_a_picture_names_its_frame);
  g_test_add_func("/showing/pictures", test_pictures);
  g_test_add_func("/showing/scale-bars", test_every_pane_has_its_scale_bar_in_a_picture);
  g_test_add_func("/showing/shortcuts", test_shortcuts);
  g_test_add_func("/showing/remembering", test_remembering);
  g_test_add_func("/showing/recent-name-of-one-letter", test_recent_name_of_one_letter);
  return oz_test_window_run_tests();
}
