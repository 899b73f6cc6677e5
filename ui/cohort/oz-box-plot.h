/* One figure of a cohort: for each structure a box and whiskers, and a point for each case.
 *
 * "activated" (const char *id, const char *structure) tells of a click on a point. The structure's
 * name is untranslated. */
#pragma once

#include <gtk/gtk.h>

#include "engine/cohort/oz-summary.h"

#define OZ_TYPE_BOX_PLOT (oz_box_plot_get_type())
G_DECLARE_FINAL_TYPE(OzBoxPlot, oz_box_plot, OZ, BOX_PLOT, GtkWidget)

GtkWidget *oz_box_plot_new(void);

/* `summary` must last until the next call. Its points count in `cohort`'s cases, as does the case
 * to mark, which can be G_MAXUINT. */
void oz_box_plot_set(OzBoxPlot *self, const OzSummary *summary, OzCohort *cohort, int figure,
                     guint marked);

/* Tooltips then give a case's number in place of its id. */
void oz_box_plot_set_hide_identity(OzBoxPlot *self, gboolean hide_identity);

/* Where a point of a row is drawn. The mean is row 0. */
graphene_point_t oz_box_plot_locate(OzBoxPlot *self, guint row, guint point);
