/* Resampling must equal PyTorch's interpolate() without aligned corners, down to its single
 * precision: at a zoom of 1.5, every third voxel lies exactly between two labels. */
#include "engine/segment/prompt/oz-interactive-pass.h"

#include "engine/labels/oz-row-runs-geometry.h"
#include "engine/segment/prompt/oz-interactive-marks.h"

/* A face has changed when so many of its voxels differ, or when fewer do and its area in the
 * structure has grown or shrunk by this factor. */
#define MANY_CHANGES 1500
#define FEW_CHANGES 100
#define AREA_FACTOR 1.2

OzBox oz_interactive_pass_find_view(const OzInteractivePass *pass, const int centre[3],
                                    double zoom) {
  OzBox view;
  for (int axis = 0; axis < 3; axis++) {
    const int size = (int)nearbyint(pass->patch[axis] * zoom);
    view.first[axis] = centre[axis] - size / 2;
    view.last[axis] = view.first[axis] + size - 1;
  }
  return view;
}

static size_t count_patch(const OzInteractivePass *pass) {
  return (size_t)pass->patch[0] * pass->patch[1] * pass->patch[2];
}

static size_t row_start(const OzInteractivePass *pass, int y, int z) {
  return ((size_t)z * pass->patch[1] + y) * pass->patch[0];
}

/* The two values that linear interpolation reads. */
typedef struct {
  int index[2];
  float weight[2];
} Taps;

/* For each of `to` values, among `from` that span the same length. */
static Taps *new_taps(int from, int to) {
  Taps *taps = g_new0(Taps, to);
  const float scale = (float)from / (float)to;
  for (int i = 0; i < to; i++) {
    const float place = fmaxf(fmaf(scale, (float)i + 0.5f, -0.5f), 0);
    const int below = MIN((int)place, from - 1);
    const float beyond = place - (float)below;
    taps[i] = (Taps){{below, MIN(below + 1, from - 1)}, {1 - beyond, beyond}};
  }
  return taps;
}

/* The input */

/* Also sets the other channels to 0, as the scan is beyond its faces. */
static void write_scan(const OzInteractivePass *pass, const OzBox *view) {
  const int width = oz_box_size(view, 0), channels = pass->model->plans->n_channels;
  g_autofree Taps *across = new_taps(width, pass->patch[0]);
  g_autofree Taps *down = new_taps(oz_box_size(view, 1), pass->patch[1]);
  g_autofree Taps *deep = new_taps(oz_box_size(view, 2), pass->patch[2]);
  const OzBox seen = oz_box_intersect(view, &pass->scan);
#pragma omp parallel for schedule(dynamic)
  for (int z = 0; z < pass->patch[2]; z++) {
    g_autofree float *line = g_new0(float, width);
    for (int y = 0; y < pass->patch[1]; y++) {
      float *row = pass->common->runners->input + row_start(pass, y, z) * channels;
      memset(row, 0, sizeof *row * pass->patch[0] * channels);
      for (int i = 0; i < 4; i++) {
        const int first[3] = {seen.first[0], view->first[1] + down[y].index[i % 2],
                              view->first[2] + deep[z].index[i / 2]};
        const float weight = down[y].weight[i % 2] * deep[z].weight[i / 2];
        if (weight == 0 || !oz_box_contains(&seen, first))
          continue;
        oz_intensity_read(&pass->intensity, &pass->common->voxels, NULL,
                          oz_axes_index(&pass->axes, first[0], first[1], first[2]),
                          pass->axes.stride[0], oz_box_size(&seen, 0),
                          line + (first[0] - view->first[0]));
        for (int x = 0; x < pass->patch[0]; x++)
          row[(size_t)x * channels] += weight * (line[across[x].index[0]] * across[x].weight[0] +
                                                 line[across[x].index[1]] * across[x].weight[1]);
      }
    }
  }
}

/* Whole numbers from `first` to before `end`. */
typedef struct {
  int first, end;
} Span;

/* Those of `to` cells that a span of `from` cells touches, when both cover the same length. */
static Span touch(Span span, int from, int to) {
  return (Span){span.first * to / from, (span.end * to + from - 1) / from};
}

static int count_touched(int cell, int from, int to) {
  const Span span = touch((Span){cell, cell + 1}, from, to);
  return span.end - span.first;
}

