#include "ui/viewer/oz-structure-row.h"

#include <glib/gi18n.h>
#include <math.h>

#include "engine/labels/oz-cut-off.h"
#include "engine/measure/oz-measure.h"
#include "engine/report/oz-draw.h"
#include "ui/core/oz-widget.h"

struct _OzStructureRow {
  GtkBox parent_instance;

  GtkCheckButton *check;
  GtkDrawingArea *swatch;
  GtkWidget *padlock, *flag;
  GtkLabel *name, *volume, *dice, *hd95, *expected;
  OzEstimate estimate; /* that the tooltips tell of */
  guint32 color;
  gboolean shown, selected, is_union, is_heading, is_folded;
};

static guint shown_toggled_signal;

G_DEFINE_FINAL_TYPE(OzStructureRow, oz_structure_row, GTK_TYPE_BOX)

static void toggled_cb(OzStructureRow *self) {
  if (gtk_check_button_get_active(self->check) != self->shown)
    g_signal_emit(self, shown_toggled_signal, 0);
}

/* It points to the right while the group is folded, and otherwise down. */
static void draw_arrow(OzStructureRow *self, cairo_t *cr, int width, int height) {
  const GdkRGBA color = oz_widget_get_color(GTK_WIDGET(self));
  const double reach = MIN(width, height) * 0.4;
  gdk_cairo_set_source_rgba(cr, &color);
  cairo_translate(cr, width / 2.0, height / 2.0);
  cairo_rotate(cr, self->is_folded ? 0 : G_PI / 2);
  cairo_move_to(cr, -reach / 2, -reach);
  cairo_line_to(cr, reach / 2, 0);
  cairo_line_to(cr, -reach / 2, reach);
  cairo_stroke(cr);
}

static void draw_swatch_cb(GtkDrawingArea *area, cairo_t *cr, int width, int height,
                           gpointer data) {
  OzStructureRow *self = data;
  if (self->is_heading) {
    draw_arrow(self, cr, width, height);
    return;
  }
  oz_draw_set_color(cr, self->color, 1);
  /* A union has no colour of its own in the picture, and so only a ring. */
  cairo_arc(cr, width / 2.0, height / 2.0, MIN(width, height) / 2.0 - self->is_union, 0, 2 * G_PI);
  if (self->is_union)
    cairo_stroke(cr);
  else
    cairo_fill(cr);
}

static gboolean query_tooltip_cb(GtkLabel *name, int x, int y, gboolean by_keyboard,
                                 GtkTooltip *tooltip) {
  gtk_tooltip_set_text(tooltip, gtk_label_get_label(name));
  return pango_layout_is_ellipsized(gtk_label_get_layout(name));
}

static gboolean query_estimate_cb(OzStructureRow *self, int x, int y, gboolean by_keyboard,
                                  GtkTooltip *tooltip) {
  g_autofree char *text = oz_estimate_describe(&self->estimate);
  gtk_tooltip_set_text(tooltip, text);
  return text != NULL;
}

static void oz_structure_row_class_init(OzStructureRowClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_css_name(widget_class, "structurerow");
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/viewer/oz-structure-row.ui");
  gtk_widget_class_bind_template_child(widget_class, OzStructureRow, check);
  gtk_widget_class_bind_template_child(widget_class, OzStructureRow, swatch);
  gtk_widget_class_bind_template_child(widget_class, OzStructureRow, name);
  gtk_widget_class_bind_template_child(widget_class, OzStructureRow, padlock);
  gtk_widget_class_bind_template_child(widget_class, OzStructureRow, volume);
  gtk_widget_class_bind_template_child(widget_class, OzStructureRow, dice);
  gtk_widget_class_bind_template_child(widget_class, OzStructureRow, hd95);
  gtk_widget_class_bind_template_child(widget_class, OzStructureRow, expected);
  gtk_widget_class_bind_template_child(widget_class, OzStructureRow, flag);
  gtk_widget_class_bind_template_callback(widget_class, toggled_cb);
  gtk_widget_class_bind_template_callback(widget_class, query_estimate_cb);
  shown_toggled_signal = g_signal_new("shown-toggled", OZ_TYPE_STRUCTURE_ROW, G_SIGNAL_RUN_LAST, 0,
                                      NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void oz_structure_row_init(OzStructureRow *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_widget_set_has_tooltip(GTK_WIDGET(self->name), TRUE);
  g_signal_connect(self->name, "query-tooltip", G_CALLBACK(query_tooltip_cb), NULL);
  gtk_drawing_area_set_draw_func(self->swatch, draw_swatch_cb, self, NULL);
}

void oz_label_set_number(GtkLabel *label, double number, int decimals) {
  g_autofree char *text = isnan(number) ? g_strdup("–") : g_strdup_printf("%.*f", decimals, number);
  gtk_label_set_label(label, text);
}

/* Every row is set after each stroke, so what has not changed must cost nothing. */
static void set_identity(OzStructureRow *self, const OzStructureTableRow *row) {
  if (row->color != self->color || row->is_union != self->is_union)
    gtk_widget_queue_draw(GTK_WIDGET(self->swatch));
  self->color = row->color;
  self->is_union = row->is_union;
  if (g_str_equal(row->name, gtk_label_get_label(self->name)))
    return;
  gtk_label_set_label(self->name, row->name);
  /* Translators: %s is a structure. */
  g_autofree char *action = g_strdup_printf(_("Show %s"), row->name);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->check), GTK_ACCESSIBLE_PROPERTY_LABEL, action,
                                 -1);
}

