/* Below the panes: the table of metrics, the figures of the case, and its lesions. */
#pragma once

#include <gtk/gtk.h>

#include "ui/core/oz-state.h"

#define OZ_TYPE_SCORE_PANEL (oz_score_panel_get_type())
G_DECLARE_FINAL_TYPE(OzScorePanel, oz_score_panel, OZ, SCORE_PANEL, GtkBox)

/* It starts hidden. */
GtkWidget *oz_score_panel_new(OzState *state);
