#include "engine/metrics/oz-error-profile.h"

#include "engine/labels/oz-runs.h"
#include "engine/metrics/oz-compare-private.h"

OzErrorProfile *oz_error_profile_new(const OzGrid *grid, guint16 *const paired[OZ_N_ROLES]) {
  OzErrorProfile *self = g_new0(OzErrorProfile, 1);
  self->grid = *grid;
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    self->paired[role] = g_memdup2(paired[role], OZ_N_LABELS * sizeof(guint16));
  for (int axis = 0; axis < 3; axis++)
    self->counts[axis] = g_malloc0_n(grid->size[axis], sizeof *self->counts[axis]);
  return self;
}

void oz_error_profile_free(OzErrorProfile *self) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    g_free(self->paired[role]);
  for (int axis = 0; axis < 3; axis++)
    g_free(self->counts[axis]);
  g_free(self);
}

static OzErrorClass classify(const OzErrorProfile *self, guint16 mask, guint16 truth) {
  return oz_error_class_of(self->paired[OZ_ROLE_MASK][mask], self->paired[OZ_ROLE_TRUTH][truth]);
}

/* Along the rows, a run only marks where the counts rise and fall, so its length costs nothing. */
typedef int Steps[OZ_N_ERROR_KINDS];

static void take_steps(OzErrorProfile *self, Steps *steps) {
  for (OzErrorClass kind = 0; kind < OZ_N_ERROR_KINDS; kind++)
    for (int i = 0, change = 0; i < self->grid.size[0]; i++)
      self->counts[0][i][kind] += change += steps[i][kind];
}

/* Voxels of one row change their label in the mask. While `is_new`, they had no count so far. */
static void move_run(OzErrorProfile *self, Steps *steps, const OzRun *run, gboolean is_new,
                     const guint16 *truth) {
  const int *size = self->grid.size;
  const size_t row = run->start / size[0], limit = run->start + run->length;
  const size_t j = row % size[1], k = row / size[1];
  for (size_t start = run->start, end; start < limit; start = end) {
    end = oz_runs_find_end(truth, start, limit);
    for (int sign = is_new ? 1 : -1; sign <= 1; sign += 2) {
      const OzErrorClass kind = classify(self, sign < 0 ? run->from : run->to, truth[start]);
      if (kind >= OZ_N_ERROR_KINDS)
        continue;
      steps[start - row * size[0]][kind] += sign;
      steps[end - row * size[0]][kind] -= sign;
      self->counts[1][j][kind] += sign * (int)(end - start);
      self->counts[2][k][kind] += sign * (int)(end - start);
    }
  }
}

void oz_error_profile_count(OzErrorProfile *self, const guint16 *mask, const guint16 *truth,
                            GCancellable *cancellable) {
  const size_t width = self->grid.size[0], count = oz_grid_count(&self->grid);
  g_autofree Steps *steps = g_new0(Steps, width + 1);
  for (size_t row = 0; row < count && !g_cancellable_is_cancelled(cancellable); row += width) {
    for (size_t start = row, end; start < row + width; start = end) {
      end = oz_runs_find_end(mask, start, row + width);
      move_run(self, steps, &(OzRun){start, (guint32)(end - start), 0, mask[start]}, TRUE, truth);
    }
  }
  take_steps(self, steps);
}

void oz_error_profile_follow_edit(OzErrorProfile *self, const OzRun *runs, size_t n_runs,
                                  const guint16 *truth) {
  g_autofree Steps *steps = g_new0(Steps, self->grid.size[0] + 1);
  for (size_t i = 0; i < n_runs; i++) {
    oz_runs_read_ahead(runs, n_runs, i, truth);
    move_run(self, steps, &runs[i], FALSE, truth);
  }
  take_steps(self, steps);
}

static guint32 count_errors(const OzErrorProfile *self, int axis, int slice) {
  const guint32 *counts = self->counts[axis][slice];
  return counts[OZ_ERROR_CLASS_MISSED] + counts[OZ_ERROR_CLASS_EXTRA] +
         counts[OZ_ERROR_CLASS_CONFUSED];
}

int oz_error_profile_find_worst(const OzErrorProfile *self, int axis, const guint8 *skipped) {
  int worst = -1;
  guint32 most = 0;
  for (int slice = 0; slice < self->grid.size[axis]; slice++) {
    if ((skipped == NULL || !skipped[slice]) && count_errors(self, axis, slice) > most) {
      most = count_errors(self, axis, slice);
      worst = slice;
    }
  }
  return worst;
}

gboolean oz_error_profile_locate(const OzErrorProfile *self, const guint16 *mask,
                                 const guint16 *truth, int axis, int slice, int voxel[3]) {
  const int *size = self->grid.size, across = axis == 0 ? 1 : 0, down = axis == 2 ? 1 : 2;
  int at[3], longest = 0;
  at[axis] = slice;
  for (at[down] = 0; at[down] < size[down]; at[down]++) {
    int length = 0;
    for (at[across] = 0; at[across] < size[across]; at[across]++) {
      const size_t index = ((size_t)at[2] * size[1] + at[1]) * size[0] + at[0];
      length = classify(self, mask[index], truth[index]) < OZ_N_ERROR_KINDS ? length + 1 : 0;
      if (length > longest) {
        longest = length;
        memcpy(voxel, at, sizeof at);
        voxel[across] -= length / 2;
      }
    }
  }
  return longest > 0;
}
