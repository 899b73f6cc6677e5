/* The time to draw a new slice of 512 x 512 x 600 voxels in a 1000-pixel view, beside cairo doing
 * the part that it can: enlarging the same slice's ready-made pixels bilinearly.
 *
 * With --cpu it gives the processor time of all threads together, which other programs disturb
 * less. Set OMP_WAIT_POLICY=passive then, or it counts their waiting too. */
#include <cairo.h>
#include <stdlib.h>
#include <time.h>

#include "engine/case/oz-fusion.h"
#include "engine/render/oz-planes.h"
#include "engine/render/oz-scene.h"
#include "tests/support/oz-large-scan.h"

#define SIDE 1000
#define SLAB_MM 20
#define SLICES 101
#define LEAP 37 /* slices, so that none finds its voxels in a cache from the last */

static guint32 pixels[SIDE * SIDE], palette[OZ_PALETTE_SIZE];
static guint16 paired[OZ_PALETTE_SIZE];

static gboolean counts_cpu;

/* In microseconds. */
static gint64 now(void) {
  return counts_cpu ? (gint64)clock() * G_USEC_PER_SEC / CLOCKS_PER_SEC : g_get_monotonic_time();
}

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
    const int count = oz_view_count(&view, OZ_VIEW_THROUGH);
    oz_view_set_slice(&view, count / 4 + i * LEAP % (count / 2));
    gint64 start = now();
    oz_scene_render(scene, &view, 1, NULL, pixels);
    times[i] = now() - start;
  }
  print_times(times);
}

static void time_cairo(const OzView *view) {
  cairo_surface_t *slice = cairo_image_surface_create(
      CAIRO_FORMAT_RGB24, oz_view_count(view, OZ_VIEW_ACROSS), oz_view_count(view, OZ_VIEW_DOWN));
  cairo_surface_t *target = cairo_image_surface_create(CAIRO_FORMAT_RGB24, SIDE, SIDE);
  cairo_t *cr = cairo_create(target);
  double fit = oz_view_pixels_per_mm(view);
  cairo_scale(cr, fit * oz_view_get_spacing(view, OZ_VIEW_ACROSS),
              fit * oz_view_get_spacing(view, OZ_VIEW_DOWN));
  cairo_set_source_surface(cr, slice, 0, 0);
  cairo_pattern_set_filter(cairo_get_source(cr), CAIRO_FILTER_BILINEAR);
  gint64 times[SLICES];
  for (int i = 0; i < SLICES; i++) {
    gint64 start = now();
    cairo_paint(cr);
    times[i] = now() - start;
  }
  print_times(times);
  cairo_destroy(cr);
  cairo_surface_destroy(target);
  cairo_surface_destroy(slice);
}

static void time_view(const char *name, const OzView *view, const OzImage *image,
                      const OzOverlay overlays[2]) {
  OzScene scene = {.image = image, .contrast = {400, 40}, .style = OZ_STYLE_BOTH, .opacity = 0.4};
  g_print("%-9s", name);
  time_scene(&scene, *view);
  scene.mask = overlays[0];
  time_scene(&scene, *view);
  scene.truth = overlays[1];
  time_scene(&scene, *view);
  scene.error_map = TRUE;
  time_scene(&scene, *view);
  time_cairo(view);
  g_print("\n");
}

static void time_slabs(const char *name, OzView view, const OzImage *image, OzOverlay mask) {
  const OzScene scene = {
      .image = image, .contrast = {400, 40}, .mask = mask, .style = OZ_STYLE_BOTH, .opacity = 0.4};
  g_print("%-18s", name);
  for (OzSlabMode mode = OZ_SLAB_NONE; mode <= OZ_SLAB_MEAN; mode++) {
    view.slab = (OzViewSlab){mode, SLAB_MM};
    time_scene(&scene, view);
  }
  g_print("\n");
}

