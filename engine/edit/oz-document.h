/* The open work: a case, with its editor, its journal, the pairings of its masks and what of it is
 * saved. It belongs to one thread.
 *
 *   OzDocument *document = oz_document_new(oz_case_open(path, …), oz_journal_file_new(folder));
 *   oz_editor_apply(oz_document_get_editor(document), …);
 *   OzSaving *saving = oz_document_start_saving(document, layer, mask_path, error);
 *   if (oz_saving_write(saving, error))    // on a worker, while the user goes on
 *     oz_document_finish_saving(document, saving);
 */
#pragma once

#include "engine/case/oz-pairing-choices.h"
#include "engine/edit/oz-editor.h"
#include "engine/edit/oz-saving.h"

typedef struct _OzDocument OzDocument;

/* Takes both. `file` is a new journal, the one from which the case was recovered, or NULL to keep
 * none. Nothing is written before the first step or oz_document_sync(). */
OzDocument *oz_document_new(OzCase *open_case, OzJournalFile *file);

/* Both leave the journal's file, as a crash does, unless the work was discarded first. The second
 * hands back the case, for a worker to free. */
void oz_document_free(OzDocument *self);
OzCase *oz_document_free_to_case(OzDocument *self);

OzCase *oz_document_get_case(const OzDocument *self);
OzEditor *oz_document_get_editor(const OzDocument *self);
OzPairingChoices *oz_document_get_pairing_choices(const OzDocument *self);

/* As the case's own functions. They are no steps to undo, and the editor's listener is not told. */
void oz_document_add_layer(OzDocument *self, OzMaskLayer *layer);
void oz_document_select_layer(OzDocument *self, OzMaskLayer *layer);
void oz_document_remove_layer(OzDocument *self, OzMaskLayer *layer);

/* Brings the journal, the history and the pairings into line with the case, after its layers or its
 * cohort have changed in any other way. */
void oz_document_sync(OzDocument *self);

/* Has the journals keep the two scans together, until either is freed or discarded. Call it again
 * when the alignment changes. */
void oz_document_set_prior(OzDocument *self, OzDocument *prior, const OzAlignment *alignment);

/* Saving */

/* The mask's own file, or NULL when it needs a new one: because it has none, because that format
 * would not keep all of it, or because it is shown on itself. */
const char *oz_document_get_own_path(const OzDocument *self, const OzMaskLayer *layer);

/* Ask the user about oz_saving_find_risk() first. */
OzSaving *oz_document_start_saving(OzDocument *self, OzMaskLayer *layer, const char *path,
                                   GError **error);
/* After a successful write. A truth whose file this was is closed. */
void oz_document_finish_saving(OzDocument *self, OzSaving *saving);

/* The masks whose work closing would lose, oldest first and without references. */
GPtrArray *oz_document_list_unsaved(const OzDocument *self);
/* Gives up that work, and so removes the journal. */
void oz_document_discard(OzDocument *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzDocument, oz_document_free)
