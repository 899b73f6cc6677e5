/* Finding the surfaces of many structures in one sweep over a label map, and measuring them. */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/labels/oz-runs.h"
#include "engine/metrics/oz-compare-private.h"

/* Structures are taken in batches of about this many surface voxels, at 24 bytes each. */
#define BATCH_POINTS 2500000

/* For n voxels, organs have about this many times n^(2/3) on their surface. A ball has 4. */
#define ROUGHNESS 10

/* Voxels of a row that are tested together for having no surface. */
#define STRETCH 16

typedef struct {
  const int *size;
  const guint16 *slots;
  int flat_axis;      /* that a 2D mask lacks, or -1 */
  double steps[3][3]; /* millimetres along each perpendicular axis, for a step along each axis */
  OzBoundary *surfaces;
} Sweep;

/* Turns patient space so that the grid lies along its axes as far as any shear allows, which keeps
 * distances as they are and boxes around the points tight. This is the Cholesky factor of the
 * products of the grid's axes. */
static void find_steps(const OzGrid *grid, double steps[3][3]) {
  for (int row = 0; row < 3; row++) {
    for (int axis = row; axis < 3; axis++) {
      double product = 0;
      for (int i = 0; i < 3; i++)
        product += grid->affine[i][row] * grid->affine[i][axis];
      for (int i = 0; i < row; i++)
        product -= steps[i][row] * steps[i][axis];
      steps[row][axis] = axis == row ? sqrt(product) : product / steps[row][row];
    }
  }
}

static gboolean add_point(const Sweep *sweep, OzBoundary *surface, int i, int j, int k) {
  if (surface->count == surface->capacity) {
    size_t capacity = MAX(2 * surface->capacity, 16);
    double(*points)[3] = g_try_realloc_n(surface->points, capacity, sizeof *points);
    if (points == NULL)
      return FALSE;
    surface->points = points;
    surface->capacity = capacity;
  }
  double *point = surface->points[surface->count++];
  for (int row = 0; row < 3; row++)
    point[row] = sweep->steps[row][0] * i + sweep->steps[row][1] * j + sweep->steps[row][2] * k;
  return TRUE;
}

/* Whether a stretch and all its neighbours hold the label of its first voxel. */
static gboolean is_uniform(const guint16 *first, ptrdiff_t line, ptrdiff_t plane) {
  guint16 differences = 0;
#pragma omp simd reduction(| : differences)
  for (int i = 0; i < STRETCH; i++)
    differences |= (first[i - 1] ^ *first) | (first[i + 1] ^ *first) | (first[i - line] ^ *first) |
                   (first[i + line] ^ *first) | (first[i - plane] ^ *first) |
                   (first[i + plane] ^ *first);
  return differences == 0;
}

static gboolean sweep_row(const Sweep *sweep, const guint16 *row, int j, int k) {
  const int *size = sweep->size;
  const guint16 *slots = sweep->slots;
  const int width = size[0], flat = sweep->flat_axis;
  /* Along the axis that a 2D mask lacks, a voxel is its own neighbour. */
  const ptrdiff_t next = flat != 0, line = flat != 1 ? width : 0;
  const ptrdiff_t plane = flat != 2 ? (ptrdiff_t)width * size[1] : 0;
  const gboolean outermost =
      (flat != 1 && (j == 0 || j == size[1] - 1)) || (flat != 2 && (k == 0 || k == size[2] - 1));
  for (int i = 0; i < width; i++) {
    const guint16 *voxel = row + i;
    const int slot = slots[*voxel];
    if (slot == 0) {
      i = (int)oz_runs_find_end(row, i, width) - 1;
      continue;
    }
    if (i % STRETCH == 1 && i + STRETCH < width && !outermost && is_uniform(voxel, line, plane)) {
      i += STRETCH - 1;
      continue;
    }
    gboolean inside = !outermost && i >= next && i < width - next && slots[voxel[-next]] == slot &&
                      slots[voxel[next]] == slot && slots[voxel[-line]] == slot &&
                      slots[voxel[line]] == slot && slots[voxel[-plane]] == slot &&
                      slots[voxel[plane]] == slot;
    if (!inside && !add_point(sweep, &sweep->surfaces[slot], i, j, k))
      return FALSE;
  }
  return TRUE;
}

/* Adds each surface voxel of one side to surfaces[slots[label]]. FALSE when memory ran out. */
static gboolean collect(const OzLabelMaps *maps, OzRole role, const guint16 *slots,
                        OzBoundary *surfaces, GCancellable *cancellable) {
  const int *size = maps->grid->size;
  const guint16 *labels = maps->labels[role];
  Sweep sweep = {.size = size, .slots = slots, .flat_axis = -1, .surfaces = surfaces};
  for (int axis = 0; axis < 3; axis++)
    if (size[axis] == 1)
      sweep.flat_axis = axis;
  find_steps(maps->grid, sweep.steps);
  size_t row = 0;
  for (int k = 0; k < size[2] && !g_cancellable_is_cancelled(cancellable); k++)
    for (int j = 0; j < size[1]; j++, row++)
      if (maps->row_used[row] && !sweep_row(&sweep, labels + row * size[0], j, k))
        return FALSE;
  return TRUE;
}

