/* The plot of volumes over time. A click or a drag in it goes to that frame. */
#pragma once

#include <gtk/gtk.h>

#include "engine/measure/oz-cine.h"
#include "ui/core/oz-state.h"

#define OZ_TYPE_PLOT_VIEW (oz_plot_view_get_type())
G_DECLARE_FINAL_TYPE(OzPlotView, oz_plot_view, OZ, PLOT_VIEW, GtkWidget)

/* The state and the cine, which has several frames or is NULL, must stay until the next call. */
void oz_plot_view_show(OzPlotView *self, OzState *state, OzRole role, const OzCine *cine);
