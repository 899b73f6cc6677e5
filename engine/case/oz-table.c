#include "case/oz-table.h"

#include <math.h>
#include <stdlib.h>

static void row_clear(gpointer data) {
  g_free(((OzTableRow *)data)->name);
}

static void add_structures(GArray *rows, const OzLayer *layer, int frame) {
  for (guint i = 0; i < layer->mask->structures->len; i++) {
    const OzStructure *structure = layer->mask->structures->pdata[i];
    const OzExtent *extent = oz_layer_find_extent(layer, frame, structure->number);
    OzTableRow row = {.name = oz_structure_display_name(structure),
                      .color = structure->color,
                      .volume_ml = extent != NULL ? extent->volume_ml : 0,
                      .dice = NAN,
                      .hd95_mm = NAN};
    row.label[layer->role] = structure->number;
    g_array_append_val(rows, row);
  }
}

static int compare_mask_labels(const void *a, const void *b) {
  return ((const OzTableRow *)a)->label[OZ_ROLE_MASK] -
         ((const OzTableRow *)b)->label[OZ_ROLE_MASK];
}

/* Rows start with the mask's structures, in order; one that the mask lacks is added. */
static OzTableRow *row_for_score(GArray *rows, const OzScore *score, const OzMask *mask,
                                 const OzMask *truth) {
  if (score->mask_label != 0)
    return bsearch(&(OzTableRow){.label[OZ_ROLE_MASK] = score->mask_label}, rows->data,
                   mask->structures->len, sizeof(OzTableRow), compare_mask_labels);
  OzTableRow missed = {.color = oz_mask_find_structure(truth, score->label)->color};
  g_array_append_val(rows, missed);
  return &g_array_index(rows, OzTableRow, rows->len - 1);
}

GArray *oz_table_new(const OzCase *open_case, int frame) {
  const OzLayer *mask = oz_case_get_layer(open_case, OZ_ROLE_MASK);
  const OzLayer *truth = oz_case_get_layer(open_case, OZ_ROLE_TRUTH);
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(OzTableRow));
  g_array_set_clear_func(rows, row_clear);
  if (mask != NULL || truth != NULL)
    add_structures(rows, mask != NULL ? mask : truth, frame);
  if (mask == NULL || truth == NULL || open_case->comparison == NULL)
    return rows;

  const GArray *scores = open_case->comparison->scores;
  for (guint i = 0; i < scores->len; i++) {
    const OzScore *score = &g_array_index(scores, OzScore, i);
    if (score->frame != frame)
      continue;
    OzTableRow *row = row_for_score(rows, score, mask->mask, truth->mask);
    const OzStructure *own = oz_mask_find_structure(mask->mask, score->mask_label);
    if (own == NULL || own->name == NULL) {
      g_free(row->name);
      row->name = g_strdup(score->name);
    }
    row->label[OZ_ROLE_TRUTH] = score->truth_volume_ml > 0 ? score->label : 0;
    row->dice = score->dice;
    row->hd95_mm = score->hd95_mm;
  }
  return rows;
}

gboolean oz_table_row_locate(const OzTableRow *row, const OzCase *open_case, int frame,
                             int voxel[3]) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    const OzLayer *layer = oz_case_get_layer(open_case, role);
    const OzExtent *extent =
        layer != NULL ? oz_layer_find_extent(layer, frame, row->label[role]) : NULL;
    if (extent != NULL && extent->in_image) {
      memcpy(voxel, extent->centre, sizeof extent->centre);
      return TRUE;
    }
  }
  return FALSE;
}
