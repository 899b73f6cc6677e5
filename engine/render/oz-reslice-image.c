/* Image layers. Both paths make rows of grey pixels, which are then coloured and blended. */
#include "engine/base/oz-vectorised.h"
#include "engine/render/oz-reslice-private.h"

/* Grey levels are interpolated before they are clipped; this only keeps infinities out. */
#define FAR_GREY 1e6F

typedef struct {
  const OzView *view;
  const OzResliceLayer *layer;
  float level, gain; /* of the window */
  guint32 *pixels;
  guint32 *greys; /* room for a row, or NULL when grey goes straight into `pixels` */
} Painter;

static inline float to_grey(float value, float level, float gain) {
  float grey = (value - level) * gain + 128;
  grey = isnan(grey) ? 0 : grey;
  grey = MAX(grey, -FAR_GREY);
  return MIN(grey, FAR_GREY);
}

static inline guint32 to_pixel(float grey) {
  const int whole = (int)grey;
  const guint32 level = CLAMP(whole, 0, 255);
  return OZ_BLACK | level << 16 | level << 8 | level;
}

/* Where to write the grey pixels of a row, from `x` on. */
static guint32 *begin_row(const Painter *painter, int x, int y) {
  return painter->greys != NULL ? painter->greys
                                : painter->pixels + (size_t)y * painter->view->size[0] + x;
}

static void end_row(const Painter *painter, int x, int y, int count) {
  if (painter->greys == NULL)
    return;
  const guint32 *color_map = painter->layer->image.color_map;
  const guint32 alpha = oz_opacity_to_alpha(painter->layer->opacity);
  guint32 *row = painter->pixels + (size_t)y * painter->view->size[0] + x;
  for (int i = 0; i < count; i++) {
    const guint32 color =
        color_map != NULL ? color_map[painter->greys[i] & 0xff] : painter->greys[i];
    row[i] = oz_blend(row[i], color, alpha * (color >> 24) / 255);
  }
}

/* An aligned grid */

/* Rows of voxels as grey levels, stretched to the view's width. Neighbours take turns in two slots,
 * so that going down the view stretches each row once. */
typedef struct {
  const Painter *painter;
  const OzAxes *axes;
  const OzPixelSpan *columns;
  float *values; /* room for a row of voxels */
  float *stretched[2];
  int row[2];
} GreyRows;

static const float *grey_row(GreyRows *rows, int row) {
  float *restrict stretched = rows->stretched[row % 2], *restrict values = rows->values;
  if (rows->row[row % 2] == row)
    return stretched;
  rows->row[row % 2] = row;

  const Painter *painter = rows->painter;
  const OzPixelSample *samples = rows->columns->samples;
  int n_pixels = rows->columns->count;
  int first = samples[0].before, last = samples[n_pixels - 1].after;
  oz_voxels_read(&painter->layer->image.voxels,
                 oz_axes_index(rows->axes, first, row, painter->view->slice), rows->axes->stride[0],
                 last - first + 1, values + first);

  const float level = painter->level, gain = painter->gain;
  for (int x = first; x <= last; x++)
    values[x] = to_grey(values[x], level, gain);
  for (int i = 0; i < n_pixels; i++) {
    float before = values[samples[i].before];
    stretched[i] = before + samples[i].weight * (values[samples[i].after] - before);
  }
  return stretched;
}

static void mix_rows(const float *above, const float *below, float weight, int count,
                     guint32 *restrict pixels) {
  for (int i = 0; i < count; i++)
    pixels[i] = to_pixel(above[i] + weight * (below[i] - above[i]));
}

static void draw_aligned(const Painter *painter, const OzAxes *axes) {
  const OzView *view = painter->view;
  g_auto(OzPixelSpan) columns = oz_pixel_span_new(view, OZ_VIEW_ACROSS);
  g_auto(OzPixelSpan) rows = oz_pixel_span_new(view, OZ_VIEW_DOWN);
  if (columns.count == 0)
    return;
  g_autofree float *values = g_new0(float, axes->size[0]);
  g_autofree float *stretched = g_new0(float, 2 * (size_t)columns.count);
  GreyRows greys = {painter, axes, &columns, values, {stretched, stretched + columns.count},
                    {-1, -1}};
  for (int i = 0; i < rows.count; i++) {
    const OzPixelSample *row = &rows.samples[i];
    int y = rows.first + i, start = columns.first + oz_row_shift(view->skew, view->size[1], y);
    int left = MAX(start, 0), right = MIN(start + columns.count, view->size[0]);
    if (left >= right)
      continue;
    mix_rows(grey_row(&greys, row->before) + (left - start),
             grey_row(&greys, row->after) + (left - start), row->weight, right - left,
             begin_row(painter, left, y));
    end_row(painter, left, y, right - left);
  }
}

