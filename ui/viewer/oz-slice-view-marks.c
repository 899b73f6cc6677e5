/* What a slice says about itself: letters, figures, crosshair, scale bar and structures' names. */
#include "ui/viewer/oz-slice-view-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "engine/render/oz-instance.h"
#include "engine/render/oz-slice-labels.h"
#include "engine/report/oz-draw.h"
#include "ui/core/oz-annotations.h"

#define TEXT_COLOR 0xdeddda
#define CROSSHAIR_COLOR 0x8fd3ff
#define CROSSHAIR_GAP 9 /* pixels left clear around its centre */
#define MARGIN 10       /* pixels from the edge to the scale bar */
#define TICK 5
#define LONGEST_BAR 0.25 /* of the view's width */
#define MOST_NAMES 40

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
  /* Once in any layout is enough. */
  gboolean first = self->role == OZ_ROLE_MASK &&
                   (self->plane == OZ_PLANE_AXIAL ||
                    oz_state_get_display(self->state)->layout != OZ_PANE_LAYOUT_FOUR);
  gtk_widget_set_visible(self->synthetic_label,
                         first && oz_state_get_case(self->state)->path == NULL);
}

static void update_position(OzSliceView *self) {
  const OzView *view = find_view(self);
  if (view == NULL)
    return;
  g_autofree char *position = oz_view_describe_slice(view);
  g_autofree char *instance = oz_instance_describe(oz_state_get_case(self->state)->image,
                                                   oz_state_get_frame(self->state), view);
  take_text(self->slice_label, g_strdup_printf(_("Slice %d of %d"), view->slice + 1,
                                               oz_view_count(view, OZ_VIEW_THROUGH)));
  take_text(self->position_label, instance != NULL
                                      ? g_strchomp(g_strjoin("\n", instance, position, NULL))
                                      : g_strdup(position));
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
}

static void update_zoom(OzSliceView *self) {
  const OzView *view = find_view(self);
  if (view == NULL)
    return;
  take_text(self->zoom_label,
            view->zoom != 1 ? g_strdup_printf(_("Zoom %.0f%%"), 100 * view->zoom) : g_strdup(""));
}

