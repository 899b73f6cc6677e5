/* A structure's colour, beside its name. */
#pragma once

#include <gtk/gtk.h>

/* `color` is 0xRRGGBB, and `text` is plain. */
void oz_label_set_with_dot(GtkLabel *label, guint32 color, const char *text);
