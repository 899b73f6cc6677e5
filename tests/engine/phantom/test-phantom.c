#include <math.h>
#include <omp.h>

#include "engine/phantom/oz-phantom.h"
#include "tests/support/oz-test-segment.h"
#include "tests/support/oz-test.h"

/* Generated once, for all tests. */
static OzImage *image;
static OzMask *truth;

typedef struct {
  double volume_ml, mean_hu, deviation_hu;
  double right, anterior, superior; /* the centroid in patient space */
} Measures;

static guint16 number_of(const char *key) {
  for (guint i = 0; i < truth->structures->len; i++) {
    const OzStructure *structure = g_ptr_array_index(truth->structures, i);
    if (g_str_equal(structure->key, key))
      return structure->number;
  }
  g_assert_not_reached();
}

static Measures measure(const char *key) {
  const guint16 number = number_of(key), *label = truth->labels[0];
  const gint16 *value = image->voxels.data;
  const int *size = image->grid.size;
  double count = 0, sum = 0, squares = 0, voxel[3] = {0}, patient[3];
  for (int k = 0; k < size[2]; k++)
    for (int j = 0; j < size[1]; j++)
      for (int i = 0; i < size[0]; i++, label++, value++) {
        if (*label != number)
          continue;
        count++;
        sum += *value;
        squares += *value * *value;
        voxel[0] += i;
        voxel[1] += j;
        voxel[2] += k;
      }
  g_assert_cmpfloat(count, >, 0);
  for (int axis = 0; axis < 3; axis++)
    voxel[axis] /= count;
  oz_grid_to_patient(&image->grid, voxel, patient);
  double mean = sum / count;
  return (Measures){count * oz_grid_voxel_ml(&image->grid),
                    mean,
                    sqrt(squares / count - mean * mean),
                    patient[0],
                    patient[1],
                    patient[2]};
}

static void test_is_a_ct_with_its_truth(void) {
  g_assert_cmpint(image->voxels.type, ==, OZ_INT16);
  g_assert_true(image->oriented && truth->oriented);
  g_assert_true(oz_grid_equal(&image->grid, &truth->grid));
  g_assert_cmpint(truth->origin, ==, OZ_ORIGIN_SYNTHETIC);
  g_assert_cmpfloat_with_epsilon(image->min, -1000, 25);
  g_assert_cmpfloat_with_epsilon(image->max, 1000, 500);

  /* An even organ shows the noise. */
  g_assert_cmpfloat_with_epsilon(measure("spleen").deviation_hu, 20, 12);
}

static void test_same_on_any_number_of_threads(void) {
  g_autoptr(OzImage) again = NULL;
  g_autoptr(OzMask) its_truth = NULL;
  int threads = omp_get_max_threads();
  omp_set_num_threads(threads + 1);
  g_assert_true(oz_phantom_generate(&again, &its_truth, NULL, NULL));
  omp_set_num_threads(threads);

  size_t bytes = oz_grid_count(&image->grid) * sizeof(gint16);
  g_assert_true(oz_grid_equal(&image->grid, &again->grid));
  g_assert_cmpmem(image->voxels.data, bytes, again->voxels.data, bytes);
  g_assert_cmpmem(truth->labels[0], bytes, its_truth->labels[0], bytes);
}

static void test_organs_are_on_their_sides(void) {
  Measures aorta = measure("aorta"), liver = measure("liver"), kidney = measure("right_kidney");
  g_assert_cmpfloat(liver.right, >, aorta.right + 50);
  g_assert_cmpfloat(kidney.right, >, aorta.right + 50);
  g_assert_cmpfloat(measure("right_adrenal_gland").right, >, aorta.right + 15);
  g_assert_cmpfloat(measure("inferior_vena_cava").right, >, aorta.right + 15);
  g_assert_cmpfloat(measure("spleen").right, <, aorta.right - 50);
  g_assert_cmpfloat(measure("left_kidney").right, <, aorta.right - 50);
  g_assert_cmpfloat(measure("left_adrenal_gland").right, <, aorta.right - 15);

  g_assert_cmpfloat(measure("gallbladder").anterior, >, kidney.anterior + 50);
  g_assert_cmpfloat(liver.superior, >, kidney.superior + 50);
}

