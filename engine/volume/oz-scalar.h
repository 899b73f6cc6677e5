/* Voxels in their stored type. Inline, because the back-end modules do not link the engine. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define OZ_FOR_EACH_SCALAR(X)                                                                      \
  X(OZ_UINT8, uint8_t)                                                                             \
  X(OZ_INT8, int8_t)                                                                               \
  X(OZ_UINT16, uint16_t)                                                                           \
  X(OZ_INT16, int16_t)                                                                             \
  X(OZ_UINT32, uint32_t)                                                                           \
  X(OZ_INT32, int32_t)                                                                             \
  X(OZ_UINT64, uint64_t)                                                                           \
  X(OZ_INT64, int64_t)                                                                             \
  X(OZ_FLOAT32, float)                                                                             \
  X(OZ_FLOAT64, double)

#define OZ_SCALAR_NAME(name, type) name,
typedef enum { OZ_FOR_EACH_SCALAR(OZ_SCALAR_NAME) } OzScalar;
#undef OZ_SCALAR_NAME

/* An element's value is stored * slope + intercept. The byte order is the machine's. */
typedef struct {
  const void *data;
  OzScalar type;
  double slope, intercept;
} OzVoxels;

static inline size_t oz_scalar_size(OzScalar scalar) {
#define OZ_SCALAR_SIZE(name, type) sizeof(type),
  const size_t sizes[] = {OZ_FOR_EACH_SCALAR(OZ_SCALAR_SIZE)};
#undef OZ_SCALAR_SIZE
  return sizes[scalar];
}

/* The values of `count` elements, from `first` in steps of `stride`. They can be NaN. */
static inline void oz_voxels_read(const OzVoxels *voxels, ptrdiff_t first, ptrdiff_t stride,
                                  int count, float *__restrict values) {
  const double slope = voxels->slope, intercept = voxels->intercept;
  switch (voxels->type) {
#define OZ_SCALAR_READ(name, type)                                                                 \
  case name:                                                                                       \
    for (int i = 0; i < count; i++)                                                                \
      values[i] = (float)(((const type *)voxels->data)[first + i * stride] * slope + intercept);   \
    break;
    OZ_FOR_EACH_SCALAR(OZ_SCALAR_READ)
#undef OZ_SCALAR_READ
  }
}
