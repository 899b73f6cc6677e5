#include "engine/cohort/oz-summary.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* A row while one case's frames are added up. */
typedef struct {
  OzSummaryRow public;
  guint n_frames[OZ_N_FIGURES];
  gboolean is_named;
} Row;

static gboolean is_count(int figure) {
  return figure >= OZ_FIGURE_LESIONS && figure < OZ_FIGURE_LESIONS + OZ_N_OUTCOMES;
}

gboolean oz_figure_is_summarised(int figure) {
  return !is_count(figure) && figure != OZ_FIGURE_VOLUME && figure != OZ_FIGURE_TRUTH_VOLUME;
}

static void row_clear(OzSummaryRow *row) {
  g_free(row->name);
  g_free(row->title);
  g_array_unref(row->points);
}

static void row_free(gpointer data) {
  row_clear(data);
  g_free(data);
}

static const OzResult *scored_at(const GPtrArray *results, guint i) {
  const OzResult *result = results->pdata[i];
  return result != NULL && result->status == OZ_STATUS_SCORED ? result : NULL;
}

/* A mask that lists only what it found gives no name to what it missed. Such a miss must still
 * count against the structure, so this finds the one key that goes with each label; "" for several.
 */
static GHashTable *find_keys_of_labels(const GPtrArray *results) {
  GHashTable *keys = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < results->len; i++) {
    const OzResult *result = scored_at(results, i);
    for (guint n = 0; result != NULL && n < result->rows->len; n++) {
      const OzResultRow *row = &g_array_index(result->rows, OzResultRow, n);
      const char *known = g_hash_table_lookup(keys, GINT_TO_POINTER(row->label));
      if (row->label != 0 && *row->key != '\0')
        g_hash_table_insert(keys, GINT_TO_POINTER(row->label),
                            known == NULL || g_str_equal(known, row->key) ? row->key : "");
    }
  }
  return keys;
}

static char *identify(const OzResultRow *row, GHashTable *keys_of_labels) {
  const char *key = *row->key != '\0'
                        ? row->key
                        : g_hash_table_lookup(keys_of_labels, GINT_TO_POINTER(row->label));
  return key != NULL && *key != '\0'
             ? g_strdup_printf("%d %s", row->kind, key)
             : g_strdup_printf("%d #%d", row->kind,
                               row->label != 0 ? row->label : -row->mask_label);
}

static Row *find_row(OzSummary *self, GHashTable *rows, const OzResultRow *from,
                     const char *identity) {
  Row *row = g_hash_table_lookup(rows, identity);
  if (row == NULL) {
    row = g_new0(Row, 1);
    row->public.kind = from->kind;
    row->public.points = g_array_new(FALSE, TRUE, sizeof(OzSummaryPoint));
    g_ptr_array_add(self->rows, row);
    g_hash_table_insert(rows, g_strdup(identity), row);
  }
  if (row->public.name == NULL || (!row->is_named && *from->key != '\0')) {
    g_free(row->public.name);
    row->public.name = g_strdup(from->name);
    row->public.color = from->color;
    row->is_named = *from->key != '\0';
  }
  row->public.label = row->public.label != 0 ? row->public.label : from->label;
  row->public.mask_label = row->public.mask_label != 0 ? row->public.mask_label : from->mask_label;
  return row;
}

static void add_frame(Row *row, guint index, const OzResultRow *from) {
  GArray *points = row->public.points;
  if (points->len == 0 || g_array_index(points, OzSummaryPoint, points->len - 1).index != index) {
    OzSummaryPoint first = {.index = index};
    for (int i = 0; i < OZ_N_FIGURES; i++)
      first.figures[i] = NAN;
    g_array_append_val(points, first);
    memset(row->n_frames, 0, sizeof row->n_frames);
  }
  OzSummaryPoint *point = &g_array_index(points, OzSummaryPoint, points->len - 1);
  for (int i = 0; i < OZ_N_FIGURES; i++) {
    double *figure = &point->figures[i];
    if (isnan(from->figures[i]))
      continue;
    if (row->n_frames[i]++ == 0)
      *figure = from->figures[i];
    else
      *figure += is_count(i) ? from->figures[i] : (from->figures[i] - *figure) / row->n_frames[i];
  }
  point->misses += oz_result_row_is_miss(from);
  row->public.misses += oz_result_row_is_miss(from);
}

