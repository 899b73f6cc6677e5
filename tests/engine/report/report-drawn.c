/* report-drawn SERIES OUT: writes a structured report of one measurement of each kind, for
 * test_dicom_objects.py. The series is axial, with pixels of 0.5 x 0.8 mm in slices 2 mm apart. */
#include "engine/report/oz-report-dicom.h"

static const struct {
  OzMeasurementKind kind;
  const char *name;
  double voxels[4][3];
} drawn[] = {
    {OZ_MEASUREMENT_RULER, "In a slice \\ ü", {{2, 3, 1}, {8, 8, 1}}},
    {OZ_MEASUREMENT_RULER, "Across slices", {{2, 3, 0}, {8, 3, 2}}},
    {OZ_MEASUREMENT_CALIPER, "Caliper", {{8, 5, 2}, {8, 10, 2}, {1, 7, 2}, {15, 7, 2}}},
    {OZ_MEASUREMENT_ANGLE, "Angle", {{2, 3, 1}, {8, 3, 1}, {8, 9, 1}}},
    {OZ_MEASUREMENT_ELLIPSE, "Ellipse", {{8, 5, 2}, {8, 15, 2}, {2, 10, 2}, {14, 10, 2}}},
    {OZ_MEASUREMENT_ARROW, "Look here", {{4, 4, 3}, {9, 9, 3}}},
};

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  g_autoptr(OzCase) open_case = oz_case_open(argv[1], NULL, NULL, &error);
  g_assert_no_error(error);
  OzFindings *findings = oz_findings_new();
  for (int i = 0; i < (int)G_N_ELEMENTS(drawn); i++) {
    OzMeasurement measurement = {drawn[i].kind, i + 1, g_strdup(drawn[i].name),
                                 .axes = {{-1, 0, 0}, {0, -1, 0}}};
    for (int j = 0; j < 4; j++)
      measurement.points[j] = oz_vec3_of_coordinates(&open_case->image->grid, drawn[i].voxels[j]);
    g_array_append_val(findings->measurements, measurement);
  }
  oz_findings_set_text(&findings->comment, "Two\nlines");
  oz_findings_unref(open_case->findings);
  open_case->findings = findings;
  g_autoptr(OzReport) report = oz_report_new(open_case, &(OzReportOptions){0});
  oz_report_dicom_save_sr(report, NULL, argv[2], NULL, NULL, &error);
  g_assert_no_error(error);
  return 0;
}
