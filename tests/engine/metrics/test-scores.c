/* The scores against a brute-force reading of their definitions, and masks on different grids. */
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/metrics/oz-distance-cache.h"
#include "engine/volume/oz-resample.h"
#include "tests/support/oz-test.h"

#define N_SHAPES 4

static guint16 *voxel_at(const OzMask *mask, int frame, int i, int j, int k) {
  const int *size = mask->grid.size;
  if (i < 0 || j < 0 || k < 0 || i >= size[0] || j >= size[1] || k >= size[2])
    return NULL;
  return &mask->labels[frame][i + size[0] * (j + size[1] * k)];
}

static OzMask *new_mask(const OzGrid *grid, int n_frames) {
  OzMask *mask = oz_mask_new(grid, n_frames);
  for (int frame = 0; frame < n_frames; frame++)
    g_assert_nonnull(oz_mask_ensure_frame(mask, frame, NULL));
  return mask;
}

/* Ellipsoids that cut into one another and the grid's edges, with specks of noise. Masks of one
 * `seed` have their shapes in about the same places. */
static OzMask *random_mask(const OzGrid *grid, int n_frames, guint32 seed, GRand *jitter) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
  OzMask *mask = new_mask(grid, n_frames);
  for (int n = 0; n < n_frames * N_SHAPES; n++) {
    double centre[3], radius[3];
    for (int axis = 0; axis < 3; axis++) {
      centre[axis] = g_rand_double(rand) * grid->size[axis] + g_rand_double_range(jitter, -2, 2);
      radius[axis] = 1 + g_rand_double_range(rand, 0.1, 0.4) * grid->size[axis];
    }
    guint16 label = n % N_SHAPES + 1, *voxel = mask->labels[n / N_SHAPES];
    oz_mask_set_structure(mask, oz_structure_new(label));
    for (int k = 0; k < grid->size[2]; k++)
      for (int j = 0; j < grid->size[1]; j++)
        for (int i = 0; i < grid->size[0]; i++, voxel++)
          if (hypot(hypot((i - centre[0]) / radius[0], (j - centre[1]) / radius[1]),
                    (k - centre[2]) / radius[2]) < 1 ||
              g_rand_double(jitter) < 0.002)
            *voxel = label;
  }
  return mask;
}

static gboolean on_surface(const OzMask *mask, int frame, int i, int j, int k) {
  const int *size = mask->grid.size;
  const gboolean is_2d = (size[0] == 1) + (size[1] == 1) + (size[2] == 1) == 1;
  for (int face = 0; face < 6; face++) {
    int step[3] = {0};
    if (!is_2d || size[face / 2] > 1)
      step[face / 2] = face % 2 ? 1 : -1;
    const guint16 *next = voxel_at(mask, frame, i + step[0], j + step[1], k + step[2]);
    if (next == NULL || *next != *voxel_at(mask, frame, i, j, k))
      return TRUE;
  }
  return FALSE;
}

/* As double[3] in patient space. */
static GArray *surface_of(const OzMask *mask, int frame, guint16 label) {
  GArray *points = g_array_new(FALSE, FALSE, sizeof(double[3]));
  for (int k = 0; k < mask->grid.size[2]; k++) {
    for (int j = 0; j < mask->grid.size[1]; j++) {
      for (int i = 0; i < mask->grid.size[0]; i++) {
        if (*voxel_at(mask, frame, i, j, k) != label || !on_surface(mask, frame, i, j, k))
          continue;
        double point[3];
        oz_grid_to_patient(&mask->grid, (double[]){i, j, k}, point);
        g_array_append_vals(points, point, 1);
      }
    }
  }
  return points;
}

