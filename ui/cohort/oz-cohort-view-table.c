/* The list of cases. Its items are their ids, and its cells look up the rest. */
#include <glib/gi18n.h>
#include <math.h>

#include "engine/base/oz-redact.h"
#include "engine/os/oz-string.h"
#include "ui/cohort/oz-cohort-view-private.h"

#define ROWS_WITH_WIDGETS 210 /* which GTK makes, however few are on view */
#define ROWS_AT_ONCE 35
#define FILL_INTERVAL_MS 20

typedef enum {
  CASE,
  DICE,
  EXPECTED,
  CORRECTED,
  AGREEMENT,
  FLAGS,
  REVIEW,
  NOTE,
  SCAN,
  TRUTH,
  MASK,
  N_COLUMNS,
} Column;

static const struct {
  const char *title;
  int n_chars;
} columns[N_COLUMNS] = {{N_("Case"), 17},     {N_("Dice"), 5},      {N_("Expected"), 5},
                        {N_("Corrected"), 5}, {N_("Agreement"), 5}, {N_("Flags"), 12},
                        {N_("Review"), 15},   {N_("Note"), 17},     {N_("Scan"), 14},
                        {N_("Truth"), 14},    {N_("Mask"), 14}};

/* Text */

static gboolean is_figure(Column column) {
  return column >= DICE && column <= AGREEMENT;
}

static double get_figure(const OzResult *result, Column column) {
  if (result == NULL)
    return NAN;
  switch (column) {
  case EXPECTED:
    return result->expected_dice;
  case CORRECTED:
    /* A folder's own mask can be a correction too. */
    return isnan(result->corrected_dice) && result->status == OZ_STATUS_CORRECTED
               ? result->figures[OZ_FIGURE_DICE]
               : result->corrected_dice;
  case AGREEMENT:
    return result->agreement;
  default:
    return result->status == OZ_STATUS_SCORED ? result->figures[OZ_FIGURE_DICE] : NAN;
  }
}

static gboolean is_flagged(const OzResultRow *row) {
  return row->flags != 0 && row->kind != OZ_ROW_UNION;
}

static guint count_flags(const OzResult *result) {
  guint count = 0;
  for (guint i = 0; result != NULL && result->flags != 0 && i < result->rows->len; i++)
    count += is_flagged(&g_array_index(result->rows, OzResultRow, i));
  return count;
}

static char *write_flags(const OzResult *result) {
  const guint count = count_flags(result);
  if (count < 2)
    return g_strdup(oz_flags_describe(result != NULL ? result->flags : 0));
  /* Translators: a word such as "doubtful", and how many further structures are flagged. */
  return g_strdup_printf(_("%s +%u"), oz_flags_describe(result->flags), count - 1);
}

static char *explain_flags(const OzResult *result) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; result != NULL && i < result->rows->len; i++) {
    const OzResultRow *row = &g_array_index(result->rows, OzResultRow, i);
    if (!is_flagged(row))
      continue;
    const OzTerm *term = oz_term_find(row->name);
    g_string_append(text, text->len > 0 ? "\n" : "");
    g_string_append_printf(text, _("%s: %s"), term != NULL ? _(term->name) : row->name,
                           oz_flags_describe(row->flags));
  }
  return g_string_free(text, FALSE);
}

static char *write_review(const OzCohortView *self, const OzResult *result, const char *id) {
  const OzReviewDecision decision = oz_cohort_view_get_decision(self, id);
  const OzReview *review = oz_cohort_view_get_review(self, id);
  if (result != NULL && result->is_undecided && decision != OZ_CASE_FLAGGED &&
      decision != OZ_CASE_ACCEPTED)
    return g_strdup(_("Needs a decision"));
  if (decision == OZ_CASE_UNREVIEWED)
    return g_strdup("");
  const char *word = g_strcmp0(oz_review_get_accepted_place(review), OZ_RESULTS_CONSENSUS) == 0
                         ? _("Approved")
                         : oz_cohort_view_name_decision(decision);
  return *review->mark->author != '\0' && !oz_cohort_view_hides_identity(self)
             ? g_strdup_printf("%s · %s", word, review->mark->author)
             : g_strdup(word);
}

/* A cause starts with its file's path, which would fill the cell. The name is enough. */
static const char *skip_path(const char *cause) {
  const char *end = strstr(cause, ": ");
  return g_path_is_absolute(cause) && end != NULL
             ? g_strrstr_len(cause, end - cause, G_DIR_SEPARATOR_S) + 1
             : cause;
}

