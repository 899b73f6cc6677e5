#include "engine/render/oz-scene.h"

guint oz_scene_list_layers(const OzScene *scene, OzResliceLayer layers[OZ_SCENE_MAX_LAYERS]) {
  const OzImage *image = scene->image;
  const OzGrid *grid = &image->grid;
  guint count = 0;
  layers[count++] = (OzResliceLayer){
      OZ_RESLICE_IMAGE, grid, .opacity = 1,
      .image = {oz_image_frame(image, scene->frame), scene->contrast, image->inverted, NULL}};
  if (scene->error_map) {
    layers[count++] = (OzResliceLayer){OZ_RESLICE_ERRORS, grid, .opacity = scene->opacity,
                                       .errors = {scene->mask, scene->truth}};
    return count;
  }

  const gboolean outlined = scene->style != OZ_STYLE_FILL;
  layers[count++] = (OzResliceLayer){
      OZ_RESLICE_LABELS, grid, .opacity = scene->style != OZ_STYLE_OUTLINE ? scene->opacity : 0,
      .labels = {scene->mask, outlined ? OZ_LINE_SOLID : OZ_LINE_NONE}};
  layers[count++] = (OzResliceLayer){
      OZ_RESLICE_LABELS, grid, .labels = {scene->truth, outlined ? OZ_LINE_DASHED : OZ_LINE_SOLID}};
  if (scene->selected != 0)
    layers[count++] =
        (OzResliceLayer){OZ_RESLICE_SELECTION, grid, .selection = {scene->mask, scene->selected}};
  return count;
}

void oz_scene_render(const OzScene *scene, const OzView *view, int scale, OzResliceCache *cache,
                     guint32 *pixels) {
  OzResliceLayer layers[OZ_SCENE_MAX_LAYERS];
  const guint count = oz_scene_list_layers(scene, layers);
  oz_reslice(view, layers, count, scale, cache, pixels);
}
