#include "engine/render/oz-contrast.h"

#include <math.h>

#include "engine/base/oz-statistics.h"

#define SAMPLES_PER_AXIS 48
#define FEW_SAMPLES_PER_AXIS 12
#define OUTLIERS 0.005
#define AIR_HU (-850) /* at most */
#define BONE_HU 700
#define DRAG_PIXELS 400.0

OzContrast oz_contrast_for_preset(OzPreset preset) {
  static const OzContrast presets[OZ_N_PRESETS] = {
      [OZ_PRESET_SOFT_TISSUE] = {400, 40}, [OZ_PRESET_LIVER] = {150, 90},
      [OZ_PRESET_LUNG] = {1500, -600},     [OZ_PRESET_BONE] = {2500, 480},
      [OZ_PRESET_BRAIN] = {80, 40},
  };
  return presets[preset];
}

/* Finite values but the padding, in rising order, from a lattice that does not depend on the order
 * of storage. Its rows take turns among the frames. */
static GArray *sample_values(const OzImage *image, int per_axis) {
  OzAxes axes = oz_grid_patient_axes(&image->grid);
  int step[3];
  for (int axis = 0; axis < 3; axis++)
    step[axis] = (axes.size[axis] - 1) / per_axis + 1;

  GArray *values = g_array_new(FALSE, FALSE, sizeof(float));
  guint rows = 0;
  for (int z = step[2] / 2; z < axes.size[2]; z += step[2]) {
    for (int y = step[1] / 2; y < axes.size[1]; y += step[1]) {
      OzVoxels frame = oz_image_frame(image, (int)(rows++ % image->n_frames));
      for (int x = step[0] / 2; x < axes.size[0]; x += step[0]) {
        float value = NAN;
        oz_voxels_read(&frame, oz_axes_index(&axes, x, y, z), 1, 1, &value);
        if (isfinite(value) && value != (float)image->padding)
          g_array_append_val(values, value);
      }
    }
  }
  g_array_sort(values, oz_order_floats);
  return values;
}

static double share_between(const GArray *values, float low, float high) {
  guint count = 0;
  for (guint i = 0; i < values->len; i++)
    count += g_array_index(values, float, i) >= low && g_array_index(values, float, i) <= high;
  return (double)count / values->len;
}

/* Most files do not name their modality, but only Hounsfield units put air near -1000 and much else
 * near water. A CT that says so may be cropped to the body, and is whole if it still has bone. */
static gboolean is_unclipped_ct(const OzImage *image, const GArray *values) {
  gboolean named = g_strcmp0(image->modality, "CT") == 0;
  if ((image->modality != NULL && !named) || share_between(values, -150, 150) <= 0.02)
    return FALSE;
  return share_between(values, -1100, AIR_HU) > 0.02 || (named && image->max > BONE_HU);
}

gboolean oz_contrast_is_in_hounsfield_units(const OzImage *image) {
  if (image->modality != NULL)
    return g_str_equal(image->modality, "CT");
  if (image->min > AIR_HU)
    return FALSE;
  g_autoptr(GArray) values = sample_values(image, FEW_SAMPLES_PER_AXIS);
  return values->len > 0 && is_unclipped_ct(image, values);
}

static OzContrast from_range(double low, double high) {
  return (OzContrast){high > low ? high - low : 1, low / 2 + high / 2};
}

OzContrast oz_contrast_for_image(const OzImage *image) {
  g_autoptr(GArray) values = sample_values(image, SAMPLES_PER_AXIS);
  if (values->len == 0)
    return from_range(image->min, image->max);
  if (is_unclipped_ct(image, values))
    return oz_contrast_for_preset(OZ_PRESET_SOFT_TISSUE);

  /* The top is taken among what is not background, however much of that there is. */
  const float *sorted = &g_array_index(values, float, 0);
  double foreground = values->len * (1 - share_between(values, sorted[0], sorted[0]));
  double low = sorted[(guint)(OUTLIERS * values->len)];
  double high = sorted[values->len - 1 - (guint)(OUTLIERS * foreground)];
  return high > low ? from_range(low, high) : from_range(image->min, image->max);
}

OzContrast oz_contrast_drag(OzContrast start, double dx, double dy) {
  return (OzContrast){start.width * exp(dx / DRAG_PIXELS),
                      start.level + start.width * dy / DRAG_PIXELS};
}

int oz_contrast_decimals(OzContrast contrast) {
  return contrast.width >= 10 ? 0 : (int)MIN(2 - floor(log10(contrast.width)), 9);
}
