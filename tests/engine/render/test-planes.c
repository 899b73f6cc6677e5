/* Rotated planes, the patient's axes, the heart's, slabs, and drawing in any of them. */
#include "engine/labels/oz-rasterize.h"
#include "engine/render/oz-heart-planes.h"
#include "engine/render/oz-scene.h"
#include "tests/support/oz-test.h"

#define SIDE 96
#define DEGREE (G_PI / 180)
#define PROBE_MM 22 /* from the middle to where the picture is read */
#define RAMP_MM 40  /* from the middle to white */

static const guint32 palette[OZ_PALETTE_SIZE] = {[1] = 0xffff0000};
static const OzVec3 middle = {0};
static guint32 pixels[SIDE * SIDE];

static OzVec3 turn(OzVec3 point, OzVec3 axis, double degrees) {
  axis = oz_vec3_unit(axis);
  const double cosine = cos(degrees * DEGREE);
  return oz_vec3_add(
      oz_vec3_add(oz_vec3_scale(cosine, point), sin(degrees * DEGREE), oz_vec3_cross(axis, point)),
      (1 - cosine) * oz_vec3_dot(axis, point), axis);
}

/* Around the patient's origin, with its third axis turned from the head towards `normal`. */
static OzGrid leaning_grid(OzGrid grid, OzVec3 normal) {
  const OzVec3 up = {0, 0, 1};
  normal = oz_vec3_unit(normal);
  for (int axis = 0; normal.z < 1 && axis < 3; axis++)
    oz_vec3_into_grid(
        &grid, axis,
        turn(oz_vec3_of_grid(&grid, axis), oz_vec3_cross(up, normal), acos(normal.z) / DEGREE));
  const int centre[3] = {grid.size[0] / 2, grid.size[1] / 2, grid.size[2] / 2};
  oz_vec3_into_grid(&grid, 3, oz_vec3_scale(-1, oz_vec3_of_voxel(&grid, centre)));
  return grid;
}

static OzVec3 place_of(const OzGrid *grid, size_t index) {
  int voxel[3];
  oz_grid_index_to_voxel(grid, index, voxel);
  return oz_vec3_of_voxel(grid, voxel);
}

/* Left and right */

/* A leaning scan that grows brighter along one of the patient's axes. */
static OzImage *ramp_new(int axis) {
  const OzGrid grid = leaning_grid(oz_test_grid(46, 44, 32, 2, 2.1, 3), (OzVec3){0.2, 0.3, 1});
  gint16 *values = g_new(gint16, oz_grid_count(&grid));
  for (size_t i = 0; i < oz_grid_count(&grid); i++)
    values[i] = (gint16)lround(100 * oz_vec3_get(place_of(&grid, i), axis));
  OzImage *image = oz_image_new(&grid, 1, OZ_INT16, values);
  oz_image_finish(image);
  return image;
}

/* How much further along the ramp the picture is towards a side than opposite, for each mm. */
static double find_slope(const OzImage *image, const OzView *view, OzSide side) {
  double at[2];
  oz_scene_render(&(OzScene){.image = image, .contrast = {200 * RAMP_MM, 0}}, view, 1, NULL,
                  pixels);
  oz_view_point_to_screen(view, middle, at);
  const int reach = (int)(PROBE_MM * oz_view_pixels_per_mm(view));
  const guint32 *centre = pixels + (ptrdiff_t)at[1] * SIDE + (int)at[0];
  const int step = (int[]){-1, 1, -SIDE, SIDE}[side] * reach;
  const int greys = (int)(centre[step] & 0xff) - (int)(centre[-step] & 0xff);
  return greys / 255.0 * RAMP_MM * oz_view_pixels_per_mm(view) / reach;
}

/* Each letter is there if the picture says that the side lies that way, and never otherwise. */
static void check_letters(const OzImage *ramp, int axis, const OzView *view) {
  for (OzSide side = 0; side < OZ_N_SIDES; side++) {
    g_autofree char *letters = oz_view_side_letters(view, side);
    const double slope = find_slope(ramp, view, side);
    const gboolean rises = strchr(letters, "RAS"[axis]) != NULL;
    const gboolean falls = strchr(letters, "LPI"[axis]) != NULL;
    g_assert_true(rises ? slope > 0.2 : slope < 0.32);
    g_assert_true(falls ? slope < -0.2 : slope > -0.32);
    /* No rotation puts the patient's right first on the screen's right, or the head below. */
    g_assert_true(side != OZ_SIDE_RIGHT || letters[0] != 'R');
    g_assert_true(side != OZ_SIDE_BOTTOM || letters[0] != 'S');
  }
}

