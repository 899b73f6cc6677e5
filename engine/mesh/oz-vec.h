/* Points and directions in three dimensions, in a form that compilers keep in one register. */
#pragma once

#include <math.h>

/* The fourth element is 0. */
typedef float OzVec __attribute__((vector_size(16)));

static inline float oz_dot(OzVec a, OzVec b) {
  OzVec product = a * b;
  return product[0] + product[1] + product[2];
}

static inline OzVec oz_cross(OzVec a, OzVec b) {
  return (OzVec){a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

static inline float oz_length(OzVec a) {
  return sqrtf(oz_dot(a, a));
}

/* Leaves a vector without length as it is. */
static inline OzVec oz_unit(OzVec a) {
  float length = oz_length(a);
  return length > 0 ? a * (1 / length) : a;
}