static void append_distances(const GArray *from, const GArray *to, GArray *distances) {
  for (size_t a = 0; a < from->len; a++) {
    double nearest = INFINITY;
    for (size_t b = 0; b < to->len; b++) {
      const double *p = &g_array_index(from, double, 3 * a), *q = &g_array_index(to, double, 3 * b);
      double x = p[0] - q[0], y = p[1] - q[1], z = p[2] - q[2];
      nearest = MIN(nearest, x * x + y * y + z * z);
    }
    nearest = sqrt(nearest);
    g_array_append_val(distances, nearest);
  }
}

static int compare_doubles(gconstpointer a, gconstpointer b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void reference_distances(const OzMask *mask, const OzMask *truth, OzScore *score) {
  g_autoptr(GArray) ours = surface_of(mask, score->frame, score->label);
  g_autoptr(GArray) theirs = surface_of(truth, score->frame, score->label);
  g_autoptr(GArray) distances = g_array_new(FALSE, FALSE, sizeof(double));
  score->hd95_mm = score->hd_mm = score->assd_mm = NAN;
  if (ours->len == 0 || theirs->len == 0)
    return;
  append_distances(ours, theirs, distances);
  append_distances(theirs, ours, distances);
  g_array_sort(distances, compare_doubles);

  const double *sorted = &g_array_index(distances, double, 0);
  double rank, weight = modf(0.95 * (distances->len - 1), &rank);
  score->hd95_mm = (1 - weight) * sorted[(int)rank] + weight * sorted[(int)rank + 1];
  score->hd_mm = sorted[distances->len - 1];
  score->assd_mm = 0;
  for (guint i = 0; i < distances->len; i++) {
    score->assd_mm += sorted[i] / distances->len;
    score->surface_dice += (sorted[i] < 2.00001) / (double)distances->len;
  }
}

static OzScore reference_score(const OzMask *mask, const OzMask *truth, int frame, guint16 label) {
  double both = 0, ours = 0, theirs = 0, voxel_ml = oz_grid_voxel_ml(&truth->grid);
  for (size_t i = 0; i < oz_grid_count(&truth->grid); i++) {
    ours += mask->labels[frame][i] == label;
    theirs += truth->labels[frame][i] == label;
    both += mask->labels[frame][i] == label && truth->labels[frame][i] == label;
  }
  OzScore score = {.label = label,
                   .frame = frame,
                   .dice = 2 * both / (ours + theirs),
                   .iou = both / (ours + theirs - both),
                   .precision = both / ours,
                   .recall = both / theirs,
                   .volume_ml = ours * voxel_ml,
                   .truth_volume_ml = theirs * voxel_ml};
  reference_distances(mask, truth, &score);
  return score;
}

#define assert_same(a, b)                                                                          \
  G_STMT_START {                                                                                   \
    if (!isnan(a) || !isnan(b))                                                                    \
      g_assert_cmpfloat_with_epsilon(a, b, 1e-9);                                                  \
  }                                                                                                \
  G_STMT_END

static void assert_same_score(const OzScore *a, const OzScore *b) {
  g_assert_cmpint(a->label, ==, b->label);
  g_assert_cmpint(a->frame, ==, b->frame);
  assert_same(a->dice, b->dice);
  assert_same(a->iou, b->iou);
  assert_same(a->precision, b->precision);
  assert_same(a->recall, b->recall);
  assert_same(a->hd95_mm, b->hd95_mm);
  assert_same(a->hd_mm, b->hd_mm);
  assert_same(a->assd_mm, b->assd_mm);
  assert_same(a->surface_dice, b->surface_dice);
  assert_same(a->volume_ml, b->volume_ml);
  assert_same(a->truth_volume_ml, b->truth_volume_ml);
}

static OzComparison *try_by_number(OzMask *mask, OzMask *truth, GError **error) {
  g_autoptr(GArray) mapping = oz_mapping_new();
  return oz_compare(mask, truth, &(OzCompareOptions){.mapping = mapping}, NULL, NULL, error);
}

static OzComparison *by_number(OzMask *mask, OzMask *truth) {
  g_autoptr(GError) error = NULL;
  OzComparison *comparison = try_by_number(mask, truth, &error);
  g_assert_no_error(error);
  return comparison;
}

static const OzScore *score_at(const OzComparison *comparison, guint i) {
  g_assert_cmpuint(i, <, comparison->scores->len);
  return &g_array_index(comparison->scores, OzScore, i);
}

/* `mask` and `truth` are on one grid. */
static void assert_as_defined(const OzComparison *comparison, OzMask *mask, OzMask *truth) {
  guint count = 0, misses = 0;
  double dice = 0, hd95 = 0;
  for (int frame = 0; frame < truth->n_frames; frame++) {
    for (int label = 1; label <= N_SHAPES; label++) {
      OzScore expected = reference_score(mask, truth, frame, label);
      if (isnan(expected.dice))
        continue;
      assert_same_score(score_at(comparison, count++), &expected);
      dice += expected.dice;
      hd95 += isnan(expected.hd95_mm) ? 0 : expected.hd95_mm;
      misses += isnan(expected.hd95_mm) != 0;
    }
  }
  g_assert_cmpuint(comparison->scores->len, ==, count);
  g_assert_cmpint(comparison->misses, ==, misses);
  assert_same(comparison->mean.dice, dice / count);
  assert_same(comparison->mean.hd95_mm, hd95 / (count - misses));
}

/* Every second grid is oblique and sheared. */
static void test_random_shapes(void) {
  for (guint32 seed = 0; seed < 60; seed++) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    OzGrid grid = {0};
    for (int axis = 0; axis < 3; axis++) {
      grid.size[axis] = g_rand_int_range(rand, 1, 30);
      double spacing = g_rand_double_range(rand, 0.4, 5);
      for (int row = 0; row < 3; row++)
        grid.affine[row][axis] =
            spacing * (row == axis ? 1 : seed % 2 * g_rand_double_range(rand, -0.45, 0.45));
    }
    int n_frames = seed % 5 == 0 ? 2 : 1;
    g_autoptr(OzMask) mask = random_mask(&grid, n_frames, seed, rand);
    g_autoptr(OzMask) truth = random_mask(&grid, n_frames, seed % 3 ? seed : seed + 100, rand);
    g_autoptr(OzComparison) comparison = by_number(mask, truth);
    assert_as_defined(comparison, mask, truth);
  }
}

