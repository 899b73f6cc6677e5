#include "engine/segment/slices/oz-upright.h"

#include "engine/base/oz-error.h"
#include "engine/models/oz-model-contents.h"
#include "engine/volume/oz-gaps.h"

/* Up to here a network loses less by the lean than by the resampling. */
#define MOST_DEGREES 8.0
/* The copy's pixels need be no finer than this share of the network's. */
#define FINEST_PIXEL 0.7
/* The copy gets coarser rather than have more voxels than this. */
#define MOST_VOXELS 2e8

gboolean oz_upright_is_needed(const OzGrid *grid, const OzModel *model) {
  const OzAxes axes = oz_grid_patient_axes(grid);
  /* nnU-Net's predictor takes a grid as it is, and one slice has nothing to resample from. */
  if (model->graph == NULL || model->preprocessing.acquired_planes ||
      MIN(axes.size[0], MIN(axes.size[1], axes.size[2])) == 1)
    return FALSE;
  for (int axis = 0; axis < 3; axis++) {
    const OzVec3 along = oz_vec3_unit(oz_vec3_of_grid(grid, axes.grid_axis[axis]));
    if (fabs(oz_vec3_get(along, axis)) < cos(MOST_DEGREES * G_PI / 180))
      return TRUE;
  }
  return FALSE;
}

