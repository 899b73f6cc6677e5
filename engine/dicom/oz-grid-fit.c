/* Spacing and tilt come from the positions alone: the tags for them are often wrong. */
#include "engine/dicom/oz-grid-fit.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-statistics.h"
#include "engine/base/oz-warnings.h"

/* Positions may be this far off a regular grid. */
#define NOISE_MM 0.3
#define MOST_INTERPOLATED 3
/* How many of the grid's slices there may be for each real one. */
#define SPARSEST 16

typedef struct {
  const OzStack *stack;
  int count;
  double *depths; /* rising, in millimetres along the normal */
  double *slices; /* the same on the grid */
  double start, step;
  gboolean regular; /* whether every place lies on one of the grid's slices */
} DepthFit;

static double *sorted_gaps(const double *values, int count) {
  double *gaps = g_new(double, (guint)count - 1);
  for (int i = 1; i < count; i++)
    gaps[i - 1] = values[i] - values[i - 1];
  qsort(gaps, count - 1, sizeof *gaps, oz_order_doubles);
  return gaps;
}

/* The median distance between neighbours among two or more rising values. */
static double usual_gap(const double *values, int count) {
  g_autofree double *gaps = sorted_gaps(values, count);
  return gaps[(count - 2) / 2];
}

/* The least-squares line through y over x. Returns the largest residual. */
static double fit_line(const double *x, const double *y, int count, double *intercept,
                       double *slope) {
  double mean_x = 0, mean_y = 0, xy = 0, xx = 0, worst = 0;
  for (int i = 0; i < count; i++) {
    mean_x += (x[i] - x[0]) / count;
    mean_y += (y[i] - y[0]) / count;
  }
  for (int i = 0; i < count; i++) {
    xy += (x[i] - x[0] - mean_x) * (y[i] - y[0] - mean_y);
    xx += (x[i] - x[0] - mean_x) * (x[i] - x[0] - mean_x);
  }
  *slope = xx > 0 ? xy / xx : 0;
  *intercept = y[0] + mean_y - *slope * (x[0] + mean_x);
  for (int i = 0; i < count; i++)
    worst = MAX(worst, fabs(*intercept + *slope * x[i] - y[i]));
  return worst;
}

OzGrid oz_grid_fit_grid(const OzStack *stack, double start, double step, int n_slices) {
  int count = (int)stack->places->len;
  OzVec3 normal = oz_dicom_plane_normal(stack->first), across = stack->first->axes[0];
  const OzVec3 sideways[2] = {across, oz_vec3_cross(normal, across)};
  OzVec3 origin = oz_vec3_scale(start, normal), direction = normal;
  g_autofree double *depths = g_new(double, count), *offsets = g_new(double, count);
  for (int axis = 0; axis < 2; axis++) {
    for (int i = 0; i < count; i++) {
      depths[i] = oz_stack_depth(stack, i) - start;
      offsets[i] = oz_vec3_dot(oz_stack_plane(stack, i)->origin, sideways[axis]);
    }
    double offset, drift;
    double residual = fit_line(depths, offsets, count, &offset, &drift);
    double travel = fabs(drift) * (depths[count - 1] - depths[0]);
    if (residual > NOISE_MM || travel < MAX(3 * residual, 0.05)) {
      qsort(offsets, count, sizeof *offsets, oz_order_doubles);
      offset = offsets[count / 2];
      drift = 0;
    }
    origin = oz_vec3_add(origin, offset, sideways[axis]);
    direction = oz_vec3_add(direction, drift, sideways[axis]);
  }
  return oz_dicom_plane_grid(stack->first, origin, oz_vec3_scale(step, direction), n_slices);
}

/* `slack` is in steps. */
static gboolean fit_regular(DepthFit *fit, double guess, double slack) {
  for (int i = 1; i < fit->count; i++)
    fit->slices[i] =
        fit->slices[i - 1] + MAX(1, round((fit->depths[i] - fit->depths[i - 1]) / guess));
  double residual = fit_line(fit->slices, fit->depths, fit->count, &fit->start, &fit->step);
  return residual <= MIN(NOISE_MM, slack * fit->step);
}

/* Fine enough for each place to have a slice of its own, within reason. */
static void fit_uneven(DepthFit *fit, double least_gap) {
  double extent = fit->depths[fit->count - 1] - fit->depths[0];
  fit->start = fit->depths[0];
  fit->step = extent / ceil(extent / least_gap - 1e-3);
  for (int i = 0; i < fit->count; i++)
    fit->slices[i] = (fit->depths[i] - fit->start) / fit->step;
  fit->slices[fit->count - 1] = round(fit->slices[fit->count - 1]);
}

