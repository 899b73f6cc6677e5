#include "engine/edit/oz-key-outlines.h"

#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/labels/oz-flood.h"

#define THIN 2      /* slices of a piece that can be a sparse drawing's */
#define MUCH_MORE 3 /* times as many voxels */

/* What the history says of a voxel. */
#define BY_HAND(axis) (1 << (axis))
#define ANY_HAND 7
#define EDITED 8 /* by any tool */
#define NEW 16   /* since the structure was last interpolated */

typedef enum {
  KEYS_DRAWN, /* in this history */
  KEYS_FLAT,  /* those and the flat pieces */
  KEYS_ALL,   /* of a structure that consists of flat pieces */
} Keys;

typedef struct {
  GArray *runs;
  OzBox box;
  size_t n_unedited;
  guint8 marks; /* of all its voxels */
} Piece;

typedef struct {
  const OzPlanning *planning;
  const OzGrid *grid;
  OzBox box;
  guint16 label;
  OzOutlineRules rules;
  guint8 *marks;  /* for each voxel of the box */
  GArray *pieces; /* Piece */

  int axis; /* of the outlines that are being looked for */
} Search;

void oz_key_outline_free(gpointer outline) {
  g_array_unref(((OzKeyOutline *)outline)->runs);
  g_free(outline);
}

static guint8 *mark_at(const Search *self, const int voxel[3]) {
  const OzBox *box = &self->box;
  const size_t row =
      (size_t)(voxel[2] - box->first[2]) * oz_box_size(box, 1) + voxel[1] - box->first[1];
  return self->marks + row * oz_box_size(box, 0) + voxel[0] - box->first[0];
}

static void mark_edit(Search *self, const OzPastEdit *edit) {
  const guint8 mark =
      EDITED |
      (edit->axis == OZ_ALL_SLICES ? 0 : BY_HAND(edit->axis) | (edit->is_interpolated ? 0 : NEW));
  g_autoptr(GArray) runs = oz_delta_get_runs(&edit->delta);
  for (guint i = 0; i < runs->len; i++) {
    const OzRun *run = &g_array_index(runs, OzRun, i);
    if (run->to != edit->label)
      continue;
    int voxel[3];
    oz_grid_index_to_voxel(self->grid, run->start, voxel);
    for (size_t n = 0; n < run->length; n++, voxel[0]++)
      if (oz_box_contains(&self->box, voxel))
        *mark_at(self, voxel) |= mark;
  }
}

static OzBox find_box(const OzGrid *grid, const GArray *runs) {
  OzBox box = OZ_BOX_EMPTY;
  for (guint i = 0; i < runs->len; i++) {
    const OzRun *run = &g_array_index(runs, OzRun, i);
    int voxel[3];
    oz_grid_index_to_voxel(grid, run->start, voxel);
    oz_box_include(&box, voxel, (int)run->length);
  }
  return box;
}

static gboolean is_in_structure(const Search *self, const int voxel[3]) {
  return self->planning->labels[oz_grid_index(self->grid, voxel)] == self->label;
}

static void test_structure(gconstpointer data, const int first[3], int count, guint8 *open) {
  for (int i = 0; i < count; i++)
    open[i] = is_in_structure(data, (int[]){first[0] + i, first[1], first[2]});
}

/* A stroke in another plane only crosses this slice. */
static void test_edited(gconstpointer data, const int first[3], int count, guint8 *open) {
  const Search *self = data;
  const guint8 *marks = mark_at(self, first);
  test_structure(self, first, count, open);
  for (int i = 0; i < count; i++)
    open[i] &= (marks[i] & BY_HAND(self->axis)) != 0 || (marks[i] & ~NEW) == EDITED;
}

static void piece_clear(gpointer piece) {
  g_array_unref(((Piece *)piece)->runs);
}

/* Returns the marks of all the runs' voxels. */
static guint8 read_marks(const Search *self, const GArray *runs, size_t *n_unedited) {
  guint8 all = 0;
  *n_unedited = 0;
  for (guint i = 0; i < runs->len; i++) {
    const OzRun *run = &g_array_index(runs, OzRun, i);
    int voxel[3];
    oz_grid_index_to_voxel(self->grid, run->start, voxel);
    const guint8 *marks = mark_at(self, voxel);
    for (size_t n = 0; n < run->length; n++) {
      all |= marks[n];
      *n_unedited += marks[n] == 0;
    }
  }
  return all;
}

static void find_pieces(Search *self) {
  g_autoptr(OzFlood) flood = oz_flood_new(self->grid, &self->box, OZ_CONNECT_CORNERS,
                                          test_structure, self, self->planning->cancellable);
  g_autoptr(GArray) runs = oz_runs_new();
  for (; oz_flood_take_next(flood, runs) > 0; g_array_set_size(runs, 0)) {
    Piece piece = {g_array_copy(runs), find_box(self->grid, runs), 0, 0};
    piece.marks = read_marks(self, runs, &piece.n_unedited);
    g_array_append_val(self->pieces, piece);
  }
}

