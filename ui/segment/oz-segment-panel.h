/* The side bar's controls for running a model on the open case. */
#pragma once

#include "ui/core/oz-feature-host.h"

#define OZ_TYPE_SEGMENT_PANEL (oz_segment_panel_get_type())
G_DECLARE_FINAL_TYPE(OzSegmentPanel, oz_segment_panel, OZ, SEGMENT_PANEL, GtkBox)

void oz_segment_panel_attach(OzFeatureHost *host);