/* The slots from `first` to before `end` that both sides draw. */
typedef struct {
  const OzLabelMaps *maps;
  const OzGrouping *grouping;
  const OzConfusionCounts *by_slot;
  guint first, end;
} Batch;

static gboolean in_both(const OzConfusionCounts *counts) {
  return counts->in[OZ_ROLE_MASK] > 0 && counts->in[OZ_ROLE_TRUTH] > 0;
}

static gboolean collect_side(const Batch *batch, OzRole role, OzBoundary *surfaces,
                             GCancellable *cancellable) {
  g_autofree guint16 *slots = g_new(guint16, OZ_N_LABELS);
  for (int label = 0; label < OZ_N_LABELS; label++) {
    const guint16 slot = batch->grouping->slot_of[role][label];
    const gboolean taken = slot >= batch->first && slot < batch->end;
    slots[label] = taken && in_both(&batch->by_slot[slot]) ? slot : 0;
  }
  return collect(batch->maps, role, slots, surfaces, cancellable);
}

static gboolean measure_batch(const Batch *batch, OzDistances *results, GCancellable *cancellable) {
  g_autofree OzBoundary *ours = g_new0(OzBoundary, batch->end);
  g_autofree OzBoundary *theirs = g_new0(OzBoundary, batch->end);
  gboolean collected[OZ_N_ROLES], measured = TRUE;
#pragma omp parallel
  {
#pragma omp for schedule(static, 1)
    for (int role = 0; role < OZ_N_ROLES; role++)
      collected[role] =
          collect_side(batch, role, role == OZ_ROLE_MASK ? ours : theirs, cancellable);
#pragma omp for schedule(dynamic) reduction(& : measured)
    for (guint slot = batch->first; slot < batch->end; slot++) {
      if (collected[OZ_ROLE_MASK] && collected[OZ_ROLE_TRUTH] && ours[slot].count > 0 &&
          theirs[slot].count > 0 && !g_cancellable_is_cancelled(cancellable))
        measured &= oz_distance_measure(&ours[slot], &theirs[slot], &results[slot], cancellable);
      g_free(ours[slot].points);
      g_free(theirs[slot].points);
    }
  }
  return collected[OZ_ROLE_MASK] && collected[OZ_ROLE_TRUTH] && measured;
}

/* Moves on to the next slots. FALSE when none is left to measure. */
static gboolean next_batch(Batch *batch) {
  double points = 0;
  batch->first = batch->end;
  for (; batch->end < batch->grouping->slots->len && points < BATCH_POINTS; batch->end++) {
    const OzConfusionCounts *counts = &batch->by_slot[batch->end];
    for (OzRole role = 0; in_both(counts) && role < OZ_N_ROLES; role++)
      points += fmin(counts->in[role], ROUGHNESS * pow(counts->in[role], 2 / 3.0));
  }
  return points > 0;
}

OzDistances *oz_surfaces_measure(const OzLabelMaps *maps, const OzGrouping *grouping,
                                 OzDistanceCache *cache, GCancellable *cancellable,
                                 GError **error) {
  const guint n_slots = grouping->slots->len;
  g_autofree OzConfusionCounts *by_slot = g_new0(OzConfusionCounts, n_slots);
  oz_confusion_counts_add(by_slot, grouping->slot_of, maps->overlaps);
  g_autofree OzDistances *results = g_new(OzDistances, n_slots);
  for (guint slot = 0; slot < n_slots; slot++)
    results[slot] = (OzDistances){NAN, NAN, NAN, NAN, FALSE};

  /* Without its counts, a slot that is known already is in no batch. */
  g_autofree OzDistanceKey *keys =
      cache != NULL && n_slots > 1 ? oz_distance_keys_new(maps, grouping) : NULL;
  for (guint slot = 1; keys != NULL && slot < n_slots; slot++)
    if (in_both(&by_slot[slot]) && oz_distance_cache_find(cache, keys[slot], &results[slot]))
      by_slot[slot] = (OzConfusionCounts){0};

  for (Batch batch = {maps, grouping, by_slot, .end = 1}; next_batch(&batch);) {
    if (!measure_batch(&batch, results, cancellable)) {
      oz_fail(error, OZ_ERROR_NO_MEMORY, _("Not enough memory to measure the surfaces"));
      return NULL;
    }
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return NULL;
    for (guint slot = batch.first; keys != NULL && slot < batch.end; slot++)
      if (in_both(&by_slot[slot]))
        oz_distance_cache_add(cache, keys[slot], results[slot]);
  }
  return g_steal_pointer(&results);
}
