#include "engine/labels/oz-split-overlaps.h"

#include "engine/labels/oz-row-runs.h"

/* What goes into one mask. */
typedef struct {
  const GArray *boxes;  /* OzFrameBox */
  const OzMask *source; /* of the boxes' voxels, only those count that it labels; NULL for all */
  const OzStructure *const *structures; /* with just one, every voxel gets its number */
  guint n_structures;
} Addition;

/* Where a row of a box starts in its label map. The rows are counted through all its slices. */
static size_t row_start(const OzGrid *grid, const OzBox *box, size_t row) {
  const int height = oz_box_size(box, 1);
  return oz_grid_row_start(grid, box->first[1] + (int)(row % height),
                           box->first[2] + (int)(row / height)) +
         box->first[0];
}

static size_t count_rows(const OzBox *box) {
  return (size_t)oz_box_size(box, 1) * oz_box_size(box, 2);
}

static gboolean collides(const OzMask *mask, const OzMask *source, const OzFrameBox *at) {
  const guint16 *taken = mask->labels[at->frame];
  const guint16 *wanted = source != NULL ? source->labels[at->frame] : NULL;
  gboolean found = FALSE;
  for (size_t row = 0; taken != NULL && !found && row < count_rows(&at->box); row++) {
    const size_t start = row_start(&mask->grid, &at->box, row), length = oz_box_size(&at->box, 0);
    if (taken[start] == 0 &&
        memcmp(taken + start, taken + start + 1, (length - 1) * sizeof *taken) == 0)
      continue;
    for (size_t i = start; i < start + length; i++)
      found |= taken[i] != 0 && (wanted == NULL || wanted[i] != 0);
  }
  return found;
}

static gboolean fits(const OzMask *mask, const Addition *addition) {
  for (guint i = 0; i < addition->n_structures; i++)
    if (oz_mask_find_structure(mask, addition->structures[i]->number) != NULL)
      return FALSE;
  for (guint i = 0; i < addition->boxes->len; i++)
    if (collides(mask, addition->source, &g_array_index(addition->boxes, OzFrameBox, i)))
      return FALSE;
  return TRUE;
}

static void paint(OzMask *mask, const Addition *addition, const OzFrameBox *at) {
  guint16 *labels = mask->labels[at->frame];
  const guint16 *wanted = addition->source != NULL ? addition->source->labels[at->frame] : NULL;
  const guint16 number = addition->n_structures == 1 ? addition->structures[0]->number : 0;
  for (size_t row = 0; row < count_rows(&at->box); row++) {
    const size_t start = row_start(&mask->grid, &at->box, row);
    const size_t end = start + oz_box_size(&at->box, 0);
    for (size_t i = start; i < end; i++)
      if (wanted == NULL)
        labels[i] = number;
      else if (wanted[i] != 0)
        labels[i] = number != 0 ? number : wanted[i];
  }
}

/* Returns the mask that took it. A new one has the geometry of `model`. */
static OzMask *add(GPtrArray *masks, const Addition *addition, const OzMask *model,
                   GError **error) {
  guint place = 0;
  while (place < masks->len && !fits(masks->pdata[place], addition))
    place++;
  if (place == masks->len) {
    OzMask *further = oz_mask_new(&model->grid, model->n_frames);
    further->source = model->source;
    further->oriented = model->oriented;
    g_ptr_array_add(masks, further);
  }
  OzMask *mask = masks->pdata[place];
  for (guint i = 0; i < addition->boxes->len; i++) {
    const OzFrameBox *at = &g_array_index(addition->boxes, OzFrameBox, i);
    if (oz_mask_ensure_frame(mask, at->frame, error) == NULL)
      return NULL;
    paint(mask, addition, at);
  }
  for (guint i = 0; i < addition->n_structures; i++)
    oz_mask_set_structure(mask, oz_structure_copy(addition->structures[i]));
  return mask;
}

gboolean oz_split_overlaps_add_boxes(GPtrArray *masks, const GArray *boxes,
                                     const OzStructure *structure, GError **error) {
  return add(masks, &(Addition){boxes, NULL, &structure, 1}, masks->pdata[0], error) != NULL;
}

/* An OzFrameBox around the labels of each slice. Most of a structure's volume is background. */
static GArray *find_boxes(const OzMask *source) {
  GArray *boxes = g_array_new(FALSE, FALSE, sizeof(OzFrameBox));
  OzBox slice = oz_box_of_grid(&source->grid);
  for (int frame = 0; frame < source->n_frames; frame++) {
    for (int z = 0; source->labels[frame] != NULL && z < source->grid.size[2]; z++) {
      OzFrameBox at = {frame, OZ_BOX_EMPTY};
      slice.first[2] = slice.last[2] = z;
      oz_row_runs_scan(source->labels[frame], &source->grid, &slice, oz_row_run_include_cb,
                       &at.box);
      if (!oz_box_is_empty(&at.box))
        g_array_append_val(boxes, at);
    }
  }
  return boxes;
}

static gboolean add_labelled(GPtrArray *masks, const OzMask *source,
                             const OzStructure *const *structures, guint count, GError **error) {
  g_autoptr(GArray) boxes = find_boxes(source);
  OzMask *mask = add(masks, &(Addition){boxes, source, structures, count}, source, error);
  if (mask == NULL)
    return FALSE;
  oz_mask_add_caveats(mask, &source->caveats);
  for (int frame = 0; frame < source->n_frames; frame++)
    if (oz_mask_ensure_frame(mask, frame, error) == NULL)
      return FALSE;
  return TRUE;
}

gboolean oz_split_overlaps_add(GPtrArray *masks, const OzMask *source, OzStructure *structure,
                               GError **error) {
  g_autoptr(OzStructure) taken = structure;
  return add_labelled(masks, source, (const OzStructure *[]){taken}, 1, error);
}

gboolean oz_split_overlaps_add_group(GPtrArray *masks, const OzMask *source, GError **error) {
  return add_labelled(masks, source, (const OzStructure *const *)source->structures->pdata,
                      source->structures->len, error);
}
