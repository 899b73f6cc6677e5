#include "tests/engine/io/oz-fixture.h"

#include <math.h>

static void assert_not_labels(const OzFixture *fixture, const char *words) {
  g_autofree char *path = oz_fixture_write(fixture, "scan.nii.gz");
  GError *error = NULL;
  g_assert_null(oz_io_load_mask(path, NULL, &error));
  g_assert_error(error, OZ_QUESTION, OZ_QUESTION_NOT_LABELS);
  oz_fixture_assert_error(error, path, words);
}

/* Runs of every length, in two frames that each span more than one of the reader's chunks. */
static void test_runs(void) {
  const int types[] = {UINT8, INT8, INT16, UINT16, INT32, UINT64, FLOAT32, FLOAT64, FLOAT128};
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  for (size_t t = 0; t < G_N_ELEMENTS(types); t++) {
    gboolean small = types[t] == UINT8 || types[t] == INT8;
    OzFixture fixture = oz_fixture_new(101, 103, small ? 51 : 27);
    size_t count = fixture.n_values;
    fixture.dim[0] = 4;
    fixture.dim[4] = 2;
    fixture.n_values *= 2;
    fixture.datatype = types[t];
    fixture.big_endian = t % 2;
    g_autofree double *values = g_new(double, fixture.n_values);
    for (size_t i = 0; i < fixture.n_values;) {
      int label = g_rand_int_range(random, 0, 6) * (small ? 25 : 257);
      int longest = 2 << g_rand_int_range(random, 0, 13);
      for (int left = g_rand_int_range(random, 1, longest); left > 0 && i < 2 * count; left--)
        values[i++] = label;
    }
    fixture.values = values;
    g_autoptr(OzMask) mask = oz_fixture_load_mask(&fixture);
    g_assert_cmpint(mask->n_frames, ==, 2);
    g_assert_cmpuint(mask->structures->len, ==, 5);
    for (size_t i = 0; i < fixture.n_values; i++)
      g_assert_cmpint(mask->labels[i / count][i % count], ==, (int)values[i]);
  }
}

static void test_rounding(void) {
  OzFixture fixture = oz_fixture_new(6, 1, 1);
  fixture.datatype = FLOAT32;
  fixture.values = (double[]){5.99994, -1e-6, NAN, 300.002, 65535, 6};
  const guint16 expected[] = {6, 0, 0, 300, 65535, 6};
  g_autoptr(OzMask) mask = oz_fixture_load_mask(&fixture);
  g_assert_cmpmem(mask->labels[0], sizeof expected, expected, sizeof expected);
  g_assert_cmpuint(mask->structures->len, ==, 3);
  g_assert_cmpint(mask->origin, ==, OZ_ORIGIN_LOADED);
}

/* What nibabel makes of floating-point labels when the header asks for bytes. */
static void test_scaled_labels(void) {
  OzFixture fixture = oz_fixture_new(14, 1, 1);
  double stored[14];
  for (int label = 0; label < 14; label++)
    stored[label] = round(label * 255.0 / 13);
  fixture.datatype = UINT8;
  fixture.slope = 13.0 / 255;
  fixture.values = stored;
  g_autoptr(OzMask) mask = oz_fixture_load_mask(&fixture);
  for (int label = 0; label < 14; label++)
    g_assert_cmpint(mask->labels[0][label], ==, label);
}

static void test_not_labels(void) {
  const double values[] = {-1, 65536, 0.5, 0.05, 2.9, INFINITY, 1e300};
  for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
    OzFixture fixture = oz_fixture_new(3, 1, 1);
    fixture.datatype = FLOAT64;
    fixture.values = (double[]){0, 1, values[i]};
    assert_not_labels(&fixture, "not a label map");
  }
}

static void test_scan(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  OzFixture fixture = oz_fixture_new(20, 20, 10);
  double values[4000];
  fixture.values = values;
  for (int i = 0; i < 4000; i++)
    values[i] = i < 3000 ? 24 : g_rand_int_range(random, 900, 940); /* mostly padding */
  assert_not_labels(&fixture, "like a scan");

  fixture.intent = LABEL_INTENT;
  g_autoptr(OzMask) declared = oz_fixture_load_mask(&fixture);
  g_assert_cmpuint(declared->structures->len, ==, 41);

  fixture.intent = 0;
  for (int i = 0; i < 4000; i++)
    values[i] = i % 8 == 0 ? i / 8.0 : 0;
  g_autoptr(OzMask) tiny_lesions = oz_fixture_load_mask(&fixture);
  g_assert_cmpuint(tiny_lesions->structures->len, ==, 499);
}

