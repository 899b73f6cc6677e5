/* A search over all shifts of the coarsest level gives some starting places. Each is improved, and
 * the better ones go on to the next finer level, until one is left. */
#include "engine/register/oz-register.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/register/oz-shift-search-private.h"

/* The most voxels at the finest level, of the smaller scan and of the larger. */
#define SMALLER_VOXELS 2e6
#define LARGER_VOXELS 16e6
/* The search's lattice has this many points in the smaller scan, or fewer to keep to the pairs. */
#define SEARCH_POINTS 3000
#define SEARCH_PAIRS 1e8
#define MOST_EXTENT_MM 1e4

#define N_STARTS 12
#define FINAL_POINTS 50000
#define FINAL_REGIONS 100
#define WIDE_TURN (30 * G_PI / 180)

/* Edges are compared at this spacing, at which noise has gone and two patients still differ. There,
 * one patient's CT and PET agree by about 0.2, and the CTs of two patients by about 0.1. */
#define EDGE_SPACING_MM 6.5
#define LEAST_AGREEMENT 0.14
/* Below these, the patient may be turned further than the first search can see, or mirrored. */
#define UNTURNED_AGREEMENT 0.25
#define UNMIRRORED_AGREEMENT 0.5
#define LEAST_ALONG_AN_AXIS 0.06
#define LEAST_OVERLAP 0.15
#define MOST_RIVAL_MERIT 0.9
#define MOST_STRETCH 1.35

typedef struct {
  const OzPyramid *smaller, *larger;
  double search_step;
  gboolean is_affine;
  GCancellable *cancellable;
} Job;

typedef struct {
  OzPose pose;
  double agreement, weakest; /* the mean over the three axes, and the least */
  gboolean has_rival, is_mirrored;
} Outcome;

static double volume_of(const OzGrid *grid) {
  return 1e3 * oz_grid_voxel_ml(grid) * (double)oz_grid_count(grid);
}

static OzOptimiser *optimiser_at(const Job *job, int level, int n_points, int n_regions) {
  return oz_optimiser_new(&job->smaller->levels[level], &job->larger->levels[level], n_points,
                          n_regions);
}

static void add_start(GArray *starts, const OzTransform *transform) {
  const OzPose pose = {.transform = *transform};
  g_array_append_val(starts, pose);
}

static void search(const Job *job, const OzTransform *turn, double coarseness, guint most,
                   GArray *starts) {
  const int top = job->smaller->n_levels - 1;
  oz_shift_search(&job->smaller->levels[top], &job->larger->levels[top], turn,
                  coarseness * job->search_step, most, starts, job->cancellable);
}

/* Improves each, and keeps the best `most` that have not arrived at the same place. */
static void improve_all(const Job *job, int level, int n_points, guint most, GArray *poses) {
  g_autoptr(OzOptimiser) optimiser = optimiser_at(job, level, n_points, 1);
  OzPose *all = (OzPose *)poses->data;
#pragma omp parallel for schedule(dynamic)
  for (guint i = 0; i < poses->len; i++)
    if (!g_cancellable_is_cancelled(job->cancellable))
      all[i] = oz_optimiser_improve(optimiser, &all[i].transform, FALSE, 30, 0.02);
  g_array_sort(poses, oz_pose_order);

  guint n_kept = 1;
  for (guint i = 1; i < poses->len && n_kept < most; i++) {
    gboolean is_new = oz_pose_score(&all[i]) > 0.5 * oz_pose_score(&all[0]);
    for (guint j = 0; j < n_kept && is_new; j++)
      is_new = oz_optimiser_distance(optimiser, &all[i].transform, &all[j].transform) >
               job->search_step / 2;
    if (is_new)
      all[n_kept++] = all[i];
  }
  g_array_set_size(poses, n_kept);
}

/* Points outside the overlap are lost, so that more are needed. */
static int allow_for(const OzPose *pose, int count) {
  return (int)(count / fmax(pose->overlap, 0.25));
}

