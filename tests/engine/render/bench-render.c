/* The time to draw a new slice of 512 x 512 x 600 voxels in a 1000-pixel view, beside cairo doing
 * the part that it can: enlarging the same slice's ready-made pixels bilinearly. */
#include <cairo.h>
#include <stdlib.h>

#include "engine/render/oz-scene.h"
#include "tests/support/oz-large-scan.h"

#define SIDE 1000
#define SLICES 101
#define LEAP 37 /* slices, so that none finds its voxels in a cache from the last */

static guint32 pixels[SIDE * SIDE], palette[OZ_PALETTE_SIZE];
static guint16 paired[OZ_PALETTE_SIZE];

static int compare_times(const void *a, const void *b) {
  return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

static void print_times(gint64 times[SLICES]) {
  qsort(times, SLICES, sizeof *times, compare_times);
  gint64 median = times[SLICES / 2], high = times[SLICES * 95 / 100];
  g_print("  %5.1f /%5.1f", (double)median / 1e3, (double)high / 1e3);
}

/* Within the middle half of the scan, where the structures are. */
static void time_scene(const OzScene *scene, OzView view) {
  gint64 times[SLICES];
  for (int i = 0; i < SLICES; i++) {
    view.slice = oz_view_count(&view, OZ_VIEW_THROUGH) / 4 +
                 i * LEAP % (oz_view_count(&view, OZ_VIEW_THROUGH) / 2);
    gint64 start = g_get_monotonic_time();
    oz_scene_render(scene, &view, pixels);
    times[i] = g_get_monotonic_time() - start;
  }
  print_times(times);
}

static void time_cairo(const OzView *view) {
  const OzAxes *axes = &view->axes;
  cairo_surface_t *slice =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, axes->size[0], axes->size[1]);
  cairo_surface_t *target = cairo_image_surface_create(CAIRO_FORMAT_RGB24, SIDE, SIDE);
  cairo_t *cr = cairo_create(target);
  double fit = oz_view_pixels_per_mm(view);
  cairo_scale(cr, fit * axes->spacing[0], fit * axes->spacing[1]);
  cairo_set_source_surface(cr, slice, 0, 0);
  cairo_pattern_set_filter(cairo_get_source(cr), CAIRO_FILTER_BILINEAR);
  gint64 times[SLICES];
  for (int i = 0; i < SLICES; i++) {
    gint64 start = g_get_monotonic_time();
    cairo_paint(cr);
    times[i] = g_get_monotonic_time() - start;
  }
  print_times(times);
  cairo_destroy(cr);
  cairo_surface_destroy(target);
  cairo_surface_destroy(slice);
}

int main(void) {
  g_autoptr(OzImage) image = NULL;
  g_autoptr(OzMask) mask = NULL;
  g_autoptr(OzMask) truth = NULL;
  oz_large_scan_generate(&image, &mask, &truth);
  for (guint i = 0; i < truth->structures->len; i++) {
    const OzStructure *structure = truth->structures->pdata[i];
    palette[structure->number] = 0xff000000U | structure->color;
    paired[structure->number] = structure->number;
  }

  g_print("%u structures; ms per slice, median / 95th percentile\n%-9s%14s%14s%14s%14s%14s\n",
          truth->structures->len, "plane", "image", "+ mask", "+ truth", "error map", "cairo");
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    OzView view = oz_view_new(image, plane, SIDE, SIDE);
    OzScene scene = {.frame = image->voxels, .contrast = {400, 40}, .opacity = 0.4, .scale = 1};
    g_autofree char *name = oz_view_describe_plane(&view);
    g_print("%-9s", name);
    time_scene(&scene, view);
    scene.mask = (OzOverlay){mask->labels[0], palette, paired};
    scene.style = OZ_STYLE_BOTH;
    time_scene(&scene, view);
    scene.truth = (OzOverlay){truth->labels[0], palette, paired};
    time_scene(&scene, view);
    scene.error_map = TRUE;
    time_scene(&scene, view);
    time_cairo(&view);
    g_print("\n");
  }
  return 0;
}