static gboolean is_flat(const Piece *piece, int axis, int most) {
  const int thickness = oz_box_size(&piece->box, axis);
  return thickness <= most && thickness < oz_box_size(&piece->box, (axis + 1) % 3) &&
         thickness < oz_box_size(&piece->box, (axis + 2) % 3);
}

/* In thick slices many real lesions are that thin. */
static gboolean is_thin(const Search *self, const Piece *piece, int axis) {
  return is_flat(piece, axis, self->rules.is_lesion ? 1 : THIN);
}

/* The axis across which what the history does not explain is thin, or OZ_ALL_SLICES. */
static int find_sparse_axis(const Search *self) {
  for (int axis = 2; axis >= 0; axis--) {
    size_t flat = 0, all = 0;
    for (guint i = 0; i < self->pieces->len; i++) {
      const Piece *piece = &g_array_index(self->pieces, Piece, i);
      all += piece->n_unedited;
      flat += is_thin(self, piece, axis) ? piece->n_unedited : 0;
    }
    if ((double)flat > (self->rules.is_anatomy ? 0.5 : 0.9) * (double)all)
      return axis;
  }
  return OZ_ALL_SLICES;
}

/* Takes the runs. */
static OzKeyOutline *outline_new(const Search *self, GArray *runs) {
  const int axis = self->axis;
  const size_t strides[3] = {1, self->grid->size[0], oz_grid_row_start(self->grid, 0, 1)};
  OzKeyOutline *outline = g_new(OzKeyOutline, 1);
  size_t n_unedited;
  const guint8 marks = read_marks(self, runs, &n_unedited);
  *outline = (OzKeyOutline){.axis = axis,
                            .runs = runs,
                            .box = find_box(self->grid, runs),

                            .is_new = (marks & NEW) != 0 || (marks & ANY_HAND) == 0};
  outline->slice = outline->box.first[axis];
  oz_runs_tidy(runs, self->grid->size[0]);
  const double count = (double)oz_runs_count(runs);
  double area = count;
  for (guint i = 0; i < runs->len; i++) {
    OzRun *run = &g_array_index(runs, OzRun, i);
    run->start -= outline->slice * strides[axis];
    int voxel[3];
    oz_grid_index_to_voxel(self->grid, run->start, voxel);
    for (int n = 0; n < 3; n++)
      outline->centre[n] += (voxel[n] + (n == 0 ? (run->length - 1) / 2.0 : 0)) * run->length;
  }
  for (int n = 0; n < 3; n++) {
    outline->centre[n] *= oz_grid_spacing(self->grid, n) / count;
    area *= n != axis ? oz_grid_spacing(self->grid, n) : 1;
  }
  outline->diameter = 2 * sqrt(area / G_PI);
  return outline;
}

/* Which slices of a piece are outlines, drawn by hand in this history or not. */
typedef enum { TAKE_DRAWN, TAKE_ENDS, TAKE_ALL } Take;

static Take choose_slices(const Search *self, const Piece *piece, Keys keys) {
  if (keys == KEYS_DRAWN || piece->n_unedited == 0)
    return TAKE_DRAWN;
  if (keys == KEYS_ALL)
    return is_thin(self, piece, self->axis) || !self->rules.is_lesion ? TAKE_ALL : TAKE_DRAWN;
  if (is_flat(piece, self->axis, 1))
    return TAKE_ALL;
  /* A drawing that goes on from slices that have been filled. */
  return self->rules.is_anatomy && !self->planning->context->has_model &&
                 oz_box_size(&piece->box, self->axis) > 1
             ? TAKE_ENDS
             : TAKE_DRAWN;
}

static gboolean is_seed(const Search *self, const Piece *piece, Take take, const int voxel[3]) {
  const int axis = self->axis;
  if (take == TAKE_ENDS)
    return voxel[axis] == piece->box.first[axis] || voxel[axis] == piece->box.last[axis];
  return take == TAKE_ALL || (*mark_at(self, voxel) & BY_HAND(axis)) != 0;
}

static void flood_free(gpointer flood) {
  oz_flood_free(flood);
}

/* Takes what is joined to the voxel within its slice. `floods` keeps one for each slice. */
static GArray *take_in_slice(const Search *self, const Piece *piece, GHashTable *floods,
                             OzOpenFunc is_open, const int voxel[3]) {
  const int axis = self->axis;
  OzFlood *flood = g_hash_table_lookup(floods, GINT_TO_POINTER(voxel[axis]));
  if (flood == NULL) {
    OzBox slice = piece->box;
    slice.first[axis] = slice.last[axis] = voxel[axis];
    flood = oz_flood_new(self->grid, &slice, OZ_CONNECT_CORNERS, is_open, self, NULL);
    g_hash_table_insert(floods, GINT_TO_POINTER(voxel[axis]), flood);
  }
  GArray *runs = oz_runs_new();
  oz_flood_take(flood, voxel, runs);
  return runs;
}

