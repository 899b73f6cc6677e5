/* Planes and grids that are not aligned, against a plain reference and against the aligned path. */
#include <math.h>

#include "engine/render/oz-scene.h"
#include "engine/render/oz-slice-labels.h"
#include "tests/support/oz-test.h"

#define WIDTH 151
#define HEIGHT 97
#define N_PIXELS (WIDTH * HEIGHT)
#define BLACK 0xff000000U

static const guint32 palette[OZ_PALETTE_SIZE] = {[1] = 0xffff0000, [2] = 0xff00ff00};
static const guint16 paired[OZ_PALETTE_SIZE] = {[1] = 1, [2] = 2, [3] = 3};
static const OzContrast contrast = {180, 100};
static guint32 pixels[N_PIXELS], other[N_PIXELS];

/* Noise from 0 to 200 with labels in blocks, of which the third is hidden. */
typedef struct {
  OzImage *image;
  guint16 *labels, *truth;
} Scan;

static void scan_clear(Scan *scan) {
  oz_image_unref(scan->image);
  g_free(scan->labels);
  g_free(scan->truth);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, scan_clear)

static Scan scan_new(OzGrid grid, OzScalar type) {
  const size_t count = oz_grid_count(&grid);
  gpointer values = g_malloc0_n(count, oz_scalar_size(type));
  Scan scan = {oz_image_new(&grid, 1, type, values), g_new0(guint16, count),
               g_new0(guint16, count)};
  g_autoptr(GRand) random = g_rand_new_with_seed(7);
  for (int n = 0; n < (int)count; n++) {
    const int i = n % grid.size[0], j = n / grid.size[0] % grid.size[1];
    const int k = n / grid.size[0] / grid.size[1];
    if (type == OZ_INT16)
      ((gint16 *)values)[n] = (gint16)g_rand_int_range(random, -50, 50);
    else
      ((float *)values)[n] = n % 41 == 0 ? NAN : (float)g_rand_double_range(random, -50, 50);
    scan.labels[n] = (i / 3 + j / 4 + k / 2) % 4;
    scan.truth[n] = (i / 4 + j / 3 + k / 2) % 4;
  }
  scan.image->voxels.slope = 2;
  scan.image->voxels.intercept = 100;
  return scan;
}

static OzResliceLayer image_layer(const Scan *scan) {
  return (OzResliceLayer){OZ_RESLICE_IMAGE, &scan->image->grid, .opacity = 1,
                          .image = {scan->image->voxels, contrast, FALSE, NULL}};
}

static OzResliceLayer label_layer(const Scan *scan, double opacity, OzLineStyle line) {
  return (OzResliceLayer){OZ_RESLICE_LABELS, &scan->image->grid, .opacity = opacity,
                          .labels = {{scan->labels, palette, paired}, line}};
}

static OzScene scene_of(const Scan *scan) {
  return (OzScene){.image = scan->image,
                   .contrast = contrast,
                   .mask = {scan->labels, palette, paired},
                   .truth = {scan->truth, palette, paired},
                   .style = OZ_STYLE_BOTH,
                   .opacity = 0.4,
                   .selected = 2};
}

static void assert_near(guint32 pixel, guint32 expected, int tolerance) {
  for (int shift = 0; shift < 32; shift += 8)
    if (abs((int)(pixel >> shift & 0xff) - (int)(expected >> shift & 0xff)) > tolerance)
      g_assert_cmphex(pixel, ==, expected);
}

/* The reference knows a plane only by a point, where that is drawn, two directions and a scale. Its
 * grids have axes that are the patient's. */

typedef struct {
  OzVec3 point, right, down;
  double at[2], pixels_per_mm;
} Plane;

static OzVec3 point_at(const Plane *plane, int x, int y) {
  const double across = (x + 0.5 - plane->at[0]) / plane->pixels_per_mm;
  const double down = (y + 0.5 - plane->at[1]) / plane->pixels_per_mm;
  return oz_vec3_add(oz_vec3_add(plane->point, across, plane->right), down, plane->down);
}