static void fit_depths(DepthFit *fit) {
  const OzDicomPlane *first = fit->stack->first;
  if (fit->count == 1) {
    fit->start = fit->depths[0];
    fit->step = first->pitch > 0 ? first->pitch : first->thickness > 0 ? first->thickness : 1;
    fit->regular = TRUE;
    return;
  }
  g_autofree double *gaps = sorted_gaps(fit->depths, fit->count);
  double usual = usual_gap(fit->depths, fit->count), least = MAX(gaps[0], usual / 5);
  /* Any positions lie near some slice of a fine grid, so that must fit closely. */
  fit->regular = fit_regular(fit, usual, 0.2) || fit_regular(fit, least, 0.02);
  if (!fit->regular)
    fit_uneven(fit, least);
}

/* Missing slices */

/* Of the gap after a place; 0 beyond the ends. */
static double gap_after(const DepthFit *fit, int place) {
  return place >= 0 && place + 1 < fit->count ? fit->depths[place + 1] - fit->depths[place] : 0;
}

static double instance_at(const DepthFit *fit, int place) {
  return oz_stack_plane(fit->stack, place)->times[OZ_TIME_INSTANCE];
}

/* 1 or -1 when the instance numbers count the places up or down, else 0. */
static int numbering_of(const DepthFit *fit) {
  int direction = instance_at(fit, fit->count - 1) > instance_at(fit, 0) ? 1 : -1;
  for (int i = 1; i < fit->count; i++)
    if ((instance_at(fit, i) - instance_at(fit, i - 1)) * direction <= 0)
      return 0;
  return fit->stack->n_frames == 1 ? direction : 0;
}

static gboolean is_near(double a, double b) {
  return a < 1.4 * b && b < 1.4 * a;
}

/* How many instance numbers are skipped after a place, if the gap there has room for them. */
static int skipped_after(const DepthFit *fit, int place, int numbering) {
  const OzDicomPlane *plane = oz_stack_plane(fit->stack, place);
  double jump = (instance_at(fit, place + 1) - instance_at(fit, place)) * numbering;
  if (jump < 2 || jump > OZ_DICOM_LONGEST_AXIS)
    return 0;
  double each = gap_after(fit, place) / jump;
  gboolean fits = is_near(each, fit->step) || is_near(each, gap_after(fit, place - 1)) ||
                  is_near(each, gap_after(fit, place + 1)) ||
                  is_near(each, MAX(plane->pitch, plane->thickness));
  return fits ? (int)jump - 1 : 0;
}

/* Without numbers to go by. Three equal gaps in a row are a part with thicker slices. */
static int room_after(const DepthFit *fit, int place) {
  double gap = gap_after(fit, place);
  int run = 1;
  for (int side = -1; side <= 1; side += 2)
    for (int i = 1; i <= 2 && is_near(gap, gap_after(fit, place + i * side)); i++)
      run++;
  if (run >= 3)
    return 0;
  if (fit->regular)
    return (int)(fit->slices[place + 1] - fit->slices[place]) - 1;
  double before = gap_after(fit, place - 1), after = gap_after(fit, place + 1);
  return is_near(before, after) && gap > 1.75 * before ? (int)round(gap / before) - 1 : 0;
}

static void name_gap(const DepthFit *fit, int place, int missing, int numbering,
                     OzWarningList *listing) {
  double each = gap_after(fit, place) / (missing + 1), number = instance_at(fit, place);
  double from = oz_slice_location(fit->stack->first, fit->depths[place] + each);
  double to = oz_slice_location(fit->stack->first, fit->depths[place] + missing * each);
  if (numbering != 0 && missing == 1)
    oz_warning_list_add(listing, _("instance %.0f at %.1f mm"), number + numbering, from);
  else if (numbering != 0)
    oz_warning_list_add(listing, _("instances %.0f to %.0f at %.1f to %.1f mm"), number + numbering,
                        number + missing * numbering, from, to);
  else if (missing == 1)
    oz_warning_list_add(listing, _("one at %.1f mm"), from);
  else
    oz_warning_list_add(listing, _("%d at %.1f to %.1f mm"), missing, from, to);
}

/* Returns how many there are. */
static int find_missing(const DepthFit *fit, gboolean *blank, GPtrArray *warnings) {
  g_auto(OzWarningList) listing = {0};
  int total = 0, longest = 0, numbering = numbering_of(fit);
  for (int i = 0; i + 1 < fit->count; i++) {
    int skipped = skipped_after(fit, i, numbering);
    int missing = skipped > 0 ? skipped : room_after(fit, i);
    if (missing > 0)
      name_gap(fit, i, missing, skipped > 0 ? numbering : 0, &listing);
    for (int k = (int)round(fit->slices[i]) + 1; k < round(fit->slices[i + 1]); k++)
      blank[k] = missing > MOST_INTERPOLATED;
    total += missing;
    longest = MAX(longest, missing);
  }
  if (total > 0)
    oz_warn(warnings,
            ngettext("%d slice is missing (%s); %s", "%d slices are missing (%s); %s", total),
            total, oz_warning_list_text(&listing),
            fit->slices[fit->count - 1] < fit->count ? _("the others keep their true positions")
            : longest > MOST_INTERPOLATED ? _("gaps of more than three slices are left blank")
                                          : _("the gap is filled by interpolation"));
  return total;
}