/* A voxel of the patch is the plain mean of all the view's voxels that it touches. */
static void add_runs(const OzInteractivePass *pass, const OzBox *view, const GArray *runs,
                     int channel, float value) {
  int size[3];
  for (int axis = 0; axis < 3; axis++)
    size[axis] = view->last[axis] - view->first[axis] + 1;
  const int *patch = pass->patch, channels = pass->model->plans->n_channels;
  g_autoptr(GArray) seen = oz_row_runs_clip(runs, view);
  for (guint i = 0; i < seen->len; i++) {
    const OzRowRun run = g_array_index(seen, OzRowRun, i);
    const int first[3] = {run.x - view->first[0], run.y - view->first[1], run.z - view->first[2]};
    const Span along = {first[0], first[0] + run.length}, xs = touch(along, size[0], patch[0]);
    const Span ys = touch((Span){first[1], first[1] + 1}, size[1], patch[1]);
    const Span zs = touch((Span){first[2], first[2] + 1}, size[2], patch[2]);
    for (int z = zs.first; z < zs.end; z++) {
      for (int y = ys.first; y < ys.end; y++) {
        const int rows = count_touched(y, patch[1], size[1]) * count_touched(z, patch[2], size[2]);
        float *row = pass->common->runners->input + row_start(pass, y, z) * channels + channel;
        for (int x = xs.first; x < xs.end; x++) {
          const Span cell = touch((Span){x, x + 1}, patch[0], size[0]);
          const int covered = MIN(cell.end, along.end) - MAX(cell.first, along.first);
          row[(size_t)x * channels] +=
              value * (float)covered / (float)(rows * (cell.end - cell.first));
        }
      }
    }
  }
}

static void write_marks(const OzInteractivePass *pass, const OzBox *view, double zoom) {
  const OzBox widening = oz_box_of_radius((int)(2 * zoom - 1) / 2), none = oz_box_of_radius(0);
  g_autoptr(GArray) written = oz_row_runs_new();
  for (guint i = 0; i < pass->marks->len; i++) {
    const OzInteractiveMark *mark = &g_array_index(pass->marks, OzInteractiveMark, i);
    if (i > 0 && mark[-1].channel != mark->channel)
      g_array_set_size(written, 0);
    g_autoptr(GArray) seen = oz_row_runs_clip(mark->runs, view);
    if (seen->len == 0)
      continue;
    g_autoptr(GArray) wide = oz_row_runs_dilate(seen, mark->is_thin ? &widening : &none);
    g_autoptr(GArray) greater = g_steal_pointer(&written);
    g_autoptr(GArray) fresh = oz_row_runs_subtract(wide, greater);
    add_runs(pass, view, fresh, mark->channel, mark->value);
    written = oz_row_runs_unite(greater, fresh);
  }
}

/* The output */

/* The graph ends before the classifier. Of its two scores, only the difference matters. */
static guint8 *classify(const OzInteractivePass *pass, OzPatchOutput output) {
  const OzEnsemble *ensemble = pass->model->ensemble;
  const size_t features = ensemble->features, count = count_patch(pass);
  g_autofree float *weights = g_new(float, features);
  for (size_t i = 0; i < features; i++) {
    const float *classes = ensemble->weight + i * ensemble->padded_classes;
    weights[i] = classes[1] - classes[0];
  }
  guint8 *labels = g_malloc(count);
#pragma omp parallel for schedule(dynamic, 16384)
  for (size_t voxel = 0; voxel < count; voxel++) {
    float score = ensemble->bias[1] - ensemble->bias[0];
    if (output.singles != NULL) {
#pragma omp simd reduction(+ : score)
      for (size_t i = 0; i < features; i++)
        score += weights[i] * output.singles[voxel * features + i];
    } else {
      for (size_t i = 0; i < features; i++)
        score += weights[i] * oz_half_to_float(output.halves[voxel * features + i]);
    }
    labels[voxel] = score > 0;
  }
  return labels;
}

guint8 *oz_interactive_pass_run(const OzInteractivePass *pass, const int centre[3], double zoom,
                                const GArray *mask, GError **error) {
  const OzPromptPass *common = pass->common;
  const OzBox view = oz_interactive_pass_find_view(pass, centre, zoom);
  write_scan(pass, &view);
  add_runs(pass, &view, mask, pass->model->prompt_encoding->mask_channel, 1);
  write_marks(pass, &view, zoom);
  const OzPatch patch = {.input = common->runners->input, .cancellable = common->cancellable};
  OzPatchOutput output;
  if (!common->backend->run_patch(common->runners->patches, &patch, &output, error))
    return NULL;
  return classify(pass, output);
}

