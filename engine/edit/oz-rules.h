/* Which voxels an edit may change. */
#pragma once

#include "edit/oz-runs.h"
#include "volume/oz-mask.h"

typedef enum {
  OZ_OVER_NO_NEIGHBOUR, /* the background, the structure's hosts, and what the user pressed on */
  OZ_OVER_EVERYTHING,
  OZ_OVER_BACKGROUND,
  OZ_OVER_ONE,
} OzOver;

typedef struct {
  guint8 bits[(G_MAXUINT16 + 1) / 8];
} OzLabelSet;

typedef struct {
  OzOver over;
  guint16 over_label; /* for OZ_OVER_ONE */
  OzLabelSet hosts;   /* for OZ_OVER_NO_NEIGHBOUR */
  OzLabelSet frozen;  /* locked or hidden */
} OzRules;

static inline void oz_label_set_add(OzLabelSet *set, guint16 label) {
  set->bits[label / 8] |= 1U << (label % 8);
}

static inline gboolean oz_label_set_has(const OzLabelSet *set, guint16 label) {
  return set->bits[label / 8] >> (label % 8) & 1;
}

static inline void oz_rules_freeze(OzRules *rules, guint16 label) {
  oz_label_set_add(&rules->frozen, label);
}

static inline gboolean oz_rules_is_frozen(const OzRules *rules, guint16 label) {
  return oz_label_set_has(&rules->frozen, label);
}

static inline gboolean oz_rules_can_paint_over(const OzRules *rules, guint16 label) {
  if (oz_rules_is_frozen(rules, label))
    return FALSE;
  if (rules->over == OZ_OVER_NO_NEIGHBOUR)
    return label == 0 || oz_label_set_has(&rules->hosts, label);
  return rules->over == OZ_OVER_EVERYTHING ||
         label == (rules->over == OZ_OVER_ONE ? rules->over_label : 0);
}

/* The rules that leave other structures alone in painting do so in erasing too. */
static inline gboolean oz_over_erases_selected(OzOver over) {
  return over == OZ_OVER_NO_NEIGHBOUR || over == OZ_OVER_BACKGROUND;
}

/* The `from` of a plan that erases. */
static inline guint16 oz_rules_erase_from(OzOver over, guint16 selected) {
  return oz_over_erases_selected(over) ? selected : 0;
}

/* What a plan (oz-shapes.h) would really change, with the labels that are there as `from`. */
GArray *oz_rules_filter(const OzRules *rules, const guint16 *labels, const GArray *plan);
