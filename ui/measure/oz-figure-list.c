#include "ui/measure/oz-figure-list.h"

#include "engine/report/oz-draw.h"
#include "ui/core/oz-widget.h"

#define ROWS_AT_ONCE 16
#define ROWS_OFFERED 120
#define N_CELLS (1 + OZ_N_FIGURES)

typedef struct {
  GtkWidget *row, *swatch;
  GtkLabel *cells[N_CELLS], *detail;
  guint32 color;
} Line;

struct _OzFigureList {
  GtkBox parent_instance;

  GtkBox *heading_box;
  GtkListBox *list;
  GtkButton *more_button;

  GtkLabel *headings[N_CELLS];
  GPtrArray *lines;
  OzFigureFunc get_row;
  gpointer data;
  guint count, limit;
  guint idle;
};

static guint chosen_signal;

G_DEFINE_FINAL_TYPE(OzFigureList, oz_figure_list, GTK_TYPE_BOX)

static void add_cells(GtkBox *box, GtkLabel *cells[N_CELLS]) {
  for (int i = 0; i < N_CELLS; i++) {
    cells[i] = g_object_new(GTK_TYPE_LABEL, "xalign", i == 0 ? 0.0 : 1.0, "hexpand", i == 0,
                            "single-line-mode", TRUE, "ellipsize",
                            i == 0 ? PANGO_ELLIPSIZE_MIDDLE : PANGO_ELLIPSIZE_NONE, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(cells[i]), i == 0 ? "name" : "figure");
    gtk_box_append(box, GTK_WIDGET(cells[i]));
  }
}

static void draw_swatch_cb(GtkDrawingArea *area, cairo_t *cr, int width, int height,
                           gpointer line) {
  oz_draw_set_color(cr, ((const Line *)line)->color, 1);
  cairo_arc(cr, width / 2.0, height / 2.0, MIN(width, height) / 2.0, 0, 2 * G_PI);
  cairo_fill(cr);
}

static Line *line_new(void) {
  Line *line = g_new0(Line, 1);
  GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6));
  line->swatch = g_object_new(GTK_TYPE_DRAWING_AREA, "accessible-role",
                              GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  gtk_widget_add_css_class(line->swatch, "swatch");
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(line->swatch), draw_swatch_cb, line, NULL);
  gtk_box_append(box, line->swatch);
  add_cells(box, line->cells);
  line->detail = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "max-width-chars", 1,
                              "css-classes", (const char *[]){"detail", "caption", NULL}, NULL);
  GtkBox *lines = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 0));
  gtk_box_append(lines, GTK_WIDGET(box));
  gtk_box_append(lines, GTK_WIDGET(line->detail));
  line->row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", lines, NULL);
  return line;
}

static void fill_cell(GtkLabel *cell, const char *text) {
  gtk_label_set_text(cell, text != NULL ? text : "");
  gtk_widget_set_visible(GTK_WIDGET(cell), text != NULL);
}

static void fill_line(OzFigureList *self, guint index) {
  Line *line = self->lines->pdata[index];
  OzFigureRow row = self->get_row(self->data, index);
  g_autofree char *name = row.name;
  g_autoptr(GString) spoken = g_string_new(name);
  gtk_label_set_text(line->cells[0], name);
  for (int i = 0; i < OZ_N_FIGURES; i++) {
    g_autofree char *figure = row.figures[i];
    fill_cell(line->cells[1 + i], figure);
    if (figure != NULL)
      g_string_append_printf(spoken, ", %s %s", gtk_label_get_text(self->headings[1 + i]), figure);
  }
  g_autofree char *detail = row.detail;
  fill_cell(line->detail, detail != NULL && *detail != '\0' ? detail : NULL);
  if (detail != NULL)
    g_string_append_printf(spoken, ", %s", detail);
  oz_widget_set_css_class(line->row, "struck", row.is_struck);
  gtk_accessible_update_property(GTK_ACCESSIBLE(line->row), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 spoken->str, -1);
  gtk_list_box_row_set_activatable(GTK_LIST_BOX_ROW(line->row), row.is_activatable);
  oz_widget_set_css_class(line->row, "chosen", row.is_chosen);
  if (line->color != row.color)
    gtk_widget_queue_draw(line->swatch);
  line->color = row.color;
}