static gboolean locate(const OzGrid *grid, OzVec3 point, double at[3]) {
  gboolean inside = TRUE;
  for (int axis = 0; axis < 3; axis++) {
    at[axis] = (oz_vec3_get(point, axis) - grid->affine[axis][3]) / grid->affine[axis][axis];
    inside &= at[axis] >= -0.5 && at[axis] < grid->size[axis] - 0.5;
  }
  return inside;
}

/* From 0 to 255, or -1 beside the image. */
static int reference_level(const OzImage *image, OzVec3 point) {
  const int *size = image->grid.size;
  double at[3], sum = 0;
  if (!locate(&image->grid, point, at))
    return -1;
  for (int corner = 0; corner < 8; corner++) {
    double weight = 1;
    ptrdiff_t index = 0;
    for (int axis = 2; axis >= 0; axis--) {
      const int voxel = (int)floor(at[axis]) + (corner >> axis & 1);
      weight *= 1 - fabs(at[axis] - voxel);
      index = index * size[axis] + CLAMP(voxel, 0, size[axis] - 1);
    }
    float value = 0;
    oz_voxels_read(&image->voxels, index, 1, 1, &value);
    sum += isnan(value) ? 0 : weight * (128 + (value - contrast.level) * 255 / contrast.width);
  }
  return (int)CLAMP(sum, 0, 255);
}

static guint16 reference_label(const Scan *scan, OzVec3 point) {
  const int *size = scan->image->grid.size;
  double at[3];
  if (!locate(&scan->image->grid, point, at))
    return 0;
  return scan->labels[lround(at[0]) + size[0] * (lround(at[1]) + size[1] * lround(at[2]))];
}

static gboolean reference_is_line(const Scan *scan, const Plane *plane, int x, int y) {
  const guint16 label = reference_label(scan, point_at(plane, x, y));
  for (int row = MAX(y - 2, -1); row <= MIN(y + 2, HEIGHT); row++)
    for (int column = MAX(x - 2, -1); column <= MIN(x + 2, WIDTH); column++)
      if (reference_label(scan, point_at(plane, column, row)) != label)
        return palette[label] != 0;
  return FALSE;
}

static void check_image(const OzView *view, const Plane *plane, const Scan *scan,
                        const OzTransform *transform) {
  OzResliceLayer layer = image_layer(scan);
  layer.transform = transform;
  oz_reslice(view, &layer, 1, 1, NULL, pixels);
  int n_inside = 0;
  for (int i = 0; i < N_PIXELS; i++) {
    const int level = reference_level(scan->image, point_at(plane, i % WIDTH, i / WIDTH));
    assert_near(pixels[i], BLACK | MAX(level, 0) * 0x010101U, level >= 0);
    n_inside += level >= 0;
  }
  g_assert_cmpint(n_inside, >, N_PIXELS / 20);
}

static void check_labels(const OzView *view, const Plane *plane, const Scan *scan,
                         const OzTransform *transform) {
  OzResliceLayer fill = label_layer(scan, 1, OZ_LINE_NONE),
                 line = label_layer(scan, 0, OZ_LINE_SOLID);
  fill.transform = line.transform = transform;
  oz_reslice(view, &fill, 1, 1, NULL, pixels);
  oz_reslice(view, &line, 1, 1, NULL, other);
  for (int i = 0; i < N_PIXELS; i++) {
    const guint16 label = reference_label(scan, point_at(plane, i % WIDTH, i / WIDTH));
    g_assert_cmphex(pixels[i], ==, BLACK | palette[label]);
    g_assert_cmpint(other[i] != BLACK, ==, reference_is_line(scan, plane, i % WIDTH, i / WIDTH));
    if (other[i] != BLACK)
      assert_near(other[i], palette[label], 60);
  }
}

