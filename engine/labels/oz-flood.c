#include "engine/labels/oz-flood.h"

#define WORD_BITS 64

/* Coordinates in this file count from the box's first corner. */
struct _OzFlood {
  OzBox box;
  int size[3];
  OzConnectivity connectivity;
  OzRowTest test;
  gconstpointer data;
  GCancellable *cancellable;

  guint64 **rows; /* the open voxels as bits, with a closed one after the last; NULL until needed */
  guint8 *scratch;
  GArray *pending; /* OzRowRun, closed already, whose neighbours are still to be looked at */
};

static size_t count_rows(const OzFlood *self) {
  return (size_t)self->size[1] * self->size[2];
}

OzFlood *oz_flood_new(const OzBox *box, OzConnectivity connectivity, OzRowTest test,
                      gconstpointer data, GCancellable *cancellable) {
  OzFlood *self = g_new(OzFlood, 1);
  *self = (OzFlood){.box = *box,
                    .connectivity = connectivity,
                    .test = test,
                    .data = data,
                    .cancellable = cancellable,
                    .pending = oz_row_runs_new()};
  for (int axis = 0; axis < 3; axis++)
    self->size[axis] = oz_box_size(box, axis);
  self->rows = g_new0(guint64 *, count_rows(self));
  self->scratch = g_malloc(self->size[0]);
  return self;
}

void oz_flood_free(OzFlood *self) {
  for (size_t row = 0; row < count_rows(self); row++)
    g_free(self->rows[row]);
  g_free(self->rows);
  g_free(self->scratch);
  g_array_unref(self->pending);
  g_free(self);
}

static guint64 *get_row(OzFlood *self, int j, int k) {
  guint64 **row = &self->rows[(size_t)k * self->size[1] + j];
  if (*row != NULL)
    return *row;
  const int *corner = self->box.first;
  self->test(self->data, (int[]){corner[0], corner[1] + j, corner[2] + k}, self->size[0],
             self->scratch);
  guint64 *bits = g_new0(guint64, self->size[0] / WORD_BITS + 1);
  for (int i = 0; i < self->size[0]; i++)
    bits[i / WORD_BITS] |= (guint64)(self->scratch[i] != 0) << (i % WORD_BITS);
  return *row = bits;
}

static gboolean is_set(const guint64 *bits, int i) {
  return (bits[i / WORD_BITS] >> (i % WORD_BITS) & 1) != 0;
}

/* The first open voxel from `i` on, or some place after `last`. */
static int find_open(const guint64 *bits, int i, int last) {
  for (; i <= last; i += WORD_BITS - i % WORD_BITS) {
    const guint64 rest = bits[i / WORD_BITS] >> (i % WORD_BITS);
    if (rest != 0)
      return i + __builtin_ctzll(rest);
  }
  return i;
}

/* Closes and queues every open run that reaches into `where`. */
static void enter(OzFlood *self, OzRowRun where) {
  if (where.y < 0 || where.y >= self->size[1] || where.z < 0 || where.z >= self->size[2])
    return;
  guint64 *bits = get_row(self, where.y, where.z);
  const int last = MIN(where.x + where.length, self->size[0]) - 1;
  for (int i = MAX(where.x, 0); (i = find_open(bits, i, last)) <= last;) {
    while (i > 0 && is_set(bits, i - 1))
      i--;
    OzRowRun run = {i, where.y, where.z, 0};
    for (; is_set(bits, i); i++)
      bits[i / WORD_BITS] &= ~((guint64)1 << (i % WORD_BITS));
    run.length = i - run.x;
    g_array_append_val(self->pending, run);
  }
}

static void enter_neighbours(OzFlood *self, OzRowRun run) {
  const int reach = self->connectivity == OZ_CONNECT_CORNERS ? 1 : 0;
  for (int dz = -1; dz <= 1; dz++)
    for (int dy = -1; dy <= 1; dy++)
      if (ABS(dy) + ABS(dz) == 1 || (reach > 0 && dy * dz != 0))
        enter(self, (OzRowRun){run.x - reach, run.y + dy, run.z + dz, run.length + 2 * reach});
}

GArray *oz_flood_take_small(OzFlood *self, const int seed[3], size_t most) {
  const int *origin = self->box.first;
  g_autoptr(GArray) runs = oz_row_runs_new();
  size_t count = 0;
  enter(self, (OzRowRun){seed[0] - origin[0], seed[1] - origin[1], seed[2] - origin[2], 1});
  while (self->pending->len > 0 && count <= most &&
         !g_cancellable_is_cancelled(self->cancellable)) {
    const OzRowRun run = g_array_index(self->pending, OzRowRun, self->pending->len - 1);
    const OzRowRun on_grid = {origin[0] + run.x, origin[1] + run.y, origin[2] + run.z, run.length};
    g_array_set_size(self->pending, self->pending->len - 1);
    g_array_append_val(runs, on_grid);
    count += run.length;
    enter_neighbours(self, run);
  }
  g_array_set_size(self->pending, 0);
  return count > 0 && count <= most ? g_steal_pointer(&runs) : NULL;
}

GArray *oz_flood_take(OzFlood *self, const int seed[3]) {
  GArray *runs = oz_flood_take_small(self, seed, G_MAXSIZE);
  return runs != NULL ? runs : oz_row_runs_new();
}
