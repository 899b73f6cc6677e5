/* Label tables with a row for each label. Columns are known by a header where there is one, and
 * else by what they hold:
 *
 *   6 217 103 95 1 1 1 "Liver"    ITK-SNAP
 *   6 Liver 217 103 95 255        3D Slicer and FreeSurfer
 *   6 Liver
 */
#include "engine/io/oz-label-table-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"

#define DELIMITERS ",;\t|"
#define SNAP_COLUMNS 8
#define MOST_CELLS 256

typedef enum { NUMBER, NAME, RED, GREEN, BLUE, COLOR, N_COLUMNS } Column;

/* Headings in lower case and without punctuation, the likeliest first. */
static const char *const headings[N_COLUMNS] = {
    [NUMBER] = "labelvalue labelid labelindex labelnumber value idx index id number no label",
    [NAME] = "name labelname structure structurename organ label description",
    [RED] = "colorr colourr red r",
    [GREEN] = "colorg colourg green g",
    [BLUE] = "colorb colourb blue b",
    [COLOR] = "color colour hex hexcolor hexcolour colorhex colourhex hexcode rgb",
};

typedef struct {
  const char *next;
  int line;
  char delimiter; /* a space stands for any run of blanks; 0 until the table has begun */
  gboolean has_header;
  gboolean has_bare_colors; /* every row ends in one such as FF0000 */
  int columns[N_COLUMNS];   /* -1 where the header has none */
  int label_column;         /* one more that is headed "label", until the first row; or -1 */
} Rows;

/* Cells */

static const char *skip_blanks(const char *text, char delimiter) {
  for (;; text++) {
    if (g_str_has_prefix(text, "\xc2\xa0")) /* the no-break space that comes with pasted text */
      text++;
    else if (*text != ' ' && (*text != '\t' || delimiter == '\t'))
      return text;
  }
}

static gboolean ends_cell(char c, char delimiter) {
  return c == '\0' || c == '\r' || c == '\n' || c == delimiter || (delimiter == ' ' && c == '\t');
}

/* ITK-SNAP doubles no quotation marks, so one closes the cell only where the cell can end. Only a
 * spreadsheet's cell can hold a line break. NULL when it is never closed. */
static const char *read_quoted(const char *text, char delimiter, GString *cell) {
  const char quote = *text++;
  for (; *text != '\0' && (delimiter != ' ' || (*text != '\n' && *text != '\r')); text++) {
    if (text[0] == quote && text[1] == quote)
      text++;
    else if (text[0] == quote && (ends_cell(text[1], delimiter) ||
                                  ends_cell(*skip_blanks(text + 1, delimiter), delimiter)))
      return text + 1;
    g_string_append_c(cell, *text == '\r' || *text == '\n' ? ' ' : *text);
  }
  return NULL;
}

static const char *read_cell(const char *text, char delimiter, GString *cell) {
  const gboolean is_quoted = *text == '"' || (*text == '\'' && delimiter == ' ');
  const char *end = is_quoted ? read_quoted(text, delimiter, cell) : NULL;
  if (end != NULL)
    return end;
  for (g_string_truncate(cell, 0); !ends_cell(*text, delimiter); text++)
    g_string_append_c(cell, *text);
  return text;
}

/* Splits the row at *text, and moves that to its end. Empty cells at the end are left out. */
static GPtrArray *split(const char **text, char delimiter) {
  GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
  const char *next = skip_blanks(*text, delimiter);
  int used = 0;
  while (!ends_cell(*next, '\0')) {
    g_autoptr(GString) cell = g_string_new(NULL);
    next = skip_blanks(read_cell(next, delimiter, cell), delimiter);
    next = skip_blanks(next + (*next == delimiter), delimiter);
    g_string_replace(cell, "\xc2\xa0", " ", 0);
    if (cells->len < MOST_CELLS)
      g_ptr_array_add(cells, g_strstrip(g_strdup(cell->str)));
    used = *(char *)cells->pdata[cells->len - 1] != '\0' ? (int)cells->len : used;
  }
  g_ptr_array_set_size(cells, used);
  *text = next;
  return cells;
}

static const char *cell_at(const GPtrArray *cells, int column) {
  return column >= 0 && (guint)column < cells->len ? cells->pdata[column] : "";
}

static gboolean is_numeric(const char *cell) {
  return g_ascii_isdigit(cell[*cell == '-' || *cell == '+']) &&
         cell[strspn(cell, "0123456789.,+-eE")] == '\0';
}