static void check_planes(const OzImage *ramp, int axis, const OzPlanes *planes, OzSlabMode mode) {
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    OzView view = oz_planes_make_view(planes, ramp, plane, middle, SIDE, SIDE);
    view.slab = (OzViewSlab){mode, 12};
    check_letters(ramp, axis, &view);
  }
}

static void test_left_and_right(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(5);
  for (int axis = 0; axis < 3; axis++) {
    g_autoptr(OzImage) first = ramp_new(axis);
    for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
      g_autoptr(OzImage) ramp = oz_test_reorder_image(first, order);
      OzPlanes planes = oz_planes_of_patient(ramp);
      check_planes(ramp, axis, &planes, order % 4);
      for (OzPlane plane = 0; plane < 2; plane++) {
        const OzView view = oz_planes_make_view(&planes, ramp, plane, middle, SIDE, SIDE);
        planes = oz_planes_rotate(&planes, &view, g_rand_double_range(random, -G_PI, G_PI));
        check_planes(ramp, axis, &planes, (order + plane) % 4);
      }
    }
  }
}

static void assert_named(const OzPlanes *planes, const OzImage *image, OzPlane plane,
                         const char *expected) {
  const OzView view = oz_planes_make_view(planes, image, plane, middle, SIDE, SIDE);
  g_autofree char *name = oz_view_describe_plane(&view);
  g_assert_cmpstr(name, ==, expected);
}

static void test_patient_axes(void) {
  g_autoptr(OzImage) ramp = ramp_new(0);
  OzPlanes planes = oz_planes_of_grid(ramp);
  assert_named(&planes, ramp, OZ_PLANE_AXIAL, "Oblique axial");
  planes = oz_planes_of_patient(ramp);
  assert_named(&planes, ramp, OZ_PLANE_AXIAL, "Axial");
  assert_named(&planes, ramp, OZ_PLANE_CORONAL, "Coronal");
  assert_named(&planes, ramp, OZ_PLANE_SAGITTAL, "Sagittal");
  const OzView axial = oz_planes_make_view(&planes, ramp, OZ_PLANE_AXIAL, middle, SIDE, SIDE);
  g_assert_cmpfloat_with_epsilon(find_slope(ramp, &axial, OZ_SIDE_LEFT), 1, 0.02);

  /* Clockwise on screen, the coronal plane's left end goes towards the back. */
  const OzPlanes rotated = oz_planes_rotate(&planes, &axial, 30 * DEGREE);
  const OzVec3 left_end = {-cos(30 * DEGREE), -sin(30 * DEGREE), 0};
  g_assert_cmpfloat_with_epsilon(oz_vec3_dot(rotated.normals[OZ_PLANE_CORONAL], left_end), 0, 1e-9);
  assert_named(&rotated, ramp, OZ_PLANE_CORONAL, "Oblique coronal");
  planes = oz_planes_rotate(&planes, &axial, 90 * DEGREE);
  assert_named(&planes, ramp, OZ_PLANE_CORONAL, "Sagittal");
}

/* The heart */

static const OzVec3 to_apex = {-0.62, 0.62, -0.48};

static OzVec3 to_right_ventricle(void) {
  return oz_vec3_unit(oz_vec3_cross(to_apex, (OzVec3){0, 0.2, 1}));
}

static gboolean is_in_ellipsoid(OzVec3 point, double length, double radius) {
  const double along = oz_vec3_dot(point, oz_vec3_unit(to_apex));
  return pow(along / length, 2) + (oz_vec3_dot(point, point) - along * along) / pow(radius, 2) < 1;
}

typedef struct {
  OzImage *image;
  OzMask *mask;
  GArray *stats;
} Heart;

static void heart_clear(Heart *heart) {
  oz_image_unref(heart->image);
  oz_mask_unref(heart->mask);
  g_array_unref(heart->stats);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Heart, heart_clear)

