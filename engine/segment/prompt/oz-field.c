#include "engine/segment/prompt/oz-field.h"

/* Runs come from whole numbers, so that the order of the axes cannot change them by rounding. */
#define WEIGHT_UNIT 64
#define SCORE_UNIT 256
#define MOST_SCORE 15.0f

/* Both ways, since it only reverses some axes. */
static int reverse_if_needed(const OzAxes *axes, int axis, int index) {
  return axes->stride[axis] < 0 ? axes->size[axis] - 1 - index : index;
}

static void find_place(const OzAxes *axes, const int voxel[3], double place[3]) {
  for (int axis = 0; axis < 3; axis++)
    place[axis] = reverse_if_needed(axes, axis, voxel[axes->grid_axis[axis]]) * axes->spacing[axis];
}

void oz_extent_include(OzExtent *extent, const double place[3]) {
  for (int axis = 0; axis < 3; axis++) {
    extent->low[axis] = fmin(extent->low[axis], place[axis]);
    extent->high[axis] = fmax(extent->high[axis], place[axis]);
  }
}

void oz_extent_include_runs(OzExtent *extent, const GArray *runs, const OzAxes *axes) {
  if (runs->len == 0)
    return;
  const OzBox box = oz_row_runs_find_box(runs);
  double place[3];
  find_place(axes, box.first, place);
  oz_extent_include(extent, place);
  find_place(axes, box.last, place);
  oz_extent_include(extent, place);
}

void oz_extent_centre(const OzExtent *extent, double centre[3]) {
  for (int axis = 0; axis < 3; axis++)
    centre[axis] = (extent->low[axis] + extent->high[axis]) / 2;
}

double oz_extent_length(const OzExtent *extent) {
  double length = -INFINITY;
  for (int axis = 0; axis < 3; axis++)
    length = fmax(length, extent->high[axis] - extent->low[axis]);
  return length;
}

OzField *oz_field_new(const int size[3], const double centre[3], double step) {
  OzField model = {.step = step};
  for (int axis = 0; axis < 3; axis++) {
    model.size[axis] = size[axis];
    model.first[axis] = centre[axis] - (size[axis] - 1) * step / 2;
  }
  return oz_field_new_like(&model);
}

OzField *oz_field_new_like(const OzField *model) {
  OzField *field = g_memdup2(model, sizeof *model);
  field->values = g_new0(float, oz_field_count(model));
  return field;
}

void oz_field_free(OzField *field) {
  g_free(field->values);
  g_free(field);
}

/* The indices around its values above the threshold. */
static OzBox find_above(const OzField *field, float threshold) {
  OzBox box = OZ_BOX_EMPTY;
  for (int z = 0; z < field->size[2]; z++) {
    for (int y = 0; y < field->size[1]; y++) {
      const float *row = oz_field_row(field, y, z);
      int first = 0, last = field->size[0] - 1;
      while (first <= last && !(row[first] > threshold))
        first++;
      while (first < last && !(row[last] > threshold))
        last--;
      if (first <= last)
        oz_box_include(&box, (int[3]){first, y, z}, last - first + 1);
    }
  }
  return box;
}

void oz_field_include_above(const OzField *field, float threshold, OzExtent *extent) {
  const OzBox box = find_above(field, threshold);
  for (int axis = 0; axis < 3 && !oz_box_is_empty(&box); axis++) {
    extent->low[axis] = fmin(extent->low[axis], field->first[axis] + box.first[axis] * field->step);
    extent->high[axis] =
        fmax(extent->high[axis], field->first[axis] + box.last[axis] * field->step);
  }
}

/* A lattice that a field takes its values from. `axes` finds its elements. */
typedef struct {
  OzVoxels voxels;
  OzAxes axes;
  double first[3];
  float missing;
} Source;

/* Two elements along one axis, and the share of the second. */
typedef struct {
  ptrdiff_t offsets[2];
  float share;
} Taps;

static void find_range(const OzField *field, const Source *source, int axis, int range[2]) {
  const double spacing = source->axes.spacing[axis];
  const double low = source->first[axis] - spacing / 2 - field->first[axis];
  const double high = low + source->axes.size[axis] * spacing;
  range[0] = (int)CLAMP(ceil(low / field->step), 0, field->size[axis]);
  range[1] = (int)CLAMP(floor(high / field->step) + 1, range[0], field->size[axis]);
}

void oz_field_find_scan(const OzField *field, const OzAxes *axes, int axis, int range[2]) {
  find_range(field, &(Source){.axes = *axes}, axis, range);
}

