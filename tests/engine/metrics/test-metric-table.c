/* Unions, lesions, leaving out, and CSV, on rows worked by hand. */
#include <math.h>

#include "engine/metrics/oz-metric-table.h"
#include "tests/engine/metrics/oz-row.h"
#include "tests/support/oz-test.h"

static OzComparison *compare(const char *mask_row, const char *truth_row, const char *pairs) {
  g_autoptr(OzMask) mask = oz_row_mask(mask_row), truth = oz_row_mask(truth_row);
  g_autoptr(GArray) mapping = pairs != NULL ? oz_mapping_parse(pairs, NULL) : NULL;
  g_autoptr(GError) error = NULL;
  OzComparison *comparison =
      oz_compare(mask, truth, &(OzCompareOptions){.mapping = mapping}, NULL, NULL, &error);
  g_assert_no_error(error);
  return comparison;
}

static void assert_whole_liver(const char *mask, const char *truth, double dice) {
  g_autoptr(OzComparison) comparison = compare(mask, truth, NULL);
  g_assert_cmpuint(comparison->unions->len, ==, 1);
  const OzScore *whole = &g_array_index(comparison->unions, OzScore, 0);
  g_assert_cmpstr(whole->name, ==, "Whole liver");
  g_assert_cmpfloat_with_epsilon(whole->dice, dice, 1e-12);
}

static void test_unions(void) {
  assert_whole_liver("1:Liver,1,2:Liver tumor,1", "1,1,1,2,1", 8.0 / 9);
  assert_whole_liver("1,1,2,1", "1:liver,1,1,2:tumor", 1);
  assert_whole_liver("6:Liver,6,6,1:Spleen", "1:Liver,1,2:Tumor", 1);
  assert_whole_liver("1:Liver,1,|2:Liver tumor", "1,1", 1);

  g_autoptr(OzComparison) parts = compare("1:Liver,1,2:Liver tumor,1", "1,1,1,2", NULL);
  g_assert_cmpfloat_with_epsilon(parts->mean.dice, (2.0 / 3 + 0) / 2, 1e-12);
  g_autoptr(OzComparison) merged = compare("1:Liver,2:Liver tumor", "1,2", "1+2=1+2");
  g_assert_cmpuint(merged->unions->len, ==, 0);
  g_assert_null(merged->lesions);
}

static void assert_lesions(const char *mask, const char *truth, int found, int missed, int wrong) {
  g_autoptr(OzComparison) comparison = compare(mask, truth, NULL);
  g_assert_cmpint(oz_comparison_count_lesions(comparison, NULL, OZ_LESION_FOUND), ==, found);
  g_assert_cmpint(oz_comparison_count_lesions(comparison, NULL, OZ_LESION_MISSED), ==, missed);
  g_assert_cmpint(oz_comparison_count_lesions(comparison, NULL, OZ_LESION_FALSE), ==, wrong);
}

static void test_lesions(void) {
  assert_lesions("2:Tumor,0,0,0,2,0,2", "2,0,2", 1, 1, 2);
  /* One component can find two, and two components one. */
  assert_lesions("2:Tumor,2,2", "2,0,2", 2, 0, 0);
  assert_lesions("2:Tumor,0,2", "2,2,2", 1, 0, 0);
  /* A tenth is enough. Less finds nothing, but is not false either. */
  assert_lesions("2:Tumor", "2,2,2,2,2,2,2,2,2,2", 1, 0, 0);
  assert_lesions("2:Tumor", "2,2,2,2,2,2,2,2,2,2,2", 0, 1, 0);
  /* Labels that are one structure make one lesion where they touch. */
  assert_lesions("2:Tumor", "3:Lesion 1,4:Lesion 2,0,4", 1, 1, 0);
}

static void test_leaving_out(void) {
  g_autoptr(OzComparison) comparison =
      compare("1:Spleen,1,5:Esophagus,0,0,|6:Liver", "1:spleen,1,0,9:colon,6:liver", NULL);
  g_assert_cmpfloat(comparison->mean.dice, ==, 0.25);
  g_assert_cmpint(comparison->misses, ==, 3);

  oz_comparison_leave_out(comparison, OZ_LEAVE_OUT_UNLABELLED);
  g_assert_cmpfloat(comparison->mean.dice, ==, 1.0 / 3);
  g_assert_cmpuint(comparison->scores->len, ==, 4);
  g_assert_true(g_array_index(comparison->scores, OzScore, 1).left_out);
  g_assert_cmpint(comparison->paired[OZ_ROLE_MASK][5], ==, 0);

  /* The mask knows the liver, so missing it still counts. */
  oz_comparison_leave_out(comparison, OZ_LEAVE_OUT_UNLABELLED | OZ_LEAVE_OUT_UNKNOWN);
  g_assert_cmpfloat(comparison->mean.dice, ==, 0.5);
  g_assert_cmpint(comparison->misses, ==, 1);
  g_assert_cmpfloat(comparison->pixel_accuracy, ==, 31.0 / 32);
  g_auto(GStrv) lines = oz_metric_table_summary(comparison);
  g_assert_true(g_strv_contains((const char *const *)lines,
                                "The means leave out 1 structure that the truth never labels."));
}

static void test_csv(void) {
  g_autoptr(OzComparison) comparison = compare("1:Liver,1,2:Tumor", "1,0,2", NULL);
  g_autofree char *csv = oz_metric_table_to_csv(comparison);
  g_assert_cmpstr(
      csv, ==,
      "kind,label,mask_label,name,frame,dice,hd95_mm,hd_mm,assd_mm,surface_dice,iou,precision,"
      "recall,volume_ml,truth_volume_ml,lesions_found,lesions_missed,lesions_false,pixel_accuracy,"
      "mean_iou,flags,truth_flags,mask_caveats,truth_caveats\r\n"
      "structure,1,1,\"Liver\",0,0.666666667,0.9,1,0.333333333,1,0.5,0.5,1,0.002,0.001,,,,,,,,,\r\n"
      "structure,2,2,\"Tumor\",0,1,0,0,0,1,1,1,1,0.001,0.001,1,0,0,,,,,,\r\n"
      "union,,,\"Whole liver\",0,0.8,0.8,1,0.2,1,0.666666667,0.666666667,1,0.003,0.002,,,,,,,,,\r\n"
      "mean,,,,,0.833333333,0.45,0.5,0.166666667,1,0.75,0.75,1,,,1,0,0,0.96875,0.822222222,,,,"
      "\r\n");
}

static void test_csv_text(void) {
  const char *const cases[][2] = {
      {"1:=1+1", ",\"'=1+1\","},    {"1:\t@SUM(A1)", ",\"' @SUM(A1)\","},
      {"1:-2", ",\"'-2\","},        {"1:a \"b\";\nc", ",\"a \"\"b\"\"; c\","},
      {"1:Печень", ",\"Печень\","},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(OzComparison) comparison = compare(cases[i][0], "1", NULL);
    g_autofree char *csv = oz_metric_table_to_csv(comparison);
    g_assert_nonnull(strstr(csv, cases[i][1]));
    g_assert_cmpint(g_str_has_prefix(csv, "kind"), ==, g_str_is_ascii(cases[i][0]));
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/metric-table/unions", test_unions);
  g_test_add_func("/metric-table/lesions", test_lesions);
  g_test_add_func("/metric-table/leaving-out", test_leaving_out);
  g_test_add_func("/metric-table/csv", test_csv);
  g_test_add_func("/metric-table/csv-text", test_csv_text);
  return g_test_run();
}
