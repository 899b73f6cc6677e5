/* The overlay's controls behind one button, for beside a tool's own options. A second row
 * would move the picture under the pointer with each change of tool. */
#pragma once

#include <gtk/gtk.h>

GtkWidget *oz_overlay_menu_new(GtkAdjustment *opacity);
