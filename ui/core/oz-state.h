/* What every part of a window looks at: the open case, and the user's place in it. The parts change
 * the state, and redraw when it tells them, all on the main thread.
 *
 * Each property has the value of its getter, and is followed with "notify":
 *
 *   "case"           Closing the window leaves none.
 *   "table"          The table of structures. It also follows each signal, "comparison", "frame",
 *                    "presenting" and "hide-identity".
 *   "palette"        Colours, or what is hidden. The value is the mask's.
 *   "comparison"     Also when its figures change, except for the counts that follow an edit.
 *   "selection"      The selected row.
 *   "crosshair"      It decides which slices are shown.
 *   "view"           The zoom or pan of any plane. The value is the current plane's.
 *   "planes"         How the planes lie, and their names. "crosshair" and "view" follow it.
 *   "slab"           "view" follows it.
 *   "alone", "frame", "contrast", "plane", "pointer", "presenting", "hide-identity"
 *
 * Three signals tell of what has happened within the case:
 *
 *   "layers-changed"      The list of masks, which is current, or the truth.
 *   "structures-changed"  One was added, removed, renamed, recoloured or locked.
 *   "labels-changed"      Voxels were edited, where its `const OzLabelChange *` says. The table
 *                         catches up afterwards.
 *
 * oz-state-scans.h adds a prior, a fused image and further masks.
 *
 * Every getter has its new value before anyone is told. Of another case, all hear "case" first,
 * then "layers-changed", and then every property but "presenting" and "hide-identity". */
#pragma once

#include "engine/case/oz-structure-table.h"
#include "engine/edit/oz-document.h"
#include "engine/render/oz-planes.h"
#include "ui/core/oz-display-settings.h"
#include "ui/core/oz-toolbox.h"

#define OZ_TYPE_STATE (oz_state_get_type())
G_DECLARE_FINAL_TYPE(OzState, oz_state, OZ, STATE, GObject)

OzState *oz_state_new(void);
OzDisplaySettings *oz_state_get_display(OzState *self);
OzToolbox *oz_state_get_toolbox(OzState *self);

/* Calls `callback` with `data` as its first argument for each of `signals`, which is such as
 * "notify::frame layers-changed". The second function also disconnects when `object` goes. */
void oz_state_connect(OzState *self, const char *signals, GCallback callback, gpointer data);
void oz_state_connect_object(OzState *self, const char *signals, GCallback callback,
                             gpointer object);

/* For whoever has changed the case itself. The first is for what has no signal, such as whether a
 * mask is saved. */
void oz_state_update_table(OzState *self);
void oz_state_comparison_changed(OzState *self);
void oz_state_structures_changed(OzState *self);
void oz_state_labels_changed(OzState *self, const OzLabelChange *change);

/* The case. Getters return NULL for what is not there. */

OzDocument *oz_state_get_document(OzState *self);
OzCase *oz_state_get_case(OzState *self);
/* Takes `document`, which can be NULL. A reset returns to `contrast`. */
void oz_state_set_document(OzState *self, OzDocument *document, OzContrast contrast);

/* The mask on view, or the truth. */
OzMaskLayer *oz_state_get_layer(OzState *self, OzRole role);
/* As the document's own functions, which ask nothing about unsaved work. */
void oz_state_add_layer(OzState *self, OzMaskLayer *layer);
void oz_state_select_layer(OzState *self, OzMaskLayer *layer);
void oz_state_remove_layer(OzState *self, OzMaskLayer *layer);
/* For after the document or its editor has changed the layers. */
void oz_state_layers_changed(OzState *self);

const OzComparison *oz_state_get_comparison(OzState *self);
void oz_state_set_comparison(OzState *self, OzComparison *comparison);

/* Structures. A label of one role stands for its whole row, so for its partner in the other too. */

/* OzStructureTableRow for the frame on view, until it next changes. Empty without a case. */
const GArray *oz_state_get_table(OzState *self);

/* Whether Hide Identity withholds the name of some structure. The table has its number. */
gboolean oz_state_withholds_names(OzState *self);

/* 0 when nothing is selected, or the selected structure has no number in that role. */
guint16 oz_state_get_selected(OzState *self, OzRole role);
/* Label 0 selects nothing. */
void oz_state_select(OzState *self, OzRole role, guint16 label);
/* Selects it, and takes the crosshair inside it. */
void oz_state_go_to(OzState *self, OzRole role, guint16 label);

