/* Masks of one row, written as text. */
#pragma once

#include "engine/volume/oz-mask.h"

/* From a list such as "1:Liver,0,2,2". Labels after a "|" are only listed. */
OzMask *oz_row_mask(const char *description);
