/* Clean-up of the planes beyond the ends of a hollow organ. Many stacks through the heart go on
 * into the atria and the abdomen, where a plane alone can look like one through the ventricles. */
#pragma once

#include "engine/models/oz-model-contents.h"
#include "engine/volume/oz-grid.h"

/* For each wall that `encloses` a cavity, clears its whole from the planes along the third of
 * `axes` that lie beyond those in which it encloses at least half of that cavity. */
void oz_stack_ends_clear(guint16 *labels, const OzAxes *axes, const OzCleanUp *clean_up);
