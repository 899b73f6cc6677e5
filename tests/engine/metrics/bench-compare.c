/* Comparing two masks of 512 x 512 x 600, and following a stroke. A recount of the labels stands
 * beside them, as the least that one pass over both masks costs. */
#include <stdio.h>

#include "engine/labels/oz-runs.h"
#include "engine/metrics/oz-error-profile.h"
#include "tests/support/oz-test.h"

#define SIDE 512
#define SLICES 600
#define BRUSH_VOXELS 15
#define N_DABS 100

/* Gives a ball the label, and returns the change as OzRun. */
static GArray *paint_ball(OzMask *mask, const int centre[3], int radius, guint16 label) {
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  GArray *runs = oz_runs_new();
  for (int z = -radius; z <= radius; z++) {
    for (int y = -radius; y <= radius; y++) {
      size_t middle = ((size_t)(centre[2] + z) * SIDE + centre[1] + y) * SIDE + centre[0];
      for (int x = -radius; x <= radius; x++) {
        if (x * x + y * y + z * z > radius * radius || labels[middle + x] == label)
          continue;
        oz_runs_add(runs, middle + x, 1, labels[middle + x], label);
        labels[middle + x] = label;
      }
    }
  }
  oz_runs_tidy(runs, SIDE);
  return runs;
}

static OzMask *mask_of_balls(int n_structures, int shift) {
  const OzGrid grid = oz_test_grid(SIDE, SIDE, SLICES, 0.7, 0.7, 0.8);
  g_autoptr(GRand) rand = g_rand_new_with_seed(1);
  OzMask *mask = oz_mask_new(&grid, 1);
  for (int label = 1; label <= n_structures; label++) {
    const int radius = label == 1 ? 110 : g_rand_int_range(rand, 20, 70);
    int centre[3];
    for (int axis = 0; axis < 3; axis++)
      centre[axis] = g_rand_int_range(rand, radius, grid.size[axis] - radius - 8) + shift * axis;
    g_array_unref(paint_ball(mask, centre, radius, label));
    oz_mask_set_structure(mask, oz_structure_new(label));
  }
  oz_mask_set_structure(mask, oz_structure_new_for_term(1, oz_term_find("liver")));
  oz_mask_set_structure(mask, oz_structure_new_for_term(2, oz_term_find("liver_tumor")));
  return mask;
}

/* In milliseconds since the last call. */
static double lap(void) {
  static gint64 last;
  const gint64 former = last;
  last = g_get_monotonic_time();
  return (double)(last - former) / 1000;
}

static double resident_mb(const char *field) {
  g_autofree char *status = NULL;
  g_file_get_contents("/proc/self/status", &status, NULL, NULL);
  return g_ascii_strtod(strstr(status, field) + strlen(field), NULL) / 1024;
}

int main(int argc, char **argv) {
  const int n_structures = argc > 1 ? (int)g_ascii_strtoll(argv[1], NULL, 10) : 13;
  g_autoptr(OzMask) mask = mask_of_balls(n_structures, 0), truth = mask_of_balls(n_structures, 2);
  for (int pass = 0; pass < 2; pass++) {
    lap();
    g_free(oz_mask_count_labels(mask, 0));
    g_free(oz_mask_count_labels(truth, 0));
  }
  printf("%d structures\nRecount of both masks: %.0f ms\n", n_structures, lap());

  const double before = resident_mb("VmRSS:");
  /* Starts the peak afresh. */
  FILE *peak = fopen("/proc/self/clear_refs", "w");
  if (peak == NULL || fputs("5", peak) == EOF || fclose(peak) != 0)
    return 1;
  lap();
  g_autoptr(OzComparison) comparison = oz_compare(mask, truth, NULL, NULL, NULL, NULL);
  printf("Every metric, a union and lesions: %.0f ms", lap());
  printf(", %.0f MB at the peak beyond the masks\n", resident_mb("VmHWM:") - before);

  g_autoptr(OzErrorProfile) profile = oz_error_profile_new(&mask->grid, comparison->paired);
  lap();
  oz_error_profile_count(profile, mask->labels[0], truth->labels[0], NULL);
  printf("Error in each slice: %.0f ms\n", lap());

  double slowest = 0;
  for (int dab = 0; dab < N_DABS; dab++) {
    g_autoptr(GArray) runs = paint_ball(mask, (int[]){50 + 4 * dab, 256, 300}, BRUSH_VOXELS, 3);
    lap();
    oz_comparison_follow_edit(comparison, 0, &g_array_index(runs, OzRun, 0), runs->len, truth);
    oz_error_profile_follow_edit(profile, &g_array_index(runs, OzRun, 0), runs->len,
                                 truth->labels[0]);
    const double taken = lap();
    slowest = MAX(slowest, taken);
  }
  printf("Following a dab of a ball brush, slowest of %d: %.2f ms\n", N_DABS, slowest);
  return 0;
}
