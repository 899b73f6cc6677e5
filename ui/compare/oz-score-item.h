/* A row of the table of metrics. It copies what it shows, as a comparison's scores do not last.
 * "changed" tells of new figures. */
#pragma once

#include "engine/metrics/oz-metric-table.h"

#define OZ_TYPE_SCORE_ITEM (oz_score_item_get_type())
G_DECLARE_FINAL_TYPE(OzScoreItem, oz_score_item, OZ, SCORE_ITEM, GObject)

/* A column is an index into oz_metrics, or one of these. */
enum {
  OZ_COLUMN_NAME = OZ_N_METRICS,
  OZ_COLUMN_LABELS,
  OZ_COLUMN_FRAME,
};

struct _OzScoreItem {
  GObject parent_instance;
  OzScore score; /* without its group and name */
  gboolean is_mean, is_union;
  char *name, *labels;
  guint32 color;
  guint16 first[OZ_N_ROLES]; /* its lowest label on each side, or 0 */
};

/* `score` is one of a comparison's, or its mean. */
OzScoreItem *oz_score_item_new(const OzScore *score);

/* Takes the figures of a later score. FALSE, and no change, when that is of another row. */
gboolean oz_score_item_update(OzScoreItem *self, const OzScore *score);

char *oz_score_item_format(OzScoreItem *self, int column);

/* What is undefined counts as the worst. */
int oz_score_item_compare(const OzScoreItem *a, const OzScoreItem *b, int column);
