/* How much there is to compute, in the multiplications of a network's convolutions. */
#pragma once

#include "engine/nn/oz-graph.h"
#include "engine/segment/oz-frame-job.h"

/* For one thread in a second, where nothing has been measured. */
#define OZ_USUAL_CPU_RATE 5e10

double oz_job_work_of_graph(const OzGraph *graph);

/* As if nothing could be skipped. It is 0 for a job that is too large to run. */
double oz_job_work_count(const OzFrameJob *job);