/* Interpolates between the levels on either side of the spacing, which is finer in a small scan. */
static Outcome compare_edges(const Job *job, const OzPose *pose, int n_points) {
  const OzPyramidLevel *finest = job->smaller->levels;
  const double spacing = fmin(EDGE_SPACING_MM, cbrt(volume_of(&finest->grid)) / 20);
  const double level = CLAMP(log2(spacing / finest->spacing), 0, job->smaller->n_levels - 1);
  double sums[3] = {0}, weights[3] = {0};
  for (int i = (int)floor(level); i <= (int)ceil(level); i++) {
    g_autoptr(OzOptimiser) optimiser = optimiser_at(job, i, allow_for(pose, n_points), 1);
    double agreements[3];
    oz_optimiser_compare_edges(optimiser, &pose->transform, agreements);
    for (int axis = 0; axis < 3; axis++) {
      const double weight = isnan(agreements[axis]) ? 0 : 1 - fabs(level - i);
      sums[axis] += weight > 0 ? weight * agreements[axis] : 0;
      weights[axis] += weight;
    }
  }
  Outcome outcome = {.pose = *pose, .weakest = 1};
  const int n_known = (weights[0] > 0) + (weights[1] > 0) + (weights[2] > 0);
  for (int axis = 0; axis < 3; axis++)
    if (weights[axis] > 0) {
      outcome.agreement += sums[axis] / weights[axis] / n_known;
      outcome.weakest = fmin(outcome.weakest, sums[axis] / weights[axis]);
    }
  return outcome;
}

/* Takes the starts down to the last level but one. There the edges decide, because a body's outline
 * alone gives much information wherever one scan is slid along the other. */
static Outcome choose(const Job *job, GArray *starts) {
  const int top = job->smaller->n_levels - 1;
  /* A single start is the user's, which can be further off than a step of the search. */
  for (int level = MAX(starts->len == 1 ? top : top - 1, 1); level >= 1; level--)
    improve_all(job, level, level > 1 ? 3000 : 8000, level > 1 ? 6 : 4, starts);
  Outcome outcome = {0};
  double best = -1, second = 0;
  for (guint i = 0; i < starts->len; i++) {
    const OzPose *pose = &g_array_index(starts, OzPose, i);
    const Outcome next = compare_edges(job, pose, 8000);
    const double merit = next.agreement * oz_pose_score(pose);
    second = fmax(second, fmin(merit, best));
    if (merit > best)
      outcome = next;
    best = fmax(best, merit);
  }
  outcome.has_rival = second > MOST_RIVAL_MERIT * best;
  return outcome;
}

static void finish(const Job *job, Outcome *outcome) {
  OzPose *pose = &outcome->pose;
  for (int level = job->is_affine ? MAX(job->smaller->n_levels - 2, 1) : 0;
       level >= 0 && !g_cancellable_is_cancelled(job->cancellable); level--) {
    g_autoptr(OzOptimiser) optimiser =
        level > 0
            ? optimiser_at(job, level, allow_for(pose, 10000), 1)
            : optimiser_at(job, 0, allow_for(pose, FINAL_POINTS), allow_for(pose, FINAL_REGIONS));
    *pose = oz_optimiser_improve(optimiser, &pose->transform, job->is_affine, 50, 0.008);
  }
  const gboolean has_rival = outcome->has_rival;
  *outcome = compare_edges(job, pose, 20000);
  outcome->has_rival = has_rival;
}

/* Whether some direction is stretched or squeezed too much. */
static gboolean is_distorted(const OzTransform *transform) {
  const OzVec3 origin = oz_transform_point(transform, (OzVec3){0});
  for (int i = 0; i < 13; i++) {
    const int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
    const OzVec3 direction = oz_vec3_unit((OzVec3){x, y, z});
    const double length = oz_vec3_distance(oz_transform_point(transform, direction), origin);
    if (length > MOST_STRETCH || length < 1 / MOST_STRETCH)
      return TRUE;
  }
  return FALSE;
}