static char *write_note(const OzCohortView *self, const OzResult *result, const char *id) {
  const OzReview *review = oz_cohort_view_get_review(self, id);
  g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
  if (review->comment != NULL && *review->comment != '\0')
    g_strv_builder_add(parts,
                       oz_cohort_view_hides_identity(self) ? _("Has a comment") : review->comment);
  if (review->decision != oz_cohort_view_get_decision(self, id))
    g_strv_builder_add(parts, _("An earlier mask was accepted"));
  if (result != NULL && result->problem != NULL)
    g_strv_builder_add(parts, oz_cohort_view_hides_identity(self) ? result->problem
                                                                  : skip_path(result->problem));
  else if (result != NULL && result->status == OZ_STATUS_CORRECTED)
    g_strv_builder_add(parts, _("Its only mask was corrected, and does not count"));
  for (guint i = 0; result != NULL && i < result->contradictions->len; i++)
    g_strv_builder_add(parts, result->contradictions->pdata[i]);
  for (guint i = 0; result != NULL && i < result->warnings->len; i++)
    g_strv_builder_add(parts, result->warnings->pdata[i]);
  g_auto(GStrv) lines = g_strv_builder_end(parts);
  g_autofree char *note = g_strjoinv("\n", lines);
  return g_utf8_make_valid(note, -1);
}

static char *name_mask(const OzCohortView *self, const OzCohortCase *cohort_case,
                       const OzResult *result) {
  const OzCohortSettings *settings = &self->worklist->settings;
  const gboolean is_made =
      result != NULL && result->files[OZ_FILE_MASK].content != 0 && settings->model_id != NULL;
  g_autofree char *name = settings->model == 0
                              ? oz_cohort_case_describe(cohort_case, OZ_FILE_MASK, 1)
                          : is_made ? g_utf8_make_valid(settings->model_id, -1)
                                    : g_strdup("");
  if (result == NULL || !result->has_correction)
    return g_steal_pointer(&name);
  /* Translators: %s is a model or a mask's file. */
  return *name != '\0' ? g_strdup_printf(_("%s and a correction"), name)
                       : g_strdup(_("Corrected mask"));
}

static char *write_cell(const OzCohortView *self, const OzCohortCase *cohort_case, Column column) {
  const OzResult *result = g_hash_table_lookup(self->results, cohort_case->id);
  if (is_figure(column)) {
    const double figure = get_figure(result, column);
    /* An estimate has no third decimal to speak of. */
    return isnan(figure) ? g_strdup(result != NULL ? "–" : "…")
                         : g_strdup_printf("%.*f", column == EXPECTED ? 2 : 3, figure);
  }
  switch (column) {
  case FLAGS:
    return write_flags(result);
  case REVIEW:
    return write_review(self, result, cohort_case->id);
  case NOTE:
    return write_note(self, result, cohort_case->id);
  case SCAN:
    return oz_cohort_case_describe(cohort_case, OZ_FILE_SCAN, 1);
  case TRUTH:
    return oz_cohort_case_describe(cohort_case, OZ_FILE_TRUTH, 1);
  case MASK:
    return name_mask(self, cohort_case, result);
  default:
    return g_strdup(cohort_case->id);
  }
}

/* As write_cell(), by which the list is sorted, but without names while identity is hidden. */
static char *write_shown_cell(const OzCohortView *self, const OzCohortCase *cohort_case,
                              Column column) {
  g_autofree char *text = write_cell(self, cohort_case, column);
  if (column == CASE)
    return oz_cohort_view_name_case(self, cohort_case->id);
  if (column == NOTE && oz_cohort_view_hides_identity(self))
    return oz_redact(text, (const char *[]){cohort_case->id, NULL}, (const char *[]){NULL});
  const gboolean names_file =
      column >= SCAN && !(column == MASK && self->worklist->settings.model != 0);
  if (names_file && *text != '\0' && oz_cohort_view_hides_identity(self))
    /* Translators: in place of a file's name. */
    return g_strdup(_("Name hidden"));
  return g_steal_pointer(&text);
}

static char *sign_mark(const OzCohortView *self, const OzWorklistChange *mark) {
  if (mark == NULL || oz_cohort_view_hides_identity(self))
    return g_strdup("");
  g_autofree char *time = oz_cohort_view_format_time(mark->time);
  return g_strstrip(g_strjoin(" ", mark->author, time, NULL));
}

