/* The brush's disc and the polygon in a plane that is not one of the grid's. */
#include "engine/labels/oz-rasterize-private.h"

#include <math.h>

#include "engine/labels/oz-polygon.h"

/* A polygon is filled with so many pixels along a voxel's side. */
#define FINE 16

/* The places p on the grid where normal · p is `offset`. */
typedef struct {
  double normal[3]; /* of length 1 */
  double offset;
  double reach; /* from the plane to the centres of the furthest voxels that it cuts */
} Plane;

typedef gboolean (*PlaceTest)(gconstpointer data, const int voxel[3], const double place[3]);

static double plain_dot(const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static Plane plane_through(const OzGrid *grid, OzVec3 normal, const double point[3]) {
  Plane plane = {0};
  for (int axis = 0; axis < 3; axis++)
    plane.normal[axis] = oz_vec3_dot(normal, oz_vec3_of_grid(grid, axis));
  const double length = sqrt(plain_dot(plane.normal, plane.normal));
  for (int axis = 0; axis < 3; axis++) {
    plane.normal[axis] /= length;
    plane.reach += fabs(plane.normal[axis]) / 2;
  }
  plane.offset = plain_dot(plane.normal, point);
  return plane;
}

/* Around the points, and so many millimetres and a voxel more. */
static OzBox box_around(const OzGrid *grid, const double (*points)[3], guint count, double mm) {
  OzBox box;
  for (int axis = 0; axis < 3; axis++) {
    const double margin = oz_box_margin(grid, axis, mm) + 1;
    double low = INFINITY, high = -INFINITY;
    for (guint i = 0; i < count; i++) {
      low = fmin(low, floor(points[i][axis] - margin));
      high = fmax(high, ceil(points[i][axis] + margin));
    }
    box.first[axis] = (int)CLAMP(low, 0, grid->size[axis]);
    box.last[axis] = (int)CLAMP(high, -1, grid->size[axis] - 1);
  }
  return box;
}

/* The voxels that the plane cuts are those that its picture shows. Each is tested at the place in
 * the plane that is nearest to its centre on the grid, which is about the middle of what shows. */
static GArray *select_voxels(const Plane *plane, const OzBox *box, PlaceTest test,
                             gconstpointer data) {
  GArray *runs = oz_row_runs_new();
  const double *n = plane->normal;
  for (int k = box->first[2]; k <= box->last[2]; k++) {
    for (int j = box->first[1]; j <= box->last[1]; j++) {
      const double rest = j * n[1] + k * n[2] - plane->offset;
      double first = box->first[0], last = box->last[0];
      if (n[0] != 0) {
        first = fmax(first, ceil(-rest / n[0] - plane->reach / fabs(n[0])));
        last = fmin(last, floor(-rest / n[0] + plane->reach / fabs(n[0])));
      }
      if (first > last || (n[0] == 0 && fabs(rest) > plane->reach))
        continue;
      for (int i = (int)first; i <= (int)last; i++) {
        const double away = i * n[0] + rest;
        if (test(data, (int[]){i, j, k},
                 (double[]){i - away * n[0], j - away * n[1], k - away * n[2]}))
          oz_row_runs_add(runs, (OzRowRun){i, j, k, 1});
      }
    }
  }
  return runs;
}

/* The brush */

typedef struct {
  const OzGrid *grid;
  const double *start, *end;
  OzVec3 from, path; /* in the patient */
  double radius;
} Stroke;

static gboolean is_under_stroke(gconstpointer data, const int voxel[3], const double place[3]) {
  const Stroke *stroke = data;
  const OzVec3 offset = oz_vec3_add(oz_vec3_of_coordinates(stroke->grid, place), -1, stroke->from);
  const double square = oz_vec3_dot(stroke->path, stroke->path);
  const double share = square > 0 ? oz_vec3_dot(offset, stroke->path) / square : 0;
  double crossed[2];
  return oz_vec3_length(oz_vec3_add(offset, -CLAMP(share, 0, 1), stroke->path)) <= stroke->radius ||
         (oz_path_cut_row(stroke->start, stroke->end, voxel[1], voxel[2], crossed) &&
          voxel[0] >= crossed[0] && voxel[0] <= crossed[1]);
}

GArray *oz_rasterize_oblique_stroke(const OzBrush *brush, const OzGrid *grid, const OzVoxels *frame,
                                    OzVec3 normal, const double start[3], const double end[3],
                                    guint16 from, guint16 to) {
  if (brush->sphere)
    return oz_rasterize_stroke(brush, grid, frame, 0, start, end, from, to);
  const OzVec3 a = oz_vec3_of_coordinates(grid, start), b = oz_vec3_of_coordinates(grid, end);
  const Stroke stroke = {grid, start, end, a, oz_vec3_add(b, -1, a), brush->diameter / 2};
  const double ends[2][3] = {{start[0], start[1], start[2]}, {end[0], end[1], end[2]}};
  const Plane plane = plane_through(grid, normal, start);
  const OzBox box = box_around(grid, ends, 2, stroke.radius);
  g_autoptr(GArray) runs = select_voxels(&plane, &box, is_under_stroke, &stroke);
  g_autofree float *values = g_new0(float, grid->size[0]);
  GArray *edit = oz_runs_new();
  for (guint i = 0; i < runs->len; i++) {
    const OzRowRun *run = &g_array_index(runs, OzRowRun, i);
    oz_brush_add_run(brush, frame, (OzRun){oz_row_run_start(run, grid), run->length, from, to},
                     values, edit);
  }
  return edit;
}

/* The polygon */

typedef struct {
  int u, v;     /* the grid's two axes that are nearest to the plane */
  GArray *runs; /* of the polygon, seen along the third, in fine pixels */
} Filled;

static gboolean is_in_polygon(gconstpointer data, const int voxel[3], const double place[3]) {
  const Filled *filled = data;
  const int pixel[3] = {(int)lround(FINE * place[filled->u]), (int)lround(FINE * place[filled->v])};
  return oz_row_runs_contain(filled->runs, pixel);
}

GArray *oz_rasterize_oblique_polygon(const OzGrid *grid, OzVec3 normal, const double (*corners)[3],
                                     guint n_corners, guint16 from, guint16 to) {
  GArray *edit = oz_runs_new();
  if (n_corners < 3)
    return edit;
  const Plane plane = plane_through(grid, normal, corners[0]);
  int steepest = 0;
  for (int axis = 1; axis < 3; axis++)
    steepest = fabs(plane.normal[axis]) > fabs(plane.normal[steepest]) ? axis : steepest;
  const int u = (steepest + 1) % 3, v = (steepest + 2) % 3;
  g_autoptr(GArray) polygon = g_array_sized_new(FALSE, FALSE, sizeof(OzPixelPoint), n_corners);
  for (guint i = 0; i < n_corners; i++)
    g_array_append_vals(polygon, &(OzPixelPoint){FINE * corners[i][u], FINE * corners[i][v]}, 1);
  const OzBox bounds = {{-FINE, -FINE}, {FINE * grid->size[u], FINE * grid->size[v]}};
  g_autoptr(GArray) pixels = oz_polygon_fill(&polygon, 1, OZ_FILL_NONZERO, &bounds);

  const OzBox box = box_around(grid, corners, n_corners, 0);
  g_autoptr(GArray) runs = select_voxels(&plane, &box, is_in_polygon, &(Filled){u, v, pixels});
  oz_row_runs_to_edit((const OzRowRun *)runs->data, runs->len, grid, from, to, edit);
  return edit;
}
