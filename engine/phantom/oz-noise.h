/* Random values that depend only on a seed and a place, and so not on the order of work. */
#pragma once

#include "engine/phantom/oz-phantom-slice.h"

/* Uniform in -1 to 1. */
static inline float oz_noise_at(guint32 seed, guint32 index) {
  guint32 bits = index * 0x9e3779b1U + seed * 0x85ebca77U;
  bits = (bits ^ bits >> 16) * 0x7feb352dU;
  bits = (bits ^ bits >> 15) * 0x846ca68bU;
  return (float)(gint32)(bits ^ bits >> 16) * 0x1p-31F;
}

/* Smooth noise in space, with mean 0. */
typedef struct {
  guint32 seed;
  float width, height; /* of its features in mm; the width is at least two pixels */
  float deviation;
} OzNoise;

/* Adds the noise's cross-section at height `z`. */
void oz_noise_add(const OzNoise *noise, float z, OzPhantomSlice plane);
