#include "engine/segment/slices/oz-field-of-view.h"

#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/models/oz-model-contents.h"

/* Shares of the field's side: how near its edge counts as cut, how far a cut structure is taken to
 * go on, how much of it structures may fill, and how far off its middle a search may leave them. */
#define EDGE 0.01
#define BEYOND_EDGE 0.12
#define FULLEST 0.92
#define OFF_CENTRE 0.05

/* Networks learn from scans enlarged and shrunk by about a fifth. */
#define MAX_ZOOM 1.5
#define TILE_ZOOM 1.2
#define TILE_STEP 0.6
#define MIDDLE_MM 30.0

static double side_mm(const OzModel *model) {
  return model->preprocessing.spacing_mm * model->graph->nodes[OZ_INPUT].shape.size[2];
}

/* How labels lie in the field along one of the model's axes, in its voxels. */
typedef struct {
  double side, low, high;
  gboolean cut_low, cut_high;
} Reach;

static Reach find_reach(const OzFieldOfView *field, const OzBox *box, const OzAxes *axes, int axis,
                        const OzModel *model) {
  const int along = axes->grid_axis[axis], end = axes->size[axis] - 1;
  const gboolean reversed = axes->stride[axis] < 0;
  const double side = side_mm(model) * field->zoom / axes->spacing[axis];
  const double low = reversed ? end - box->last[along] : box->first[along];
  const double high = reversed ? end - box->first[along] : box->last[along];
  const double half = side * (0.5 - EDGE) - 1;
  return (Reach){side, low, high, low > 0 && low < field->centre[axis] - half,
                 high < end && high > field->centre[axis] + half};
}

void oz_field_of_view_narrow(const OzFieldOfView *field, const OzBox *box, const OzGrid *grid,
                             const OzModel *model, OzBox *seen) {
  const OzAxes axes = oz_preprocess_axes(grid, model);
  for (int axis = 0; axis < 2 && !oz_box_is_empty(box); axis++) {
    const Reach reach = find_reach(field, box, &axes, axis, model);
    const int along = axes.grid_axis[axis];
    const gboolean reversed = axes.stride[axis] < 0;
    if (reversed ? reach.cut_high : reach.cut_low)
      seen->first[along] = CLAMP(box->first[along], seen->first[along], seen->last[along]);
    if (reversed ? reach.cut_low : reach.cut_high)
      seen->last[along] = CLAMP(box->last[along], seen->first[along], seen->last[along]);
  }
}

gboolean oz_field_of_view_adjust(OzFieldOfView *field, const OzBox *box, const OzGrid *grid,
                                 const OzModel *model) {
  if (oz_box_is_empty(box))
    return FALSE;
  const OzAxes axes = oz_preprocess_axes(grid, model);
  OzFieldOfView better = {.zoom = 1};
  gboolean serves = TRUE;
  for (int axis = 0; axis < 2; axis++) {
    const Reach reach = find_reach(field, box, &axes, axis, model);
    const double side = reach.side;
    const double from = fmax(reach.low - reach.cut_low * side * BEYOND_EDGE, 0);
    const double to = fmin(reach.high + reach.cut_high * side * BEYOND_EDGE, axes.size[axis] - 1);
    const double needed = (to - from + 1) * axes.spacing[axis] / (FULLEST * side_mm(model));
    better.centre[axis] = (from + to) / 2;
    better.zoom = CLAMP(needed, better.zoom, MAX_ZOOM);
    serves = serves && !reach.cut_low && !reach.cut_high &&
             (!model->preprocessing.search ||
              fabs(better.centre[axis] - field->centre[axis]) <= side * OFF_CENTRE);
  }
  if (serves && (!model->preprocessing.search || field->zoom <= better.zoom * (1 + BEYOND_EDGE)))
    return FALSE;
  *field = better;
  return TRUE;
}

GArray *oz_field_of_view_tiles(const OzGrid *grid, const OzModel *model) {
  const OzAxes axes = oz_preprocess_axes(grid, model);
  int counts[2];
  double steps[2];
  for (int axis = 0; axis < 2; axis++) {
    double side = side_mm(model) * TILE_ZOOM / axes.spacing[axis];
    double travel = fmax(axes.size[axis] - side, 0);
    counts[axis] = (int)ceil(travel / (side * TILE_STEP)) + 1;
    steps[axis] = travel / MAX(counts[axis] - 1, 1);
  }
  GArray *tiles = g_array_new(FALSE, FALSE, sizeof(OzFieldOfView));
  for (int i = 0; i < counts[0] * counts[1]; i++) {
    const int place[2] = {i % counts[0], i / counts[0]};
    OzFieldOfView tile = {.zoom = TILE_ZOOM};
    for (int axis = 0; axis < 2; axis++)
      tile.centre[axis] =
          (axes.size[axis] - 1 + (2 * place[axis] - (counts[axis] - 1)) * steps[axis]) / 2;
    g_array_append_val(tiles, tile);
  }
  return tiles;
}

OzImage *oz_field_of_view_middle_planes(const OzGrid *grid, OzVoxels voxels, const OzModel *model,
                                        GError **error) {
  const OzAxes axes = oz_preprocess_axes(grid, model);
  const int count = (int)CLAMP(round(MIDDLE_MM / axes.spacing[2]), 1, axes.size[2]);
  const int first = (axes.size[2] - count) / 2;
  const OzGrid middle = {
      {axes.size[0], axes.size[1], count},
      {{-axes.spacing[0], 0, 0, 0}, {0, -axes.spacing[1], 0, 0}, {0, 0, axes.spacing[2], 0}}};
  float *values = oz_try_alloc(oz_grid_count(&middle), sizeof *values, error), *row = values;
  if (values == NULL)
    return NULL;
  for (int z = first; z < first + count; z++)
    for (int y = 0; y < axes.size[1]; y++, row += axes.size[0])
      oz_voxels_read(&voxels, oz_axes_index(&axes, 0, y, z), axes.stride[0], axes.size[0], row);
  return oz_image_new(&middle, 1, OZ_FLOAT32, values);
}
