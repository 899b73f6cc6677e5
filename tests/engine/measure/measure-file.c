/* For the cross-checks: measure-file IMAGE FINDINGS prints each measurement's length, width, angle,
 * mean, SD and number of values on a line. */
#include <stdio.h>

#include "engine/base/oz-json.h"
#include "engine/case/oz-case.h"
#include "engine/measure/oz-measurement.h"

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  g_autofree char *text = NULL;
  g_assert_cmpint(argc, ==, 3);
  g_autoptr(OzCase) open_case = oz_case_open(argv[1], NULL, NULL, &error);
  g_assert_no_error(error);
  g_assert_true(g_file_get_contents(argv[2], &text, NULL, NULL));
  g_autoptr(JsonObject) object = oz_json_parse(text, strlen(text), NULL);
  g_autoptr(OzFindings) findings =
      oz_findings_from_json(object, open_case->image->n_frames, &error);
  g_assert_no_error(error);
  for (guint i = 0; i < findings->measurements->len; i++) {
    const OzMeasurementFigures figures = oz_measurement_compute(
        &g_array_index(findings->measurements, OzMeasurement, i), open_case->image);
    printf("%.9g %.9g %.9g %.9g %.9g %zu\n", figures.length_mm, figures.width_mm, figures.degrees,
           figures.mean, figures.deviation, figures.n_values);
  }
  return 0;
}