static void test_axis_orders(void) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(1);
  OzGrid grid = oz_test_grid(17, 13, 9, 0.7, 1, 2.5);
  grid.affine[1][2] = 0.9;
  g_autoptr(OzMask) mask = random_mask(&grid, 1, 7, rand), truth = random_mask(&grid, 1, 7, rand);
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzMask) ours = oz_test_reorder_mask(mask, order);
    g_autoptr(OzMask) theirs = oz_test_reorder_mask(truth, order * 7 % OZ_TEST_AXIS_ORDERS);
    g_autoptr(OzComparison) comparison = by_number(ours, theirs);
    assert_as_defined(comparison, mask, truth);
    g_assert_cmpuint(comparison->warnings->len, ==, 0);
  }
}

/* What either mask draws outside the other's grid still counts against it. */
static void test_cropped(void) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(2);
  OzGrid whole = oz_test_grid(21, 19, 11, 0.7, 1, 2.5);
  for (int round = 0; round < 10; round++) {
    g_autoptr(GPtrArray) masks = g_ptr_array_new_with_free_func((GDestroyNotify)oz_mask_unref);
    for (int side = 0; side < 2; side++) {
      OzGrid part = whole;
      for (int axis = 0; axis < 3; axis++) {
        int first = g_rand_int_range(rand, 0, 5);
        part.size[axis] -= first + g_rand_int_range(rand, 0, 5);
        part.affine[axis][3] = first * whole.affine[axis][axis];
      }
      OzMask *cropped = random_mask(&part, 1, round, rand);
      g_ptr_array_add(masks, cropped);
      g_ptr_array_add(masks, oz_resample_mask(cropped, &whole, NULL));
    }
    g_autoptr(OzComparison) comparison = by_number(masks->pdata[0], masks->pdata[2]);
    assert_as_defined(comparison, masks->pdata[1], masks->pdata[3]);
    g_assert_cmpuint(comparison->warnings->len, ==, 0);
  }
}