static int compare_rows(gconstpointer first, gconstpointer second) {
  const OzSummaryRow *a = *(OzSummaryRow *const *)first, *b = *(OzSummaryRow *const *)second;
  if (a->kind != b->kind)
    return (int)a->kind - (int)b->kind;
  return (a->label != 0 ? a->label : G_MAXUINT16 + 1) -
         (b->label != 0 ? b->label : G_MAXUINT16 + 1);
}

static const char *translate_anatomy(const char *name) {
  for (const OzTerm *term = oz_terms; term < oz_terms + oz_n_terms; term++)
    if (g_str_equal(name, term->name) || g_strcmp0(name, term->whole) == 0)
      return _(name);
  return name;
}

static void give_title(OzSummaryRow *row) {
  g_auto(GStrv) parts = g_strsplit(row->name, " + ", -1);
  GString *title = g_string_new(NULL);
  for (char **part = parts; *part != NULL; part++)
    g_string_append_printf(title, "%s%s", part > parts ? " + " : "", translate_anatomy(*part));
  row->title = g_string_free(title, FALSE);
}

OzSummary *oz_summary_new(const GPtrArray *results) {
  OzSummary *self = g_new0(OzSummary, 1);
  self->rows = g_ptr_array_new_with_free_func(row_free);
  self->mean.name = g_strdup("Mean");
  self->mean.title = g_strdup(_("Mean"));
  self->mean.points = g_array_new(FALSE, TRUE, sizeof(OzSummaryPoint));
  g_autoptr(GHashTable) keys_of_labels = find_keys_of_labels(results);
  g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < results->len; i++) {
    const OzResult *result = results->pdata[i];
    self->counts[result != NULL ? result->status : OZ_STATUS_NO_MASK]++;
    if (scored_at(results, i) == NULL)
      continue;
    for (guint n = 0; n < result->rows->len; n++) {
      const OzResultRow *from = &g_array_index(result->rows, OzResultRow, n);
      g_autofree char *identity = identify(from, keys_of_labels);
      if (from->kind != OZ_ROW_LEFT_OUT)
        add_frame(find_row(self, rows, from, identity), i, from);
    }
    OzSummaryPoint point = {.index = i, .misses = result->misses};
    memcpy(point.figures, result->figures, sizeof point.figures);
    g_array_append_val(self->mean.points, point);
    self->mean.misses += result->misses;
  }
  g_ptr_array_sort(self->rows, compare_rows);
  for (guint i = 0; i < self->rows->len; i++)
    give_title(self->rows->pdata[i]);
  return self;
}

void oz_summary_free(OzSummary *self) {
  g_ptr_array_unref(self->rows);
  row_clear(&self->mean);
  g_free(self);
}

char *oz_summary_describe_counts(const OzSummary *self) {
  static const OzStatus others[] = {OZ_STATUS_FAILED, OZ_STATUS_NO_MASK, OZ_STATUS_NO_TRUTH,
                                    OZ_STATUS_CORRECTED};
  guint total = 0;
  for (OzStatus status = 0; status < OZ_N_STATUSES; status++)
    total += self->counts[status];
  GString *text = g_string_new(NULL);
  g_string_printf(text, ngettext("Scored %u of %u case.", "Scored %u of %u cases.", total),
                  self->counts[OZ_STATUS_SCORED], total);
  for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
    if (self->counts[others[i]] > 0)
      /* Translators: a reason such as "No truth", and how many cases it holds for. */
      g_string_append_printf(g_string_append_c(text, ' '), _("%s: %u."),
                             oz_status_describe(others[i]), self->counts[others[i]]);
  return g_string_free(text, FALSE);
}

OzSampleStats oz_summary_row_get_stats(const OzSummaryRow *row, int figure) {
  g_autofree double *values = g_new(double, row->points->len + 1);
  for (guint i = 0; i < row->points->len; i++)
    values[i] = g_array_index(row->points, OzSummaryPoint, i).figures[figure];
  const gboolean is_distance = g_str_has_suffix(oz_figure_key(figure), "_mm");
  return oz_sample_stats_of(values, row->points->len, is_distance ? INFINITY : 1);
}

double oz_summary_row_count_lesions(const OzSummaryRow *row, OzLesionOutcome outcome) {
  double total = NAN;
  for (guint i = 0; i < row->points->len; i++) {
    const double count =
        g_array_index(row->points, OzSummaryPoint, i).figures[OZ_FIGURE_LESIONS + outcome];
    if (!isnan(count))
      total = isnan(total) ? count : total + count;
  }
  return total;
}
