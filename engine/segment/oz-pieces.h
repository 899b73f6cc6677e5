/* Clean-up of a model's labels. */
#pragma once

#include "volume/oz-grid.h"

/* For each label that `one_piece` marks (it has G_MAXUINT16 + 1 entries), clears the connected
 * pieces that are not the largest, except those that could be part of it: pieces that the edge of
 * the scan may have cut from it, and large ones close to it. docs/models.md has the rule. */
void oz_pieces_remove_strays(guint16 *labels, const OzGrid *grid, const guint8 *one_piece);
