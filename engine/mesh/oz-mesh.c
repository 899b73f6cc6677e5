#include "engine/mesh/oz-mesh-private.h"

/* A large structure would have too many points in finer cells, so those are not tried. */
#define CELLS_PER_POINT 64
#define MIN_CELL_LIMIT 500000
/* An organ's box is at most about so many times its volume. Stray voxels make it far larger. */
#define BOX_PER_VOLUME 6

#define MAX_ROUNDS 32

static double coarsest_spacing(const OzGrid *grid) {
  return MAX(oz_grid_spacing(grid, 0), MAX(oz_grid_spacing(grid, 1), oz_grid_spacing(grid, 2)));
}

static double finest_spacing(const OzGrid *grid) {
  return MIN(oz_grid_spacing(grid, 0), MIN(oz_grid_spacing(grid, 1), oz_grid_spacing(grid, 2)));
}

/* In the smallest cells that keep to `max_points`. Returns their size in millimetres. */
static double sample(OzCells *cells, const OzRegion *region, guint max_points) {
  const OzGrid *grid = &region->grid;
  double box_mm3 = 1;
  for (int axis = 0; axis < 3; axis++)
    box_mm3 *= (oz_box_size(&region->box, axis)) * oz_grid_spacing(grid, axis);
  box_mm3 = MIN(box_mm3, BOX_PER_VOLUME * 1000 * oz_region_volume_ml(region));
  double cell_mm = MAX(finest_spacing(grid),
                       cbrt(box_mm3 / MAX((double)max_points * CELLS_PER_POINT, MIN_CELL_LIMIT)));
  for (;;) {
    oz_cells_init(cells, region, cell_mm);
    double excess = (double)oz_cells_count_faces(cells) / max_points;
    if (excess <= 1)
      break;
    oz_cells_clear(cells);
    cell_mm *= CLAMP(sqrt(excess), 1.2, 2);
  }
  return cbrt(cells->step[0] * cells->step[1] * cells->step[2] * oz_grid_voxel_ml(grid) * 1000);
}

/* From cells to millimetres along the patient's axes, still measured from cell 0. Returns the
 * volume of a cell. */
static float leave_cells(OzMesh *mesh, const OzCells *cells, const OzGrid *grid) {
  OzVec axes[3] = {0};
  for (int axis = 0; axis < 3; axis++)
    for (int row = 0; row < 3; row++)
      axes[axis][row] = (float)(grid->affine[row][axis] * cells->step[axis]);
  for (OzVec *point = mesh->points; point < mesh->points + mesh->n_points; point++)
    *point = (*point)[0] * axes[0] + (*point)[1] * axes[1] + (*point)[2] * axes[2];

  float volume = oz_dot(oz_cross(axes[0], axes[1]), axes[2]);
  /* A mirrored grid turns the triangles inside out. */
  for (guint i = 0; volume < 0 && i < mesh->n_triangles; i++) {
    const guint32 *corners = mesh->triangles[i].corners;
    mesh->triangles[i] = (OzTriangle){{corners[0], corners[2], corners[1]}};
  }
  return fabsf(volume);
}

/* The length that the rounds smooth over grows with the fourth root of their number. */
static int count_rounds(double slice_in_cells, OzFinish finish) {
  double length = MAX(slice_in_cells, 1) * (finish == OZ_FINISH_POLISHED ? 1.6 : 0.8);
  return (int)CLAMP(pow(length, 4), 2, MAX_ROUNDS);
}

OzMesh *oz_mesh_new(const OzRegion *region, guint max_points, OzFinish finish) {
  g_assert(max_points >= 6); /* the faces of one cell */
  const OzGrid *grid = &region->grid;
  g_auto(OzCells) cells = {0};
  double cell_mm = sample(&cells, region, max_points), slice_mm = coarsest_spacing(grid);

  OzMesh *mesh = g_atomic_rc_box_new0(OzMesh);
  g_autofree float *shares = oz_mesh_march(mesh, &cells);
  float cell_volume = leave_cells(mesh, &cells, grid);
  for (guint i = 0; i < mesh->n_points; i++)
    shares[i] *= cell_volume;
  double reach = MAX(slice_mm, cell_mm) * (finish == OZ_FINISH_POLISHED ? 2 : 0.6);
  oz_mesh_smooth(mesh, count_rounds(slice_mm / cell_mm, finish), (float)reach, shares);

  double origin[3];
  oz_grid_to_patient(grid, cells.first, origin);
  for (guint i = 0; i < mesh->n_points; i++)
    mesh->points[i] += (OzVec){(float)origin[0], (float)origin[1], (float)origin[2]};
  return mesh;
}

OzMesh *oz_mesh_ref(OzMesh *mesh) {
  return g_atomic_rc_box_acquire(mesh);
}

static void mesh_clear(gpointer data) {
  OzMesh *mesh = data;
  g_free(mesh->points);
  g_free(mesh->normals);
  g_free(mesh->triangles);
}

void oz_mesh_unref(OzMesh *mesh) {
  if (mesh != NULL)
    g_atomic_rc_box_release_full(mesh, mesh_clear);
}
