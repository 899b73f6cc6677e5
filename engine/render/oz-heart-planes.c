#include "engine/render/oz-heart-planes.h"

#include "engine/labels/oz-row-runs.h"
#include "engine/render/oz-view-private.h"

/* A stack's slices are so thick, and so many times as thick as its pixels are wide. */
#define THICK_MM 4.5
#define THICK_RATIO 2
#define FEWEST_SLICES 3
#define MOST_COARSE_SLICES 20

/* From the base to the apex, a heart points to the left, forwards and down. */
static const OzVec3 usual_axis = {-0.66, 0.58, -0.48};
#define NEAR_USUAL_AXIS 0.87 /* the cosine of 30 degrees */
#define LEAST_LEAN 0.2       /* towards each of the patient's axes */

/* Of a left ventricle in its short axis: how far its middle may move sideways for each millimetre
 * through the stack, and how many times longer than wide its sections may be. */
#define MOST_DRIFT 0.5
#define MOST_ELONGATION 1.5

/* Of a heart whose structures have no names. Lengths are shares of the wall's radius. */
#define LEAST_WALL_ML 25
#define MOST_WALL_ML 500
#define THINNEST_WALL 0.93
#define MOST_OFF_CENTRE 0.4
#define LEAST_BESIDE 0.7

#define FEWEST_VOXELS 20
#define ITERATIONS 200

/* The scan alone */

static OzView acquired_view(const OzImage *image) {
  return oz_view_new(image, oz_view_acquired_plane(image), 1, 1);
}

static gboolean is_thick_stack(const OzView *view) {
  const double pixel = MAX(view->spacing[OZ_VIEW_ACROSS], view->spacing[OZ_VIEW_DOWN]);
  return oz_view_get_thickness(view) >= MAX(THICK_MM, THICK_RATIO * pixel) &&
         view->count[OZ_VIEW_THROUGH] >= FEWEST_SLICES;
}

static gboolean may_be_mr(const OzImage *image) {
  return image->modality == NULL || g_str_equal(image->modality, "MR");
}

gboolean oz_heart_is_coarse_stack(const OzImage *image) {
  const OzView view = acquired_view(image);
  return may_be_mr(image) && image->min >= 0 && is_thick_stack(&view) &&
         view.count[OZ_VIEW_THROUGH] <= MOST_COARSE_SLICES;
}

gboolean oz_heart_is_short_axis_scan(const OzImage *image) {
  const OzView view = acquired_view(image);
  if (!may_be_mr(image) || oz_view_get_thickness(&view) < THICK_MM)
    return FALSE;
  if (image->series_description != NULL &&
      g_regex_match_simple("(?<![a-z])(sax?(?![a-z])|short.?ax)", image->series_description,
                           G_REGEX_CASELESS, 0))
    return TRUE;
  const OzVec3 normal = oz_view_get_normal(&view);
  return image->oriented && is_thick_stack(&view) &&
         fabs(oz_vec3_dot(normal, usual_axis)) >= NEAR_USUAL_AXIS &&
         fmin(fabs(normal.x), fmin(fabs(normal.y), fabs(normal.z))) >= LEAST_LEAN;
}

/* A ventricle's shape */

typedef struct {
  const OzGrid *grid;
  guint16 label;
  double count;
  double mean[3], covariance[3][3]; /* of its voxels' coordinates; sums until all are added */
} Moments;

static void add_run_cb(guint16 label, OzRowRun run, gpointer data) {
  Moments *moments = data;
  const double n = run.length, middle[3] = {run.x + (n - 1) / 2, run.y, run.z};
  if (label != moments->label)
    return;
  moments->count += n;
  moments->covariance[0][0] += n * (n * n - 1) / 12;
  for (int i = 0; i < 3; i++) {
    moments->mean[i] += n * middle[i];
    for (int j = 0; j < 3; j++)
      moments->covariance[i][j] += n * middle[i] * middle[j];
  }
}

