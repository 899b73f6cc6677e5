/* The two ways from voxels to labels. A model that works on slices must be run as our training ran
 * it, and one that works on patches as nnU-Net runs it, so they share little but this table. */
#pragma once

#include "engine/segment/oz-frame-job.h"
#include "engine/volume/oz-mask.h"

typedef struct _OzModelRunner OzModelRunner;
typedef struct _OzSegmentation OzSegmentation;

typedef struct {
  /* How well a model of the image's modality fits it, from 0 to 1. It need only be described. */
  double (*rate_fit)(const OzModel *model, const OzImage *image);
  /* The part of the grid that the model must see for a sound result in `box`. */
  OzBox (*find_context)(const OzGrid *grid, const OzModel *model, OzBox box);
  /* Fills every frame of the mask, by as many jobs as that takes. */
  gboolean (*label_frames)(OzSegmentation *segmentation, OzMask *mask, GError **error);

  /* These run where the back end is, which for a GPU is in the helper process. */
  gboolean (*open)(OzModelRunner *runner, const OzModel *model, GError **error);
  void (*close)(OzModelRunner *runner);
  void (*trim)(OzModelRunner *runner);
  gboolean (*run_job)(const OzModelRunner *runner, const OzFrameJob *job, GError **error);
  /* As oz_self_check(), with a runner on the CPU to compare with. */
  gboolean (*self_check)(const OzModelRunner *runner, const OzModelRunner *cpu,
                         const OzModel *model, OzProgress progress, GError **error);
} OzPipeline;

const OzPipeline *oz_pipeline_for_model(const OzModel *model);