/* Linear, but over a much finer source the mean of two elements, which lessens its noise. */
static Taps *find_taps(const OzField *field, const Source *source, int axis) {
  const double spacing = source->axes.spacing[axis], ratio = field->step / spacing;
  Taps *taps = g_new0(Taps, field->size[axis]);
  for (int i = 0; i < field->size[axis]; i++) {
    const double at = (field->first[axis] - source->first[axis]) / spacing + i * ratio;
    const double ends[2] = {ratio > 2 ? round(at - ratio / 4) : floor(at),
                            ratio > 2 ? round(at + ratio / 4) : floor(at) + 1};
    taps[i].share = ratio > 2 ? 0.5f : (float)(at - floor(at));
    for (int end = 0; end < 2; end++)
      taps[i].offsets[end] =
          (ptrdiff_t)CLAMP(ends[end], 0, source->axes.size[axis] - 1) * source->axes.stride[axis];
  }
  return taps;
}

static void add_row(const Source *source, ptrdiff_t start, float weight, const Taps *taps,
                    const int range[2], float *restrict row) {
  const float slope = (float)source->voxels.slope, intercept = (float)source->voxels.intercept;
  switch (source->voxels.type) {
#define ADD_ROW(name, type)                                                                        \
  case name:                                                                                       \
    for (int x = range[0]; x < range[1]; x++) {                                                    \
      const float a = (float)((const type *)source->voxels.data)[start + taps[x].offsets[0]];      \
      const float b = (float)((const type *)source->voxels.data)[start + taps[x].offsets[1]];      \
      const float value = (a + (b - a) * taps[x].share) * slope + intercept;                       \
      row[x] += weight * (isfinite(value) ? value : source->missing);                              \
    }                                                                                              \
    break;
    OZ_FOR_EACH_SCALAR(ADD_ROW)
#undef ADD_ROW
  }
}

static void sample(OzField *field, const Source *source) {
  Taps *taps[3];
  int ranges[3][2];
  for (int axis = 0; axis < 3; axis++) {
    taps[axis] = find_taps(field, source, axis);
    find_range(field, source, axis, ranges[axis]);
  }
  memset(field->values, 0, oz_field_count(field) * sizeof *field->values);
#pragma omp parallel for schedule(dynamic, 4)
  for (int z = ranges[2][0]; z < ranges[2][1]; z++) {
    for (int y = ranges[1][0]; y < ranges[1][1]; y++) {
      const Taps down = taps[1][y], deep = taps[2][z];
      for (int j = 0; j < 2; j++)
        for (int k = 0; k < 2; k++)
          add_row(source, source->axes.origin + down.offsets[j] + deep.offsets[k],
                  (j ? down.share : 1 - down.share) * (k ? deep.share : 1 - deep.share), taps[0],
                  ranges[0], oz_field_row(field, y, z));
    }
  }
  for (int axis = 0; axis < 3; axis++)
    g_free(taps[axis]);
}

void oz_field_sample_scan(OzField *field, const OzVoxels *voxels, const OzAxes *axes,
                          float missing) {
  sample(field, &(Source){.voxels = *voxels, .axes = *axes, .missing = missing});
}

void oz_field_sample_field(OzField *field, const OzField *source) {
  const int *size = source->size;
  sample(field, &(Source){.voxels = {source->values, OZ_FLOAT32, 1, 0},
                          .axes = {.size = {size[0], size[1], size[2]},
                                   .spacing = {source->step, source->step, source->step},
                                   .stride = {1, size[0], (ptrdiff_t)size[0] * size[1]}},
                          .first = {source->first[0], source->first[1], source->first[2]}});
}

void oz_field_sample_runs(OzField *field, const GArray *runs, const OzAxes *axes) {
  /* Bytes for the runs' box, with a margin of background. */
  OzBox box = runs->len > 0 ? oz_row_runs_find_box(runs) : (OzBox){0};
  for (int axis = 0; axis < 3; axis++) {
    box.first[axis]--;
    box.last[axis]++;
  }
  const ptrdiff_t width = oz_box_size(&box, 0), area = width * oz_box_size(&box, 1);
  g_autofree guint8 *bytes = g_malloc0(area * oz_box_size(&box, 2));
  for (guint i = 0; i < runs->len; i++) {
    const OzRowRun run = g_array_index(runs, OzRowRun, i);
    memset(bytes + (run.z - box.first[2]) * area + (run.y - box.first[1]) * width + run.x -
               box.first[0],
           1, run.length);
  }
  Source source = {.voxels = {bytes, OZ_UINT8, 1, 0}, .axes = *axes};
  source.axes.origin = 0;
  for (int axis = 0; axis < 3; axis++) {
    const int along = axes->grid_axis[axis], size = oz_box_size(&box, along);
    const ptrdiff_t stride = (ptrdiff_t[3]){1, width, area}[along];
    const gboolean reversed = axes->stride[axis] < 0;
    source.axes.size[axis] = size;
    source.axes.stride[axis] = reversed ? -stride : stride;
    source.axes.origin += reversed ? (size - 1) * stride : 0;
    source.first[axis] =
        reverse_if_needed(axes, axis, reversed ? box.last[along] : box.first[along]) *
        axes->spacing[axis];
  }
  sample(field, &source);
}

