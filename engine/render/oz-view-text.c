/* A view in words: the letters at its sides, its plane, and places in it. */
#include "engine/render/oz-view-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/dicom/oz-dataset.h"

#define SAME_THICKNESS 0.01 /* as a share */

/* A direction earns a further letter once it leans 15 degrees towards it. */
#define LEANING 0.2588

/* The cosine of a degree, beyond which a plane is called oblique. */
#define UPRIGHT 0.99985

static const char *direction_letter(int patient_axis, double amount) {
  /* Translators: the initials of left, right, posterior, anterior, inferior and superior. */
  static const char *const letters[3][2] = {{NC_("direction", "L"), NC_("direction", "R")},
                                            {NC_("direction", "P"), NC_("direction", "A")},
                                            {NC_("direction", "I"), NC_("direction", "S")}};
  return g_dpgettext2(GETTEXT_PACKAGE, "direction", letters[patient_axis][amount >= 0]);
}

/* The unit vector in patient space that points towards a side of the screen. */
static OzVec3 towards(const OzView *view, OzSide side) {
  const OzVec3 right = oz_view_get_direction(view, OZ_VIEW_ACROSS);
  const OzVec3 column = oz_view_get_direction(view, OZ_VIEW_DOWN);
  const OzVec3 down = oz_vec3_add(oz_vec3_scale(hypot(1, view->skew), column), -view->skew, right);
  return oz_vec3_scale(side == OZ_SIDE_LEFT || side == OZ_SIDE_TOP ? -1 : 1,
                       side == OZ_SIDE_TOP || side == OZ_SIDE_BOTTOM ? down : right);
}

char *oz_direction_letters(OzVec3 direction) {
  double rest[3] = {direction.x, direction.y, direction.z};
  GString *letters = g_string_new(NULL);
  for (;;) {
    int nearest = 0;
    for (int row = 1; row < 3; row++)
      if (fabs(rest[row]) > fabs(rest[nearest]))
        nearest = row;
    if (!(fabs(rest[nearest]) >= LEANING))
      return g_string_free(letters, FALSE);
    g_string_append(letters, direction_letter(nearest, rest[nearest]));
    rest[nearest] = 0;
  }
}

char *oz_view_side_letters(const OzView *view, OzSide side) {
  return view->oriented ? oz_direction_letters(towards(view, side)) : g_strdup("");
}

/* The grid's own three planes are always given three different names. */
static OzPlane find_plane(const OzView *view) {
  const OzAxes patient = oz_grid_patient_axes(&view->grid);
  for (OzPlane plane = 0; view->aligned && plane < OZ_N_PLANES; plane++)
    if (patient.grid_axis[oz_plane_normal_axis(plane)] == view->axes.grid_axis[OZ_VIEW_THROUGH])
      return plane;
  return oz_plane_nearest(oz_view_get_normal(view));
}

char *oz_view_describe_plane(const OzView *view) {
  static const char *const names[OZ_N_PLANES][2] = {{N_("Axial"), N_("Oblique axial")},
                                                    {N_("Coronal"), N_("Oblique coronal")},
                                                    {N_("Sagittal"), N_("Oblique sagittal")}};
  static const char *const own_names[] = {[OZ_VIEW_SHORT_AXIS] = N_("Short axis"),
                                          [OZ_VIEW_LONG_AXIS] = N_("Long axis"),
                                          [OZ_VIEW_FOUR_CHAMBER] = N_("Four-chamber"),
                                          [OZ_VIEW_TWO_CHAMBER] = N_("Two-chamber")};
  if (view->name != OZ_VIEW_ANATOMICAL)
    return g_strdup(_(own_names[view->name]));
  if (!view->oriented)
    return g_strdup_printf(_("Plane %d"), view->plane + 1);
  const OzVec3 normal = oz_view_get_normal(view);
  const OzPlane plane = find_plane(view);
  const double cosine = oz_vec3_get(normal, oz_plane_normal_axis(plane));
  return g_strdup(_(names[plane][fabs(cosine) < UPRIGHT]));
}

/* A scanner's slices can overlap, or have gaps between them. */
static char *describe_slice_thickness(const OzView *view, const OzImage *image) {
  const double step = oz_view_get_thickness(view);
  if (!view->aligned)
    return g_strdup_printf(_("Resliced every %.3g mm"), step);
  double stated = 0;
  if (image->dicom != NULL && view->axes.grid_axis[OZ_VIEW_THROUGH] == 2)
    stated =
        oz_dataset_number(oz_dataset_view(image->dicom->attributes), OZ_TAG_SLICE_THICKNESS, 0);
  if (stated > 0 && fabs(stated - step) > SAME_THICKNESS * step)
    return g_strdup_printf(_("Thickness %.3g mm\nSpacing %.3g mm"), stated, step);
  return g_strdup_printf(_("Thickness %.3g mm"), step);
}

char *oz_view_describe_thickness(const OzView *view, const OzImage *image) {
  const double slab = MAX(view->slab.mm, oz_view_get_thickness(view));
  switch (view->slab.mode) {
  case OZ_SLAB_MAXIMUM:
    return g_strdup_printf(_("Maximum of %.3g mm"), slab);
  case OZ_SLAB_MINIMUM:
    return g_strdup_printf(_("Minimum of %.3g mm"), slab);
  case OZ_SLAB_MEAN:
    return g_strdup_printf(_("Mean of %.3g mm"), slab);
  default:
    return describe_slice_thickness(view, image);
  }
}

char *oz_view_describe_slice(const OzView *view) {
  if (!view->oriented)
    return g_strdup("");
  const double middle[3] = {(view->count[0] - 1) / 2.0, (view->count[1] - 1) / 2.0, view->slice};
  const int axis = oz_plane_normal_axis(find_plane(view));
  double coordinates[3];
  oz_view_position_to_grid(view, middle, coordinates);
  const double mm = oz_vec3_get(oz_vec3_of_coordinates(&view->grid, coordinates), axis);
  /* Translators: a direction's initial and a distance. */
  return g_strdup_printf(_("%s %.1f mm"), direction_letter(axis, mm), fabs(mm));
}

char *oz_view_describe_position(const OzView *view, const int voxel[3]) {
  if (!view->oriented)
    return g_strdup("");
  const OzVec3 mm = oz_vec3_of_voxel(&view->grid, voxel);
  /* Translators: three pairs of a direction's initial and a distance. */
  return g_strdup_printf(_("%s %.1f  %s %.1f  %s %.1f mm"), direction_letter(0, mm.x), fabs(mm.x),
                         direction_letter(1, mm.y), fabs(mm.y), direction_letter(2, mm.z),
                         fabs(mm.z));
}
