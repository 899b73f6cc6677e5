#include "render/oz-render.h"

#include <math.h>

#define BLACK 0xff000000U
#define WHITE 0xffffffffU
#define OUTLINE_PALENESS 56 /* of 256 */

/* Grey levels are interpolated before they are clipped; this only keeps infinities out. */
#define FAR_GREY 1e6F

/* Where one column or row of pixels falls among the voxels. */
typedef struct {
  int nearest;
  int before, after; /* the voxel centres on either side */
  float weight;      /* of `after` */
} Sample;

/* The pixels along one axis that show the image. */
typedef struct {
  int first, count;
  Sample *samples;
} Span;

static void span_clear(Span *span) {
  g_free(span->samples);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Span, span_clear)

static Span span_new(const OzView *view, int axis) {
  Span span = {.samples = g_new0(Sample, view->size[axis])};
  int last = view->axes.size[axis] - 1;
  for (int pixel = 0; pixel < view->size[axis]; pixel++) {
    double position = oz_view_screen_to_slice(view, axis, pixel + 0.5);
    if (!(position >= 0 && position < last + 1))
      continue;
    if (span.count == 0)
      span.first = pixel;
    double between = CLAMP(position - 0.5, 0, last);
    int before = (int)between;
    span.samples[span.count++] =
        (Sample){(int)position, before, MIN(before + 1, last), (float)(between - before)};
  }
  return span;
}

/* The image */

/* Rows of voxels as grey levels, stretched to the view's width. Neighbours take turns in two slots,
 * so that going down the view stretches each row once. */
typedef struct {
  const OzView *view;
  const OzVoxels *frame;
  OzContrast contrast;
  const Span *columns;
  float *values; /* room for a row of voxels */
  float *stretched[2];
  int row[2];
} GreyRows;

static const float *grey_row(GreyRows *rows, int row) {
  float *restrict stretched = rows->stretched[row % 2], *restrict values = rows->values;
  if (rows->row[row % 2] == row)
    return stretched;
  rows->row[row % 2] = row;

  const OzAxes *axes = &rows->view->axes;
  const Sample *samples = rows->columns->samples;
  int n_pixels = rows->columns->count;
  int first = samples[0].before, last = samples[n_pixels - 1].after;
  oz_voxels_read(rows->frame, oz_axes_index(axes, first, row, rows->view->slice), axes->stride[0],
                 last - first + 1, values + first);

  float level = (float)rows->contrast.level, gain = (float)(255 / rows->contrast.width);
  for (int x = first; x <= last; x++) {
    float grey = (values[x] - level) * gain + 128;
    grey = isnan(grey) ? 0 : grey;
    grey = MAX(grey, -FAR_GREY);
    values[x] = MIN(grey, FAR_GREY);
  }
  for (int i = 0; i < n_pixels; i++) {
    float before = values[samples[i].before];
    stretched[i] = before + samples[i].weight * (values[samples[i].after] - before);
  }
  return stretched;
}

static void mix_rows(const float *above, const float *below, float weight, int count,
                     guint32 *restrict pixels) {
  for (int i = 0; i < count; i++) {
    int level = (int)(above[i] + weight * (below[i] - above[i]));
    guint32 grey = CLAMP(level, 0, 255);
    pixels[i] = BLACK | grey << 16 | grey << 8 | grey;
  }
}

void oz_render_image(const OzView *view, const OzVoxels *frame, OzContrast contrast,
                     guint32 *pixels) {
  size_t width = view->size[0], n_pixels = width * view->size[1];
  for (size_t i = 0; i < n_pixels; i++)
    pixels[i] = BLACK;

  g_auto(Span) columns = span_new(view, 0);
  g_auto(Span) rows = span_new(view, 1);
  if (columns.count == 0)
    return;
  g_autofree float *values = g_new0(float, view->axes.size[0]);
  g_autofree float *stretched = g_new0(float, 2 * width);
  GreyRows greys = {view,    frame, contrast, &columns, values, {stretched, stretched + width},
                    {-1, -1}};
  for (int i = 0; i < rows.count; i++) {
    const Sample *row = &rows.samples[i];
    mix_rows(grey_row(&greys, row->before), grey_row(&greys, row->after), row->weight,
             columns.count, pixels + (rows.first + i) * width + columns.first);
  }
}

/* Labels */

/* The pixels along one axis that show the same voxel. */
typedef struct {
  int voxel; /* -1 beside the image */
  int start, end;
} Band;

/* The visible labels, one for each crossing of two bands. A rim of bands without pixels holds what
 * lies just out of sight, so that the edge of the view does not look like that of a structure. */
typedef struct {
  Band *bands[2];
  int count[2]; /* with the rim */
  guint16 *labels;
} Cells;

static void cells_clear(Cells *cells) {
  g_free(cells->bands[0]);
  g_free(cells->bands[1]);
  g_free(cells->labels);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cells, cells_clear)

