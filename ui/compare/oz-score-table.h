/* Every metric of the state's comparison, in columns that sort. Choosing a row goes to its
 * structure. */
#pragma once

#include <adwaita.h>

#include "ui/core/oz-state.h"

#define OZ_TYPE_SCORE_TABLE (oz_score_table_get_type())
G_DECLARE_FINAL_TYPE(OzScoreTable, oz_score_table, OZ, SCORE_TABLE, AdwBin)

/* Once. */
void oz_score_table_set_state(OzScoreTable *self, OzState *state);

/* By an index into oz_metrics. */
void oz_score_table_sort(OzScoreTable *self, int metric, gboolean descending);
