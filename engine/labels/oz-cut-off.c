#include "engine/labels/oz-cut-off.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define N_LABELS (G_MAXUINT16 + 1)

/* One side of a limit. A voxel's depth is how far behind it the voxel lies, on the side that was
 * not seen or labelled, in the limit's voxels. */
typedef struct {
  double slope[3], offset; /* give the depth of a voxel of the mask */
  double probe;            /* the depth after which a structure that goes on is looked for */
} Face;

typedef struct {
  const OzGrid *grid;
  const guint16 *labels;
  OzBox box;
  guint16 only; /* the one label to test, which then counts at index 0; or 0 for all */
  int *balance; /* of each label at one face: its voxels that end there, less those that go on */
  int highest;  /* of the indices in use there */
  guint8 *cut_off;
} Search;

/* `side` is 1 for the face after the limit's last voxel along `axis`, and -1 for the other. */
static Face find_face(const OzLimit *limit, double map[3][4], int axis, int side) {
  const int size = limit->grid.size[axis];
  const gboolean is_gap = limit->kind == OZ_LIMIT_GAP;
  const int sign = is_gap ? -side : side;
  const double place = side > 0 ? size - 0.5 : -0.5;
  return (Face){{sign * map[axis][0], sign * map[axis][1], sign * map[axis][2]},
                sign * (map[axis][3] - place),
                is_gap ? floor(size / 2.0) : 0};
}

static int steepest_axis(const Face *face) {
  int across = 0;
  for (int axis = 1; axis < 3; axis++)
    if (fabs(face->slope[axis]) > fabs(face->slope[across]))
      across = axis;
  return across;
}

/* The depths of the voxels that lie against a face: one layer, of whichever grid is coarser. */
static double least_depth(const Face *face, int across) {
  return -fmax(fabs(face->slope[across]), 1) - OZ_SAME_PLACE;
}

static gboolean meets_box(const Face *face, const OzBox *box) {
  double low = face->offset, high = face->offset;
  for (int axis = 0; axis < 3; axis++) {
    low += fmin(face->slope[axis] * box->first[axis], face->slope[axis] * box->last[axis]);
    high += fmax(face->slope[axis] * box->first[axis], face->slope[axis] * box->last[axis]);
  }
  return low <= OZ_SAME_PLACE && high >= least_depth(face, steepest_axis(face));
}

/* Where a line of voxels along the steepest axis meets a face. */
typedef struct {
  double start;    /* the depth of the line's first voxel */
  int first, last; /* the voxels against the face; none when `last` is the smaller */
  int beyond;      /* the one in which a structure goes on, or -1 where the grid has ended */
} Crossing;

static Crossing find_crossing(const Search *search, const Face *face, int across, double start) {
  const double slope = face->slope[across];
  const double ends[2] = {(least_depth(face, across) - start) / slope,
                          (OZ_SAME_PLACE - start) / slope};
  const double first = fmax(ceil(MIN(ends[0], ends[1])), search->box.first[across]);
  const double last = fmin(floor(MAX(ends[0], ends[1])), search->box.last[across]);
  if (first > last)
    return (Crossing){start, 0, -1, -1};
  const double probe = (face->probe + OZ_SAME_PLACE - start) / slope;
  const double beyond = slope > 0 ? floor(probe) + 1 : ceil(probe) - 1;
  return (Crossing){start, (int)first, (int)last,
                    beyond >= 0 && beyond < search->grid->size[across] ? (int)beyond : -1};
}

static void weigh_line(Search *search, const Crossing *crossing, const guint16 *line,
                       size_t stride) {
  for (int index = crossing->first; index <= crossing->last; index++) {
    const guint16 label = line[index * stride];
    if (label == 0 || (search->only != 0 && label != search->only))
      continue;
    const gboolean goes_on = crossing->beyond >= 0 && line[crossing->beyond * stride] == label;
    search->balance[label - search->only] += goes_on ? -1 : 1;
    search->highest = MAX(search->highest, label - search->only);
  }
}

