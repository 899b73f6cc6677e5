/* A view's pixels: the image interpolated smoothly, and labels over it with their voxels' edges.
 * Pixels are opaque 0xAARRGGBB, view->size[0] in each of view->size[1] rows. */
#pragma once

#include "engine/render/oz-contrast.h"
#include "engine/render/oz-view.h"

#define OZ_PALETTE_SIZE (G_MAXUINT16 + 1)

/* Fills every pixel; black beside the image and where it has no value. */
void oz_render_image(const OzView *view, const OzVoxels *frame, OzContrast contrast,
                     guint32 *pixels);

/* For these, `labels` is a label map on the view's grid, and `palette` holds 0xAARRGGBB for each
 * label; one whose alpha is 0 is not drawn. */
void oz_render_fill(const OzView *view, const guint16 *labels, const guint32 *palette,
                    double opacity, guint32 *pixels);

/* Lines `thickness` pixels wide just inside each structure, paler than its fill so that they show
 * on it. */
void oz_render_outline(const OzView *view, const guint16 *labels, const guint32 *palette,
                       int thickness, guint32 *pixels);

/* The same in light and dark dashes, to tell one mask's lines from another's. */
void oz_render_dashes(const OzView *view, const guint16 *labels, const guint32 *palette,
                      int thickness, guint32 *pixels);

typedef enum {
  OZ_VERDICT_NONE,
  OZ_VERDICT_AGREED,
  OZ_VERDICT_MISSED,   /* only the truth has a structure here */
  OZ_VERDICT_EXTRA,    /* only the mask has */
  OZ_VERDICT_CONFUSED, /* they have different ones */
  OZ_N_VERDICTS,
} OzErrorColor;

/* 0xRRGGBB */
guint32 oz_error_color(OzErrorColor verdict);

/* `verdicts` is a label map of OzErrorColor. Each error has a hatching of its own, whose lines are
 * `thickness` pixels wide, as well as a colour. */
void oz_render_verdicts(const OzView *view, const guint16 *verdicts, double opacity, int thickness,
                        guint32 *pixels);