/* The right ventricle is bright, and the left is grey. */
static Heart heart_new(OzGrid grid, OzVec3 normal) {
  grid = leaning_grid(grid, normal);
  guint8 *values = g_new0(guint8, oz_grid_count(&grid));
  Heart heart = {.image = oz_image_new(&grid, 1, OZ_UINT8, values)};
  heart.mask = oz_mask_new_for_image(heart.image);
  guint16 *labels = oz_mask_ensure_frame(heart.mask, 0, NULL);
  for (size_t i = 0; i < oz_grid_count(&grid); i++) {
    const OzVec3 point = place_of(&grid, i);
    if (is_in_ellipsoid(point, 45, 22))
      labels[i] = 3;
    else if (is_in_ellipsoid(oz_vec3_add(point, -40, to_right_ventricle()), 32, 14))
      labels[i] = 1;
    values[i] = (guint8[]){0, 250, 0, 100}[labels[i]];
  }
  oz_image_finish(heart.image);
  oz_mask_set_structure(heart.mask, oz_structure_new_for_term(1, oz_term_find("rv")));
  oz_mask_set_structure(heart.mask, oz_structure_new_for_term(3, oz_term_find("lv")));
  heart.stats = oz_label_stats_measure(heart.mask, heart.mask, 0);
  return heart;
}

/* The mean column of the right ventricle's pixels, or -1 for none. */
static double find_right_ventricle(const Heart *heart, const OzView *view) {
  double sum = 0, count = 0;
  oz_scene_render(&(OzScene){.image = heart->image, .contrast = {255, 128}}, view, 1, NULL, pixels);
  for (int i = 0; i < SIDE * SIDE; i++) {
    sum += (pixels[i] & 0xff) > 200 ? i % SIDE : 0;
    count += (pixels[i] & 0xff) > 200;
  }
  return count > 0 ? sum / count : -1;
}

static void check_heart(const Heart *heart, gboolean is_short_axis) {
  OzPlanes planes;
  OzVec3 centre;
  g_assert_cmpint(oz_heart_is_short_axis_scan(heart->image), ==, is_short_axis);
  g_assert_cmpint(oz_heart_is_short_axis_mask(heart->image, heart->mask, 0, heart->stats), ==,
                  is_short_axis);
  g_assert_true(oz_heart_find_planes(heart->image, heart->mask, 0, heart->stats, &planes, &centre));
  g_assert_true(oz_planes_are_usable(&planes));
  g_assert_cmpfloat(oz_vec3_length(centre), <, 1);
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    const OzView view = oz_planes_make_view(&planes, heart->image, plane, centre, SIDE, SIDE);
    const double lean = fabs(oz_vec3_dot(oz_view_get_normal(&view), oz_vec3_unit(to_apex)));
    const double right_ventricle = find_right_ventricle(heart, &view);
    double at[2];
    oz_view_point_to_screen(&view, centre, at);
    g_assert_cmpint(view.aligned, ==, is_short_axis && view.name == OZ_VIEW_SHORT_AXIS);
    if (view.name == OZ_VIEW_SHORT_AXIS)
      g_assert_cmpfloat(lean, >, cos(4 * DEGREE));
    else
      g_assert_cmpfloat(lean, <, sin(4 * DEGREE));
    /* It is on the patient's right, which is the screen's left. */
    if (view.name == OZ_VIEW_TWO_CHAMBER)
      g_assert_cmpfloat(right_ventricle, ==, -1);
    else
      g_assert_true(right_ventricle >= 0 && right_ventricle < at[0] - 10);
  }
}

static void test_heart(void) {
  const OzGrid stack = oz_test_grid(70, 70, 16, 2, 2, 8);
  g_auto(Heart) ct = heart_new(oz_test_grid(64, 64, 50, 2, 2, 2.5), (OzVec3){0, 0, 1});
  g_auto(Heart) short_axis = heart_new(stack, to_apex), axial = heart_new(stack, (OzVec3){0, 0, 1});
  g_auto(Heart) long_axis = heart_new(stack, to_right_ventricle());
  check_heart(&ct, FALSE);
  check_heart(&short_axis, TRUE);
  check_heart(&axial, FALSE);
  check_heart(&long_axis, FALSE);

  const char *const descriptions[] = {"cine_tf2d13_SAX", "SA stack", "Short-axis", "T2 SAG",
                                      "fat sat"};
  for (size_t i = 0; i < G_N_ELEMENTS(descriptions); i++) {
    g_free(axial.image->series_description);
    axial.image->series_description = g_strdup(descriptions[i]);
    g_assert_cmpint(oz_heart_is_short_axis_scan(axial.image), ==, i < 3);
  }
  oz_mask_set_structure(ct.mask, oz_structure_new(3));
  g_assert_false(
      oz_heart_find_planes(ct.image, ct.mask, 0, ct.stats, &(OzPlanes){0}, &(OzVec3){0}));
}

