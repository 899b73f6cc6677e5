/* Keeps two scans at one place in the patient, through their alignment: the crosshair, the planes
 * and their slab, the frame, and zoom and pan in millimetres. Whichever the user moves leads. */
#pragma once

#include "ui/viewer/oz-pane.h"

typedef struct _OzScanLink OzScanLink;

/* `own` are the panes of the window's state, and `other` those of the other state. They must
 * outlast the link. */
OzScanLink *oz_scan_link_new(OzState *state, OzPane *const own[OZ_N_PLANES],
                             OzPane *const other[OZ_N_PLANES]);
void oz_scan_link_free(OzScanLink *self);

/* For after each layout, since the zoom that gives the same scale depends on the panes' sizes. */
void oz_scan_link_follow_sizes(OzScanLink *self);
