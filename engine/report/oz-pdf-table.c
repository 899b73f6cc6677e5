#include "engine/report/oz-pdf-table.h"

#include <math.h>

#define PADDING 1.3 /* above and below the text of a row */
#define SWATCH 7.0
#define NAME_INDENT 12.0
#define MIN_NAME_WIDTH 96.0
#define MIN_GAP 6.0
#define MAX_GAP 36.0
#define MAX_NAME_LINES 4
#define MAX_HEADING_LINES 3

typedef struct {
  OzRowStyle style;
  guint32 swatch;
  GPtrArray *cells;
} Row;

struct _OzPdfTable {
  GArray *rows; /* the first holds the headings */
};

static void row_clear(gpointer data) {
  g_ptr_array_unref(((Row *)data)->cells);
}

static const Row *row_at(const OzPdfTable *table, guint index) {
  return &g_array_index(table->rows, Row, index);
}

OzPdfTable *oz_pdf_table_new(const char *first_heading) {
  OzPdfTable *table = g_new0(OzPdfTable, 1);
  table->rows = g_array_new(FALSE, FALSE, sizeof(Row));
  g_array_set_clear_func(table->rows, row_clear);
  oz_pdf_table_add_row(table, OZ_ROW_TOTAL, OZ_NO_SWATCH, first_heading);
  return table;
}

void oz_pdf_table_free(OzPdfTable *table) {
  g_array_unref(table->rows);
  g_free(table);
}

void oz_pdf_table_add_heading(OzPdfTable *table, const char *heading) {
  g_assert(table->rows->len == 1);
  oz_pdf_table_take_figure(table, g_strdup(heading));
}

void oz_pdf_table_add_row(OzPdfTable *table, OzRowStyle style, guint32 swatch, const char *name) {
  Row row = {style, swatch, g_ptr_array_new_with_free_func(g_free)};
  g_ptr_array_add(row.cells, g_strdup(name));
  g_array_append_val(table->rows, row);
}

void oz_pdf_table_take_figure(OzPdfTable *table, char *figure) {
  g_ptr_array_add(row_at(table, table->rows->len - 1)->cells, figure);
}

static OzFont font_of(const Row *row) {
  return row->style == OZ_ROW_TOTAL ? OZ_FONT_SMALL_BOLD : OZ_FONT_SMALL;
}

/* Figures stay on one line. A heading can break between its words, and does in a crowded table. */
static double least_width(const OzPdfTable *table, OzPages *pages, guint column) {
  g_auto(GStrv) words = g_strsplit(row_at(table, 0)->cells->pdata[column], " ", -1);
  double width = 0;
  for (char **word = words; *word != NULL; word++)
    width =
        fmax(width, oz_draw_measure_text(oz_pages_get_layout(pages, OZ_FONT_SMALL_BOLD), *word));
  for (guint i = 1; i < table->rows->len; i++) {
    const Row *row = row_at(table, i);
    width = fmax(width, oz_draw_measure_text(oz_pages_get_layout(pages, font_of(row)),
                                             row->cells->pdata[column]));
  }
  return width + 0.5;
}

/* The right edge of each column. */
static double *find_edges(const OzPdfTable *table, OzPages *pages, double *gap) {
  const guint count = row_at(table, 0)->cells->len;
  g_autofree double *widths = g_new0(double, count);
  double spare = OZ_PAGES_WIDTH - MIN_NAME_WIDTH - NAME_INDENT;
  for (guint column = 1; column < count; column++) {
    widths[column] = least_width(table, pages, column);
    spare -= widths[column];
  }
  *gap = CLAMP(spare / MAX(count - 1, 1), 2, MIN_GAP);
  double extra = CLAMP(spare / (count + 1) - *gap, 0, MAX_GAP);
  double *edges = g_new0(double, count);
  edges[count - 1] = OZ_PAGES_WIDTH;
  for (guint column = count - 1; column > 0; column--)
    edges[column - 1] = edges[column] - widths[column] - extra - *gap;
  edges[0] = MAX(edges[0], 3 * NAME_INDENT);
  return edges;
}

typedef struct {
  OzPages *pages;
  const double *edges;
  double gap;
} Printer;

static PangoLayout *set_cell(const Printer *printer, const Row *row, guint column, double *left,
                             double *height) {
  *left = column == 0 ? NAME_INDENT : printer->edges[column - 1] + printer->gap;
  PangoLayout *layout = oz_pages_wrap(printer->pages, font_of(row), row->cells->pdata[column],
                                      MAX(printer->edges[column] - *left, 1),
                                      column == 0 ? MAX_NAME_LINES : MAX_HEADING_LINES, height);
  pango_layout_set_alignment(layout, column == 0 ? PANGO_ALIGN_LEFT : PANGO_ALIGN_RIGHT);
  return layout;
}

static double row_height(const Printer *printer, const Row *row) {
  double left, height, most = 0;
  for (guint column = 0; column < row->cells->len; column++) {
    set_cell(printer, row, column, &left, &height);
    most = MAX(most, height);
  }
  return most + 2 * PADDING;
}

static void print_row(const Printer *printer, const Row *row, double height) {
  cairo_t *cr = oz_pages_take(printer->pages, height);
  gboolean is_bold = row->style == OZ_ROW_TOTAL;
  cairo_rectangle(cr, 0, height - 0.2, OZ_PAGES_WIDTH, is_bold ? 0.6 : 0.3);
  oz_draw_set_color(cr, is_bold ? OZ_PAGES_FAINT_COLOR : 0xdeddda, 1);
  cairo_fill(cr);
  if (row->swatch != OZ_NO_SWATCH) {
    cairo_rectangle(cr, 1, PADDING + 2, SWATCH, SWATCH);
    oz_draw_set_color(cr, row->swatch, 1);
    cairo_fill(cr);
  }
  oz_draw_set_color(cr, row->style == OZ_ROW_ASIDE ? OZ_PAGES_FAINT_COLOR : OZ_PAGES_TEXT_COLOR, 1);
  for (guint column = 0; column < row->cells->len; column++) {
    double left, text_height;
    PangoLayout *layout = set_cell(printer, row, column, &left, &text_height);
    cairo_move_to(cr, left, is_bold ? height - PADDING - text_height : PADDING);
    pango_cairo_show_layout(cr, layout);
  }
  cairo_new_path(cr);
}

void oz_pdf_table_print(const OzPdfTable *table, OzPages *pages) {
  Printer printer = {.pages = pages};
  g_autofree double *edges = find_edges(table, pages, &printer.gap);
  printer.edges = edges;
  const double headings_height = row_height(&printer, row_at(table, 0));
  for (guint i = 1; i < table->rows->len; i++) {
    double height = row_height(&printer, row_at(table, i));
    double needed = height + (i == 1 ? headings_height : 0);
    /* The last row, which may be the mean, is not left alone on a page. */
    if (i + 2 == table->rows->len)
      needed += row_height(&printer, row_at(table, i + 1));
    if (oz_pages_ensure(pages, needed) || i == 1)
      print_row(&printer, row_at(table, 0), headings_height);
    print_row(&printer, row_at(table, i), height);
  }
  oz_pages_take(pages, 5);
}
