/* The heart's figures and the plot of volumes over time, where a case has them. */
#pragma once

#include <gtk/gtk.h>

#include "ui/core/oz-feature-host.h"

#define OZ_TYPE_CINE_PANEL (oz_cine_panel_get_type())
G_DECLARE_FINAL_TYPE(OzCinePanel, oz_cine_panel, OZ, CINE_PANEL, GtkBox)

/* Also adds the commands that set the phases, the height and the weight. */
void oz_cine_panel_bind(OzCinePanel *self, OzFeatureHost *host);