static char *write_tooltip(const OzCohortView *self, const OzCohortCase *cohort_case,
                           Column column) {
  switch (column) {
  case DICE:
    return g_strdup(_("Against the truth, before any correction"));
  case EXPECTED:
    return g_strdup(oz_assessment_explain());
  case CORRECTED:
    return g_strdup(_("The Dice of the corrected or hand-drawn mask against the truth"));
  case AGREEMENT:
    return g_strdup(_("The mean Dice between the annotators"));
  case FLAGS:
    return explain_flags(g_hash_table_lookup(self->results, cohort_case->id));
  case REVIEW:
    return sign_mark(self, oz_cohort_view_get_review(self, cohort_case->id)->mark);
  default:
    return write_shown_cell(self, cohort_case, column);
  }
}

static const char *choose_class(const OzCohortView *self, const OzCohortCase *cohort_case,
                                Column column) {
  static const char *const decisions[OZ_N_REVIEW_DECISIONS] = {NULL, "success", "accent",
                                                               "warning"};
  static const OzFileKind kinds[] = {OZ_FILE_SCAN, OZ_FILE_TRUTH, OZ_FILE_MASK};
  const OzResult *result = g_hash_table_lookup(self->results, cohort_case->id);
  if (column >= SCAN)
    return oz_cohort_case_check(cohort_case, kinds[column - SCAN], NULL) ? "dim-label" : "error";
  if (column == REVIEW)
    return decisions[oz_cohort_view_get_decision(self, cohort_case->id)];
  if (column == FLAGS)
    return "warning";
  if (column == CASE)
    return g_strcmp0(cohort_case->id, self->current) == 0 ? "current" : NULL;
  return column == NOTE && result != NULL && result->status == OZ_STATUS_FAILED ? "error" : NULL;
}

/* Cells */

static Column get_column(gpointer object) {
  return GPOINTER_TO_INT(g_object_get_data(object, "column"));
}

static void fill_cell(OzCohortView *self, GtkWidget *cell, GtkStringObject *item) {
  const OzCohortCase *cohort_case =
      g_hash_table_lookup(self->cases, gtk_string_object_get_string(item));
  if (cohort_case == NULL)
    return;
  const Column column = get_column(cell);
  g_autofree char *text = write_shown_cell(self, cohort_case, column);
  const char *class = choose_class(self, cohort_case, column);
  g_autoptr(GString) line = g_string_new(text);
  g_string_replace(line, "\n", " · ", 0);
  gtk_inscription_set_text(GTK_INSCRIPTION(cell), line->str);
  if (class == g_object_get_data(G_OBJECT(cell), "class"))
    return;
  g_object_set_data(G_OBJECT(cell), "class", (gpointer) class);
  gtk_widget_set_css_classes(cell, (const char *[]){class, NULL});
}

static gboolean query_tooltip_cb(GtkWidget *cell, int x, int y, gboolean by_key,
                                 GtkTooltip *tooltip, const OzCohortView *self) {
  GtkStringObject *item = g_hash_table_lookup(self->cells, cell);
  const OzCohortCase *cohort_case =
      item != NULL ? g_hash_table_lookup(self->cases, gtk_string_object_get_string(item)) : NULL;
  g_autofree char *text =
      cohort_case != NULL ? write_tooltip(self, cohort_case, get_column(cell)) : NULL;
  gtk_tooltip_set_text(tooltip, text);
  return text != NULL && *text != '\0';
}

static void setup_cb(GtkListItemFactory *factory, GtkListItem *item, gpointer self) {
  const Column column = get_column(factory);
  GtkWidget *cell =
      g_object_new(GTK_TYPE_INSCRIPTION, "min-chars", columns[column].n_chars, "nat-chars",
                   columns[column].n_chars, "xalign", is_figure(column) ? 1.0 : 0.0, "has-tooltip",
                   TRUE, "text-overflow",
                   column >= FLAGS && column <= NOTE ? GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END
                                                     : GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_START,
                   NULL);
  g_object_set_data(G_OBJECT(cell), "column", GINT_TO_POINTER(column));
  g_signal_connect(cell, "query-tooltip", G_CALLBACK(query_tooltip_cb), self);
  gtk_list_item_set_child(item, cell);
}

static void bind_cb(GtkListItemFactory *factory, GtkListItem *item, OzCohortView *self) {
  g_hash_table_insert(self->cells, gtk_list_item_get_child(item), gtk_list_item_get_item(item));
  fill_cell(self, gtk_list_item_get_child(item), gtk_list_item_get_item(item));
}

