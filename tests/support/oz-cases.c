#include "tests/support/oz-cases.h"

#define SIDE 24

static OzGrid grid(void) {
  return oz_test_grid(SIDE, SIDE, 4, 2, 2, 3);
}

const char *oz_cases_path(const char *name) {
  g_autofree char *path = oz_test_scratch_file(name);
  return g_intern_string(path);
}

const char *oz_cases_model(const char *fixture) {
  g_autofree char *name = g_strconcat(fixture, ".safetensors", NULL);
  return g_test_get_filename(G_TEST_DIST, "engine/models/fixtures", name, NULL);
}

static const char *prepare(const char *name) {
  g_autofree char *folder = g_path_get_dirname(oz_cases_path(name));
  g_assert_cmpint(g_mkdir_with_parents(folder, 0777), ==, 0);
  return oz_cases_path(name);
}

void oz_cases_write_scan(const char *name, guint seed, int n_frames) {
  const OzGrid place = grid();
  g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
  gint16 *values = g_new(gint16, oz_grid_count(&place) * n_frames);
  for (size_t i = 0; i < oz_grid_count(&place) * n_frames; i++)
    values[i] = (gint16)g_rand_int_range(rand, -200, 300);
  g_autoptr(OzImage) image = oz_image_new(&place, n_frames, OZ_INT16, values);
  oz_image_finish(image);
  g_assert_true(oz_io_save_image(image, prepare(name), NULL, NULL));
}

void oz_cases_write_bar(const char *name, int width) {
  const OzGrid place = grid();
  g_autoptr(OzMask) mask = oz_mask_new(&place, 1);
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  for (size_t i = 0; i < oz_grid_count(&place); i++)
    labels[i] = (int)(i % SIDE) < width ? 4 : 0;
  oz_mask_set_structure(mask, oz_structure_new(4));
  g_assert_true(oz_io_save_mask(mask, prepare(name), NULL, NULL));
}

void oz_cases_write_text(const char *name, const char *text) {
  g_assert_true(g_file_set_contents(prepare(name), text, -1, NULL));
}

char *oz_cases_read_text(const char *name) {
  char *text = NULL;
  g_file_get_contents(oz_cases_path(name), &text, NULL, NULL);
  return text;
}
