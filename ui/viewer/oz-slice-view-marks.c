/* What a slice says about itself: letters, figures, crosshair, scale bar and structures' names. */
#include "ui/viewer/oz-slice-view-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "engine/render/oz-instance.h"
#include "ui/core/oz-annotations.h"
#include "ui/core/oz-widget.h"
#include "ui/viewer/oz-crosshair.h"

#define TEXT_COLOR 0xdeddda
#define MARGIN 10 /* pixels from the edge to the scale bar */
#define TICK 5
#define LONGEST_BAR 0.25 /* of the view's width */
#define NARROW 22 /* times the font's size, below which full corners would cover the anatomy */

/* Labels */

static void take_text(GtkLabel *label, char *text) {
  gtk_label_set_label(label, text);
  gtk_widget_set_visible(GTK_WIDGET(label), *text != '\0');
  g_free(text);
}

/* NULL without a case. */
static const OzView *find_view(OzSliceView *self) {
  return oz_state_get_case(self->state) != NULL ? oz_state_get_view(self->state, self->plane)
                                                : NULL;
}

/* For what needs saying only once in any layout. */
static gboolean is_first(OzSliceView *self) {
  return self->role == OZ_ROLE_MASK &&
         (self->plane == OZ_PLANE_AXIAL ||
          oz_state_get_display(self->state)->layout != OZ_PANE_LAYOUT_FOUR);
}

static void update_heading(OzSliceView *self) {
  const OzView *view = find_view(self);
  if (view == NULL)
    return;
  g_autofree char *plane = oz_view_describe_plane(view);
  const char *role = self->role == OZ_ROLE_TRUTH ? _("Ground truth") : _("Mask");
  gboolean beside = oz_slice_view_truth_style(self->state) == OZ_TRUTH_BESIDE;
  take_text(self->plane_label, g_strdup(beside ? role : plane));
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, plane,
                                 GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, beside ? role : "", -1);
  gtk_widget_set_visible(self->synthetic_label,
                         is_first(self) && oz_state_get_case(self->state)->path == NULL);
}

static void update_position(OzSliceView *self) {
  const OzView *view = find_view(self);
  if (view == NULL)
    return;
  g_autofree char *position = self->is_narrow ? g_strdup("") : oz_view_describe_slice(view);
  g_autofree char *instance = oz_instance_describe(oz_state_get_case(self->state)->image,
                                                   oz_state_get_frame(self->state), view);
  const int count = oz_view_count(view, OZ_VIEW_THROUGH);
  take_text(self->slice_label, self->is_narrow
                                   ? g_strdup_printf("%d/%d", view->slice + 1, count)
                                   : g_strdup_printf(_("Slice %d of %d"), view->slice + 1, count));
  take_text(self->position_label, instance != NULL
                                      ? g_strchomp(g_strjoin("\n", instance, position, NULL))
                                      : g_strdup(position));
}

/* A slab stands out, since it must not be taken for a slice. */
static void update_thickness(OzSliceView *self) {
  const OzView *view = find_view(self);
  if (view == NULL)
    return;
  take_text(self->thickness_label,
            self->is_narrow && view->slab.mode == OZ_SLAB_NONE
                ? g_strdup("")
                : oz_view_describe_thickness(view, oz_state_get_case(self->state)->image));
  oz_widget_set_css_class(GTK_WIDGET(self->thickness_label), "slab",
                          view->slab.mode != OZ_SLAB_NONE);
}

static void update_letters(OzSliceView *self) {
  const OzView *view = find_view(self);
  if (view == NULL)
    return;
  take_text(self->left_letter, oz_view_side_letters(view, OZ_SIDE_LEFT));
  take_text(self->right_letter, oz_view_side_letters(view, OZ_SIDE_RIGHT));
  take_text(self->top_letter, oz_view_side_letters(view, OZ_SIDE_TOP));
  take_text(self->bottom_letter, oz_view_side_letters(view, OZ_SIDE_BOTTOM));
}

static void update_contrast(OzSliceView *self) {
  if (find_view(self) == NULL)
    return;
  OzContrast contrast = oz_state_get_contrast(self->state);
  int decimals = oz_contrast_decimals(contrast);
  /* Translators: the width and level of the display window. A lone L would mean left. */
  take_text(self->contrast_label, g_strdup_printf(_("W/L %.*f / %.*f"), decimals, contrast.width,
                                                  decimals, contrast.level));
  gtk_widget_set_visible(GTK_WIDGET(self->contrast_label), !self->is_narrow || is_first(self));
}