/* Labels 1 and 2, which must survive whatever the extension says. */
static OzMask *load_with_extension(const char *text, const char *warning) {
  OzFixture fixture = oz_fixture_new(3, 1, 1);
  fixture.big_endian = TRUE;
  fixture.extension = text;
  OzMask *mask = oz_fixture_load_mask(&fixture);
  for (int label = 1; label <= 2; label++) {
    g_assert_cmpint(mask->labels[0][label], ==, label);
    g_assert_nonnull(oz_mask_find_structure(mask, label));
  }
  oz_fixture_assert_warning(mask->warnings, warning);
  return mask;
}

static void test_own_extension(void) {
  const struct {
    const char *second;
    OzOrigin origin;
  } cases[] = {{", {\"number\": 2, \"voxels\": 1}", OZ_ORIGIN_MODEL},
               {", {\"number\": 2, \"voxels\": 9}", OZ_ORIGIN_CORRECTED},
               {"", OZ_ORIGIN_CORRECTED}};
  for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
    g_autofree char *text = g_strdup_printf(
        "{\"organza_mask\": 1, \"origin\": \"model\", \"model\": \"m\", \"later\": [], "
        "\"structures\": [{\"number\": 1, \"key\": \"liver\", \"name\": \"Liver\", "
        "\"color\": \"#102030\", \"voxels\": 1}%s]}",
        cases[c].second);
    g_autoptr(OzMask) mask = load_with_extension(text, NULL);
    const OzStructure *liver = oz_mask_find_structure(mask, 1);
    g_assert_cmpstr(liver->key, ==, "liver");
    g_assert_cmpstr(liver->name, ==, "Liver");
    g_assert_cmphex(liver->color, ==, 0x102030);
    g_assert_cmpstr(mask->model, ==, "m");
    g_assert_cmpint(mask->origin, ==, cases[c].origin);
  }
}

static void test_unread_extensions(void) {
  const char *const cases[][2] = {
      {"{\"organza_mask\": 2, \"structures\": [{\"number\": 1, \"name\": \"A\"}]}", "newer"},
      {"{\"organza_mask\": 1, \"structures\": [{\"number\": 1, \"name\": \"A\"}", "JSON"},
      {"{\"organza_mask\": 1, \"structures\": [{\"number\": 1, \"name\": \"A\"}, {}]}", "number"},
      {"{\"organza_mask\": 1, \"structures\": [{\"number\": 1, \"name\": \"A\", \"voxels\": 7}, "
       "{\"number\": 6, \"voxels\": 1}]}",
       "renumbered"},
      {"<LabelTable><Label Key='1'>A</Label>", "XML"},
      {"{\"another\": \"program\"}", NULL},
  };
  for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
    g_autoptr(OzMask) mask = load_with_extension(cases[c][0], cases[c][1]);
    g_assert_null(oz_mask_find_structure(mask, 1)->name);
  }
}

static void test_caret_table(void) {
  g_autoptr(OzMask) mask = load_with_extension(
      "<?xml version='1.0'?><CaretExtension><LabelTable>"
      "<Label Key='0' Red='1' Green='1' Blue='1'>none</Label>"
      "<Label Key='1' Red='1.0' Green='0.50196' Blue='0'><![CDATA[kidney_left]]></Label>"
      "<Label Key='2'> Fat &amp; skin </Label><Label Key='70000'>too high</Label>"
      "</LabelTable></CaretExtension>",
      NULL);
  g_assert_cmpuint(mask->structures->len, ==, 2);
  const OzStructure *kidney = oz_mask_find_structure(mask, 1);
  g_assert_cmpstr(kidney->name, ==, "kidney_left");
  g_assert_cmpstr(kidney->key, ==, "left_kidney");
  g_assert_cmphex(kidney->color, ==, 0xff8000);
  g_assert_cmpstr(oz_mask_find_structure(mask, 2)->name, ==, "Fat & skin");
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/masks/runs", test_runs);
  g_test_add_func("/masks/rounding", test_rounding);
  g_test_add_func("/masks/scaled-labels", test_scaled_labels);
  g_test_add_func("/masks/not-labels", test_not_labels);
  g_test_add_func("/masks/scan", test_scan);
  g_test_add_func("/masks/own-extension", test_own_extension);
  g_test_add_func("/masks/unread-extensions", test_unread_extensions);
  g_test_add_func("/masks/caret-table", test_caret_table);
  return g_test_run();
}
