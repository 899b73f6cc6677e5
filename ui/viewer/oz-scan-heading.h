/* The line over each of two scans: which it is, whether it is the one that is worked on, and what
 * speaks against comparing the two pictures. It shows only while a prior is open. */
#pragma once

#include "ui/core/oz-state.h"

#define OZ_TYPE_SCAN_HEADING (oz_scan_heading_get_type())
G_DECLARE_FINAL_TYPE(OzScanHeading, oz_scan_heading, OZ, SCAN_HEADING, GtkBox)

/* `state` is the window's, or else the other one. */
GtkWidget *oz_scan_heading_new(OzState *state, gboolean is_window_state);

/* Its text, without its button. */
void oz_scan_heading_export(OzScanHeading *self, GtkSnapshot *snapshot);
