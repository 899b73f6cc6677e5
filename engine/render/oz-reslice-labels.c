/* Layers of labels: fills, outlines, the selection's edge and the error map. */
#include "engine/render/oz-reslice-private.h"

#define WHITE 0xffffffffU
#define OUTLINE_PALENESS 56 /* of 256 */
#define DASH_DARKNESS 208   /* of 256 */
#define DASH_LENGTH 2       /* in widths of the line */
#define HATCH_PERIOD 4      /* likewise */
#define STRONG_ERRORS 0.8   /* the opacity that they reach early, under a faint overlay */
#define SWATCH_GREY 0xff505050U
#define SWATCH_OPACITY 0.4

/* Painting */

typedef struct {
  guint32 *pixels;
  int width, height;
  double skew; /* by which cells lean */
} Canvas;

static Canvas canvas_for(const OzLabelCells *cells, guint32 *pixels) {
  const OzView *view = &cells->view;
  return (Canvas){pixels, view->size[0], view->size[1], cells->aligned ? view->skew : 0};
}

typedef enum { SOLID, DASHED, RISING, FALLING, CROSSED } Pattern;

typedef struct {
  guint32 color;
  guint32 alpha; /* from 0 to 256 */
  Pattern pattern;
  int thickness; /* of its lines */
} Brush;

/* Darkens the pixels from `left` to `right` that are among the first `length` of each `period`,
 * counted from pixel `-phase`. */