/* Zooming keeps the point where it is drawn, which the view must agree with. */
static Plane zoom_in(OzView *view, OzVec3 point, OzVec3 right, OzVec3 down, double zoom) {
  Plane plane = {point, right, down, .pixels_per_mm = zoom * oz_view_pixels_per_mm(view)};
  g_assert_cmpfloat(oz_view_point_to_screen(view, point, plane.at), ==, view->slice);
  oz_view_zoom_at(view, zoom, plane.at[0], plane.at[1]);
  const OzVec3 corner = oz_view_screen_to_point(view, 0.5, 0.5);
  g_assert_cmpfloat(oz_vec3_distance(corner, point_at(&plane, 0, 0)), <, 1e-9);
  return plane;
}

static const OzGrid first_grid = {{23, 18, 11},
                                  {{1, 0, 0, -9}, {0, -1.3, 0, 12}, {0, 0, 2.5, -14}}};
static const OzGrid second_grid = {{7, 9, 8},
                                   {{-3.1, 0, 0, 11}, {0, 2.3, 0, -8}, {0, 0, 3.7, -12}}};

/* Unit vectors at right angles: turned within the axial plane, oblique, and double oblique. */
static const OzVec3 directions[][2] = {
    {{-0.8, 0.6, 0}, {-0.6, -0.8, 0}},
    {{-1, 0, 0}, {0, -0.6, -0.8}},
    {{-6 / 7.0, 2 / 7.0, 3 / 7.0}, {-3 / 7.0, -6 / 7.0, -2 / 7.0}},
};

static void test_oblique_planes(void) {
  const OzVec3 point = {1.2345, 0.4321, -1.1111};
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(directions); i++) {
    g_auto(Scan) scan = scan_new(first_grid, i % 2 ? OZ_FLOAT32 : OZ_INT16);
    const OzVec3 *both = directions[i / 2];
    /* Neither need be a unit vector, nor the two at right angles. */
    OzView view = oz_view_new_oblique(scan.image, point, oz_vec3_scale(3, both[0]),
                                      oz_vec3_add(both[1], 0.5, both[0]), WIDTH, HEIGHT);
    g_assert_false(oz_view_is_aligned(&view, &first_grid));
    g_assert_cmpint(oz_view_get_grid_axis(&view, OZ_VIEW_THROUGH), ==, -1);
    const Plane plane = zoom_in(&view, point, both[0], both[1], i % 2 ? 1.013 : 2.617);
    check_image(&view, &plane, &scan, NULL);
    check_labels(&view, &plane, &scan, NULL);
  }
}

/* A quarter turn about the patient's long axis and a shift, and its inverse for directions. */
static const OzTransform registration = {{{0, -1, 0, 2}, {1, 0, 0, -1}, {0, 0, 1, 3}}};

static OzVec3 turn_back(OzVec3 direction) {
  return (OzVec3){direction.y, -direction.x, direction.z};
}

static void test_second_grid(void) {
  static const OzVec3 upright[OZ_N_PLANES][2] = {
      {{-1, 0, 0}, {0, -1, 0}}, {{-1, 0, 0}, {0, 0, -1}}, {{0, -1, 0}, {0, 0, -1}}};
  g_auto(Scan) first = scan_new(first_grid, OZ_INT16);
  g_auto(Scan) second = scan_new(second_grid, OZ_INT16);
  const OzVec3 point = oz_vec3_of_voxel(&first_grid, (int[]){10, 9, 5});
  for (OzPlane which = 0; which < OZ_N_PLANES; which++) {
    OzView view = oz_view_new(first.image, which, WIDTH, HEIGHT);
    oz_view_show_point(&view, point);
    g_assert_true(oz_view_is_aligned(&view, &first_grid));
    g_assert_false(oz_view_is_aligned(&view, &second_grid));
    Plane plane = zoom_in(&view, point, upright[which][0], upright[which][1], 1.317);
    check_image(&view, &plane, &first, NULL);
    check_image(&view, &plane, &second, NULL);
    check_labels(&view, &plane, &second, NULL);

    plane.point = turn_back(oz_vec3_add(point, -1, (OzVec3){2, -1, 3}));
    plane.right = turn_back(plane.right);
    plane.down = turn_back(plane.down);
    check_image(&view, &plane, &second, &registration);
    check_labels(&view, &plane, &second, &registration);
  }
}