void oz_slice_view_bind_labels(OzSliceView *self) {
  OzState *state = self->state;
  oz_state_connect_object(state, "notify::case", G_CALLBACK(update_letters), self);
  oz_state_connect_object(state, "layers-changed", G_CALLBACK(update_heading), self);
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

/* Its arms follow the other two slices, so one leans on a sheared grid. Without those slices on
 * show, they are short. */
static void draw_crosshair(OzSliceView *self, const OzView *view, gboolean full, cairo_t *cr) {
  double at[2];
  oz_view_point_to_screen(view, oz_state_get_crosshair(self->state), at);
  double x = pixel_centre(at[0]), y = pixel_centre(at[1]), skew = oz_view_get_skew(view);
  for (int side = -1; side <= 1; side += 2) {
    double near = side * CROSSHAIR_GAP;
    double across = full ? side * (fabs(x) + view->size[0]) : 2 * near;
    double down = full ? side * (fabs(y) + view->size[1]) : 2 * near;
    cairo_move_to(cr, x + near, y);
    cairo_line_to(cr, x + across, y);
    cairo_move_to(cr, x + skew * near, y + near);
    cairo_line_to(cr, x + skew * down, y + down);
  }
  oz_draw_set_color(cr, CROSSHAIR_COLOR, full ? 0.55 : 1);
  cairo_set_line_width(cr, 1);
  cairo_stroke(cr);
}

static void draw_scale_bar(OzSliceView *self, const OzView *view, cairo_t *cr) {
  double mm = oz_view_scale_bar_mm(view, LONGEST_BAR * view->size[0]);
  double right = pixel_centre(view->size[0] - MARGIN), y = pixel_centre(view->size[1] - MARGIN);
  double left = right - round(mm * oz_view_pixels_per_mm(view));
  cairo_move_to(cr, left, y - TICK);
  cairo_line_to(cr, left, y);
  cairo_line_to(cr, right, y);
  cairo_line_to(cr, right, y - TICK);
  oz_mark_stroke(cr, TEXT_COLOR, 1);

  g_autofree char *length = g_strdup_printf(_("%g mm"), mm);
  g_autoptr(PangoLayout) text = gtk_widget_create_pango_layout(GTK_WIDGET(self), length);
  GdkRectangle box = oz_mark_text_box(text, (left + right) / 2, y, view->size);
  box.y = (int)y - 2 - box.height;
  oz_mark_text(cr, text, &box, TEXT_COLOR);
}

/* Unless it is out of sight or would cover another, whose boxes `taken` holds. */
static void draw_name(OzSliceView *self, const OzView *view, const OzAnchor *anchor,
                      const char *name, cairo_region_t *taken, cairo_t *cr) {
  double at[2];
  oz_view_voxel_to_screen(view, anchor->voxel, at);
  if (at[0] < 0 || at[0] >= view->size[0] || at[1] < 0 || at[1] >= view->size[1])
    return;
  g_autoptr(PangoLayout) text = oz_mark_name_new(GTK_WIDGET(self));
  pango_layout_set_text(text, name, -1);
  GdkRectangle box = oz_mark_text_box(text, at[0], at[1], view->size);
  /* It would hide a small structure, and so goes above that, on a stalk. */
  double radius =
      oz_view_pixels_per_mm(view) * sqrt(anchor->area * oz_view_get_cell_area(view) / G_PI);
  gboolean small = radius < 2 * box.height;
  if (small)
    box.y = MAX(0, box.y - (int)radius - box.height * 3 / 4);
  if (cairo_region_contains_rectangle(taken, &box) != CAIRO_REGION_OVERLAP_OUT)
    return;
  cairo_region_union_rectangle(taken, &box);
  if (small) {
    cairo_move_to(cr, pixel_centre(at[0]), box.y + box.height);
    cairo_line_to(cr, pixel_centre(at[0]), MAX(box.y + box.height, at[1] - radius / 2));
    oz_mark_stroke(cr, 0xffffff, 1);
  }
  oz_mark_text(cr, text, &box, 0xffffff);
}

/* The selected structure's comes first, and is there even when the others' are not wanted. */
static void draw_names(OzSliceView *self, const OzView *view, cairo_t *cr) {
  OzRole role;
  OzOverlay overlay = oz_slice_view_leading_overlay(self, &role);
  guint16 selected = oz_state_get_selected(self->state, role);
  gboolean all = oz_state_get_display(self->state)->show_names;
  gboolean reading = oz_toolbox_get_active(oz_state_get_toolbox(self->state))->only_looks;
  if (overlay.labels == NULL || !(all || (selected != 0 && reading)))
    return;
  if (self->anchors == NULL)
    self->anchors = oz_slice_labels_find_anchors(&overlay, view);

  cairo_region_t *taken = cairo_region_create();
  for (int pass = 0; pass < (all ? 2 : 1); pass++) {
    for (guint i = 0; i < self->anchors->len; i++) {
      const OzAnchor *anchor = &g_array_index(self->anchors, OzAnchor, i);
      gboolean wanted =
          pass == 0 ? anchor->label == selected : anchor->label != selected && i < MOST_NAMES;
      const OzStructureTableRow *row =
          wanted ? oz_state_find_row(self->state, role, anchor->label) : NULL;
      if (row != NULL)
        draw_name(self, view, anchor, row->name, taken, cr);
    }
  }
  cairo_region_destroy(taken);
}

void oz_slice_view_draw_marks(OzSliceView *self, const OzView *view, cairo_t *cr) {
  const OzDisplaySettings *display = oz_state_get_display(self->state);
  gboolean four = display->layout == OZ_PANE_LAYOUT_FOUR;
  if (display->show_crosshair && (four || !oz_state_get_presenting(self->state)))
    draw_crosshair(self, view, four, cr);
  draw_scale_bar(self, view, cr);
  draw_names(self, view, cr);
}
