#include "engine/segment/trust/oz-lesion-check.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-statistics.h"
#include "engine/models/oz-model-contents.h"
#include "engine/segment/trust/oz-organ-facts.h"
#include "engine/volume/oz-union.h"

/* The thickest slices that a bundled model has learnt lesions from are 10 mm apart. */
#define THICKEST_MM 10.5
/* Vessels stay bright in a mean over a square that reaches this far, and noise does not. */
#define REACH_MM 3.0
#define MOST_SAMPLES 20000
#define LEAST_SAMPLES 200

G_DEFINE_QUARK(oz_lesion_check_error, oz_lesion_check_error)

/* The mean around a voxel within its slice, or NaN where that leaves the organ. */
static float average(const OzImage *image, const guint16 *labels, size_t index,
                     const int reach[3]) {
  const OzGrid *grid = &image->grid;
  int voxel[3], at[3];
  oz_grid_index_to_voxel(grid, index, voxel);
  float sum = 0, value = 0;
  int count = 0;
  for (at[2] = voxel[2] - reach[2]; at[2] <= voxel[2] + reach[2]; at[2]++) {
    for (at[1] = voxel[1] - reach[1]; at[1] <= voxel[1] + reach[1]; at[1]++) {
      for (at[0] = voxel[0] - reach[0]; at[0] <= voxel[0] + reach[0]; at[0]++, count++) {
        if (!oz_grid_contains(grid, at) || labels[oz_grid_index(grid, at)] != labels[index])
          return NAN;
        oz_voxels_read(&image->voxels, (ptrdiff_t)oz_grid_index(grid, at), 1, 1, &value);
        sum += value;
      }
    }
  }
  return sum / (float)count;
}

/* A fatty liver is dark with contrast agent too, but its vessels are bright. */
static gboolean is_unenhanced(const OzMask *mask, const OzImage *image, guint16 label,
                              guint64 n_voxels, double enhanced_hu) {
  const OzGrid *grid = &mask->grid;
  int reach[3];
  for (int axis = 0; axis < 3; axis++)
    reach[axis] = (int)lround(fmin(REACH_MM / oz_grid_spacing(grid, axis), 8));
  reach[oz_grid_patient_axes(grid).grid_axis[2]] = 0;
  g_autoptr(GArray) means = g_array_new(FALSE, FALSE, sizeof(float));
  const guint64 step = n_voxels / MOST_SAMPLES + 1;
  const guint16 *labels = mask->labels[0];
  for (size_t i = 0, seen = 0, count = oz_grid_count(grid); i < count; i++) {
    if (labels[i] != label || seen++ % step != 0)
      continue;
    const float mean = average(image, labels, i, reach);
    if (isfinite(mean))
      g_array_append_val(means, mean);
  }
  g_array_sort(means, oz_order_floats);
  return means->len >= LEAST_SAMPLES &&
         g_array_index(means, float, means->len * 99 / 100) < enhanced_hu;
}

/* 0 where the union has only lesions. */
static guint16 find_organ(const OzMask *mask, const OzUnion *whole) {
  for (guint i = 0; i < whole->labels->len; i++) {
    const guint16 label = g_array_index(whole->labels, guint16, i);
    if (!oz_structure_is_lesion(oz_mask_find_structure(mask, label)))
      return label;
  }
  return 0;
}

static gboolean has_lesions(const OzMask *mask, const OzUnion *whole, const guint64 *counts) {
  for (guint i = 0; i < whole->labels->len; i++) {
    const guint16 label = g_array_index(whole->labels, guint16, i);
    if (counts[label] > 0 && oz_structure_is_lesion(oz_mask_find_structure(mask, label)))
      return TRUE;
  }
  return FALSE;
}

static gboolean has_thick_slices(const OzGrid *grid) {
  for (int axis = 0; axis < 3; axis++)
    if (grid->size[axis] > 1 && oz_grid_spacing(grid, axis) > THICKEST_MM)
      return TRUE;
  return FALSE;
}

OzCaveat oz_lesion_check(const OzMask *mask, const OzImage *image, const OzModel *model) {
  /* An imported model may have learnt from just such scans. */
  if (model->graph == NULL || g_strcmp0(model->preprocessing.modality, "CT") != 0)
    return 0;
  g_autoptr(GArray) unions = oz_unions_find(mask->structures);
  g_autofree guint64 *counts = unions->len > 0 ? oz_mask_count_labels(mask, 0) : NULL;
  OzCaveat caveats = 0;
  for (guint i = 0; counts != NULL && i < unions->len; i++) {
    const OzUnion *whole = &g_array_index(unions, OzUnion, i);
    const OzOrganFacts *facts = oz_organ_facts_of_term(whole->organ);
    const guint16 organ = find_organ(mask, whole);
    if (organ == 0 || !has_lesions(mask, whole, counts))
      continue;
    if (has_thick_slices(&mask->grid))
      caveats |= OZ_CAVEAT_THICK_SLICES;
    if (facts != NULL && facts->enhanced_hu > 0 &&
        is_unenhanced(mask, image, organ, counts[organ], facts->enhanced_hu))
      caveats |= OZ_CAVEAT_UNENHANCED;
  }
  return caveats;
}

gboolean oz_lesion_check_accept(const OzMask *mask, GError **error) {
  const OzCaveat kinds = mask->caveats.kinds & OZ_CAVEATS_OF_LESIONS;
  if (kinds != 0)
    g_set_error(error, OZ_LESION_CHECK_ERROR, 0,
                /* Translators: %s is a sentence that says why. */
                _("%s The lesions that it found are probably wrong"),
                oz_caveat_describe(1U << g_bit_nth_lsf(kinds, -1)));
  return kinds == 0;
}

OzMask *oz_lesion_check_leave_out(const OzMask *mask, GError **error) {
  g_autoptr(OzMask) copy = oz_mask_new_like(mask);
  g_clear_pointer(&copy->assessment, oz_assessment_unref);
  g_autofree guint16 *organ_of = g_new0(guint16, G_MAXUINT16 + 1);
  g_autoptr(GArray) unions = oz_unions_find(mask->structures);
  for (guint i = 0; i < unions->len; i++) {
    const OzUnion *whole = &g_array_index(unions, OzUnion, i);
    for (guint k = 0; k < whole->labels->len; k++) {
      const guint16 label = g_array_index(whole->labels, guint16, k);
      const OzStructure *structure = oz_mask_find_structure(copy, label);
      if (oz_structure_is_lesion(structure) && (organ_of[label] = find_organ(mask, whole)) != 0)
        g_ptr_array_remove(copy->structures, (gpointer)structure);
    }
  }
  for (int frame = 0; frame < mask->n_frames; frame++) {
    const guint16 *from = mask->labels[frame];
    guint16 *to = oz_mask_ensure_frame(copy, frame, error);
    if (to == NULL)
      return NULL;
    for (size_t i = 0, count = oz_grid_count(&mask->grid); i < count; i++)
      if (from[i] != 0)
        to[i] = organ_of[from[i]] != 0 ? organ_of[from[i]] : from[i];
  }
  for (guint caveat = 1; caveat <= OZ_CAVEATS_OF_LESIONS; caveat <<= 1) {
    guint index;
    if ((caveat & OZ_CAVEATS_OF_LESIONS) &&
        g_ptr_array_find_with_equal_func(copy->warnings, oz_caveat_describe(caveat), g_str_equal,
                                         &index))
      g_ptr_array_remove_index(copy->warnings, index);
  }
  copy->caveats.kinds &= ~OZ_CAVEATS_OF_LESIONS;
  return g_steal_pointer(&copy);
}