void oz_field_mark_runs(OzField *field, const GArray *runs, const OzAxes *axes) {
  for (guint i = 0; i < runs->len; i++) {
    const OzRowRun run = g_array_index(runs, OzRowRun, i);
    for (int x = run.x; x < run.x + run.length; x++) {
      double place[3];
      find_place(axes, (int[3]){x, run.y, run.z}, place);
      int at[3], inside = 0;
      for (int axis = 0; axis < 3; axis++) {
        /* A cube around a click has it on a corner of eight values, and rounding must not choose.
         */
        const double index = (place[axis] - field->first[axis]) / field->step + 0.5 + 1e-6;
        inside += index >= 0 && index < field->size[axis];
        at[axis] = (int)CLAMP(index, 0, field->size[axis]);
      }
      if (inside == 3)
        oz_field_row(field, at[1], at[2])[at[0]] = 1;
    }
  }
}

/* The voxels along one axis of the grid that lie near positive values, each between two of the
 * field's. `below` counts from `low`. */
typedef struct {
  int first, count, low, n_values;
  ptrdiff_t stride;
  int *below, *weights;
} Line;

static Line find_line(const OzField *field, const OzBox *positive, const OzAxes *axes, int axis) {
  const int size = field->size[axis], high = MIN(positive->last[axis] + 1, size - 1);
  Line line = {.low = MAX(positive->first[axis] - 1, 0)};
  line.n_values = high - line.low + 1;
  line.stride = (ptrdiff_t[3]){1, field->size[0], (ptrdiff_t)field->size[0] * field->size[1]}[axis];
  line.below = g_new(int, axes->size[axis]);
  line.weights = g_new(int, axes->size[axis]);
  for (int i = 0; i < axes->size[axis]; i++) {
    const double at =
        (reverse_if_needed(axes, axis, i) * axes->spacing[axis] - field->first[axis]) / field->step;
    if (at < line.low - 0.5 || at > high + 0.5)
      continue;
    const int units = (int)lround((CLAMP(at, line.low, high) - line.low) * WEIGHT_UNIT);
    line.first = line.count == 0 ? i : line.first;
    line.below[line.count] = units / WEIGHT_UNIT;
    line.weights[line.count++] = units % WEIGHT_UNIT;
  }
  return line;
}

/* Between row `below` and the next, which need not exist if its weight is 0. */
static void blend(const int *rows, size_t length, int below, int weight, int *restrict out) {
  const int *a = rows + below * length, *b = weight > 0 ? a + length : a;
  for (size_t i = 0; i < length; i++)
    out[i] = a[i] * (WEIGHT_UNIT - weight) + b[i] * weight;
}

static void add_positive(const Line *line, const int *row, int y, int z, GArray *runs) {
  int most = 0;
  for (int i = 0; i < line->n_values; i++)
    most = MAX(most, row[i]);
  for (int x = 0, start = -1; most > 0 && x <= line->count; x++) {
    const gboolean positive =
        x < line->count && row[line->below[x]] * (WEIGHT_UNIT - line->weights[x]) +
                                   row[line->below[x] + 1] * line->weights[x] >
                               0;
    if (!positive && start >= 0)
      g_array_append_val(runs, ((OzRowRun){line->first + start, y, z, x - start}));
    start = !positive ? -1 : start < 0 ? x : start;
  }
}

GArray *oz_field_to_runs(const OzField *field, const OzAxes *axes) {
  GArray *runs = oz_row_runs_new();
  const OzBox positive = find_above(field, 0);
  if (oz_box_is_empty(&positive))
    return runs;
  Line lines[3] = {0};
  const float *corner = field->values;
  for (int axis = 0; axis < 3; axis++) {
    const Line line = lines[axes->grid_axis[axis]] = find_line(field, &positive, axes, axis);
    corner += line.low * line.stride;
  }
  const size_t width = lines[0].n_values, area = width * lines[1].n_values;
  g_autofree int *scores = g_new0(int, area *lines[2].n_values);
  int *score = scores;
  for (int k = 0; k < lines[2].n_values; k++)
    for (int j = 0; j < lines[1].n_values; j++)
      for (int i = 0; i < lines[0].n_values; i++) {
        const float value = corner[i * lines[0].stride + j * lines[1].stride + k * lines[2].stride];
        *score++ = (int)((value > -MOST_SCORE ? MIN(value, MOST_SCORE) : -MOST_SCORE) * SCORE_UNIT);
      }
  g_autofree int *plane = g_new0(int, area), *row = g_new0(int, width + 1);
  for (int k = 0; k < lines[2].count; k++) {
    blend(scores, area, lines[2].below[k], lines[2].weights[k], plane);
    for (int j = 0; j < lines[1].count; j++) {
      blend(plane, width, lines[1].below[j], lines[1].weights[j], row);
      add_positive(&lines[0], row, lines[1].first + j, lines[2].first + k, runs);
    }
  }
  for (int axis = 0; axis < 3; axis++) {
    g_free(lines[axis].below);
    g_free(lines[axis].weights);
  }
  return runs;
}
