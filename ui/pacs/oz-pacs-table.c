/* Columns of a server's text, which is never taken for markup. */
#include <glib/gi18n.h>

#include "ui/pacs/oz-pacs-feature-private.h"

static void setup_cb(GtkSignalListItemFactory *factory, GtkListItem *item, gpointer place) {
  gtk_list_item_set_child(item, g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize",
                                             PANGO_ELLIPSIZE_END, "max-width-chars", 1, NULL));
}

static void bind_cb(GtkSignalListItemFactory *factory, GtkListItem *item, gpointer place) {
  g_auto(GStrv) cells =
      g_strsplit(gtk_string_object_get_string(gtk_list_item_get_item(item)), "\t", -1);
  const char *text = cells[GPOINTER_TO_UINT(place)];
  gtk_label_set_text(GTK_LABEL(gtk_list_item_get_child(item)), text);
  gtk_widget_set_tooltip_text(gtk_list_item_get_child(item), text);
}

void oz_pacs_table_add_columns(GtkColumnView *view, const OzPacsColumn *columns, guint count) {
  for (guint i = 0; i < count; i++) {
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_signal_connect(factory, "setup", G_CALLBACK(setup_cb), NULL);
    g_signal_connect(factory, "bind", G_CALLBACK(bind_cb), GUINT_TO_POINTER(i));
    g_autoptr(GtkColumnViewColumn) column =
        gtk_column_view_column_new(_(columns[i].title), factory);
    gtk_column_view_column_set_resizable(column, TRUE);
    gtk_column_view_column_set_expand(column, columns[i].width == 0);
    gtk_column_view_column_set_fixed_width(column, columns[i].width > 0 ? columns[i].width : -1);
    gtk_column_view_append_column(view, column);
  }
}
