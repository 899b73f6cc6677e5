/* A set of labels. All zeros are the empty set. */
#pragma once

#include <glib.h>

typedef struct {
  guint8 bits[(G_MAXUINT16 + 1) / 8];
} OzLabelSet;

static inline void oz_label_set_add(OzLabelSet *set, guint16 label) {
  set->bits[label / 8] |= 1U << (label % 8);
}

static inline gboolean oz_label_set_has(const OzLabelSet *set, guint16 label) {
  return set->bits[label / 8] >> (label % 8) & 1;
}
