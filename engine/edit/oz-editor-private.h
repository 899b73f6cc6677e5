/* What the editor's files share. */
#pragma once

#include "engine/edit/oz-editor.h"
#include "engine/edit/oz-history.h"
#include "engine/edit/oz-nesting.h"

struct _OzEditor {
  OzCase *open_case;
  OzJournal *journal;
  gboolean journal_is_failing;
  OzEditorListener listener;
  gpointer listener_data;
  OzHistory history;
  OzPaintRules rules;

  /* The open stroke */
  OzEditStep *stroke;
  int stroke_frame;
  gboolean stroke_adds_frame;
  GArray *stroke_runs;
  OzNesting *stroke_nesting;
};

/* The mask on view, or NULL and the reason. */
OzMaskLayer *oz_editor_get_mask(const OzEditor *self, GError **error);

/* A step that edits the layer, holding its description as it is. Ends any stroke. */
OzEditStep *oz_editor_open_step(OzEditor *self, OzMaskLayer *layer, const char *title,
                                GError **error);

/* For a step that is about to change labels, and for one that has put them back. */
void oz_edit_step_move_to_image(OzEditStep *step);
void oz_edit_step_move_back(OzEditStep *step);

/* Of a step that edits a layer. */
OzEdited oz_edit_step_get_effects(const OzEditStep *step);

/* Completes an open step, and takes it. Its description's structures and locks, where set, are the
 * new ones. `changes` is NULL, or for each frame its runs or NULL; they are still to be written. */
void oz_editor_close_step(OzEditor *self, OzEditStep *step, GArray **changes);

/* Exchanges a step's layers with the case's. */
gboolean oz_editor_swap_layers(OzEditor *self, OzEditStep *step, GError **error);

/* Writes the journal and tells the listener. `edited` and its `deltas` can be NULL. */
void oz_editor_announce(OzEditor *self, OzMaskLayer *edited, const GArray *deltas, OzEdited what);
void oz_editor_tell_changed(OzEditor *self, OzEdited what);
void oz_editor_tell_labels(OzEditor *self, const OzLabelChange *change);
