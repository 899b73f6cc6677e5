#include "engine/segment/slices/oz-preprocess.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-statistics.h"
#include "engine/models/oz-model-contents.h"

#define MIN_SPACING_MM 0.05
#define MAX_SPACING_MM 50.0

/* Tissue is what lies above this share of the window, sampled at every few rows and columns.
 * The value at either end of a row is not: it may be padding, which programs fill with 0 HU. */
#define BODY_THRESHOLD 0.05f
#define BODY_STRIDE 4
/* Percentiles are taken from those rows and columns of at most so many slices. */
#define PERCENTILE_SLICES 32

static void find_percentiles(OzSampling *sampling, const double percentiles[2]) {
  const OzAxes *axes = &sampling->axes;
  const int step = (axes->size[2] + PERCENTILE_SLICES - 1) / PERCENTILE_SLICES;
  g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(float));
  for (int z = 0; z < axes->size[2]; z += step) {
    for (int y = 0; y < axes->size[1]; y += BODY_STRIDE) {
      for (int x = 0; x < axes->size[0]; x += BODY_STRIDE) {
        float value = NAN;
        oz_voxels_read(&sampling->voxels, oz_axes_index(axes, x, y, z), 1, 1, &value);
        if (isfinite(value))
          g_array_append_val(values, value);
      }
    }
  }
  g_array_sort(values, oz_order_floats);
  float *window = sampling->window;
  for (int i = 0; i < 2 && values->len > 0; i++)
    window[i] = g_array_index(values, float, (guint)(percentiles[i] / 100 * (values->len - 1)));
  if (window[1] <= window[0])
    window[1] = window[0] + 1;
}

/* The column and row of the middle of the patient. Whole-number sums keep it exact. */
static void find_body_centre(const OzSampling *sampling, double centre[2]) {
  const OzAxes *axes = &sampling->axes;
  const float low = sampling->window[0], range = sampling->window[1] - low;
  const int width = (axes->size[0] + BODY_STRIDE - 1) / BODY_STRIDE;
  gint64 count = 0, sum_x = 0, sum_y = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : count, sum_x, sum_y)
  for (int z = 0; z < axes->size[2]; z++) {
    g_autofree float *row = g_new0(float, width);
    for (int y = 0; y < axes->size[1]; y += BODY_STRIDE) {
      oz_voxels_read(&sampling->voxels, oz_axes_index(axes, 0, y, z), BODY_STRIDE * axes->stride[0],
                     width, row);
      for (int i = 0; i < width; i++)
        row[i] = row[i] > low ? MIN((row[i] - low) / range, 1) : 0;
      for (int i = 0; i < width; i++) {
        gint64 is_tissue = row[i] > BODY_THRESHOLD && row[i] != row[0] && row[i] != row[width - 1];
        count += is_tissue;
        sum_x += is_tissue * i * BODY_STRIDE;
        sum_y += is_tissue * y;
      }
    }
  }
  centre[0] = count ? (double)sum_x / (double)count : (axes->size[0] - 1) / 2.0;
  centre[1] = count ? (double)sum_y / (double)count : (axes->size[1] - 1) / 2.0;
}

/* Tent filters at `positions` along `length` voxels. A radius of 1 interpolates linearly and a
 * wider one also removes aliasing. Taps outside the scan are left out; a position more than half a
 * voxel outside it gets no weight at all. */
static OzFilter tent_filter(const double *positions, int count, int length, double radius) {
  OzFilter filter = {.count = count, .taps = MIN((int)ceil(2 * radius), length)};
  filter.first = g_new(int, count);
  filter.weights = g_new0(float, (size_t)count *filter.taps);
  for (int i = 0; i < count; i++) {
    double at = positions[i], total = 0;
    float *weights = filter.weights + (size_t)i * filter.taps;
    filter.first[i] = (int)CLAMP(floor(at - radius) + 1, 0, length - filter.taps);
    if (at < -0.5 || at > length - 0.5)
      continue;
    for (int t = 0; t < filter.taps; t++)
      total += weights[t] = (float)fmax(0, 1 - fabs(filter.first[i] + t - at) / radius);
    for (int t = 0; t < filter.taps; t++)
      weights[t] = (float)(weights[t] / total);
  }
  return filter;
}

/* One axis of the field of view: `pixels` of `step` voxels each, around `centre`. */
typedef struct {
  int length, pixels, scores;
  double centre, step;
} Span;

static OzFilter field_filter(Span field) {
  g_autofree double *positions = g_new(double, field.pixels);
  for (int i = 0; i < field.pixels; i++)
    positions[i] = field.centre + (i - (field.pixels - 1) / 2.0) * field.step;
  return tent_filter(positions, field.pixels, field.length, fmax(field.step, 1));
}

static float *places_among_scores(Span field) {
  float *places = g_new(float, field.length);
  for (int i = 0; i < field.length; i++) {
    double across = (i - field.centre) / (field.step * field.pixels) + 0.5;
    double place = CLAMP(across * field.scores - 0.5, 0, field.scores - 1);
    places[i] = across >= 0 && across <= 1 ? (float)place : -1;
  }
  return places;
}

