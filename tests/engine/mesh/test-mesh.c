#include "engine/mesh/oz-mesh.h"
#include "engine/mesh/oz-stl.h"
#include "tests/support/oz-test.h"

#define PLENTY 1000000

static const double centre[3] = {30, 34, 38};

/* A ball of label 1 round `centre`. */
static OzMask *ball_new(OzGrid grid, double radius) {
  OzMask *mask = oz_mask_new(&grid, 1);
  guint16 *label = oz_mask_ensure_frame(mask, 0, NULL);
  oz_mask_set_structure(mask, oz_structure_new(1));
  for (int k = 0; k < grid.size[2]; k++) {
    for (int j = 0; j < grid.size[1]; j++) {
      for (int i = 0; i < grid.size[0]; i++) {
        double mm[3];
        oz_grid_to_patient(&grid, (double[]){i, j, k}, mm);
        *label++ = hypot(hypot(mm[0] - centre[0], mm[1] - centre[1]), mm[2] - centre[2]) < radius;
      }
    }
  }
  return mask;
}

static OzRegion *first_region(const OzMask *mask) {
  g_autoptr(GPtrArray) regions = oz_regions_find(mask->labels[0], &mask->grid, NULL, NULL);
  return oz_region_ref(regions->pdata[0]);
}

static int compare_edges(const void *a, const void *b) {
  return memcmp(a, b, 2 * sizeof(guint32));
}

/* Every edge is walked exactly once in each direction. */
static void assert_closed(const OzMesh *mesh) {
  size_t n_edges = (size_t)3 * mesh->n_triangles;
  g_autofree guint32(*edges)[2] = g_malloc_n(n_edges, sizeof *edges);
  for (size_t i = 0; i < n_edges; i++) {
    edges[i][0] = mesh->triangles[i / 3].corners[i % 3];
    edges[i][1] = mesh->triangles[i / 3].corners[(i + 1) % 3];
  }
  qsort(edges, n_edges, sizeof *edges, compare_edges);
  for (size_t i = 0; i < n_edges; i++) {
    const guint32 back[2] = {edges[i][1], edges[i][0]};
    g_assert_true(i == 0 || compare_edges(edges[i - 1], edges[i]) != 0);
    g_assert_nonnull(bsearch(back, edges, n_edges, sizeof *edges, compare_edges));
  }
}

/* Negative when the triangles face inwards. */
static double volume_ratio(const OzMesh *mesh, const OzRegion *region) {
  double volume = 0;
  for (const OzTriangle *t = mesh->triangles; t < mesh->triangles + mesh->n_triangles; t++)
    volume +=
        oz_dot(mesh->points[t->corners[0]] - mesh->points[0], oz_triangle_normal(t, mesh->points));
  return volume / 6000 / (region->n_voxels * oz_grid_voxel_ml(&region->grid));
}

/* The tolerances used are half a slice. */
static void assert_ball(const OzMesh *mesh, double radius, double tolerance) {
  for (guint i = 0; i < mesh->n_points; i++) {
    OzVec out = mesh->points[i] - (OzVec){centre[0], centre[1], centre[2]};
    g_assert_cmpfloat_with_epsilon(oz_length(out), radius, tolerance);
    g_assert_cmpfloat(oz_dot(oz_unit(out), mesh->normals[i]), >, cos(20 * G_PI / 180));
  }
}

static void test_axis_orders(void) {
  g_autoptr(OzMask) ball = ball_new(oz_test_grid(26, 30, 24, 2, 1.8, 2.4), 14);
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzMask) mask = oz_test_reorder_mask(ball, order);
    g_autoptr(OzRegion) region = first_region(mask);
    g_autoptr(OzMesh) mesh = oz_mesh_new(region, PLENTY, OZ_FINISH_FAITHFUL);
    assert_closed(mesh);
    assert_ball(mesh, 14, 1.2);
    g_assert_cmpfloat_with_epsilon(volume_ratio(mesh, region), 1, 1e-3);
  }
}

static void test_oblique(void) {
  const OzGrid sheared = {{60, 60, 40}, {{-1.2, 0.9, 0.3, 33}, {0.9, 1.2, 0, -28}, {0, 0, 2, 0}}};
  g_autoptr(OzMask) mask = ball_new(sheared, 20);
  g_autoptr(OzRegion) region = first_region(mask);
  g_autoptr(OzMesh) mesh = oz_mesh_new(region, PLENTY, OZ_FINISH_FAITHFUL);
  assert_ball(mesh, 20, 1);
  g_assert_cmpfloat_with_epsilon(volume_ratio(mesh, region), 1, 1e-3);
}

/* The voxels' own faces would be up to 90 degrees off. */
static void test_thick_slices(void) {
  g_autoptr(OzMask) mask = ball_new(oz_test_grid(50, 54, 14, 1.3, 1.3, 5), 25);
  g_autoptr(OzRegion) region = first_region(mask);
  g_autoptr(OzMesh) mesh = oz_mesh_new(region, PLENTY, OZ_FINISH_POLISHED);
  assert_closed(mesh);
  assert_ball(mesh, 25, 2.5);
}

