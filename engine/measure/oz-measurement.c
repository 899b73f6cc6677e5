#include "engine/measure/oz-measurement.h"

#include <glib/gi18n-lib.h>

#include "engine/measure/oz-key-image.h"
#include "engine/measure/oz-measure.h"
#include "engine/measure/oz-value-sums.h"

/* In millimetres. A shorter axis has no direction. */
#define SHORTEST_AXIS 1e-6
/* From the centre of an oblique ellipse to its edge, which bounds the time that one takes. */
#define MOST_SAMPLES 512

static OzVec3 middle_of(const OzVec3 ends[2]) {
  return oz_vec3_scale(0.5, oz_vec3_add(ends[0], 1, ends[1]));
}

static OzVec3 half_axis(const OzVec3 ends[2]) {
  return oz_vec3_scale(0.5, oz_vec3_add(ends[1], -1, ends[0]));
}

/* The values in an ellipse */

typedef struct {
  OzVec3 centre, axes[2]; /* from the centre to the outline */
  const OzImage *image;
  OzVoxels voxels;
  OzLocator locator;
} Ellipse;

static gboolean is_inside(const Ellipse *ellipse, OzVec3 point) {
  const OzVec3 offset = oz_vec3_add(point, -1, ellipse->centre);
  double sum = 0;
  for (int i = 0; i < 2; i++) {
    const double share =
        oz_vec3_dot(offset, ellipse->axes[i]) / oz_vec3_dot(ellipse->axes[i], ellipse->axes[i]);
    sum += share * share;
  }
  return sum <= 1;
}

/* NaN for padding. */
static double read_voxel(const Ellipse *ellipse, const int voxel[3]) {
  float value = NAN;
  oz_voxels_read(&ellipse->voxels, (ptrdiff_t)oz_grid_index(&ellipse->image->grid, voxel), 1, 1,
                 &value);
  return value != (float)ellipse->image->padding ? value : NAN;
}

/* How far the outline reaches from the centre along one of the grid's axes, in voxels. */
static double find_reach(const Ellipse *ellipse, int axis) {
  const double *row = ellipse->locator.map[axis];
  const OzVec3 along = {row[0], row[1], row[2]};
  return hypot(oz_vec3_dot(along, ellipse->axes[0]), oz_vec3_dot(along, ellipse->axes[1]));
}

static void sum_voxels(const Ellipse *ellipse, int through, OzValueSums *sums) {
  const OzGrid *grid = &ellipse->image->grid;
  OzBox box;
  for (int axis = 0; axis < 3; axis++) {
    const double centre = oz_locate(&ellipse->locator, axis, ellipse->centre);
    const double reach = find_reach(ellipse, axis);
    const double first = axis == through ? round(centre) : ceil(centre - reach);
    const double last = axis == through ? round(centre) : floor(centre + reach);
    box.first[axis] = (int)fmin(fmax(first, 0), grid->size[axis]);
    box.last[axis] = (int)fmin(fmax(last, -1), grid->size[axis] - 1);
  }
  int voxel[3];
  for (voxel[2] = box.first[2]; voxel[2] <= box.last[2]; voxel[2]++)
    for (voxel[1] = box.first[1]; voxel[1] <= box.last[1]; voxel[1]++)
      for (voxel[0] = box.first[0]; voxel[0] <= box.last[0]; voxel[0]++)
        if (is_inside(ellipse, oz_vec3_of_voxel(grid, voxel)))
          oz_value_sums_add(sums, read_voxel(ellipse, voxel));
}

/* Linearly, as the picture is. NaN beside the image. */
static double interpolate(const Ellipse *ellipse, OzVec3 point) {
  const int *size = ellipse->image->grid.size;
  int low[3];
  double shares[3], sum = 0;
  for (int axis = 0; axis < 3; axis++) {
    const double place = oz_locate(&ellipse->locator, axis, point);
    if (!(place >= -0.5 && place < size[axis] - 0.5))
      return NAN;
    const double within = CLAMP(place, 0, size[axis] - 1);
    low[axis] = (int)within;
    shares[axis] = within - low[axis];
  }
  for (int corner = 0; corner < 8; corner++) {
    int voxel[3];
    double weight = 1;
    for (int axis = 0; axis < 3; axis++) {
      const int step = corner >> axis & 1;
      voxel[axis] = low[axis] + step;
      weight *= step ? shares[axis] : 1 - shares[axis];
    }
    if (weight > 0)
      sum += weight * read_voxel(ellipse, voxel);
  }
  return sum;
}

static void sum_samples(const Ellipse *ellipse, OzValueSums *sums) {
  const OzGrid *grid = &ellipse->image->grid;
  const double radii[2] = {oz_vec3_length(ellipse->axes[0]), oz_vec3_length(ellipse->axes[1])};
  const double finest =
      fmin(fmin(oz_grid_spacing(grid, 0), oz_grid_spacing(grid, 1)), oz_grid_spacing(grid, 2));
  const double step = fmax(finest, fmax(radii[0], radii[1]) / MOST_SAMPLES);
  const int columns = (int)(radii[0] / step), rows = (int)(radii[1] / step);
  for (int row = -rows; row <= rows; row++) {
    const OzVec3 start = oz_vec3_add(ellipse->centre, row * step / radii[1], ellipse->axes[1]);
    for (int column = -columns; column <= columns; column++) {
      const OzVec3 point = oz_vec3_add(start, column * step / radii[0], ellipse->axes[0]);
      if (is_inside(ellipse, point))
        oz_value_sums_add(sums, interpolate(ellipse, point));
    }
  }
}

