/* Pieces are found by joining runs along rows, so the cost follows the organs' surfaces. */
#include "engine/segment/oz-postprocess.h"

#include <math.h>

#define NEAR_MM 12.0
#define BESIDE_MM 100.0
#define LARGE_SHARE 0.05
/* A dropped piece is reported from this size, or from that share of what stays and a small size. */
#define REPORTED_ML 25.0
#define REPORTED_SHARE 0.2
#define LEAST_REPORTED_ML 2.0

typedef struct {
  int first, last; /* columns */
  guint parent;    /* an earlier run of the same piece, or itself */
  guint16 label;
} Run;

typedef struct {
  size_t size;
  OzBox box;
  guint16 label;
  gboolean meets_gap;
} Piece;

static guint find_root(Run *runs, guint run) {
  while (runs[run].parent != run)
    run = runs[run].parent = runs[runs[run].parent].parent;
  return run;
}

static guint16 piece_label(const OzCleanUp *clean_up, guint16 label) {
  return clean_up[label].whole != 0 ? clean_up[label].whole : label;
}

static void append_runs(GArray *runs, const guint16 *row, int width, const OzCleanUp *clean_up) {
  for (int x = 0; x < width;) {
    guint64 four;
    if (x + 4 <= width && (memcpy(&four, row + x, sizeof four), four == 0)) {
      x += 4;
      continue;
    }
    Run run = {.first = x, .parent = runs->len, .label = piece_label(clean_up, row[x])};
    while (x < width && piece_label(clean_up, row[x]) == run.label)
      run.last = x++;
    if (run.label != 0)
      g_array_append_val(runs, run);
  }
}

/* `starts` holds each row's first run. */
static void join_rows(Run *runs, const guint *starts, size_t row, size_t other_row) {
  for (guint a = starts[row], b = starts[other_row];
       a < starts[row + 1] && b < starts[other_row + 1];) {
    if (runs[a].label == runs[b].label && runs[a].first <= runs[b].last &&
        runs[b].first <= runs[a].last) {
      guint root_a = find_root(runs, a), root_b = find_root(runs, b);
      runs[MAX(root_a, root_b)].parent = MIN(root_a, root_b);
    }
    if (runs[a].last < runs[b].last)
      a++;
    else
      b++;
  }
}

/* Also turns each run's parent into the number of its piece. */
static GArray *measure_pieces(Run *runs, const guint *starts, const OzGrid *grid) {
  GArray *pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
  for (size_t row = 0; row < (size_t)grid->size[1] * grid->size[2]; row++) {
    int y = (int)(row % grid->size[1]), z = (int)(row / grid->size[1]);
    for (guint i = starts[row]; i < starts[row + 1]; i++) {
      Piece part = {0, {{runs[i].first, y, z}, {runs[i].last, y, z}}, runs[i].label, FALSE};
      gboolean is_root = runs[i].parent == i;
      runs[i].parent = is_root ? pieces->len : runs[runs[i].parent].parent;
      if (is_root)
        g_array_append_val(pieces, part);
      Piece *piece = &g_array_index(pieces, Piece, runs[i].parent);
      piece->size += runs[i].last - runs[i].first + 1;
      oz_box_union(&piece->box, &part.box);
    }
  }
  return pieces;
}

/* Of their bounding boxes. The margin keeps a gap of exactly `mm` from depending on a header's
 * rounding. */
static gboolean lie_within(const Piece *a, const Piece *b, const OzGrid *grid, double mm) {
  for (int axis = 0; axis < 3; axis++) {
    int between =
        MAX(a->box.first[axis] - b->box.last[axis], b->box.first[axis] - a->box.last[axis]) - 1;
    if (between * oz_grid_spacing(grid, axis) > mm + 0.01)
      return FALSE;
  }
  return TRUE;
}

static gboolean could_belong(const Piece *piece, const Piece *largest, const OzGrid *grid) {
  for (int axis = 0; axis < 3; axis++)
    if (MAX(piece->box.first[axis], largest->box.first[axis]) == 0 ||
        MIN(piece->box.last[axis], largest->box.last[axis]) == grid->size[axis] - 1)
      return TRUE;
  return (piece->meets_gap && largest->meets_gap) ||
         (lie_within(piece, largest, grid, NEAR_MM) &&
          (double)piece->size >= LARGE_SHARE * (double)largest->size);
}