static void darken_stripes(guint32 *row, int left, int right, int phase, int length, int period,
                           guint32 darkness) {
  for (int start = left - (left + phase) % period; start < right; start += period)
    for (int x = MAX(start, left); x < MIN(start + length, right); x++)
      row[x] = oz_blend(row[x], OZ_BLACK, darkness);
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

static void paint(const Canvas *canvas, OzCellBand across, OzCellBand down, Brush brush) {
  for (int y = down.start; y < down.end; y++) {
    guint32 *row = canvas->pixels + (size_t)y * canvas->width;
    int shift = oz_row_shift(canvas->skew, canvas->height, y);
    int left = MAX(across.start + shift, 0), right = MIN(across.end + shift, canvas->width);
    for (int x = left; x < right; x++)
      row[x] = oz_blend(row[x], brush.color, brush.alpha);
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

/* Paints the cells of row `y` from `first` to just before `end`. */
static void paint_cells(const Canvas *canvas, const OzLabelCells *cells, int first, int end, int y,
                        Brush brush) {
  OzCellBand across = {.start = cells->bands[0][first].start, .end = cells->bands[0][end - 1].end};
  if (brush.alpha > 0)
    paint(canvas, across, cells->bands[1][y], brush);
}

static void fill(const Canvas *canvas, const OzLabelCells *cells, const guint32 *palette,
                 guint32 alpha) {
  for (int y = 1; y < cells->count[1] - 1; y++) {
    const guint16 *row = cells->labels + (size_t)y * cells->count[0];
    for (int x = 1, end; x < cells->count[0] - 1; x = end) {
      end = run_end(row, x, cells->count[0] - 1);
      if (palette[row[x]] >> 24 != 0)
        paint_cells(canvas, cells, x, end, y, (Brush){.color = palette[row[x]], .alpha = alpha});
    }
  }
}

/* Outlines */

typedef struct {
  const guint32 *palette;
  Pattern pattern;
  int thickness;
} Pen;

/* Its alpha is 0 for a hidden label. */
static Brush line_brush(const Pen *pen, guint16 label) {
  const guint32 color = pen->palette[label];
  return (Brush){oz_blend(color, WHITE, OUTLINE_PALENESS), color >> 24 != 0 ? 256 : 0, pen->pattern,
                 pen->thickness};
}

/* The part of a band within `thickness` of its start (side -1) or its end (1); all of it for 0. */
static OzCellBand band_side(OzCellBand band, int side, int thickness) {
  if (side < 0)
    band.end = MIN(band.end, band.start + thickness);
  if (side > 0)
    band.start = MAX(band.start, band.end - thickness);
  return band;
}

/* Paints a voxel's sides and corners that touch another label. */
static void outline_voxel(const Canvas *canvas, const OzLabelCells *cells, int x, int y,
                          const Pen *pen) {
  ptrdiff_t stride = cells->count[0];
  const guint16 *label = cells->labels + y * stride + x;
  const Brush brush = line_brush(pen, *label);
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      if (label[dy * stride + dx] != *label)
        paint(canvas, band_side(cells->bands[0][x], dx, brush.thickness),
              band_side(cells->bands[1][y], dy, brush.thickness), brush);
}

/* A pixel is narrower than the line, so those of its label around it are painted too. Lines are
 * opaque, and painting one twice does no harm. */
static void outline_pixels(const Canvas *canvas, const OzLabelCells *cells, int first, int end,
                           int y, const Pen *pen) {
  const int reach = pen->thickness - 1, right = MIN(end + reach, cells->count[0] - 1);
  const guint16 label = cells->labels[(size_t)y * cells->count[0] + first];
  const Brush brush = line_brush(pen, label);
  for (int near = MAX(y - reach, 1); near <= MIN(y + reach, cells->count[1] - 2); near++) {
    const guint16 *row = cells->labels + (size_t)near * cells->count[0];
    for (int x = MAX(first - reach, 1), next; x < right; x = next) {
      next = run_end(row, x, right);
      if (row[x] == label)
        paint_cells(canvas, cells, x, next, near, brush);
    }
  }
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

static void outline(const Canvas *canvas, const OzLabelCells *cells, const Pen *pen) {
  const int limit = cells->count[0] - 1;
  g_autofree guint16 *edges = g_new0(guint16, cells->count[0]);
  for (int y = 1; y < cells->count[1] - 1; y++) {
    const guint16 *row = cells->labels + (size_t)y * cells->count[0];
    find_edges(row, cells->count[0], edges);
    for (int x = 1, end; x < limit; x = end) {
      end = edges[x] == 0 ? run_end(edges, x, limit) : x + 1;
      if (edges[x] == 0 || pen->palette[row[x]] >> 24 == 0)
        continue;
      if (cells->aligned) {
        outline_voxel(canvas, cells, x, y, pen);
        continue;
      }
      while (end < limit && edges[end] != 0 && row[end] == row[x])
        end++;
      outline_pixels(canvas, cells, x, end, y, pen);
    }
  }
}

void oz_reslice_labels(const OzResliceLayer *layer, const OzLabelCells *cells, int scale,
                       guint32 *pixels) {
  const Canvas canvas = canvas_for(cells, pixels);
  const guint32 *palette = layer->labels.overlay.palette;
  const Pattern pattern = layer->labels.line == OZ_LINE_DASHED ? DASHED : SOLID;
  if (layer->opacity > 0)
    fill(&canvas, cells, palette, oz_opacity_to_alpha(layer->opacity));
  if (layer->labels.line != OZ_LINE_NONE)
    outline(&canvas, cells, &(Pen){palette, pattern, OZ_LINE_WIDTH * scale});
}

void oz_reslice_selection(const OzResliceLayer *layer, const OzLabelCells *cells, int scale,
                          guint32 *pixels) {
  const guint16 selected = layer->selection.label;
  if (layer->selection.overlay.palette[selected] >> 24 == 0)
    return;
  const size_t count = oz_label_cells_count(cells);
  const guint16 *labels = cells->labels;
  g_autofree guint16 *inside = g_new0(guint16, count);
  for (size_t i = 0; i < count; i++)
    inside[i] = labels[i] == selected;
  OzLabelCells alone = *cells;
  alone.labels = inside;
  const Canvas canvas = canvas_for(cells, pixels);
  outline(&canvas, &alone, &(Pen){(guint32[]){0, WHITE}, SOLID, scale});
}

/* The error map */

/* Blue against orange is the pair that every kind of colour blindness leaves apart. */
guint32 oz_reslice_error_color(OzErrorClass error) {
  static const guint32 colors[OZ_N_ERROR_CLASSES] = {[OZ_ERROR_CLASS_AGREED] = 0x009e73,
                                                     [OZ_ERROR_CLASS_MISSED] = 0x3d9bff,
                                                     [OZ_ERROR_CLASS_EXTRA] = 0xff8a1f,
                                                     [OZ_ERROR_CLASS_CONFUSED] = 0xfffbd0};
  return colors[error];
}

static Brush error_brush(OzErrorClass error, double opacity, int scale) {
  static const Pattern patterns[OZ_N_ERROR_CLASSES] = {[OZ_ERROR_CLASS_MISSED] = RISING,
                                                       [OZ_ERROR_CLASS_EXTRA] = FALLING,
                                                       [OZ_ERROR_CLASS_CONFUSED] = CROSSED};
  if (error == OZ_ERROR_CLASS_NONE)
    return (Brush){0};
  /* Errors are mostly thin rims, which only show when they are stronger than the rest. */
  const double strong = MAX(2.25 * opacity, MIN(5 * opacity, STRONG_ERRORS));
  guint32 alpha = oz_opacity_to_alpha(error == OZ_ERROR_CLASS_AGREED ? 0.6 * opacity : strong);
  return (Brush){oz_reslice_error_color(error), alpha, patterns[error], OZ_LINE_WIDTH * scale};
}

/* A hidden structure counts as background, but what is ignored stays so. */
static guint16 paired_label(const OzOverlay *overlay, guint16 label) {
  if (label == 0)
    return 0;
  const guint16 paired = overlay->paired[label];
  return overlay->palette[label] >> 24 != 0 || paired == OZ_PAIRED_IGNORED ? paired : 0;
}

void oz_reslice_errors(const OzResliceLayer *layer, const OzLabelCells *mask,
                       const OzLabelCells *truth, int scale, guint32 *pixels) {
  const Canvas canvas = canvas_for(mask, pixels);
  const int limit = mask->count[0] - 1;
  Brush brushes[OZ_N_ERROR_CLASSES];
  for (OzErrorClass error = 0; error < OZ_N_ERROR_CLASSES; error++)
    brushes[error] = error_brush(error, layer->opacity, scale);
  for (int y = 1; y < mask->count[1] - 1; y++) {
    const guint16 *ours = mask->labels + (size_t)y * mask->count[0];
    const guint16 *theirs = truth->labels + (size_t)y * mask->count[0];
    for (int x = 1, our_end = 1, end; x < limit; x = end) {
      our_end = x < our_end ? our_end : run_end(ours, x, limit);
      end = run_end(theirs, x, our_end);
      const OzErrorClass error = oz_error_class_of(paired_label(&layer->errors.mask, ours[x]),
                                                   paired_label(&layer->errors.truth, theirs[x]));
      paint_cells(&canvas, mask, x, end, y, brushes[error]);
    }
  }
}

void oz_reslice_error_swatch(OzErrorClass error, int side, int scale, guint32 *pixels) {
  const OzCellBand whole = {.end = side};
  for (int i = 0; i < side * side; i++)
    pixels[i] = SWATCH_GREY;
  paint(&(Canvas){pixels, side, side, 0}, whole, whole, error_brush(error, SWATCH_OPACITY, scale));
}
