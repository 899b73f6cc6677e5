#include "engine/mesh/oz-render-3d.h"
#include "engine/render/oz-reslice.h"
#include "tests/support/oz-test.h"

#define SIDE 96

enum { RIGHT = 1, FRONT, TOP, ORGAN, INSIDE };

static const guint32 palette[OZ_PALETTE_SIZE] = {
    [RIGHT] = 0xffff0000, [FRONT] = 0xff00ff00,  [TOP] = 0xff0000ff,
    [ORGAN] = 0xff404040, [INSIDE] = 0xffff0000,
};

static void add_box(OzMask *mask, guint16 label, int x, int y, int z, int reach) {
  const int *size = mask->grid.size;
  oz_mask_set_structure(mask, oz_structure_new(label));
  for (int k = z - reach; k <= z + reach; k++)
    for (int j = y - reach; j <= y + reach; j++)
      for (int i = x - reach; i <= x + reach; i++)
        oz_mask_ensure_frame(mask, 0, NULL)[(k * size[1] + j) * size[0] + i] = label;
}

/* In RAS: a marker to the right of the middle, one in front of it and one above it. */
static OzMask *markers_new(void) {
  OzGrid grid = oz_test_grid(24, 23, 22, 3, 3, 3);
  OzMask *mask = oz_mask_new(&grid, 1);
  add_box(mask, RIGHT, 19, 10, 10, 2);
  add_box(mask, FRONT, 10, 19, 10, 2);
  add_box(mask, TOP, 10, 10, 19, 2);
  return mask;
}

static OzCamera camera_new(float turn, float tilt) {
  return (OzCamera){{30, 30, 30}, SIDE / 2.0F, 1, turn, tilt, {SIDE, SIDE}};
}

/* With one pixel to the millimetre, from the middle. */
static guint32 pixel_at(const OzPicture3d *picture, int right, int up) {
  const guint32 *pixels = g_bytes_get_data(picture->pixels, NULL);
  return pixels[(SIDE / 2 - up) * SIDE + SIDE / 2 + right];
}

static void assert_shows(const GArray *scene, OzCamera camera, int right, int up, guint16 label) {
  g_autoptr(OzPicture3d) picture = oz_render_3d_new(scene, &camera, 1);
  OzVec place;
  const OzActor *actor =
      oz_scene_3d_pick(scene, &camera, SIDE / 2.0 + right, SIDE / 2.0 - up, &place);
  g_assert_cmpint(actor != NULL ? actor->label : 0, ==, label);
  /* Bright in the channels of its colour, and dark in the others. */
  g_assert_cmphex(pixel_at(picture, right, up) & 0x80808080, ==, palette[label] & 0x80808080);
}

static void test_sides(void) {
  g_autoptr(OzMask) markers = markers_new();
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzMask) mask = oz_test_reorder_mask(markers, order);
    g_autoptr(GArray) meshes = oz_mesh_set_new(mask, 0, NULL, NULL, NULL);
    g_autoptr(GArray) scene = oz_scene_3d_new(meshes, palette, 0);
    assert_shows(scene, camera_new(0, 0), -27, 0, RIGHT);
    assert_shows(scene, camera_new(0, 0), 27, 0, 0);
    assert_shows(scene, camera_new(0, 0), 0, 27, TOP);
    assert_shows(scene, camera_new(180, 0), 27, 0, RIGHT);
    assert_shows(scene, camera_new(90, 0), -27, 0, FRONT);
    /* From the feet, as an axial slice is shown. */
    assert_shows(scene, camera_new(0, -90), -27, 0, RIGHT);
    assert_shows(scene, camera_new(0, -90), 0, 27, FRONT);
  }
}

static void test_camera(void) {
  OzCamera camera = camera_new(0, 0);
  const OzVec nose = {30, 60, 30};
  oz_camera_rotate(&camera, 20, 15);
  OzProjection projection = oz_camera_get_projection(&camera);
  OzVec before = oz_projection_place(&projection, nose);
  g_assert_true(before[0] > SIDE / 2.0 && before[1] > SIDE / 2.0);

  oz_camera_zoom_at(&camera, 3, before[0], before[1]);
  projection = oz_camera_get_projection(&camera);
  OzVec after = oz_projection_place(&projection, nose);
  g_assert_cmpfloat_with_epsilon(projection.pixels_per_mm, 3, 1e-5);
  g_assert_cmpfloat(hypotf(after[0] - before[0], after[1] - before[1]), <, 1e-3);
}

