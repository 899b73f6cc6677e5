/* Series as scanners and exports write them. */
#include <glib/gstdio.h>
#include <math.h>
#include <unistd.h>

#include "engine/base/oz-error.h"
#include "tests/support/oz-scanner.h"
#include "tests/support/oz-test.h"

#define SERIES(...)                                                                                \
  oz_scanner_series((double[]){__VA_ARGS__}, G_N_ELEMENTS(((double[]){__VA_ARGS__})))

static GError *load_error(const char *path, const OzDicomOptions *options) {
  GError *error = NULL;
  g_assert_null(oz_dicom_load_image(path, options, NULL, &error));
  g_assert_null(strstr(error->message, "Doe"));
  return error;
}

static void record_cb(double fraction, gpointer last) {
  g_assert_cmpfloat(fraction, >=, *(double *)last);
  *(double *)last = fraction;
}

static void test_plain(void) {
  g_autofree char *folder = SERIES(8, 2, 6, 4, 0);
  double progress = 0;
  OzDicomOptions options = {.progress = {record_cb, &progress}};
  g_autoptr(OzImage) image = oz_dicom_load_image(folder, &options, NULL, NULL);
  OzGrid expected = {{7, 5, 5}, {{-0.5, 0, 0, 10}, {0, -0.8, 0, -20}, {0, 0, 2, 0}}};
  g_assert_true(oz_grid_equal(&image->grid, &expected));
  oz_scanner_check(image, 0, 0.51);
  g_assert_cmpint(image->voxels.type, ==, OZ_INT16);
  g_assert_cmpuint(image->warnings->len, ==, 0);
  g_assert_cmpstr(image->modality, ==, "CT");
  g_assert_cmpstr(image->patient_name, ==, "Doe, Jane");
  g_assert_cmpstr(image->date, ==, "2024-03-31");
  g_assert_cmpfloat(progress, ==, 1);

  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  g_cancellable_cancel(cancellable);
  g_assert_null(oz_dicom_load_image(folder, &options, cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void test_orientations(void) {
  static const struct {
    double orientation[6], step[3];
  } cases[] = {
      {{0, 1, 0, 0, 0, -1}, {2, 0, 0}},
      {{-1, 0, 0, 0, 1, 0}, {0, 0, 2}},
      {{0.6, 0.8, 0, -0.48, 0.36, -0.8}, {-1.28, 0.96, 1.2}},
      {{1, 0, 0, 0, 0.96, -0.28}, {0, 0, 2}}, /* a tilted gantry */
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *folder = SERIES(NAN);
    for (int k = 0; k < 4; k++) {
      OzScan scan = oz_scan_axial(k + 1, 0);
      memcpy(scan.orientation, cases[i].orientation, sizeof scan.orientation);
      for (int axis = 0; axis < 3; axis++)
        scan.position[axis] += k * cases[i].step[axis];
      oz_scanner_write(folder, &scan);
    }
    g_autoptr(OzImage) image = oz_scanner_load(folder, NULL);
    g_assert_cmpint(image->grid.size[2], ==, 4);
    oz_scanner_check(image, 0, 0.51);
    g_assert_cmpint(oz_has_warning(image->warnings, "16.3°"), ==, i == 3);
  }
}

static void test_spacing(void) {
  g_autofree char *noisy = SERIES(0.02, 1.97, 4.03, 6, 7.98, 10.01);
  g_autoptr(OzImage) steady = oz_scanner_load(noisy, NULL);
  g_assert_cmpint(steady->grid.size[2], ==, 6);
  g_assert_cmpuint(steady->warnings->len, ==, 0);
  oz_scanner_check(steady, 0, 2.5);

  g_autofree char *uneven = SERIES(0, 4.2, 5.3, 9.5, 16.9, 24.3);
  g_autofree char *thicker = SERIES(0, 1, 2, 3, 4, 9, 14, 19);
  for (int i = 0; i < 2; i++) {
    g_autoptr(OzImage) image = oz_scanner_load(i == 0 ? uneven : thicker, NULL);
    oz_scanner_check(image, 0, 1.01);
    g_assert_cmpfloat_with_epsilon((image->grid.size[2] - 1) * image->grid.affine[2][2],
                                   i == 0 ? 24.3 : 19, 1e-6);
    g_assert_true(oz_has_warning(image->warnings, "unevenly"));
    g_assert_false(oz_has_warning(image->warnings, "missing"));
  }
}

static void test_missing(void) {
  g_autofree char *numbered = SERIES(0, 2, NAN, 6, 8, NAN, NAN, 14);
  g_autoptr(OzImage) image = oz_scanner_load(numbered, NULL);
  g_assert_cmpint(image->grid.size[2], ==, 8);
  oz_scanner_check(image, 0, 1.01);
  g_assert_true(oz_has_warning(
      image->warnings, "3 slices are missing (instance 3 at 4.0 mm, instances 6 to 7 at 10.0"));

  g_autofree char *renumbered = SERIES(0, 2, 6, 8, 10);
  g_autoptr(OzImage) second = oz_scanner_load(renumbered, NULL);
  g_assert_cmpint(second->grid.size[2], ==, 6);
  g_assert_true(oz_has_warning(second->warnings, "1 slice is missing (one at 4.0 mm)"));

  g_autofree char *ends = SERIES(0, NAN, 4);
  g_autoptr(OzImage) third = oz_scanner_load(ends, NULL);
  g_assert_true(oz_has_warning(third->warnings, "instance 2 at 2.0 mm"));

  g_autofree char *wide = SERIES(0, 2, 4, 20, 22);
  g_autoptr(OzImage) fourth = oz_scanner_load(wide, NULL);
  const gint16 *voxels = fourth->voxels.data;
  g_assert_true(oz_has_warning(fourth->warnings, "blank"));
  g_assert_cmpint(voxels[(size_t)35 * 5 + 20], ==, voxels[(size_t)35 * 2]);

  g_autofree char *wild = SERIES(0, 2, 4, 6, 90000);
  g_autoptr(GError) error = load_error(wild, &(OzDicomOptions){0});
  g_assert_nonnull(strstr(error->message, "wrong position"));
}

static void test_values(void) {
  g_autofree char *folder = SERIES(NAN);
  for (int k = 0; k < 3; k++) {
    OzScan scan = oz_scan_axial(k + 1, 2 * k);
    scan.slope = 0.25 * (k + 1);
    scan.intercept = -100 * k;
    oz_scanner_write(folder, &scan);
  }
  g_autoptr(OzImage) image = oz_scanner_load(folder, NULL);
  oz_scanner_check(image, 0, 0.4);

  for (int padding = -2000; padding <= 30000; padding += 32000) {
    g_autofree char *padded = SERIES(NAN);
    OzScan scan = oz_scan_axial(1, 0);
    scan.padding = padding;
    g_autoptr(OzImage) slice = oz_scanner_load(oz_scanner_write(padded, &scan), NULL);
    g_assert_cmpfloat(slice->max, ==, 598);
    g_assert_cmpfloat(slice->min, ==, padding < 0 ? padding : 467);
    g_assert_cmpint(slice->padding == padding, ==, padding < 0);
  }

  for (int is_ct = 0; is_ct < 2; is_ct++) {
    g_autofree char *white = SERIES(NAN);
    OzScan scan = oz_scan_axial(1, 0);
    scan.photometric = "MONOCHROME1";
    scan.modality = is_ct ? "CT" : "MR";
    g_autoptr(OzImage) slice = oz_scanner_load(oz_scanner_write(white, &scan), NULL);
    g_assert_cmpint(slice->inverted, ==, is_ct);
    g_assert_cmpfloat(slice->max, ==, is_ct ? 598 : -461);
  }
}

static void write_cine(const char *folder, gboolean series_each, int without) {
  for (int i = 0; i < 4 * 5; i++) {
    int place = i / 5;
    g_autofree char *description = g_strdup_printf("cine_SAX_b%d", series_each ? place + 9 : 1);
    g_autofree char *own = g_build_filename(folder, description, NULL);
    OzScan scan = oz_scan_axial(100 - i, 8 * place);
    scan.modality = "MR";
    scan.trigger = 40 * (i % 5);
    scan.description = description;
    scan.series = series_each ? 20 + place : 20;
    if (i != without)
      oz_scanner_write(own, &scan);
  }
}

static void test_cine(void) {
  for (int series_each = 0; series_each < 2; series_each++) {
    g_autofree char *folder = SERIES(NAN);
    write_cine(folder, series_each, -1);
    g_autoptr(OzImage) image = oz_scanner_load(folder, NULL);
    g_assert_cmpint(image->n_frames, ==, 5);
    g_assert_cmpint(image->grid.size[2], ==, 4);
    g_assert_cmpfloat(image->frame_times[4], ==, 160);
    oz_scanner_check(image, 40, 0.51);
  }
  g_autofree char *folder = SERIES(NAN);
  write_cine(folder, FALSE, 7);
  g_autoptr(OzImage) image = oz_scanner_load(folder, NULL);
  g_assert_true(oz_has_warning(image->warnings, "frame 3 at 8.0 mm"));
  const gint16 *voxels = image->voxels.data;
  g_assert_cmpint(voxels[(size_t)35 * (4 * 3 + 1)] - voxels[35], ==, 120);
}

static void test_export(void) {
  g_autofree char *top = oz_test_scratch_file("export"), *series = SERIES(0, 2, 4);
  g_autofree char *deep = g_build_filename(top, "ST0", "SE3", NULL);
  g_autofree char *loop = g_build_filename(top, "ST0", "loop", NULL);
  g_autofree char *note = g_build_filename(top, "README.dcm", NULL);
  OzScan scout = oz_scan_axial(50, 0), stray = oz_scan_axial(1, 6), again = oz_scan_axial(2, 2);
  scout.image_type = "ORIGINAL\\PRIMARY\\LOCALIZER";
  stray.series = 9;
  g_autofree char *study = g_path_get_dirname(deep);
  oz_scanner_write(study, &scout);
  g_assert_no_errno(g_rename(series, deep));
  g_assert_no_errno(symlink("..", loop));
  g_assert_true(g_file_set_contents(note, "Not for diagnosis", -1, NULL));
  const char *stray_path = oz_scanner_write(deep, &stray), *one = oz_scanner_write(deep, &again);

  for (int i = 0; i < 2; i++) {
    g_autoptr(OzImage) image = oz_scanner_load(i == 0 ? top : one, NULL);
    g_assert_cmpint((gint64)image->grid.size[2] * image->n_frames, ==, 3);
    oz_scanner_check(image, 0, 0.51);
    g_assert_true(oz_has_warning(image->warnings, "1 duplicate"));
    g_assert_cmpint(oz_has_warning(image->warnings, "2 scout or stray"), ==, i == 0);
  }
  g_autoptr(OzImage) lone = oz_scanner_load(stray_path, NULL);
  g_assert_cmpfloat(lone->grid.affine[2][3], ==, 6);
  g_assert_no_errno(g_unlink(loop));
}

static void test_several(void) {
  g_autofree char *folder = SERIES(0, 2, 4);
  for (int i = 0; i < 8; i++) {
    OzScan scan = oz_scan_axial(i + 1, 2 * (i % 4));
    scan.modality = "MR";
    scan.series = 12;
    scan.echo = i < 4 ? 2.4 : 4.8;
    oz_scanner_write(folder, &scan);
  }
  for (int i = 0; i < 16; i++) {
    OzScan scan = oz_scan_axial(i + 1, 2 * (i % 10));
    scan.series = 5;
    scan.acquisition = 1 + i / 10;
    oz_scanner_write(folder, &scan);
  }
  g_autoptr(GError) error = load_error(folder, &(OzDicomOptions){0});
  g_assert_error(error, OZ_QUESTION, OZ_QUESTION_SERIES);
  const GPtrArray *choices = oz_question_get_series(error);
  g_assert_nonnull(strstr(error->message, "12b  MR  7 × 5, 4 slices  Abdomen (TE 4.8 ms)"));
  const char *ids[] = {"3", "5a", "5b", "12a", "12b"};
  const int slices[] = {3, 10, 6, 4, 4};
  g_assert_cmpuint(choices->len, ==, G_N_ELEMENTS(ids));
  for (guint i = 0; i < choices->len; i++) {
    g_assert_cmpstr(((OzDicomSeries *)choices->pdata[i])->id, ==, ids[i]);
    g_autoptr(OzImage) image = oz_scanner_load(folder, i == 0 ? "2.25.1.3" : ids[i]);
    g_assert_cmpint((gint64)image->grid.size[2] * image->n_frames, ==, slices[i]);
  }
  g_autoptr(GError) unknown = load_error(folder, &(OzDicomOptions){.answers = "series=4"});
  g_assert_nonnull(strstr(unknown->message, "no DICOM series “4”"));
}

static void test_character_sets(void) {
  static const char *const cases[][3] = {
      {"ISO_IR 100", "Buc^J\xe9r\xf4me", "Buc, Jérôme"},
      {"", "M\xfcller", "Müller"},
      {"ISO_IR 144", "\xb8\xd2\xd0\xdd", "Иван"},
      {"\\ISO 2022 IR 87", "=\033$B;3ED\033(B^\033$BB@O:\033(B", "山田, 太郎"},
      {"\\ISO 2022 IR 149", "=\033$)C\xc8\xab", "홍"},
      {"GB18030", "\xcd\xf5", "王"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *folder = SERIES(NAN);
    OzScan scan = oz_scan_axial(1, 0);
    scan.character_set = cases[i][0];
    scan.patient_name = cases[i][1];
    g_autoptr(OzImage) image = oz_scanner_load(oz_scanner_write(folder, &scan), NULL);
    g_assert_cmpstr(image->patient_name, ==, cases[i][2]);
  }
}

static void test_absurd(void) {
  for (int side = 16000; side < 65536; side += 49000) {
    g_autofree char *folder = SERIES(NAN);
    OzScan scan = oz_scan_axial(1, 0);
    scan.columns = scan.rows = side;
    g_autoptr(GError) error = load_error(oz_scanner_write(folder, &scan), &(OzDicomOptions){0});
    g_assert_nonnull(strstr(error->message, side == 16000 ? "truncated" : "limit"));
  }
}

/* GDCM aborts on many of these. Each cut is named, and the sound slices still open. */
static void test_damage(void) {
  g_autofree char *folder = SERIES(0, 2, 4), *whole = NULL;
  OzScan scan = oz_scan_axial(4, 6);
  const char *path = oz_scanner_write(folder, &scan);
  g_autofree char *name = g_path_get_basename(path);
  size_t size;
  g_assert_true(g_file_get_contents(path, &whole, &size, NULL));
  for (size_t cut = size - 1; cut > 190; cut -= 53) {
    g_assert_no_errno(truncate(path, (off_t)cut));
    g_autoptr(GError) error = NULL;
    g_autoptr(OzImage) image = oz_dicom_load_image(folder, &(OzDicomOptions){0}, NULL, &error);
    g_assert_true(image != NULL ? oz_has_warning(image->warnings, name)
                                : strstr(error->message, name) != NULL);
    g_assert_cmpint(image == NULL, ==, cut >= size - 70);
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/series/plain", test_plain);
  g_test_add_func("/series/orientations", test_orientations);
  g_test_add_func("/series/spacing", test_spacing);
  g_test_add_func("/series/missing", test_missing);
  g_test_add_func("/series/values", test_values);
  g_test_add_func("/series/cine", test_cine);
  g_test_add_func("/series/export", test_export);
  g_test_add_func("/series/several", test_several);
  g_test_add_func("/series/character-sets", test_character_sets);
  g_test_add_func("/series/absurd", test_absurd);
  g_test_add_func("/series/damage", test_damage);
  return g_test_run();
}