static OzValueSums sum_ellipse(const OzMeasurement *self, const OzImage *image) {
  const Ellipse ellipse = {middle_of(self->points),
                           {half_axis(self->points), half_axis(self->points + 2)},
                           image,
                           oz_image_frame(image, self->frame),
                           oz_locator_for(&image->grid)};
  OzValueSums sums = {0};
  /* Interpolation would smooth the noise away, so in the scan's own slices voxels count as they
   * are. */
  for (int axis = 0; axis < 3; axis++) {
    const double *row = ellipse.locator.map[axis];
    if (oz_plane_axes_face(&self->axes, oz_vec3_unit((OzVec3){row[0], row[1], row[2]}))) {
      sum_voxels(&ellipse, axis, &sums);
      return sums;
    }
  }
  sum_samples(&ellipse, &sums);
  return sums;
}

/* Figures */

static double measure_angle(const OzVec3 points[3]) {
  const OzVec3 a = oz_vec3_add(points[0], -1, points[1]), b = oz_vec3_add(points[2], -1, points[1]);
  if (fmin(oz_vec3_length(a), oz_vec3_length(b)) < SHORTEST_AXIS)
    return NAN;
  return atan2(oz_vec3_length(oz_vec3_cross(a, b)), oz_vec3_dot(a, b)) * 180 / G_PI;
}

OzMeasurementFigures oz_measurement_compute(const OzMeasurement *self, const OzImage *image) {
  OzMeasurementFigures figures = {NAN, NAN, NAN, NAN, NAN, NAN, 0};
  const double first = oz_vec3_distance(self->points[0], self->points[1]);
  const double second = oz_vec3_distance(self->points[2], self->points[3]);
  if (self->kind == OZ_MEASUREMENT_RULER)
    figures.length_mm = first;
  if (self->kind == OZ_MEASUREMENT_ANGLE)
    figures.degrees = measure_angle(self->points);
  if (self->kind == OZ_MEASUREMENT_CALIPER || self->kind == OZ_MEASUREMENT_ELLIPSE) {
    figures.length_mm = fmax(first, second);
    figures.width_mm = fmin(first, second);
  }
  if (self->kind == OZ_MEASUREMENT_ELLIPSE) {
    const OzValueSums sums =
        figures.width_mm >= SHORTEST_AXIS ? sum_ellipse(self, image) : (OzValueSums){0};
    figures.area_mm2 = G_PI / 4 * first * second;
    figures.mean = oz_value_sums_get_mean(&sums);
    figures.deviation = oz_value_sums_get_deviation(&sums);
    figures.n_values = (size_t)sums.count;
  }
  return figures;
}

const char *oz_measurement_kind_name(OzMeasurementKind kind) {
  static const char *const names[OZ_N_MEASUREMENT_KINDS] = {
      N_("Ruler"), N_("Caliper"), N_("Angle"), N_("Ellipse"), N_("Arrow"), N_("Text")};
  return _(names[kind]);
}

char *oz_measurement_get_name(const OzMeasurement *self) {
  if (self->name != NULL)
    return g_strdup(self->name);
  return g_strdup_printf("%s %d", oz_measurement_kind_name(self->kind), self->number);
}

static char *format_ellipse(const OzMeasurementFigures *figures, const OzImage *image) {
  g_autofree char *mean = oz_measure_format_intensity(figures->mean, image);
  g_autofree char *deviation = oz_measure_format_intensity(figures->deviation, image);
  g_autofree char *with_unit = g_strjoin(" ", mean, oz_measure_intensity_unit(image), NULL);
  /* Translators: a mean with its unit, a standard deviation and an area. */
  return g_strdup_printf(_("Mean %s, SD %s · %.1f mm²"), with_unit, deviation, figures->area_mm2);
}

char *oz_measurement_format(const OzMeasurement *self, const OzImage *image) {
  const OzMeasurementFigures figures = oz_measurement_compute(self, image);
  if (self->kind == OZ_MEASUREMENT_ELLIPSE)
    return format_ellipse(&figures, image);
  if (self->kind == OZ_MEASUREMENT_CALIPER)
    return g_strdup_printf(_("%.1f × %.1f mm"), figures.length_mm, figures.width_mm);
  if (self->kind == OZ_MEASUREMENT_RULER)
    return g_strdup_printf(_("%.1f mm"), figures.length_mm);
  return isnan(figures.degrees) ? g_strdup("") : g_strdup_printf("%.1f°", figures.degrees);
}

/* Shape */

