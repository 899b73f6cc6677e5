/* Which voxels an edit may change. */
#pragma once

#include "engine/labels/oz-label-set.h"
#include "engine/labels/oz-runs.h"
#include "engine/volume/oz-mask.h"

typedef enum {
  /* The background, the structure's hosts (oz-nesting.h), and what the user pressed on. */
  OZ_PAINT_OVER_NO_NEIGHBOUR,
  OZ_PAINT_OVER_EVERYTHING,
  OZ_PAINT_OVER_BACKGROUND,
  OZ_PAINT_OVER_ONE,
} OzPaintOver;

typedef struct {
  OzPaintOver over;
  guint16 over_label; /* for OZ_PAINT_OVER_ONE */
  OzLabelSet hosts;   /* for OZ_PAINT_OVER_NO_NEIGHBOUR */
  OzLabelSet frozen;  /* locked or hidden */
} OzPaintRules;

static inline void oz_paint_rules_freeze(OzPaintRules *rules, guint16 label) {
  oz_label_set_add(&rules->frozen, label);
}

static inline gboolean oz_paint_rules_is_frozen(const OzPaintRules *rules, guint16 label) {
  return oz_label_set_has(&rules->frozen, label);
}

static inline gboolean oz_paint_rules_can_paint_over(const OzPaintRules *rules, guint16 label) {
  if (oz_paint_rules_is_frozen(rules, label))
    return FALSE;
  if (rules->over == OZ_PAINT_OVER_NO_NEIGHBOUR)
    return label == 0 || oz_label_set_has(&rules->hosts, label);
  return rules->over == OZ_PAINT_OVER_EVERYTHING ||
         label == (rules->over == OZ_PAINT_OVER_ONE ? rules->over_label : 0);
}

/* The rules that leave other structures alone in painting do so in erasing too. */
static inline gboolean oz_paint_over_erases_selected(OzPaintOver over) {
  return over == OZ_PAINT_OVER_NO_NEIGHBOUR || over == OZ_PAINT_OVER_BACKGROUND;
}

/* The `from` of a label edit that erases. */
static inline guint16 oz_paint_rules_erase_from(OzPaintOver over, guint16 selected) {
  return oz_paint_over_erases_selected(over) ? selected : 0;
}

/* What a label edit (oz-runs.h) would really change, with the labels that are there as `from`. */
GArray *oz_paint_rules_filter(const OzPaintRules *rules, const guint16 *labels, const GArray *edit);
