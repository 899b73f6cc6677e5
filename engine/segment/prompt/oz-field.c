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

/* The part of a field that lies within its source. */
typedef struct {
  const Source *source;
  const Taps *taps[3];
  int counts[3];
} Sampling;

/* The two rows or planes of the source between which the next of the field lies, sampled along the
 * lower axes. A field that is no coarser than its source uses each of them more than once. */
typedef struct {
  ptrdiff_t offsets[2];
  float *values[2];
} Pair;

#define NO_OFFSET PTRDIFF_MIN

/* Keeps what serves the taps, and tells whether the values at one end must be sampled anew. */
static gboolean pair_moves(Pair *pair, const Taps *taps, int end) {
  if (end == 0 && pair->offsets[0] != taps->offsets[0] && pair->offsets[1] == taps->offsets[0])
    *pair = (Pair){{pair->offsets[1], pair->offsets[0]}, {pair->values[1], pair->values[0]}};
  const gboolean moves = pair->offsets[end] != taps->offsets[end];
  pair->offsets[end] = taps->offsets[end];
  return moves;
}

static void pair_blend(const Pair *pair, size_t first, int count, float share,
                       float *restrict out) {
  const float *a = pair->values[0] + first, *b = pair->values[1] + first;
  for (int i = 0; i < count; i++)
    out[i] = a[i] * (1 - share) + b[i] * share;
}

static void sample_row(const Sampling *sampling, ptrdiff_t start, float *restrict row) {
  const OzVoxels *voxels = &sampling->source->voxels;
  const Taps *taps = sampling->taps[0];
  const float slope = (float)voxels->slope, intercept = (float)voxels->intercept;
  const float missing = sampling->source->missing;
  switch (voxels->type) {
#define SAMPLE_ROW(name, type)                                                                     \
  case name:                                                                                       \
    for (int x = 0; x < sampling->counts[0]; x++) {                                                \
      const float a = (float)((const type *)voxels->data)[start + taps[x].offsets[0]];             \
      const float b = (float)((const type *)voxels->data)[start + taps[x].offsets[1]];             \
      const float value = (a + (b - a) * taps[x].share) * slope + intercept;                       \
      row[x] = isfinite(value) ? value : missing;                                                  \
    }                                                                                              \
    break;
    OZ_FOR_EACH_SCALAR(SAMPLE_ROW)
#undef SAMPLE_ROW
  }
}

static void sample_plane(const Sampling *sampling, ptrdiff_t start, float *plane) {
  const int width = sampling->counts[0];
  g_autofree float *values = g_new0(float, (size_t)2 * width);
  Pair rows = {{NO_OFFSET, NO_OFFSET}, {values, values + width}};
  for (int y = 0; y < sampling->counts[1]; y++) {
    const Taps *down = &sampling->taps[1][y];
    for (int end = 0; end < 2; end++)
      if (pair_moves(&rows, down, end))
        sample_row(sampling, start + down->offsets[end], rows.values[end]);
    pair_blend(&rows, 0, width, down->share, plane + (size_t)y * width);
  }
}

