/* What a layer's structures are called where they are measured. */
#pragma once

#include "engine/case/oz-case.h"

/* The mask, or the truth while there is no mask; NULL when there is neither. */
OzMaskLayer *oz_display_structures_choose_layer(const OzCase *open_case);

/* Copies of the OzStructure of a current layer. Once it is compared, they have the comparison's
 * colours, and those without a name have their numbering's or their partner's. */
GPtrArray *oz_display_structures_list(const OzCase *open_case, const OzMaskLayer *layer);
