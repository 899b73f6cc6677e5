/* Keeps a case's masks and findings on the disk for as long as it has unsaved work. They are there
 * whole, so recovering them depends on no other file. */
#pragma once

#include "engine/case/oz-case.h"
#include "engine/edit/oz-journal-file.h"

typedef struct _OzJournal OzJournal;

/* Takes `file`: a new one, or the one from which the case was recovered. The case must outlast it.
 */
OzJournal *oz_journal_new(const OzCase *open_case, OzJournalFile *file);
/* Leaves the file. */
void oz_journal_free(OzJournal *self);
/* Also parts it from the journal beside it, which would otherwise bring it back. */
void oz_journal_remove(OzJournal *self);

/* From now on each names the other, and both are on the disk while either case has unsaved work. So
 * a scan and its prior come back together. */
void oz_journal_set_prior(OzJournal *self, OzJournal *prior, const OzAlignment *alignment);

/* Brings it up to date in one entry. Since the last call, only the labels of `edited` may have
 * changed, by `deltas`, which are OzDelta; both can be NULL. */
gboolean oz_journal_record(OzJournal *self, const OzMaskLayer *edited, const GArray *deltas,
                           GError **error);
