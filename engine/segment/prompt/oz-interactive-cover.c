#include "engine/segment/prompt/oz-interactive-cover.h"

#include <math.h>

#include "engine/labels/oz-row-runs-geometry.h"

/* A patch's voxels within this distance of its faces do not count as covered. */
#define MARGIN 24

/* The first candidates lie on a lattice with so many steps along the runs' box. If it misses the
 * runs, it is made twice as fine. */
#define LATTICE_STEPS 4
#define MOST_LATTICES 4

/* How many random voxels compete for each further patch, after a lattice or in place of one. */
#define FEW_DRAWS 10
#define MANY_DRAWS 25

typedef struct {
  const int *patch;
  GArray *uncovered, *centres;
} Cover;

static OzBox find_middle(const Cover *self, const OzRowRun *centre) {
  OzBox box = oz_row_run_box(centre);
  for (int axis = 0; axis < 3; axis++) {
    /* nnInteractive itself cannot zoom with a patch that its margins would fill. */
    const int size = self->patch[axis], margin = size > 2 * MARGIN + 1 ? MARGIN : size / 8;
    box.first[axis] += margin - size / 2;
    box.last[axis] = box.first[axis] + size - 2 * margin - 1;
  }
  return box;
}

/* Each candidate is a run of one uncovered voxel. Returns the middle of the first of the best. */
static OzBox take_best(Cover *self, const GArray *candidates) {
  OzRowRun best = {0};
  size_t most = 0;
  for (guint i = 0; i < candidates->len; i++) {
    const OzRowRun *candidate = &g_array_index(candidates, OzRowRun, i);
    const OzBox middle = find_middle(self, candidate);
    const size_t count = oz_row_runs_count_in(self->uncovered, &middle);
    if (count > most) {
      most = count;
      best = *candidate;
    }
  }
  g_array_append_vals(self->centres, (int[3]){best.x, best.y, best.z}, 1);
  const OzBox middle = find_middle(self, &best);
  g_autoptr(GArray) before = self->uncovered, covered = oz_row_runs_clip(before, &middle);
  self->uncovered = oz_row_runs_subtract(before, covered);
  return middle;
}

static GArray *find_on_lattice(const GArray *runs, const int origin[3], const int steps[3]) {
  GArray *candidates = oz_row_runs_new();
  for (guint i = 0; i < runs->len; i++) {
    const OzRowRun run = g_array_index(runs, OzRowRun, i);
    if ((run.y - origin[1]) % steps[1] != 0 || (run.z - origin[2]) % steps[2] != 0)
      continue;
    for (int x = run.x; x < run.x + run.length; x++)
      if ((x - origin[0]) % steps[0] == 0)
        g_array_append_val(candidates, ((OzRowRun){x, run.y, run.z, 1}));
  }
  return candidates;
}

static void cover_from_lattice(Cover *self) {
  const OzBox box = oz_row_runs_find_box(self->uncovered);
  int steps[3];
  for (int axis = 0; axis < 3; axis++)
    steps[axis] = MAX(1, (int)nearbyint((oz_box_size(&box, axis) - 1.0) / LATTICE_STEPS));
  for (int lattice = 0; lattice < MOST_LATTICES && self->centres->len == 0; lattice++) {
    g_autoptr(GArray) candidates = find_on_lattice(self->uncovered, box.first, steps);
    while (candidates->len > 0) {
      const OzBox middle = take_best(self, candidates);
      for (guint i = candidates->len; i-- > 0;)
        if (oz_box_contains(&middle, oz_row_run_box(&g_array_index(candidates, OzRowRun, i)).first))
          g_array_remove_index(candidates, i);
    }
    for (int axis = 0; axis < 3; axis++)
      steps[axis] = MAX(1, steps[axis] / 2);
  }
}

/* GLib and NumPy share the Mersenne Twister, but NumPy narrows its numbers by masking them and
 * drawing again. */
static guint32 draw_below(GRand *random, guint32 count) {
  if (count <= 1)
    return 0;
  const guint32 bits = G_MAXUINT32 >> (32 - g_bit_storage(count - 1));
  guint32 drawn = count;
  while (drawn >= count)
    drawn = g_rand_int(random) & bits;
  return drawn;
}

static OzRowRun find_voxel(const GArray *runs, guint32 number) {
  const OzRowRun *run = (const OzRowRun *)runs->data;
  for (; number >= (guint32)run->length; run++)
    number -= run->length;
  return (OzRowRun){run->x + (int)number, run->y, run->z, 1};
}

static void cover_at_random(Cover *self, int draws) {
  g_autoptr(GRand) random = g_rand_new_with_seed(0);
  while (self->uncovered->len > 0) {
    const guint32 count = (guint32)oz_row_runs_count(self->uncovered);
    g_autoptr(GArray) candidates = oz_row_runs_new();
    for (int i = 0; i < draws; i++) {
      const OzRowRun voxel = find_voxel(self->uncovered, draw_below(random, count));
      g_array_append_val(candidates, voxel);
    }
    take_best(self, candidates);
  }
}

GArray *oz_interactive_cover(const GArray *runs, const int patch[3]) {
  Cover self = {patch, g_array_copy((GArray *)runs), g_array_new(FALSE, FALSE, sizeof(int[3]))};
  cover_from_lattice(&self);
  cover_at_random(&self, self.centres->len > 0 ? FEW_DRAWS : MANY_DRAWS);
  g_array_unref(self.uncovered);
  return self.centres;
}