/* It is centred on the scan, and so the same for every order in which that could be stored. */
static OzGrid choose_grid(const OzGrid *grid, const OzPreprocessing *settings) {
  const OzAxes axes = oz_grid_patient_axes(grid);
  const double pixel =
      fmax(fmin(axes.spacing[0], axes.spacing[1]), FINEST_PIXEL * settings->spacing_mm);
  /* Thick slices that lean tell apart finer steps than their own. */
  const double step = axes.spacing[2] < 0.75 * settings->min_step_mm
                          ? fmax(settings->min_step_mm / 2, axes.spacing[2])
                          : fmax(settings->min_step_mm, axes.spacing[2] / 2);
  const double spacing[3] = {pixel, pixel, step};
  const OzGrid patient = {.affine = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
  double low[3], high[3], count = 1;
  oz_grid_extent_in(grid, &patient, low, high);
  for (int axis = 0; axis < 3; axis++)
    count *= (high[axis] - low[axis]) / spacing[axis];
  const double coarser = fmax(cbrt(count / MOST_VOXELS), 1);
  OzGrid upright = {0};
  for (int axis = 0; axis < 3; axis++) {
    const double mm = spacing[axis] * coarser;
    upright.size[axis] = (int)fmax(ceil((high[axis] - low[axis]) / mm - OZ_SAME_PLACE), 2);
    upright.affine[axis][axis] = mm;
    upright.affine[axis][3] = (low[axis] + high[axis] - (upright.size[axis] - 1) * mm) / 2;
  }
  return upright;
}

/* The eight voxels around a point, which is moved onto the grid first. */
typedef struct {
  size_t first, steps[3];
  float shares[3]; /* of the second voxel along each axis */
} Cell;

static inline Cell find_cell(const OzGrid *grid, const double at[3]) {
  Cell cell = {.steps = {1, grid->size[0], (size_t)grid->size[0] * grid->size[1]}};
  for (int axis = 0; axis < 3; axis++) {
    const double within = CLAMP(at[axis], 0, grid->size[axis] - 1);
    const int before = MIN((int)within, grid->size[axis] - 2);
    cell.first += before * cell.steps[axis];
    cell.shares[axis] = (float)(within - before);
  }
  return cell;
}

static inline size_t get_corner(const Cell *cell, int corner) {
  return cell->first + (corner & 1) * cell->steps[0] + (corner >> 1 & 1) * cell->steps[1] +
         (corner >> 2) * cell->steps[2];
}

static inline float get_weight(const Cell *cell, int corner) {
  float weight = 1;
  for (int axis = 0; axis < 3; axis++)
    weight *= corner >> axis & 1 ? cell->shares[axis] : 1 - cell->shares[axis];
  return weight;
}

static inline void locate(double map[3][4], int i, int j, int k, double at[3]) {
  for (int axis = 0; axis < 3; axis++)
    at[axis] = map[axis][0] * i + map[axis][1] * j + map[axis][2] * k + map[axis][3];
}

static float interpolate(const OzVoxels *voxels, const Cell *cell) {
  float sum = 0, pair[2] = {0};
  for (int corner = 0; corner < 8; corner += 2) {
    oz_voxels_read(voxels, (ptrdiff_t)get_corner(cell, corner), 1, 2, pair);
    sum += get_weight(cell, corner) * pair[0] + get_weight(cell, corner + 1) * pair[1];
  }
  return sum;
}

static void resample_frame(const OzImage *image, const OzVoxels *voxels, const OzGrid *upright,
                           float *values) {
  const OzGrid *grid = &image->grid;
  const int across = oz_grid_patient_axes(grid).grid_axis[2];
  double map[3][4];
  oz_grid_map(upright, grid, map);
#pragma omp parallel for schedule(dynamic)
  for (int k = 0; k < upright->size[2]; k++) {
    for (int j = 0; j < upright->size[1]; j++) {
      float *row = values + oz_grid_row_start(upright, j, k);
      for (int i = 0; i < upright->size[0]; i++) {
        double at[3];
        locate(map, i, j, k, at);
        gboolean is_beside = FALSE;
        for (int axis = 0; axis < 3; axis++)
          is_beside |= axis != across && (at[axis] < -0.5 || at[axis] > grid->size[axis] - 0.5);
        const Cell cell = find_cell(grid, at);
        row[i] = is_beside ? (float)image->min : interpolate(voxels, &cell);
      }
    }
  }
}

OzImage *oz_upright_resample(const OzImage *image, const OzModel *model, GError **error) {
  const OzGrid grid = choose_grid(&image->grid, &model->preprocessing);
  const size_t count = oz_grid_count(&grid);
  g_autofree float *values = oz_try_alloc(count * image->n_frames, sizeof *values, error);
  if (values == NULL)
    return NULL;
  for (int frame = 0; frame < image->n_frames; frame++) {
    OzVoxels voxels = oz_image_frame(image, frame);
    g_autofree OzGaps *gaps = oz_gaps_find(&image->grid, &voxels);
    g_autofree void *filled =
        gaps != NULL ? oz_gaps_fill(gaps, &image->grid, &voxels, error) : NULL;
    if (gaps != NULL && (voxels.data = filled) == NULL)
      return NULL;
    resample_frame(image, &voxels, &grid, values + frame * count);
  }
  OzImage *upright = oz_image_new(&grid, image->n_frames, OZ_FLOAT32, g_steal_pointer(&values));
  upright->min = image->min;
  upright->max = image->max;
  return upright;
}

/* The label with the most weight, which leaves no stairs as the nearest would. */
static guint16 vote(const guint16 *labels, const Cell *cell) {
  guint16 corners[8], best = 0;
  gboolean is_mixed = FALSE;
  for (int corner = 0; corner < 8; corner++) {
    corners[corner] = labels[get_corner(cell, corner)];
    is_mixed |= corners[corner] != corners[0];
  }
  if (!is_mixed)
    return corners[0];
  float most = 0;
  for (int corner = 0; corner < 8; corner++) {
    float weight = 0;
    for (int other = corner; other < 8; other++)
      weight += corners[other] == corners[corner] ? get_weight(cell, other) : 0;
    if (weight > most) {
      most = weight;
      best = corners[corner];
    }
  }
  return best;
}

/* The edges that can cut a structure are the scan's, and not those of the copy. */
static OzMask *start_mask(const OzMask *upright, const OzImage *image) {
  OzMask *mask = oz_mask_new_like(upright);
  mask->grid = image->grid;
  mask->source = image->source;
  mask->oriented = image->oriented;
  oz_caveats_clear(&mask->caveats);
  oz_caveats_add_scan(&mask->caveats, image);
  for (guint i = 0; i < oz_caveats_count_limits(&upright->caveats); i++) {
    const OzLimit *limit = oz_caveats_get_limit(&upright->caveats, i);
    if (limit->kind == OZ_LIMIT_BOX)
      oz_caveats_add_limit(&mask->caveats, OZ_LIMIT_BOX, &limit->grid);
  }
  return mask;
}

OzMask *oz_upright_return_mask(const OzMask *upright, const OzImage *image, GError **error) {
  g_autoptr(OzMask) mask = start_mask(upright, image);
  const OzGrid *grid = &mask->grid;
  double map[3][4];
  oz_grid_map(grid, &upright->grid, map);
  for (int frame = 0; frame < mask->n_frames; frame++) {
    guint16 *labels = oz_mask_ensure_frame(mask, frame, error);
    if (labels == NULL)
      return NULL;
#pragma omp parallel for schedule(dynamic)
    for (int k = 0; k < grid->size[2]; k++) {
      for (int j = 0; j < grid->size[1]; j++) {
        for (int i = 0; i < grid->size[0]; i++) {
          double at[3];
          locate(map, i, j, k, at);
          const Cell cell = find_cell(&upright->grid, at);
          const guint16 label = vote(upright->labels[frame], &cell);
          /* Pages of background stay untouched, and so take no memory. */
          if (label != 0)
            labels[oz_grid_row_start(grid, j, k) + i] = label;
        }
      }
    }
    const OzVoxels voxels = oz_image_frame(image, frame);
    g_autofree OzGaps *gaps = oz_gaps_find(grid, &voxels);
    if (gaps != NULL)
      oz_gaps_clear_labels(gaps, grid, labels);
  }
  return g_steal_pointer(&mask);
}