/* What was drawn is the outline, or all that is joined to it where that is not much more. */
static GArray *take_outline(const Search *self, const Piece *piece, Take take,
                            GHashTable *floods[2], const int voxel[3]) {
  g_autoptr(GArray) whole = take_in_slice(self, piece, floods[0], test_structure, voxel);
  if (take != TAKE_DRAWN)
    return g_steal_pointer(&whole);
  g_autoptr(GArray) edited = take_in_slice(self, piece, floods[1], test_edited, voxel);
  if (whole->len > 0 && oz_runs_count(whole) <= MUCH_MORE * oz_runs_count(edited))
    return g_steal_pointer(&whole);
  return g_steal_pointer(&edited);
}

static void outline_piece(const Search *self, guint number, Take take, GPtrArray *outlines) {
  const Piece *piece = &g_array_index(self->pieces, Piece, number);
  if (take == TAKE_DRAWN && (piece->marks & BY_HAND(self->axis)) == 0)
    return;
  const guint16 host = oz_nesting_find_host(self->planning->nesting, self->label, piece->runs);
  g_autoptr(GHashTable) whole = g_hash_table_new_full(NULL, NULL, NULL, flood_free);
  g_autoptr(GHashTable) edited = g_hash_table_new_full(NULL, NULL, NULL, flood_free);
  for (guint i = 0; i < piece->runs->len; i++) {
    const OzRun *run = &g_array_index(piece->runs, OzRun, i);
    int voxel[3];
    oz_grid_index_to_voxel(self->grid, run->start, voxel);
    for (size_t n = 0; n < run->length; n++, voxel[0]++) {
      if (!is_seed(self, piece, take, voxel))
        continue;
      g_autoptr(GArray) runs =
          take_outline(self, piece, take, (GHashTable *[]){whole, edited}, voxel);
      if (runs->len == 0)
        continue;
      OzKeyOutline *outline = outline_new(self, g_array_ref(runs));
      outline->piece = number;
      outline->host = host;
      outline->is_end = take == TAKE_ENDS;
      outline->is_touch_up = take == TAKE_DRAWN && piece->n_unedited > oz_runs_count(runs);
      g_ptr_array_add(outlines, outline);
    }
  }
}

static gboolean pair_across(Search *self, int axis, Keys keys, GPtrArray *outlines, GArray *pairs) {
  g_autoptr(GPtrArray) found = g_ptr_array_new();
  self->axis = axis;
  self->rules.is_guess = keys == KEYS_FLAT;
  for (guint i = 0; i < self->pieces->len; i++)
    outline_piece(self, i, choose_slices(self, &g_array_index(self->pieces, Piece, i), keys),
                  found);
  g_ptr_array_extend(outlines, found, NULL, NULL);
  return oz_outline_pairs_find(found, self->grid, self->rules, pairs);
}

GArray *oz_key_outlines_pair(const OzPlanning *planning, GPtrArray *outlines, GError **error) {
  const OzOperation *operation = planning->operation;
  const OzOperationContext *context = planning->context;
  const OzBox *box = &operation->box;
  g_autofree guint8 *marks =
      oz_try_alloc((size_t)oz_box_size(box, 1) * oz_box_size(box, 2), oz_box_size(box, 0), error);
  if (marks == NULL)
    return NULL;
  const OzStructure *structure = oz_mask_find_structure(planning->mask, operation->label);
  const gboolean is_lesion = oz_nesting_is_lesion(planning->nesting, operation->label);
  g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
  g_array_set_clear_func(pieces, piece_clear);
  Search self = {
      .planning = planning,
      .grid = planning->grid,
      .box = *box,
      .label = operation->label,
      .rules = {.is_lesion = is_lesion,
                .is_anatomy = structure != NULL && !is_lesion && oz_structure_term(structure)},
      .marks = marks,
      .pieces = pieces};
  for (guint i = 0; context->past_edits != NULL && i < context->past_edits->len; i++)
    mark_edit(&self, &g_array_index(context->past_edits, OzPastEdit, i));
  find_pieces(&self);

  GArray *pairs = g_array_new(FALSE, FALSE, sizeof(OzOutlinePair));
  const int sparse_axis = context->has_model ? OZ_ALL_SLICES : find_sparse_axis(&self);
  gboolean found = FALSE;
  for (int axis = 2; axis >= 0; axis--)
    found |= pair_across(&self, axis, axis == sparse_axis ? KEYS_ALL : KEYS_DRAWN, outlines, pairs);
  /* A saved correction does not say which of its pieces the user drew. */
  for (int axis = 2; !found && !context->began_as_model && axis >= 0; axis--)
    found = pair_across(&self, axis, KEYS_FLAT, outlines, pairs);
  return pairs;
}
