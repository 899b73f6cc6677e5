#include "tests/engine/io/oz-fixture.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_counting(const OzImage *image, size_t count) {
  g_assert_nonnull(image);
  g_assert_cmpuint(oz_grid_count(&image->grid) * image->n_frames, ==, count);
  for (size_t i = 0; i < count; i++)
    g_assert_cmpfloat(oz_fixture_value(image, i), ==, i % 30);
}

static void test_types(void) {
  const struct {
    int datatype;
    double values[3];
  } cases[] = {
      {UINT8, {0, 1, 255}},       {INT8, {-128, 1, 127}},        {UINT16, {0, 258, 65535}},
      {INT16, {-32768, 1, 258}},  {UINT32, {0, 258, 4e9}},       {INT32, {-2e9, 1, 258}},
      {UINT64, {0, 258, 0x1p62}}, {INT64, {-0x1p62, 1, 258}},    {FLOAT32, {-0.5, 1, 0x1p99}},
      {FLOAT64, {-0.1, 1, 1e30}}, {FLOAT128, {-0.1, 1.5, 1e30}},
  };
  for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
    for (int variant = 0; variant < 4; variant++) {
      OzFixture fixture = oz_fixture_new(3, 1, 1);
      fixture.version = 1 + variant % 2;
      fixture.big_endian = variant / 2;
      fixture.datatype = cases[c].datatype;
      fixture.values = cases[c].values;
      g_autoptr(OzImage) image = oz_fixture_load_image(&fixture);
      for (int i = 0; i < 3; i++)
        g_assert_cmpfloat(oz_fixture_value(image, i), ==, (float)fixture.values[i]);
      g_assert_cmpfloat(image->min, ==, fixture.values[0]);
      g_assert_cmpfloat(image->max, ==, fixture.values[2]);
      g_assert_cmpmem(image->grid.affine, sizeof fixture.sform, fixture.sform,
                      sizeof fixture.sform);
      oz_fixture_assert_warning(image->warnings, NULL);
    }
  }
}

static void test_scaling(void) {
  /* Slope, intercept, and what a stored 5 then means. */
  const double cases[][3] = {{2, -1024, -1014}, {-0.5, 0, -2.5},  {0, 7, 5},
                             {NAN, NAN, 5},     {INFINITY, 7, 5}, {2, NAN, 10}};
  for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
    OzFixture fixture = oz_fixture_new(3, 2, 2);
    fixture.slope = cases[c][0];
    fixture.intercept = cases[c][1];
    g_autoptr(OzImage) image = oz_fixture_load_image(&fixture);
    g_assert_cmpfloat(oz_fixture_value(image, 5), ==, cases[c][2]);
  }
}

static void test_nan_voxels(void) {
  OzFixture fixture = oz_fixture_new(4, 1, 1);
  fixture.datatype = FLOAT32;
  fixture.values = (double[]){NAN, 3, INFINITY, 7};
  g_autoptr(OzImage) image = oz_fixture_load_image(&fixture);
  g_assert_true(isnan(oz_fixture_value(image, 0)));
  g_assert_cmpfloat(image->min, ==, 3);
  g_assert_cmpfloat(image->max, ==, 7);
}

static void test_dimensions(void) {
  const struct {
    gint64 dim[8];
    int slices, frames;
  } cases[] = {
      {{2, 5, 4, 0, 0, 0, 0, 0}, 1, 1}, {{3, 5, 4, 3, 9, 9, 9, 9}, 3, 1},
      {{4, 5, 4, 3, 1, 0, 0, 0}, 3, 1}, {{4, 5, 4, 3, 6, 1, 1, 1}, 3, 6},
      {{7, 5, 4, 1, 6, 1, 1, 1}, 1, 6},
  };
  for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
    OzFixture fixture = oz_fixture_new(5, 4, cases[c].slices * cases[c].frames);
    memcpy(fixture.dim, cases[c].dim, sizeof fixture.dim);
    g_autoptr(OzImage) image = oz_fixture_load_image(&fixture);
    g_assert_cmpint(image->grid.size[2], ==, cases[c].slices);
    g_assert_cmpint(image->n_frames, ==, cases[c].frames);
    assert_counting(image, fixture.n_values);
  }
}

static void test_content_decides(void) {
  OzFixture fixture = oz_fixture_new(5, 4, 3), other = oz_fixture_new(2, 2, 2);
  g_free(oz_fixture_write(&other, "a.nii"));
  g_autoptr(GByteArray) plain = oz_fixture_encode(&fixture);
  g_autoptr(GByteArray) packed = oz_fixture_gzip(plain->data, plain->len);
  const char *const names[] = {"a.nii.gz", "b.nii", "C.NII.GZ", "печень 1.Nii", "bare"};
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(names); i++) {
    const GByteArray *bytes = i % 2 ? packed : plain;
    g_autofree char *path = oz_fixture_write_bytes(names[i / 2], bytes->data, bytes->len);
    g_autoptr(OzImage) image = oz_io_load_image(path, NULL, NULL);
    assert_counting(image, fixture.n_values);
  }
}

