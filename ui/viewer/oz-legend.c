#include "ui/viewer/oz-legend.h"

#include <glib/gi18n.h>

#include "ui/viewer/oz-slice-view.h"

#define SWATCH_SIDE 16 /* pixels */

struct _OzLegend {
  GtkBox parent_instance;

  OzState *state; /* outlives the window's widgets */
  GtkWidget *note, *key;
};

G_DEFINE_FINAL_TYPE(OzLegend, oz_legend, GTK_TYPE_BOX)

static void draw_swatch_cb(GtkDrawingArea *area, cairo_t *cr, int width, int height,
                           gpointer error) {
  int scale = gtk_widget_get_scale_factor(GTK_WIDGET(area)), side = SWATCH_SIDE * scale;
  cairo_surface_t *swatch = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, side, side);
  oz_reslice_error_swatch(GPOINTER_TO_INT(error), side, scale,
                          (guint32 *)cairo_image_surface_get_data(swatch));
  cairo_surface_mark_dirty(swatch);
  cairo_surface_set_device_scale(swatch, scale, scale);
  cairo_set_source_surface(cr, swatch, 0, 0);
  cairo_paint(cr);
  cairo_surface_destroy(swatch);
}

static void add_class(OzLegend *self, OzErrorClass error, const char *name) {
  GtkWidget *swatch = g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", SWATCH_SIDE,
                                   "content-height", SWATCH_SIDE, "valign", GTK_ALIGN_CENTER, NULL);
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(swatch), draw_swatch_cb, GINT_TO_POINTER(error),
                                 NULL);
  gtk_box_append(GTK_BOX(self->key), swatch);
  gtk_box_append(GTK_BOX(self->key), gtk_label_new(name));
}

/* Without a truth, the strips beside the sliders plot that. */
static gboolean shows_unsure(OzState *state) {
  const OzMaskLayer *layer = oz_state_get_layer(state, OZ_ROLE_MASK);
  return oz_state_get_layer(state, OZ_ROLE_TRUTH) == NULL && layer != NULL &&
         oz_mask_layer_get_unsure(layer) != NULL;
}

static const char *describe(OzState *state) {
  const OzDisplaySettings *display = oz_state_get_display(state);
  OzTruthStyle truth_style = oz_slice_view_truth_style(state);
  if (!display->show_overlay)
    return _("The overlay is hidden");
  if (shows_unsure(state))
    return _("Magenta: where the model is unsure");
  if (truth_style == OZ_TRUTH_HIDDEN)
    return _("The ground truth is hidden");
  if (truth_style == OZ_TRUTH_BESIDE)
    return _("The mask beside the ground truth");
  if (oz_state_get_layer(state, OZ_ROLE_MASK) == NULL)
    return _("Outline: ground truth");
  if (display->truth_style == OZ_TRUTH_ERRORS)
    return _("The error map appears once the two are compared");
  return display->style == OZ_STYLE_FILL ? _("Fill: mask  ·  Outline: ground truth")
                                         : _("Solid line: mask  ·  Dashed line: ground truth");
}

/* It stays as long as there is a truth, so that the slices keep their size from style to style. */
static void update(OzLegend *self) {
  gboolean errors = oz_slice_view_truth_style(self->state) == OZ_TRUTH_ERRORS &&
                    oz_state_get_display(self->state)->show_overlay;
  gtk_widget_set_visible(GTK_WIDGET(self), oz_state_get_layer(self->state, OZ_ROLE_TRUTH) != NULL ||
                                               shows_unsure(self->state));
  gtk_widget_set_visible(self->key, errors);
  gtk_widget_set_visible(self->note, !errors);
  gtk_label_set_label(GTK_LABEL(self->note), describe(self->state));
}

static void oz_legend_class_init(OzLegendClass *klass) {
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(klass), "legend");
}

static void oz_legend_init(OzLegend *self) {
  self->note =
      g_object_new(GTK_TYPE_LABEL, "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  self->key = g_object_new(GTK_TYPE_BOX, "hexpand", TRUE, "halign", GTK_ALIGN_CENTER, NULL);
  add_class(self, OZ_ERROR_CLASS_AGREED, _("Agreed"));
  add_class(self, OZ_ERROR_CLASS_MISSED, _("Missed"));
  add_class(self, OZ_ERROR_CLASS_EXTRA, _("Extra"));
  add_class(self, OZ_ERROR_CLASS_CONFUSED, _("Wrong structure"));
  gtk_box_append(GTK_BOX(self), self->note);
  gtk_box_append(GTK_BOX(self), self->key);
}

void oz_legend_bind(OzLegend *self, OzState *state) {
  self->state = state;
  oz_state_connect_object(state, "notify::comparison structures-changed", G_CALLBACK(update), self);
  g_signal_connect_object(oz_state_get_display(state), "notify", G_CALLBACK(update), self,
                          G_CONNECT_SWAPPED);
  update(self);
}
