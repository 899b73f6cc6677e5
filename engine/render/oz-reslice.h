/* Draws a list of layers, each on a grid of its own, in the plane of a view:
 *
 *   const OzResliceLayer layers[] = {
 *       {OZ_RESLICE_IMAGE, &ct->grid, .opacity = 1, .image = {ct->voxels, soft_tissue}},
 *       {OZ_RESLICE_IMAGE, &pet->grid, &pet_to_ct, .opacity = 0.5,
 *        .image = {pet->voxels, uptake, .color_map = hot}},
 *   };
 *   oz_reslice(&view, layers, G_N_ELEMENTS(layers), 1, NULL, pixels);
 *
 * Images are interpolated linearly, and labels keep their voxels' edges. A grid that the view is
 * aligned with is stretched a row of voxels at a time. Any other is sampled at every pixel, which
 * is slower. Where the view has a slab, every image is projected through it. */
#pragma once

#include "engine/labels/oz-error-class.h"
#include "engine/render/oz-contrast.h"
#include "engine/render/oz-view.h"
#include "engine/volume/oz-transform.h"

#define OZ_PALETTE_SIZE (G_MAXUINT16 + 1)
#define OZ_COLOR_MAP_SIZE 256

/* A label map and its colours. */
typedef struct {
  const guint16 *labels;  /* NULL is all background */
  const guint32 *palette; /* 0xAARRGGBB for each label; one whose alpha is 0 is hidden */
  const guint16 *paired;  /* for an error map, the label that oz_error_class_of() takes for each */
} OzOverlay;

typedef enum {
  OZ_RESLICE_IMAGE,
  OZ_RESLICE_LABELS,
  OZ_RESLICE_SELECTION, /* a white edge inside one structure */
  OZ_RESLICE_ERRORS,    /* where two label maps differ, each kind of error with its own hatching */
} OzResliceKind;

/* Lines lie just inside each structure, and are paler than its fill so that they show on it. Light
 * and dark dashes tell one mask's lines from another's. */
typedef enum { OZ_LINE_NONE, OZ_LINE_SOLID, OZ_LINE_DASHED } OzLineStyle;

typedef struct {
  OzResliceKind kind;
  const OzGrid *grid;
  const OzTransform *transform; /* from the grid's patient space to the view's, or NULL */
  double opacity;               /* of an image or a fill, from 0 to 1; lines are opaque */
  union {
    struct {
      OzVoxels voxels; /* one frame; NaN is drawn as the lowest level */
      OzContrast contrast;
      gboolean inverted;
      const guint32 *color_map; /* 0xAARRGGBB for each level of the window, or NULL for grey */
    } image;
    struct {
      OzOverlay overlay;
      OzLineStyle line;
    } labels;
    struct {
      OzOverlay overlay;
      guint16 label;
    } selection;
    struct {
      OzOverlay mask, truth; /* a hidden structure counts as background */
    } errors;
  };
} OzResliceLayer;

/* Keeps the images' pixels and the labels in sight, for a picture that is drawn again and again
 * while its labels are edited. It holds for one view and the same layers. */
typedef struct _OzResliceCache OzResliceCache;

OzResliceCache *oz_reslice_cache_new(void);
void oz_reslice_cache_free(OzResliceCache *cache);

/* Brings it up to date after the layers' labels have changed within a box of their voxels. */
void oz_reslice_cache_update(OzResliceCache *cache, const OzResliceLayer *layers, guint n_layers,
                             const OzBox *box);

/* Draws the layers in order over black, as opaque 0xAARRGGBB with view->size[0] in each of
 * view->size[1] rows. `scale` is the number of those pixels for each of the interface's, and sets
 * the width of lines. `cache` can be NULL. */
void oz_reslice(const OzView *view, const OzResliceLayer *layers, guint n_layers, int scale,
                OzResliceCache *cache, guint32 *pixels);

/* The 0xRRGGBB that an error map gives a class. */
guint32 oz_reslice_error_color(OzErrorClass error);

/* `side` x `side` pixels that show how an error map draws a class. */
void oz_reslice_error_swatch(OzErrorClass error, int side, int scale, guint32 *pixels);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzResliceCache, oz_reslice_cache_free)
