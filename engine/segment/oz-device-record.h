/* What earlier runs have shown of a model on this machine: the trials that it passed, and how long
 * each device took. It lies in the user's cache, so whatever cannot be read or written is only
 * found out again. docs/development/stored-formats.md describes the file. */
#pragma once

#include "engine/models/oz-model.h"

/* `setup` names all that a trial's outcome depends on, besides the model. */
gboolean oz_device_record_has_trial(const OzModel *model, const char *setup);
void oz_device_record_add_trial(const OzModel *model, const char *setup);

/* Work is as oz_job_work_count() gives it. Each is 0 where nothing was measured lately. */
typedef struct {
  double start_seconds, load_seconds; /* of the GPU helper, and of the model in it */
  double gpu_work, gpu_seconds;       /* of the largest job */
  double cpu_rate;                    /* work in a second, for each thread */
} OzDeviceTimes;

OzDeviceTimes oz_device_record_get_times(const OzModel *model);
void oz_device_record_set_times(const OzModel *model, OzDeviceTimes times);