static void test_fit(void) {
  g_autoptr(OzMask) mask = markers_new();
  g_autoptr(GArray) meshes = oz_mesh_set_new(mask, 0, NULL, NULL, NULL);
  g_autoptr(GArray) scene = oz_scene_3d_new(meshes, palette, 0);
  OzCamera camera = oz_camera_new(SIDE, SIDE);
  g_assert_true(oz_scene_3d_fit(scene, &camera));
  for (int step = 0; step < 12; step++) {
    oz_camera_rotate(&camera, 30, step < 4 ? 20 : -20);
    g_autoptr(OzPicture3d) picture = oz_render_3d_new(scene, &camera, 4);
    const guint32(*pixels)[SIDE] = g_bytes_get_data(picture->pixels, NULL);
    int n_solid = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
      n_solid += pixels[i / SIDE][i % SIDE] >> 24 == 0xff;
    g_assert_cmpint(n_solid, >, SIDE * SIDE / 16);
    for (int i = 0; i < SIDE; i++)
      g_assert_cmphex(pixels[0][i] | pixels[SIDE - 1][i] | pixels[i][0] | pixels[i][SIDE - 1], ==,
                      0);
  }
}

/* Far inside one surface, whose triangles are larger than the picture. */
static void test_no_gaps(void) {
  g_autoptr(OzMask) mask = markers_new();
  g_autoptr(GArray) meshes = oz_mesh_set_new(mask, 0, NULL, NULL, NULL);
  g_autoptr(GArray) scene = oz_scene_3d_new(meshes, palette, 0);
  for (int zoom = 12; zoom <= 32; zoom += 10) {
    OzCamera camera = {{57, 30, 30}, SIDE / 2.0F, zoom, 17, 23, {SIDE - 1, 33}};
    camera.radius = 12;
    g_autoptr(OzPicture3d) picture = oz_render_3d_new(scene, &camera, 1);
    const guint32 *pixels = g_bytes_get_data(picture->pixels, NULL);
    for (int i = 0; i < (SIDE - 1) * 33; i++)
      g_assert_cmphex(pixels[i] >> 24, ==, 0xff);
  }
}

static void test_materials(void) {
  g_autoptr(OzMask) mask = markers_new();
  add_box(mask, ORGAN, 10, 10, 10, 5);
  add_box(mask, INSIDE, 10, 10, 10, 2);
  g_autoptr(GArray) meshes = oz_mesh_set_new(mask, 0, NULL, NULL, NULL);
  g_autoptr(GArray) scene = oz_scene_3d_new(meshes, palette, 0);
  assert_shows(scene, camera_new(180, 0), 0, 0, INSIDE);
  assert_shows(scene, camera_new(0, 0), 0, 0, FRONT);

  g_autoptr(GArray) selected = oz_scene_3d_new(meshes, palette, INSIDE);
  assert_shows(selected, camera_new(0, 0), 0, 0, INSIDE);

  g_autofree guint32 *fewer = g_memdup2(palette, sizeof palette);
  fewer[INSIDE] = fewer[RIGHT] = 0;
  g_autoptr(GArray) hidden = oz_scene_3d_new(meshes, fewer, 0);
  assert_shows(hidden, camera_new(180, 0), 0, 0, ORGAN);
  assert_shows(hidden, camera_new(180, 0), 27, 0, 0);

  OzCamera camera = camera_new(0, 0);
  g_autoptr(OzPicture3d) picture = oz_render_3d_new(hidden, &camera, 1);
  g_assert_true(oz_render_3d_hides(picture, (OzVec){30, 30, 30}));
  g_assert_false(oz_render_3d_hides(picture, (OzVec){30, 70, 30}));
}

static void test_edit(void) {
  g_autoptr(OzMask) mask = markers_new();
  g_autoptr(GArray) before = oz_mesh_set_new(mask, 0, NULL, NULL, NULL);
  add_box(mask, TOP, 3, 10, 10, 2);
  g_autoptr(GArray) after = oz_mesh_set_new(mask, 0, before, NULL, NULL);
  g_assert_true(g_array_index(after, OzStructureMesh, 0).mesh ==
                g_array_index(before, OzStructureMesh, 0).mesh);
  g_autoptr(GArray) scene = oz_scene_3d_new(after, palette, 0);
  assert_shows(scene, camera_new(0, 0), 21, 0, TOP);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/render-3d/sides", test_sides);
  g_test_add_func("/render-3d/camera", test_camera);
  g_test_add_func("/render-3d/fit", test_fit);
  g_test_add_func("/render-3d/no-gaps", test_no_gaps);
  g_test_add_func("/render-3d/materials", test_materials);
  g_test_add_func("/render-3d/edit", test_edit);
  return g_test_run();
}