/* Wide ranges for an adult in the portal venous phase. The stomach's mean includes its gas. */
static void test_organs_are_plausible(void) {
  static const struct {
    const char *key;
    double ml[2], hu[2];
  } ranges[] = {
      {"spleen", {120, 400}, {90, 140}},
      {"right_kidney", {110, 220}, {120, 200}},
      {"left_kidney", {110, 220}, {120, 200}},
      {"gallbladder", {15, 70}, {0, 30}},
      {"esophagus", {5, 25}, {-50, 60}},
      {"liver", {1200, 2000}, {85, 130}},
      {"stomach", {200, 700}, {-250, 80}},
      {"aorta", {50, 130}, {130, 220}},
      {"inferior_vena_cava", {50, 130}, {90, 160}},
      {"portal_and_splenic_vein", {15, 60}, {130, 200}},
      {"pancreas", {55, 120}, {60, 120}},
      {"right_adrenal_gland", {2, 8}, {25, 90}},
      {"left_adrenal_gland", {2, 8}, {25, 90}},
  };
  g_assert_cmpuint(G_N_ELEMENTS(ranges), ==, truth->structures->len);
  for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
    Measures organ = measure(ranges[i].key);
    g_test_message("%s: %.1f ml, %.0f HU", ranges[i].key, organ.volume_ml, organ.mean_hu);
    g_assert_cmpfloat(organ.volume_ml, >, ranges[i].ml[0]);
    g_assert_cmpfloat(organ.volume_ml, <, ranges[i].ml[1]);
    g_assert_cmpfloat(organ.mean_hu, >, ranges[i].hu[0]);
    g_assert_cmpfloat(organ.mean_hu, <, ranges[i].hu[1]);
  }
}

static void test_cancelled(void) {
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  OzImage *no_image = NULL;
  OzMask *no_truth = NULL;
  g_cancellable_cancel(cancellable);
  g_assert_false(oz_phantom_generate(&no_image, &no_truth, cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_null(no_image);
  g_assert_null(no_truth);
}

static OzModel *load_model(void) {
  g_autoptr(GError) error = NULL;
  OzModel *model = oz_model_load("abdomen-ct", &error);
  g_assert_no_error(error);
  return model;
}

static void test_has_the_structures_of_the_model(void) {
  g_autoptr(OzModel) model = load_model();
  const GPtrArray *structures = oz_model_get_structures(model);
  g_assert_cmpuint(truth->structures->len, ==, structures->len);
  for (guint i = 0; i < structures->len; i++) {
    const OzStructure *ours = g_ptr_array_index(truth->structures, i);
    const OzStructure *theirs = g_ptr_array_index(structures, i);
    g_assert_cmpuint(ours->number, ==, theirs->number);
    g_assert_cmpstr(ours->key, ==, theirs->key);
    g_assert_cmpstr(ours->name, ==, theirs->name);
    g_assert_cmphex(ours->color, ==, theirs->color);
  }
}

static double dice(const OzMask *mask, const char *key) {
  guint16 number = number_of(key);
  size_t count = oz_grid_count(&truth->grid), both = 0, sum = 0;
  for (size_t i = 0; i < count; i++) {
    gboolean found = mask->labels[0][i] == number, there = truth->labels[0][i] == number;
    both += found && there;
    sum += found + there;
  }
  return 2.0 * both / sum;
}

static void test_model_finds_the_large_organs(void) {
  g_autoptr(OzModel) model = load_model();
  g_autoptr(GError) error = NULL;
  g_autoptr(OzMask) mask = oz_test_segment(
      image, model, &(OzSegmentOptions){.device = OZ_DEVICE_CPU}, NULL, NULL, &error);
  g_assert_no_error(error);
  for (guint i = 0; i < truth->structures->len; i++) {
    const OzStructure *structure = g_ptr_array_index(truth->structures, i);
    g_test_message("%s: Dice %.3f", structure->key, dice(mask, structure->key));
  }

  g_assert_cmpfloat(dice(mask, "liver"), >, 0.85);
  const char *const others[] = {"spleen", "right_kidney", "left_kidney", "stomach", "aorta"};
  for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
    g_assert_cmpfloat(dice(mask, others[i]), >, 0.6);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/phantom/is-a-ct-with-its-truth", test_is_a_ct_with_its_truth);
  g_test_add_func("/phantom/same-on-any-number-of-threads", test_same_on_any_number_of_threads);
  g_test_add_func("/phantom/organs-are-on-their-sides", test_organs_are_on_their_sides);
  g_test_add_func("/phantom/organs-are-plausible", test_organs_are_plausible);
  g_test_add_func("/phantom/cancelled", test_cancelled);
  g_test_add_func("/phantom/has-the-structures-of-the-model", test_has_the_structures_of_the_model);
  g_test_add_func("/phantom/model-finds-the-large-organs", test_model_finds_the_large_organs);

  g_assert_true(oz_phantom_generate(&image, &truth, NULL, NULL));
  int status = g_test_run();
  oz_image_unref(image);
  oz_mask_unref(truth);
  return status;
}