static gboolean add_lines_cb(gpointer data) {
  OzFigureList *self = data;
  const guint wanted = MIN(self->count, self->limit);
  for (int i = 0; i < ROWS_AT_ONCE && self->lines->len < wanted; i++) {
    Line *line = line_new();
    g_ptr_array_add(self->lines, line);
    gtk_list_box_append(self->list, line->row);
    fill_line(self, self->lines->len - 1);
  }
  if (self->lines->len < wanted)
    return G_SOURCE_CONTINUE;
  self->idle = 0;
  return G_SOURCE_REMOVE;
}

void oz_figure_list_refresh(OzFigureList *self, guint count) {
  self->count = count;
  while (self->lines->len > count) {
    guint last = self->lines->len - 1;
    gtk_list_box_remove(self->list, ((Line *)self->lines->pdata[last])->row);
    g_ptr_array_remove_index(self->lines, last);
  }
  for (guint i = 0; i < self->lines->len; i++)
    fill_line(self, i);
  g_clear_handle_id(&self->idle, g_source_remove);
  /* On a timer, so that the window is drawn between the steps. */
  if (add_lines_cb(self) == G_SOURCE_CONTINUE)
    self->idle = g_timeout_add_full(G_PRIORITY_DEFAULT_IDLE, 20, add_lines_cb, self, NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->more_button), count > self->limit);
  gtk_widget_set_visible(GTK_WIDGET(self), count > 0);
}

static void more_cb(OzFigureList *self) {
  self->limit += ROWS_OFFERED;
  oz_figure_list_refresh(self, self->count);
}

static void row_activated_cb(OzFigureList *self, GtkListBoxRow *row) {
  g_signal_emit(self, chosen_signal, 0, (guint)gtk_list_box_row_get_index(row));
}

void oz_figure_list_bind(OzFigureList *self, OzFigureFunc get_row, gpointer data) {
  self->get_row = get_row;
  self->data = data;
}

void oz_figure_list_set_headings(OzFigureList *self, const char *const headings[N_CELLS]) {
  for (int i = 0; i < N_CELLS; i++)
    fill_cell(self->headings[i], headings[i]);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->list), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 headings[0], -1);
}

static void oz_figure_list_dispose(GObject *object) {
  g_clear_handle_id(&OZ_FIGURE_LIST(object)->idle, g_source_remove);
  G_OBJECT_CLASS(oz_figure_list_parent_class)->dispose(object);
}

static void oz_figure_list_finalize(GObject *object) {
  g_ptr_array_unref(OZ_FIGURE_LIST(object)->lines);
  G_OBJECT_CLASS(oz_figure_list_parent_class)->finalize(object);
}

static void oz_figure_list_class_init(OzFigureListClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->dispose = oz_figure_list_dispose;
  G_OBJECT_CLASS(klass)->finalize = oz_figure_list_finalize;
  gtk_widget_class_set_css_name(widget_class, "figurelist");
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/measure/oz-figure-list.ui");
  gtk_widget_class_bind_template_child(widget_class, OzFigureList, heading_box);
  gtk_widget_class_bind_template_child(widget_class, OzFigureList, list);
  gtk_widget_class_bind_template_child(widget_class, OzFigureList, more_button);
  gtk_widget_class_bind_template_callback(widget_class, more_cb);
  gtk_widget_class_bind_template_callback(widget_class, row_activated_cb);
  chosen_signal = g_signal_new("chosen", OZ_TYPE_FIGURE_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void oz_figure_list_init(OzFigureList *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  add_cells(self->heading_box, self->headings);
  self->lines = g_ptr_array_new_with_free_func(g_free);
  self->limit = ROWS_OFFERED;
}
