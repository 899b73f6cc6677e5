#include "engine/render/oz-scene.h"

static OzResliceLayer mask_layer(const OzScene *scene, OzOverlay mask) {
  return (OzResliceLayer){
      OZ_RESLICE_LABELS, &scene->image->grid,
      .opacity = scene->style != OZ_STYLE_OUTLINE ? scene->opacity : 0,
      .labels = {mask, scene->style != OZ_STYLE_FILL ? OZ_LINE_SOLID : OZ_LINE_NONE}};
}

guint oz_scene_list_layers(const OzScene *scene, OzResliceLayer layers[OZ_SCENE_MAX_LAYERS]) {
  const OzImage *image = scene->image;
  const OzGrid *grid = &image->grid;
  guint count = 0;
  layers[count++] = (OzResliceLayer){
      OZ_RESLICE_IMAGE, grid, .opacity = 1,
      .image = {oz_image_frame(image, scene->frame), scene->contrast, image->inverted, NULL}};
  if (scene->fused.grid != NULL)
    layers[count++] = scene->fused;
  if (scene->error_map) {
    layers[count++] = (OzResliceLayer){OZ_RESLICE_ERRORS, grid, .opacity = scene->opacity,
                                       .errors = {scene->mask, scene->truth}};
    return count;
  }

  const gboolean outlined = scene->style != OZ_STYLE_FILL;
  for (int i = 0; i < OZ_SCENE_MAX_FURTHER_MASKS; i++)
    if (scene->further_masks[i].labels != NULL)
      layers[count++] = mask_layer(scene, scene->further_masks[i]);
  layers[count++] = mask_layer(scene, scene->mask);
  layers[count++] = (OzResliceLayer){
      OZ_RESLICE_LABELS, grid, .labels = {scene->truth, outlined ? OZ_LINE_DASHED : OZ_LINE_SOLID}};
  if (scene->unsure.labels != NULL)
    layers[count++] = (OzResliceLayer){OZ_RESLICE_LABELS, grid, .opacity = 0.8,
                                       .labels = {scene->unsure, OZ_LINE_NONE}};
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
