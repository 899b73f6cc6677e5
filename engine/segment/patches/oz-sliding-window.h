/* Where a model's patches lie over a scan. Axes are the network's: depth, rows, columns. */
#pragma once

#include "engine/models/oz-model-contents.h"
#include "engine/volume/oz-box.h"

/* Fewer values than this are not worth waking other threads for. */
#define OZ_LEAST_SHARED 100000

/* The patches along one axis. */
typedef struct {
  int count;
  int *starts;    /* negative where a small scan lies in the middle of its one patch */
  float *weights; /* [patch][place in it]; those of all patches on a voxel add up to 1 */
} OzWindows;

typedef struct {
  OzAxes scan; /* cropped to its subject */
  int size[3]; /* once resampled */
  double spacing[3];
  OzWindows windows[3];
  /* The axis along which the patches follow each other, and then the other two. In a new layout it
   * is the one along which the fewest scores need be held at a time. */
  int sweep[3];
} OzSlidingWindow;

/* The whole grid in the network's order, whatever order it is stored in. */
OzAxes oz_sliding_window_find_axes(const OzGrid *grid, const OzModel *model);
void oz_sliding_window_reverse_axis(OzAxes *axes, int axis);
/* `box` is on the grid under the axes. */
void oz_sliding_window_crop_axes(OzAxes *axes, const OzBox *box);

/* Whether a scan may be resampled to so many voxels. */
gboolean oz_sliding_window_check_size(double x, double y, double z, GError **error);

/* The size of the model's patches along the grid's axes. */
void oz_sliding_window_patch_mm(const OzGrid *grid, const OzModel *model, double mm[3]);

OzSlidingWindow *oz_sliding_window_new(const OzGrid *grid, const OzBox *subject,
                                       const OzModel *model, GError **error);
void oz_sliding_window_free(OzSlidingWindow *layout);
void oz_sliding_window_set_sweep(OzSlidingWindow *layout, int axis);

/* The weight of a place along one side of a patch, which is 1 in the middle. */
double oz_sliding_window_gaussian(int place, int patch);

/* The axis that is resampled apart on the way from one spacing to another, or -1. */
int oz_sliding_window_thick_axis(OzThickSlices rule, const double from[3], const double to[3]);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzSlidingWindow, oz_sliding_window_free)
