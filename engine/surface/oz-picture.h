/* A stage as pixels, drawn without a graphics card. */
#pragma once

#include "surface/oz-picture-tags.h"
#include "surface/oz-stage.h"

typedef struct {
  OzCamera camera;
  GBytes *pixels;  /* premultiplied 0xAARRGGBB, clear beside the bodies, in the camera's size */
  GArray *tags;    /* OzTag for each body in sight but the ghosts, solid ones first */
  OzTagMap bodies; /* the nearest, of any fabric, by its place in the stage */
  struct _OzRelief *relief;
} OzPicture;

/* Blocks. `samples` is 1, 2 or 4 for each pixel: more smooth the edges, and take longer. */
OzPicture *oz_picture_new(const GArray *stage, const OzCamera *camera, int samples);
void oz_picture_free(OzPicture *picture);

/* Whether a solid body is in front of a place in the patient, to within a few pixels. */
gboolean oz_picture_hides(const OzPicture *picture, OzVec place);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzPicture, oz_picture_free)
