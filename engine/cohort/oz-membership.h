/* Finding the cohort of a case that was opened without it: after a crash, or by its files. */
#pragma once

#include "engine/case/oz-case.h"

typedef struct _OzMembership OzMembership;

/* Blocks. `folder` is one of results or of cases. NULL unless `scan` is one of its cases'. */
OzMembership *oz_membership_find(const char *folder, const char *scan, GCancellable *cancellable);

/* The same for a recovered case, which it also applies. `folder` is what the journal names: "" for
 * no cohort, and NULL where it does not say, so that the places of the files have to tell. If the
 * cohort is gone, its masks need new names, and `notes` gets a sentence. */
OzMembership *oz_membership_recover(const char *folder, OzCase *open_case, GPtrArray *notes,
                                    GCancellable *cancellable);

/* Makes the case save its masks as the cohort's correction. */
void oz_membership_apply(const OzMembership *self, OzCase *open_case);

void oz_membership_free(OzMembership *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzMembership, oz_membership_free)
