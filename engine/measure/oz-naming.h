/* What a layer's structures are called where they are measured. */
#pragma once

#include "case/oz-case.h"

/* The mask, or the truth while there is no mask; NULL when there is neither. */
OzLayer *oz_naming_choose_layer(const OzCase *open_case);

/* Copies of the OzStructure of a current layer. Once it is compared, they have the comparison's
 * colours, and those without a name have their numbering's or their partner's. */
GPtrArray *oz_naming_list_structures(const OzCase *open_case, const OzLayer *layer);
