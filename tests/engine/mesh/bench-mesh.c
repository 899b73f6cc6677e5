/* Meshing, measuring and drawing 13 structures in 512 x 512 x 600 voxels, on one thread. The peer
 * for drawing is cairo, filling the same front faces in flat colour without a depth test. */
#include <cairo.h>
#include <stdio.h>
#include <time.h>

#include "engine/measure/oz-measure.h"
#include "engine/mesh/oz-callouts.h"
#include "engine/mesh/oz-render-3d.h"
#include "engine/mesh/oz-stl.h"
#include "engine/render/oz-reslice.h"
#include "tests/support/oz-large-scan.h"

#define SIDE 1000
#define TURNS 24
#define N_LABELS 120

static double cpu_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static double draw_ms(const GArray *scene, OzCamera camera, int samples) {
  double start = cpu_ms();
  for (int turn = 0; turn < TURNS; turn++) {
    oz_camera_rotate(&camera, 360.0 / TURNS, 0);
    oz_render_3d_free(oz_render_3d_new(scene, &camera, samples));
  }
  return (cpu_ms() - start) / TURNS;
}

static double cairo_ms(const GArray *scene, const OzCamera *camera) {
  const OzProjection projection = oz_camera_get_projection(camera);
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, SIDE, SIDE);
  cairo_t *cr = cairo_create(surface);
  cairo_set_antialias(cr, CAIRO_ANTIALIAS_NONE);
  double start = cpu_ms();
  for (guint i = 0; i < scene->len; i++) {
    const OzMesh *mesh = g_array_index(scene, OzActor, i).mesh;
    for (const OzTriangle *t = mesh->triangles; t < mesh->triangles + mesh->n_triangles; t++) {
      if (oz_dot(oz_triangle_normal(t, mesh->points), projection.near) <= 0)
        continue;
      for (int corner = 0; corner < 3; corner++) {
        OzVec place = oz_projection_place(&projection, mesh->points[t->corners[corner]]);
        cairo_line_to(cr, place[0], place[1]);
      }
      cairo_fill(cr);
    }
  }
  double elapsed = cpu_ms() - start;
  cairo_destroy(cr);
  cairo_surface_destroy(surface);
  return elapsed;
}

static double names_ms(const GArray *scene, const OzCamera *camera) {
  g_autoptr(OzPicture3d) picture = oz_render_3d_new(scene, camera, 1);
  g_autofree OzCallout *callouts = g_new0(OzCallout, picture->anchors->len);
  for (guint i = 0; i < picture->anchors->len; i++) {
    const OzCaptionAnchor *anchor = &g_array_index(picture->anchors, OzCaptionAnchor, i);
    callouts[i] = (OzCallout){.target = {anchor->x, anchor->y}, .box = {0, 0, 100, 20}};
  }
  const double start = cpu_ms();
  oz_callouts_place(callouts, picture->anchors->len,
                    &(OzCalloutArea){&picture->actors, 1, {SIDE, SIDE}, NULL, 0});
  return cpu_ms() - start;
}

static void bench_drawing(const GArray *meshes) {
  g_autofree guint32 *palette = g_new(guint32, OZ_PALETTE_SIZE);
  memset(palette, 0xff, OZ_PALETTE_SIZE * sizeof *palette);
  g_autoptr(GArray) scene = oz_scene_3d_new(meshes, palette, 0);
  OzCamera camera = oz_camera_new(SIDE, SIDE);
  oz_scene_3d_fit(scene, &camera);
  guint n_triangles = 0;
  for (guint i = 0; i < scene->len; i++)
    n_triangles += g_array_index(scene, OzActor, i).mesh->n_triangles;
  printf("%u structures, %u triangles, %d x %d pixels\n", scene->len, n_triangles, SIDE, SIDE);
  printf("Picture while turning   %6.1f ms\n", draw_ms(scene, camera, 1));
  printf("Picture at rest         %6.1f ms\n", draw_ms(scene, camera, 4));
  printf("Placing the names       %6.1f ms\n", names_ms(scene, &camera));
  printf("cairo, flat             %6.1f ms\n", cairo_ms(scene, &camera));
}

static void bench_labels(const OzMask *mask, const char *title) {
  g_autofree char *folder = g_dir_make_tmp("bench-surface-XXXXXX", NULL);
  g_autofree char *path = g_build_filename(folder, "labels.stl", NULL);
  double start = cpu_ms();
  g_array_unref(oz_mesh_set_new(mask, 0, NULL, NULL, NULL));
  const double view_ms = cpu_ms() - start;
  start = cpu_ms();
  if (!oz_stl_save(mask, 0, 0, path, NULL, NULL))
    g_error("%s cannot be written", path);
  printf("%-23s %6.1f ms for the view, %6.1f ms for STL\n", title, view_ms, cpu_ms() - start);
  remove(path);
  remove(folder);
}

/* Stray voxels stretch each label's box over the scan, and add next to nothing to its surface. */
static void bench_strays(void) {
  const OzGrid grid = {{512, 512, 300}, {{0.8, 0, 0, 0}, {0, 0.8, 0, 0}, {0, 0, 1.5, 0}}};
  g_autoptr(OzMask) mask = oz_mask_new(&grid, 1);
  guint16(*labels)[512][512] = (gpointer)oz_mask_ensure_frame(mask, 0, NULL);
  for (int i = 0; i < N_LABELS; i++)
    for (int z = -10; z <= 10; z++)
      for (int y = -20; y <= 20; y++)
        for (int x = -20; x <= 20; x++)
          if (x * x + y * y + 4 * z * z <= 400)
            labels[50 + i / 30 * 60 + z][60 + i / 6 % 5 * 90 + y][50 + i % 6 * 80 + x] = i + 1;
  bench_labels(mask, "120 balls");

  g_autoptr(GRand) rand = g_rand_new_with_seed(1);
  for (int i = 0; i < 5 * N_LABELS; i++)
    ((guint16 *)labels)[g_rand_int_range(rand, 0, (int)oz_grid_count(&grid))] = 1 + i / 5;
  bench_labels(mask, "With 5 strays each");
}

int main(void) {
  g_autoptr(OzImage) image = NULL;
  g_autoptr(OzMask) mask = NULL, truth = NULL;
  oz_large_scan_generate(&image, &mask, &truth);

  double start = cpu_ms();
  g_array_unref(
      oz_measure(&(OzMeasureInput){image, mask, mask, 0, mask->structures, NULL}, NULL, NULL));
  printf("Measuring               %6.1f ms\n", cpu_ms() - start);
  start = cpu_ms();
  g_autoptr(GArray) meshes = oz_mesh_set_new(mask, 0, NULL, NULL, NULL);
  printf("Meshing                 %6.1f ms\n", cpu_ms() - start);

  const OzRowRun *run = oz_region_run(g_array_index(meshes, OzStructureMesh, 5).region, 0);
  mask->labels[0][((size_t)run->z * 512 + run->y) * 512 + run->x] = 0;
  start = cpu_ms();
  g_autoptr(GArray) edited = oz_mesh_set_new(mask, 0, meshes, NULL, NULL);
  printf("After editing the liver %6.1f ms\n", cpu_ms() - start);
  bench_drawing(edited);
  bench_strays();
  return 0;
}
