/* The one path by which a case's masks change. It applies the rules, records each step for undo and
 * in the journal, and tells its listener. It belongs to the thread of its case.
 *
 *   oz_editor_begin(editor, _("Brush"), frame, error);
 *   oz_editor_draw_by_hand(editor, axis, pressed_on);
 *   oz_editor_paint(editor, edit);    // for each move of the pointer
 *   oz_editor_end(editor);
 *
 * Unless they name a layer, these functions work on the mask on view. One that fails has changed
 * nothing. A stroke that is still open ends when another step begins. */
#pragma once

#include "engine/case/oz-case.h"
#include "engine/edit/oz-journal.h"
#include "engine/edit/oz-operation.h"

typedef struct _OzEditor OzEditor;

typedef enum {
  OZ_EDITED_STRUCTURES = 1 << 0,
  OZ_EDITED_LAYERS = 1 << 1, /* the list of masks, which is on view, or its grid or frames */
  OZ_EDITED_FINDINGS = 1 << 2,
} OzEdited;

/* Any of these can be NULL. */
typedef struct {
  void (*labels_changed)(gpointer data, const OzLabelChange *change);
  /* After each step, undo and redo, which is in the journal by then. */
  void (*changed)(gpointer data, OzEdited what);
  /* Once for each spell of failures. The journal is tried again with every step. */
  void (*journal_failed)(gpointer data, const GError *error);
  gboolean (*is_hidden)(gpointer data, guint16 label);
} OzEditorListener;

/* These three are for its OzDocument. The case and the journal, which can be NULL, must outlast any
 * use but freeing. Syncing follows any change of the case that did not come through here. */
OzEditor *oz_editor_new(OzCase *open_case, OzJournal *journal);
void oz_editor_free(OzEditor *self);
void oz_editor_sync(OzEditor *self);

void oz_editor_set_listener(OzEditor *self, const OzEditorListener *listener, gpointer data);

/* Labels */

void oz_editor_set_over(OzEditor *self, OzPaintOver over, guint16 over_label);

/* Fails, with the reason, for a structure that is missing, locked or hidden. */
gboolean oz_editor_check_structure(OzEditor *self, guint16 label, GError **error);

gboolean oz_editor_begin(OzEditor *self, const char *title, int frame, GError **error);
/* Says that the open stroke is drawn in slices across `axis`, for interpolation to go between. The
 * default rule lets it paint over the structure that the user has pressed on, which can be 0. */
void oz_editor_draw_by_hand(OzEditor *self, int axis, guint16 pressed_on);
/* Within a stroke, every label edit must paint the same label. Does nothing once the stroke has
 * ended. */
void oz_editor_paint(OzEditor *self, const GArray *edit);
/* Returns whether it changed anything; otherwise it is no step. */
gboolean oz_editor_end(OzEditor *self);
gboolean oz_editor_is_drawing(const OzEditor *self);

/* Completes an operation for oz_operation_compute(). */
gboolean oz_editor_prepare(OzEditor *self, OzOperation *operation, GError **error);
/* What a prepared operation has to know besides the labels. */
OzOperationContext *oz_editor_get_context(OzEditor *self, const OzOperation *operation);
/* An operation's label edit as one step. The mask must be as it was when that was prepared. */
gboolean oz_editor_apply_operation(OzEditor *self, const OzOperation *operation, const GArray *edit,
                                   GError **error);
/* The same with a label edit for each frame, as oz_operation_compute_frames() gives them. */
gboolean oz_editor_apply_frames(OzEditor *self, const OzOperation *operation,
                                const GPtrArray *edits, GError **error);
/* Any other label edit as one step. */
gboolean oz_editor_apply(OzEditor *self, const char *title, int frame, const GArray *edit,
                         GError **error);

/* Structures. What these do to labels, they do in every frame. */

/* One above the highest, or else the lowest that is free; 0 when none is. */
guint16 oz_editor_suggest_number(const OzEditor *self);
gboolean oz_editor_add_structure(OzEditor *self, const OzStructure *structure, GError **error);
/* Gives it the name, colour and number of `wanted`. Another structure's number is refused. */
gboolean oz_editor_change_structure(OzEditor *self, guint16 label, const OzStructure *wanted,
                                    GError **error);
gboolean oz_editor_lock_structure(OzEditor *self, guint16 label, gboolean locked, GError **error);
/* Hands its voxels to `heir`, and removes it. With 0 they are erased. */
gboolean oz_editor_remove_structure(OzEditor *self, guint16 label, guint16 heir, GError **error);
/* Each OzStructure is added, or replaces that of its number unless it is locked. For any role. */
gboolean oz_editor_set_structures(OzEditor *self, OzMaskLayer *layer, const GPtrArray *structures,
                                  GError **error);

/* Masks */

/* Puts it on view, beside the others. A model's result takes the place of an earlier one of the
 * same model that nobody has edited. While the user `is_busy`, or in the middle of a stroke, it
 * only joins the case; the result says whether it came on view. The mask that a case starts from is
 * no step, unless a model made it. */
gboolean oz_editor_add_mask(OzEditor *self, OzMaskLayer *layer, gboolean is_busy);
/* With the cohort's structures, or the truth's, or else a first one. */
gboolean oz_editor_add_empty_mask(OzEditor *self, int frame, GError **error);
void oz_editor_remove_mask(OzEditor *self, OzMaskLayer *layer);

/* Findings */

/* Takes them, in place of the case's, as one step. Equal ones are no step. */
void oz_editor_set_findings(OzEditor *self, const char *title, OzFindings *findings);

/* History */

/* NULL when there is no such step. */
const char *oz_editor_get_undo_title(const OzEditor *self);
const char *oz_editor_get_redo_title(const OzEditor *self);
/* Without a step they do nothing. They fail only for lack of memory. */
gboolean oz_editor_undo(OzEditor *self, GError **error);
gboolean oz_editor_redo(OzEditor *self, GError **error);

/* Of the step to redo if `forwards`, else to undo. FALSE for an exchange, or when there is none. */
gboolean oz_editor_next_step_changes_masks(const OzEditor *self, gboolean forwards);

/* An exchange is a step outside the masks, such as drawing the box. Undoing and redoing both call
 * `exchange`. Takes `data`. */
void oz_editor_add_exchange(OzEditor *self, const char *title, OzExchangeFunc exchange,
                            gpointer data, GDestroyNotify free_data);

/* In bytes. */
size_t oz_editor_get_history_size(const OzEditor *self);
