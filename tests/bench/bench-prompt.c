/* bench-prompt: clicks on each structure of a 512 x 512 x 600 scan, and prints the time from a
 * prompt to the runs of its preview and of its fine edge, and the memory that prompting took. */
#include <sys/resource.h>

#include "engine/labels/oz-region.h"
#include "engine/segment/prompt/oz-prompter.h"
#include "tests/support/oz-large-scan.h"

#define CLICKS 3

static double peak_mb(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return (double)usage.ru_maxrss / 1024;
}

static void time_run(OzPrompter *prompter, const GPtrArray *prompts, OzEdgeDetail detail,
                     GArray *times) {
  const gint64 start = g_get_monotonic_time();
  g_array_unref(oz_prompter_run(prompter, prompts, detail, NULL, NULL));
  g_array_append_val(times, ((double){(double)(g_get_monotonic_time() - start) / 1000}));
}

static int order_cb(gconstpointer a, gconstpointer b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_times(const char *name, GArray *times) {
  g_array_sort(times, order_cb);
  g_print("%-20s median %4.0f ms, worst %4.0f ms of %u\n", name,
          g_array_index(times, double, times->len / 2),
          g_array_index(times, double, times->len - 1), times->len);
  g_array_unref(times);
}

static void add_click(GPtrArray *prompts, OzPromptKind kind, const OzRegion *region, guint index) {
  const OzRowRun *run = oz_region_run(region, index);
  const double place[3] = {run->x + run->length / 2.0 - 0.5, run->y, run->z};
  g_ptr_array_add(prompts, oz_prompt_new(kind, &region->grid, &place, 1));
}

int main(void) {
  g_autoptr(OzImage) image = NULL;
  g_autoptr(OzMask) mask = NULL, truth = NULL;
  oz_large_scan_generate(&image, &mask, &truth);
  g_autoptr(GPtrArray) regions = oz_regions_find(truth->labels[0], &truth->grid, NULL, NULL);
  const double before = peak_mb();
  g_autoptr(OzModel) model = oz_model_load_promptable(NULL, NULL);
  GArray *times[3];
  for (int i = 0; i < 3; i++)
    times[i] = g_array_new(FALSE, FALSE, sizeof(double));
  for (guint i = 0; i < regions->len; i++) {
    const OzRegion *region = regions->pdata[i];
    g_autoptr(OzPrompter) fresh = oz_prompter_new(model, image, 0, NULL, NULL);
    g_autoptr(GPtrArray) prompts = g_ptr_array_new_with_free_func((GDestroyNotify)oz_prompt_unref);
    for (guint click = 0; click < CLICKS; click++) {
      add_click(prompts, OZ_PROMPT_INSIDE, region,
                region->runs->len * ((click + 1) % CLICKS + 1) / (CLICKS + 1));
      time_run(fresh, prompts, OZ_EDGE_COARSE, times[0]);
      time_run(fresh, prompts, OZ_EDGE_FINE, times[1]);
    }
    g_autoptr(OzPrompter) mending = oz_prompter_new(model, image, 0, region->runs, NULL);
    g_ptr_array_set_size(prompts, 0);
    add_click(prompts, OZ_PROMPT_OUTSIDE, region, region->runs->len / 20);
    time_run(mending, prompts, OZ_EDGE_FINE, times[2]);
  }
  print_times("Preview", times[0]);
  print_times("Fine edge", times[1]);
  print_times("Correction", times[2]);
  g_print("Peak memory grew by %.0f MB\n", peak_mb() - before);
  return 0;
}
