#include "engine/measure/oz-lesion.h"

#include <math.h>

#include "engine/base/oz-statistics.h"
#include "engine/labels/oz-cut-off.h"
#include "engine/labels/oz-runs.h"

/* The grid's axes in an axial slice. Runs lie along columns wherever they lie in the slice. */
typedef struct {
  int column, row, slice;
  double column_squared, row_squared, mixed; /* products of the two steps, in square millimetres */
} Plane;

typedef struct {
  int first, last; /* columns; `last` is the smaller in an empty row */
} Reach;

typedef struct {
  double column, row;
} Point;

typedef struct {
  double squared; /* length */
  Point ends[2];
  int slice;
} Chord;

static Plane axial_plane(const OzGrid *grid) {
  Plane plane = {.slice = oz_grid_patient_axes(grid).grid_axis[2]};
  plane.column = plane.slice == 0 ? 1 : 0;
  plane.row = 3 - plane.slice - plane.column;
  for (int i = 0; i < 3; i++) {
    double column = grid->affine[i][plane.column], row = grid->affine[i][plane.row];
    plane.column_squared += column * column;
    plane.row_squared += row * row;
    plane.mixed += column * row;
  }
  return plane;
}

static Point subtract(Point a, Point b) {
  return (Point){a.column - b.column, a.row - b.row};
}

/* In square millimetres. */
static double dot(const Plane *plane, Point a, Point b) {
  return a.column * b.column * plane->column_squared + a.row * b.row * plane->row_squared +
         (a.column * b.row + a.row * b.column) * plane->mixed;
}

static double squared_distance(const Plane *plane, Point a, Point b) {
  return dot(plane, subtract(a, b), subtract(a, b));
}

/* For each slice of the component's box, one for each of its rows. */
static Reach *find_reaches(const OzRegion *component, const Plane *plane, int n_slices,
                           int n_rows) {
  size_t count = (size_t)n_slices * n_rows;
  Reach *reaches = g_new0(Reach, count);
  for (size_t i = 0; i < count; i++)
    reaches[i] = (Reach){G_MAXINT, -1};
  for (guint i = 0; i < component->runs->len; i++) {
    const OzRowRun *run = oz_region_run(component, i);
    int step = plane->column == 0 ? MAX(run->length - 1, 1) : 1;
    for (int voxel[3] = {run->x, run->y, run->z}; voxel[0] < run->x + run->length;
         voxel[0] += step) {
      Reach *reach =
          &reaches[(size_t)(voxel[plane->slice] - component->box.first[plane->slice]) * n_rows +
                   voxel[plane->row] - component->box.first[plane->row]];
      reach->first = MIN(reach->first, voxel[plane->column]);
      reach->last = MAX(reach->last, voxel[plane->column]);
    }
  }
  return reaches;
}

/* One side of a slice's convex hull, of which alone the longest chord can join two corners.
 * Returns the number of corners. */
static int trace_hull(const Reach *rows, int n_rows, int side, Point *corners) {
  int count = 0;
  for (int row = 0; row < n_rows; row++) {
    if (rows[row].last < 0)
      continue;
    Point next = {side < 0 ? rows[row].first : rows[row].last, row};
    for (; count >= 2; count--) {
      Point a = corners[count - 2], b = corners[count - 1];
      double bulge =
          (b.column - a.column) * (next.row - a.row) - (next.column - a.column) * (b.row - a.row);
      if (bulge * side > 0)
        break;
    }
    corners[count++] = next;
  }
  return count;
}

/* From a voxel's centre to the middles of its edges. */
static const Point edges[4] = {{-0.5, 0}, {0.5, 0}, {0, -0.5}, {0, 0.5}};

/* Between the middles of the two voxels' edges. */
static void try_chords(const Plane *plane, Point a, Point b, int slice, Chord *longest) {
  for (int i = 0; i < 4; i++) {
    Point from = {a.column + edges[i].column, a.row + edges[i].row};
    Point to = {b.column - edges[i].column, b.row - edges[i].row};
    double squared = squared_distance(plane, from, to);
    if (squared > longest->squared)
      *longest = (Chord){squared, {from, to}, slice};
  }
}

/* A point of a slice's outline, and how far it lies along the diameter. */
typedef struct {
  Point point;
  double along;
} Corner;

static int compare_corners(const void *a, const void *b) {
  return oz_order_doubles(&((const Corner *)a)->along, &((const Corner *)b)->along);
}

/* The chain from one end of the diameter to the other, on one side of the convex outline of corners
 * that are sorted along it. Returns its length. */
