#include "engine/case/oz-fusion.h"

#include "engine/dicom/oz-suv.h"

#define FIRST_OPACITY 0.6
#define FIRST_HIGHEST_SUV 5

OzFusion *oz_fusion_new(OzImage *image, const char *path, const char *answers) {
  OzFusion *self = g_new(OzFusion, 1);
  *self = (OzFusion){.image = oz_image_ref(image),
                     .path = g_strdup(path),
                     .answers = g_strdup(answers),
                     .alignment = oz_alignment_by_position(),
                     .contrast = oz_contrast_for_image(image),
                     .opacity = FIRST_OPACITY,
                     .suv_factor = oz_suv_find_factor(image, NULL)};
  /* A dynamic PET starts before the tracer has arrived. */
  if (oz_suv_is_pet(image))
    self->frame = image->n_frames - 1;
  if (self->suv_factor > 0)
    oz_fusion_set_range(self, 0, FIRST_HIGHEST_SUV);
  return self;
}

static double get_scale(const OzFusion *self) {
  return self->suv_factor > 0 ? self->suv_factor : 1;
}

int oz_fusion_get_range(const OzFusion *self, double range[2]) {
  const double width = get_scale(self) * self->contrast.width;
  range[0] = get_scale(self) * (self->contrast.level - self->contrast.width / 2);
  range[1] = range[0] + width;
  return (int)CLAMP(1 - floor(log10(width) + 1e-9), self->suv_factor > 0, 9);
}

void oz_fusion_set_range(OzFusion *self, double low, double high) {
  self->contrast = (OzContrast){(high - low) / get_scale(self), (low + high) / 2 / get_scale(self)};
}

void oz_fusion_free(OzFusion *self) {
  oz_image_unref(self->image);
  g_free(self->path);
  g_free(self->answers);
  g_free(self);
}

OzResliceLayer oz_fusion_get_layer(const OzFusion *self) {
  if (self == NULL || self->is_hidden)
    return (OzResliceLayer){0};
  return (OzResliceLayer){OZ_RESLICE_IMAGE, &self->image->grid, &self->alignment.transform,
                          .opacity = self->opacity,
                          .image = {oz_image_frame(self->image, self->frame), self->contrast,
                                    .color_map = oz_color_map_get_colors(self->color_map)}};
}

double oz_fusion_get_value(const OzFusion *self, OzVec3 point) {
  const OzGrid *grid = &self->image->grid;
  const OzLocator locator = oz_locator_for(grid);
  const OzVec3 own = oz_alignment_to_moving(&self->alignment, point);
  ptrdiff_t index = 0;
  for (int axis = 2; axis >= 0; axis--) {
    const double place = round(oz_locate(&locator, axis, own));
    if (!(place >= 0 && place < grid->size[axis]))
      return NAN;
    index = index * grid->size[axis] + (ptrdiff_t)place;
  }
  const OzVoxels voxels = oz_image_frame(self->image, self->frame);
  float value = NAN;
  oz_voxels_read(&voxels, index, 1, 1, &value);
  return get_scale(self) * value;
}