static void sample(OzField *field, const Source *source) {
  memset(field->values, 0, oz_field_count(field) * sizeof *field->values);
  Sampling sampling = {.source = source};
  int ranges[3][2];
  for (int axis = 0; axis < 3; axis++) {
    find_range(field, source, axis, ranges[axis]);
    sampling.counts[axis] = ranges[axis][1] - ranges[axis][0];
    if (sampling.counts[axis] == 0)
      return;
  }
  Taps *taps[3];
  for (int axis = 0; axis < 3; axis++) {
    taps[axis] = find_taps(field, source, axis);
    sampling.taps[axis] = taps[axis] + ranges[axis][0];
  }
  const size_t width = sampling.counts[0], area = width * sampling.counts[1];
#pragma omp parallel
  {
    g_autofree float *values = g_new0(float, 2 * area);
    Pair planes = {{NO_OFFSET, NO_OFFSET}, {values, values + area}};
#pragma omp for schedule(dynamic, 16)
    for (int z = 0; z < sampling.counts[2]; z++) {
      const Taps *deep = &sampling.taps[2][z];
      for (int end = 0; end < 2; end++)
        if (pair_moves(&planes, deep, end))
          sample_plane(&sampling, source->axes.origin + deep->offsets[end], planes.values[end]);
      for (int y = 0; y < sampling.counts[1]; y++)
        pair_blend(&planes, y * width, (int)width, deep->share,
                   oz_field_row(field, ranges[1][0] + y, ranges[2][0] + z) + ranges[0][0]);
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
 * field's. Those values are counted in the grid's direction, from the one at `offset`. */
typedef struct {
  int first, count, n_values;
  ptrdiff_t offset, stride;
  int *below, *weights; /* for each voxel */
  int *reaching;        /* for each value and one more, the first voxel that is not before it */
} Line;

static Line find_line(const OzField *field, const OzBox *positive, const OzAxes *axes, int axis) {
  const int low = MAX(positive->first[axis] - 1, 0);
  const int high = MIN(positive->last[axis] + 1, field->size[axis] - 1);
  const gboolean reversed = axes->stride[axis] < 0;
  const ptrdiff_t stride =
      (ptrdiff_t[3]){1, field->size[0], (ptrdiff_t)field->size[0] * field->size[1]}[axis];
  Line line = {.n_values = high - low + 1,
               .offset = (reversed ? high : low) * stride,
               .stride = reversed ? -stride : stride,
               .below = g_new0(int, axes->size[axis]),
               .weights = g_new0(int, axes->size[axis]),
               .reaching = g_new0(int, high - low + 2)};
  for (int i = 0; i < axes->size[axis]; i++) {
    const double at =
        (reverse_if_needed(axes, axis, i) * axes->spacing[axis] - field->first[axis]) / field->step;
    if (at < low - 0.5 || at > high + 0.5)
      continue;
    const int from_low = (int)lround((CLAMP(at, low, high) - low) * WEIGHT_UNIT);
    const int units = reversed ? (high - low) * WEIGHT_UNIT - from_low : from_low;
    line.first = line.count == 0 ? i : line.first;
    line.below[line.count] = units / WEIGHT_UNIT;
    line.weights[line.count++] = units % WEIGHT_UNIT;
  }
  for (int value = 0, x = 0; value <= line.n_values; value++) {
    while (x < line.count && line.below[x] < value)
      x++;
    line.reaching[value] = x;
  }
  return line;
}

/* Between row `below` and the next, which need not exist if its weight is 0. */
static void blend(const int *rows, size_t length, int below, int weight, int *restrict out) {
  const int *a = rows + below * length, *b = weight > 0 ? a + length : a;
  for (size_t i = 0; i < length; i++)
    out[i] = a[i] * (WEIGHT_UNIT - weight) + b[i] * weight;
}

/* Voxels between values of one sign have that sign too, and are passed over. */
static void add_positive(const Line *line, const int *row, int y, int z, GArray *runs) {
  int start = -1;
  for (int x = 0; x < line->count;) {
    const int below = line->below[x], weight = line->weights[x];
    const gboolean positive = row[below] * (WEIGHT_UNIT - weight) + row[below + 1] * weight > 0;
    if (!positive && start >= 0)
      g_array_append_val(runs, ((OzRowRun){line->first + start, y, z, x - start}));
    start = !positive ? -1 : start < 0 ? x : start;
    int unlike = below;
    while (unlike < line->n_values && (row[unlike] > 0) == positive)
      unlike++;
    x = MAX(x + 1, line->reaching[MAX(unlike - 1, 0)]);
  }
  if (start >= 0)
    g_array_append_val(runs, ((OzRowRun){line->first + start, y, z, line->count - start}));
}

/* In the grid's order and direction. */
static int *round_scores(const OzField *field, const Line lines[3]) {
  const size_t width = lines[0].n_values, area = width * lines[1].n_values;
  int *scores = g_new(int, area *lines[2].n_values);
  const float *corner = field->values + lines[0].offset + lines[1].offset + lines[2].offset;
#pragma omp parallel for schedule(dynamic, 4)
  for (int k = 0; k < lines[2].n_values; k++) {
    int *score = scores + k * area;
    for (int j = 0; j < lines[1].n_values; j++)
      for (int i = 0; i < lines[0].n_values; i++) {
        const float value = corner[i * lines[0].stride + j * lines[1].stride + k * lines[2].stride];
        *score++ = (int)((value > -MOST_SCORE ? MIN(value, MOST_SCORE) : -MOST_SCORE) * SCORE_UNIT);
      }
  }
  return scores;
}

static GArray *find_slice_runs(const int *scores, const Line lines[3], int k) {
  GArray *runs = oz_row_runs_new();
  const size_t width = lines[0].n_values, area = width * lines[1].n_values;
  g_autofree int *plane = g_new0(int, area), *row = g_new0(int, width + 1);
  blend(scores, area, lines[2].below[k], lines[2].weights[k], plane);
  for (int j = 0; j < lines[1].count; j++) {
    blend(plane, width, lines[1].below[j], lines[1].weights[j], row);
    add_positive(&lines[0], row, lines[1].first + j, lines[2].first + k, runs);
  }
  return runs;
}

GArray *oz_field_to_runs(const OzField *field, const OzAxes *axes) {
  GArray *runs = oz_row_runs_new();
  const OzBox positive = find_above(field, 0);
  if (oz_box_is_empty(&positive))
    return runs;
  Line lines[3] = {0};
  for (int axis = 0; axis < 3; axis++)
    lines[axes->grid_axis[axis]] = find_line(field, &positive, axes, axis);
  g_autofree int *scores = round_scores(field, lines);
  g_autofree GArray **slices = g_new0(GArray *, lines[2].count);
#pragma omp parallel for schedule(dynamic, 4)
  for (int k = 0; k < lines[2].count; k++)
    slices[k] = find_slice_runs(scores, lines, k);
  for (int k = 0; k < lines[2].count; k++) {
    g_array_append_vals(runs, slices[k]->data, slices[k]->len);
    g_array_unref(slices[k]);
  }
  for (int axis = 0; axis < 3; axis++) {
    g_free(lines[axis].below);
    g_free(lines[axis].weights);
    g_free(lines[axis].reaching);
  }
  return runs;
}