static int trace_side(const Corner *corners, int count, int side, Corner *chain) {
  int length = 0;
  for (int i = 0; i < count; i++) {
    for (; length >= 2; length--) {
      const Point a = subtract(chain[length - 1].point, chain[length - 2].point);
      const Point b = subtract(corners[i].point, chain[length - 2].point);
      if (side * (a.column * b.row - a.row * b.column) > 0)
        break;
    }
    chain[length++] = corners[i];
  }
  return length;
}

/* From each corner of one chain straight across to the other. */
static void try_crossings(const Plane *plane, const Corner *from, int n_from, const Corner *to,
                          int n_to, Chord *longest) {
  for (int i = 0, j = 1; i < n_from; i++) {
    while (j < n_to - 1 && to[j].along < from[i].along)
      j++;
    const double span = to[j].along - to[j - 1].along;
    const double share = span > 0 ? (from[i].along - to[j - 1].along) / span : 0;
    const Point step = subtract(to[j].point, to[j - 1].point);
    const Point end = {to[j - 1].point.column + share * step.column,
                       to[j - 1].point.row + share * step.row};
    const double squared = squared_distance(plane, from[i].point, end);
    if (squared > longest->squared)
      *longest = (Chord){squared, {from[i].point, end}, longest->slice};
  }
}

/* The longest chord of a convex outline in any one direction starts at one of its corners. */
static Chord find_short_axis(const Plane *plane, const Point *voxels, int n_voxels,
                             const Chord *diameter) {
  const int count = 4 * n_voxels;
  const Point direction = subtract(diameter->ends[1], diameter->ends[0]);
  g_autofree Corner *corners = g_new0(Corner, (size_t)3 * count + 1);
  Corner *left = corners + count, *right = left + count;
  for (int i = 0; i < count; i++) {
    corners[i].point = subtract(voxels[i / 4], edges[i % 4]);
    corners[i].along = dot(plane, corners[i].point, direction);
  }
  qsort(corners, count, sizeof *corners, compare_corners);
  const int n_left = trace_side(corners, count, -1, left);
  const int n_right = trace_side(corners, count, 1, right);
  Chord longest = {.slice = diameter->slice};
  try_crossings(plane, left, n_left, right, n_right, &longest);
  try_crossings(plane, right, n_right, left, n_left, &longest);
  return longest;
}

static int trace_outline(const Reach *rows, int n_rows, Point *corners) {
  const int count = trace_hull(rows, n_rows, -1, corners);
  return count + trace_hull(rows, n_rows, 1, corners + count);
}

static Chord find_longest_chord(const OzRegion *component, const Plane *plane, Chord *short_axis) {
  const int n_slices = oz_box_size(&component->box, plane->slice);
  const int n_rows = oz_box_size(&component->box, plane->row);
  g_autofree Reach *reaches = find_reaches(component, plane, n_slices, n_rows);
  g_autofree Point *corners = g_new0(Point, (size_t)2 * n_rows);
  Chord longest = {0};
  for (int slice = 0; slice < n_slices; slice++) {
    const int count = trace_outline(reaches + (size_t)slice * n_rows, n_rows, corners);
    for (int i = 0; i < count; i++)
      for (int j = 0; j < i; j++)
        try_chords(plane, corners[i], corners[j], component->box.first[plane->slice] + slice,
                   &longest);
  }
  const size_t widest = longest.slice - component->box.first[plane->slice];
  const int count = trace_outline(reaches + widest * n_rows, n_rows, corners);
  *short_axis = find_short_axis(plane, corners, count, &longest);
  for (int end = 0; end < 2; end++) {
    longest.ends[end].row += component->box.first[plane->row];
    short_axis->ends[end].row += component->box.first[plane->row];
  }
  return longest;
}

/* The chord's own middle can lie outside a crescent or a ring. */
static Point find_middle(const OzRegion *component, const Plane *plane, const Chord *chord) {
  const Point middle = {(chord->ends[0].column + chord->ends[1].column) / 2,
                        (chord->ends[0].row + chord->ends[1].row) / 2};
  const int wanted_x = plane->slice == 0 ? chord->slice : (int)lround(middle.column);
  Point nearest = middle;
  double least = INFINITY;
  for (guint i = 0; i < component->runs->len; i++) {
    const OzRowRun *run = oz_region_run(component, i);
    const int voxel[3] = {CLAMP(wanted_x, run->x, run->x + run->length - 1), run->y, run->z};
    Point point = {voxel[plane->column], voxel[plane->row]};
    if (voxel[plane->slice] == chord->slice && squared_distance(plane, point, middle) < least) {
      least = squared_distance(plane, point, middle);
      nearest = point;
    }
  }
  return nearest;
}