static void unbind_cb(GtkListItemFactory *factory, GtkListItem *item, OzCohortView *self) {
  g_hash_table_remove(self->cells, gtk_list_item_get_child(item));
}

/* Sorting */

typedef struct {
  OzCohortView *view;
  Column column;
} Order;

/* Sorting asks for each row's some dozen times. */
typedef struct {
  double numbers[N_COLUMNS];
  char *texts[N_COLUMNS];
  gboolean is_known[N_COLUMNS];
} Keys;

static void keys_free(gpointer data) {
  for (Column column = 0; column < N_COLUMNS; column++)
    g_free(((Keys *)data)->texts[column]);
  g_free(data);
}

/* The worst and the flagged come first, and what has nothing to say last. */
static void find_key(const OzCohortView *self, const char *id, Column column, Keys *keys) {
  static const int urgency[OZ_N_REVIEW_DECISIONS] = {2, 4, 3, 0};
  const OzCohortCase *cohort_case = g_hash_table_lookup(self->cases, id);
  const OzResult *result = g_hash_table_lookup(self->results, id);
  keys->is_known[column] = TRUE;
  if (cohort_case == NULL) {
    keys->numbers[column] = INFINITY;
  } else if (is_figure(column)) {
    keys->numbers[column] = fmin(get_figure(result, column), 2);
  } else if (column == FLAGS) {
    /* By their number, and then by the expected Dice. */
    keys->numbers[column] = fmin(get_figure(result, EXPECTED), 1) / 2 - count_flags(result);
  } else if (column == REVIEW) {
    const int own = urgency[oz_cohort_view_get_decision(self, id)];
    keys->numbers[column] = result != NULL && result->is_undecided ? MIN(own, 1) : own;
  } else {
    keys->texts[column] = write_cell(self, cohort_case, column);
    keys->numbers[column] = *keys->texts[column] == '\0';
  }
}

static const Keys *get_keys(const Order *order, gpointer item) {
  Keys *keys = g_hash_table_lookup(order->view->sort_keys, item);
  if (keys == NULL)
    g_hash_table_insert(order->view->sort_keys, item, keys = g_new0(Keys, 1));
  if (!keys->is_known[order->column])
    find_key(order->view, gtk_string_object_get_string(item), order->column, keys);
  return keys;
}

static int compare_cb(gconstpointer first, gconstpointer second, gpointer data) {
  const Order *order = data;
  const Keys *a = get_keys(order, (gpointer)first), *b = get_keys(order, (gpointer)second);
  const double x = a->numbers[order->column], y = b->numbers[order->column];
  if (x != y || a->texts[order->column] == NULL)
    return (x > y) - (x < y);
  return gtk_ordering_from_cmpfunc(
      oz_string_compare_natural(a->texts[order->column], b->texts[order->column]));
}

static void add_column(OzCohortView *self, GtkColumnView *view, Column column) {
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
  g_object_set_data(G_OBJECT(factory), "column", GINT_TO_POINTER(column));
  g_signal_connect(factory, "setup", G_CALLBACK(setup_cb), self);
  g_signal_connect(factory, "bind", G_CALLBACK(bind_cb), self);
  g_signal_connect(factory, "unbind", G_CALLBACK(unbind_cb), self);
  g_autoptr(GtkColumnViewColumn) added =
      gtk_column_view_column_new(_(columns[column].title), factory);
  g_autoptr(GtkSorter) sorter = GTK_SORTER(
      gtk_custom_sorter_new(compare_cb, g_memdup2(&(Order){self, column}, sizeof(Order)), g_free));
  g_object_set(added, "sorter", sorter, "resizable", TRUE, "expand", column >= NOTE, "visible",
               column < EXPECTED || column > FLAGS, NULL);
  gtk_column_view_append_column(view, added);
}

/* The list */

const char *oz_cohort_view_get_row(OzCohortView *self, int place) {
  g_autoptr(GtkStringObject) item = place >= 0 && self->cohort != NULL
                                        ? g_list_model_get_item(G_LIST_MODEL(self->rows), place)
                                        : NULL;
  return item != NULL ? gtk_string_object_get_string(item) : NULL;
}

int oz_cohort_view_find_row(OzCohortView *self, const char *id) {
  for (int place = 0; id != NULL && oz_cohort_view_get_row(self, place) != NULL; place++)
    if (g_str_equal(oz_cohort_view_get_row(self, place), id))
      return place;
  return -1;
}