OzVec3 oz_measurement_get_centre(const OzMeasurement *self) {
  const int count = oz_measurement_count_points(self->kind);
  OzVec3 centre = {0};
  for (int i = 0; i < count; i++)
    centre = oz_vec3_add(centre, 1.0 / count, self->points[i]);
  return centre;
}

gboolean oz_measurement_is_in_slice(const OzMeasurement *self, const OzView *view) {
  double screen[2];
  const OzPlaneAxes axes = oz_plane_axes_of_view(view);
  return oz_plane_axes_face(&self->axes, oz_plane_axes_get_normal(&axes)) &&
         fabs(oz_view_point_to_screen(view, oz_measurement_get_centre(self), screen) -
              view->slice) <= 0.5;
}

/* In its plane, at right angles to a direction. */
static OzVec3 find_perpendicular(const OzMeasurement *self, OzVec3 direction) {
  return oz_vec3_unit(oz_vec3_cross(oz_plane_axes_get_normal(&self->axes), direction));
}

static void set_axis(OzVec3 ends[2], OzVec3 middle, OzVec3 half) {
  ends[0] = oz_vec3_add(middle, -1, half);
  ends[1] = oz_vec3_add(middle, 1, half);
}

void oz_measurement_span(OzMeasurement *self, OzVec3 from, OzVec3 to) {
  OzVec3 *points = self->points;
  points[0] = self->kind == OZ_MEASUREMENT_TEXT ? to : from;
  points[1] = points[2] = points[3] = to;
  const OzVec3 middle = middle_of(points), half = half_axis(points);
  if (self->kind == OZ_MEASUREMENT_ELLIPSE) {
    const OzVec3 right = self->axes.right, down = find_perpendicular(self, right);
    set_axis(points, middle, oz_vec3_scale(oz_vec3_dot(half, right), right));
    set_axis(points + 2, middle, oz_vec3_scale(oz_vec3_dot(half, down), down));
  } else if (self->kind == OZ_MEASUREMENT_CALIPER && oz_vec3_length(half) >= SHORTEST_AXIS) {
    set_axis(points + 2, middle,
             oz_vec3_scale(oz_vec3_length(half) / 2, find_perpendicular(self, half)));
  }
}

/* The other axis keeps its length, and the share of the way at which it crosses this one. */
static void turn_axis(OzMeasurement *self, int index, OzVec3 to) {
  OzVec3 *ends = self->points + (index & 2), *others = self->points + (~index & 2);
  const OzVec3 fixed = ends[!(index & 1)];
  const OzVec3 before = oz_vec3_add(ends[index & 1], -1, fixed), after = oz_vec3_add(to, -1, fixed);
  if (fmin(oz_vec3_length(before), oz_vec3_length(after)) < SHORTEST_AXIS)
    return;
  for (int i = 0; i < 2; i++) {
    const OzVec3 offset = oz_vec3_add(others[i], -1, fixed);
    const double share = oz_vec3_dot(offset, before) / oz_vec3_dot(before, before);
    others[i] = oz_vec3_add(oz_vec3_add(fixed, share, after),
                            oz_vec3_dot(offset, find_perpendicular(self, before)),
                            find_perpendicular(self, after));
  }
  ends[index & 1] = to;
}

/* An end of a caliper's second axis goes to the place, and takes that axis along the first. */
static void slide_axis(OzMeasurement *self, int index, OzVec3 to) {
  OzVec3 *points = self->points;
  const OzVec3 half = half_axis(points);
  if (oz_vec3_length(half) < SHORTEST_AXIS)
    return;
  const OzVec3 middle = middle_of(points), across = find_perpendicular(self, half);
  const double share = oz_vec3_dot(oz_vec3_add(to, -1, middle), half) / oz_vec3_dot(half, half);
  const OzVec3 crossing = oz_vec3_add(middle, CLAMP(share, -1, 1), half);
  points[index] = to;
  for (int i = 2; i < 4; i++)
    points[i] =
        oz_vec3_add(crossing, oz_vec3_dot(oz_vec3_add(points[i], -1, middle), across), across);
}

void oz_measurement_move_point(OzMeasurement *self, int index, OzVec3 to) {
  const OzVec3 normal = oz_plane_axes_get_normal(&self->axes);
  to = oz_vec3_add(to, oz_vec3_dot(oz_vec3_add(self->points[0], -1, to), normal), normal);
  if (self->kind == OZ_MEASUREMENT_CALIPER && index >= 2)
    slide_axis(self, index, to);
  else if (self->kind == OZ_MEASUREMENT_CALIPER || self->kind == OZ_MEASUREMENT_ELLIPSE)
    turn_axis(self, index, to);
  else
    self->points[index] = to;
}

void oz_measurement_shift(OzMeasurement *self, OzVec3 shift) {
  for (int i = 0; i < oz_measurement_count_points(self->kind); i++)
    self->points[i] = oz_vec3_add(self->points[i], 1, shift);
}

OzVec3 oz_measurement_trace_ellipse(const OzMeasurement *self, double radians) {
  return oz_vec3_add(oz_vec3_add(middle_of(self->points), cos(radians), half_axis(self->points)),
                     sin(radians), half_axis(self->points + 2));
}
