/* The controls of the scan beside the current one. */
#include <glib/gi18n.h>

#include "ui/core/oz-scan-name.h"
#include "ui/scans/oz-scans-private.h"

struct _OzPriorBar {
  GtkBox parent_instance;

  GtkLabel *role_label, *name_label;
  GtkWidget *match_button;
  GtkToggleButton *link_button;
  OzAlignButton *align_button;

  OzScans *scans;
};

G_DEFINE_FINAL_TYPE(OzPriorBar, oz_prior_bar, GTK_TYPE_BOX)

static void link_toggled_cb(OzPriorBar *self) {
  const gboolean linked = gtk_toggle_button_get_active(self->link_button);
  if (linked != oz_state_get_linked(self->scans->state))
    oz_state_set_linked(self->scans->state, linked);
}

static void update(OzPriorBar *self) {
  OzState *state = oz_state_get_scan(self->scans->state, OZ_SCAN_PRIOR);
  const OzCase *prior = oz_state_has_prior(state) ? oz_state_get_case(state) : NULL;
  const gboolean is_opening = self->scans->opening[OZ_SECOND_PRIOR] != NULL;
  gtk_widget_set_visible(GTK_WIDGET(self), prior != NULL || is_opening);
  g_autofree char *name = prior != NULL && !is_opening
                              ? oz_scan_name(state, prior->image, prior->path)
                              : g_strdup(_("Opening…"));
  gtk_label_set_label(self->role_label,
                      prior != NULL ? oz_scan_name_role(state) : C_("scan", "Prior"));
  gtk_label_set_label(self->name_label, name);
  gtk_widget_set_visible(GTK_WIDGET(self->link_button), prior != NULL);
  gtk_toggle_button_set_active(self->link_button, oz_state_get_linked(state));
  gtk_widget_set_visible(self->match_button, prior != NULL && !oz_state_get_linked(state));
}

static void oz_prior_bar_class_init(OzPriorBarClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  g_type_ensure(OZ_TYPE_ALIGN_BUTTON);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/scans/oz-prior-bar.ui");
#define BIND(name) gtk_widget_class_bind_template_child(widget_class, OzPriorBar, name)
  BIND(role_label);
  BIND(name_label);
  BIND(match_button);
  BIND(link_button);
  BIND(align_button);
#undef BIND
  gtk_widget_class_bind_template_callback(widget_class, link_toggled_cb);
}

static void oz_prior_bar_init(OzPriorBar *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *oz_prior_bar_new(OzScans *scans) {
  OzPriorBar *self = g_object_new(OZ_TYPE_PRIOR_BAR, NULL);
  self->scans = scans;
  oz_align_button_bind(self->align_button, scans, OZ_SECOND_PRIOR);
  oz_state_connect_object(scans->state, "prior-changed", G_CALLBACK(update), self);
  g_signal_connect_object(scans->host, "updated", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  update(self);
  return GTK_WIDGET(self);
}
