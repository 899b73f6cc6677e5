/* The report's text, as poppler reads it. test_report.py checks its figures. */
#include <signal.h>
#include <sys/resource.h>

#include "engine/report/oz-draw-measurement.h"
#include "engine/report/oz-report.h"
#include "tests/support/oz-test.h"

#define SIDE 24

/* Each label is a row of voxels. Frames after the first have fewer of them. */
static OzMaskLayer *layer_new(OzImage *image, int n_labels, OzRole role) {
  const char *keys[] = {"left_ventricle", "myocardium", "liver", "liver_tumor"};
  g_autoptr(OzMask) mask = oz_mask_new_for_image(image);
  for (int label = 1; label <= n_labels; label++) {
    oz_mask_set_structure(
        mask, label <= 4 ? oz_structure_new_for_term(label, oz_term_find(keys[label - 1]))
                         : oz_structure_new(label));
    for (int frame = 0; frame < image->n_frames; frame++)
      for (int x = role; x < SIDE - 4 * frame; x++)
        oz_mask_ensure_frame(mask, frame, NULL)[(label - 1) * SIDE + x] = label;
  }
  mask->origin = OZ_ORIGIN_CORRECTED;
  mask->model = g_strdup("my-model");
  return oz_mask_layer_new(image, mask, role, NULL);
}

static OzCase *case_new(int n_slices, int n_frames, int n_labels, gboolean with_truth) {
  OzGrid grid = oz_test_grid(SIDE, SIDE, n_slices, 2, 2, 5);
  g_autoptr(OzImage) image =
      oz_image_new(&grid, n_frames, OZ_UINT8, g_malloc0(oz_grid_count(&grid) * n_frames));
  image->patient_name = g_strdup("Secret, Name");
  image->patient_id = g_strdup("Secret-id");
  image->series_description = g_strdup("Secret series");
  g_ptr_array_add(image->warnings, g_strdup("Secret.dcm was set aside."));
  g_ptr_array_add(image->warnings, g_strdup("Six slices are missing."));
  image->n_identifying_warnings = 1;
  OzCase *open_case = oz_case_new(image, "/Secret.nii");
  for (OzRole role = 0; role <= (with_truth ? OZ_ROLE_TRUTH : OZ_ROLE_MASK); role++) {
    g_autoptr(OzMaskLayer) layer = layer_new(image, n_labels, role);
    oz_case_add_layer(open_case, layer);
  }
  if (with_truth)
    oz_case_set_comparison(open_case, oz_compare(open_case->current[OZ_ROLE_MASK]->mask,
                                                 open_case->current[OZ_ROLE_TRUTH]->mask, NULL,
                                                 NULL, NULL, NULL));
  return open_case;
}

/* Takes the case, which the report must outlive. */
static OzReport *report_new(OzCase *open_case, gboolean identify) {
  OzReport *report =
      oz_report_new(open_case, &(OzReportOptions){.contrast = {400, 40}, .identify = identify});
  oz_case_free(open_case);
  return report;
}

static char *read_report(OzCase *open_case, gboolean identify) {
  g_autoptr(OzReport) report = report_new(open_case, identify);
  g_autofree char *path = oz_test_scratch_file("report.pdf");
  g_autoptr(GError) error = NULL;
  char *text = NULL;
  oz_report_save(report, path, NULL, &error);
  g_assert_no_error(error);
  g_spawn_sync(NULL, (char *[]){"pdftotext", "-layout", path, "-", NULL}, NULL, G_SPAWN_SEARCH_PATH,
               NULL, NULL, &text, NULL, NULL, &error);
  if (error != NULL)
    g_test_skip("pdftotext is absent");
  return text;
}

static void assert_has(const char *text, const char *pattern) {
  if (!g_regex_match_simple(pattern, text, 0, 0))
    g_error("No “%s” in:\n%s", pattern, text);
}

