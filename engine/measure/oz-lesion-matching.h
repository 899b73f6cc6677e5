/* Which lesions of two scans are the same. */
#pragma once

#include "engine/measure/oz-follow-up.h"

/* Of either scan. More are specks, and would take too long. */
#define OZ_MOST_MATCHED_LESIONS 1000

/* What is known of a lesion. Those with the same `group` are one lesion over time. */
typedef struct {
  guint group;
  gboolean is_by_hand;
} OzMatchedLesion;

/* One for each of the current scan's lesions, and then for each of the prior's. A group is the
 * first place among them that belongs to it. A rejected lesion stays alone. */
OzMatchedLesion *oz_lesion_matching_run(const OzLesionList *const lists[OZ_N_VISITS],
                                        const OzAlignment *alignment);

/* Whether structures with these terms, which can be NULL, can hold the same lesion. */
gboolean oz_lesion_matching_allows(const OzTerm *a, const OzTerm *b);

/* Gives the visit and the list's place of a lesion that a match names. FALSE for one of another
 * prior, or one that has gone. */
gboolean oz_lesion_matching_find(const OzLesionList *const lists[OZ_N_VISITS],
                                 const OzLesionPlace *place, OzVisit *visit, guint *index);
