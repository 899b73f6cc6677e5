#include "engine/measure/oz-lesion.h"

#include <math.h>

#include "engine/labels/oz-cut-off.h"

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

static double squared_distance(const Plane *plane, Point a, Point b) {
  double columns = a.column - b.column, rows = a.row - b.row;
  return columns * columns * plane->column_squared + rows * rows * plane->row_squared +
         2 * columns * rows * plane->mixed;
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

/* Between the middles of the two voxels' edges. */
static void try_chords(const Plane *plane, Point a, Point b, int slice, Chord *longest) {
  static const Point edges[4] = {{-0.5, 0}, {0.5, 0}, {0, -0.5}, {0, 0.5}};
  for (int i = 0; i < 4; i++) {
    Point from = {a.column + edges[i].column, a.row + edges[i].row};
    Point to = {b.column - edges[i].column, b.row - edges[i].row};
    double squared = squared_distance(plane, from, to);
    if (squared > longest->squared)
      *longest = (Chord){squared, {from, to}, slice};
  }
}

static Chord find_longest_chord(const OzRegion *component, const Plane *plane) {
  const int n_slices = oz_box_size(&component->box, plane->slice);
  const int n_rows = oz_box_size(&component->box, plane->row);
  g_autofree Reach *reaches = find_reaches(component, plane, n_slices, n_rows);
  g_autofree Point *corners = g_new0(Point, (size_t)2 * n_rows);
  Chord longest = {0};
  for (int slice = 0; slice < n_slices; slice++) {
    const Reach *rows = reaches + (size_t)slice * n_rows;
    int count = trace_hull(rows, n_rows, -1, corners);
    count += trace_hull(rows, n_rows, 1, corners + count);
    for (int i = 0; i < count; i++)
      for (int j = 0; j < i; j++)
        try_chords(plane, corners[i], corners[j], component->box.first[plane->slice] + slice,
                   &longest);
  }
  for (int end = 0; end < 2; end++)
    longest.ends[end].row += component->box.first[plane->row];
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
  for (guint i = 0; i < components->len; i++) {
    const OzRegion *component = components->pdata[i];
    Chord chord = find_longest_chord(component, &plane);
    OzLesion lesion = {.volume_ml = oz_region_volume_ml(component),
                       .diameter_mm = sqrt(chord.squared),
                       .is_cut_off = oz_cut_off_test(mask, frame, region->label, &component->box),
                       .component = i,
                       .in_image = TRUE};
    for (int end = 0; end < 2; end++)
      place_on_image(&plane, chord.ends[end], chord.slice, map, lesion.ends[end]);
    double middle[3];
    place_on_image(&plane, find_middle(component, &plane, &chord), chord.slice, map, middle);
    for (int axis = 0; axis < 3; axis++) {
      lesion.voxel[axis] = (int)CLAMP(round(middle[axis]), 0, image_grid->size[axis] - 1);
      lesion.in_image &= lesion.voxel[axis] == round(middle[axis]);
    }
    g_array_append_val(lesions, lesion);
  }
  g_array_sort(lesions, compare_sizes);
  return lesions;
}