/* Neighbours past either end of the scan repeat the end. */
static void choose_planes(OzSampling *sampling, const OzPreprocessing *settings, int channels) {
  int n_slices = sampling->axes.size[2];
  double slice_mm = sampling->axes.spacing[2];
  int step = sampling->plane_step = MAX(1, (int)(settings->min_step_mm / slice_mm + 0.01));
  sampling->n_planes = (n_slices - 1 + step - 1) / step + 1;
  int count = sampling->n_planes * channels;
  g_autofree double *positions = g_new(double, count);
  for (int i = 0; i < count; i++) {
    int middle = i / channels * step;
    positions[i] =
        CLAMP(middle + settings->neighbours_mm[i % channels] / slice_mm, 0, n_slices - 1);
  }
  sampling->neighbours = tent_filter(positions, count, n_slices, step);
}

gboolean oz_preprocess_check(const OzGrid *grid, GError **error) {
  for (int axis = 0; axis < 3; axis++) {
    double spacing = oz_grid_spacing(grid, axis);
    if (!(spacing >= MIN_SPACING_MM - 1e-6 && spacing <= MAX_SPACING_MM + 1e-4))
      return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                     _("Its voxels are %g mm apart, but models take %g to %g mm"), spacing,
                     MIN_SPACING_MM, MAX_SPACING_MM);
  }
  return TRUE;
}

OzAxes oz_preprocess_axes(const OzGrid *grid, const OzModel *model) {
  OzAxes axes = oz_grid_patient_axes(grid);
  /* Noise in a header must not move the sampling grid. */
  for (int axis = 0; axis < 3; axis++)
    axes.spacing[axis] = round(axes.spacing[axis] * 1e5) / 1e5;
  if (!model->preprocessing.acquired_planes)
    return axes;

  /* Across the planes runs an axis of one voxel, or else the coarsest. */
  int across = 2;
  double coarsest = 0;
  for (int axis = 2; axis >= 0; axis--) {
    double coarseness = round(axes.spacing[axis] * 100) + (axes.size[axis] == 1) * 1e6;
    if (coarseness > coarsest) {
      coarsest = coarseness;
      across = axis;
    }
  }
  const int order[3] = {across == 0 ? 1 : 0, across == 2 ? 1 : 2, across};
  OzAxes turned = axes;
  for (int axis = 0; axis < 3; axis++) {
    turned.size[axis] = axes.size[order[axis]];
    turned.spacing[axis] = axes.spacing[order[axis]];
    turned.stride[axis] = axes.stride[order[axis]];
    turned.grid_axis[axis] = axes.grid_axis[order[axis]];
  }
  return turned;
}

/* All but its filters. */
static OzSampling start_sampling(const OzGrid *grid, OzVoxels voxels, const OzModel *model) {
  const OzPreprocessing *settings = &model->preprocessing;
  OzSampling sampling = {.voxels = voxels,
                         .axes = oz_preprocess_axes(grid, model),
                         .window = {(float)settings->window[0], (float)settings->window[1]}};
  if (settings->percentiles)
    find_percentiles(&sampling, settings->window);
  return sampling;
}

OzFieldOfView oz_preprocess_body_field(const OzGrid *grid, OzVoxels voxels, const OzModel *model) {
  const OzSampling sampling = start_sampling(grid, voxels, model);
  OzFieldOfView field = {.zoom = 1};
  find_body_centre(&sampling, field.centre);
  return field;
}

OzSampling *oz_preprocess(const OzGrid *grid, OzVoxels voxels, const OzModel *model,
                          OzFieldOfView field) {
  const OzPreprocessing *settings = &model->preprocessing;
  OzTensorShape input = model->graph->nodes[OZ_INPUT].shape,
                scores = oz_graph_output_shape(model->graph);
  OzSampling *sampling = g_new(OzSampling, 1);
  *sampling = start_sampling(grid, voxels, model);
  const OzAxes axes = sampling->axes;
  const double pixel_mm = settings->spacing_mm * field.zoom;
  Span across = {axes.size[0], input.size[2], scores.size[2], field.centre[0],
                 pixel_mm / axes.spacing[0]};
  Span down = {axes.size[1], input.size[1], scores.size[1], field.centre[1],
               pixel_mm / axes.spacing[1]};
  sampling->columns = field_filter(across);
  sampling->rows = field_filter(down);
  sampling->score_x = places_among_scores(across);
  sampling->score_y = places_among_scores(down);
  choose_planes(sampling, settings, input.channels);

  sampling->class_labels = g_new0(guint16, scores.channels);
  for (guint i = 0; i < model->structures->len; i++)
    sampling->class_labels[i + 1] = ((OzStructure *)model->structures->pdata[i])->number;
  if (model->cores.lesion != 0)
    sampling->class_labels[scores.channels - 1] = OZ_CORE_LABEL;
  return sampling;
}

static void filter_clear(OzFilter *filter) {
  g_free(filter->first);
  g_free(filter->weights);
}

void oz_sampling_free(OzSampling *sampling) {
  filter_clear(&sampling->columns);
  filter_clear(&sampling->rows);
  filter_clear(&sampling->neighbours);
  g_free(sampling->score_x);
  g_free(sampling->score_y);
  g_free(sampling->class_labels);
  g_free(sampling);
}
