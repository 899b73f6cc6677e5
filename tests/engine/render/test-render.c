#include <math.h>

#include "engine/render/oz-reslice.h"
#include "tests/support/oz-test.h"

#define SIDE 320
#define BLACK 0xff000000U
#define RED 0xffff0000U
#define MARK 300

typedef struct {
  int left, right, top, bottom; /* the second of each pair is just outside */
} Box;

static const OzContrast contrast = {100, 50};
static guint32 palette[OZ_PALETTE_SIZE] = {[MARK] = RED};
static guint32 pixels[SIDE * SIDE];

/* 20 x 32 x 40 mm of value 25. A block of value 75 and label MARK lies 2 to 6 mm from the patient's
 * right, 4 to 12 mm from the front and 8 to 16 mm from the top. */
static void make_scan(OzImage **image, OzMask **mask) {
  OzGrid grid = oz_test_grid(20, 16, 10, 1, 2, 4);
  float *values = g_new(float, oz_grid_count(&grid));
  *mask = oz_mask_new(&grid, 1);
  guint16 *labels = oz_mask_ensure_frame(*mask, 0, NULL);
  for (int n = 0; n < (int)oz_grid_count(&grid); n++) {
    int i = n % 20, j = n / 20 % 16, k = n / 320;
    labels[n] = i >= 14 && i < 18 && j >= 10 && j < 14 && k >= 6 && k < 8 ? MARK : 0;
    values[n] = labels[n] != 0 ? 75 : 25;
  }
  *image = oz_image_new(&grid, 1, OZ_FLOAT32, values);
  oz_image_finish(*image);
}

/* The image, with a fill and a line over it where the overlay has labels. */
static void draw(const OzView *view, const OzImage *image, OzOverlay overlay, double opacity,
                 OzLineStyle line) {
  const OzResliceLayer layers[] = {
      {OZ_RESLICE_IMAGE, &image->grid, .opacity = 1,
       .image = {image->voxels, contrast, FALSE, NULL}},
      {OZ_RESLICE_LABELS, &image->grid, .opacity = opacity, .labels = {overlay, line}},
  };
  oz_reslice(view, layers, G_N_ELEMENTS(layers), 1, NULL, pixels);
}

static void draw_image(const OzView *view, const OzImage *image) {
  draw(view, image, (OzOverlay){0}, 0, OZ_LINE_NONE);
}

static OzOverlay overlay_of(const OzMask *mask, const guint32 *colors) {
  return (OzOverlay){.labels = mask->labels[0], .palette = colors};
}

static guint32 pixel_at(int x, int y) {
  return pixels[y * SIDE + x];
}

static gboolean is_lit(guint32 pixel) {
  return pixel != BLACK;
}

static gboolean is_bright(guint32 pixel) {
  return (pixel & 0xff) >= 128;
}

static gboolean is_coloured(guint32 pixel) {
  return (pixel >> 16 & 0xff) != (pixel & 0xff);
}

/* Returns how many pixels there are of the kind. */
static int assert_box(gboolean (*is_of_kind)(guint32), Box expected) {
  Box box = {SIDE, 0, SIDE, 0};
  int count = 0;
  for (int y = 0; y < SIDE; y++) {
    for (int x = 0; x < SIDE; x++) {
      if (!is_of_kind(pixel_at(x, y)))
        continue;
      box = (Box){MIN(box.left, x), MAX(box.right, x + 1), MIN(box.top, y), y + 1};
      count++;
    }
  }
  g_assert_cmpint(box.left, ==, expected.left);
  g_assert_cmpint(box.right, ==, expected.right);
  g_assert_cmpint(box.top, ==, expected.top);
  g_assert_cmpint(box.bottom, ==, expected.bottom);
  return count;
}

static void assert_letters(const OzView *view, const char *expected) {
  g_autoptr(GString) all = g_string_new(NULL);
  for (OzSide side = 0; side < OZ_N_SIDES; side++) {
    g_autofree char *letters = oz_view_side_letters(view, side);
    g_string_append_printf(all, "%s,", letters);
  }
  g_assert_cmpstr(all->str, ==, expected);
}

