/* What the files behind oz-reslice.h share. */
#pragma once

#include <math.h>

#include "engine/render/oz-reslice.h"
#include "engine/render/oz-view-private.h"

#define OZ_BLACK 0xff000000U
#define OZ_LINE_WIDTH 2 /* in the interface's pixels */

/* Red and blue have room to share one multiplication. `alpha` is from 0 to 256. */
static inline guint32 oz_blend(guint32 under, guint32 over, guint32 alpha) {
  guint32 red_blue = (under & 0xff00ff) * (256 - alpha) + (over & 0xff00ff) * alpha;
  guint32 green = (under & 0xff00) * (256 - alpha) + (over & 0xff00) * alpha;
  return OZ_BLACK | (red_blue >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
}

static inline guint32 oz_opacity_to_alpha(double opacity) {
  return (guint32)lround(256 * CLAMP(opacity, 0, 1));
}

/* Threads take turns at so many rows of a picture that is sampled at every pixel. */
#define OZ_ROWS_AT_A_TIME 32

/* oz-reslice.c. How many threads a view's picture is worth. */
int oz_reslice_count_threads(const OzView *view);

/* oz-reslice-sampling.c: which voxel each pixel shows. */

/* How many pixels to the right the columns of a skewed view are drawn in row `y`. */
static inline int oz_row_shift(double skew, int height, int y) {
  return skew == 0 ? 0 : (int)lrint(skew * (y + 0.5 - height / 2.0));
}

/* For an aligned grid: where one column or row of pixels falls among the voxels. */
typedef struct {
  int nearest;
  int before, after; /* the voxel centres on either side */
  float weight;      /* of `after` */
} OzPixelSample;

/* The pixels along one axis that show an aligned grid. */
typedef struct {
  int first, count;
  OzPixelSample *samples;
} OzPixelSpan;

OzPixelSpan oz_pixel_span_new(const OzView *view, OzViewAxis axis);

static inline void oz_pixel_span_clear(OzPixelSpan *span) {
  g_free(span->samples);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzPixelSpan, oz_pixel_span_clear)

/* For any grid: the pixels of one row that lie inside it. Their coordinates are fixed-point numbers
 * in which voxel n reaches from n to n + 1. */
#define OZ_SCANLINE_BITS 32
#define OZ_SCANLINE_ONE ((gint64)1 << OZ_SCANLINE_BITS)

typedef struct {
  int first, count;
  gint64 start[3], step[3];
} OzScanline;

/* Leaves out the pixels that lie more than `rim` beyond the view's sides. */
OzScanline oz_scanline_new(const OzView *view, const OzGrid *grid, int y, int rim);

/* oz-reslice-image.c. `grid` is the layer's, in the view's patient space. */

void oz_reslice_image(const OzView *view, const OzResliceLayer *layer, const OzGrid *grid,
                      guint32 *pixels);

/* oz-reslice-slab.c. Returns the stored values of the part of the view's slab that is in sight, on
 * a flat grid in the slice, with NaN where there are none. NULL when nothing is in sight. */

float *oz_reslice_project(const OzView *view, const OzVoxels *voxels, const OzGrid *grid,
                          OzGrid *flat);

/* oz-reslice-cells.c: the labels in sight. */

/* The pixels along one axis that one cell covers. */
typedef struct {
  int voxel; /* of an aligned grid, the column or row; -1 beside it */
  int start, end;
} OzCellBand;

/* A label for each crossing of two bands. A cell is a voxel of an aligned grid, and a pixel of any
 * other. A rim of bands without pixels holds what lies just out of sight, so that the edge of the
 * view does not look like that of a structure. */
typedef struct {
  OzView view;
  OzGrid grid;
  gboolean aligned;
  OzAxes axes; /* if aligned */
  OzCellBand *bands[2];
  int count[2]; /* with the rim */
  guint16 *labels;
} OzLabelCells;

/* They start as background. */
OzLabelCells *oz_label_cells_new(const OzView *view, const OzGrid *grid);
void oz_label_cells_free(OzLabelCells *cells);

/* Reads a label map on their grid, at least within the box. */
void oz_label_cells_read(OzLabelCells *cells, const guint16 *labels, const OzBox *box);

static inline size_t oz_label_cells_count(const OzLabelCells *cells) {
  return (size_t)cells->count[0] * cells->count[1];
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzLabelCells, oz_label_cells_free)

/* oz-reslice-labels.c. These draw one kind of layer each. */

void oz_reslice_labels(const OzResliceLayer *layer, const OzLabelCells *cells, int scale,
                       guint32 *pixels);
void oz_reslice_selection(const OzResliceLayer *layer, const OzLabelCells *cells, int scale,
                          guint32 *pixels);
void oz_reslice_errors(const OzResliceLayer *layer, const OzLabelCells *mask,
                       const OzLabelCells *truth, int scale, guint32 *pixels);