static OzFit judge(const Outcome *outcome) {
  if (outcome->is_mirrored)
    return OZ_FIT_MIRRORED;
  if (outcome->pose.overlap < LEAST_OVERLAP)
    return OZ_FIT_LITTLE_OVERLAP;
  if (outcome->agreement < LEAST_AGREEMENT)
    return OZ_FIT_UNLIKE;
  if (is_distorted(&outcome->pose.transform))
    return OZ_FIT_DISTORTED;
  /* A limb can slide along itself, and nothing but its outline may match. */
  return outcome->has_rival || outcome->weakest < LEAST_ALONG_AN_AXIS ? OZ_FIT_AMBIGUOUS
                                                                      : OZ_FIT_GOOD;
}

/* A body is nearly symmetric, so a scan whose header has left and right exchanged fits fairly. */
static gboolean fits_better_mirrored(const Job *job, const Outcome *outcome) {
  OzTransform mirror = OZ_TRANSFORM_IDENTITY;
  mirror.matrix[0][0] = -1;
  mirror.matrix[0][3] = 2 * oz_pyramid_middle(&job->smaller->levels[0].grid).x;
  g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(OzPose));
  const OzTransform in_place = oz_transform_compose(&outcome->pose.transform, &mirror);
  add_start(starts, &in_place);
  search(job, &mirror, 1.3, 2, starts);
  return choose(job, starts).agreement > 1.5 * fmax(outcome->agreement, LEAST_AGREEMENT);
}

static Outcome find(const Job *job, OzProgress progress) {
  g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(OzPose));
  add_start(starts, &OZ_TRANSFORM_IDENTITY);
  search(job, &OZ_TRANSFORM_IDENTITY, 1, N_STARTS, starts);
  Outcome outcome = choose(job, starts);
  oz_progress_report(progress, 0.65);

  if (outcome.agreement < UNTURNED_AGREEMENT || outcome.has_rival) {
    const OzVec3 middle = oz_pyramid_middle(&job->smaller->levels[0].grid);
    for (int i = 0; i < 6; i++) {
      const OzVec3 axis = {i / 2 == 0, i / 2 == 1, i / 2 == 2};
      const OzTransform turn = oz_transform_rotation(middle, axis, i % 2 ? WIDE_TURN : -WIDE_TURN);
      search(job, &turn, 1.3, 2, starts);
    }
    const Outcome turned = choose(job, starts);
    if (turned.agreement > 1.2 * outcome.agreement && judge(&turned) == OZ_FIT_GOOD)
      outcome = turned;
  }
  oz_progress_report(progress, 0.8);
  finish(job, &outcome);
  outcome.is_mirrored =
      outcome.agreement < UNMIRRORED_AGREEMENT && fits_better_mirrored(job, &outcome);
  return outcome;
}

static gboolean check_grid(const OzGrid *grid, GError **error) {
  for (int axis = 0; axis < 3; axis++) {
    if (grid->size[axis] < OZ_PYRAMID_LEAST_SIZE)
      return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                     _("A scan needs at least four slices to be registered"));
    if (grid->size[axis] * oz_grid_spacing(grid, axis) > MOST_EXTENT_MM)
      return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                     _("A scan that is more than 10 metres long cannot be registered. Its voxel "
                       "size is probably wrong"));
  }
  return TRUE;
}

static double diagonal_of(const OzGrid *grid) {
  double sum = 0;
  for (int axis = 0; axis < 3; axis++)
    sum += pow(grid->size[axis] * oz_grid_spacing(grid, axis), 2);
  return sqrt(sum);
}

static void describe(const OzImage *moving, OzRegistration *result) {
  const OzTransform *transform = &result->moving_to_fixed;
  const OzVec3 middle = oz_pyramid_middle(&moving->grid);
  result->shift = oz_vec3_distance(oz_transform_point(transform, middle), middle);
  const double(*m)[4] = transform->matrix;
  const OzVec3 skew = {m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1]};
  result->rotation = atan2(oz_vec3_length(skew), m[0][0] + m[1][1] + m[2][2] - 1) * 180 / G_PI;
}

