/* What a saved mask holds. */
#include "tests/engine/io/oz-fixture.h"

#include <math.h>

#include "engine/volume/oz-resample.h"

static OzMask *counting_mask(const OzGrid *grid, int n_frames, int n_labels) {
  OzMask *mask = oz_mask_new(grid, n_frames);
  guint16 *labels = oz_mask_ensure_frame(mask, n_frames - 1, NULL);
  for (size_t i = 0; i < oz_grid_count(grid); i++)
    labels[i] = i % n_labels;
  for (int label = 1; label < n_labels; label++)
    oz_mask_set_structure(mask, oz_structure_new(label));
  return mask;
}

static GBytes *save_to_bytes(const OzMask *mask, const char *name) {
  g_autofree char *path = oz_test_scratch_file(name);
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GError) error = NULL;
  oz_io_save_mask(mask, path, NULL, &error);
  g_assert_no_error(error);
  return g_file_load_bytes(file, NULL, NULL, NULL);
}

static OzMask *save_and_load(const OzMask *mask) {
  g_autofree char *path = oz_test_scratch_file("mask.nii.gz");
  g_autoptr(GError) error = NULL;
  oz_io_save_mask(mask, path, NULL, &error);
  g_assert_no_error(error);
  OzMask *loaded = oz_io_load_mask(path, NULL, &error);
  g_assert_no_error(error);
  g_assert_true(oz_grid_equal(&loaded->grid, &mask->grid));
  int last = mask->n_frames - 1;
  size_t size = oz_grid_count(&mask->grid) * sizeof(guint16);
  g_assert_cmpmem(loaded->labels[last], size, mask->labels[last], size);
  return loaded;
}

static int short_at(GBytes *bytes, size_t offset) {
  gint16 value;
  memcpy(&value, (const char *)g_bytes_get_data(bytes, NULL) + offset, sizeof value);
  return value;
}

static void test_smallest_type(void) {
  OzGrid grid = oz_test_grid(101, 103, 31, 1, 1, 2);
  for (int n_labels = 256; n_labels <= 257; n_labels++) {
    g_autoptr(OzMask) mask = counting_mask(&grid, 1, n_labels);
    oz_mask_set_structure(mask, oz_structure_new(999));
    g_autoptr(GBytes) bytes = save_to_bytes(mask, "mask.nii");
    g_assert_cmpint(short_at(bytes, 68), ==, LABEL_INTENT);
    g_assert_cmpint(short_at(bytes, 70), ==, n_labels == 256 ? UINT8 : UINT16);
    g_assert_cmpint(short_at(bytes, 72), ==, n_labels == 256 ? 8 : 16);
    g_autoptr(OzMask) loaded = save_and_load(mask);
    g_assert_cmpuint(loaded->structures->len, ==, n_labels);
  }
}

/* Noise makes the compressor fill its output many times over. */
static void test_zlib_agrees(void) {
  OzGrid grid = oz_test_grid(101, 103, 61, 1, 1, 2);
  g_autoptr(OzMask) mask = counting_mask(&grid, 1, 200);
  g_autoptr(GRand) random = g_rand_new_with_seed(6);
  for (size_t i = 0; i < oz_grid_count(&grid); i++)
    mask->labels[0][i] = g_rand_int_range(random, 0, 200);
  g_autoptr(GBytes) plain = save_to_bytes(mask, "MASK.NII");
  g_autoptr(GBytes) packed = save_to_bytes(mask, "MASK.NII.GZ");
  g_autoptr(GZlibDecompressor) zlib = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  gsize size = g_bytes_get_size(plain), taken, made;
  g_autofree char *unpacked = g_malloc(size + 1);
  g_assert_cmpint(g_converter_convert(G_CONVERTER(zlib), g_bytes_get_data(packed, NULL),
                                      g_bytes_get_size(packed), unpacked, size + 1,
                                      G_CONVERTER_INPUT_AT_END, &taken, &made, NULL),
                  ==, G_CONVERTER_FINISHED);
  g_assert_cmpmem(unpacked, made, g_bytes_get_data(plain, NULL), size);
}

static void test_structures(void) {
  OzGrid grid = oz_test_grid(5, 4, 3, 1, 1, 2);
  g_autoptr(OzMask) mask = counting_mask(&grid, 3, 4);
  OzStructure *structure = mask->structures->pdata[1];
  structure->key = g_strdup("liver");
  structure->name = g_strdup("肝臓 \"<b>\" \\ \n");
  structure->color = 0x00ff01;
  mask->model = g_strdup("abdomen-ct");
  for (OzOrigin origin = OZ_ORIGIN_LOADED; origin <= OZ_ORIGIN_SYNTHETIC; origin++) {
    mask->origin = origin;
    g_autoptr(OzMask) loaded = save_and_load(mask);
    const OzStructure *read = oz_mask_find_structure(loaded, 2);
    g_assert_cmpstr(read->key, ==, structure->key);
    g_assert_cmpstr(read->name, ==, structure->name);
    g_assert_cmphex(read->color, ==, structure->color);
    g_assert_cmpstr(loaded->model, ==, "abdomen-ct");
    g_assert_cmpint(loaded->origin, ==, origin);
    g_assert_cmpint(loaded->n_frames, ==, 3);
    g_assert_cmpmem(loaded->labels[0], 120, (guint16[60]){0}, 120);
    oz_fixture_assert_warning(loaded->warnings, NULL);
  }
}