static void test_pooling(void) {
  g_autoptr(OzMask) mask = ball_new(oz_test_grid(90, 90, 90, 0.7, 0.7, 0.7), 20);
  mask->labels[0][0] = 1;
  g_autoptr(OzRegion) region = first_region(mask);
  g_autoptr(OzMesh) mesh = oz_mesh_new(region, 2000, OZ_FINISH_POLISHED);
  assert_closed(mesh);
  g_assert_cmpuint(mesh->n_points, <, 2400);
  g_assert_cmpfloat_with_epsilon(volume_ratio(mesh, region), 1, 0.02);
  /* The stray voxel is still there. */
  g_assert_cmpfloat(oz_length(mesh->points[0]), <, 3);
}

/* Their box has 240 billion voxels, so anything that reads all of it cannot finish. */
static void test_far_apart(void) {
  g_autoptr(OzMask) mask = ball_new(oz_test_grid(60, 66, 30, 1, 1, 2), 14);
  g_autoptr(OzRegion) region = first_region(mask);
  g_autoptr(OzMesh) alone = oz_mesh_new(region, PLENTY, OZ_FINISH_FAITHFUL);
  const OzRowRun strays[] = {{3, 2000, 700, 1}, {2000, 2, 700, 1}, {2000, 2000, 60000, 1}};
  g_array_append_vals(region->runs, strays, G_N_ELEMENTS(strays));
  region->n_voxels += G_N_ELEMENTS(strays);
  memcpy(region->box.first, (int[]){3, 2, region->box.first[2]}, 2 * sizeof *region->box.first);
  memcpy(region->box.last, (int[]){2000, 2000, 60000}, sizeof region->box.last);
  memcpy(region->grid.size, (int[]){2001, 2001, 60001}, sizeof region->grid.size);

  g_autoptr(OzMesh) mesh = oz_mesh_new(region, PLENTY, OZ_FINISH_FAITHFUL);
  assert_closed(mesh);
  /* The ball keeps its fineness, and each stray voxel has the faces of its two cells. */
  g_assert_cmpuint(mesh->n_points, ==, alone->n_points + 10 * G_N_ELEMENTS(strays));
  for (guint i = 0; i < alone->n_points; i++)
    g_assert_cmpfloat(oz_length(mesh->points[i] - alone->points[i]), <, 0.01);
}

/* Noise holds every case of a cube, with specks, cavities and voxels at the grid's border. */
static void test_noise(void) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(5);
  for (int percent = 2; percent <= 100; percent += 7) {
    OzGrid grid = oz_test_grid(13, 12, 11, 1, 1, percent % 2 ? 1 : percent == 30 ? 20 : 3);
    g_autoptr(OzMask) mask = oz_mask_new(&grid, 1);
    guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
    for (size_t i = 0; i < oz_grid_count(&grid); i++)
      labels[i] = g_rand_int_range(rand, 0, 100) < percent;
    g_autoptr(OzRegion) region = first_region(mask);
    g_autoptr(OzMesh) mesh = oz_mesh_new(region, PLENTY, OZ_FINISH_FAITHFUL);
    assert_closed(mesh);
    g_assert_cmpfloat_with_epsilon(volume_ratio(mesh, region), 1, 0.01);
  }
}

static void test_stl(void) {
  g_autoptr(OzMask) mask = ball_new(oz_test_grid(26, 30, 24, 2, 1.8, 2.4), 14);
  g_autofree char *path = oz_test_scratch_file("ball.stl"), *bytes = NULL;
  g_autoptr(GError) error = NULL;
  g_assert_false(oz_stl_save(mask, 0, 2, path, NULL, &error));
  g_assert_nonnull(strstr(error->message, "label 2"));
  g_assert_false(g_file_test(path, G_FILE_TEST_EXISTS));

  gsize size;
  guint32 n_facets;
  g_assert_true(oz_stl_save(mask, 0, 1, path, NULL, NULL));
  g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
  g_assert_nonnull(g_strstr_len(bytes, 80, "SPACE=LPS"));
  memcpy(&n_facets, bytes + 80, sizeof n_facets);
  g_assert_cmpuint(n_facets, >, 0);
  g_assert_cmpuint(size, ==, 84 + (gsize)50 * n_facets);
  for (gsize at = 84; at < size; at += 50) {
    float v[6];
    memcpy(v, bytes + at, sizeof v);
    OzVec out = {v[3] + centre[0], v[4] + centre[1], v[5] - centre[2]};
    g_assert_cmpfloat_with_epsilon(oz_length(out), 14, 1.2);
    g_assert_cmpfloat(oz_dot(oz_unit(out), (OzVec){v[0], v[1], v[2]}), >, 0.9);
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/mesh/axis-orders", test_axis_orders);
  g_test_add_func("/mesh/oblique", test_oblique);
  g_test_add_func("/mesh/thick-slices", test_thick_slices);
  g_test_add_func("/mesh/pooling", test_pooling);
  g_test_add_func("/mesh/far-apart", test_far_apart);
  g_test_add_func("/mesh/noise", test_noise);
  g_test_add_func("/mesh/stl", test_stl);
  return g_test_run();
}
