/* Names beside the actors of a real picture, checked against its pixels. */
#include "engine/mesh/oz-callouts.h"
#include "engine/mesh/oz-render-3d.h"
#include "engine/render/oz-reslice.h"
#include "tests/support/oz-test.h"

#define SIDE 420
#define N_ACTORS 10

/* Overlapping balls. The last lies inside the first, which so turns to glass. */
static GArray *scene_new(void) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(2);
  const OzGrid grid = oz_test_grid(48, 48, 48, 3, 3, 3);
  g_autoptr(OzMask) mask = oz_mask_new(&grid, 1);
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  g_autofree guint32 *palette = g_new0(guint32, OZ_PALETTE_SIZE);
  for (int label = 1; label <= N_ACTORS; label++) {
    int centre[3] = {11, 36, 24};
    for (int axis = 0; label > 1 && label < N_ACTORS && axis < 3; axis++)
      centre[axis] = g_rand_int_range(rand, axis == 0 ? 24 : 10, 38);
    const int radius = label == 1 ? 9 : label == N_ACTORS ? 3 : 5;
    for (int i = 0; i < 48 * 48 * 48; i++) {
      const int x = i % 48, y = i / 48 % 48, z = i / 48 / 48;
      if (hypot(hypot(x - centre[0], y - centre[1]), z - centre[2]) < radius)
        labels[i] = label;
    }
    oz_mask_set_structure(mask, oz_structure_new(label));
    palette[label] = 0xffffffff;
  }
  g_autoptr(GArray) meshes = oz_mesh_set_new(mask, 0, NULL, NULL, NULL);
  return oz_scene_3d_new(meshes, palette, 0);
}

static gboolean are_apart(const cairo_rectangle_t *a, const cairo_rectangle_t *b) {
  return a->x + a->width <= b->x || b->x + b->width <= a->x || a->y + a->height <= b->y ||
         b->y + b->height <= a->y;
}

static void assert_on_background(const OzPicture3d *picture, const cairo_rectangle_t *box) {
  const guint32(*pixels)[SIDE] = g_bytes_get_data(picture->pixels, NULL);
  for (int y = (int)box->y; y < box->y + box->height; y++)
    for (int x = (int)box->x; x < box->x + box->width; x++)
      g_assert_cmphex(pixels[y][x], ==, 0);
}

static void check_view(const GArray *scene, const OzCamera *camera, gboolean has_room) {
  g_autoptr(OzPicture3d) picture = oz_render_3d_new(scene, camera, 1);
  const guint count = picture->anchors->len;
  const cairo_rectangle_t title = {0, 0, 120, 40};
  OzCallout callouts[N_ACTORS];
  g_assert_cmpuint(count, >, 0);
  for (guint i = 0; i < count; i++) {
    const OzCaptionAnchor *anchor = &g_array_index(picture->anchors, OzCaptionAnchor, i);
    callouts[i] = (OzCallout){.target = {anchor->x, anchor->y}, .box = {0, 0, 40 + 5 * i, 16}};
    /* A click on the leader's end picks the actor that it names. */
    if (has_room && anchor->area > 200)
      g_assert_cmpint(oz_scene_3d_pick(scene, camera, anchor->x, anchor->y, &(OzVec){0})->label, ==,
                      anchor->label);
  }
  oz_callouts_place(callouts, count,
                    &(OzCalloutArea){&picture->actors, 1, {SIDE, SIDE}, &title, 1});
  for (guint i = 0; i < count; i++) {
    const cairo_rectangle_t *box = &callouts[i].box;
    g_assert_true(callouts[i].is_placed && are_apart(box, &title));
    g_assert_true(box->x >= 0 && box->x + box->width <= SIDE);
    g_assert_true(box->y >= 0 && box->y + box->height <= SIDE);
    g_assert_true(
        are_apart(box, &(cairo_rectangle_t){callouts[i].target[0], callouts[i].target[1], 0, 0}));
    for (guint j = 0; j < i; j++)
      g_assert_true(are_apart(box, &callouts[j].box));
    if (has_room)
      assert_on_background(picture, box);
  }
}

static void test_clear_of_actors(void) {
  g_autoptr(GArray) scene = scene_new();
  g_assert_cmpint(g_array_index(scene, OzActor, 0).material, ==, OZ_MATERIAL_GLASS);
  OzCamera camera = oz_camera_new(SIDE, SIDE);
  oz_scene_3d_fit(scene, &camera);
  for (int step = 0; step < 6; step++) {
    check_view(scene, &camera, TRUE);
    oz_camera_rotate(&camera, step == 2 ? 140 : 20, 5);
  }
}

static void test_zoomed_in(void) {
  g_autoptr(GArray) scene = scene_new();
  OzCamera camera = {{33, 108, 72}, 15, 1, 0, 0, {SIDE, SIDE}};
  check_view(scene, &camera, FALSE);
}

static void test_no_room(void) {
  g_auto(OzCaptionMap) map = oz_caption_map_new((int[]){60, 50}, 2);
  OzCallout callouts[3];
  for (int i = 0; i < 3; i++)
    callouts[i] = (OzCallout){.target = {30, 49}, .box = {0, 0, i == 0 ? 70 : 50, 20}};
  oz_callouts_place(callouts, 3, &(OzCalloutArea){&map, 1, {60, 50}, NULL, 0});
  g_assert_true(!callouts[0].is_placed && callouts[1].is_placed && !callouts[2].is_placed);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/callouts/clear-of-actors", test_clear_of_actors);
  g_test_add_func("/callouts/zoomed-in", test_zoomed_in);
  g_test_add_func("/callouts/no-room", test_no_room);
  return g_test_run();
}
