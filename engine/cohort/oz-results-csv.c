#include "engine/cohort/oz-results-csv.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/cohort/oz-case-outputs.h"
#include "engine/cohort/oz-state-file.h"
#include "engine/metrics/oz-csv.h"

#define CASES_START "case,status,has_correction,review,comment"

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
  g_string_append(csv, OZ_CSV_FLAG_COLUMNS ",expected_dice,flag_reason" OZ_CSV_END_OF_ROW);
  const gsize header = csv->len;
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
      oz_csv_add_flags(csv, row->is_cut_off, row->flags, result->caveats);
      oz_csv_add_number(csv, row->expected_dice);
      const char *reason = oz_flag_reason_get_sentence(row->reason);
      oz_csv_add_text(csv, reason != NULL ? reason : "");
      g_string_append(csv, OZ_CSV_END_OF_ROW);
    }
  }
  if (!of_unions || csv->len > header)
    return csv;
  g_string_free(csv, TRUE);
  return NULL;
}

/* The columns has_correction, review and comment. A correction can be newer than the scores. */
static void add_review(GString *csv, const OzWorklist *worklist, const OzReviewedCase *reviewed) {
  const OzReview *review = oz_worklist_get_review(worklist, reviewed->id, reviewed->scan_id);
  g_autofree char *correction = oz_case_outputs_locate_correction(worklist->folder, reviewed->id);
  g_string_append_printf(csv, ",%d,%s",
                         reviewed->has_correction || g_file_test(correction, G_FILE_TEST_EXISTS),
                         oz_review_decision_keys[oz_review_get_decision(review, reviewed->mask)]);
  oz_csv_add_text(csv, review->comment != NULL ? review->comment : "");
}

static GString *list_cases(const OzWorklist *worklist, const GPtrArray *results) {
  GString *csv = g_string_new(CASES_START ",misses");
  for (int i = 0; i < OZ_N_FIGURES; i++)
    if (oz_figure_is_summarised(i))
      g_string_append_printf(csv, ",%s", oz_figure_key(i));
  g_string_append(
      csv,
      ",mask_caveats,truth_caveats,expected_dice,flags,corrected_dice,agreement" OZ_CSV_END_OF_ROW);
  for (guint i = 0; i < results->len; i++) {
    const OzResult *result = results->pdata[i];
    start_row(csv, result->id);
    g_string_append_printf(csv, ",%s", oz_status_keys[result->status]);
    add_review(csv, worklist,
               &(OzReviewedCase){result->id, result->scan_id, result->files[OZ_FILE_MASK].content,
                                 result->has_correction});
    oz_csv_add_number(csv,
                      isnan(result->figures[OZ_FIGURE_MEAN_IOU]) ? NAN : (double)result->misses);
    for (int figure = 0; figure < OZ_N_FIGURES; figure++)
      if (oz_figure_is_summarised(figure))
        oz_csv_add_number(csv, result->figures[figure]);
    oz_csv_add_caveats(csv, result->caveats);
    oz_csv_add_number(csv, result->expected_dice);
    g_autofree char *flags = oz_flags_join_keys(result->flags);
    g_string_append_printf(csv, ",%s", flags);
    oz_csv_add_number(csv, result->corrected_dice);
    oz_csv_add_number(csv, result->agreement);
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
    const OzSampleStats stats = oz_summary_row_get_stats(row, i);
    const double cells[] = {stats.mean, stats.sd, stats.ci_low, stats.ci_high, stats.median};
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
  return text == NULL || oz_state_file_write(path, text, strlen(text), error);
}

gboolean oz_results_csv_write(const OzWorklist *worklist, const GPtrArray *results,
                              const OzSummary *summary, GError **error) {
  const char *folder = worklist->folder;
  return write_table(folder, RESULTS, list_rows(results, FALSE), error) &&
         write_table(folder, UNIONS, list_rows(results, TRUE), error) &&
         write_table(folder, CASES, list_cases(worklist, results), error) &&
         write_table(folder, SUMMARY, summary != NULL ? list_summary(summary) : NULL, error);
}

/* The end of so many cells of a line. */
static const char *skip_cells(const char *line, int count) {
  for (gboolean is_quoted = FALSE; *line != '\0'; line++) {
    is_quoted ^= *line == '"';
    if (*line == ',' && !is_quoted && --count == 0)
      break;
  }
  return line;
}

/* A spreadsheet that saves the table drops the quotes that it does not need. */
static char *copy_first_cell(const char *line) {
  const size_t length = skip_cells(line, 1) - line;
  return *line == '"' && length >= 2 ? g_strndup(line + 1, length - 2) : g_strndup(line, length);
}

static GString *replace_reviews(const char *text, const OzWorklist *worklist,
                                const OzReviewedCase *cases, guint n_cases) {
  g_autoptr(GHashTable) by_cell = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < n_cases; i++) {
    g_autoptr(GString) cell = g_string_new(NULL);
    start_row(cell, cases[i].id);
    g_hash_table_insert(by_cell, copy_first_cell(cell->str), (gpointer)&cases[i]);
  }
  GString *csv = g_string_new(NULL);
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line != NULL; line++) {
    g_autofree char *cell = copy_first_cell(*line);
    const OzReviewedCase *reviewed = line > lines ? g_hash_table_lookup(by_cell, cell) : NULL;
    const char *rest = *line;
    if (reviewed != NULL) {
      g_string_append_len(csv, *line, skip_cells(*line, 2) - *line);
      add_review(csv, worklist, reviewed);
      rest = skip_cells(*line, 5);
    }
    g_string_append_printf(csv, "%s%s", rest, line[1] != NULL ? "\n" : "");
  }
  return csv;
}

gboolean oz_results_csv_update_reviews(const char *folder, const OzReviewedCase *cases,
                                       guint n_cases, GError **error) {
  g_autofree char *path = g_build_filename(folder, names[CASES], NULL), *text = NULL;
  if (!oz_folder_holds_results(folder))
    return TRUE;
  /* Before looking, since a run may be writing the table from an earlier worklist. */
  g_autoptr(OzStateFileLock) lock = oz_state_file_lock(folder, error);
  if (lock == NULL || !g_file_test(path, G_FILE_TEST_EXISTS))
    return lock != NULL;
  g_autoptr(OzWorklist) worklist = oz_worklist_load(folder, error);
  if (worklist == NULL || !g_file_get_contents(path, &text, NULL, error))
    return FALSE;
  const char *start = g_str_has_prefix(text, "\ufeff") ? g_utf8_next_char(text) : text;
  if (g_str_has_prefix(start, CASES_START ",") && g_utf8_validate(start, -1, NULL))
    return write_table(folder, CASES, replace_reviews(start, worklist, cases, n_cases), error);
  oz_fail(error, OZ_ERROR_MISMATCH,
          _("Another program has changed its columns or its encoding. Write the tables again"));
  oz_error_name_file(error, path);
  return FALSE;
}

char *oz_results_csv_find(const char *folder) {
  for (Table table = 0; table < N_TABLES; table++) {
    g_autofree char *path = g_build_filename(folder, names[table], NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
      return g_steal_pointer(&path);
  }
  return NULL;
}

void oz_results_csv_remove(const char *folder) {
  for (Table table = 0; table < N_TABLES; table++)
    write_table(folder, table, NULL, NULL);
}
