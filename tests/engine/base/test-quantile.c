#include "engine/base/oz-statistics.h"

/* The expected values are those of numpy.quantile(). */
static void test_as_numpy(void) {
  const double shares[] = {0, 0.25, 0.5, 0.95, 1}, expected[] = {1, 1.75, 3.5, 7.95, 9};
  for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
    double values[] = {3, 1, 4, 1, 5, 9, 2, 6};
    g_assert_cmpfloat_with_epsilon(oz_quantile(values, G_N_ELEMENTS(values), shares[i]),
                                   expected[i], 1e-12);
  }
  g_assert_cmpfloat(oz_quantile((double[]){7}, 1, 0.95), ==, 7);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/quantile/as-numpy", test_as_numpy);
  return g_test_run();
}
