/* Prints the part of the body that each scan seems to show, and how long that took to find. */
#include "engine/io/oz-io.h"
#include "engine/segment/oz-body-part.h"

int main(int argc, char **argv) {
  const char *const names[] = {"head-or-limb", "chest", "heart", "abdomen"};
  for (int i = 1; i < argc; i++) {
    g_autoptr(OzImage) image = oz_io_load_image(argv[i], NULL, NULL);
    if (image == NULL)
      continue;
    const gint64 start = g_get_monotonic_time();
    const OzBodyPart parts = oz_body_part_find(image, image->min < -25);
    g_print("%s\t%.1f ms\t", argv[i], (double)(g_get_monotonic_time() - start) / 1000);
    for (size_t bit = 0; bit < G_N_ELEMENTS(names); bit++)
      if (parts & 1U << bit)
        g_print("%s ", names[bit]);
    g_print("\n");
  }
  return 0;
}
