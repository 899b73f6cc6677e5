#include "engine/segment/slices/oz-stack-ends.h"

/* Past a plane that the network missed, the organ goes on if so much of its wall follows. */
#define LEAST_SHARE 0.25

/* The wall's area in a plane, or 0 where it leaves most of the cavity's edge open. That is how
 * readers tell the left ventricle from the atrium too. */
static gint64 measure_wall(const guint16 *labels, const OzAxes *axes, int z, guint16 wall,
                           guint16 cavity) {
  gint64 area = 0, closed = 0, open = 0;
  for (int y = 0; y < axes->size[1]; y++) {
    for (int x = 0; x < axes->size[0]; x++) {
      const guint16 *at = labels + oz_axes_index(axes, x, y, z);
      const guint16 before[] = {x > 0 ? at[-axes->stride[0]] : *at,
                                y > 0 ? at[-axes->stride[1]] : *at};
      area += *at == wall;
      for (size_t i = 0; i < G_N_ELEMENTS(before); i++)
        if ((*at == cavity) != (before[i] == cavity))
          *(*at == wall || before[i] == wall ? &closed : &open) += 1;
    }
  }
  return closed >= open ? area : 0;
}

static void clear_plane(guint16 *labels, const OzAxes *axes, int z, const OzCleanUp *clean_up,
                        guint16 whole) {
  for (int y = 0; y < axes->size[1]; y++) {
    for (int x = 0; x < axes->size[0]; x++) {
      guint16 *at = labels + oz_axes_index(axes, x, y, z);
      if (clean_up[*at].whole == whole)
        *at = 0;
    }
  }
}

static void clear_ends(guint16 *labels, const OzAxes *axes, const OzCleanUp *clean_up,
                       guint16 wall) {
  const int n_planes = axes->size[2];
  /* For each plane, the wall in all of the unbroken series of planes that it belongs to. */
  g_autofree gint64 *sums = g_new(gint64, n_planes);
  gint64 largest = 0;
  for (int z = 0; z < n_planes; z++) {
    const gint64 area = measure_wall(labels, axes, z, wall, clean_up[wall].encloses);
    sums[z] = area > 0 && z > 0 ? area + sums[z - 1] : area;
    largest = MAX(largest, sums[z]);
  }
  for (int z = n_planes - 2; z >= 0; z--)
    if (sums[z] > 0)
      sums[z] = MAX(sums[z], sums[z + 1]);
  const double least = LEAST_SHARE * (double)largest;
  for (int z = 0; z < n_planes && (double)sums[z] < least; z++)
    clear_plane(labels, axes, z, clean_up, clean_up[wall].whole);
  for (int z = n_planes - 1; z >= 0 && (double)sums[z] < least; z--)
    clear_plane(labels, axes, z, clean_up, clean_up[wall].whole);
}

void oz_stack_ends_clear(guint16 *labels, const OzAxes *axes, const OzCleanUp *clean_up) {
  for (int wall = 1; wall <= G_MAXUINT16; wall++)
    if (clean_up[wall].encloses != 0 && clean_up[wall].whole != 0)
      clear_ends(labels, axes, clean_up, wall);
}
