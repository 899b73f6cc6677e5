#include "cohort/oz-tables.h"

#include <glib/gstdio.h>
#include <math.h>

#include "cohort/oz-store.h"
#include "metrics/oz-csv.h"

typedef enum { RESULTS, UNIONS, CASES, SUMMARY, N_TABLES } Table;

static const char *const names[N_TABLES] = {"results.csv", "unions.csv", "cases.csv",
                                            "summary.csv"};

static void start_row(GString *csv, const char *text) {
  const gsize start = csv->len;
  oz_csv_add_text(csv, text);
  g_string_erase(csv, (gssize)start, 1);
}

static void add_labels(GString *csv, int label, int mask_label) {
  oz_csv_add_number(csv, label != 0 ? (double)label : NAN);
  oz_csv_add_number(csv, mask_label != 0 ? (double)mask_label : NAN);
}

/* NULL for unions, when there is none. */
static GString *list_rows(const GPtrArray *results, gboolean of_unions) {
  GString *csv = g_string_new("case,kind,label,mask_label,name,frame");
  for (int i = 0; i < OZ_FIGURE_PIXEL_ACCURACY; i++)
    g_string_append_printf(csv, ",%s", oz_figure_key(i));
  const gsize header = g_string_append(csv, OZ_CSV_END_OF_ROW)->len;
  for (guint i = 0; i < results->len; i++) {
    const OzResult *result = results->pdata[i];
    for (guint n = 0; n < result->rows->len; n++) {
      const OzResultRow *row = &g_array_index(result->rows, OzResultRow, n);
      if ((row->kind == OZ_ROW_UNION) != of_unions)
        continue;
      start_row(csv, result->id);
      g_string_append_printf(csv, ",%s",
                             result->status == OZ_STATUS_CORRECTED ? oz_status_keys[result->status]
                                                                   : oz_row_kind_keys[row->kind]);
      add_labels(csv, row->label, row->mask_label);
      oz_csv_add_text(csv, row->name);
      oz_csv_add_number(csv, row->frame);
      for (int figure = 0; figure < OZ_FIGURE_PIXEL_ACCURACY; figure++)
        oz_csv_add_number(csv, row->figures[figure]);
      g_string_append(csv, OZ_CSV_END_OF_ROW);
    }
  }
  if (!of_unions || csv->len > header)
    return csv;
  g_string_free(csv, TRUE);
  return NULL;
}

static GString *list_cases(const OzWorklist *worklist, const GPtrArray *results) {
  GString *csv = g_string_new("case,status,has_correction,review,comment,misses");
  for (int i = 0; i < OZ_N_FIGURES; i++)
    if (oz_figure_is_summarised(i))
      g_string_append_printf(csv, ",%s", oz_figure_key(i));
  g_string_append(csv, OZ_CSV_END_OF_ROW);
  for (guint i = 0; i < results->len; i++) {
    const OzResult *result = results->pdata[i];
    const OzReview *review = oz_worklist_get_review(worklist, result->id, result->subject);
    const OzCaseVerdict verdict =
        oz_review_get_verdict(review, result->files[OZ_FILE_MASK].content);
    start_row(csv, result->id);
    g_string_append_printf(csv, ",%s,%d,%s", oz_status_keys[result->status], result->has_correction,
                           oz_verdict_keys[verdict]);
    oz_csv_add_text(csv, review->comment != NULL ? review->comment : "");
    oz_csv_add_number(csv,
                      isnan(result->figures[OZ_FIGURE_MEAN_IOU]) ? NAN : (double)result->misses);
    for (int figure = 0; figure < OZ_N_FIGURES; figure++)
      if (oz_figure_is_summarised(figure))
        oz_csv_add_number(csv, result->figures[figure]);
    g_string_append(csv, OZ_CSV_END_OF_ROW);
  }
  return csv;
}

static void add_summary_row(GString *csv, const char *kind, const OzSummaryRow *row) {
  g_string_append(csv, kind);
  add_labels(csv, row->label, row->mask_label);
  oz_csv_add_text(csv, row->name);
  oz_csv_add_number(csv, row->points->len);
  oz_csv_add_number(csv, row->misses);
  for (int i = 0; i < OZ_N_FIGURES; i++) {
    if (!oz_figure_is_summarised(i))
      continue;
    const OzSpread spread = oz_summary_row_spread(row, i);
    const double cells[] = {spread.mean, spread.sd, spread.ci_low, spread.ci_high, spread.median};
    for (size_t n = 0; n < G_N_ELEMENTS(cells); n++)
      oz_csv_add_number(csv, cells[n]);
  }
  for (OzLesionOutcome outcome = 0; outcome < OZ_N_OUTCOMES; outcome++)
    oz_csv_add_number(csv, oz_summary_row_count_lesions(row, outcome));
  g_string_append(csv, OZ_CSV_END_OF_ROW);
}

static GString *list_summary(const OzSummary *summary) {
  static const char *const endings[] = {"", "_sd", "_ci_low", "_ci_high", "_median"};
  GString *csv = g_string_new("kind,label,mask_label,name,cases,misses");
  for (int i = 0; i < OZ_N_FIGURES; i++)
    for (size_t n = 0; oz_figure_is_summarised(i) && n < G_N_ELEMENTS(endings); n++)
      g_string_append_printf(csv, ",%s%s", oz_figure_key(i), endings[n]);
  for (OzLesionOutcome outcome = 0; outcome < OZ_N_OUTCOMES; outcome++)
    g_string_append_printf(csv, ",%s", oz_figure_key(OZ_FIGURE_LESIONS + (int)outcome));
  g_string_append(csv, OZ_CSV_END_OF_ROW);
  for (guint i = 0; i < summary->rows->len; i++) {
    const OzSummaryRow *row = summary->rows->pdata[i];
    add_summary_row(csv, oz_row_kind_keys[row->kind], row);
  }
  add_summary_row(csv, "mean", &summary->mean);
  return csv;
}

/* Takes `csv`; NULL removes the file. */
static gboolean write_table(const char *folder, Table table, GString *csv, GError **error) {
  g_autofree char *path = g_build_filename(folder, names[table], NULL);
  g_autofree char *text = csv != NULL ? oz_csv_finish(csv) : NULL;
  if (text == NULL)
    g_unlink(path);
  return text == NULL || oz_store_write(path, text, strlen(text), error);
}

gboolean oz_tables_write(const OzWorklist *worklist, const GPtrArray *results,
                         const OzSummary *summary, GError **error) {
  const char *folder = worklist->folder;
  return write_table(folder, RESULTS, list_rows(results, FALSE), error) &&
         write_table(folder, UNIONS, list_rows(results, TRUE), error) &&
         write_table(folder, CASES, list_cases(worklist, results), error) &&
         write_table(folder, SUMMARY, summary != NULL ? list_summary(summary) : NULL, error);
}

char *oz_tables_find(const char *folder) {
  for (Table table = 0; table < N_TABLES; table++) {
    g_autofree char *path = g_build_filename(folder, names[table], NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
      return g_steal_pointer(&path);
  }
  return NULL;
}

void oz_tables_remove(const char *folder) {
  for (Table table = 0; table < N_TABLES; table++)
    write_table(folder, table, NULL, NULL);
}
