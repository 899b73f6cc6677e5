/* What a model holds beyond its card, for the code that runs it. Like a graph, it is plain data
 * that is only read. docs/development/model-file.md describes the file. */
#pragma once

#include "engine/models/oz-lesion-cores.h"
#include "engine/models/oz-model.h"
#include "engine/models/oz-nnunet.h"
#include "engine/models/oz-plans.h"
#include "engine/models/oz-prompt-encoding.h"

#define OZ_MAX_NEIGHBOURS 64

typedef struct {
  double spacing_mm;  /* of the network's pixels */
  double min_step_mm; /* thinner slices are merged into planes about this far apart */
  double window[2];
  gboolean percentiles;     /* whether the window is in percentiles of each scan */
  char *modality;           /* of the first channel, as DICOM spells it, or NULL for any */
  gboolean acquired_planes; /* rather than axial ones */
  gboolean search;          /* whether the field goes where the structures are, not on the body */
  gboolean mirrors;
  int n_neighbours;
  double neighbours_mm[OZ_MAX_NEIGHBOURS]; /* one for each input channel, rising */
} OzPreprocessing;

/* How clean-up treats one label. */
typedef struct {
  guint16 whole;  /* the label whose components it joins; 0 if it may lie in any number of places */
  guint16 beside; /* the whole that it always lies close to, or 0 */
  float min_ml;   /* of a whole that the scan does not cut; a smaller one is a mistake */
  float speck_ml; /* a smaller component is beyond what the model resolves; 0 keeps all */
  guint16 encloses;    /* of a wall: the cavity that it surrounds in each plane, or 0 */
  gboolean needs_core; /* a component without a voxel of OZ_CORE_LABEL is a mistake */
} OzCleanUp;

#define OZ_MAX_PARTS 16

/* One network of a task. Its model has no card, and only the structures that it labels. */
typedef struct {
  OzModel *model;
  double spacing_mm; /* to which the scan is resampled before the model's own plans apply */
} OzTaskPart;

/* Networks that share a model's structures among them, as in TotalSegmentator. */
typedef struct {
  int n_parts; /* all of one spacing; later ones overwrite earlier ones */
  /* One more can follow them: the locator, a coarse network that finds chosen structures. */
  OzTaskPart parts[OZ_MAX_PARTS + 1];
  double margin_mm; /* around what the locator finds */
} OzTask;

/* A model works on slices, through `graph`, or has `plans` and works on patches, through `ensemble`
 * or the parts of a `task`. One that was only described has none of these networks. */
struct _OzModel {
  OzModelCard card;
  guint32 checksum;
  gboolean is_promptable; /* it answers prompts, and has no structures of its own */
  OzGraph *graph; /* fused and planned; class 0 is the background, class n is structure n - 1 */
  OzPreprocessing preprocessing; /* with plans, only `modality` and `acquired_planes` */
  OzLesionCores cores; /* its `lesion` is 0 in most models; else `graph` has one more class */
  OzPlans *plans;
  OzEnsemble *ensemble;
  OzTask *task;                      /* with it, `plans` are those of the first part */
  OzPromptEncoding *prompt_encoding; /* of nnInteractive, whose ensemble has one network */
  GPtrArray *structures;
  OzCleanUp *clean_up; /* for each label, and so G_MAXUINT16 + 1 */
};

static inline gboolean oz_model_is_loaded(const OzModel *model) {
  return model->graph != NULL || model->ensemble != NULL || model->task != NULL;
}

/* As oz_model_load_file(), but a tensor that no network takes is an error too, and errors do not
 * name the file. */
gboolean oz_model_check_file(const char *path, GError **error);

/* The name of a model's input channel, such as "T2", or NULL where its file gives none. */
static inline const char *oz_model_get_channel_name(const OzModel *model, int channel) {
  const char *name = model->plans != NULL ? model->plans->channels[channel].name : "";
  return *name != '\0' ? name : NULL;
}