/* Worked out by hand from the millimetres in make_scan(). */
static const struct {
  int slice;
  Box image, block;
  const char *letters;
} planes[] = {
    [OZ_PLANE_AXIAL] = {7, {60, 260, 0, 320}, {80, 120, 40, 120}, "R,L,A,P,"},
    [OZ_PLANE_CORONAL] = {3, {80, 240, 0, 320}, {96, 128, 64, 128}, "R,L,S,I,"},
    [OZ_PLANE_SAGITTAL] = {3, {32, 288, 0, 320}, {64, 128, 64, 128}, "A,P,S,I,"},
};

static void check_plane(const OzImage *image, const OzMask *mask, OzPlane plane) {
  Box block = planes[plane].block;
  OzView view = oz_view_new(image, plane, SIDE, SIDE);
  oz_view_set_slice(&view, planes[plane].slice);
  assert_letters(&view, planes[plane].letters);

  draw_image(&view, image);
  assert_box(is_lit, planes[plane].image);
  assert_box(is_bright, block);
  draw(&view, image, overlay_of(mask, palette), 0.5, OZ_LINE_NONE);
  g_assert_cmpint(assert_box(is_coloured, block), ==,
                  (gint64)(block.right - block.left) * (block.bottom - block.top));
}

static void test_axis_orders(void) {
  g_autoptr(OzImage) given = NULL;
  g_autoptr(OzMask) given_mask = NULL;
  make_scan(&given, &given_mask);
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzImage) image = oz_test_reorder_image(given, order);
    g_autoptr(OzMask) mask = oz_test_reorder_mask(given_mask, order);
    for (OzPlane plane = OZ_PLANE_AXIAL; plane <= OZ_PLANE_SAGITTAL; plane++)
      check_plane(image, mask, plane);

    int voxel[3];
    OzView view = oz_view_new(image, OZ_PLANE_AXIAL, SIDE, SIDE);
    g_assert_true(oz_view_screen_to_voxel(&view, 85, 45, voxel));
    g_autofree char *position = oz_view_describe_position(&view, voxel);
    g_assert_cmpstr(position, ==, "R 17.0  A 26.0  S 20.0 mm");
  }
}

/* However the view is moved, the label drawn at a pixel is that of the voxel reported there. */
static void test_moved_views(void) {
  g_autoptr(OzImage) given = NULL;
  g_autoptr(OzMask) given_mask = NULL;
  make_scan(&given, &given_mask);
  g_autoptr(GRand) random = g_rand_new_with_seed(5);
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzImage) image = oz_test_reorder_image(given, order);
    g_autoptr(OzMask) mask = oz_test_reorder_mask(given_mask, order);
    int width = g_rand_int_range(random, 1, order % 4 ? 120 : 12), height = 97;
    OzView view = oz_view_new(image, order % 3, width, height);
    oz_view_set_slice(&view, planes[order % 3].slice);
    oz_view_zoom_at(&view, exp(g_rand_double_range(random, -2, 2)), 10, 30);
    oz_view_pan(&view, g_rand_double_range(random, -40, 40), g_rand_double_range(random, -40, 40));
    draw(&view, image, overlay_of(mask, palette), 1, OZ_LINE_SOLID);

    const int *size = image->grid.size;
    for (int y = 0; y < height; y++) {
      for (int x = 0; x < width; x++) {
        int v[3];
        gboolean inside = oz_view_screen_to_voxel(&view, x + 0.5, y + 0.5, v);
        gboolean marked = inside && mask->labels[0][(v[2] * size[1] + v[1]) * size[0] + v[0]] != 0;
        g_assert_cmpint(is_lit(pixels[y * width + x]), ==, inside);
        g_assert_cmpint(is_coloured(pixels[y * width + x]), ==, marked);
      }
    }
  }
}

static void test_zoom_pan_and_go_to(void) {
  g_autoptr(OzImage) image = NULL;
  g_autoptr(OzMask) mask = NULL;
  make_scan(&image, &mask);
  OzView view = oz_view_new(image, OZ_PLANE_AXIAL, SIDE, SIDE);
  const int voxel[3] = {17, 13, 7}, neighbour[3] = {16, 13, 7};
  double screen[2];

  oz_view_zoom_at(&view, 3, 85, 50);
  oz_view_pan(&view, 7, -4);
  g_assert_cmpint(oz_view_voxel_to_screen(&view, voxel, screen), ==, 7);
  g_assert_cmpfloat_with_epsilon(screen[0], 92, 1e-9);
  g_assert_cmpfloat_with_epsilon(screen[1], 46, 1e-9);
  oz_view_voxel_to_screen(&view, neighbour, screen);
  g_assert_cmpfloat_with_epsilon(screen[0], 122, 1e-9);

  oz_view_pan(&view, -1e9, -1e9);
  g_assert_true(oz_view_screen_to_voxel(&view, 150, 150, (int[3]){0}));
  oz_view_show_voxel(&view, voxel);
  int found[3];
  g_assert_true(oz_view_screen_to_voxel(&view, 160, 160, found));
  g_assert_cmpmem(found, sizeof found, voxel, sizeof voxel);
}