static void activated_cb(OzCohortView *self, guint place) {
  oz_cohort_view_open_case(self, oz_cohort_view_get_row(self, (int)place), NULL);
}

/* Adds the next ids, and returns whether any are left. */
static gboolean add_rows(OzCohortView *self) {
  const GPtrArray *cases = self->cohort->cases;
  const guint first = g_list_model_get_n_items(G_LIST_MODEL(self->ids));
  const guint end = first < ROWS_WITH_WIDGETS ? MIN(first + ROWS_AT_ONCE, cases->len) : cases->len;
  g_autofree const char **ids = g_new0(const char *, end - first + 1);
  for (guint i = first; i < end; i++)
    ids[i - first] = ((const OzCohortCase *)cases->pdata[i])->id;
  gtk_string_list_splice(self->ids, first, 0, ids);
  return end < cases->len;
}

static gboolean add_rows_cb(gpointer data) {
  OzCohortView *self = data;
  if (add_rows(self))
    return G_SOURCE_CONTINUE;
  self->filling = 0;
  oz_cohort_view_update(self);
  return G_SOURCE_REMOVE;
}

/* A long list comes in parts, between which the window draws. */
void oz_cohort_view_fill_table(OzCohortView *self) {
  const guint count = self->cohort != NULL ? self->cohort->cases->len : 0;
  const guint n_listed = g_list_model_get_n_items(G_LIST_MODEL(self->ids));
  gboolean is_same = count == n_listed;
  for (guint i = 0; is_same && i < count; i++)
    is_same = g_str_equal(((const OzCohortCase *)self->cohort->cases->pdata[i])->id,
                          gtk_string_list_get_string(self->ids, i));
  g_clear_handle_id(&self->filling, g_source_remove);
  g_hash_table_remove_all(self->sort_keys);
  if (is_same)
    return;
  gtk_string_list_splice(self->ids, 0, n_listed, NULL);
  if (count > 0 && add_rows(self))
    self->filling =
        g_timeout_add_full(G_PRIORITY_DEFAULT_IDLE, FILL_INTERVAL_MS, add_rows_cb, self, NULL);
}

/* Those of figures take room only where some case has one. */
static void choose_columns(OzCohortView *self) {
  gboolean is_used[N_COLUMNS] = {0};
  for (guint i = 0; i < self->cohort->cases->len; i++) {
    const OzCohortCase *cohort_case = self->cohort->cases->pdata[i];
    const OzResult *result = g_hash_table_lookup(self->results, cohort_case->id);
    is_used[DICE] |= cohort_case->files[OZ_FILE_TRUTH]->len > 0;
    is_used[FLAGS] |= result != NULL && result->flags != 0;
    for (Column column = EXPECTED; column <= AGREEMENT; column++)
      is_used[column] |= !isnan(get_figure(result, column));
  }
  GListModel *all = gtk_column_view_get_columns(oz_cohort_view_get(self, "case_list"));
  for (Column column = DICE; column <= FLAGS; column++) {
    g_autoptr(GtkColumnViewColumn) each = g_list_model_get_item(all, column);
    gtk_column_view_column_set_visible(each, is_used[column]);
  }
}

/* Only while it is on view, so that marking a case never changes which comes next. */
void oz_cohort_view_update_table(OzCohortView *self) {
  GHashTableIter iter;
  gpointer cell, item;
  choose_columns(self);
  g_hash_table_remove_all(self->sort_keys);
  gtk_sorter_changed(gtk_column_view_get_sorter(oz_cohort_view_get(self, "case_list")),
                     GTK_SORTER_CHANGE_DIFFERENT);
  g_hash_table_iter_init(&iter, self->cells);
  while (g_hash_table_iter_next(&iter, &cell, &item))
    fill_cell(self, cell, item);
}

void oz_cohort_view_init_table(OzCohortView *self) {
  GtkColumnView *view = oz_cohort_view_get(self, "case_list");
  self->sort_keys = g_hash_table_new_full(NULL, NULL, NULL, keys_free);
  for (Column column = 0; column < N_COLUMNS; column++)
    add_column(self, view, column);
  self->ids = oz_cohort_view_get(self, "case_ids");
  self->rows = oz_cohort_view_get(self, "case_rows");
  gtk_sort_list_model_set_sorter(oz_cohort_view_get(self, "sorted_ids"),
                                 gtk_column_view_get_sorter(view));
  g_signal_connect_swapped(view, "activate", G_CALLBACK(activated_cb), self);
}
