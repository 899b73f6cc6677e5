/* ITK, and so ITK-SNAP and SimpleITK, stacks a scan's slices evenly and straight behind the first.
 * A mask that was drawn there has a header that is wrong, but slices that are the scan's. */
#include "engine/io/oz-io-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/volume/oz-resample.h"

/* In voxels, as a header's rounding. */
#define ROUNDING 0.25

static void stretch(OzGrid *grid, double factor) {
  for (int row = 0; row < 3; row++)
    grid->affine[row][2] *= factor;
}

/* In any axis order. */
static gboolean has_same_voxels(const OzGrid *a, const OzGrid *b) {
  double low[3], high[3];
  oz_grid_extent_in(a, b, low, high);
  for (int axis = 0; axis < 3; axis++)
    if (fabs(low[axis] + 0.5) > ROUNDING || fabs(high[axis] + 0.5 - b->size[axis]) > ROUNDING)
      return FALSE;
  return oz_grid_shares_lattice(a, b);
}

/* Sets *straight to `scan` as `count` even slices, if `mask` lies so. From DICOM, ITK measures
 * their distance along the tilt; from a qform, across them. */
static gboolean find_straightened(const OzGrid *mask, const OzGrid *scan, int count,
                                  OzGrid *straight) {
  OzGrid even = *scan;
  even.size[2] = count;
  stretch(&even, (scan->size[2] - 1.0) / (count - 1));
  OzGrid ways[] = {even, oz_grid_untilted(&even), oz_grid_untilted(&even)};
  stretch(&ways[2], oz_grid_spacing(&even, 2) / oz_grid_spacing(&ways[2], 2));
  for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
    *straight = ways[i];
    if (has_same_voxels(mask, straight))
      return count != scan->size[2] || oz_grid_drift(straight, scan) > ROUNDING;
  }
  return FALSE;
}

/* Of each slice that the series has, on the image's grid. Frames can lack some. */
static GArray *list_depths(const OzDicomSource *dicom) {
  GArray *longest = g_array_new(FALSE, FALSE, sizeof(double));
  const OzSourceSlice *slices = (const OzSourceSlice *)dicom->slices->data;
  for (guint start = 0, end = 0; start < dicom->slices->len; start = end) {
    while (end < dicom->slices->len && slices[end].frame == slices[start].frame)
      end++;
    if (end - start > longest->len) {
      g_array_set_size(longest, 0);
      for (guint i = start; i < end; i++)
        g_array_append_val(longest, slices[i].voxel[2]);
    }
  }
  return longest;
}

/* Each of the image's slices takes the labels of the nearest that the series has. */
static gboolean spread(OzMask *mask, const OzImage *image, const GArray *places, GError **error) {
  const double *depths = (const double *)places->data;
  const size_t area = (size_t)image->grid.size[0] * image->grid.size[1];
  for (int frame = 0; frame < mask->n_frames; frame++) {
    if (mask->labels[frame] == NULL)
      continue;
    guint16 *labels = oz_try_alloc(oz_grid_count(&image->grid), sizeof *labels, error);
    if (labels == NULL)
      return FALSE;
    for (guint k = 0, nearest = 0; k < (guint)image->grid.size[2]; k++) {
      while (nearest + 1 < places->len && depths[nearest + 1] - k <= k - depths[nearest])
        nearest++;
      if (!image->dicom->blank[k])
        memcpy(labels + k * area, mask->labels[frame] + nearest * area, area * sizeof *labels);
    }
    g_free(mask->labels[frame]);
    mask->labels[frame] = labels;
  }
  return TRUE;
}

/* `depths` is NULL when the mask has all of the scan's slices. */
static gboolean restore(OzMask *mask, const OzGrid *straight, const OzGrid *scan,
                        const OzImage *image, const GArray *depths, GError **error) {
  g_autoptr(OzMask) ordered = oz_resample_mask(mask, straight, error);
  if (ordered == NULL)
    return FALSE;
  for (int frame = 0; ordered != mask && frame < mask->n_frames; frame++) {
    g_free(mask->labels[frame]);
    mask->labels[frame] = g_steal_pointer(&ordered->labels[frame]);
  }
  mask->grid = *scan;
  mask->source = (OzSourceGeometry){0};
  return depths == NULL || spread(mask, image, depths, error);
}

gboolean oz_place_on_itk_geometry(OzMask *const *layers, guint n_layers, const OzGrid *scan,
                                  const OzImage *image, GError **error) {
  const OzMask *first = layers[0];
  if (scan->size[2] < 2 || !first->oriented || first->frame_of_reference != NULL)
    return TRUE;
  g_autoptr(GArray) depths = NULL;
  OzGrid straight;
  if (!find_straightened(&first->grid, scan, scan->size[2], &straight)) {
    if (image == NULL || image->dicom == NULL)
      return TRUE;
    depths = list_depths(image->dicom);
    if (depths->len < 2 || !find_straightened(&first->grid, scan, (int)depths->len, &straight))
      return TRUE;
  }
  for (guint i = 0; i < n_layers; i++)
    if (!restore(layers[i], &straight, scan, image, depths, error))
      return FALSE;
  g_ptr_array_add(first->warnings,
                  g_strdup(_("It was saved without the scan’s tilt or uneven spacing, as ITK does, "
                             "and was matched slice for slice.")));
  return TRUE;
}
