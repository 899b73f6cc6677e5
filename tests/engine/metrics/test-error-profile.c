/* Running counts, and the error in each slice, against a recount after random edits. */
#include <math.h>

#include "engine/labels/oz-runs.h"
#include "engine/metrics/oz-error-profile.h"
#include "engine/metrics/oz-metric-table.h"
#include "tests/support/oz-test.h"

#define N_LABELS 6

static const int size[3] = {11, 7, 5};

/* Gives part of a row one label, and returns the change as OzRun. */
static GArray *paint(OzMask *mask, int frame, guint16 label, GRand *rand) {
  guint16 *labels = oz_mask_ensure_frame(mask, frame, NULL);
  const size_t row = (size_t)g_rand_int_range(rand, 0, size[1] * size[2]) * size[0];
  const size_t first = row + g_rand_int_range(rand, 0, size[0]);
  GArray *runs = oz_runs_new();
  for (size_t start = first, end; start < row + size[0]; start = end) {
    end = oz_runs_find_end(labels, start, row + size[0]);
    oz_runs_add(runs, start, end - start, labels[start], label);
  }
  for (size_t index = first; index < row + size[0]; index++)
    labels[index] = label;
  return runs;
}

static OzMask *random_mask(int n_drawn, GRand *rand) {
  OzGrid grid = oz_test_grid(size[0], size[1], size[2], 1, 2, 3);
  OzMask *mask = oz_mask_new(&grid, 2);
  for (int i = 0; i < 80; i++)
    g_array_unref(paint(mask, i % 2, g_rand_int_range(rand, 0, n_drawn + 1), rand));
  return mask;
}

static void assert_same(double a, double b) {
  g_assert_true(isnan(a) ? isnan(b) : fabs(a - b) < 1e-9);
}

static void assert_same_score(const OzScore *followed, const OzScore *fresh) {
  g_assert_cmpint(followed->label, ==, fresh->label);
  g_assert_cmpint(followed->left_out, ==, fresh->left_out);
  for (const OzMetric *metric = oz_metrics; metric < oz_metrics + OZ_N_METRICS; metric++)
    if (!metric->of_surfaces || !followed->stale)
      assert_same(oz_metric_get(metric, followed), oz_metric_get(metric, fresh));
}

static void assert_same_comparison(const OzComparison *followed, const OzComparison *fresh) {
  g_autoptr(GPtrArray) a = oz_metric_table_rows(followed), b = oz_metric_table_rows(fresh);
  g_assert_cmpuint(a->len, ==, b->len);
  for (guint i = 0; i < a->len; i++)
    assert_same_score(a->pdata[i], b->pdata[i]);
  assert_same(followed->mean.dice, fresh->mean.dice);
  assert_same(followed->pixel_accuracy, fresh->pixel_accuracy);
  assert_same(followed->mean_iou, fresh->mean_iou);
  g_assert_cmpint(followed->misses, ==, fresh->misses);
}

static void assert_profile(const OzErrorProfile *profile, const guint16 *mask,
                           const guint16 *truth) {
  guint32 counts[3][11][OZ_N_ERROR_KINDS] = {0};
  for (int i = 0; i < size[0] * size[1] * size[2]; i++) {
    const int at[3] = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
    const int a = profile->paired[OZ_ROLE_MASK][mask[i]];
    const int b = profile->paired[OZ_ROLE_TRUTH][truth[i]];
    for (int axis = 0; b != OZ_PAIRED_IGNORED && axis < 3; axis++) {
      counts[axis][at[axis]][OZ_ERROR_CLASS_MISSED] += a == 0 && b != 0;
      counts[axis][at[axis]][OZ_ERROR_CLASS_EXTRA] += a != 0 && b == 0;
      counts[axis][at[axis]][OZ_ERROR_CLASS_CONFUSED] += a != 0 && b != 0 && a != b;
    }
  }
  for (int axis = 0; axis < 3; axis++)
    g_assert_cmpmem(profile->counts[axis], size[axis] * sizeof **counts, counts[axis],
                    size[axis] * sizeof **counts);
}