/* The grid's own planes, and then each after the crosshair was rotated in two panes. */
static void time_planes(const OzImage *image, OzOverlay mask) {
  const OzVec3 middle = oz_vec3_of_voxel(&image->grid, (int[]){256, 256, 300});
  OzPlanes planes = oz_planes_of_grid(image);
  g_print("\nWith the mask, and slabs of %d mm\n%-18s%14s%14s%14s%14s\n", SLAB_MM, "plane", "slice",
          "maximum", "minimum", "mean");
  for (int pass = 0; pass < 2; pass++) {
    for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
      const OzView view = oz_planes_make_view(&planes, image, plane, middle, SIDE, SIDE);
      g_autofree char *name = oz_view_describe_plane(&view);
      time_slabs(name, view, image, mask);
    }
    for (OzPlane plane = OZ_PLANE_AXIAL; plane <= OZ_PLANE_CORONAL; plane++) {
      const OzView view = oz_planes_make_view(&planes, image, plane, middle, SIDE, SIDE);
      planes = oz_planes_rotate(&planes, &view, G_PI / 7);
    }
  }
}

/* A PET of 4 mm voxels that covers the whole scan. */
static OzImage *make_pet(const OzGrid *scan) {
  OzGrid grid = *scan;
  for (int axis = 0; axis < 3; axis++) {
    const double coarser = 4 / oz_grid_spacing(scan, axis);
    oz_vec3_into_grid(&grid, axis, oz_vec3_scale(coarser, oz_vec3_of_grid(scan, axis)));
    grid.size[axis] = (int)ceil(scan->size[axis] / coarser);
  }
  float *values = g_new(float, oz_grid_count(&grid));
  for (size_t i = 0; i < oz_grid_count(&grid); i++)
    values[i] = (float)(i * 7919 % 1000);
  OzImage *pet = oz_image_new(&grid, 1, OZ_FLOAT32, values);
  oz_image_finish(pet);
  return pet;
}

/* The PET as scanned and as registered, and then a registered second scan as large as the first. */
static void time_fusion(OzImage *image, OzOverlay mask) {
  g_autoptr(OzImage) pet = make_pet(&image->grid);
  const OzVec3 middle = oz_vec3_of_voxel(&image->grid, (int[]){256, 256, 300});
  g_print("\nFused, with the mask\n%-18s%14s%14s%14s\n", "plane", "PET", "PET, turned",
          "large, turned");
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    const OzView view = oz_view_new(image, plane, SIDE, SIDE);
    g_autofree char *name = oz_view_describe_plane(&view);
    g_print("%-18s", name);
    for (int kind = 0; kind < 3; kind++) {
      g_autoptr(OzFusion) fusion = oz_fusion_new(kind < 2 ? pet : image, "fused.nii", NULL);
      if (kind > 0)
        oz_alignment_turn(&fusion->alignment, middle, oz_vec3_unit((OzVec3){1, 2, 3}), 10);
      time_scene(&(OzScene){.image = image,
                            .contrast = {400, 40},
                            .mask = mask,
                            .style = OZ_STYLE_BOTH,
                            .opacity = 0.4,
                            .fused = oz_fusion_get_layer(fusion)},
                 view);
    }
    g_print("\n");
  }
}

int main(int argc, char **argv) {
  counts_cpu = argc > 1 && g_str_equal(argv[1], "--cpu");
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
  const OzOverlay overlays[] = {{mask->labels[0], palette, paired},
                                {truth->labels[0], palette, paired}};
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    const OzView view = oz_view_new(image, plane, SIDE, SIDE);
    g_autofree char *name = oz_view_describe_plane(&view);
    time_view(name, &view, image, overlays);
  }
  /* It leans against all three axes, and is enlarged until the scan fills it as in the others. */
  OzView oblique = oz_view_new_oblique(image, oz_vec3_of_grid(&image->grid, 3),
                                       (OzVec3){-1, 0.3, 0.2}, (OzVec3){0, -1, -0.6}, SIDE, SIDE);
  oz_view_zoom_at(&oblique, 1.8, SIDE / 2.0, SIDE / 2.0);
  time_view("Oblique", &oblique, image, overlays);
  time_planes(image, overlays[0]);
  time_fusion(image, overlays[0]);
  return 0;
}
