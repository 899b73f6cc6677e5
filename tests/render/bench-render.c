/* The time to draw a new slice of the demo in a 1000-pixel view, beside cairo doing the part that
 * it can: enlarging the same slice's ready-made pixels bilinearly. */
#include <cairo.h>

#include "demo/oz-phantom.h"
#include "render/oz-render.h"

#define SIDE 1000

typedef struct {
  OzImage *image;
  OzMask *truth;
  guint32 *palette, *pixels;
} Bench;

static double ms_per_slice(gint64 start, const OzView *view) {
  return (double)(g_get_monotonic_time() - start) / 1e3 / view->axes.size[2];
}

static double time_ours(const Bench *bench, OzView view, gboolean overlays) {
  gint64 start = g_get_monotonic_time();
  for (view.slice = 0; view.slice < view.axes.size[2]; view.slice++) {
    oz_render_image(&view, &bench->image->voxels, (OzContrast){400, 40}, bench->pixels);
    if (overlays) {
      oz_render_fill(&view, bench->truth->labels[0], bench->palette, 0.4, bench->pixels);
      oz_render_outline(&view, bench->truth->labels[0], bench->palette, 2, bench->pixels);
    }
  }
  return ms_per_slice(start, &view);
}

static double time_cairo(const OzView *view) {
  const OzAxes *axes = &view->axes;
  cairo_surface_t *slice =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, axes->size[0], axes->size[1]);
  cairo_surface_t *target = cairo_image_surface_create(CAIRO_FORMAT_RGB24, SIDE, SIDE);
  cairo_t *cr = cairo_create(target);
  double fit = SIDE / MAX(axes->size[0] * axes->spacing[0], axes->size[1] * axes->spacing[1]);
  cairo_scale(cr, fit * axes->spacing[0], fit * axes->spacing[1]);
  cairo_set_source_surface(cr, slice, 0, 0);
  cairo_pattern_set_filter(cairo_get_source(cr), CAIRO_FILTER_BILINEAR);
  gint64 start = g_get_monotonic_time();
  for (int i = 0; i < axes->size[2]; i++)
    cairo_paint(cr);
  double ms = ms_per_slice(start, view);
  cairo_destroy(cr);
  cairo_surface_destroy(target);
  cairo_surface_destroy(slice);
  return ms;
}

int main(void) {
  const char *const planes[] = {"axial", "coronal", "sagittal"};
  g_autoptr(OzImage) image = NULL;
  g_autoptr(OzMask) truth = NULL;
  g_assert_true(oz_phantom_generate(&image, &truth, NULL, NULL));
  g_autofree guint32 *palette = g_new0(guint32, OZ_PALETTE_SIZE);
  g_autofree guint32 *pixels = g_new0(guint32, (size_t)SIDE * SIDE);
  for (int label = 1; label < OZ_PALETTE_SIZE; label++)
    palette[label] = 0xffcc6633;

  Bench bench = {image, truth, palette, pixels};
  g_print("%d x %d x %d voxels; ms per slice\nplane     image  with fill and outline  cairo\n",
          image->grid.size[0], image->grid.size[1], image->grid.size[2]);
  for (OzPlane plane = OZ_PLANE_AXIAL; plane <= OZ_PLANE_SAGITTAL; plane++) {
    OzView view = oz_view_new(image, plane, SIDE, SIDE);
    g_print("%-9s %5.1f  %21.1f  %5.1f\n", planes[plane], time_ours(&bench, view, FALSE),
            time_ours(&bench, view, TRUE), time_cairo(&view));
  }
  return 0;
}
