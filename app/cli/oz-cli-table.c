#include "app/cli/oz-cli-table.h"

#include <math.h>

#include "app/cli/oz-cli-output.h"

struct OzCliTable {
  const char *alignments;
  size_t n_columns;
  int *widths;
  GPtrArray *cells;
};

OzCliTable *oz_cli_table_new(const char *alignments) {
  OzCliTable *table = g_new0(OzCliTable, 1);
  table->alignments = alignments;
  table->n_columns = strlen(alignments);
  table->widths = g_new0(int, table->n_columns);
  table->cells = g_ptr_array_new_with_free_func(g_free);
  return table;
}

void oz_cli_table_free(OzCliTable *table) {
  g_ptr_array_unref(table->cells);
  g_free(table->widths);
  g_free(table);
}

/* In a terminal's columns. */
static int width_of(const char *text) {
  int width = 0;
  for (; *text != '\0'; text = g_utf8_next_char(text)) {
    gunichar c = g_utf8_get_char(text);
    width += g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
  }
  return width;
}

void oz_cli_table_add(OzCliTable *table, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  char *cell = oz_cli_printable(text);
  int *width = &table->widths[table->cells->len % table->n_columns];
  *width = MAX(*width, width_of(cell));
  g_ptr_array_add(table->cells, cell);
}

void oz_cli_table_add_number(OzCliTable *table, double value, int decimals) {
  if (isnan(value))
    oz_cli_table_add(table, "-");
  else
    oz_cli_table_add(table, "%.*f", decimals, value);
}

void oz_cli_table_print(const OzCliTable *table) {
  for (size_t first = 0; first < table->cells->len; first += table->n_columns) {
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t column = 0; column < table->n_columns; column++) {
      const char *cell = table->cells->pdata[first + column];
      int room = table->widths[column] - width_of(cell);
      int before = table->alignments[column] == 'r' ? room : 0;
      g_string_append_printf(line, "%*s%s%*s  ", before, "", cell, room - before, "");
    }
    oz_cli_print("%s", line->str);
  }
}
