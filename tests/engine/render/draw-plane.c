/* Draws a plane of a scan for test_planes.py:
 *
 *   draw-plane IMAGE OUT NX NY NZ X Y Z MODE MM
 *
 * The plane has a normal and goes through a point, and MODE is an OzSlabMode. OUT gets 160 x 120
 * grey bytes, from black at 0 to white at 255. It prints where in the patient the centres of the
 * pixels (0, 0), (1, 0) and (0, 1) are. */
#include "engine/io/oz-io.h"
#include "engine/render/oz-planes.h"
#include "engine/render/oz-scene.h"

#define WIDTH 160
#define HEIGHT 120

static OzVec3 read_vector(char **words) {
  return (OzVec3){g_ascii_strtod(words[0], NULL), g_ascii_strtod(words[1], NULL),
                  g_ascii_strtod(words[2], NULL)};
}

int main(int argc, char **argv) {
  static guint32 pixels[WIDTH * HEIGHT];
  static char greys[WIDTH * HEIGHT];
  g_assert_cmpint(argc, ==, 11);
  g_autoptr(GError) error = NULL;
  g_autoptr(OzImage) image = oz_io_open_image(argv[1], &(OzIoOptions){0}, NULL, &error);
  g_assert_no_error(error);

  const OzPlanes planes = {.normals = {read_vector(argv + 3)}};
  OzView view = oz_planes_make_view(&planes, image, 0, read_vector(argv + 6), WIDTH, HEIGHT);
  view.slab = (OzViewSlab){g_ascii_strtoll(argv[9], NULL, 10), g_ascii_strtod(argv[10], NULL)};
  oz_scene_render(&(OzScene){.image = image, .contrast = {255, 127.5}}, &view, 1, NULL, pixels);
  for (int i = 0; i < WIDTH * HEIGHT; i++)
    greys[i] = (char)(pixels[i] & 0xff);
  for (int i = 0; i < 3; i++) {
    const OzVec3 point = oz_view_screen_to_point(&view, 0.5 + (i == 1), 0.5 + (i == 2));
    g_print("%.12g %.12g %.12g\n", point.x, point.y, point.z);
  }
  return !g_file_set_contents(argv[2], greys, sizeof greys, NULL);
}
