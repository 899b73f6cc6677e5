/* A scene as pixels, drawn without a graphics card. */
#pragma once

#include "engine/mesh/oz-caption-anchors.h"
#include "engine/mesh/oz-scene-3d.h"

typedef struct {
  OzCamera camera;
  GBytes *pixels;  /* premultiplied 0xAARRGGBB, clear beside the actors, in the camera's size */
  GArray *anchors; /* OzCaptionAnchor for each actor in sight but the ghosts, solid ones first */
  OzCaptionMap actors; /* the nearest, of any material, by its place in the scene */
  struct _OzAmbientOcclusion *occlusion;
} OzPicture3d;

/* Blocks. `samples` is 1, 2 or 4 for each pixel: more smooth the edges, and take longer. */
OzPicture3d *oz_render_3d_new(const GArray *scene, const OzCamera *camera, int samples);
void oz_render_3d_free(OzPicture3d *picture);

/* Whether a solid actor is in front of a place in the patient, to within a few pixels. */
gboolean oz_render_3d_hides(const OzPicture3d *picture, OzVec place);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzPicture3d, oz_render_3d_free)