static int voxel_at_pixel(const OzView *view, int axis, int pixel) {
  double position = oz_view_screen_to_slice(view, axis, pixel + 0.5);
  return position >= 0 && position < view->axes.size[axis] ? (int)position : -1;
}

static Band *bands_new(const OzView *view, int axis, int *count) {
  g_auto(Span) span = span_new(view, axis);
  Band *bands = g_new0(Band, span.count + 2);
  int last = 0;
  bands[0].voxel = voxel_at_pixel(view, axis, span.first - 1);
  for (int i = 0; i < span.count; i++) {
    if (i == 0 || span.samples[i].nearest != bands[last].voxel)
      bands[++last] = (Band){.voxel = span.samples[i].nearest, .start = span.first + i};
    bands[last].end = span.first + i + 1;
  }
  bands[last + 1].voxel = voxel_at_pixel(view, axis, span.first + span.count);
  *count = last + 2;
  return bands;
}

static Cells cells_new(const OzView *view, const guint16 *labels) {
  Cells cells;
  for (int axis = 0; axis < 2; axis++)
    cells.bands[axis] = bands_new(view, axis, &cells.count[axis]);
  cells.labels = g_new0(guint16, (size_t)cells.count[0] * cells.count[1]);
  for (int y = 0; y < cells.count[1]; y++) {
    if (cells.bands[1][y].voxel < 0)
      continue;
    const guint16 *from =
        labels + oz_axes_index(&view->axes, 0, cells.bands[1][y].voxel, view->slice);
    guint16 *to = cells.labels + (size_t)y * cells.count[0];
    for (int x = 0; x < cells.count[0]; x++)
      if (cells.bands[0][x].voxel >= 0)
        to[x] = from[cells.bands[0][x].voxel * view->axes.stride[0]];
  }
  return cells;
}

/* `alpha` is from 0 to 256. Red and blue have room to share one multiplication. */
static inline guint32 blend(guint32 under, guint32 over, guint32 alpha) {
  guint32 red_blue = (under & 0xff00ff) * (256 - alpha) + (over & 0xff00ff) * alpha;
  guint32 green = (under & 0xff00) * (256 - alpha) + (over & 0xff00) * alpha;
  return BLACK | (red_blue >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
}

static void paint(const OzView *view, int left, int right, int top, int bottom, guint32 color,
                  guint32 alpha, guint32 *pixels) {
  for (int y = top; y < bottom; y++) {
    guint32 *row = pixels + (size_t)y * view->size[0];
    for (int x = left; x < right; x++)
      row[x] = blend(row[x], color, alpha);
  }
}

void oz_render_fill(const OzView *view, const guint16 *labels, const guint32 *palette,
                    double opacity, guint32 *pixels) {
  g_auto(Cells) cells = cells_new(view, labels);
  guint32 alpha = (guint32)lround(256 * CLAMP(opacity, 0, 1));
  for (int y = 1; y < cells.count[1] - 1; y++) {
    const guint16 *row = cells.labels + (size_t)y * cells.count[0];
    for (int x = 1, end; x < cells.count[0] - 1; x = end) {
      end = x + 1;
      while (end < cells.count[0] - 1 && row[end] == row[x])
        end++;
      if (palette[row[x]] >> 24 != 0)
        paint(view, cells.bands[0][x].start, cells.bands[0][end - 1].end, cells.bands[1][y].start,
              cells.bands[1][y].end, palette[row[x]], alpha, pixels);
    }
  }
}

/* The part of a band within `thickness` of its start (side -1) or its end (1); all of it for 0. */
static Band band_side(Band band, int side, int thickness) {
  if (side < 0)
    band.end = MIN(band.end, band.start + thickness);
  if (side > 0)
    band.start = MAX(band.start, band.end - thickness);
  return band;
}

/* Paints the cell's sides and corners that touch another label. */
static void outline_cell(const OzView *view, const Cells *cells, int x, int y, guint32 color,
                         int thickness, guint32 *pixels) {
  ptrdiff_t stride = cells->count[0];
  const guint16 *label = cells->labels + y * stride + x;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      if (label[dy * stride + dx] == *label)
        continue;
      Band across = band_side(cells->bands[0][x], dx, thickness);
      Band down = band_side(cells->bands[1][y], dy, thickness);
      paint(view, across.start, across.end, down.start, down.end,
            blend(color, WHITE, OUTLINE_PALENESS), 256, pixels);
    }
  }
}

void oz_render_outline(const OzView *view, const guint16 *labels, const guint32 *palette,
                       int thickness, guint32 *pixels) {
  g_auto(Cells) cells = cells_new(view, labels);
  for (int y = 1; y < cells.count[1] - 1; y++) {
    const guint16 *row = cells.labels + (size_t)y * cells.count[0];
    for (int x = 1; x < cells.count[0] - 1; x++)
      if (palette[row[x]] >> 24 != 0)
        outline_cell(view, &cells, x, y, palette[row[x]], thickness, pixels);
  }
}
