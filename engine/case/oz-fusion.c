#include "engine/case/oz-fusion.h"

#define FIRST_OPACITY 0.6

OzFusion *oz_fusion_new(OzImage *image, const char *path, const char *answers) {
  OzFusion *self = g_new(OzFusion, 1);
  *self = (OzFusion){.image = oz_image_ref(image),
                     .path = g_strdup(path),
                     .answers = g_strdup(answers),
                     .alignment = oz_alignment_by_position(),
                     .contrast = oz_contrast_for_image(image),
                     .opacity = FIRST_OPACITY};
  return self;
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
  return value;
}
