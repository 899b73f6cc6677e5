/* Draws one slice with its overlays, and lets pointer and keys move through the image.
 *
 * Signals: "changed", when slice, frame, zoom, pan or contrast did; "pointer-moved", when another
 * voxel may lie under the pointer. */
#pragma once

#include <gtk/gtk.h>

#include "render/oz-render.h"
#include "volume/oz-mask.h"

#define OZ_TYPE_SLICE_VIEW (oz_slice_view_get_type())
G_DECLARE_FINAL_TYPE(OzSliceView, oz_slice_view, OZ, SLICE_VIEW, GtkWidget)

/* Labels on the image's grid. Nothing is drawn when `mask` is NULL. */
typedef struct {
  OzMask *mask;
  GBytes *palette; /* OZ_PALETTE_SIZE colours */
} OzOverlay;

/* Drops the overlays. A reset returns to `contrast`. */
void oz_slice_view_set_image(OzSliceView *self, OzImage *image, OzContrast contrast);

/* Takes references. */
void oz_slice_view_set_overlays(OzSliceView *self, OzOverlay fill, double opacity,
                                OzOverlay outline);

/* The rest need an image. */
const OzView *oz_slice_view_get_view(OzSliceView *self);
OzContrast oz_slice_view_get_contrast(OzSliceView *self);
int oz_slice_view_get_frame(OzSliceView *self);
void oz_slice_view_set_frame(OzSliceView *self, int frame);
void oz_slice_view_set_slice(OzSliceView *self, int slice);
void oz_slice_view_show_voxel(OzSliceView *self, const int voxel[3]);

/* Fits the slice and restores the first contrast. */
void oz_slice_view_reset(OzSliceView *self);

/* FALSE when the pointer is not over the image. */
gboolean oz_slice_view_get_pointer_voxel(OzSliceView *self, int voxel[3]);
