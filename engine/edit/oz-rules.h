/* Which voxels an edit may change. */
#pragma once

#include "edit/oz-runs.h"
#include "volume/oz-mask.h"

typedef enum { OZ_OVER_EVERYTHING, OZ_OVER_BACKGROUND, OZ_OVER_ONE } OzOver;

typedef struct {
  OzOver over;
  guint16 over_label;                   /* for OZ_OVER_ONE */
  guint8 frozen[(G_MAXUINT16 + 1) / 8]; /* a bit for each label that is locked or hidden */
} OzRules;

static inline void oz_rules_freeze(OzRules *rules, guint16 label) {
  rules->frozen[label / 8] |= 1U << (label % 8);
}

static inline gboolean oz_rules_is_frozen(const OzRules *rules, guint16 label) {
  return rules->frozen[label / 8] >> (label % 8) & 1;
}

static inline gboolean oz_rules_can_paint_over(const OzRules *rules, guint16 label) {
  return !oz_rules_is_frozen(rules, label) &&
         (rules->over == OZ_OVER_EVERYTHING ||
          label == (rules->over == OZ_OVER_ONE ? rules->over_label : 0));
}

/* The `from` of a plan that erases. Painting over background only means leaving the other
 * structures alone, and so does erasing then. */
static inline guint16 oz_rules_erase_from(OzOver over, guint16 selected) {
  return over == OZ_OVER_BACKGROUND ? selected : 0;
}

/* What a plan (oz-shapes.h) would really change, with the labels that are there as `from`. */
GArray *oz_rules_filter(const OzRules *rules, const guint16 *labels, const GArray *plan);