/* For each voxel of the view along an axis, the patch's that takes it as its nearest, or -1. */
static int *new_nearest(int view, int patch) {
  int *cells = g_new(int, view);
  for (int i = 0; i < view; i++)
    cells[i] = -1;
  for (int i = 0; i < patch; i++)
    cells[MIN((int)((float)i * ((float)view / (float)patch)), view - 1)] = i;
  return cells;
}

static guint8 *shrink(const OzInteractivePass *pass, const OzBox *view, const GArray *mask) {
  g_autofree int *xs = new_nearest(oz_box_size(view, 0), pass->patch[0]);
  g_autofree int *ys = new_nearest(oz_box_size(view, 1), pass->patch[1]);
  g_autofree int *zs = new_nearest(oz_box_size(view, 2), pass->patch[2]);
  g_autoptr(GArray) seen = oz_row_runs_clip(mask, view);
  guint8 *labels = g_malloc0(count_patch(pass));
  for (guint i = 0; i < seen->len; i++) {
    const OzRowRun run = g_array_index(seen, OzRowRun, i);
    const int y = ys[run.y - view->first[1]], z = zs[run.z - view->first[2]];
    const int *cells = xs + (run.x - view->first[0]);
    for (int x = 0; y >= 0 && z >= 0 && x < run.length; x++)
      if (cells[x] >= 0)
        labels[row_start(pass, y, z) + cells[x]] = 1;
  }
  return labels;
}

gboolean oz_interactive_pass_changes_face(const OzInteractivePass *pass, const OzBox *view,
                                          const guint8 *labels, const GArray *mask) {
  g_autofree guint8 *before = shrink(pass, view, mask);
  for (int face = 0; face < 6; face++) {
    const int axis = face / 2, across = (axis + 1) % 3, down = (axis + 2) % 3;
    int voxel[3], old_area = 0, new_area = 0, changes = 0;
    voxel[axis] = face % 2 == 0 ? 0 : pass->patch[axis] - 1;
    for (voxel[down] = 0; voxel[down] < pass->patch[down]; voxel[down]++) {
      for (voxel[across] = 0; voxel[across] < pass->patch[across]; voxel[across]++) {
        const size_t i = row_start(pass, voxel[1], voxel[2]) + voxel[0];
        old_area += before[i];
        new_area += labels[i];
        changes += before[i] != labels[i];
      }
    }
    if (changes > MANY_CHANGES ||
        (changes > FEW_CHANGES && MAX(old_area, new_area) > AREA_FACTOR * MIN(old_area, new_area)))
      return TRUE;
  }
  return FALSE;
}

typedef struct {
  const OzInteractivePass *pass;
  const OzBox *view;
  const guint8 *labels;
  const Taps *taps[3];
} Enlargement;

static float blend(const Taps *taps, float first, float second) {
  return first * taps->weight[0] + second * taps->weight[1];
}

static void enlarge_row_cb(gconstpointer data, const int first[3], int count, guint8 *passes) {
  const Enlargement *self = data;
  const Taps *across = self->taps[0] + (first[0] - self->view->first[0]);
  const Taps *down = self->taps[1] + (first[1] - self->view->first[1]);
  const Taps *deep = self->taps[2] + (first[2] - self->view->first[2]);
  const guint8 *rows[4];
  gboolean is_empty = TRUE;
  for (int i = 0; i < 4; i++) {
    rows[i] = self->labels + row_start(self->pass, down->index[i % 2], deep->index[i / 2]);
    is_empty = is_empty && memchr(rows[i], 1, self->pass->patch[0]) == NULL;
  }
  memset(passes, 0, count);
  for (int x = 0; !is_empty && x < count; x++) {
    float values[4];
    for (int i = 0; i < 4; i++)
      values[i] = blend(&across[x], rows[i][across[x].index[0]], rows[i][across[x].index[1]]);
    passes[x] =
        blend(deep, blend(down, values[0], values[1]), blend(down, values[2], values[3])) >= 0.5f;
  }
}

GArray *oz_interactive_pass_enlarge(const OzInteractivePass *pass, const OzBox *view,
                                    const guint8 *labels, const OzBox *part) {
  g_autofree Taps *across = new_taps(pass->patch[0], oz_box_size(view, 0));
  g_autofree Taps *down = new_taps(pass->patch[1], oz_box_size(view, 1));
  g_autofree Taps *deep = new_taps(pass->patch[2], oz_box_size(view, 2));
  const Enlargement enlargement = {pass, view, labels, {across, down, deep}};
  return oz_row_runs_select(part, enlarge_row_cb, &enlargement);
}
