#include "ui/viewer/oz-pane-labels.h"

void oz_pane_labels_allocate(GtkWidget *widget, int width, int height) {
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
       child = gtk_widget_get_next_sibling(child)) {
    int least_width, least_height;
    gtk_widget_measure(child, GTK_ORIENTATION_HORIZONTAL, -1, &least_width, NULL, NULL, NULL);
    gtk_widget_measure(child, GTK_ORIENTATION_VERTICAL, MAX(width, least_width), &least_height,
                       NULL, NULL, NULL);
    if (gtk_widget_should_layout(child))
      gtk_widget_allocate(child, MAX(width, least_width), MAX(height, least_height), -1, NULL);
  }
}
