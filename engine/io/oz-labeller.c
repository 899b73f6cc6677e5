#include "io/oz-labeller.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/oz-error.h"

#define ROUNDING_ERROR 0.01
#define FEWEST_SCAN_LEVELS 33

struct _OzLabeller {
  guint64 counts[G_MAXUINT16 + 1];
  guint64 runs;    /* of one label but 0, in the order of storage */
  guint64 specks;  /* runs of one voxel that directly follow another label */
  guint16 current; /* the last voxel's label */
};

OzLabeller *oz_labeller_new(void) {
  return g_new0(OzLabeller, 1);
}

void oz_labeller_free(OzLabeller *labeller) {
  g_free(labeller);
}

/* How many of the `count` elements, of `size` bytes each, equal the first without a break. */
static size_t run_length(const guint8 *bytes, size_t size, size_t count) {
  const size_t long_step = 1024, short_step = 16, end = (count - 1) * size;
  size_t same = 0;
  /* Background comes in runs of many slices, where libc's vector code is quickest. */
  while (same + long_step <= end && bytes[same] == bytes[same + size] &&
         memcmp(bytes + same, bytes + same + size, long_step) == 0)
    same += long_step;
  while (same + short_step <= end && memcmp(bytes + same, bytes + same + size, short_step) == 0)
    same += short_step;
  while (same < end && bytes[same] == bytes[same + size])
    same++;
  return same / size + 1;
}

/* Programs that squeeze labels into scaled integers miss each by up to half a step. */
static double tolerance_for(const OzVoxels *voxels) {
  gboolean is_float = voxels->type == OZ_FLOAT32 || voxels->type == OZ_FLOAT64;
  double step = is_float ? 0 : fabs(voxels->slope);
  return ROUNDING_ERROR + (step < 1 ? step / 2 : 0);
}

static void add_run(OzLabeller *labeller, guint16 label, size_t length, guint16 *labels) {
  if (label != 0) {
    for (size_t i = 0; i < length; i++)
      labels[i] = label;
    labeller->counts[label] += length;
    labeller->runs += label != labeller->current;
    labeller->specks += label != labeller->current && labeller->current != 0 && length == 1;
  }
  labeller->current = label;
}

gboolean oz_labeller_convert(OzLabeller *labeller, const OzVoxels *voxels, size_t count,
                             guint16 *labels, GError **error) {
  const size_t size = oz_scalar_size(voxels->type);
  const double tolerance = tolerance_for(voxels);
  for (size_t first = 0, length; first < count; first += length) {
    float value = 0;
    oz_voxels_read(voxels, (ptrdiff_t)first, 1, 1, &value);
    if (isnan(value))
      value = 0; /* as SPM marks what lies outside a mask */
    float whole = rintf(value);
    if (!(whole >= 0 && whole <= G_MAXUINT16 && fabsf(value - whole) <= tolerance))
      return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                     _("This is not a label map: it holds the value %g, and labels are whole "
                       "numbers from 0 to 65535"),
                     value);
    length = run_length((const guint8 *)voxels->data + first * size, size, count - first);
    add_run(labeller, (guint16)whole, length, labels + first);
  }
  return TRUE;
}

gboolean oz_labeller_refuse_scan(const OzLabeller *labeller, GError **error) {
  int levels = 0;
  for (int label = 1; label <= G_MAXUINT16; label++)
    levels += labeller->counts[label] > 0;
  if (levels < FEWEST_SCAN_LEVELS || labeller->specks <= labeller->runs / 2)
    return TRUE;
  return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                 _("This is not a label map: like a scan, it has many values (%d) that change "
                   "from voxel to voxel"),
                 levels);
}

const guint64 *oz_labeller_get_counts(const OzLabeller *labeller) {
  return labeller->counts;
}