/* A spreadsheet can show 6 as 6.0, 6,00 or 6E+00. With three zeros it could be 6,000 too. */
static gboolean parse_whole(const char *cell, gint64 *number) {
  g_autofree char *text = g_strdelimit(g_strdup(cell), ",", '.');
  char *end;
  const double value = g_ascii_strtod(text, &end);
  *number = fabs(value) < 1e15 ? (gint64)value : 0;
  return is_numeric(cell) && *end == '\0' && (double)*number == value &&
         (value == 0 || !g_str_has_suffix(text, ".000"));
}

static gboolean are_numeric(const GPtrArray *cells, int first, int count) {
  for (int column = first; column < first + count; column++)
    if (!is_numeric(cell_at(cells, column)))
      return FALSE;
  return TRUE;
}

/* "#rrggbb" or "#rgb", with or without an opacity after it. */
static gboolean parse_hex(const char *cell, guint32 *color) {
  const size_t digits = *cell == '#' ? strspn(cell + 1, "0123456789abcdefABCDEF") : 0;
  const gboolean is_short = digits == 3 || digits == 4;
  if ((!is_short && digits != 6 && digits != 8) || cell[digits + 1] != '\0')
    return FALSE;
  for (int i = 0; color != NULL && i < 6; i++)
    *color = (*color << 4 | g_ascii_xdigit_value(cell[1 + (is_short ? i / 2 : i)])) & 0xffffff;
  return TRUE;
}

gboolean oz_label_table_parse_color(const char *text, guint32 *color) {
  if (*text == '#')
    return parse_hex(text, color);
  g_autofree char *marked =
      g_strconcat("#", text + (g_ascii_strncasecmp(text, "0x", 2) == 0 ? 2 : 0), NULL);
  return strlen(marked) == strlen("#rrggbb") && parse_hex(marked, color);
}

/* "#123" could be a name, "123456" a number, and "facade" a word. */
static gboolean is_leading_color(const GPtrArray *cells, guint column) {
  const char *cell = cells->pdata[column];
  if (*cell == '#')
    return strlen(cell) >= strlen("#rrggbb") && parse_hex(cell, NULL);
  if (cells->len != 3 || !oz_label_table_parse_color(cell, NULL))
    return FALSE;
  if (column == 0)
    return is_numeric(cells->pdata[1]);
  return !is_numeric(cells->pdata[2]) && !oz_label_table_parse_color(cells->pdata[2], NULL) &&
         (strpbrk(cell, "0123456789") != NULL || cell[0] == cell[1]);
}

/* Without a header, a colour can come before the number or the name too. */
static void move_color_last(GPtrArray *cells) {
  for (guint i = 0; i < 2 && cells->len > 2; i++) {
    if (is_leading_color(cells, i)) {
      g_ptr_array_add(cells, g_ptr_array_steal_index(cells, i));
      return;
    }
  }
}

/* Between spaces, six hexadecimal digits could be a name's last word. They are colours where every
 * row has them, and not all of them can be words or plain numbers. */
static gboolean ends_in_bare_colors(const char *text) {
  gboolean is_sure = FALSE;
  while (*(text += strspn(text, "\r\n")) != '\0') {
    g_autoptr(GPtrArray) cells = split(&text, ' ');
    gint64 number;
    if (!parse_whole(cell_at(cells, 0), &number) || number == 0)
      continue;
    move_color_last(cells);
    const char *last = cell_at(cells, (int)cells->len - 1);
    if (cells->len < 3 || !oz_label_table_parse_color(last, NULL))
      return FALSE;
    is_sure |= (strpbrk(last, "0123456789") != NULL && last[strspn(last, "0123456789")] != '\0') ||
               last[0] == '0' || g_ascii_strncasecmp(last, "ff", 2) == 0;
  }
  return is_sure;
}

/* The table's start */

static gboolean is_heading(const char *cell, const char *heading) {
  for (; *cell != '\0'; cell++)
    if (g_ascii_isalnum(*cell) && g_ascii_tolower(*cell) != *heading++)
      return FALSE;
  return *heading == '\0';
}

static int find_column(const GPtrArray *cells, Column column, int taken) {
  g_auto(GStrv) candidates = g_strsplit(headings[column], " ", -1);
  for (char **heading = candidates; *heading != NULL; heading++)
    for (int i = 0; i < (int)cells->len; i++)
      if (i != taken && is_heading(cells->pdata[i], *heading))
        return i;
  for (int i = 0; column == NUMBER && i < (int)cells->len; i++)
    if (g_str_equal(cells->pdata[i], "#"))
      return i;
  return -1;
}