static void set_figures(OzStructureRow *self, const OzStructureTableRow *row) {
  gboolean absent = row->volume_ml == 0 && isnan(row->dice);
  gboolean miss = row->dice == 0 && isnan(row->hd95_mm) && !row->left_out;
  g_autofree char *volume = oz_cut_off_mark(oz_measure_format_ml(row->volume_ml), row->is_cut_off);
  gtk_label_set_label(self->volume, absent ? _("absent") : volume);
  if (row->is_cut_off != gtk_widget_has_css_class(GTK_WIDGET(self->volume), "warning"))
    oz_widget_set_tooltip(GTK_WIDGET(self->volume), row->is_cut_off ? oz_cut_off_explain() : NULL);
  oz_widget_set_css_class(GTK_WIDGET(self->volume), "warning", row->is_cut_off);
  oz_label_set_number(self->dice, row->dice, 3);
  if (row->left_out)
    gtk_label_set_label(self->hd95, _("left out"));
  else if (miss)
    gtk_label_set_label(self->hd95, row->volume_ml == 0 ? _("missed") : _("extra"));
  else
    oz_label_set_number(self->hd95, row->hd95_mm, 1);
  oz_widget_set_css_class(GTK_WIDGET(self), "absent", absent || row->left_out);
  oz_widget_set_css_class(GTK_WIDGET(self->hd95), "warning", miss);
}

/* It never stands beside a measured Dice, and looks unlike one. */
static void set_estimate(OzStructureRow *self, const OzEstimate *estimate, OzRowState state) {
  self->estimate = *estimate;
  const char *word = oz_flags_describe(estimate->flags);
  g_autofree char *text = isnan(estimate->expected_dice)
                              ? g_strdup(word)
                              : g_strdup_printf("%s ≈ %.2f", word, estimate->expected_dice);
  if (!g_str_equal(g_strchug(text), gtk_label_get_label(self->expected))) {
    gtk_label_set_label(self->expected, text);
    g_autofree char *sentences = oz_estimate_describe(estimate);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->flag), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   sentences != NULL ? sentences : "", -1);
  }
  oz_widget_set_css_class(GTK_WIDGET(self->expected), "warning", estimate->flags != 0);
  gtk_widget_set_visible(GTK_WIDGET(self->expected), state.estimated);
  gtk_widget_set_visible(self->flag, estimate->flags != 0 && !state.estimated);
}

static void set_heading(OzStructureRow *self, OzRowState state) {
  if (state.is_heading) {
    gtk_label_set_label(self->dice, "");
    gtk_label_set_label(self->hd95, "");
  }
  gtk_check_button_set_inconsistent(self->check, state.is_partly_shown);
  if (state.is_heading == self->is_heading && state.is_folded == self->is_folded)
    return;
  self->is_heading = state.is_heading;
  self->is_folded = state.is_folded;
  gtk_widget_queue_draw(GTK_WIDGET(self->swatch));
  oz_widget_set_css_class(GTK_WIDGET(self->name), "heading", state.is_heading);
  gtk_accessible_update_state(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_STATE_EXPANDED,
                              state.is_heading ? !state.is_folded : GTK_ACCESSIBLE_VALUE_UNDEFINED,
                              -1);
}

void oz_structure_row_set(OzStructureRow *self, const OzStructureTableRow *row, OzRowState state) {
  set_identity(self, row);
  set_figures(self, row);
  set_estimate(self, &row->estimate, state);
  set_heading(self, state);
  self->shown = state.shown;
  gtk_check_button_set_active(self->check, state.shown);
  gtk_widget_set_visible(self->padlock, state.locked);
  gtk_widget_set_visible(GTK_WIDGET(self->dice), state.compared);
  gtk_widget_set_visible(GTK_WIDGET(self->hd95), state.compared);
  oz_widget_set_css_class(GTK_WIDGET(self), "union", row->is_union);
  if (state.selected != self->selected) {
    self->selected = state.selected;
    oz_widget_set_css_class(GTK_WIDGET(self), "chosen", state.selected);
    gtk_accessible_update_state(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_STATE_SELECTED, state.selected,
                                -1);
  }
}