/* Any other grid */

/* A scanline's pixels are worked on in blocks, one step at a time, so that all but the reading of
 * voxels runs on vectors. */
#define BLOCK 128

typedef struct {
  int count;
  int before[3][BLOCK]; /* along each axis, the first of the two voxels that are mixed */
  float weights[3][BLOCK];
  float corners[8][BLOCK];
  guint32 pairs[4][BLOCK];
} Block;

/* Beyond the outermost centres, the outermost voxels hold. */
static inline void place_block(Block *block, const OzScanline *line, int done, const OzGrid *grid) {
  const int count = block->count;
  for (int axis = 0; axis < 3; axis++) {
    /* Counted from the block's lowest voxel, floats are precise enough on a grid of any size. */
    const gint64 start = line->start[axis] + done * line->step[axis];
    const gint64 lowest = MIN(start, start + (count - 1) * line->step[axis]);
    const int base = MAX((int)(lowest >> OZ_SCANLINE_BITS) - 1, 0);
    const int highest = MAX(grid->size[axis] - 2, 0) - base;
    const float offset = (float)(start - base * OZ_SCANLINE_ONE) / OZ_SCANLINE_ONE - 0.5F;
    const float step = (float)line->step[axis] / OZ_SCANLINE_ONE;
    float *weights = block->weights[axis];
    for (int i = 0; i < count; i++) {
      const float at = offset + (float)i * step;
      const int before = MIN((int)at, highest);
      block->before[axis][i] = base + before;
      weights[i] = at - (float)before;
    }
    for (int i = 0; i < count; i++)
      weights[i] = MAX(weights[i], 0);
    for (int i = 0; i < count; i++)
      weights[i] = MIN(weights[i], 1);
  }
}

/* Nearly every scan has 16 bits, and then one load brings two neighbours in a row. */
static inline void read_pairs(Block *block, const OzVoxels *voxels, ptrdiff_t width, ptrdiff_t area,
                              const ptrdiff_t offsets[8]) {
  const int count = block->count, shift = G_BYTE_ORDER == G_LITTLE_ENDIAN ? 0 : 16;
  const guint32 sign = voxels->type == OZ_INT16 ? 0x8000 : 0;
  const guint16 *data = voxels->data;
  for (int i = 0; i < count; i++) {
    const guint16 *first =
        data + block->before[0][i] + block->before[1][i] * width + block->before[2][i] * area;
    for (size_t pair = 0; pair < 4; pair++)
      memcpy(&block->pairs[pair][i], first + offsets[2 * pair], sizeof(guint32));
  }
  for (size_t pair = 0; pair < 4; pair++) {
    for (int i = 0; i < count; i++) {
      const guint32 both = block->pairs[pair][i] ^ (sign << 16 | sign);
      block->corners[2 * pair][i] = (float)((int)(both >> shift & 0xffff) - (int)sign);
      block->corners[2 * pair + 1][i] = (float)((int)(both >> (16 - shift) & 0xffff) - (int)sign);
    }
  }
}

/* The stored values of the eight voxels around each pixel, or of the four in a flat grid. */
static inline void read_block(Block *block, const OzVoxels *voxels, const OzGrid *grid) {
  const ptrdiff_t width = grid->size[0], area = width * grid->size[1];
  const ptrdiff_t x = width > 1, y = grid->size[1] > 1 ? width : 0,
                  z = grid->size[2] > 1 ? area : 0;
  const ptrdiff_t offsets[8] = {0, x, y, x + y, z, x + z, y + z, x + y + z};
  if (oz_scalar_size(voxels->type) == sizeof(guint16) && width > 1) {
    read_pairs(block, voxels, width, area, offsets);
    return;
  }
  switch (voxels->type) {
#define READ_CORNERS(name, type)                                                                   \
  case name:                                                                                       \
    for (int i = 0; i < block->count; i++) {                                                       \
      const type *first = (const type *)voxels->data + block->before[0][i] +                       \
                          block->before[1][i] * width + block->before[2][i] * area;                \
      for (int corner = 0; corner < 4; corner++)                                                   \
        block->corners[corner][i] = (float)first[offsets[corner]];                                 \
      for (int corner = 4; z != 0 && corner < 8; corner++)                                         \
        block->corners[corner][i] = (float)first[offsets[corner]];                                 \
    }                                                                                              \
    break;
    OZ_FOR_EACH_SCALAR(READ_CORNERS)
#undef READ_CORNERS
  }
}