static gboolean measure(const OzMask *mask, int frame, GArray *label_stats, guint16 label,
                        Moments *moments) {
  *moments = (Moments){.grid = &mask->grid, .label = label};
  const OzLabelStats *stats = oz_label_stats_find(label_stats, moments->label);
  if (moments->label == 0 || stats == NULL || !stats->in_image || mask->labels[frame] == NULL)
    return FALSE;
  oz_row_runs_scan(mask->labels[frame], &mask->grid, &stats->box, add_run_cb, moments);
  if (moments->count < FEWEST_VOXELS)
    return FALSE;
  for (int i = 0; i < 3; i++)
    moments->mean[i] /= moments->count;
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      moments->covariance[i][j] =
          moments->covariance[i][j] / moments->count - moments->mean[i] * moments->mean[j];
  return TRUE;
}

/* The covariance in patient space, times a direction. */
static OzVec3 spread(const Moments *moments, OzVec3 direction) {
  OzVec3 product = {0};
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      product = oz_vec3_add(product,
                            moments->covariance[i][j] *
                                oz_vec3_dot(oz_vec3_of_grid(moments->grid, j), direction),
                            oz_vec3_of_grid(moments->grid, i));
  return product;
}

static OzVec3 get_middle(const Moments *moments) {
  return oz_vec3_of_coordinates(moments->grid, moments->mean);
}

/* The root mean square of its voxels' distances from its middle. */
static double get_radius(const Moments *moments) {
  return sqrt(spread(moments, (OzVec3){1, 0, 0}).x + spread(moments, (OzVec3){0, 1, 0}).y +
              spread(moments, (OzVec3){0, 0, 1}).z);
}

/* Finding the ventricles */

typedef struct {
  guint16 left, right; /* 0 for none */
} Ventricles;

/* A wall of a heart's size lies round the cavity, and the right ventricle beside both. */
static gboolean is_heart(const Moments *cavity, const Moments *wall, const Moments *right) {
  const double radius = get_radius(wall), ml = wall->count * oz_grid_voxel_ml(wall->grid);
  return ml >= LEAST_WALL_ML && ml <= MOST_WALL_ML && get_radius(cavity) < THINNEST_WALL * radius &&
         oz_vec3_distance(get_middle(cavity), get_middle(wall)) < MOST_OFF_CENTRE * radius &&
         oz_vec3_distance(get_middle(right), get_middle(wall)) > LEAST_BESIDE * radius;
}

/* The public data sets of cine MR name nothing, but agree that the wall is the second of three. */
static Ventricles find_by_shape(const OzMask *mask, int frame, GArray *label_stats) {
  Moments parts[3];
  for (guint i = 0; i < G_N_ELEMENTS(parts); i++)
    if (mask->structures->len != G_N_ELEMENTS(parts) ||
        ((const OzStructure *)mask->structures->pdata[i])->name != NULL ||
        !measure(mask, frame, label_stats, i + 1, &parts[i]))
      return (Ventricles){0};
  if (is_heart(&parts[2], &parts[1], &parts[0]))
    return (Ventricles){.left = 3, .right = 1};
  if (is_heart(&parts[0], &parts[1], &parts[2]))
    return (Ventricles){.left = 1, .right = 3};
  return (Ventricles){0};
}

static Ventricles find_ventricles(const OzView *view, const OzMask *mask, int frame,
                                  GArray *label_stats) {
  Ventricles found = {0};
  for (guint i = 0; i < mask->structures->len; i++) {
    const OzStructure *structure = mask->structures->pdata[i];
    const OzTerm *term = oz_structure_term(structure);
    if (term != NULL && g_str_equal(term->key, "left_ventricle"))
      found.left = structure->number;
    else if (term != NULL && g_str_equal(term->key, "right_ventricle"))
      found.right = structure->number;
  }
  return found.left == 0 && is_thick_stack(view) ? find_by_shape(mask, frame, label_stats) : found;
}

/* The long axis */

/* By power iteration, from each of the patient's axes since one may be at right angles to it. */
static OzVec3 find_longest(const Moments *moments) {
  OzVec3 longest = {0, 0, 1};
  for (int axis = 0; axis < 3; axis++) {
    OzVec3 direction = {axis == 0, axis == 1, axis == 2};
    for (int i = 0; i < ITERATIONS; i++)
      direction = oz_vec3_unit(spread(moments, direction));
    if (oz_vec3_length(spread(moments, direction)) > oz_vec3_length(spread(moments, longest)))
      longest = direction;
  }
  return longest;
}

