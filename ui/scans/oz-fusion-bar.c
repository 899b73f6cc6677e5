/* The controls of the fused image. */
#include <glib/gi18n.h>

#include "engine/dicom/oz-suv.h"
#include "ui/core/oz-scan-name.h"
#include "ui/scans/oz-scans-private.h"

struct _OzFusionBar {
  GtkBox parent_instance;

  GtkLabel *name_label, *unit_label;
  GtkToggleButton *show_button;
  GtkDropDown *color_map;
  GtkStringList *color_names;
  GtkAdjustment *fused_opacity;
  GtkMenuButton *range_button;
  GtkSpinButton *low_entry, *high_entry, *frame_entry;
  OzAlignButton *align_button;

  OzScans *scans;
  gboolean is_updating;
};

G_DEFINE_FINAL_TYPE(OzFusionBar, oz_fusion_bar, GTK_TYPE_BOX)

/* NULL also while the controls are being set. */
static OzFusion *get_changeable(OzFusionBar *self) {
  return self->scans != NULL && !self->is_updating ? oz_state_get_fusion(self->scans->state) : NULL;
}

static void look_changed_cb(OzFusionBar *self) {
  OzFusion *fusion = get_changeable(self);
  if (fusion == NULL)
    return;
  fusion->is_hidden = !gtk_toggle_button_get_active(self->show_button);
  fusion->color_map = MIN(gtk_drop_down_get_selected(self->color_map), OZ_N_COLOR_MAPS - 1);
  fusion->opacity = gtk_adjustment_get_value(self->fused_opacity);
  fusion->frame = gtk_spin_button_get_value_as_int(self->frame_entry) - 1;
  oz_state_fusion_changed(self->scans->state);
}

/* A range that would be empty leaves the last one. */
static void range_typed_cb(OzFusionBar *self) {
  OzFusion *fusion = get_changeable(self);
  if (fusion == NULL)
    return;
  const double low = gtk_spin_button_get_value(self->low_entry);
  const double high = gtk_spin_button_get_value(self->high_entry);
  if (high > low)
    oz_fusion_set_range(fusion, low, high);
  oz_state_fusion_changed(self->scans->state);
}

static char *explain_unit(const OzFusion *fusion) {
  g_autoptr(GError) error = NULL;
  if (oz_suv_find_factor(fusion->image, &error) > 0)
    return g_strdup(_("SUV by body weight, corrected for decay"));
  if (fusion->image->modality != NULL && !oz_suv_is_pet(fusion->image))
    return g_strdup(_("The values are the file’s own."));
  /* Translators: %s is a sentence that says why. */
  return g_strdup_printf(_("The values are the file’s own, and were not converted to SUV. %s."),
                         error->message);
}

static void update_range(OzFusionBar *self, const OzFusion *fusion) {
  double range[2];
  const int decimals = oz_fusion_get_range(fusion, range);
  const double step = pow(10, floor(log10((range[1] - range[0]) / 5)));
  GtkSpinButton *entries[] = {self->low_entry, self->high_entry};
  for (int i = 0; i < 2; i++) {
    gtk_spin_button_set_digits(entries[i], decimals);
    gtk_spin_button_set_increments(entries[i], step, 10 * step);
    gtk_spin_button_set_range(entries[i], -G_MAXFLOAT, G_MAXFLOAT);
    gtk_spin_button_set_value(entries[i], range[i]);
  }
  /* Translators: the lowest and the highest value of a colour scale. */
  g_autofree char *span =
      g_strdup_printf(_("%.*f to %.*f"), decimals, range[0], decimals, range[1]);
  g_autofree char *label = fusion->suv_factor > 0         ? g_strdup_printf(_("SUV %s"), span)
                           : oz_suv_is_pet(fusion->image) ? g_strdup_printf(_("%s, no SUV"), span)
                                                          : g_strdup(span);
  g_autofree char *unit = explain_unit(fusion);
  if (g_strcmp0(label, gtk_menu_button_get_label(self->range_button)) != 0)
    gtk_menu_button_set_label(self->range_button, label);
  gtk_label_set_label(self->unit_label, unit);
}

static void update_name(OzFusionBar *self) {
  const OzFusion *fusion = oz_state_get_fusion(self->scans->state);
  const gboolean is_opening = self->scans->opening[OZ_SECOND_FUSED] != NULL;
  g_autofree char *name = fusion != NULL && !is_opening
                              ? oz_scan_name(self->scans->state, fusion->image, fusion->path)
                              : g_strdup(_("Opening…"));
  gtk_widget_set_visible(GTK_WIDGET(self), fusion != NULL || is_opening);
  gtk_widget_set_sensitive(GTK_WIDGET(self), fusion != NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->range_button), fusion != NULL);
  gtk_label_set_label(self->name_label, name);
}

static void update(OzFusionBar *self) {
  const OzFusion *fusion = oz_state_get_fusion(self->scans->state);
  update_name(self);
  if (fusion == NULL) {
    gtk_menu_button_popdown(self->range_button);
    return;
  }
  self->is_updating = TRUE;
  gtk_toggle_button_set_active(self->show_button, !fusion->is_hidden);
  gtk_drop_down_set_selected(self->color_map, fusion->color_map);
  gtk_adjustment_set_value(self->fused_opacity, fusion->opacity);
  gtk_spin_button_set_range(self->frame_entry, 1, fusion->image->n_frames);
  gtk_spin_button_set_value(self->frame_entry, fusion->frame + 1);
  gtk_widget_set_visible(GTK_WIDGET(self->frame_entry), fusion->image->n_frames > 1);
  update_range(self, fusion);
  self->is_updating = FALSE;
}

static void oz_fusion_bar_class_init(OzFusionBarClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  g_type_ensure(OZ_TYPE_ALIGN_BUTTON);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/scans/oz-fusion-bar.ui");
#define BIND(name) gtk_widget_class_bind_template_child(widget_class, OzFusionBar, name)
  BIND(name_label);
  BIND(unit_label);
  BIND(show_button);
  BIND(color_map);
  BIND(color_names);
  BIND(fused_opacity);
  BIND(range_button);
  BIND(low_entry);
  BIND(high_entry);
  BIND(frame_entry);
  BIND(align_button);
#undef BIND
  gtk_widget_class_bind_template_callback(widget_class, look_changed_cb);
  gtk_widget_class_bind_template_callback(widget_class, range_typed_cb);
}

static void oz_fusion_bar_init(OzFusionBar *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_spin_button_set_increments(self->frame_entry, 1, 1);
  for (OzColorMap map = 0; map < OZ_N_COLOR_MAPS; map++)
    gtk_string_list_append(self->color_names, oz_color_map_get_name(map));
}

GtkWidget *oz_fusion_bar_new(OzScans *scans) {
  OzFusionBar *self = g_object_new(OZ_TYPE_FUSION_BAR, NULL);
  self->scans = scans;
  oz_align_button_bind(self->align_button, scans, OZ_SECOND_FUSED);
  oz_state_connect_object(scans->state, "fusion-changed", G_CALLBACK(update), self);
  g_signal_connect_object(scans->host, "updated", G_CALLBACK(update_name), self, G_CONNECT_SWAPPED);
  update(self);
  return GTK_WIDGET(self);
}
