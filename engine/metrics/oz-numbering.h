/* How public data sets number their structures, for files that hold only the numbers. */
#pragma once

#include "engine/volume/oz-structure.h"

#define OZ_N_NUMBERINGS 5

typedef struct {
  const char *id, *title;
  const char *keys[14]; /* of the terms for labels from 1 on, up to a NULL */
} OzNumbering;

extern const OzNumbering oz_numberings[OZ_N_NUMBERINGS];

/* By id or title, whatever the case and punctuation. NULL when there is none. */
const OzNumbering *oz_numbering_find(const char *name);

/* Its highest label. */
guint oz_numbering_count(const OzNumbering *numbering);

/* An OzStructure for each label. */
GPtrArray *oz_numbering_list_structures(const OzNumbering *numbering);