static void test_smooth_image_and_overlays(void) {
  g_autoptr(OzImage) image = NULL;
  g_autoptr(OzMask) mask = NULL;
  make_scan(&image, &mask);
  OzView view = oz_view_new(image, OZ_PLANE_AXIAL, SIDE, SIDE);
  oz_view_set_slice(&view, 7);
  draw_image(&view, image);
  /* A ramp between the voxel centres at 75 and 85. */
  for (int x = 75; x < 85; x++)
    g_assert_cmpfloat_with_epsilon(pixel_at(x, 80) & 0xff, 2.55 * (25 + 5 * (x + 0.5 - 75)), 0.51);

  draw(&view, image, overlay_of(mask, palette), 0, OZ_LINE_SOLID);
  g_assert_cmpint(assert_box(is_coloured, planes[OZ_PLANE_AXIAL].block), ==, 40 * 80 - 36 * 76);
  draw(&view, image, overlay_of(mask, palette), 0.25, OZ_LINE_NONE);
  g_assert_cmphex(pixel_at(100, 80), ==, 0xffcf8f8f);

  /* Inside the block, the edge of the view is no outline, and a hidden label is not drawn. */
  static const guint32 hidden[OZ_PALETTE_SIZE];
  oz_view_zoom_at(&view, 20, 100, 80);
  for (int is_hidden = FALSE; is_hidden <= TRUE; is_hidden++) {
    draw(&view, image, overlay_of(mask, is_hidden ? hidden : palette), is_hidden, OZ_LINE_SOLID);
    for (size_t i = 0; i < G_N_ELEMENTS(pixels); i++)
      g_assert_cmphex(pixels[i], ==, 0xffbfbfbf);
  }
}

static void test_values_that_are_not_finite(void) {
  OzGrid grid = oz_test_grid(4, 1, 1, 1, 1, 1);
  const float values[] = {INFINITY, -INFINITY, NAN, 50};
  g_autoptr(OzImage) image = oz_image_new(&grid, 1, OZ_FLOAT32, g_memdup2(values, sizeof values));
  OzView view = oz_view_new(image, OZ_PLANE_AXIAL, 4, 1);
  draw_image(&view, image);
  const guint32 expected[] = {0xff808080, BLACK, BLACK, 0xffffffff};
  g_assert_cmpmem(pixels, sizeof expected, expected, sizeof expected);
}

static void test_oblique_and_unknown_sides(void) {
  /* Turned by 30 degrees: the axis towards the patient's right also leans to the front. */
  OzGrid grid = {{1, 1, 1}, {{0.866, -0.5, 0, 0}, {0.5, 0.866, 0, 0}, {0, 0, 1, 0}}};
  g_autoptr(OzImage) image = oz_image_new(&grid, 1, OZ_UINT8, g_malloc0(1));
  OzView view = oz_view_new(image, OZ_PLANE_AXIAL, SIDE, SIDE);
  assert_letters(&view, "RA,LP,AL,PR,");

  image->oriented = FALSE;
  view = oz_view_new(image, OZ_PLANE_AXIAL, SIDE, SIDE);
  assert_letters(&view, ",,,,");
  g_autofree char *position = oz_view_describe_position(&view, (int[3]){0});
  g_assert_cmpstr(position, ==, "");
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/render/axis-orders", test_axis_orders);
  g_test_add_func("/render/moved-views", test_moved_views);
  g_test_add_func("/render/zoom-pan-and-go-to", test_zoom_pan_and_go_to);
  g_test_add_func("/render/smooth-image-and-overlays", test_smooth_image_and_overlays);
  g_test_add_func("/render/values-that-are-not-finite", test_values_that_are_not_finite);
  g_test_add_func("/render/oblique-and-unknown-sides", test_oblique_and_unknown_sides);
  return g_test_run();
}
