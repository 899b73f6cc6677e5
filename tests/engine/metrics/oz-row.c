#include "tests/engine/metrics/oz-row.h"

#include "tests/support/oz-test.h"

#define PLACES 32

OzMask *oz_row_mask(const char *description) {
  OzGrid grid = oz_test_grid(PLACES, 1, 1, 1, 1, 1);
  OzMask *mask = oz_mask_new(&grid, 1);
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  g_auto(GStrv) items = g_strsplit(description, ",", -1);
  for (int i = 0; items[i] != NULL; i++) {
    char *end;
    gboolean drawn = items[i][0] != '|';
    guint16 label = strtol(items[i] + !drawn, &end, 10);
    labels[i] = drawn ? label : 0;
    if (label == 0 || oz_mask_find_structure(mask, label) != NULL)
      continue;
    OzStructure *structure = oz_structure_new(label);
    structure->name = *end == ':' ? g_strdup(end + 1) : NULL;
    oz_mask_set_structure(mask, structure);
  }
  return mask;
}