gboolean oz_state_is_hidden(OzState *self, OzRole role, guint16 label);
void oz_state_set_hidden(OzState *self, OzRole role, guint16 label, gboolean hidden);
void oz_state_set_all_hidden(OzState *self, gboolean hidden);

/* Hides all but the selection, and follows that until it is cleared or something else is shown. */
gboolean oz_state_get_alone(OzState *self);
void oz_state_set_alone(OzState *self, gboolean alone);

/* The same by the table's rows, which include unions. NULL is no selection. */
const OzStructureTableRow *oz_state_get_selected_row(OzState *self);
void oz_state_select_row(OzState *self, const OzStructureTableRow *row);
void oz_state_go_to_row(OzState *self, const OzStructureTableRow *row);
gboolean oz_state_row_is_hidden(OzState *self, const OzStructureTableRow *row);
void oz_state_set_row_hidden(OzState *self, const OzStructureTableRow *row, gboolean hidden);
/* `places` holds a guint for each. */
void oz_state_set_rows_hidden(OzState *self, const GArray *places, gboolean hidden);

/* NULL for a label that the table does not list. */
const OzStructureTableRow *oz_state_find_row(OzState *self, OzRole role, guint16 label);

/* 0xAARRGGBB for each of the 65536 labels, with alpha 0 for those hidden or unknown. Partners have
 * the same colour. It changes in place. */
const guint32 *oz_state_get_palette(OzState *self, OzRole role);

/* The place. Setters need a case, and keep within its image. */

/* A point in the patient, in millimetres. Each view shows the slice nearest to it. */
OzVec3 oz_state_get_crosshair(OzState *self);
void oz_state_set_crosshair(OzState *self, OzVec3 point);
/* Moves it by so many of a view's columns, rows or slices. */
void oz_state_step_crosshair(OzState *self, OzPlane plane, OzViewAxis axis, int steps);

/* The image's voxel that the crosshair lies in. Setting one takes the crosshair to its centre. */
const int *oz_state_get_crosshair_voxel(OzState *self);
void oz_state_set_crosshair_voxel(OzState *self, const int voxel[3]);

/* The voxel under the pointer, or NULL. */
const int *oz_state_get_pointer(OzState *self);
void oz_state_set_pointer(OzState *self, const int *voxel);

/* A plane's slice, zoom and pan. Its size in pixels means nothing here. */
const OzView *oz_state_get_view(OzState *self, OzPlane plane);
/* Takes zoom and pan from `view`. */
void oz_state_set_view(OzState *self, const OzView *view);
void oz_state_set_slice(OzState *self, OzPlane plane, int slice);

/* The same for the grid's own planes, whatever the panes show. Slices go by its numbers wherever
 * they are listed or typed. */
OzView oz_state_get_grid_view(OzState *self, OzPlane plane);

/* Rotated planes keep their zoom and the crosshair's place on screen. Any others are fitted. */
const OzPlanes *oz_state_get_planes(OzState *self);
void oz_state_set_planes(OzState *self, const OzPlanes *planes);

/* Whether the scan's own slices are the heart's short axis, after which their pane is named. */
gboolean oz_state_get_short_axis(OzState *self);
void oz_state_set_short_axis(OzState *self, gboolean is_short_axis);

/* Of all three planes. */
OzViewSlab oz_state_get_slab(OzState *self);
void oz_state_set_slab(OzState *self, OzViewSlab slab);

/* The plane that keys act on: the last one under the pointer, or given the focus. */
OzPlane oz_state_get_plane(OzState *self);
void oz_state_set_plane(OzState *self, OzPlane plane);

int oz_state_get_frame(OzState *self);
void oz_state_set_frame(OzState *self, int frame);

OzContrast oz_state_get_contrast(OzState *self);
void oz_state_set_contrast(OzState *self, OzContrast contrast);
void oz_state_reset_contrast(OzState *self);

gboolean oz_state_get_presenting(OzState *self);
void oz_state_set_presenting(OzState *self, gboolean presenting);

/* While this is on, nothing on screen gives a patient's name, ID or dates, nor the name of a file,
 * folder or case. Starting a presentation turns it on, and only the user turns it off. */
gboolean oz_state_get_hide_identity(OzState *self);
void oz_state_set_hide_identity(OzState *self, gboolean hide_identity);
/* For text from the engine or with a file's name in it. The window's errors, questions and toasts
 * go through this by themselves. Returns valid UTF-8. */
char *oz_state_redact(OzState *self, const char *text);
/* Its number stands in for a name that came from a file's. */
char *oz_state_name_structure(OzState *self, const OzStructure *structure);
