/* Organs together with their lesions, such as the whole liver. They are found by what a mask's
 * structures are called, and never stored. */
#pragma once

#include "engine/volume/oz-structure.h"

typedef struct {
  const OzTerm *organ; /* gives the colour, and `whole` is the English name */
  GArray *labels;      /* guint16, rising: two or more */
} OzUnion;

/* An OzUnion for each organ that `structures` lists with a lesion. A lesion that is named without
 * its organ, such as "Tumor", belongs to the only other structure, if there is just one. No label
 * is in two unions. */
GArray *oz_unions_find(const GPtrArray *structures);
