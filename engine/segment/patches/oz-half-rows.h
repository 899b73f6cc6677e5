/* Half precision without branches, for loops that the compiler turns into vectors. */
#pragma once

#include <glib.h>

#include "engine/nn/oz-half.h"

#define OZ_HALF_INFINITY 0x7c00u

static inline float oz_half_rows_float_of_bits(guint32 bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline guint32 oz_half_rows_bits_of_float(float value) {
  guint32 bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

/* The exponent of all ones counts as any other. */
static inline float oz_half_rows_widen(OzHalf half) {
  const guint32 magnitude = half.bits & 0x7fffu, is_small = -(guint32)(magnitude < 0x400);
  const guint32 normal = (magnitude << 13) + (112u << 23);
  const guint32 small = oz_half_rows_bits_of_float((float)(gint32)magnitude * 0x1p-24f);
  return oz_half_rows_float_of_bits((half.bits & 0x8000u) << 16 | (small & is_small) |
                                    (normal & ~is_small));
}

/* It raises `largest` to the result's magnitude, which reaches OZ_HALF_INFINITY on overflow. */
static inline OzHalf oz_half_rows_narrow(float value, guint32 *largest) {
  const guint32 bits = oz_half_rows_bits_of_float(value), size = bits & 0x7fffffffu;
  const guint32 normal = (size + 0xfff + (size >> 13 & 1) - (112u << 23)) >> 13;
  /* The last digit of 0.5 is worth as much as that of the smallest halves. */
  const guint32 small = oz_half_rows_bits_of_float(fabsf(value) + 0.5f) - (126u << 23);
  const guint32 is_small = -(guint32)(size < 113u << 23);
  const guint32 magnitude = (small & is_small) | (normal & ~is_small);
  *largest = MAX(*largest, magnitude);
  return (OzHalf){(guint16)((bits >> 16 & 0x8000) | magnitude)};
}

/* To the digits of half precision, but not to its range. nnU-Net's scores have no more, so two that
 * are nearly equal tie there, and the earlier class wins. */
static inline float oz_half_rows_round(float value) {
  const guint32 bits = oz_half_rows_bits_of_float(value);
  return oz_half_rows_float_of_bits((bits + 0xfff + (bits >> 13 & 1)) & ~0x1fffu);
}
