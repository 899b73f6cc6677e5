/* The tool that draws and moves measurements, of which one can be selected. */
#pragma once

#include "ui/core/oz-feature-host.h"

/* It comes before oz_measuring_attach(). */
void oz_measure_tool_attach(OzFeatureHost *host);

/* By their numbers, where 0 is none. The window is updated after a change. */
int oz_measure_tool_get_selected(OzFeatureHost *host);
void oz_measure_tool_select(OzFeatureHost *host, int number);

/* The figures of one of the open case's measurements, by its place in the list. */
const char *oz_measure_tool_get_figures(OzFeatureHost *host, guint index);