/* On either path, a second image is coloured and blended, and leaves the first where it is clear.
 */
static void test_fusion(void) {
  g_auto(Scan) first = scan_new(first_grid, OZ_INT16);
  g_auto(Scan) second = scan_new(second_grid, OZ_INT16);
  const OzVec3 point = oz_vec3_of_voxel(&first_grid, (int[]){10, 9, 5});
  guint32 reds[OZ_COLOR_MAP_SIZE];
  for (guint32 level = 0; level < OZ_COLOR_MAP_SIZE; level++)
    reds[level] = level << 24 | 0xff0000;
  OzView view = oz_view_new(first.image, OZ_PLANE_AXIAL, WIDTH, HEIGHT);
  const Plane plane = zoom_in(&view, point, (OzVec3){-1, 0, 0}, (OzVec3){0, -1, 0}, 1.017);
  for (int is_aligned = FALSE; is_aligned <= TRUE; is_aligned++) {
    const Scan *over = is_aligned ? &first : &second;
    OzResliceLayer layers[] = {image_layer(&first), image_layer(over)};
    layers[1].image.color_map = reds;
    layers[1].opacity = 0.6;
    oz_reslice(&view, layers, G_N_ELEMENTS(layers), 1, NULL, pixels);
    for (int i = 0; i < N_PIXELS; i++) {
      const OzVec3 at = point_at(&plane, i % WIDTH, i / WIDTH);
      const double share = 0.6 * fmax(reference_level(over->image, at), 0) / 255;
      const double grey = (1 - share) * fmax(reference_level(first.image, at), 0);
      assert_near(pixels[i], BLACK | (guint32)(grey + 255 * share) << 16 | (guint32)grey * 0x0101,
                  3);
    }
  }
}

/* A shift that is only through the slices leaves the picture, but not the alignment. */
static void check_paths_agree(const OzView *view, const OzScene *scene, int scale) {
  const OzVec3 step = oz_view_get_step(view, OZ_VIEW_THROUGH);
  const OzTransform shift = {{{1, 0, 0, step.x}, {0, 1, 0, step.y}, {0, 0, 1, step.z}}};
  const OzGrid shifted = oz_transform_grid(&shift, &view->grid);
  g_assert_false(oz_view_is_aligned(view, &shifted));
  OzView next = *view;
  oz_view_set_slice(&next, view->slice + 1);
  OzResliceLayer layers[OZ_SCENE_MAX_LAYERS];
  const guint count = oz_scene_list_layers(scene, layers);
  oz_reslice(view, layers, count, scale, NULL, pixels);
  for (guint i = 0; i < count; i++)
    layers[i].transform = &shift;
  oz_reslice(&next, layers, count, scale, NULL, other);
  for (int i = 0; i < N_PIXELS; i++)
    assert_near(other[i], pixels[i], 1);
}

static void test_paths_agree(void) {
  static const OzGrid sheared = {{12, 10, 9}, {{1, 0, 0, 0}, {0, 0.9, 0, 3}, {0, 0.4, 1.5, -5}}};
  g_autoptr(GRand) random = g_rand_new_with_seed(11);
  for (int i = 0; i < 24; i++) {
    const gboolean is_sheared = i % 4 == 3;
    g_auto(Scan) scan = scan_new(is_sheared ? sheared : first_grid, i % 2 ? OZ_FLOAT32 : OZ_INT16);
    OzView view = oz_view_new(scan.image, i % OZ_N_PLANES, WIDTH, HEIGHT);
    oz_view_zoom_at(&view, g_rand_double_range(random, 1.3, 2.5), 60, 40);
    oz_view_pan(&view, g_rand_double_range(random, -30, 30), g_rand_double_range(random, -30, 30));
    OzScene scene = scene_of(&scan);
    scene.error_map = i % 5 == 0;
    /* On a sheared grid, lines lean with the voxels only where it is aligned. */
    if (is_sheared && !scene.error_map)
      scene = (OzScene){scan.image, 0, contrast, scene.mask, .opacity = 0.4};
    check_paths_agree(&view, &scene, 1 + i / 12);
  }
}