static gboolean take_header(Rows *rows, const GPtrArray *cells) {
  rows->columns[NUMBER] = -1;
  for (Column column = NUMBER; column < N_COLUMNS; column++)
    rows->columns[column] = find_column(cells, column, rows->columns[NUMBER]);
  rows->label_column = -1;
  for (int i = 0; i < (int)cells->len; i++)
    if (i != rows->columns[NAME] && is_heading(cells->pdata[i], "label"))
      rows->label_column = i;
  rows->has_header =
      rows->columns[NUMBER] >= 0 && (rows->columns[NAME] >= 0 || rows->columns[RED] >= 0);
  return rows->has_header;
}

/* As NumPy writes one. A comment that only describes the columns is not split like the next row. */
static gboolean take_commented_header(Rows *rows, const GPtrArray *cells, char delimiter) {
  const char *next = rows->next + strspn(rows->next, "\r\n");
  g_autoptr(GPtrArray) below = split(&next, delimiter);
  gint64 number;
  rows->has_header = !g_ascii_isspace(delimiter) && below->len == cells->len &&
                     take_header(rows, cells) &&
                     parse_whole(cell_at(below, rows->columns[NUMBER]), &number);
  return rows->has_header;
}

/* Sets the delimiter if `line` is a header or a label, and not a title above them. */
static void look_for_start(Rows *rows, const char *line) {
  const gboolean is_comment = *skip_blanks(line, ' ') == '#';
  for (const char *delimiter = DELIMITERS " "; *delimiter != '\0'; delimiter++) {
    const char *end = line;
    g_autoptr(GPtrArray) cells = split(&end, *delimiter);
    gint64 number;
    move_color_last(cells);
    if (cells->len > 1 && (parse_whole(cells->pdata[0], &number) ||
                           (is_comment ? take_commented_header(rows, cells, *delimiter)
                                       : take_header(rows, cells)))) {
      /* Without a header, tabs and spaces are often mixed. */
      rows->delimiter = *delimiter == '\t' && !rows->has_header ? ' ' : *delimiter;
      return;
    }
  }
}

/* Rows */

static char *join(const GPtrArray *cells, int first, int end, char delimiter) {
  GString *text = g_string_new(cell_at(cells, first));
  for (int column = first + 1; delimiter == ' ' && column < end; column++)
    g_string_append_printf(text, " %s", cell_at(cells, column));
  return g_string_free(text, FALSE);
}

/* Slicer and FreeSurfer pass over a remark that follows the colour. */
static int count_before_remark(const GPtrArray *cells) {
  for (int i = 5; !are_numeric(cells, 1, SNAP_COLUMNS - 2) && i < (int)cells->len; i++)
    if (*cell_at(cells, i) == '#' && are_numeric(cells, i - 3, 3))
      return i;
  return (int)cells->len;
}

/* Finds the columns of a row without a header, and returns its name. */
static char *find_name(Rows *rows, const GPtrArray *cells) {
  const char delimiter = rows->delimiter;
  int *columns = rows->columns;
  const int count = count_before_remark(cells);
  int name = 1, name_end = count, red = -1;
  if (count >= SNAP_COLUMNS - 1 && are_numeric(cells, 1, SNAP_COLUMNS - 2)) {
    red = 1;
    name = SNAP_COLUMNS - 1;
  } else if (count >= 6 && are_numeric(cells, count - 4, 4)) {
    name_end = red = count - 4;
  } else if (count >= 5 && are_numeric(cells, count - 3, 3)) {
    name_end = red = count - 3;
  }
  for (int channel = 0; channel < 3; channel++)
    columns[RED + channel] = red >= 0 ? red + channel : -1;
  columns[NUMBER] = 0;
  const char *last = cell_at(cells, count - 1);
  const gboolean is_long = *last == '#' && strlen(last) >= strlen("#rrggbb");
  const gboolean can_be_color = delimiter != ' ' || is_long || rows->has_bare_colors;
  columns[COLOR] =
      count > 2 && can_be_color && oz_label_table_parse_color(last, NULL) ? --name_end : -1;
  return join(cells, name, name_end, delimiter);
}

