/* A comparison as CSV, in the form of RFC 4180. */
#include "engine/metrics/oz-csv.h"

#include <math.h>

#include "engine/labels/oz-cut-off.h"
#include "engine/metrics/oz-metric-table.h"

/* Without it, Excel reads UTF-8 in the system's code page. Scripts are better off without. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A spreadsheet takes a cell that starts with one of these for a formula, quoted or not. */
#define FORMULA_STARTS "=+-@"

void oz_csv_add_text(GString *csv, const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autoptr(GString) line = g_string_new(NULL);
  for (const char *c = valid; *c != '\0'; c = g_utf8_next_char(c))
    g_string_append_unichar(line, g_unichar_iscntrl(g_utf8_get_char(c)) ? ' ' : g_utf8_get_char(c));
  g_string_replace(line, "\"", "\"\"", 0);
  const char first = line->str[strspn(line->str, " ")];
  const gboolean is_formula = first != '\0' && strchr(FORMULA_STARTS, first) != NULL;
  g_string_append_printf(csv, ",\"%s%s\"", is_formula ? "'" : "", line->str);
}

void oz_csv_add_number(GString *csv, double value) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  g_string_append_printf(csv, ",%s",
                         isnan(value) ? "" : g_ascii_formatd(text, sizeof text, "%.9g", value));
}

void oz_csv_add_caveats(GString *csv, const OzCaveat caveats[OZ_N_ROLES]) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    g_autofree char *keys = oz_caveats_join_keys(caveats[role]);
    g_string_append_printf(csv, ",%s", keys);
  }
}

void oz_csv_add_flags(GString *csv, const gboolean is_cut_off[OZ_N_ROLES], OzFlag mask_flags,
                      const OzCaveat caveats[OZ_N_ROLES]) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    g_autofree char *keys = oz_flags_join_keys(role == OZ_ROLE_MASK ? mask_flags : 0);
    g_string_append_printf(csv, ",%s%s%s", is_cut_off[role] ? OZ_CUT_OFF_KEY : "",
                           is_cut_off[role] && *keys != '\0' ? " " : "", keys);
  }
  oz_csv_add_caveats(csv, caveats);
}

char *oz_csv_finish(GString *csv) {
  if (!g_str_is_ascii(csv->str))
    g_string_prepend(csv, BYTE_ORDER_MARK);
  return g_string_free(csv, FALSE);
}

static void add_metrics(GString *csv, const OzScore *score) {
  for (size_t i = 0; i < OZ_N_METRICS; i++)
    oz_csv_add_number(csv, oz_metric_get(&oz_metrics[i], score));
}

/* `score` is NULL for the whole case. */
static void add_lesions(GString *csv, const OzComparison *comparison, const OzScore *score) {
  const gboolean counted = score != NULL ? score->group->is_lesion : comparison->lesions != NULL;
  for (OzLesionOutcome outcome = 0; outcome < OZ_N_OUTCOMES; outcome++)
    oz_csv_add_number(csv, counted ? (double)oz_comparison_count_lesions(comparison, score, outcome)
                                   : NAN);
}

static void add_header(GString *csv) {
  g_string_append(csv, "kind,label,mask_label,name,frame");
  for (size_t i = 0; i < OZ_N_METRICS; i++)
    g_string_append_printf(csv, ",%s", oz_metrics[i].key);
  for (OzLesionOutcome outcome = 0; outcome < OZ_N_OUTCOMES; outcome++)
    g_string_append_printf(csv, ",lesions_%s", oz_lesion_outcome_key(outcome));
  g_string_append(csv, ",pixel_accuracy,mean_iou" OZ_CSV_FLAG_COLUMNS OZ_CSV_END_OF_ROW);
}

static void add_score(GString *csv, const OzComparison *comparison, const OzScore *score) {
  g_string_append(csv, score->group->is_union ? "union"
                       : score->left_out      ? "left_out"
                                              : "structure");
  oz_csv_add_number(csv, score->label != 0 ? (double)score->label : NAN);
  oz_csv_add_number(csv, score->mask_label != 0 ? (double)score->mask_label : NAN);
  oz_csv_add_text(csv, score->group->plain_name);
  oz_csv_add_number(csv, score->frame);
  add_metrics(csv, score);
  add_lesions(csv, comparison, score);
  g_string_append(csv, ",,");
  oz_csv_add_flags(csv, score->is_cut_off, 0, comparison->caveats);
  g_string_append(csv, OZ_CSV_END_OF_ROW);
}

static void add_means(GString *csv, const OzComparison *comparison) {
  g_string_append(csv, "mean,,,,");
  add_metrics(csv, &comparison->mean);
  add_lesions(csv, comparison, NULL);
  oz_csv_add_number(csv, comparison->pixel_accuracy);
  oz_csv_add_number(csv, comparison->mean_iou);
  oz_csv_add_flags(csv, comparison->mean.is_cut_off, 0, comparison->caveats);
  g_string_append(csv, OZ_CSV_END_OF_ROW);
}

char *oz_metric_table_to_csv(const OzComparison *comparison) {
  GString *csv = g_string_new(NULL);
  g_autoptr(GPtrArray) rows = oz_metric_table_rows(comparison);
  add_header(csv);
  for (guint i = 0; i < rows->len; i++)
    add_score(csv, comparison, rows->pdata[i]);
  add_means(csv, comparison);
  return oz_csv_finish(csv);
}