static void test_everything(void) {
  g_autofree char *text = read_report(case_new(6, 3, 70, TRUE), FALSE);
  if (text == NULL)
    return;
  assert_has(text, "Model +my-model, corrected since");
  assert_has(text, "Organza \\d+\\.\\d+");
  assert_has(text, "R +.*L +R");
  assert_has(text, "Label 70 +3 +0\\.9677");
  assert_has(text, "(?s)Precision +Recall.*Page 1.*Precision +Recall.*Page 2");
  assert_has(text, "Ejection fraction +33\\.3 %");
  assert_has(text, "Whole liver +– +≥0\\.96 .* cut off");
  assert_has(text, "Lesion 1 +1 +≥0\\.48 +≥48\\.0 +≥[0-9.]+ +[0-9.−]+ +cut off");
  assert_has(text, "gave 1 warning");
  assert_has(text, "Image: Six slices are missing");
  g_assert_null(strstr(text, "Secret"));
}

static void test_identity(void) {
  g_autofree char *text = read_report(case_new(1, 1, 1, FALSE), TRUE);
  if (text != NULL)
    assert_has(text, "(?s)Secret, Name.*Secret-id.*Secret series.*Secret\\.nii.*Secret\\.dcm");
}

static void test_empty(void) {
  g_autofree char *text = read_report(case_new(2, 2, 0, FALSE), FALSE);
  if (text != NULL)
    assert_has(text, "Measurements\\s+No voxel is labelled");
}

static void test_failures(void) {
  g_autoptr(OzReport) report = report_new(case_new(3, 1, 5, FALSE), FALSE);
  g_autofree char *path = oz_test_scratch_file("old.pdf"), *kept = NULL;
  g_file_set_contents(path, "old", -1, NULL);

  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_cancellable_cancel(cancellable);
  g_assert_false(oz_report_save(report, path, cancellable, NULL));

  /* As on a full disk. */
  g_autoptr(GError) error = NULL;
  struct rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, usual.rlim_max});
  gboolean saved = oz_report_save(report, path, NULL, &error);
  setrlimit(RLIMIT_FSIZE, &usual);
  g_assert_false(saved);
  g_assert_true(g_str_has_prefix(error->message, path));
  g_file_get_contents(path, &kept, NULL, NULL);
  g_assert_cmpstr(kept, ==, "old");
}

/* The slice's own figures stand along its lower edge. */
static void test_figures_avoid_the_lower_edge(void) {
  g_autoptr(OzCase) open_case = case_new(4, 1, 1, FALSE);
  const OzView view = oz_view_new(open_case->image, OZ_PLANE_AXIAL, 400, 400);
  g_autoptr(PangoFontMap) fonts = pango_cairo_font_map_new();
  PangoContext *context = pango_font_map_create_context(fonts);
  g_autoptr(PangoLayout) layout = pango_layout_new(context);
  g_object_unref(context);
  for (int y = 200; y <= 340; y += 140) {
    OzMeasurement ruler = {.kind = OZ_MEASUREMENT_RULER};
    ruler.points[0] = oz_view_screen_to_point(&view, 200, y - 20);
    ruler.points[1] = oz_view_screen_to_point(&view, 200, y + 20);
    g_assert_cmpint(oz_draw_measurement_is_at(layout, &ruler, "12 mm", &view, 200, y + 36, 1), ==,
                    y == 200);
    g_assert_cmpint(oz_draw_measurement_is_at(layout, &ruler, "12 mm", &view, 200, y - 36, 1), ==,
                    y != 200);
  }

  /* So does a letter in the middle of each side. */
  OzMeasurement ruler = {.kind = OZ_MEASUREMENT_RULER};
  ruler.points[0] = oz_view_screen_to_point(&view, 300, 201);
  ruler.points[1] = oz_view_screen_to_point(&view, 350, 201);
  g_assert_false(oz_draw_measurement_is_at(layout, &ruler, "12 mm", &view, 385, 201, 1));
  g_assert_true(oz_draw_measurement_is_at(layout, &ruler, "12 mm", &view, 385, 225, 1));
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/report/everything", test_everything);
  g_test_add_func("/report/identity", test_identity);
  g_test_add_func("/report/empty", test_empty);
  g_test_add_func("/report/failures", test_failures);
  g_test_add_func("/report/figures-avoid-the-lower-edge", test_figures_avoid_the_lower_edge);
  return g_test_run();
}