static void test_coarser_mask(void) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(3);
  OzGrid coarse = oz_test_grid(9, 7, 5, 2, 2, 2), fine = oz_test_grid(18, 14, 10, 1, 1, 1);
  for (int axis = 0; axis < 3; axis++)
    coarse.affine[axis][3] = 0.5;
  g_autoptr(OzMask) mask = random_mask(&coarse, 1, 3, rand), truth = new_mask(&fine, 1);
  for (int k = 0; k < 10; k++)
    for (int j = 0; j < 14; j++)
      for (int i = 0; i < 18; i++)
        *voxel_at(truth, 0, i, j, k) = *voxel_at(mask, 0, i / 2, j / 2, k / 2);
  g_autoptr(OzComparison) comparison = by_number(mask, truth);
  g_assert_cmpfloat(comparison->mean.dice, ==, 1);
  g_assert_cmpuint(comparison->warnings->len, ==, 1);
  g_assert_nonnull(strstr(comparison->warnings->pdata[0], "resampled"));
}

/* Worked by hand. Label 2 is missed, 3 is extra and 4 is in neither. */
static void test_absent(void) {
  OzGrid grid = oz_test_grid(10, 1, 1, 3, 1, 1);
  g_autoptr(OzMask) mask = new_mask(&grid, 1), truth = new_mask(&grid, 1);
  memcpy(mask->labels[0], (guint16[10]){1, 1, 1, 0, 0, 0, 0, 3}, sizeof(guint16[10]));
  memcpy(truth->labels[0], (guint16[10]){1, 0, 0, 0, 2, 2}, sizeof(guint16[10]));
  oz_mask_set_structure(mask, oz_structure_new(4));
  g_autoptr(OzComparison) comparison = by_number(mask, truth);
  assert_as_defined(comparison, mask, truth);
  g_assert_cmpint(comparison->misses, ==, 2);
  assert_same(score_at(comparison, 0)->assd_mm, 9.0 / 4);
  assert_same(comparison->mean.hd95_mm, 3 + 0.85 * 3);
  assert_same(comparison->mean.dice, 0.5 / 3);
  assert_same(comparison->pixel_accuracy, 0.5);
  assert_same(comparison->mean_iou, (4.0 / 9 + 1.0 / 3) / 4);
}

static void test_both_empty(void) {
  OzGrid grid = oz_test_grid(3, 3, 3, 1, 1, 1);
  g_autoptr(OzMask) mask = new_mask(&grid, 1);
  g_autoptr(OzComparison) comparison = oz_compare(mask, mask, NULL, NULL, NULL, NULL);
  g_assert_cmpuint(comparison->scores->len, ==, 0);
  g_assert_true(isnan(comparison->mean.dice));
  g_assert_cmpfloat(comparison->pixel_accuracy, ==, 1);
}

static void test_every_label(void) {
  OzGrid grid = oz_test_grid(2, 256, 256, 1.5, 1, 1);
  g_autoptr(OzMask) mask = new_mask(&grid, 1), truth = new_mask(&grid, 1);
  for (size_t label = 0; label <= G_MAXUINT16; label++)
    mask->labels[0][2 * label] = mask->labels[0][2 * label + 1] = truth->labels[0][2 * label] =
        label;
  g_autoptr(OzComparison) comparison = oz_compare(mask, truth, NULL, NULL, NULL, NULL);
  g_assert_cmpint(score_at(comparison, G_MAXUINT16 - 1)->label, ==, G_MAXUINT16);
  assert_same(comparison->mean.dice, 2.0 / 3);
  assert_same(comparison->mean.hd95_mm, 0.9 * 1.5);
}

