/* A whole picture of a slice: the image, a mask and a truth, in the ways that a reader can choose.
 */
#pragma once

#include "engine/render/oz-render.h"
#include "engine/volume/oz-box.h"

typedef enum { OZ_STYLE_FILL, OZ_STYLE_OUTLINE, OZ_STYLE_BOTH } OzStyle;

typedef struct {
  const guint16 *labels;  /* on the image's grid; NULL draws nothing */
  const guint32 *palette; /* as oz_render_fill() takes it */
  const guint16 *paired;  /* for an error map: equal for the labels that agree, 0 for none */
} OzOverlay;

typedef struct {
  OzVoxels frame;
  OzContrast contrast;
  const guint32 *grey; /* what oz_render_image() gave for these two and the view, or NULL */
  const guint16 *mask_slice, *truth_slice; /* from oz_scene_copy_slice(), or NULL */
  OzOverlay mask;                          /* in `style` */
  OzOverlay truth;                         /* outlined, in dashes where the mask has outlines too */
  OzStyle style;
  gboolean error_map; /* shows where the two differ, in place of both */
  double opacity;
  guint16 selected; /* a label of the mask that gets a white edge, or 0 */
  int scale;        /* pixels for each of the interface's */
} OzScene;

void oz_scene_render(const OzScene *scene, const OzView *view, guint32 *pixels);

/* The labels of the view's slice, for drawing it again and again; NULL without labels. After an
 * edit, the second brings the copy up to date within a box of voxels. */
guint16 *oz_scene_copy_slice(const guint16 *labels, const OzView *view);
void oz_scene_update_slice(guint16 *slice, const guint16 *labels, const OzView *view,
                           const OzBox *box);

/* Whether the view's slice has a structure that is not hidden. */
gboolean oz_scene_shows_any(const OzOverlay *overlay, const OzView *view);

/* A place for a structure's name. */
typedef struct {
  guint16 label;
  int area;     /* its voxels in the slice */
  int voxel[3]; /* one of them, near their middle */
} OzAnchor;

/* An OzAnchor for each structure that the overlay shows in the view's slice, largest first. */
GArray *oz_scene_find_anchors(const OzOverlay *overlay, const OzView *view);

/* `side` x `side` pixels that show how an error map draws a verdict. */
void oz_scene_render_swatch(OzErrorColor verdict, int side, int scale, guint32 *pixels);