gboolean oz_register(const OzImage *fixed, const OzImage *moving, const OzRegisterOptions *options,
                     OzRegistration *result, GCancellable *cancellable, GError **error) {
  const OzRegisterOptions given = options != NULL ? *options : (OzRegisterOptions){0};
  if (!check_grid(&fixed->grid, error) || !check_grid(&moving->grid, error))
    return FALSE;
  const gboolean is_moving_smaller = volume_of(&moving->grid) < 0.99 * volume_of(&fixed->grid);
  const OzGrid *small = is_moving_smaller ? &moving->grid : &fixed->grid;
  const OzGrid *large = is_moving_smaller ? &fixed->grid : &moving->grid;

  /* Detail that only one scan has is noise to the other. */
  const double coarser = cbrt(1e3 * fmax(oz_grid_voxel_ml(small), oz_grid_voxel_ml(large)));
  const double spacing =
      fmax(cbrt(fmax(volume_of(small) / SMALLER_VOXELS, volume_of(large) / LARGER_VOXELS)),
           0.7 * coarser);
  /* The diagonals bound the lattices, however thin or oblique the scans are. */
  const double step = fmax(fmax(cbrt(volume_of(small) / SEARCH_POINTS),
                                pow(volume_of(small) * volume_of(large) / SEARCH_PAIRS, 1. / 6)),
                           (diagonal_of(small) + diagonal_of(large)) / 200);
  const int n_levels = (int)CLAMP(round(log2(step / spacing)) + 1, 2, OZ_PYRAMID_MOST_LEVELS);

  g_autoptr(OzPyramid) of_fixed =
      oz_pyramid_new(fixed, given.fixed_frame, spacing, n_levels, cancellable, error);
  if (of_fixed == NULL)
    return FALSE;
  oz_progress_report(given.progress, 0.25);
  g_autoptr(OzPyramid) of_moving =
      oz_pyramid_new(moving, given.moving_frame, spacing, n_levels, cancellable, error);
  if (of_moving == NULL)
    return FALSE;
  oz_progress_report(given.progress, 0.5);

  const Job job = {
      .smaller = is_moving_smaller ? of_moving : of_fixed,
      .larger = is_moving_smaller ? of_fixed : of_moving,
      .search_step = step,
      .is_affine = given.is_affine,
      .cancellable = cancellable,
  };
  Outcome outcome;
  if (given.start != NULL) {
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(OzPose));
    const OzTransform start = is_moving_smaller ? *given.start : oz_transform_invert(given.start);
    add_start(starts, &start);
    outcome = choose(&job, starts);
    finish(&job, &outcome);
  } else {
    outcome = find(&job, given.progress);
  }
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;

  const OzTransform *found = &outcome.pose.transform;
  *result = (OzRegistration){
      .moving_to_fixed = is_moving_smaller ? *found : oz_transform_invert(found),
      .fit = judge(&outcome),
      .overlap = outcome.pose.overlap,
      .agreement = outcome.agreement,
  };
  describe(moving, result);
  oz_progress_report(given.progress, 1);
  return TRUE;
}

const char *oz_fit_get_warning(OzFit fit) {
  switch (fit) {
  case OZ_FIT_LITTLE_OVERLAP:
    return _("The fit is poor: the scans hardly overlap.");
  case OZ_FIT_UNLIKE:
    return _("The fit is poor: the scans’ edges do not coincide. They may show different anatomy.");
  case OZ_FIT_AMBIGUOUS:
    return _("The fit is poor: the scans match about as well in another position.");
  case OZ_FIT_DISTORTED:
    return _("The fit is poor: it stretches the scan by more than a third.");
  case OZ_FIT_MIRRORED:
    return _("The fit is poor: the scans match far better as mirror images. One of them may have "
             "left and right exchanged.");
  default:
    return NULL;
  }
}
