/* A back end runs one graph on one device, and keeps all that lies between a scan's voxels and its
 * labels in that device's memory. Each is a module that exports `oz_backend`, loaded on demand so
 * that one build starts on any machine.
 *
 * A scan passes through in batches, in the order of the table's functions. Two rings keep the
 * memory independent of the scan's length: resampled slices, and the scores of two batches. */
#pragma once

#include <gio/gio.h>

#include "engine/base/oz-progress.h"
#include "engine/nn/oz-graph-support.h"
#include "engine/nn/oz-half.h"
#include "engine/nn/oz-patch-scan.h"

/* One thread at a time uses a runner. */
typedef struct _OzRunner OzRunner;

typedef struct {
  char name[128];
  char problem[384];     /* why it cannot be used, or empty */
  char versions[64];     /* of its driver and libraries; without them, no trial is remembered */
  gboolean needs_single; /* whether it takes the back end's module for single precision */
} OzDeviceInfo;

/* A back end may round a short batch up to a multiple of this step, and have other kernels for each
 * such size. */
#define OZ_BATCH_SIZES 8

static inline int oz_batch_step(int batch) {
  return (batch + OZ_BATCH_SIZES - 1) / OZ_BATCH_SIZES;
}

/* Takes large samples, one at a time, through graphs from oz_graph_plan_patches(). */
typedef struct _OzPatchRunner OzPatchRunner;

typedef struct {
  int graph; /* its place among the runner's */
  const float *input;
  GCancellable *cancellable;
  OzProgress progress;
} OzPatch;

/* One of the two is set, in the host's memory, and stays valid until the runner's next call. */
typedef struct {
  const float *singles;
  const OzHalf *halves;
} OzPatchOutput;

/* Work can still be under way when a function returns, and its failure can surface in a later one.
 */
typedef struct {
  /* Returns how many it found, at least one, or -1. */
  int (*list_devices)(OzDeviceInfo *devices, int capacity, GError **error);

  /* Whether it can run a node with these settings, in a graph for slices or in one for patches. To
   * open a graph with any other is an OZ_ERROR_UNSUPPORTED. */
  OzSupportsFunc supports_on_slices, supports_on_patches;

  /* Takes the first usable device. The graph, with its memory planned, must outlive the runner. */
  OzRunner *(*open)(const OzGraph *graph, GError **error);
  void (*close)(OzRunner *runner);
  /* Between scans, frees the host's memory that the next can take again. It can be NULL. */
  void (*trim)(OzRunner *runner);
  const char *(*get_device_name)(const OzRunner *runner);
  int (*get_batch_size)(const OzRunner *runner);

  /* Starts a scan, whose sampling stays valid until the next start. `labels` is all background.
   * The ring of slices holds the last `n_slices` that were resampled. */
  gboolean (*start)(OzRunner *runner, const OzSampling *sampling, int n_slices, guint16 *labels,
                    GError **error);
  /* Scan to ring of slices. */
  gboolean (*resample)(OzRunner *runner, int first_slice, int count, GError **error);
  /* Ring of slices to the network's input, for at most a batch. */
  gboolean (*gather)(OzRunner *runner, int first_plane, int count, GError **error);
  /* The same for planes `step` apart. It can be NULL. A back end that has it takes planes and
   * slices in any order, from any plane on, and puts labels in place at once. */
  gboolean (*gather_apart)(OzRunner *runner, int first_plane, int step, int count, GError **error);
  /* Input to ring of scores. `first_plane` is a multiple of the batch size. */
  gboolean (*run)(OzRunner *runner, int first_plane, int count, GError **error);
  /* Ring of scores, interpolated linearly, to the label of the best class (the first of equals).
   * All labels are in place once the scan's last slice has been asked for. */
  gboolean (*label)(OzRunner *runner, int first_slice, int count, GError **error);

  /* For checking one back end against another, or against a reference. */
  gboolean (*write_input)(OzRunner *runner, const float *input, int count, GError **error);
  gboolean (*read_input)(OzRunner *runner, float *input, int count, GError **error);
  gboolean (*read_scores)(OzRunner *runner, int first_plane, int count, float *scores,
                          GError **error);

  /* The graphs differ only in their weights, share one arena, and must outlive the runner. All
   * of a GPU's runners share that arena, so one thread at a time uses any of them. */
  OzPatchRunner *(*open_patches)(OzGraph *const *graphs, int count, OzDeviceInfo *device,
                                 GError **error);
  void (*close_patches)(OzPatchRunner *runner);
  void (*trim_patches)(OzPatchRunner *runner); /* as `trim` */
  gboolean (*run_patch)(OzPatchRunner *runner, const OzPatch *patch, OzPatchOutput *output,
                        GError **error);

  /* With these, which can all be NULL, a whole scan stays on the device. It must be valid until its
   * last plane is labelled. Its patches come in order along its sweep, and between them the planes
   * before `end_plane`, which no later patch reaches. `trim_patches` then frees its memory. */
  gboolean (*start_patches)(OzPatchRunner *runner, const OzPatchScan *scan, GError **error);
  gboolean (*blend_patch)(OzPatchRunner *runner, const OzPatchPlace *place, GError **error);
  gboolean (*label_patches)(OzPatchRunner *runner, int end_plane, GError **error);
  /* For skipping air. The greatest input of each patch, as [depth][row][column][channel]; and
   * whether the patch just blended is background by `margin` everywhere, given its graph's own
   * `bias`. */
  gboolean (*find_peaks)(OzPatchRunner *runner, float *peaks, GError **error);
  gboolean (*judge_patch)(OzPatchRunner *runner, const float *bias, float margin,
                          gboolean *is_background, GError **error);
  /* It can be NULL too. */
  gboolean (*zoom)(OzPatchRunner *runner, const OzZooming *zooming, GError **error);

  /* Only the benchmark's stand-in for a GPU sets this. No trial could be passed on it. */
  gboolean computes_nothing;
} OzBackend;

/* `name` is "cpu", "cuda" or "cuda-single". A module is never unloaded. */
const OzBackend *oz_backend_load(const char *name, GError **error);
const OzBackend *oz_backend_load_file(const char *path, GError **error);