/* By label. Pieces that tie count as one, so that the order of storage cannot matter. */
static Piece *find_largest(const GArray *pieces) {
  Piece *largest = g_new0(Piece, G_MAXUINT16 + 1);
  for (guint i = 0; i < pieces->len; i++) {
    const Piece *piece = &g_array_index(pieces, Piece, i);
    Piece *best = &largest[piece->label];
    if (piece->size > best->size)
      *best = *piece;
    best->meets_gap |= piece->size == best->size && piece->meets_gap;
    if (piece->size == best->size)
      oz_box_union(&best->box, &piece->box);
  }
  return largest;
}

static gboolean is_too_small(const Piece *whole, const OzGrid *grid, double min_ml) {
  for (int axis = 0; axis < 3; axis++)
    if (whole->box.first[axis] == 0 || whole->box.last[axis] == grid->size[axis] - 1)
      return FALSE;
  return !whole->meets_gap && (double)whole->size * oz_grid_voxel_ml(grid) < min_ml;
}

static gboolean stays(const Piece *piece, const Piece *largest, const OzGrid *grid,
                      const OzCleanUp *clean_up) {
  const OzCleanUp rule = clean_up[piece->label];
  const Piece *whole = &largest[piece->label], *neighbour = &largest[rule.beside];
  if (rule.beside != 0 &&
      (neighbour->size == 0 || is_too_small(neighbour, grid, clean_up[rule.beside].min_ml) ||
       !lie_within(piece, neighbour, grid, BESIDE_MM)))
    return FALSE;
  return rule.whole == 0 ||
         (could_belong(piece, whole, grid) && !is_too_small(whole, grid, rule.min_ml));
}

static void note_dropped(GArray *dropped, const Piece *piece, const Piece *largest,
                         const OzGrid *grid) {
  const OzDroppedComponent entry = {piece->label, (double)piece->size * oz_grid_voxel_ml(grid)};
  if (entry.ml >= REPORTED_ML || (entry.ml >= LEAST_REPORTED_ML &&
                                  (double)piece->size >= REPORTED_SHARE * (double)largest->size))
    g_array_append_val(dropped, entry);
}

OzBox oz_postprocess_remove_strays(guint16 *labels, const OzGrid *grid, const OzGaps *gaps,
                                   const OzCleanUp *clean_up, GArray *dropped) {
  const size_t width = grid->size[0], height = grid->size[1], n_rows = height * grid->size[2];
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Run));
  g_autofree guint *starts = g_new0(guint, n_rows + 1);
  for (size_t row = 0; row < n_rows; row++) {
    append_runs(found, labels + row * width, grid->size[0], clean_up);
    starts[row + 1] = found->len;
    if (row % height > 0)
      join_rows((Run *)found->data, starts, row, row - 1);
    if (row >= height)
      join_rows((Run *)found->data, starts, row, row - height);
  }

  Run *runs = (Run *)found->data;
  g_autoptr(GArray) pieces = measure_pieces(runs, starts, grid);
  for (guint i = 0; gaps != NULL && i < pieces->len; i++) {
    Piece *piece = &g_array_index(pieces, Piece, i);
    piece->meets_gap = oz_gaps_lie_within(gaps, gaps->axis, piece->box.first[gaps->axis] - 1,
                                          piece->box.last[gaps->axis] + 1);
  }
  g_autofree Piece *largest = find_largest(pieces);
  g_autofree gboolean *kept = g_new(gboolean, pieces->len);
  OzBox of_wholes = OZ_BOX_EMPTY, of_others = of_wholes;
  for (guint i = 0; i < pieces->len; i++) {
    const Piece *piece = &g_array_index(pieces, Piece, i);
    kept[i] = stays(piece, largest, grid, clean_up);
    if (!kept[i] && dropped != NULL)
      note_dropped(dropped, piece, &largest[piece->label], grid);
    if (kept[i])
      oz_box_union(clean_up[piece->label].whole != 0 ? &of_wholes : &of_others, &piece->box);
  }
  for (size_t row = 0; row < n_rows; row++)
    for (const Run *run = runs + starts[row]; run < runs + starts[row + 1]; run++)
      if (!kept[run->parent])
        memset(labels + row * width + run->first, 0, (run->last - run->first + 1) * sizeof *labels);
  return !oz_box_is_empty(&of_wholes) ? of_wholes : of_others;
}
