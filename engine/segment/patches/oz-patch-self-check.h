/* The trial of a model that works on patches, as oz_self_check() describes it. */
#pragma once

#include "engine/segment/oz-model-runner.h"

gboolean oz_patch_self_check(const OzModelRunner *runner, const OzModelRunner *cpu,
                             const OzModel *model, OzProgress progress, GError **error);

/* Whether the back end zooms as the host does, if it can zoom. */
gboolean oz_patch_self_check_zoom(const OzModelRunner *runner, GError **error);
