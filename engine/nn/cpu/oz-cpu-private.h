/* The parts of the CPU back end. Each function here works on one sample, on the calling thread. */
#pragma once

#include <dnnl.h>

#include "engine/nn/cpu/oz-cpu-forms.h"
#include "engine/nn/cpu/oz-cpu-integers.h"
#include "engine/nn/oz-backend.h"

/* Aligned for any vector. Free with free(). */
void *oz_cpu_alloc(size_t bytes, GError **error);
void oz_cpu_describe(OzDeviceInfo *device, int n_threads);

/* Those of OzBackend. These alone start threads of their own. */
OzPatchRunner *oz_cpu_open_patches(OzGraph *const *graphs, int count, OzDeviceInfo *device,
                                   GError **error);
void oz_cpu_close_patches(OzPatchRunner *runner);
void oz_cpu_trim_patches(OzPatchRunner *runner);
gboolean oz_cpu_run_patch(OzPatchRunner *runner, const OzPatch *patch, OzPatchOutput *output,
                          GError **error);

/* A convolution with its weights packed. Up to `n_workers` threads can run it at once. */
typedef struct _OzCpuConv OzCpuConv;

dnnl_status_t oz_cpu_conv_new(const OzNode *node, OzTensorShape input, dnnl_engine_t engine,
                              int n_workers, OzCpuConv **result);
void oz_cpu_conv_free(OzCpuConv *conv);
size_t oz_cpu_conv_scratch_size(const OzCpuConv *conv);
dnnl_status_t oz_cpu_conv_run(const OzCpuConv *conv, const OzCpuCall *call, int worker,
                              dnnl_stream_t stream, void *scratch);

/* Two quicker ways for the convolutions that they support. Any number of threads can run them at
 * once. Winograd's takes single precision where `integers` is NULL. */
typedef struct _OzCpuDirect OzCpuDirect;

gboolean oz_cpu_direct_supports(const OzNode *node, OzTensorShape input);
OzCpuDirect *oz_cpu_direct_new(const OzNode *node, OzTensorShape input,
                               const OzCpuIntegers *integers);
void oz_cpu_direct_free(OzCpuDirect *self);
size_t oz_cpu_direct_scratch_size(const OzCpuDirect *self, OzTensorShape input);
void oz_cpu_direct_run(const OzCpuDirect *self, const OzCpuCall *call, void *scratch);

typedef struct _OzCpuWinograd OzCpuWinograd;

gboolean oz_cpu_winograd_supports(const OzNode *node, OzTensorShape input);
OzCpuWinograd *oz_cpu_winograd_new(const OzNode *node, OzTensorShape input,
                                   const OzCpuIntegers *integers);
void oz_cpu_winograd_free(OzCpuWinograd *self);
size_t oz_cpu_winograd_scratch_size(const OzCpuWinograd *self);
void oz_cpu_winograd_run(const OzCpuWinograd *self, const OzCpuCall *call, void *scratch);

/* A ring of equal parts, in which part n replaces part n - length. */
typedef struct {
  float *data;
  size_t part_size;
  int length;
} OzCpuRing;

static inline float *oz_cpu_ring_part(const OzCpuRing *ring, int n) {
  return ring->data + (size_t)(n % ring->length) * ring->part_size;
}

size_t oz_cpu_volume_scratch_size(const OzSampling *sampling, OzTensorShape scores);
void oz_cpu_resample(const OzSampling *sampling, int slice, float *out, void *scratch);
void oz_cpu_gather(const OzSampling *sampling, const OzCpuRing *slices, int plane, int channels,
                   float *out);
void oz_cpu_label(const OzSampling *sampling, const OzCpuRing *scores, OzTensorShape shape,
                  int slice, guint16 *labels, void *scratch);
