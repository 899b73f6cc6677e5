/* A button whose popover chooses among a task's structures, so that a run takes less time. It is
 * hidden for any other model, and emits "changed". */
#pragma once

#include <adwaita.h>

#include "engine/models/oz-model.h"

#define OZ_TYPE_STRUCTURE_CHOOSER (oz_structure_chooser_get_type())
G_DECLARE_FINAL_TYPE(OzStructureChooser, oz_structure_chooser, OZ, STRUCTURE_CHOOSER, AdwBin)

/* Another model starts with all of its structures. */
void oz_structure_chooser_set_model(OzStructureChooser *self, OzModel *model);

/* As guint16, or NULL for all. */
GArray *oz_structure_chooser_dup_labels(OzStructureChooser *self);
