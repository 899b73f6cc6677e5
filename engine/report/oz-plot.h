/* Each structure's volume over time, as a chart with its legend below. */
#pragma once

#include "engine/measure/oz-cine.h"
#include "engine/report/oz-draw.h"

typedef struct {
  const OzCine *cine;
  PangoLayout *layout; /* its font sets the size of everything */
  double width;
  guint32 text_color;     /* 0xRRGGBB of the text */
  const guint32 *palette; /* labels whose alpha is 0 in it are left out; NULL shows all */
  guint16 selected;       /* a label that stands out, or 0 */
  int frame;              /* that gets a line, or -1 */
} OzPlot;

double oz_plot_get_height(const OzPlot *plot);
void oz_plot_draw(const OzPlot *plot, cairo_t *cr);

/* The frame nearest to a position across the plot. */
int oz_plot_find_frame(const OzPlot *plot, double x);
