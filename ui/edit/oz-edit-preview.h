/* Computes an operation on a worker, shows the label edit over the slices, and applies it when told
 * to. */
#pragma once

#include "ui/edit/oz-edit-private.h"

/* `changed` hears of every start, result and stop. */
OzEditPreview *oz_edit_preview_new(OzEdit *edit, void (*changed)(OzEdit *edit));
void oz_edit_preview_free(OzEditPreview *self);

/* Takes the place of any earlier one, unless it is the same and the mask has not changed. */
void oz_edit_preview_start(OzEditPreview *self, const OzOperation *operation);
void oz_edit_preview_stop(OzEditPreview *self);

/* Says that a better operation is on its way, for which applying then waits. Starting follows. */
void oz_edit_preview_set_provisional(OzEditPreview *self, gboolean is_provisional);

/* At once, or else when the label edit is ready. It then stops, and tells the user of any failure.
 */
void oz_edit_preview_apply(OzEditPreview *self);

gboolean oz_edit_preview_is_started(const OzEditPreview *self);
gboolean oz_edit_preview_is_of_mask_on_view(const OzEditPreview *self);
gboolean oz_edit_preview_is_computing(const OzEditPreview *self);
/* Whether it is computing, or waits for a better operation. */
gboolean oz_edit_preview_is_working(const OzEditPreview *self);
/* Whether it has been told to apply the label edit that it is working on. */
gboolean oz_edit_preview_is_applying(const OzEditPreview *self);
/* Whether it has a label edit that changes something, or may yet come to one. */
gboolean oz_edit_preview_has_change(const OzEditPreview *self);
/* NULL until it has started. */
const OzOperation *oz_edit_preview_get_operation(const OzEditPreview *self);

/* For the user: the volume that would be added and removed, or why there is no label edit. */
char *oz_edit_preview_describe(const OzEditPreview *self);

/* The label edit, while it changes something and its mask is on view; else NULL. */
const GArray *oz_edit_preview_get_label_edit(const OzEditPreview *self);
/* That for the frame on view, which can be empty, or NULL. */
GArray *oz_edit_preview_get_shown(const OzEditPreview *self);
/* The plane whose slices say best where that lies. */
OzView oz_edit_preview_get_view(const OzEditPreview *self);

/* An OzDrawFunc, whose data is the preview. */
void oz_edit_preview_draw(gpointer data, const OzView *view, cairo_t *cr);
