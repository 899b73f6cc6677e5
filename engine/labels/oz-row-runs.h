/* A set of voxels as a GArray of OzRowRun, so that work on it follows its surface and not its
 * volume. The runs are tidy when they are in the order of storage, and no two of them touch in a
 * row. */
#pragma once

#include "engine/labels/oz-label-set.h"
#include "engine/volume/oz-box.h"
#include "engine/volume/oz-vec3.h"

/* The voxels from (x, y, z) to (x + length - 1, y, z). */
typedef struct {
  int x, y, z, length;
} OzRowRun;

typedef void (*OzRowRunFunc)(guint16 label, OzRowRun run, gpointer data);

/* Sets `passes` to 1 or 0 for each of `count` voxels from `first` along its row. */
typedef void (*OzRowTest)(gconstpointer data, const int first[3], int count, guint8 *passes);

/* The index of its first voxel. */
static inline size_t oz_row_run_start(const OzRowRun *run, const OzGrid *grid) {
  return oz_grid_row_start(grid, run->y, run->z) + run->x;
}

static inline OzBox oz_row_run_box(const OzRowRun *run) {
  return (OzBox){{run->x, run->y, run->z}, {run->x + run->length - 1, run->y, run->z}};
}

/* Orders two OzRowRun as their first voxels are stored. */
int oz_row_run_compare(gconstpointer first, gconstpointer second);

/* Calls `func`, in the order of storage, for each run of one label in a box of a label map. It
 * passes over the background. */
void oz_row_runs_scan(const guint16 *labels, const OzGrid *grid, const OzBox *box,
                      OzRowRunFunc func, gpointer data);

/* An OzRowRunFunc that makes the OzBox hold the run. */
void oz_row_run_include_cb(guint16 label, OzRowRun run, gpointer box);

GArray *oz_row_runs_new(void);

/* These return the tidy runs of the voxels in a box that have the label, have one of the labels, or
 * pass the test. */
GArray *oz_row_runs_of_label(const guint16 *labels, const OzGrid *grid, const OzBox *box,
                             guint16 label);
GArray *oz_row_runs_of_labels(const guint16 *labels, const OzGrid *grid, const OzBox *box,
                              const OzLabelSet *set);
GArray *oz_row_runs_select(const OzBox *box, OzRowTest test, gconstpointer data);

/* Appends a run, or lengthens the last one if it continues that. */
void oz_row_runs_add(GArray *runs, OzRowRun run);

/* Makes runs tidy that do not overlap. */
void oz_row_runs_tidy(GArray *runs);

/* The number of their voxels. */
size_t oz_row_runs_count(const GArray *runs);

/* The voxels of `runs` that are not in `cuts`. Both are in order, and so is the result. */
GArray *oz_row_runs_subtract(const GArray *runs, const GArray *cuts);

/* The tidy runs of the voxels that are in either. Both are in order. */
GArray *oz_row_runs_unite(const GArray *runs, const GArray *others);

/* OZ_BOX_EMPTY if there are none. */
OzBox oz_row_runs_find_box(const GArray *runs);

/* Whether the voxel is in one of the runs, which are in order. */
gboolean oz_row_runs_contain(const GArray *runs, const int voxel[3]);

/* The mean place of their voxels in the patient. There must be at least one. */
OzVec3 oz_row_runs_find_centre(const OzRowRun *runs, guint n_runs, const OzGrid *grid);

/* Sets the runs' voxels to 1 in an array that has a byte for each voxel of the grid. */
void oz_row_runs_mark(const GArray *runs, const OzGrid *grid, guint8 *marks);

/* Appends the runs to a label edit (oz-runs.h). */
void oz_row_runs_to_edit(const OzRowRun *runs, guint n_runs, const OzGrid *grid, guint16 from,
                         guint16 to, GArray *edit);
