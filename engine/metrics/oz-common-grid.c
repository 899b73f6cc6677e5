/* The grid on which two masks meet. */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/metrics/oz-compare-private.h"

/* The common grid may hold this many voxels, or twice as many as the larger mask. */
#define ROOMY_GRID 1e9

static gboolean extend(const OzGrid *truth, const OzGrid *mask, OzGrid *joint, GError **error) {
  double low[3], high[3], first[3], size[3], origin[3];
  oz_grid_extent_in(mask, truth, low, high);
  for (int axis = 0; axis < 3; axis++) {
    first[axis] = fmin(0, ceil(low[axis] - OZ_SAME_PLACE));
    size[axis] = fmax(truth->size[axis] - 1, floor(high[axis] + OZ_SAME_PLACE)) + 1 - first[axis];
  }
  double count = size[0] * size[1] * size[2];
  if (count > fmax(ROOMY_GRID, 2.0 * MAX(oz_grid_count(truth), oz_grid_count(mask))) ||
      fmax(size[0], fmax(size[1], size[2])) > G_MAXINT)
    return oz_fail(error, OZ_ERROR_MISMATCH,
                   _("Covering both masks would take %.0f × %.0f × %.0f of the truth’s voxels: "
                     "their spacings or extents do not belong together"),
                   size[0], size[1], size[2]);

  oz_grid_to_patient(truth, first, origin);
  for (int axis = 0; axis < 3; axis++) {
    joint->size[axis] = (int)size[axis];
    joint->affine[axis][3] = origin[axis];
  }
  return TRUE;
}

gboolean oz_common_grid_join(const OzMask *mask, const OzMask *truth, OzGrid *joint,
                             GPtrArray *warnings, GError **error) {
  *joint = truth->grid;
  if (oz_grid_equal(&mask->grid, &truth->grid))
    return TRUE;
  if (!oz_grid_shares_lattice(&mask->grid, &truth->grid))
    g_ptr_array_add(warnings,
                    g_strdup(_("The mask is on another grid, and was resampled to the truth’s.")));
  return extend(&truth->grid, &mask->grid, joint, error);
}

static gboolean lies_on(const OzGrid *from, const OzGrid *to) {
  double low[3], high[3];
  oz_grid_extent_in(from, to, low, high);
  for (int axis = 0; axis < 3; axis++)
    if (low[axis] < -1 || high[axis] > to->size[axis])
      return FALSE;
  return oz_grid_shares_lattice(from, to);
}

gboolean oz_compare_is_same_on(const OzGrid *grid, const OzGrid *mask, const OzGrid *truth) {
  return lies_on(mask, grid) && lies_on(truth, grid) &&
         MAX(oz_grid_count(mask), oz_grid_count(truth)) == oz_grid_count(grid);
}
