#include "engine/labels/oz-flood.h"

#define WORD_BITS 64

/* Coordinates in this file count from the box's first corner. */
struct _OzFlood {
  const OzGrid *grid;
  OzBox box;
  int size[3];
  OzConnectivity join;
  OzOpenFunc is_open;
  gconstpointer data;
  GCancellable *cancellable;

  guint64 **rows; /* the open voxels as bits, with a closed one after the last; NULL until needed */
  guint8 *scratch;
  GArray *spans;   /* Span, closed already, whose neighbours are still to be looked at */
  size_t next_row; /* all before it are closed */
};

typedef struct {
  int first, last, j, k;
} Span;

static size_t count_rows(const OzFlood *self) {
  return (size_t)self->size[1] * self->size[2];
}

OzFlood *oz_flood_new(const OzGrid *grid, const OzBox *box, OzConnectivity join, OzOpenFunc is_open,
                      gconstpointer data, GCancellable *cancellable) {
  OzFlood *self = g_new(OzFlood, 1);
  *self = (OzFlood){.grid = grid,
                    .box = *box,
                    .join = join,
                    .is_open = is_open,
                    .data = data,
                    .cancellable = cancellable,
                    .spans = g_array_new(FALSE, FALSE, sizeof(Span))};
  for (int axis = 0; axis < 3; axis++)
    self->size[axis] = box->last[axis] - box->first[axis] + 1;
  self->rows = g_new0(guint64 *, count_rows(self));
  self->scratch = g_malloc(self->size[0]);
  return self;
}

void oz_flood_free(OzFlood *self) {
  for (size_t row = 0; row < count_rows(self); row++)
    g_free(self->rows[row]);
  g_free(self->rows);
  g_free(self->scratch);
  g_array_unref(self->spans);
  g_free(self);
}

static guint64 *get_row(OzFlood *self, int j, int k) {
  guint64 **row = &self->rows[(size_t)k * self->size[1] + j];
  if (*row != NULL)
    return *row;
  const int *corner = self->box.first;
  self->is_open(self->data, (int[]){corner[0], corner[1] + j, corner[2] + k}, self->size[0],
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

/* Closes and queues every open span of a row that reaches into `where`. */
static void enter(OzFlood *self, Span where) {
  if (where.j < 0 || where.j >= self->size[1] || where.k < 0 || where.k >= self->size[2])
    return;
  guint64 *bits = get_row(self, where.j, where.k);
  const int last = MIN(where.last, self->size[0] - 1);
  for (int i = MAX(where.first, 0); (i = find_open(bits, i, last)) <= last;) {
    while (i > 0 && is_set(bits, i - 1))
      i--;
    Span span = {i, i, where.j, where.k};
    for (; is_set(bits, i); i++)
      bits[i / WORD_BITS] &= ~((guint64)1 << (i % WORD_BITS));
    span.last = i - 1;
    g_array_append_val(self->spans, span);
  }
}

/* `runs` can be NULL. */
static size_t spread(OzFlood *self, GArray *runs, size_t most) {
  const int corners = self->join == OZ_CONNECT_CORNERS, *origin = self->box.first;
  size_t count = 0;
  while (self->spans->len > 0 && count <= most && !g_cancellable_is_cancelled(self->cancellable)) {
    const Span span = g_array_index(self->spans, Span, self->spans->len - 1);
    const int length = span.last - span.first + 1;
    g_array_set_size(self->spans, self->spans->len - 1);
    count += length;
    if (runs != NULL)
      oz_runs_add(runs,
                  oz_grid_row_start(self->grid, origin[1] + span.j, origin[2] + span.k) +
                      origin[0] + span.first,
                  length, 0, 0);
    for (int dk = -1; dk <= 1; dk++)
      for (int dj = -1; dj <= 1; dj++)
        if (ABS(dj) + ABS(dk) == 1 || (corners && dj * dk != 0))
          enter(self, (Span){span.first - corners, span.last + corners, span.j + dj, span.k + dk});
  }
  return count;
}

size_t oz_flood_take(OzFlood *self, const int seed[3], GArray *runs) {
  const int *origin = self->box.first, i = seed[0] - origin[0];
  enter(self, (Span){i, i, seed[1] - origin[1], seed[2] - origin[2]});
  return spread(self, runs, G_MAXSIZE);
}

gboolean oz_flood_take_small(OzFlood *self, const int seed[3], size_t most, GArray *runs) {
  const int *origin = self->box.first, i = seed[0] - origin[0];
  enter(self, (Span){i, i, seed[1] - origin[1], seed[2] - origin[2]});
  const size_t count = spread(self, runs, most);
  g_array_set_size(self->spans, 0);
  return count > 0 && count <= most;
}

size_t oz_flood_take_next(OzFlood *self, GArray *runs) {
  for (; self->next_row < count_rows(self); self->next_row++) {
    const int j = (int)(self->next_row % self->size[1]), k = (int)(self->next_row / self->size[1]);
    const int i = find_open(get_row(self, j, k), 0, self->size[0] - 1);
    if (i < self->size[0]) {
      enter(self, (Span){i, i, j, k});
      return spread(self, runs, G_MAXSIZE);
    }
  }
  return 0;
}

void oz_flood_close_outside(OzFlood *self, int n_axes) {
  const int last = self->size[0] - 1;
  for (int k = 0; k < self->size[2]; k++) {
    for (int j = 0; j < self->size[1]; j++) {
      if (j == 0 || j == self->size[1] - 1 || (n_axes == 3 && (k == 0 || k == self->size[2] - 1)))
        enter(self, (Span){0, last, j, k});
      enter(self, (Span){0, 0, j, k});
      enter(self, (Span){last, last, j, k});
      spread(self, NULL, G_MAXSIZE);
    }
  }
}
