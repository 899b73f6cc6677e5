#include <math.h>

#include "engine/render/oz-scene.h"
#include "engine/render/oz-slice-labels.h"
#include "tests/support/oz-test.h"

#define SIDE 200
#define GREY 0xff808080U
#define WHITE 0xffffffffU

static guint32 pixels[SIDE * SIDE];
static const guint32 colors[OZ_PALETTE_SIZE] = {
    [1] = 0xffff0000, [2] = 0xff00ff00, [7] = 0xffff0000, [8] = 0xff00ff00};

static OzImage *flat_image(const OzGrid *grid) {
  return oz_image_new(grid, 1, OZ_UINT8, g_malloc0(oz_grid_count(grid)));
}

static OzScene plain_scene(const OzImage *image) {
  return (OzScene){.image = image, .contrast = {100, 0}, .opacity = 0.4};
}

/* A row of five voxels, each drawn 40 pixels wide. The patient's right is at the last. */
static const guint16 mask_row[5] = {0, 1, 1, 0, 2}, truth_row[5] = {0, 7, 0, 7, 7};
static const guint16 mask_pairs[OZ_PALETTE_SIZE] = {[1] = 1, [2] = 2};
static const guint16 truth_pairs[OZ_PALETTE_SIZE] = {[7] = 1};

static const guint32 *middle_of(int voxel) {
  return &pixels[SIDE / 2 * SIDE + (4 - voxel) * 40 + 20];
}

static void draw_row(OzScene scene) {
  OzGrid grid = oz_test_grid(5, 1, 1, 1, 1, 1);
  g_autoptr(OzImage) image = flat_image(&grid);
  OzView view = oz_view_new(image, OZ_PLANE_AXIAL, SIDE, SIDE);
  scene.image = image;
  scene.contrast = (OzContrast){100, 0};
  scene.opacity = 0.4;
  oz_scene_render(&scene, &view, 1, NULL, pixels);
}

/* Tells a class by its hatching alone, as a reader without colour would. */
static OzErrorClass class_at(int voxel) {
  const guint32 *at = middle_of(voxel);
  gboolean rising = TRUE, falling = TRUE, even = TRUE;
  for (int i = -8; i < 8; i++) {
    even &= at[i] == at[0];
    rising &= at[i] == at[i + 1 - SIDE];
    falling &= at[i] == at[i + 1 + SIDE];
  }
  if (even)
    return *at == GREY ? OZ_ERROR_CLASS_NONE : OZ_ERROR_CLASS_AGREED;
  return rising ? OZ_ERROR_CLASS_MISSED : falling ? OZ_ERROR_CLASS_EXTRA : OZ_ERROR_CLASS_CONFUSED;
}

static void test_error_map(void) {
  OzScene scene = {.mask = {mask_row, colors, mask_pairs},
                   .truth = {truth_row, colors, truth_pairs},
                   .error_map = TRUE};
  const OzErrorClass expected[5] = {OZ_ERROR_CLASS_NONE, OZ_ERROR_CLASS_AGREED,
                                    OZ_ERROR_CLASS_EXTRA, OZ_ERROR_CLASS_MISSED,
                                    OZ_ERROR_CLASS_CONFUSED};
  draw_row(scene);
  for (int voxel = 0; voxel < 5; voxel++)
    g_assert_cmpint(class_at(voxel), ==, expected[voxel]);

  /* With the second structure hidden, what it took from the first is simply missed. */
  static const guint32 first_alone[OZ_PALETTE_SIZE] = {[1] = 0xffff0000};
  scene.mask.palette = first_alone;
  draw_row(scene);
  g_assert_cmpint(class_at(4), ==, OZ_ERROR_CLASS_MISSED);

  /* A frame that the mask does not cover. */
  scene.mask.labels = NULL;
  draw_row(scene);
  g_assert_cmpint(class_at(1), ==, OZ_ERROR_CLASS_MISSED);
  g_assert_cmpint(class_at(2), ==, OZ_ERROR_CLASS_NONE);
}

