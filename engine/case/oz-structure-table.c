#include "engine/case/oz-structure-table.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <stdlib.h>

#include "engine/volume/oz-union.h"

static guint16 label_at(const GArray *labels, guint i) {
  return g_array_index(labels, guint16, i);
}

static void row_clear(gpointer data) {
  OzStructureTableRow *row = data;
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    g_array_unref(row->parts[role]);
  g_free(row->name);
}

/* Takes `name`. */
static OzStructureTableRow *add_row(GArray *rows, char *name, guint32 color) {
  OzStructureTableRow row = {.name = name,
                             .color = color,
                             .dice = NAN,
                             .hd95_mm = NAN,
                             .estimate = *oz_assessment_find(NULL, 0, 0)};
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    row.parts[role] = g_array_new(FALSE, FALSE, sizeof(guint16));
  g_array_append_val(rows, row);
  return &g_array_index(rows, OzStructureTableRow, rows->len - 1);
}

static void add_part(OzStructureTableRow *row, const OzMaskLayer *layer, int frame, guint16 label) {
  const OzLabelStats *extent = oz_mask_layer_find_stats(layer, frame, label);
  g_array_append_val(row->parts[layer->role], label);
  row->volume_ml += extent != NULL ? extent->volume_ml : 0;
  row->is_cut_off |= extent != NULL && extent->is_cut_off;
}

static void add_structures(GArray *rows, const OzMaskLayer *layer, int frame) {
  for (guint i = 0; i < layer->mask->structures->len; i++) {
    const OzStructure *structure = layer->mask->structures->pdata[i];
    OzStructureTableRow *row =
        add_row(rows, oz_structure_display_name(structure), structure->color);
    row->label[layer->role] = structure->number;
    row->group = oz_term_get_group(structure->key);
    add_part(row, layer, frame, structure->number);
    if (layer->role == OZ_ROLE_MASK)
      row->estimate = *oz_assessment_find(layer->mask->assessment, frame, structure->number);
  }
}

static void add_unions(GArray *rows, const OzMaskLayer *layer, int frame) {
  g_autoptr(GArray) unions = oz_unions_find(layer->mask->structures);
  for (guint i = 0; i < unions->len; i++) {
    const OzUnion *whole = &g_array_index(unions, OzUnion, i);
    OzStructureTableRow *row = add_row(rows, g_strdup(_(whole->organ->whole)), whole->organ->color);
    row->is_union = TRUE;
    for (guint n = 0; n < whole->labels->len; n++)
      add_part(row, layer, frame, label_at(whole->labels, n));
    if (layer->role == OZ_ROLE_MASK)
      row->estimate =
          *oz_assessment_find_union(layer->mask->assessment, frame, label_at(whole->labels, 0));
  }
}

static void take_score(OzStructureTableRow *row, const OzScore *score) {
  const GArray *theirs = score->group->labels[OZ_ROLE_TRUTH];
  g_array_append_vals(row->parts[OZ_ROLE_TRUTH], theirs->data, theirs->len);
  row->label[OZ_ROLE_TRUTH] = score->truth_volume_ml > 0 ? score->label : 0;
  row->dice = score->dice;
  row->hd95_mm = score->hd95_mm;
  row->left_out = score->left_out;
}

static int compare_mask_labels(const void *a, const void *b) {
  return ((const OzStructureTableRow *)a)->label[OZ_ROLE_MASK] -
         ((const OzStructureTableRow *)b)->label[OZ_ROLE_MASK];
}

/* Rows start with the mask's structures, in order. The comparison can be older than those. */
static void add_score(GArray *rows, const OzScore *score, const OzMask *mask) {
  const GArray *ours = score->group->labels[OZ_ROLE_MASK];
  gboolean has_row = FALSE;
  for (guint i = 0; i < ours->len; i++) {
    const OzStructure *structure = oz_mask_find_structure(mask, label_at(ours, i));
    if (structure == NULL)
      continue;
    OzStructureTableRow *row =
        bsearch(&(OzStructureTableRow){.label[OZ_ROLE_MASK] = structure->number}, rows->data,
                mask->structures->len, sizeof(OzStructureTableRow), compare_mask_labels);
    take_score(row, score);
    has_row = TRUE;
    if (structure->name == NULL && ours->len == 1) {
      g_free(row->name);
      row->name = g_strdup(score->name);
    }
  }
  /* A structure that has been deleted since, and that the truth lacks, leaves nothing to list. */
  if (!has_row && score->group->labels[OZ_ROLE_TRUTH]->len > 0)
    take_score(add_row(rows, g_strdup(score->name), score->group->color), score);
}

static void add_union_score(GArray *rows, const OzScore *score, const OzMaskLayer *mask) {
  const GArray *ours = score->group->labels[OZ_ROLE_MASK];
  OzStructureTableRow *row = add_row(rows, g_strdup(score->name), score->group->color);
  row->is_union = TRUE;
  for (guint i = 0; i < ours->len; i++)
    add_part(row, mask, score->frame, label_at(ours, i));
  take_score(row, score);
}

GArray *oz_structure_table_new(const OzCase *open_case, int frame) {
  const OzMaskLayer *mask = oz_case_get_layer(open_case, OZ_ROLE_MASK);
  const OzMaskLayer *truth = oz_case_get_layer(open_case, OZ_ROLE_TRUTH);
  const OzMaskLayer *listed = mask != NULL ? mask : truth;
  const OzComparison *comparison = mask != NULL && truth != NULL ? open_case->comparison : NULL;
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(OzStructureTableRow));
  g_array_set_clear_func(rows, row_clear);
  if (listed == NULL)
    return rows;

  add_structures(rows, listed, frame);
  for (guint i = 0; comparison != NULL && i < comparison->scores->len; i++)
    if (g_array_index(comparison->scores, OzScore, i).frame == frame)
      add_score(rows, &g_array_index(comparison->scores, OzScore, i), mask->mask);
  const guint n_structures = rows->len;
  for (guint i = 0; comparison != NULL && i < comparison->unions->len; i++)
    if (g_array_index(comparison->unions, OzScore, i).frame == frame)
      add_union_score(rows, &g_array_index(comparison->unions, OzScore, i), mask);
  if (rows->len == n_structures)
    add_unions(rows, listed, frame);
  return rows;
}

gboolean oz_structure_table_row_locate(const OzStructureTableRow *row, const OzCase *open_case,
                                       int frame, int voxel[3]) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    const OzMaskLayer *layer = oz_case_get_layer(open_case, role);
    for (guint i = 0; layer != NULL && i < row->parts[role]->len; i++) {
      const OzLabelStats *extent =
          oz_mask_layer_find_stats(layer, frame, label_at(row->parts[role], i));
      if (extent != NULL && extent->in_image) {
        memcpy(voxel, extent->centre, sizeof extent->centre);
        return TRUE;
      }
    }
  }
  return FALSE;
}