/* Where a whole structure crosses a face, its rim ends there too. So most of it must. */
static void weigh_face(Search *search, const Face *face) {
  const OzBox *box = &search->box;
  if (!meets_box(face, box))
    return;
  const int across = steepest_axis(face), along = across == 0 ? 1 : 0, down = 3 - across - along;
  const size_t strides[3] = {1, oz_grid_row_start(search->grid, 1, 0),
                             oz_grid_row_start(search->grid, 0, 1)};
  Crossing crossing = {.start = INFINITY};
  for (int row = box->first[down]; row <= box->last[down]; row++) {
    for (int column = box->first[along]; column <= box->last[along]; column++) {
      const double start = face->offset + face->slope[down] * row + face->slope[along] * column;
      /* On the limit's own lattice, all lines cross alike. */
      if (fabs(start - crossing.start) > OZ_SAME_PLACE / 10)
        crossing = find_crossing(search, face, across, start);
      weigh_line(search, &crossing, search->labels + row * strides[down] + column * strides[along],
                 strides[across]);
    }
  }
  for (int index = 0; index <= search->highest; index++) {
    search->cut_off[index] |= search->balance[index] > 0;
    search->balance[index] = 0;
  }
  search->highest = 0;
}

static void weigh_limits(Search *search, const OzCaveats *caveats) {
  for (guint i = 0; search->labels != NULL && i < oz_caveats_count_limits(caveats); i++) {
    const OzLimit *limit = oz_caveats_get_limit(caveats, i);
    double map[3][4];
    oz_grid_map(search->grid, &limit->grid, map);
    for (int axis = 0; axis < 3; axis++) {
      for (int side = -1; side <= 1; side += 2) {
        const Face face = find_face(limit, map, axis, side);
        weigh_face(search, &face);
      }
    }
  }
}

guint8 *oz_cut_off_find(const OzMask *mask, int frame) {
  g_autofree int *balance = g_new0(int, N_LABELS);
  Search search = {&mask->grid, mask->labels[frame], oz_box_of_grid(&mask->grid),
                   .balance = balance, .cut_off = g_new0(guint8, N_LABELS)};
  weigh_limits(&search, &mask->caveats);
  return search.cut_off;
}

gboolean oz_cut_off_test(const OzMask *mask, int frame, guint16 label, const OzBox *box) {
  int balance = 0;
  guint8 cut_off = FALSE;
  Search search = {&mask->grid,   mask->labels[frame], *box,
                   .only = label, .balance = &balance, .cut_off = &cut_off};
  weigh_limits(&search, &mask->caveats);
  return cut_off;
}

/* Cropped grids */

static gboolean slice_has_labels(const OzMask *mask, int frame, int across, int slice) {
  const int along = across == 0 ? 1 : 0, down = 3 - across - along;
  int voxel[3];
  voxel[across] = slice;
  for (voxel[down] = 0; voxel[down] < mask->grid.size[down]; voxel[down]++)
    for (voxel[along] = 0; voxel[along] < mask->grid.size[along]; voxel[along]++)
      if (mask->labels[frame][oz_grid_index(&mask->grid, voxel)] != 0)
        return TRUE;
  return FALSE;
}

static gboolean is_cropped_to_labels(OzMask *const *layers, guint n_layers) {
  for (int side = 5; side >= 0; side--) {
    const int axis = side / 2, slice = side % 2 * (layers[0]->grid.size[axis] - 1);
    gboolean is_reached = FALSE;
    for (guint i = 0; i < n_layers; i++)
      for (int frame = 0; !is_reached && frame < layers[i]->n_frames; frame++)
        is_reached =
            layers[i]->labels[frame] != NULL && slice_has_labels(layers[i], frame, axis, slice);
    if (!is_reached)
      return FALSE;
  }
  return TRUE;
}

void oz_cut_off_limit_to_grid(OzMask *const *layers, guint n_layers) {
  /* A DICOM SEG usually holds only the slices that have labels. */
  if (layers[0]->frame_of_reference != NULL || is_cropped_to_labels(layers, n_layers))
    return;
  for (guint i = 0; i < n_layers; i++)
    oz_caveats_add_limit(&layers[i]->caveats, OZ_LIMIT_SCAN, &layers[i]->grid);
}

/* Words */

char *oz_cut_off_mark(char *figure, gboolean is_cut_off) {
  if (!is_cut_off)
    return figure;
  g_autofree char *bare = figure;
  return g_strconcat("≥", bare, NULL);
}

const char *oz_cut_off_note(gboolean is_cut_off) {
  /* Translators: of a structure or a lesion that goes on beyond the scan. */
  return is_cut_off ? _("cut off") : "";
}

const char *oz_cut_off_explain(void) {
  return _("≥ marks what is cut off by the edge of the scan, a gap of missing slices or a box. "
           "Only the part within was measured.");
}
