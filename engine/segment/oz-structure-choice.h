/* A choice of a few among a model's structures: their labels, as guint16. NULL chooses all. */
#pragma once

#include "engine/models/oz-model.h"
#include "engine/volume/oz-mask.h"

/* `text` has labels, names and groups between commas, such as "liver,kidney_left,7,ribs". A name
 * that includes others, as "kidney" does, chooses those. The error names what the model lacks. */
GArray *oz_structure_choice_parse(const OzModel *model, const char *text, GError **error);

gboolean oz_structure_choice_has(const GArray *labels, const OzStructure *structure);

/* Turns the voxels of every other label into background. */
void oz_structure_choice_clear_others(const GArray *labels, OzMask *mask);