static void place_on_image(const Plane *plane, Point point, int slice, double map[3][4],
                           double place[3]) {
  for (int i = 0; i < 3; i++)
    place[i] = map[i][plane->column] * point.column + map[i][plane->row] * point.row +
               map[i][plane->slice] * slice + map[i][3];
}

static void lesion_clear(gpointer lesion) {
  oz_region_unref(((OzLesion *)lesion)->region);
}

static int compare_sizes(gconstpointer a, gconstpointer b) {
  const OzLesion *first = a, *second = b;
  if (first->volume_ml != second->volume_ml)
    return first->volume_ml > second->volume_ml ? -1 : 1;
  return (first->diameter_mm < second->diameter_mm) - (first->diameter_mm > second->diameter_mm);
}

GArray *oz_lesions_measure(const OzRegion *region, const OzMask *mask, int frame,
                           const OzGrid *image_grid) {
  const Plane plane = axial_plane(&region->grid);
  double map[3][4];
  oz_grid_map(&region->grid, image_grid, map);
  g_autoptr(GPtrArray) components = oz_region_split(region);
  GArray *lesions = g_array_sized_new(FALSE, FALSE, sizeof(OzLesion), components->len);
  g_array_set_clear_func(lesions, lesion_clear);
  for (guint i = 0; i < components->len; i++) {
    OzRegion *component = components->pdata[i];
    Chord short_axis, chord = find_longest_chord(component, &plane, &short_axis);
    OzLesion lesion = {.volume_ml = oz_region_volume_ml(component),
                       .diameter_mm = sqrt(chord.squared),
                       .short_axis_mm = sqrt(short_axis.squared),
                       .mean = NAN,
                       .region = oz_region_ref(component),
                       .centre = oz_row_runs_find_centre(oz_region_run(component, 0),
                                                         component->runs->len, &component->grid),
                       .is_cut_off = oz_cut_off_test(mask, frame, region->label, &component->box),
                       .component = i,
                       .in_image = TRUE};
    lesion.confidence = oz_assessment_find_confidence(
        mask->assessment, frame, region->label, lesion.volume_ml, &mask->grid, &component->box);
    for (int end = 0; end < 2; end++) {
      place_on_image(&plane, chord.ends[end], chord.slice, map, lesion.ends[end]);
      place_on_image(&plane, short_axis.ends[end], chord.slice, map, lesion.short_ends[end]);
    }
    double middle[3];
    place_on_image(&plane, find_middle(component, &plane, &chord), chord.slice, map, middle);
    lesion.point = oz_vec3_of_coordinates(image_grid, middle);
    for (int axis = 0; axis < 3; axis++) {
      lesion.voxel[axis] = (int)CLAMP(round(middle[axis]), 0, image_grid->size[axis] - 1);
      lesion.in_image &= lesion.voxel[axis] == round(middle[axis]);
    }
    g_array_append_val(lesions, lesion);
  }
  g_array_sort(lesions, compare_sizes);
  return lesions;
}

gboolean oz_lesion_has_voxel(const OzLesion *lesion, const int voxel[3]) {
  return oz_box_contains(&lesion->region->box, voxel) &&
         oz_row_runs_contain(lesion->region->runs, voxel);
}

void oz_lesion_erase(const OzLesion *lesion, const OzMask *on_image, int frame, GArray *edit) {
  const OzRegion *region = lesion->region;
  const OzGrid *grid = &on_image->grid, around = oz_box_to_grid(&region->box, &region->grid);
  const OzLocator locator = oz_locator_for(&region->grid);
  double low[3], high[3];
  OzBox box;
  oz_grid_extent_in(&around, grid, low, high);
  for (int axis = 0; axis < 3; axis++) {
    box.first[axis] = (int)CLAMP(floor(low[axis]), 0, grid->size[axis]);
    box.last[axis] = (int)CLAMP(ceil(high[axis]), -1, grid->size[axis] - 1);
  }
  int voxel[3], own[3];
  for (voxel[2] = box.first[2]; voxel[2] <= box.last[2]; voxel[2]++) {
    for (voxel[1] = box.first[1]; voxel[1] <= box.last[1]; voxel[1]++) {
      for (voxel[0] = box.first[0]; voxel[0] <= box.last[0]; voxel[0]++) {
        const size_t index = oz_grid_index(grid, voxel);
        if (on_image->labels[frame][index] != region->label)
          continue;
        for (int axis = 0; axis < 3; axis++)
          own[axis] = (int)floor(oz_locate(&locator, axis, oz_vec3_of_voxel(grid, voxel)) + 0.5);
        if (oz_lesion_has_voxel(lesion, own))
          oz_runs_add(edit, index, 1, region->label, 0);
      }
    }
  }
}