/* Leaves *color alone where the row has none. */
static gboolean read_color(const GPtrArray *cells, const int columns[N_COLUMNS], guint32 *color) {
  oz_label_table_parse_color(cell_at(cells, columns[COLOR]), color);
  if (*cell_at(cells, columns[RED]) == '\0')
    return TRUE;
  *color = 0;
  for (int channel = 0; channel < 3; channel++) {
    gint64 level;
    if (!parse_whole(cell_at(cells, columns[RED + channel]), &level) || level < 0 || level > 255)
      return FALSE;
    *color = *color << 8 | (guint32)level;
  }
  return TRUE;
}

static gboolean read_row(Rows *rows, const GPtrArray *cells, GPtrArray *table, GError **error) {
  /* Beside a "label" column of numbers, an "index" or "no" only counts the rows. */
  if (rows->has_header && is_numeric(cell_at(cells, rows->label_column)))
    rows->columns[NUMBER] = rows->label_column;
  rows->label_column = -1;
  g_autofree char *name =
      rows->has_header ? g_strdup(cell_at(cells, rows->columns[NAME])) : find_name(rows, cells);
  const char *number_cell = cell_at(cells, rows->columns[NUMBER]);
  gint64 number;
  if (!parse_whole(number_cell, &number))
    return oz_fail(error, OZ_ERROR_CORRUPT, _("Line %d has “%s” where a label’s number belongs"),
                   rows->line, number_cell);
  /* An apostrophe keeps a spreadsheet from running the name as a formula. */
  const gboolean is_guarded =
      name[0] == '\'' && name[1] != '\0' && strchr(OZ_FORMULA_STARTS, name[1]) != NULL;
  OzStructure *structure = oz_label_table_add(table, number, name + is_guarded);
  return structure == NULL || read_color(cells, rows->columns, &structure->color) ||
         oz_fail(error, OZ_ERROR_CORRUPT,
                 _("Line %d has a colour that is not three whole numbers from 0 to 255"),
                 rows->line);
}

/* A spreadsheet that was given a table with spaces keeps each line in one cell. */
static char *unwrap(const char *line) {
  g_autoptr(GString) cell = g_string_new(NULL);
  const char *end = *line == '"' ? read_quoted(line, '\0', cell) : NULL;
  return g_strdup(end != NULL && strpbrk(cell->str, " \t") != NULL ? cell->str : line);
}

/* Of a line that starts with "#" in a table that has begun: whether that is part of a cell. */
static gboolean is_row(const Rows *rows, const char *line) {
  g_autoptr(GPtrArray) cells = split(&line, rows->delimiter);
  const char *first = cell_at(cells, 0);
  gint64 number;
  if (!rows->has_header) {
    move_color_last(cells);
    return parse_whole(cell_at(cells, 0), &number);
  }
  /* "#N/A" is a spreadsheet's failed formula. */
  if (g_ascii_isupper(first[1]) && strchr(first, ' ') == NULL)
    return TRUE;
  if (rows->columns[COLOR] == 0 && cells->len > 1 && parse_hex(first, NULL))
    return TRUE;
  return first[1] != ' ' && first[1] != '#' && rows->columns[NUMBER] > 0 &&
         parse_whole(cell_at(cells, rows->columns[NUMBER]), &number);
}

static gboolean read_line(Rows *rows, GPtrArray *table, GError **error) {
  const char *start = rows->next;
  g_autofree char *stored = g_strndup(start, strcspn(start, "\r\n"));
  g_autofree char *line =
      rows->delimiter == '\0' || rows->delimiter == ' ' ? unwrap(stored) : g_strdup(stored);
  const gboolean had_begun = rows->delimiter != '\0';
  rows->next += strlen(stored);
  if (had_begun && *skip_blanks(line, ' ') == '#' && !is_row(rows, line))
    return TRUE;
  if (!had_begun)
    look_for_start(rows, line);
  if (rows->delimiter == '\0' || (!had_begun && rows->has_header))
    return TRUE;

  const char *end = rows->delimiter == ' ' || !g_str_equal(line, stored) ? line : start;
  const gboolean in_place = end == start;
  g_autoptr(GPtrArray) cells = split(&end, rows->delimiter);
  if (in_place)
    rows->next = end;
  if (!rows->has_header)
    move_color_last(cells);
  return cells->len == 0 || read_row(rows, cells, table, error);
}

gboolean oz_label_table_read_rows(GPtrArray *table, const char *text, GError **error) {
  Rows rows = {.next = text, .line = 1, .has_bare_colors = ends_in_bare_colors(text)};
  for (; *rows.next != '\0'; rows.line++) {
    if (!read_line(&rows, table, error))
      return FALSE;
    rows.next += *rows.next == '\r';
    rows.next += *rows.next == '\n';
  }
  return TRUE;
}
