/* Running tests on each back end. */
#pragma once

#include "engine/nn/oz-backend.h"

typedef struct {
  const OzBackend *backend;
  double tolerance; /* of one operation, as a share of the largest value in its result */
} OzTestBackend;

typedef void (*OzTestBackendFunc)(const OzTestBackend *test);

/* Adds "/BACKEND/`name`" for each back end. */
void oz_test_backend_add(const char *name, OzTestBackendFunc func);

/* Seeded values from -scale to scale. Free with g_free(). */
float *oz_test_random_floats(GRand *rand, size_t count, double scale);

/* The largest difference, as a share of the largest expected value; NaN if any value is. */
double oz_test_relative_error(const float *actual, const double *expected, size_t count);
