#include "engine/volume/oz-mask.h"

#include "engine/base/oz-error.h"

#define COUNT_RUN 32

OzMask *oz_mask_new(const OzGrid *grid, int n_frames) {
  OzMask *mask = g_new0(OzMask, 1);
  g_atomic_ref_count_init(&mask->references);
  mask->grid = *grid;
  mask->oriented = TRUE;
  mask->n_frames = n_frames;
  mask->labels = g_new0(guint16 *, n_frames);
  mask->structures = g_ptr_array_new_with_free_func((GDestroyNotify)oz_structure_free);
  mask->warnings = g_ptr_array_new_with_free_func(g_free);
  return mask;
}

OzMask *oz_mask_new_for_image(const OzImage *image) {
  OzMask *mask = oz_mask_new(&image->grid, image->n_frames);
  mask->source = image->source;
  mask->oriented = image->oriented;
  oz_caveats_add_scan(&mask->caveats, image);
  return mask;
}

OzMask *oz_mask_new_like(const OzMask *model) {
  OzMask *mask = oz_mask_new(&model->grid, model->n_frames);
  mask->source = model->source;
  mask->oriented = model->oriented;
  mask->origin = model->origin;
  mask->model = g_strdup(model->model);
  mask->frame_of_reference = g_strdup(model->frame_of_reference);
  oz_caveats_add_all(&mask->caveats, &model->caveats);
  OzAssessment *assessment = g_atomic_pointer_get(&model->assessment);
  mask->assessment = assessment != NULL ? oz_assessment_ref(assessment) : NULL;
  for (guint i = 0; i < model->structures->len; i++)
    g_ptr_array_add(mask->structures, oz_structure_copy(model->structures->pdata[i]));
  for (guint i = 0; i < model->warnings->len; i++)
    g_ptr_array_add(mask->warnings, g_strdup(model->warnings->pdata[i]));
  return mask;
}

OzMask *oz_mask_new_sharing(OzMask *owner) {
  OzMask *mask = oz_mask_new_like(owner);
  mask->owner = oz_mask_ref(owner);
  memcpy(mask->labels, owner->labels, owner->n_frames * sizeof *mask->labels);
  return mask;
}

OzMask *oz_mask_ref(OzMask *mask) {
  g_atomic_ref_count_inc(&mask->references);
  return mask;
}

void oz_mask_unref(OzMask *mask) {
  if (!g_atomic_ref_count_dec(&mask->references))
    return;
  for (int frame = 0; mask->owner == NULL && frame < mask->n_frames; frame++)
    g_free(mask->labels[frame]);
  g_clear_pointer(&mask->owner, oz_mask_unref);
  g_free(mask->labels);
  g_ptr_array_unref(mask->structures);
  g_ptr_array_unref(mask->warnings);
  oz_caveats_clear(&mask->caveats);
  g_clear_pointer(&mask->assessment, oz_assessment_unref);
  g_free(mask->model);
  g_free(mask->frame_of_reference);
  g_free(mask);
}

void oz_mask_add_caveats(OzMask *mask, const OzCaveats *caveats) {
  for (guint caveat = 1; caveat <= caveats->kinds; caveat <<= 1)
    if (caveat & caveats->kinds & ~mask->caveats.kinds)
      g_ptr_array_add(mask->warnings, g_strdup(oz_caveat_describe(caveat)));
  oz_caveats_add_all(&mask->caveats, caveats);
}

void oz_mask_read_caveats(OzMask *mask, JsonObject *description) {
  g_auto(OzCaveats) caveats = oz_caveats_read(description);
  /* Without an orientation, each format gives the same voxels another place. */
  if (!mask->oriented && oz_caveats_count_limits(&caveats) > 0) {
    const OzGrid *scan = &oz_caveats_get_limit(&caveats, 0)->grid;
    if (memcmp(scan->size, mask->grid.size, sizeof scan->size) == 0)
      oz_caveats_move(&caveats, scan, &mask->grid);
  }
  oz_mask_add_caveats(mask, &caveats);
}

guint16 *oz_mask_ensure_frame(OzMask *mask, int frame, GError **error) {
  g_assert(frame >= 0 && frame < mask->n_frames);
  if (mask->labels[frame] == NULL)
    mask->labels[frame] = oz_try_alloc(oz_grid_count(&mask->grid), sizeof(guint16), error);
  return mask->labels[frame];
}

gboolean oz_mask_frame_is_empty(const OzMask *mask, int frame) {
  const guint16 *labels = mask->labels[frame];
  size_t bytes = (oz_grid_count(&mask->grid) - 1) * sizeof *labels;
  return labels == NULL || (labels[0] == 0 && memcmp(labels, labels + 1, bytes) == 0);
}

static OzStructure *structure_at(const OzMask *mask, guint place) {
  return place < mask->structures->len ? g_ptr_array_index(mask->structures, place) : NULL;
}

/* Where the structure of this number is, or belongs. */
static guint place_of(const OzMask *mask, guint16 number) {
  guint low = 0, high = mask->structures->len;
  while (low < high) {
    guint middle = (low + high) / 2;
    if (((OzStructure *)g_ptr_array_index(mask->structures, middle))->number < number)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const OzStructure *oz_mask_find_structure(const OzMask *mask, guint16 number) {
  const OzStructure *structure = structure_at(mask, place_of(mask, number));
  return structure != NULL && structure->number == number ? structure : NULL;
}

void oz_mask_set_structure(OzMask *mask, OzStructure *structure) {
  guint place = place_of(mask, structure->number);
  if (oz_mask_find_structure(mask, structure->number) != NULL)
    g_ptr_array_remove_index(mask->structures, place);
  g_ptr_array_insert(mask->structures, (int)place, structure);
}

guint64 *oz_label_map_count(const guint16 *labels, const OzGrid *grid) {
  guint64 *counts = g_new0(guint64, G_MAXUINT16 + 1);
  size_t total = labels != NULL ? oz_grid_count(grid) : 0;
  for (size_t start = 0; start < total; start += COUNT_RUN) {
    size_t length = MIN(COUNT_RUN, total - start);
    const guint16 *run = labels + start;
    /* Nearly every run holds a single label. */
    if (memcmp(run, run + 1, (length - 1) * sizeof *run) == 0)
      counts[run[0]] += length;
    else
      for (size_t i = 0; i < length; i++)
        counts[run[i]]++;
  }
  return counts;
}

guint64 *oz_mask_count_labels(const OzMask *mask, int frame) {
  return oz_label_map_count(mask->labels[frame], &mask->grid);
}
