/* Takes voxels by their intensity alone. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/edit/oz-operation-private.h"

/* The bones of a whole body have about 3 million. Far more are noise, and outgrow the memory. */
#define MAX_RUNS (16 << 20)

typedef struct {
  const OzOperationInput *input;
  gboolean trims; /* it finds the structure's own voxels beyond the range */
  float *values;  /* room for a row */
} Test;

static void test_row(gconstpointer data, const int first[3], int count, guint8 *passes) {
  const Test *test = data;
  const OzOperationInput *input = test->input;
  const float low = (float)input->operation->low, high = (float)input->operation->high;
  const size_t start = oz_grid_index(input->grid, first);
  const guint16 *labels = input->labels + start, label = input->operation->label;
  oz_voxels_read(&input->voxels, (ptrdiff_t)start, 1, count, test->values);
  for (int i = 0; i < count; i++) {
    const gboolean in_range = test->values[i] >= low && test->values[i] <= high;
    if (test->trims)
      passes[i] = !in_range && labels[i] == label;
    else
      passes[i] =
          in_range && labels[i] != label && oz_paint_rules_can_paint_over(input->rules, labels[i]);
  }
}

gboolean oz_threshold_compute(const OzOperationInput *input, GArray *edit, GError **error) {
  const guint16 label = input->operation->label;
  const guint16 within = input->rules->over == OZ_PAINT_OVER_ONE ? input->rules->over_label : 0;
  g_autofree float *values = g_new(float, input->grid->size[0]);
  const Test test = {input, within == label, values};
  const OzBox box = oz_operation_find_box(input, within);
  for (int k = box.first[2]; k <= box.last[2]; k++) {
    if (g_cancellable_set_error_if_cancelled(input->cancellable, error))
      return FALSE;
    OzBox slice = box;
    slice.first[2] = slice.last[2] = k;
    g_autoptr(GArray) runs = oz_row_runs_select(&slice, test_row, &test);
    oz_row_runs_to_edit((const OzRowRun *)runs->data, runs->len, input->grid,
                        test.trims ? label : 0, test.trims ? 0 : label, edit);
    if (edit->len > MAX_RUNS)
      return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                     _("This range takes too many scattered voxels. Change it, or keep within a "
                       "structure."));
  }
  return TRUE;
}
