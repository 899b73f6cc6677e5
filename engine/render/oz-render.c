#include "engine/render/oz-render-private.h"

#include <math.h>

/* Grey levels are interpolated before they are clipped; this only keeps infinities out. */
#define FAR_GREY 1e6F

Span oz_span_new(const OzView *view, int axis) {
  /* Skewed rows bring in columns from beyond the sides. */
  int margin = axis == 0 ? abs(oz_row_shift(view, 0)) : 0;
  Span span = {.samples = g_new0(Sample, view->size[axis] + 2 * margin)};
  int last = view->axes.size[axis] - 1;
  for (int pixel = -margin; pixel < view->size[axis] + margin; pixel++) {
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

  float level = (float)rows->contrast.level;
  float gain = (float)((rows->view->inverted ? -255 : 255) / rows->contrast.width);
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
    pixels[i] = OZ_BLACK | grey << 16 | grey << 8 | grey;
  }
}

void oz_render_image(const OzView *view, const OzVoxels *frame, OzContrast contrast,
                     guint32 *pixels) {
  size_t width = view->size[0], n_pixels = width * view->size[1];
  for (size_t i = 0; i < n_pixels; i++)
    pixels[i] = OZ_BLACK;

  g_auto(Span) columns = oz_span_new(view, 0);
  g_auto(Span) rows = oz_span_new(view, 1);
  if (columns.count == 0)
    return;
  g_autofree float *values = g_new0(float, view->axes.size[0]);
  g_autofree float *stretched = g_new0(float, 2 * (size_t)columns.count);
  GreyRows greys = {
      view, frame, contrast, &columns, values, {stretched, stretched + columns.count}, {-1, -1}};
  for (int i = 0; i < rows.count; i++) {
    const Sample *row = &rows.samples[i];
    int y = rows.first + i, start = columns.first + oz_row_shift(view, y);
    int left = MAX(start, 0), right = MIN(start + columns.count, view->size[0]);
    if (left < right)
      mix_rows(grey_row(&greys, row->before) + (left - start),
               grey_row(&greys, row->after) + (left - start), row->weight, right - left,
               pixels + y * width + left);
  }
}
