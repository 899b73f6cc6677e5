/* Drop-downs that can grow long. */
#pragma once

#include <gtk/gtk.h>

static inline GtkWidget *oz_widget_find_search(GtkWidget *widget) {
  GtkWidget *found = GTK_IS_SEARCH_ENTRY(widget) ? widget : NULL;
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling(child))
    found = oz_widget_find_search(child);
  return found;
}

/* It needs an expression. GTK 4.8 gives the focus to the list, where typing would do nothing. */
static inline void oz_drop_down_offer_search(GtkDropDown *drop_down, gboolean offered) {
  gtk_drop_down_set_enable_search(drop_down, offered);
  GtkWidget *search = oz_widget_find_search(GTK_WIDGET(drop_down));
  gtk_search_entry_set_key_capture_widget(
      GTK_SEARCH_ENTRY(search), offered ? gtk_widget_get_ancestor(search, GTK_TYPE_POPOVER) : NULL);
}