static inline float mix(float a, float b, float weight) {
  return a + weight * (b - a);
}

/* Whole numbers can be mixed first and windowed once. Others may not be finite. */
static inline void mix_block(Block *block, const Painter *painter, gboolean is_flat,
                             guint32 *restrict pixels) {
  const OzVoxels *voxels = &painter->layer->image.voxels;
  const float slope = (float)voxels->slope, intercept = (float)voxels->intercept;
  const float level = painter->level, gain = painter->gain;
  const gboolean is_whole = voxels->type != OZ_FLOAT32 && voxels->type != OZ_FLOAT64;
  const int count = block->count;
  float(*c)[BLOCK] = block->corners;
  for (int corner = 0; !is_whole && corner < (is_flat ? 4 : 8); corner++)
    for (int i = 0; i < count; i++)
      c[corner][i] = to_grey(c[corner][i] * slope + intercept, level, gain);
  for (int i = 0; i < count; i++) {
    const float x = block->weights[0][i], y = block->weights[1][i];
    c[0][i] = mix(mix(c[0][i], c[1][i], x), mix(c[2][i], c[3][i], x), y);
  }
  for (int i = 0; !is_flat && i < count; i++) {
    const float x = block->weights[0][i], y = block->weights[1][i];
    c[0][i] = mix(c[0][i], mix(mix(c[4][i], c[5][i], x), mix(c[6][i], c[7][i], x), y),
                  block->weights[2][i]);
  }
  for (int i = 0; is_whole && i < count; i++)
    c[0][i] = to_grey(c[0][i] * slope + intercept, level, gain);
  for (int i = 0; i < count; i++)
    pixels[i] = to_pixel(c[0][i]);
}

OZ_VECTORISED(void, draw_row, (const Painter *painter, const OzGrid *grid, int y, Block *block),
              (painter, grid, y, block)) {
  const OzScanline line = oz_scanline_new(painter->view, grid, y, 0);
  guint32 *pixels = begin_row(painter, line.first, y);
  for (int done = 0; done < line.count; done += BLOCK) {
    block->count = MIN(BLOCK, line.count - done);
    place_block(block, &line, done, grid);
    read_block(block, &painter->layer->image.voxels, grid);
    mix_block(block, painter, grid->size[2] == 1, pixels + done);
  }
  end_row(painter, line.first, y, line.count);
}

/* Each thread has a painter of its own. Free its `greys`. */
static Painter painter_for(const OzView *view, const OzResliceLayer *layer, guint32 *pixels) {
  const OzContrast contrast = layer->image.contrast;
  const gboolean is_plain = layer->image.color_map == NULL && layer->opacity >= 1;
  Painter painter = {view, layer, (float)contrast.level,
                     (float)((layer->image.inverted ? -255 : 255) / contrast.width),
                     .greys = is_plain ? NULL : g_new0(guint32, view->size[0])};
  painter.pixels = pixels;
  return painter;
}

static void draw_general(const OzView *view, const OzResliceLayer *layer, const OzGrid *grid,
                         guint32 *pixels) {
#pragma omp parallel num_threads(oz_reslice_count_threads(view))
  {
    g_autofree Block *block = g_new0(Block, 1);
    const Painter painter = painter_for(view, layer, pixels);
#pragma omp for schedule(dynamic, OZ_ROWS_AT_A_TIME)
    for (int y = 0; y < view->size[1]; y++)
      draw_row(&painter, grid, y, block);
    g_free(painter.greys);
  }
}

static void draw_slab(const OzView *view, const OzResliceLayer *layer, const OzGrid *grid,
                      guint32 *pixels) {
  OzGrid flat;
  g_autofree float *values = oz_reslice_project(view, &layer->image.voxels, grid, &flat);
  OzResliceLayer projected = *layer;
  projected.image.voxels.data = values;
  projected.image.voxels.type = OZ_FLOAT32;
  if (values != NULL)
    draw_general(view, &projected, &flat, pixels);
}

void oz_reslice_image(const OzView *view, const OzResliceLayer *layer, const OzGrid *grid,
                      guint32 *pixels) {
  OzAxes axes;
  if (view->slab.mode != OZ_SLAB_NONE && view->slab.mm > oz_view_get_thickness(view)) {
    draw_slab(view, layer, grid, pixels);
  } else if (oz_view_align(view, grid, &axes)) {
    const Painter painter = painter_for(view, layer, pixels);
    draw_aligned(&painter, &axes);
    g_free(painter.greys);
  } else {
    draw_general(view, layer, grid, pixels);
  }
}