static void assert_refused(OzMask *mask, OzMask *truth, const char *cause) {
  g_autoptr(GError) error = NULL;
  g_assert_null(try_by_number(mask, truth, &error));
  g_assert_error(error, OZ_ERROR, OZ_ERROR_MISMATCH);
  g_assert_nonnull(strstr(error->message, cause));
}

static void test_unrelated_grids(void) {
  OzGrid grid = oz_test_grid(8, 8, 8, 1, 1, 1), vast = oz_test_grid(8, 8, 8, 1000, 1000, 1000);
  g_autoptr(OzMask) mask = new_mask(&vast, 1), truth = new_mask(&grid, 1);
  assert_refused(mask, truth, "do not belong together");
}

static void test_same_on_another_grid(void) {
  const OzGrid whole = oz_test_grid(8, 8, 8, 1, 1, 1), coarse = oz_test_grid(4, 4, 4, 2, 2, 2);
  const OzGrid crop = oz_box_to_grid(&(OzBox){{1, 2, 3}, {7, 7, 7}}, &whole);
  const OzGrid shifted = oz_box_to_grid(&(OzBox){{1, 0, 0}, {8, 7, 7}}, &whole);
  g_autoptr(OzMask) mask = new_mask(&whole, 1), reordered = oz_test_reorder_mask(mask, 29);
  g_assert_true(oz_compare_is_same_on(&whole, &reordered->grid, &crop));
  g_assert_false(oz_compare_is_same_on(&whole, &crop, &crop));
  g_assert_false(oz_compare_is_same_on(&whole, &whole, &shifted));
  g_assert_false(oz_compare_is_same_on(&whole, &coarse, &whole));
}

static void test_frames(void) {
  OzGrid grid = oz_test_grid(2, 2, 2, 1, 1, 1);
  g_autoptr(OzMask) cine = new_mask(&grid, 3);
  g_autoptr(OzMask) partial = oz_mask_new(&grid, 3);
  assert_refused(partial, cine, "no frame in common");

  oz_mask_ensure_frame(partial, 2, NULL)[0] = 1;
  cine->labels[0][5] = cine->labels[2][0] = 1;
  OzMask *const pairs[][2] = {{partial, cine}, {cine, partial}};
  for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
    g_autoptr(OzComparison) comparison = by_number(pairs[i][0], pairs[i][1]);
    g_assert_cmpint(score_at(comparison, 0)->frame, ==, 2);
    g_assert_cmpfloat(comparison->mean.dice, ==, 1);
    g_assert_cmpuint(comparison->warnings->len, ==, 1);
  }
}

static void test_truth_on_some_frames(void) {
  OzGrid grid = oz_test_grid(2, 2, 2, 1, 1, 1);
  g_autoptr(OzMask) mask = new_mask(&grid, 3), truth = new_mask(&grid, 3);
  mask->labels[0][0] = mask->labels[1][0] = truth->labels[1][0] = 1;
  g_autoptr(OzComparison) comparison = by_number(mask, truth), reversed = by_number(truth, mask);
  g_assert_cmpfloat(comparison->mean.dice, ==, 1);
  g_assert_cmpfloat(reversed->mean.dice, ==, 0.5);
}

static void test_label_between_slices(void) {
  OzGrid fine = oz_test_grid(1, 1, 11, 1, 1, 1), coarse = oz_test_grid(1, 1, 3, 1, 1, 5);
  g_autoptr(OzMask) mask = new_mask(&fine, 1), truth = new_mask(&coarse, 1);
  mask->labels[0][0] = truth->labels[0][0] = 1;
  mask->labels[0][7] = 2;
  g_autoptr(OzComparison) comparison = by_number(mask, truth);
  g_assert_cmpfloat(comparison->mean.dice, ==, 0.5);
  g_assert_cmpint(comparison->misses, ==, 1);
}

