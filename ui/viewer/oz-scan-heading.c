#include "ui/viewer/oz-scan-heading.h"

#include <glib/gi18n.h>

#include "engine/dicom/oz-study.h"
#include "ui/core/oz-scan-name.h"
#include "ui/core/oz-widget.h"

struct _OzScanHeading {
  GtkBox parent_instance;

  GtkWidget *texts, *work_button;
  GtkLabel *role_label, *name_label, *caution_label;
  OzState *state; /* the panes keep it */
  gboolean is_window_state;
};

G_DEFINE_FINAL_TYPE(OzScanHeading, oz_scan_heading, GTK_TYPE_BOX)

/* This scan then shows its last slice, which is not where the other is. */
static gboolean ends_before_crosshair(OzState *state) {
  OzState *other = oz_state_get_other(state);
  const OzGrid *grid = &oz_state_get_case(state)->image->grid;
  const OzVec3 point = oz_state_map_to_other(other, oz_state_get_crosshair(other));
  const OzLocator locator = oz_locator_for(grid);
  for (int axis = 0; axis < 3; axis++) {
    const double place = oz_locate(&locator, axis, point);
    if (place < -1 || place > grid->size[axis])
      return TRUE;
  }
  return FALSE;
}

static void update_caution(OzScanHeading *self) {
  if (!oz_state_has_prior(self->state))
    return;
  const OzAlignment *alignment = oz_state_get_prior_alignment(self->state);
  const gboolean is_prior = oz_state_get_scan_role(self->state) == OZ_SCAN_PRIOR;
  const gboolean is_linked = oz_state_get_linked(self->state);
  const char *cautions[4] = {0}, **next = cautions;
  if (is_prior &&
      oz_study_are_other_patients(oz_state_get_case(self->state)->image,
                                  oz_state_get_case(oz_state_get_other(self->state))->image))
    *next++ = _("Another patient");
  if (is_prior && !is_linked)
    *next++ = _("Not linked");
  else if (is_prior && alignment->is_poor && !alignment->is_nudged)
    *next++ = _("Poor fit");
  if (is_linked && ends_before_crosshair(self->state))
    *next = _("Beyond this scan");
  g_autofree char *text = g_strjoinv("  ·  ", (char **)cautions);
  if (!g_str_equal(text, gtk_label_get_label(self->caution_label)))
    gtk_label_set_label(self->caution_label, text);
}

static void update(OzScanHeading *self) {
  gtk_widget_set_visible(GTK_WIDGET(self), oz_state_has_prior(self->state));
  if (!oz_state_has_prior(self->state))
    return;
  const OzCase *open_case = oz_state_get_case(self->state);
  const gboolean presenting = oz_state_get_presenting(self->state);
  g_autofree char *name = oz_scan_name(self->state, open_case->image, open_case->path);
  gtk_label_set_label(self->role_label, oz_scan_name_role(self->state));
  gtk_label_set_label(self->name_label, name);
  gtk_widget_set_visible(self->work_button, !self->is_window_state && !presenting);
  oz_widget_set_css_class(GTK_WIDGET(self), "worked-on", self->is_window_state && !presenting);
  update_caution(self);
}

void oz_scan_heading_export(OzScanHeading *self, GtkSnapshot *snapshot) {
  gtk_widget_snapshot_child(GTK_WIDGET(self), self->texts, snapshot);
}

static void oz_scan_heading_class_init(OzScanHeadingClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_css_name(widget_class, "scanheading");
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/viewer/oz-scan-heading.ui");
#define BIND(name) gtk_widget_class_bind_template_child(widget_class, OzScanHeading, name)
  BIND(texts);
  BIND(work_button);
  BIND(role_label);
  BIND(name_label);
  BIND(caution_label);
#undef BIND
}

static void oz_scan_heading_init(OzScanHeading *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *oz_scan_heading_new(OzState *state, gboolean is_window_state) {
  OzScanHeading *self = g_object_new(OZ_TYPE_SCAN_HEADING, NULL);
  OzState *other = oz_state_get_other(state);
  self->state = state;
  self->is_window_state = is_window_state;
  oz_state_connect_object(is_window_state ? state : other,
                          "prior-changed notify::hide-identity notify::presenting",
                          G_CALLBACK(update), self);
  oz_state_connect_object(other, "notify::crosshair", G_CALLBACK(update_caution), self);
  update(self);
  return GTK_WIDGET(self);
}