static void warn_of_geometry(const DepthFit *fit, const OzGridFit *fitted, int missing,
                             GPtrArray *warnings) {
  if (!fit->regular || fitted->grid.size[2] > fit->count + missing) {
    g_autofree double *gaps = sorted_gaps(fit->depths, fit->count);
    oz_warn(warnings,
            _("The slices are unevenly spaced (%.3g to %.3g mm), and were resampled to %.3g mm"),
            gaps[0], gaps[fit->count - 2], fit->step);
  }
  double tilt = acos(MIN(fit->step / oz_grid_spacing(&fitted->grid, 2), 1)) * 180 / G_PI;
  if (tilt >= 0.5)
    oz_warn(warnings, _("The slices are tilted by %.1f° (gantry tilt), so the grid is sheared"),
            tilt);
}

/* Returns how many places lie to one side of the others. */
static int locate_places(const DepthFit *fit, OzGridFit *fitted) {
  OzLocator locator = oz_locator_for(&fitted->grid);
  int shifted = 0;
  for (int i = 0; i < fit->count; i++) {
    const OzDicomPlane *plane = oz_stack_plane(fit->stack, i);
    double *voxel = fitted->voxel[i];
    for (int axis = 0; axis < 2; axis++) {
      voxel[axis] = oz_locate(&locator, axis, plane->origin);
      if (fabs(voxel[axis]) * plane->spacing[axis] <= NOISE_MM)
        voxel[axis] = 0;
      voxel[axis] = CLAMP(voxel[axis], -OZ_DICOM_LONGEST_SIDE, OZ_DICOM_LONGEST_SIDE);
    }
    voxel[2] = fit->slices[i];
    shifted += voxel[0] != 0 || voxel[1] != 0;
  }
  return shifted;
}

static gboolean check_extent(const DepthFit *fit, GError **error) {
  const OzPixelFormat *format = &fit->stack->first->format;
  double n_slices = fit->slices[fit->count - 1] + 1, n_frames = fit->stack->n_frames;
  if (n_slices > SPARSEST * (fit->count + 4))
    return oz_fail(error, OZ_ERROR_CORRUPT,
                   _("Most slices are missing, or one has a wrong position: there are %d between "
                     "%.1f and %.1f mm, where %.0f would fit"),
                   fit->count, oz_slice_location(fit->stack->first, fit->depths[0]),
                   oz_slice_location(fit->stack->first, fit->depths[fit->count - 1]), n_slices);
  if (MAX(n_slices, n_frames) > OZ_DICOM_LONGEST_AXIS ||
      n_slices * n_frames * format->columns * format->rows > OZ_DICOM_MOST_VOXELS)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("An image of %d × %d × %.0f × %.0f voxels is too large; the limit is %.0f "
                     "billion"),
                   format->columns, format->rows, n_slices, n_frames, OZ_DICOM_MOST_VOXELS / 1e9);
  return TRUE;
}

gboolean oz_grid_fit(OzGridFit *fitted, const OzStack *stack, GPtrArray *warnings, GError **error) {
  int count = (int)stack->places->len;
  g_autofree double *depths = g_new0(double, count), *slices = g_new0(double, count);
  for (int i = 0; i < count; i++)
    depths[i] = oz_stack_depth(stack, i);
  DepthFit fit = {.stack = stack, .count = count, .depths = depths, .slices = slices};
  fit_depths(&fit);
  if (!check_extent(&fit, error))
    return FALSE;

  int n_slices = (int)slices[count - 1] + 1;
  fitted->grid = oz_grid_fit_grid(stack, fit.start, fit.step, n_slices);
  fitted->voxel = g_malloc_n(count, sizeof *fitted->voxel);
  fitted->blank = g_new0(gboolean, n_slices);
  warn_of_geometry(&fit, fitted, find_missing(&fit, fitted->blank, warnings), warnings);
  int shifted = locate_places(&fit, fitted);
  if (shifted > 0)
    oz_warn(warnings,
            ngettext("%d slice lies to one side of the others, and was resampled in line",
                     "%d slices lie to one side of the others, and were resampled in line",
                     shifted),
            shifted);
  fitted->resampled = !fit.regular || n_slices != count || shifted > 0;
  return TRUE;
}

void oz_grid_fit_clear(OzGridFit *fitted) {
  g_free(fitted->voxel);
  g_free(fitted->blank);
}