/* Drawing */

/* `outside` gives how many millimetres a point lies outside the shape, or less than 0 within it. */
static void check_edit(const OzImage *image, const OzView *view, GArray *edit,
                       double (*outside)(const OzView *view, double x, double y)) {
  const OzVec3 normal = oz_view_get_normal(view);
  g_autofree guint16 *labels = g_new0(guint16, oz_grid_count(&image->grid));
  double reach = 0;
  for (int axis = 0; axis < 3; axis++)
    reach += fabs(oz_vec3_dot(normal, oz_vec3_of_grid(&image->grid, axis))) / 2;
  for (guint i = 0; i < edit->len; i++) {
    const OzRun run = g_array_index(edit, OzRun, i);
    for (size_t n = run.start; n < run.start + run.length; n++) {
      g_assert_cmpfloat(fabs(oz_vec3_dot(normal, place_of(&image->grid, n))), <=, reach + 1e-6);
      labels[n] = run.to;
    }
  }
  g_array_unref(edit);
  const OzResliceLayer layer = {OZ_RESLICE_LABELS, &image->grid, .opacity = 1,
                                .labels = {{labels, palette, NULL}, OZ_LINE_NONE}};
  oz_reslice(view, &layer, 1, 1, NULL, pixels);
  for (int y = 0; y < SIDE; y++) {
    for (int x = 0; x < SIDE; x++) {
      /* The edge is as exact as half a voxel's diagonal allows. */
      const double mm = outside(view, x + 0.5, y + 0.5);
      if (fabs(mm) > 2.1)
        g_assert_cmphex(pixels[y * SIDE + x], ==, mm < 0 ? palette[1] : 0xff000000U);
    }
  }
}

static double outside_stroke(const OzView *view, double x, double y) {
  return hypot(x - CLAMP(x, 30, 60), y - 40) / oz_view_pixels_per_mm(view) - 8;
}

static double outside_square(const OzView *view, double x, double y) {
  return (MAX(fabs(x - 45), fabs(y - 50)) - 15) / oz_view_pixels_per_mm(view);
}

static void test_drawing(void) {
  g_autoptr(OzImage) first = ramp_new(0);
  g_autoptr(GRand) random = g_rand_new_with_seed(9);
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzImage) image = oz_test_reorder_image(first, order);
    const OzPlanes planes = {
        .normals = {{g_rand_double_range(random, -1, 1), g_rand_double_range(random, -1, 1),
                     g_rand_double_range(random, -1, 1)}}};
    const OzView view = oz_planes_make_view(&planes, image, 0, middle, SIDE, SIDE);
    const OzVec3 normal = oz_view_get_normal(&view);
    const double screen[6][2] = {{30, 35}, {60, 35}, {60, 65}, {30, 65}, {30, 40}, {60, 40}};
    double points[6][3];
    for (int i = 0; i < 6; i++)
      oz_view_screen_to_grid(&view, screen[i][0], screen[i][1], points[i]);
    check_edit(
        image, &view,
        oz_rasterize_oblique_polygon(&image->grid, normal, (const double(*)[3])points, 4, 0, 1),
        outside_square);
    check_edit(image, &view,
               oz_rasterize_oblique_stroke(&(OzBrush){.diameter = 16}, &image->grid, &image->voxels,
                                           normal, points[4], points[5], 0, 1),
               outside_stroke);

    /* However small, the brush paints the voxel under it. */
    int voxel[3];
    g_assert_true(oz_view_screen_to_voxel(&view, 30, 40, voxel));
    g_autoptr(GArray) dot =
        oz_rasterize_oblique_stroke(&(OzBrush){.diameter = 0.01}, &image->grid, &image->voxels,
                                    normal, points[4], points[4], 0, 1);
    g_assert_cmpuint(dot->len, ==, 1);
    g_assert_cmpuint(g_array_index(dot, OzRun, 0).start, ==, oz_grid_index(&image->grid, voxel));
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/planes/left-and-right", test_left_and_right);
  g_test_add_func("/planes/patient-axes", test_patient_axes);
  g_test_add_func("/planes/heart", test_heart);
  g_test_add_func("/planes/drawing", test_drawing);
  return g_test_run();
}