/* Noise does not compress, so members also begin around the edges of the reader's buffer. */
static void test_gzip_members(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  OzFixture fixture = oz_fixture_new(100, 100, 60);
  g_autoptr(GByteArray) plain = oz_fixture_encode(&fixture);
  for (guint i = 352; i < plain->len; i++)
    plain->data[i] = g_rand_int(random);
  for (int longest = 300; longest < 1000000; longest *= 12) {
    g_autoptr(GByteArray) file = g_byte_array_new();
    for (guint first = 0, length; first < plain->len; first += length) {
      length = g_rand_int_range(random, 1, longest);
      length = MIN(length, plain->len - first);
      g_autoptr(GByteArray) member = oz_fixture_gzip(plain->data + first, length);
      g_byte_array_append(file, member->data, member->len);
    }
    g_byte_array_append(file, (const guint8[16]){0}, 16); /* padding, as tape archives leave */
    g_autofree char *path = oz_fixture_write_bytes("members.nii.gz", file->data, file->len);
    g_autoptr(GError) error = NULL;
    g_autoptr(OzImage) image = oz_io_load_image(path, NULL, &error);
    g_assert_no_error(error);
    g_assert_cmpmem(image->voxels.data, fixture.n_values * 2, plain->data + 352, plain->len - 352);
    oz_fixture_assert_warning(image->warnings, NULL);
  }
}

static void test_offsets(void) {
  OzFixture fixture = oz_fixture_new(5, 4, 3);
  fixture.vox_offset = 16;
  g_autoptr(OzImage) inside_header = oz_fixture_load_image(&fixture);
  assert_counting(inside_header, 60);

  fixture.vox_offset = 0;
  fixture.extension = "Another program's notes";
  fixture.n_values += 20;
  g_autoptr(OzImage) with_surplus = oz_fixture_load_image(&fixture);
  assert_counting(with_surplus, 60);
  oz_fixture_assert_warning(with_surplus->warnings, "more data");
}

static void assert_fixture_refused(OzFixture fixture, const char *words) {
  for (int gzip = 0; gzip < 2; gzip++) {
    g_autofree char *path = oz_fixture_write(&fixture, gzip ? "bad.nii.gz" : "bad.nii");
    oz_fixture_assert_refused(path, words);
  }
}

static void test_refused_headers(void) {
  const struct {
    OzFixture fixture;
    const char *words;
  } cases[] = {
      {{1, .dim = {3, 2, 2, 2}, .datatype = 128}, "RGB"},
      {{1, .dim = {3, 2, 2, 2}, .datatype = 2304}, "RGB"},
      {{1, .dim = {3, 2, 2, 2}, .datatype = 32}, "complex"},
      {{1, .dim = {3, 2, 2, 2}, .datatype = 77}, "type 77"},
      {{1, .dim = {5, 2, 2, 1, 2, 3}, .datatype = UINT8}, "vector"},
      {{1, .dim = {4, 2, 2, 2, 3}, .datatype = UINT8, .intent = 1006}, "vector"},
      {{1, .dim = {3, 2, 2, 2}, .datatype = UINT8, .magic = "ni1"}, ".hdr"},
      {{1, .dim = {3, 2, 2, 2}, .datatype = UINT8, .magic = "xyz"}, "signature"},
      {{1, .dim = {0}, .datatype = UINT8}, "dimensions"},
      {{1, .dim = {8}, .datatype = UINT8}, "dimensions"},
      {{1, .dim = {3, 2, 0, 2}, .datatype = UINT8}, "length of 0"},
      {{1, .dim = {3, 2, -5, -5}, .datatype = UINT8}, "length of -5"},
      {{1, .dim = {3, 32767, 32767, 32767}, .datatype = UINT8}, "too large"},
      {{2, .dim = {3, 1LL << 32, 1LL << 32, 1}, .datatype = UINT8}, "too large"},
      {{1, .dim = {3, 1024, 1024, 2000}, .datatype = FLOAT64}, "too short for 16.8"},
      {{1, .dim = {3, 2, 2, 2}, .datatype = UINT8, .vox_offset = NAN}, "offset"},
      {{1, .dim = {3, 2, 2, 2}, .datatype = UINT8, .vox_offset = -352}, "offset"},
      {{2, .dim = {3, 2, 2, 2}, .datatype = UINT8, .vox_offset = 1e18}, "offset"},
  };
  for (size_t c = 0; c < G_N_ELEMENTS(cases); c++)
    assert_fixture_refused(cases[c].fixture, cases[c].words);
}

static void test_other_things(void) {
  const char *const cases[][2] = {
      {"", "empty"}, {"x", "not a NIfTI"}, {"\x89PNG", "PNG"}, {"PK\x03\x04", "ZIP"}};
  for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
    g_autofree char *path = oz_fixture_write_bytes("a.nii", cases[c][0], strlen(cases[c][0]));
    oz_fixture_assert_refused(path, cases[c][1]);
  }
  g_autofree char *path = oz_test_scratch_file("a.nii.gz");
  oz_fixture_assert_refused(path, "No such file");
  g_assert_cmpint(mkfifo(path, 0600), ==, 0);
  oz_fixture_assert_refused(path, "not a regular file");
  unlink(path);
  oz_fixture_assert_refused(g_get_user_cache_dir(), "folder");
}

static void test_cancelled(void) {
  OzFixture fixture = oz_fixture_new(5, 4, 3);
  g_autofree char *path = oz_fixture_write(&fixture, "a.nii.gz");
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  g_cancellable_cancel(cancellable);
  g_assert_null(oz_io_load_image(path, cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/images/types", test_types);
  g_test_add_func("/images/scaling", test_scaling);
  g_test_add_func("/images/nan-voxels", test_nan_voxels);
  g_test_add_func("/images/dimensions", test_dimensions);
  g_test_add_func("/images/content-decides", test_content_decides);
  g_test_add_func("/images/gzip-members", test_gzip_members);
  g_test_add_func("/images/offsets", test_offsets);
  g_test_add_func("/images/refused-headers", test_refused_headers);
  g_test_add_func("/images/other-things", test_other_things);
  g_test_add_func("/images/cancelled", test_cancelled);
  return g_test_run();
}