static const guint32 *top_of(int voxel) {
  return middle_of(voxel) - (ptrdiff_t)20 * SIDE;
}

static gboolean is_dashed(const guint32 *line) {
  return line[0] != line[4] && line[0] == line[8];
}

static void test_styles(void) {
  OzScene scene = {.mask = {.labels = mask_row, .palette = colors},
                   .truth = {.labels = truth_row, .palette = colors}};
  draw_row(scene);
  guint32 fill = *middle_of(2), line = *top_of(3);
  g_assert_cmphex(fill, !=, GREY);
  g_assert_cmphex(*top_of(2), ==, fill);
  g_assert_cmphex(*middle_of(3), ==, GREY);
  g_assert_cmphex(line, !=, GREY);
  g_assert_false(is_dashed(top_of(3)));

  for (scene.style = OZ_STYLE_OUTLINE; scene.style <= OZ_STYLE_BOTH; scene.style++) {
    draw_row(scene);
    g_assert_cmphex(*middle_of(2), ==, scene.style == OZ_STYLE_BOTH ? fill : GREY);
    g_assert_cmphex(*top_of(2), ==, line);
    g_assert_false(is_dashed(top_of(2)));
    g_assert_true(is_dashed(top_of(3)));
  }

  scene.style = OZ_STYLE_FILL;
  scene.selected = 1;
  draw_row(scene);
  g_assert_cmphex(*top_of(2), ==, WHITE);
  g_assert_cmphex(*top_of(4), !=, WHITE);
}

/* A ball 40 mm across, scanned with the gantry tilted by 30 degrees, must look round. */
static void test_tilted_gantry(void) {
  OzGrid grid = {{1, 120, 160}, {{1, 0, 0, 0}, {0, 0.433, 0, -26}, {0, 0.25, 0.5, -55}}};
  g_autoptr(OzImage) given = flat_image(&grid);
  g_autoptr(OzMask) ball = oz_mask_new(&grid, 1);
  guint16 *labels = oz_mask_ensure_frame(ball, 0, NULL);
  for (int n = 0; n < 120 * 160; n++) {
    int j = n % 120, k = n / 120;
    labels[n] = hypot(0.433 * j - 26, 0.25 * j + 0.5 * k - 55) < 20;
  }
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order += 5) {
    g_autoptr(OzImage) image = oz_test_reorder_image(given, order);
    g_autoptr(OzMask) mask = oz_test_reorder_mask(ball, order);
    OzView view = oz_view_new(image, OZ_PLANE_SAGITTAL, SIDE, SIDE);
    oz_view_zoom_at(&view, 1.7, 110, 90);
    OzScene scene = plain_scene(image);
    scene.mask = (OzOverlay){.labels = mask->labels[0], .palette = colors};
    oz_scene_render(&scene, &view, 1, NULL, pixels);

    double middle[3], centre[2], per_mm = oz_view_pixels_per_mm(&view);
    for (int axis = 0; axis < 3; axis++)
      middle[axis] = image->grid.size[axis] == 1 ? 0 : (image->grid.size[axis] - 1) / 2.0;
    oz_view_grid_to_screen(&view, middle, centre);
    for (int y = 0; y < SIDE; y++) {
      for (int x = 0; x < SIDE; x++) {
        double mm = hypot(x + 0.5 - centre[0], y + 0.5 - centre[1]) / per_mm;
        guint32 pixel = pixels[y * SIDE + x];
        if (fabs(mm - 20) > 1.2)
          g_assert_cmpint((pixel >> 16 & 0xff) != (pixel & 0xff), ==, mm < 20);
        const OzVec3 point = oz_view_screen_to_point(&view, x + 0.5, y + 0.5);
        g_assert_cmpfloat_with_epsilon(
            oz_vec3_distance(point, oz_vec3_of_coordinates(&image->grid, middle)), mm, 1e-6);
      }
    }
  }
}

static void assert_text(char *text, const char *expected) {
  g_assert_cmpstr(text, ==, expected);
  g_free(text);
}

