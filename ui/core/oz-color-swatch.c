#include "ui/core/oz-color-swatch.h"

void oz_label_set_with_dot(GtkLabel *label, guint32 color, const char *text) {
  g_autofree char *markup =
      g_markup_printf_escaped("<span color='#%06x' style='normal'>●</span>  %s", color, text);
  if (!g_str_equal(markup, gtk_label_get_label(label)))
    gtk_label_set_markup(label, markup);
}