/* The truth's file has another axis order than the grid on which the mask is edited. */
static void follow_edits(guint32 seed) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
  g_autoptr(OzMask) mask = random_mask(N_LABELS - 1, rand), truth = random_mask(4, rand);
  g_autoptr(OzMask) stored = oz_test_reorder_mask(truth, (int)seed * 7 % OZ_TEST_AXIS_ORDERS);
  oz_mask_set_structure(mask, oz_structure_new_for_term(1, oz_term_find("liver")));
  oz_mask_set_structure(mask, oz_structure_new_for_term(2, oz_term_find("liver_tumor")));
  for (int label = 3; label <= N_LABELS; label++)
    oz_mask_set_structure(mask, oz_structure_new(label));
  if (seed >= 8) {
    OzStructure *ignored = oz_structure_new(2);
    oz_structure_set_name(ignored, "ignore");
    oz_mask_set_structure(stored, ignored);
    oz_structure_set_name(mask->structures->pdata[3], "ignore");
  }
  g_autoptr(GArray) mapping = oz_mapping_parse("3=3+4,4=none,5=0", NULL);
  const OzCompareOptions options = {.mapping = mapping, .leave_out = seed % 4};

  g_autoptr(OzComparison) followed = oz_compare(mask, stored, &options, NULL, NULL, NULL);
  g_assert_cmpint(followed->paired[OZ_ROLE_TRUTH][2] == OZ_PAIRED_IGNORED, ==, seed >= 8);
  g_autoptr(OzErrorProfile) profile = oz_error_profile_new(&mask->grid, followed->paired);
  oz_error_profile_count(profile, mask->labels[1], truth->labels[1], NULL);
  for (int step = 0; step < 12; step++) {
    g_autoptr(GArray) runs = paint(mask, 1, g_rand_int_range(rand, 0, N_LABELS + 1), rand);
    const OzRun *first = &g_array_index(runs, OzRun, 0);
    oz_comparison_follow_edit(followed, 1, first, runs->len, truth);
    oz_error_profile_follow_edit(profile, first, runs->len, truth->labels[1]);
    g_autoptr(OzComparison) fresh = oz_compare(mask, stored, &options, NULL, NULL, NULL);
    assert_same_comparison(followed, fresh);
    assert_profile(profile, mask->labels[1], truth->labels[1]);
  }
}

static void test_edits(void) {
  for (guint32 seed = 0; seed < 12; seed++)
    follow_edits(seed);
}

static void test_worst_slices(void) {
  OzGrid grid = oz_test_grid(8, 3, 4, 1, 1, 1);
  guint16 mask[4][3][8] = {[1][0] = {1}, [3][2] = {0, 0, 1, 1, 1, 0, 1}}, truth[4][3][8] = {0};
  g_autofree guint16 *paired = g_new0(guint16, G_MAXUINT16 + 1);
  paired[1] = 1;
  g_autoptr(OzErrorProfile) profile = oz_error_profile_new(&grid, (guint16 *[]){paired, paired});
  oz_error_profile_count(profile, (guint16 *)mask, (guint16 *)truth, NULL);
  g_assert_cmpint(oz_error_profile_find_worst(profile, 2, NULL), ==, 3);
  g_assert_cmpint(oz_error_profile_find_worst(profile, 2, (guint8[]){0, 0, 0, 1}), ==, 1);
  g_assert_cmpint(oz_error_profile_find_worst(profile, 2, (guint8[]){0, 1, 0, 1}), ==, -1);
  int voxel[3];
  g_assert_true(oz_error_profile_locate(profile, (guint16 *)mask, (guint16 *)truth, 2, 3, voxel));
  g_assert_cmpmem(voxel, sizeof voxel, ((int[]){3, 2, 3}), sizeof voxel);
  g_assert_false(oz_error_profile_locate(profile, (guint16 *)mask, (guint16 *)truth, 1, 1, voxel));
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/error-profile/edits", test_edits);
  g_test_add_func("/error-profile/worst-slices", test_worst_slices);
  return g_test_run();
}