/* The middles of the sections are fitted with a line, and their shape is what that leaves. */
static gboolean is_short_axis(const OzView *view, const Moments *left) {
  const OzVec3 normal = oz_view_get_normal(view), x = oz_view_get_direction(view, OZ_VIEW_ACROSS);
  const OzVec3 y = oz_vec3_cross(normal, x), through = spread(left, normal);
  const double zz = oz_vec3_dot(normal, through);
  const double xz = oz_vec3_dot(x, through), yz = oz_vec3_dot(y, through);
  if (!is_thick_stack(view) || zz < pow(oz_view_get_thickness(view), 2) / 10)
    return FALSE;
  const double xx = oz_vec3_dot(x, spread(left, x)) - xz * xz / zz;
  const double yy = oz_vec3_dot(y, spread(left, y)) - yz * yz / zz;
  const double xy = oz_vec3_dot(x, spread(left, y)) - xz * yz / zz;
  const double mean = (xx + yy) / 2, apart = hypot((xx - yy) / 2, xy);
  return hypot(xz, yz) <= MOST_DRIFT * zz &&
         mean + apart <= MOST_ELONGATION * MOST_ELONGATION * (mean - apart);
}

gboolean oz_heart_is_short_axis_mask(const OzImage *image, const OzMask *mask, int frame,
                                     GArray *label_stats) {
  const OzView view = acquired_view(image);
  Moments left;
  return may_be_mr(image) && image->min >= 0 && is_thick_stack(&view) &&
         measure(mask, frame, label_stats, find_ventricles(&view, mask, frame, label_stats).left,
                 &left) &&
         is_short_axis(&view, &left);
}

/* The planes */

/* The normal of a plane that holds the long axis, and is otherwise as nearly axial as can be. */
static OzVec3 find_any_long_axis(OzVec3 axis) {
  const OzVec3 other = fabs(axis.z) < G_SQRT2 / 2 ? (OzVec3){0, 0, 1} : (OzVec3){0, 1, 0};
  return oz_vec3_cross(axis, oz_vec3_cross(axis, other));
}

gboolean oz_heart_find_planes(const OzImage *image, const OzMask *mask, int frame,
                              GArray *label_stats, OzPlanes *planes, OzVec3 *centre) {
  const OzView view = acquired_view(image);
  Moments left, right;
  const Ventricles ventricles = find_ventricles(&view, mask, frame, label_stats);
  if (!measure(mask, frame, label_stats, ventricles.left, &left))
    return FALSE;
  const gboolean is_own =
      oz_heart_is_short_axis_scan(image) || (may_be_mr(image) && is_short_axis(&view, &left));
  const OzVec3 axis = is_own ? oz_view_get_normal(&view) : find_longest(&left);
  *centre = get_middle(&left);
  OzVec3 normal = {0};
  if (measure(mask, frame, label_stats, ventricles.right, &right))
    normal = oz_vec3_cross(axis, oz_vec3_add(get_middle(&right), -1, *centre));
  const gboolean has_right = oz_vec3_length(normal) > 1;
  normal = oz_vec3_unit(has_right ? normal : find_any_long_axis(axis));

  const OzPlane short_axis = is_own ? view.plane : OZ_PLANE_SAGITTAL;
  const OzPlane four = short_axis == OZ_PLANE_AXIAL ? OZ_PLANE_CORONAL : OZ_PLANE_AXIAL;
  const OzPlane two = short_axis == OZ_PLANE_SAGITTAL ? OZ_PLANE_CORONAL : OZ_PLANE_SAGITTAL;
  *planes = (OzPlanes){.kind = OZ_PLANES_HEART};
  planes->normals[short_axis] = axis;
  planes->normals[four] = normal;
  planes->normals[two] = oz_vec3_cross(axis, normal);
  planes->is_own[short_axis] = is_own;
  planes->names[short_axis] = OZ_VIEW_SHORT_AXIS;
  planes->names[four] = has_right ? OZ_VIEW_FOUR_CHAMBER : OZ_VIEW_LONG_AXIS;
  planes->names[two] = has_right ? OZ_VIEW_TWO_CHAMBER : OZ_VIEW_LONG_AXIS;
  return TRUE;
}
