#include "engine/segment/prompt/oz-prompt.h"

#include <math.h>

#include "engine/labels/oz-polygon.h"

/* In voxels. A stroke is followed in steps this long. */
#define STROKE_STEP 0.25
/* No pointer gets this far from a scan, and it bounds the steps of a stroke. */
#define FARTHEST 1e5

static void add_voxel(GArray *runs, const OzGrid *grid, const double place[3]) {
  const int voxel[3] = {(int)floor(place[0] + 0.5), (int)floor(place[1] + 0.5),
                        (int)floor(place[2] + 0.5)};
  if (oz_grid_contains(grid, voxel))
    g_array_append_val(runs, ((OzRowRun){voxel[0], voxel[1], voxel[2], 1}));
}

/* Takes `voxels`, among which some may stand twice. */
static GArray *join(GArray *voxels) {
  g_array_sort(voxels, oz_row_run_compare);
  GArray *runs = oz_row_runs_new();
  const OzRowRun *all = (const OzRowRun *)voxels->data;
  for (guint i = 0; i < voxels->len; i++)
    if (i == 0 || oz_row_run_compare(&all[i - 1], &all[i]) != 0)
      oz_row_runs_add(runs, all[i]);
  g_array_unref(voxels);
  return runs;
}

static GArray *trace(const OzPrompt *prompt, const OzGrid *grid) {
  GArray *voxels = oz_row_runs_new();
  add_voxel(voxels, grid, prompt->points[0]);
  for (guint i = 1; i < prompt->n_points; i++) {
    const double *from = prompt->points[i - 1], *to = prompt->points[i];
    const double way[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    /* An odd number, so that no step between two centres ends on a voxel's face. */
    const int steps = (int)(fmax(fabs(way[0]), fmax(fabs(way[1]), fabs(way[2]))) / STROKE_STEP) | 1;
    for (int step = 1; step <= steps; step++)
      add_voxel(voxels, grid,
                (double[3]){from[0] + way[0] * step / steps, from[1] + way[1] * step / steps,
                            from[2] + way[2] * step / steps});
  }
  return join(voxels);
}

/* From the largest triangle on the first corner, which suits a lasso that crosses itself too.
 * Returns the axis that is nearest to the normal, or -1 if the corners lie on a line. */
static int find_plane(OzPrompt *prompt) {
  const double *first = prompt->points[0];
  int axis = -1;
  double largest = 1e-9;
  for (guint i = 2; i < prompt->n_points; i++) {
    const double *p = prompt->points[i - 1], *q = prompt->points[i];
    double normal[3];
    for (int a = 0, b = 1, c = 2; a < 3; b = c, c = a++)
      normal[a] = (p[b] - first[b]) * (q[c] - first[c]) - (p[c] - first[c]) * (q[b] - first[b]);
    for (int a = 0; a < 3; a++) {
      if (fabs(normal[a]) <= largest)
        continue;
      largest = fabs(normal[a]);
      axis = a;
      for (int b = 0; b < 3; b++)
        prompt->normal[b] = normal[b] / normal[a];
    }
  }
  for (int a = 0; a < 3; a++)
    prompt->offset += prompt->normal[a] * first[a];
  return axis;
}

static GArray *fill(OzPrompt *prompt, const OzGrid *grid) {
  const int axis = find_plane(prompt);
  GArray *voxels = oz_row_runs_new();
  if (axis < 0)
    return voxels;
  const int across = axis == 0 ? 1 : 0, down = axis == 2 ? 1 : 2;
  g_autoptr(GArray) corners = g_array_new(FALSE, FALSE, sizeof(OzPixelPoint));
  for (guint i = 0; i < prompt->n_points; i++)
    g_array_append_val(corners,
                       ((OzPixelPoint){prompt->points[i][across], prompt->points[i][down]}));
  const OzBox bounds = {{0, 0, 0}, {grid->size[across] - 1, grid->size[down] - 1, 0}};
  g_autoptr(GArray) pixels = oz_polygon_fill(&corners, 1, OZ_FILL_NONZERO, &bounds);
  for (guint i = 0; i < pixels->len; i++) {
    const OzRowRun run = g_array_index(pixels, OzRowRun, i);
    for (int x = run.x; x < run.x + run.length; x++) {
      double place[3];
      place[across] = x;
      place[down] = run.y;
      place[axis] = prompt->offset - prompt->normal[across] * x - prompt->normal[down] * run.y;
      add_voxel(voxels, grid, place);
    }
  }
  return join(voxels);
}

OzPrompt *oz_prompt_new(OzPromptKind kind, const OzGrid *grid, const double (*points)[3],
                        guint n_points) {
  g_return_val_if_fail(n_points > 0, NULL);
  for (guint i = 0; i < n_points; i++)
    if (!(fabs(points[i][0]) + fabs(points[i][1]) + fabs(points[i][2]) < FARTHEST))
      return NULL;
  g_autoptr(OzPrompt) prompt = g_atomic_rc_box_new0(OzPrompt);
  prompt->kind = kind;
  prompt->n_points = n_points;
  prompt->points = g_memdup2(points, n_points * sizeof *points);
  prompt->runs = kind == OZ_PROMPT_ENCLOSURE ? fill(prompt, grid) : trace(prompt, grid);
  return prompt->runs->len > 0 ? g_steal_pointer(&prompt) : NULL;
}

OzPrompt *oz_prompt_ref(OzPrompt *prompt) {
  return g_atomic_rc_box_acquire(prompt);
}

static void prompt_clear(gpointer data) {
  OzPrompt *prompt = data;
  g_free(prompt->points);
  g_array_unref(prompt->runs);
}

void oz_prompt_unref(OzPrompt *prompt) {
  g_atomic_rc_box_release_full(prompt, prompt_clear);
}

/* Those of the runs' voxels through which the enclosure's plane passes. */
static GArray *cut_by_plane(const OzPrompt *prompt, const GArray *runs) {
  GArray *cut = oz_row_runs_new();
  const double *normal = prompt->normal;
  for (guint i = 0; i < runs->len; i++) {
    const OzRowRun run = g_array_index(runs, OzRowRun, i);
    const double rest = prompt->offset - normal[1] * run.y - normal[2] * run.z;
    double first = run.x, last = run.x + run.length - 1;
    if (fabs(normal[0]) > 1e-9) {
      const double middle = rest / normal[0], reach = 0.5 / fabs(normal[0]);
      first = fmax(first, floor(middle - reach) + 1);
      last = fmin(last, floor(middle + reach));
    } else if (floor(rest + 0.5) != 0) {
      continue;
    }
    if (first <= last)
      g_array_append_val(cut, ((OzRowRun){(int)first, run.y, run.z, (int)(last - first) + 1}));
  }
  return cut;
}

GArray *oz_prompt_enforce(const OzPrompt *prompt, const GArray *runs) {
  if (prompt->kind == OZ_PROMPT_INSIDE)
    return oz_row_runs_unite(runs, prompt->runs);
  if (prompt->kind == OZ_PROMPT_OUTSIDE)
    return oz_row_runs_subtract(runs, prompt->runs);
  g_autoptr(GArray) in_plane = cut_by_plane(prompt, runs);
  g_autoptr(GArray) beyond = oz_row_runs_subtract(in_plane, prompt->runs);
  return oz_row_runs_subtract(runs, beyond);
}
