#include "engine/volume/oz-image.h"

#include <math.h>

OzImage *oz_image_new(const OzGrid *grid, int n_frames, OzScalar type, gpointer data) {
  size_t size = oz_grid_count(grid) * n_frames * oz_scalar_size(type);
  return oz_image_new_from_bytes(grid, n_frames, type,
                                 g_bytes_new_take(data, data != NULL ? size : 0));
}

OzImage *oz_image_new_from_bytes(const OzGrid *grid, int n_frames, OzScalar type, GBytes *storage) {
  OzImage *image = g_atomic_rc_box_new0(OzImage);
  image->grid = *grid;
  image->oriented = TRUE;
  image->n_frames = n_frames;
  image->voxels = (OzVoxels){.data = g_bytes_get_data(storage, NULL), .type = type, .slope = 1};
  image->storage = storage;
  image->padding = NAN;
  image->warnings = g_ptr_array_new_with_free_func(g_free);
  return image;
}

/* Leaves *low above *high when no element is finite. */
#define DEFINE_RANGE(name, type)                                                                   \
  static void range_##name(const type *data, size_t count, double *low, double *high) {            \
    size_t first = 0;                                                                              \
    while (first < count && !isfinite((double)data[first]))                                        \
      first++;                                                                                     \
    if (first == count)                                                                            \
      return;                                                                                      \
    type min = data[first], max = data[first];                                                     \
    for (size_t i = first; i < count; i++) {                                                       \
      if ((name) >= OZ_FLOAT32 && !isfinite((double)data[i]))                                      \
        continue;                                                                                  \
      min = MIN(min, data[i]);                                                                     \
      max = MAX(max, data[i]);                                                                     \
    }                                                                                              \
    *low = (double)min;                                                                            \
    *high = (double)max;                                                                           \
  }
OZ_FOR_EACH_SCALAR(DEFINE_RANGE)

void oz_image_finish(OzImage *image) {
  const OzVoxels *voxels = &image->voxels;
  size_t count = oz_grid_count(&image->grid) * image->n_frames;
  double low = 1, high = 0;
  switch (voxels->type) {
#define CALL_RANGE(name, type)                                                                     \
  case name:                                                                                       \
    range_##name(voxels->data, count, &low, &high);                                                \
    break;
    OZ_FOR_EACH_SCALAR(CALL_RANGE)
  }
  if (low > high)
    return;
  low = low * voxels->slope + voxels->intercept;
  high = high * voxels->slope + voxels->intercept;
  image->min = MIN(low, high);
  image->max = MAX(low, high);
}

OzImage *oz_image_ref(OzImage *image) {
  return g_atomic_rc_box_acquire(image);
}

static void dicom_source_free(OzDicomSource *source) {
  g_array_unref(source->slices);
  g_free(source->blank);
  g_bytes_unref(source->attributes);
  g_string_chunk_free(source->texts);
  g_free(source);
}

static void image_clear(gpointer data) {
  OzImage *image = data;
  g_bytes_unref(image->storage);
  g_ptr_array_unref(image->warnings);
  g_free(image->modality);
  g_free(image->series_description);
  g_free(image->frame_of_reference);
  g_free(image->frame_times);
  g_free(image->patient_name);
  g_free(image->patient_id);
  g_free(image->date);
  g_clear_pointer(&image->dicom, dicom_source_free);
}

void oz_image_unref(OzImage *image) {
  g_atomic_rc_box_release_full(image, image_clear);
}

OzVoxels oz_image_frame(const OzImage *image, int frame) {
  g_assert(frame >= 0 && frame < image->n_frames);
  OzVoxels voxels = image->voxels;
  size_t bytes = oz_grid_count(&image->grid) * oz_scalar_size(voxels.type);
  voxels.data = (const char *)voxels.data + bytes * frame;
  return voxels;
}

const OzSourceSlice *oz_image_find_source_slice(const OzImage *image, int frame, int k) {
  /* In slices. So near an image, resampling takes next to nothing from its neighbour. */
  const double tolerance = 0.02;
  const OzDicomSource *source = image->dicom;
  if (source == NULL || (source->blank != NULL && source->blank[k]))
    return NULL;
  for (guint i = 0; i < source->slices->len; i++) {
    const OzSourceSlice *slice = &g_array_index(source->slices, OzSourceSlice, i);
    if (slice->frame == frame && fabs(slice->voxel[2] - k) <= tolerance)
      return slice;
  }
  return NULL;
}
