/* Every operation, written plainly in double precision: what back ends are checked against. */
#pragma once

#include "engine/nn/oz-graph.h"

/* The output for one sample. Free with g_free(). */
double *oz_reference_run(const OzGraph *graph, const float *input);