static void update_zoom(OzSliceView *self) {
  const OzView *view = find_view(self);
  if (view == NULL)
    return;
  take_text(self->zoom_label, lround(100 * view->zoom) != 100 && !self->is_narrow
                                  ? g_strdup_printf(_("Zoom %.0f%%"), 100 * view->zoom)
                                  : g_strdup(""));
}

static void fit_labels_cb(gpointer data) {
  OzSliceView *self = data;
  self->fitting = 0;
  update_position(self);
  update_thickness(self);
  update_contrast(self);
  update_zoom(self);
}

/* Labels must not change while a frame is drawn. */
void oz_slice_view_fit_labels(OzSliceView *self) {
  const PangoFontDescription *font =
      pango_context_get_font_description(gtk_widget_get_pango_context(GTK_WIDGET(self)));
  self->is_narrow = gtk_widget_get_width(GTK_WIDGET(self)) <
                    NARROW * pango_units_to_double(pango_font_description_get_size(font));
  if (self->fitting == 0)
    self->fitting = g_idle_add_once(fit_labels_cb, self);
}

/* Where they are still too wide, the corners take more lines and are never cut. */
static void wrap_corners(OzSliceView *self) {
  gpointer labels[] = {self->plane_label,    self->thickness_label, self->synthetic_label,
                       self->position_label, self->slice_label,     self->contrast_label,
                       self->zoom_label};
  for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
    g_object_set(labels[i], "wrap", TRUE, "natural-wrap-mode", GTK_NATURAL_WRAP_NONE, "xalign",
                 gtk_widget_get_halign(labels[i]) == GTK_ALIGN_END ? 1.0 : 0.0, NULL);
}

void oz_slice_view_bind_labels(OzSliceView *self) {
  OzState *state = self->state;
  wrap_corners(self);
  oz_state_connect_object(state, "notify::planes", G_CALLBACK(update_letters), self);
  oz_state_connect_object(state, "layers-changed notify::planes", G_CALLBACK(update_heading), self);
  oz_state_connect_object(state, "notify::planes notify::slab", G_CALLBACK(update_thickness), self);
  oz_state_connect_object(state, "notify::crosshair notify::frame", G_CALLBACK(update_position),
                          self);
  oz_state_connect_object(state, "notify::contrast", G_CALLBACK(update_contrast), self);
  oz_state_connect_object(state, "notify::view", G_CALLBACK(update_zoom), self);
  g_signal_connect_object(oz_state_get_display(state), "notify", G_CALLBACK(update_heading), self,
                          G_CONNECT_SWAPPED);
}

/* Marks */

static double pixel_centre(double position) {
  return floor(position) + 0.5;
}

static void draw_scale_bar(OzSliceView *self, const OzView *view, cairo_t *cr) {
  double mm = oz_view_scale_bar_mm(view, LONGEST_BAR * view->size[0]);
  double right = pixel_centre(view->size[0] - MARGIN), y = pixel_centre(view->size[1] - MARGIN);
  double left = right - round(mm * oz_view_pixels_per_mm(view));
  g_autofree char *length = g_strdup_printf(_("%g mm"), mm);
  g_autoptr(PangoLayout) text = gtk_widget_create_pango_layout(GTK_WIDGET(self), length);
  GdkRectangle box = oz_mark_text_box(text, (left + right) / 2, y, view->size);
  box.y = (int)y - 2 - box.height;
  /* In a very narrow pane, the lower side's letter would lie over the figure. */
  if (2 * box.x < view->size[0])
    return;
  cairo_move_to(cr, left, y - TICK);
  cairo_line_to(cr, left, y);
  cairo_line_to(cr, right, y);
  cairo_line_to(cr, right, y - TICK);
  oz_mark_stroke(cr, TEXT_COLOR, 1);
  oz_mark_text(cr, text, &box, TEXT_COLOR);
}

void oz_slice_view_draw_marks(OzSliceView *self, const OzView *view, cairo_t *cr) {
  oz_crosshair_draw(self->state, view, cr);
  draw_scale_bar(self, view, cr);
  oz_slice_view_draw_names(self, view, cr);
}
