#include "engine/render/oz-render-private.h"

#define WHITE 0xffffffffU
#define OUTLINE_PALENESS 56 /* of 256 */
#define DASH_DARKNESS 208   /* of 256 */
#define DASH_LENGTH 2       /* in widths of the line */
#define HATCH_PERIOD 4      /* likewise */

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
  g_auto(Span) span = oz_span_new(view, axis);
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

/* Painting */

typedef enum { SOLID, DASHED, RISING, FALLING, CROSSED } Pattern;

typedef struct {
  guint32 color;
  guint32 alpha; /* from 0 to 256 */
  Pattern pattern;
  int thickness; /* of its lines */
} Brush;

/* Red and blue have room to share one multiplication. */
static inline guint32 blend(guint32 under, guint32 over, guint32 alpha) {
  guint32 red_blue = (under & 0xff00ff) * (256 - alpha) + (over & 0xff00ff) * alpha;
  guint32 green = (under & 0xff00) * (256 - alpha) + (over & 0xff00) * alpha;
  return OZ_BLACK | (red_blue >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
}

/* Darkens the pixels from `left` to `right` that are among the first `length` of each `period`,
 * counted from pixel `-phase`. */
static void darken_stripes(guint32 *row, int left, int right, int phase, int length, int period,
                           guint32 darkness) {
  for (int start = left - (left + phase) % period; start < right; start += period)
    for (int x = MAX(start, left); x < MIN(start + length, right); x++)
      row[x] = blend(row[x], OZ_BLACK, darkness);
}

static void paint_pattern(const Brush *brush, guint32 *row, int left, int right, int y) {
  int dash = DASH_LENGTH * brush->thickness, period = HATCH_PERIOD * brush->thickness;
  if (brush->pattern == DASHED)
    darken_stripes(row, left, right, y / dash * dash, dash, 2 * dash, DASH_DARKNESS);
  if (brush->pattern == RISING || brush->pattern == CROSSED)
    darken_stripes(row, left, right, y, brush->thickness, period, 128);
  if (brush->pattern == FALLING || brush->pattern == CROSSED)
    darken_stripes(row, left, right, period - y % period, brush->thickness, period, 128);
}

static void paint(const OzView *view, Band across, Band down, Brush brush, guint32 *pixels) {
  for (int y = down.start; y < down.end; y++) {
    guint32 *row = pixels + (size_t)y * view->size[0];
    int shift = oz_row_shift(view, y);
    int left = MAX(across.start + shift, 0), right = MIN(across.end + shift, view->size[0]);
    for (int x = left; x < right; x++)
      row[x] = blend(row[x], brush.color, brush.alpha);
    if (brush.pattern != SOLID)
      paint_pattern(&brush, row, left, right, y);
  }
}

/* Fills */

/* The cell after the run of equal labels that starts at `x`. */
static int run_end(const guint16 *row, int x, int limit) {
  int end = x + 1;
  while (end + 4 <= limit && memcmp(row + end - 1, row + end, 4 * sizeof *row) == 0)
    end += 4;
  while (end < limit && row[end] == row[x])
    end++;
  return end;
}

static guint32 opacity_to_alpha(double opacity) {
  return (guint32)lround(256 * CLAMP(opacity, 0, 1));
}

static void fill(const OzView *view, const guint16 *labels,
                 Brush (*choose_brush)(guint16 label, gconstpointer data), gconstpointer data,
                 guint32 *pixels) {
  g_auto(Cells) cells = cells_new(view, labels);
  for (int y = 1; y < cells.count[1] - 1; y++) {
    const guint16 *row = cells.labels + (size_t)y * cells.count[0];
    for (int x = 1, end; x < cells.count[0] - 1; x = end) {
      end = run_end(row, x, cells.count[0] - 1);
      Brush brush = choose_brush(row[x], data);
      Band across = {.start = cells.bands[0][x].start, .end = cells.bands[0][end - 1].end};
      if (brush.alpha > 0)
        paint(view, across, cells.bands[1][y], brush, pixels);
    }
  }
}

typedef struct {
  const guint32 *palette;
  guint32 alpha;
} Tints;

static Brush structure_brush(guint16 label, gconstpointer data) {
  const Tints *tints = data;
  guint32 color = tints->palette[label];
  return (Brush){.color = color, .alpha = color >> 24 != 0 ? tints->alpha : 0};
}

void oz_render_fill(const OzView *view, const guint16 *labels, const guint32 *palette,
                    double opacity, guint32 *pixels) {
  fill(view, labels, structure_brush, &(Tints){palette, opacity_to_alpha(opacity)}, pixels);
}

/* Blue against orange is the pair that every kind of colour blindness leaves apart. */
guint32 oz_error_color(OzErrorColor verdict) {
  static const guint32 colors[OZ_N_VERDICTS] = {[OZ_VERDICT_AGREED] = 0x009e73,
                                                [OZ_VERDICT_MISSED] = 0x3d9bff,
                                                [OZ_VERDICT_EXTRA] = 0xff8a1f,
                                                [OZ_VERDICT_CONFUSED] = 0xfffbd0};
  return colors[verdict];
}

static Brush verdict_brush(guint16 verdict, gconstpointer brushes) {
  return ((const Brush *)brushes)[verdict];
}

void oz_render_verdicts(const OzView *view, const guint16 *verdicts, double opacity, int thickness,
                        guint32 *pixels) {
  static const Pattern patterns[OZ_N_VERDICTS] = {
      [OZ_VERDICT_MISSED] = RISING, [OZ_VERDICT_EXTRA] = FALLING, [OZ_VERDICT_CONFUSED] = CROSSED};
  Brush brushes[OZ_N_VERDICTS] = {0};
  for (OzErrorColor verdict = OZ_VERDICT_AGREED; verdict < OZ_N_VERDICTS; verdict++) {
    /* Errors are mostly thin rims, which only show when they are stronger than the rest. */
    guint32 alpha = opacity_to_alpha(opacity * (verdict == OZ_VERDICT_AGREED ? 0.6 : 2.25));
    brushes[verdict] = (Brush){oz_error_color(verdict), alpha, patterns[verdict], thickness};
  }
  fill(view, verdicts, verdict_brush, brushes, pixels);
}

/* Outlines */

/* The part of a band within `thickness` of its start (side -1) or its end (1); all of it for 0. */
static Band band_side(Band band, int side, int thickness) {
  if (side < 0)
    band.end = MIN(band.end, band.start + thickness);
  if (side > 0)
    band.start = MAX(band.start, band.end - thickness);
  return band;
}

/* Paints the cell's sides and corners that touch another label. */
static void outline_cell(const OzView *view, const Cells *cells, int x, int y, Brush brush,
                         guint32 *pixels) {
  ptrdiff_t stride = cells->count[0];
  const guint16 *label = cells->labels + y * stride + x;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      if (label[dy * stride + dx] != *label)
        paint(view, band_side(cells->bands[0][x], dx, brush.thickness),
              band_side(cells->bands[1][y], dy, brush.thickness), brush, pixels);
}

/* Gives each cell of a row a value that is 0 where its eight neighbours have its label. */
static void find_edges(const guint16 *row, int count, guint16 *restrict edges) {
  const guint16 *above = row - count, *below = row + count;
  for (int x = 1; x < count - 1; x++) {
    guint16 own = row[x];
    edges[x] = (above[x - 1] ^ own) | (above[x] ^ own) | (above[x + 1] ^ own) | (row[x - 1] ^ own) |
               (row[x + 1] ^ own) | (below[x - 1] ^ own) | (below[x] ^ own) | (below[x + 1] ^ own);
  }
}

static void outline(const OzView *view, const guint16 *labels, const guint32 *palette,
                    Pattern pattern, int thickness, guint32 *pixels) {
  g_auto(Cells) cells = cells_new(view, labels);
  g_autofree guint16 *edges = g_new0(guint16, cells.count[0]);
  for (int y = 1; y < cells.count[1] - 1; y++) {
    const guint16 *row = cells.labels + (size_t)y * cells.count[0];
    find_edges(row, cells.count[0], edges);
    for (int x = 1; x < cells.count[0] - 1; x++) {
      if (edges[x] == 0 || palette[row[x]] >> 24 == 0)
        continue;
      guint32 pale = blend(palette[row[x]], WHITE, OUTLINE_PALENESS);
      outline_cell(view, &cells, x, y, (Brush){pale, 256, pattern, thickness}, pixels);
    }
  }
}

void oz_render_outline(const OzView *view, const guint16 *labels, const guint32 *palette,
                       int thickness, guint32 *pixels) {
  outline(view, labels, palette, SOLID, thickness, pixels);
}

void oz_render_dashes(const OzView *view, const guint16 *labels, const guint32 *palette,
                      int thickness, guint32 *pixels) {
  outline(view, labels, palette, DASHED, thickness, pixels);
}