static void test_repeats_source(void) {
  /* Offset and length of pixdim, the units and everything from qform_code to the sform. */
  const int spans[2][3][2] = {{{76, 32}, {123, 1}, {252, 76}}, {{104, 64}, {500, 4}, {344, 152}}};
  for (int version = 1; version <= 2; version++) {
    const OzFixture fixture = {.version = version,
                               .dim = {3, 5, 4, 3},
                               .datatype = INT16,
                               .units = 3 | 16,
                               .qform_code = 2,
                               .sform_code = 4,
                               .pixdim = {-1, 0.7, 0, 2.1, 33},
                               .quaternion = {0.1, 0.2, 0.3},
                               .offset = {-4.4, 5.5, 6.6},
                               .sform = {{0, -1, 0, 0.1}, {1, 0, 0, 0.2}, {0, 0, 1, 0.3}},
                               .extension = "Doe^Jane",
                               .n_values = 60};
    g_autoptr(GByteArray) source = oz_fixture_encode(&fixture);
    g_autoptr(OzImage) image = oz_fixture_load_image(&fixture);
    g_autoptr(OzMask) mask = oz_mask_new_for_image(image);
    g_autoptr(GBytes) bytes = save_to_bytes(mask, "mask.nii");
    const char *saved = g_bytes_get_data(bytes, NULL);
    g_assert_cmpmem(saved, 4, source->data, 4);
    for (int i = 0; i < 3; i++) {
      const int *span = spans[version - 1][i];
      g_assert_cmpmem(saved + span[0], span[1], source->data + span[0], span[1]);
    }
    g_assert_null(memmem(saved, g_bytes_get_size(bytes), "Doe", 3));
  }
}

static void test_from_grid(void) {
  const double c = cos(0.3), s = sin(0.3);
  OzGrid oblique = {{5, 4, 3}, {{2 * c, -3 * s, 0, -100}, {2 * s, 3 * c, 0, 50}, {0, 0, 4, 7}}};
  g_autoptr(OzMask) upright = counting_mask(&oblique, 1, 60);
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzMask) mask = oz_test_reorder_mask(upright, order);
    g_autoptr(OzMask) loaded = save_and_load(mask);
    /* With both forms present, silence means that they agree. */
    g_assert_cmpint(loaded->source.qform_code, ==, 1);
    g_assert_cmpint(loaded->source.sform_code, ==, 1);
    oz_fixture_assert_warning(loaded->warnings, NULL);
    g_autoptr(OzMask) back = oz_resample_mask(loaded, &oblique, NULL);
    g_assert_cmpmem(back->labels[0], 120, upright->labels[0], 120);
  }
  upright->grid.affine[1][2] = 1;
  g_autoptr(OzMask) sheared = save_and_load(upright);
  g_assert_cmpint(sheared->source.qform_code, ==, 1);
  g_assert_true(oz_grid_equal(&sheared->grid, &upright->grid));
  oz_fixture_assert_warning(sheared->warnings, NULL);
  upright->grid.affine[0][1] = 1;
  g_autoptr(OzMask) skewed = save_and_load(upright);
  g_assert_cmpint(skewed->source.qform_code, ==, 0);
}

static void test_invents_no_orientation(void) {
  OzGrid grid = oz_test_grid(5, 4, 3, 1, 2, 3);
  g_autoptr(OzMask) mask = counting_mask(&grid, 1, 4);
  mask->oriented = FALSE;
  g_autoptr(OzMask) loaded = save_and_load(mask);
  g_assert_false(loaded->oriented);
}

static void test_long_axis(void) {
  for (int length = 32767; length <= 32768; length++) {
    OzGrid grid = oz_test_grid(2, length, 1, 1, 0.125, 1);
    g_autoptr(OzMask) mask = counting_mask(&grid, 1, 4);
    g_autoptr(OzMask) loaded = save_and_load(mask);
    g_assert_cmpint(loaded->source.version, ==, length == 32767 ? 1 : 2);
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/saving/smallest-type", test_smallest_type);
  g_test_add_func("/saving/zlib-agrees", test_zlib_agrees);
  g_test_add_func("/saving/structures", test_structures);
  g_test_add_func("/saving/repeats-source", test_repeats_source);
  g_test_add_func("/saving/from-grid", test_from_grid);
  g_test_add_func("/saving/invents-no-orientation", test_invents_no_orientation);
  g_test_add_func("/saving/long-axis", test_long_axis);
  return g_test_run();
}
