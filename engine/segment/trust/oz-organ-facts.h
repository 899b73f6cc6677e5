/* What is known of each organ's place and size, by its term. It serves any model whose structures
 * are named, and nothing else in the program holds such facts. */
#pragma once

#include "engine/volume/oz-structure.h"
#include "engine/volume/oz-vec3.h"

typedef enum {
  OZ_BODY_HEAD_OR_LIMB = 1 << 0,
  OZ_BODY_CHEST = 1 << 1,
  OZ_BODY_HEART = 1 << 2,   /* in planes of its own, as a cine has them */
  OZ_BODY_ABDOMEN = 1 << 3, /* with the pelvis */
} OzBodyPart;

typedef struct {
  const char *key;
  OzBodyPart part;
  gboolean is_widest_above; /* so that its centre lies above the middle of its box */
  /* Of an adult. The bounds lie beyond most disease, and are 0 where there is none. */
  double least_ml, usual_ml, most_ml;
  /* In RAS millimetres: its centre from the middle of the upper abdomen, the standard deviation of
   * that, and the sides of its box. The last is zero for what has no fixed place. The parts of the
   * heart have no direction, since a cine's file often has none. */
  OzVec3 centre, spread, size;
  /* In CT with contrast agent, its brightest hundredth lies above this. 0 where it is not known. */
  double enhanced_hu;
} OzOrganFacts;

/* NULL for a lesion, and for what is not known. */
const OzOrganFacts *oz_organ_facts_of_term(const OzTerm *term);
const OzOrganFacts *oz_organ_facts_of_structure(const OzStructure *structure);

/* Where these OzStructure lie, lesions included. 0 when none is known. */
OzBodyPart oz_organ_facts_find_parts(const GPtrArray *structures);

static inline gboolean oz_organ_facts_have_place(const OzOrganFacts *facts) {
  return facts->size.x > 0;
}