/* The same voxels in any order of storage are aligned, and give the same pixels. */
static void test_reordered_grids(void) {
  g_auto(Scan) scan = scan_new(first_grid, OZ_INT16);
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzImage) reordered = oz_test_reorder_image(scan.image, order);
    const OzView view = oz_view_new(scan.image, order % OZ_N_PLANES, WIDTH, HEIGHT);
    g_assert_true(oz_view_is_aligned(&view, &reordered->grid));
    oz_scene_render(&(OzScene){.image = scan.image, .contrast = contrast}, &view, 1, NULL, pixels);
    oz_scene_render(&(OzScene){.image = reordered, .contrast = contrast}, &view, 1, NULL, other);
    g_assert_cmpmem(pixels, sizeof pixels, other, sizeof other);
  }
}

static void test_unusable_transforms(void) {
  g_auto(Scan) scan = scan_new(first_grid, OZ_INT16);
  const OzView view = oz_view_new(scan.image, OZ_PLANE_AXIAL, WIDTH, HEIGHT);
  const double factors[] = {0, 1e-14, NAN};
  for (size_t i = 0; i < G_N_ELEMENTS(factors); i++) {
    const OzTransform transform = {{{factors[i], 0, 0, 0.123}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    OzResliceLayer layers[] = {image_layer(&scan), label_layer(&scan, 1, OZ_LINE_SOLID)};
    layers[0].transform = layers[1].transform = &transform;
    oz_reslice(&view, layers, G_N_ELEMENTS(layers), 1, NULL, pixels);
    for (int n = 0; n < N_PIXELS; n++)
      g_assert_cmphex(pixels[n], ==, BLACK);
  }
}

static void check_cache(const OzView *view, Scan *scan, const OzBox *box) {
  g_autoptr(OzResliceCache) cache = oz_reslice_cache_new();
  const OzScene scene = scene_of(scan);
  const int *size = view->grid.size;
  const size_t count = (size_t)view->size[0] * view->size[1];
  g_autofree guint32 *before = g_new(guint32, count), *kept = g_new(guint32, count);
  g_autofree guint32 *fresh = g_new(guint32, count);
  oz_scene_render(&scene, view, 1, cache, before);
  for (int n = 0; n < (int)oz_grid_count(&view->grid); n++)
    if (oz_box_contains(box, (int[]){n % size[0], n / size[0] % size[1], n / size[0] / size[1]}))
      scan->labels[n] = (scan->labels[n] + 1) % 4;
  OzResliceLayer layers[OZ_SCENE_MAX_LAYERS];
  const guint n_layers = oz_scene_list_layers(&scene, layers);
  g_assert_true(oz_view_crosses_box(view, box));
  oz_reslice_cache_update(cache, layers, n_layers, box);
  oz_scene_render(&scene, view, 1, cache, kept);
  oz_scene_render(&scene, view, 1, NULL, fresh);
  g_assert_cmpmem(kept, count * sizeof *kept, fresh, count * sizeof *fresh);
  g_assert_cmpint(memcmp(kept, before, count * sizeof *kept), !=, 0);
}

static void test_cache_follows_an_edit(void) {
  const OzBox box = {{3, 2, 4}, {7, 6, 8}};
  const int inside[3] = {5, 4, 6};
  g_auto(Scan) upright = scan_new(first_grid, OZ_INT16);
  for (int order = 0; order < OZ_TEST_AXIS_ORDERS; order++) {
    g_autoptr(OzImage) reordered = oz_test_reorder_image(upright.image, order);
    g_auto(Scan) scan = scan_new(reordered->grid, OZ_INT16);
    OzView view = oz_view_new(scan.image, order % OZ_N_PLANES, WIDTH, HEIGHT);
    oz_view_zoom_at(&view, 1 + order % 2, 0, 0);
    oz_view_show_voxel(&view, inside);
    check_cache(&view, &scan, &box);
  }
  /* It is large enough for the labels to be read on a second thread. */
  OzView view = oz_view_new_oblique(upright.image, oz_vec3_of_voxel(&first_grid, inside),
                                    directions[2][0], directions[2][1], 400, 300);
  check_cache(&view, &upright, &box);
  oz_view_set_slice(&view, view.slice + 12);
  g_assert_false(oz_view_crosses_box(&view, &box));
}

static void test_oblique_names(void) {
  g_auto(Scan) scan = scan_new(first_grid, OZ_INT16);
  const OzOverlay overlay = {.labels = scan.labels, .palette = palette};
  const OzView view = oz_view_new_oblique(scan.image, (OzVec3){1.21, 0.43, -1.17}, directions[2][0],
                                          directions[2][1], WIDTH, HEIGHT);
  g_assert_true(oz_slice_labels_has_any(&overlay, &view));
  g_autoptr(GArray) anchors = oz_slice_labels_find_anchors(&overlay, &view);
  g_assert_cmpuint(anchors->len, ==, 2);
  for (guint i = 0; i < anchors->len; i++) {
    const OzAnchor *anchor = &g_array_index(anchors, OzAnchor, i);
    const OzVec3 point = oz_vec3_of_voxel(&first_grid, anchor->voxel);
    g_assert_cmpint(reference_label(&scan, point), ==, anchor->label);
    g_assert_cmpint(abs(oz_view_find_slice(&view, point) - view.slice), <=, 2);
  }
}

static void test_oblique_words(void) {
  /* Worked out by hand. Patient space is RAS, and a direction's letters start with its largest. */
  static const struct {
    OzVec3 right, down;
    const char *words;
    int rising; /* the patient's axis along which slices are counted, from 1 and with its sign */
  } planes[] = {
      {{-1, 0, 0}, {0, -1, 0}, "Axial,R,L,A,P", 3},
      {{-0.8, 0.6, 0}, {-0.6, -0.8, 0}, "Axial,RP,LA,AR,PL", 3},
      {{1, 0, 0}, {0, -1, 0}, "Axial,L,R,A,P", 3},
      {{-1, 0, 0}, {0, -0.6, -0.8}, "Oblique coronal,R,L,SA,IP", -2},
      {{0.1, -1, 0}, {0, 0, -1}, "Oblique sagittal,A,P,S,I", -1},
      {{-6, 2, 3}, {-3, -6, -2}, "Oblique axial,RIP,LSA,ARS,PLI", 3},
  };
  g_auto(Scan) scan = scan_new(first_grid, OZ_INT16);
  for (size_t i = 0; i < G_N_ELEMENTS(planes); i++) {
    const OzView view = oz_view_new_oblique(scan.image, (OzVec3){0}, planes[i].right,
                                            planes[i].down, WIDTH, HEIGHT);
    g_autofree char *plane = oz_view_describe_plane(&view);
    g_autoptr(GString) words = g_string_new(plane);
    for (OzSide side = 0; side < OZ_N_SIDES; side++) {
      g_autofree char *letters = oz_view_side_letters(&view, side);
      g_string_append_printf(words, ",%s", letters);
    }
    g_assert_cmpstr(words->str, ==, planes[i].words);
    const OzVec3 step = oz_view_get_step(&view, OZ_VIEW_THROUGH);
    g_assert_cmpfloat(oz_vec3_get(step, abs(planes[i].rising) - 1) * planes[i].rising, >, 0);
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/reslice/oblique-planes", test_oblique_planes);
  g_test_add_func("/reslice/second-grid", test_second_grid);
  g_test_add_func("/reslice/fusion", test_fusion);
  g_test_add_func("/reslice/paths-agree", test_paths_agree);
  g_test_add_func("/reslice/reordered-grids", test_reordered_grids);
  g_test_add_func("/reslice/unusable-transforms", test_unusable_transforms);
  g_test_add_func("/reslice/cache-follows-an-edit", test_cache_follows_an_edit);
  g_test_add_func("/reslice/oblique-names", test_oblique_names);
  g_test_add_func("/reslice/oblique-words", test_oblique_words);
  return g_test_run();
}