/* A heart's short axis: thick slices whose normal is nearest to the patient's left and right. */
static void test_acquired_plane(void) {
  OzGrid grid = {{9, 9, 5}, {{0.6, 0, 8, 0}, {-0.8, 0, 6, 0}, {0, 1, 0, 0}}};
  g_autoptr(OzImage) given = flat_image(&grid);
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzImage) image = oz_test_reorder_image(given, order);
    g_assert_cmpint(oz_view_acquired_plane(image), ==, OZ_PLANE_SAGITTAL);
    OzView view = oz_view_new(image, OZ_PLANE_SAGITTAL, SIDE, SIDE);
    g_assert_cmpint(oz_view_count(&view, OZ_VIEW_THROUGH), ==, 5);
    assert_text(oz_view_describe_plane(&view), "Oblique sagittal");
    assert_text(oz_view_side_letters(&view, OZ_SIDE_LEFT), "AL");
    assert_text(oz_view_side_letters(&view, OZ_SIDE_TOP), "S");
    assert_text(oz_view_describe_slice(&view), "R 18.4 mm");
    view = oz_view_new(image, OZ_PLANE_AXIAL, SIDE, SIDE);
    assert_text(oz_view_describe_plane(&view), "Axial");
  }
}

static void test_scale_bar(void) {
  OzGrid grid = oz_test_grid(100, 50, 1, 4, 4, 1);
  g_autoptr(OzImage) image = flat_image(&grid);
  OzView view = oz_view_new(image, OZ_PLANE_AXIAL, SIDE, SIDE);
  g_assert_cmpfloat_with_epsilon(oz_view_pixels_per_mm(&view), 0.5, 1e-12);
  g_assert_cmpfloat(oz_view_scale_bar_mm(&view, 49), ==, 50);
  g_assert_cmpfloat(oz_view_scale_bar_mm(&view, 24), ==, 20);
  g_assert_cmpfloat(oz_view_scale_bar_mm(&view, 51), ==, 100);
}

static void test_names_lie_inside(void) {
  OzGrid grid = oz_test_grid(21, 21, 1, 1, 1, 1);
  g_autoptr(OzImage) image = flat_image(&grid);
  guint16 rings[21 * 21];
  for (int y = 0; y < 21; y++) {
    for (int x = 0; x < 21; x++) {
      double radius = hypot(x - 10, y - 10);
      rings[y * 21 + x] = radius < 3 ? 1 : radius < 7 ? 3 : radius < 9 ? 2 : 0;
    }
  }
  OzView view = oz_view_new(image, OZ_PLANE_AXIAL, SIDE, SIDE);
  g_autoptr(GArray) anchors =
      oz_slice_labels_find_anchors(&(OzOverlay){.labels = rings, .palette = colors}, &view);
  g_assert_cmpuint(anchors->len, ==, 2); /* the third is hidden */
  for (guint i = 0; i < 2; i++) {
    const OzAnchor *anchor = &g_array_index(anchors, OzAnchor, i);
    g_assert_cmpint(anchor->label, ==, 2 - i);
    g_assert_cmpint(rings[anchor->voxel[1] * 21 + anchor->voxel[0]], ==, anchor->label);
  }
}

static void test_inverted(void) {
  OzGrid grid = oz_test_grid(1, 1, 1, 1, 1, 1);
  g_autoptr(OzImage) image = flat_image(&grid);
  image->inverted = TRUE;
  OzView view = oz_view_new(image, OZ_PLANE_AXIAL, 1, 1);
  oz_scene_render(&(OzScene){.image = image, .contrast = {100, 50}}, &view, 1, NULL, pixels);
  g_assert_cmphex(pixels[0], ==, WHITE);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/scene/error-map", test_error_map);
  g_test_add_func("/scene/styles", test_styles);
  g_test_add_func("/scene/tilted-gantry", test_tilted_gantry);
  g_test_add_func("/scene/acquired-plane", test_acquired_plane);
  g_test_add_func("/scene/scale-bar", test_scale_bar);
  g_test_add_func("/scene/names-lie-inside", test_names_lie_inside);
  g_test_add_func("/scene/inverted", test_inverted);
  return g_test_run();
}
