/* IEEE half precision on the host, where not every compiler has a type for it. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  uint16_t bits;
} OzHalf;

static inline float oz_half_to_float(OzHalf half) {
  uint32_t magnitude = half.bits & 0x7fff, bits = (magnitude << 13) + (112u << 23);
  float value;
  memcpy(&value, &bits, sizeof value);
  if (magnitude < 0x400)
    value = (float)magnitude * 0x1p-24f;
  else if (magnitude >= 0x7c00)
    value = magnitude == 0x7c00 ? INFINITY : NAN;
  return half.bits >> 15 ? -value : value;
}

/* Rounds to the nearest, and a tie to even. */
static inline OzHalf oz_half_from_float(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  uint32_t magnitude = (bits & 0x7fffffff) - (112u << 23);
  if (!(fabsf(value) < 65520))
    magnitude = isnan(value) ? 0x7e00 : 0x7c00;
  else if (fabsf(value) < 0x1p-14f)
    magnitude = (uint32_t)lrintf(fabsf(value) * 0x1p24f);
  else
    magnitude = (magnitude + 0xfff + (magnitude >> 13 & 1)) >> 13;
  OzHalf half = {(uint16_t)((bits >> 16 & 0x8000) | magnitude)};
  return half;
}
