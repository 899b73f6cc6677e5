/* Our own kernels. Each function queues its work on a stream; pointers are the device's. */
#pragma once

#include <cuda_runtime_api.h>

#include "engine/nn/cuda/oz-cuda-value.h"
#include "engine/nn/oz-graph.h"
#include "engine/nn/oz-patch-scan.h"

G_BEGIN_DECLS

/* One node's operands for a whole batch. A sample has fewer than 2^31 elements. */
typedef struct {
  OzNode node; /* with its weight and bias on the device */
  OzTensorShape a_shape, b_shape;
  const OzCudaValue *a, *b;
  OzCudaValue *out;
  int batch;
  float *scratch;         /* OZ_CUDA_SCRATCH_BYTES, for an instance norm */
  gboolean needs_no_bias; /* a convolution's, since it would make no difference to what reads it */
} OzCudaCall;

static inline gboolean oz_cuda_call_ends_with_products(const OzCudaCall *call) {
  return call->needs_no_bias && (call->b == NULL || call->b == call->out);
}

#define OZ_CUDA_SCRATCH_BYTES (4 << 20)

/* Of a convolution, only what follows the products in `out`: bias, activation and residual. A
 * residual that lay in `out` must have been added with the products. */
void oz_cuda_compute(const OzCudaCall *call, cudaStream_t stream);

/* Some consecutive slices of a scan, and the rings that they pass through. */
typedef struct {
  OzSampling sampling; /* its voxels and axes are the slab's */
  int first_slice;
  guint16 *labels; /* the slab's */
  float *slices;
  int n_slices;
  OzCudaValue *input;
  int channels;
  const OzCudaValue *scores;
  OzTensorShape score_shape;
  int n_scores;
  int *overflowed; /* set to 1 if a score is not finite, as half precision can make it */
} OzCudaSlab;

void oz_cuda_resample(const OzCudaSlab *slab, cudaStream_t stream);
void oz_cuda_gather(const OzCudaSlab *slab, int first_plane, int count, cudaStream_t stream);
void oz_cuda_label(const OzCudaSlab *slab, cudaStream_t stream);

/* One channel of a scan, normalised, with the last of `axes` running fastest in `out`. */
typedef struct {
  OzPatchChannel channel;
  OzAxes axes;
  float *out;
} OzCudaReading;

void oz_cuda_normalise(const OzCudaReading *reading, cudaStream_t stream);

/* The least and the greatest in each of `count` runs of `length` values. */
void oz_cuda_find_ranges(const float *values, size_t length, int count, float *ranges,
                         cudaStream_t stream);

/* From [outer][n_inputs][inner] to [outer][filter.count][inner]. With `ranges`, each `per_range`
 * results are clipped to the next of those. */
typedef struct {
  OzFilter filter;
  const float *in;
  float *out;
  size_t outer, n_inputs, inner;
  const float *ranges;
  size_t per_range;
} OzCudaFiltering;

void oz_cuda_filter(const OzCudaFiltering *job, cudaStream_t stream);

/* Values as [channel][depth][row][column], whose places wrap around. */
typedef struct {
  float *values;
  int size[3], channels;
} OzCudaRing;

/* One patch, on its way from the resampled scan to the network, and from there to the sums. */
typedef struct {
  const float *values; /* one channel after another */
  int size[3], n_channels;
  size_t stride[3];
  int patch[3], start[3];
  unsigned mirror;
  OzCudaValue *input;

  const OzCudaValue *features;
  gboolean is_uniform;            /* all voxels have the first one's features */
  int n_features, padded_classes; /* both in whole panels */
  const float *classifier;        /* or NULL, to add the features themselves */
  const float *weights[3];
  float share;
  OzCudaRing sums;
} OzCudaPass;

void oz_cuda_cut(const OzCudaPass *pass, cudaStream_t stream);
void oz_cuda_blend(const OzCudaPass *pass, cudaStream_t stream);

/* The greatest value of each patch and channel. Of `pass`, only the scan and the patch's size
 * count. */
typedef struct {
  OzCudaPass pass;
  int n_windows[3];
  const int *starts[3];
  float *peaks;
} OzCudaPeaks;

void oz_cuda_find_peaks(const OzCudaPeaks *job, cudaStream_t stream);

/* Sets the flag if a class comes within `margin` of the background, or with regions of 0, anywhere.
 */
typedef struct {
  const OzCudaValue *features;
  OzTensorShape shape;
  const float *classifier, *bias;
  int classes, padded_classes;
  gboolean has_regions;
  float margin;
  int *is_doubtful;
} OzCudaJudging;

void oz_cuda_judge(const OzCudaJudging *job, cudaStream_t stream);

/* The first half of an instance norm, which leaves each channel's mean at the scratch's start. */
void oz_cuda_measure_channels(const OzCudaCall *call, cudaStream_t stream);

/* The way of a box from sums to scores, or of a box of the scan from scores to labels. */
typedef struct {
  int first[3], size[3];
  OzCudaRing sums, scores;
  const float *classifier; /* or NULL, if the sums are of scores */
  const float *bias;
  int padded_classes;
  int *overflowed;

  OzFilter back[3];
  gboolean has_regions;
  const guint16 *class_labels;
  OzAxes axes;
  guint16 *labels;
} OzCudaLabelling;

/* Leaves zeros in the sums. */
void oz_cuda_take_scores(const OzCudaLabelling *job, cudaStream_t stream);
void oz_cuda_choose_labels(const OzCudaLabelling *job, cudaStream_t stream);

void oz_cuda_zoom(const OzZooming *zooming, cudaStream_t stream);
void oz_cuda_convert(const float *from, OzCudaValue *to, size_t count, cudaStream_t stream);

/* A convolution's weights, from panels of `length` to [output][tap][input], or if it is transposed,
 * to [input][tap][output]. */
typedef struct {
  const float *panels;
  size_t outputs, taps, inputs, length;
  gboolean transposed;
  OzCudaValue *out;
} OzCudaPanels;

void oz_cuda_lay_out(const OzCudaPanels *job, cudaStream_t stream);

G_END_DECLS