static void test_images_as_masks(void) {
  OzGrid grid = oz_test_grid(1024, 1024, 1, 1, 1, 1);
  g_autoptr(OzMask) mask = new_mask(&grid, 1), truth = new_mask(&grid, 1);
  for (size_t i = 0; i < oz_grid_count(&grid); i++) {
    mask->labels[0][i] = i % 1024;
    truth->labels[0][i] = i / 1024;
  }
  g_autoptr(GError) error = NULL;
  g_assert_null(try_by_number(mask, truth, &error));
  g_assert_error(error, OZ_ERROR, OZ_ERROR_UNSUPPORTED);
}

static void test_cancelled(void) {
  OzGrid grid = oz_test_grid(4, 4, 4, 1, 1, 1);
  g_autoptr(OzMask) mask = new_mask(&grid, 1);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  g_cancellable_cancel(cancellable);
  g_assert_null(oz_compare(mask, mask, NULL, NULL, cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

/* Each round moves one voxel, which keeps the counts; the last has the same voxels on another grid.
 */
static void test_cache_changes_nothing(void) {
  OzGrid grid = oz_test_grid(20, 18, 9, 1, 1, 2);
  g_autoptr(GRand) jitter = g_rand_new_with_seed(1);
  g_autoptr(OzMask) mask = random_mask(&grid, 2, 5, jitter);
  g_autoptr(OzMask) truth = random_mask(&grid, 2, 5, jitter);
  g_autoptr(OzDistanceCache) cache = oz_distance_cache_new();
  g_autoptr(GArray) mapping = oz_mapping_new();
  const OzCompareOptions options = {.mapping = mapping};
  for (int round = 0; round < 12; round++) {
    OzMask *edited = round % 3 == 0 ? truth : mask;
    *voxel_at(edited, round % 2, round, 0, 0) = 0;
    *voxel_at(edited, round % 2, round + 2, 0, 0) = 1;
    if (round == 11)
      mask->grid.affine[2][2] = truth->grid.affine[2][2] = 3;
    g_autoptr(OzComparison) plain = oz_compare(mask, truth, &options, NULL, NULL, NULL);
    g_autoptr(OzComparison) cached =
        oz_compare_with_cache(mask, truth, &options, cache, NULL, NULL, NULL);
    for (guint i = 0; i < plain->scores->len; i++) {
      const OzScore *a = &g_array_index(plain->scores, OzScore, i);
      const OzScore *b = &g_array_index(cached->scores, OzScore, i);
      g_assert_cmpmem(&a->assd_mm, sizeof(double), &b->assd_mm, sizeof(double));
      g_assert_cmpmem(&a->hd95_mm, sizeof(double), &b->hd95_mm, sizeof(double));
    }
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/scores/random-shapes", test_random_shapes);
  g_test_add_func("/scores/axis-orders", test_axis_orders);
  g_test_add_func("/scores/cropped", test_cropped);
  g_test_add_func("/scores/coarser-mask", test_coarser_mask);
  g_test_add_func("/scores/absent", test_absent);
  g_test_add_func("/scores/both-empty", test_both_empty);
  g_test_add_func("/scores/every-label", test_every_label);
  g_test_add_func("/scores/unrelated-grids", test_unrelated_grids);
  g_test_add_func("/scores/same-on-another-grid", test_same_on_another_grid);
  g_test_add_func("/scores/frames", test_frames);
  g_test_add_func("/scores/truth-on-some-frames", test_truth_on_some_frames);
  g_test_add_func("/scores/label-between-slices", test_label_between_slices);
  g_test_add_func("/scores/images-as-masks", test_images_as_masks);
  g_test_add_func("/scores/cache-changes-nothing", test_cache_changes_nothing);
  g_test_add_func("/scores/cancelled", test_cancelled);
  return g_test_run();
}
