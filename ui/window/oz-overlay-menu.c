#include "ui/window/oz-overlay-menu.h"

#include <glib/gi18n.h>

#define SCALE_WIDTH 180

static GMenu *choices_new(void) {
  GMenu *menu = g_menu_new();
  g_autoptr(GMenu) styles = g_menu_new(), opacity = g_menu_new(), truth = g_menu_new();
  g_menu_append(menu, _("Show the Overlay (H)"), "win.show-overlay");
  g_menu_append(styles, _("Fill"), "win.style::fill");
  g_menu_append(styles, _("Outline"), "win.style::outline");
  g_menu_append(styles, _("Both"), "win.style::both");
  g_autoptr(GMenuItem) scale = g_menu_item_new(NULL, NULL);
  g_menu_item_set_attribute(scale, "custom", "s", "opacity");
  g_menu_append_item(opacity, scale);
  g_menu_append(truth, _("Outline"), "win.truth-style::outline");
  g_menu_append(truth, _("Side by Side"), "win.truth-style::beside");
  g_menu_append(truth, _("Errors"), "win.truth-style::errors");
  g_menu_append(truth, _("Off"), "win.truth-style::hidden");
  g_menu_append_section(menu, _("Mask"), G_MENU_MODEL(styles));
  g_menu_append_section(menu, _("Opacity"), G_MENU_MODEL(opacity));
  g_menu_append_section(menu, _("Truth"), G_MENU_MODEL(truth));
  return menu;
}

static GtkWidget *named(GtkWidget *widget, const char *name) {
  gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  return widget;
}

GtkWidget *oz_overlay_menu_new(GtkAdjustment *opacity) {
  const char *title = _("Overlay");
  g_autoptr(GMenu) choices = choices_new();
  GtkWidget *button =
      g_object_new(GTK_TYPE_MENU_BUTTON, "icon-name", "view-reveal-symbolic", "tooltip-text", title,
                   "focus-on-click", FALSE, "has-frame", FALSE, "menu-model", choices, NULL);
  GtkWidget *scale =
      g_object_new(GTK_TYPE_SCALE, "adjustment", opacity, "width-request", SCALE_WIDTH, NULL);
  gtk_popover_menu_add_child(GTK_POPOVER_MENU(gtk_menu_button_get_popover(GTK_MENU_BUTTON(button))),
                             named(scale, _("Opacity")), "opacity");
  gtk_widget_set_valign(button, GTK_ALIGN_CENTER);
  return named(button, title);
}
