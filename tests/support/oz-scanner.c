#include "tests/support/oz-scanner.h"

#include <math.h>

#include "engine/dicom/oz-encoder.h"
#include "tests/support/oz-test.h"

static const double spacing[2] = {0.5, 0.8};

OzScan oz_scan_axial(int instance, double z) {
  return (OzScan){.modality = "CT",
                  .description = "Abdomen",
                  .image_type = "ORIGINAL\\PRIMARY\\AXIAL",
                  .frame_of_reference = "2.25.7",
                  .character_set = "",
                  .patient_name = "Doe^Jane",
                  .photometric = "MONOCHROME2",
                  .series = 3,
                  .instance = instance,
                  .columns = OZ_SCANNER_COLUMNS,
                  .rows = OZ_SCANNER_ROWS,
                  .position = {-10, 20, z},
                  .orientation = {1, 0, 0, 0, 1, 0},
                  .slope = 1};
}

double oz_scanner_value(const double point[3], double trigger) {
  return 14 * point[0] + 30 * point[1] + 50 * point[2] + trigger;
}

static void put_pixels(GByteArray *out, const OzScan *scan) {
  oz_encode_head(out, OZ_TAG_PIXEL_DATA, OZ_SCANNER_COLUMNS * OZ_SCANNER_ROWS * 2);
  for (int y = 0; y < OZ_SCANNER_ROWS; y++) {
    for (int x = 0; x < OZ_SCANNER_COLUMNS; x++) {
      double point[3];
      for (int i = 0; i < 3; i++)
        point[i] = scan->position[i] + x * spacing[0] * scan->orientation[i] +
                   y * spacing[1] * scan->orientation[3 + i];
      double value = (oz_scanner_value(point, scan->trigger) - scan->intercept) / scan->slope;
      gint16 stored = (gint16)(x + y == 0 && scan->padding != 0 ? scan->padding : lround(value));
      g_byte_array_append(out, (const guint8 *)&stored, sizeof stored);
    }
  }
}

static void put_format(GByteArray *out, const OzScan *scan) {
  oz_encode_number(out, OZ_TAG_SAMPLES, 1);
  oz_encode_text(out, OZ_TAG_PHOTOMETRIC, scan->photometric);
  oz_encode_number(out, OZ_TAG_ROWS, scan->rows);
  oz_encode_number(out, OZ_TAG_COLUMNS, scan->columns);
  oz_encode_numbers(out, OZ_TAG_PIXEL_SPACING, (double[]){spacing[1], spacing[0]}, 2);
  oz_encode_number(out, OZ_TAG_BITS_ALLOCATED, 16);
  oz_encode_number(out, OZ_TAG_BITS_STORED, 16);
  oz_encode_number(out, OZ_TAG_HIGH_BIT, 15);
  oz_encode_number(out, OZ_TAG_PIXEL_REPRESENTATION, 1);
  if (scan->padding != 0)
    oz_encode_number(out, OZ_TAG_PADDING, (guint16)scan->padding);
  oz_encode_number(out, OZ_TAG_INTERCEPT, scan->intercept);
  oz_encode_number(out, OZ_TAG_SLOPE, scan->slope);
}

const char *oz_scanner_write(const char *folder, const OzScan *scan) {
  const char *class = g_str_equal(scan->modality, "CT") ? OZ_STORAGE "2" : OZ_STORAGE "4";
  g_autofree char *series_uid = g_strdup_printf("2.25.1.%d", scan->series);
  g_autofree char *uid = g_strdup_printf("%s.%d", series_uid, scan->instance);
  g_autoptr(GByteArray) out = g_byte_array_new();
  oz_encode_file_start(out, class, uid);
  oz_encode_text(out, OZ_TAG_CHARACTER_SET, scan->character_set);
  oz_encode_text(out, OZ_TAG_IMAGE_TYPE, scan->image_type);
  oz_encode_text(out, OZ_TAG_CLASS_UID, class);
  oz_encode_text(out, OZ_TAG_INSTANCE_UID, uid);
  oz_encode_text(out, OZ_TAG_STUDY_DATE, "20240331");
  oz_encode_text(out, OZ_TAG_MODALITY, scan->modality);
  oz_encode_text(out, OZ_TAG_SERIES_DESCRIPTION, scan->description);
  oz_encode_text(out, OZ_TAG_PATIENT_NAME, scan->patient_name);
  oz_encode_text(out, OZ_TAG_PATIENT_ID, "P-123");
  oz_encode_number(out, OZ_TAG_SLICE_THICKNESS, 2);
  oz_encode_number(out, OZ_TAG_ECHO_TIME, scan->echo);
  oz_encode_number(out, OZ_TAG_TRIGGER_TIME, scan->trigger);
  oz_encode_text(out, OZ_TAG_STUDY_UID, "2.25.1");
  oz_encode_text(out, OZ_TAG_SERIES_UID, series_uid);
  oz_encode_number(out, OZ_TAG_SERIES_NUMBER, scan->series);
  oz_encode_number(out, OZ_TAG_ACQUISITION_NUMBER, scan->acquisition);
  oz_encode_number(out, OZ_TAG_INSTANCE_NUMBER, scan->instance);
  oz_encode_numbers(out, OZ_TAG_POSITION, scan->position, 3);
  oz_encode_numbers(out, OZ_TAG_ORIENTATION, scan->orientation, 6);
  oz_encode_text(out, OZ_TAG_FRAME_OF_REFERENCE, scan->frame_of_reference);
  put_format(out, scan);
  put_pixels(out, scan);

  g_autofree char *path = g_strdup_printf("%s/%08X", folder, (guint)g_test_rand_int());
  g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
  g_assert_true(g_file_set_contents_full(path, (const char *)out->data, out->len,
                                         G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  return g_intern_string(path);
}

char *oz_scanner_series(const double *heights, int count) {
  static int serial;
  g_autofree char *name = g_strdup_printf("série %d", serial++);
  char *folder = oz_test_scratch_file(name);
  for (int i = 0; i < count; i++) {
    OzScan scan = oz_scan_axial(i + 1, heights[i]);
    if (!isnan(heights[i]))
      oz_scanner_write(folder, &scan);
  }
  return folder;
}

OzImage *oz_scanner_load(const char *path, const char *series) {
  g_autoptr(GError) error = NULL;
  g_autofree char *answers = series != NULL ? oz_answers_add(NULL, "series", series) : NULL;
  OzImage *image = oz_dicom_load_image(path, &(OzDicomOptions){.answers = answers}, NULL, &error);
  g_assert_no_error(error);
  return image;
}

void oz_scanner_check(const OzImage *image, double interval, double tolerance) {
  const int *size = image->grid.size;
  for (int frame = 0; frame < image->n_frames; frame++) {
    OzVoxels voxels = oz_image_frame(image, frame);
    for (int i = 0; i < size[0] * size[1] * size[2]; i++) {
      int row = i / size[0], slice = row / size[1];
      double point[3];
      float value = 0;
      oz_grid_to_patient(&image->grid, (double[]){i % size[0], row % size[1], slice}, point);
      oz_voxels_read(&voxels, i, 1, 1, &value);
      double lps[3] = {-point[0], -point[1], point[2]};
      g_assert_cmpfloat_with_epsilon(value, oz_scanner_value(lps, frame * interval), tolerance);
    }
  }
}

gboolean oz_has_warning(const GPtrArray *warnings, const char *text) {
  for (guint i = 0; i < warnings->len; i++)
    if (strstr(warnings->pdata[i], text) != NULL)
      return TRUE;
  return FALSE;
}
