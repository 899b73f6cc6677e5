#include "engine/segment/oz-job-work.h"

#include <math.h>

#include "engine/segment/patches/oz-sliding-window.h"
#include "engine/segment/patches/oz-zoom.h"

double oz_job_work_of_graph(const OzGraph *graph) {
  double work = 0;
  for (const OzNode *node = graph->nodes + 1; node < graph->nodes + graph->n_nodes; node++)
    if (node->op == OZ_OP_CONV)
      work += (double)node->n_weights * (double)oz_shape_positions(node->conv.transposed
                                                                       ? graph->nodes[node->a].shape
                                                                       : node->shape);
  return work;
}

static double count_in_patches(const OzModel *model, const OzGrid *grid,
                               const OzPatchSettings *settings) {
  const OzBox all = oz_box_of_grid(grid);
  g_autoptr(OzSlidingWindow) layout = oz_sliding_window_new(grid, &all, model, NULL);
  if (layout == NULL)
    return 0;
  double passes = MIN(settings->n_folds, model->ensemble->n_folds)
                  << __builtin_popcount(settings->mirror_axes & model->plans->mirror_axes);
  for (int axis = 0; axis < 3; axis++)
    passes *= layout->windows[axis].count;
  return passes * oz_job_work_of_graph(model->ensemble->graphs[0]);
}

static double count_in_task(const OzFrameJob *job) {
  double work = 0;
  for (int i = 0; i <= OZ_MAX_PARTS; i++) {
    const OzTaskPart *part = &job->model->task->parts[i];
    OzZoom zoom;
    if ((job->patches.parts >> i & 1) != 0 &&
        oz_zoom_init(&zoom, job->grid, &job->patches.region, part->spacing_mm, NULL))
      work += count_in_patches(part->model, &zoom.grid, &job->patches);
  }
  return work;
}

double oz_job_work_count(const OzFrameJob *job) {
  const OzModel *model = job->model;
  if (model->task != NULL)
    return count_in_task(job);
  if (model->plans != NULL)
    return count_in_patches(model, job->grid, &job->patches);
  const OzAxes axes = oz_preprocess_axes(job->grid, model);
  const double step = fmax(floor(model->preprocessing.min_step_mm / axes.spacing[2]), 1);
  return ceil(axes.size[2] / step) * oz_job_work_of_graph(model->graph);
}
