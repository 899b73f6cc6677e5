/* The layers of a case's picture: its images, its masks and a truth, in the ways that a reader can
 * choose. The window and the PDF report both draw these. */
#pragma once

#include "engine/render/oz-reslice.h"

#define OZ_SCENE_MAX_FURTHER_MASKS 7
#define OZ_SCENE_MAX_LAYERS (6 + OZ_SCENE_MAX_FURTHER_MASKS)

/* Of the voxels on which a model is unsure, as 0xRRGGBB. No structure that we know has it. */
#define OZ_SCENE_UNSURE_COLOR 0xff30e0

typedef enum { OZ_STYLE_FILL, OZ_STYLE_OUTLINE, OZ_STYLE_BOTH } OzStyle;

typedef struct {
  const OzImage *image;
  int frame;
  OzContrast contrast;
  OzOverlay mask;  /* on the image's grid, drawn in `style` */
  OzOverlay truth; /* likewise; outlined, in dashes where the mask has outlines too */
  OzStyle style;
  gboolean error_map; /* shows where the two differ, in place of both */
  double opacity;
  guint16 selected;     /* a label of the mask that gets a white edge, or 0 */
  OzResliceLayer fused; /* an image over the first, unless it has no grid */
  OzOverlay further_masks[OZ_SCENE_MAX_FURTHER_MASKS]; /* drawn as the mask is, and under it */
  OzOverlay unsure;                                    /* is filled in over the mask */
} OzScene;

/* Returns how many there are. */
guint oz_scene_list_layers(const OzScene *scene, OzResliceLayer layers[OZ_SCENE_MAX_LAYERS]);

/* Draws them with oz_reslice(). */
void oz_scene_render(const OzScene *scene, const OzView *view, int scale, OzResliceCache *cache,
                     guint32 *pixels);
